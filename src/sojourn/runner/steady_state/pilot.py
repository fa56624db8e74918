"""Chooses the warm-up and the length for a steady-state run, or finds that it has none."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NoReturn

import numpy as np

from sojourn import limits
from sojourn.errors import NoAnswerError, OverloadedError, dotted, listing, plain
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.plan import JoinPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.settings import DEFAULT_REPLICATIONS
from sojourn.runner.batches import EVENTS_IN_A_BATCH
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.method import PilotSeries, SteadyState
from sojourn.runner.precision import budget_of
from sojourn.runner.rounds import Replications, run_round
from sojourn.runner.stability import require_stable, require_stable_draws
from sojourn.runner.steady_state.drift import longest_beat, rhythms
from sojourn.runner.steady_state.growth import require_settling_rules
from sojourn.runner.steady_state.length import measured_length
from sojourn.runner.steady_state.pilot_runs import (
    FEWEST_INTERVALS,
    LENGTHENING,
    PilotRun,
    round_up,
    run_pilot,
    watching_variables,
)
from sojourn.runner.steady_state.recovery import find_jam
from sojourn.runner.steady_state.settling import (
    MEMORIES_DISCARDED,
    Settling,
    settling,
)
from sojourn.runner.steady_state.timescales import (
    ARRIVALS,
    arrival_rate,
    calendars,
    intervals_per_period,
    memory_at,
    most_jobs_without_growth,
    shortest_pilot,
    steady_period,
)
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.address import Address
from sojourn.vocabulary import ModelTime, Sentence

REPLICATIONS = 10
MOST_INTERVALS = 100
MOST_STRETCH = 1e6  # of a pilot to which hardly any jobs come
LEAST_LENGTHENING = 2
MARGIN = 1.5  # a run that is too short for a memory also makes it look shorter than it is
STRAIGHT_GROWTH = 1.8
EVENTS_PER_JOB = 2  # at the least


class UnsettledError(NoAnswerError):
    """The budget ran out first, so the model may yet have a steady state."""


class Pilot:
    """Short runs on random numbers of their own, lengthened until the queues have settled.

    Making one refuses a model that theory shows to be overloaded. `events` counts all that it has
    spent, and `series` is what it saw last.
    """

    def __init__(self, plan: Plan, seed: int, executor: Executor) -> None:
        self.plan = plan
        self.seed = f"{seed} pilot"  # so that the measured replications are fresh
        self.executor = executor
        self.period = steady_period(plan)
        require_settling_rules(plan.parts)
        self.watched, self.variables = watching_variables(plan)
        self.cycle = intervals_per_period(plan, self.period)
        self.loads = {load.name: load for load in require_stable(plan)}
        self.length = self.shortest = shortest_pilot(plan)
        nodes = sum(map(plan.parts.copies_of, plan.parts.nodes))
        # Events in a unit of time: a guess, until there has been a run.
        self.pace = EVENTS_PER_JOB * nodes * arrival_rate(plan) or math.inf
        # A run that is much too short can't tell by how much, so the heaviest load gives a hint.
        load = max((own.carried.low for own in self.loads.values()), default=0.0)
        self._hint = MARGIN * 4 * MEMORIES_DISCARDED * memory_at(plan, load) * self._is_stable()
        cheap = min(EVENTS_IN_A_BATCH, budget_of(plan) / 100) / REPLICATIONS / self.pace
        self.length = max(self.length, min(self._hint, cheap))
        beat = longest_beat(plan, self.period)
        # Shorter beats average out.
        self.beat = beat if beat and beat.length > self.shortest / MOST_INTERVALS else None
        self._require_affordable(DEFAULT_REPLICATIONS / 2)
        self.events = 0
        # Each station's mean jobs, and its standard error.
        self.crowds: dict[Address, tuple[float, float]] = {}
        self.series: PilotSeries | None = None

    def _require_affordable(self, beats: float) -> None:
        if self.beat is None:
            return
        events = EVENTS_PER_JOB * arrival_rate(self.plan) * beats * self.beat.length
        if events > budget_of(self.plan) / 2:
            names = listing(dotted(path[1:]) for path in self.beat.paths)
            raise UnsettledError(
                f"{names} drift against each other, in a beat of {plain(self.beat.length, 3)}. "
                "The budget can't measure over so long a time. Make them keep in step, raise "
                "run.budget, or give the run an until.",
                self.beat.paths[1],
            )

    @property
    def _sees_beat(self) -> bool:
        """A much shorter pilot sees one phase of it, which still tells how soon queues settle."""
        return self.beat is not None and self.length * LENGTHENING > self.beat.length

    def choose(self) -> tuple[Plan, SteadyState]:
        """Lengthens the pilot until every series has settled."""
        require_stable_draws(self.plan, self.seed, range(REPLICATIONS))
        growing: set[int] = set()
        earlier_events, stretch = 0, float(LENGTHENING)
        while True:
            run = self._try()
            is_total = np.array([run.columns[i].subject.kind == "system" for i in run.crowds])
            verdict = settling(run.amounts[..., run.crowds] / run.interval, is_total=is_total)
            own = self._of_measures(run) if run.measures else verdict
            if verdict.settled.all() and own.settled.all() and not self._saw_too_little(run):
                self.series = run.series()
                self._require_recovery(run)
                self._note_crowds(run)
                return self._choice(run, max(verdict.warmup, own.warmup))
            straight = verdict.all_rise & (verdict.growth > STRAIGHT_GROWTH)
            earlier, growing = growing, set(np.flatnonzero(straight).tolist())
            crowd = most_jobs_without_growth(self.plan)
            certain = [
                i for i in growing if verdict.level[i] > crowd * (1 if i in earlier else 100)
            ]
            # Retries make a longer pilot dearer than in proportion.
            dearer = run.events / (earlier_events or math.inf) / stretch
            next_cost = run.events * LENGTHENING * max(dearer, 1.0)
            is_spent = self.events + next_cost > budget_of(self.plan) / 2
            if is_spent and verdict.settled.all() and not own.settled.all():
                name = run.columns[run.measures[int(own.settled.argmin())]].metric
                is_variable = name in self.variables
                raise UnsettledError(
                    "no steady state was found within the budget: it was still changing at time "
                    f"{plain(run.length)}. Raise run.budget, or give the run an until.",
                    ("variables", self.variables[name]) if is_variable else ("measures", name),
                )
            if is_spent and verdict.settled.all():
                raise UnsettledError(
                    Sentence(
                        "no steady state was found within the budget: hardly any jobs had come by "
                        "time {}. Raise run.budget, or give the run an until.",
                        ModelTime(run.length),
                    )
                )
            if is_spent or (certain and not self._is_stable()):
                self._give_up(run, verdict)
            earlier_events, stretch = run.events, self._lengthening(run, verdict, own)
            self.length = run.length * stretch

    def _lengthening(self, run: PilotRun, *verdicts: Settling) -> float:
        """Where the queues are sure to settle, their memory says how long that will take."""
        shortfalls = [own.shortfall for own in verdicts if own.shortfall is not None]
        if len(shortfalls) < len(verdicts) or not any(shortfalls) or not self._is_stable():
            return LENGTHENING
        # Enough is left for one more run, in case this one falls short too.
        affordable = (budget_of(self.plan) / 2 - self.events) / max(run.events, 1) / LENGTHENING**2
        most = min(max(affordable, LENGTHENING), LENGTHENING**2)
        return min(max(MARGIN * max(shortfalls), self._hint / run.length, LEAST_LENGTHENING), most)

    def _of_measures(self, run: PilotRun) -> Settling:
        names = (self.variables.get(run.columns[index].metric, "") for index in run.measures)
        starts = np.array([self.plan.parts.variables.get(name, 0.0) for name in names])
        return settling(run.amounts[..., run.measures] / run.interval, starts)

    def _saw_too_little(self, run: PilotRun) -> bool:
        """Where rules set the pace, only a run shows how long it takes for enough jobs to come."""
        if not self.plan.parts.acting_rules or run.length > self.shortest * MOST_STRETCH:
            return False
        rates = [float(own.mean()) for own in run.by_station("arrivals").values()]
        return bool(rates) and sum(rates) * run.length < ARRIVALS / 2

    def _is_stable(self) -> bool:
        return all(load.verdict == "stable" for load in self.loads.values())

    def _require_recovery(self, quiet: PilotRun) -> None:
        events = budget_of(self.plan) / 2 - self.events
        spent, jam = find_jam(
            self.plan, self.seed, self.executor, quiet, self.shortest / LENGTHENING, events
        )
        self.events += spent
        if jam is not None:
            self._require_finishing(quiet)
            raise jam

    def _require_finishing(self, run: PilotRun) -> None:
        """A job that restarts for ever is the plainer cause. A staggered run would name one."""
        horizon = Horizon(until=run.length / 10, stagger=run.interval)
        experiment = Experiment.of(self.plan.over(horizon), self.seed)
        run_round(self.executor, [(Replications(experiment), 1)], "Pilot")

    def _try(self) -> PilotRun:
        count, interval = MOST_INTERVALS, round_up(self.length / MOST_INTERVALS)
        if self._sees_beat:
            self._require_affordable(FEWEST_INTERVALS * REPLICATIONS)
        if self.period or self._sees_beat:
            interval = self._whole(self.length / MOST_INTERVALS, self._sees_beat)
            count = min(
                max(4 * math.ceil(self.length / interval / 4), FEWEST_INTERVALS), MOST_INTERVALS
            )
        run = run_pilot(
            self.watched, self.seed, self.executor, interval, count, REPLICATIONS, self.pace
        )
        self.events += run.events
        self.pace = run.events / REPLICATIONS / run.length
        return run

    def _give_up(self, run: PilotRun, verdict: Settling) -> NoReturn:
        self._require_finishing(run)
        columns = [run.columns[index] for index in run.crowds]
        unsettled = np.where(
            verdict.settled | [c.subject.kind == "system" for c in columns], -1, verdict.level
        )
        worst = int(unsettled.argmax() if unsettled.max() >= 0 else (~verdict.settled).argmax())
        node = self.plan.parts.nodes.get(columns[worst].subject.node)
        seen = Sentence("{} jobs by time {}", plain(verdict.level[worst], 2), ModelTime(run.length))
        if isinstance(node, JoinPlan) and node.takes:
            raise UnsettledError(
                Sentence(
                    "no steady state was found: parts keep piling up here, to {}. Nothing holds "
                    "their supplies in step. Give it a capacity, or give the run an until.",
                    seen,
                ),
                node.path,
            )
        load = self.loads.get(columns[worst].subject.node)
        if load is None or load.load is None:
            load = max(self.loads.values(), key=lambda each: each.load or 0.0, default=None)
        known = f" The load at {load.name} is {load.carried}." if load and load.carried.low else ""
        if known and load is not None and load.name in self.plan.flow.blockable:
            known += (
                " That leaves out the time for which it is blocked, which more room downstream "
                "would cut."
            )
        lacking = (
            Sentence("slots or servers") if getattr(node, "slots", None) else Sentence("servers")
        )
        if (
            verdict.all_rise[worst]
            and verdict.growth[worst] > STRAIGHT_GROWTH
            and not self._is_stable()
        ):
            raise OverloadedError(
                Sentence(
                    "it is overloaded, so there is no steady state: its queue keeps growing, to "
                    "{}.{} Add {}, let jobs leave, or give the run an until.",
                    seen,
                    known,
                    lacking,
                ),
                node.path if node else (),
            )
        raise UnsettledError(
            Sentence(
                "no steady state was found within the budget: it had not settled, at {}.{} Lower "
                "the load, raise run.budget, or give the run an until.",
                seen,
                known,
            ),
            node.path if node else (),
        )

    def _note_crowds(self, run: PilotRun) -> None:
        late = run.amounts[:, run.amounts.shape[1] // 4 :]
        for index, column in enumerate(run.columns):
            if column.metric == "jobs" and column.subject.kind == "station":
                means = late[:, :, index].mean(1) / run.interval
                error = means.std(ddof=1) / math.sqrt(len(means))
                self.crowds[column.address] = float(means.mean()), float(error)

    def _choice(self, run: PilotRun, intervals: int) -> tuple[Plan, SteadyState]:
        """`intervals` is how many of the pilot's it took for everything to settle."""
        plan, settled = self.plan, intervals * run.interval
        length = measured_length(plan, run, settled, budget_of(plan) - self.events, self.variables)
        length = self._whole(length, in_beats=True)
        warmup = self._whole(settled, in_beats=bool(self.beat and self.beat.wanders))
        warmup = max(warmup, plan.horizon.warmup)
        if self.period is not None:
            warmup = self._whole(warmup)
            if self.cycle:
                length = min(length, self.period * (limits.INTERVALS // self.cycle))
        # Fixed times, such as maintenance every 5,000 hours, keep replications in step. Their
        # windows would then all cut the cycle at the same place, and share a bias that no interval
        # could show.
        stagger = min(length, self.shortest / 2)
        if self.period or plan.parts.acting_rules or rhythms(plan, self.period):
            stagger = max(stagger, warmup)
        horizon = replace(
            plan.horizon,
            warmup=warmup,
            until=warmup + length,
            stagger=stagger,
            stagger_step=self.period or 0.0,
            includes_end=not calendars(plan),
        )
        return plan.over(horizon, self.cycle), SteadyState(warmup, length, self.period, self.events)

    def _whole(self, time: float, in_beats: bool = False) -> float:
        """In whole beats, if asked, and then in whole periods of the timetables."""
        if in_beats and self.beat is not None:
            time = self.beat.length * max(math.ceil(time / self.beat.length - 0.01), 1)
            if self.period is None:
                return float(f"{time:.6g}")
        if self.period is None:
            return round_up(time)
        return self.period * math.ceil(time / self.period - 1e-9)

    def lengthen_if_misled(self, estimator: Estimator, chosen: SteadyState) -> bool:
        """True if runs as `chosen` found far more jobs than the pilot. Then choose again."""
        if self.beat and not self._sees_beat:
            return False
        found = {column.address: own.low or 0.0 for column, own in estimator.means().items()}
        for address, (mean, error) in self.crowds.items():
            if found[address] > max(1.5 * (mean + 5 * error), 1):
                self.length = LENGTHENING * max(self.length, chosen.warmup + chosen.length)
                return True
        return False
