"""A rough timetable, then trades between neighbouring intervals, each checked by simulation."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sojourn.errors import NoAnswerError, plain
from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables import overtime
from sojourn.studies.staff.timetables.covering import ShiftCover
from sojourn.studies.staff.timetables.day import Servers
from sojourn.studies.staff.timetables.evaluation import Days, Evaluation, Evaluator
from sojourn.studies.staff.timetables.marginal_effects import Neighbourhood, marginal_effects

ROUGH_DAYS = 30
MOST_ROUGH_ROUNDS = 16
MOST_IDLE_ROUNDS = 3  # that save too little
MOST_REPAIRS = 40
DAYS_PER_EFFECT_DAY = 12  # paired differences need far fewer days than the levels do
WORTH_A_ROUND = 0.2  # server-intervals saved
MARGIN = 0.4  # of the half-width: without it, half of the intervals on the edge would truly miss


@dataclass(frozen=True)
class Rota:
    """How many start each shift, and how that did in simulation. Times are in server-intervals."""

    cover: ShiftCover
    starters: Servers
    evaluation: Evaluation

    @property
    def servers(self) -> Servers:
        """How many are on duty in each interval."""
        return self.cover.servers(self.starters)

    @property
    def scheduled(self) -> float:
        """The time on the timetable."""
        return self.cover.cost(self.starters)

    @property
    def after_falls(self) -> float:
        """The overtime spent finishing jobs as the timetable falls."""
        return float(overtime.after_falls(self.cover.day, self.servers, self.evaluation).sum())

    @property
    def after_closing(self) -> float:
        """The work after the last interval, but for what a shift runs on to cover."""
        late = overtime.after_closing(self.cover.day, self.evaluation)
        return float(late @ self.cover.unpaid_share(self.starters, len(late)))

    @property
    def overtime(self) -> float:
        """Both kinds together."""
        return self.after_falls + self.after_closing

    @property
    def cost(self) -> float:
        """All the time that is worked, which is what the search makes small."""
        return self.scheduled + self.overtime


class LocalSearch:
    """Improves timetables a server at a time. `max_servers` is the user's limit, if any."""

    def __init__(self, evaluator: Evaluator, max_servers: int | None) -> None:
        self.evaluator = evaluator
        self.max_servers = max_servers
        self.neighbourhood = Neighbourhood(1, 2)  # until a rough timetable has been simulated

    def rough(self, cover: ShiftCover, load: Floats) -> Servers:
        """Moves all intervals at once, each by a step that halves when it overshoots."""

        def allowed(wanted: Floats | Servers) -> Servers:
            found = cover.covering(np.minimum(wanted, cover.most).astype(np.int64))
            assert found is not None
            return found

        servers = allowed(np.ceil(load + np.sqrt(load) / 2))
        steps, last = np.maximum(np.sqrt(load) / 2, 1.0), np.zeros(len(load))
        has_turned = np.zeros(len(load), bool)
        for _ in range(MOST_ROUGH_ROUNDS):
            missed = self.evaluator.one(servers, ROUGH_DAYS, "Rough timetable").misses()
            way = np.where(missed, 1, -1)
            has_turned |= way * last < 0
            growth = np.where(has_turned | (last == 0), 1, 1.5)
            steps = np.maximum(steps * np.where(way * last < 0, 0.5, growth), 1)
            moved = allowed(servers + way * steps.astype(np.int64))
            if ((has_turned & (steps < 2)) | (moved == servers)).all():
                return allowed(np.maximum(servers, moved))
            servers, last = moved, way.astype(float)
        return servers

    def evaluated(
        self, cover: ShiftCover, starters: Servers, days: int, stage: str, on: Days = "search"
    ) -> Rota:
        """Simulates one choice of starters."""
        return Rota(cover, starters, self.evaluator.one(cover.servers(starters), days, stage, on))

    def refined(self, cover: ShiftCover, starters: Servers, days: int) -> Rota:
        """The cheapest rota found that meets every requirement on these days."""
        stage = f"Improving, on {days:,} days"
        effect_days = max(days // DAYS_PER_EFFECT_DAY, ROUGH_DAYS)
        seen: set[bytes] = set()
        best, lowest, idle_rounds = None, math.inf, 0
        while True:
            rota = self.evaluated(cover, starters, days, stage)
            servers, bounds = rota.servers, (cover.fewest, cover.most)
            seen.add(servers.tobytes())
            saving = 0.0 if rota.evaluation.misses(MARGIN).any() else lowest - rota.cost
            if saving > 0:
                best, lowest = rota, rota.cost
            # A round that saves something isn't counted: savings can't go on for ever.
            idle_rounds += saving < WORTH_A_ROUND
            if idle_rounds > MOST_IDLE_ROUNDS:
                break
            effects = marginal_effects(
                self.evaluator, self.neighbourhood, servers, bounds, effect_days, stage
            )
            proposal = cover.improved(starters, rota.evaluation.spare(MARGIN), effects)
            if proposal is None or cover.servers(proposal).tobytes() in seen:
                break
            extra = rota.overtime + effects.on_overtime(cover.servers(proposal) - servers)
            if cover.cost(proposal) + extra > lowest - WORTH_A_ROUND:
                break
            starters = proposal
        return best or self.repaired(rota, days, stage, "search", MARGIN)

    def repaired(self, rota: Rota, days: int, stage: str, on: Days, margin: float) -> Rota:
        """Adds servers where an interval misses, until none does."""
        cover = rota.cover
        for repair in range(MOST_REPAIRS):
            missed = rota.evaluation.misses(margin)
            if not missed.any():
                return rota
            starters = cover.covering(rota.servers + _to_add(rota, missed) * (1 + repair // 4))
            if starters is None or (cover.servers(starters) == rota.servers).all():
                break
            rota = self.evaluated(cover, starters, days, stage, on)
        if rota.evaluation.misses().any():
            raise self.infeasible(cover, rota.servers, rota.evaluation)
        return rota  # only the margin is out of reach

    def infeasible(
        self, cover: ShiftCover, servers: Servers, evaluation: Evaluation, margin: float = 0.0
    ) -> NoAnswerError:
        """The error for a miss that more servers won't cure: where it is, and what to try."""
        day, slack = cover.day, evaluation.spare(margin)
        row = int(slack.min(axis=1).argmin())
        goal, worst = self.evaluator.goals[row], int(slack[row].argmin())
        text, missed = goal.requirement.text, np.flatnonzero(slack[row] < 0).tolist()
        if not cover.is_free and (bare := [index for index in missed if not servers[index]]):
            return NoAnswerError(
                f"no shift covers {day.labels(bare)}, where '{text}' is missed. Add a shift."
            )
        seen = " it is missed"
        if (value := evaluation.at(goal.address, worst).value) is not None:
            seen = f", {goal.address} is {plain(value, 3)} at {day.labels([worst])}"
        cure = "Relax it, or look for the cause elsewhere in the model."
        if self.max_servers is not None and servers[worst] >= self.max_servers:
            cure = "Allow more servers, or relax it."
        return NoAnswerError(
            f"no timetable was found that meets '{text}' at {day.labels(missed)}. "
            f"Even with {servers[worst]} servers{seen}. {cure}"
        )


def _to_add(rota: Rota, missed: NDArray[np.bool_]) -> Servers:
    """A server for each interval that misses or, where it can take no more, its neighbours."""
    has_room = rota.servers < rota.cover.most
    chosen = missed & has_room
    for interval in np.flatnonzero(missed & ~has_room).tolist():
        chosen[Neighbourhood(1, 1).around(interval, rota.cover.day)] = True
    return (chosen & has_room).astype(np.int64)
