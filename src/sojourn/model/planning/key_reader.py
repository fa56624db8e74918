"""Reads one key's value as what the key needs: a count, a time, a share, a timetable."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sojourn.errors import InputError, KeyPath, plain, shorten, suggest, under
from sojourn.model.distributions.base import Constant, Distribution, DrawState, Floats
from sojourn.model.distributions.composite import as_time
from sojourn.model.distributions.user_defined import JobFunction, name_of, required_arguments
from sojourn.model.expressions.dimensions import TIMES, Measure
from sojourn.model.expressions.functions import shares
from sojourn.model.expressions.live.terms import Folded, Reads, Term
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Call, Name, PythonObject
from sojourn.model.expressions.values import Value, describe
from sojourn.model.planning.rules import (
    NOT_AT_A_JOIN,
    NOT_AT_AN_ASSEMBLY,
    NOT_AT_AN_END,
    THE_JOB,
    Rule,
)
from sojourn.model.timetable import Timetable, check_timetable_steps


@dataclass(frozen=True)
class Input:
    """A random input.

    Its path names its stream, so editing the rest of the model leaves its draws alone.
    """

    path: KeyPath
    distribution: Distribution

    def refusal(self, value: float) -> InputError:
        """Why a value that was drawn can't be used."""
        if math.isnan(value) and self.distribution.is_ordered:
            return InputError(
                "the sequence ran out. Add values, or use empirical(...) to resample them.",
                self.path,
            )
        return InputError(
            f"it gave {plain(value)}, but its values must be finite and not negative.", self.path
        )

    def sample(self, dice: DrawState, count: int) -> Floats:
        """Draws outside a run, refusing the same values that a run would."""
        with under(*self.path):
            values = self.distribution.draw(dice, count)
        for value in values[~((values >= 0) & (values < np.inf))][:1]:
            raise self.refusal(value)
        return values


@dataclass(frozen=True)
class Chances:
    """A choice among names."""

    path: KeyPath
    names: tuple[str, ...]
    probabilities: tuple[float, ...]


class KnownNames(NamedTuple):
    """What a model declares, and so what its keys may refer to."""

    nodes: Collection[str] = ()
    sources: Collection[str] = ()
    stations: Collection[str] = ()
    assemblies: Collection[str] = ()
    targets: Collection[str] = ()  # where a job can be sent
    classes: Collection[str] = ()
    pools: Collection[str] = ()
    variables: Collection[str] = ()
    is_from_file: bool = False  # whose author has no use for advice about Python

    def lacking_at(self, place: str) -> Reads:
        """What is not there for a rule to read, at this node or at exit."""
        if place in self.stations:
            return Reads.NOTHING
        if place in self.assemblies:
            return NOT_AT_AN_ASSEMBLY
        return NOT_AT_A_JOIN if place in self.nodes and place not in self.sources else NOT_AT_AN_END


class Evaluated(NamedTuple):
    """Stands in for what was written, once it has been found to need no rule."""

    value: Value


_NO_NAMES = KnownNames()


def python_function(written: Any) -> Callable[..., Any] | None:
    """The function of the user's that is a key's whole value, if it is one."""
    function = written.value if isinstance(written, PythonObject) else written
    return function if callable(function) and not hasattr(function, "rvs") else None


