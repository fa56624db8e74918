"""A checksum at the end of a generated file, which shows whether it was edited."""

from __future__ import annotations

import hashlib
import io
import re
from typing import IO

YAML_COMMENT = "# {}\n"
MARKUP_COMMENT = "<!-- {} -->\n"
_WORDS = "which won't replace this file unasked once it is edited. Checksum"
_SEAL = re.compile(rf"^(#|<!--) Written by [\w .]+, {_WORDS} \w+( -->)?$\n?", re.MULTILINE)


def unsealed(text: str) -> str:
    """The text without any such line."""
    return _SEAL.sub("", text)


def sealed(text: str, writer: str, comment: str = YAML_COMMENT) -> str:
    """The text with that line. Line ends don't count, since Git and editors change them."""
    body = unsealed(text).removesuffix("\n") + "\n"
    content = "\n".join(body.splitlines()).encode(errors="replace")
    checksum = hashlib.sha256(content).hexdigest()[:12]
    return body + comment.format(f"Written by {writer}, {_WORDS} {checksum}")


def is_sealed(text: str, writer: str, comment: str = YAML_COMMENT) -> bool:
    """Whether `writer` wrote it, and it has not been changed since."""
    return text == sealed(text, writer, comment)


def _zip_seal(content: IO[bytes]) -> tuple[bytes, bytes]:
    """The comment that a zip has, and the one that it should have. Nothing is unpacked."""
    import zipfile

    try:
        with zipfile.ZipFile(content) as archive:
            parts = [(part.filename, part.file_size, part.CRC) for part in archive.infolist()]
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise ValueError(error) from None
    checksum = hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
    return archive.comment, f"Written by Sojourn, {_WORDS} {checksum}".encode()


def sealed_zip(content: bytes) -> bytes:
    """A zip, such as a workbook, with a checksum of its parts as its comment."""
    import zipfile

    file = io.BytesIO(content)
    seal = _zip_seal(file)[1]
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = seal
    return file.getvalue()


def is_sealed_zip(content: IO[bytes]) -> bool:
    """Whether it is as `sealed_zip` left it. Raises ValueError if it is no zip."""
    found, wanted = _zip_seal(content)
    return found == wanted
