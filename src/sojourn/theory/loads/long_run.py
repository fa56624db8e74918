"""Each station's and pool's load: of the jobs that it serves, and of all that it is offered."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.validation import Plan
from sojourn.theory.loads.assessment import LoadAnalysis
from sojourn.theory.loads.equations import ROUNDING
from sojourn.theory.loads.means import Means
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.reach import beyond_loads
from sojourn.theory.loads.verdicts import Load

__all__ = ["Load", "loads"]


def loads(plan: Plan, parts: Parts | None = None, is_day: bool = False) -> list[Load]:
    """Stations, pools, then assemblies. A model with `once` has figures only for given `parts`.

    With `is_day`, the parts stand for a day's averages, and overloaded means offered more than the
    timetable can do. Wherever a key can reach that the loads don't allow for, nothing is known.
    """
    flow = plan.flow if parts is None or parts is plan.parts else Flow(parts)
    if plan.varying and parts is None:
        return list(map(_unknown, LoadAnalysis(flow, Means(flow), True, "none").loads()))
    unknown = beyond_loads(flow)
    found = _loads(flow, plan.is_random, is_day)
    return [_unknown(load) if load.name in unknown else load for load in found]


def _unknown(load: Load) -> Load:
    return replace(
        load, carried=Range(), offered=Range(), verdict="unknown", remarks=(), joint=None
    )


def _loads(flow: Flow, is_random: bool, is_day: bool) -> list[Load]:
    means = Means(flow)
    analysis = LoadAnalysis(flow, means, is_random, "bounded" if is_day else "steady")
    found = analysis.loads()
    sure: Container[str] = ()
    if any(share < 1 for share in analysis.traffic.passed.values()):
        lossless = LoadAnalysis(flow, means, is_random, "none")
        overflows, pairs = analysis.overflows(), zip(found, lossless.loads(), strict=True)
        found = [_with_offered(own, other.offered, own.name in overflows) for own, other in pairs]
        sure = analysis.offered_in_full(lossless.traffic)
    if not is_day:
        return found
    return [_for_a_day(load, load.name in sure) for load in found if load.kind != "assembly"]


def _with_offered(load: Load, offered: Range, takes_overflow: bool) -> Load:
    """What is there for the jobs that others can't serve is offered whatever they send."""
    if takes_overflow or not offered.high:
        offered = Range(max(offered.low, load.carried.low), max(offered.high, load.carried.high))
    return replace(load, offered=offered)


def _for_a_day(load: Load, is_offered_in_full: bool) -> Load:
    least = max(load.carried.low, load.offered.low if is_offered_in_full else 0.0)
    return replace(load, verdict="overloaded" if least > 1 + ROUNDING else "unknown")
