"""Draws the value of a `once(...)`, for one replication or for a whole batch."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from sojourn.errors import InputError
from sojourn.model.distributions.base import Distribution, DrawState, Floats
from sojourn.model.distributions.composite import as_time
from sojourn.model.distributions.per_replication import per_replication


@dataclass(frozen=True)
class BatchState:
    """What a `once` gets in place of a `DrawState`, so as to have a value in each replication."""

    draw_for_each: Callable[[Distribution], Floats]


def without_negatives(distribution: Distribution) -> Distribution:
    """A normal is redrawn when negative, as it is for a time. A written bound may be below 0."""
    return as_time(distribution) if distribution.low == -math.inf else distribution


class SequenceEndedError(InputError):
    """A sequence inside `once` has fewer values than there are replications."""


def draw_once(distribution: Distribution, state: DrawState | BatchState, index: int) -> float:
    """The value for the replication with this index. A sequence gives each its own, in order."""
    if isinstance(state, BatchState):
        return per_replication(state.draw_for_each(distribution))
    state.positions.update({id(part): index for part in distribution.walk()})
    value = float(without_negatives(distribution).draw(state, 1)[0])
    if math.isnan(value):
        raise SequenceEndedError(
            f"the sequence in once has no value for replication {index + 1}. Add values."
        )
    return value
