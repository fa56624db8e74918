"""What is found out about one station, pool or assembly: its load, and whether it keeps up."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from sojourn.errors import KeyPath, OverloadedError, plain
from sojourn.theory.loads.ranges import Range
from sojourn.vocabulary import Sentence

Verdict = Literal["overloaded", "stable", "unknown"]


def overloaded(load: float | None, is_exact: bool = True) -> str:
    """Why there is no steady state, in words. A load of None means an endless one."""
    if load is None or load == math.inf:
        return Sentence(
            "it is overloaded, so there is no steady state: jobs keep coming, but it has no "
            "servers in the long run, an infinite mean service time, or no way to exit."
        )
    return (
        f"it is overloaded: its load is {'' if is_exact else 'at least '}{plain(load, 4)}, so the "
        "queue grows for ever and there is no steady state. Add capacity, or send it less work."
    )


@dataclass(frozen=True)
class Load:
    """Work over the capacity on the timetable.

    It is infinite where jobs never leave or never finish.
    """

    name: str
    kind: Literal["station", "pool", "assembly"]
    path: KeyPath
    carried: Range  # of the jobs that stay to be served
    offered: Range  # if no job were lost or sent elsewhere, here or before
    verdict: Verdict
    remarks: tuple[str, ...] = ()  # sentences on what the figures leave out
    cause: str = ""  # why it is overloaded and what would help, where the usual words won't do
    joint: Range | None = None  # of the pools that jobs may take in its place, and itself

    @property
    def load(self) -> float | None:
        """The offered load, or its lower bound, if that says anything."""
        return self.offered.low if self.offered.low or self.is_exact else None

    @property
    def is_exact(self) -> bool:
        """Whether the offered load is known, and not only bounded."""
        return self.offered.is_exact

    def refusal(self, context: str = "") -> OverloadedError:
        """The error for a steady-state question, if it is overloaded. `context` comes first."""
        cause = self.cause or overloaded(self.carried.low, self.carried.is_exact)
        return OverloadedError(context + cause, self.path)
