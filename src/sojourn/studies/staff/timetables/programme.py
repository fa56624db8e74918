"""Integer programmes of any size, solved in work that is bounded by counts and never by time.

A limit on time would make the answer depend on the machine.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from sojourn.model.distributions.base import Floats

Mask = NDArray[np.bool_]

SMALL = 12_000  # choices times intervals: a programme with no more is solved in one piece
MOST_NODES = 300
MOST_ROUNDINGS = 40
STRETCH = 40  # choices that are solved again together
MOST_STRETCHES = 48
NODES_IN_A_STRETCH = 20
NEAR_ENOUGH = 0.003  # above the cost with fractions allowed, which no whole answer can beat
GAP = 1e-3  # of the cost: proving that nothing smaller can be saved takes most of a solver's time
TOLERANCE = 1e-6


def is_small(choices: int, intervals: int) -> bool:
    """Whether a programme of this size is solved in one piece."""
    return choices * intervals <= SMALL


class IntegerProgramme:
    """The least cost over named blocks of unknowns, of which the first holds the choices.

    `spans` says which intervals each choice bears on. The other blocks follow from the choices.
    """

    def __init__(self, name: str, costs: Floats, spans: sparse.csr_array, least: Any = 0) -> None:
        self._spans = spans
        self._sizes: dict[str, int] = {}
        self._columns: list[Floats] = []
        self._rows: list[tuple[Mapping[str, Any], Any, Any]] = []
        self.add(name, costs, least=least, is_whole=True)

    def add(
        self,
        name: str,
        costs: Floats,
        *,
        least: Any = 0,
        most: Any = np.inf,
        is_whole: Any = False,
        interval: Any = -1,
    ) -> None:
        """A block of unknowns. `interval` is the one that each belongs to, or -1 for none."""
        self._sizes[name] = len(costs)
        self._columns.append(np.array(np.broadcast_arrays(costs, least, most, is_whole, interval)))

    def require(self, terms: Mapping[str, Any], least: Any = -np.inf, most: Any = np.inf) -> None:
        """Rows that add up a matrix times each of some blocks."""
        self._rows.append((terms, least, most))

    def solve(self, report: Callable[[int, int], None]) -> NDArray[np.int64] | None:
        """The choices, or None if none were found. A large programme's may not be the best.

        `report` is told how many of its stretches are done, and how many there are.
        """
        costs, least, most, whole, intervals = np.concatenate(self._columns, axis=1)
        solver, is_whole = _Solver(costs, *self._constraints()), whole > 0
        choices, found = self._spans.shape[0], None
        if is_small(*self._spans.shape):
            found = solver.solve(least, most, is_whole, MOST_NODES)
        if found is None and (relaxed := solver.solve(least, most)) is not None:
            found = solver.rounded(relaxed, least, most, is_whole, choices)
            bound, stretches = costs @ relaxed, self._stretches(intervals.astype(int))
            for done, is_open in enumerate(stretches):
                if found is None or costs @ found - bound <= NEAR_ENOUGH * abs(bound):
                    break
                report(done, len(stretches))
                found = solver.improved(found, is_open, least, most, is_whole)
        return None if found is None else np.rint(found[:choices]).astype(np.int64)

    def _constraints(self) -> tuple[sparse.csr_array, Floats, Floats]:
        matrices, ends = [], []
        for terms, least, most in self._rows:
            height = next(iter(terms.values())).shape[0]
            blocks = [
                terms.get(name, sparse.csr_array((height, size)))
                for name, size in self._sizes.items()
            ]
            matrices.append(sparse.hstack(blocks, format="csr"))
            ends.append([np.broadcast_to(end, height) for end in (least, most)])
        lows, highs = np.concatenate(ends, axis=1)
        return sparse.vstack(matrices, format="csr"), lows, highs

    def _stretches(self, intervals: NDArray[np.int64]) -> list[Mask]:
        """Choices that are close in time, with the unknowns of the intervals that they bear on."""
        choices, count = self._spans.shape
        order = np.argsort(self._spans @ np.arange(count) / self._spans.sum(axis=1).clip(1e-9))
        stride = max(STRETCH // 2, -(-choices // MOST_STRETCHES))
        stretches = []
        for first in range(0, choices - STRETCH // 2, stride):
            chosen = np.isin(np.arange(choices), order[first : first + STRETCH])
            is_open = np.append(chosen @ self._spans > 0, True)[intervals]
            is_open[:choices] = chosen
            stretches.append(is_open)
        return stretches


class _Solver:
    """The costs and the rows, to be solved within different bounds."""

    def __init__(self, costs: Floats, matrix: sparse.csr_array, lows: Floats, highs: Floats):
        self.costs, self.matrix, self.lows, self.highs = costs, matrix.tocsc(), lows, highs

    def solve(
        self, least: Floats, most: Floats, is_whole: Mask | None = None, nodes: int = 1
    ) -> Floats | None:
        """With fractions allowed, unless `is_whole` says otherwise."""
        solution = optimize.milp(
            self.costs,
            integrality=None if is_whole is None else is_whole.astype(np.int64),
            bounds=optimize.Bounds(least, most),
            constraints=optimize.LinearConstraint(self.matrix, self.lows, self.highs),
            options={"node_limit": nodes, "mip_rel_gap": GAP},
        )
        found: Floats | None = solution.x
        return found

    def rounded(
        self, values: Floats, least: Floats, most: Floats, is_whole: Mask, choices: int
    ) -> Floats | None:
        """Rounds up the largest fractions and solves again, so that the rest make up for it."""
        for rounding in range(MOST_ROUNDINGS):
            fractions = np.where(is_whole, (values + TOLERANCE) % 1, 0.0)
            loose = np.flatnonzero(fractions > 2 * TOLERANCE)
            if not loose.size:
                return values
            # What the choices must cover is settled before they are.
            loose = loose[loose >= choices] if loose[-1] >= choices else loose
            share = max(1 / 3, 2 * rounding / MOST_ROUNDINGS - 0.75)
            loose = loose[np.argsort(-fractions[loose], kind="stable")]
            is_chosen = np.isin(np.arange(len(values)), loose[: 1 + int(share * len(loose))])
            is_first = np.arange(len(values)) == loose[0]
            for bounds in (
                (np.where(is_chosen, np.ceil(values), least), most),
                (np.where(is_first, np.ceil(values), least), most),
                (least, np.where(is_first, np.floor(values), most)),
            ):
                if (found := self.solve(*bounds)) is not None:
                    values, (least, most) = found, bounds
                    break
            else:
                break
        # Limits stand in the way of rounding up, so the solver picks a side for what is left.
        below = np.where(is_whole, np.maximum(np.floor(values + TOLERANCE) - 1, 0), least)
        return self.solve(np.minimum(least, below), most, is_whole, NODES_IN_A_STRETCH)

    def improved(
        self, values: Floats, is_open: Mask, least: Floats, most: Floats, is_whole: Mask
    ) -> Floats:
        """The same but for the open unknowns, if other values of those cost less."""
        matrix, fixed = self.matrix[:, is_open], self.matrix @ np.where(is_open, 0.0, values)
        rows = abs(matrix).sum(axis=1) > 0
        lows, highs = (self.lows - fixed)[rows], (self.highs - fixed)[rows]
        part = _Solver(self.costs[is_open], matrix.tocsr()[rows], lows, highs)
        found = part.solve(least[is_open], most[is_open], is_whole[is_open], NODES_IN_A_STRETCH)
        if found is None or part.costs @ found >= part.costs @ values[is_open]:
            return values
        values = values.copy()
        values[is_open] = found
        return values
