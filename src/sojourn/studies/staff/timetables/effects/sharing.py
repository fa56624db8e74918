"""Lets neighbouring intervals share what they have learnt of how many servers are needed.

Where the load changes smoothly, so does the need, and a curve through an interval's neighbours
predicts it better than a few days of its own. The two are weighed by their errors, as in the
Fay-Herriot model. The curve's error is measured, so a jagged day shares next to nothing.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sojourn.model.distributions.base import Floats

REACHES = 3, 5, 8, 12  # intervals on each side
FEWEST_KNOWN = 40  # intervals: with fewer, the curve's error can't be measured
OUTLIER = 3.0  # standard deviations from the curve, past which an interval keeps its own figure
LIKENESS = 2.0  # neighbours' errors go together, so their mean varies about this much more


def around(values: Floats, reach: int, repeats: bool) -> Floats:
    """Adds a last axis with each interval's neighbours, which are 0 beyond the ends of a day."""
    ends = [(0, 0)] * (values.ndim - 1) + [(reach, reach)]
    padded = np.pad(values, ends, "wrap") if repeats else np.pad(values, ends)
    return sliding_window_view(padded, 2 * reach + 1, axis=-1)


def shared(needs: Floats, variances: Floats, repeats: bool) -> tuple[Floats, Floats]:
    """Better estimates, and their variances. An interval with a variance of 0 takes no part."""
    is_known = variances > 0
    if is_known.sum() < FEWEST_KNOWN:
        return needs, variances
    # An interval's own variance is low just when its figure is lucky, so it would be a bad weight.
    usual = around(variances, 2, repeats).sum(-1) / around(is_known.astype(float), 2, repeats).sum(
        -1
    ).clip(1)
    weights = is_known / np.where(is_known, usual, 1.0)
    curves = [_curve(needs, weights, reach, repeats) for reach in REACHES]

    def misfit(curve: tuple[Floats, Floats]) -> float:
        return float(np.minimum(weights * (needs - curve[0]) ** 2, OUTLIER**4).sum())

    predicted, spread = min(curves, key=misfit)
    is_fitted = is_known & (spread < usual)
    excess = (weights * ((needs - predicted) ** 2 - spread))[is_fitted] - 1
    roughness = max(float(excess.mean()), 0.0) if is_fitted.any() else 0.0
    doubt = LIKENESS * spread + roughness * usual
    is_usual = is_fitted & ((needs - predicted) ** 2 < OUTLIER**2 * (doubt + usual))
    trust = np.where(is_usual, usual / np.where(is_usual, usual + doubt, 1.0), 0.0)
    return needs + trust * (predicted - needs), variances * (1 - trust)


def _curve(values: Floats, weights: Floats, reach: int, repeats: bool) -> tuple[Floats, Floats]:
    """What a parabola through its neighbours gives for each interval, and the variance of that."""
    offsets = np.arange(-reach, reach + 1)
    powers = np.vander(offsets / reach, 3, increasing=True)
    near = around(weights, reach, repeats) * (offsets != 0)
    normal = np.einsum("ik,ka,kb->iab", near, powers, powers)
    inverse = np.linalg.inv(normal + 1e-9 * weights.max() * np.eye(3))
    moments = (near * (around(values, reach, repeats) - values[:, None])) @ powers
    return values + (inverse[:, 0] * moments).sum(axis=1), inverse[:, 0, 0]
