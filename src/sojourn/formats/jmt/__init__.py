"""Model files of Java Modelling Tools, as Sojourn's keys. What can't be said exactly is refused."""

from __future__ import annotations

from typing import Any

from sojourn.errors import KeyPath
from sojourn.formats.jmt.jmva import translate_jmva
from sojourn.formats.jmt.reading.jsim import read_jsim
from sojourn.formats.jmt.translation import translate
from sojourn.formats.jmt.xml_elements import parse_xml


def parse_jmt(content: bytes) -> tuple[dict[str, Any], dict[KeyPath, int]]:
    """The model's keys, and the line that each node came from."""
    root = parse_xml(content)
    if root.tag not in ("archive", "sim", "model"):
        raise root.refusal(
            f"a JMT file starts with <archive>, <sim> or <model>, but this starts with {root}."
        )
    draft = translate_jmva(root) if root.tag == "model" else translate(read_jsim(root))
    return draft.data(), draft.lines
