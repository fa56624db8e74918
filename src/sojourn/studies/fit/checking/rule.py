"""The one rule by which a figure of the model is judged against the log's.

A figure *differs* if its gap is too large both for chance and for practice. It *agrees* if its gap
is small enough for practice, and the log is long enough to rule out a model that is far off.
Otherwise it is unsure. So noise may spare a model from failing, but it passes nothing.

Gaps are ratios, since the noise of a wait grows with it. A floor is added to both sides first, so
that a large ratio between two negligible waits is a small gap.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.student import t_factor
from sojourn.studies.fit.checking.record import Finding, JudgedFigure

FALSE_ALARMS = 0.05  # the chance that any figure of a true model differs
FALSE_PASSES = 0.05  # the chance that a figure agrees, if it is just far off
FAR_OFF = 1.5
TOLERANCE = 0.15
SHARE_FLOOR = 0.03
FEWEST_OBSERVED = 30  # below which a mean is too far from normal to judge
_TOLERANCES = {"arrivals": 0.05, "time_to_abandon": 0.25}


class FigurePair(NamedTuple):
    """A figure from both sides."""

    address: Address
    log: float
    model: float
    noise: float  # the standard deviation that chance gives their gap, as `gap` measures it
    floor: float  # an amount that is too small to matter
    when: str = ""


def gap(first: float, second: float, floor: float) -> float:
    """The logarithm of their ratio, with the floor added to each."""
    return math.log((first + floor) / (second + floor))


def standard_error(estimate: Estimate, replications: int, confidence: float) -> float:
    """Of a simulated figure. It is infinite if there is no interval to go by."""
    half = estimate.half_width
    return math.inf if half is None else half / t_factor(confidence, max(replications - 1, 1))


def judge(pairs: Sequence[FigurePair]) -> list[JudgedFigure]:
    """All of a model's figures at once, since each one is another chance of a false alarm."""
    pairs = [pair for pair in pairs if pair.noise < math.log(1e6)]
    alarm = NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * max(len(pairs), 1)))
    return [_judged(pair, alarm) for pair in pairs]


def _judged(pair: FigurePair, alarm: float) -> JudgedFigure:
    apart = abs(gap(pair.log, pair.model, pair.floor))
    tolerated = math.log1p(_TOLERANCES.get(pair.address.metric, TOLERANCE))
    allowed = max(tolerated, alarm * pair.noise)
    at_worst = apart + NormalDist().inv_cdf(1 - FALSE_PASSES) * pair.noise
    finding: Finding = (
        "agrees" if apart <= tolerated and at_worst <= math.log(FAR_OFF) else "unsure"
    )
    low, high = around(pair.address, pair.model, allowed, pair.floor)
    finding = "differs" if apart > allowed else finding
    return JudgedFigure(
        pair.address, pair.when, pair.log, pair.model, math.exp(apart), low, high, finding
    )


def around(address: Address, value: float, reach: float, floor: float) -> tuple[float, float]:
    """The figures whose gap from the value is within reach."""
    low, high = ((value + floor) * math.exp(side * reach) - floor for side in (-1, 1))
    high = min(high, 1.0) if address.unit == "share" else high
    return min(max(low, 0.0), value), max(high, value)
