"""Keeps a timetable from leaving jobs to wait at a closed door.

A service level of 80% says nothing of the other 20%. The cheapest way to meet it would be to send
everyone home at closing time, and leave those who are still waiting until the morning.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

import numpy as np
from numpy.typing import NDArray

from sojourn.model.keys import SYSTEM
from sojourn.model.planning.plan import VisitPlan
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.timetables.day import Day, TeamClosing
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator
from sojourn.studies.staff.timetables.skills import Workload

RARE_ARRIVALS = 0.05  # a day: late intervals with fewer are left to the servers who stay on
VISITS_IN_A_NIGHT = 3  # a shorter lull is a gap between jobs, and no closing
_TARGETS = {"service_level": "target_wait", "on_time_fraction": "target_response"}


def _visits(evaluator: Evaluator, place: int) -> list[VisitPlan]:
    """Those at a team's station, or anywhere for a pool."""
    name, stations = evaluator.day.teams[place].resource.station, evaluator.plan.parts.stations
    return [visit for own in stations if name in (None, own.name) for visit in own.visits.values()]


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


def closings_of(
    evaluator: Evaluator, work: Sequence[Workload], survey: Evaluation
) -> Iterator[TeamClosing]:
    """Each team's nights, and its other long lulls. `survey` had servers to spare."""
    day = evaluator.day
    is_shut = survey.values(Address(SYSTEM, "arrivals"), day.count) == 0
    for place, team in enumerate(day.teams):
        arrivals = sum((own.arrivals for own in work if place in own.teams), np.zeros(day.count))
        # A few jobs reach a later station after the doors have shut.
        is_closed = (arrivals == 0) | (
            is_shut & (arrivals < RARE_ARRIVALS * min(arrivals.max(), 1))
        )
        stays = survey.values(team.resource.of_jobs("response"), day.count)
        visit = np.average(stays, weights=arrivals + 1e-12) + tolerated_wait(evaluator, place)
        for lull in _lulls(is_closed, bool(day.period)):
            if len(lull) * day.every > VISITS_IN_A_NIGHT * visit:
                yield TeamClosing(place, lull, max(math.ceil(visit / day.every), 1))


def _lulls(is_closed: NDArray[np.bool_], repeats: bool) -> Iterator[tuple[int, ...]]:
    """Each run of closed intervals that follows an open one."""
    count, first = len(is_closed), int(is_closed.argmin())
    order = np.arange(first, first + count if repeats else count) % count
    for closed, run in groupby(order.tolist(), is_closed.__getitem__):
        if closed and not is_closed.all():
            yield tuple(run)


def corrected(day: Day, work: Sequence[Workload], evaluation: Evaluation) -> Iterator[TeamClosing]:
    """The day's closings, in the light of more days than the survey had.

    Each ends where a job has now been seen to come. Where one was still waiting as people left,
    they stay twice as long.
    """
    comes = evaluation.values(Address(SYSTEM, "arrivals"), day.count) > 0
    for closing in day.closings:
        subjects = [name for own in work if closing.team in own.teams for name in own.subjects]
        # A job in hand is finished anyway, unless the station interrupts it.
        station = day.network.stations.get(day.teams[closing.team].resource.station or "")
        is_finished = station and station.shift_end == "finish"
        arrivals, left = (
            np.sum([evaluation.values(Address(name, metric), day.count) for name in subjects], 0)
            for metric in ("arrivals", "queue" if is_finished else "jobs")
        )
        if lull := tuple(takewhile((~comes | (arrivals == 0)).__getitem__, closing.lull)):
            is_too_short = left[list(lull[closing.stay :])].any()
            stay = max(2 * closing.stay, 1) if is_too_short else closing.stay
            yield TeamClosing(closing.team, lull, stay)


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
