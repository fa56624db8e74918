"""Metrics and figures in the words of someone who doesn't know the addresses."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sojourn.errors import plain
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.keys import SYSTEM
from sojourn.render.page import Cell, Tile
from sojourn.statistics.digits import MISSING, exact_figure, figure, parts
from sojourn.statistics.measuring.metrics import METRICS, unit_of
from sojourn.studies.common.old_reader import Figure, split_address

TITLES = {
    "wait": "Average wait",
    "wait_max": "Longest wait",
    "total_wait": "All waiting",
    "waited_fraction": "Had to wait",
    "response": "Average time spent",
    "response_max": "Longest time spent",
    "on_time_fraction": "On time",
    "drop_fraction": "Turned away",
    "balk_fraction": "Refused to join",
    "abandon_fraction": "Gave up",
    "lost_fraction": "Lost",
    "jobs": "Jobs present",
    "jobs_max": "Most jobs present",
    "queue": "Queue",
    "servers": "Servers on duty",
}
PHRASES = {
    "wait": "the average wait",
    "response": "the average time spent",
    "waited_fraction": "the share who wait",
    "on_time_fraction": "the share on time",
    "drop_fraction": "the share turned away",
    "balk_fraction": "the share who refuse to join",
    "abandon_fraction": "the share who give up",
    "lost_fraction": "the share lost",
    "blocked": "the share of time blocked",
    "unavailable": "the share of time unavailable",
}
LEADING = (
    "system.response",
    ".wait",
    ".service_level",
    ".response",
)  # what a report leads with, if it has the choice
ROUTINE_NOTES = "Steady state:", "Precision:"  # no cause for a warning at the top
SIGNS = {">=": "at least", "<=": "at most", ">": "above", "<": "below"}
_PERCENTILE = re.compile(r"(wait|response)_p([\d.]+)")
_SPOKEN = {"day": 3, "h": 3, "min": 1, "s": 1}  # each unit is used from this many on
_CLOCK = {"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": 86_400_000}  # in milliseconds


def title(metric: str) -> str:
    if found := _PERCENTILE.fullmatch(metric):
        ending = (
            {"1": "st", "2": "nd", "3": "rd"}.get(found[2][-1], "th")
            if found[2][-2:-1] != "1"
            else "th"
        )
        rank = "Median" if found[2] == "50" else f"{found[2]}{ending} percentile"
        return f"{rank} {'wait' if found[1] == 'wait' else 'time spent'}"
    return TITLES.get(metric, metric.replace("_", " ").capitalize())


def _is_metric(name: str) -> bool:
    return name in METRICS or bool(_PERCENTILE.fullmatch(name))


def _place(subject: str) -> str:
    return (
        "in the system"
        if subject == SYSTEM
        else f"in {subject}"
        if subject.startswith(f"{SYSTEM}[")
        else f"at {subject}"
    )


def _is_address(text: str) -> bool:
    """Not a formula of the user's that happens to end in a metric, nor a path such as Desk.servers."""
    subject, metric = split_address(text)
    return (
        _is_metric(metric)
        and metric != "servers"
        and not re.search(r"[*+(]| [-/] |\.[a-z_]{3}", subject)
    )


def in_full(address: str) -> str:
    """For a heading, such as "Average wait at Desk". Anything but an address is left as it was written."""
    subject, metric = split_address(address)
    return f"{title(metric)} {_place(subject)}" if _is_address(address) else address


def phrase(address: str) -> str:
    """For a sentence, such as "the average wait at Desk"."""
    subject, metric = split_address(address)
    if not _is_address(address):
        return address
    return f"{PHRASES.get(metric, f'the {title(metric).lower()}')} {_place(subject)}"


def leading(addresses: Sequence[str]) -> str | None:
    return next(
        (address for ending in (*LEADING, "") for address in addresses if address.endswith(ending)),
        None,
    )


