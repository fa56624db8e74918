"""The staff that timetables call for in each interval.

A replication that has emptied no longer follows them.
"""

from __future__ import annotations

import numpy as np

from sojourn.engine.fields import FIELDS, MeterLabel
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable, area

PRESENT = FIELDS.index("present")


class ScheduledStaff:
    """It has no timetables unless the run is divided into intervals and lasts until it empties."""

    def __init__(self, plan: Plan, labels: list[MeterLabel]) -> None:
        self.horizon, self.meters = plan.horizon, len(labels)
        self.timetables: dict[int, Timetable] = {}  # by meter
        self._ended: dict[int, float] = {}
        is_needed = plan.horizon.every and plan.horizon.is_open
        for index, label in enumerate(labels) if is_needed else ():
            node, own = plan.parts.nodes.get(label.name), plan.parts.pools.get(label.name)
            if isinstance(node, StationPlan):
                own = next((team.count for team in node.teams if team.name == label.part), None)
            if label.kind == "staffing" and isinstance(own, Timetable):
                self.timetables[index] = own
                # With `once`, each replication has a timetable of its own, so what it would have
                # called for is unknown.
                is_own = ("nodes" if node else "pools", label.name) in plan.varying
                self._ended[index] = np.nan if is_own else 0.0

    def scheduled(self, firsts: Floats, lasts: Floats) -> Floats:
        """Span x meter x field, between times that are counted in intervals."""
        starts, ends = (
            (self.horizon.warmup + places * (self.horizon.every or 0.0)).tolist()
            for places in (firsts, lasts)
        )
        areas = {
            own: [area(own, start, end) for start, end in zip(starts, ends, strict=True)]
            for own in set(self.timetables.values())
        }
        values = np.zeros((len(starts), self.meters, len(FIELDS)))
        for meter, own in self.timetables.items():
            values[:, meter, PRESENT] = areas[own]
        return values

    def by_interval(self, count: int) -> Floats:
        """Interval x meter x field, for the first so many intervals."""
        firsts = np.arange(count, dtype=np.float64)
        return self.scheduled(firsts, firsts + 1)

    def beyond_schedule(self, aftermaths: Floats) -> Floats:
        """Intervals after the end, whose staff are just those that the timetables call for."""
        values = np.array(aftermaths)
        values[..., list(self._ended), PRESENT] = list(self._ended.values())
        return values
