"""Lanes that come and go, for jobs whose terms alone don't settle their lane."""

from __future__ import annotations

from collections.abc import Callable

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.stations.lanes import Lane


class LaneSorter:
    """Where a rule gives priorities: a lane for each one that some waiting job has."""

    def __init__(self, lanes: list[Lane], make_lane: Callable[[Lane], Lane]) -> None:
        self.lanes = lanes  # the station's, best priority first
        self.make_lane = make_lane
        self.in_use: dict[tuple[Lane, float], Lane] = {}
        self.spare: dict[Lane, list[Lane]] = {}

    def lane_at(self, template: Lane, job: Job) -> Lane:
        """The one like this template, which is added if no such job is waiting."""
        priority = job.priority
        lane = self.in_use.get((template, priority))
        if lane is None:
            spare = self.spare.setdefault(template, [])
            lane = spare.pop() if spare else self.make_lane(template)
            lane.template = template
            lane.priority = priority
            self.in_use[template, priority] = lane
            self.lanes.insert(self.first_below(priority), lane)
        return lane

    def first_below(self, priority: float) -> int:
        """The index of the first lane of a worse priority."""
        low, high = 0, len(self.lanes)
        while low < high:
            middle = (low + high) // 2
            if cast(Lane, self.lanes[middle]).priority > priority:
                high = middle
            else:
                low = middle + 1
        return low

    def note_removal(self, lane: Lane, job: Job) -> None:
        """Puts a lane by if its last job has gone."""
        if not lane.size:
            index = self.first_below(lane.priority) - 1
            while self.lanes[index] is not lane:
                index -= 1
            del self.lanes[index]
            del self.in_use[lane.template, lane.priority]
            self.spare[lane.template].append(lane)
