"""A product-form station with its open jobs summed out, for each number of closed jobs.

With c servers and open work a, k closed jobs have the weight of the sum, over n >= k, of C(n, k)
a^(n-k) / b(n), where b(n) is the product of min(i, c) for i up to n. Every term is positive and
kept as a logarithm, so nothing overflows or cancels, whatever the number of servers. With no closed
jobs this is Erlang C.
"""

from __future__ import annotations

import math

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.theory.exact.laws import log_factorials


def log_powers(base: float, exponents: Floats) -> Floats:
    """0 to the power 0 is 1."""
    return exponents * math.log(base) if base else np.where(exponents == 0, 0.0, -np.inf)


class Crowding:
    """Its arrays have an entry for each number of closed jobs, from 0 to `most`."""

    def __init__(self, servers: int, work: float, most: int) -> None:
        closed, spare = np.arange(most + 2.0), 1 - work / servers
        factorials, few = log_factorials(servers + 1), min(servers, most + 2)
        with_room = np.full(closed.size, -np.inf)
        series = np.logaddexp.accumulate(
            log_powers(work, np.arange(float(servers))) - factorials[:-1]
        )
        with_room[:few] = series[::-1][:few] - factorials[:few]
        # Pascal's rule gives the sum over n >= c for k from that for k - 1, and one further term.
        terms, few = np.full(closed.size, -np.inf), min(servers + 1, most + 2)
        terms[:few] = (
            log_powers(work / servers, servers - closed[:few])
            - factorials[:few]
            - factorials[::-1][:few]
        )
        full = np.logaddexp.accumulate(terms + closed * math.log(spare)) - (closed + 1) * math.log(
            spare
        )
        full += (servers - closed) * math.log(servers)
        weights = np.logaddexp(with_room, full)
        self.servers = servers
        self.log_weights = weights[:-1]
        # Of each weight to the last, from `servers` jobs on.
        self.log_ratio = -math.log(servers * spare)
        self.all_busy = np.exp(full - weights)[:-1]
        self.jobs = closed[:-1] + work * closed[1:] * np.exp(np.diff(weights))
        # The stages of a newcomer's wait: the mean of n - c + 1, where that is positive.
        self.stages = (closed[1:] - servers) * self.all_busy + work * closed[1:] * np.exp(
            full[1:] - weights[:-1]
        )
