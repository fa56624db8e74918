"""A join at which unrelated jobs wait, and go on as one when there are enough of each class."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.primitives import LinkedList
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Census
from sojourn.engine.kernel.nodes.forks import JoinNode, descend, take_over_units
from sojourn.engine.kernel.nodes.places import Place
from sojourn.errors import InputError
from sojourn.vocabulary import Sentence


class PartBin:
    """The parts of one class."""

    def __init__(self, class_index: int, takes: int, capacity: float) -> None:
        self.class_index = class_index
        self.takes = takes
        self.capacity = capacity
        self.line = LinkedList()
        self.occupied = 0  # by those waiting, and those in kits that are blocked

    def has_room(self) -> bool:
        """For one more."""
        return self.occupied < self.capacity


class AssemblyNode(JoinNode):
    """The oldest part of a kit carries on. The others keep their places until it has left."""

    def __init__(self, name: str, system: SystemState, census: Census, bins: list[PartBin]) -> None:
        Place.__init__(self, name, name, system, census)
        self.bins = bins
        self.bin_of: list[Any] = [None] * len(self.system.classes)
        for own in bins:
            self.bin_of[own.class_index] = own
        self.most_room = sum([own.capacity for own in bins])
        self.lacking = len(bins)  # the classes of which too few are waiting
        self.kits: dict[Job, list[Job]] = {}  # for each carrier that is still here, the others
        self.is_watched = True  # for `note_leaving`
        self.supply_lines: Any = None  # by which a deadlock is told from a mere lack of parts

    def has_room(self, job: Job) -> bool:
        own: PartBin | None = self.bin_of[job.class_index]
        return own is None or own.has_room()

    def blocks(self, job: Job) -> bool:
        return self.may_block and (self.unblocker.queued or not self.has_room(job))

    def receive(self, job: Job, origin: Destination | None) -> bool:
        own: PartBin | None = self.bin_of[job.class_index]
        if own is None or job.family is not None:  # only an injected job can come to this
            raise InputError(
                Sentence(
                    "{} was sent a job that it can't assemble. It takes the classes in its takes, "
                    "and no part that another join waits for.",
                    self.name,
                )
            )
        self.offer(job)
        if not own.has_room():
            self.drop(job)
            return False
        own.occupied += 1
        self.let_in(job)
        self.system.tickets += 1
        job.ticket = self.system.tickets
        own.line.push(job)
        self.wait(job)
        self.lacking -= own.line.size == own.takes
        if not self.lacking:
            descend(self.system, self.name)
            self.assemble()
            self.system.nesting -= 1
        return True

    def assemble(self) -> None:
        """Makes a kit of the longest waiters, and sends it on."""
        kit: list[Job] = []
        carrier: Any = None
        for own in self.bins:
            for _ in range(own.takes):
                part = own.line.pop()
                self.begin(part)
                kit.append(part)
                if carrier is None or is_older(part, carrier):
                    carrier = part
            self.lacking += own.line.size < own.takes
        kit.remove(carrier)
        for part in kit:
            take_over_units(carrier, part)
        self.kits[carrier] = kit
        if self.system.recording:
            self.system.record("assemble", self, carrier, None, kit)
        self.forward(carrier)

    def note_leaving(self, job: Job) -> None:
        Place.note_leaving(self, job)
        for own in self.bins:
            own.occupied -= own.takes
        for part in self.kits.pop(job):
            self.merge(part)

    def merge(self, part: Job) -> None:
        """Ends a part that has gone into another job. To the system it is not served, nor lost."""
        system = self.system
        part.tally.total_wait += part.waited
        part.tally.serve(system.now, system.now - part.arrived, -1.0)
        if system.recording:
            system.record("merge", self, part, None, None)
        Place.note_leaving(self, part)
        self.remove(part)
        part.entry_class.account.jobs.change(-1.0, system.now)
        part.entry_tally.merged += 1.0
        system.ended += 1
        system.recycle(part)


def is_older(job: Job, rival: Job) -> bool:
    """By its time in the system, and then by its time at the join."""
    if job.entered != rival.entered:
        return job.entered < rival.entered
    return job.ticket < rival.ticket
