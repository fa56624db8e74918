"""Cuts the text of an expression into tokens, and says why text that can't be parsed is wrong."""

from __future__ import annotations

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sojourn.errors import InputError, shorten
from sojourn.io.units import DURATION, NUMBER
from sojourn.model.clock import TIME_OF_DAY

# How tightly each operator binds. The parser and the printing of a tree both follow this.
PRECEDENCE = {
    "if": 1,
    "or": 2,
    "and": 3,
    "not": 4,
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!=", "in", "not in"], 5),
    **dict.fromkeys("+-", 6),
    **dict.fromkeys("*/%", 7),
    "**": 8,
}
ORDERINGS = ("<", "<=", ">", ">=")
COMPARISONS = (*ORDERINGS, "==", "!=")
_SPELLINGS = {"≥": ">=", "=>": ">=", "≤": "<=", "=<": "<=", "≠": "!=", "per": "/"}
_QUOTED = "|".join(rf"{mark}(?:\\.|(?!{mark})[^\\])*+{mark}" for mark in ('"""', "'''", '"', "'"))


class ExpressionSyntaxError(InputError):
    """Text that is no expression, whatever the model's parameters and units."""


@dataclass(frozen=True)
class Dialect:
    """How the one grammar names things in some place, such as a model file or a requirement."""

    summary: str  # what an expression may hold there, for messages
    no_code: str = "it is never run as code"
    has_addresses: bool = False  # such as Front desk#2.wait, with no node("...") round the name
    # Names may hold spaces, dots and signs, so only those that are known can be read whole.
    subjects: tuple[str, ...] = ()  # each is followed by a dot and a member
    paths: tuple[str, ...] = ()  # each stands alone
    bracket_advice: str = ""


MODEL_FILE = Dialect(
    "An expression holds numbers, units, names, arithmetic, comparisons, and, or, not, "
    "a if c else b, and functions such as exponential(mean=4).",
    no_code="a model runs no code",
    bracket_advice="Inside {} or [], YAML cuts an expression at its commas, so quote it there.",
)

TokenKind = Literal[
    "keyword",  # an argument's name, with its =
    "path",
    "reference",  # a name, perhaps a class, and a member
    "address",  # the same, where the name may hold anything
    "time",
    "duration",
    "percentage",
    "number",
    "numbers",  # a whole list of plain ones, which can be very long
    "text",
    "name",
    "symbol",  # an operator, a bracket, a comma, or a character that means nothing
    "end",
]


class Token(NamedTuple):
    """A piece of an expression, as it was typed."""

    kind: TokenKind
    text: str
    start: int

    @property
    def symbol(self) -> str | None:
        """The standard spelling of an operator or a mark, such as >= for ≥."""
        if self.kind != "symbol":
            return None
        return _SPELLINGS.get(self.text, " ".join(self.text.split()))

    @property
    def name(self) -> str:
        """The name in a `name` or a `keyword`, in Unicode's standard form."""
        return unicodedata.normalize("NFKC", self.text.removesuffix("=").strip())

    def number(self) -> float:
        """The value of a `number`, which is spelled as in Python. Others raise ValueError."""
        is_whole = re.fullmatch(r"[\d_]+|(?i:0[xob]).*", self.text)
        return int(self.text, 0) if is_whole else float(self.text)

    def unquoted(self) -> str:
        """The value of a `text`, whose escapes are Python's. A bad one raises SyntaxError."""
        return _unquoted(self.text)

    def reference(self) -> tuple[str, str, str | None, bool]:
        """A `reference`'s node, member and class, and whether the node was in node("...")."""
        found = _REFERENCE.fullmatch(self.text)
        assert found is not None
        job_class = _unquoted(found["quoted_class"]) if found["quoted_class"] else found["class"]
        node = _unquoted(found["quoted"]) if found["quoted"] else found["node"]
        member = unicodedata.normalize("NFKC", found["member"])
        return node, member, job_class and job_class.strip(), bool(found["quoted"])


