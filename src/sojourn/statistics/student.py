"""Student's t quantile. SciPy has it, but importing that takes half the time of a small run."""

from __future__ import annotations

import math
from functools import lru_cache
from statistics import NormalDist

SERIES_UP_TO = 300


def _central(angle: float, degrees: int) -> float:
    """The chance that |t| is below sqrt(degrees) * tan(angle), by a finite series."""
    odd = degrees % 2
    term, total = math.cos(angle) if odd else 1.0, 0.0
    for k in range(odd, degrees - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (k + 1) / (k + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total


@lru_cache(maxsize=256)
def t_factor(confidence: float, degrees: int) -> float:
    """How many standard errors a two-sided interval reaches on each side."""
    if degrees > SERIES_UP_TO:
        z = NormalDist().inv_cdf((1 + confidence) / 2)
        terms = (
            z,
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        )
        return sum(term / degrees**power for power, term in enumerate(terms))
    low, high = 0.0, math.pi / 2
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if _central(middle, degrees) < confidence else (low, middle)
    return math.sqrt(degrees) * math.tan(high)
