"""The question put to `optimize`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sojourn.errors import InputError, KeyPath, listing, shorten, under
from sojourn.model.changes import changed, path_of
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Name
from sojourn.model.expressions.values import UndefinedValueError
from sojourn.model.network import Network
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.validation import Plan, validate
from sojourn.render.phrases import phrase
from sojourn.runner.experiment import Experiment
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.decisions.formulas import Formula, FormulaReader, Requirement
from sojourn.studies.decisions.lost_jobs import LossCheck

Place = tuple[int, ...]  # an index into each axis

DEFAULT_BUDGET = 1e8  # events, for one setting
MOST_INVALID_SAMPLES = 200


@dataclass(frozen=True)
class Problem:
    """What may be varied, what is to be made best, and what must hold."""

    network: Network  # with its seed
    axes: Mapping[str, list[Any]]
    objective: Formula
    direction: int  # 1 to minimize, and -1 to maximize
    requirements: list[Requirement]
    precision: float  # of a target's scale or the objective: any nearer is too close to call
    budget: float

    @classmethod
    def of(
        cls,
        network: Network,
        axes: Mapping[str, list[Any]],
        objective: str,
        direction: int,
        require: Sequence[str],
        precision: float,
    ) -> Problem:
        """Reads the formulas against a setting that is valid, and refuses a faulty question."""
        with under("vary"):
            paths = [path_of(network.written(), name) for name in axes]
            if len(set(paths)) < len(paths):
                raise InputError("two of the names stand for the same thing. Remove one.")
        plan, setting = _first_valid(network, axes)
        experiment = Experiment.of(plan, 0)
        vocabulary = FormulaReader(experiment, axes)
        with under("minimize" if direction == 1 else "maximize"):
            formula = vocabulary.formula(objective)
            _check(formula, plan, setting)
            if not formula.metrics and not _inputs(formula, network) & set(paths):
                raise InputError(
                    f"'{shorten(formula.text)}' is the same for every setting, so none would be "
                    "best. Use a figure of the run, or what is varied: "
                    f"{listing(map(SettingWords(ModelCopy(network)).name, axes), 'or')}."
                )
        with under("require"):
            requirements = [vocabulary.requirement(text) for text in require]
            for requirement in requirements:
                _check(requirement.figure, plan, setting)
                requirement.target(plan, setting)
        events = DEFAULT_BUDGET
        if network.run.budget is not None:
            events = Reader(Scope(plan.context), ()).fixed(network.run.budget, "budget", least=1)
        problem = cls(network, axes, formula, direction, requirements, precision, events)
        problem.losses(experiment).check_question()
        return problem

    def losses(self, experiment: Experiment) -> LossCheck:
        """For the ways of losing jobs that this setting has."""
        return LossCheck(experiment, self.requirements, (self.objective, -self.direction))

    @property
    def has_percentiles(self) -> bool:
        """Whether the objective or a requirement reads one."""
        formulas = self.objective, *(own.figure for own in self.requirements)
        columns = (column for formula in formulas for column in formula.metrics.values())
        return any(column.address.percentile is not None for column in columns)

    @property
    def seed(self) -> int:
        """The one that all settings share."""
        assert self.network.run.seed is not None
        return self.network.run.seed

    @property
    def shape(self) -> tuple[int, ...]:
        """How many values each varied thing has."""
        return tuple(map(len, self.axes.values()))

    def setting(self, place: Place) -> dict[str, Any]:
        """The value of each varied thing at this place in the grid."""
        return {
            name: values[index]
            for (name, values), index in zip(self.axes.items(), place, strict=True)
        }


def _samples(axes: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """From the last values back, since those are the likeliest to have every server and copy."""
    shape = [len(values) for values in axes.values()]
    for step in range(MOST_INVALID_SAMPLES):
        # Each axis moves at a pace of its own, so that the samples leave the diagonal.
        places = [
            -1 - (step * (axis + 1) + step // size * axis) % size for axis, size in enumerate(shape)
        ]
        yield {
            name: values[place] for (name, values), place in zip(axes.items(), places, strict=True)
        }
    for step in range(MOST_INVALID_SAMPLES):
        yield {
            name: values[step * len(values) // MOST_INVALID_SAMPLES]
            for name, values in axes.items()
        }


def _first_valid(network: Network, axes: Mapping[str, list[Any]]) -> tuple[Plan, dict[str, Any]]:
    errors = []
    for setting in _samples(axes):
        try:
            return validate(changed(network, setting)), setting
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _inputs(formula: Formula, network: Network) -> set[KeyPath]:
    """The parameters, pools and keys that a formula reads, at first hand or through others."""
    written = network.written()
    found = {path_of(written, address) for address in formula.paths}
    pools = (str(path[1]) for path in found if path[0] == "pools")
    pending = [formula.tree, *(expression(network.pool_units(name)) for name in pools)]
    while pending:
        for node in pending.pop().walk():
            if (
                isinstance(node, Name)
                and node.name in network.parameters
                and ("parameters", node.name) not in found
            ):
                found.add(("parameters", node.name))
                pending.append(expression(network.parameters[node.name]))
    return found


def _check(formula: Formula, plan: Plan, setting: Mapping[str, Any]) -> None:
    for column in formula.metrics.values() if plan.is_steady_state else ():
        metric, said = column.address.definition, phrase(column.address, plan.network.words)
        if column.measure and column.measure.kind == "per_run":
            raise InputError(
                f"{said} is about one whole run, whose length in steady state is chosen "
                "for each setting. Give the run an until, or put its metrics in the formula itself."
            )
        if metric.per is None or metric.is_maximum:
            raise InputError(
                f"{said} grows with the length of the run, which in steady state is "
                "chosen for each setting. Use a rate, a share, a mean or a percentile, or give "
                "the run an until."
            )
    made_up = {name: 0.1 + 0.7 / (place + 2) for place, name in enumerate(formula.metrics)}
    # Arithmetic may fail for some values only, but what is not a number at all is a mistake.
    with suppress(UndefinedValueError):
        formula.value(plan, setting, made_up)
