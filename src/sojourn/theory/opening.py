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

ONCE_SAMPLES = 40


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
    return [_averaged(same, ends) for same in zip(*found, strict=True)], ends


def _averaged(same: tuple[Load, ...], ends: bool) -> Load:
    values = [load.load for load in same if load.load is not None]
    mean = fmean(values) if len(values) == len(same) else None
    overloaded = not ends and any(load.verdict == "overloaded" for load in same)
    is_exact = same[0].is_exact and len(set(values)) == 1
    return replace(same[0], load=mean, is_exact=is_exact, verdict="overloaded" if overloaded else "unknown")


def _open_for(source: SourcePlan, end: float) -> tuple[float, float]:
    """When its arrivals start and stop."""
    if source.times is not None:
        return (float(source.times[0]), min(float(source.times[-1]), end)) if source.times.size else (0.0, 0.0)
    start, stop = source.first or 0.0, min(source.until, end)
    if source.gaps is not None and source.limit < math.inf:
        size = mean_of(source.batch.distribution) if source.batch else 1.0
        stop = min(stop, start + source.limit / size * mean_of(source.gaps.distribution))
    return start, stop


def _endless(parts: Parts, end: float) -> Parts:
    hours = {source.name: _open_for(source, end) for source in parts.sources}
    opening = min((start for start, stop in hours.values() if stop > start), default=0.0)
    span = max((stop for _, stop in hours.values()), default=end)

    def level(amount: float | Timetable) -> float | Timetable:
        return _repeating(amount, span) if isinstance(amount, Timetable) else amount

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
        rate = node.rate and _repeating(node.rate, span)
        # A source that is open for part of the time brings that part of its load.
        start, stop = hours[node.name]
        share = max(stop - start, 0.0) / (span - opening) if opening < span < math.inf else float(stop == span)
        if share == 0:
            return node
        if share < 1 and node.rate is not None:
            rate = _repeating(node.rate, stop).times(share)
        elif share < 1 and gaps is not None:
            gaps = Input(gaps.path, Constant(mean_of(gaps.distribution) / share))
        return replace(node, gaps=gaps, batch=batch, rate=rate, times=None, limit=math.inf, until=math.inf)

    pools = {name: level(units) for name, units in parts.pools.items()}
    return Parts({name: changed(node) for name, node in parts.nodes.items()}, parts.classes, pools)


def _unordered(given: Input) -> Input:
    return Input(given.path, Constant(mean_of(given.distribution))) if given.distribution.is_ordered else given


def _repeating(timetable: Timetable, span: float) -> Timetable:
    """What it holds up to `span`, over and over."""
    if timetable.period is not None or not 0 < span < math.inf:
        return timetable
    count = sum(start < span for start in timetable.starts)
    return Timetable(timetable.values[:count], timetable.starts[:count], span)
