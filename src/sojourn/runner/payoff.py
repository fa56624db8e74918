"""Whether control variates save more than measuring each replication's luck costs."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import geometric_mean

from sojourn.runner.precision import attained
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.noise.controls import FEWEST_TO_ADJUST

ENOUGH_TO_JUDGE = 100  # replications
LEAST_GAIN = 1.1  # in variance. It grows with the replications, and measuring costs about a fifth


def awaited_gains_too_little(estimators: Sequence[Estimator]) -> bool:
    """In a run to a precision, only the figure that it waits for counts."""
    if estimators[0].sample.count < ENOUGH_TO_JUDGE or estimators[0].sample.with_noise is None:
        return False

    def furthest(plain: bool) -> float:
        figures = (pair for each in estimators for pair in attained(each, plain))
        return max(
            (own.attained / own.asked for own, is_curable in figures if is_curable), default=0
        )

    adjusted = furthest(False)
    return adjusted > 1 and furthest(True) ** 2 < LEAST_GAIN * adjusted**2


def trial_of(replications: int) -> int:
    """After how many of a fixed number to judge, or 0 if too few would be left to save much."""
    trial = min(replications // 2, ENOUGH_TO_JUDGE)
    return trial if trial >= FEWEST_TO_ADJUST else 0


def typical_gains_too_little(estimators: Sequence[Estimator]) -> bool:
    """A fixed number of replications waits for no figure, so all the main ones count alike."""
    gains = []
    for each in estimators:
        plain = {own.address: own.attained for own, _ in attained(each, plain=True)}
        pairs = ((plain.get(own.address, 0.0), own.attained) for own, _ in attained(each))
        gains += [(before / after) ** 2 for before, after in pairs if 0 < before * after < 1e300]
    return bool(gains) and geometric_mean(gains) < LEAST_GAIN