def _unquoted(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # as for the \d of "C:\data.csv"
        return str(ast.literal_eval(" ".join(text.splitlines())))


# Vowel signs and accents are not \w, but they are part of a name.
_NAME = r"[^\W\d](?:\w|[^\x00-\x7f\s≤≥≠])*+"
_MEMBER = rf"{_NAME}(?:(?:(?<=_p\d)|(?<=_p\d\d))\.\d++)?+"  # with the decimals of wait_p99.5
_PLAIN = r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]++)?"
_ENDS = r"(?![\w.:(])"
_SPACE = re.compile(r"(?:[ \t-\r\x1c-\x1e\x85\u2028\u2029]++|#.*+)*+")
_KEYWORD = re.compile(rf"({_NAME})\s*+=(?![=<>])")
_OWN_MEMBER = re.compile(rf"\.{_MEMBER}")
_WORD = r"(?:if|else|and|or|not\s++in|in|per)(?!\w|[^\x00-\x7f\s])"
_OPERAND_AHEAD = rf"""\s*+(?!{_WORD})[\w.("']"""
_REFERENCE = re.compile(
    rf"(?:node\(\s*+(?P<quoted>{_QUOTED})\s*+\)|(?P<node>{_NAME}))"
    rf"""(?:\[\s*+(?:(?P<quoted_class>{_QUOTED})\s*+|(?P<class>[^\]\["']++))\])?"""
    rf"\.(?!__)(?P<member>{_MEMBER})",
    re.DOTALL,
)
_ADDRESS = re.compile(
    rf"{_NAME}(?:#\w++| ++(?!{_WORD})\w++(?:[-/]\w++)*+)*+(?:\[[^\]]*+\])?(?:\.{_MEMBER})++"
)
_NOT = re.compile(rf"not(?=[\s(])(?={_OPERAND_AHEAD}|\s++(?:if|else|and|or|in|per)[.\[])")
_OPERAND = re.compile(
    rf"(?P<time>{TIME_OF_DAY}){_ENDS}"
    rf"|(?P<duration>{DURATION}){_ENDS}"
    rf"|(?P<percentage>{NUMBER}\s*+%)(?!{_OPERAND_AHEAD}){_ENDS}"
    r"|(?P<number>\.?[0-9](?a:[eE][-+]|[\w.])*+)"
    rf"|(?P<numbers>\[\s*+(?:{_PLAIN},\s*+)*+{_PLAIN}\s*+\])"
    rf"|(?P<text>(?:[rRuU]?(?:{_QUOTED})\s*+)++)"
    rf"|(?P<name>{_MEMBER})",
    re.DOTALL,
)
_SYMBOL = re.compile(
    rf"(?<=[^%]\s)per(?=\s)|(?!per){_WORD}|[<>=!]=|=[<>]|\*\*|//|&&|\|\||.", re.DOTALL
)
_PYTHON = re.compile(r"[@~(\[{]|\.[^\W\d]")
# What other languages write, and what to write for it.
_HABITS = {
    "=": "To compare, write ==.",
    "^": "For a power, write **.",
    "//": "To divide and round down, write floor(a / b).",
    "!": "Write not.",
    **dict.fromkeys(["&", "&&"], "Write and."),
    **dict.fromkeys(["|", "||"], "Write or."),
    **dict.fromkeys(["?", "else"], "Write a choice as a if condition else b."),
}
_SPACED_NAME = re.compile(r"[\w ]++(?:\[[^\]]*+\])?\.[^\W\d]")
_UNKNOWN_UNIT = re.compile(r"\d\s*+(?!if|else|for|and|or|in\b|not)[^\W\d_]++(?![\w(])")


def tokens(text: str, dialect: Dialect) -> Iterator[Token]:
    """The tokens in order, the last of kind `end`.

    A word is an operator only where one is due, so a parameter may have any name, even `per`.
    """
    start, is_operand_due = 0, True
    while (start := _after_space(text, start)) < len(text):
        token = _operand(text, start, dialect) if is_operand_due else None
        if token is None:
            symbol = _SYMBOL.match(text, start)
            assert symbol is not None
            token = Token("symbol", symbol[0], start)
        yield token
        start += len(token.text)
        is_operand_due = token.kind in ("symbol", "keyword") and token.text not in (")", "]")
    yield Token("end", "", start)


def _after_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _operand(text: str, start: int, dialect: Dialect) -> Token | None:
    if (keyword := _KEYWORD.match(text, start)) and keyword[1].isidentifier():
        return Token("keyword", keyword[0], start)
    if known := _known(text, start, dialect):
        return known
    if _NOT.match(text, start):
        return Token("symbol", "not", start)
    if dialect.has_addresses and (address := _ADDRESS.match(text, start)):
        return Token("address", address[0], start)
    if reference := _REFERENCE.match(text, start):
        return Token("reference", reference[0], start)
    found = _OPERAND.match(text, start)
    if found is None or not (found["name"] or "_").partition(".")[0].isidentifier():
        return None
    return Token(found.lastgroup, found[0], start)  # type: ignore[arg-type]


def _known(text: str, start: int, dialect: Dialect) -> Token | None:
    """The longest known name that stands here."""
    known: dict[int, Token] = {}
    for subject in dialect.subjects:
        end = start + len(subject)
        if text.startswith(subject, start) and (member := _OWN_MEMBER.match(text, end)):
            known[end + 1] = Token("address", subject + member[0], start)
    for path in dialect.paths:
        end = start + len(path)
        if text.startswith(path, start) and not re.match(r"[\w.\[]", text[end : end + 1]):
            known[end] = Token("path", path, start)
    return known[max(known)] if known else None


def is_negated_by_not(text: str) -> bool:
    """Whether a `not` before this text is read as the operator."""
    return _NOT.match(f"not {text}") is not None


def split_address(text: str) -> tuple[str, str]:
    """The subject and the member of an `address` token. Either may hold dots."""
    found = re.fullmatch(rf"(.+)\.({_MEMBER})", text, re.DOTALL)
    assert found is not None
    return found[1], found[2]


def syntax_error(text: str, token: Token, dialect: Dialect) -> ExpressionSyntaxError:
    """The likeliest reason why this token is out of place, and its cure."""
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        cause = f"can't be read. Its brackets don't match. {dialect.bracket_advice}".strip()
    elif token.symbol == ",":
        cause = "has a stray comma. Write decimals with a point (1.5), and lists in [ ]."
    elif _PYTHON.match(text, token.start) or "__" in text:
        cause = f"is not allowed: {dialect.no_code}. {dialect.summary}"
    elif habit := _HABITS.get("=" if token.kind == "keyword" else token.symbol or ""):
        cause = f"can't be read. {habit}"
    elif _SPACED_NAME.match(text, token.start) and text[: token.start].rstrip()[-1:].isalpha():
        cause = 'can\'t be read. Write a name that has spaces as node("Front desk").jobs.'
    elif _UNKNOWN_UNIT.search(text):
        cause = (
            "can't be read. The units are ms, s, min, h, day and week, as in 1 h 30 min. "
            "To multiply by a parameter, write 2 * x."
        )
    else:
        cause = f"can't be read. {dialect.summary}"
    return ExpressionSyntaxError(f"'{shorten(text)}' {cause}")
