"""A look at each column, on a sample of the rows, before any is read in full."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sojourn.errors import InputError
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.columns import evidence
from sojourn.formats.logs.columns.headers import HeaderMeaning, meaning_of
from sojourn.formats.logs.columns.precision import CoarseClock
from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.io.tables.dialect import MISSING_WORDS
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, DataTable, Flags
from sojourn.io.tables.times import DAY, Times, read_times, with_numbered_dates
from sojourn.io.units import SECONDS

ROWS = 1000
SampleKind = Literal["empty", "text", "number", "date", "clock", "dated"]


@dataclass(frozen=True, eq=False)
class ColumnSample:
    """Some of a column's cells. Every sample of a table has the same rows."""

    column: DataColumn  # with all its rows
    kind: SampleKind
    texts: list[str]  # the different ones, without blanks
    codes: Codes  # each row's place in them, or BLANK
    values: Floats  # numbers, or seconds on the clock. NaN where there is none
    unit: str | None = None  # as the user, the header or the cells give it
    instants: Floats | None = None  # seconds since 1970, if the cells can be read so
    short: Flags | None = None  # cells such as 5:30
    lacks_colons: bool = False  # its clock times are written as 830 and 1745

    @property
    def name(self) -> str:
        """The header."""
        return self.column.name

    @property
    def meaning(self) -> HeaderMeaning:
        """What the header says."""
        return meaning_of(self.name)

    @property
    def filled(self) -> float:
        """The share of the rows that have a time. 0:00:00 may stand for none."""
        is_nothing = np.isnan(self.values) | ((self.values == 0) & (self.kind == "clock"))
        return float(1 - is_nothing.mean())

    def lengths(self) -> dict[str, Floats]:
        """The cells in seconds, for each unit that they may have."""
        if self.kind == "clock":
            if self.short is None or not self.short.any():
                return {"s": self.values}
            both = {"h": self.values, "min": np.where(self.short, self.values / 60, self.values)}
            if self.unit is None:
                return both
            return {self.unit: both["h" if self.unit in ("h", "day") else "min"]}
        if self.kind != "number":
            return {}
        return {unit: self.values * SECONDS[unit] for unit in SECONDS if self.unit in (unit, None)}

    def unit_to_equal(self, seconds: Floats | None) -> str | None:
        """The unit in which the cells are these lengths, if there is one."""
        if seconds is None:
            return None
        lengths = self.lengths().items()
        return next((unit for unit, own in lengths if evidence.are_equal(own, seconds)), None)

    def until(self, later: ColumnSample) -> Floats | None:
        """From each of these moments to the other's, or None if they are not of one clock."""
        if self.instants is not None and later.instants is not None:
            return _on_one_clock(self.instants, later.instants)
        if {self.kind, later.kind} == {"number"}:
            if self.unit and later.unit:
                return later.values * SECONDS[later.unit] - self.values * SECONDS[self.unit]
            return (later.values - self.values) * SECONDS[self.unit or later.unit or "s"]
        if not {self.kind, later.kind} <= {"clock", "dated"}:
            return None
        steps = (_on_one_clock(self.values, later.values) + DAY / 2) % DAY - DAY / 2
        return np.where((self.values == 0) | (later.values == 0), np.nan, steps)

    def precedes(self, later: ColumnSample) -> bool:
        """Whether nearly every row has this moment no later than the other."""
        steps = self.until(later)
        return steps is not None and evidence.mostly(steps[~np.isnan(steps)] >= -self._slack)

    def leads(self, later: ColumnSample) -> bool:
        """Whether it is the earlier in the rows that differ. They are few where few jobs wait."""
        steps = self.until(later)
        if steps is None or not self.precedes(later):
            return False
        after, before = (np.count_nonzero(own > self._slack) for own in (steps, -steps))
        return not later.precedes(self) or bool(after >= 3 + 10 * before)

    @property
    def _slack(self) -> int:
        return 0 if self.kind == "number" and self.instants is None else 2

    def coincides_with(self, other: ColumnSample) -> bool:
        """Whether nearly every row has the two at the same moment."""
        is_ordered = self.leads(other) or other.leads(self)
        return self.precedes(other) and other.precedes(self) and not is_ordered

    def keeps_up_with(self, moments: ColumnSample) -> bool:
        """Whether it stays near these moments, as a length of time would not."""
        steps = moments.until(self)
        if steps is None or not (known := ~np.isnan(steps)).any():
            return False
        apart = np.median(np.abs(steps[known]))
        if self.kind == "clock":
            return bool(apart < np.median(self.values[known]))
        own = moments.values if moments.instants is None else moments.instants
        size = SECONDS[moments.unit or self.unit or "s"] if moments.instants is None else 1
        return bool(apart < 0.2 * size * np.ptp(own[known]))


