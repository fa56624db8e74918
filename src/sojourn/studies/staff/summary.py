"""From the timetable that was found to the `Staffing` that users see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np

from sojourn.errors import listing
from sojourn.model.distributions.base import Floats
from sojourn.model.idle_changes import parameters_in_use
from sojourn.model.network import Network
from sojourn.model.settings import Weekday
from sojourn.notes import Note
from sojourn.runner.periods import period_label
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.targets import target_waits
from sojourn.studies.decisions.record import Constraint
from sojourn.studies.staff.question import Workforce
from sojourn.studies.staff.record import (
    BreakTaken,
    EarlierInterval,
    EarlierTimetable,
    ShiftCount,
    StaffedInterval,
    Staffing,
    TeamTimetable,
)
from sojourn.studies.staff.shifts.menu import MenuMaker, ShiftChoice
from sojourn.studies.staff.shifts.patterns import Dates
from sojourn.studies.staff.stages import TimetableSearch
from sojourn.studies.staff.timetables.day import Day
from sojourn.studies.staff.timetables.evaluation import GIVING_UP, Evaluation, Evaluator
from sojourn.studies.staff.timetables.goals import Goal
from sojourn.studies.staff.timetables.old_timetables import OldTimetables
from sojourn.studies.staff.timetables.rota import Rota

NOT_CONFIRMED = Note(
    "Partial: this is the timetable that the search had reached. It is not confirmed."
)
IN_TURNS = Note(
    "A break that fills only part of an interval is taken in turns through that interval.", "method"
)
EARLY_START = Note(
    "A shift that starts before the first interval is counted whole, in hours and in cost.",
    "method",
)

Worked = Sequence[tuple[ShiftChoice, int]]  # each shift that anyone works, and how many do


def staffing_of(
    search: TimetableSearch,
    workforce: Workforce,
    menu: MenuMaker,
    notes: Sequence[Note],
    wall_time: float,
    partial: bool,
) -> Staffing:
    """The search must have found a timetable. `notes` are from reading the question."""
    day, evaluator, rota, original = search.day, search.evaluator, search.rota, search.original
    assert rota is not None
    evaluation, has_costs = rota.evaluation, workforce.has_costs
    model = rota.day.staffed(original, rota.servers)
    # An interrupted search may have only its draft, which is free of shifts.
    pairs = zip(menu.choices, rota.people.tolist(), strict=False)
    worked = [(choice, people) for choice, people in pairs if people]
    teams = list(_teams(search, rota, worked, has_costs))
    labels = [period.label for period in day.periods]
    free = None if partial else search.without_shifts
    has_weekdays = menu.has_weekdays or menu.first_day is not None

    def constraints(goals: Sequence[Goal]) -> list[Constraint]:
        return [Constraint.of(own.requirement, own.target, original.time_unit) for own in goals]

    return Staffing(
        stored_model=ModelCopy(model),
        original_model=ModelCopy(original),
        station=listing((team.name for team in teams), most=len(teams)),
        requirements=constraints(evaluator.goals),
        overall=constraints(evaluator.overall),
        options={
            "overall": list(dict.fromkeys(own.requirement.text for own in evaluator.overall)),
            **workforce.options(),
            "replications": search.replications,
        },
        every=day.every,
        period=day.period,
        timetable=teams[0].timetable if len(teams) == 1 else None,
        teams=teams,
        target_waits=target_waits(search.plan),
        whole_day=_whole_day(evaluator, evaluation),
        first_day=get_args(Weekday)[menu.first_day or 0] if has_weekdays else None,
        cost=_total(rota.cost) if has_costs else None,
        intervals=list(_intervals(evaluator, rota)),
        shifts=[_shift(day, labels, menu, *each, has_costs) for each in worked],
        hours=_total(rota.hours),
        hours_unit="server-hours" if day.hour else f"server-{original.time_unit or 'time units'}",
        hours_scheduled=_total(rota.scheduled),
        hours_overtime=_total(rota.after_falls),
        hours_after_closing=_total(rota.after_closing) if day.closings or not day.period else None,
        hours_without_shifts=_total(free.hours) if free else None,
        servers_without_shifts=free.servers.sum(axis=0).tolist() if free else None,
        before=_before(evaluator, search.before, has_costs) if search.before else None,
        seed=evaluator.seed,
        confidence=original.run.confidence,
        replications=evaluation.replications,
        days=evaluation.replications * day.days_per_replication,
        days_simulated=evaluator.days,
        events=evaluator.events,
        wall_time=wall_time,
        partial=partial,
        variance_reduction=evaluation.is_adjusted,
        notes=[
            *[NOT_CONFIRMED] * partial,
            *(*notes, *menu.notes, *_on_shifts(day, worked)),
            *(*evaluation.notes, *_unused_parameters(original, model), *search.notes),
        ],
    )


def _total(amounts: Floats | float) -> float:
    return float(f"{np.sum(amounts):.12g}")


def _teams(
    search: TimetableSearch, rota: Rota, worked: Worked, has_costs: bool
) -> Iterator[TeamTimetable]:
    day, before = search.day, search.before
    rostered = np.ceil(rota.rostered.round(9)).astype(int)
    on_shifts = {choice.column.team for choice, _ in worked}
    rostered[list(on_shifts)] = 0
    for (column, *_), people in worked:
        covered = column.start + np.arange(len(column.coverage))
        covered = covered % day.count if day.period else covered
        rostered[column.team, covered[(covered >= 0) & (covered < day.count)]] += people
    at_work = day.in_hours(rota.servers @ day.lengths)
    for place, team in enumerate(day.teams):
        # Free of shifts, what is paid for is the share that shrinkage takes, and no whole people.
        paid = (
            rota.scheduled[place] if place in on_shifts else at_work[place] / (1 - team.shrinkage)
        )
        yield TeamTimetable(
            name=team.resource.name,
            timetable=rota.day.timetables(rota.servers)[place],
            servers=rota.servers[place].tolist(),
            rostered=rostered[place].tolist(),
            before=before.servers[place].tolist() if before else None,
            shrinkage=team.shrinkage,
            hours=_total(rota.hours[place]),
            hours_at_work=_total(at_work[place]),
            hours_rostered=_total(paid),
            hours_extra=_total(rota.after_falls[place] + rota.after_closing[place]),
            cost=_total(rota.costs[place]) if has_costs else None,
        )


def _shift(
    day: Day, labels: list[str], menu: MenuMaker, choice: ShiftChoice, people: int, has_costs: bool
) -> ShiftCount:
    column, dates = choice.column, Dates.of(day)

    def time(intervals: float) -> float:
        return float(f"{day.start + (column.start + intervals) * day.every:.12g}")

    def clock(intervals: float) -> str:
        return period_label(time(intervals), [time(intervals), time(0)], day.network).split()[-1]

    label = labels[column.start] if column.start >= 0 else clock(0)
    is_dated = " " in labels[0] or dates.date(column.start) < dates.date(0)
    if column.start < 0 and is_dated and ":" in label:
        label = f"day {max(dates.date(column.start) + 1, 0)} {label}"
    return ShiftCount(
        label=label,
        start=time(0),
        length=len(column.coverage) * day.every,
        people=people,
        until=clock(len(column.coverage)),
        team=day.teams[column.team].resource.name,
        name=menu.patterns[choice.pattern].written.name,
        cost=_total(column.cost) if has_costs else None,
        breaks=[
            BreakTaken(clock(after), time(after), _total(length * day.every))
            for after, length in choice.pauses
        ],
    )


def _on_shifts(day: Day, worked: Worked) -> Iterator[Note]:
    columns = [choice.column for choice, _ in worked]
    if any(0 < share < 1 for column in columns for share in column.coverage):
        yield IN_TURNS
    if any(column.start < 0 for column in columns):
        yield EARLY_START
    for team, copies in zip(day.teams, day.copies, strict=True):
        if copies > 1:
            yield Note(
                f"The people of {team.resource.name} are those at each of its {copies:,} copies. "
                "Its hours and its total cost are those of all.",
                "method",
            )


def _intervals(evaluator: Evaluator, rota: Rota) -> Iterator[StaffedInterval]:
    servers, figures = rota.servers.sum(axis=0).tolist(), _figures(evaluator, rota.evaluation)
    for index, (start, end, label) in enumerate(evaluator.day.periods):
        is_close = _is_close(evaluator, rota.evaluation, index)
        yield StaffedInterval(start, end, label, figures[index], servers[index], is_close)


def _is_close(evaluator: Evaluator, evaluation: Evaluation, interval: int) -> bool:
    estimates = ((goal, evaluation.at(goal.address, interval)) for goal in evaluator.goals)
    return evaluator.plan.is_random and any(
        estimate.value is not None and goal.requirement.verdict(estimate, goal.target) != "meets"
        for goal, estimate in estimates
    )


def _shown(evaluator: Evaluator, evaluation: Evaluation) -> list[Address]:
    """The figures worth showing: those required, and a few that explain them."""
    resources, count = [team.resource for team in evaluator.day.teams], evaluator.day.count
    usual = (own.of_jobs(name) for own in resources if own.station for name in ("wait", *GIVING_UP))
    addresses = [
        *(own.of_jobs("arrivals") for own in resources),
        *(goal.address for goal in evaluator.goals),
        *(goal.address for goal in evaluator.overall if goal.address in evaluation.series),
        *(address for address in usual if evaluation.values(address, count).any()),
        *(own.of_servers("utilization") for own in resources),
    ]
    return list(dict.fromkeys(addresses))


def _figures(evaluator: Evaluator, evaluation: Evaluation) -> list[dict[Address, Estimate]]:
    addresses, indices = _shown(evaluator, evaluation), range(evaluator.day.count)
    return [{each: evaluation.at(each, index) for each in addresses} for index in indices]


def _whole_day(evaluator: Evaluator, evaluation: Evaluation) -> dict[Address, Estimate]:
    addresses = *(goal.address for goal in evaluator.overall), *_shown(evaluator, evaluation)
    return {each: evaluation.whole[each] for each in addresses if each in evaluation.whole}


def _before(evaluator: Evaluator, before: OldTimetables, has_costs: bool) -> EarlierTimetable:
    missed, figures = before.evaluation.misses().tolist(), _figures(evaluator, before.evaluation)
    intervals = map(EarlierInterval, before.servers.sum(axis=0).tolist(), missed, figures)
    return EarlierTimetable(
        hours=_total(before.hours),
        intervals=list(intervals),
        cost=_total(before.costs) if has_costs else None,
        whole_day=_whole_day(evaluator, before.evaluation),
    )


def _unused_parameters(original: Network, staffed: Network) -> Iterator[Note]:
    if idle := sorted(parameters_in_use(original) - parameters_in_use(staffed)):
        yield Note(
            f"The timetable replaces the only use of {listing(idle)}, so that can no longer be "
            "changed.",
            "method",
        )
