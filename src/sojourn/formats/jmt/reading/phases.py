"""JMT's three kinds of correlated arrivals, each as a Poisson stream that goes through phases."""

from __future__ import annotations

import math

import numpy as np

from sojourn.formats.jmt.design import PhasedArrivals
from sojourn.formats.jmt.distributions import (
    distribution,
    exponential,
    family_of,
    rate_of,
    values_of,
)
from sojourn.formats.jmt.xml_elements import Parameter, inexpressible

_MOST_PHASES = 40  # as many as a live expression can draw among
_ROUNDING = 1e-6  # JMT's own allowance in a row's sum
_IN_TURN = [[0.0, 1.0], [1.0, 0.0]]


def phases_of(strategy: Parameter) -> PhasedArrivals | None:
    """None if this strategy's gaps are independent."""
    if strategy.is_null or strategy.kind != "ServiceTimeStrategy":
        return None
    law, settings = strategy.parts(2)
    family = family_of(law, settings)
    if family == "Burst":
        return _burst(law, settings)
    if family not in ("MMPP2", "MAP"):
        return None
    law.parts(0)
    return _mmpp2(settings) if family == "MMPP2" else _map(settings)


def _mmpp2(settings: Parameter) -> PhasedArrivals:
    *rates, first, second = values_of(settings, "MMPP2", "lambda0 lambda1 sigma0 sigma1")
    if not (first and second and 0 < max(rates) < math.inf):
        raise settings.element.refusal(
            "MMPP2 needs both sigmas and a lambda above 0, and all of them finite. Correct them."
        )
    return PhasedArrivals(rates, [1.0, 0.0], [exponential(first), exponential(second)], _IN_TURN)


def _burst(law: Parameter, settings: Parameter) -> PhasedArrivals:
    """JMT drops the gap that an interval's end cuts, which an exponential one doesn't show."""
    parts = law.parts()
    chance, *lengths = parts[:3] if len(parts) == 4 else law.parts(3)
    rates = [rate_of(distribution(each)) for each in settings.parts(2)]
    if not all(rates):
        feature = "Burst arrivals whose gaps are not exponential, which each interval starts afresh"
        raise inexpressible(feature, settings.line, "Make both value distributions exponential.")
    times = [distribution(each) for each in lengths]
    if chance.number() > 1 or not all(times):
        raise law.element.refusal(
            "Burst needs a probability up to 1, and intervals that take time. Correct it."
        )
    if len(parts) == 4 and parts[3].flag():
        return PhasedArrivals(rates, [1.0, 0.0], times, _IN_TURN)
    chances = [chance.number(), 1 - chance.number()]
    return PhasedArrivals(rates, chances, times, [chances, chances])


def _map(settings: Parameter) -> PhasedArrivals:
    """D0 has the rates of moving between phases in silence, and D1 those with an arrival.

    An arrival can't restart a control's clock. So the clock ticks at the highest silent rate in
    every phase, and a tick may leave the phase as it is.
    """
    hidden, seen = settings.parts(2)
    if not 0 < (size := len(hidden.parts())) <= _MOST_PHASES:
        raise inexpressible(f"a MAP with no phases, or over {_MOST_PHASES}", settings.line)
    d0, d1 = (
        np.array([[each.number(least) for each in row.parts(size)] for row in matrix.parts(size)])
        for matrix, least in ((hidden, -math.inf), (seen, 0.0))
    )
    silent, rates = d0 - np.diag(d0.diagonal()), d1.sum(axis=1)
    if (
        silent.min() < 0
        or d0.diagonal().max() >= 0
        or abs(d0.sum(axis=1) + rates).max() > _ROUNDING
    ):
        raise settings.element.refusal(
            "D0 and D1 must hold rates, and each row of their sum must come to 0. Correct them."
        )
    # JMT starts in the phase that a typical arrival leaves behind.
    moves = (silent + d1 - np.diag((silent + d1).sum(axis=1))).T
    balance = np.vstack([moves / (abs(moves).max() or 1), np.ones(size)])
    shares, _, rank, _ = np.linalg.lstsq(balance, np.eye(size + 1)[size])
    start = np.where(shares > _ROUNDING**2, shares, 0) @ d1
    if rank < size or not start.sum() > 0:
        raise settings.element.refusal(
            "the phases of a MAP must lead to one another, and bring arrivals. Correct them."
        )
    ticks = silent.sum(axis=1).max()
    after_tick = (silent + np.diag(ticks - silent.sum(axis=1))) / (ticks or 1)
    after_arrival = [
        (row / rate if rate else own).tolist()
        for row, rate, own in zip(d1, rates, np.eye(size), strict=True)
    ]
    return PhasedArrivals(
        rates.tolist(),
        (start / start.sum()).tolist(),
        [exponential(float(ticks))] * size if ticks else None,
        after_tick.tolist(),
        None if after_arrival == np.eye(size).tolist() else after_arrival,
    )