def survey(table: DataTable, choices: Choices) -> list[ColumnSample]:
    """One for each column. Nothing is refused here, since the column may never be used."""
    # The rows are drawn at random, or a log that repeats itself might show only one of its steps.
    rows = np.random.default_rng(0).choice(len(table), min(len(table), ROWS), replace=False)
    some = replace(table, frame=table.frame.iloc[np.sort(rows)])
    units = {table.column(name).place: unit for name, unit in choices.reading.column_units}
    samples = [
        _sample(DataColumn(table, place), DataColumn(some, place), units.get(place))
        for place in range(len(table.headers))
    ]
    named = {choices.columns.get(role) for role in ("arrival", "start", "end")}
    plain = [
        each
        for each in samples
        if each.kind == "number" and not each.unit
        if each.name in named or (each.meaning.moment and not each.meaning.length)
    ]
    clocks = [each for each in plain if _may_lack_colons(each.values)]
    if clocks and _lack_colons(np.concatenate([each.values for each in clocks])):
        for each in clocks:
            samples[each.column.place] = replace(
                each, kind="clock", values=with_colons(each.values), lacks_colons=True
            )
    return samples


def with_colons(numbers: Floats) -> Floats:
    """The seconds on the clock at times such as 830 and 1745."""
    hours, minutes = np.divmod(numbers, 100)
    return np.where((minutes < 60) & (hours >= 0), 3600 * hours + 60 * minutes, np.nan)


def _may_lack_colons(numbers: Floats) -> bool:
    known = numbers[~np.isnan(numbers)]
    return bool(np.isin(known % 100, np.arange(60)).all() and 100 < known.max() <= 2400)


def _lack_colons(numbers: Floats) -> bool:
    """So many different numbers would not all miss 60 to 99 by chance."""
    different = np.unique(numbers[~np.isnan(numbers)])
    are_varied = len(different) >= 30 and len(np.unique(different % 100)) >= 4
    return are_varied and bool(np.ptp(different) > 200)


def _sample(whole: DataColumn, some: DataColumn, unit: str | None) -> ColumnSample:
    codes, texts = some.distinct()
    is_blank = np.array([text.casefold() in MISSING_WORDS for text in texts])
    texts = [text for text, blank in zip(texts, is_blank, strict=True) if not blank]
    codes = np.where(is_blank, BLANK, np.cumsum(~is_blank) - 1)[codes]
    nothing = np.full(len(codes), np.nan)
    if not texts:
        return ColumnSample(whole, "empty", texts, codes, nothing)
    times = _times(some) if any(re.search(r"\d", text) for text in texts[:100]) else None
    filled = np.count_nonzero(codes != BLANK)
    if times is None or 2 * np.count_nonzero(~np.isnan(times.values)) < filled:
        return ColumnSample(whole, "text", texts, codes, nothing)
    unit, dated = times.cell_unit or unit or times.unit, times
    with suppress(InputError):
        dated = with_numbered_dates(times, unit or some.table.reading.unit, whatever_the_unit=True)
    instants = dated.since(0) if dated.kind == "dated" else None
    is_date = times.kind == "dated" and not np.nan_to_num(times.values).any()
    kind: SampleKind = "date" if is_date else times.kind
    return ColumnSample(whole, kind, texts, codes, times.values, unit, instants, times.short)


def _times(some: DataColumn) -> Times | None:
    """What a sample leaves ambiguous is taken either way. Reading it in full will ask."""
    reading = some.table.reading
    decimal = reading.decimal or some.table.decimal or "."
    guesses = (replace(reading, dates=dates, decimal=decimal) for dates in ("dmy", "mdy"))
    for each in (reading, *guesses):
        table = replace(some.table, reading=each)
        with suppress(InputError):
            return read_times(DataColumn(table, some.place))
    return None


def _on_one_clock(earlier: Floats, later: Floats) -> Floats:
    """The time between them. A start that was cut to the minute doesn't precede its arrival."""
    clock = CoarseClock.of({"arrival": earlier, "start": later})
    return clock.read(later) - clock.read(earlier)
