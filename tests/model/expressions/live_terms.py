"""A small model's names, and a plain way to work out the terms that read them."""

from importlib import import_module

import numpy as np

from sojourn.model.distributions.base import DrawState
from sojourn.model.expressions.live.names import Readable
from sojourn.model.expressions.live.terms import Applied, Checked, Draw, Folded, Operator, Reads
from sojourn.model.expressions.operators import apply_to_arrays
from sojourn.model.expressions.scope import Context, Scope
from sojourn.model.expressions.syntax import parse

QUANTILES = import_module("sojourn.engine.kernel.core.quantiles")
ANYTHING = ~Reads.METRIC
NAMES = Readable(
    stations=("Desk", "Front desk"),
    sources=("In",),
    joins=("Merge",),
    pools=("Nurses",),
    classes=("vip", "usual", "9am", "walk in"),
    variables=("pods",),
    attributes=("size", "due", "a", "b", "c"),
    server_attributes=("x",),
    measures=("late",),
)


def scope(names=NAMES, dice=None, index=0, **parameters):
    trees = {name: parse(text) for name, text in parameters.items()}
    return Scope(Context(trees, "min", clock="08:00", readable=names), dice, index)


def term(text, allowed=ANYTHING, measure=None, **parameters):
    return scope(**parameters).term(text, ("key",), allowed, measure)


class Stopped(Exception):
    """What would stop a run."""


def sample(tree, readings, count=1, seed=1):
    """`readings` gives the value of each leaf, by its text."""
    draws = [
        draw.distribution.draw(DrawState(np.random.default_rng([seed, draw.slot])), count)
        for draw in tree.draws
    ]

    def values(part, rows):
        if isinstance(part, Folded):
            return np.full(rows.size, part.value)
        if isinstance(part, Draw):
            return draws[part.slot][rows]
        if not isinstance(part, Applied | Checked):
            return np.full(rows.size, float(readings[str(part)]))
        first = values(part.operands[0], rows)
        if isinstance(part, Checked):
            for value in np.unique(first).tolist():
                if not part.accepts(value):
                    raise Stopped(part.cause(value))
            return first
        if part.operator is Operator.IF:
            result = np.empty(rows.size)
            for branch, taken in zip(part.operands[1:], (first != 0, first == 0), strict=True):
                result[taken] = values(branch, rows[taken])
            return result
        operands = [first, *(values(each, rows) for each in part.operands[1:])]
        if "_" in part.operator.value:
            quantile = getattr(QUANTILES, part.operator.value)
            return np.array(list(map(quantile, *operands)))
        result = apply_to_arrays(part.operator, *operands)
        if np.isnan(result).any():
            raise Stopped("NaN")
        return result

    return values(tree, np.arange(count))
