"""Reads a saved result, and says what is wrong with a file that is not one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sojourn import limits
from sojourn.errors import InputError, listing, shorten
from sojourn.io.files import read_bytes
from sojourn.render.html import report_html
from sojourn.render.page import Page
from sojourn.studies.catalog import STUDIES
from sojourn.studies.common.record import RESULT_FORMAT, Record
from sojourn.studies.common.stored import from_data

SAVE_AGAIN = "Save the result again, as in: sojourn run MODEL --json > result.json"
_CAUSES = {"missing": "it is missing", "dataclass_type": "it should be a group of keys"}


def read_result(path: Path) -> Any:
    """The file's JSON, which is not yet known to be a result."""
    content = read_bytes(path, limits.RESULT_BYTES)
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        text = error.doc.strip()
        if not text:
            cause = "it is empty, so the command that was to write it may have failed."
        elif not text.startswith("{"):
            cause = "it is not a result in JSON."
        else:
            cause = (
                f"its JSON is cut short or damaged at line {error.lineno}, column {error.colno}."
            )
    except (ValueError, RecursionError):
        cause = "it is not a result in JSON."
    raise InputError(f"{cause} {SAVE_AGAIN}", file=str(path))


def _kind_of(data: Any) -> str:
    is_ours = isinstance(data, Mapping) and type(data.get("format")) is int and "version" in data
    if not is_ours:
        raise InputError(f"it is not a result of Sojourn's. {SAVE_AGAIN}")
    if data["format"] != RESULT_FORMAT:
        raise InputError(
            f"this Sojourn reads results of format {RESULT_FORMAT}, "
            f"not {shorten(str(data['format']))}. A newer file needs a newer Sojourn."
        )
    kind = data.get("kind", "solve" if "method" in data else None)  # 0.1's solve gave no kind
    if isinstance(kind, str) and kind in STUDIES:
        return kind
    found = f"came from '{shorten(str(kind))}'"
    if kind is None:
        found = "doesn't say which command it came from"
    raise InputError(
        f"a report is drawn from a result of {listing(STUDIES, 'or')}, but this one {found}."
    )


def record_of(data: Any) -> Record:
    """The reverse of `Record.data`, for any study. A fault is an InputError with its place."""
    kind = _kind_of(data)
    import_module(f"sojourn.studies.{kind}.record")
    try:
        return from_data(Record.by_kind[kind], data)
    except ValidationError as error:
        first = error.errors()[0]
        found = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        cause = shorten(_CAUSES.get(first["type"], found), 200)
        raise InputError(
            f"{cause}. The file may have been edited. {SAVE_AGAIN}", tuple(first["loc"])
        ) from None


def page_of(data: Any) -> Page:
    """What a saved result says."""
    return record_of(data).page()


def report_of(data: Any) -> str:
    """The HTML report of a saved result."""
    with _refusing_depth():
        return report_html(page_of(data))


def workbook_of(data: Any) -> bytes:
    """The Excel workbook of a saved result."""
    with _refusing_depth():
        return record_of(data).workbook()


@contextmanager
def _refusing_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InputError(f"it is nested far deeper than any result. {SAVE_AGAIN}") from None
