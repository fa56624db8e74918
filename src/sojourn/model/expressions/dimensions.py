"""What a key measures, and whether the units in its value agree: 12/h is no service time."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from enum import Enum, auto

from sojourn.errors import InputError, shorten
from sojourn.io.units import unit_named
from sojourn.model.expressions.functions import FUNCTIONS
from sojourn.model.expressions.tree import (
    Call,
    Comparisons,
    Conditional,
    Duration,
    Expression,
    Items,
    Name,
    Negation,
    Number,
    Numbers,
    Operation,
    Percentage,
)


class Measure(Enum):
    """The kind of quantity that a key or an argument takes."""

    LENGTH = auto()
    MOMENT = auto()
    END = auto()  # a moment that can't be time 0
    RATE = auto()
    COUNT = auto()
    CHANCE = auto()


MOMENTS = Measure.MOMENT, Measure.END
TIMES = Measure.LENGTH, *MOMENTS
# Arguments that measure the same thing under any key. The others measure what their function does.
ARGUMENTS = {
    "every": Measure.LENGTH,
    "repeat": Measure.LENGTH,
    "at": Measure.MOMENT,
    "rate": Measure.RATE,
    "p": Measure.CHANCE,
    "probabilities": Measure.CHANCE,
    "a": Measure.COUNT,
    "b": Measure.COUNT,
    "n": Measure.COUNT,
    "k": Measure.COUNT,
    "shape": Measure.COUNT,
}

# The powers of time that an expression's terms have, each with one such term. None stands for a
# percentage.
Powers = dict[int | None, Expression]


def named_arguments(call: Call) -> list[tuple[str | None, Expression]]:
    """A call's arguments in order, each with the name that it has or takes by its place."""
    names = FUNCTIONS[call.function].positional if call.function in FUNCTIONS else ()
    unnamed = [
        (names[place] if place < len(names) else None, node)
        for place, node in enumerate(call.arguments)
    ]
    return [*unnamed, *call.keywords]


class Dimensions:
    """Checks the powers of time in expressions.

    A parameter that is a plain number may be a time, a rate or neither, so a product with one is
    not judged.
    """

    def __init__(self, parameters: Mapping[str, Expression], variables: Collection[str]) -> None:
        self._parameters, self._variables = parameters, variables
        self._known: dict[str, Powers] = {}

    def require(self, node: Expression, measure: Measure) -> None:
        """Refuses units that the key can't take.

        Evaluate the expression first, so that its parameters are known not to loop.
        """
        if measure in (Measure.COUNT, Measure.CHANCE):
            while isinstance(node, Name) and node.name in self._parameters:
                node = self._parameters[node.name]
            if isinstance(node, Duration):
                raise InputError(f"{node} is a length of time, but a plain number is needed here.")
            if isinstance(node, Percentage) and measure is Measure.COUNT:
                raise InputError(f"{node} is a share, but a count is needed here.")
            return
        needed = -1 if measure is Measure.RATE else 1
        for power, term in self._powers(node).items():
            if power not in (0, needed):
                raise InputError(f"'{shorten(str(term))}' {_mismatch(power, needed)}")

    def is_rate(self, node: Expression) -> bool:
        """Whether a unit of time divides it. Evaluate the expression first, as for `require`."""
        return -1 in self._powers(node)

    def are_in(self, node: Expression) -> bool:
        """Whether it has a unit anywhere in it."""
        return any(
            isinstance(part, Duration | Name) and any(self._powers(part)) for part in node.walk()
        )

    def _powers(self, node: Expression) -> Powers:
        match node:
            case Percentage():
                return {None: node}
            case Number() | Numbers():
                return {0: node}
            case Duration():
                return {1: node}
            case Name(name=name) if name in self._parameters:
                if name not in self._known:
                    self._known[name] = {
                        p: t for p, t in self._powers(self._parameters[name]).items() if p != 0
                    }
                return self._known[name]
            case Name(name=name) if unit_named(name) and name not in self._variables:
                return {1: node}
            case Operation(operator="*" | "/"):
                left, right = (
                    {power or 0 for power in self._powers(side)} for side in node.children
                )
                sign = 1 if node.operator == "*" else -1
                return (
                    {left.pop() + sign * right.pop(): node} if len(left) == len(right) == 1 else {}
                )
            case Operation(operator="+" | "-" | "%") | Items():
                return self._together(list(node.children))
            case Operation(operator="**"):
                return {}
            case Operation() | Comparisons() | Negation():  # true or false
                return {0: node}
            case Conditional():
                return self._together([node.then, node.otherwise])
            case Call(function=function) if function not in ("sqrt", "exp", "log"):
                return self._together(
                    [part for name, part in named_arguments(node) if name not in ARGUMENTS]
                )
        return {}

    def _together(self, terms: list[Expression]) -> Powers:
        """A plain number beside a time is a time too."""
        found = [self._powers(term) for term in terms]
        powers = {power: term for each in found for power, term in each.items()}
        if powers.keys() - {0, None} or not all(found):
            powers.pop(0, None)
        return powers


def _mismatch(power: int | None, needed: int) -> str:
    what = "a rate" if needed < 0 else "a time"
    if power is None:
        return f"is a share, but {what} is needed here. To add a tenth, multiply by 110%."
    if power == 1:
        return (
            "is a time, but a rate is needed here, such as 12/h. "
            "A time between arrivals goes in interarrival."
        )
    if power == -1:
        return (
            "is a rate, but a time is needed here, such as 5 min or 0.5 h. "
            "For a rate, write exponential(rate=12/h)."
        )
    return f"has a unit of time twice, so it is not {what}. Remove one."
