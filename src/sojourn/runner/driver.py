"""Runs a model, or several on the same random numbers, until the figures are good enough."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from sojourn.errors import plain
from sojourn.model.planning.validation import Plan
from sojourn.notes import Note
from sojourn.runner.batches import EVENTS_IN_A_BATCH
from sojourn.runner.execution.executor import Executor
from sojourn.runner.execution.progress import WorkAhead
from sojourn.runner.experiment import Experiment
from sojourn.runner.method import PilotSeries, Precision, SteadyState
from sojourn.runner.payoff import awaited_gains_too_little, trial_of, typical_gains_too_little
from sojourn.runner.precision import check_names, names_only_means
from sojourn.runner.rounds import BATCHES_IN_A_RUN, Replications, Sums, run_round
from sojourn.runner.scenarios import in_scenario
from sojourn.runner.stability import require_stable_draws
from sojourn.runner.steady_state.common import in_step
from sojourn.runner.stopping import Stopping
from sojourn.statistics.caveats import ADJUSTED
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.noise.controls import FEWEST_TO_ADJUST
from sojourn.statistics.sample import FEWEST_GROUPS, Sample

if TYPE_CHECKING:
    from sojourn.runner.steady_state.pilot import Pilot


class Driver:
    """Pilots where there is no end, and then rounds of replications until `Stopping` is content.

    The first plan's settings count. Several plans are scenarios with `names`, and are measured over
    the same windows. `sums` makes what else is to be kept of their batches. The sizes of the rounds
    follow from the figures so far, and never from the number of workers.

    Read the figures after `run`, or after Ctrl-C has stopped it with a `count` above 0.
    """

    replications: Replications

    def __init__(
        self,
        plans: Sequence[Plan],
        executor: Executor,
        *,
        names: Sequence[str] = (),
        keep_rows: bool = False,
        sums: Callable[[Sequence[Experiment]], Sums | None] = lambda experiments: None,
    ) -> None:
        seed = plans[0].network.run.seed
        assert seed is not None
        self.seed: int = seed
        self.steady_state: SteadyState | None = None
        self.pilot_series: PilotSeries | None = None  # of the first plan
        self.total = 0  # the replications that the present round aims at
        self.is_finished = False
        self._plans = plans
        self._executor = executor
        self._names: Sequence[str | None] = names or [None]
        self._keep_rows = keep_rows
        self._sums = sums
        self._latest: dict[int, Estimator] = {}

    @property
    def count(self) -> int:
        """The replications that each plan has so far, not counting any that were set aside."""
        return self.replications.count if self.total else 0

    @property
    def precision(self) -> Precision | None:
        """None unless the figures decided when the run stopped."""
        return self._stopping.precision if self.is_finished else None

    def estimator(self, place: int = 0) -> Estimator:
        """A new one, for the plan at this place. It allows for how the run was stopped."""
        return self.replications.estimator(place, self._stopping.is_sequential)

    def latest(self, place: int = 0) -> Estimator:
        """The same, but shared until there are more replications. So it must not be changed."""
        known = self._latest.get(place)
        if known is None or known.sample is not self.replications.samples[place]:
            known = self._latest[place] = self.estimator(place)
        return known

    def run(self) -> None:
        """Starts again with longer pilots for as long as the replications contradict them."""
        pilots = self._pilots()
        while True:
            self.total = 0
            self._start(pilots)
            self._run_rounds()
            if not self._were_misled(pilots):
                break
        self.pilot_series = pilots[0].series if pilots else None
        self.is_finished = True

    def notes(self, shown: Collection[str], is_adjusted: bool) -> list[Note]:
        """On how the figures were got. Only a figure that is `shown` is named."""
        notes = []
        if self.steady_state is not None:
            notes.append(_steady_state_note(self.steady_state, self._plans[0].network.time_unit))
        if self.is_finished:
            notes += self._stopping.notes(shown)
        if is_adjusted:
            notes.append(ADJUSTED)
        return notes

    @contextmanager
    def _about(self, place: int) -> Iterator[Plan]:
        """Errors inside the block get this plan's scenario, file and line."""
        plan = self._plans[place]
        with in_scenario(self._names[place]), plan.network.locating():
            yield plan

    def _pilots(self) -> list[Pilot]:
        if not self._plans[0].is_steady_state:
            return []
        from sojourn.runner.steady_state.pilot import Pilot

        pilots = []
        for place in range(len(self._plans)):
            with self._about(place) as plan:
                pilots.append(Pilot(plan, self.seed, self._executor))
        return pilots

    def _start(self, pilots: Sequence[Pilot]) -> None:
        choices = []
        for place, pilot in enumerate(pilots):
            with self._about(place):
                choices.append(pilot.choose())
        plans, self.steady_state = in_step(self._plans, choices)
        self._events_in_one = pilots[0].pace * plans[0].horizon.until if pilots else 0.0
        self._stopping = Stopping(plans, self.steady_state.pilot_events if self.steady_state else 0)
        experiments = self._experiments(plans)
        if self._stopping.is_sequential:
            columns = [column for own in experiments for column in own.layout.all_columns(own.plan)]
            check_names(plans[0], columns)
        keep_rows = self._keep_rows or self._stopping.is_small
        self.replications = Replications(
            *experiments,
            sums=self._sums(experiments),
            names=self._names,
            sample=Sample(keep_rows) if len(plans) == 1 else Sample(rows=None),
        )

    def _experiments(self, plans: Sequence[Plan]) -> list[Experiment]:
        """Luck is measured only if it will be used, and for all the plans or for none."""
        experiments = [Experiment.of(plan, self.seed) for plan in plans]
        if self._stopping.is_sequential or self._stopping.first_total >= FEWEST_TO_ADJUST:
            measured = [own.with_control_variates() for own in experiments]
            if all(own.noise for own in measured):
                return measured
        return experiments

    def _run_rounds(self) -> None:
        """Precision is judged on each plan's own figures, since differences would be biased."""
        self.total = self._stopping.first_total
        while self.total > self.count:
            if self.steady_state is not None:
                for place, experiment in enumerate(self.replications.experiments):
                    with self._about(place):
                        indices = range(self.count, self.total)
                        require_stable_draws(experiment.plan, self.seed, indices)
            self.replications.batches = self._batches()
            with self._executor.foresight() as expect:
                expect(WorkAhead("at least" if self._stopping.is_sequential else "about"))
                self._run_round()
            if self._stopping.is_sequential:
                self.total = max(self._stopping.next_total(self._estimators()), self.count)
                if self.total > self.count and awaited_gains_too_little(self._estimators()):
                    self._stop_measuring_noise()

    def _run_round(self) -> None:
        """A fixed number of replications pauses once, to see whether measuring luck pays."""
        wanted, trial = [(self.replications, self.total)], trial_of(self.total)
        if self._stopping.is_sequential or not (trial and self.replications.experiment.noise):
            run_round(self._executor, wanted, "Replications")
            return
        run_round(self._executor, wanted, "Replications", range(trial))
        events_left = self.replications.events * (self.total / self.count - 1)
        if events_left > EVENTS_IN_A_BATCH and typical_gains_too_little(self._estimators()):
            self._stop_measuring_noise()
        run_round(self._executor, wanted, "Replications", range(trial, self.total))

    def _estimators(self) -> list[Estimator]:
        return [self.latest(place) for place in range(len(self._plans))]

    def _stop_measuring_noise(self) -> None:
        unmeasured = (replace(own, noise=None) for own in self.replications.experiments)
        self.replications.experiments = tuple(unmeasured)

    def _batches(self) -> int:
        """For the next round. A small one has few, since each batch has its upkeep.

        Percentiles' intervals come from groups of batches, which must stay alike in size.
        """
        added = self.total - self.count
        events = self.replications.samples[0].events * added / max(self.count, 1)
        groups = BATCHES_IN_A_RUN
        if self.steady_state and names_only_means(self._plans[0]):
            events, groups = self._events_in_one * added, FEWEST_GROUPS
        wanted = max(groups * added / self.total, events / EVENTS_IN_A_BATCH)
        return min(math.ceil(wanted), BATCHES_IN_A_RUN)

    def _were_misled(self, pilots: Sequence[Pilot]) -> bool:
        """Every pilot is asked, so that all those that were misled grow longer at once."""
        is_misled = False
        for place, pilot in enumerate(pilots):
            assert self.steady_state is not None
            is_misled |= pilot.lengthen_if_misled(self.latest(place), self.steady_state)
            pilot.events += self.replications.samples[place].events
        return is_misled


def _steady_state_note(chosen: SteadyState, time_unit: str | None) -> Note:
    unit = f" {time_unit}{'s' * (time_unit == 'day')}" if time_unit else ""
    periods = "" if chosen.period is None else f", in whole periods of {plain(chosen.period)}{unit}"
    return Note(
        f"Steady state: a pilot chose a warm-up of {plain(chosen.warmup)}{unit} or more, and then "
        f"a measured length of {plain(chosen.length)}{unit} for each replication{periods}.",
        "method",
    )
