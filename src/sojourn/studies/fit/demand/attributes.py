"""The numbers that jobs carry, with how they go together and how they drift.

Jobs are cut into a few groups of like values. A job draws its group first, by the shares of its
time, and then each attribute from that group's own values.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from scipy import stats

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand.mixes import changing_shares, rounded
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.demand.record import AttributeFit, JobsFit
from sojourn.studies.fit.times.durations import fit_times
from sojourn.studies.fit.times.effects import differ, fit_factors
from sojourn.studies.fit.times.empirical import empirical

MOST_GROUPS = 8
FEWEST_IN_A_GROUP = 20
LEAST_CORRELATION = 0.1
SAMPLE = 10_000
SLICES_IN_A_GROUP = 10


def fit_jobs(rows: Codes, log: Log, grid: Grid) -> list[JobsFit]:
    """The attributes of the jobs in these rows: by class if classes differ, and then the rest's."""
    visits, daily = log.visits, grid.daily()
    if not visits.attributes:
        return []
    intervals, classes = daily.interval_of(visits.arrival[rows]), visits.job_class[rows]
    columns = {name: column[rows] for name, column in visits.attributes.items()}

    def fitted(name: str | None, own: Codes) -> JobsFit:
        values = {
            key: _or_else(column[own], visits.attributes[key]) for key, column in columns.items()
        }
        return _fit_class(name, values, intervals[own], daily.size)

    def differs(column: Floats) -> bool:
        known = ~np.isnan(column)
        return bool(known.any()) and differ(column[known], classes[known])

    if not log.classes or not any(map(differs, columns.values())):
        return [fitted(None, np.arange(len(rows)))]
    apart = np.flatnonzero(np.bincount(classes) >= FEWEST_IN_A_GROUP)
    found = [fitted(log.classes[code], np.flatnonzero(classes == code)) for code in apart]
    rest = np.flatnonzero(~np.isin(classes, apart))
    return [*found, fitted(None, rest)] if rest.size else found


def _or_else(values: Floats, everywhere: Floats) -> Floats:
    """Every job needs a value, so those with a blank get others' at random."""
    if not (is_blank := np.isnan(values)).any():
        return values
    known = everywhere[~np.isnan(everywhere)] if is_blank.all() else values[~is_blank]
    drawn = np.random.default_rng(0).choice(known if known.size else [0.0], len(values))
    return np.where(is_blank, drawn, values)


def _fit_class(
    name: str | None, columns: dict[str, Floats], intervals: Codes, size: int
) -> JobsFit:
    linked = list(_linked(columns, intervals))
    groups = _groups(np.array([columns[key] for key in linked])) if linked else intervals * 0
    sizes = np.bincount(groups)
    shares = changing_shares(groups, intervals, size) if len(sizes) > 1 else None
    shares = rounded(sizes[:, None] / len(groups), 4) if shares is None else rounded(shares)
    attributes = {}
    for key, values in columns.items():
        mean, sd, factors = float(values.mean()), float(values.std()), None
        if key in linked and values.min() >= 0:
            means = np.bincount(groups, values) / sizes
            usual = np.resize(means @ shares, size)[intervals]
            factors = fit_factors(values, usual, intervals, size)
        if factors is not None:
            factors = factors.round(3)
            values = values / factors[intervals]
        if key in linked and len(sizes) > 1:
            written = [
                empirical(
                    np.sort(values[groups == group]),
                    SLICES_IN_A_GROUP,
                    sd**2 * len(groups) / sizes[group] / 2,
                )
                for group in range(len(sizes))
            ]
        else:
            written = [_alone(values)]
        attributes[key] = AttributeFit(
            mean, sd, written, [] if factors is None else factors.tolist()
        )
    return JobsFit(name, shares.tolist(), attributes)


def _alone(values: Floats) -> str:
    """Whole numbers stay whole, so only others may get a family of distributions."""
    found = fit_times(values) if values.min() >= 0 and (values % 1).any() else None
    return found.expression if found else empirical(np.sort(values))


def _linked(columns: dict[str, Floats], intervals: Codes) -> Iterator[str]:
    """The attributes that drift, or that go with another in their size or in their spread."""
    step = len(intervals) // SAMPLE + 1
    varied = {key: own[::step] for key, own in columns.items() if np.ptp(own[::step])}
    if not varied or len(intervals) < 2 * FEWEST_IN_A_GROUP:
        return
    ranks = stats.rankdata(np.array(list(varied.values())), axis=1)
    ranks -= ranks.mean(axis=1, keepdims=True)
    measures = np.concatenate([ranks, np.abs(ranks)])
    with np.errstate(all="ignore"):
        ties = np.nan_to_num(np.abs(np.corrcoef(measures))).reshape(2, len(varied), 2, -1)
    strongest = (ties.max(axis=(0, 2)) * (1 - np.eye(len(varied)))).max(axis=1)
    least = max(LEAST_CORRELATION, 4 / math.sqrt(ranks.shape[1]))
    for key, tie in zip(varied, strongest, strict=True):
        if tie > least or differ(columns[key], intervals):
            yield key


def _groups(values: Floats) -> Codes:
    """Cuts a group in two where that most lowers the attributes' variance, again and again."""
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    step = values.shape[1] // SAMPLE + 1
    groups = np.zeros(values.shape[1], dtype=np.intp)
    cuts = [_best_cut(values[:, ::step])]
    while len(cuts) < MOST_GROUPS and max(cuts)[0] > 0:
        _, attribute, bound = cuts[group := cuts.index(max(cuts))]
        groups += (groups > group) | (groups == group) & (values[attribute] > bound)
        halves = (values[:, ::step][:, groups[::step] == own] for own in (group, group + 1))
        cuts[group : group + 1] = map(_best_cut, halves)
    return groups


def _best_cut(values: Floats) -> tuple[float, int, float]:
    """The fall in the sum of squares, the attribute, and the last value of the lower half."""
    count, best = values.shape[1], (0.0, 0, 0.0)
    lower = np.arange(1, count)
    is_large = np.minimum(lower, count - lower) >= FEWEST_IN_A_GROUP
    for attribute, own in enumerate(values if is_large.any() else ()):
        order = np.argsort(own)
        sums = np.cumsum(values[:, order] - values.mean(axis=1, keepdims=True), axis=1)[:, :-1]
        gains = (sums**2).sum(axis=0) * count / lower / (count - lower)
        gains *= is_large & (np.diff(own[order]) > 0)
        best = max(best, (float(gains.max()), attribute, float(own[order[gains.argmax()]])))
    return best
