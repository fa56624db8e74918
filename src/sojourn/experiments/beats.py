"""Regular arrivals that drift against each other, or against a timetable, meet in a slow cycle: their beat."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sojourn.errors import KeyPath
from sojourn.model.plan import StationPlan
from sojourn.model.reader import Input
from sojourn.model.validated import Plan

HARMONICS = np.arange(1, 11)  # of the faster rhythm. Finer patterns hardly move a queue
MOST_JITTER = 0.01  # variance over squared mean. Gaps that vary more forget their phase within a few arrivals
MEMORIES = 3  # after this many, jitter has mixed the phases as well as a whole beat would


class Rhythm(NamedTuple):
    path: KeyPath
    period: float
    jitter: float


class Beat(NamedTuple):
    length: float
    paths: tuple[KeyPath, KeyPath]


def _rhythm(path: KeyPath, *spells: Input) -> list[Rhythm]:
    means, squares = ([spell.distribution.moment(order) or 0.0 for spell in spells] for order in (1, 2))
    if not 0 < (period := sum(means)) < math.inf or not all(squares):
        return []
    jitter = sum(square - mean * mean for square, mean in zip(squares, means, strict=True)) / period**2
    return [Rhythm(path, period, jitter if jitter > 1e-14 else 0.0)] if jitter < MOST_JITTER else []


def _rhythms(plan: Plan, period: float | None) -> list[Rhythm]:
    found = [Rhythm(next(plan.parts.timetables())[0], period, 0.0)] if period else []
    for source in plan.parts.sources:
        found += _rhythm(source.gaps.path, source.gaps) if source.gaps and source.is_endless else []
    for node in plan.parts.nodes.values():
        if isinstance(node, StationPlan) and (stops := node.breakdown) and stops.clock == "always":
            found += _rhythm(stops.uptime.path, stops.uptime, stops.repair)
    return sorted({rhythm[1:]: rhythm for rhythm in found}.values(), key=lambda rhythm: rhythm.period)


def longest_beat(plan: Plan, period: float | None) -> Beat | None:
    """`period` is that of the timetables. Rhythms that keep exactly in step have no beat."""
    rhythms, found = _rhythms(plan, period), []
    for place, fast in enumerate(rhythms[:-1]):
        periods, jitters = (np.array([each[field] for each in rhythms[place + 1 :]])[:, None] for field in (1, 2))
        # So many of the slower rhythm's cycles last nearly a whole number of the faster one's.
        cycles = HARMONICS * periods / fast.period
        drift = np.abs(cycles - cycles.round()) / periods
        blur = 2 * math.pi**2 * (HARMONICS**2 * fast.jitter / fast.period + cycles.round() ** 2 * jitters / periods)
        rates = np.maximum(np.where(drift * periods > 1e-12 * cycles, drift, 0.0), blur / MEMORIES)
        rates = np.where(rates > 0, rates, np.inf).min(1)
        if (rate := float(rates.min())) < math.inf:
            found.append(Beat(1 / rate, (fast.path, rhythms[place + 1 + int(rates.argmin())].path)))
    return max(found, key=lambda beat: beat.length, default=None)
