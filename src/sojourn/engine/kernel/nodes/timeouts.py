"""The limit on a job's stay at a node, and the service that is wasted if it runs out."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, cast
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Waste
from sojourn.engine.kernel.nodes.holdings import release_units
from sojourn.engine.kernel.nodes.pools import Share


class TimeoutDoor(Destination):
    """A visit's `timeout`, from a stream or a rule. Jobs arrive through it, and then `inner`."""

    def __init__(
        self,
        inner: Destination,
        system: SystemState,
        stream: RandomStream | None,
        rule: RuleEvaluator | None,
        stops_work: bool,
    ) -> None:
        Destination.__init__(self, inner.name)
        self.inner = inner
        self.system = system
        self.stream = stream
        self.rule = rule
        self.stops_work = stops_work
        self.backlog: Any = None  # the door of the station's backlog, if it has one

    def offer(self, job: Job) -> None:
        """Draws for every job offered, so that scenarios stay paired."""
        if job.timeout is None:
            job.timeout = TimeoutTimer(job, self.system)
        if self.stream is not None:
            job.timeout.length = self.stream.next()

    def is_too_late(self, job: Job) -> bool:
        """Whether a job that has been offered would time out as it arrives, with no work left."""
        return self.stops_work and self.rule is not None and self.rule.ticks_left(job) < 0

    def start(self, job: Job) -> None:
        """Sets the timer of a job that is arriving."""
        timer = job.timeout
        if self.rule is not None:
            timer.length = self.rule.ticks_left(job)
        timer.step = job.step
        timer.leader = timer.server = None
        if timer.spells:
            del timer.spells[:]
        timer.set(self.system.now)

    def arrive(self, job: Job) -> None:
        self.start(job)
        job.target_wait = job.terms.target_wait
        if job.timeout.length < 0 and self.stops_work:
            # It is too late already, so it must take no server and displace nobody.
            place: Any = job.terms.place
            place.admit(job)
            if self.backlog is not None:
                self.backlog.backdate(job)
            place.time_out(job)
        else:
            self.inner.arrive(job)


class ServiceSpell:
    """Service that a job was given evenly over a stretch of time, and whose waste it would be."""

    def __init__(self, of_class: Waste, of_team: Waste, start: float) -> None:
        self.of_class = of_class
        self.of_team = of_team
        self.start = self.end = start
        self.amount = 0.0


class TimeoutTimer(KernelEvent):
    """The moment at which a job is given up. It stays with the job's object from visit to visit."""

    def __init__(self, job: Job, system: SystemState) -> None:
        self.job = job
        self.system = system
        self.length = 0.0
        self.step = -1  # as it arrived, since a blocked job has been routed already
        # Once it has started: the first job of its batch, or itself, and their latest server.
        self.leader: Any = None
        self.server: Any = None
        self.spells: list[ServiceSpell] = []

    def set(self, arrived: float) -> None:
        """Schedules it afresh, for a job that arrived at this time."""
        system = self.system
        system.cancel(self)
        if self.length < INFINITY:
            system.patience_order += 1
            self.order = system.patience_order
            system.calendar.push(self, max(arrived + self.length, system.now))

    def server_in_use(self) -> Any:
        """The one that has the job now, if any."""
        server = self.server
        has_it = server is not None and (self.job.target is not None or server.job is self.leader)
        return server if has_it else None

    def credit(self, of_class: Waste, of_team: Waste, start: float, amount: float) -> None:
        """Notes service that the job has had from `start` until now.

        Spells within a period merge, so that many turns take no more memory than one.
        """
        spell = None
        index = len(self.spells) - 1
        while spell is None and index >= 0:
            earlier = cast(ServiceSpell, self.spells[index])
            if not of_team.is_in_latest_period(earlier.start):
                break
            if earlier.of_class is of_class and earlier.of_team is of_team:
                spell = earlier
            index -= 1
        if spell is None:
            spell = ServiceSpell(of_class, of_team, start)
            self.spells.append(spell)
        spell.end = self.system.now
        spell.amount += amount

    def write_off(self) -> None:
        """Books all the service that the job has had as wasted."""
        for spell in self.spells:
            spell.of_class.add(spell.start, spell.end, spell.amount)
            spell.of_team.add(spell.start, spell.end, spell.amount)
        del self.spells[:]

    def fire(self) -> None:
        job = self.job
        place: Any = job.terms.place
        if job.terms.timeout.stops_work or job.target is not None:
            place.evict(job)
        else:
            leave_work_behind(place, job)


def count_as_late(job: Job) -> None:
    """For a visit that is cut short. If the job is then lost, it is late in the system too."""
    job.tally.response_judged += job.terms.target_response >= 0
    whole: Job | None = job
    while whole is not None:
        whole.cut_short = whole.number
        whole = None if whole.family is None else whole.family.whole


def count_timeout(job: Job) -> None:
    """Tallies the visit, and the service that it has had."""
    job.tally.timed_out += 1.0
    count_as_late(job)
    job.timeout.write_off()


def leave_work_behind(place: Any, job: Job) -> None:
    """A job whose time is up follows `on_timeout`, and the node doesn't notice."""
    system = place.system
    if system.recording:
        system.record("timeout", place, job, job.timeout.server_in_use(), "continue")
    place.note_unserved(job)
    place.orphan(job)
    count_timeout(job)
    heir = system.carry_on(job)
    if heir.holdings is not None:
        # Its lane may be for jobs that have their units, so it must go on needing none.
        job.holdings = [Share(share.pool, 0.0, share.station) for share in heir.holdings]
    if heir.terms.release is not None:
        release_units(heir)
    system.deliver(heir, heir.terms.on_timeout.target_for(heir), None)
