"""Trades servers between teams and between intervals, and checks each trade by simulation."""

from __future__ import annotations

import math
from statistics import NormalDist

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables.covering import ShiftCover
from sojourn.studies.staff.timetables.day import Servers
from sojourn.studies.staff.timetables.effects.marginal_effects import (
    MarginalEffects,
    Neighbourhood,
    step_sizes,
)
from sojourn.studies.staff.timetables.effects.probing import Prober
from sojourn.studies.staff.timetables.effects.sharing import shared
from sojourn.studies.staff.timetables.evaluation import Days, Evaluation, Evaluator, straightened
from sojourn.studies.staff.timetables.rota import Rota
from sojourn.studies.staff.timetables.sample_size import HALF_WIDTH, SampleSize

MOST_ROUNDS = 30
MOST_COSTLY_ROUNDS = 5
# The solver picks the moves whose effects were measured too kindly. So after each round that saves
# too little, effects are doubted by a greater share.
DOUBTS = 0.0, 0.04, 0.12, 0.3
MOST_REPAIRS = 40
AIMED_REPAIRS = 4  # that go by the measured effects; the rest add a server to every team
DAYS_PER_EFFECT_DAY = 25  # paired differences need far fewer days than the levels do
WORTH_A_ROUND = 0.2  # of the cheapest server for one interval
WORTH_A_TRADE = 0.02  # the same, where servers differ in cost
MOST_OUTRUN = 0.1  # of the intervals, before effects are measured again
MOST_SPOILT = 0.05  # of the intervals: a step that makes more clearly miss is taken back
SETTLED = 0.4  # of a step, on average: effects foretell a smaller change well enough
MARGIN = 0.4  # of the half-width: without it, half of the intervals on the edge would truly miss
CLEARLY_SHORT = 0.05  # in the target's scale: a point for a service level of 80%
CUSHION = 0.15  # of the half-width, so that one repair is enough
ERRORS_IN_A_HALF_WIDTH = 2.0


