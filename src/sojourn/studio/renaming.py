"""Changes a name inside an expression, and leaves the rest of it as it was typed."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from sojourn.errors import InputError
from sojourn.model.expressions.live.readings import node_text
from sojourn.model.expressions.tokens import MODEL_FILE, Token, tokens

SUFFIX = r"(_p[\d.]+|_max|_total)?"


def renamed_in(text: str, kind: str, old: str, new: str, is_of_measure: bool = False) -> str:
    """`kind` is node, pool, class or measure. Only in a measure may another's name stand alone."""
    with suppress(InputError, SyntaxError, ValueError):  # what is no expression stays as it is
        found = list(tokens(text, MODEL_FILE))
        tests_class = any(own.kind == "reference" and own.text.endswith(".class") for own in found)
        for token in reversed(found):
            changed = token.text
            if token.kind == "reference":
                changed = _reference(token, kind, old, new)
            elif token.kind == "text" and kind == "class" and tests_class:
                if token.unquoted() == old:
                    changed = _quoted(new) + token.text[len(token.text.rstrip()) :]
            elif token.kind == "name" and kind == "measure" and is_of_measure:
                changed = _measure(token.text, old, new)
            text = text[: token.start] + changed + text[token.start + len(token.text) :]
    return text


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _measure(metric: str, old: str, new: str) -> str:
    found = re.fullmatch(re.escape(old) + SUFFIX, metric)
    return new + (found[1] or "") if found else metric


def _reference(token: Token, kind: str, old: str, new: str) -> str:
    node, member, job_class, _ = before = token.reference()
    if kind == "class":
        job_class = new if job_class == old else job_class
    elif kind == "measure":
        member = _measure(member, old, new) if node == "system" else member
    elif found := re.fullmatch(rf"{re.escape(old)}(/.+|#\d+)?", node):  # a server or a copy too
        node = new + (found[1] or "")
    if (node, member, job_class) == before[:3]:
        return token.text
    if job_class is None:
        return f"{node_text(node)}.{member}"
    own = job_class if job_class.isidentifier() else _quoted(job_class)
    return f"{node_text(node)}[{own}].{member}"
