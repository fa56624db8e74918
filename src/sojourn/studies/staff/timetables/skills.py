"""Which teams can do which work, and how much of it there is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.station_parts import TeamPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import long_run_mean
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.timetables.day import Day
from sojourn.studies.staff.timetables.evaluation import Evaluation
from sojourn.studies.staff.timetables.goals import Goal


@dataclass(frozen=True)
class Workload:
    """The work of a pool, or of those classes at a station that the same teams can serve."""

    teams: tuple[int, ...]  # their places, with the cheapest for this work first
    subjects: tuple[str, ...]  # of its jobs' figures, such as Desk or Desk[vip]
    skeleton: int  # the fewest with whom a job can be served: 0 if the model has others who can
    load: Floats  # by interval: how many would be busy if no job waited
    arrivals: Floats  # by interval

    @property
    def has_arrivals(self) -> NDArray[np.bool_]:
        """By interval."""
        return self.arrivals > 0

    def answers_to(self, goal: Goal, day: Day) -> bool:
        """Whether more servers for it are the way to meet that goal."""
        subject = goal.column.subject
        is_here = subject.node == day.teams[self.teams[0]].resource.station
        if is_here and subject.job_class is not None:
            return subject.name in self.subjects or subject.node in self.subjects
        return self.teams[0] in goal.teams(day)


def workloads(day: Day, plan: Plan, survey: Evaluation, busy: Floats) -> list[Workload]:
    """`survey` had servers to spare, of whom `busy` were at work, by team and interval."""
    found, resources = [], [team.resource for team in day.teams]
    for place, resource in enumerate(resources):
        if resource.station is None:
            visits = (visit for own in plan.parts.stations for visit in own.visits.values())
            units = max((dict(visit.needs).get(resource.name, 1) for visit in visits), default=1)
            arrivals = survey.values(resource.of_jobs("arrivals"), day.count)
            found.append(Workload((place,), (SYSTEM,), int(units), busy[place], arrivals))
    for station in dict.fromkeys(each.station for each in resources if each.station):
        found += _at_station(station, day, plan, survey, busy)
    return found


def _at_station(
    station: str, day: Day, plan: Plan, survey: Evaluation, busy: Floats
) -> Iterator[Workload]:
    resources = {at: own.resource for at, own in enumerate(day.teams)}
    staffed = {
        place: team
        for place, resource in resources.items()
        if resource.station == station and (team := resource.team_in(plan))
    }
    names = {team.name for team in staffed.values()}
    everyone = resources[min(staffed)].teams_beside(plan)
    others = [team for team in everyone if team.name not in names and long_run_mean(team.count)]
    classes: dict[tuple[int, ...], list[str]] = {}
    for name in sorted(plan.flow.visitors.get(station, ())):
        able = [place for place, team in staffed.items() if team.can_serve(name)]
        if able:
            able.sort(key=lambda place: _price(day, place, staffed[place], name))
            classes.setdefault(tuple(able), []).append(name)

    def of_classes(metric: str, own: list[str]) -> Floats:
        addresses = [Address(f"{station}[{name}]", metric) for name in own]
        known = [each for each in addresses if each in survey.series] or [Address(station, metric)]
        total: Floats = np.sum([survey.values(each, day.count) for each in known], axis=0)
        return total

    present = {teams: of_classes("jobs", own) for teams, own in classes.items()}
    in_all = np.maximum(sum(present.values()), 1e-12)
    for teams, own in classes.items():
        is_shared = all(any(team.can_serve(name) for team in others) for name in own)
        load = busy[list(staffed)].sum(axis=0) * present[teams] / in_all
        is_all = len(own) == len(plan.flow.visitors[station])
        subjects = (station,) if is_all else tuple(f"{station}[{name}]" for name in own)
        yield Workload(teams, subjects, int(not is_shared), load, of_classes("arrivals", own))


def _price(day: Day, place: int, team: TeamPlan, job_class: str) -> tuple[float, float]:
    """Of two teams that cost the same, the one with more skills can only do better."""
    staffed = day.teams[place]
    skills = np.inf if team.classes is None else len(team.classes)
    return staffed.cost / (1 - staffed.shrinkage) / team.skill(job_class).speed, -skills
