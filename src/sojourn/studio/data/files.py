"""The folder's data files, and adding one from elsewhere on the computer."""

from __future__ import annotations

import filecmp
import os
import re
import shutil
import tempfile
from pathlib import Path, PurePosixPath
from typing import IO

from sojourn.errors import InputError, shorten
from sojourn.io.files import numbered
from sojourn.studio.workspace import Workspace

UPLOAD_BYTES = 200_000_000
DATA_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".parquet", ".xes", ".log", ".jsonl", ".ndjson", ".gz"),
)
_NOT_ON_EVERY_SYSTEM = re.compile(r'[:*?"<>|\x00-\x1f\x7f]')


def require_upload(name: str, size: int) -> None:
    """Refuses by the name and the size alone, so that nothing need be sent first."""
    shown = f"'{shorten(name)}'"
    if re.search(r"[/\\]|^\.", name):
        raise InputError(f"{shown} can't be a data file's name. Rename it, and try again.")
    if not name.lower().endswith(DATA_SUFFIXES):
        raise InputError(f"{shown} is not a kind of data file. Save it as CSV or Excel (.xlsx).")
    if not size:
        raise InputError(f"{shown} is empty.")
    if size > UPLOAD_BYTES:
        raise InputError(
            f"{shown} is larger than {UPLOAD_BYTES // 10**6} MB, the limit for a file that is "
            "added here. Move it into the studio's folder yourself, and choose it from the list."
        )


def keep_upload(workspace: Workspace, name: str, content: IO[bytes]) -> str:
    """Copies it into the folder under a name that is free, unless the same file is there."""
    wanted = workspace.root / _NOT_ON_EVERY_SYSTEM.sub("_", name)
    try:
        # It has no name in the folder until all of it has come.
        with tempfile.TemporaryDirectory() as folder:
            whole = Path(folder, "upload")
            with whole.open("wb") as file:
                shutil.copyfileobj(content, file)
            return next(path.name for path in numbered(wanted) if _holds(path, whole))
    except OSError as error:
        cause = f"'{shorten(name)}' can't be copied into {workspace.root} ({error.strerror})."
        raise InputError(cause) from None


def _holds(path: Path, whole: Path) -> bool:
    """Whether `path` has this content already, or was free and has it now."""
    try:
        file = path.open("xb")
    except FileExistsError:
        return not path.is_symlink() and filecmp.cmp(path, whole, shallow=False)
    try:
        with file, whole.open("rb") as source:
            shutil.copyfileobj(source, file)
    except OSError:
        path.unlink()
        raise
    return True


def version_of(path: Path) -> str | None:
    """It changes when the file does."""
    return f"{(own := path.stat()).st_mtime_ns} {own.st_size}" if path.is_file() else None


def model_name(workspace: Workspace, name: str) -> str:
    """A name that is free, beside the data file and after it."""
    stem = PurePosixPath(re.sub(r"(?i)\.gz$", "", name))
    names = numbered(Path(stem.with_name(f"{stem.stem}.yaml")))
    return next(own for own in names if not os.path.lexists(workspace.root / own)).as_posix()
