"""Metrics, settings and shares in the words of someone who doesn't know the addresses."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from sojourn.errors import plain
from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.address import Address


def title(address: Address) -> str:
    """The metric alone, such as "Average wait" or "95th percentile wait"."""
    if address.percentile is None:
        return address.definition.title
    number = f"{address.percentile:g}"
    endings = {} if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
    rank = "Median" if number == "50" else f"{number}{endings.get(number[-1], 'th')} percentile"
    return f"{rank} {address.definition.percentiles_of}"


def _place(address: Address) -> str:
    if address.subject == SYSTEM:
        return "in the system"
    return f"{'in' if address.is_of_system else 'at'} {address.subject}"


def in_full(address: Address) -> str:
    """For a heading, such as "Average wait at Desk"."""
    has_place = address.subject and address.measure is None
    return f"{title(address)} {_place(address)}" if has_place else title(address)


def phrase(address: Address) -> str:
    """For a sentence, such as "the average wait at Desk"."""
    is_mean = address.percentile is None
    noun = address.definition.phrase if is_mean else f"the {title(address).lower()}"
    return f"{noun} {_place(address)}" if address.subject and address.measure is None else noun


def meaning(address: Address) -> str:
    """The metric's definition in a line."""
    if address.percentile is None:
        return address.definition.meaning
    if address.measure is not None:
        among = "replications" if address.measure.kind == "per_run" else "jobs"
        return (
            f"the value of {address.metric} that {address.percentile:g}% of the {among} stay within"
        )
    return f"the {address.metric} that {address.percentile:g}% of the jobs stay within"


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
