"""Works out what an expression means, given the model's parameters, time unit and data files."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, KeyPath, SojournError, plain, shorten, suggest
from sojourn.io.files import confined
from sojourn.io.tables.options import FILE_KEYWORDS, ColumnRequest, HeaderUnit
from sojourn.io.units import SECONDS, milliseconds_in, parts_of, unit_named
from sojourn.model.clock import Clock, TimeOfDay, is_time_of_day
from sojourn.model.distributions.base import Distribution, DrawState, Floats
from sojourn.model.distributions.once import draw_once
from sojourn.model.distributions.user_defined import from_python
from sojourn.model.expressions import syntax
from sojourn.model.expressions.data_columns import Converted, column_request
from sojourn.model.expressions.dimensions import (
    ARGUMENTS,
    MOMENTS,
    TIMES,
    Dimensions,
    Measure,
    named_arguments,
)
from sojourn.model.expressions.functions import FUNCTIONS
from sojourn.model.expressions.live.names import Readable
from sojourn.model.expressions.values import Value, as_argument, checked, finite, numbers, operate

MILLISECONDS = {"second": 1e3, "minute": 6e4, "hour": 3.6e6, "day": 8.64e7, "week": 6.048e8}
TIME_UNITS = {"ms": 1.0, "s": 1e3, "min": 6e4, "h": 3.6e6, "day": 8.64e7}
EXTREMES: dict[str, Callable[[list[float]], float]] = {"min": min, "max": max}


def standard_unit(unit: str) -> str:
    """The short name of a unit that converts, however it was spelled.

    Any other unit is only a label.
    """
    word = unit.strip().lower().rstrip(".")
    short = unit_named(word)
    return short if short in TIME_UNITS and short and word != "m" else unit


@dataclass
class Context:
    """What stays the same from one replication to the next.

    It carries the data, so workers need no files.
    """

    parameters: Mapping[str, syntax.Expression] = field(default_factory=dict)
    time_unit: str | None = None
    folder: Path = Path()
    # Replayed timestamps count from it, so that they agree with the intervals' labels.
    clock: str | None = None
    columns: dict[ColumnRequest, Floats] = field(default_factory=dict)
    root: Path | None = None
    header_units: dict[ColumnRequest, HeaderUnit] = field(default_factory=dict)
    readable: Readable = field(default_factory=Readable)

    def column(self, request: ColumnRequest) -> Floats:
        """A data file's column in the model's unit. Each is read only once."""
        if request not in self.columns:
            from sojourn.io.tables.columns import read_column

            if self.root is not None:
                confined(self.root, self.folder, request.file)
            values, unit = read_column(self.folder, request, self.time_unit, self.clock)
            if unit is not None:
                self._require_common_unit(unit)
                self.header_units[request] = unit
            self.columns[request] = values
        return self.columns[request]

    def _require_common_unit(self, unit: HeaderUnit) -> None:
        for other in self.header_units.values() if self.time_unit is None else ():
            if other.seconds != unit.seconds:
                headers = f"'{shorten(other.header)}' and '{shorten(unit.header)}'"
                raise InputError(
                    f"the columns {headers} have different units. Give the model a time_unit."
                )


@dataclass(frozen=True)
class OnceDraw:
    """The value that a `once(...)` took in one replication, and the key that holds it."""

    path: KeyPath
    written: syntax.Expression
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
        self._measure: Measure | None = None
        self._clock = Clock(context.clock, TIME_UNITS.get(context.time_unit or ""))
        self._dimensions = Dimensions(context.parameters)
        self._converted = Converted()

    def evaluate(self, written: object, path: KeyPath, measure: Measure | None = None) -> Value:
        """`measure` is what the key at this path takes.

        A parameter has none, since it may be used for anything.
        """
        outer = self._path, self._onces_here
        self._path, self._onces_here = path, 0
        try:
            value = self._measured(syntax.expression(written), measure)
            if path[:1] == ("parameters",):
                return value
            times = self._on_the_clock(value, measure)
            if isinstance(value, list) and isinstance(times, list) and _are_times_of_day(value):
                self._clock.require_order(value, times, may_tie=True)
            return times
        except SojournError as error:
            error.path = error.path or path
            raise
        finally:
            self._path, self._onces_here = outer

    def _measured(self, node: syntax.Expression, measure: Measure | None) -> Value:
        if isinstance(node, syntax.Number):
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

    def _value(self, node: syntax.Expression) -> Value:
        if isinstance(node, syntax.Number | syntax.Percentage):
            return checked(node.value)
        self._depth += 1
        try:
            if self._depth > limits.EXPRESSION_NESTING:
                raise InputError(
                    f"expressions and parameters can be nested at most {limits.EXPRESSION_NESTING} "
                    "deep."
                )
            match node:
                case syntax.Call():
                    return self._call(node)
                case syntax.Name():
                    return self._name(node.name)
                case syntax.Operation():
                    return self._operation(node)
                case syntax.Duration():
                    return self._duration(node.text)
                case syntax.Numbers():
                    return np.array(node.values, dtype=np.float64)
                case syntax.Items():
                    return [self._value(item) for item in node.items]
                case syntax.Text():
                    return TimeOfDay(node.text) if is_time_of_day(node.text) else node.text
            assert isinstance(node, syntax.PythonObject)
            return from_python(node.value)
        finally:
            self._depth -= 1

    def _operation(self, node: syntax.Operation) -> Value:
        operator, left = node.operator, self._value(node.left)
        unit = self._unit_after(node)
        if unit is None:
            right = self._value(node.right)
        else:
            right = self._in_time_unit(1000 * SECONDS[unit], str(node.right))
        if isinstance(left, TimeOfDay) or isinstance(right, TimeOfDay):
            return self._with_time_of_day(operator, left, right)
        if self._converted:
            scalings = {"*": [(left, right, node.right), (right, left, node.left)]}
            scalings["/"] = scalings["*"][:1]
            for column, number, written in scalings.get(operator, ()):
                has_unit = self._dimensions.are_in(written)
                if self._converted.is_repeated(column, operator, number, has_unit):
                    return column
        result = operate(operator, left, right)
        self._converted.carry(result, (left, right), is_multiple=operator in "*/")
        return result

    def _unit_after(self, node: syntax.Operation) -> str | None:
        """The h of 12/h, or the min of 5 * min.

        Anywhere else, such a name is more likely a forgotten parameter.
        """
        name = node.right.name if isinstance(node.right, syntax.Name) else ""
        is_product = node.operator == "*" and isinstance(node.left, syntax.Number) and len(name) > 1
        is_unit = (node.operator == "/" or is_product) and name not in self.context.parameters
        return unit_named(name) if is_unit and name not in ("m", "M") else None

    def _duration(self, text: str) -> float:
        parts = parts_of(text)
        for number, word in parts:
            if word in self.context.parameters:
                count, other = plain(number), {"s": "sec", "min": "mins", "h": "hr"}.get(word)
                cure = f"or {count} {other} for the time" if other else "or rename the parameter"
                raise InputError(
                    f"'{shorten(text)}' can't be read: {word} is a parameter. "
                    f"Write {count} * {word} for it, {cure}."
                )
            if word == "m" and len(parts) == 1 and self._measure not in (*TIMES, Measure.RATE):
                raise InputError(
                    f"'{text}' can't be read: m may be minutes or millions. Write min, or e6."
                )
        return checked(self._in_time_unit(milliseconds_in(text), text))

    def _in_time_unit(self, milliseconds: float, written: str) -> float:
        unit = self.context.time_unit
        if unit is None or unit not in TIME_UNITS:
            found = f"'{shorten(unit)}'" if unit else "not given"
            raise InputError(
                f"'{shorten(written)}' needs the model's time_unit to be ms, s, min, h or day, but "
                f"it is {found}."
            )
        return milliseconds / TIME_UNITS[unit]

    def _with_time_of_day(self, operator: str, left: Value, right: Value) -> Value:
        if operator == "+" and not isinstance(left, TimeOfDay):
            left, right = right, left
        if isinstance(left, TimeOfDay) and operator in "+-":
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
        parameters, unit = self.context.parameters, self.context.time_unit
        if name in parameters:
            return self._parameter(name)
        if name in MILLISECONDS:
            return self._in_time_unit(MILLISECONDS[name], name)
        if name == "inf":
            return math.inf
        if name in FUNCTIONS:
            raise InputError(f"{name} needs its arguments: {FUNCTIONS[name].usage}.")
        known = [*parameters, *(MILLISECONDS if unit else ())]
        cure = suggest(name, known) if known else "Give a number, or define it under parameters."
        raise InputError(f"'{shorten(name)}' is not a parameter. {cure}")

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
        return value

    def _call(self, call: syntax.Call) -> Value:
        name = call.function
        if name not in FUNCTIONS and name not in EXTREMES and name != "once":
            raise InputError(
                f"there is no function '{shorten(name)}'. "
                f"{suggest(name, [*FUNCTIONS, 'once', *EXTREMES])}"
            )
        named = named_arguments(call)
        given = [self._argument(key, node) for key, node in named]
        if name in EXTREMES:
            value = self._extreme(name, given, bool(call.keywords))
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

    def _argument(self, name: str | None, node: syntax.Expression) -> Value:
        if name is not None and name in ARGUMENTS:
            return self._measured(node, ARGUMENTS[name])
        return self._value(node)

    def _extreme(self, name: str, values: list[Value], has_keywords: bool) -> Value:
        times = [
            self._clock.time(value) if isinstance(value, TimeOfDay) else value for value in values
        ]
        if has_keywords or not times or not all(isinstance(time, float) for time in times):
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
        value: Value = function.build(
            **{key: as_argument(key, function.kinds[key], bound[key]) for key in bound}
        )
        unit = self.context.header_units.get(request) if request else None
        if unit and unit.factor != 1:
            self._converted.mark(value, unit)
        return value

    def _once(self, call: syntax.Call, time: Distribution | float) -> float:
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
