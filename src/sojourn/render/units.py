"""Figures with their units: in the terminal the model's, and on a page those that people say."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.render.page import Label, Measured, Tile, full_cell
from sojourn.render.phrases import in_full, title
from sojourn.statistics.digits import MISSING, figure, keeps_order, parts, rounded_apart
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.definition import NamedUnit
from sojourn.vocabulary import PLAIN, Vocabulary

_SPOKEN = {"day": 3, "h": 3, "min": 1, "s": 1}  # each unit is used from this many on
_CLOCK = {"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": 86_400_000}  # in ms


class Scale(NamedTuple):
    """The unit in which a page shows a metric, and the factor that leads to it."""

    factor: float
    name: str


@dataclass(frozen=True)
class Units:
    """A model's unit of time. Each `unit` below is a metric's, as in `address.unit`, or empty."""

    time: str | None
    is_steady: bool = True  # if not, theory gives only where the figures are heading
    words: Vocabulary = PLAIN
    typical: float = 0.0  # the time that sets the unit of a whole sentence
    scales: Mapping[str, Scale] = field(default_factory=dict, compare=False)  # by metric

    def suiting(self, figures: Iterable[tuple[Address, Estimate]]) -> Units:
        """For a page: each metric gets the one unit that suits its figures, as 5 s for 0.083 min.

        `label` and `titled` then name that unit. So each figure under them must come from `cell`,
        with its address, or from `scaled`.
        """
        sizes: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        for address, own in figures if self.time in TIME_UNITS else ():
            if own.value and 0 < own.value < math.inf and address.measure is None:
                sizes[address.metric, address.unit] += [own.value] * (address.percentile is None)
        scales = {}
        for (metric, unit), values in sizes.items():
            largest = max(values, default=0.0)
            if largest and unit == "time":
                telling = (value for value in values if value >= largest / 10)
                scales[metric] = Scale(*self.sharing(telling)._spoken(0.0))
            elif largest and unit == "rate":
                factor, name = self.natural_rate(largest)
                scales[metric] = Scale(factor, f"per {name}")
        return replace(self, scales=scales)

    def scale(self, address: Address) -> Scale:
        """The model's unit, unless `suiting` has chosen another."""
        chosen = None if address.measure else self.scales.get(address.metric)
        return chosen or Scale(1.0, self.of(address.unit))

    def scaled(self, found: Estimate, address: Address) -> Estimate:
        """In the unit of the page."""
        return found.times(self.scale(address).factor)

    def titled(self, words: str, address: Address) -> str:
        """Such as "Average wait (s)", over figures that are `scaled`."""
        return _with_unit(words, self.scale(address).name)

    def sharing(self, times: Iterable[float | None]) -> Units:
        """For one sentence: it tells each of these times in the same unit."""
        sizes = [abs(time) for time in times if time and math.isfinite(time)] or [0.0]
        return replace(self, typical=math.sqrt(min(sizes)) * math.sqrt(max(sizes)))

    def of(self, unit: str) -> str:
        """Such as "min" or "per min". Counts and shares have none."""
        if isinstance(unit, NamedUnit):
            return unit.name
        names = {"time": self.time or "", "rate": f"per {self.time or 'unit of time'}"}
        return names.get(unit, "")

    def heading(self, words: str, unit: str) -> str:
        """Such as "Average wait (min)", over figures in the model's unit."""
        return _with_unit(words, self.of(unit))

    def typed(self, name: str, unit: str) -> str:
        """The same for the terminal, such as "wait (min)"."""
        is_known = self.time or isinstance(unit, NamedUnit)
        return f"{name} ({self.of(unit)})" if is_known and self.of(unit) else name

    def label(self, address: Address, with_subject: bool = True) -> Label:
        """For a row or a column: the address in the terminal, and its words in a report."""
        name, titled = (address, in_full) if with_subject else (address.name, title)
        full = self.titled(titled(address, self.words), address)
        return Label(self.typed(name, address.unit), full)

    def cell(
        self,
        found: Estimate | None,
        unit: str,
        digits: int = 4,
        address: Address | None = None,
        target: float | None = None,
    ) -> Measured | str:
        """A figure for a table, or an empty cell."""
        if found is None:
            return ""
        exact_as = "exact" if self.is_steady else "long run"
        factor = 1.0 if address is None else self.scale(address).factor
        return Measured(found, unit, digits, exact_as, address, factor, target=target)

    def amount(self, found: Estimate, unit: str) -> str:
        """The value and its unit, without the interval."""
        value = parts(found, unit, most=3)[0]
        return value if value == MISSING else f"{value} {self.of(unit)}".rstrip()

    def in_words(self, found: Estimate, unit: str) -> str:
        """For a sentence: a time has at most three digits, in the unit that someone would say."""
        if unit != "time" or found.value is None:
            return self.amount(found, unit)
        factor, name = self._spoken(found.value)
        supported = parts(found.times(factor))[0]
        return f"{min(supported, figure(found.value * factor, digits=3), key=len)} {name}"

    def apart(
        self, figures: Sequence[Estimate], unit: str, targets: Iterable[float | None] = ()
    ) -> list[str]:
        """Each `in_words`, in one unit. Digits are added until they compare as the figures do."""
        values = [float(own) for own in figures]
        units = self if self.typical else self.sharing(values)
        factor = units._spoken(0.0)[0] if unit == "time" else 100.0 if unit == "share" else 1.0
        values = [own * factor for own in values]
        marks = [own * factor for own in targets if own is not None]
        said = [units.in_words(own, unit).partition(" ") for own in figures]
        numbers = [number for number, _, _ in said]
        if MISSING not in numbers and not keeps_order(values, numbers, marks):
            numbers = [own + "%" * (unit == "share") for own in rounded_apart(values, marks)]
        return ["".join((number, *rest)) for number, (_, *rest) in zip(numbers, said, strict=True)]

    def alike(self, unit: str, *values: float) -> list[str]:
        """For a sentence that compares them: all in one unit, and in their order when rounded."""
        if unit == "share":
            return [f"{text}%" for text in rounded_apart([100 * value for value in values])]
        factor, name = 1.0, self.of(unit)
        if unit == "time" and self.time:
            factor, name = (self if self.typical else self.sharing(values))._spoken(0.0)
        return [
            f"{text} {name}".rstrip() for text in rounded_apart([own * factor for own in values])
        ]

    def span(self, time: float) -> str:
        """A time that was chosen, and so is not rounded."""
        factor, unit = self._spoken(time)
        if not math.isclose(time * factor, round(time * factor, 1)):
            factor, unit = 1.0, self.time or unit
        amount = figure(time * factor, digits=6)
        is_one = amount == "1" and unit in ("hours", "days")
        return f"{amount} {unit[:-1] if is_one else unit}"

    def _spoken(self, time: float) -> tuple[float, str]:
        time = self.typical or time
        if self.time not in TIME_UNITS or not time:
            return 1.0, self.time or "time units"
        length = abs(time) * TIME_UNITS[self.time]
        fitting = (unit for unit, least in _SPOKEN.items() if length >= least * TIME_UNITS[unit])
        unit = next(fitting, "ms" if self.time in ("ms", "s") else "s")
        name = {"day": "days", "h": "hours"}.get(unit, unit)
        return TIME_UNITS[self.time] / TIME_UNITS[unit], name

    def tile(self, label: str, found: Estimate, unit: str, target: float | None = None) -> Tile:
        """A large figure, with its interval in small print."""
        name = self.of(unit)
        if unit == "time" and found.value and self.time in TIME_UNITS:
            factor, name = self._spoken(found.value)
            found, target = found.times(factor), target and target * factor
        value, detail = full_cell(self.cell(found, unit, target=target))
        return Tile(label, value if value == MISSING else f"{value} {name}".rstrip(), detail)

    def natural_rate(self, largest: float) -> tuple[float, str]:
        """The factor and unit that make a rate easy to read: 6 per hour, not 0.1 per minute."""
        if self.time not in TIME_UNITS:
            return 1.0, self.time or "unit of time"
        factors = [(length / TIME_UNITS[self.time], name) for name, length in _CLOCK.items()]
        return next((pair for pair in factors if largest * pair[0] >= 2), factors[-1])

    def natural_time(self, longest: float) -> tuple[float, str]:
        """The same for an axis of time: days, and not tens of thousands of minutes."""
        if self.time not in TIME_UNITS:
            return 1.0, self.time or ""
        own = TIME_UNITS[self.time]
        factors = [(own / length, f"{name}s") for name, length in reversed(_CLOCK.items())]
        return next((pair for pair in factors if longest * pair[0] >= 3), (1.0, self.time))


def _with_unit(words: str, unit: str) -> str:
    name = unit.replace("per ", "per\N{NO-BREAK SPACE}")
    return f"{words} ({name})" if name else words
