"""The line of jobs that are blocked on a full place."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import KernelEvent, LinkedList
from sojourn.engine.kernel.core.scheduler import Task


class BlockedEntry(KernelEvent):
    """A blocked job's place in the line for one node.

    A job that waits to fork stands at several.
    """

    def __init__(self, job: Job) -> None:
        self.job = job

    def is_over(self) -> bool:
        """Whether there is room for the job now, at all the places that it needs."""
        return not self.job.target.blocks(self.job)

    def release(self) -> None:
        """Moves the job on from where it was blocked."""
        job = self.job
        job.target.delist(job)
        job.terms.place.unblock(job)


class Unblocker(Task):
    """The jobs that are blocked on one place, longest blocked first."""

    def __init__(self, place: Any) -> None:
        Task.__init__(self)
        self.place = place
        self.blocked = LinkedList()

    def run(self) -> None:
        while self.blocked.size and self.place.occupied < self.place.most_room:
            hold = self.blocked.first()
            if not hold.is_over():
                hold = self.first_over()
                if hold is None:
                    break
            hold.release()

    def first_over(self) -> BlockedEntry | None:
        """The longest blocked of those that can move. Classes may differ in capacity."""
        holds: list[BlockedEntry] = self.blocked.events()
        for hold in holds:
            if hold.is_over():
                return hold
        return None
