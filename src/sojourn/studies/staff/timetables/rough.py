"""A first timetable: the offered load and a multiple of its square root, fitted by short runs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables.covering import ShiftCover
from sojourn.studies.staff.timetables.day import Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator
from sojourn.studies.staff.timetables.skills import Workload

MOST_ROUNDS = 16
FINE_ENOUGH = 0.1  # of the square root of the load: short runs can't tell smaller steps apart


def rough_timetable(
    evaluator: Evaluator, cover: ShiftCover, work: Sequence[Workload], days: int
) -> Servers:
    """Moves all intervals at once, each by a step that halves when it overshoots.

    `cover` has no shifts. Each workload goes to its cheapest team, as far as that has room.
    """
    load = np.array([own.load for own in work])
    most = np.array([cover.most[list(own.teams)].sum(axis=0) for own in work])
    wanted = np.minimum(np.ceil(load + np.sqrt(load) / 2), most)
    steps, last = np.maximum(np.sqrt(load) / 2, 1.0), np.zeros(load.shape)
    has_turned = np.zeros(load.shape, bool)
    for _ in range(MOST_ROUNDS):
        servers = _shared_out(wanted, cover, work)
        way = _ways(evaluator, evaluator.one(servers, days, "Rough timetable"), work)
        has_turned |= way * last < 0
        growth = np.where(has_turned | (last == 0), 1, 1.5)
        steps = np.maximum(steps * np.where(way * last < 0, 0.5, growth), 1)
        moved = np.clip(wanted + way * np.floor(steps), 0, most)
        is_fine = has_turned & (steps < np.maximum(2, 2 * FINE_ENOUGH * np.sqrt(load)))
        # In a long day, chance always leaves a few intervals on the move.
        if (~is_fine & (moved != wanted)).sum() <= evaluator.plan.is_random * load.size // 20:
            return _shared_out(np.maximum(wanted, moved), cover, work)
        wanted, last = moved, way
    return _shared_out(wanted, cover, work)


def _ways(evaluator: Evaluator, evaluation: Evaluation, work: Sequence[Workload]) -> Floats:
    """By workload and interval: 1 where a requirement that it answers to is missed, or else -1."""
    day, slack = evaluator.day, evaluation.slack
    rows = [*evaluation.by_interval(slack), *evaluation.overall(slack)]
    ways = np.full((len(work), day.count), -1.0)
    for goal, row in zip([*evaluator.goals, *evaluator.overall], rows, strict=True):
        answering = np.c_[[own.answers_to(goal, day) for own in work]]
        ways[np.broadcast_to(answering & (row < 0), ways.shape)] = 1.0
    return ways


def _shared_out(wanted: Floats, cover: ShiftCover, work: Sequence[Workload]) -> Servers:
    servers = np.zeros(cover.day.shape, np.int64)
    for own, left in zip(work, wanted.astype(np.int64), strict=True):
        for team in own.teams:
            taken = np.minimum(left, cover.most[team] - servers[team])
            servers[team] += taken
            left = left - taken
    starters = cover.covering(servers)
    assert starters is not None
    return cover.servers(starters)
