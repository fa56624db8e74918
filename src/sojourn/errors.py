"""The errors that users see, and the wording that their messages share."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from os.path import commonprefix
from types import TracebackType
from typing import Any, Self

KeyPath = tuple[str | int, ...]

MOST_CHOICES = 80  # more than any group has keys, so that only a model's own names are cut short
_LOOSE = 4.0  # how far a name is from one that is cut short, or that has a word more


class SojournError(Exception):
    """A problem that the user can cure.

    It knows the key that caused it and, once located, the file and the line.
    """

    exit_status = 2
    as_typed = ""  # for someone who types the cure. A form shows only the cause

    def __init__(
        self, cause: str, path: KeyPath = (), file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = path
        self.file = file
        self.line = line

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            type(self),
            (self.cause, self.path, self.file, self.line),
            {"as_typed": self.as_typed},
        )

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        cause = f"{self.cause} {self.as_typed}" if self.as_typed else self.cause
        return ": ".join(filter(None, [place, dotted(self.path), cause]))

    def typing(self, sentence: str) -> Self:
        """The same error, with a last sentence that only the command line and Python show."""
        self.as_typed = sentence
        return self


class InputError(SojournError, ValueError):
    """A wrong file, option or argument."""


class NoAnswerError(SojournError, RuntimeError):
    """A valid model with no answer: overloaded, deadlocked, endless or past a limit."""

    exit_status = 3


class OverloadedError(NoAnswerError):
    """A station or pool gets more work than it can do, so there is no steady state."""


class under:
    """Puts these keys in front of the path of any error raised inside the block."""

    __slots__ = ("path",)

    def __init__(self, *path: str | int) -> None:
        self.path = path

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if isinstance(error, SojournError):
            error.path = (*self.path, *error.path)


def suggest(word: str, known: Iterable[str]) -> str:
    """The cure for an unknown word: its near miss, or else the choices."""
    choices = list(known)
    if near := nearest(word, choices):
        return f"Did you mean '{near}'?"
    if not choices:
        return "There are none in this model."
    # With a subject that is right, only its own members are of use.
    subject = word.rpartition(".")[0]
    own = [choice for choice in choices if subject and choice.rpartition(".")[0] == subject]
    return f"Choose from {listing(own or choices, 'or', most=MOST_CHOICES)}."


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The name that this is a slip for, if any. Names with dots are judged part by part."""
    parts = word[:200].split(".")
    best, least = None, math.inf
    for choice in known:
        others = choice[:200].split(".")
        if len(others) == len(parts):
            slips = sum(map(_slips, parts, others))
        else:  # a part was left out or added
            slips = _LOOSE if _holds(others, parts) or _holds(parts, others) else math.inf
            slips = min(slips, _slips(word[:200], choice[:200]) if len(parts) == 1 else math.inf)
        if slips < least:
            best, least = choice, slips
    return best


def _holds(longer: list[str], shorter: list[str]) -> bool:
    remaining = iter(longer)
    return all(part in remaining for part in shorter)


@lru_cache(maxsize=4096)
def _slips(typed: str, meant: str) -> float:
    """How far apart two words are, or infinity if one is no slip for the other."""
    words = [re.findall(r"[^\W_]+", text.casefold()) for text in (typed, meant)]
    short, long = sorted(("".join(each) for each in words), key=len)
    if short == long:
        return 0.0 if typed == meant else 0.5
    allowed = 0 if len(long) < 3 else 1 if len(long) < 6 else 2 if len(long) < 12 else 3
    if (edits := _edits(short, long, allowed)) <= allowed:
        return edits
    fewer, more = sorted(map(set, words), key=len)
    is_cut = len(short) >= 3 and long.startswith(short) and 3 * len(short) >= len(long)
    if is_cut or (len(short) >= 3 and fewer <= more):
        return _LOOSE + 1 - len(short) / len(long)
    return math.inf


def _edits(one: str, other: str, most: int) -> float:
    """The letters to add, drop, change or swap to make one word the other, if `most` will do."""
    if one == other:
        return 0
    if most == 0 or abs(len(one) - len(other)) > most:
        return math.inf
    same = len(commonprefix([one, other]))  # noqa: RUF071 - these are words, not paths
    one, other = one[same:], other[same:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return 1 + min(_edits(*rest, most - 1) for rest in rests)


def listing(words: Iterable[str], conjunction: str = "and", most: int = 8) -> str:
    """Such as "A, B and C", or "A, B and 7 more"."""
    items = list(words)
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def plain(number: float, digits: int = 6) -> str:
    """A number for a message: rounded, and with an exponent only if it is extreme."""
    rounded = float(f"{number:.{digits}g}" if abs(number) < 10**digits else round(number, 0))
    if rounded != 0 and not 1e-12 <= abs(rounded) < 1e18:
        return f"{rounded:g}"
    text = repr(rounded + 0.0)
    return (
        (f"{rounded:.18f}".rstrip("0") if "e" in text else text)
        .removesuffix(".0")
        .removesuffix(".")
    )


def dotted(path: KeyPath) -> str:
    """A key's path as users write it, in which the items of a list count from 1."""
    return ".".join(str(part + 1) if isinstance(part, int) else shorten(part) for part in path)


def shorten(text: str, most: int = 80) -> str:
    """Users' text, cut to a length that a message can hold."""
    return text if len(text) <= most else text[: most - 1] + "…"


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that a terminal does not obey them."""
    return re.sub(
        r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]",
        lambda m: ascii(m[0])[1:-1],
        text,
    )
