"""Loads for a model whose arrivals come to an end: as if it went on as it does, on average, while they last."""

from __future__ import annotations

import math
from dataclasses import replace
from statistics import fmean

import numpy as np

from sojourn.model.distributions import Constant, Dice
from sojourn.model.foreign import mean_of
from sojourn.model.plan import NodePlan, Parts, SourcePlan, StationPlan
from sojourn.model.reader import Input
from sojourn.model.timetable import Timetable
from sojourn.model.validated import Plan
from sojourn.theory.load import Load, loads

ONCE_SAMPLES = 100


def opening_loads(plan: Plan) -> tuple[list[Load], bool]:
    """The loads, and whether they hold only while arrivals last. With `once`, each is a mean over its draws."""
    ends = not all(source.is_endless for source in plan.parts.sources) or any(
        timetable.period is None for _, timetable in plan.parts.timetables()
    )
    rng = np.random.default_rng(0)
    samples = [plan.realize(lambda _: Dice(rng), 0)[0] for _ in range(ONCE_SAMPLES if plan.varying else 1)]
    found = [loads(plan, _endless(parts, plan.horizon.end) if ends else parts) for parts in samples]
    if not ends and not plan.varying:
        return found[0], False
    return [_averaged(same) for same in zip(*found, strict=True)], ends


def _averaged(same: tuple[Load, ...]) -> Load:
    values = [load.load for load in same if load.load is not None]
    mean = fmean(values) if len(values) == len(same) else None
    return replace(same[0], load=mean, is_exact=same[0].is_exact and len(set(values)) == 1, verdict="unknown")


def _endless(parts: Parts, end: float) -> Parts:
    closing = max(
        (float(s.times.max(initial=0)) if s.times is not None else s.until for s in parts.sources), default=end
    )
    span = min(closing, end)

    def repeating(timetable: Timetable) -> Timetable:
        """What it holds up to `span`, over and over."""
        if timetable.period is not None or not 0 < span < math.inf:
            return timetable
        count = sum(start < span for start in timetable.starts)
        return Timetable(timetable.values[:count], timetable.starts[:count], span)

    def level(amount: float | Timetable) -> float | Timetable:
        return repeating(amount) if isinstance(amount, Timetable) else amount

    def changed(node: NodePlan) -> NodePlan:
        if isinstance(node, StationPlan):
            return replace(node, teams=tuple(replace(team, count=level(team.count)) for team in node.teams))
        if not isinstance(node, SourcePlan) or node.limit == 0:
            return node
        gaps, batch = (given and _unordered(given) for given in (node.gaps, node.batch))
        if node.times is not None:
            if not node.times.size or node.times[-1] == node.times[0]:
                return node
            gaps = Input(node.path, Constant(float(node.times[-1] - node.times[0]) / (node.times.size - 1)))
        rate = node.rate and repeating(node.rate)
        return replace(node, gaps=gaps, batch=batch, rate=rate, times=None, limit=math.inf, until=math.inf)

    pools = {name: level(units) for name, units in parts.pools.items()}
    return Parts({name: changed(node) for name, node in parts.nodes.items()}, parts.classes, pools)


def _unordered(given: Input) -> Input:
    return Input(given.path, Constant(mean_of(given.distribution))) if given.distribution.is_ordered else given
