"""Splitting a job into parts, and putting it together again.

Meanwhile the whole job waits at its join.
"""

from __future__ import annotations

import math
from numbers import Real
from typing import Any

from sojourn.engine.kernel.core.jobs import Destination, Job, PartGroup
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.core.system import SystemState, zero_time_loop
from sojourn.engine.kernel.nodes.blocking import BlockedEntry
from sojourn.engine.kernel.nodes.holdings import release_units
from sojourn.engine.kernel.nodes.places import Place


def descend(system: SystemState, name: str) -> None:
    """Forks and joins pass jobs on within one event, so a loop of them would overflow the stack."""
    system.nesting += 1
    if system.nesting > 100:
        raise zero_time_loop(name)


def next_part_label(whole: Job) -> str:
    """A job that forks again numbers on, since a late part of its first fork may still be about."""
    label = whole.part_label if whole.family is not None else ""
    owner, made = whole.parts_made
    # Else the count is from before it was recycled.
    made = made + 1 if owner == (whole.number, label) else 1
    whole.parts_made = (whole.number, label), made
    return f"{label}.{made}"


def attribute_number(job: Job, name: str, slot: int) -> float:
    """From its slot, or with -1 from the job's dict. NaN if the job has no number by that name."""
    if slot >= 0:
        number: float = job.slots[slot]
        return number
    kept = (job.attributes or {}).get(name)
    return float(kept) if isinstance(kept, Real) else math.nan


class JoinNode(Place):
    """Holds each forked job until enough of its parts have come. Others pass straight through."""

    def take_in(self, job: Job) -> None:
        """There is room for any number, so the job is admitted at once."""
        self.offer(job)
        self.let_in(job)

    def offer(self, job: Job) -> None:
        """Begins the job's visit."""
        self.set_terms(job)
        if job.terms.rules is not None:
            job.terms.rules.offer(job)

    def let_in(self, job: Job) -> None:
        """Coming to a join is no event of its own."""
        self.occupied += 1
        if job.terms.rules is not None:
            job.terms.rules.presence.placed += 1
        self.admit(job)

    def receive(self, job: Job, origin: Destination | None) -> bool:
        descend(self.system, self.name)
        if job.family is None:
            self.take_in(job)
            self.forward(job)
        else:
            parts = job.family
            parts.part_came(job)
        self.system.nesting -= 1
        return True


class Gathering:
    """What becomes of the parts that one fork or split makes. A `needs` of 0 stands for all.

    Loose parts may be assembled with those of other jobs. So they are jobs of their own, which
    take the place of their whole in the system.
    """

    def __init__(self, system: SystemState, join: Any, needs: int, is_loose: bool) -> None:
        self.system = system
        self.join = join
        self.needs = needs
        self.is_loose = is_loose


