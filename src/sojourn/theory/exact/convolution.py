"""The normalising constants of a closed product-form network, for each population up to its own.

They are kept as logarithms, and built by adding positive terms only. Mean value analysis gets a
multi-server station's chance of being empty by subtraction, and loses all its digits when the
station is busy.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.theory.exact.crowding import Crowding, log_powers
from sojourn.theory.exact.laws import log_factorials
from sojourn.theory.exact.load_dependent import RateByCount


@dataclass(frozen=True)
class Factor:
    """A station at which jobs slow each other down."""

    crowding: Crowding | RateByCount
    demands: Sequence[float]  # of each chain, at one copy
    copies: int


def seconds_needed(populations: Sequence[int], servers: Sequence[tuple[float, int]]) -> float:
    """`servers` has each station's servers and copies."""
    points, chains = math.prod(size + 1.0 for size in populations), len(populations)
    sweep = chains * (4e-8 * points + 1e-5)
    rows = points / (max(populations) + 1)
    once = sum(
        copies * (sweep * (min(count, sum(populations)) + 1) + 1e-5 * rows * chains)
        for count, copies in servers
    )
    return once * (2 + math.log2(len(servers) or 1)) + (len(servers) + 1) * (3 * sweep + 1e-4)


def delays(populations: Sequence[int], demands: Sequence[float]) -> Floats:
    """The constants of a network of only infinite-server stations, with these demands in all."""
    constants = np.zeros(())
    for size, demand in zip(populations, demands, strict=True):
        constants = np.add.outer(
            constants, log_powers(demand, np.arange(size + 1.0)) - log_factorials(size + 1)
        )
    return constants


def _with_one_more_job(constants: Floats, demands: Sequence[float]) -> Floats:
    total = np.full_like(constants, -np.inf)
    for axis, demand in enumerate(demands):
        if demand:
            later, earlier = np.moveaxis(total, axis, 0)[1:], np.moveaxis(constants, axis, 0)[:-1]
            np.logaddexp(later, earlier + math.log(demand), out=later)
    return total


def _with_single_server(constants: Floats, logs: Sequence[float]) -> Floats:
    """Buzen's recursion, a whole row at a time. The last axis should be the longest."""
    total = constants.copy()
    ramp = np.arange(total.shape[-1]) * (logs[-1] if logs[-1] > -math.inf else 0.0)
    for index in np.ndindex(total.shape[:-1]):
        row = total[index]
        for axis, jobs in enumerate(index):
            if jobs:
                row = np.logaddexp(
                    row, total[(*index[:axis], jobs - 1, *index[axis + 1 :])] + logs[axis]
                )
        total[index] = np.logaddexp.accumulate(row - ramp) + ramp if logs[-1] > -math.inf else row
    return total


def with_station(constants: Floats, factor: Factor, copies: int) -> Floats:
    """Horner's rule over the number of jobs at the station.

    From its last server on, the weights are geometric.
    """
    crowding = factor.crowding
    top = min(crowding.servers, crowding.log_weights.size) - 1
    logs = [
        math.log(demand) + crowding.log_ratio if demand else -math.inf for demand in factor.demands
    ]
    for _ in range(copies):
        total = _with_single_server(constants, logs) + crowding.log_weights[top]
        for jobs in reversed(range(top)):
            total = np.logaddexp(
                _with_one_more_job(total, factor.demands), constants + crowding.log_weights[jobs]
            )
        constants = total
    return constants


def without_each(constants: Floats, factors: Sequence[Factor]) -> Iterator[Floats]:
    """For each station in turn, the constants with every station but one copy of it.

    Halving shares the work.
    """
    if len(factors) < 2:
        yield from (with_station(constants, factor, factor.copies - 1) for factor in factors)
        return
    halves = factors[: len(factors) // 2], factors[len(factors) // 2 :]
    for own, others in (halves, halves[::-1]):
        rest = constants
        for factor in others:
            rest = with_station(rest, factor, factor.copies)
        yield from without_each(rest, own)


def jobs_present(rest: Floats, factor: Factor, population: Sequence[int]) -> Floats:
    """The chance of each number of closed jobs at one copy, given the constants without it."""
    jobs = np.indices([size + 1 for size in population]).sum(axis=0)
    weights = factor.crowding.log_weights
    logs = delays(population, factor.demands) + (weights + log_factorials(weights.size))[jobs]
    logs += rest[tuple(slice(size, None, -1) for size in population)]
    chances = np.bincount(jobs.ravel(), np.exp(logs - logs.max()).ravel(), weights.size).astype(
        np.float64
    )
    return chances / float(chances.sum())
