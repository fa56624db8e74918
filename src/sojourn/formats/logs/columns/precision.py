"""Columns of moments that were written with less precision than the others.

A start that was cut to the minute is half a minute early, so beside an end in seconds it makes
every service too long. Reading the end from the same clock cancels that. It also keeps the order of
all events, so a job that started as another ended still does.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from sojourn.formats.logs.columns.evidence import step_of
from sojourn.io.tables.numbers import Floats

# A format drops seconds, or their fractions. Longer steps are appointments, and so exact.
UNITS = {60.0: "minute", 1.0: "second"}
MAIN = "arrival", "start", "end"
FEWEST = 30  # rows, to tell a coarse clock from times that are round by design
SAMPLE = 20_000  # rows, in one stretch of the log
MENDED = 0.1  # the share of the oddities that may be left, if rounding is to explain them
IN_STEP = 0.1  # how closely the finer columns must keep to the steps, for these to be real


@dataclass(frozen=True)
class CoarseClock:
    """The clock of a log's coarsest column. With a `step` of 0, all columns are exact or alike."""

    step: float = 0.0
    rounds: bool = False  # to the nearest step. Otherwise it cuts off the rest

    @classmethod
    def of(cls, at: dict[str, Floats]) -> CoarseClock:
        """`at` has the columns of moments by role, in seconds."""
        steps = {role: step_of(own) for role, own in at.items()}
        step = max((steps[role] for role in MAIN if role in at), default=0.0)
        finer = [role for role in at if steps[role] < step]
        if step not in UNITS or not finer:
            return cls()
        first = next(iter(at.values()))
        rows = np.argpartition(first, min(SAMPLE, len(first) - 1))[:SAMPLE]
        at, cutting = {role: own[rows] for role, own in at.items()}, cls(step)
        if len(rows) < FEWEST or _are_exact(at, finer, step):
            return cls()
        rounding = replace(cutting, rounds=True)
        if_cut, if_rounded = cutting._oddities(at), rounding._oddities(at)
        # Formats cut. A pause between jobs looks like rounding too, but less exactly so.
        is_rounded = any(
            cut >= FEWEST / 3 and rounded < MENDED * cut
            for cut, rounded in zip(if_cut, if_rounded, strict=True)
        )
        return rounding if is_rounded else cutting

    def read(self, moments: Floats) -> Floats:
        """As this clock would have shown them."""
        if not self.step:
            return moments
        return np.floor(moments / self.step + 0.5 * self.rounds + 1e-7) * self.step

    def shows(self, moments: Floats) -> bool:
        """Whether these were read from it."""
        return bool(self.step) and step_of(moments) >= self.step

    def between(self, earlier: Floats | None, later: Floats | None) -> Floats | None:
        """Two columns that are both finer keep their precision."""
        if earlier is None or later is None:
            return None
        if self.shows(earlier) or self.shows(later):
            earlier, later = self.read(earlier), self.read(later)
        return np.round(later - earlier, 9)

    def _oddities(self, at: dict[str, Floats]) -> tuple[int, int]:
        """The moments that are out of order, and the jobs that started late with no job ending."""
        read = {role: self.read(at[role]) for role in MAIN if role in at}
        backwards = int(np.count_nonzero(np.diff([*read.values()], axis=0) < 0))
        if "start" not in read:
            return backwards, 0
        late = read["start"][read["start"] > read.get("arrival", -np.inf)]
        moments, starts = np.unique(late, return_counts=True)
        ends = np.sort(read.get("end", np.empty(0)))
        freed = np.searchsorted(ends, moments, "right") - np.searchsorted(ends, moments)
        return backwards, int((starts - freed).clip(0).sum())


def _are_exact(at: dict[str, Floats], finer: list[str], step: float) -> bool:
    """Whether things did happen on the dot, as under a scheduler. What follows then keeps time."""
    for role in finer:
        phases = np.exp(2j * np.pi * at[role][~np.isnan(at[role])] / step)
        if abs(phases.sum()) > max(IN_STEP * len(phases), 3 * math.sqrt(len(phases))):
            return True
    if "arrival" not in finer or "start" not in at or "start" in finer:
        return False
    waits = at["start"] - at["arrival"]
    return bool(np.count_nonzero(waits < step) >= FEWEST and not (waits < 0).any())
