"""A choice of shifts with its figures, its hours and its cost."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables import overtime
from sojourn.studies.staff.timetables.covering import ShiftCover
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation


@dataclass(frozen=True)
class Rota:
    """How many start each shift, and how that did in simulation.

    Hours and costs are by team, and count every copy of a station.
    """

    cover: ShiftCover
    starters: Servers
    evaluation: Evaluation
    day: Day  # as it was simulated

    @cached_property
    def servers(self) -> Servers:
        """How many are at work, by team and interval."""
        return self.cover.servers(self.starters)

    @property
    def people(self) -> Servers:
        """How many work each shift of the menu."""
        return self.starters[: len(self.cover.menu.columns)]

    @property
    def rostered(self) -> Floats:
        """By team and interval: those who would be at work if there were no shrinkage."""
        cover = self.cover
        expected = (cover.matrix @ self.starters).reshape(cover.day.shape)
        rostered = (expected / np.c_[cover.attendance]).round(9)
        whole: Floats = np.where(np.c_[cover.is_free], np.ceil(rostered), rostered)
        return whole

    @property
    def scheduled(self) -> Floats:
        """The hours on the timetable, or of the shifts with their breaks."""
        cover, day = self.cover, self.cover.day
        of_shifts = [len(shift.coverage) for shift in cover.menu.columns]
        lengths = np.append(of_shifts, np.tile(day.lengths, cover.is_free.sum()))
        return day.in_hours(self._by_team(lengths * self.starters))

    @property
    def after_falls(self) -> Floats:
        """The overtime spent finishing jobs as the timetable falls."""
        day = self.day
        extra = overtime.unscheduled(day, self.servers, self.evaluation) * ~day.is_closed
        return day.in_hours(extra.sum(axis=1))

    @property
    def after_closing(self) -> Floats:
        """The work after each closing, but for what a shift runs on to cover."""
        cover, day = self.cover, self.day
        late = overtime.after_closing(day, self.evaluation)
        staying = np.zeros(late.shape)
        for shift, people in zip(cover.menu.columns, self.people.tolist(), strict=True):
            for interval, share in enumerate(shift.coverage, shift.start - day.count):
                if 0 <= interval < late.shape[1]:
                    staying[shift.team, interval] += people * share * cover.attendance[shift.team]
        unpaid = (1 - staying / self.servers[:, -1:].clip(1)).clip(0)
        earlier = overtime.unscheduled(day, self.servers, self.evaluation) * day.is_closed
        return day.in_hours((late * unpaid).sum(axis=1) + earlier.sum(axis=1))

    @property
    def hours(self) -> Floats:
        """All that are worked."""
        return (self.scheduled + self.after_falls + self.after_closing).round(9)

    @cached_property
    def costs(self) -> Floats:
        """Of the shifts and the overtime."""
        rates = np.array([team.cost for team in self.cover.day.teams])
        extra = rates * (self.after_falls + self.after_closing)
        costs: Floats = (self._by_team(self.cover.costs * self.starters) + extra).round(9)
        return costs

    @property
    def cost(self) -> float:
        """Of all the teams, which is what the search makes small."""
        return round(float(self.costs.sum()), 9)

    def _by_team(self, amounts: Floats) -> Floats:
        return np.bincount(self.cover.teams, amounts, len(self.cover.day.teams)).astype(float)
