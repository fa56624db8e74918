"""Which of many figures really fall short of a target. Among 80 that just meet it, two seem to."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist

from sojourn.statistics.digits import order
from sojourn.statistics.intervals import Estimate


def fall_short(figures: Sequence[Estimate], target: float, confidence: float) -> list[bool]:
    """By Benjamini and Hochberg's rule, with each figure's error read from its interval.

    Where none falls short, one is said to no more often than a single interval lies wholly below
    its true value. Where many do, the rule asks little more of each than its own interval does.
    """
    tail = (1 - confidence) / 2
    chances = [_chance(own, target, tail) for own in figures]
    count = sum(own.value is not None for own in figures)
    ranked = enumerate(sorted(chances), 1)
    cut = max((own for rank, own in ranked if own * count <= tail * rank and own < 1), default=-1.0)
    return [own <= cut for own in chances]


def _chance(found: Estimate, target: float, tail: float) -> float:
    """Of so low a figure, were the truth at the target. It is 1 if the interval reaches that."""
    if found.value is None:
        return 1.0
    high = found.value if found.high is None else found.high
    if order(high, target) >= 0:
        return 1.0
    if high <= found.value:
        return 0.0
    normal = NormalDist()
    return normal.cdf(normal.inv_cdf(tail) * (target - found.value) / (high - found.value))
