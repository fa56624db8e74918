"""Candidates that have been replayed, and the choice among them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sojourn.studies.fit.stations.structure.candidate import Structure
from sojourn.studies.fit.stations.structure.replay import Mismatch, Replayer, Waits
from sojourn.studies.fit.stations.structure.servers import Attendance

EXACT = 0.02  # a mismatch that leaves nothing to explain
GAIN = 0.1  # the share of the mismatch that a less simple candidate must remove


@dataclass(frozen=True)
class Trial:
    """A candidate, and how its replay went."""

    candidate: Structure
    waits: Waits
    mismatch: Mismatch
    attendance: Attendance | None = None  # what its servers were counted by
    is_adjusted: bool = False  # whether its timetable was chosen to suit these very waits

    @classmethod
    def of(cls, candidate: Structure, replay: Replayer, attendance: Attendance | None) -> Trial:
        """Runs the replay."""
        waits = replay(candidate)
        return cls(candidate, waits, replay.mismatch(waits), attendance)

    @property
    def is_exact(self) -> bool:
        """Whether the replay gave the log's waits, job by job."""
        return self.mismatch.total < EXACT

    def beats(self, simpler: Trial, gain: float = GAIN) -> bool:
        """Whether it is better by enough to be worth what it adds."""
        gain *= 1 + (self.is_adjusted and not simpler.is_adjusted)
        return self.mismatch.total < (1 - gain) * simpler.mismatch.total - EXACT / 2


def simplest(trials: Iterable[Trial], gain: float = GAIN) -> Trial:
    """The first, unless a later one beats it. None is tried after one that is exact."""
    best, *others = until_exact(trials)
    for trial in others:
        best = trial if trial.is_exact or trial.beats(best, gain) else best
    return best


def until_exact(trials: Iterable[Trial]) -> Iterator[Trial]:
    """Stops after one that leaves nothing to explain."""
    for trial in trials:
        yield trial
        if trial.is_exact:
            return
