"""Keeps a timetable from leaving jobs to wait at a closed door.

A service level of 80% says nothing of the other 20%. The cheapest way to meet it would be to send
everyone home at closing time, and leave those who are still waiting until the morning.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from sojourn.model.keys import SYSTEM
from sojourn.model.planning.plan import StationPlan, VisitPlan
from sojourn.model.planning.validation import Plan
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.timetables.day import Day, TeamClosing
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator
from sojourn.studies.staff.timetables.skills import Workload

RARE_ARRIVALS = 0.05  # a day: late intervals with fewer are left to the servers who stay on
VISITS_IN_A_NIGHT = 3  # a shorter lull is a gap between jobs, and no closing
_TARGETS = {"service_level": "target_wait", "on_time_fraction": "target_response"}


def _stations(evaluator: Evaluator, place: int) -> list[StationPlan]:
    """A team's own, or those that take a pool's units."""
    resource = evaluator.day.teams[place].resource
    return [
        own
        for own in evaluator.plan.parts.stations
        if own.name == resource.station
        or any(resource.name in visit.pools for visit in own.visits.values())
    ]


def _visits(evaluator: Evaluator, place: int) -> list[VisitPlan]:
    return [visit for own in _stations(evaluator, place) for visit in own.visits.values()]


def tolerated_wait(evaluator: Evaluator, place: int) -> float:
    """The shortest time that a requirement on this team names, or 0 if none names any.

    Mail that is to be answered within a day may well wait for the night.
    """
    times = []
    for goal in (*evaluator.goals, *evaluator.overall):
        if place not in goal.teams(evaluator.day):
            continue
        if goal.requirement.unit == "time":
            times.append(goal.target)
        elif key := _TARGETS.get(goal.address.metric):
            classes = evaluator.plan.parts.classes.values()
            targets = (getattr(own, key, None) for own in (*_visits(evaluator, place), *classes))
            times += [own for own in targets if isinstance(own, int | float)]
    return min(times, default=0.0)


def with_closings(evaluator: Evaluator, work: Sequence[Workload], survey: Evaluation) -> Day:
    """The day, with its teams' nights and the stations to be emptied."""
    day, plan = evaluator.day, evaluator.plan
    closings = [
        TeamClosing(place, lull)
        for place in range(len(day.teams))
        for lull in _nights(evaluator, place, work, survey)
    ]
    emptied: set[str] = set()
    for closing in closings:
        emptied.update(own.name for own in _stations(evaluator, closing.team))
    earlier = plan.flow.leading_to(emptied)
    for station in plan.parts.stations:
        # People wait for the jobs at an earlier station too, unless some are there all night.
        jobs = survey.values(Address(station.name, "jobs"), day.count)
        is_left_empty = not any(jobs[own.lull[-1]] for own in closings)
        if station.name in earlier and is_left_empty and not _has_shifts(station, plan):
            emptied.add(station.name)
    sent_home = {
        own.team
        for own in closings
        if not (day.period or day.is_single)
        and not survey.values(day.teams[own.team].resource.of_jobs("arrivals"))[day.count :].any()
    }
    return replace(
        day, closings=tuple(closings), emptied=frozenset(emptied), sent_home=frozenset(sent_home)
    )


def _has_shifts(station: StationPlan, plan: Plan) -> bool:
    pools = (plan.parts.pools[name] for own in station.visits.values() for name in own.pools)
    counts = (*(team.count for team in station.teams), *pools)
    return any(not isinstance(own, int | float) for own in counts)


def _nights(
    evaluator: Evaluator, place: int, work: Sequence[Workload], survey: Evaluation
) -> list[tuple[int, ...]]:
    """A team's lulls that are too long for a job to wait through."""
    day = evaluator.day
    batches = (own.batch for own in _stations(evaluator, place) if own.batch)
    if any(own.min > 1 and own.max_wait is None for own in batches):
        return []  # they would wait all night for a batch to fill
    is_shut = survey.values(Address(SYSTEM, "arrivals"), day.count) == 0
    arrivals = sum((own.arrivals for own in work if place in own.teams), np.zeros(day.count))
    # A few jobs reach a later station after the doors have shut.
    is_closed = (arrivals == 0) | (is_shut & (arrivals < RARE_ARRIVALS * min(arrivals.max(), 1)))
    stays = survey.values(day.teams[place].resource.of_jobs("response"), day.count)
    visit = np.average(stays, weights=arrivals + 1e-12)
    lulls, nights = (
        [
            lull
            for lull in _lulls(is_closed, bool(day.period))
            if len(lull) * day.every > VISITS_IN_A_NIGHT * (visit + wait)
        ]
        for wait in (0.0, tolerated_wait(evaluator, place))
    )
    # People stay at every closing or at none, and work that may wait for most needs no overtime.
    return nights if 3 * sum(map(len, nights)) > 2 * sum(map(len, lulls)) else []


def _lulls(is_closed: NDArray[np.bool_], repeats: bool) -> Iterator[tuple[int, ...]]:
    """Each run of closed intervals that follows an open one."""
    count, first = len(is_closed), int(is_closed.argmin())
    order = np.arange(first, first + count if repeats else count) % count
    for closed, run in groupby(order.tolist(), is_closed.__getitem__):
        if closed and not is_closed.all():
            yield tuple(run)


def needed_at_closing(day: Day, work: Workload) -> NDArray[np.bool_]:
    """By interval: whether it is the last before a closing, so that its people must stay on."""
    is_last = np.zeros(day.count, bool)
    is_last[[own.last for own in day.closings if own.team in work.teams]] = True
    is_last &= work.has_arrivals
    is_last[-1] |= not day.period
    return is_last


def must_be_manned(evaluator: Evaluator, work: Workload) -> bool:
    """Whether its jobs, if they came while nobody was on duty, would wait too long and not leave.

    A requirement on these very jobs in each interval sees to that by itself.
    """
    place = work.teams[0]
    is_judged = any(goal.address.subject in work.subjects for goal in evaluator.goals)
    may_leave = any(visit.patience or visit.timeout for visit in _visits(evaluator, place))
    return not (is_judged or may_leave) and tolerated_wait(evaluator, place) < evaluator.day.every
