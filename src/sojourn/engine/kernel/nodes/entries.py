"""Jobs that come from no source's own supply."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import KernelEvent
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.sources import SourceNode


def introduce(
    system: SystemState, place: Place, class_index: int, step: int, can_leave: bool, attributes: Any
) -> Job:
    """Makes a job and sends it to a place. One for a source enters the system on leaving it."""
    job = system.new_job(class_index)
    job.step = step
    job.number = 0
    job.origin = None
    job.attributes = attributes
    system.clear_slots(job)
    if not isinstance(place, SourceNode):
        system.enter(job, system.classes[class_index], can_leave)
        system.show_attributes(job)
    system.deliver(job, place, None)
    return job


def is_on_its_way(job: Job, place: Place, occupied: int) -> bool:
    """Whether a job that was just introduced got a place, of which so many were taken before."""
    return place.occupied > occupied and job.alive and not job.present and job.terms.place is place


class InitialJobs:
    """The jobs of one class that a station has at time 0."""

    def __init__(
        self, place: Place, count: int, class_index: int, step: int, can_leave: bool
    ) -> None:
        self.place = place
        self.count = count
        self.class_index = class_index
        self.step = step
        self.can_leave = can_leave

    def place_all(self, system: SystemState) -> None:
        """Each arrives like any other job, so some may be dropped."""
        for _ in range(self.count):
            introduce(system, self.place, self.class_index, self.step, self.can_leave, None)


class Injection(KernelEvent):
    """An arrival from outside. It never blocks, because there is nowhere for it to wait."""

    def __init__(
        self,
        system: SystemState,
        place: Place,
        time: float,
        class_index: int,
        step: int,
        can_leave: bool,
        attributes: dict[str, Any] | None,
    ) -> None:
        self.attributes = attributes
        self.system = system
        self.place = place
        self.class_index = class_index
        self.step = step
        self.can_leave = can_leave
        self.system.arrival_order += 1
        self.order = self.system.arrival_order
        self.system.calendar.push(self, time)

    def fire(self) -> None:
        system = self.system
        occupied = self.place.occupied
        class_index = self.class_index
        if class_index < 0:  # the source draws one, as for its own jobs
            source: SourceNode = self.place  # type: ignore[assignment]
            class_index = source.classes.draw()
        job = introduce(system, self.place, class_index, self.step, self.can_leave, self.attributes)
        if is_on_its_way(job, self.place, occupied):
            # This event is the arrival, so the job doesn't wait for another.
            system.transit.remove(job)
            job.fire()
