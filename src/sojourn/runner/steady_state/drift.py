"""Finds the beat: the slow cycle in which regular arrivals or timetables drift past each other."""

from __future__ import annotations

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from sojourn.errors import KeyPath
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.links import delay_links
from sojourn.model.planning.validation import Plan
from sojourn.runner.steady_state.timescales import calendars

HARMONICS = np.arange(1, 11)  # of the faster rhythm. Finer patterns hardly move a queue
MOST_JITTER = (
    0.01  # variance over squared mean. Gaps that vary more forget their phase within a few arrivals
)
# Of the faster rhythm in one of the slower. With more, their phase touches too few jobs to matter.
MOST_CYCLES = 100
MEMORIES = 3  # after this many, jitter has mixed the phases as well as a whole beat would


class Rhythm(NamedTuple):
    """Something that recurs at nearly fixed times. `jitter` is variance over squared mean."""

    path: KeyPath
    period: float
    jitter: float
    nodes: frozenset[str]  # that it drives
    is_paced: bool = (
        False  # by blocking or a closed loop, which keep such rhythms in step with each other
    )


class Beat(NamedTuple):
    """The time that two rhythms take to come back into phase, and the keys behind them."""

    length: float
    paths: tuple[KeyPath, KeyPath]
    wanders: bool  # by jitter, so that the phase at the start takes this long to be forgotten


def _rhythm(node: str, *spells: Input, is_paced: bool = False) -> list[Rhythm]:
    means, squares = (
        [spell.distribution.moment(order) or 0.0 for spell in spells] for order in (1, 2)
    )
    if not 0 < (period := sum(means)) < math.inf or not all(squares):
        return []
    jitter = (
        sum(square - mean * mean for square, mean in zip(squares, means, strict=True)) / period**2
    )
    own = Rhythm(
        spells[0].path, period, jitter if jitter > 1e-14 else 0.0, frozenset([node]), is_paced
    )
    return [own] if jitter < MOST_JITTER else []


def rhythms(plan: Plan, period: float | None) -> list[Rhythm]:
    """All that recurs at nearly fixed times, the quickest first."""
    flow, paths, found = plan.flow, [path for path, _ in plan.parts.timetables()], []
    for path, every in calendars(plan):
        if period and math.isclose(period / every, round(period / every), rel_tol=1e-9):
            paths.append(path)
        else:
            found.append(Rhythm(path, every, 0.0, frozenset([str(path[1])])))
    if period:
        found.insert(0, Rhythm(paths[0], period, 0.0, frozenset(str(path[1]) for path in paths)))
    for source in (source for source in plan.parts.sources if source.is_endless and source.gaps):
        found += _rhythm(
            source.name, *filter(None, [source.gaps]), is_paced=source.name in flow.blockable
        )
    for station in plan.parts.stations:
        for stop in station.breakdowns:
            if stop.uptime is not None and stop.clock == "always":
                found += _rhythm(station.name, stop.uptime, stop.repair)
    # A machine that is never short of work sends jobs on at its own pace.
    has_stock = any(source.name in flow.blockable for source in plan.parts.sources)
    for state in (state for state in flow.reachable if has_stock or state not in flow.leaving):
        if isinstance(service := flow.visit(state).service, Input):
            found += _rhythm(state.node, service, is_paced=True)
    kinds: dict[tuple[float, float, bool], Rhythm] = {}
    for rhythm in found:
        first = kinds.get(key := (rhythm.period, rhythm.jitter, rhythm.is_paced), rhythm)
        kinds[key] = first._replace(nodes=first.nodes | rhythm.nodes)
    return sorted(kinds.values(), key=lambda rhythm: rhythm.period)


def _beat(fast: Rhythm, slow: Rhythm) -> float:
    """0 for rhythms that keep exactly in step."""
    # So many of the slower rhythm's cycles last nearly a whole number of the faster one's.
    cycles = HARMONICS * slow.period / fast.period
    slip = np.abs(cycles - cycles.round())
    blur = (
        HARMONICS**2 * fast.jitter / fast.period + cycles.round() ** 2 * slow.jitter / slow.period
    )
    rates = np.maximum(
        slip * (slip > 1e-12 * cycles) / slow.period, 2 * math.pi**2 * blur / MEMORIES
    )
    return 1 / float(rates[rates > 0].min(initial=math.inf))


def longest_beat(plan: Plan, period: float | None) -> Beat | None:
    """`period` is that of the timetables, and of the calendars that fit in with them."""
    found, links = rhythms(plan, period), delay_links(plan.flow)
    free = [rhythm for rhythm in found if not rhythm.is_paced]
    pairs = (
        sorted(pair, key=lambda own: own.period)
        for pair in product(free, found)
        if pair[0] is not pair[1]
    )
    beats = (
        (_beat(fast, slow), fast, slow)
        for fast, slow in pairs
        if slow.period < MOST_CYCLES * fast.period
    )
    for length, fast, slow in sorted(beats, key=lambda beat: -beat[0]):
        if length and reached(links, fast.nodes) & reached(links, slow.nodes):
            return Beat(length, (fast.path, slow.path), bool(fast.jitter or slow.jitter))
    return None
