"""Jobs, the terms on which a node takes them, and the interfaces through which they move."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, rarely
from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.core.tallies import Account


class Destination:
    """Anywhere that a job can be sent."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.may_block = False
        self.occupied = 0  # jobs here, plus those on their way

    def has_room(self, job: Job) -> bool:
        """Whether it would take the job if it came now."""
        return True

    def detain_for(self, job: Job, router: Router) -> Destination | None:
        """Where to send a job meanwhile, if this is full but may yet take it in this instant."""
        return None

    def record_departure(self, job: Job, origin: Destination, scheduler: Scheduler) -> None:
        """Tells the recorder that a job is leaving `origin` for here."""
        scheduler.record("leave", origin, job, None, self.name)

    def blocks(self, job: Job) -> bool:
        """Whether a job that was sent here now would have to stay where it is."""
        return False

    def enlist(self, job: Job) -> None:
        """Puts a blocked job in line for room here."""
        raise NotImplementedError

    def delist(self, job: Job) -> None:
        """Takes a blocked job out of that line."""
        raise NotImplementedError

    def receive(self, job: Job, origin: Destination | None) -> bool:
        """Takes a job that has left `origin`, unless it has to drop it."""
        raise NotImplementedError

    def arrive(self, job: Job) -> None:
        """The arrival event of a job that it has taken."""
        raise NotImplementedError

    def unblock(self, job: Job) -> None:
        """Lets go of a job that was blocked here."""
        raise NotImplementedError


class Router:
    """On its own it sends every job to one target. Subclasses give none, and choose."""

    def __init__(self, only_target: Any = None) -> None:
        self.only_target = only_target

    def target_for(self, job: Job) -> Destination:
        """Where the job goes. With only one target, that costs no call."""
        if rarely(self.only_target is None):
            return self.choose(job)
        return self.only_target  # type: ignore[no-any-return]

    def choose(self, job: Job) -> Destination:
        """It may draw, and may move the job on along its route."""
        raise NotImplementedError

    def may_keep(self, job: Job) -> bool:
        """Whether choosing again could leave the job where it is: blocked, or routed back."""
        raise NotImplementedError


class Work:
    """A service time that is found only when it is needed."""

    def __init__(self) -> None:
        self.is_rule = False  # a rule is worked out once the job counts as being in service

    def draw(self, job: Job, server: Any) -> float:
        """In ticks. The server is None if the job has none yet, or shares them all."""
        raise NotImplementedError


class DrawnWork(Work):
    """The next value of a stream."""

    def __init__(self, stream: RandomStream) -> None:
        Work.__init__(self)
        self.stream = stream

    def draw(self, job: Job, server: Any) -> float:
        return self.stream.next()


class JobObserver:
    """Something that measures each job as it leaves a node, or the system."""

    def note(self, job: Job) -> None:
        """The job's `served` says how it is leaving."""
        raise NotImplementedError


class PartGroup:
    """The parts of one forked job."""

    def __init__(self, whole: Job) -> None:
        self.whole: Job | None = whole  # None once it has gone on, or been lost

    def part_ended(self, part: Job, lost: bool) -> None:
        """A part has left the system, or been lost, without coming to a join."""
        raise NotImplementedError


class ClassState:
    """A class of job in the system as a whole. A closed class's cycles end at its `reference`."""

    def __init__(self, name: str, index: int, account: Account, reference: str | None) -> None:
        self.name = name
        self.index = index
        self.account = account
        self.target_response = -1.0
        self.reference = reference


