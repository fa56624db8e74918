"""What every node does with a job: make room, admit it, let it wait or give up, and send it on."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Destination, Job, Router, Terms
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, rarely
from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Census
from sojourn.engine.kernel.nodes.blocking import BlockedEntry, Unblocker
from sojourn.engine.kernel.nodes.holdings import acquire_units, release_units
from sojourn.engine.kernel.nodes.timeouts import count_as_late, count_timeout
from sojourn.errors import InputError
from sojourn.vocabulary import Sentence


class Place(Destination):
    """A source, a station or a join: anywhere that a job can stay."""

    def __init__(self, name: str, group: str, system: SystemState, census: Census) -> None:
        Destination.__init__(self, name)
        self.group = group  # the name that its copies share
        self.system = system
        self.census = census
        self.by_class: list[Any] = []
        self.by_step: dict[tuple[int, int], Terms] = {}
        self.usual_class = -1
        self.usual_terms: Terms = None  # type: ignore[assignment]
        self.most_room = INFINITY  # the largest capacity that any class has here
        self.is_watched = False  # whether it is a closed class's reference, or has an observer
        self.waiting = 0
        self.undecided = 0  # of those waiting, the ones that may yet balk, and so are not admitted
        self.unblocker: Any = None
        self.signal: Any = None  # where a rule is asked again whenever its counts change
        self.presences: list[Any] = []  # by class, in a model with rules
        self.admission: Any = None  # where it can be full, under the default `ties`
        self.contest: Any = None  # where a job that finds it full may displace another

    def touch(self) -> None:
        """Says that something which rules can read of it has changed."""
        if rarely(self.signal is not None):
            self.signal.notice()

    def add_terms(self, terms: Terms, step: int) -> None:
        """For the terms' class at this step of its route, or with -1 at any other time."""
        if step >= 0:
            self.by_step[terms.job_class.index, step] = terms
            return
        self.by_class[terms.job_class.index] = terms
        if self.usual_class < 0:
            self.usual_class = terms.job_class.index
            self.usual_terms = terms

    def block_when_full(self) -> None:
        """Makes it hold jobs back at their senders, in place of dropping them."""
        self.may_block = True
        self.unblocker = Unblocker(self)

    def is_usual(self, job: Job) -> bool:
        """Whether the job has the terms that can be found with no look-up."""
        return job.step < 0 and job.class_index == self.usual_class

    def set_terms(self, job: Job) -> None:
        """Gives a job that is offered here the terms for its class and step."""
        if rarely(not self.is_usual(job)):
            job.terms = self.terms_for(job)
        elif job.terms is not self.usual_terms:
            job.terms = self.usual_terms

    def terms_for(self, job: Job) -> Terms:
        """Those of its step, or else of its class. A job with neither is an error."""
        if job.step >= 0 and (job.class_index, job.step) in self.by_step:
            return self.by_step[job.class_index, job.step]
        terms: Terms | None = self.by_class[job.class_index]
        if terms is None:
            job_class = self.system.classes[job.class_index].name or "with no class"
            template = "{} can't serve a job {}. Give it a service time and a server for it."
            raise InputError(Sentence(template, self.name, job_class, at=self.name))
        return terms

    def capacity_for(self, job: Job) -> float:
        """The number of jobs here at which there is no room for this one."""
        if (
            self.by_class[job.class_index] is None
            and (job.class_index, job.step) not in self.by_step
        ):
            return self.most_room  # the job is about to become another class
        return self.terms_for(job).capacity

    def has_room(self, job: Job) -> bool:
        return (job.present and job.terms.place is self) or self.occupied < self.capacity_for(job)

    def detain_for(self, job: Job, router: Router) -> Destination | None:
        if self.admission is None:
            return None
        applicant: Destination | None = self.admission.applicant_for(job, router)
        return applicant

    def blocks(self, job: Job) -> bool:
        if not self.may_block or (job.present and job.terms.place is self):
            return False
        # Room that was freed in this very event is owed to the jobs that were blocked first.
        if self.unblocker.queued:
            return True
        return self.occupied >= (
            self.usual_terms.capacity if self.is_usual(job) else self.terms_for(job).capacity
        )

    def enlist(self, job: Job) -> None:
        if job.hold is None:
            job.hold = BlockedEntry(job)
        self.unblocker.blocked.push(job.hold)
        if rarely(self.contest is not None):
            self.contest.note_blocked(job)

    def delist(self, job: Job) -> None:
        self.unblocker.blocked.remove(job.hold)

    def receive(self, job: Job, origin: Destination | None) -> bool:
        self.set_terms(job)
        # Drawn for every job offered, so that a replayed log stays in step and scenarios stay
        # paired.
        job.work = job.remaining = -1.0 if job.terms.service is None else job.terms.service.next()
        if rarely(not job.terms.is_plain or self.occupied >= job.terms.capacity):
            return self.consider(job, origin)
        self.occupied += 1
        Scheduler.send(self.system, job)
        return True

    def consider(self, job: Job, origin: Destination | None) -> bool:
        """The rest of `receive`, for a job whose terms aren't plain, or that may find no room."""
        if job.terms.patience is not None:
            job.patience = job.terms.patience.next()
        job.priority = job.terms.priority
        if rarely(job.terms.setup is not None):
            job.terms.setup.offer(job)
        if rarely(job.terms.timeout is not None):
            job.terms.timeout.offer(job)
        if rarely(job.terms.rules is not None):
            job.terms.rules.offer(job)
        has_room = self.occupied < job.terms.capacity or (
            origin is self and self.occupied < self.most_room
        )
        if has_room or self.makes_room(job, 0):
            Place.reserve(self, job)
            return True
        return self.keeps_pending(job, origin)

    def keeps_pending(self, job: Job, origin: Destination | None) -> bool:
        """Drops a job that finds no room, unless it may yet get in within this instant."""
        if job.terms.rules is not None and (self.admission is not None or self.contest is not None):
            job.terms.rules.rank(job)  # it may have the right to take a server
        if self.contest is not None and self.contest.detains(job, origin):
            return True
        if self.admission is not None and self.admission.detains(job, origin):
            return True
        self.drop(job)
        return False

    def makes_room(self, job: Job, ahead: int) -> bool:
        """Whether it takes a job beyond its capacity, after so many others."""
        return False

    def reserve(self, job: Job) -> None:
        """Takes a place for the job, whose arrival is then an event of this instant."""
        self.occupied += 1
        if rarely(job.terms.rules is not None):
            job.terms.rules.presence.placed += 1
            self.touch()
        Scheduler.send(self.system, job)

    def note_unserved(self, job: Job) -> None:
        """Tells any rules that the job's visit is ending without service."""
        if job.terms.rules is not None:
            job.served = False
            job.terms.rules.note_end(job)

    def drop(self, job: Job) -> None:
        """Tallies a job for which there is no room. The caller sends it on."""
        terms = job.terms
        terms.account.tally.dropped += 1.0
        terms.account.tally.wait_judged += terms.target_wait >= 0
        if self.system.recording:
            self.system.record("drop", self, job, None, None)
        self.note_unserved(job)

    def has_free_server(self) -> bool:
        """For the user's functions, which ask without a job in hand."""
        return True

    def has_server_for(self, job: Job) -> bool:
        """Whether the job could start at once, in which case it doesn't balk."""
        return self.has_free_server()

    def balks(self, job: Job) -> bool:
        """Lets an arriving job look at the queue, and sends it away if it refuses to join."""
        if not self.is_refused_by(job):
            return False
        self.lose_balker(job)
        return True

    def is_refused_by(self, job: Job) -> bool:
        """Whether an arriving job would balk. It may draw."""
        balking = job.terms.balk
        return not self.has_server_for(job) and bool(balking.refuses(self.waiting - self.undecided))

    def lose_balker(self, job: Job) -> None:
        """Tallies a job that has balked, and has it follow `on_abandon`."""
        terms = job.terms
        terms.account.tally.balked += 1.0
        terms.account.tally.wait_judged += terms.target_wait >= 0
        if self.system.recording:
            self.system.record("balk", self, job, None, None)
        self.note_unserved(job)
        if terms.rules is not None:
            terms.rules.presence.placed -= 1
        if terms.timeout is not None:
            self.system.cancel(job.timeout)
        self.free_place()
        self.system.deliver(job, terms.on_abandon.target_for(job), self)

    def admit(self, job: Job) -> None:
        """Starts a job's visit, and its tallies."""
        if rarely(job.tally is not job.terms.account.tally):
            job.tally = job.terms.account.tally
        job.present = True
        job.started = False
        job.arrived = self.system.now
        job.waited = 0.0
        job.terms.account.admit(job.arrived, job.terms.target_wait)
        Place.touch(self)
        if rarely(self.system.recording):
            self.system.record("arrive", self, job, None, None)

    def wait(self, job: Job) -> None:
        """Starts a spell of waiting. Only the first one tries a job's patience."""
        job.waiting = True
        job.since = self.system.now
        job.terms.account.queue.change(1.0, job.since)
        self.waiting += 1
        if rarely(job.terms.gives_up) and not job.started and job.patience < INFINITY:
            self.start_timer(job)
        if rarely(self.system.recording):
            self.system.record("wait", self, job, None, None)

    def start_timer(self, job: Job) -> None:
        """Schedules the end of a job's patience."""
        if rarely(job.timer is None):
            job.timer = Patience(job)
        self.system.patience_order += 1
        job.timer.order = self.system.patience_order
        self.system.calendar.push(job.timer, job.since + job.patience)

    def stop_waiting(self, job: Job) -> None:
        """Tallies the spell of waiting that ends now."""
        job.waiting = False
        job.waited += self.system.now - job.since
        job.total_wait += self.system.now - job.since
        job.terms.account.queue.change(-1.0, self.system.now)
        self.waiting -= 1
        if rarely(job.timer is not None):
            Scheduler.cancel(self.system, job.timer)

    def begin(self, job: Job) -> None:
        """A job's side of starting service, for the first time or again."""
        if job.waiting:
            self.stop_waiting(job)
        if not job.started:
            job.started = True
            target = job.terms.target_wait
            if rarely(target >= 0) and job.terms.door is not self:
                target = job.target_wait
            job.tally.start(self.system.now, self.system.now - job.arrived, target)
            if rarely(job.terms.acquire is not None and not job.holds_its_units()):
                acquire_units(job)

    def withdraw(self, job: Job) -> None:
        """Takes a waiting job out of its queue."""
        raise NotImplementedError

    def abandon(self, job: Job) -> None:
        """A waiting job gives up, and follows `on_abandon`."""
        self.withdraw(job)
        self.stop_waiting(job)
        if job.is_orphan:
            self.discard(job)
        else:
            job.tally.abandoned += 1.0
            job.tally.abandon_time += job.waited
            if self.system.recording:
                self.system.record("abandon", self, job, None, None)
            self.divert(job, job.terms.on_abandon)

    def divert(self, job: Job, router: Router) -> None:
        """Ends an admitted job's visit without service, and sends it on. It is never blocked."""
        self.note_unserved(job)
        self.remove(job)
        self.system.deliver(job, router.target_for(job), self)

    def displace(self, job: Job, cause: str) -> None:
        """An interrupted job, which is on no server by now, follows `on_interrupt`."""
        if job.is_orphan:
            self.discard(job)
        else:
            job.tally.interrupted += 1.0
            count_as_late(job)
            if self.system.recording:
                self.system.record("displace", self, job, None, cause)
            self.divert(job, job.terms.on_interrupt)

    def evict(self, job: Job) -> None:
        """Takes out a job whose time is up, wherever it is, and calls `time_out`."""
        if job.target is not None:
            self.lift_block(job)
        else:
            self.withdraw(job)
            self.stop_waiting(job)
        self.time_out(job)

    def lift_block(self, job: Job) -> None:
        """Takes a blocked job out of line, and undoes what routing did to its class and step."""
        job.target.delist(job)
        job.target = None
        if job.terms.rules is not None:
            job.terms.rules.presence.blocked -= 1
        job.class_index = job.terms.job_class.index
        job.step = job.timeout.step

    def time_out(self, job: Job) -> None:
        """A job that is in no queue, and on no server, follows `on_timeout`."""
        if self.system.recording:
            self.system.record("timeout", self, job, job.timeout.server, "stop")
        count_timeout(job)
        self.divert(job, job.terms.on_timeout)

    def orphan(self, job: Job) -> None:
        """From now on it is only work, and any service that it gets is wasted."""
        job.is_orphan = True

    def discard(self, job: Job) -> None:
        """Throws away the work that a timed-out job left behind."""
        if self.system.recording:
            self.system.record("discard", self, job, None, None)
        self.remove(job)
        job.is_orphan = False
        self.system.recycle(job)

    def forward(self, job: Job) -> bool:
        """Sends a served job on, unless it is blocked."""
        target = job.terms.router.target_for(job)
        if rarely(job.terms.becomes is not None):
            job.class_index = job.terms.becomes.draw()
        if rarely(target.may_block) and target.blocks(job):
            self.block(job, target)
            return False
        self.leave(job, target)
        return True

    def block(self, job: Job, target: Destination) -> None:
        """Keeps a served job here until its target has room."""
        if rarely(job.terms.rules is not None) and job.target is None:
            job.terms.rules.presence.blocked += 1
            self.touch()
        job.target = target
        target.enlist(job)
        if rarely(self.system.recording):
            self.system.record("block", self, job, None, target.name)

    def unblock(self, job: Job) -> None:
        target = job.target
        job.target = None
        if rarely(job.terms.rules is not None):
            job.terms.rules.presence.blocked -= 1
        self.leave(job, target)

    def leave(self, job: Job, target: Destination) -> None:
        """Tallies a served job, and delivers it."""
        now = self.system.now
        job.terms.account.departures += 1.0
        job.tally.total_wait += job.waited
        job.tally.serve(now, now - job.arrived, job.terms.target_response)
        if rarely(self.system.recording):
            target.record_departure(job, self, self.system)
        if rarely(self.is_watched):
            self.note_leaving(job)
        self.remove(job)
        self.system.deliver(job, target, self)

    def note_leaving(self, job: Job) -> None:
        """Shows a served job to any measures, and ends its cycle if this is its reference."""
        if job.terms.rules is not None:
            job.terms.rules.note_end(job)
        if job.family is None and job.entry_class.reference == self.group:
            self.system.end_cycle(job)

    def remove(self, job: Job) -> None:
        """Ends a job's visit, served or not."""
        job.present = False
        job.terms.account.remove(self.system.now)
        if rarely(not job.terms.is_plain):
            if job.terms.release is not None:
                release_units(job)
            if job.terms.timeout is not None:
                Scheduler.cancel(self.system, job.timeout)
        self.free_place()

    def free_place(self) -> None:
        """Gives up one place, to any job that is blocked on it."""
        if rarely(self.admission is not None):
            self.admission.note_departure()
        self.occupied -= 1
        Place.touch(self)
        if rarely(self.may_block):
            self.wake_unblocker()

    def wake_unblocker(self) -> None:
        """Has blocked jobs move in at the end of this event."""
        if self.unblocker.blocked.size:
            self.system.wake(self.unblocker, self.system.unblocking)

    def complete(self, event: KernelEvent) -> None:
        """The departure event."""
        raise NotImplementedError


class Patience(KernelEvent):
    """The moment at which a waiting job gives up."""

    def __init__(self, job: Job) -> None:
        self.job = job

    def fire(self) -> None:
        place = self.job.terms.place
        place.abandon(self.job)
