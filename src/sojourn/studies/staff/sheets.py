"""The sheets of a staffing's workbook."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from sojourn.render.phrases import in_full
from sojourn.render.sheets import (
    Quantity,
    Sheet,
    SheetValue,
    clock_columns,
    day_and_time,
    ends_headers,
    with_ends,
)
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.common.sheets import FIGURE_HEADERS, figure_cells
from sojourn.studies.staff.record import Staffing

Columns = list[tuple[str, Sequence[SheetValue]]]


def sheets(staffing: Staffing) -> Iterator[Sheet]:
    """What to roster, and then how it does."""
    yield _sheet("Shifts", "The rota: how many people to roster on each shift", _shifts(staffing))
    yield _sheet("Teams", "Each team's hours, and its cost with overtime", _teams(staffing))
    intervals, teams = staffing.intervals, staffing.teams
    times = _times(staffing, [own.label for own in intervals])
    if not times:  # the model has no clock
        times.append(("start", [own.start for own in intervals]))
        times.append(("end", [own.end for own in intervals]))
    people: Columns = [("at work", staffing.servers), ("rostered", staffing.rostered)]
    people.append(("needed, free of shifts", staffing.servers_without_shifts or []))
    for team in teams if len(teams) > 1 else ():
        people += [(f"{team.name} at work", team.servers), (f"{team.name} rostered", team.rostered)]
    figures = _figures(staffing, [own.estimates for own in intervals])
    yield _sheet(
        "Timetable",
        "How many are at work and on the roster in each interval, and its figures",
        [*times, *people, *figures, ("nothing to spare", [own.close for own in intervals])],
    )
    before = staffing.before
    timetables = {"this": staffing.whole_day, "before": before.whole_day if before else {}}
    yield Sheet(
        "Whole day",
        "The figures of the whole day or period, with this timetable and any that the model had",
        ["timetable", *FIGURE_HEADERS],
        (
            [name, *figure_cells(address, own, staffing)]
            for name, estimates in timetables.items()
            for address, own in estimates.items()
        ),
    )
    if before:
        people = [(f"{team.name} at work", team.before or []) for team in teams if team.before]
        figures = _figures(staffing, [own.estimates for own in before.intervals])
        missed = "missed", [own.missed for own in before.intervals]
        meaning = "The same for the timetable that the model came with"
        yield _sheet("Before", meaning, [*times, *people, *figures, missed])


def _sheet(name: str, meaning: str, columns: Columns) -> Sheet:
    """A column with nothing in it is left out."""
    used = [(header, cells) for header, cells in columns if set(cells) - {None, ""}]
    rows = zip(*(cells for _, cells in used), strict=True)
    return Sheet(name, meaning, [header for header, _ in used], rows)


def _money(amount: float | None) -> Quantity | None:
    return None if amount is None else Quantity(amount, "money")


def _clock(label: str) -> SheetValue:
    return day_and_time(label)[1]


def _times(staffing: Staffing, labels: Sequence[str]) -> Columns:
    headers, rows = clock_columns(labels, staffing.first_weekday)
    return list(zip(headers, zip(*rows, strict=True), strict=True))


def _figures(staffing: Staffing, intervals: Sequence[Mapping[Address, Estimate]]) -> Columns:
    columns: Columns = []
    for address in intervals[0]:
        unit = unit_name(address.unit, staffing.time_unit)
        cells = zip(*(with_ends(own.get(address), unit) for own in intervals), strict=True)
        columns += zip(ends_headers(in_full(address, staffing.words), unit), cells, strict=True)
    return columns


def _teams(staffing: Staffing) -> Columns:
    teams, time = staffing.teams, staffing.hours_unit.removeprefix("server-")
    return [
        ("team", [own.name for own in teams]),
        ("most at work", [max(own.servers) for own in teams]),
        ("most rostered", [max(own.rostered) for own in teams]),
        ("shrinkage", [Quantity(own.shrinkage, "share") for own in teams]),
        (f"{time} at work", [own.hours_at_work for own in teams]),
        (f"{time} rostered", [own.hours_rostered for own in teams]),
        (f"{time} of overtime", [own.hours_extra and Quantity(own.hours_extra) for own in teams]),
        ("cost", [_money(own.cost) for own in teams]),
    ]


def _shifts(staffing: Staffing) -> Columns:
    shifts, unit = staffing.shifts, f" ({staffing.time_unit})" * bool(staffing.time_unit)
    times = _times(staffing, [own.label for own in shifts])
    columns: Columns = [
        ("team", [own.team for own in shifts]),
        ("name", [own.name for own in shifts]),
        *(times or [("start", [own.start for own in shifts])]),
        ("to", [_clock(own.until) for own in shifts]),
        (f"length{unit}", [own.length for own in shifts]),
        ("people", [own.people for own in shifts]),
        ("cost of one", [_money(own.cost) for own in shifts]),
        ("cost", [_money(own.cost and own.cost * own.people) for own in shifts]),
    ]
    for index in range(max((len(own.breaks) for own in shifts), default=0)):
        taken = [own.breaks[index] if index < len(own.breaks) else None for own in shifts]
        starts = [(_clock(own.label) or own.start) if own else None for own in taken]
        lengths = [own.length if own else None for own in taken]
        columns += [(f"break {index + 1} from", starts), (f"break {index + 1}{unit}", lengths)]
    return columns
