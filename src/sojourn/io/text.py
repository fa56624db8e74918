"""A user's file as text. Libraries unpack it and decode it."""

from __future__ import annotations

import gzip
import io
import logging
import zlib
from pathlib import Path

from sojourn.errors import InputError
from sojourn.io.files import read_bytes

# It would print a warning about an empty file, for which each reader has a message of its own.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decoded(content: bytes) -> str:
    """The library goes by a byte-order mark, and then by this order.

    Statistical detectors misread short files.
    """
    from bs4.dammit import UnicodeDammit

    return (
        UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
        or ""
    )


def read_unpacked(path: Path, most: int) -> bytes:
    """A file's bytes, unpacked if its name ends in .gz. `most` limits both sizes."""
    content = read_bytes(path, most)
    if path.suffix.lower() != ".gz":
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"'{path}' can't be unpacked ({error}). Copy or compress it again."
        ) from None
    if len(content) > most:
        raise InputError(f"'{path}' unpacks to more than the limit of {most // 10**6:,} MB.")
    return content
