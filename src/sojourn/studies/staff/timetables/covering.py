"""How many people start each shift: the set-covering integer programs, solved by SciPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import optimize, sparse

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.marginal_effects import MarginalEffects
from sojourn.studies.staff.timetables.shift_patterns import Shift
from sojourn.studies.staff.timetables.smoothing import turning_limits

Constraint = tuple[Any, ...]  # a matrix, and the least and the most that its rows may come to

MOST_NODES = 2000  # a limit on time would make the answer depend on the machine
# In intervals: of two equally cheap timetables, it prefers the one already simulated.
CHANGE_COST = 1e-3


class ShiftCover:
    """The shifts to choose from, and the fewest and most servers that each interval may have.

    A choice is given as `starters`: how many people start each shift. With no shifts, any number
    may work in any interval, but a rise and a fall are `spell` intervals apart.
    """

    def __init__(
        self, day: Day, shifts: Sequence[Shift], fewest: Servers, most: int, spell: int = 1
    ) -> None:
        self.day, self.spell = day, spell
        self.is_free = not shifts
        self.shifts = list(shifts) or [Shift(start, 1) for start in range(day.count)]
        cells = [
            (interval, index)
            for index, shift in enumerate(self.shifts)
            for interval in shift.covers(day)
        ]
        rows, columns = np.array(cells).T
        self.matrix = sparse.csr_array(
            (np.ones(len(cells)), (rows, columns)), shape=(day.count, len(self.shifts))
        )
        lengths = np.array([float(shift.length) for shift in self.shifts])
        self.costs = day.lengths if self.is_free else lengths
        self.is_covered = self.matrix.sum(axis=1) > 0
        self.fewest = fewest * self.is_covered
        self.most = most * self.is_covered

    def servers(self, starters: Servers) -> Servers:
        """How many are then on duty in each interval."""
        return np.asarray(np.rint(self.matrix @ starters), np.int64)

    def cost(self, starters: Servers) -> float:
        """The time on the timetable, in server-intervals."""
        return round(float(self.costs @ starters), 9)

    def unpaid_share(self, starters: Servers, intervals: int) -> Floats:
        """For so many intervals after closing: the share of the last servers who are off shift."""
        ends = np.array([shift.start + shift.length for shift in self.shifts]) - self.day.count
        staying = (ends > np.arange(intervals)[:, None]) @ starters
        share: Floats = 1 - staying / max(self.servers(starters)[-1], 1)
        return share

    def covering(self, needs: Servers) -> Servers | None:
        """The cheapest starters that give at least these servers, or None if there are none."""
        lowest = np.maximum(needs, self.fewest)
        if (lowest > self.most).any():
            return None
        if not self.is_free:
            return self._solve(self.costs, np.inf, [(self.matrix, lowest, self.most)], 0)
        if self.spell == 1:
            return lowest
        peak = int(lowest.max())
        steady = self._solve(
            self.costs, np.inf, [(self.matrix, lowest, peak)], 0, steepest=int(np.ptp(lowest))
        )
        return np.full_like(lowest, peak) if steady is None else steady

    def improved(
        self, starters: Servers, spare: Floats, effects: MarginalEffects
    ) -> Servers | None:
        """The cheapest starters that should meet every requirement, if the effects add up.

        They were measured for one server, so no interval loses more than one, or is given credit
        for more.
        """
        servers, shifts, count = self.servers(starters), len(self.shifts), self.matrix.shape[0]
        spare = spare.ravel()
        at_risk = np.flatnonzero(spare + effects.fewer.sum(axis=1) < 0)
        # The unknowns are the starters, the intervals that gain a server, those that lose one, and
        # what is still short. Without the last there might be no solution, when an interval needs
        # two servers more.
        shortfall = sparse.diags_array(np.maximum(-spare[at_risk], 0.0))
        same, nothing = sparse.eye_array(count), sparse.csr_array((count, len(at_risk)))
        no_shifts = sparse.csr_array((len(at_risk), shifts))
        gains = [no_shifts, effects.more[at_risk], effects.fewer[at_risk], shortfall]
        constraints: list[Constraint] = [
            (sparse.hstack([self.matrix, -same, same, nothing]), servers, np.inf),
            (sparse.hstack([self.matrix, 0 * same, 0 * same, nothing]), self.fewest, self.most),
            (sparse.hstack([0 * self.matrix, same, same, nothing]), 0, 1),
            (sparse.hstack(gains), -spare[at_risk], np.inf),
        ]
        # Every server is priced with the overtime that one more brings, and a loss pays the
        # difference. Neither that nor a server's price may be negative, or the solver would claim
        # changes that it doesn't make.
        slope = effects.overtime_of_more.clip(CHANGE_COST - self.day.lengths, None)
        losing = (effects.overtime_of_fewer + slope).clip(0)
        costs = [
            self.costs + slope @ self.matrix,
            np.full(count, CHANGE_COST),
            CHANGE_COST + losing,
            np.full(len(at_risk), 20 * self.costs.max()),
        ]
        upper = np.concatenate([np.full(shifts, np.inf), np.ones(2 * count + len(at_risk))])
        steepest = int(np.abs(servers - np.roll(servers, 1)).max()) + 2
        return self._solve(np.concatenate(costs), upper, constraints, len(at_risk), steepest)

    def _solve(
        self,
        costs: Floats,
        upper: Floats | float,
        constraints: list[Constraint],
        loose: int,
        steepest: int = 0,
    ) -> Servers | None:
        """All the unknowns are whole numbers but the last `loose`.

        `steepest` bounds a step of a smoothed timetable.
        """
        is_whole = np.repeat([1, 0], [len(costs) - loose, loose])
        if self.spell > 1:
            on_servers, on_flags, bounds = turning_limits(self.day, self.spell, steepest)
            flags = on_flags.shape[1]
            others = sparse.csr_array((len(bounds), len(costs) - self.day.count))
            constraints = [
                *(
                    (sparse.hstack([a, sparse.csr_array((a.shape[0], flags))]), *ends)
                    for a, *ends in constraints
                ),
                (sparse.hstack([on_servers, others, on_flags]), -np.inf, bounds),
            ]
            upper = np.append(np.broadcast_to(upper, len(costs)), np.ones(flags))
            costs = np.append(costs, np.zeros(flags))
            is_whole = np.append(is_whole, np.ones(flags, int))
        solution = optimize.milp(
            costs,
            integrality=is_whole,
            bounds=optimize.Bounds(0, upper),
            constraints=[optimize.LinearConstraint(*each) for each in constraints],
            options={"node_limit": MOST_NODES, "mip_rel_gap": 1e-5},
        )
        if solution.x is None:
            return None
        return np.rint(solution.x[: len(self.shifts)]).astype(np.int64)
