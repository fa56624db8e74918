"""From a log of cases to their teams, delays and forks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from sojourn.errors import listing
from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.mining.artificial import ARTIFICIAL
from sojourn.formats.logs.visits import Visits
from sojourn.notes import Note
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.process import cases
from sojourn.studies.fit.process.cases import Branches, CaseSteps
from sojourn.studies.fit.process.joining import with_routes
from sojourn.studies.fit.process.parallel import find_forks
from sojourn.studies.fit.process.record import DelayFit, ForkFit, ProcessFit, Staffed, TeamFit
from sojourn.studies.fit.process.staffing.hours import PER_DAY, PER_HOUR
from sojourn.studies.fit.process.staffing.precedence import find_priorities
from sojourn.studies.fit.process.staffing.workforce import DelayedWay, LoggedStaff
from sojourn.studies.fit.times.durations import fit_times

LONG_ENOUGH_TO_PAUSE = 0.25  # of a day
NOTICEABLE = 0.05  # of a case's time, or of the cases


def is_process(log: Log) -> bool:
    """Whether it has anything that lies between stations."""
    return len(log.stations) > 1 or bool(log.stations and not log.visits.is_entry.all())


def prepared(log: Log, notes: list[Note]) -> Log:
    """With the times at which jobs were ready, the cases that are cut short, and working times."""
    steps = cases.link(log)
    if forks := find_forks(log.visits, steps):
        steps = cases.link(log, forks)
    visits = log.visits
    if not visits.is_entry.all():
        # Start and End rows are the log's own word that its cases are whole.
        is_marked = any(each.reason == ARTIFICIAL for each in log.left_out)
        mended = cases.with_cut_cases(visits, steps)
        notes += map(Note, _on_cut_cases(visits, mended, is_marked))
        visits = visits if is_marked else mended
        if "arrival" not in log.observed:
            visits = cases.with_ready_times(visits, steps)
        if _has_completions_only(log):
            visits = replace(visits, wait=visits.wait * np.nan)
    log = replace(log, visits=visits)
    if log.day and (visits.service > LONG_ENOUGH_TO_PAUSE * log.day).any():
        span = np.ptp(steps.begin) / log.day
        workforce = LoggedStaff(log, steps, 7 if span >= 7 else int(span > 1))
        log = replace(log, visits=replace(visits, service=workforce.working_times()))
    return log


def _on_cut_cases(visits: Visits, mended: Visits, is_marked: bool) -> Iterator[str]:
    early = np.count_nonzero(visits.is_entry != mended.is_entry)
    late = np.count_nonzero(visits.next_station != mended.next_station)
    seen = [f"{early:,} seem to be under way when the log opens"] * bool(early)
    seen += [f"{late:,} seem to go on after the log ends"] * bool(late)
    if early + late > NOTICEABLE * visits.is_entry.sum():
        taken = "The model counts only new cases as arrivals, and lets every case finish."
        if is_marked:
            taken = (
                "The log's Start and End rows say that they are whole, so the model has them so. "
                "If they are not, remove those rows."
            )
        yield f"Of {visits.is_entry.sum():,} cases, {' and '.join(seen)}. {taken}"


class _Names:
    """Gives new nodes and pools names that nothing else has."""

    def __init__(self, taken: list[str]) -> None:
        self.taken = {name.casefold() for name in taken}

    def new(self, wanted: str) -> str:
        name, number = wanted, 1
        while name.casefold() in self.taken:
            number += 1
            name = f"{wanted} {number}"
        self.taken.add(name.casefold())
        return name


def discover(log: Log, grid: Grid, sources: list[str]) -> ProcessFit:
    """`log` is a prepared one, and `sources` are names that are taken."""
    visits, steps, names = log.visits, cases.link(log), _Names([*log.stations, *sources])
    if forks := find_forks(visits, steps):
        steps = cases.link(log, forks)
    fork_fits = [_fork_fit(log, branches, names) for branches in forks]
    nodes = [*log.stations, *(name for fork in fork_fits for name in (fork.split, fork.join)), ""]
    cut = cases.cut_cases(visits, steps)
    workforce = LoggedStaff(_with_wrap_up(log), steps, _days_in_cycle(grid), bool(cut[1].size))
    stations = np.flatnonzero(np.bincount(visits.station)).tolist()
    ways = [way for station in stations for way in workforce.ways_to(station)]
    delayed = {way.station for way in ways if way.inferred.any()}
    firsts = np.bincount(visits.station[steps.first], minlength=len(log.stations))
    unseen = firsts * ("arrival" not in log.observed and not steps.first.all())
    decided = [
        station
        for station in stations
        if station in delayed
        or unseen[station]
        or _has_completions_only(log)
        or workforce.needs_rota(station)
        or ("arrival" not in log.observed and _is_irregular(workforce, station, grid))
    ]
    ways = workforce.checked(ways, decided)
    teams, staffed = _staff(workforce, decided, names, grid)
    case_count = 1 + int(np.count_nonzero(np.diff(visits.case[steps.order])))
    times, _ = cases.case_times(visits, steps)
    process = ProcessFit(
        teams,
        staffed,
        dict(_delay_fits(workforce, ways, nodes, names)),
        fork_fits,
        {log.stations[own]: unseen[own] / unseen.sum() for own in np.flatnonzero(unseen)},
        priorities=find_priorities(workforce, [own for own in decided if own not in delayed]),
        case_time=float(times.mean()) if times.size and not steps.first.all() else None,
        cut_off=len(np.unique(visits.case[np.concatenate(cut)])) / case_count,
        missing=list(_missing(workforce, staffed)),
    )
    return with_routes(process, log, steps)


def _with_wrap_up(log: Log) -> Log:
    """As its staff see it: a job is in hand until its wrap-up is done."""
    visits = log.visits
    if visits.wrap is None:
        return log
    wrap = np.nan_to_num(visits.wrap)
    return replace(
        log, visits=replace(visits, end=visits.end + wrap, service=visits.service + wrap)
    )


def _has_completions_only(log: Log) -> bool:
    return "end" in log.observed and not log.observed & {"arrival", "start", "service"}


def _days_in_cycle(grid: Grid) -> int:
    """A week, if the model's days are the calendar's and the log has each of them."""
    if grid.day is None:
        return 0
    if grid.period.cohort:
        return 7 if grid.period.cohort.is_weekly else 1
    return 7 if grid.period.week or len(np.unique(grid.days % 7)) == 7 else 1


def _is_irregular(workforce: LoggedStaff, station: int, grid: Grid) -> bool:
    """Whether its staff hold several jobs, or keep a week that the arrivals don't."""
    return any(
        workforce.duties[team].at_once > 1
        or (workforce.hours[team].kinds.any() and not grid.period.week)
        for team in workforce.teams_of.get(station, [])
    )


