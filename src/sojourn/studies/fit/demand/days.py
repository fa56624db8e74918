"""How days differ, from counts by day and interval: by weekday, and in how busy they are."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.demand.record import CLOSED, BusyDays, FittedPeriod
from sojourn.studies.fit.demand.variation import (
    FEWEST_EXPECTED,
    SIGNIFICANT,
    chance,
    day_to_day_scatter,
    likelihood,
    ratio,
    scatter,
)
from sojourn.studies.fit.times.rounding import call

SPARSE_BELOW = 10  # arrivals a day. A day with none is then luck, and not a closed day
THIN_BELOW = 0.03  # of a usual day's arrivals: strays on a day that was closed
WEEKDAYS_DIFFER = 0.0005  # the chance of splitting alike weekdays, over all ways to split them
FEW_DAYS = 30
PARTS_OF_A_DAY = 4
LEAST_BUSYNESS = 0.02


@dataclass(frozen=True)
class DayPattern:
    """What to expect on a day. `week` and `shapes` are as in a `FittedPeriod`."""

    week: list[int] | None
    shapes: list[int] | None
    expected: Floats  # the mean count in each interval: one row, or one for each weekday
    open_rows: Flags  # the days that count towards it
    busyness: BusyDays | None  # with a factor for each open day
    interval_sd: float  # of a further factor for each interval of each day; 0 if there is none


def fit_days(
    counts: Floats,
    watched: Floats,
    weekdays: Codes,
    like: FittedPeriod | None = None,
    has_long_stays: bool = False,
    load: Floats | None = None,
) -> DayPattern:
    """`counts` has a row for each day, closed ones too, and `watched` each cell's logged share.

    Monday is 0. With `like`, its form is kept, and only the numbers are found again. Where jobs
    stay for days, a holiday is time to catch up, so it stays in the average. If only some
    of the counts show how busy a day was, those are its `load`.
    """
    is_open = _open_days(counts, watched)
    closed = set(weekdays.tolist()) - set(weekdays[is_open].tolist())
    seen = np.bincount(weekdays, minlength=7)
    if has_long_stays:
        is_open |= ~np.isin(weekdays, list(closed))
    counts, watched, weekdays = counts[is_open], watched[is_open], weekdays[is_open]
    load, week, shapes = counts if load is None else load[is_open], None, None
    if like is not None:
        week, shapes = like.week, like.shapes
    elif seen.all() or seen[seen > 0].min() > 1:
        week, shapes = _kinds(load, watched, weekdays)
        if len({week[day] for day in weekdays}) == 1 and not closed:
            week = shapes = None
    expected = expected_counts(counts, watched, weekdays, week, shapes)
    means = expected_counts(load, watched, weekdays, week, shapes)
    usual = watched * means[weekdays if week else np.zeros_like(weekdays)]
    kinds = len(set(week) - {CLOSED}) if week else 1
    busyness = None
    if like is None or like.busyness:
        busyness = _busyness(load, usual, kinds, is_known=like is not None)
    return DayPattern(week, shapes, expected, is_open, busyness, _interval_sd(load, usual))


def expected_counts(
    counts: Floats,
    watched: Floats,
    weekdays: Codes,
    week: Sequence[int] | None,
    shapes: Sequence[int] | None,
) -> Floats:
    """The mean count in each interval: of an average day, or of each weekday."""
    average = ratio(counts.sum(axis=0), watched.sum(axis=0))
    if week is None or shapes is None:
        return average[None, :]
    expected = np.zeros((7, counts.shape[1]))
    kind_of, shape_of = np.array(week)[weekdays], np.array(shapes)[weekdays]
    for day in (day for day in range(7) if week[day] != CLOSED):
        alike, same = shape_of == shapes[day], kind_of == week[day]
        shape = average
        if alike.any():
            own, share = counts[alike], watched[alike]
            volumes = ratio(own.sum(axis=1), share @ ratio(own.sum(axis=0), share.sum(axis=0)))
            shape = ratio(own.sum(axis=0), volumes @ share)
        covered = float((watched[same] @ shape).sum())
        expected[day] = shape * (counts[same].sum() / covered if covered else 1.0)
    return expected


def _open_days(counts: Floats, watched: Floats) -> Flags:
    volumes = counts.sum(axis=1)
    ordered = np.sort(volumes)
    usual = ordered[np.searchsorted(np.cumsum(ordered), volumes.sum() / 2)]
    share = ratio(watched @ counts.sum(axis=0), counts.sum(keepdims=True)[0])
    is_open = (volumes > 0) & (volumes >= THIN_BELOW * usual * share)
    return is_open if volumes[is_open].mean() >= SPARSE_BELOW else np.ones(len(counts), dtype=bool)


def _kinds(counts: Floats, watched: Floats, weekdays: Codes) -> tuple[list[int], list[int]]:
    """Each weekday's kind, and its shape."""
    profile = ratio(counts.sum(axis=0), watched.sum(axis=0))
    volumes, covered = counts.sum(axis=1, keepdims=True), (watched @ profile)[:, None]
    present = np.unique(weekdays).tolist()
    by_volume = list(_alike(volumes, covered, weekdays, present, 0))
    by_shape = list(_alike(counts, watched * ratio(volumes, covered), weekdays, present, 1))
    week, shapes, kinds = [CLOSED] * 7, [CLOSED] * 7, dict[tuple[int, int], int]()
    for day in present:
        level, shape = (
            next(index for index, group in enumerate(groups) if day in group)
            for groups in (by_volume, by_shape)
        )
        if volumes[np.isin(weekdays, by_volume[level])].any():
            week[day], shapes[day] = kinds.setdefault((level, shape), len(kinds)), shape
    return week, shapes


