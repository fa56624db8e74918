"""Jobs that come from no source's own supply."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import Event
from sojourn.engine.kernel.core.world import World
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.sources import Source


def introduce(world: World, place: Place, class_index: int, step: int, can_leave: bool) -> Job:
    job = world.new_job(class_index)
    job.step = step
    if not isinstance(place, Source):
        world.enter(job, world.classes[class_index], can_leave)
    world.deliver(job, place, None)
    return job


class Injection(Event):
    """An arrival from outside. It never blocks, because there is nowhere for it to wait."""

    def __init__(
        self, world: World, place: Place, time: float, class_index: int, step: int, can_leave: bool
    ) -> None:
        self.world = world
        self.place = place
        self.class_index = class_index
        self.step = step
        self.can_leave = can_leave
        self.world.arrival_order += 1
        self.order = self.world.arrival_order
        self.world.calendar.push(self, time)

    def fire(self) -> None:
        world = self.world
        occupied = self.place.occupied
        class_index = self.class_index
        if class_index < 0:  # the source draws one, as for its own jobs
            source: Source = self.place  # type: ignore[assignment]
            class_index = source.classes.draw()
        job = introduce(world, self.place, class_index, self.step, self.can_leave)
        if (
            self.place.occupied > occupied
            and job.alive
            and not job.present
            and job.terms.place is self.place
        ):
            # This event is the arrival, so the job doesn't wait for another.
            world.transit.remove(job)
            job.fire()
