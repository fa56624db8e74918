"""A last line with a checksum of the rest, which shows whether a generated file was edited."""

from __future__ import annotations

import hashlib
import re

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
