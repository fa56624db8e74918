"""Works out `per_run` measures from each replication's own figures."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Real

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, listing, shorten, suggest, under
from sojourn.model.distributions.base import Floats
from sojourn.model.distributions.user_defined import name_of
from sojourn.model.expressions.live.readings import MetricReading
from sojourn.model.expressions.live.replications import Mask, over_replications
from sojourn.model.expressions.live.terms import Term
from sojourn.model.expressions.values import UndefinedValueError
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rule_plans import MeasurePlan
from sojourn.model.planning.rules import Rule
from sojourn.statistics.measuring.address import Address


class _NoValueError(Exception):
    """A function read a figure that its replication lacks, so the replication is left out."""


class PerRunValues:
    """The figures of some consecutive replications, with NaN where one has no value.

    A measure is worked out when it is first read, so measures may read each other in any order.
    `ratios` is replication x column, and `first` is the index of its first row's replication.
    """

    def __init__(
        self,
        measures: Mapping[str, MeasurePlan],
        places: Mapping[str, int],
        ratios: Floats,
        first: int = 0,
        parameters: Mapping[str, object] | None = None,
    ) -> None:
        given = (parameters or {}).items()
        self.parameters = {name: own for name, own in given if isinstance(own, float)}
        self.places = places
        self.ratios = ratios
        self.first = first
        self._per_run = {
            f"{SYSTEM}.{name}": own for name, own in measures.items() if own.kind == "per_run"
        }
        self._done: dict[str, Floats] = {}
        self._begun: list[str] = []

    def check(self) -> None:
        """Refuses an expression that reads a figure that is not there, or reads itself."""
        for address, measure in self._per_run.items():
            self.column(address)
            for rule in filter(None, (measure.rule, measure.condition)):
                with under(*rule.path):
                    for reading in rule.leaves(MetricReading):
                        self.column(str(reading))

    def column(self, address: str) -> Floats:
        """One figure, in each replication."""
        if address not in self.places:
            raise self._unknown(address)
        if address not in self._per_run:
            return self.ratios[:, self.places[address]]
        if address not in self._done:
            self._done[address] = self._worked_out(self._per_run[address])
        return self._done[address]

    def _unknown(self, address: str) -> InputError:
        if Address.percentile_in(address) is not None:
            return InputError(
                f"{shorten(address)} is a percentile, which is known only for all replications "
                "together. Use a share, such as service_level or a per_job condition."
            )
        return InputError(
            f"there is no metric '{shorten(address)}'. {suggest(address, self.places)}"
        )

    def _worked_out(self, measure: MeasurePlan) -> Floats:
        if measure.name in self._begun:
            others = self._begun[self._begun.index(measure.name) + 1 :]
            through = f", through {listing(others)}" if others else ""
            raise InputError(f"it depends on itself{through}. Break the circle.", measure.path)
        if len(self._begun) >= limits.EXPRESSION_NESTING // 10:
            cause = f"measures can build on each other at most {len(self._begun)} deep."
            raise InputError(cause, measure.path)
        self._begun.append(measure.name)
        counted = np.ones(len(self.ratios), dtype=bool)
        if measure.condition is not None:
            counted = np.abs(self._values(measure.condition, counted)) > 0
        values = self._values(measure.rule, counted)
        for row in np.flatnonzero(np.abs(values) > limits.LARGEST_NUMBER)[:1]:
            cause = f"in replication {self.first + row + 1} it is {values[row]:g}, but it must be"
            raise InputError(f"{cause} a finite number.", measure.rule.path)
        self._begun.pop()
        return values

    def _values(self, rule: Rule, where: Mask) -> Floats:
        with under(*rule.path):
            if rule.term is not None:
                return self._of_term(rule.term, where)
            assert rule.function is not None
            values = np.full(len(where), np.nan)
            for row in np.flatnonzero(where).tolist():
                values[row] = _returned(rule.function, _Metrics(self, row))
            return values

    def _of_term(self, term: Term, where: Mask) -> Floats:
        def from_row(first: int) -> Floats:
            def column(reading: MetricReading) -> Floats:
                return np.pad(self.column(str(reading)), (first, 0))

            return over_replications(term, column, first + len(where), np.pad(where, (first, 0)))

        try:
            return from_row(0)
        except UndefinedValueError:
            return from_row(self.first)  # the same error, with the replication's true number


class _Metrics(Mapping[str, float]):
    """What a function is given: one replication's figures by address, and its parameters."""

    def __init__(self, values: PerRunValues, row: int) -> None:
        self._values = values
        self._row = row

    def __getitem__(self, address: str) -> float:
        if address in self._values.parameters:
            return self._values.parameters[address]
        value = float(self._values.column(str(address))[self._row])
        if math.isnan(value):
            raise _NoValueError
        return value

    def __contains__(self, address: object) -> bool:
        return address in self._values.places or address in self._values.parameters

    def __iter__(self) -> Iterator[str]:
        return map(str, self._values.places)

    def __len__(self) -> int:
        return len(self._values.places)


def _returned(function: Callable[..., object], metrics: _Metrics) -> float:
    try:
        value = function(metrics)
    except _NoValueError:
        return math.nan
    if not isinstance(value, Real | np.bool_) or math.isnan(value):
        returned = f"{name_of(function)} returned {shorten(repr(value))}"
        raise InputError(f"{returned}. It must return a number, True or False.")
    return float(value)


def per_run_values(
    places: Mapping[str, int],
    ratios: Floats,
    indices: Sequence[int],
    parts: Sequence[Parts],
) -> dict[str, Floats]:
    """By name. `parts` has one entry for all the replications or, with `once`, one for each."""
    pieces = [
        PerRunValues(own.measures, places, rows, first, own.parameters)
        for own, rows, first in zip(parts, np.split(ratios, len(parts)), indices, strict=False)
    ]
    return {
        name: np.concatenate([piece.column(f"{SYSTEM}.{name}") for piece in pieces])
        for name, measure in parts[0].measures.items()
        if measure.kind == "per_run"
    }