def with_unit(words: str, unit: str) -> str:
    return words if unit in ("share", "number", "time", "per time") else f"{words} ({unit})"


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def value_text(value: Any) -> str:
    """A setting as it would be typed."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def setting_text(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in setting.items())


def level(share: float) -> str:
    return f"{plain(100 * share, 5)}%"


def meaning(metric: str) -> str:
    if found := _PERCENTILE.fullmatch(metric):
        return f"the {found[1]} that {found[2]}% of the jobs stay within"
    return METRICS[metric].meaning if metric in METRICS else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    if 0 < share < 0.001 or 0.999 < share < 1 - 1e-9:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return (
        f"{100 * share:.0f}%"
        if 0.095 < share < 0.99 or share < 1e-9 or share > 0.9999
        else f"{100 * share:.1f}%"
    )


def unit_kind(metric: str) -> str:
    """A name that is no metric is a formula of the user's, such as a cost, and has no unit."""
    return unit_of(metric) if _is_metric(metric) else "level"


@dataclass(frozen=True)
class Units:
    time: str | None
    is_steady: bool = True  # if not, theory gives only where the figures are heading

    def of(self, metric: str) -> str:
        return {"time": self.time or "", "rate": f"per {self.time or 'unit of time'}"}.get(
            unit_kind(metric), ""
        )

    def heading(self, metric: str, words: str | None = None) -> str:
        return (words or title(metric)) + (
            f" ({self.of(metric)})".replace("per ", "per\N{NO-BREAK SPACE}")
            if self.of(metric)
            else ""
        )

    def cell(self, found: Figure | None, metric: str) -> Cell | str:
        if found is None:
            return ""
        value, interval = parts(found.estimate, unit_kind(metric))
        word = "exact" if self.is_steady else "long run"
        exact = (
            "" if found.exact is None else f"{word} {exact_figure(found.exact, unit_kind(metric))}"
        )
        return Cell(value, "\n".join(filter(None, [interval, exact])))

    def amount(self, found: Figure, metric: str) -> str:
        value = parts(found.estimate, unit_kind(metric))[0]
        return value if value == MISSING else f"{value} {self.of(metric)}".rstrip()

    def in_words(self, found: Figure, metric: str) -> str:
        """For a sentence: at most three digits, and a time in the unit that someone would say it in."""
        if unit_kind(metric) != "time" or found.value is None:
            return self.amount(found, metric)
        factor, unit = self._spoken(found.value)
        supported = parts(found.times(factor).estimate)[0]
        return f"{min(supported, figure(found.value * factor, digits=3), key=len)} {unit}"

    def span(self, time: float) -> str:
        """A time that was chosen, and so is not rounded."""
        factor, unit = self._spoken(time)
        if not math.isclose(time * factor, round(time * factor, 1)):
            factor, unit = 1.0, self.time or unit
        return f"{figure(time * factor, digits=6)} {unit}"

    def _spoken(self, time: float) -> tuple[float, str]:
        if self.time not in TIME_UNITS or not time:
            return 1.0, self.time or "time units"
        length = time * TIME_UNITS[self.time]
        unit = next(
            (unit for unit, least in _SPOKEN.items() if length >= least * TIME_UNITS[unit]), "ms"
        )
        return TIME_UNITS[self.time] / TIME_UNITS[unit], {"day": "days", "h": "hours"}.get(
            unit, unit
        )

    def tile(self, label: str, found: Figure, metric: str) -> Tile:
        cell = self.cell(found, metric)
        return Tile(
            label, self.amount(found, metric), cell.detail if isinstance(cell, Cell) else ""
        )

    def natural_rate(self, largest: float) -> tuple[float, str]:
        """The factor and the unit of time that make a rate easy to read: 6 per hour, and not 0.1 per minute."""
        if self.time not in TIME_UNITS:
            return 1.0, self.time or "unit of time"
        factors = [(length / TIME_UNITS[self.time], name) for name, length in _CLOCK.items()]
        return next((pair for pair in factors if largest * pair[0] >= 2), factors[-1])

    def natural_time(self, longest: float) -> tuple[float, str]:
        """The same for an axis of time: days, and not tens of thousands of minutes."""
        if self.time not in TIME_UNITS:
            return 1.0, self.time or ""
        factors = [
            (TIME_UNITS[self.time] / length, f"{name}s")
            for name, length in reversed(_CLOCK.items())
        ]
        return next((pair for pair in factors if longest * pair[0] >= 3), (1.0, self.time))
