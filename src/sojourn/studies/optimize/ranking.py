"""Ranking and selection: more replications only for the settings that could change the answer."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Callable, Iterable, Sequence

from sojourn.errors import SojournError
from sojourn.runner.execution.executor import Executor
from sojourn.runner.execution.failures import ExecutionError
from sojourn.runner.execution.progress import Bound, WorkAhead
from sojourn.runner.rounds import BATCHES_IN_A_SEARCH, run_round
from sojourn.studies.decisions.formulas import ROUNDING
from sojourn.studies.optimize.candidate import EARLY_CONFIDENCE, Candidate
from sojourn.studies.optimize.problem import Place, Problem

MOST_AT_ONCE = 32  # settings in a round, and as many again that keep their replications
EVENTS_IN_A_BATCH = 500_000
NEGLIGIBLE = 0.1  # of the worst objective in play


def rank(candidate: Candidate) -> tuple[float, float, Place]:
    """Of settings that cost the same, the one with most room to spare comes first."""
    return float(f"{candidate.cost:.12g}"), -candidate.slack, candidate.place


class SettingRanking:
    """The settings looked at so far, and the procedure that picks the best of them."""

    def __init__(
        self, problem: Problem, executor: Executor, expect: Callable[[WorkAhead], None]
    ) -> None:
        self.problem = problem
        self.executor, self._expect = executor, expect
        self._ahead = WorkAhead()
        self._events_each = math.inf  # in a replication of the latest setting
        self._held: dict[Candidate, None] = {}  # those that have not been put away
        self.candidates: dict[Place, Candidate] = {}
        self.ties: list[Candidate] = []  # they qualify, and can't be told from the winner

    def enter(self, places: Sequence[Place]) -> list[Candidate]:
        """Adds those that are new, and rules out what it can without a run."""
        for done, place in enumerate(places):
            if place not in self.candidates:
                self.executor.progress("Checking settings", done, len(places))
                self.candidates[place] = Candidate(self.problem, place)
                self._hold([self.candidates[place]])
        return [self.candidates[place] for place in places]

    def _hold(self, candidates: Iterable[Candidate]) -> None:
        """Only those likeliest to be run next keep their models, so that memory stays flat."""
        held = self._held | dict.fromkeys(candidates)
        kept = sorted((each for each in held if each.is_in_play), key=rank)[:MOST_AT_ONCE]
        self._held = dict.fromkeys(kept)
        # A confirmation that is still in play will be the answer.
        for each in held.keys() - kept:
            if not (each.is_confirmation and each.is_in_play):
                each.put_away()

    def start(self, candidates: Iterable[Candidate]) -> None:
        """Gives a first round to those that have had none."""
        self._grow([(each, each.next_total) for each in _untried(candidates)])

    def expect(self, more: int, bound: Bound = "at least") -> None:
        """Tells the progress bar that so many more settings are to be run."""
        tried = self._tried
        self._ahead = WorkAhead(bound, "settings", tried, tried + more) if more else WorkAhead()
        self._expect(self._ahead)

    @property
    def _tried(self) -> int:
        return sum(bool(each.count) for each in self.candidates.values())

    def leader(self) -> Candidate | None:
        """The best setting that meets every requirement, on the search's own random numbers."""
        if self.problem.objective.metrics:
            self.expect(len(_untried(self.candidates.values())))
            self.start(self.candidates.values())
        while in_play := sorted(
            (each for each in self.candidates.values() if each.is_in_play), key=rank
        ):
            leader = in_play[0]
            if not leader.count and not leader.is_confirmation:
                # Many cheap settings may fail in a row, so ever more are tried together, to keep
                # the workers busy.
                cheaper = itertools.takewhile(lambda each: each.status != "meets", in_play)
                is_all = len(self.candidates) == math.prod(self.problem.shape)
                self.expect(len(_untried(cheaper)), "up to" if is_all else "at least")
                self.start(in_play[: min(1 + self._tried // 4, MOST_AT_ONCE)])
            elif leader.status == "open":
                self._grow([(leader, leader.next_total)])
            else:
                self.expect(0)
                if not self._challenge(leader, in_play[1:]):
                    return leader
        return None

    def winner(self) -> Candidate | None:
        """The leader, once it has met every requirement on fresh random numbers too."""
        while (leader := self.leader()) is not None and not leader.is_confirmation:
            # The search's replications stay as they are, paired with those of its rivals.
            fresh = copy.copy(leader)
            self._grow([(fresh, fresh.start_confirmation(self.executor))])
            while fresh.is_in_play:
                if fresh.status == "meets":
                    try:
                        fresh.restart_if_misled()
                    except SojournError as error:
                        fresh.give_up(error)
                if fresh.status != "open":
                    break
                self._grow([(fresh, fresh.next_total)])
            self.candidates[leader.place] = fresh
            if fresh.status == "meets":
                return fresh
        self.ties = []
        return None

    def _challenge(self, leader: Candidate, others: Sequence[Candidate]) -> bool:
        """Runs the settings that might be as good as the leader. False if none needs it."""
        wanted: dict[Candidate, int] = {}
        self.ties = []
        # An objective that is all but 0 has no size of its own to be precise about.
        worst = max((abs(each.cost) for each in others if each.cost < math.inf), default=0.0)
        is_sizeable = abs(leader.cost) > leader.objective.unpaired
        size = abs(leader.cost) if is_sizeable else NEGLIGIBLE * worst
        for rival in others:
            gap = rival.cost - leader.cost
            half = rival.objective.half_width_from(leader.objective, EARLY_CONFIDENCE)
            if gap > half + ROUNDING * abs(leader.cost):
                continue
            # The early interval is about twice as wide as the usual one.
            is_precise = (
                gap + half <= 2 * self.problem.precision * size
                or not half
                or rival.cost == leader.cost == 0
            )
            fewest = min(rival.count, leader.count)
            behind = [each for each in (rival, leader) if each.count == fewest]
            growing = [each for each in behind if not is_precise and each.next_total > each.count]
            growing = growing or ([rival] if rival.status == "open" else [])
            wanted |= {each: each.next_total for each in growing}
            if not growing:
                self.ties.append(rival)
        self._grow(list(wanted.items()))
        return bool(wanted)

    def _grow(self, wanted: Sequence[tuple[Candidate, int]]) -> None:
        for first in range(0, len(wanted), MOST_AT_ONCE):
            together = wanted[first : first + MOST_AT_ONCE]
            self._round(together)
            self._hold(candidate for candidate, _ in together)
            if self._ahead.things:
                self.expect(max(self._ahead.total - self._tried, 0), self._ahead.bound)

    def _round(self, wanted: Sequence[tuple[Candidate, int]]) -> None:
        ready = []
        for candidate, total in wanted:
            try:
                ready.append((candidate, candidate.prepare(self.executor, total), total))
            except SojournError as error:
                candidate.give_up(error)
        for candidate, replications, total in ready:
            replications.batches = self._batches(candidate, total - replications.count, len(ready))
        stage = _stage([candidate for candidate, _, _ in ready])
        try:
            run_round(self.executor, [(own, total) for _, own, total in ready], stage)
        except ExecutionError:
            raise
        except SojournError as error:
            # The whole round has been undone, so each runs alone, to find whose error it was.
            for candidate, _, total in ready:
                if len(ready) == 1:
                    candidate.give_up(error)
                else:
                    self._round([(candidate, total)])
            return
        for candidate, replications, _ in ready:
            candidate.assess()
            self._events_each = replications.events / replications.count

    def _batches(self, candidate: Candidate, replications: int, settings: int) -> int:
        """Each costs time. They share long work out, and percentiles take intervals from them."""
        if candidate.is_confirmation or self.problem.has_percentiles:
            return BATCHES_IN_A_SEARCH
        worthwhile = replications * self._events_each / EVENTS_IN_A_BATCH
        return math.ceil(max(min(worthwhile, MOST_AT_ONCE / settings, BATCHES_IN_A_SEARCH), 1))


def _untried(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [each for each in dict.fromkeys(candidates) if each.status == "open" and not each.count]


def _stage(candidates: Sequence[Candidate]) -> str:
    if len(candidates) != 1:
        return f"Trying {len(candidates)} settings"
    setting = ", ".join(f"{name}={value}" for name, value in candidates[0].setting.items())
    return f"{'Confirming' if candidates[0].is_confirmation else 'Trying'} {setting}"
