"""Routes, teams, delays and forks, as lines of the model file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.model.keys import EXIT
from sojourn.studies.fit.process.record import MINUTES_A_DAY, ProcessFit, RoutingFit, TeamFit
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
    names = process.staffed[name].teams if name in process.staffed else []
    teams = [process.teams[team] for team in names]
    if names and not is_pool(names[0], process):
        keys["servers"] = _units(names[0], process), _who(teams[0])
    elif names:
        pools = ", ".join(map(key_for, names))
        keys["servers"] = "inf", "limited only by the staff that it uses"
        keys["uses"] = f"{{one_of: [{pools}]}}" if names[1:] else pools, ""
    if teams and teams[0].pauses:
        keys["shift_end"] = "resume", "work in hand at closing time waits for the next opening"
    if teams and teams[0].changeover:
        setup = f"{number(teams[0].changeover, 3)} if job.waited else 0"
        keys["setup"] = setup, "between one job and the next that is waiting"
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


def size_parameter(team: str, process: ProcessFit) -> str | None:
    """The parameter that holds the number on duty, if that is the same in all its open hours."""
    own = process.teams[team]
    if len({*own.on_duty} - {0}) > 1 or len(own.on_duty) == 1 or own.at_once % 1:
        return None
    words = [re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[-50:] for name in process.teams]
    word = words[place := list(process.teams).index(team)]
    is_usable = words.count(word) == 1 and word[0].isalpha() and word != "team"
    return word if is_usable else f"team_{place + 1}"


def _units(name: str, process: ProcessFit) -> str:
    team = process.teams[name]
    if len(team.on_duty) == 1:
        return str(team.units[0])
    times = ", ".join(
        f"day {day + 1} " * (team.days > 1) + f"{minute // 60:02}:{minute % 60:02}"
        for day, minute in (divmod(change, MINUTES_A_DAY) for change in team.changes)
    )
    cycle = f"at=[{times}], repeat={'7 * day' if team.days > 1 else 'day'}"
    if size := size_parameter(name, process):
        each = [team.at_once * (people > 0) for people in team.on_duty]
        return f"{size} * timetable({numbers(each)}, {cycle})"
    return f"timetable({numbers(team.units)}, {cycle})"


def _who(team: TeamFit) -> str:
    who = listing(team.people, most=4) if team.people else "the jobs seen in service at once"
    return who + f"; a unit is a job in hand, and each has {team.at_once:g}" * (team.at_once > 1)


def pool_lines(process: ProcessFit) -> Iterator[str]:
    """The teams that serve several steps, or share one."""
    pools = {name: team for name, team in process.teams.items() if is_pool(name, process)}
    if any(team.days > 1 for team in pools.values()):
        yield "  " + comment("Day 1 is a Monday.")
    for name, team in pools.items():
        yield "  " + comment(_who(team))
        head, *rest = entry(1, "pool", _units(name, process))
        yield from (head.replace("pool", key_for(name), 1), *rest)


def parameter_lines(process: ProcessFit) -> Iterator[str]:
    """The sizes of the teams that keep hours."""
    for name, team in process.teams.items():
        if size := size_parameter(name, process):
            yield from entry(1, size, str(max(team.on_duty)), "on duty in its working hours")


def node_lines(writer: ModelWriter, process: ProcessFit) -> Iterator[str]:
    """The stations that the log has no rows for: splits and delays."""
    for fork in process.forks:
        ways = ", ".join(key_for(process.way(fork.split, branch[0])) for branch in fork.branches)
        yield f"  {key_for(fork.split)}:  {comment('these steps are in hand side by side')}"
        yield from ("    servers: inf", "    service: 0", f"    to: [{ways}]", "    choose: all")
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
