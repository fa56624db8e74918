"""In what order a queue was served, going by who started while who else waited."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.stations.record import OrderFit, RankFit
from sojourn.studies.fit.stations.structure.jobs import QueuedJobs

MOST_PAIRS = 30_000
FEWEST_PASSES = 20
MOST_REVERSED = 0.2  # of the choices between two ranks, if one is to go strictly first
MOST_PRIORITIES = 12  # different values in a priority column
NO_PRIORITY = -1e9  # stands for a blank one
SWEEPS = 4


@dataclass(frozen=True)
class Contests:
    """Pairs of rows: a job that started, and one that was left waiting then."""

    chosen: Codes
    other: Codes
    later: Floats  # how long after the other the chosen one joined

    @classmethod
    def of(cls, jobs: QueuedJobs, ringing: float, can_serve: Flags | None) -> Contests:
        """`can_serve` has a row for each server. A job that it can't serve is no rival."""
        started = np.flatnonzero(jobs.is_timed)
        started = started[np.argsort(jobs.left[started], kind="stable")]
        starts, known = jobs.left[started], ~np.isnan(jobs.wait)
        firsts = np.searchsorted(starts, jobs.joined + ringing + jobs.tick)
        sizes = (np.searchsorted(starts, jobs.left - jobs.tick) - firsts).clip(0) * known
        bounds = np.cumsum(sizes)
        picks = np.linspace(0, bounds[-1] - 1, min(bounds[-1], MOST_PAIRS)).astype(np.int64)
        other = np.searchsorted(bounds, picks, "right")
        chosen = started[firsts[other] + picks - (bounds - sizes)[other]]
        if can_serve is not None:
            rivals = can_serve[jobs.server[chosen], jobs.job_class[other]]
            chosen, other = chosen[rivals], other[rivals]
        later = jobs.joined[chosen] - jobs.joined[other]
        return cls(chosen, other, np.where(np.abs(later) < jobs.tick, 0.0, later))


def proposals(jobs: QueuedJobs, contests: Contests) -> Iterator[OrderFit]:
    """The orders that explain clearly more of the choices than first come, first served."""
    passes = int(np.sum(contests.later > 0))

    def is_promising(order: OrderFit) -> bool:
        keys = _keys(order, jobs, _groups(order, jobs))
        return _is_fewer(int(np.sum(keys[contests.chosen] > keys[contests.other])), passes)

    has_column = 1 < len(np.unique(jobs.priority[~np.isnan(jobs.priority)])) <= MOST_PRIORITIES
    has_classes = bool(np.ptp(jobs.job_class))
    bases = ["priority"] * has_column + ["class"] * has_classes
    bases += ["both"] * (has_column and has_classes)
    orders = [order for by in bases for order in _ranked(by, jobs, contests)]
    yield from filter(is_promising, [*orders, OrderFit("lifo"), OrderFit("shortest_first")])
    if passes >= FEWEST_PASSES and 0.35 < passes / np.count_nonzero(contests.later) < 0.65:
        yield OrderFit("random")


def _is_fewer(mistakes: float, before: float) -> bool:
    return before - mistakes >= max(FEWEST_PASSES, 3 * math.sqrt(before))


def _labels(by: str | None, classes: Codes, priorities: Floats) -> NDArray[np.complex128]:
    """One number for each pair of a priority and a class, which sorts as the pair does."""
    priorities = np.nan_to_num(priorities, nan=NO_PRIORITY) * (by != "class")
    return np.asarray(priorities + 1j * classes * (by != "priority"))


def _ranked(by: str, jobs: QueuedJobs, contests: Contests) -> Iterator[OrderFit]:
    """Strict priorities between the groups, and then head starts."""
    labels = _labels(by, jobs.job_class, jobs.priority)
    values, groups = np.unique(labels, return_inverse=True)
    # Some systems note a priority only for those who queue, so only they show the shares.
    waited = jobs.wait > 0
    counts = np.zeros((jobs.job_class.max() + 1, len(values)), dtype=np.intp)
    np.add.at(counts, (jobs.job_class[waited], groups[waited]), 1)
    pairs = groups[contests.chosen], groups[contests.other], contests.later
    heads = np.zeros(len(values))
    if by == "both":  # a rare pair keeps its priority's head start
        priorities, own = np.unique(values.real, return_inverse=True)
        heads = _head_starts(own[pairs[0]], own[pairs[1]], pairs[2], np.zeros(len(priorities)))[own]
    for discipline, amounts in (
        ("priority", _levels(*pairs, len(values))),
        ("head_start", _head_starts(*pairs, heads)),
    ):
        if np.ptp(amounts):
            ranks = [
                RankFit(float(value.real), int(value.imag), float(amount), own.tolist())
                for value, amount, own in zip(values, amounts, counts.T, strict=True)
            ]
            yield OrderFit(discipline, by, ranks)


