"""The one rule for the files that users ask for: each replaces only an earlier one of its kind."""

from __future__ import annotations

import csv
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from sojourn import limits
from sojourn.errors import InputError
from sojourn.io.files import remove_drafts, replacing


class Kind(NamedTuple):
    """A kind of output file, such as a report, and the test for an earlier one."""

    noun: str  # as in "known to be a report"
    # Whether Sojourn wrote this file, and it shows no sign of an edit.
    is_own: Callable[[TextIO], bool]
    for_excel: bool = False


def whole_text(
    test: Callable[[str], bool], most: int = limits.MODEL_BYTES
) -> Callable[[TextIO], bool]:
    """A `Kind`'s test from a test of a file's text. A file over `most` long fails it."""
    return lambda file: len(text := file.read(most + 1)) <= most and test(text)


class Output(NamedTuple):
    """A path at which a file of some kind is to be written."""

    path: str | os.PathLike[str]
    kind: Kind

    def would_destroy(self) -> bool:
        """Nothing is lost with an empty file, or by writing to a device."""
        try:
            if not os.path.isfile(self.path) or not os.path.getsize(self.path):
                return False
            with open(self.path, encoding="utf-8-sig") as file:
                return not self.kind.is_own(file)
        except (OSError, ValueError, RecursionError, csv.Error):
            return True

    def obstacle(self) -> str:
        """The sentence that says why it won't be written. The cure is the caller's."""
        return (
            f"'{self.path}' already exists, and is not known to be {self.kind.noun} as Sojourn "
            "wrote it."
        )

    def _state(self) -> tuple[int, ...] | None:
        try:
            found = os.stat(self.path)
        except (OSError, ValueError):
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns

    @contextmanager
    def opened(self) -> Iterator[TextIO]:
        """For a path that has been checked.

        A file that someone saves there during a long run is still spared.
        """
        before = self._state()

        def may_replace() -> bool:
            return self._state() == before or not self.would_destroy()

        with replacing(self.path, for_excel=self.kind.for_excel, may_replace=may_replace) as file:
            remove_drafts(Path(self.path).resolve().parent)
            yield file


@contextmanager
def writing(path: str | os.PathLike[str], kind: Kind, overwrite: bool) -> Iterator[TextIO]:
    """For the library's functions, where `overwrite=True` is what `--force` is to a command."""
    output = Output(path, kind)
    if not overwrite and output.would_destroy():
        raise InputError(
            f"{output.obstacle()} Choose another path, or give overwrite=True to replace it."
        )
    with output.opened() as file:
        yield file
