"""Splitting a served job into any number of parts, each of which is routed on its own.

As with a batch, parts that find a station full are blocked one by one, and the whole stays where it
is until the last has left.
"""

from __future__ import annotations

from typing import Any

from sojourn import limits
from sojourn.engine.kernel.core.jobs import Destination, Job, Router, Terms
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.nodes.forks import ForkedParts, Gathering, descend
from sojourn.engine.kernel.nodes.places import Place
from sojourn.errors import plain


class SplitParts(ForkedParts):
    """The parts of one split job."""

    def __init__(self, whole: Job, gathering: Gathering, count: int) -> None:
        ForkedParts.__init__(self, whole, gathering, count)
        self.held: dict[Job, None] = {}  # those that are blocked


class SplitOutlet(Place):
    """Where blocked parts stand. They take no room and count nowhere, since their whole does."""

    def block(self, job: Job, target: Destination) -> None:
        parts: SplitParts = job.family
        parts.held[job] = None
        job.present = True
        job.tally = self.system.unmeasured
        job.terms = self.usual_terms
        job.target = target
        target.enlist(job)

    def unblock(self, job: Job) -> None:
        parts: SplitParts = job.family
        whole: Any = parts.whole
        target = self.let_go(job)
        parts.send(job, target, whole.terms.place)
        if not parts.held:
            whole.terms.place.unblock(whole)

    def let_go(self, part: Job) -> Destination:
        """Returns where the part was bound."""
        parts: SplitParts = part.family
        del parts.held[part]
        target: Destination = part.target
        part.target = None
        part.present = False
        return target


class SplitEnd(Destination):
    """Where the whole goes, under the name of its parts' targets: to its join, if it has one."""

    def __init__(self, name: str, terms: Terms, system: SystemState) -> None:
        Destination.__init__(self, name)
        self.may_block = True
        self.system = system
        self.leaving: dict[Job, SplitParts] = {}  # each whole that has been split, but not yet left
        sender: Any = terms.place
        self.outlet = SplitOutlet(
            f"the split at {sender.name}", sender.group, system, sender.census
        )
        self.outlet.usual_terms = Terms(self.outlet, terms.job_class, terms.account, terms.priority)

    def blocks(self, job: Job) -> bool:
        parts = self.leaving[job]
        return len(parts.held) > 0

    def enlist(self, job: Job) -> None:
        """Its blocked parts stand in line for it."""

    def delist(self, job: Job) -> None:
        """The whole has been given up on. Its blocked parts go with it, and the rest are late."""
        parts = self.leaving.pop(job)
        parts.is_decided = True
        parts.whole = None
        for part in list(parts.held):
            part.target.delist(part)
            self.outlet.let_go(part)
            if self.system.recording:
                self.system.record("withdrawn", job.terms.place, part, None, None)
            self.system.recycle(part)

    def receive(self, job: Job, origin: Destination | None) -> bool:
        descend(self.system, self.name)
        parts = self.leaving.pop(job)
        parts.set_out(job)
        self.system.nesting -= 1
        return True


class Splitting(Router):
    """Makes a job's parts and sends them by `router`."""

    def __init__(self, router: Router, end: SplitEnd, gathering: Gathering) -> None:
        Router.__init__(self)
        self.router = router
        self.end = end
        self.system = self.end.system
        self.gathering = gathering
        self.count = 0
        self.rule: Any = None  # in place of the count
        self.becomes: Any = None

    def choose(self, job: Job) -> Destination:
        count = self.count if self.rule is None else self.count_for(job)
        if self.becomes is not None:
            job.class_index = self.becomes.draw()
        family = SplitParts(job, self.gathering, count)
        self.end.leaving[job] = family
        parts = family.make_parts(job)
        if self.system.recording:
            self.system.record("fork", job.terms.place, job, None, parts)
        for part in parts:
            self.route(part, job, family)
        return self.end

    def count_for(self, job: Job) -> int:
        """The rule's value, which must be a number of parts."""
        number = self.rule.finite(job, job.served_by, None)
        whole = float(round(number))
        if abs(number - whole) > 1e-9 or not 0 <= whole <= limits.SPLIT_PARTS:
            cure = f"a whole number from 0 to {limits.SPLIT_PARTS:,}. ceil(...) rounds up."
            raise self.rule.refusal(f"it gave {plain(number)}, but it must be {cure}", job)
        return int(whole)

    def route(self, part: Job, whole: Job, family: SplitParts) -> None:
        """To rules, the part has had the visit that the whole is ending."""
        part.terms = whole.terms
        part.served_by = whole.served_by
        part.waited = whole.waited
        part.served = True
        target = self.router.target_for(part)
        if target.may_block and target.blocks(part):
            if self.system.recording:
                self.system.record("hold", whole.terms.place, part, None, target.name)
            self.end.outlet.block(part, target)
        else:
            family.send(part, target, whole.terms.place)