class Terms:
    """How one node treats jobs in one role.

    What the model doesn't use is None, or -1 for a target.
    """

    def __init__(
        self, place: Destination, job_class: ClassState, account: Account, priority: float
    ) -> None:
        self.place = place
        self.door = place  # where a job arrives: the place, or what works out its rules first
        self.job_class = job_class
        self.account = account
        self.priority = priority
        self.capacity = INFINITY
        self.target_wait = -1.0
        self.target_response = -1.0
        self.service: Any = None  # drawn when the job is offered
        self.late_service: Any = None  # for a function of the job, and for resampling
        self.patience: Any = None
        self.gives_up = False  # whether it has a patience, from that stream or from a rule
        self.rules: Any = None
        self.is_plain = True  # whether a job needs nothing but `service` as it comes and goes
        self.setup: Any = None
        self.timeout: Any = None
        self.balk: Any = None
        self.uses: Any = None
        self.acquire: Any = None
        self.release: Any = None
        self.router: Any = None
        self.becomes: Any = None
        self.on_drop: Any = None
        self.on_abandon: Any = None
        self.on_timeout: Any = None
        self.on_interrupt: Any = None
        self.sharing: Any = None  # under processor sharing, in place of the lanes
        self.lane: Any = None
        self.holders_lane: Any = None  # for a job that already has the units that it would acquire
        self.resuming_lane: Any = None  # for a job, or a batch, that was interrupted


class Job(KernelEvent):
    """A job is its own arrival event.

    Jobs are recycled, so whoever takes one sets each field before it is read.
    """

    def __init__(self) -> None:
        self.alive = False
        self.number = 0
        self.class_index = 0
        self.step = -1  # of its route: the one that it is at, or heading for
        self.attributes: Any = None
        self.holdings: Any = None
        self.family: Any = None  # set for a part of a forked job
        self.part_label = ""
        self.parts_made: tuple[Any, int] = None, 0
        self.entry_class: Any = None
        self.entry_tally: Any = None
        self.entered = 0.0
        self.total_wait = 0.0  # since it entered
        # Whether a run carries on for it to leave the system, or end its cycle.
        self.awaited = False
        # The visit in progress.
        self.terms: Any = None
        self.tally: Any = None
        self.present = self.waiting = self.started = False
        self.arrived = self.since = self.waited = 0.0
        self.ticket = 0
        self.work = self.remaining = 0.0  # -1 until drawn
        # The count holds only for the visit with that ticket.
        self.restarts = self.restarted_ticket = 0
        self.patience = 0.0
        self.priority = 0.0  # not kept on plain terms
        self.timer: Any = None
        self.lane: Any = None
        self.mate: Any = None  # the next job of its batch
        self.server: Any = None  # while it is blocked, with `target`
        self.target: Any = None
        self.hold: Any = None
        self.is_fresh = False  # at a careful station: whether its work is new, and not yet begun
        self.setup_time = 0.0
        self.spoilt_setups = 0  # in a row, by interruptions
        self.timeout: Any = None
        self.is_orphan = False  # whether it is only the work that a timed-out job left behind
        self.cut_short = 0  # its `number`, once a timeout or `on_interrupt` has ended a visit
        # The rest is kept only in a model with rules.
        self.slots: (
            Any  # its attributes, counts of visits and base variates. NaN until they are set
        )
        self.slot_array: Any = None  # owns their memory
        self.origin: Any = None  # its source
        # As it was offered to this node. Routing changes `class_index` and `step` before it leaves.
        self.visit_class = 0
        self.visit_step = -1
        self.target_wait = self.weight = 0.0
        self.served = True
        self.served_by: Any = None

    def fire(self) -> None:
        self.terms.door.arrive(self)

    def waited_by(self, now: float) -> float:
        """Its waiting so far in this visit."""
        return self.waited + (now - self.since) if self.waiting else self.waited

    def holds_its_units(self) -> bool:
        """One that comes back to a station with what it acquired there needs no more."""
        return self.holdings is not None and bool(self.terms.acquire.is_held_in(self.holdings))

    def would_acquire(self) -> bool:
        """Whether starting its service now would take units that it then keeps."""
        return not self.started and self.terms.acquire is not None and not self.holds_its_units()

    def times_restarted(self) -> int:
        """How often its work has been thrown away in this visit."""
        return self.restarts if self.restarted_ticket == self.ticket else 0