def _fork_fit(log: Log, branches: Branches, names: _Names) -> ForkFit:
    named = [[log.stations[station] for station in branch] for branch in branches]
    return ForkFit(names.new("Split"), names.new("Join"), named)


def _staff(
    workforce: LoggedStaff, decided: list[int], names: _Names, grid: Grid
) -> tuple[dict[str, TeamFit], dict[str, Staffed]]:
    log, teams, staffed, called = workforce.log, {}, {}, {}
    span = float(grid.exposure.sum())
    for number, team in enumerate(workforce.teams):
        if not set(team.stations) & set(decided):
            continue
        duty = workforce.duties[number]
        levels, work = duty.people.levels, workforce.work_of(team) / span
        if not duty.is_limited and levels.all():
            continue
        if len(levels) > PER_DAY and (levels == np.resize(levels[:PER_DAY], len(levels))).all():
            levels = levels[:PER_DAY]
        changes = np.flatnonzero(np.diff(levels, prepend=-1))
        called[number] = names.new(f"{log.stations[team.stations[0]]} team")
        teams[called[number]] = TeamFit(
            [log.servers[person] for person in team.people],
            [log.stations[station] for station in team.stations],
            (changes * 60 // PER_HOUR).tolist(),
            levels[changes].astype(int).tolist(),
            len(levels) // PER_DAY,
            round(float(duty.at_once), 2),
            duty.pauses,
            duty.changeover,
            duty.busy_time / span,
            work / float(duty.units.levels.mean()),
        )
    for station in decided:
        own = [called[team] for team in workforce.teams_of.get(station, []) if team in called]
        basis = "no queue is seen" if station in workforce.teams_of else "it takes no time"
        is_shared = bool(own and (own[1:] or teams[own[0]].steps[1:]))
        if _has_completions_only(log):
            basis = "the log shows only when each step was completed"
        elif is_shared:
            basis = f"shared: {listing(own, most=2)}"
        elif own:
            basis = "the people seen on duty" if teams[own[0]].people else "the jobs seen at once"
        name = log.stations[station]
        staffed[name] = Staffed(own, basis, workforce.work[station] / span)
        if own and log.visits.wrap is not None:
            here = log.visits.served & (log.visits.station == station)
            if (wrap := fit_times(log.visits.wrap[here])) and wrap.mean:
                is_last = (log.visits.next_station[here] == BLANK).all() and is_shared
                at = names.new(f"After {name}") if is_last else None
                staffed[name] = replace(staffed[name], wrap=wrap, wrapped_up_at=at)
    return teams, staffed


def _delay_fits(
    workforce: LoggedStaff, ways: list[DelayedWay], nodes: list[str], names: _Names
) -> Iterator[tuple[str, DelayFit]]:
    visits, steps = workforce.log.visits, workforce.steps
    for way in ways:
        to, after = nodes[way.station], [nodes[own] for own in np.unique(steps.source[way.rows])]
        here = visits.station == way.station
        is_special = after[0] and not after[1:] and (here & ~steps.first).sum() > len(way.rows)
        time = fit_times(np.round(way.transfer + way.inferred, 9))
        assert time is not None
        waits = int(np.count_nonzero(here & ~np.isnan(visits.wait)))
        own_waits = int(np.count_nonzero(~np.isnan(visits.wait[way.rows])))
        share = own_waits / max(waits, 1) * float(way.inferred.mean()) / time.mean
        between = _between(workforce.log, steps, way.rows[workforce.usable[way.rows]])
        name = names.new(f"From {after[0]} to {to}" if is_special else f"Before {to}")
        yield name, DelayFit(to, after, min(share, 1.0), time, between, len(way.rows))


def _between(log: Log, steps: CaseSteps, rows: Codes) -> float:
    visits = log.visits
    gaps = np.fmax(visits.start, visits.arrival)[rows] - np.fmin(steps.ready, visits.arrival)[rows]
    return float(gaps.mean()) if gaps.size else 0.0


def refitted(log: Log, earlier: ProcessFit) -> ProcessFit:
    """For some of a log's cases, which can't show who was busy with the others.

    Staff stay as they were. A delay moves with the time that these cases spent before its step.
    """
    visits = log.visits
    code = {log.stations[number]: number for number in np.unique(visits.station).tolist()}
    whole = [fork for fork in earlier.forks if {*chain(*fork.branches)} <= {*code}]
    unseen = {name: share for name, share in earlier.unseen_waits.items() if name in code}
    earlier = replace(earlier, forks=whole, unseen_waits=unseen)
    forks = [[[code[name] for name in own] for own in fork.branches] for fork in whole]
    steps = cases.link(log, forks)
    nodes = [*log.stations, *(name for fork in earlier.forks for name in (fork.split, fork.join))]
    code = {"": -1} | {name: number for number, name in enumerate(nodes)}
    delays = {}
    for name, delay in earlier.delays.items():
        is_own = np.isin(steps.source, [code[own] for own in delay.after if own in code])
        rows = np.flatnonzero(is_own & (visits.station == code[delay.to]))
        if not rows.size:
            continue
        if delay.between:
            factor = _between(log, steps, rows) / delay.between
            scaled = f"{factor:.4f} * ({delay.time.expression})"
            delay = replace(delay, time=replace(delay.time, expression=scaled))
        delays[name] = delay
    return with_routes(replace(earlier, delays=delays), log, steps)


def _missing(
    workforce: LoggedStaff, staffed: dict[str, Staffed]
) -> Iterator[tuple[str, str, bool]]:
    log, steps = workforce.log, workforce.steps
    for number, team in enumerate(workforce.teams):
        name = log.stations[team.stations[0]]
        if name in staffed and workforce.duties[number].is_lent:
            yield name, "its staff have no names, and seem to have other work too", True
    if _has_completions_only(log):
        yield from (
            (name, "the log has no starts, to tell work from waiting", True) for name in staffed
        )
    overlaps = np.nansum((np.fmin(steps.ready, steps.finish) - steps.begin).clip(0)[~steps.first])
    whole = np.sum((steps.finish - np.where(steps.first, steps.begin, steps.ready)).clip(0))
    if overlaps > NOTICEABLE * whole:
        yield "system", "steps that begin before the one before has ended", False