def _alike(
    counts: Floats, exposure: Floats, weekdays: Codes, days: list[int], for_each_row: int
) -> Iterator[list[int]]:
    """Splits these weekdays in two, again and again, while their rates differ beyond chance.

    `for_each_row` is how many parameters `exposure` has already taken from each row.
    """
    member = (weekdays == np.arange(7)[:, None]).astype(np.float64)
    sums, exposures = member @ counts, member @ exposure

    def score(groups: Sequence[list[int]]) -> float:
        return sum(likelihood(sums[own].sum(axis=0), exposures[own].sum(axis=0)) for own in groups)

    def gain_without(row: int | None, halves: Sequence[list[int]]) -> float:
        parts = [np.isin(weekdays, half) & (np.arange(len(counts)) != row) for half in halves]
        first, second, both = (
            likelihood(own @ counts, own @ exposure) for own in (*parts, parts[0] | parts[1])
        )
        return first + second - both

    def noise(groups: Sequence[list[int]]) -> tuple[float, float]:
        rates = np.zeros_like(sums)
        for own in groups:
            rates[own] = ratio(sums[own].sum(axis=0), exposures[own].sum(axis=0))
        expected = exposure * rates[weekdays]
        fitted = sum(np.count_nonzero(rates[own[0]]) - for_each_row for own in groups)
        return scatter(counts, expected, fitted + for_each_row * expected.any(axis=1).sum())

    splits = [
        ([day for day in days if day not in part], list(part))
        for size in range(1, len(days))
        for part in combinations(days[1:], size)
    ]
    if splits:
        best = max(splits, key=score)
        gain = min(gain_without(row, best) for row in _telling_rows(weekdays, best))
        freedom = int(np.count_nonzero(sums[days].sum(axis=0))) - for_each_row
        # Differences that are left within the halves are no noise, which repeats of a weekday show.
        noises = [noise(best), noise([[day] for day in days])]
        chances = [chance(gain, freedom, own) for own in noises if own[1] >= 3]
        if min(chances, default=1.0) * len(splits) < WEEKDAYS_DIFFER:
            for half in best:
                yield from _alike(counts, exposure, weekdays, half, for_each_row)
            return
    yield days


def _telling_rows(weekdays: Codes, halves: Sequence[list[int]]) -> list[int | None]:
    """The days to leave out in turn, so that one odd Wednesday doesn't pass for all Wednesdays."""
    rows = min((np.flatnonzero(np.isin(weekdays, half)) for half in halves), key=len)
    return [*rows.tolist()] if 1 < len(rows) <= FEW_DAYS else [None]


def _busyness(counts: Floats, usual: Floats, kinds: int, is_known: bool) -> BusyDays | None:
    """A day is busy if all its parts are. Bursts raise only one, so they count as noise."""
    volumes, expected = counts.sum(axis=1), usual.sum(axis=1)
    between, freedom = scatter(volumes, expected, kinds)
    profile = usual.sum(axis=0)
    part = ((np.cumsum(profile) - profile / 2) * PARTS_OF_A_DAY // profile.sum()).astype(np.intp)
    joined = (part[:, None] == np.arange(PARTS_OF_A_DAY)).astype(np.float64)
    noise = day_to_day_scatter(counts @ joined, usual @ joined)
    is_clear = (
        chance(between * freedom, freedom, (1.0, 0.0)) < SIGNIFICANT
        and chance(between * freedom, freedom, noise) < 10 * SIGNIFICANT
    )
    variance = (between - max(noise[0], 1.0)) / expected[expected > 0].mean()
    if not is_known and not (is_clear and variance > LEAST_BUSYNESS**2):
        return None
    variance = max(variance, 1e-4)
    factors = ratio(volumes, expected, 1.0)
    swings = factors - factors.mean()
    drifts = swings[1:] @ swings[:-1] > max(3 / math.sqrt(len(swings)), 0.5) * (swings @ swings)
    return busy_days(math.sqrt(variance), factors.round(4).tolist(), bool(drifts))


def busy_days(sd: float, factors: list[float], drifts: bool) -> BusyDays:
    """With the distribution that draws a day's factor."""
    return BusyDays(sd, call("gamma", shape=float(f"{sd**-2:.3g}"), mean=1), factors, drifts)


def _interval_sd(counts: Floats, usual: Floats) -> float:
    dispersion, freedom = day_to_day_scatter(counts, usual)
    cells = usual[usual >= FEWEST_EXPECTED]
    if not cells.size or chance(dispersion * freedom, freedom, (1.0, 0.0)) > SIGNIFICANT:
        return 0.0
    return math.sqrt((dispersion - 1) / cells.mean())
