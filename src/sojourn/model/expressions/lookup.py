"""What a name that is no parameter means at one key, or why it means nothing."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeGuard

from sojourn.errors import MOST_CHOICES, InputError, listing, nearest, shorten, suggest
from sojourn.io.units import unit_named
from sojourn.model.expressions import tree
from sojourn.model.expressions.context import MILLISECONDS, Context
from sojourn.model.expressions.functions import FUNCTIONS
from sojourn.model.expressions.live.building import applied, settled
from sojourn.model.expressions.live.names import declared
from sojourn.model.expressions.live.places import refuse_as_live
from sojourn.model.expressions.live.readings import JOB_FIELDS, MetricReading, Now, Variable
from sojourn.model.expressions.live.terms import Reads, Term
from sojourn.model.expressions.values import Value
from sojourn.vocabulary import Sentence

EXTREMES: dict[str, Callable[[list[float]], float]] = {"min": min, "max": max}
OF_ONE_NUMBER = ("abs", "floor", "exp", "log")
# Names that look like functions, and where each belongs.
_OUT_OF_PLACE = {
    "least": "least(...) is a whole rule, for choose, discipline or pick. For the smaller of two "
    "numbers, use min(a, b).",
    "node": 'node(...) takes a name in quotes and a field, as in node("Front desk").jobs.',
    "round": "there is no function 'round'. Write floor(x + 0.5), or use floor or ceil.",
    "ln": "there is no function 'ln'. log(x) is the natural logarithm.",
    "if": "there is no function 'if'. Write a choice as a if condition else b.",
}
_NOT_EXP = "The distribution is exponential(mean=...), and exp(x) is e to the power x."
_TRUTHS = {"true": 1.0, "True": 1.0, "false": 0.0, "False": 0.0}


class Lookup(NamedTuple):
    """`allowed` is what the key may read, or None if its value must be known before the run."""

    context: Context
    allowed: Reads | None

    @property
    def is_live(self) -> bool:
        """Whether the key takes a term."""
        return self.allowed is not None

    @property
    def _reads_metrics(self) -> bool:
        return self.allowed is not None and Reads.METRIC in self.allowed

    def is_declared(self, name: str) -> bool:
        """Whether the model has a parameter or a variable of this name, which beats a unit."""
        return name in self.context.parameters or name in self.context.readable.variables

    def name(self, name: str) -> Value:
        """The model's own names come before the language's."""
        readable = self.context.readable
        if self._reads_metrics and (measure := declared(name, readable.measures)):
            return MetricReading("system", measure)
        if variable := declared(name, readable.variables):
            if not self.is_live:
                refuse_as_live(f"the variable '{shorten(name)}'")
            return Variable(variable)
        if name in MILLISECONDS:
            return self.context.in_time_unit(MILLISECONDS[name], name)
        if name == "now":
            return Now() if self.is_live else refuse_as_live("now")
        if name == "inf":
            return math.inf
        if name in _TRUTHS:
            return _TRUTHS[name]
        raise self._unknown(name)

    def _unknown(self, name: str) -> InputError:
        context, readable = self.context, self.context.readable
        variables = readable.variables if self.is_live else ()
        known = [*context.parameters, *variables, *(MILLISECONDS if context.time_unit else ())]
        known += readable.measures if self._reads_metrics else ()
        cure = readable.cure_for(name) if self.is_live else None
        if cure is None and nearest(name, known) is None:
            if name in FUNCTIONS:
                return InputError(f"{name} needs its arguments: {FUNCTIONS[name].usage}.")
            if self._reads_metrics:
                cure = "Write a metric with whose it is, as in Desk.wait or system.response."
            elif self.is_live and name in JOB_FIELDS:
                cure = Sentence("For the job's own, write job.{}.", name)
            elif self.is_live and name in ("t", "time", "clock", "Now"):
                cure = "For the clock, write now."
        if cure is None:
            # Units follow a number, so they are offered only where one is nearly spelled.
            own = [each for each in known if each in context.parameters or each not in MILLISECONDS]
            cure = "Give a number, or define it under parameters."
            if nearest(name, known):
                cure = suggest(name, known)
            elif own:
                cure = f"Give a number, or choose from {listing(own, 'or', most=MOST_CHOICES)}."
        kinds = "a parameter or a variable" if variables else "a parameter"
        return InputError(Sentence("'{}' is not {}. {}", shorten(name), kinds, cure))

    def reference(self, node: tree.Reference) -> Term:
        """A name with a dot, such as job.size or Desk.waiting."""
        if self._reads_metrics:
            return MetricReading(node.whole_subject, str(node.member))
        if not self.is_live:
            refuse_as_live(shorten(str(node)))
        return self.context.readable.reading(node)

    def require_function(self, name: str) -> None:
        """Refuses a call of anything else."""
        if name in FUNCTIONS or name in EXTREMES or name in OF_ONE_NUMBER or name == "once":
            return
        known = [*FUNCTIONS, "once", *EXTREMES, *OF_ONE_NUMBER]
        cure = _NOT_EXP if nearest(name, known) == "exp" else suggest(name, known)
        raise InputError(_OUT_OF_PLACE.get(name, f"there is no function '{shorten(name)}'. {cure}"))

    def of_one_number(self, call: tree.Call, given: list[Value]) -> float | Term:
        """A call of abs, floor, exp or log. People often write exp(4) for the distribution."""
        name = call.function
        has_unit = any(isinstance(each, tree.Duration) for each in call.arguments)
        if len(given) != 1 or call.keywords or (name == "exp" and has_unit):
            cure = _NOT_EXP if name == "exp" else f"Write {name}(x)."
            raise InputError(f"{name} takes one plain number. {cure}")
        return self.kept(settled(applied(name, given[0])), name)

    def require_names(self, whole: tree.Expression) -> None:
        """Refuses a misspelt name in a branch that is not taken, and so is not worked out."""
        units = {id(node.right) for node in whole.walk() if _may_end_in_a_unit(node)}
        for node in whole.walk():
            if isinstance(node, tree.Call):
                self.require_function(node.function)
            elif isinstance(node, tree.Reference):
                self.reference(node)
            elif isinstance(node, tree.Name) and node.name not in self.context.parameters:
                if id(node) in units:
                    continue
                self.name(node.name)

    def kept(self, value: float | Term, what: str) -> float | Term:
        """The result of an operator or a function, if this key can take it."""
        if isinstance(value, Term) and not self.is_live:
            raise InputError(
                f"at this key, {what} takes only numbers, not distributions or timetables. "
                "To draw a number for each replication, use once(...)."
            )
        return value


def _may_end_in_a_unit(node: tree.Expression) -> TypeGuard[tree.Operation]:
    return (
        isinstance(node, tree.Operation)
        and node.operator in ("*", "/")
        and isinstance(node.right, tree.Name)
        and unit_named(node.right.name) is not None
    )
