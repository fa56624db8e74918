"""Jobs that find a station full while this instant's departures may yet leave a server there with nothing to do.

Whether they will can't be foreseen, since a server may be blocked or sent away by a draw. So the job stands at the
door until the instant's other arrivals are in, and is then admitted or turned away.
"""

from __future__ import annotations

from collections import deque
from typing import Any

from sojourn import limits
from sojourn.engine.kernel.core.agenda import Agenda, Phase, Task, Turn, order_of, turn_order
from sojourn.engine.kernel.core.jobs import Destination, Job, Router
from sojourn.engine.kernel.nodes.places import Place


class Lobby:
    """What all the doors share."""

    def __init__(self) -> None:
        self.size = 0  # jobs at any door
        self.emptier: list[
            Door
        ] = []  # those whose stations have had a departure since the first of these jobs came
        self.refused: Any = None  # the applicant that is being sent elsewhere

    def rewind(self, refused: Applicant) -> None:
        """Hides the places that were freed while a job stood at a door, which it would otherwise have found taken."""
        self.refused = refused
        for door in self.emptier:
            door.hidden = max(door.occupied_before - door.place.occupied, 0)
            door.place.occupied += door.hidden
            door.counted_at = -1.0

    def restore(self) -> None:
        self.refused = None
        for door in self.emptier:
            place = door.place
            door.occupied_before = max(
                door.occupied_before, place.occupied
            )  # the refused job may have come here
            place.occupied -= door.hidden
            if door.hidden and place.may_block and place.gate.blocked.size:
                place.world.wake(place.gate, place.world.unblocking)
            door.hidden = 0

    def count_out(self) -> None:
        self.size -= 1
        if not self.size:
            for door in self.emptier:
                door.occupied_before = 0
            self.emptier.clear()


class Applicant(Destination):
    """A job at a door. With a router, its destination is still open, and this stands in for it.

    Such a job `holds` its place at its sender, as if blocked, where it might end up having to stay there.
    """

    def __init__(
        self, door: Door, job: Job, router: Any, holds: bool, refused_by: list[Door]
    ) -> None:
        self.door = door
        Destination.__init__(self, self.door.place.name)
        self.job = job
        self.router = router
        self.may_block = holds
        self.refused_by = refused_by
        self.blocking: list[Place] = []  # no deadlock can keep it waiting
        self.origin: Any = None
        self.is_unrecorded = False  # its departure, which has to name the real destination

    def blocks(self, job: Job) -> bool:
        return True

    def enlist(self, job: Job) -> None:
        self.door.line_up(self)

    def record_departure(self, job: Job, origin: Destination, agenda: Agenda) -> None:
        self.is_unrecorded = True

    def receive(self, job: Job, origin: Destination | None) -> bool:
        self.origin = origin
        self.door.line_up(self)
        return True

    def enter(self) -> None:
        if self.router is None:
            self.door.place.reserve(self.job)
        else:
            self.go_to(self.door.place)

    def turn_away(self) -> None:
        job, place = self.job, self.door.place
        self.refused_by.append(self.door)
        self.door.lobby.rewind(self)
        if self.router is None:
            place.drop(job)
            place.world.follow_overflows(job, self.origin)
        else:
            self.go_to(self.router.choose(job))
        self.door.lobby.restore()

    def go_to(self, target: Destination) -> None:
        job, world = self.job, self.door.place.world
        if not job.present:
            if self.is_unrecorded:
                target.record_departure(job, self.origin, world)
            world.deliver(job, target, self.origin)
            return
        sender = job.terms.place
        if target.may_block and target.blocks(job):
            sender.block(job, target)
        else:
            job.target = target
            sender.unblock(job)


class Door(Task):
    """A subclass knows its kind of station's servers."""

    def __init__(self, place: Place, lobby: Lobby, number: int) -> None:
        Task.__init__(self)
        self.place = place
        self.lobby = lobby
        self.usual_order = order_of(Phase.ADMISSION, number)
        # Downstream first, because a job that is turned away there may have been holding a server here.
        self.last_order = turn_order(Turn.REFUSALS, limits.NODES - number)
        self.applicants: deque[Applicant] = deque()
        self.has_instant_service = False  # whether a service here may have no length
        self.hopes = 0.0  # the most jobs that it could yet admit
        self.counted_at = (
            -1.0
        )  # one count holds for an instant, because its free servers only get fewer
        self.occupied_before = 0
        self.hidden = 0

    def count_hopes(self) -> float:
        """It may be too high, which only delays a refusal. It is never too low."""
        raise NotImplementedError

    def admits(self, job: Job) -> bool:
        """Whether there is room, and a server that no other job has a claim on."""
        raise NotImplementedError

    def next_look(self, job: Job) -> int:
        """For a job that it can't admit yet: the order in which to ask again, or 0 if nothing will change."""
        raise NotImplementedError

    def coming(self) -> int:
        return self.place.occupied - self.hidden - self.place.census.count - self.place.undecided

    def note_departure(self) -> None:
        if self.lobby.size and not self.occupied_before:
            self.occupied_before = self.place.occupied
            self.lobby.emptier.append(self)

    def applicant_for(self, job: Job, router: Router | None) -> Applicant | None:
        world, refused = self.place.world, self.lobby.refused
        if world.is_quiet():
            return None
        is_second_try = refused is not None and refused.job is job
        if is_second_try and self in refused.refused_by:
            return None
        if self.hopes <= 0 and self.counted_at != world.now:
            self.hopes = self.count_hopes()
            self.counted_at = world.now
        if self.hopes <= 0:
            return None
        self.hopes -= 1.0
        holds = router is not None and router.may_keep(job)
        return Applicant(self, job, router, holds, refused.refused_by if is_second_try else [])

    def detains(self, job: Job, origin: Destination | None) -> bool:
        applicant = self.applicant_for(job, None)
        return applicant is not None and applicant.receive(job, origin)

    def line_up(self, applicant: Applicant) -> None:
        self.applicants.append(applicant)
        self.lobby.size += 1
        self.look_in(self.usual_order)

    def look_in(self, order: int) -> None:
        if not self.queued:
            self.order = order
            self.place.world.postpone(self)

    def last_look(self) -> int:
        """Other doors, and services of no length elsewhere, may yet release a blocked server or some units."""
        postponed = self.place.world.postponed
        is_early = self.place.world.jobs_may_come() or (
            postponed.size > 0 and postponed.at(0).order < self.last_order
        )
        return self.last_order if is_early and self.order != self.last_order else 0

    def run(self) -> None:
        self.hopes = 0.0
        self.counted_at = -1.0
        while self.applicants:
            applicant = self.applicants[0]
            is_admitted = self.admits(applicant.job)
            order = 0 if is_admitted else self.next_look(applicant.job) or self.last_look()
            if order:
                self.look_in(order)
                break
            self.applicants.popleft()
            if is_admitted:
                applicant.enter()
            else:
                applicant.turn_away()
            self.lobby.count_out()
