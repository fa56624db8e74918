"""The distribution of a time that a rule picks by chance alone, as in `100 if job.big else 0.5`.

It is found by sampling the rule, so that the intervals can allow for a branch that a run missed.
"""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from sojourn.errors import SojournError
from sojourn.model.distributions.base import Discrete, DrawState, Floats
from sojourn.model.expressions.live.readings import JobAttribute
from sojourn.model.expressions.live.replications import over_replications
from sojourn.model.expressions.live.terms import Applied, Checked, Draw, Folded, Operator, Term
from sojourn.model.planning.rules import Assignment, Rule

SAMPLES = 200_000
MOST_TERMS = 200  # in a rule and in the attributes behind it, which bounds the time and memory
BITS = 7  # of each value that are kept, so that the list is short
WITHOUT_ARRAYS = {each for each in Operator if each.name.endswith(("_QUANTILE", "_BETWEEN"))}


class _NotByChanceError(Exception):
    """The rule reads something that only a run can know."""


class _Sampler:
    def __init__(self, settings: Sequence[Assignment]) -> None:
        self.settings = settings
        self.state = DrawState(np.random.default_rng(0))
        self.attributes: dict[str, Floats | None] = {}
        self.terms = 0

    def of_rule(self, rule: Rule) -> Floats:
        if rule.term is None or (terms := self.terms + rule.term.size) > MOST_TERMS:
            raise _NotByChanceError
        self.terms = terms
        if any(draw.distribution.is_ordered for draw in rule.term.draws):
            raise _NotByChanceError
        draws = {own.slot: own.distribution.draw(self.state, SAMPLES) for own in rule.term.draws}
        return over_replications(self._with_samples(rule.term, draws), _no_metric, SAMPLES)

    def _with_samples(self, term: Term, draws: dict[int, Floats]) -> Term:
        match term:
            case Folded():
                return term
            case Draw():
                return Folded(draws[term.slot])  # type: ignore[arg-type]
            case JobAttribute(name, "job"):
                return Folded(self._of_attribute(name))  # type: ignore[arg-type]
            case Checked():
                return self._with_samples(term.operands[0], draws)
            case Applied(operator, operands) if operator not in WITHOUT_ARRAYS:
                return Applied(operator, tuple(self._with_samples(own, draws) for own in operands))
        raise _NotByChanceError

    def _of_attribute(self, name: str) -> Floats:
        if name not in self.attributes:
            self.attributes[name] = None  # for one that reads itself
            rules = [own.value for own in self.settings if own.name == name]
            if len(rules) == 1:
                self.attributes[name] = self.of_rule(rules[0])
        if (values := self.attributes[name]) is None:
            raise _NotByChanceError
        return values


def _no_metric(_: object) -> Floats:
    raise _NotByChanceError


def listed(times: Floats) -> Discrete:
    """A sample as a short list of values, each with its chance."""
    fractions, exponents = np.frexp(times)
    rounded = np.ldexp(np.round(fractions * 2**BITS), exponents - BITS)
    values, counts = np.unique(rounded, return_counts=True)
    return Discrete(values, counts / times.size)


_sampled: WeakKeyDictionary[Rule, Discrete | None] = WeakKeyDictionary()


def sampled_times(rule: Rule, settings: Sequence[Assignment]) -> Discrete | None:
    """None if it reads the state, or an attribute that the model's `settings` set in many ways."""
    if rule not in _sampled:
        try:
            times = _Sampler(settings).of_rule(rule)
            _sampled[rule] = listed(times) if (np.isfinite(times) & (times >= 0)).all() else None
        except (_NotByChanceError, SojournError):
            _sampled[rule] = None
    return _sampled[rule]
