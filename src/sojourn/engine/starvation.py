"""Says whether an assembly lacks parts that can't come, because stuck jobs are in their way."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from sojourn.engine.kernel.core.jobs import Job, Terms
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.flows.assembly import AssemblyNode
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.sources import SourceNode
from sojourn.model.planning.flow import Flow

Stop = tuple[str, str]  # a node, and a class of job there


@dataclass(frozen=True)
class SupplyLines:
    """For each stop, those that jobs come to it from, and whether they must be served there."""

    feeders: Mapping[Stop, Collection[tuple[Stop, bool]]]

    @classmethod
    def of(cls, flow: Flow) -> SupplyLines:
        """From every move that the model allows."""
        feeders: dict[Stop, dict[tuple[Stop, bool], None]] = {}
        for state, moves in flow.moves.items():
            for move in moves:
                if move.target is not None:
                    own = feeders.setdefault((move.target.node, move.target.role.job_class), {})
                    own[(state.node, state.role.job_class), move.way == "to"] = None
        return cls(feeders)


class Starvation:
    """What follows if these jobs never move. `is_barred` says whether a job could never start."""

    def __init__(
        self,
        system: SystemState,
        places: list[Place],
        stuck: Collection[Job],
        is_barred: Callable[[Terms], bool],
    ) -> None:
        self.system = system
        self.stuck = stuck
        self.is_barred = is_barred
        self.copies: dict[str, list[Place]] = {}
        for place in places:
            self.copies.setdefault(place.group, []).append(place)
        self.jobs: dict[Stop, list[Job]] = {}
        self.lacks: dict[AssemblyNode, list[str]] = {}

    def waits_for(self, job: Job, assembly: AssemblyNode) -> Iterator[str]:
        """For a job that waits at the assembly, or is blocked on it."""
        lacking = [f"a part of class {name}" for name in self._lacked_by(assembly)]
        if job.target is None:
            yield from lacking
        elif not assembly.bin_of[job.class_index].has_room() and self._kits_are_stuck(assembly):
            yield from (f"{assembly.name} to get {part}" for part in lacking)
            if assembly.kits and not lacking and self._is_out_of_parts(assembly):
                yield assembly.name

    def _kits_are_stuck(self, assembly: AssemblyNode) -> bool:
        return all(carrier in self.stuck for carrier in assembly.kits)

    def _short(self, assembly: AssemblyNode) -> dict[str, bool]:
        """The classes of which too few are waiting, and whether there is room for enough."""
        return {
            self.system.classes[own.class_index].name: (
                own.capacity - own.occupied >= own.takes - own.line.size
            )
            for own in assembly.bins
            if own.line.size < own.takes
        }

    def _lacked_by(self, assembly: AssemblyNode) -> list[str]:
        """A class that has simply run out is no sign of deadlock, and is left out."""
        if assembly not in self.lacks:
            self.lacks[assembly] = []  # for one that feeds itself
            self.lacks[assembly] = [
                name
                for name, has_room in self._short(assembly).items()
                if (not has_room and self._kits_are_stuck(assembly))
                or (self._may_come(assembly, name, False) and not self._may_come(assembly, name))
            ]
        return self.lacks[assembly]

    def _is_out_of_parts(self, assembly: AssemblyNode) -> bool:
        return any(not self._may_come(assembly, name, False) for name in self._short(assembly))

    def _may_come(self, assembly: AssemblyNode, name: str, minds_stuck: bool = True) -> bool:
        """Whether a job, or a source that is still open, could supply a part of this class."""
        feeders = assembly.supply_lines.feeders
        pending = list(feeders.get((assembly.name, name), ()))
        seen = set(pending)
        while pending:
            stop, is_served = pending.pop()
            jobs: Iterable[Job] = self._jobs_at(stop)
            is_shut = minds_stuck and is_served and self.is_shut(stop)
            if minds_stuck:
                jobs = (job for job in jobs if job not in self.stuck)
            if is_shut:  # a job that is past the queue, or brings its own units, may still get by
                jobs = (job for job in jobs if not job.waiting or job.holdings)
            if any(True for _ in jobs) or (not is_shut and self._has_more(stop)):
                return True
            fresh = [] if is_shut else [own for own in feeders.get(stop, ()) if own not in seen]
            seen.update(fresh)
            pending += fresh
        return False

    def _jobs_at(self, stop: Stop) -> list[Job]:
        if not self.jobs:
            for job in self.system.jobs:
                if job.alive and job.terms is not None and not _is_in_kit(job):
                    own = job.terms.place.group, job.terms.job_class.name
                    self.jobs.setdefault(own, []).append(job)
        return self.jobs.get(stop, [])

    def _has_more(self, stop: Stop) -> bool:
        place = self.copies[stop[0]][0]
        return isinstance(place, SourceNode) and place.left > 0

    def is_shut(self, stop: Stop) -> bool:
        """Whether no more jobs of that class can be served there."""
        node, name = stop
        first = self.copies[node][0]
        if isinstance(first, SourceNode):
            stops = ((node, terms.job_class.name) for terms in filter(None, first.by_class))
            return any(job in self.stuck for own in stops for job in self._jobs_at(own))
        if isinstance(first, AssemblyNode):
            return bool(self._lacked_by(first))
        return all(
            self.is_barred(terms)
            for place in self.copies[node]
            for terms in (*place.by_class, *place.by_step.values())
            if terms is not None and terms.job_class.name == name
        )


def _is_in_kit(job: Job) -> bool:
    """Whether it only keeps its place at an assembly, until its carrier can leave."""
    is_there = job.present and isinstance(job.terms.place, AssemblyNode)
    return is_there and not job.waiting and job.target is None
