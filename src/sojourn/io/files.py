"""Reading and writing whole files, with errors that name the path."""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

from sojourn.errors import InputError, shorten


def confined(root: Path, folder: Path, name: str) -> Path:
    """The file that `name` leads to from `folder`, links followed. It must lie inside `root`."""
    try:
        path = Path(os.path.realpath(folder / name, strict=os.path.exists(folder / name)))
        # At a loop of links, realpath gives up and may leave other links unfollowed.
        is_inside = path.is_relative_to(root.resolve()) and path == Path(os.path.realpath(path))
    except (OSError, ValueError):
        raise InputError(f"{shorten(name)!r} can't be a file's name. Choose another.") from None
    if not is_inside:
        raise InputError(f"'{shorten(name)}' is outside {root}, the only folder in use here. Put the file inside it.")
    return path


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > most
            # A pipe or a device has no size, so the read itself is bounded too.
            content = b"" if too_large else file.read(most + 1)
    except FileNotFoundError:
        raise InputError(f"there is no file '{path}'. Check its name and folder.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"'{path}' can't be read ({getattr(error, 'strerror', error)}).") from None
    if too_large or len(content) > most:
        raise InputError(f"'{path}' is larger than the limit of {most // 1_000_000:,} MB.")
    return content


@contextmanager
def _naming_failures(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"'{path}' can't be written ({error.strerror}). Choose another path.") from None


class _Output(io.TextIOWrapper):
    """A failed write names its own file, which with several open need not be the innermost block's."""

    def __init__(self, file: Path, mode: Literal["wb", "xb"], shown: str | os.PathLike[str]) -> None:
        super().__init__(file.open(mode), encoding="utf-8", newline="")
        self._shown = shown

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError:
            with _naming_failures(self._shown):
                raise


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that takes the place of `path` only if the block ends well.

    It is opened on entry, so entering before a long run refuses a bad path early.
    """
    target = Path(path)
    with _naming_failures(path):
        if target.exists() and not target.is_file():
            # Devices and pipes are written through: replacing one would destroy it.
            with _Output(target, "wb", path) as stream:
                yield stream
            return
        target = target.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "Permission denied")
        draft = target.with_name(f".sojourn-{os.urandom(6).hex()}.tmp")
        try:
            with _Output(draft, "xb", path) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
