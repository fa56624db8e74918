"""What rules add to a visit: its draws, its own priority and times, and where the job goes next."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.evaluators import RuleEvaluator, Setter, is_less
from sojourn.engine.kernel.core.jobs import Destination, Job, Router, Terms, Work
from sojourn.engine.kernel.core.primitives import cast, rarely
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.rules.gauges import Presence
from sojourn.errors import plain


class JobDraw:
    """A base variate that a job carries in a slot until its rule is worked out. They are linked."""

    def __init__(self, stream: RandomStream, slot: int, following: JobDraw | None) -> None:
        self.following: Any = following
        self.stream = stream
        self.slot = slot

    def give(self, job: Job) -> None:
        """Draws this one and all that follow."""
        job.slots[self.slot] = self.stream.next()
        if rarely(self.following is not None):
            self.following.give_rest(job)

    def give_rest(self, job: Job) -> None:
        """The same in a loop, since there may be thousands."""
        draw: JobDraw | None = self
        while draw is not None:
            job.slots[draw.slot] = draw.stream.next()
            draw = draw.following


class VisitRules:
    """Every `Terms` has one in a model with rules or functions. What it doesn't use is None."""

    def __init__(self, system: SystemState, presence: Presence) -> None:
        self.system = system
        self.presence = presence
        self.draws: Any = None  # the first of them
        self.visits_slot = -1
        self.priority: Any = None
        self.patience: Any = None
        self.target_wait: Any = None
        self.weight: Any = None  # under ps
        self.service: Any = None  # where the queue is sorted by it
        self.remembers = False  # whether a rule here reads `previous`
        self.knows_servers = False  # whether one reads the server after the service has started
        self.observer: Any = None
        self.last_door: Any = None  # where a job arrives once it has been greeted

    def offer(self, job: Job) -> None:
        """Begins a visit, even one that ends at once for lack of room.

        Every job offered takes the same draws, so that scenarios stay paired.
        """
        job.visit_class = job.class_index
        job.visit_step = job.step
        job.waited = 0.0
        job.served = True
        job.priority = job.terms.priority
        if rarely(job.served_by is not None):
            job.served_by = None
        if rarely(self.visits_slot >= 0):
            before = job.slots[self.visits_slot]
            job.slots[self.visits_slot] = before + 1.0 if before > 0 else 1.0
        if rarely(self.draws is not None):
            self.draws.give(job)

    def visits_of(self, job: Job) -> float:
        """How often the job has been offered here, or 0 if nothing here reads that."""
        return job.slots[self.visits_slot] if self.visits_slot >= 0 else 0.0

    def rank(self, job: Job) -> None:
        """Works out the job's priority, if a rule gives it."""
        if self.priority is not None:
            job.priority = self.priority.finite(job, None, None)

    def greet(self, job: Job) -> None:
        """Works out what is settled on arrival. The job counts in `jobs`, and nowhere else."""
        self.rank(job)
        if self.patience is not None:
            job.patience = self.patience.ticks_or_endless(job, None, None)
        if self.target_wait is None:
            job.target_wait = job.terms.target_wait
        else:
            job.target_wait = self.target_wait.ticks_or_endless(job, None, None)
        if self.weight is not None:
            self.weigh(job)
        if self.service is not None:
            job.work = job.remaining = self.service.draw(job, None)

    def weigh(self, job: Job) -> None:
        """Works out what the job's share of the servers is in proportion to."""
        job.weight = self.weight.finite(job, None, None)
        if not job.weight > 1e-100:
            cure = "Keep it from falling so low, as in max(0.001, ...)."
            cause = f"it gave {plain(job.weight)}, but a weight must be above 0. {cure}"
            raise self.weight.refusal(cause, job)

    def note_start(self, job: Job, server: Any) -> None:
        """Links a job and its mates to their server, once their service has been worked out."""
        if rarely(self.remembers):
            if server.previous is None:
                server.previous = self.system.spare_record()
            self.system.copy_job(job, server.previous)
        if rarely(self.knows_servers):
            self.link_mates(job, server)

    def link_mates(self, job: Job, server: Any) -> None:
        """Gives each job of a batch its server."""
        while job is not None:
            job.served_by = server
            job = job.mate

    def note_end(self, job: Job) -> None:
        """The job is leaving in some way, and is yet to be counted out."""
        if self.observer is not None:
            self.observer.note(job)


