"""Where replications leave their tallies, as plain numbers."""

from __future__ import annotations

import numpy as np

from sojourn.engine.kernel.core.buffers import Buffer
from sojourn.engine.kernel.core.primitives import Bins


class TallyTable:
    """Replications in the order in which they ran. All times are in ticks.

    `engine/tallies.py` says what the entries mean, and turns them into arrays.
    """

    def __init__(self, most_cells: int) -> None:
        self.most_cells = most_cells
        self.open_stretches: dict[Bins, Bins] = {}  # by the histogram that they belong in
        self.clear()

    def clear(self) -> None:
        """Starts on more replications of the same batch. The open stretches stay."""
        self.cells = Buffer(np.empty(100_000))  # replication x period x meter x field
        self.aftermaths = Buffer(np.empty(256))  # replication x meter x field
        self.indices: list[int] = []
        self.periods: list[int] = []
        self.unreached: list[float] = []
        self.times: list[float] = []
        self.events = 0
        self.is_full = False

    def add_stretch(self, histogram: Bins, jobs: int, length: float) -> None:
        """The time at a node's latest number of jobs, which its histogram gets only at a change."""
        if histogram not in self.open_stretches:
            self.open_stretches[histogram] = Bins()
        bins = self.open_stretches[histogram]
        bins.add(jobs, length)
