"""Reading and writing whole files, with errors that name the path."""

from __future__ import annotations

import codecs
import io
import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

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
        raise InputError(
            f"'{shorten(name)}' is outside {root}, the only folder in use here. "
            "Put the file inside it."
        )
    return path


def read_bytes(path: Path, most: int) -> bytes:
    """All of a file, which is refused if it has more than `most` bytes."""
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
        raise InputError(
            f"'{path}' can't be written ({error.strerror}). Choose another path."
        ) from None


class _Output(io.TextIOWrapper):
    """A failed write names its own file, which need not be the innermost block's."""

    def __init__(self, file: IO[bytes], shown: str | os.PathLike[str]) -> None:
        super().__init__(file, encoding="utf-8", newline="")
        self.shown = shown
        self.is_ascii = True

    def write(self, text: str) -> int:
        self.is_ascii &= text.isascii()
        try:
            return super().write(text)
        except OSError:
            with _naming_failures(self.shown):
                raise


def write_bytes(file: TextIO, content: bytes) -> None:
    """Writes what is not text to a file from `replacing`."""
    assert isinstance(file, _Output)
    with _naming_failures(file.shown):
        file.buffer.write(content)


def _draft_in(folder: Path) -> Path:
    return folder / f".sojourn-{os.urandom(6).hex()}.tmp"


def remove_drafts(folder: Path) -> None:
    """A process that is killed in the moment of putting a file in place leaves one.

    A live process writes it again.
    """
    with suppress(OSError):
        for draft in list(folder.glob(f".sojourn-{'[0-9a-f]' * 12}.tmp")):
            with suppress(OSError):
                draft.unlink()


def _put_in_place(start: bytes, content: IO[bytes], target: Path) -> None:
    while True:
        draft = _draft_in(target.parent)
        try:
            with draft.open("xb") as file:
                file.write(start)
                content.seek(0)
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):  # another process has just removed the drafts here
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
                return
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing(
    path: str | os.PathLike[str],
    *,
    for_excel: bool = False,
    may_replace: Callable[[], bool] = lambda: True,
) -> Iterator[TextIO]:
    """A file that takes the place of `path` only if the block ends well.

    It has no name until then, in case of a kill. It is opened on entry, so entering before a long
    run refuses a bad path early. `may_replace` is asked at the end.
    """
    target = Path(path)
    with _naming_failures(path):
        if target.exists() and not target.is_file():
            # Devices and pipes are written through: replacing one would destroy it.
            with _Output(target.open("wb"), path) as stream:
                yield stream
            return
        target = target.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "Permission denied")
        # On Windows, tempfile tries one name after another in a folder that forbids them all.
        (trial := _draft_in(target.parent)).touch()
        trial.unlink(missing_ok=True)
        with tempfile.TemporaryFile(dir=target.parent) as content, _Output(content, path) as stream:
            yield stream
            stream.flush()
            # Excel reads UTF-8 only after this mark. Plain ASCII goes without, as some programs
            # trip over it.
            start = codecs.BOM_UTF8 if for_excel and not stream.is_ascii else b""
            if not may_replace():
                spare = next(name for name in numbered(target) if not os.path.lexists(name))
                _put_in_place(start, content, spare)
                raise InputError(
                    f"'{path}' changed meanwhile, and is left as it is. The output is in '{spare}'."
                )
            _put_in_place(start, content, target)


def numbered(path: Path) -> Iterator[Path]:
    """The path itself, and then NAME-2, NAME-3 and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
