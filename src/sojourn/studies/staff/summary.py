"""From the timetable that was found to the `Staffing` that users see."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sojourn.errors import listing
from sojourn.model.idle_changes import parameters_in_use
from sojourn.model.network import Network
from sojourn.model.timetable import Timetable, area
from sojourn.notes import Note
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.record import Before, ShiftCount, Staffing
from sojourn.studies.staff.stages import TimetableSearch
from sojourn.studies.staff.timetables import overtime
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator

NOT_CONFIRMED = Note(
    "Partial: this is the timetable that the search had reached. It is not confirmed."
)


def staffing_of(search: TimetableSearch, wall_time: float, partial: bool = False) -> Staffing:
    """The search must have found a timetable."""
    day, evaluator, rota, original = search.day, search.evaluator, search.rota, search.original
    assert rota is not None
    evaluation, periods = rota.evaluation, day.periods
    timetable = day.timetable(rota.servers.tolist())
    model = day.resource.staffed(original, timetable)
    shifts = [
        ShiftCount(
            periods[shift.start].label, periods[shift.start].start, shift.length * day.every, people
        )
        for shift, people in zip(rota.cover.shifts, rota.starters.tolist(), strict=True)
        if people and not rota.cover.is_free
    ]
    notes = [*evaluation.notes, *_unused_parameters(original, model), *search.notes]
    free = None if partial else search.without_shifts
    return Staffing(
        model=model,
        original=original,
        station=day.resource.name,
        goals=[(goal.requirement, goal.target) for goal in evaluator.goals],
        every=day.every,
        period=day.period,
        timetable=timetable,
        periods=periods,
        servers=rota.servers.tolist(),
        series=_series(evaluator, evaluation),
        is_close=[_is_close(evaluator, evaluation, index) for index in range(day.count)],
        hours=day.in_hours(rota.cost),
        hours_unit="server-hours" if day.hour else f"server-{original.time_unit or 'time units'}",
        scheduled=day.in_hours(rota.scheduled),
        overtime=day.in_hours(rota.after_falls),
        after_closing=None if day.period else day.in_hours(rota.after_closing),
        shifts=shifts,
        hours_without_shifts=day.in_hours(free.cost) if free else None,
        before=_before(evaluator, *search.before) if search.before else None,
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


def _is_close(evaluator: Evaluator, evaluation: Evaluation, interval: int) -> bool:
    estimates = ((goal, evaluation.at(goal.address, interval)) for goal in evaluator.goals)
    return evaluator.plan.is_random and any(
        estimate.value is not None and goal.requirement.verdict(estimate, goal.target) != "meets"
        for goal, estimate in estimates
    )


def _series(evaluator: Evaluator, evaluation: Evaluation) -> dict[Address, list[Estimate]]:
    """The figures worth showing: those required, and a few that explain them."""
    resource, count = evaluator.day.resource, evaluator.day.count
    usual = map(resource.of_jobs, ("wait", "abandon_fraction"))
    addresses = [
        resource.of_jobs("arrivals"),
        *(goal.address for goal in evaluator.goals),
        *(address for address in usual if evaluation.values(address, count).any()),
        resource.of_servers("utilization"),
    ]
    return {each: [evaluation.at(each, index) for index in range(count)] for each in addresses}


def _before(evaluator: Evaluator, timetable: Timetable, evaluation: Evaluation) -> Before:
    day = evaluator.day
    spans = list(zip(day.starts, day.ends, strict=True))
    areas = [area(timetable, start, end) for start, end in spans]
    means = [own / (end - start) for own, (start, end) in zip(areas, spans, strict=True)]
    worked = sum(areas) / day.every + overtime.by_interval(day, np.array(means), evaluation).sum()
    series = _series(evaluator, evaluation)
    return Before(means, day.in_hours(worked), evaluation.misses().tolist(), series)


def _unused_parameters(original: Network, staffed: Network) -> Iterator[Note]:
    if idle := sorted(parameters_in_use(original) - parameters_in_use(staffed)):
        yield Note(
            f"The timetable replaces the only use of {listing(idle)}, so that can no longer be "
            "changed.",
            "method",
        )