class ForkedParts(PartGroup):
    """With no join, the job is done when all its parts have left, and lost if any is."""

    def __init__(self, whole: Job, gathering: Gathering, count: int) -> None:
        PartGroup.__init__(self, whole)
        own = cast(Gathering, gathering)
        self.system = own.system
        self.join = own.join
        self.is_loose = own.is_loose and count > 0
        self.needed = own.needs or count
        self.outstanding = count
        self.is_decided = not self.is_open()  # whether a part that comes from now on is late
        self.has_set_out = False  # whether the whole has left the node that made the parts
        self.at_fork: Any = None  # the values that `assign` may change, if there are any
        if self.system.assigned:
            self.note_values(whole)

    def make_parts(self, whole: Job) -> list[Job]:
        """All before any is sent, because the whole may move on, or end, as soon as one is."""
        system = self.system
        parts = []
        for _ in range(self.outstanding):
            part = system.new_job(whole.class_index)
            part.family = self
            part.step = whole.step
            part.entry_class = whole.entry_class
            part.entry_tally = system.unmeasured
            system.copy_job(whole, part)
            if self.is_loose:
                system.numbered += 1
                part.number = system.numbered
                part.part_label = ""
            elif system.open_to_view:
                part.part_label = next_part_label(whole)
            parts.append(part)
        return parts

    def send(self, part: Job, target: Destination, origin: Destination | None) -> None:
        """Delivers a part that has been routed."""
        if self.is_loose:
            self.detach(part, self.whole)
        self.system.deliver(part, target, origin)

    def detach(self, part: Job, whole: Any) -> None:
        """Counts a part as having entered with its whole. The first takes the whole's units."""
        part.family = None
        part.entry_tally = whole.entry_tally
        part.awaited = whole.awaited
        part.entry_tally.arrivals += 1.0
        part.entry_class.account.jobs.change(1.0, self.system.now)
        if whole.present and whole.terms.release is not None:
            release_units(whole)
        take_over_units(part, whole)
        if self.system.recording:
            self.system.record("detach", None, part, None, None)

    def dissolve(self, whole: Job) -> None:
        """Takes back the arrival of a whole whose parts now count in its place."""
        self.whole = None
        whole.entry_tally.arrivals -= 1.0
        whole.entry_class.account.jobs.change(-1.0, self.system.now)
        if self.system.recording:
            self.system.record("dissolve", None, whole, None, None)
        self.system.recycle(whole)

    def set_out(self, whole: Job) -> None:
        """The whole has left its node. Its parts may have decided its fate already."""
        self.has_set_out = True
        if self.join is not None:
            self.join.take_in(whole)
        if self.is_loose:
            self.dissolve(whole)
        elif self.is_decided:
            self.conclude()

    def note_values(self, whole: Job) -> None:
        """Remembers them, to tell later which ones a part has changed."""
        self.at_fork = {}
        for name, slot in self.system.assigned.items():
            self.at_fork[name] = attribute_number(whole, name, slot)

    def take_changes(self, part: Job) -> None:
        """Gives the whole job each of them that the part has changed. A later part's value wins."""
        whole: Any = self.whole
        if not self.is_decided and self.at_fork is not None:
            for name, slot in self.system.assigned.items():
                number = attribute_number(part, name, slot)
                if number == number and number != self.at_fork[name]:
                    if slot >= 0:
                        whole.slots[slot] = number
                    else:
                        whole.attributes = whole.attributes or {}
                        whole.attributes[name] = number
                    if self.system.recording:
                        self.system.record("set", None, whole, None, (name, number))

    def part_came(self, part: Job) -> None:
        """To the join. The whole job takes over the units that the part held."""
        if self.system.recording:
            self.system.record("late" if self.is_decided else "join", self.join, part, None, None)
        if not self.is_decided:
            take_over_units(self.whole, part)
        self.take_changes(part)
        self.system.recycle(part)
        if self.ends_with(True, part.total_wait):
            self.conclude()

    def part_ended(self, part: Job, lost: bool) -> None:
        if self.ends_without(part, lost):
            self.conclude()

    def ends_without(self, part: Job, lost: bool) -> bool:
        """`ends_with`, for a part that has come to no join."""
        if self.join is None:
            self.take_changes(part)
        return self.ends_with(self.join is None and not lost, part.total_wait)

    def is_open(self) -> bool:
        """Whether what becomes of the whole still depends on the parts that are out."""
        if self.join is None:
            return self.outstanding > 0
        return 0 < self.needed <= self.outstanding

    def ends_with(self, came: bool, total_wait: float) -> bool:
        """Counts a part, and says whether to conclude.

        A whole has waited as long as its deciding part has.
        """
        if self.is_decided:
            return False
        self.outstanding -= 1
        self.needed -= came
        if self.is_open():
            return False
        self.is_decided = True
        whole: Any = self.whole
        whole.total_wait = total_wait
        return self.has_set_out

    def conclude(self) -> None:
        """With no join, a whole that is itself a part ends with its parts.

        That can go too deep for recursion.
        """
        parts = self
        while True:
            whole: Any = parts.whole
            parts.whole = None
            if parts.join is not None or whole.family is None:
                parts.send_on(whole)
                return
            lost = parts.needed > 0
            if self.system.recording:
                self.system.record("lost" if lost else "exit", None, whole, None, None)
            parts = whole.family
            is_last = parts.ends_without(whole, lost)
            self.system.recycle(whole)
            if not is_last:
                return

    def send_on(self, whole: Job) -> None:
        """Sends the whole job on from its join, or ends it."""
        if self.join is None:
            self.system.finish(whole, self.needed > 0)
        elif self.needed == 0:
            self.join.forward(whole)
        else:
            whole.tally.lost += 1.0
            if self.system.recording:
                self.system.record("incomplete", self.join, whole, None, None)
            self.join.note_unserved(whole)
            self.join.remove(whole)
            self.system.finish(whole, True)


def take_over_units(heir: Any, part: Job) -> None:
    """Gives a job the pool units that a part of it has acquired."""
    if part.holdings is not None:
        heir.holdings = (heir.holdings or []) + part.holdings
        part.holdings = None


class ForkNode(Destination):
    """Sends one part of a job to each branch. It blocks while any branch would."""

    def __init__(self, branches: list[Destination], gathering: Gathering) -> None:
        Destination.__init__(self, ", ".join([branch.name for branch in branches]))
        self.branches = branches
        self.gathering = gathering
        self.system = self.gathering.system
        self.holds: dict[Job, list[BlockedEntry]] = {}
        self.blocking: list[Any] = [branch for branch in branches if branch.may_block]
        self.may_block = len(self.blocking) > 0

    def blocks(self, job: Job) -> bool:
        for branch in self.blocking:
            if branch.blocks(job):
                return True
        return False

    def enlist(self, job: Job) -> None:
        holds = self.holds[job] = []
        for branch in self.blocking:
            holds.append(BlockedEntry(job))
            branch.unblocker.blocked.push(holds[len(holds) - 1])

    def delist(self, job: Job) -> None:
        for branch, hold in zip(self.blocking, self.holds.pop(job), strict=True):
            branch.unblocker.blocked.remove(hold)

    def receive(self, job: Job, origin: Destination | None) -> bool:
        system = self.system
        descend(system, self.name)
        family = ForkedParts(job, self.gathering, len(self.branches))
        if not family.is_loose:
            family.set_out(job)
        parts = family.make_parts(job)
        if system.recording:
            system.record("fork", self, job, None, parts)
        for index in range(len(parts)):
            family.send(parts[index], self.branches[index], origin)
        if family.is_loose:
            family.set_out(job)
        system.nesting -= 1
        return True
