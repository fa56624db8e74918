"""What a fit shows of the way from station to station, and of the staff whom they share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sojourn.io.tables.options import SECONDS_IN
from sojourn.model.clock import SHORT_WEEKDAYS
from sojourn.model.keys import EXIT
from sojourn.render.page import Block, BriefBlock, Entry, Label, Table
from sojourn.render.sheets import Quantity, Sheet, SheetValue
from sojourn.statistics.digits import figure
from sojourn.studies.fit.process.record import MINUTES_A_DAY, DelayFit, RoutingFit, TeamFit
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import ClassFit, StationFit
from sojourn.studies.fit.wording import headers, shares_text

MOST_STATIONS, MOST_TEAMS, MOST_WAYS = 6, 5, 3  # in the terminal
_ROUTES = {"to": "", "on_abandon": "on giving up: ", "on_drop": "if full: ", "becomes": "becomes "}


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal. With many stations, it has only the teams that do most of the work."""
    yield from _case_time(fit)
    if len(fit.stations) <= MOST_STATIONS:
        yield from (*_teams(fit), *_delays(fit), *_routes(fit))
        return
    for table in _teams(fit):
        yield replace(table, rows=table.rows[:MOST_TEAMS])
    if "case" in fit.columns:
        yield "The model file and the report have every team, delay and route."


def report(fit: Fit) -> Iterator[Block]:
    """For the report."""
    yield from _case_time(fit)
    yield from (*_teams(fit), *_delays(fit), *_routes(fit))


def _length(time: float, unit: str | None) -> str:
    """Days between steps are hard to read in seconds."""
    seconds = time * SECONDS_IN.get(unit or "", 0.0)
    for word, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{figure(seconds / size, digits=3)} {word}"
    return f"{figure(time, digits=3)} {unit or ''}".strip()


def _case_time(fit: Fit) -> Iterator[str]:
    if (time := fit.process.case_time) is not None:
        since = ", from its first start to its last end" * bool(fit.process.unseen_waits)
        yield f"In the log, a whole case takes {_length(time, fit.time_unit)} on average{since}."
    for fork in fit.process.forks:
        branches = "; ".join(", then ".join(branch) for branch in fork.branches)
        yield f"These are in hand side by side: {branches}."


def _teams(fit: Fit) -> Iterator[Table]:
    rows: list[list[Entry]] = [
        [
            name,
            Label("", ", ".join(team.steps)),
            Label("", ", ".join(team.people)),
            hours_text(team),
            str(len(team.people) or ""),
            _on_duty(team),
            figure(team.at_once, digits=3) * (team.at_once > 1),
            figure(team.work, digits=2),
            f"{team.utilization:.0%}",
        ]
        for name, team in sorted(fit.process.teams.items(), key=lambda own: -own[1].work)
    ]
    if rows:
        titles = headers("team", "steps", "names", "hours", "people", "on duty", "jobs each")
        yield Table("Teams", [*titles, *headers("work, in people", "busy")], rows, left=4)


def _on_duty(team: TeamFit) -> str:
    low, high = min(filter(None, team.on_duty)), max(team.on_duty)
    return str(low) if low == high else f"{low} to {high}"


