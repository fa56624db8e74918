"""Figures that were the same in every replication, although a rule could have changed them.

How often a rule acts is not known in advance. So a run in which it never did proves nothing, and
such a figure is not exact.
"""

from __future__ import annotations

from sojourn.model.keys import SYSTEM
from sojourn.model.planning.links import beyond_theory
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.validation import Plan
from sojourn.model.traits import Trait
from sojourn.statistics.measuring.layout import Column

ROUNDING = 1e-9  # a standard error below this share of the value is no spread


class RuleReach:
    """Which figures a model's rules can move."""

    def __init__(self, plan: Plan) -> None:
        rules = plan.parts.acting_rules
        self.levels = {rule.path[1] for rule in rules if isinstance(rule, LevelRule)}
        self.nodes = beyond_theory(plan.flow) | self.levels | {SYSTEM} if rules else set()
        self.moves_jobs = any(Trait.MOVES_JOBS in n.unmodelled for n in plan.parts.nodes.values())

    def can_move(self, column: Column) -> bool:
        """A measure's own interval already allows for this."""
        if column.measure is not None or column.subject.node not in self.nodes:
            return False
        if column.metric == "servers":
            return column.subject.node in self.levels
        return self.moves_jobs or column.address.unit != "count"
