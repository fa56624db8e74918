"""Routes, teams, delays and forks, as lines of the model file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from sojourn.errors import listing
from sojourn.model.keys import EXIT
from sojourn.studies.fit.process.record import (
    MINUTES_A_DAY,
    ProcessFit,
    RoutingFit,
    Staffed,
    TeamFit,
)
from sojourn.studies.fit.times.rounding import number, numbers
from sojourn.studies.fit.writer import ModelWriter, choice, comment, entry, key_for


def onward_lines(
    writer: ModelWriter, depth: int, own: RoutingFit, inherited: RoutingFit
) -> Iterator[str]:
    """The routing keys that differ from those `inherited`."""
    for key, shares in own.keys.items():
        if key == "to" and own.unless:
            indent = "  " * depth
            yield f"{indent}to:"
            for test, others in own.unless.items():
                yield f"{indent}  - {{if: {test}, to: {choice(others)}}}"
            yield f"{indent}  - {{to: {choice(shares)}}}"
        elif shares and shares != (getattr(inherited, key) or {EXIT: 1.0}):
            yield from entry(depth, key, choice(shares))


def station_keys(name: str, process: ProcessFit) -> dict[str, tuple[str, str]]:
    """The keys that a station has as a part of the process, each with a remark."""
    keys = {}
    staffed = process.staffed.get(name, Staffed([], "", 0.0))
    names = staffed.teams
    teams = [process.teams[team] for team in names]
    if names and not is_pool(names[0], process):
        keys["servers"] = _units(names[0], process), _who(teams[0])
    elif names:
        pools = ", ".join(map(key_for, names))
        keys["servers"] = "inf", "limited only by the staff that it uses"
        keys["acquire" if staffed.wrapped_up_at else "uses"] = (
            f"{{one_of: [{pools}]}}" if names[1:] else pools,
            "",
        )
    if teams and teams[0].pauses:
        keys["shift_end"] = "resume", "work in hand at closing time waits for the next opening"
    # A pool's units are free during `unavailable`, so work between jobs is a set-up.
    between = {}
    if staffed.wrap and not is_pool(names[0], process):
        keys["unavailable"] = staffed.wrap.expression, "wrap-up"
    elif staffed.wrap and not staffed.wrapped_up_at:
        between["wrap-up"] = staffed.wrap.expression
    if teams and (pause := teams[0].changeover):
        between["a pause before a job that is waiting"] = (
            f"({number(pause, 3)} if job.waited else 0)"
        )
    if between:
        keys["setup"] = " + ".join(between.values()), ", and ".join(between)
    if name in process.priorities:
        keys["priority"] = process.priorities[name], "from who passed whom; smaller goes first"
    if mark := process.marks.get(name):
        tests = process.remembered[name].unless if name in process.remembered else ()
        first = "job.came_from: job.last_step, " * any("came_from" in test for test in tests)
        keys["assign"] = (
            f"{{{first}job.last_step: {mark}}}",
            "for routes that go by the step before",
        )
    return keys


def is_pool(team: str, process: ProcessFit) -> bool:
    """A team that has one step, all to itself, is simply that station's servers."""
    step, *others = process.teams[team].steps
    return bool(others or process.staffed[step].teams[1:])


def _word(team: str, process: ProcessFit) -> str:
    """The team's name as a parameter's."""
    words = [re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[-50:] for name in process.teams]
    word = words[place := list(process.teams).index(team)]
    is_usable = words.count(word) == 1 and word[0].isalpha() and not word.startswith("team")
    return word if is_usable else f"team_{place + 1}"


def _is_level(team: TeamFit) -> bool:
    """Whether the same number are on duty in all its working hours."""
    return len({*team.on_duty} - {0}) == 1 and not team.at_once % 1


def _timetable(team: TeamFit, values: Iterable[float]) -> str:
    times = ", ".join(
        f"day {day + 1} " * (team.days > 1) + f"{minute // 60:02}:{minute % 60:02}"
        for day, minute in (divmod(change, MINUTES_A_DAY) for change in team.changes)
    )
    cycle = "7 * day" if team.days > 1 else "day"
    return f"timetable({numbers(values)}, at=[{times}], repeat={cycle})"


def _hours(team: TeamFit) -> str:
    return _timetable(team, (people > 0 for people in team.on_duty))


def _names_of_hours(process: ProcessFit) -> dict[str, str]:
    """By its timetable, the parameter for each pattern of hours that teams keep."""
    teams = (team for team in process.teams.values() if _is_level(team) and team.on_duty[1:])
    patterns = list(dict.fromkeys(map(_hours, teams)))
    return {own: "working_hours" + f"_{n}" * (n > 1) for n, own in enumerate(patterns, 1)}


def _units(name: str, process: ProcessFit) -> str:
    team, word = process.teams[name], _word(name, process)
    if len(team.on_duty) == 1:
        return str(team.units[0])
    if not _is_level(team):
        return f"{word}_rota"
    each = f"{team.at_once:g} * " * (team.at_once > 1)
    return f"{word} * {each}{_names_of_hours(process)[_hours(team)]}"


def _who(team: TeamFit) -> str:
    who = listing(team.people, most=4) if team.people else "the jobs seen in service at once"
    return who + f"; a unit is a job in hand, and each has {team.at_once:g}" * (team.at_once > 1)


def pool_lines(process: ProcessFit) -> Iterator[str]:
    """The teams that serve several steps, or share one."""
    for name, team in process.teams.items():
        if is_pool(name, process):
            yield from entry(1, key_for(name), _units(name, process), _who(team))


def parameter_lines(process: ProcessFit) -> Iterator[str]:
    """The sizes and the hours of the teams that keep hours."""
    teams = {_word(name, process): own for name, own in process.teams.items() if own.on_duty[1:]}
    for word, team in teams.items():
        if _is_level(team):
            yield from entry(1, word, str(max(team.on_duty)), "on duty in working hours")
    for pattern, name in _names_of_hours(process).items():
        yield from entry(1, name, pattern)
    for word, team in teams.items():
        if not _is_level(team):
            yield from entry(1, f"{word}_rota", _timetable(team, team.units))


def node_lines(writer: ModelWriter, process: ProcessFit) -> Iterator[str]:
    """The stations that the log has no rows for: splits, wrap-ups and delays."""
    for fork in process.forks:
        ways = ", ".join(key_for(process.way(fork.split, branch[0])) for branch in fork.branches)
        yield f"  {key_for(fork.split)}:  {comment('these steps are in hand side by side')}"
        yield from ("    servers: inf", "    service: 0", f"    to: [{ways}]", "    choose: all")
    for own in process.staffed.values():
        if own.wrap and own.wrapped_up_at:
            yield f"  {key_for(own.wrapped_up_at)}:  {comment('wrap-up, by the same person')}"
            yield "    servers: inf"
            yield from writer.distribution(2, "service", own.wrap, own.wrapped_up_at)
    if process.delays:
        yield from ("", "  " + comment("Delays: time between steps that is no wait for staff."))
    for name, delay in process.delays.items():
        yield from (f"  {key_for(name)}:", "    servers: inf")
        yield from writer.distribution(2, "service", delay.time, name)
        yield f"    to: {key_for(delay.to)}"


def join_lines(process: ProcessFit) -> Iterator[str]:
    """Where the branches of each fork meet."""
    for fork in process.forks:
        yield f"  {key_for(fork.join)}:"
        yield f"    to: {choice(process.rerouted(fork.join, fork.onward).to or {EXIT: 1.0})}"
