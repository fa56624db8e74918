"""Finds how a station works. Evidence proposes candidates, and a replay keeps the simplest."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.stations.structure import order, pauses, servers, skills
from sojourn.studies.fit.stations.structure.candidate import Crew, Structure
from sojourn.studies.fit.stations.structure.jobs import QueuedJobs
from sojourn.studies.fit.stations.structure.pauses import Duty, Turns
from sojourn.studies.fit.stations.structure.replay import Replayer
from sojourn.studies.fit.stations.structure.servers import Attendance
from sojourn.studies.fit.stations.structure.timetables import adjusted
from sojourn.studies.fit.stations.structure.trials import GAIN, Trial, simplest, until_exact

MOST_READ, MOST_REPLAYED = 64_000, 16_000  # jobs
# A server who lets jobs wait for longer than this is off duty. Two readings are tried: in one,
# breaks thin out the servers, and in the other they are long pauses.
PAUSE, BREAK = 1, 10  # services
LONGEST_BREAK, LONGEST_IDLE = 1, 6  # hours
LOOSE = 0.3  # a mismatch by job
NAMED, BUSY = "named servers on duty while jobs waited", "jobs in service while others waited"
NO_QUEUE, GIVEN = "no queue is seen", "as given"


class StructureSearch:
    """For one station. `hour` is in the log's unit, and `given` is a number of servers."""

    def __init__(self, jobs: QueuedJobs, hour: float, given: float | None = None) -> None:
        self.all_jobs = jobs
        self.jobs = jobs = jobs.sample(MOST_READ)
        self.replay = Replayer(jobs.sample(MOST_REPLAYED))
        self.hour, self.given = hour, given
        self.at_once = Turns.of(jobs).at_once(jobs) if jobs.has_names else 1
        self.uses_names = jobs.has_names and self.at_once == 1
        self.can_serve = skills.skills_of(jobs) if self.uses_names and given is None else None
        self.logged_pause = pauses.logged_pause_times(jobs)
        self.rings = [pauses.logged_ring_times(jobs)]
        if self.rings[0] is None and (ring := pauses.ring_times(jobs)) is not None:
            self.rings.append(ring)
        ringing = pauses.longest_ring(self.rings[-1], jobs)
        self.contests = order.Contests.of(self.replay.jobs, ringing, self.can_serve)

    def best(self, speeds: Floats | None = None) -> Trial:
        """`speeds` are the named servers' own, if they differ."""
        trials: list[Trial] = []
        for trial in self._readings():
            trials.append(trial)
            if trial.is_exact:
                break
        best = simplest(trials if trials[-1].is_exact else self._refined(trials))
        if speeds is not None and self.uses_names and self.given is None:
            best = self._with_speeds(best, speeds)
        return self._coping(best)

    def _try(self, candidate: Structure, attendance: Attendance | None = None) -> Trial:
        return Trial.of(candidate, self.replay, attendance)

    def _readings(self) -> Iterator[Trial]:
        """Each way to read the log, with the simplest first."""
        for crews in self._groupings():
            for ring in self.rings:
                trials = list(until_exact(self._counted(ring, crews, PAUSE)))
                best = simplest(trials)
                ordered = self._ordered(best)
                like = ordered.candidate
                for trial in _fixed_and_timed(trials):
                    if trial is best or ordered is best:
                        yield ordered if trial is best else trial
                    else:
                        candidate = replace(trial.candidate, order=like.order, pick=like.pick)
                        yield self._try(candidate, trial.attendance)
                if self.uses_names:
                    yield from _fixed_and_timed(
                        [*until_exact(self._counted(ring, crews, BREAK, like))]
                    )

    def _refined(self, trials: list[Trial]) -> Iterator[Trial]:
        """Adjusting mends the level of the waits, and not who waits, so only some are worth it."""
        errors = [trial.mismatch.by_job + trial.mismatch.overtaking for trial in trials]
        best = simplest(trials)
        if self._is_down_to_luck(best):
            yield best
            return
        for place, (trial, error) in enumerate(zip(trials, errors, strict=True)):
            is_near = error <= (1 + GAIN / 2) * min(errors) and error not in errors[:place]
            yield self._adjusted(self._by_day(trial)) if is_near or trial is best else trial

    def _groupings(self) -> Iterator[tuple[Crew, ...]]:
        yield (Crew(),)
        if self.can_serve is not None and (
            crews := skills.skilled_crews(self.jobs, self.can_serve)
        ):
            yield crews

    def _counted(
        self,
        ring: Floats | None,
        crews: tuple[Crew, ...],
        away: int,
        like: Structure | None = None,
    ) -> Iterator[Trial]:
        for candidate, attendance in self._counts(ring, crews, away):
            if like is not None:
                candidate = replace(candidate, order=like.order, pick=like.pick)
            yield self._only_if_needed(self._try(candidate, attendance))

    def _only_if_needed(self, trial: Trial) -> Trial:
        """A pause that most jobs lack may be a few slips of the log's, so it must replay better."""
        pause = trial.candidate.pause
        if trial.is_exact or pause is None or pause is self.logged_pause or np.median(pause):
            return trial
        plain = self._try(replace(trial.candidate, pause=self.logged_pause), trial.attendance)
        return trial if trial.mismatch.total < plain.mismatch.total else plain

    def _counts(
        self, ring: Floats | None, crews: tuple[Crew, ...], away: int
    ) -> Iterator[tuple[Structure, Attendance | None]]:
        """The simplest come first: fixed numbers before timetables."""
        jobs, ringing = self.jobs, pauses.longest_ring(ring, self.jobs)
        queues = [
            jobs.waiting(ringing, None if own is None else np.isin(jobs.job_class, own))
            for own in (crew.classes for crew in crews)
        ]
        if self.uses_names:
            longest = away * min(
                jobs.mean_service, max(LONGEST_BREAK * self.hour / away, jobs.mean_service / 10)
            )
            idle = LONGEST_IDLE * self.hour
            duties = [
                Duty.of(jobs, Turns.of(jobs, crew.members), ringing, queue, longest, idle)
                for crew, queue in zip(crews, queues, strict=True)
            ]
            pause = _longer(pauses.pause_times(duties, jobs), self.logged_pause)
            counted = [
                Attendance(jobs, duty.spells, queue, is_everyone=len(crews) == 1)
                for duty, queue in zip(duties, queues, strict=True)
            ]
            readings = [(NAMED, pause, counted)]
        else:
            seen = _longer(pauses.unnamed_pause_times(jobs, ringing), self.logged_pause)
            readings = []
            for pause in [self.logged_pause] + [seen] * (seen is not self.logged_pause):
                weight = 1 + (0 if pause is None else pause.mean() / jobs.mean_service)
                weight *= jobs.served.sum() / jobs.is_timed.sum()  # some services are not seen
                readings.append((BUSY, pause, [Attendance(jobs, jobs.busy, queues[0], weight)]))
            if self.given is None and not jobs.has_names and not queues[0].starts.size:
                yield (
                    Structure(NO_QUEUE, (Crew(np.array([math.inf])),), ring, self.logged_pause),
                    None,
                )
        for basis, pause, attendances in readings:
            for counts in self._numbers(attendances):
                staffed = (
                    replace(crew, counts=own) for crew, own in zip(crews, counts, strict=True)
                )
                candidate = Structure(GIVEN if self.given else basis, tuple(staffed), ring, pause)
                yield candidate, None if self.given else attendances[0]

    def _numbers(self, attendances: list[Attendance]) -> Iterator[list[Floats]]:
        if self.given is not None:
            yield [np.array([self.given])]
            return
        has_shifts = self.uses_names and len(attendances) == 1 and attendances[0].has_shifts()
        if not has_shifts:
            constants = [own.constants() for own in attendances]
            for place in range(max(map(len, constants))):
                yield [np.array([own[-place]]) for own in constants]
        timetables = [own.timetable() for own in attendances]
        if has_shifts or any(np.ptp(own) for own in timetables):
            yield timetables

    def _ordered(self, trial: Trial) -> Trial:
        """With the best order of service, and then the best choice among idle servers."""
        if not trial.is_exact:
            orders = order.proposals(self.replay.jobs, self.contests)
            trial = self._best_of(trial, (replace(trial.candidate, order=own) for own in orders))
        if len(trial.candidate.crews) > 1:
            picks = (replace(trial.candidate, pick=pick) for pick in ("longest_idle", "random"))
            trial = self._best_of(trial, picks)
        return trial

    def _best_of(self, trial: Trial, others: Iterable[Structure], gain: float = GAIN / 3) -> Trial:
        def trials() -> Iterator[Trial]:
            yield trial
            yield from (self._try(candidate, trial.attendance) for candidate in others)

        return simplest(trials(), gain)

    def _by_day(self, trial: Trial) -> Trial:
        if trial.attendance is None or self.jobs.grid.day is None:
            return trial
        # A number for each day is a lot of freedom, so it must explain a lot.
        return self._best_of(
            trial, servers.daily_proposals(trial.candidate, trial.attendance), 4 * GAIN
        )

    def _adjusted(self, trial: Trial) -> Trial:
        """Tries one server more and one fewer in each interval."""
        candidate = trial.candidate
        if trial.attendance is None or trial.is_exact or self._is_down_to_luck(trial):
            return trial
        crew = int(np.argmax([own.counts.mean() for own in candidate.crews]))
        counts = candidate.crews[crew].counts
        if len(counts) == 1:
            others = (counts + step for step in (1, -1) if counts[0] + step >= 1)
            return self._best_of(trial, (candidate.with_counts(own, crew) for own in others))
        return adjusted(trial, crew, self.replay)

    def _is_down_to_luck(self, trial: Trial) -> bool:
        """Whether the replay is as near to the log as to another replay, with other draws."""
        again = Replayer(self.replay.jobs, seed=1)(trial.candidate)
        return trial.mismatch.total < 1.2 * self.replay.mismatch(trial.waits, again).total

    def _with_speeds(self, trial: Trial, speeds: Floats) -> Trial:
        """A replay of the jobs' own times gains nothing by them, so it need only be no worse."""
        usual, jobs = trial.candidate, self.replay.jobs
        crews = skills.split_by_speed(usual.crews, self.jobs, speeds)
        if len({crew.speed for crew in crews}) < 2 or len(crews) > skills.MOST_CREWS:
            return trial
        if usual.by_day is not None or (usual.counts.size > 1 and trial.mismatch.by_job > LOOSE):
            return trial  # who is there varies too much for each crew to have a timetable
        level = tuple(replace(crew, speed=1.0) for crew in crews)
        split = simplest(
            own for away in (PAUSE, BREAK) for own in self._counted(usual.ring, level, away, usual)
        )
        if trial.beats(split):
            return trial
        pairs = zip(split.candidate.crews, crews, strict=True)
        candidate = replace(
            split.candidate, crews=tuple(replace(a, speed=b.speed) for a, b in pairs)
        )
        crew = np.full(len(jobs), -1)
        for number, own in enumerate(crews):
            crew[np.isin(jobs.server, own.members)] = number  # type: ignore[arg-type]
        pace = np.array([*(own.speed for own in crews), 1.0])[crew]
        replay = Replayer(replace(jobs, service=jobs.service * pace))

        def misplaced(pick: str) -> float:
            taken = replay(replace(candidate, pick=pick)).crew
            assert taken is not None
            return float(
                np.abs(
                    np.bincount(taken + 1, minlength=len(crews) + 1)
                    - np.bincount(crew + 1, minlength=len(crews) + 1)
                )[1:].sum()
            )

        pick = min(("first", "longest_idle", "random"), key=misplaced)
        return replace(split, candidate=replace(candidate, pick=pick))

    def _coping(self, trial: Trial) -> Trial:
        """Adds servers until they can do the work that the log's did, if it kept up with it."""
        jobs, grid, candidate = self.all_jobs, self.jobs.grid, trial.candidate
        if trial.attendance is None or trial.is_exact or not jobs.served.all():
            return trial
        if np.mean(jobs.left > grid.edges[-1, -1]) > 0.02:
            return trial
        each = jobs.mean_service + (0 if candidate.pause is None else candidate.pause.mean())
        while np.sum(candidate.counts * grid.exposure) <= len(jobs) * each:
            counts = candidate.crews[-1].counts
            is_open = candidate.counts > 0
            candidate = candidate.with_counts(counts + (is_open if len(counts) > 1 else 1), -1)
        return trial if candidate is trial.candidate else self._try(candidate, trial.attendance)


def _fixed_and_timed(trials: list[Trial]) -> list[Trial]:
    """The best with fixed numbers, and the best with a timetable, which may gain by adjusting."""
    kinds = (
        [own for own in trials if (own.candidate.counts.size > 1) == is_timed]
        for is_timed in (False, True)
    )
    return [simplest(own) for own in kinds if own]


def _longer(seen: Floats | None, logged: Floats | None) -> Floats | None:
    """A server's gaps hold its wrap-up, and replace it only if they hold more."""
    if seen is None or logged is None:
        return logged if seen is None else seen
    return seen if seen.mean() > (1 + 2 * GAIN) * logged.mean() else logged
