"""Who can be put on a timetable: the teams, the shifts that they work, and what those cost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sojourn.studies.staff.timetables.resource import Resource


@dataclass(frozen=True)
class StaffedTeam:
    """People who get a timetable of their own. The bounds are on those at work in any interval."""

    resource: Resource
    cost: float = 1.0  # of one person for an hour, or for one time unit if that doesn't convert
    shrinkage: float = 0.0  # the share of those rostered who are not at work
    fewest: int = 0
    most: int | None = None


@dataclass(frozen=True)
class ShiftColumn:
    """One shift with one start, for one team.

    `coverage` is the share of each interval that a person is at work, from `start` on. What runs
    past the last interval comes round to the first if the timetable repeats.
    """

    team: int  # its place among the teams
    start: int  # an interval; below 0 for a shift that begins before the first
    coverage: tuple[float, ...]
    cost: float  # of one person who works it


@dataclass(frozen=True)
class Availability:
    """The most people who can be rostered on some shifts together."""

    shifts: tuple[int, ...]  # their places among the columns
    most: int


@dataclass(frozen=True)
class ShiftMenu:
    """The shifts to choose from. A team that has none may have any number in any interval."""

    columns: Sequence[ShiftColumn] = ()
    limits: Sequence[Availability] = ()

    def covers(self, teams: Sequence[int], count: int, repeats: bool) -> NDArray[np.bool_]:
        """For each of `count` intervals, whether any of these teams could have someone at work."""
        own = [shift for shift in self.columns if shift.team in teams]
        reached = np.concatenate([[], *(one.start + np.flatnonzero(one.coverage) for one in own)])
        is_free = bool(set(teams) - {shift.team for shift in own})
        return np.isin(np.arange(count), reached % count if repeats else reached) | is_free
