"""How many people start each shift: what a choice puts on duty, and the cheapest that will do."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sojourn.model.distributions.base import Floats
from sojourn.runner.execution.executor import Progress
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.effects.marginal_effects import MarginalEffects
from sojourn.studies.staff.timetables.programme import IntegerProgramme, is_small
from sojourn.studies.staff.timetables.smoothing import steadied, turning_limits
from sojourn.studies.staff.timetables.workforce import ShiftMenu

# Of a server's wage: of two equally cheap timetables, it prefers the one already simulated.
CHANGE_COST = 1e-3
SHORTFALL_COST = 20  # times that of the dearest shift
LEAST_MISS = 1e-3  # a smaller one would be lost in the solver's tolerance
ROUNDING = 1e-5  # of a server


class Skeleton(NamedTuple):
    """The fewest that some teams must have between them, by interval, for jobs to be served."""

    teams: tuple[int, ...]
    fewest: Servers


class ShiftCover:
    """The shifts to choose from, and the fewest and most servers of each team in each interval.

    A choice is given as `starters`: how many people work each shift of the menu, and then how many
    are at work in each interval for each team that has no shifts. Such a team's rises and falls
    are its `spells` apart. A *cell* is one team in one interval.
    """

    def __init__(
        self,
        day: Day,
        menu: ShiftMenu,
        skeletons: Sequence[Skeleton],
        spells: Sequence[int],
        ample: int,
        progress: Progress,
    ) -> None:
        self.day, self.menu, self.skeletons = day, menu, skeletons
        stage = "Choosing shifts" if menu.columns else day.network.words.say("Choosing servers")
        self._report = partial(progress, stage)
        self.is_free = ~np.isin(np.arange(len(day.teams)), [own.team for own in menu.columns])
        self.spells: list[int] = np.where(self.is_free, spells, 1).tolist()
        self.attendance = np.array([1 - team.shrinkage for team in day.teams])
        free_cells = np.flatnonzero(self.is_free.repeat(day.count))
        cells = sparse.eye_array(len(day.teams) * day.count, format="csc")
        self.matrix = sparse.hstack([self._coverage(), cells[:, free_cells]], format="csr")
        self.teams = np.append([own.team for own in menu.columns], free_cells // day.count)
        self.teams = self.teams.astype(np.int64)  # of each of the starters
        hourly = np.outer(day.wages / self.attendance, day.lengths).ravel()[free_cells]
        self.costs = np.append([own.cost * day.copies[own.team] for own in menu.columns], hourly)
        self.is_covered = self.matrix.sum(axis=1).reshape(day.shape) > 0
        limits = [max(ample, team.fewest) if team.most is None else team.most for team in day.teams]
        self.most: Servers = np.c_[limits] * self.is_covered
        self.fewest: Servers = np.c_[[team.fewest for team in day.teams]] * self.is_covered
        for teams, fewest in skeletons:
            if len(teams) == 1:
                self.fewest[teams] = np.clip(fewest, self.fewest[teams], self.most[teams])

    def _coverage(self) -> sparse.csr_array:
        day, cells, shifts, shares = self.day, [], [], []
        for index, shift in enumerate(self.menu.columns):
            for interval, share in enumerate(shift.coverage, shift.start):
                if share and (day.period or 0 <= interval < day.count):
                    cells.append(shift.team * day.count + interval % day.count)
                    shifts.append(index)
                    shares.append(share * self.attendance[shift.team])
        shape = len(day.teams) * day.count, len(self.menu.columns)
        return sparse.csr_array((shares, (cells, shifts)), shape=shape, dtype=float)

    @property
    def is_small(self) -> bool:
        """Whether its programmes are solved in one piece."""
        return is_small(len(self.costs), self.day.count)

    def servers(self, starters: Servers) -> Servers:
        """How many are then at work, by team and interval."""
        servers: Servers = np.floor(self.matrix @ starters + ROUNDING).astype(np.int64)
        return servers.reshape(self.day.shape)

    def allowed(self, servers: Servers) -> Servers:
        """These servers, within the bounds and with someone for every kind of job."""
        servers = np.clip(servers, self.fewest, self.most)
        for teams, fewest in self.skeletons:
            for team in teams:
                lacking = (fewest - servers[list(teams)].sum(axis=0)).clip(0)
                servers[team] = np.minimum(servers[team] + lacking, self.most[team])
        return servers

    def covering(self, needs: Servers, kept: Servers | None = None) -> Servers | None:
        """The cheapest starters that give these servers, or as nearly as the limits allow.

        No shift gets fewer people than it has in `kept`. None if even the bounds can't be met.
        """
        needs = self._steadied(self.allowed(needs))
        if not self.menu.columns:
            return needs.ravel()
        programme, count = self._programme(self.costs, self.fewest, kept), self.day.count
        # Where a team is short of people, others at its station may stand in.
        stations = np.array(
            [team.resource.station or team.resource.name for team in self.day.teams]
        )
        sums = np.unique(np.vstack([np.eye(len(stations)), stations == np.c_[stations]]), axis=0)
        rows = sparse.kron(sums, sparse.eye_array(count), format="csr")
        price = np.full(rows.shape[0], SHORTFALL_COST * self._dearest())
        programme.add("short", price, interval=np.arange(len(price)) % count)
        programme.require(
            {"servers": rows, "short": sparse.eye_array(len(price))}, least=rows @ needs.ravel()
        )
        return self._solved(programme)

    def joined(self, starters: Servers) -> Servers:
        """With one long shift for two that follow each other, wherever that costs the same."""
        columns, starters = self.menu.columns, starters.copy()
        places: dict[object, list[int]] = {}
        for place, own in enumerate(columns):
            places.setdefault((own.team, own.start, own.coverage), []).append(place)
        for first, second in permutations(np.flatnonzero(starters[: len(columns)]).tolist(), 2):
            early, late = columns[first], columns[second]
            if (early.team, early.start + len(early.coverage)) != (late.team, late.start):
                continue
            for whole in places.get((early.team, early.start, early.coverage + late.coverage), ()):
                if math.isclose(columns[whole].cost, early.cost + late.cost):
                    room = [
                        own.most - starters[list(own.shifts)].sum()
                        for own in self.menu.limits
                        if whole in own.shifts and first not in own.shifts
                    ]
                    people = min(starters[first], starters[second], *room)
                    starters[[first, second, whole]] += -people, -people, people
        return starters

    def improved(
        self,
        starters: Servers,
        spare: Floats,
        effects: MarginalEffects,
        doubt: float,
        *,
        only_adds: bool = False,
    ) -> Servers | None:
        """The cheapest starters that should leave no row of `spare` below 0, if effects add up.

        No interval loses more servers than a move that was measured, or gets credit for more. Gains
        are taken to be smaller by the share `doubt`, and losses to be larger.
        """
        day, servers = self.day, self.servers(starters)
        wages = day.wages.repeat(day.count)
        # Every server is priced with the overtime that one more brings, and a move pays the
        # difference. Neither that nor a server's price may be negative, or the solver would claim
        # changes that it doesn't make.
        slope = np.maximum(
            effects.overtime_per_server, CHANGE_COST - np.tile(day.lengths, len(servers))
        )
        slope = slope * wages
        programme = self._programme(
            self.costs + slope @ self.matrix,
            servers if only_adds else self.fewest,
            starters if only_adds and not (self.is_small or self.menu.limits) else None,
        )
        changes = abs(effects.changes)
        # Whole moves foretell a single server best, but are slow to solve beside spells.
        is_whole = changes.max(axis=0).toarray().ravel() == 1
        is_whole &= self.is_small and (max(self.spells) == 1 or effects.are_joint)
        programme.add(
            "moves",
            (effects.overtime - slope @ effects.changes).clip(0)
            + (CHANGE_COST + doubt**2) * (wages @ changes),
            most=1,
            is_whole=is_whole,
            interval=effects.intervals,
        )
        cells = sparse.eye_array(servers.size)
        programme.require({"servers": cells, "moves": -effects.changes}, least=servers.ravel())
        programme.require({"moves": effects.rivals}, most=1)
        on_slack = effects.on_slack_of(is_whole)
        if not self.menu.columns and max(self.spells) == 1:
            on_slack = effects.without_stand_ins(on_slack, spare < 0)
        self._require_targets(programme, spare, effects, on_slack - doubt * abs(on_slack))
        if self.is_small:
            self._require_spells(programme, servers, int(changes.max()))
        return self._solved(programme)

    def _require_targets(
        self,
        programme: IntegerProgramme,
        spare: Floats,
        effects: MarginalEffects,
        on_slack: sparse.csr_array,
    ) -> None:
        """A row may stay short at a price, since one move may not be enough to cure it."""
        count = self.day.count
        rows = np.flatnonzero(spare + on_slack.minimum(0).sum(axis=1) < 0)
        missing = np.where(spare[rows] < 0, np.maximum(-spare[rows], LEAST_MISS), 0.0)
        is_overall = rows >= effects.rows_by_interval
        price = SHORTFALL_COST * self._dearest() * abs(effects.changes).max()
        programme.add(
            "short",
            price * np.where(is_overall, count, 1.0),
            most=1,
            interval=np.where(is_overall, -1, rows % count),
        )
        programme.require(
            {"moves": on_slack[rows], "short": sparse.diags_array(missing)},
            least=np.where(missing > 0, missing, -spare[rows]),
        )

    def _require_spells(self, programme: IntegerProgramme, servers: Servers, reach: int) -> None:
        for team, spell in enumerate(self.spells):
            if spell > 1:
                on_own, on_flags, most = turning_limits(self.day, spell, servers[team], reach)
                on_servers = sparse.kron(np.eye(len(servers))[[team]], on_own)
                programme.add(f"turns {team}", np.zeros(on_flags.shape[1]), most=1, is_whole=True)
                programme.require({"servers": on_servers, f"turns {team}": on_flags}, most=most)

    def _programme(self, costs: Floats, fewest: Servers, kept: Servers | None) -> IntegerProgramme:
        """The starters, the servers that they give, and every limit on either."""
        teams, count = self.day.shape

        def summing(chosen: Any) -> sparse.csr_array:
            weights = np.isin(np.arange(teams), chosen)[None].astype(float)
            return sparse.kron(weights, sparse.eye_array(count), format="csr")

        spans = sparse.csr_array((summing(range(teams)) @ self.matrix).T)
        programme = IntegerProgramme("starters", costs, spans, 0 if kept is None else kept)
        # A part of a person serves nobody, so breaks and shrinkage make the servers a choice too.
        has_parts = (self.matrix != self.matrix.floor()).sum(axis=1) > 0
        programme.add(
            "servers",
            has_parts * CHANGE_COST / 10 * self.day.wages.min(),  # so that no more are claimed
            least=fewest.ravel(),
            most=self.most.ravel(),
            is_whole=has_parts,
            interval=np.arange(teams * count) % count,
        )
        terms = {"starters": self.matrix, "servers": -sparse.eye_array(teams * count)}
        programme.require(terms, least=0, most=np.where(has_parts, np.inf, 0))
        if has_parts.any():
            most = self.most.ravel()[has_parts] + 1 - 100 * ROUNDING
            programme.require({"starters": self.matrix[has_parts]}, most=most)
        for own in self.skeletons:
            least = np.minimum(own.fewest, self.most[list(own.teams)].sum(axis=0))
            programme.require({"servers": summing(own.teams)}, least=least)
        if limits := self.menu.limits:
            rows = np.array([np.isin(np.arange(len(costs)), own.shifts) for own in limits], float)
            programme.require(
                {"starters": sparse.csr_array(rows)}, most=[own.most for own in limits]
            )
        return programme

    def _solved(self, programme: IntegerProgramme) -> Servers | None:
        if (starters := programme.solve(self._report)) is not None:
            free = self._steadied(self.servers(starters))[self.is_free]
            starters[len(self.menu.columns) :] = free.ravel()
        return starters

    def _steadied(self, servers: Servers) -> Servers:
        pairs = zip(servers, self.spells, strict=True)
        return np.array([steadied(own, spell, bool(self.day.period)) for own, spell in pairs])

    def _dearest(self) -> float:
        """What it may cost to have one more server in some interval."""
        return float(self.costs.max() / self.attendance.min())
