"""Reads a saved result, and says what is wrong with a file that is not one."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from sojourn import limits
from sojourn.errors import InputError, listing, shorten
from sojourn.io.files import read_bytes
from sojourn.studies.common.record import RESULT_FORMAT
from sojourn.studies.common.stored import from_data

SAVE_AGAIN = "Save the result again, as in: sojourn run MODEL --json > result.json"

_GROUP = "it should be a group of keys"

Kind = TypeVar("Kind")


def read_result(path: Path) -> Any:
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


def kind_of(data: Any, kinds: Collection[str]) -> str:
    if (
        not isinstance(data, Mapping)
        or type(data.get("format")) is not int
        or "version" not in data
    ):
        raise InputError(f"it is not a result of Sojourn's. {SAVE_AGAIN}")
    if data["format"] != RESULT_FORMAT:
        raise InputError(
            f"this Sojourn reads results of format {RESULT_FORMAT}, not {shorten(str(data['format']))}. "
            "A newer file needs a newer Sojourn."
        )
    kind = data.get("kind", "solve" if "method" in data else None)  # as Sojourn 0.1 wrote it
    if not isinstance(kind, str) or kind not in kinds:
        found = (
            "doesn't say which command it came from"
            if kind is None
            else f"came from '{shorten(str(kind))}'"
        )
        raise InputError(
            f"a report is drawn from a result of {listing(kinds, 'or')}, but this one {found}."
        )
    return kind


def checked(kind: type[Kind], data: Any) -> Kind:
    try:
        return from_data(kind, data)
    except ValidationError as error:
        first = error.errors()[0]
        found = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        cause = {"missing": "it is missing", "model_type": _GROUP, "dataclass_type": _GROUP}.get(
            first["type"], found
        )
        raise InputError(
            f"{shorten(cause, 200)}. The file may have been edited. {SAVE_AGAIN}",
            tuple(first["loc"]),
        ) from None
