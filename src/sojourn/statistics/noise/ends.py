"""A replication's controls, from the sums of noise that its meters hold for each period.

Noise late in a window moves the queue after the window, and the window begins with a queue that
earlier noise made. So a sum of noise times a weight overstates the window's luck, by the change in
that weight's integral over the backlog. In steady state that change has a mean of 0, and is taken
off. If the warm-up were too short, doing so would also take the start's bias off a figure.
"""

from __future__ import annotations

import numpy as np

from sojourn.engine.fields import NOISE_SUMS
from sojourn.model.distributions.base import Floats

# Roughly the power of the backlog that each sum's weight is.
POWERS = {"by_work": 1, "by_backlog": 1, "by_root": 0.5, "by_full": 0, "by_near": 0, "by_lately": 0}
_PLACES = np.array([NOISE_SUMS.index(name) for name in POWERS])
_SERVICE = NOISE_SUMS.index("service")  # and not the inflow, which alone explains the arrivals
_RAISED = np.array(list(POWERS.values())) + 1.0


def of_periods(noise: Floats) -> Floats:
    """From ... x `NOISE_FIELDS` to ... x `NOISE_SUMS`.

    Under a timetable the backlog differs from one interval to the next, so its change stays in.
    """
    return noise[..., : len(NOISE_SUMS)]


def of_whole_window(noise: Floats, is_steady_state: bool) -> Floats:
    """From replication x period x meter x field, to replication x meter x sum."""
    sums: Floats = of_periods(noise).sum(1)
    if is_steady_state:
        ends = np.array([noise[:, 0, :, -2], noise[:, -1, :, -1]])
        sums[..., _SERVICE] -= ends[1] - ends[0]
        before, after = np.maximum(ends[..., None], 0.0) ** _RAISED
        sums[..., _PLACES] -= (after - before) / _RAISED
    return sums
