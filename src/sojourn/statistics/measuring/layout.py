"""Turns the engine's tallies into the two sides of each metric's ratio, for all metrics at once."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sojourn.engine.fields import FIELDS, MAXIMA, MEASURE_FIELDS, MeterLabel
from sojourn.errors import InputError
from sojourn.model.distributions.base import Floats
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.validation import Plan
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.definition import Amount, Metric, Totals, measure_fields
from sojourn.statistics.measuring.measure_entries import MeasureFacts, entries_of
from sojourn.statistics.measuring.metrics import (
    METRICS,
    STANDARD_PERCENTILES,
    SYSTEM_METRICS,
    percentile_name,
)
from sojourn.statistics.measuring.own_measures import facts_of
from sojourn.statistics.measuring.per_run import PerRunValues
from sojourn.statistics.measuring.scheduled_staff import ScheduledStaff
from sojourn.statistics.measuring.subjects import Feature, Subject, subjects

_GROUPS = {
    **dict.fromkeys(FIELDS, "jobs"),
    **dict.fromkeys(("busy", "blocked", "setup", "wasted"), "work"),
    **dict.fromkeys(("present", "away", "span", "slots_taken", "slots_given"), "staff"),
    **dict.fromkeys(("peak", "last_event"), "census"),
}
# The fields that are 0 unless some subject has the feature, and so needn't be added up.
_ONLY_WITH: dict[str, Feature] = {
    **dict.fromkeys(("timed_out", "wasted"), "timeout"),
    **dict.fromkeys(("slots_taken", "slots_given"), "slots"),
    "interrupted": "interrupt",
    "merged": "merge",
    "setup": "setup",
}
LOWEST = -1e100  # a measure's highest where it had no value, which any value then replaces


@dataclass(frozen=True)
class Column:
    """One figure of a result: a metric of a subject, or a percentile of that metric."""

    subject: Subject
    metric: str  # with any percentile, as in wait_p95
    measure: MeasureFacts | None = field(default=None, compare=False)

    @cached_property
    def address(self) -> Address:
        """The name by which users ask for it."""
        own = Address.parse(self.metric, (self.measure,) if self.measure else ())
        assert own is not None
        return Address(self.subject.name, own.metric, own.percentile, self.measure)

    @property
    def needs_its_subject(self) -> bool:
        """Whether a name alone, such as `wait`, passes it over, being meant for the stations."""
        return self.subject.kind == "system" and self.metric in SYSTEM_METRICS

    def at_percentile(self, percent: float) -> Column:
        """That percentile of the quantity whose mean this is."""
        return replace(self, metric=percentile_name(self.metric, percent))


def has_percentiles(column: Column) -> bool:
    """Copies share their histograms, so only their common name has percentiles."""
    address = column.address
    is_timed = address.definition.has_percentiles and address.percentile is None
    return is_timed and column.subject.kind != "copy"


def percents_of(plan: Plan) -> list[float]:
    """The percentiles that a result has: the standard ones, and any that were asked for."""
    return sorted({*STANDARD_PERCENTILES, *(plan.network.run.percentiles or ())})


class MetricTable:
    """A choice of metrics as columns: by subject, and within a subject in the order defined.

    The model's own measures come last.
    """

    def __init__(
        self, chosen: tuple[Subject, ...], measures: tuple[MeasureFacts, ...], by_interval: bool
    ) -> None:
        self._arguments = chosen, measures, by_interval
        self.columns: list[Column] = []
        self.subject_indices: list[int] = []
        # By a metric's name and whether it is the system's own: its measure's number, and columns.
        places: dict[tuple[str, bool], tuple[int, list[int]]] = {}

        def add(index: int, metric: Metric, number: int | None = None) -> None:
            if metric.by_interval or not by_interval:
                measure = None if number is None else measures[number]
                column = Column(chosen[index], metric.name, measure)
                key = metric.name, column.needs_its_subject
                places.setdefault(key, (number or 0, []))[1].append(len(self.columns))
                self.columns.append(column)
                self.subject_indices.append(index)

        for index, subject in enumerate(chosen):
            for metric in (*METRICS.values(), *SYSTEM_METRICS.values()):
                if metric.applies_to(subject):
                    add(index, metric)
        for number, measure in enumerate(measures):
            for metric in entries_of(measure).values():
                add([subject.name for subject in chosen].index(SYSTEM), metric, number)
        # Each metric's two sides are worked out for every subject, and laid end to end after one
        # for the cycles. The columns are picked out at once, since small batches pay by the step.
        self._sides: list[tuple[Amount, int]] = []
        self._picks = np.zeros((2, len(self.columns)), dtype=np.intp)
        indices = np.array(self.subject_indices, dtype=np.intp)
        for number, columns in places.values():
            metric = self.columns[columns[0]].address.definition
            for row, side in enumerate(filter(None, (metric.amount, metric.per))):
                self._sides.append((side, number))
                self._picks[row, columns] = len(self._sides) * len(chosen) + indices[columns]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """It is made again, since the metrics' functions can't be pickled."""
        return MetricTable, self._arguments

    @cached_property
    def is_share(self) -> NDArray[np.bool_]:
        """By column."""
        return np.array([column.address.unit == "share" for column in self.columns])

    @cached_property
    def traits(self) -> NDArray[np.bool_]:
        """Four rows, by column: is a maximum, is a duration, may be above 0, may fall short."""
        pairs = ((own.address.definition, own.subject.features) for own in self.columns)
        rows = [
            (
                metric.is_maximum,
                metric.is_duration,
                metric.arises_from in has,
                not has.isdisjoint(metric.falls_short_by),
            )
            for metric, has in pairs
        ]
        return np.array(rows, dtype=bool).reshape(-1, 4).T

    def ratios(self, totals: Floats, cycles: float = 1.0) -> tuple[Floats, Floats]:
        """The amounts, and what they are per.

        Plain amounts that add up several cycles are given per cycle.
        """
        fields = {number: Totals(totals, number) for number in {each for _, each in self._sides}}
        sides = [side(fields[number]) for side, number in self._sides]
        joined = np.concatenate([np.full(totals.shape[:-1], float(cycles)), *sides], -1)
        return joined.take(self._picks[0], -1), joined.take(self._picks[1], -1)


# A search's settings, and a pilot's runs, mostly have the same columns.
_table = lru_cache(maxsize=4)(MetricTable)


class Layout:
    """The subjects and columns of one model's results, and the meters that each adds up."""

    def __init__(
        self, plan: Plan, labels: list[MeterLabel], injected: Collection[tuple[str, str]] = ()
    ) -> None:
        found = subjects(plan, labels, injected)
        self.subjects = list(found)
        seen = set()
        for subject in self.subjects:
            if subject.name in seen:
                raise InputError(
                    f"two things in the model would both be reported as '{subject.name}'. "
                    "Rename one."
                )
            seen.add(subject.name)
        self.measures = facts_of(plan)
        self.whole = _table(tuple(self.subjects), self.measures, by_interval=False)
        if self.measures:
            no_rows = np.empty((0, len(self.whole.columns)))
            PerRunValues(plan.parts.measures, self.places, no_rows).check()
        self.system = [subject.name for subject in self.subjects].index(SYSTEM)
        numbers = {measure.name: number for number, measure in enumerate(self.measures)}
        self._measured = [
            (row, numbers[label.name])
            for row, label in enumerate(labels)
            if label.kind == "measure"
        ]
        self.rosters = ScheduledStaff(plan, labels)
        self._gathers = []
        features = {feature for subject in self.subjects for feature in subject.features}
        skipped = {name for name, feature in _ONLY_WITH.items() if feature not in features}
        for group in dict.fromkeys(_GROUPS.values()):
            # A subject with no meter in a group takes a row of zeros, which `totals` puts after the
            # real ones.
            rows = [getattr(meters, group) or [len(labels)] for meters in found.values()]
            flat = np.array([row for own in rows for row in own])
            starts = np.cumsum([0, *map(len, rows[:-1])])
            for largest, combine in ((False, np.add), (True, np.maximum)):
                # Copies run side by side, so their spans coincide and don't add.
                fields = [
                    i
                    for i, f in enumerate(FIELDS)
                    if _GROUPS[f] == group and (f in MAXIMA or f == "span") == largest
                    if f not in skipped
                ]
                if fields:
                    cells = flat[:, None] * len(FIELDS) + fields
                    self._gathers.append((cells, starts, np.array(fields), combine))

    @cached_property
    def by_interval(self) -> MetricTable:
        """The metrics that each interval has."""
        return _table(tuple(self.subjects), self.measures, by_interval=True)

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each address stands among the columns of the whole run."""
        return {column.address: place for place, column in enumerate(self.whole.columns)}

    def all_columns(self, plan: Plan) -> list[Column]:
        """Those of the whole run, with the percentiles."""
        timed = filter(has_percentiles, self.whole.columns)
        percents = percents_of(plan)
        return self.whole.columns + [own.at_percentile(each) for own in timed for each in percents]

    def totals(self, values: Floats) -> Floats:
        """From ... x meter x field to ... x subject x field, with each measure's fields last."""
        padded = np.concatenate([values, np.zeros_like(values[..., :1, :])], axis=-2)
        padded = padded.reshape(*values.shape[:-2], -1)
        width = measure_fields(len(self.measures)).start
        totals = np.zeros((*values.shape[:-2], len(self.subjects), width))
        for row, measure in self._measured:
            self.put_measure(totals, measure, values[..., row, : len(MEASURE_FIELDS)])
        for cells, starts, fields, combine in self._gathers:
            found = padded.take(cells, -1)
            is_one_each = len(starts) == len(cells)
            totals[..., fields] = found if is_one_each else combine.reduceat(found, starts, axis=-2)
        return totals

    def put_measure(self, totals: Floats, measure: int, values: Floats) -> None:
        """Writes the `MEASURE_FIELDS` of the measure with this number into the system's totals."""
        own = totals[..., self.system, measure_fields(measure)]
        own[...] = values
        own[..., -1] = np.where(values[..., 1] > 0, values[..., -1], LOWEST)


@cache
def _is_maximum(width: int) -> NDArray[np.bool_]:
    of_measures = [name == "highest" for name in MEASURE_FIELDS]
    count = (width - len(FIELDS)) // len(MEASURE_FIELDS)
    return np.array([name in MAXIMA for name in FIELDS] + of_measures * count)


def over_periods(values: Floats, axis: int) -> Floats:
    """Adds the tallies up along an axis, but takes the largest of those that are maxima."""
    if values.shape[axis] == 1:
        return values.squeeze(axis)
    combined: Floats = np.where(_is_maximum(values.shape[-1]), values.max(axis), values.sum(axis))
    return combined
