"""From the timetable that was found to the `Staffing` that users see."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sojourn.errors import listing
from sojourn.model.idle_changes import parameters_in_use
from sojourn.model.network import Network
from sojourn.model.timetable import Timetable, area
from sojourn.statistics.intervals import Estimate
from sojourn.studies.run.record import Period, period_label
from sojourn.studies.staff.record import Before, ShiftCount, Staffing
from sojourn.studies.staff.timetables import overtime as hours
from sojourn.studies.staff.timetables.day import Day
from sojourn.studies.staff.timetables.judging import Figures, Judge
from sojourn.studies.staff.timetables.local_search import Tried
from sojourn.studies.staff.timetables.roster import Roster


def periods_of(day: Day) -> list[Period]:
    bounds = [*day.starts, day.starts[-1] + day.every]
    spans = zip(day.starts, day.ends, strict=True)
    return [Period(start, end, period_label(start, bounds, day.network)) for start, end in spans]


def in_hours(day: Day, server_intervals: float) -> float:
    return float(f"{day.copies * server_intervals * day.every / (day.hour or 1.0):.12g}")


def staffing_of(original: Network, judge: Judge, roster: Roster, tried: Tried) -> Staffing:
    day, figures, periods = judge.day, tried.figures, periods_of(judge.day)
    timetable = day.timetable(tried.servers.tolist())
    model = day.team.staffed(original, timetable)
    counts = zip(roster.shifts, tried.starters.tolist(), strict=True)
    shifts = [
        ShiftCount(
            periods[shift.start].label, periods[shift.start].start, shift.length * day.every, count
        )
        for shift, count in counts
        if count and not roster.is_free
    ]
    return Staffing(
        model=model,
        original=original,
        station=day.team.name,
        goals=list(judge.goals),
        every=day.every,
        period=day.period,
        timetable=timetable,
        periods=periods,
        servers=tried.servers.tolist(),
        series=_series(judge, figures),
        is_close=[_is_close(judge, figures, interval) for interval in range(day.count)],
        hours=in_hours(day, tried.cost(roster)),
        hours_unit="server-hours" if day.hour else f"server-{original.time_unit or 'time units'}",
        scheduled=in_hours(day, roster.cost(tried.starters)),
        overtime=in_hours(day, hours.after_falls(day, tried.servers, figures).sum()),
        after_closing=None if day.period else in_hours(day, tried.after_closing(roster)),
        shifts=shifts,
        hours_without_shifts=None,
        before=None,
        seed=judge.seed,
        confidence=original.run.confidence,
        replications=figures.replications,
        days=figures.replications * day.days_per_replication,
        notes=[*figures.notes, *_unused_parameters(original, model)],
    )


def _is_close(judge: Judge, figures: Figures, interval: int) -> bool:
    estimates = ((goal, figures.at(goal[0].figure.text, interval)) for goal in judge.goals)
    return judge.is_random and any(
        estimate.value is not None and requirement.verdict(estimate, target) != "meets"
        for (requirement, target), estimate in estimates
    )


def _series(judge: Judge, figures: Figures) -> dict[str, list[Estimate]]:
    team = judge.day.team
    usual = [f"{team.station}.{metric}" for metric in ("wait", "abandon_fraction")]
    addresses = [
        f"{team.station or 'system'}.arrivals",
        *(requirement.figure.text for requirement, _ in judge.goals),
        *(address for address in usual if figures.values(address, judge.day.count).any()),
        f"{team.name}.utilization",
    ]
    return {
        address: [figures.at(address, interval) for interval in range(judge.day.count)]
        for address in addresses
    }


def before_of(judge: Judge, timetable: Timetable, figures: Figures) -> Before:
    day = judge.day
    spans = list(zip(day.starts, day.ends, strict=True))
    areas = [area(timetable, start, end) for start, end in spans]
    means = [own / (end - start) for own, (start, end) in zip(areas, spans, strict=True)]
    worked = sum(areas) / day.every + hours.overtime(day, np.array(means), figures).sum()
    return Before(means, in_hours(day, worked), figures.misses().tolist(), _series(judge, figures))


def _unused_parameters(original: Network, staffed: Network) -> Iterator[str]:
    if idle := sorted(parameters_in_use(original) - parameters_in_use(staffed)):
        yield f"The timetable replaces the only use of {listing(idle)}, so that can no longer be changed."
