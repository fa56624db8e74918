"""A last line with a checksum of the rest, by which a generated file is told from one that has since been edited."""

from __future__ import annotations

import hashlib
import re

YAML_COMMENT = "# {}\n"
MARKUP_COMMENT = "<!-- {} -->\n"
_WORDS = "which won't replace this file unasked once it is edited. Checksum"
_SEAL = re.compile(rf"^(#|<!--) Written by [\w .]+, {_WORDS} \w+( -->)?$\n?", re.MULTILINE)


def unsealed(text: str) -> str:
    return _SEAL.sub("", text)


def sealed(text: str, writer: str, comment: str = YAML_COMMENT) -> str:
    """Line ends don't count, since Git and editors change them unasked."""
    body = unsealed(text).removesuffix("\n") + "\n"
    checksum = hashlib.sha256("\n".join(body.splitlines()).encode(errors="replace")).hexdigest()[
        :12
    ]
    return body + comment.format(f"Written by {writer}, {_WORDS} {checksum}")


def is_sealed(text: str, writer: str, comment: str = YAML_COMMENT) -> bool:
    return text == sealed(text, writer, comment)
