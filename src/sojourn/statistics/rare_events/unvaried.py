"""Figures that were the same in every replication, although they need not have been.

How often a rule acts, or a slot goes unused, is not known in advance. So a run in which that never
happened proves nothing, and such a figure is not exact.
"""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.links import beyond_theory, delay_links
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.validation import Plan
from sojourn.model.traits import Trait
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.moments import ROUNDING, Moments

OF_OUTPUT = "departures", "throughput", "utilization", "busy_time"


class _RuleReach:
    """Which figures a model's rules can move."""

    def __init__(self, flow: Flow) -> None:
        parts = flow.parts
        self.levels = {rule.path[1] for rule in parts.acting_rules if isinstance(rule, LevelRule)}
        self.nodes = beyond_theory(flow) | self.levels | {SYSTEM}
        self.moves_jobs = any(Trait.MOVES_JOBS in node.unmodelled for node in parts.nodes.values())

    def can_move(self, column: Column) -> bool:
        """A measure's own interval already allows for this."""
        if column.measure is not None or column.subject.node not in self.nodes:
            return False
        if column.metric == "servers":
            return column.subject.node in self.levels
        return self.moves_jobs or column.address.unit != "count"


_reaches: WeakKeyDictionary[Flow, _RuleReach] = WeakKeyDictionary()


def unvaried(
    plan: Plan, columns: Sequence[Column], moments: Moments, rise: Floats, fall: Floats
) -> NDArray[np.bool_]:
    """Where a rule can move a figure that had no spread, and nothing else allows for that.

    `rise` and `fall` are the unseen bursts that are allowed for at 0, and at a share of 1.
    """
    if plan.flow not in _reaches:
        _reaches[plan.flow] = _RuleReach(plan.flow)
    values = moments.ratio()
    may_arise = [own.address.definition.arises_from in own.subject.features for own in columns]
    is_allowed_for = ((values == 0) & ((rise > 0) | ~np.array(may_arise))) | (
        (values == 1) & (fall > 0)
    )
    found: NDArray[np.bool_] = (
        _is_flat(moments) & ~is_allowed_for & list(map(_reaches[plan.flow].can_move, columns))
    )
    return found


def paced_by_slots(plan: Plan, columns: Sequence[Column], moments: Moments) -> NDArray[np.bool_]:
    """Where the output of a station with slots, or of a node after it, had no spread."""
    limited = [station.name for station in plan.parts.stations if station.slots]
    nodes = {SYSTEM, *reached(delay_links(plan.flow), limited)}
    is_output = [own.metric in OF_OUTPUT and own.subject.node in nodes for own in columns]
    found: NDArray[np.bool_] = _is_flat(moments) & is_output
    return found


def _is_flat(moments: Moments) -> NDArray[np.bool_]:
    has_no_spread = moments.standard_error() <= ROUNDING * np.abs(moments.ratio())
    found: NDArray[np.bool_] = has_no_spread & (moments.observed > 1)
    return found
