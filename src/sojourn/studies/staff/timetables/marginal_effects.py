"""What one server more, or one fewer, in each interval does: measured by paired runs."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables import overtime
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator

WIDEST_NEIGHBOURHOOD = 12  # intervals, on each side


@dataclass(frozen=True)
class Neighbourhood:
    """How many intervals before and after its own a server is taken to affect."""

    before: int
    after: int

    @classmethod
    def of(cls, day: Day, evaluation: Evaluation) -> Neighbourhood:
        """A server helps those who came a wait earlier, and its lack is felt for a few stays."""
        wait = evaluation.values(day.resource.of_jobs("wait"), day.count).max()
        stay = evaluation.values(day.resource.of_jobs("response"), day.count).max()
        before = max(math.ceil(3 * wait / day.every), 1)
        after = math.ceil(4 * stay / day.every) + 1
        return cls(min(before, WIDEST_NEIGHBOURHOOD), min(after, WIDEST_NEIGHBOURHOOD))

    def around(self, interval: int, day: Day) -> list[int]:
        """The intervals that a server in this one affects, its own included."""
        near = range(interval - self.before, interval + self.after + 1)
        inside = (index % day.count for index in near if day.period or 0 <= index < day.count)
        return list(dict.fromkeys(inside))

    def independent_sets(self, day: Day) -> list[list[int]]:
        """Intervals too far apart to affect each other, which one run can therefore test."""
        width = self.before + 1 + self.after
        # Dealing out whole stretches keeps the distance across a repeating timetable's join too.
        stretches = np.array_split(np.arange(day.count), max(day.count // width, 1))
        return [
            [int(stretch[place]) for stretch in stretches if place < len(stretch)]
            for place in range(math.ceil(day.count / len(stretches)))
        ]


@dataclass(frozen=True)
class MarginalEffects:
    """What a server in an interval (a column) does to each slack (a row), and to all overtime."""

    more: sparse.csr_array
    fewer: sparse.csr_array
    overtime_of_more: Floats
    overtime_of_fewer: Floats

    def on_overtime(self, change: Servers) -> float:
        """The overtime that this change of the timetable should add."""
        gained, lost = change.clip(0), change.clip(None, 0)
        return float(self.overtime_of_more @ gained - self.overtime_of_fewer @ lost)


def marginal_effects(
    evaluator: Evaluator,
    neighbourhood: Neighbourhood,
    servers: Servers,
    bounds: tuple[Servers, Servers],
    days: int,
    stage: str,
) -> MarginalEffects:
    """Measures them around this timetable, within the fewest and the most servers allowed."""
    day, count = evaluator.day, len(servers)
    changes = [(step, group) for step in (1, -1) for group in neighbourhood.independent_sets(day)]
    timetables = [
        np.clip(servers + step * np.isin(np.arange(count), group), *bounds)
        for step, group in changes
    ]
    base, *others = evaluator.many([servers, *timetables], days, stage)
    on_slack = {step: sparse.lil_array((base.slack.size, count)) for step in (1, -1)}
    on_overtime = {step: np.zeros(count) for step in (1, -1)}
    usual = overtime.by_interval(day, servers, base)
    for (step, group), timetable, other in zip(changes, timetables, others, strict=True):
        extra = overtime.by_interval(day, timetable, other) - usual
        # A change of the wrong sign is nearly always noise, which the solver would seize on.
        change = step * np.maximum(step * (other.slack - base.slack), 0.0)
        for interval in group:
            near = neighbourhood.around(interval, day) if group[1:] else list(range(count))
            if other.series and base.series:
                on_overtime[step][interval] = extra[near].sum()
            for row in range(len(change)):
                for affected in near:
                    on_slack[step][row * count + affected, interval] = change[row, affected]
    more, fewer = on_slack[1].tocsr(), on_slack[-1].tocsr()
    return MarginalEffects(more, fewer, on_overtime[1], on_overtime[-1])
