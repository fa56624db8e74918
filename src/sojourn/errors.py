"""The errors that users see, and the wording that their messages share."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from types import TracebackType
from typing import Any

KeyPath = tuple[str | int, ...]


class SojournError(Exception):
    """A problem that the user can cure.

    It knows the key that caused it and, once located, the file and the line.
    """

    exit_status = 2

    def __init__(
        self, cause: str, path: KeyPath = (), file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = path
        self.file = file
        self.line = line

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.path, self.file, self.line)

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        key = ".".join(
            str(part + 1) if isinstance(part, int) else shorten(part) for part in self.path
        )
        return ": ".join(filter(None, [place, key, self.cause]))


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
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word[:200].casefold(), by_folded, n=1)
    if near:
        return f"Did you mean '{by_folded[near[0]]}'?"
    return (
        f"Choose from {listing(choices, 'or', most=24)}."
        if choices
        else "There are none in this model."
    )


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
