"""A staffing of several days as it hangs on a wall: the days across, and the times down."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sojourn.model.clock import day_name
from sojourn.render.page import Table
from sojourn.statistics.digits import MISSING
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.wording import breaks_text, money_text, span_text

MOST_DAYS = 15


def _day_and_time(label: str) -> tuple[int, str]:
    _, day, time = label.split()
    return int(day), time


def is_in_days(staffing: Staffing) -> bool:
    """Whether every label names its day, the times recur, and the days fit across a page."""
    labels = [own.label for own in staffing.intervals] + [own.label for own in staffing.shifts]
    if not all(label.startswith("day ") and label.count(" ") == 2 for label in labels):
        return False
    days = {_day_and_time(label)[0] for label in labels}
    times = {_day_and_time(own.label)[1] for own in staffing.intervals}
    return 1 < len(days) <= MOST_DAYS and len(times) < len(staffing.intervals)


def _day_headers(staffing: Staffing, days: Iterable[int]) -> list[str]:
    first = staffing.first_weekday
    names = (day_name(day, first) + " before" * (not day and first is not None) for day in days)
    return [name.capitalize() for name in names]


def shifts_by_day(staffing: Staffing) -> Iterator[Table]:
    """How many start each shift on each day."""
    has_teams, order = len(staffing.teams) > 1, [team.name for team in staffing.teams]
    people: defaultdict[tuple[str, ...], Counter[int]] = defaultdict(Counter)
    costs: defaultdict[tuple[str, ...], float] = defaultdict(float)
    dated = ((_day_and_time(own.label), own) for own in staffing.shifts)
    for (day, time), own in sorted(dated, key=lambda pair: (pair[0][1], pair[1].length)):
        length = span_text(staffing, own.length)
        shift = own.team, time, own.until, own.name, breaks_text(staffing, own), length
        people[shift][day] += own.people
        costs[shift] += (own.cost or 0.0) * own.people
    if not people:
        return
    total = sum(people.values(), Counter[int]())
    days = range(min(total), max(total) + 1)

    def figures(own: Counter[int], cost: float) -> list[str]:
        counts = (f"{own[day]:,}" if own[day] else MISSING for day in days)
        return [*counts, f"{own.total():,}", money_text(cost or None, in_column=True)]

    shifts = sorted(people, key=lambda own: order.index(own[0]) if has_teams else 0)
    rows = [[*own[not has_teams :], *figures(people[own], costs[own])] for own in shifts]
    names = [*["Team"] * has_teams, "Starts", "Ends", "Name", "Breaks", "Length"]
    rows.append(["In all", *[""] * len(names[1:]), *figures(total, sum(costs.values()))])
    headers = [*names, *_day_headers(staffing, days), "Shifts", "Cost"]
    yield Table("People on each shift", headers, rows, len(names), marked=len(rows) - 1)


def timetables_by_day(staffing: Staffing) -> Iterator[Table]:
    """For each team, how many are at work. A time at which nobody ever is has no row."""
    moments = [_day_and_time(own.label) for own in staffing.intervals]
    for team in staffing.teams:
        at_work = {own: count for own, count in zip(moments, team.servers, strict=True) if count}
        if not at_work:
            continue
        days = range(min(at_work)[0], max(at_work)[0] + 1)
        rows = [
            [
                time,
                *(f"{at_work[day, time]:,}" if (day, time) in at_work else MISSING for day in days),
            ]
            for time in sorted({time for _, time in at_work})
        ]
        caption = staffing.words.at(team.name).say("Servers at work")
        caption += f": {team.name}" * (len(staffing.teams) > 1)
        yield Table(caption, ["From", *_day_headers(staffing, days)], rows)
