"""Builds a station's breakdowns and planned maintenance."""

from __future__ import annotations

from functools import partial

from sojourn.engine.compile.materials import Materials
from sojourn.engine.compile.starts.claims import build_claim
from sojourn.engine.kernel.stations.breakdowns import StopKind
from sojourn.engine.kernel.stations.crews import CrewRequest
from sojourn.model.planning.plan import StationPlan


def stop_kinds(materials: Materials, station: StationPlan) -> list[StopKind]:
    """One for each item of `breakdown`, which all of one copy's servers share."""
    kinds = []
    for number, plan in enumerate(station.breakdowns, 1):
        uptimes = None if plan.uptime is None else materials.stream(plan.uptime)
        kind = StopKind(number, uptimes, materials.stream(plan.repair), plan.clock, plan.job)
        if plan.uptime is None:
            materials.set_time(kind, "first", plan.first)
            materials.set_time(kind, "every", plan.every)
        materials.set(kind, "priority", float, plan.priority)
        if crew := build_claim(materials, station.name, plan.uses, plan.uses_one_of):
            kind.make_request = partial(CrewRequest, crew)
        kinds.append(kind)
    return kinds


def resamples(station: StationPlan) -> bool:
    """Whether an interrupted job may draw its service time again."""
    return "resample" in (station.preempt, *(stop.job for stop in station.breakdowns))