@dataclass(frozen=True)
class Reader:
    """Reads the keys at one path. Each method takes the written value, then its place below."""

    scope: Scope
    path: KeyPath
    measure: Measure | None = None
    names: KnownNames = _NO_NAMES
    lacks: Reads = Reads.NOTHING  # what no rule here can read, whatever its key allows

    def of(self, measure: Measure) -> Reader:
        """A reader for keys that measure this. The first that is named holds."""
        if self.measure:
            return self
        return Reader(self.scope, self.path, measure, self.names, self.lacks)

    def at(self, *keys: str | int) -> Reader:
        """A reader for a group of keys further down."""
        return Reader(self.scope, (*self.path, *keys), None, self.names, self.lacks)

    def without(self, reads: Reads) -> Reader:
        """A reader for a place where these are not there to be read."""
        return replace(self, lacks=self.lacks | reads) if reads else self

    def refusal(self, cause: str, *keys: str | int) -> InputError:
        """An error that points at a key below this reader's path."""
        return InputError(cause, (*self.path, *keys))

    def value(self, written: Any, *keys: str | int) -> Value:
        """Whatever the expression gives, with its units checked."""
        if isinstance(written, Evaluated):
            value = written.value
        else:
            value = self.scope.evaluate(written, (*self.path, *keys), self.measure)
        return value.value if isinstance(value, Constant) else value

    def live(self, written: Any, *keys: str | int, allowed: Reads) -> Rule:
        """A rule that reads only what is `allowed`, or a Python function in its place."""
        path, allowed = (*self.path, *keys), allowed & ~self.lacks
        rule = Rule(path, str(expression(written)), allowed, self.measure in TIMES)
        if (function := self._function(written, keys, allowed)) is not None:
            return replace(rule, function=function)
        term = self.scope.term(written, path, allowed, self.measure)
        if isinstance(term, Folded) and rule.is_time:
            self._number(term.value, keys, 0.0, False)
        return replace(rule, term=term)

    def live_if_needed(
        self, written: Any, *keys: str | int, allowed: Reads, also: tuple[type, ...] = ()
    ) -> Any:
        """A rule if it reads the run, or is `also` of these types. Else it is `Evaluated`."""
        if isinstance(written, int | float):
            return written
        if self._function(written, keys, allowed) is None:
            # Whether a distribution may stand here is for the usual reading of the key to say.
            reads = allowed & ~self.lacks | Reads.DRAW
            value = self.scope.live(written, (*self.path, *keys), reads, self.measure)
            if isinstance(value, Constant) or not isinstance(value, (Term, *also)):
                return Evaluated(value)
        return self.live(written, *keys, allowed=allowed)

    def _function(self, written: Any, keys: KeyPath, allowed: Reads) -> Callable[..., Any] | None:
        """None for anything else, and for an f(rng) that stands for a distribution."""
        function = python_function(written)
        if function is None:
            return None
        first = "job, network" if allowed & THE_JOB else "network"
        first = "metrics" if Reads.METRIC in allowed else first
        count, may_draw = required_arguments(function), Reads.DRAW in allowed
        if 0 <= count - len(first.split()) <= may_draw:
            return function
        if count == 1 and may_draw:
            return None
        drawing = f" or ({first}, rng)" if may_draw else ""
        raise self.refusal(f"{name_of(function)} must take ({first}){drawing}.", *keys)

    def ranking(self, written: Any, key: str, allowed: Reads) -> Rule | None:
        """What is inside `least(...)`, or None if something else is written."""
        tree = expression(written)
        if tree != Name("least") and not (isinstance(tree, Call) and tree.function == "least"):
            return None
        if not isinstance(tree, Call) or len(tree.arguments) != 1 or tree.keywords:
            raise self.refusal("least takes the one number that it ranks by: least(...).", key)
        return self.live(tree.arguments[0], key, allowed=allowed)

    def number(
        self, written: Any, *keys: str | int, least: float = 0.0, infinite: bool = False
    ) -> float:
        """One number, from `least` up. A distribution is refused, with a pointer to `once`."""
        return self._number(self.value(written, *keys), keys, least, infinite)

    def _number(self, value: Value, keys: KeyPath, least: float, infinite: bool) -> float:
        if not isinstance(value, float):
            cure = ""
            if isinstance(value, Distribution):
                cure = " To draw one for each replication, wrap it in once(...)."
            raise self.refusal(f"it must be a number, but it is {describe(value)}.{cure}", *keys)
        if value < least:
            demand = "can't be negative" if least == 0 else f"must be at least {plain(least)}"
            raise self.refusal(f"it is {plain(value)}, but it {demand}.", *keys)
        if abs(value) == math.inf and not (infinite and value > 0):
            raise self.refusal("it is infinite. Give a finite number, or remove the key.", *keys)
        return value

    def count(
        self, written: Any, *keys: str | int, least: int = 0, infinite: bool = False
    ) -> float:
        """A whole number, as a float so that it can be infinite."""
        return self._whole(
            self.of(Measure.COUNT).number(written, *keys, least=least, infinite=infinite), keys
        )

    def _whole(self, value: float, keys: KeyPath) -> float:
        if value == math.inf:
            return value
        if abs(value - round(value)) > 1e-9:
            raise self.refusal(
                f"it is {plain(value, 12)}, but it must be a whole number. In a formula, "
                "ceil(...) rounds up.",
                *keys,
            )
        return float(round(value))

    def fixed(
        self, written: Any, *keys: str | int, least: float = 0.0, whole: bool = False
    ) -> float:
        """A number that must be the same in every replication."""
        before = self.scope.once_uses
        value = (self.of(Measure.COUNT) if whole else self).number(written, *keys, least=least)
        if self.scope.once_uses > before:
            raise self.refusal(
                "it must be the same in every replication, so it can't use once(...).", *keys
            )
        return self._whole(value, keys) if whole else value

    def probability(self, written: Any, *keys: str | int) -> float:
        """A number from 0 to 1, with rounding above 1 forgiven."""
        value = self.of(Measure.CHANCE).number(written, *keys)
        if value > 1 + 1e-12:
            raise self.refusal(
                f"it is {plain(value)}, but a probability lies between 0 and 1.", *keys
            )
        return min(value, 1.0)

    def level(
        self, written: Any, *keys: str | int, whole: bool, infinite: bool = False
    ) -> float | Timetable:
        """A number, or a timetable of numbers."""
        value = self.of(Measure.COUNT if whole else Measure.RATE).value(written, *keys)

        def checked(number: Value, infinite: bool) -> float:
            number = self._number(number, keys, 0.0, infinite)
            return self._whole(number, keys) if whole else number

        if isinstance(value, Timetable):
            self.scope.timetable_steps += len(value.values)
            with under(*self.path, *keys):
                check_timetable_steps(self.scope.timetable_steps)
            return replace(value, values=tuple(checked(each, False) for each in value.values))
        return checked(value, infinite)

    def service(self, written: Any, *keys: str | int) -> Input | JobFunction:
        """As `time`, but it may also be a function of the job."""
        value = self.of(Measure.LENGTH).value(written, *keys)
        if isinstance(value, JobFunction):
            return replace(value, path=(*self.path, *keys))
        return self._time(value, keys)

    def time(self, written: Any, *keys: str | int) -> Input:
        """A number or a distribution, as an input with a random stream of its own."""
        return self._time(self.of(Measure.LENGTH).value(written, *keys), keys)

    def _time(self, value: Value, keys: KeyPath) -> Input:
        if isinstance(value, np.ndarray):
            raise self.refusal(
                "say how to use the list: sequence([...]) in order, or empirical([...]).", *keys
            )
        if not isinstance(value, Distribution | float):
            raise self.refusal(
                f"it must be a number or a distribution, but it is {describe(value)}.", *keys
            )
        if isinstance(value, float):
            self._number(value, keys, 0.0, False)
        path = *self.path, *keys
        with under(*path):
            return Input(path, as_time(value))

    def known(self, name: str, names: Collection[str], what: str, *keys: str | int) -> str:
        """The name, if it is among these. Otherwise the error suggests the nearest."""
        if name not in names:
            section = "classes" if what == "class" else f"{what}s"
            cure = suggest(name, names) if names else f"Declare it under {section}."
            raise self.refusal(f"there is no {what} '{shorten(name)}'. {cure}", *keys)
        return name

    def chances(
        self, written: Any, names: Collection[str], what: str, *keys: str | int, cure: str = ""
    ) -> Chances:
        """From a name, or {name: probability}. `what` is the word for these names in an error."""
        weights = written if isinstance(written, dict) else {written: 1.0}
        before = self.scope.once_uses
        read = self.of(Measure.CHANCE)
        numbers = [
            read.number(weights[self.known(name, names, what, *keys, name)], *keys, name)
            for name in weights
        ]
        with under(*self.path, *keys):
            pairs = list(zip(weights, shares(numbers, cure=cure), strict=True))
        # A chance drawn by once() may be 0 now and not in the next replication, so its name stays
        # possible.
        pairs = [pair for pair in pairs if pair[1] > 0 or self.scope.once_uses > before]
        return Chances(
            (*self.path, *keys),
            tuple(name for name, _ in pairs),
            tuple(chance for _, chance in pairs),
        )

    def rule(
        self, written: Any, rules: dict[str, tuple[str, ...]], key: str
    ) -> tuple[str, dict[str, Any]]:
        """A rule's name and its arguments as written, such as `round_robin(quantum=2)`."""
        tree = expression(written)
        call = Call(tree.name, (), ()) if isinstance(tree, Name) else tree
        name = call.function if isinstance(call, Call) else str(written)
        if not isinstance(call, Call) or name not in rules:
            raise self.refusal(f"it can't be '{shorten(name)}'. {suggest(name, rules)}", key)
        arguments = dict(zip(rules[name], call.arguments, strict=False)) | dict(call.keywords)
        if len(arguments) < len(call.children) or not set(arguments) <= set(rules[name]):
            blanks = ", ".join(f"{argument}=" for argument in rules[name])
            usage = f"{name}({blanks})" if blanks else name
            raise self.refusal(f"its arguments are wrong. Write {usage}.", key)
        return name, arguments
