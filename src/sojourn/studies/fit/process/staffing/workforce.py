"""A log's teams with their hours and numbers, and the delays that their free time shows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.demand.periods import LONG_STAYS
from sojourn.studies.fit.process import delays
from sojourn.studies.fit.process.cases import CaseSteps, reach
from sojourn.studies.fit.process.staffing.duty import TeamDuty, find_duty
from sojourn.studies.fit.process.staffing.hours import PER_DAY, Hours, SlotTable, find_hours
from sojourn.studies.fit.process.staffing.presence import Stretches
from sojourn.studies.fit.process.staffing.replay import replay
from sojourn.studies.fit.process.staffing.teams import Team, find_teams

STUDIED, REPLAYED = 100_000, 20_000  # visits
REPLAYS = 3
TOO_LONG = 1.1  # times the log's time before a step
MONDAY = 4  # days from 1 January 1970


@dataclass(frozen=True)
class DelayedWay:
    """The visits that come to one station with the same kind of delay."""

    station: int
    rows: Codes
    transfer: Floats  # the part of each one's delay that the log gives, before its arrival
    inferred: Floats  # the part that lies within its wait


@dataclass(frozen=True)
class LoggedStaff:
    """`days` is how many days the rotas take to repeat, or 0 if the log is too short for any."""

    log: Log
    steps: CaseSteps
    days: int
    is_cut_off: bool = False  # whether the log ends while cases go on

    @cached_property
    def teams(self) -> list[Team]:
        """There are none if the log doesn't say when work began."""
        return find_teams(self.log.visits) if "start" in self.log.observed else []

    @cached_property
    def teams_of(self) -> dict[int, list[int]]:
        """By station, the teams that serve it, with the one that does most of it first."""
        found: dict[int, list[int]] = {}
        for number, team in enumerate(self.teams):
            for station in team.stations:
                found.setdefault(station, []).append(number)
        return {
            station: sorted(numbers, key=lambda number: -self.teams[number].shares[station])
            for station, numbers in found.items()
        }

    @cached_property
    def queued(self) -> Floats:
        """When each visit's wait began, or NaN if the log doesn't show it."""
        visits = self.log.visits
        return np.where(np.isnan(visits.wait), np.nan, visits.queued)

    @cached_property
    def hours(self) -> list[Hours]:
        """Of each team."""
        log, visits = self.log, self.log.visits
        day = log.day or 1.0
        monday = visits.arrival[visits.is_entry][0] // day
        if log.first_day is not None:
            monday = -((log.first_day - MONDAY) % 7)
        blank = SlotTable(np.ones(max(self.days, 1) * PER_DAY), day, monday * day)
        if not self.days:
            # Not even the hours of a day can then be told apart.
            return [Hours(blank, np.full(1, -1), False) for _ in self.teams]
        overnight = np.floor(self.steps.finish / day) > np.floor(visits.entered / day)
        times, stay = (self.queued, visits.start, visits.end), bool(overnight.mean() > LONG_STAYS)
        return [
            find_hours(blank, *(each[team.rows] for each in times), cases_stay=stay)
            for team in self.teams
        ]

    @cached_property
    def work(self) -> Floats:
        """By station, all its service."""
        visits = self.log.visits
        return np.bincount(visits.station, np.nan_to_num(visits.service)).astype(np.float64)

    @cached_property
    def duties(self) -> list[TeamDuty]:
        """Of each team."""
        visits, (since, until) = self.log.visits, self.studied
        found = []
        for team, hours in zip(self.teams, self.hours, strict=True):
            first, last = np.searchsorted(visits.start[team.rows], [since, until])
            rows = team.rows[first:last] if last - first >= STUDIED / 100 else team.rows
            people = (
                np.flatnonzero(np.bincount(visits.server[rows])).tolist() if team.people else []
            )
            some, share = replace(team, people=people, rows=rows), len(rows) / len(team.rows)
            found.append(find_duty(some, self.log, self.queued, hours, self.work_of(team), share))
        return found

    @cached_property
    def studied(self) -> tuple[float, float]:
        """The stretch in which staff are followed job by job: the middle, in a very long log."""
        times = self.log.visits.arrival
        if len(times) <= 2 * STUDIED:
            return -np.inf, np.inf
        since, until = times[[(len(times) - STUDIED) // 2, (len(times) + STUDIED) // 2]]
        length = max(until - since, 10 * self._reach, 2 * self.days * (self.log.day or 0))
        return (since + until - length) / 2, (since + until + length) / 2

    @cached_property
    def _reach(self) -> float:
        return reach(self.steps)

    def work_of(self, team: Team) -> float:
        """The service that the model gives it."""
        return float(sum(self.work[station] * share for station, share in team.shares.items()))

    def is_shared(self, station: int) -> bool:
        """Whether any of its staff also serve elsewhere."""
        return any(len(self.teams[team].stations) > 1 for team in self.teams_of.get(station, []))

    def needs_rota(self, station: int) -> bool:
        """Whether its staff work in a way that one station's own visits can't show."""
        return self.is_shared(station) or any(
            self.hours[team].pauses for team in self.teams_of.get(station, [])
        )

    def working_times(self) -> Floats:
        """Each visit's service, less the closed hours through which it was left lying."""
        visits = self.log.visits
        service = visits.service.copy()
        for team, hours in zip(self.teams, self.hours, strict=True):
            if hours.pauses:
                start, end = visits.start[team.rows], visits.end[team.rows]
                worked = np.round(hours.open.summed_by(end) - hours.open.summed_by(start), 6)
                was_left = (end - start - worked > 2 * hours.open.slot) & (worked > 0)
                rows = team.rows[was_left]
                service[rows] = np.minimum(service[rows], worked[was_left])
        return service

    def _free(self, station: int) -> Stretches:
        spells = [self.duties[team].free for team in self.teams_of.get(station, [])]
        if not spells:  # a step that takes no time needs nobody
            return Stretches(self.steps.begin.min(keepdims=True) - 1, np.array([self._last + 1]))
        return Stretches(
            *(np.sort(np.concatenate(each)) for each in zip(*spells, strict=True))
        ).merged()

    @cached_property
    def _last(self) -> float:
        return float(self.steps.finish.max())

    @cached_property
    def usable(self) -> Flags:
        """The visits that were ready in time for even a long delay to be watched to its end."""
        since, until = self.studied
        until = min(until, self._last if self.is_cut_off else np.inf)
        ready = np.fmin(self.steps.ready, self.steps.begin)
        return np.asarray((ready >= since + self._reach) & (ready <= until - self._reach))

    def ways_to(self, station: int) -> list[DelayedWay]:
        """Those on which there is a delay."""
        visits, steps = self.log.visits, self.steps
        has_arrivals = "arrival" in self.log.observed
        infers = not has_arrivals or self.needs_rota(station)
        rows = np.flatnonzero((visits.station == station) & (~steps.first | has_arrivals))
        if not rows.size:
            return []
        transfer = np.nan_to_num(np.round(visits.arrival[rows] - steps.ready[rows], 9)).clip(0)
        ready, start = self.queued[rows], visits.start[rows]
        is_timed, least = ~np.isnan(ready + start) & infers, np.zeros(len(rows))
        if (is_usable := is_timed & self.usable[rows]).sum() >= delays.FEWEST_OF_A_KIND:
            is_timed = is_usable
        if is_timed.any():
            free = self._free(station)
            least[is_timed] = delays.least_delays(ready[is_timed], start[is_timed], free)
        is_judged = is_timed if is_timed.any() else np.ones(len(rows), dtype=bool)
        service, ways = self.work[station] / np.count_nonzero(visits.station == station), []
        source = steps.source[rows]
        special = delays.unlike_sources(source[is_judged], (transfer + least)[is_judged])
        for own in (*(source == each for each in special), ~np.isin(source, special)):
            inferred, timed = np.zeros(len(rows)), own & is_timed
            if timed.any() and delays.are_delayed(ready[timed], start[timed], free):
                # The visits whose own delay is not known get those of the others.
                found = delays.estimate(ready[timed], start[timed], free)
                inferred[own] = np.resize(np.random.default_rng(0).permutation(found), own.sum())
            if (inferred + transfer)[own].mean() > delays.NEGLIGIBLE * service:
                ways.append(DelayedWay(station, rows[own], transfer[own], inferred[own]))
        return ways

    def checked(self, ways: list[DelayedWay], stations: list[int]) -> list[DelayedWay]:
        """Shortens a delay where, replayed with its queue, it makes jobs later than the log's.

        Time in which staff only seemed free, as on a break, would otherwise be counted twice.
        """
        visits = self.log.visits
        inferred = [way for way in ways if way.inferred.any() and way.station in self.teams_of]
        if not inferred:
            return ways
        is_played = np.isin(visits.station, stations) & (visits.arrival >= self.studied[0])
        rows = np.flatnonzero(is_played & (visits.service >= 0))[:REPLAYED]
        rows = rows[np.isin(visits.station[rows], list(self.teams_of))]
        waits, rng = np.full(len(visits), np.nan), np.random.default_rng(0)
        waits[rows], repeats = 0.0, min(REPLAYS, REPLAYED // len(rows))
        for _ in range(repeats):
            arrival = np.where(np.isnan(self.queued), self.steps.begin, self.queued)
            for way in inferred:
                arrival[way.rows] += rng.permutation(way.inferred)
            played = arrival[rows], visits.service[rows], visits.station[rows]
            waits[rows] += replay(*played, self.duties, self.teams_of) / repeats

        def shortened(way: DelayedWay) -> DelayedWay:
            own = way.rows[~np.isnan(waits + visits.wait)[way.rows] & self.usable[way.rows]]
            if not own.size or not way.inferred.any():
                return way
            gap, queueing, delay = visits.wait[own].mean(), waits[own].mean(), way.inferred.mean()
            if delay + queueing <= TOO_LONG * gap:
                return way
            return replace(way, inferred=way.inferred * max(gap - queueing, 0.0) / delay)

        return [way for way in map(shortened, ways) if (way.inferred + way.transfer).any()]
