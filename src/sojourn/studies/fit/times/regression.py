"""A time as a formula of the attributes that jobs carry."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.times.rounding import number

SAMPLE = 4_000
FEWEST = 30
MOST_TERMS = 5
MOST_IN_PRODUCTS = 6  # attributes
SIGNIFICANT = 0.001
LEAST_GAIN = 0.02  # the share of what is unexplained that a further term must explain
EXACT = 1e-4  # a relative error that is only rounding


class TimeFormula(NamedTuple):
    """A sum of terms, none of which can be negative."""

    constant: float
    terms: str
    values: Floats  # of the terms without the constant, for each job
    reads: list[str]


class _Term(NamedTuple):
    text: str
    reads: tuple[str, ...]
    values: Floats
    is_plain: bool


def fit_formula(times: Floats, attributes: Mapping[str, Floats]) -> TimeFormula | None:
    """Adds the term that explains most, while one does so beyond chance. None if none does."""
    if len(times) < FEWEST or not attributes or not np.ptp(times):
        return None
    step = len(times) // SAMPLE + 1
    sample = times[::step]
    terms = list(_terms({name: own[::step] for name, own in attributes.items()}, attributes))
    chosen: list[int] = []
    weights = np.full(len(sample), 1 / times.mean())

    def solve(indices: list[int]) -> tuple[Floats, float]:
        columns = np.column_stack([np.ones(len(sample)), *(terms[n].values for n in indices)])
        scales = columns.mean(axis=0)
        factors, error = optimize.nnls(columns / scales * weights[:, None], sample * weights)
        return factors / scales, float(error**2)

    def predicted(indices: list[int]) -> Floats:
        constant, *factors = solve(indices)[0]
        return np.asarray(constant + np.dot(factors, [terms[n].values for n in indices]))

    while len(chosen) < min(MOST_TERMS, len(terms)):
        before = solve(chosen)[1]
        errors = {n: solve([*chosen, n])[1] for n in range(len(terms)) if n not in chosen}
        # A curve must beat a straight line by more than one more parameter would.
        best = min(
            errors, key=lambda n: errors[n] * (1 + 8 / len(sample) * (not terms[n].is_plain))
        )
        if before < EXACT**2 * len(sample) or errors[best] > (1 - LEAST_GAIN) * before:
            break
        residuals = (sample - (predicted(chosen) if chosen else sample.mean())) * weights
        gained = (predicted([*chosen, best]) - sample) * weights + residuals
        if not _go_together(residuals, gained, len(terms)):
            break
        chosen.append(best)
        # Longer times vary more, so errors count in proportion, but not for the very shortest.
        weights = 1 / (predicted(chosen) + 0.1 * times.mean())
    for n in reversed(chosen[:-1]):  # a later term may have made an earlier one needless
        rest = [each for each in chosen if each != n]
        if solve(rest)[1] < solve(chosen)[1] * (1 + LEAST_GAIN) + EXACT**2 * len(sample):
            chosen = rest
    if not chosen:
        return None
    chosen.sort()
    constant, *factors = (float(number(factor)) for factor in solve(chosen)[0])
    used = {terms[n].text: factor for n, factor in zip(chosen, factors, strict=True) if factor}
    reads = list(dict.fromkeys(name for n in chosen for name in terms[n].reads))
    whole = _terms({name: attributes[name] for name in attributes if name in reads}, attributes)
    values = sum((used[own.text] * own.values for own in whole if own.text in used), 0 * times)
    text = " + ".join(f"{number(factor)} * {term}" for term, factor in used.items())
    return TimeFormula(constant * (constant > EXACT * times.mean()), text, values, reads)


def _go_together(first: Floats, second: Floats, tries: int) -> bool:
    """A test of their correlation that a few huge pairs can't pass."""
    products = (first - first.mean()) * (second - second.mean())
    score = products.sum() / math.sqrt(products @ products) if products.any() else 0.0
    return bool(special.ndtr(-score) * tries < SIGNIFICANT)


def _terms(attributes: Mapping[str, Floats], whole: Mapping[str, Floats]) -> Iterator[_Term]:
    """`whole` has every job's values, and so their range."""
    positive = []
    for name, values in attributes.items():
        low, high, job = float(whole[name].min()), float(whole[name].max()), f"job.{name}"
        if not np.ptp(values):
            continue
        yield _Term(f"max({number(high)} - {job}, 0)", (name,), high - values, False)
        if low < 0:
            yield _Term(f"max({job} + {number(-low)}, 0)", (name,), values - low, True)
            continue
        positive.append(name)
        yield _Term(job, (name,), values, True)
        yield _Term(f"{job} ** 2", (name,), values**2, False)
        yield _Term(f"sqrt({job})", (name,), np.sqrt(values), False)
        if low > 0:
            yield _Term(f"{job} ** -1", (name,), 1 / values, False)
    for first, second in combinations(positive[:MOST_IN_PRODUCTS], 2):
        if (product := attributes[first] * attributes[second]).any():
            yield _Term(f"job.{first} * job.{second}", (first, second), product, False)
