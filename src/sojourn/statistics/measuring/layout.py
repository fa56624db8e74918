"""Turns the engine's tallies into the two sides of each metric's ratio, for all metrics at once."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sojourn.engine.fields import FIELDS, MAXIMA, MeterLabel
from sojourn.errors import InputError
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.validation import Plan
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.definition import Totals
from sojourn.statistics.measuring.metrics import (
    METRICS,
    STANDARD_PERCENTILES,
    percentile_name,
)
from sojourn.statistics.measuring.scheduled_staff import ScheduledStaff
from sojourn.statistics.measuring.subjects import Subject, subjects

_GROUPS = {
    **dict.fromkeys(FIELDS, "jobs"),
    **dict.fromkeys(("busy", "blocked"), "work"),
    **dict.fromkeys(("present", "away", "span"), "staff"),
    **dict.fromkeys(("peak", "last_event"), "census"),
}
_IS_MAXIMUM = np.array([field in MAXIMA for field in FIELDS])


@dataclass(frozen=True)
class Column:
    """One figure of a result: a metric of a subject, or a percentile of that metric."""

    subject: Subject
    metric: str  # with any percentile, as in wait_p95

    @cached_property
    def address(self) -> Address:
        """The name by which users ask for it."""
        own = Address.parse(self.metric)
        assert own is not None
        return Address(self.subject.name, own.metric, own.percentile)


def has_percentiles(column: Column) -> bool:
    """Copies share their histograms, so only their common name has percentiles."""
    address = column.address
    is_timed = address.definition.has_percentiles and address.percentile is None
    return is_timed and column.subject.kind != "copy"


def percents_of(plan: Plan) -> list[float]:
    """The percentiles that a result has: the standard ones, and any that were asked for."""
    return sorted({*STANDARD_PERCENTILES, *(plan.network.run.percentiles or ())})


class MetricTable:
    """A choice of metrics as columns: by subject, and within a subject in the order defined."""

    def __init__(self, chosen: list[Subject], by_interval: bool) -> None:
        self.columns: list[Column] = []
        self.subject_indices: list[int] = []
        places: dict[str, list[int]] = {}
        for index, subject in enumerate(chosen):
            for metric in METRICS.values():
                applies = subject.kind in metric.kinds and (
                    metric.needs is None or metric.needs in subject.features
                )
                if applies and (metric.by_interval or not by_interval):
                    places.setdefault(metric.name, []).append(len(self.columns))
                    self.columns.append(Column(subject, metric.name))
                    self.subject_indices.append(index)
        indices = np.array(self.subject_indices, dtype=np.intp)
        self._places = {
            name: (np.array(columns), indices[columns]) for name, columns in places.items()
        }

    def ratios(self, totals: Floats, cycles: float = 1.0) -> tuple[Floats, Floats]:
        """The amounts, and what they are per.

        Plain amounts that add up several cycles are given per cycle.
        """
        amounts = np.empty((*totals.shape[:-2], len(self.columns)))
        pers = np.full_like(amounts, cycles)
        fields = Totals(totals)
        for name, (columns, chosen) in self._places.items():
            metric = METRICS[name]
            amounts[..., columns] = metric.amount(fields)[..., chosen]
            if metric.per is not None:
                pers[..., columns] = metric.per(fields)[..., chosen]
        return amounts, pers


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
        self.whole = MetricTable(self.subjects, by_interval=False)
        self.by_interval = MetricTable(self.subjects, by_interval=True)
        self.rosters = ScheduledStaff(plan, labels)
        self._gathers = []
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
                ]
                if fields:
                    self._gathers.append((flat[:, None], starts, np.array(fields), combine))

    def all_columns(self, plan: Plan) -> list[Column]:
        """Those of the whole run, with the percentiles."""
        timed = [column for column in self.whole.columns if has_percentiles(column)]
        names = (
            (column, percentile_name(column.metric, percent))
            for column in timed
            for percent in percents_of(plan)
        )
        return self.whole.columns + [Column(column.subject, name) for column, name in names]

    def totals(self, values: Floats) -> Floats:
        """From ... x meter x field to ... x subject x field."""
        padded = np.concatenate([values, np.zeros_like(values[..., :1, :])], axis=-2)
        totals = np.empty((*values.shape[:-2], len(self.subjects), len(FIELDS)))
        for rows, starts, fields, combine in self._gathers:
            totals[..., fields] = combine.reduceat(padded[..., rows, fields], starts, axis=-2)
        return totals


def over_periods(values: Floats, axis: int) -> Floats:
    """Adds the tallies up along an axis, but takes the largest of those that are maxima."""
    if values.shape[axis] == 1:
        return values.squeeze(axis)
    combined: Floats = np.where(_IS_MAXIMUM, values.max(axis), values.sum(axis))
    return combined
