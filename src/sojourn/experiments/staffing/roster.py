"""How many start each shift: the integer programs, solved by SciPy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from sojourn.experiments.staffing.day import Day
from sojourn.experiments.staffing.judging import Servers
from sojourn.experiments.staffing.shifts import Shift
from sojourn.model.distributions import Floats

MOST_NODES = 2000  # a limit on time would make the answer depend on the machine
CHANGE_COST = 1e-3  # in intervals: of two equally cheap timetables, it prefers the one already simulated


@dataclass(frozen=True)
class Effects:
    """What one server more, or one fewer, in an interval (a column) does to each slack (a row)."""

    more: sparse.csr_array
    fewer: sparse.csr_array


class Roster:
    def __init__(self, day: Day, shifts: Sequence[Shift], fewest: Servers, most: int) -> None:
        """With no shifts, any number may work in any interval."""
        self.is_free = not shifts
        self.shifts = list(shifts) or [Shift(start, 1) for start in range(day.count)]
        cells = [(interval, index) for index, shift in enumerate(self.shifts) for interval in shift.covers(day)]
        rows, columns = np.array(cells).T
        self.matrix = sparse.csr_array((np.ones(len(cells)), (rows, columns)), shape=(day.count, len(self.shifts)))
        lengths = (np.array(day.ends) - day.starts) / day.every
        self.costs = lengths if self.is_free else np.array([float(shift.length) for shift in self.shifts])
        self.is_covered = self.matrix.sum(axis=1) > 0
        self.fewest = fewest * self.is_covered
        self.most = most * self.is_covered

    def servers(self, starters: Servers) -> Servers:
        return np.asarray(np.rint(self.matrix @ starters), np.int64)

    def cost(self, starters: Servers) -> float:
        return round(float(self.costs @ starters), 9)

    def covering(self, needs: Servers) -> Servers | None:
        """The cheapest roster with at least these servers in each interval, or None if there is none."""
        lowest = np.maximum(needs, self.fewest)
        if (lowest > self.most).any():
            return None
        return lowest if self.is_free else self._solve(self.costs, np.inf, [(self.matrix, lowest, self.most)], 0)

    def improved(self, starters: Servers, spare: Floats, effects: Effects) -> Servers | None:
        """The cheapest roster that should meet every requirement, if the measured effects add up.

        They were measured for one server, so no interval loses more than one, or is given credit for more.
        """
        servers, shifts, count = self.servers(starters), len(self.shifts), self.matrix.shape[0]
        spare = spare.ravel()
        at_risk = np.flatnonzero(spare + effects.fewer.sum(axis=1) < 0)
        # The unknowns are the starters, the intervals that gain a server, those that lose one, and what is still short.
        # Without the last there might be no solution, when an interval needs two servers more.
        shortfall = sparse.diags_array(np.maximum(-spare[at_risk], 0.0))
        same, nothing = sparse.eye_array(count), sparse.csr_array((count, len(at_risk)))
        no_shifts = sparse.csr_array((len(at_risk), shifts))
        constraints = [
            (sparse.hstack([self.matrix, -same, same, nothing]), servers, np.inf),
            (sparse.hstack([self.matrix, 0 * same, 0 * same, nothing]), self.fewest, self.most),
            (sparse.hstack([0 * self.matrix, same, same, nothing]), 0, 1),
            (
                sparse.hstack([no_shifts, effects.more[at_risk], effects.fewer[at_risk], shortfall]),
                -spare[at_risk],
                np.inf,
            ),
        ]
        costs = [self.costs, np.full(2 * count, CHANGE_COST), np.full(len(at_risk), 20 * self.costs.max())]
        upper = np.concatenate([np.full(shifts, np.inf), np.ones(2 * count + len(at_risk))])
        return self._solve(np.concatenate(costs), upper, constraints, len(at_risk))

    def _solve(
        self, costs: Floats, upper: Floats | float, constraints: Sequence[tuple[object, object, object]], loose: int
    ) -> Servers | None:
        """All the unknowns are whole numbers but the last `loose`."""
        solution = optimize.milp(
            costs,
            integrality=np.repeat([1, 0], [len(costs) - loose, loose]),
            bounds=optimize.Bounds(0, upper),
            constraints=[optimize.LinearConstraint(*each) for each in constraints],  # type: ignore[arg-type]
            options={"node_limit": MOST_NODES, "mip_rel_gap": 1e-5},
        )
        return None if solution.x is None else np.rint(solution.x[: len(self.shifts)]).astype(np.int64)
