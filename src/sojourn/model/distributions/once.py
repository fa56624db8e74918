"""Draws the value of a `once(...)`."""

from __future__ import annotations

import math

from sojourn.errors import InputError
from sojourn.model.distributions.base import Distribution, DrawState
from sojourn.model.distributions.composite import as_time


def draw_once(distribution: Distribution, state: DrawState, index: int) -> float:
    """The value for the replication with this index. A sequence gives each its own, in order."""
    state.positions.update({id(part): index for part in distribution.walk()})
    if distribution.low == -math.inf:
        distribution = as_time(distribution)
    value = float(distribution.draw(state, 1)[0])
    if math.isnan(value):
        raise InputError(
            f"the sequence in once has no value for replication {index + 1}. Add values."
        )
    return value