class LocalSearch:
    """Improves timetables by steps whose effects it has measured. `rough` is of a first one."""

    def __init__(self, evaluator: Evaluator, size: SampleSize, rough: Evaluation) -> None:
        self.evaluator, self.size = evaluator, size
        self.prober = Prober(evaluator, rough, pools=size.is_short)
        self.final_days = size.final_days(rough)  # as far as can be told yet
        self._effects: MarginalEffects | None = None
        self._effect_days = 0  # that they were measured on
        # Otherwise each interval has one number that is right, and rough effects lead to it.
        self._has_trades = len(evaluator.day.teams) > 1 or bool(evaluator.overall)

    def evaluated(
        self, cover: ShiftCover, starters: Servers, days: int, stage: str, on: Days = "search"
    ) -> Rota:
        """Simulates one choice of starters."""
        evaluation = self.evaluator.one(cover.servers(starters), days, stage, on)
        return Rota(cover, starters, evaluation, self.evaluator.day)

    def refined(
        self, cover: ShiftCover, starters: Servers, days: int, is_draft: bool = False
    ) -> tuple[Rota, Servers]:
        """The cheapest rota found that meets every requirement on these days, and its starters.

        For a draft, or where days are costly, it may be the last that was run. The starters are
        then a small step further on.
        """
        wages, is_short = cover.day.wages, self.size.is_short
        worth = wages.min() * (WORTH_A_TRADE if np.ptp(wages) else WORTH_A_ROUND)
        seen: set[bytes] = set()
        best, lowest, lowest_tried, idle_rounds = None, math.inf, math.inf, 0
        previous: Rota | None = None
        for number in range(1, 1 + (MOST_COSTLY_ROUNDS if is_short else MOST_ROUNDS)):
            stage = f"Improving on {days:,} {cover.day.noun}s, round {number}"
            rota = self.evaluated(cover, starters, days, stage)
            seen.add(starters.tobytes())
            if previous and self._has_overshot(previous, rota):
                # Effects measured among long queues would only lead to another bad step.
                rota, starters = previous, previous.starters
                if self._effects and (self._effects.servers != rota.servers).any():
                    self._effect_days = 0  # so that they are measured here
            previous = rota
            saving = lowest - rota.cost if (self._spare(rota) >= 0).all() else 0.0
            if saving > 0:
                best, lowest = rota, rota.cost
            # A round that saves something isn't counted: savings can't go on for ever. On the way
            # to a better mix, most rounds just miss.
            is_on_the_way = self._has_trades and rota.cost < lowest_tried - wages.min()
            idle_rounds += saving < worth and not is_on_the_way
            lowest_tried = min(lowest_tried, rota.cost)
            if idle_rounds >= len(DOUBTS):
                break
            effects = self._effects_at(rota, days, stage)
            proposal = cover.improved(starters, self._spare(rota), effects, DOUBTS[idle_rounds])
            if proposal is None or proposal.tobytes() in seen:
                break
            change = cover.servers(proposal) - rota.servers
            extra = (effects.overtime_per_server * wages.repeat(cover.day.count)) @ change.ravel()
            if rota.cost + cover.costs @ (proposal - starters) + extra > lowest - worth:
                break
            starters = proposal
            is_hasty = is_short or (
                is_draft and not self._has_trades and self.evaluator.plan.is_random
            )
            if is_hasty and (abs(change) / step_sizes(rota.servers)).mean() < SETTLED:
                return rota, starters
        if is_short and best is None:
            return rota, starters
        if best is None or (self._has_trades and rota.cost < lowest - wages.min()):
            mended = self.repaired(rota, days, stage, "search")
            best = mended if mended.cost < lowest and _is_met(mended) else best or mended
        return best, best.starters

    def _has_overshot(self, before: Rota, after: Rota) -> bool:
        """Whether a step is better taken back than mended. In a small search, mending is cheap."""
        if after.cover.is_small or self.size.is_short or not after.cover.day.teams[1:]:
            return False
        was, now = (own.evaluation.misses(margin=-1.0).mean() for own in (before, after))
        return bool(now - was > MOST_SPOILT)

    def _effects_at(self, rota: Rota, days: int, stage: str) -> MarginalEffects:
        """Measured again, unless that costs much and the last ones will do."""
        evaluator, size, effects = self.evaluator, self.size, self._effects
        # Trades measure them often. Otherwise the first must be good enough for the final days.
        if self._has_trades:
            effect_days = max(days // DAYS_PER_EFFECT_DAY, 2 * size.rough_days())
        else:
            effect_days = max(self.final_days // DAYS_PER_EFFECT_DAY, size.rough_days())
        # With a strict target, a few days show either no miss or one burst of them.
        if not size.is_short or any(goal.is_per_run for goal in evaluator.overall):
            effect_days = max(effect_days, min(size.days_for_misses(), days))
        is_cheap = self.prober.runs * effect_days <= days and not size.is_short
        is_each_round = is_cheap or evaluator.overall or not evaluator.plan.is_random
        only = None
        if effects is not None and effect_days <= 1.5 * self._effect_days:
            is_outrun = effects.are_outrun(rota.servers)
            if not (is_each_round and (effects.servers != rota.servers).any()):
                if is_outrun.mean() <= (0.0 if self._has_trades else MOST_OUTRUN):
                    return effects
                only = np.asarray(is_outrun.any(axis=0))
        self._effect_days, stage = effect_days, f"{stage}: trying changes"
        self._effects = self.prober.measure(rota.cover, rota.servers, effect_days, stage, only)
        return self._effects

    def _spare(self, rota: Rota) -> Floats:
        """Each row's slack, straightened, less a margin for its error."""
        evaluation, day = rota.evaluation, rota.cover.day
        slack, error = straightened(evaluation.slack), evaluation.error.copy()
        for row, goal in enumerate(self.evaluator.goals if self._effects else ()):
            assert self._effects is not None
            teams = goal.teams(day)
            own, width, slope = (
                evaluation.by_interval(each)[row]
                for each in (slack, error, self._effects.slopes(teams))
            )
            is_near = (abs(own) < 1) & (slope > 0) & (width > 0)
            if is_near.any() and np.median(width[is_near]) > 1.5 * HALF_WIDTH:
                slope = np.where(is_near, slope, 1.0)
                needs = rota.servers[teams].sum(axis=0) - is_near * own / slope
                variances = is_near * (width / ERRORS_IN_A_HALF_WIDTH / slope) ** 2
                better, narrower = shared(needs, variances, bool(day.period))
                own += slope * (needs - better)
                width[is_near] *= np.sqrt(narrower[is_near] / variances[is_near])
        # The margin is the one that the final days will ask for, so that a draft ends near theirs.
        days = max(evaluation.replications, 1) * day.days_per_replication
        error *= min(math.sqrt(days / self.final_days), 1.0)
        # Among many intervals with few days, some have been lucky by several standard errors.
        luck = NormalDist().inv_cdf(1 - 0.5 / len(slack)) / ERRORS_IN_A_HALF_WIDTH
        luck *= self.size.is_short
        spare: Floats = slack - np.maximum(MARGIN * error, luck * error - CLEARLY_SHORT)
        return spare

    def rearranged(self, fresh: Rota, searched: Rota, days: int) -> Rota:
        """After a miss on fresh days: moving a shift or a break may cost less than adding one.

        Only what was spare on the search's days too is spent, so luck on fresh days saves nothing.
        """
        cover, spare = fresh.cover, straightened(fresh.evaluation.slack)
        is_same = (fresh.starters == searched.starters).all()
        if _is_met(fresh) or self._effects is None or not (cover.menu.columns and is_same):
            return fresh
        spare = np.minimum(spare, self._spare(searched).clip(0))
        starters = cover.improved(fresh.starters, spare, self._effects, DOUBTS[-1])
        if starters is None or (starters == fresh.starters).all():
            return fresh
        return self.evaluated(cover, starters, days, "Confirming", "fresh")

    def repaired(self, rota: Rota, days: int, stage: str, on: Days) -> Rota:
        """Adds servers until nothing misses, or no more can be added.

        On the search's own days, it asks for the margin too.
        """
        cover, deficit = rota.cover, math.inf
        for repair in range(MOST_REPAIRS):
            spare = self._spare(rota) if on == "search" else straightened(rota.evaluation.slack)
            if (spare >= 0).all():
                break
            starters, earlier, deficit = None, deficit, -spare.clip(None, 0).sum()
            if self._effects is not None and repair < AIMED_REPAIRS and deficit < earlier / 2:
                cushion = (
                    CUSHION
                    * rota.evaluation.error
                    * (self.size.is_short + (1 + repair) * (spare < 0))
                )
                starters = cover.improved(
                    rota.starters, spare - cushion, self._effects, DOUBTS[1], only_adds=True
                )
            if starters is None or (cover.servers(starters) == rota.servers).all():
                added = self._to_add(rota, spare) * (1 + repair // 4)
                starters = cover.covering(rota.servers + added)
            if starters is None or (cover.servers(starters) <= rota.servers).all():
                break
            rota = self.evaluated(cover, starters, days, f"{stage}: mending, try {repair + 1}", on)
        return rota

    def _to_add(self, rota: Rota, spare: Floats) -> Servers:
        """A server wherever a row misses or, where no team can take more, in the neighbours."""
        evaluator, day = self.evaluator, rota.cover.day
        rows = [*rota.evaluation.by_interval(spare), *rota.evaluation.overall(spare)]
        has_room, chosen = rota.servers < rota.cover.most, np.zeros(day.shape, bool)
        for goal, row in zip([*evaluator.goals, *evaluator.overall], rows, strict=True):
            teams = goal.teams(day)
            missed = np.broadcast_to(row < 0, day.count).copy()
            for interval in np.flatnonzero(missed & ~has_room[teams].any(axis=0)).tolist():
                missed[Neighbourhood(1, 1).around(interval, day)] = True
            chosen[teams] |= missed
        return (chosen & has_room).astype(np.int64)


def _is_met(rota: Rota) -> bool:
    return bool((rota.evaluation.slack >= 0).all())
