"""The ways of choosing where a job goes next."""

from __future__ import annotations

from collections.abc import Callable

from sojourn.engine.kernel.core.jobs import Destination, Job, Router
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.core.streams import RandomStream


class ByChance(Router):
    """Picks a target by its probability, and leaves the choice of a copy to that one's router."""

    def __init__(self, routers: list[Router], picker: RandomStream) -> None:
        Router.__init__(self)
        self.routers = routers
        self.picker = picker

    def choose(self, job: Job) -> Destination:
        router = cast(Router, self.routers[self.picker.pick()])
        return router.target_for(job)


class ToTargetByChance(Router):
    """`ByChance` where there is nothing more to choose, which is the usual case."""

    def __init__(self, targets: list[Destination], picker: RandomStream) -> None:
        Router.__init__(self)
        self.targets = targets
        self.picker = picker

    def choose(self, job: Job) -> Destination:
        return cast(Destination, self.targets[self.picker.pick()])


class AlongRoute(Router):
    """Moves a job on to the next step that it takes, and sends it there."""

    def __init__(self, steps: list[int], routers: list[Router], picker: RandomStream) -> None:
        Router.__init__(self)
        self.steps = steps
        self.routers = routers
        self.picker = picker

    def choose(self, job: Job) -> Destination:
        index = self.picker.pick() if len(self.steps) > 1 else 0
        job.step = self.steps[index]
        router = cast(Router, self.routers[index])
        return router.target_for(job)


class AtRandom(Router):
    """Gives every target the same chance."""

    def __init__(self, targets: list[Destination], uniforms: RandomStream) -> None:
        Router.__init__(self)
        self.targets = targets
        self.uniforms = uniforms

    def choose(self, job: Job) -> Destination:
        return self.targets[self.uniforms.below(len(self.targets))]


class RoundRobin(Router):
    """Takes the targets in turn, from the first."""

    def __init__(self, targets: list[Destination]) -> None:
        Router.__init__(self)
        self.targets = targets
        self.turn = -1

    def choose(self, job: Job) -> Destination:
        self.turn = (self.turn + 1) % len(self.targets)
        return self.targets[self.turn]


class ShortestQueue(Router):
    """The target with the fewest jobs, of all or of a `sample`. Ties are settled at random."""

    def __init__(
        self, targets: list[Destination], uniforms: RandomStream, sample: int, has_admissions: bool
    ) -> None:
        Router.__init__(self)
        self.targets = targets
        self.uniforms = uniforms
        self.sample = sample
        self.has_admissions = has_admissions

    def choose(self, job: Job) -> Destination:
        best = self.targets[0]
        fewest = ties = 0
        for index in range(self.sample or len(self.targets)):
            target = self.targets[self.uniforms.below(len(self.targets)) if self.sample else index]
            # It doesn't queue behind itself.
            jobs = target.occupied - (job.present and job.terms.place is target)
            if ties == 0 or jobs < fewest:
                best, fewest, ties = target, jobs, 1
            elif jobs == fewest and not self.sample:
                ties += 1
                if self.uniforms.below(ties) == 0:
                    best = target
        if self.sample or not self.has_admissions or best.has_room(job):
            return best
        return self.freed_sooner(job, best)

    def freed_sooner(self, job: Job, best: Destination) -> Destination:
        """The shortest queue is full.

        Of those that are as short, one with a server coming free is really shorter.
        """
        for target in self.targets:
            if target.occupied == best.occupied and not target.has_room(job):
                applicant = target.detain_for(job, self)
                if applicant is not None:
                    return applicant
        return best

    def may_keep(self, job: Job) -> bool:
        for target in self.targets:
            if target.may_block:
                return True
        return is_at_one_of(job, self.targets)


class FirstWithRoom(Router):
    """In the order listed. The last takes the job even if it is full."""

    def __init__(self, targets: list[Destination]) -> None:
        Router.__init__(self)
        self.targets = targets

    def choose(self, job: Job) -> Destination:
        last = self.targets[len(self.targets) - 1]
        for target in self.targets:
            if target is last or target.has_room(job):
                return target
            applicant = target.detain_for(job, self)
            if applicant is not None:
                return applicant
        return last

    def may_keep(self, job: Job) -> bool:
        last = self.targets[len(self.targets) - 1]
        return last.may_block or is_at_one_of(job, self.targets)


def is_at_one_of(job: Job, targets: list[Destination]) -> bool:
    """Whether the job would be routed back to where it is, if that target were chosen."""
    return job.present and job.terms.place in targets


class ByFunction(Router):
    """Asks the user's function, whose answer has been turned into a router."""

    def __init__(self, function: Callable[[Job], Router]) -> None:
        Router.__init__(self)
        self.function = function

    def choose(self, job: Job) -> Destination:
        router = self.function(job)
        return router.target_for(job)
