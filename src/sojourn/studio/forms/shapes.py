"""The distributions that have a box for each argument. Any other is typed as a formula."""

from __future__ import annotations

from typing import NamedTuple


class ShapeArgument(NamedTuple):
    """Its label, and its first value: a multiple of the mean so far, unless it has no unit."""

    label: str
    first: float
    has_unit: bool = True


class Shape(NamedTuple):
    """A distribution's name in a list, what it suits, and its arguments."""

    label: str
    help: str
    arguments: dict[str, ShapeArgument]
    is_count: bool = False


_MEAN, _SD = ShapeArgument("Mean", 1), ShapeArgument("Std deviation", 0.3)
_LOW, _HIGH = ShapeArgument("Least", 0.5), ShapeArgument("Most", 1.5)
SHAPES = {
    "exponential": Shape(
        "Exponential", "Wholly random: many short times and a few long ones.", {"mean": _MEAN}
    ),
    "lognormal": Shape(
        "Lognormal",
        "A typical time with a long tail, like most human work.",
        {"mean": _MEAN, "sd": _SD},
    ),
    "triangular": Shape(
        "Triangular",
        "For when you can only estimate the extremes and the usual time.",
        {"low": _LOW, "mode": ShapeArgument("Likeliest", 1), "high": _HIGH},
    ),
    "uniform": Shape(
        "Uniform", "Any time between two limits is equally likely.", {"low": _LOW, "high": _HIGH}
    ),
    "erlang": Shape(
        "Erlang",
        "Several random stages in a row. More stages make it steadier.",
        {"k": ShapeArgument("Stages", 3, has_unit=False), "mean": _MEAN},
    ),
    "gamma": Shape(
        "Gamma",
        "Steadier than exponential with a shape above 1, and more erratic below.",
        {"shape": ShapeArgument("Shape", 2, has_unit=False), "mean": _MEAN},
    ),
    "normal": Shape(
        "Normal", "A bell curve, for times that vary little.", {"mean": _MEAN, "sd": _SD}
    ),
    "geometric": Shape("Geometric", "Whole numbers from 1.", {"mean": _MEAN}, is_count=True),
    "poisson": Shape("Poisson", "Whole numbers from 0.", {"mean": _MEAN}, is_count=True),
}
