"""A staffing timetable for the terminal."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import RenderableType

from sojourn.errors import listing, plain
from sojourn.render import terminal
from sojourn.statistics.digits import figure, with_interval
from sojourn.statistics.measuring.metrics import unit_of
from sojourn.studies.staff.record import Staffing


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def worked(hours: float) -> str:
    """Overtime is a mean over days, so further digits would be noise."""
    return figure(round(hours, 1) if hours >= 10 else hours, digits=8 if hours >= 10 else 3)


def _answer(staffing: Staffing) -> RenderableType:
    required = listing(requirement.text for requirement, _ in staffing.goals)
    hours = f"{staffing.station}: {worked(staffing.hours)} {staffing.hours_unit}"
    if staffing.partial:
        return terminal.name(f"{hours} so far", "bold").append("  PARTIAL: interrupted", "bold red")
    period = f" in each period of {_time(staffing, staffing.period)}" if staffing.period else ""
    answer = terminal.name(f"{hours}{period} meet {required} in every interval.", "bold")
    extras = {
        "finishing jobs as the timetable falls": staffing.overtime,
        "after closing": staffing.after_closing,
    }
    if amounts := [f"{figure(hours, digits=2)} {when}" for when, hours in extras.items() if hours]:
        words = f"That is {worked(staffing.scheduled)} on the timetable, and overtime of {listing(amounts)}."
        answer.append("\n").append(terminal.name(words, "not bold"))
    if staffing.before is not None:
        missed, count = sum(staffing.before.missed), len(staffing.periods)
        verdict = f"misses in {missed} of the {count} intervals" if missed else "meets that too"
        words = f"The model's own timetable takes {worked(staffing.before.hours)}, and {verdict}."
        answer.append("\n").append(terminal.name(words, "not bold"))
    return answer


def _time(staffing: Staffing, time: float) -> str:
    unit = staffing.model.time_unit
    in_hours = time / {"ms": 3.6e6, "s": 3600, "min": 60, "day": 1 / 24}.get(unit or "", 1)
    if unit in ("ms", "s", "min", "day") and in_hours >= 1 and (4 * in_hours).is_integer():
        return f"{plain(in_hours)} h"
    return f"{plain(time)} {unit or ''}".rstrip()


def _intervals(staffing: Staffing) -> RenderableType:
    unit, headers, columns = staffing.model.time_unit, [], []
    for address, estimates in staffing.series.items():
        metric = address.rpartition(".")[2]
        name = address.removeprefix(f"{staffing.station}.")
        headers.append(f"{name} ({unit})" if unit and unit_of(metric) == "time" else name)
        if any(requirement.figure.text == address for requirement, _ in staffing.goals):
            columns.append([with_interval(estimate, unit_of(metric)) for estimate in estimates])
        else:
            columns.append([_rounded(estimate.value, metric) for estimate in estimates])
    before = staffing.before.servers if staffing.before else None
    rows = [
        [
            period.label,
            str(staffing.servers[index]),
            figure(before[index]) if before else "",
            *(column[index] for column in columns),
            "*" * staffing.is_close[index],
        ]
        for index, period in enumerate(staffing.periods)
    ]
    return terminal.table(["from", "servers", "before", *headers, ""], rows)


def _rounded(value: float | None, metric: str) -> str:
    if value is None:
        return "–"
    if unit_of(metric) == "share":
        return f"{100 * value:.1f}%"
    return figure(value, 1) if metric == "arrivals" else figure(value, digits=2)


def _remarks(staffing: Staffing) -> Iterator[str]:
    if any(staffing.is_close):
        yield "* Met with nothing to spare: the target lies inside the figure's confidence interval."
    if staffing.hours_without_shifts is not None:
        yield f"Free of shifts, about {worked(staffing.hours_without_shifts)} {staffing.hours_unit} would do."
    noun = "period" if staffing.period else "day"
    if staffing.replications > 1:
        days = _counted(staffing.days, noun if staffing.partial else f"fresh {noun}")
        yield f"The figures are from {days}, with {plain(100 * staffing.confidence)}% confidence intervals."
    yield f"Seed {staffing.seed}, {_counted(staffing.days_simulated, noun)} simulated in {staffing.wall_time:.1f} s."
    yield from (f"Note: {note}" for note in staffing.notes)


def staffing_blocks(staffing: Staffing, written: str | None = None) -> Iterator[RenderableType]:
    yield _answer(staffing)
    if staffing.shifts:
        rows = [
            [shift.label, _time(staffing, shift.length), str(shift.people)]
            for shift in staffing.shifts
        ]
        yield terminal.table(["shift starts", "length", "people"], rows)
    yield _intervals(staffing)
    yield terminal.text("\n".join(_remarks(staffing)))
    if written:
        yield terminal.name(f"Wrote the model with this timetable to {written}.")
