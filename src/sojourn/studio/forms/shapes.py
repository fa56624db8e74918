"""The distributions that have a box for each argument. Any other is typed as a formula."""

from __future__ import annotations

import math
from typing import NamedTuple


class ShapeArgument(NamedTuple):
    """Its label, and its first value: a multiple of the mean so far, unless it has no unit."""

    label: str
    first: float
    has_unit: bool = True
    shares: tuple[float, ...] = ()  # if it is a list: each item's multiple of `first`


class Shape(NamedTuple):
    """A distribution's name in a list, what it suits, and its arguments."""

    label: str
    help: str
    arguments: dict[str, ShapeArgument]
    is_count: bool | None = False  # None if it suits counts and times alike


_MEAN, _SD = ShapeArgument("Mean", 1), ShapeArgument("Std deviation", 0.3)
_LOW, _HIGH = ShapeArgument("Least", 0.5), ShapeArgument("Most", 1.5)
_VALUES = ShapeArgument("Values", 1, shares=(0.5, 1.5))
_CHANCES = ShapeArgument("Their probabilities", 0.5, has_unit=False, shares=(1, 1))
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
    "weibull": Shape(
        "Weibull",
        "For wear, with a shape above 1, and for patience, often with one below.",
        {
            "shape": ShapeArgument("Shape", 1.5, has_unit=False),
            "scale": ShapeArgument("Scale", 1 / math.gamma(1 + 1 / 1.5)),
        },
    ),
    "pareto": Shape(
        "Pareto",
        "Mostly near the least, with rare and very large values.",
        {
            "shape": ShapeArgument("Shape", 3, has_unit=False),
            "minimum": ShapeArgument("Least", 2 / 3),
        },
    ),
    "hyperexponential": Shape(
        "Hyperexponential",
        "A mix of quick and slow kinds, each wholly random.",
        {"means": _VALUES._replace(label="Means"), "probabilities": _CHANCES},
    ),
    "discrete": Shape(
        "A few values, by chance",
        "Give each value a probability.",
        {"values": _VALUES, "probabilities": _CHANCES},
        is_count=None,
    ),
    "empirical": Shape(
        "Values that you observed",
        "Each is as likely as any other. You can paste a column of them.",
        {"values": _VALUES},
        is_count=None,
    ),
    "geometric": Shape("Geometric", "Whole numbers from 1.", {"mean": _MEAN}, is_count=True),
    "poisson": Shape("Poisson", "Whole numbers from 0.", {"mean": _MEAN}, is_count=True),
}
