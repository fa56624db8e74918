"""What all the replications of one plan have in common, worked out once."""

from __future__ import annotations

from dataclasses import dataclass

from sojourn.engine.compile.ticks import ticks_per_unit
from sojourn.model.planning.validation import Plan


@dataclass(frozen=True)
class ScaledPlan:
    """A plan with the tick of its clock, and the order of its nodes within an instant."""

    plan: Plan
    scale: float  # ticks in one unit of time
    upstream_first: list[str]
    departures_first: bool

    @classmethod
    def of(cls, plan: Plan) -> ScaledPlan:
        """Chooses the tick so that the times that the plan names add up exactly."""
        scale = ticks_per_unit(plan.parts, plan.horizon)
        return cls(plan, scale, plan.flow.node_order(), plan.network.run.ties == "departures_first")