def hours_text(team: TeamFit) -> str:
    """Such as "Mon-Fri 09:00-17:00". Any other pattern is summed up by its length."""
    ends = [*team.changes[1:], team.days * MINUTES_A_DAY]
    spells: list[tuple[int, int]] = []
    for start, end, people in zip(team.changes, ends, team.on_duty, strict=True):
        if people:
            spells.append((spells.pop()[0] if spells and spells[-1][1] == start else start, end))
    minutes = sum(end - start for start, end in spells)
    if minutes == ends[-1]:
        return "always"
    days = [start // MINUTES_A_DAY for start, _ in spells]
    times = {(start % MINUTES_A_DAY, end - start) for start, end in spells}
    if len(times) > 1 or days[-1] - days[0] >= len(days):
        return f"{minutes / 60:.0f} h a {'week' if team.days > 1 else 'day'}"
    span = "-".join(f"{each % MINUTES_A_DAY // 60:02}:{each % 60:02}" for each in spells[0])
    when = "-".join(dict.fromkeys(SHORT_WEEKDAYS[day] for day in (days[0], days[-1])))
    return f"{when} {span}" if team.days > 1 else span


def _longest_first(fit: Fit) -> list[tuple[str, DelayFit]]:
    return sorted(fit.process.delays.items(), key=lambda own: -own[1].visits * own[1].time.mean)


def _delays(fit: Fit) -> Iterator[Table]:
    unit = fit.time_unit
    rows = [
        [name, f"{own.visits:,}", _length(own.between, unit), _length(own.time.mean, unit)]
        for name, own in _longest_first(fit)
    ]
    if rows:
        titles = headers("delay", "visits", "time between steps", "of which no wait for staff")
        yield Table("Delays between steps", titles, rows)


def _routes(fit: Fit) -> Iterator[Table]:
    rows: list[list[Entry]] = []
    stations = list(fit.stations.items())
    if len(stations) > MOST_STATIONS:
        stations.sort(key=lambda own: -sum(own[1].outcomes.values()))
    for name, station in stations:
        if "case" in fit.columns:
            rows.append([name, _route(station.onward, fit)])
        for job_class, own in station.per_class.items():
            if (route := _route(own.onward, fit)).full:
                rows.append([f"{name}[{job_class}]", route])
    if rows:
        yield Table("Routes", headers("station", "goes on to"), rows, left=2)


def _route(onward: RoutingFit, fit: Fit) -> Label:
    names = {str(mark): name for name, mark in fit.process.marks.items()}
    ways = {}
    for test, shares in onward.unless.items():
        value = test.split()[-1]
        ways[f"on visit {value}: " if "visits" in test else f"after {names[value]}: "] = shares
    for key, shares in onward.keys.items():
        if shares and (key == "to" or shares != {EXIT: 1.0}):
            ways["otherwise: " if key == "to" and onward.unless else _ROUTES[key]] = shares

    def text(most: int | None) -> Iterator[str]:
        for words, shares in ways.items():
            delays = fit.process.delays
            steps = [(delays[to].to if to in delays else to, own) for to, own in shares.items()]
            yield words + shares_text(dict(steps[:most])) + ", …" * (steps[:most] != steps)

    return Label("; ".join(text(max(MOST_WAYS // max(len(ways), 1), 2))), "; ".join(text(None)))


def sheets(fit: Fit) -> Iterator[Sheet]:
    """For the workbook."""
    titles = ["subject", "key", "value", "share"]
    yield Sheet("Shares", "The classes of jobs, and where jobs go next", titles, _shares(fit))
    if fit.process.teams:
        titles = ["team", "steps", "names", "hours", "most on duty", "jobs each", "work, in people"]
        teams: list[list[SheetValue]] = [
            [
                *(name, ", ".join(own.steps), ", ".join(own.people), hours_text(own)),
                *(max(own.on_duty), own.at_once, own.work, Quantity(own.utilization, "share")),
            ]
            for name, own in fit.process.teams.items()
        ]
        yield Sheet("Teams", "The staff, grouped by their skills", [*titles, "busy"], teams)
    if fit.process.delays:
        titles = ["delay", "before", "visits", "time between steps", "of which no wait for staff"]
        delays: list[list[SheetValue]] = [
            [name, own.to, own.visits, own.between, own.time.mean]
            for name, own in _longest_first(fit)
        ]
        yield Sheet("Delays", "Mean times between steps, in the model's unit", titles, delays)


def _shares(fit: Fit) -> Iterator[list[SheetValue]]:
    groups = [(name, "class", own.classes) for name, own in fit.sources.items()]
    for name, station in fit.stations.items():
        owners: dict[str, StationFit | ClassFit] = {name: station}
        owners |= {f"{name}[{job_class}]": own for job_class, own in station.per_class.items()}
        for owner, own in owners.items():
            groups += [(owner, f"to, if {test}", to) for test, to in own.onward.unless.items()]
            groups += [(owner, key, shares) for key, shares in own.onward.keys.items()]
    for subject, key, shares in groups:
        for name, share in shares.items():
            yield [subject, key, name, Quantity(share, "share")]
