"""What all the replications of one plan have in common, worked out once."""

from __future__ import annotations

from dataclasses import dataclass

from sojourn.model.validated import Plan

from .ticks import ticks_per_unit


@dataclass(frozen=True)
class Blueprint:
    plan: Plan
    scale: float  # ticks in one unit of time
    departure_order: list[str]

    @classmethod
    def of(cls, plan: Plan) -> Blueprint:
        order = plan.flow.node_order()
        if plan.network.run.ties == "departures_first":
            order.reverse()
        return cls(plan, ticks_per_unit(plan.parts, plan.horizon), order)
