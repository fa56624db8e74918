"""Takes one entry out of a set of probabilities, and leaves them summing to 1."""

from __future__ import annotations

import re
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from sojourn.errors import KeyPath
from sojourn.formats.yaml.editor import Document, at

_PLAIN = re.compile(r"(\d*\.?\d+(?:/\d+)?)\s*(%?)")
_DIGITS = 6


def give_share(document: Document, path: KeyPath, heir: str) -> None:
    """Adds the probability at this path to `heir`'s, so that no other changes."""
    shares = at(document.data, path[:-1])
    if heir not in shares:
        document.put((*path[:-1], heir), shares[path[-1]])  # without the other's comment
        document.remove(path)
        return
    both = [shares[heir], shares[path[-1]]]
    values = _values(both)
    total = _spelled(sum(values, Fraction()), both[0]) if values else " + ".join(map(str, both))
    document.put((*path[:-1], heir), total)
    document.remove(path)


def spread_share(document: Document, path: KeyPath) -> None:
    """Removes the probability at this path, and scales the others up."""
    document.remove(path)
    shares = at(document.data, path[:-1])
    values = _values(list(shares.values()))
    whole = " + ".join(map(str, shares.values()))
    for place, (name, text) in enumerate(list(shares.items())):
        if values is None:
            scaled = f"({text}) / ({whole})"
        else:
            share = values[place] / sum(values) if any(values) else Fraction(1, len(values))
            scaled = _spelled(share, text)
        document.put((*path[:-1], name), scaled)


def _values(texts: list[Any]) -> list[Fraction] | None:
    """None unless each is a plain number, a fraction or a percentage."""
    found = [own for text in texts if (own := _PLAIN.fullmatch(str(text)))]
    with suppress(ValueError, ZeroDivisionError):
        if len(found) == len(texts):
            return [Fraction(own[1]) / (100 if own[2] else 1) for own in found]
    return None


def _spelled(share: Fraction, like: str) -> str:
    """Exactly, and as a percentage if it was one."""
    if 10**_DIGITS % share.denominator:
        return str(share)
    scale, sign = (100, "%") if like.endswith("%") else (1, "")
    return f"{Decimal(share.numerator * scale) / share.denominator:f}{sign}"
