"""Runs several scenarios on the same random numbers, for the same time, and keeps what pairs them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

from sojourn.engine.compile.blueprint import Blueprint
from sojourn.errors import NoAnswerError, listing, plain
from sojourn.model.planning.validation import Plan
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment, batches
from sojourn.runner.scenarios import in_scenario
from sojourn.runner.stability import require_stable_draws
from sojourn.runner.stopping import Stopping
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.pairing import Pairs
from sojourn.statistics.sample import BatchSums, Sample
from sojourn.studies.run.record import SteadyState

MOST_STRETCH = 20  # how far a length may grow to hold whole periods of every scenario


@dataclass(frozen=True)
class _Entrant(Experiment):
    """Its errors say which scenario they came from, whichever worker met them."""

    name: str

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"name": self.name}

    def run_batch(self, indices: range, pulse: Callable[[], None]) -> BatchSums:
        with in_scenario(self.name):
            return super().run_batch(indices, pulse)


def common_steady_state(choices: Sequence[SteadyState]) -> SteadyState:
    """The longest warm-up and length that any scenario needs, in whole periods of all their timetables."""
    warmup, length = max(each.warmup for each in choices), max(each.length for each in choices)
    events = sum(each.pilot_events for each in choices)
    periods = sorted(
        {Fraction(each.period).limit_denominator(10**9) for each in choices if each.period}
    )
    if not periods:
        return SteadyState(warmup, length, None, events)
    period = math.lcm(*(p.numerator for p in periods)) / math.gcd(*(p.denominator for p in periods))
    if period > MOST_STRETCH * length:
        raise NoAnswerError(
            f"the scenarios' timetables repeat every {listing(plain(float(p)) for p in periods)}, and no run of "
            "a sensible length holds whole periods of them all. Give the run an until."
        )
    warmup, length = (period * math.ceil(time / period - 1e-9) for time in (warmup, length))
    return SteadyState(warmup, length, period, events)


class PairedRuns:
    """The first plan is the baseline, and its settings decide how many replications are run."""

    def __init__(
        self,
        plans: Mapping[str, Plan],
        seed: int,
        addresses: Sequence[str],
        choices: Sequence[tuple[Plan, SteadyState]],
    ) -> None:
        """`choices` are the pilots', in steady state."""
        self.seed = seed
        self.steady_state = steady_state = (
            common_steady_state([own for _, own in choices]) if choices else None
        )
        self.experiments: dict[str, Experiment] = {}
        self.columns: dict[
            str, dict[str, int]
        ] = {}  # where each address is in a scenario's batches
        for name, plan in plans.items():
            horizon = replace(plan.horizon, every=None)
            if steady_state is not None:
                horizon = replace(
                    horizon,
                    warmup=steady_state.warmup,
                    until=steady_state.warmup + steady_state.length,
                )
                # One stagger for all, so that a pair of replications is measured over the very same window.
                step = steady_state.period or 0.0
                stagger = max(step, *(bounded.horizon.stagger for bounded, _ in choices))
                horizon = replace(horizon, stagger=stagger, stagger_step=step)
            self.experiments[name] = experiment = _Entrant(
                Blueprint.of(plan.over(horizon)), seed, name
            )
            self.columns[name] = {
                column.address: place
                for place, column in enumerate(experiment.layout.whole.columns)
            }
        self.baseline, *others = plans
        in_baseline = [address for address in addresses if address in self.columns[self.baseline]]
        self.means = {
            name: [address for address in in_baseline if address in self.columns[name]]
            for name in others
        }
        bounded = [experiment.plan for experiment in self.experiments.values()]
        self.stopping = Stopping(bounded, steady_state.pilot_events if steady_state else 0)
        # Replaced as one, so that Ctrl-C can't catch the scenarios out of step.
        self.state: tuple[dict[str, Sample], dict[str, Pairs]] = (
            {name: Sample(rows=None) for name in plans},
            {},
        )

    @property
    def count(self) -> int:
        return self.state[0][self.baseline].count

    def run(self, executor: Executor) -> None:
        """Precision is judged on each scenario's own figures: stopping on the differences would bias the verdicts."""
        total = self.stopping.first_total
        while total > self.count:
            self._add(total, executor)
            if self.stopping.is_sequential:
                total = self.stopping.next_total(list(map(self.estimator, self.experiments)))

    def estimator(self, name: str) -> Estimator:
        return self.experiments[name].estimator(self.state[0][name], self.stopping.is_sequential)

    def _add(self, total: int, executor: Executor) -> None:
        names = list(self.experiments)
        for name, experiment in self.experiments.items() if self.steady_state else ():
            with in_scenario(name), experiment.plan.network.origin.locating():
                require_stable_draws(experiment.plan, self.seed, range(self.count, total))
        tasks = [
            (self.experiments[name], indices)
            for indices in batches(self.count, total)
            for name in names
        ]
        with closing(executor.run(tasks, "Replications", self.count * len(names))) as results:
            while row := list(islice(results, len(names))):
                self._take(dict(zip(names, row, strict=True)))

    def _take(self, row: dict[str, BatchSums]) -> None:
        samples, earlier = self.state
        pairs = {}
        for name, addresses in self.means.items():
            sides = [
                (row[side], [self.columns[side][each] for each in addresses])
                for side in (self.baseline, name)
            ]
            base, other = (
                (batch.amounts[:, places], batch.pers[:, places]) for batch, places in sides
            )
            pairs[name] = Pairs.after(earlier.get(name), base, other)
        self.state = {name: samples[name].plus(batch) for name, batch in row.items()}, pairs
