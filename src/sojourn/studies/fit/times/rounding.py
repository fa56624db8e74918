"""Numbers as a fitted model file writes them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from sojourn.errors import plain
from sojourn.studies.fit.stored import Shares

DIGITS = 5


def number(value: float, digits: int = DIGITS) -> str:
    """To so many significant digits, and with no exponent."""
    return plain(float(value), digits)


def numbers(values: Iterable[float], digits: int = DIGITS) -> str:
    """As a list in an expression."""
    return f"[{', '.join(number(value, digits) for value in values)}]"


def call(function: str, **arguments: float) -> str:
    """Such as exponential(mean=4.0213)."""
    return (
        f"{function}({', '.join(f'{name}={number(value)}' for name, value in arguments.items())})"
    )


def shares(counts: Mapping[str, int]) -> Shares:
    """Largest first and rounded. The largest takes up the rounding, so they sum to 1."""
    total = sum(counts.values())
    ranked = sorted((name for name in counts if counts[name]), key=lambda name: -counts[name])
    rest = {
        name: round(counts[name] / total, 4) or float(f"{counts[name] / total:.1g}")
        for name in ranked[1:]
    }
    return {ranked[0]: round(1 - sum(rest.values()), 9), **rest} if ranked else {}
