"""The traffic equations: a vertex carries what enters there, and its share of its senders' flow."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from sojourn import limits
from sojourn.model.planning.graphs import Vertex, cycles

if TYPE_CHECKING:
    from scipy.sparse import csc_array

LARGEST_DENSE = 400  # past this, a sparse solver repays the time taken to import it
LARGEST_FACTORED = (
    2_000  # past this, factoring a densely linked loop takes cubic time, so a series is tried first
)
MOST_TERMS = 5_000
ROUNDING = 1e-9


def product(first: float, second: float) -> float:
    """Nothing times infinity is nothing: no jobs bring no work."""
    return first * second if first and second else 0.0


def carried(
    shares: Mapping[Vertex, Mapping[Vertex, float]], entering: Mapping[Vertex, float]
) -> dict[Vertex, float]:
    """The flow through each vertex.

    It is infinite in a loop that is fed and gives back at least what it takes.
    """
    flows = {vertex: entering.get(vertex, 0.0) for vertex in shares}
    for group in cycles(shares):
        inside = {vertex: index for index, vertex in enumerate(group)}
        if (group[1:] or group[0] in shares[group[0]]) and any(flows[vertex] for vertex in group):
            flows.update(
                zip(
                    group,
                    _round_a_loop(shares, inside, [flows[vertex] for vertex in group]),
                    strict=True,
                )
            )
        for vertex in group:
            for target, share in shares[vertex].items():
                if target not in inside:
                    flows[target] += product(flows[vertex], share)
    return flows


def _round_a_loop(
    shares: Mapping[Vertex, Mapping[Vertex, float]],
    inside: Mapping[Vertex, int],
    entering: list[float],
) -> list[float]:
    size = len(inside)
    endless = [math.inf] * size
    links = [
        (inside[to], inside[v], share)
        for v in inside
        for to, share in shares[v].items()
        if to in inside
    ]
    rows, columns, values = map(np.array, zip(*links, strict=True))
    if math.inf in entering or np.bincount(columns, values).min() > 1 - 1e-14:
        return endless
    if size == 1:
        return [entering[0] / (1 - float(values[0]))]
    try:
        if size <= LARGEST_DENSE:
            matrix = np.eye(size)
            matrix[rows, columns] -= values
            flows = np.linalg.solve(matrix, entering)
        else:
            from scipy.sparse import csc_array, identity
            from scipy.sparse.linalg import splu

            onward = csc_array((values, (rows, columns)), (size, size))
            if size > LARGEST_FACTORED and (summed := _move_by_move(onward, entering)):
                return summed
            flows = splu((identity(size, format="csc") - onward).tocsc()).solve(np.array(entering))
    except (np.linalg.LinAlgError, RuntimeError):  # singular
        return endless
    most = 1e14 * sum(entering)  # any more is rounding, in a loop that gives back all that it takes
    is_solution = flows.min() >= -ROUNDING * flows.max() and 0 < flows.max() < most
    return flows.clip(0).tolist() if is_solution else endless


def _move_by_move(onward: csc_array, entering: list[float]) -> list[float] | None:
    """Adds up the jobs that are left after each move.

    None if they leave too slowly for that, or multiply.
    """
    left, flows = np.array(entering), np.array(entering)
    for _ in range(MOST_TERMS):
        left = onward @ left
        if left.max() > limits.LARGEST_NUMBER:
            break
        flows += left
        if (left <= math.ulp(1.0) * flows).all():
            return list(map(float, flows))
    return None
