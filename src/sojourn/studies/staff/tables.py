"""The tables of a staffing, which the terminal and the report both show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress, groupby

from sojourn.render.page import Cell, Entry, Label, Measured, Table, Words
from sojourn.render.phrases import level
from sojourn.render.units import Units
from sojourn.statistics.digits import MISSING, fewer_decimals, figure
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.record import Staffing, TeamTimetable
from sojourn.studies.staff.wording import (
    breaks_text,
    figure_in,
    figure_title,
    hours_text,
    money_text,
    page_units,
    span_text,
)

MOST_UNFOLDED = 96  # rows: a day by quarter-hours
LONGEST_LULL = 4  # empty intervals in a row that are still shown

Column = tuple[Words, Sequence[Entry]]


def _headers(*words: str) -> list[Words]:
    return [Label(each, each[:1].upper() + each[1:]) for each in words]


def team_table(staffing: Staffing) -> Iterator[Table]:
    """If there are several."""
    if len(staffing.teams) == 1:
        return
    has_roster = any(team.hours_rostered != team.hours_at_work for team in staffing.teams)
    rows = [
        [
            team.name,
            f"{max(team.servers):,}",
            hours_text(team.hours_at_work),
            level(team.shrinkage) if team.shrinkage else "",
            hours_text(team.hours_rostered) * has_roster,
            f"{shifts:,}" if shifts else "",
            money_text(team.cost, in_column=True),
        ]
        for team in staffing.teams
        for shifts in [sum(own.people for own in staffing.shifts if own.team == team.name)]
    ]
    time = staffing.hours_unit.removeprefix("server-")
    words = "most at work", f"{time} at work", "shrinkage", f"{time} rostered", "shifts", "cost"
    yield Table("Teams", _headers("team", *words), rows)


def shift_table(staffing: Staffing) -> Iterator[Table]:
    """How many to roster on each shift that anyone works."""
    has_teams, order = len(staffing.teams) > 1, [team.name for team in staffing.teams]
    shifts = staffing.shifts
    if has_teams:
        shifts = [own for name in order for own in shifts if own.team == name]
    rows = [
        [
            *[own.team] * has_teams,
            staffing.moment(own.label),
            own.until,
            own.name,
            breaks_text(staffing, own),
            span_text(staffing, own.length),
            f"{own.people:,}",
            money_text(own.cost and own.cost * own.people, in_column=True),
        ]
        for own in shifts
    ]
    headers = [*_headers("team") * has_teams, Label("shift starts", "Starts")]
    headers += _headers("ends", "name", "breaks", "length", "people", "cost")
    if rows:
        yield Table("Shifts", headers, rows, 4 + has_teams)


def whole_day_table(staffing: Staffing, day: str, is_brief: bool) -> Iterator[Table]:
    """The terminal has only the figures that are required of the whole day."""
    units, required = page_units(staffing), {own.address: own.target for own in staffing.overall}
    before = staffing.before.whole_day if staffing.before else {}
    rows: list[list[Entry]] = [
        [
            units.label(address),
            *(
                units.cell(found, address.unit, address=address, target=required.get(address))
                for found in (own, before.get(address))
            ),
        ]
        for address, own in staffing.whole_day.items()
        if address in required or not is_brief
    ]
    if rows:
        headers = [Label(f"whole {day}", "Figure"), *_headers("this timetable", "before")]
        yield Table(f"The whole {day}", headers, rows)


def interval_tables(staffing: Staffing, is_folded: bool = False) -> Iterator[Table]:
    """With several teams there is room only for the required figures. A second has the others."""
    required = {need.address for need in (*staffing.requirements, *staffing.overall)}
    targets = {need.address: need.target for need in staffing.requirements}
    intervals, has_teams = staffing.intervals, len(staffing.teams) > 1
    times: Column = Label("from", "From"), [staffing.moment(own.label) for own in intervals]
    main, others = [times], [times]
    for team in staffing.teams:
        main += _people(staffing, team)
    if needed := staffing.servers_without_shifts:
        main.append(
            (
                Label("needed", "If free of shifts" + ", in all" * has_teams),
                [f"{n:,}" for n in needed],
            )
        )
    if staffing.before:
        earlier = staffing.before.intervals
        cells = [Cell(figure(own.servers), "missed" * own.missed) for own in earlier]
        main.append((Label("before", "Before" + ", in all" * has_teams), cells))
    units = page_units(staffing)
    for address in staffing.addresses:
        heading = _heading(staffing, units, address)
        figures = [figure_in(own, address) for own in intervals]
        if address in required:
            factor, decimals = units.scale(address).factor, _decimals(figures, units, address)
            measured = [
                Measured(
                    f, address.unit, factor=factor, decimals=decimals, target=targets.get(address)
                )
                for f in figures
            ]
            main.append((heading, measured))
        else:
            (others if has_teams else main).append((heading, _rounded(figures, units, address)))
    main.append((Label("", ""), ["*" * own.close for own in intervals]))
    shown = _is_shown(staffing)
    yield _table("Each interval", main, shown, folded=is_folded or sum(shown) > MOST_UNFOLDED)
    if others[1:]:
        yield _table("Other figures of each interval", others, shown, folded=True)


def open_intervals(staffing: Staffing) -> list[bool]:
    """Whether each has jobs, or anyone on any timetable."""
    arrivals = [own for own in staffing.addresses if own.metric == "arrivals"]
    earlier = staffing.before.intervals if staffing.before else []
    return [
        bool(rostered or any(own.estimates[address].value for address in arrivals))
        or any(each.servers for each in earlier[place : place + 1])
        for place, (own, rostered) in enumerate(
            zip(staffing.intervals, staffing.rostered, strict=True)
        )
    ]


def _is_shown(staffing: Staffing) -> list[bool]:
    """A night is left out."""
    runs = ([*run] for _, run in groupby(open_intervals(staffing)))
    return [own or len(run) <= LONGEST_LULL for run in runs for own in run]


def _table(caption: str, columns: Sequence[Column], shown: list[bool], folded: bool) -> Table:
    headers, entries = zip(*columns, strict=True)
    rows = compress(zip(*entries, strict=True), shown)
    return Table(caption, headers, list(rows), folded=folded)


def _people(staffing: Staffing, team: TeamTimetable) -> Iterator[Column]:
    has_roster = team.rostered != team.servers
    if len(staffing.teams) == 1:
        at_work, rostered = _headers(
            "at work" if has_roster else staffing.words.at(team.name).server.many, "rostered"
        )
    else:
        short = [own.name.rpartition("/")[2] for own in staffing.teams]
        name = team.name.rpartition("/")[2] if len(set(short)) == len(short) else team.name
        at_work = name + " at work" * has_roster
        rostered = Label("rostered", f"{name} rostered")
    yield at_work, [f"{own:,}" for own in team.servers]
    if has_roster:
        yield rostered, [f"{own:,}" for own in team.rostered]


def _decimals(figures: Sequence[Estimate], units: Units, address: Address) -> int:
    """The same for a whole column."""
    if address.unit == "share":  # enough to tell the figures from 0 and from 100%
        gaps = (min(own.value, 1 - own.value) for own in figures if own.value is not None)
        return max(fewer_decimals(max(gaps, default=0.0), "share", 2), 1)
    largest = max(abs(units.scaled(own, address).value or 0.0) for own in figures)
    return fewer_decimals(largest, address.unit, 2 if largest < 10 else 3)


def _rounded(figures: Sequence[Estimate], units: Units, address: Address) -> list[Entry]:
    """Figures that only explain the others get few digits, and no intervals."""
    factor, decimals = units.scale(address).factor, _decimals(figures, units, address)

    def written(value: float) -> Entry:
        if address.unit == "share":
            return f"{100 * value:.1f}%"
        brief = figure(value, 1) if address.unit == "count" else figure(value, digits=2)
        return Label(brief, figure(value * factor, decimals))

    return [MISSING if own.value is None else written(own.value) for own in figures]


def _heading(staffing: Staffing, units: Units, address: Address) -> Label:
    """The terminal has named the staffed station already."""
    brief = units.label(address, with_subject=address.subject != staffing.station).brief
    return Label(brief, figure_title(staffing, units, address))
