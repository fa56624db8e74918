"""From the timetable that was found to the `Staffing` that users see."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.model.idle_changes import parameters_in_use
from sojourn.model.network import Network
from sojourn.notes import Note
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.decisions.record import Constraint
from sojourn.studies.staff.record import (
    EarlierInterval,
    EarlierTimetable,
    ShiftCount,
    StaffedInterval,
    Staffing,
)
from sojourn.studies.staff.stages import Baseline, TimetableSearch
from sojourn.studies.staff.timetables.evaluation import GIVING_UP, Evaluation, Evaluator
from sojourn.studies.staff.timetables.rota import Rota
from sojourn.studies.staff.timetables.shift_patterns import ShiftPattern

NOT_CONFIRMED = Note(
    "Partial: this is the timetable that the search had reached. It is not confirmed."
)


def staffing_of(
    search: TimetableSearch, patterns: list[ShiftPattern], wall_time: float, partial: bool = False
) -> Staffing:
    """The search must have found a timetable."""
    day, evaluator, rota, original = search.day, search.evaluator, search.rota, search.original
    assert rota is not None
    evaluation = rota.evaluation
    timetable = day.timetable(rota.servers[0].tolist())
    model = day.staffed(original, rota.servers)
    notes = [*evaluation.notes, *_unused_parameters(original, model), *search.notes]
    free = None if partial else search.without_shifts
    return Staffing(
        stored_model=ModelCopy(model),
        original_model=ModelCopy(original),
        station=day.teams[0].resource.name,
        requirements=[
            Constraint.of(goal.requirement, goal.target, original.time_unit)
            for goal in evaluator.goals
        ],
        options={
            "shift": [pattern.text for pattern in patterns],
            "min-servers": day.teams[0].fewest or None,
            "max-servers": day.teams[0].most,
            "replications": search.replications,
        },
        every=day.every,
        period=day.period,
        timetable=timetable,
        intervals=list(_intervals(evaluator, rota)),
        shifts=list(_shifts(rota)),
        hours=float(rota.hours.sum()),
        hours_unit="server-hours" if day.hour else f"server-{original.time_unit or 'time units'}",
        hours_scheduled=float(rota.scheduled.sum()),
        hours_overtime=float(rota.after_falls.sum()),
        hours_after_closing=None if day.period else float(rota.after_closing.sum()),
        hours_without_shifts=float(free.hours.sum()) if free else None,
        before=_before(evaluator, search.before) if search.before else None,
        seed=evaluator.seed,
        confidence=original.run.confidence,
        replications=evaluation.replications,
        days=evaluation.replications * day.days_per_replication,
        days_simulated=evaluator.days,
        events=evaluator.events,
        wall_time=wall_time,
        partial=partial,
        notes=[NOT_CONFIRMED, *notes] if partial else notes,
    )


def _intervals(evaluator: Evaluator, rota: Rota) -> Iterator[StaffedInterval]:
    servers, figures = rota.servers[0].tolist(), _figures(evaluator, rota.evaluation)
    for index, (start, end, label) in enumerate(evaluator.day.periods):
        is_close = _is_close(evaluator, rota.evaluation, index)
        yield StaffedInterval(start, end, label, figures[index], servers[index], is_close)


def _shifts(rota: Rota) -> Iterator[ShiftCount]:
    day, periods = rota.cover.day, rota.cover.day.periods
    for shift, people in zip(rota.cover.menu.columns, rota.people.tolist(), strict=True):
        if people:
            first = periods[shift.start]
            yield ShiftCount(first.label, first.start, len(shift.coverage) * day.every, people)


def _is_close(evaluator: Evaluator, evaluation: Evaluation, interval: int) -> bool:
    estimates = ((goal, evaluation.at(goal.address, interval)) for goal in evaluator.goals)
    return evaluator.plan.is_random and any(
        estimate.value is not None and goal.requirement.verdict(estimate, goal.target) != "meets"
        for goal, estimate in estimates
    )


def _figures(evaluator: Evaluator, evaluation: Evaluation) -> list[dict[Address, Estimate]]:
    """For each interval, the figures worth showing: those required, and a few that explain them."""
    resource, count = evaluator.day.teams[0].resource, evaluator.day.count
    usual = map(resource.of_jobs, ("wait", *GIVING_UP) if resource.station else ())
    addresses = [
        resource.of_jobs("arrivals"),
        *(goal.address for goal in evaluator.goals),
        *(address for address in usual if evaluation.values(address, count).any()),
        resource.of_servers("utilization"),
    ]
    return [{each: evaluation.at(each, index) for each in addresses} for index in range(count)]


def _before(evaluator: Evaluator, before: Baseline) -> EarlierTimetable:
    missed, figures = before.evaluation.misses().tolist(), _figures(evaluator, before.evaluation)
    intervals = map(EarlierInterval, before.servers[0].tolist(), missed, figures)
    return EarlierTimetable(float(before.hours.sum()), list(intervals))


def _unused_parameters(original: Network, staffed: Network) -> Iterator[Note]:
    if idle := sorted(parameters_in_use(original) - parameters_in_use(staffed)):
        yield Note(
            f"The timetable replaces the only use of {listing(idle)}, so that can no longer be "
            "changed.",
            "method",
        )
