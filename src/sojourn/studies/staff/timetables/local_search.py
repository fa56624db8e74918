"""The search for a timetable: a rough fit, then trades between neighbouring intervals, each checked by simulation."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sojourn.errors import NoAnswerError
from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables import overtime as hours
from sojourn.studies.staff.timetables.judging import Figures, Judge, Servers
from sojourn.studies.staff.timetables.roster import Effects, Roster

ROUGH_DAYS = 30
MOST_ROUGH_ROUNDS = 16
MOST_REPAIRS = 40
DAYS_PER_EFFECT_DAY = 12  # paired differences need far fewer days than the levels do
WORTH_A_ROUND = 0.2  # server-intervals saved
MARGIN = 0.4  # of the half-width: without it, half of the intervals on the edge would truly miss


@dataclass(frozen=True)
class Tried:
    starters: Servers
    servers: Servers
    figures: Figures

    def after_closing(self, roster: Roster) -> float:
        late = hours.after_closing(roster.day, self.figures)
        return float(late @ roster.unpaid_share(self.starters, len(late)))

    def overtime(self, roster: Roster) -> float:
        return float(
            hours.after_falls(roster.day, self.servers, self.figures).sum()
        ) + self.after_closing(roster)

    def cost(self, roster: Roster) -> float:
        """All the time that is worked, in server-intervals."""
        return roster.cost(self.starters) + self.overtime(roster)


@dataclass(frozen=True)
class Reach:
    """How many intervals before and after its own a server is taken to affect."""

    before: int
    after: int


class Search:
    def __init__(
        self, judge: Judge, reach: Reach, stuck: Callable[[Figures, Servers], NoAnswerError]
    ) -> None:
        self.judge = judge
        self.reach = reach
        self.stuck = stuck

    def rough(self, roster: Roster, load: Floats) -> Servers:
        """Moves all intervals at once, each by a step that halves when it overshoots."""

        def allowed(wanted: Floats | Servers) -> Servers:
            found = roster.covering(np.minimum(wanted, roster.most).astype(np.int64))
            assert found is not None
            return found

        servers = allowed(np.ceil(load + np.sqrt(load) / 2))
        steps, last = np.maximum(np.sqrt(load) / 2, 1.0), np.zeros(len(load))
        has_turned = np.zeros(len(load), bool)
        for _ in range(MOST_ROUGH_ROUNDS):
            way = np.where(self.judge.one(servers, ROUGH_DAYS, "Rough timetable").misses(), 1, -1)
            has_turned |= way * last < 0
            steps = np.maximum(
                steps * np.where(way * last < 0, 0.5, np.where(has_turned | (last == 0), 1, 1.5)), 1
            )
            moved = allowed(servers + way * steps.astype(np.int64))
            if ((has_turned & (steps < 2)) | (moved == servers)).all():
                return allowed(np.maximum(servers, moved))
            servers, last = moved, way.astype(float)
        return servers

    def refine(self, roster: Roster, starters: Servers, days: int, rounds: int) -> Tried:
        """The cheapest roster found that meets every requirement on these days."""
        stage = f"Improving, on {days:,} days"
        seen: set[bytes] = set()
        best = None
        while True:
            servers = roster.servers(starters)
            seen.add(servers.tobytes())
            tried = Tried(starters, servers, self.judge.one(servers, days, stage))
            meets = not tried.figures.misses(MARGIN).any()
            saving = (
                (best.cost(roster) - tried.cost(roster) if best else math.inf) if meets else 0.0
            )
            best = tried if saving > 0 else best
            # A round that saves something and still meets everything is free: it can't go on for ever.
            rounds -= saving < WORTH_A_ROUND
            if rounds < 0:
                break
            effects = self._effects(
                roster, servers, max(days // DAYS_PER_EFFECT_DAY, ROUGH_DAYS), stage
            )
            proposal = roster.improved(starters, tried.figures.spare(MARGIN), effects)
            if proposal is None or roster.servers(proposal).tobytes() in seen:
                break
            overtime = tried.overtime(roster) + effects.on_overtime(
                roster.servers(proposal) - servers
            )
            if (
                best is not None
                and roster.cost(proposal) + overtime > best.cost(roster) - WORTH_A_ROUND
            ):
                break
            starters = proposal
        return best or self.repaired(roster, tried, days, stage, "search", MARGIN)

    def repaired(
        self, roster: Roster, tried: Tried, days: int, stage: str, seed: str, margin: float
    ) -> Tried:
        """Adds servers where an interval misses, until none does."""
        for repair in range(MOST_REPAIRS):
            missed = tried.figures.misses(margin)
            if not missed.any():
                return tried
            starters = roster.covering(
                tried.servers + self._helpers(roster, tried.servers, missed) * (1 + repair // 4)
            )
            if starters is None or (roster.servers(starters) == tried.servers).all():
                break
            servers = roster.servers(starters)
            tried = Tried(starters, servers, self.judge.one(servers, days, stage, seed))
        if tried.figures.misses().any():
            raise self.stuck(tried.figures, tried.servers)
        return tried  # only the margin is out of reach

    def _helpers(
        self, roster: Roster, servers: Servers, missed: np.typing.NDArray[np.bool_]
    ) -> Servers:
        """The intervals that get a server: those that miss or, where they can take no more, their neighbours."""
        has_room = servers < roster.most
        chosen = missed & has_room
        for interval in np.flatnonzero(missed & ~has_room):
            chosen[self._around(int(interval), 1, 1)] = True
        return (chosen & has_room).astype(np.int64)

    def _around(self, interval: int, before: int, after: int) -> list[int]:
        day = self.judge.day
        near = range(interval - before, interval + after + 1)
        return list(
            dict.fromkeys(
                index % day.count for index in near if day.period or 0 <= index < day.count
            )
        )

    def _groups(self) -> list[list[int]]:
        """Intervals too far apart to affect each other, which one simulation can therefore test together."""
        count, width = self.judge.day.count, self.reach.before + 1 + self.reach.after
        # Dealing out whole stretches keeps the distance across the join of a repeating timetable too.
        stretches = np.array_split(np.arange(count), max(count // width, 1))
        places = range(math.ceil(count / len(stretches)))
        return [
            [int(stretch[place]) for stretch in stretches if place < len(stretch)]
            for place in places
        ]

    def _effects(self, roster: Roster, servers: Servers, days: int, stage: str) -> Effects:
        day, count = self.judge.day, len(servers)
        changes = [(step, group) for step in (1, -1) for group in self._groups()]
        timetables = [
            np.clip(servers + step * np.isin(np.arange(count), group), roster.fewest, roster.most)
            for step, group in changes
        ]
        base, *others = self.judge.many([servers, *timetables], days, stage)
        found = {step: sparse.lil_array((base.slack.size, count)) for step in (1, -1)}
        overtime, usual = (
            {step: np.zeros(count) for step in (1, -1)},
            hours.overtime(day, servers, base),
        )
        for (step, group), timetable, figures in zip(changes, timetables, others, strict=True):
            extra = hours.overtime(day, timetable, figures) - usual
            # A change of the wrong sign is nearly always noise, which the solver would seize on.
            change = step * np.maximum(step * (figures.slack - base.slack), 0.0)
            for interval in group:
                near = (
                    self._around(interval, self.reach.before, self.reach.after)
                    if group[1:]
                    else range(count)
                )
                overtime[step][interval] = (
                    extra[list(near)].sum() if figures.series and base.series else 0.0
                )
                for row, other in ((row, other) for row in range(len(change)) for other in near):
                    found[step][row * count + other, interval] = change[row, other]
        return Effects(found[1].tocsr(), found[-1].tocsr(), overtime[1], overtime[-1])
