"""Works out what an expression means, given the model's parameters, time unit and data files."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, KeyPath, SojournError, plain, shorten, suggest
from sojourn.io.files import confined
from sojourn.io.reading import FILE_KEYWORDS, Request
from sojourn.model import expression as syntax
from sojourn.model.combined import Sum, affine, as_time
from sojourn.model.distributions import Constant, Dice, Distribution, Floats
from sojourn.model.foreign import JobFunction, from_python
from sojourn.model.functions import FUNCTIONS
from sojourn.model.timetable import Timetable

Value = float | Distribution | Timetable | JobFunction | Floats | list[Any] | str

MILLISECONDS = {"second": 1e3, "minute": 6e4, "hour": 3.6e6, "day": 8.64e7, "week": 6.048e8}
TIME_UNITS = {"ms": 1.0, "s": 1e3, "min": 6e4, "h": 3.6e6, "day": 8.64e7}
UNIT_SPELLINGS = {
    "ms": ("msec", "millisecond"),
    "s": ("sec", "second"),
    "min": ("minute",),
    "h": ("hr", "hour"),
    "day": ("d",),
}
EXTREMES: dict[str, Callable[[list[float]], float]] = {"min": min, "max": max}


def standard_unit(unit: str) -> str:
    """The short name of a unit that converts, however it was spelled. Any other unit is only a label."""
    word = unit.strip().lower().rstrip(".")
    spelled = (short for short, others in UNIT_SPELLINGS.items() if {short, *others} & {word, word.removesuffix("s")})
    return next(spelled, unit)


@dataclass
class Context:
    """What stays the same from one replication to the next. It carries the data, so workers need no files."""

    parameters: Mapping[str, syntax.Expression] = field(default_factory=dict)
    time_unit: str | None = None
    folder: Path = Path()
    clock: str | None = None  # replayed timestamps count from it, so that they agree with the intervals' labels
    columns: dict[Request, Floats] = field(default_factory=dict)
    root: Path | None = None

    def column(self, request: Request) -> Floats:
        if request not in self.columns:
            from sojourn.io.columns import read_column

            if self.root is not None:
                confined(self.root, self.folder, request.file)
            self.columns[request] = read_column(self.folder, request, self.time_unit, self.clock)
        return self.columns[request]


@dataclass(frozen=True)
class OnceDraw:
    path: KeyPath
    written: syntax.Expression
    value: float


def _sample_dice(name: str) -> Dice:
    return Dice(np.random.default_rng(list(name.encode(errors="replace"))))


class Scope:
    """Evaluates expressions for one replication. Without `dice`, `once` takes a sample value, for checking."""

    def __init__(self, context: Context, dice: Callable[[str], Dice] | None = None, index: int = 0) -> None:
        self.context = context
        self.drawn: dict[tuple[KeyPath, int], OnceDraw] = {}
        self.once_uses = 0
        self.timetable_steps = 0
        self._dice = dice or _sample_dice
        self._index = index
        self._parameters: dict[str, tuple[Value, bool]] = {}
        self._open_parameters: list[str] = []
        self._path: KeyPath = ()
        self._onces_here = 0
        self._depth = 0

    def evaluate(self, written: object, path: KeyPath) -> Value:
        outer = self._path, self._onces_here
        self._path, self._onces_here = path, 0
        try:
            return self._value(syntax.expression(written))
        except SojournError as error:
            error.path = error.path or path
            raise
        finally:
            self._path, self._onces_here = outer

    def _value(self, node: syntax.Expression) -> Value:
        if isinstance(node, syntax.Number):
            return _checked(node.value)
        self._depth += 1
        try:
            if self._depth > limits.EXPRESSION_NESTING:
                raise InputError(f"expressions and parameters can be nested at most {limits.EXPRESSION_NESTING} deep.")
            match node:
                case syntax.Call():
                    return self._call(node)
                case syntax.Name():
                    return self._name(node.name)
                case syntax.Operation():
                    return _operate(node.operator, self._value(node.left), self._value(node.right))
                case syntax.Numbers():
                    return np.array(node.values, dtype=np.float64)
                case syntax.Items():
                    return [self._value(item) for item in node.items]
                case syntax.Text():
                    return node.text
            assert isinstance(node, syntax.PythonObject)
            return from_python(node.value)
        finally:
            self._depth -= 1

    def _name(self, name: str) -> Value:
        parameters, unit = self.context.parameters, self.context.time_unit
        if name in parameters:
            return self._parameter(name)
        if name in MILLISECONDS:
            if unit not in TIME_UNITS:
                found = f"'{shorten(unit)}'" if unit else "not given"
                raise InputError(f"'{name}' needs the model's time_unit to be ms, s, min, h or day, but it is {found}.")
            return MILLISECONDS[name] / TIME_UNITS[unit]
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
                raise InputError(f"the parameter '{name}' depends on itself. Give it a value of its own.")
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
                f"there is no function '{shorten(name)}'. {suggest(name, [*FUNCTIONS, 'once', *EXTREMES])}"
            )
        arguments = [self._value(argument) for argument in call.arguments]
        keywords = [(keyword, self._value(value)) for keyword, value in call.keywords]
        if name == "once":
            if len(arguments) != 1 or keywords:
                raise InputError("once takes one distribution, as in once(uniform(1, 2)).")
            return self._once(call, _argument("once's argument", "Time", arguments[0]))
        if name in EXTREMES:
            if keywords or not arguments or not all(isinstance(argument, float) for argument in arguments):
                raise InputError(f"{name} takes numbers. To bound a distribution, use clamp(d, low=, high=).")
            return EXTREMES[name](arguments)  # type: ignore[arg-type]
        function = FUNCTIONS[name]
        if "values" in function.kinds and any(keyword in FILE_KEYWORDS for keyword, _ in keywords):
            keywords = self._with_values_from_file(keywords)
        bound = function.bind(arguments, keywords)
        value: Value = function.build(**{key: _argument(key, function.kinds[key], bound[key]) for key in bound})
        return value

    def _with_values_from_file(self, keywords: list[tuple[str, Value]]) -> list[tuple[str, Value]]:
        given: dict[str, str] = {}
        for keyword, value in keywords:
            if keyword in given:
                raise InputError(f"{keyword} is given twice. Remove one.")
            if keyword in FILE_KEYWORDS:
                if not isinstance(value, str):
                    raise InputError(f'give the {keyword} in quotes, as in {keyword}="{FILE_KEYWORDS[keyword]}".')
                given[keyword] = value
        if "file" not in given:
            raise InputError(f'{next(iter(given))}= needs a file, as in file="calls.csv".')
        are_moments = None if self._path[:1] == ("parameters",) else self._path[-1:] == ("times",)
        others = [pair for pair in keywords if pair[0] not in given]
        return [("values", self.context.column(Request.of(given, are_moments))), *others]

    def _once(self, call: syntax.Call, time: Distribution | float) -> float:
        if not isinstance(time, Distribution):
            return time
        key = self._path, self._onces_here
        self._onces_here += 1
        self.once_uses += 1
        if key not in self.drawn:
            dice = self._dice(f"once {key!r}")
            # A sequence gives each replication its own value, in order.
            dice.positions.update({id(part): self._index for part in time.walk()})
            value = float((time if time.low > -math.inf else as_time(time)).draw(dice, 1)[0])
            if math.isnan(value):
                raise InputError(f"the sequence in once has no value for replication {self._index + 1}. Add values.")
            self.drawn[key] = OnceDraw(self._path, call, _finite("the value drawn", value))
        return self.drawn[key].value


def _checked(number: float) -> float:
    if math.isnan(number):
        raise InputError("NaN is not a number that a model can use. Give a value.")
    if limits.LARGEST_NUMBER < abs(number) < math.inf:
        raise InputError(f"numbers can be at most {limits.LARGEST_NUMBER:g}, but one is {number:g}.")
    return number


def _finite(name: str, number: float) -> float:
    if math.isinf(_checked(number)):
        raise InputError(f"{name} is infinite, but it must be a finite number.")
    return number


def describe(value: Value) -> str:
    if isinstance(value, float):
        return f"the number {plain(value)}"
    kinds = {
        Distribution: "a distribution",
        Timetable: "a timetable",
        str: "text",
        JobFunction: "a function of the job",
    }
    return next((words for kind, words in kinds.items() if isinstance(value, kind)), "a list")


def numbers(name: str, value: Value) -> Floats:
    if isinstance(value, list) and all(isinstance(item, float) for item in value):
        value = np.array(value, dtype=np.float64)
    if not isinstance(value, np.ndarray):
        raise InputError(f"{name} must be a list of numbers, such as [1, 2].")
    if not value.size:
        raise InputError(f"{name} is empty. Give at least one number.")
    _finite(f"one of {name}", float(np.abs(value).max()))
    return value


def _argument(name: str, kind: str, value: Value) -> Any:
    """The value, checked against the annotation of the parameter that takes it."""
    if kind == "Floats":
        return numbers(name, value)
    if kind == "list[Time]":
        if not isinstance(value, list | np.ndarray):
            raise InputError(f"{name} must be a list, in [ ].")
        return [_argument(f"each of {name}", "Time", item) for item in value]
    if isinstance(value, float):
        return float(value) if name == "high" and value == math.inf else _finite(name, float(value))
    if kind == "Time" and isinstance(value, Distribution):
        return value
    cure = " To draw it for each replication, wrap it in once(...)." if isinstance(value, Distribution) else ""
    wanted = "a number or a distribution" if kind == "Time" else "a number"
    raise InputError(f"{name} must be {wanted}, but it is {describe(value)}.{cure}")


def _operate(operator: str, left: Value, right: Value) -> Value:
    left, right = (side.value if isinstance(side, Constant) else side for side in (left, right))
    if isinstance(right, float):
        if operator == "/" and right == 0:
            raise InputError("it divides by zero.")
        if isinstance(left, float):
            if operator in "+-":
                return _checked(left + right if operator == "+" else left - right)
            return _checked(left * right if operator == "*" else left / right)
        _finite("a number in it", right)
        factor = _finite("a factor in it", 1 / right) if operator == "/" else right
        if isinstance(left, Distribution):
            return affine(left, factor, 0.0) if operator in "*/" else affine(left, 1.0, right * float(f"{operator}1"))
        if isinstance(left, Timetable) and operator in "*/":
            return left.times(factor)
    elif isinstance(left, float) and operator in "+*" and isinstance(right, Distribution | Timetable):
        return _operate(operator, right, left)
    elif isinstance(right, Distribution) and operator == "-" and isinstance(left, float | Distribution):
        return _operate("+", left, affine(right, -1.0, 0.0))
    elif isinstance(left, Distribution) and isinstance(right, Distribution) and operator == "+":
        return Sum((*left.members, right) if isinstance(left, Sum) else (left, right))
    raise InputError(
        f"'{operator}' can't join {describe(left)} and {describe(right)}. Distributions can be added, shifted and "
        "scaled; timetables can be scaled."
    )