def _levels(chosen: Codes, other: Codes, later: Floats, size: int) -> Floats:
    """Smaller goes first. All are 0 if no group passes another, or if they do so in a circle."""
    wins = np.bincount(chosen * size + other, minlength=size**2).reshape(size, size)
    passes = np.bincount(chosen * size + other, later > 0, size**2).reshape(size, size)
    goes_first = (passes >= FEWEST_PASSES / 2) & (MOST_REVERSED * wins >= wins.T)
    levels = np.zeros(size)
    for _ in range(size):
        levels = np.where(goes_first, levels[:, None] + 1, 0).max(axis=0)
    return levels if levels.max() < size else np.zeros(size)


def _head_starts(chosen: Codes, other: Codes, later: Floats, heads: Floats) -> Floats:
    """For each group, the head start that leaves the fewest choices unexplained."""
    heads, moved = heads.copy(), set()
    for group in np.tile(np.arange(len(heads)), SWEEPS):
        # It must be at least each of the first for the group to have won, and at most the second.
        least = np.sort((later + heads[other])[(chosen == group) & (other != group)])
        most = np.sort((heads[chosen] - later)[(other == group) & (chosen != group)])
        points = np.unique(np.concatenate([least, most]))
        tried = np.concatenate([[heads[group]], points, (points[1:] + points[:-1]) / 2])
        mistakes = (
            len(least) - np.searchsorted(least, tried, "right") + np.searchsorted(most, tried)
        )
        if group in moved or _is_fewer(mistakes.min(), mistakes[0]):
            moved.add(group)
            heads[group] = np.median(tried[mistakes == mistakes.min()])
    return np.array([float(f"{head:.3g}") for head in heads - heads.min()])


def _groups(order: OrderFit, jobs: QueuedJobs) -> Codes:
    values = [complex(rank.priority, rank.job_class) for rank in order.ranks]
    labels = _labels(order.by, jobs.job_class, jobs.priority)
    return np.searchsorted(values, labels).clip(max=len(values) - 1)


def _keys(order: OrderFit, jobs: QueuedJobs, groups: Codes) -> Floats:
    if order.discipline == "lifo":
        return -jobs.joined
    if order.discipline == "shortest_first":
        return np.nan_to_num(jobs.service, nan=jobs.mean_service)
    amounts = np.array([rank.amount for rank in order.ranks])[groups]
    if order.discipline == "head_start":
        return np.asarray(jobs.joined - amounts)
    return np.asarray(jobs.joined + 2 * amounts * (np.ptp(jobs.joined) + jobs.tick))


def places(order: OrderFit, jobs: QueuedJobs, luck: Floats) -> Floats | None:
    """Each job's place in line, for a replay. None if the engine needs none for this order."""
    if order.discipline in ("fifo", "random"):
        return None
    groups = _groups(order, jobs)
    if order.by in ("priority", "both"):
        counts = np.array([rank.waited for rank in order.ranks]).T
        bounds = np.cumsum(
            np.where(counts.any(axis=1, keepdims=True), counts, counts.sum(axis=0)), axis=1
        )
        bounds = bounds[jobs.job_class.clip(max=len(bounds) - 1)]
        drawn = np.sum(bounds <= (luck * bounds[:, -1])[:, None], axis=1)
        groups = np.where(jobs.wait > 0, groups, drawn)
    keys = _keys(order, jobs, groups)
    rows = np.arange(len(jobs)) * (-1 if order.discipline == "lifo" else 1)
    return np.argsort(np.lexsort((rows, np.round(keys / jobs.tick)))).astype(np.float64)


def is_contested(jobs: QueuedJobs, contests: Contests) -> bool:
    """Whether classes met in the queue often enough for a priority between them to have shown."""
    differ = jobs.job_class[contests.chosen] != jobs.job_class[contests.other]
    return bool(np.count_nonzero(differ) >= 5 * FEWEST_PASSES)


def named(order: OrderFit, classes: list[str], priorities: dict[float, str]) -> OrderFit:
    """With the names that the log gives its classes and priorities."""

    def name(rank: RankFit) -> str:
        own = priorities.get(rank.priority, f"{rank.priority:g}")
        priority = "no priority" if rank.priority == NO_PRIORITY else f"priority {own}"
        if order.by == "priority":
            return priority
        return classes[rank.job_class] + f" with {priority}" * (order.by == "both")

    ranks = [replace(rank, name=name(rank)) for rank in order.ranks]
    return replace(order, ranks=ranks, classes=classes if ranks else [])
