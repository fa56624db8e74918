"""Works out what an expression means, given the model's parameters, time unit and data files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, KeyPath, SojournError, under
from sojourn.io.tables.options import FILE_KEYWORDS
from sojourn.io.units import SECONDS, unit_named
from sojourn.model.clock import Clock, TimeOfDay, is_time_of_day
from sojourn.model.distributions.base import Constant, Distribution, DrawState
from sojourn.model.distributions.once import draw_once
from sojourn.model.distributions.user_defined import from_python
from sojourn.model.expressions import tree
from sojourn.model.expressions.context import TIME_UNITS, Context, standard_unit
from sojourn.model.expressions.data_columns import Converted, column_request
from sojourn.model.expressions.dimensions import (
    ARGUMENTS,
    MOMENTS,
    Dimensions,
    Measure,
    named_arguments,
)
from sojourn.model.expressions.functions import FUNCTIONS
from sojourn.model.expressions.live.building import (
    TermCount,
    applied,
    as_term,
    drawn_afresh,
    joined,
    lifted,
    settled,
)
from sojourn.model.expressions.live.places import refuse_as_live, require_allowed
from sojourn.model.expressions.live.readings import Scheduled
from sojourn.model.expressions.live.terms import Reads, Term
from sojourn.model.expressions.live.truncation import as_duration
from sojourn.model.expressions.live.variates import live_call, needs_the_run
from sojourn.model.expressions.logic import Logic
from sojourn.model.expressions.lookup import EXTREMES, OF_ONE_NUMBER, Lookup
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.values import (
    MismatchError,
    Value,
    as_argument,
    checked,
    finite,
    numbers,
    operate,
)
from sojourn.model.timetable import Timetable, check_timetable_steps

__all__ = ["TIME_UNITS", "Context", "OnceDraw", "Scope", "standard_unit"]


@dataclass(frozen=True)
class OnceDraw:
    """The value that a `once(...)` took in one replication, and the key that holds it."""

    path: KeyPath
    written: tree.Expression
    value: float


def _sample_state(name: str) -> DrawState:
    return DrawState(np.random.default_rng(list(name.encode(errors="replace"))))


class Scope:
    """Evaluates expressions for one replication.

    Without `dice`, `once` takes a sample value, for checking.
    """

    def __init__(
        self, context: Context, dice: Callable[[str], DrawState] | None = None, index: int = 0
    ) -> None:
        self.context = context
        self.drawn: dict[tuple[KeyPath, int], OnceDraw] = {}
        self.once_uses = 0
        self.timetable_steps = 0
        self._state_of = dice or _sample_state
        self._index = index
        self._parameters: dict[str, tuple[Value, bool]] = {}
        self._open_parameters: list[str] = []
        self._path: KeyPath = ()
        self._onces_here = 0
        self._depth = 0
        self._terms = TermCount()
        self._measure: Measure | None = None
        self._names = Lookup(context, None)
        self._clock = Clock(context.clock, TIME_UNITS.get(context.time_unit or ""))
        self._dimensions = Dimensions(context.parameters, context.readable.variables)
        self._converted = Converted()

    def evaluate(self, written: object, path: KeyPath, measure: Measure | None = None) -> Value:
        """The value of a key that must be known before the run. `measure` is what the key takes.

        A parameter has none, since it may be used for anything, and it may be live.
        """
        allowed = ~Reads.METRIC if path[:1] == ("parameters",) else None
        return self._at_key(written, path, measure, allowed)

    def live(
        self, written: object, path: KeyPath, allowed: Reads, measure: Measure | None = None
    ) -> Value:
        """As `evaluate` where that has an answer, and else a term that reads only what it may."""
        value = self._at_key(written, path, measure, allowed)
        if not isinstance(value, Term | Distribution | Timetable) or isinstance(value, Constant):
            return value
        with under(*path):
            require_allowed(lifted(value), allowed)
            return self._finished(value, measure) if isinstance(value, Term) else value

    def term(
        self, written: object, path: KeyPath, allowed: Reads, measure: Measure | None = None
    ) -> Term:
        """As `live`, but a number, a distribution or a timetable is a term too."""
        value = self.live(written, path, allowed, measure)
        with under(*path):
            return value if isinstance(value, Term) else self._finished(lifted(value), measure)

    def _finished(self, term: Term, measure: Measure | None) -> Term:
        timetables = {id(leaf.timetable): leaf.timetable for leaf in term.leaves(Scheduled)}
        self.timetable_steps += sum(len(each.values) for each in timetables.values())
        check_timetable_steps(self.timetable_steps)
        return self._terms.add(as_term(as_duration(term) if measure is Measure.LENGTH else term))

    def _at_key(
        self, written: object, path: KeyPath, measure: Measure | None, allowed: Reads | None
    ) -> Value:
        outer = self._path, self._onces_here, self._names
        self._path, self._onces_here, self._names = path, 0, Lookup(self.context, allowed)
        try:
            value = self._measured(expression(written), measure)
            if path[:1] == ("parameters",):
                return value
            if allowed is not None and isinstance(value, TimeOfDay):
                measure = measure or Measure.MOMENT  # as for the attribute due: 17:00
            times = self._on_the_clock(value, measure)
            if isinstance(value, list) and isinstance(times, list) and _are_times_of_day(value):
                self._clock.require_order(value, times, may_tie=True)
            return times
        except SojournError as error:
            error.path = error.path or path
            raise
        finally:
            self._path, self._onces_here, self._names = outer

    def _measured(self, node: tree.Expression, measure: Measure | None) -> Value:
        if isinstance(node, tree.Number):
            return checked(node.value)
        outer, self._measure = self._measure, measure
        try:
            value = self._value(node)
        finally:
            self._measure = outer
        if measure is not None:
            self._dimensions.require(node, measure)
        return value

    def _on_the_clock(self, value: Value, measure: Measure | None) -> Value:
        """With its times of day as times of the run."""
        if isinstance(value, list):
            return [
                self._on_the_clock(item, measure) if isinstance(item, TimeOfDay) else item
                for item in value
            ]
        if not isinstance(value, TimeOfDay):
            return value
        if measure not in MOMENTS:
            raise value.misplaced()
        return self._clock.time(value, is_end=measure is Measure.END)

    def _value(self, node: tree.Expression) -> Value:
        if isinstance(node, tree.Number | tree.Percentage):
            return checked(node.value)
        self._depth += 1
        try:
            if self._depth > limits.EXPRESSION_NESTING:
                raise InputError(
                    f"expressions and parameters can be nested at most {limits.EXPRESSION_NESTING} "
                    "deep."
                )
            match node:
                case tree.Call():
                    return self._call(node)
                case tree.Name():
                    return self._name(node.name)
                case tree.Reference():
                    return self._names.reference(node)
                case tree.Operation(operator="+" | "-" | "*" | "/" | "%" | "**"):
                    return self._operation(node)
                case tree.Operation() | tree.Comparisons() | tree.Negation() | tree.Conditional():
                    return self._logic().value(node)
                case tree.Duration():
                    return self.context.duration(node.text, self._measure)
                case tree.Numbers():
                    return np.array(node.values, dtype=np.float64)
                case tree.Items():
                    return [self._value(item) for item in node.items]
                case tree.Text():
                    return TimeOfDay(node.text) if is_time_of_day(node.text) else node.text
            assert isinstance(node, tree.PythonObject)
            return from_python(node.value)
        finally:
            self._depth -= 1

    def _logic(self) -> Logic:
        return Logic(
            self._value,
            lambda: self.once_uses,
            self._names,
            self._clock,
            self._measure,
            self._terms,
        )

    def _operation(self, node: tree.Operation) -> Value:
        operator, left = node.operator, self._value(node.left)
        unit = self._unit_after(node)
        if unit is None:
            right = self._value(node.right)
        else:
            right = self.context.in_time_unit(1000 * SECONDS[unit], str(node.right))
        if isinstance(left, TimeOfDay) or isinstance(right, TimeOfDay):
            return self._with_time_of_day(operator, left, right)
        if self._converted:
            scalings = {"*": [(left, right, node.right), (right, left, node.left)]}
            scalings["/"] = scalings["*"][:1]
            for column, number, written in scalings.get(operator, ()):
                has_unit = self._dimensions.are_in(written)
                if self._converted.is_repeated(column, operator, number, has_unit):
                    return column
        result = self._arithmetic(operator, left, right)
        self._converted.carry(result, (left, right), is_multiple=operator in ("*", "/"))
        return result

    def _arithmetic(self, operator: str, left: Value, right: Value) -> Value:
        if operator not in ("%", "**") and not any(isinstance(s, Term) for s in (left, right)):
            try:
                return operate(operator, left, right)
            except MismatchError:
                if not self._names.is_live:
                    raise
        return self._names.kept(settled(applied(operator, left, right)), f"'{operator}'")

    def _unit_after(self, node: tree.Operation) -> str | None:
        """The h of 12/h, or the min of 5 * min.

        Anywhere else, such a name is more likely a forgotten parameter.
        """
        name = node.right.name if isinstance(node.right, tree.Name) else ""
        is_product = node.operator == "*" and isinstance(node.left, tree.Number) and len(name) > 1
        is_unit = (node.operator == "/" or is_product) and not self._names.is_declared(name)
        return unit_named(name) if is_unit and name not in ("m", "M") else None

    def _with_time_of_day(self, operator: str, left: Value, right: Value) -> Value:
        if isinstance(left, Term) or isinstance(right, Term):
            return applied(operator, *self._logic().as_moments(operator, left, right))
        if operator == "+" and not isinstance(left, TimeOfDay):
            left, right = right, left
        if isinstance(left, TimeOfDay) and operator in ("+", "-"):
            if isinstance(right, float):
                return left.shifted(right if operator == "+" else -right)
            if isinstance(right, TimeOfDay) and operator == "-":
                return self._clock.time(left) - self._clock.time(right)
            if isinstance(right, Distribution):
                return operate(operator, self._on_the_clock(left, self._measure), right)
        raise InputError(
            "a time of day can only have a length of time added or taken away, or another taken "
            "from it."
        )

    def _name(self, name: str) -> Value:
        return self._parameter(name) if name in self.context.parameters else self._names.name(name)

    def _parameter(self, name: str) -> Value:
        if name not in self._parameters:
            if name in self._open_parameters:
                raise InputError(
                    f"the parameter '{name}' depends on itself. Give it a value of its own."
                )
            self._open_parameters.append(name)
            before = self.once_uses
            value = self.evaluate(self.context.parameters[name], ("parameters", name))
            self._parameters[name] = value, self.once_uses > before
            self._open_parameters.pop()
        value, varies = self._parameters[name]
        self.once_uses += varies
        if isinstance(value, Term):
            if not self._names.is_live:
                refuse_as_live(f"the parameter '{name}', which is worked out during the run,")
            return drawn_afresh(self._terms.add(value))
        return value

    def _call(self, call: tree.Call) -> Value:
        name = call.function
        self._names.require_function(name)
        named = named_arguments(call)
        given = [self._argument(key, node) for key, node in named]
        if name in EXTREMES:
            value = self._extreme(name, given, bool(call.keywords))
        elif name in OF_ONE_NUMBER:
            value = self._names.of_one_number(call, given)
        elif name == "once":
            if len(given) != 1 or call.keywords:
                raise InputError("once takes one distribution, as in once(uniform(1, 2)).")
            drawn = self._on_the_clock(given[0], self._measure)
            value = self._once(call, as_argument("once's argument", "Time", drawn))
        else:
            count = len(call.arguments)
            keywords = list(zip((key for key, _ in call.keywords), given[count:], strict=True))
            value = self._built(name, given[:count], keywords)
        if self._converted:
            members = (
                member for each in given for member in (each if isinstance(each, list) else [each])
            )
            self._converted.carry(value, members, is_multiple=name == "once")
        return value

    def _argument(self, name: str | None, node: tree.Expression) -> Value:
        if name is not None and name in ARGUMENTS:
            return self._measured(node, ARGUMENTS[name])
        return self._value(node)

    def _extreme(self, name: str, values: list[Value], has_keywords: bool) -> Value:
        times = [
            self._clock.time(value) if isinstance(value, TimeOfDay) else value for value in values
        ]
        if has_keywords or not times or not all(isinstance(time, float) for time in times):
            if self._names.is_live and times and not has_keywords:
                return settled(joined(name, times))
            raise InputError(
                f"{name} takes numbers. To bound a distribution, use clamp(d, low=, high=)."
            )
        return values[times.index(EXTREMES[name](times))]  # type: ignore[arg-type]

    def _built(self, name: str, arguments: list[Value], keywords: list[tuple[str, Value]]) -> Value:
        function, request = FUNCTIONS[name], None
        if "values" in function.kinds and any(keyword in FILE_KEYWORDS for keyword, _ in keywords):
            request = column_request(
                name, keywords, self._measure, self._path[:1] == ("parameters",)
            )
            others = [pair for pair in keywords if pair[0] not in FILE_KEYWORDS]
            keywords = [("values", self.context.column(request)), *others]
        bound = function.bind(arguments, keywords)
        if _are_times_of_day(bound.get("at")):
            values = numbers("values", bound["values"]).tolist()
            bound["values"], bound["at"] = self._clock.steps(
                values, bound["at"], bound.get("repeat")
            )
        bound = {
            key: self._on_the_clock(value, ARGUMENTS.get(key, self._measure))
            for key, value in bound.items()
        }
        if self._names.is_live and needs_the_run(name, bound):
            return settled(self._terms.add(live_call(name, bound)))
        value: Value = function.build(
            **{key: as_argument(key, function.kinds[key], bound[key]) for key in bound}
        )
        unit = self.context.header_units.get(request) if request else None
        if unit and unit.factor != 1:
            self._converted.mark(value, unit)
        return value

    def _once(self, call: tree.Call, time: Distribution | float) -> float:
        if not isinstance(time, Distribution):
            return time
        key = self._path, self._onces_here
        self._onces_here += 1
        self.once_uses += 1
        if key not in self.drawn:
            value = draw_once(time, self._state_of(f"once {key!r}"), self._index)
            self.drawn[key] = OnceDraw(self._path, call, finite("the value drawn", value))
        return self.drawn[key].value


def _are_times_of_day(value: object) -> bool:
    if not isinstance(value, list):
        return False
    return bool(value) and all(isinstance(item, TimeOfDay) for item in value)
