"""Metrics, settings and shares in the words of someone who doesn't know the addresses."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from sojourn.errors import plain

# Notes name metrics too, so these are made in a lower layer.
from sojourn.statistics.measuring.titles import in_full as in_full
from sojourn.statistics.measuring.titles import meaning as meaning
from sojourn.statistics.measuring.titles import phrase as phrase
from sojourn.statistics.measuring.titles import title as title


def is_number(value: object) -> bool:
    """Whether a value of the user's can be put on an axis."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def value_text(value: Any) -> str:
    """A setting as it would be typed."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def setting_text(setting: Mapping[str, Any]) -> str:
    """Such as "agents = 3, talk = 4"."""
    return ", ".join(f"{name} = {value_text(value)}" for name, value in setting.items())


def level(share: float) -> str:
    """A share that was chosen, such as a confidence, and so is not rounded."""
    return f"{plain(100 * share, 5)}%"


def counted(number: int, noun: str) -> str:
    """Such as "1 point" or "1,200 points"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """A measured share, for a sentence. Never 0% or 100% unless it is so."""
    if 0 < share < 0.001 or 0.999 < share < 1 - 1e-9:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    is_whole = 0.095 < share < 0.99 or share < 1e-9 or share > 0.9999
    return f"{100 * share:.{0 if is_whole else 1}f}%"
