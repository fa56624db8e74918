"""One replication under the user's control, on the same engine as every other run."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.compiled_model import CompiledModel
from sojourn.engine.kernel.core.tallies import Account
from sojourn.engine.kernel.nodes.entries import Injection
from sojourn.engine.kernel.runs.table import TallyTable
from sojourn.engine.kernel.stations.absences import Return
from sojourn.engine.live import NetworkView, NodeView
from sojourn.engine.randomness import BatchDraws, OwnGenerator, Randomness
from sojourn.engine.records import (
    Event,
    EventKind,
    Happening,
    Recorder,
    attributes_of,
    describe,
    describe_all,
    waiting_labels,
)
from sojourn.engine.tallies import MOST_CELLS, Histograms, take_tallies
from sojourn.errors import InputError, plain, shorten, suggest
from sojourn.model.distributions.inversion import as_generator
from sojourn.model.distributions.shared_generators import SharedGenerators, generators_in
from sojourn.model.expressions.scope import OnceDraw
from sojourn.model.network import Network
from sojourn.model.nodes import Node
from sojourn.model.planning.flow import check_servable
from sojourn.model.planning.plan import NO_CLASS, NO_STEP, JoinPlan, Parts, SourcePlan, StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.layout import Layout
from sojourn.statistics.sample import BatchMaker, Sample
from sojourn.studies.run.record import Result
from sojourn.studies.run.search import prepare
from sojourn.studies.trace.criteria import BuiltIn, Moment, checked_time, moment_in

Criterion = Callable[["Simulation"], object]


class Simulation:
    """A run that can be stepped, looked into, added to and continued.

    With a `seed` it is that seed's replication number `replication` of `run`. With `rng`, the
    user's own generator feeds every stream. `stop` takes criteria, which end the run as the model's
    `stop` does. `watch` is called with each `Happening`. `set` and the other keywords are as for
    `run`.
    """

    def __init__(
        self,
        model: Network,
        *,
        seed: int | None = None,
        rng: Any = None,
        stop: Criterion | Iterable[Criterion] = (),
        watch: Callable[[Happening], None] | None = None,
        replication: int = 1,
        set: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        if seed is not None and rng is not None:
            raise InputError("give a seed or an rng, not both.")
        if not isinstance(replication, int) or replication < 1:
            raise InputError(
                f"it is {replication!r}, but replications are numbered from 1.", ("replication",)
            )
        if watch is not None and not callable(watch):
            raise InputError("it must be a function that takes a Happening.", ("watch",))
        plan = prepare(model, set, seed=seed, **settings)
        self.plan, self._criteria = _with_criteria(plan, stop)
        self.seed = plan.network.run.seed if rng is None else None
        self._say = plan.network.words.say
        self._histograms: Histograms = {}
        self._injections: list[Injection] = []  # the calendar only borrows its events
        self._settled: Result | None = None
        self._state = "ready"
        self._wall_time = 0.0
        randomness = OwnGenerator(as_generator(rng)) if self.seed is None else Randomness(self.seed)
        shared = generators_in(plan.network.written()) if plan.calls_python and rng is None else {}
        self._generators = SharedGenerators(shared, f"{self.seed} {replication - 1}")
        with self._working():
            draws = BatchDraws(randomness, [replication - 1])
            self._run = CompiledModel(ScaledPlan.of(self.plan), draws, self._histograms, True)
            self._system, self._loop = self._run.system, self._run.loop
            self._start_recording(watch)
            self._run.start()

    def _start_recording(self, watch: Callable[[Happening], None] | None) -> None:
        if watch is not None:
            self._system.record_with(Recorder(self._system, self._run.scale, watch))

    def __reduce__(self) -> NoReturn:
        """A shallow copy would share the engine, but not the state that stops a broken one."""
        raise InputError(
            "a simulation can't be copied or pickled. "
            "Start another with the same seed to repeat it."
        )

    @contextmanager
    def _working(self) -> Iterator[None]:
        """An event cut short leaves the engine between two states, so nothing may follow."""
        self._require_ready()
        self._state, started = "running", time.perf_counter()
        try:
            with self.plan.network.locating(), self._generators.in_use():
                yield
        except BaseException:
            self._state = "failed"
            raise
        self._state = "ready"
        self._wall_time += time.perf_counter() - started

    def _require_ready(self) -> None:
        if self._state == "running":
            raise InputError(
                "a simulation can't be driven from inside one of its own events. "
                "Do it between steps."
            )
        if self._state == "failed":
            raise InputError(
                "this simulation was stopped in the middle of an event. Start a new one."
            )

    @property
    def clock(self) -> float:
        """The simulated time, in the model's unit."""
        return self.network.now

    @property
    def events_processed(self) -> int:
        """How many have run since time 0."""
        return self._system.events

    @property
    def drawn(self) -> list[OnceDraw]:
        """The values that each `once` took."""
        return list(self._run.once_draws)

    @property
    def parts(self) -> Parts:
        """The model as this replication has it, with each `once` drawn."""
        return self._run.parts

    @property
    def pending(self) -> list[Event]:
        """The events that are due, in the order in which they will run."""
        return describe_all(self._system, self._run.scale)

    @property
    def ended(self) -> bool:
        """Whether there is nothing more to step through."""
        if not self._loop.is_over():
            return False
        # A server's return after the last job is still an event to step through, though it is not
        # measured.
        is_open = self._loop.window.end == math.inf and not self._loop.is_cut
        return not (
            is_open and any(isinstance(event, Return) for event in self._system.calendar.events())
        )

    @property
    def network(self) -> NetworkView:
        """The live state of every node and pool."""
        return self._run.context.view

    @property
    def variables(self) -> dict[str, float]:
        """The value of each of the model's variables now."""
        return dict(self.network.variables)

    def attributes(self, job: str) -> dict[str, Any]:
        """A copy of those of a job that is in the system, such as "#5"."""
        return attributes_of(job, self._system)

    def node(self, which: str | int | Node) -> NodeView:
        """A node's live state, by name or index."""
        return self.network[which if isinstance(which, str) else self.plan.network[which].name]

    __getitem__ = node

    def queue(self, which: str | int | Node) -> list[str]:
        """The jobs waiting at a node, such as ["#5", "#6"], with the next to be served first."""
        return waiting_labels(self.node(which)._places)

    def count(self, which: str | int | Node, what: str) -> int:
        """A node's arrivals or departures since the warm-up, which is what `stop` counts."""
        if what not in ("arrivals", "departures"):
            raise InputError(f"it counts 'arrivals' or 'departures', not {shorten(repr(what))}.")
        accounts, marks = self.node(which)._accounts, self._loop.window.marks
        if what == "arrivals":
            return int(sum(tally.arrivals for account in accounts for tally in account.tallies[1:]))
        before = dict(zip(self._run.context.meters, marks[0], strict=True)) if marks else {}
        return int(
            sum(account.departures - before[account].departures for account in accounts if before)
        )

    def schedule(self, event: Event, attributes: Mapping[str, Any] | None = None) -> None:
        """Injects an arrival: `Event(time, "arrival", node)`.

        At a source, the job is served for one gap first. At a station it can be given `attributes`.
        """
        self._require_ready()
        if not isinstance(event, Event) or str(event.kind) != EventKind.ARRIVAL:
            raise InputError(
                self._say(
                    "only an arrival can be injected, as in {}. "
                    "Other events follow from the jobs and servers that they belong to.",
                    'Event(5, "arrival", "Desk")',
                )
            )
        due = self._run.context.ticks(checked_time(event.time, "an event's time"))
        if event.time < self.clock:
            raise InputError(
                f"time {plain(event.time, 12)} has passed: the clock is at {plain(self.clock, 12)}."
            )
        if (
            self._loop.is_cut
            or (self._loop.window.is_closed and self.ended)
            or due > self._loop.window.last_time
        ):
            raise InputError(
                "the run stops before this event could happen. "
                "Start a simulation that goes on for longer."
            )
        places = self.node(event.node)._places
        if len(places) > 1:
            raise InputError(f"{places[0].group} has copies. Name one, such as '{places[0].name}'.")
        entry = self._entry(places[0].group, event.job_class)
        if attributes is not None:
            if not isinstance(attributes, Mapping) or places[0].group in self.plan.network.sources:
                cure = self._say("Give a dict, and inject the job at a station.")
                cure += " A source sets its own."
                raise InputError(f"they can't be used. {cure}", ("attributes",))
            attributes = dict(attributes)
        self._injections.append(
            Injection(self._system, places[0], max(due, self._system.now), *entry, attributes)
        )
        self._settled = None

    def _entry(self, name: str, job_class: str | None) -> tuple[int, int, bool]:
        node, indices = self.plan.parts.nodes[name], self._run.context.class_indices
        if isinstance(node, JoinPlan):
            raise InputError(self._say("{} is a join. Inject jobs at a source or a station.", name))
        if job_class is None and isinstance(node, SourcePlan):
            return -1, NO_STEP, True
        if job_class is not None and job_class not in list(self.plan.network.classes):
            raise InputError(
                f"there is no class '{job_class}'. "
                f"{suggest(str(job_class), self.plan.network.classes)}"
            )
        entry = self.plan.flow.entry(name, job_class or NO_CLASS)
        role = entry.role
        if isinstance(node, StationPlan):
            with self.plan.network.locating():
                check_servable(node, node.visit(role), role.job_class)
        self._run.builder.expect(entry)
        return indices[role.job_class], role.step, True

    def step(self) -> Event:
        """Runs the next event, and returns it."""
        self._require_ready()
        if self.ended:
            pending = self._system.next_time() < math.inf and (
                self._loop.is_cut or self._loop.window.end < math.inf
            )
            reason = self._say("nothing is pending. Call schedule(event) to add a job")
            if pending:
                reason = "it has reached its end"
            raise InputError(f"the simulation can't step: {reason}. Check `ended` before stepping.")
        event = describe(self._system.next_event(), self._system, self._run.scale)
        if self._loop.is_over():
            self._settled = self._settled or self.result()
        with self._working():
            self._run.step()
        if any(criterion(self) for criterion in self._criteria):
            self._loop.is_cut = True
        if self._system.next_time() < math.inf:
            self._reach_the_end()
        return event

    def _reach_the_end(self) -> None:
        if self._loop.window.end < math.inf and not self._loop.is_cut and self._loop.is_over():
            self.network._paused_at = self._loop.window.end

    def run(self, until: Moment | None = None) -> Result:
        """Runs to the end, or pauses after the events at time `until`.

        Pausing changes no figure.
        """
        self._require_ready()
        if until is None and self.plan.is_steady_state and not self._criteria:
            raise InputError(
                "this model never ends by itself. "
                "Give run() a time to pause at, or give a stop criterion."
            )
        until = None if until is None else moment_in(self.plan.network, until, "until")
        if until is not None and until < self.clock:
            raise InputError(
                f"time {plain(until, 12)} has passed: the clock is at {plain(self.clock, 12)}."
            )
        pause = math.inf if until is None else self._run.context.ticks(until)
        if not self._criteria:
            with self._working():
                self._run.run(math.nextafter(pause, math.inf))
        while not self.ended and self._system.next_time() <= pause:
            self.step()
        if pause >= self._loop.window.end:
            self._reach_the_end()
        if not self._loop.is_cut and pause < (
            self._loop.window.end
            if self._loop.window.end < math.inf
            else -1
            if self.ended
            else math.inf
        ):
            self.network._paused_at = pause
        return self.result()

    def result(self) -> Result:
        """The figures so far."""
        self._require_ready()
        run = self._run
        if self._settled is not None:
            return replace(self._settled, events=self.events_processed)
        meters = run.context.meters
        accounts = (meter for meter in meters if isinstance(meter, Account))
        met = {
            (a.label.name, str(a.label.part))
            for a in accounts
            if self._injections and (a.arrivals or any(t.dropped for t in a.tallies))
        }
        layout = Layout(self.plan, [meter.label for meter in meters], met)
        maker = BatchMaker(layout, self.plan.horizon.every is not None)
        table = TallyTable(MOST_CELLS)
        with self.plan.network.locating():
            self._loop.write(table, 0, self.network._paused_at)
        maker.add(take_tallies(table, len(meters), run.scale))
        batch = maker.finish(self._histograms, table.open_stretches, [run.parts])
        sample = Sample().plus(batch)
        return Result.of(
            Estimator(self.plan, layout, sample, run.scale), self.seed, self._wall_time
        )


def _with_criteria(
    plan: Plan, stop: Criterion | Iterable[Criterion]
) -> tuple[Plan, list[Criterion]]:
    """Built-in criteria become part of the plan, where the engine checks them at full speed."""
    are_several = isinstance(stop, Iterable) and not isinstance(stop, str | Mapping)
    criteria: list[Any] = list(stop) if are_several else [stop]  # type: ignore[arg-type]
    horizon, others = plan.horizon, []
    for criterion in criteria:
        if isinstance(criterion, BuiltIn):
            horizon = criterion.limit(horizon, plan.network)
        elif callable(criterion):
            others.append(criterion)
        else:
            cure = "Give MaxTime, MaxArrivals, MaxDepartures or a function of the simulation."
            raise InputError(f"{shorten(repr(criterion))} is not a criterion. {cure}", ("stop",))
    return plan.over(horizon), others