class Greeter(Destination):
    """The door of terms whose rules have something to work out on arrival."""

    def arrive(self, job: Job) -> None:
        job.terms.rules.greet(job)
        job.terms.rules.last_door.arrive(job)


class RuleWork(Work):
    """A service time that a rule or a function gives. To resample, it has `redraws`."""

    def __init__(self, evaluator: RuleEvaluator, redraws: JobDraw | None) -> None:
        Work.__init__(self)
        self.is_rule = evaluator.rule.term is not None
        self.evaluator = evaluator
        self.redraws: Any = redraws

    def draw(self, job: Job, server: Any) -> float:
        if rarely(self.redraws is not None) and job.present and job.restarted_ticket == job.ticket:
            self.redraws.give(job)
        return self.evaluator.ticks(job, server, None)


class Assigning(Router):
    """Makes a node's assignments, in order, before it routes a served job."""

    def __init__(self, setters: list[Setter], router: Router) -> None:
        Router.__init__(self)
        self.setters = setters
        self.router = router

    def choose(self, job: Job) -> Destination:
        return Assigning.assign_and_route(self, job)

    def assign_and_route(self, job: Job) -> Destination:
        """All of `choose`, in a form that a subclass can inline."""
        for index in range(len(self.setters)):
            cast(Setter, self.setters[index]).run(job, job.served_by)
        return self.router.target_for(job)


class Sending(Assigning):
    """The same at a source, which offers itself each job only as it sends it."""

    def __init__(self, setters: list[Setter], router: Router, terms: Terms) -> None:
        Assigning.__init__(self, setters, router)
        self.terms = terms
        self.system: SystemState = self.terms.rules.system

    def choose(self, job: Job) -> Destination:
        if job.terms is not self.terms:
            job.terms = self.terms
        if rarely(job.origin is not self.terms.place):
            job.origin = self.terms.place
        self.system.clear_slots(job)
        self.system.show_attributes(job)
        self.terms.rules.offer(job)
        return Assigning.assign_and_route(self, job)


class ByCondition(Router):
    """One item of a list of conditions, and the rest of the list. The last has no condition."""

    def __init__(
        self, condition: RuleEvaluator | None, router: Router, becomes: Any, otherwise: Any
    ) -> None:
        Router.__init__(self)
        self.condition = condition
        self.router = router
        self.becomes = becomes
        self.otherwise: ByCondition = otherwise

    def choose(self, job: Job) -> Destination:
        if self.takes(job):
            return self.follow(job)
        item = self.otherwise
        while not item.takes(job):
            item = item.otherwise
        return item.follow(job)

    def takes(self, job: Job) -> bool:
        """Whether its condition holds."""
        return self.condition is None or self.condition.holds(job, job.served_by, None)

    def follow(self, job: Job) -> Destination:
        """The target is chosen for the class that the job has had so far."""
        target = self.router.target_for(job)
        if rarely(self.becomes is not None):
            job.class_index = self.becomes.draw()
        return target


class ToLeast(Router):
    """The target at which a rule is least. Ties go to the first listed."""

    def __init__(self, targets: list[Destination], ranking: RuleEvaluator) -> None:
        Router.__init__(self)
        self.targets = targets
        self.ranking = ranking

    def choose(self, job: Job) -> Destination:
        best, least = 0, 0.0
        for index in range(len(self.targets)):
            rank = self.ranking.value(job, None, cast(Destination, self.targets[index]))
            if index == 0 or is_less(rank, least):
                best, least = index, rank
        return cast(Destination, self.targets[best])
