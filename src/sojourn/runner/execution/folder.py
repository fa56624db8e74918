"""The folder of `--out`: finished work, under names that follow from all that it depended on.

A changed model, data file, setting or version therefore finds none of the old work, and overwrites
none of it.
"""

from __future__ import annotations

import hashlib
import json
import logging
import os
import secrets
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sojourn.engine.fields import FIELDS
from sojourn.errors import InputError, printable, shorten
from sojourn.io.files import remove_drafts, replacing
from sojourn.model.expressions.tree import Expression, PythonObject
from sojourn.model.keys import map_leaves
from sojourn.model.network import without_wording
from sojourn.model.planning.validation import Plan
from sojourn.runner.execution.failures import UnusablePlaceError
from sojourn.statistics.measuring.metrics import METRICS
from sojourn.version import VERSION

FORMAT = 1
MARKER = "sojourn-experiment.json"


@cache
def versions() -> str:
    """Those that figures depend on. A release of NumPy or SciPy may change what a seed draws."""
    return f"Sojourn {VERSION}, NumPy {version('numpy')}, SciPy {version('scipy')}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _leaf(value: Any) -> Any:
    parts = value.walk() if isinstance(value, Expression) else ()
    if callable(value) or any(isinstance(part, PythonObject) for part in parts):
        raise InputError(
            "it holds a Python object, so a change to it would go unseen and old figures would be "
            "reused. Use a built-in function here, or run without out."
        )
    return str(value) if isinstance(value, Expression) else value


def fingerprint(plan: Plan, *more: Any) -> str:
    """A name for the plan's work. Its data counts as it was read, whatever the file holds since."""
    data = {
        repr(request): hashlib.sha256(read.tobytes()).hexdigest()
        for request, read in plan.context.columns.items()
    }
    model = map_leaves(without_wording(plan.network.written()), _leaf)
    shape = FORMAT, versions(), FIELDS, list(METRICS)  # what a stored batch is laid out by
    return _digest(json.dumps([*shape, model, data, repr(plan.horizon), plan.cycle, *more]))[:32]


class Folder:
    """JSON files with checksums, each written whole or not at all. Opening it creates it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or not str(path):
            raise InputError(
                f"a folder's path is needed here, but it is {shorten(repr(path))}.", ("out",)
            )
        self.path = Path(path)
        marker = self._record(MARKER)
        if marker.get("format", FORMAT) != FORMAT:
            cause = (
                f"'{path}' is in format {marker['format']}, and this Sojourn keeps format {FORMAT}."
            )
            raise InputError(f"{cause} Choose another folder.", ("out",))
        self._mark(str(marker.get("versions", versions())))
        for folder in (self.path, self.path / "points", *self.path.glob("batches/*")):
            remove_drafts(folder)

    def _mark(self, first_versions: str) -> None:
        """Other versions get a marker of their own, so each is told of the first only once."""
        name = MARKER
        if first_versions != versions():
            name = f"sojourn-experiment-{_digest(versions())[:8]}.json"
        is_new = self.read(name) is None
        self.write(
            name, "Finished work, from which Sojourn resumes. Delete the folder to start afresh."
        )
        if is_new and name != MARKER:
            warning = (
                f"'{self.path}' holds work done with {shorten(first_versions)}. That is kept, but "
                f"not used. It is done again with {versions()}."
            )
            logging.getLogger("sojourn").warning(printable(warning))

    def seed(self) -> int:
        """Drawn once for the folder, and kept as a file's name, which no broken write can cut."""
        kept = [
            name[5:] for name in self.names("") if name.startswith("seed-") and name[5:].isdecimal()
        ]
        if kept:
            return min(map(int, kept))
        seed = secrets.randbelow(10**9)
        self.write(f"seed-{seed}", seed)
        return seed

    def names(self, inner: str) -> list[str]:
        """Of the files in this folder within it, sorted. There are none if it is missing."""
        return sorted(path.name for path in (self.path / inner).glob("*"))

    def write(self, name: str, content: Any) -> None:
        """Keeps JSON data under a name, which may hold folders."""
        record = {
            "format": FORMAT,
            "versions": versions(),
            "check": _digest(name + json.dumps(content)),
        }
        try:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path / name) as file:
                file.write(json.dumps(record | {"content": content}))
        except InputError as error:
            raise UnusablePlaceError(error.cause, ("out",)) from None
        except (OSError, ValueError) as error:
            cause = (
                f"'{self.path}' can't be used as a folder ({getattr(error, 'strerror', error)})."
            )
            raise UnusablePlaceError(f"{cause} Choose another path.", ("out",)) from None

    def read(self, name: str) -> Any:
        """None if it is missing or damaged, in which case the work is simply done again."""
        record = self._record(name)
        content = record.get("content")
        return content if record.get("check") == _digest(name + json.dumps(content)) else None

    def _record(self, name: str) -> dict[str, Any]:
        try:
            record = json.loads((self.path / name).read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        return record if isinstance(record, dict) else {}
