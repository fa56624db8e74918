"""All that the builders share: the materials, the model's rules, and the user's functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.compile.materials import Materials
from sojourn.engine.compile.rules import RuleCompiler
from sojourn.engine.compile.watches import WatchBuilder
from sojourn.engine.kernel.core.evaluators import CalledOperand
from sojourn.engine.kernel.core.jobs import DrawnWork, Job, Work
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.rules.visits import RuleWork
from sojourn.engine.live import Focus
from sojourn.engine.randomness import BatchDraws
from sojourn.engine.tallies import Histograms
from sojourn.errors import InputError, KeyPath, plain, under
from sojourn.model.distributions.user_defined import name_of, required_arguments, returned_number
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rules import IN_SERVICE, Rule
from sojourn.model.planning.station_parts import Service


class BuildContext(Materials):
    """With `is_viewed`, Python code can look at the run: a function, or a `Simulation`."""

    def __init__(
        self,
        system: SystemState,
        scale: float,
        draws: BatchDraws,
        histograms: Histograms,
        parts: Parts,
        is_viewed: bool,
    ) -> None:
        super().__init__(system, scale, draws, histograms)
        self.rules = RuleCompiler(self, parts, is_viewed)
        self.view = self.rules.view
        self.watches = WatchBuilder(self, parts, self.rules)
        self.watches.outlook.view = self.view

    def of_job(self, function: Callable[..., Any], path: KeyPath) -> Callable[..., Any]:
        """Wraps `f(job, network)` or `f(job, network, rng)`, to take a job and perhaps a server."""
        view = self.view
        rng = [self.generator(path)] if required_arguments(function) == 3 else []

        def call(job: Job, server: Any = None) -> Any:
            own, is_starting = server or job.served_by, server is not None
            return view._call(
                function, Focus(job, own, job.terms.place, None, None, is_starting), rng
            )

        return call

    def number_of_job(self, function: Callable[..., Any], path: KeyPath) -> Callable[..., float]:
        """`of_job` for a function that must return a finite number."""
        call = self.of_job(function, path)

        def number(job: Job, server: Any = None) -> float:
            value = call(job, server)
            with under(*path):
                return returned_number(function, value)

        return number

    def work(self, service: Service, here: Place | None = None) -> Work:
        """A service time that is drawn, or worked out, only when a service needs it."""
        if isinstance(service, Input):
            return DrawnWork(self.stream(service))
        if isinstance(service, Rule):
            return RuleWork(self.rules.evaluator(service, here), None)
        number = self.number_of_job(service.function, service.path)

        def time(job: Job, server: Any, here: Any, there: Any) -> float:
            value = number(job, server)
            if not 0 <= value < 1e100:
                returned = f"{name_of(service.function)} returned {plain(value)}"
                cause = f"{returned}, but a time can't be negative or endless."
                raise InputError(cause, service.path)
            return value

        rule = Rule(service.path, name_of(service.function), IN_SERVICE, function=service.function)
        return RuleWork(self.rules.evaluator_of(rule, CalledOperand(time), None, here), None)
