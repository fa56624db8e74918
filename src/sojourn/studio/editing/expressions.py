"""Changes a name inside an expression, and leaves the rest of it as it was typed."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from sojourn.errors import InputError, KeyPath
from sojourn.model.expressions.tokens import MODEL_FILE, Token, tokens
from sojourn.model.expressions.tree import Reference
from sojourn.statistics.measuring.address import Address
from sojourn.studio.references import Thing, expressions

_FIGURE_OF_MEASURE = r"(_p[\d.]+|_max|_total)?"
_OWNERS = {"job attribute": ("job", "previous"), "server attribute": ("server",)}
_WORDS = "job", "previous", "server", "here", "there"  # a node of such a name needs node("...")
_NOBODY = "\0"  # stands for a name that is being taken out


def renamed_expressions(data: Any, thing: Thing, new: str) -> Iterator[tuple[KeyPath, str]]:
    """Each expression that reads the thing, as it is with the new name."""
    for path, text, kind in list(expressions(data)):
        with suppress(InputError, SyntaxError, ValueError):  # what is no expression stays as it is
            # The first word of `fifo` or `least(x)` is the rule's own.
            changed = _renamed(text, thing, new, path[0] == "measures", skips=int(kind.is_rule))
            if changed != text:
                yield path, changed


def readers(data: Any, thing: Thing) -> list[KeyPath]:
    """The expressions that read the thing."""
    return [path for path, _ in renamed_expressions(data, thing, _NOBODY)]


def expressions_without(data: Any, thing: Thing) -> Iterator[tuple[KeyPath, str]]:
    """Each expression that reads a node or a class, as it is when no job is there or of it."""
    mark = re.escape(_quoted(_NOBODY))
    others = r'node\("(?:\\.|[^"\\])*"\)|\w+'
    reading = rf'(?:node\({mark[:-1]}[^"]*"\)(?:\[[^\]]*\])?|(?:{others})\[{mark}\])\.[\w.]+'
    subject = r"(?:job|previous)\.class"
    lone = rf"(?:{mark}|\[\s*{mark}\s*\])"
    for path, text in renamed_expressions(data, thing, _NOBODY):
        for pattern, value in (
            (reading, "0"),
            (rf"{mark}\s*,\s*|,\s*{mark}(?=\s*\])", ""),
            (rf"{subject}\s*(?:==|in)\s*{lone}|{mark}\s*==\s*{subject}", "false"),
            (rf"{subject}\s*(?:!=|≠|not\s+in)\s*{lone}|{mark}\s*!=\s*{subject}", "true"),
            (mark, _quoted(thing.name).replace("\\", r"\\")),
        ):
            text = re.sub(pattern, value, text)
        yield path, text


def renamed_figure(text: str, thing: Thing, new: str) -> str:
    """The address of a figure, such as Desk[vip].wait, with the new name."""
    if thing.kind == "measure":
        owner = "system." if text.startswith("system.") else ""
        return owner + _measure(text.removeprefix(owner), thing.name, new)
    address = Address.parse(text)
    if address is None:
        return text
    whole, bracket, job_class = address.subject.rpartition("[")
    if not (whole and job_class.endswith("]")):
        whole, bracket, job_class = address.subject, "", ""
    if thing.kind == "class" and job_class == f"{thing.name}]":
        job_class = f"{new}]"
    return _subject(whole, thing, new) + bracket + job_class + text[len(address.subject) :]


def _renamed(text: str, thing: Thing, new: str, is_of_measure: bool, skips: int) -> str:
    found = list(tokens(text, MODEL_FILE))
    tests_class = any(own.kind == "reference" and own.text.endswith(".class") for own in found)
    for token, following in reversed(list(pairwise(found))[skips:]):
        changed = token.text
        if token.kind == "reference":
            changed = _reference(token, thing, new)
        elif token.kind == "text" and thing.kind == "class" and tests_class:
            if token.unquoted() == thing.name:
                changed = _quoted(new) + token.text[len(token.text.rstrip()) :]
        elif token.kind == "name" and following.text != "(":
            if thing.kind in ("parameter", "variable") and token.name == _standard(thing.name):
                changed = new
            elif thing.kind == "measure" and is_of_measure:
                changed = _measure(token.text, thing.name, new)
        text = text[: token.start] + changed + text[token.start + len(token.text) :]
    return text


def _standard(name: str) -> str:
    return unicodedata.normalize("NFKC", name)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _measure(metric: str, old: str, new: str) -> str:
    found = re.fullmatch(re.escape(old) + _FIGURE_OF_MEASURE, metric)
    return new + (found[1] or "") if found else metric


def _subject(subject: str, thing: Thing, new: str) -> str:
    """A node or a pool, one of a station's copies, or one of its named servers."""
    old = re.escape(thing.name)
    pattern = {
        "node": rf"(){old}((?:#\d+)?(?:/.+)?)",
        "pool": rf"(){old}()",
        "server": rf"({re.escape(thing.station)}(?:#\d+)?/){old}()",
    }.get(thing.kind)
    found = pattern and re.fullmatch(pattern, subject)
    return found[1] + new + found[2] if found else subject


def _reference(token: Token, thing: Thing, new: str) -> str:
    node, member, job_class, is_quoted = before = token.reference()
    if thing.kind == "class":
        job_class = new if job_class == thing.name else job_class
    elif thing.kind == "measure":
        member = _measure(member, thing.name, new) if node == "system" else member
    elif thing.kind in _OWNERS:
        is_own = node in _OWNERS[thing.kind] and not is_quoted
        member = new if is_own and member == _standard(thing.name) else member
    elif is_quoted or node not in _WORDS:
        node = _subject(node, thing, new)
        is_quoted = node in _WORDS or _standard(node) != node
    if (node, member, job_class) == before[:3]:
        return token.text
    return str(Reference(node, member, job_class, is_quoted or not node.isidentifier()))
