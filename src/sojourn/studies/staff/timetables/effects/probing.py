"""Measures marginal effects, with one run for many intervals that are far apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sojourn.model.distributions.base import Floats
from sojourn.statistics.measuring.address import Address
from sojourn.studies.decisions.lost_jobs import figures_behind
from sojourn.studies.staff.timetables import overtime
from sojourn.studies.staff.timetables.covering import ShiftCover
from sojourn.studies.staff.timetables.day import Servers
from sojourn.studies.staff.timetables.effects.marginal_effects import (
    MarginalEffects,
    Neighbourhood,
    directions,
    step_sizes,
)
from sojourn.studies.staff.timetables.effects.sharing import around
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator, straightened
from sojourn.studies.staff.timetables.goals import Goal
from sojourn.studies.staff.timetables.programme import Mask

MOST_ALONE = 48  # intervals that get a run each, for a figure that has nothing by interval
MOST_TOGETHER = 600  # moves, if several teams are to change at once
NOISE = 2.5  # times the usual size of an effect of the wrong sign
POOLED = 4  # intervals on each side whose effects are averaged, when there are few days


class _Probe(NamedTuple):
    """One run: the same way of changing each of some intervals."""

    way: int
    intervals: list[int]
    servers: Servers


class Prober:
    """Measures effects around a rota's timetable. `pools` averages those of nearby intervals."""

    def __init__(self, evaluator: Evaluator, rough: Evaluation, pools: bool) -> None:
        self.evaluator, self.pools = evaluator, pools
        self._last: tuple[Servers, Servers, Floats] | None = None  # timetable, moves and effects
        day = evaluator.day
        neighbourhood = Neighbourhood.of(day, rough, evaluator.plan.is_random)
        self.proxies = [self._proxies(goal, rough) for goal in evaluator.overall]
        self.groups = neighbourhood.independent_sets(day)
        if not all(self.proxies):
            # What happens at closing may well hang on the last interval alone.
            alone = range(0 if day.count <= MOST_ALONE else day.count - 1, day.count)
            groups = ([at for at in group if at not in alone] for group in self.groups)
            self.groups = [*filter(None, groups), *([at] for at in alone)]
        # For each interval, those that it affects: all of them, if no run changes two.
        self.near = np.tile(np.arange(day.count), (day.count, 1))
        if any(group[1:] for group in self.groups):
            offsets = np.arange(-neighbourhood.before, neighbourhood.after + 1)
            self.near = np.c_[: day.count] + offsets
        self.is_inside = bool(day.period) | ((self.near >= 0) & (self.near < day.count))
        self.near %= day.count
        self.ways = np.array(list(directions(len(day.teams), together=True)))
        if evaluator.plan.is_random or len(self.ways) * day.count > MOST_TOGETHER:
            self.ways = self.ways[: 2 * len(day.teams)]

    @property
    def runs(self) -> int:
        """How many it takes to measure the effects once."""
        return len(self.ways) * len(self.groups)

    def _proxies(self, goal: Goal, evaluation: Evaluation) -> list[Address]:
        """Figures by interval that show where a whole-day figure changes, if it has such."""
        names = figures_behind(goal.address, self.evaluator.plan)
        known = {str(address): address for address in evaluation.series}
        return [known[name] for name in names] if known.keys() >= set(names) else []

    def measure(
        self, cover: ShiftCover, servers: Servers, days: int, stage: str, only: Mask | None = None
    ) -> MarginalEffects:
        """Within the fewest and the most servers that the cover allows.

        With `only`, intervals that share no run with those keep their last effects. A whole-day
        figure needs every run.
        """
        evaluator, day = self.evaluator, self.evaluator.day
        is_kept = np.zeros(day.count, bool)
        if only is not None and not evaluator.overall:
            for group in self.groups:
                is_kept[group] = not only[group].any()
        changes = np.array([self._changes(cover, servers, way) for way in self.ways])
        probes = list(self._probes(servers, changes * ~is_kept))
        runs = evaluator.many([servers, *(probe.servers for probe in probes)], days, stage)
        base = next(runs)
        usual = self._readings(servers, base)
        # By way, reading, the interval that is changed, and the interval that is affected.
        local = np.zeros((len(self.ways), len(usual), *self.near.shape))
        overall = np.zeros((len(probes), len(evaluator.overall)))
        for index, ((way, group, timetable), other) in enumerate(zip(probes, runs, strict=True)):
            change = self._readings(timetable, other) - usual
            if not (other.series and base.series):
                change[len(evaluator.goals) :] = 0
            local[way][:, group] = change[:, self.near[group]] * self.is_inside[group]
            overall[index] = base.overall(straightened(other.slack) - straightened(base.slack))
        if self._last is not None and is_kept.any():
            servers = np.where(is_kept, self._last[0], servers)
            changes[:, :, is_kept] = self._last[1][:, :, is_kept]
            local[:, :, is_kept] = self._last[2][:, :, is_kept]
        self._last = servers, changes.copy(), local.copy()
        if self.pools:
            local = self._pooled(local, abs(changes).sum(axis=1))
        goals, teams = len(evaluator.goals), len(day.teams)
        extra, proxies = np.split(local[:, goals:].sum(axis=3), [teams], axis=1)
        on_overall = self._on_overall(probes, proxies, overall, base.overall(base.error))
        if evaluator.plan.is_random:
            self._drop_noise(local[:, :goals])
            _mirror(changes, local[:, :goals], on_overall, extra)
        return self._effects(servers, changes, local[:, :goals], on_overall, extra)

    def _changes(self, cover: ShiftCover, servers: Servers, way: Servers) -> Servers:
        """By team and interval. There is none where the bounds forbid any part of the move."""
        moved = np.clip(servers + np.c_[way] * step_sizes(servers), cover.fewest, cover.most)
        is_possible = (np.sign(moved - servers) == np.c_[way]).all(axis=0)
        is_possible &= (cover.allowed(moved) == moved).all(axis=0)
        changes: Servers = (moved - servers) * is_possible
        return changes

    def _probes(self, servers: Servers, changes: Servers) -> Iterator[_Probe]:
        for way, change in enumerate(changes):
            for group in self.groups:
                if possible := [at for at in group if change[:, at].any()]:
                    is_changed = np.isin(np.arange(servers.shape[1]), possible)
                    yield _Probe(way, possible, servers + change * is_changed)

    def _readings(self, servers: Servers, evaluation: Evaluation) -> Floats:
        """By interval: the goals' slack, the teams' overtime, and the proxies' parts of a day."""
        day = self.evaluator.day
        rows = [
            *straightened(evaluation.by_interval(evaluation.slack)),
            *overtime.by_interval(day, servers, evaluation),
        ]
        for address in (address for own in self.proxies for address in own):
            jobs = evaluation.values(Address(address.subject, "arrivals"), day.count)
            is_of_jobs = jobs.any() and not address.definition.is_duration
            is_mean = is_of_jobs and address.unit not in ("count", "rate")
            rows.append(evaluation.values(address, day.count) * (jobs if is_mean else 1.0))
        return np.array(rows)

    def _pooled(self, local: Floats, sizes: Servers) -> Floats:
        """Each move gets the mean effect per server of the same move in the intervals around it."""
        if self.near.shape[0] == self.near.shape[1]:
            return local
        repeats = bool(self.evaluator.day.period)
        weights = sizes[:, None, :, None] * self.is_inside
        total, weight = (
            around(np.swapaxes(own, 2, 3).astype(float), POOLED, repeats).sum(axis=-1)
            for own in (local, weights)
        )
        pooled: Floats = np.swapaxes(total / weight.clip(1), 2, 3) * weights
        return pooled

    def _drop_noise(self, local: Floats) -> None:
        """Clears the effects on other intervals that are no larger than those of the wrong sign.

        Otherwise a near miss would be mended with a server somewhere else, which does nothing.
        """
        is_other = self.near != np.c_[: len(self.near)]
        for way, sign in zip(local, self.ways.sum(axis=1), strict=True):
            for effects in way:
                if (wrong := effects[is_other & (sign * effects < 0)]).size:
                    effects[is_other & (abs(effects) < NOISE * np.median(abs(wrong)))] = 0.0

    def _on_overall(
        self, probes: Sequence[_Probe], proxies: Floats, seen: Floats, errors: Floats
    ) -> Floats:
        """By way, goal and interval. A run changes many intervals, so it shows only their sum.

        That is shared out as its proxies moved. What they can't explain is shared equally.
        """
        effects = np.zeros((len(self.ways), len(errors), self.evaluator.day.count))
        ends = np.cumsum([0, *map(len, self.proxies)])
        for goal, error in enumerate(errors.tolist() if probes else ()):
            if self.proxies[goal]:
                own = proxies[:, ends[goal] : ends[goal + 1]]
                sums = np.array([own[way][:, group].sum(axis=1) for way, group, _ in probes])
                scale = abs(sums).max(axis=0).clip(1e-12)
                weights = np.linalg.lstsq(sums / scale, seen[:, goal], rcond=0.05)[0] / scale
                effects[:, goal] = np.einsum("p,wpi->wi", weights, own)
            for (way, group, _), change in zip(probes, seen[:, goal], strict=True):
                rest = change - effects[way, goal, group].sum()
                # A day either meets a test or doesn't, so pairing removes little of that noise.
                is_noisy = self.proxies[goal] and self.evaluator.overall[goal].is_per_run
                if abs(rest) > error or not is_noisy:
                    effects[way, goal, group] += rest / len(group)
        return effects

    def _effects(
        self, servers: Servers, changes: Servers, local: Floats, overall: Floats, extra: Floats
    ) -> MarginalEffects:
        evaluator, day = self.evaluator, self.evaluator.day
        teams, count = day.shape
        # A change of the wrong sign is nearly always noise, which the solver would seize on. At
        # another station it may be real: more servers here send it more jobs.
        for way, (team, sign) in enumerate((t, s) for t in range(teams) for s in (1, -1)):
            for required, effect in ((evaluator.goals, local), (evaluator.overall, overall)):
                own = [at for at, goal in enumerate(required) if team in goal.teams(day)]
                effect[way, own] = sign * np.maximum(sign * effect[way, own], 0.0)
        ways, intervals = np.nonzero(changes.any(axis=1))
        moves, goals = np.arange(len(ways)), len(evaluator.goals)
        rows = np.c_[:goals] * count + self.near[intervals][:, None]
        by_interval = _columns(local[ways, :, intervals], rows, goals * count)
        on_slack = sparse.vstack([by_interval, sparse.csr_array(overall[ways, :, intervals].T)])
        cells = np.arange(teams) * count + np.c_[intervals]
        places = np.full((len(self.ways), count), -1)
        places[ways, intervals] = moves
        opposites = np.array([places[first : 2 * teams : 2].ravel() for first in (0, 1)])
        # Teams' moves add up, unless their joint moves were measured.
        slots = intervals + (ways // 2 * count if len(self.ways) == 2 * teams else 0)
        rises = changes[: 2 * teams : 2].sum(axis=1).clip(1)
        costs = np.einsum("t,wti->wi", day.wages, extra)
        return MarginalEffects(
            servers,
            intervals,
            _columns(changes[ways, :, intervals], cells, teams * count),
            sparse.csr_array(on_slack),
            goals * count,
            costs[ways, intervals],
            (costs[: 2 * teams : 2] / rises / np.c_[day.wages]).ravel(),
            _columns(np.ones(len(moves)), slots, teams * count),
            opposites[:, (opposites >= 0).all(axis=0)],
        )


def _mirror(changes: Servers, *effects: Floats) -> None:
    """A move that a bound forbade is taken to undo its opposite, in case it is wanted later.

    Each array is by way, then by something else, then by interval.
    """
    ways, intervals = np.nonzero(~changes.any(axis=1))
    for each in (changes, *effects):
        each[ways, :, intervals] = -each[ways ^ 1, :, intervals]


def _columns(values: Floats | Servers, rows: Servers, height: int) -> sparse.csr_array:
    """A column for each place on the first axis, with these values in these rows."""
    columns = np.indices(values.shape)[0]
    entries = values.ravel().astype(float), (rows.ravel(), columns.ravel())
    matrix = sparse.csr_array(entries, shape=(height, len(values)))
    matrix.eliminate_zeros()
    return matrix
