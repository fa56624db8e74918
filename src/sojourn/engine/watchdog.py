"""Notices a run that will never end, or that has outgrown its limits, and says why."""

from __future__ import annotations

import math

from sojourn.engine.deadlock import check_for_deadlock
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.system import SystemState, zero_time_loop
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.outlook import Outlook
from sojourn.engine.prospects import may_resume
from sojourn.errors import KeyPath, NoAnswerError, listing, plain
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.rules import Rule
from sojourn.vocabulary import ModelTime, Sentence

MOST_EVENTS_AT_ONE_TIME = 5_000_000  # besides 20 for each job alive
MOST_EVENTS_WITHOUT_PROGRESS = 100_000_000
MOST_EVENTS_WITHOUT_JOBS = 200_000
MOST_EVENTS_WHILE_RESTARTING = 500_000  # without progress, and besides 20 for each job alive
MANY_RESTARTS = 100  # of one job in one visit


class Watchdog:
    """The event loop's slow questions, and the errors that answer them."""

    def __init__(
        self,
        system: SystemState,
        places: list[Place],
        pools: list[Pool],
        scale: float,
        outlook: Outlook,
    ) -> None:
        self.system = system
        self.places = places
        self.pools = pools
        self.scale = scale
        self.outlook = outlook
        self.next_deadlock_check = 1
        self.clock, self.clock_moved = 0.0, 0
        self.progress, self.progress_moved = 0.0, 0

    def jobs_may_resume(self) -> bool:
        """Whether a shift, a repair, a return or a control could yet move a job."""
        self.outlook.jobs_may_move = False
        self.outlook.note_repairs()
        return any(may_resume(place, self.outlook) for place in self.places)

    def check_for_deadlock(self) -> None:
        """Raises if any jobs can never move again."""
        self.outlook.note_repairs()
        is_moving = self.system.calendar.size > self.system.background or self.system.transit.size
        self.outlook.jobs_may_move = bool(self.outlook.levels) and bool(
            is_moving or self.jobs_may_resume()
        )
        check_for_deadlock(self.system, self.places, self.pools, self.scale, self.outlook)

    def check(self, progress: float, jobless_events: int) -> None:
        """Called every so many events. It raises if the run is stuck, or is getting nowhere."""
        now, events = self.system.now, self.system.events
        if events >= self.next_deadlock_check:
            # A deadlock lasts, so looking seldom loses nothing.
            self.next_deadlock_check = 2 * events
            self.check_for_deadlock()
        if now != self.clock:
            self.clock, self.clock_moved = now, events
        elif events - self.clock_moved > MOST_EVENTS_AT_ONE_TIME + 20 * len(self.system.jobs):
            active = [place.name for place in self.places if place.census.last_change == now]
            raise zero_time_loop(listing(active or [place.name for place in self.places]))
        if progress != self.progress:
            self.progress, self.progress_moved = progress, events
        if (
            events - self.progress_moved > MOST_EVENTS_WITHOUT_PROGRESS
            or jobless_events > MOST_EVENTS_WITHOUT_JOBS
        ):
            raise self.standstill()
        if events - self.progress_moved > MOST_EVENTS_WHILE_RESTARTING + 20 * len(self.system.jobs):
            self.check_for_restarts()

    def check_for_restarts(self, arrived_by: float = math.inf) -> None:
        """For a run so long that a job which is still restarting may be given up."""
        jobs = [
            job
            for job in self.system.jobs
            if job.alive and job.present and job.arrived <= arrived_by
        ]
        for own in jobs:
            if own.terms.setup is not None and own.spoilt_setups >= MANY_RESTARTS:
                raise NoAnswerError(
                    Sentence(
                        "a job at {} never finishes: its set-up has been interrupted {:,} times "
                        "in a row by time {}, and starts again each time. Shorten the set-up, or "
                        "leave it longer between interruptions.",
                        own.terms.place.name,
                        own.spoilt_setups,
                        ModelTime(self.system.now / self.scale),
                    )
                )
        job = max(jobs, key=Job.times_restarted, default=None)
        if job is not None and job.target is None and job.times_restarted() >= MANY_RESTARTS:
            needs = Sentence(", of {},", ModelTime(job.work / self.scale)) if job.work > 0 else ""
            raise NoAnswerError(
                Sentence(
                    "a job at {} never finishes: its service{} has been interrupted and had to "
                    "restart {:,} times by time {}. Let interrupted jobs resume, or leave them "
                    "longer between interruptions.",
                    job.terms.place.name,
                    needs,
                    job.times_restarted(),
                    ModelTime(self.system.now / self.scale),
                )
            )

    def standstill(self) -> NoAnswerError:
        """The error for a run that gets no nearer its end, unless it has a clearer cause."""
        self.check_for_deadlock()
        self.check_for_restarts()
        crowded = listing(
            [place.name for place in self.places if place.census.count] or ["the stations"]
        )
        jobs = (job for job in self.system.jobs if job.alive and job.timeout is not None)
        retries = any(job.timeout.position >= 0 for job in jobs)
        cure = "Limit their retries with job.visits" if retries else "Give them a way to move on"
        return NoAnswerError(
            Sentence(
                "the run is getting no nearer its end: by time {}, jobs at {} have long been "
                "unable to start, finish or leave. {}, or give the run an until.",
                ModelTime(self.system.now / self.scale),
                crowded,
                cure,
            )
        )

    def check_times_of(self, rule: Rule, shortest: float) -> None:
        """Raises if all the times that the rule has given, wherever it stands, are so short."""
        own = (each for each in self.system.timed_rules if each.rule.path == rule.path)
        longest = max(each.longest for each in own)
        # The difference of two equal readings of the clock may not be quite 0.
        if rule.term is None:
            reads_clock = id(rule.function) in self.outlook.view._clock_readers
        else:
            reads_clock = bool(rule.reads & (Reads.CLOCK | Reads.AGE | Reads.WAITED))
        is_residue = reads_clock and longest <= self.system.now * 1e-14
        if longest < shortest and not is_residue and rule.path[-1] != "target_wait":
            raise self.lost_in_rounding(longest, rule.path)

    def lost_in_rounding(self, longest: float, path: KeyPath) -> NoAnswerError:
        """For times that are so tiny beside the clock that adding them to it changes nothing."""
        return NoAnswerError(
            f"its times, of up to {plain(longest / self.scale, 2)}, are too short to "
            f"measure on a clock that has reached {plain(self.system.now / self.scale, 3)}. "
            "Make them 0, or let the run end sooner.",
            path,
        )

    def overflow(self) -> NoAnswerError:
        """The error for a run that has reached `max_jobs`."""
        fullest = max(self.places, key=lambda place: place.occupied)
        orphans = sum(job.is_orphan for job in self.system.jobs)
        left = (
            Sentence(" Of all those, {:,} are work left by jobs that timed out.", orphans)
            if orphans
            else ""
        )
        return NoAnswerError(
            Sentence(
                "{:,} jobs are alive at time {}, which is the limit, and {:,} of them are at {}: "
                "they come faster than they leave. Add servers or a capacity there, shorten the "
                "run, or raise run.max_jobs.",
                self.system.max_jobs,
                ModelTime(self.system.now / self.scale),
                fullest.occupied,
                fullest.name,
                at=fullest.name,
            )
            + left
        )
