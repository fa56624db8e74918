"""Builds a join of either kind."""

from __future__ import annotations

from sojourn.engine.compile.materials import Materials
from sojourn.engine.kernel.flows.assembly import AssemblyNode, PartBin
from sojourn.engine.kernel.nodes.forks import JoinNode
from sojourn.engine.starvation import SupplyLines
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import JoinPlan, Role


def build_join(materials: Materials, plan: JoinPlan, flow: Flow) -> JoinNode:
    """One that gathers the parts of each job or, with `takes`, an assembly."""
    name, census = plan.name, materials.census(plan.name, plan.name, False)
    if not plan.takes:
        return JoinNode(name, name, materials.system, census)
    bins = [
        PartBin(materials.class_indices[own], count, plan.visit(Role(own)).capacity)
        for own, count in plan.takes.items()
    ]
    assembly = AssemblyNode(name, materials.system, census, bins)
    assembly.supply_lines = SupplyLines.of(flow)
    if plan.blocks:
        assembly.block_when_full()
    return assembly
