"""Where and how fast jobs enter: one source for each station at which cases begin."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import Codes, Labels
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.demand import variation
from sojourn.studies.fit.demand.attributes import fit_jobs
from sojourn.studies.fit.demand.bursts import (
    QUIET,
    ExpectedArrivals,
    UsualDays,
    fit_unevenness,
    spacing_for,
)
from sojourn.studies.fit.demand.days import expected_counts
from sojourn.studies.fit.demand.mixes import changing_shares, rounded
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.demand.record import ONE_OFF, SourceFit, SpacingFit
from sojourn.studies.fit.demand.rushes import in_a_rush, on_and_off, real_load
from sojourn.studies.fit.times import rounding as figures
from sojourn.studies.fit.times.durations import fit_times, resolution
from sojourn.studies.fit.times.effects import differ

FEWEST_FOR_A_SOURCE = 50
FEWEST_GAPS = 30
FEWEST_FOR_A_BEAT = 5
FEWEST_TIES = 0.05
LEAST_CHANGE = 0.15  # the sd of a class's share, as a part of it, that earns it a source


def fit_sources(
    log: Log, grid: Grid, choices: Choices, earlier: Mapping[str, SourceFit] | None = None
) -> dict[str, SourceFit]:
    """Each source's rates, pattern and jobs. A refit keeps the forms of the `earlier` sources."""
    sources, doors, is_load = {}, _doors(log), real_load(log.visits)
    is_rush = in_a_rush(log.visits)
    parts = (rows[is_rush[rows] == side] for side in (False, True) for rows in doors)
    for rows in (own for own in parts if own.size):
        ways = (
            figures.shares(Labels(log.visits.station[rows], log.stations).counts())
            if log.stations
            else {}
        )
        to = next(iter(ways), None)
        name = "Other arrivals" if len(ways) > 1 else f"Arrivals at {to}"
        name = name if len(doors) > 1 else "Arrivals"
        name += " in rushes" * bool(is_rush[rows[0]])
        while name in log.stations or name in sources:
            name += " (source)"
        like = (earlier or {}).get(name)
        times = log.visits.arrival[rows]
        if is_rush[rows[0]]:
            source = _rushes(name, times, log.visits.arrival[~is_rush], log, grid)
        else:
            source = _arrivals(name, times, is_load[rows], log, grid, choices, like)
        source = replace(source, to=to, ways=ways if len(ways) > 1 else {})
        sources[name] = replace(
            _with_classes(source, rows, log, grid, like), jobs=fit_jobs(rows, log, grid)
        )
    return sources


def _doors(log: Log) -> list[Codes]:
    """The rows of each source. Stations with few cases share one, if they see the same classes."""
    visits, entries = log.visits, np.flatnonzero(log.visits.is_entry)
    stations = visits.station[entries]
    doors: dict[object, list[Codes]] = {}
    for station in np.flatnonzero(np.bincount(stations)):
        rows = entries[stations == station]
        is_small = len(rows) < FEWEST_FOR_A_SOURCE and "case" in log.columns
        key = frozenset(visits.job_class[rows].tolist()) if is_small else station
        doors.setdefault(key, []).append(rows)
    return [np.sort(np.concatenate(rows), kind="stable") for rows in doors.values()]


def _arrivals(
    name: str,
    times: Floats,
    is_load: Flags,
    log: Log,
    grid: Grid,
    choices: Choices,
    like: SourceFit | None,
) -> SourceFit:
    rates, rate = _rates(times, grid), len(times) / float(grid.exposure.sum())
    groups, batches = _in_groups(times, rates[grid.interval_of(times)], log)
    is_steady = like.is_steady if like else choices.every is None and _is_steady(groups, grid)
    gaps, is_unbroken = None, bool((np.diff(grid.days) == 1).all())
    if grid.day is None or (is_steady and is_unbroken):
        gaps = fit_times(np.round(np.diff(groups), 9))
    paces = (np.full(grid.size, rate) if is_steady else rates) * len(groups) / len(times)
    felt, usual = groups, paces
    if not (batches or is_load.all()):
        felt = times[is_load]
        usual = paces if is_steady else _rates(felt, grid)
    clock, days = _clock(usual, felt, grid, is_steady), None
    if grid.day and (busyness := grid.period.busyness):
        days = UsualDays(clock, grid.day, busyness.sd)
        clock = _clock(usual, felt, grid, is_steady, busyness.factors)
    found = fit_unevenness(felt, log.resolution, clock, like, days)
    can_draw_gaps = is_steady and not grid.period.busyness
    spacing, clusters = None, found.clusters
    if found.variation is not None and can_draw_gaps:
        spacing = SpacingFit(found.variation, [], [])
    elif found.variation is not None:
        spacing = spacing_for(found.variation, paces, grid.period.every)
    has_a_beat = bool(gaps and gaps.family == "constant" and gaps.count >= FEWEST_FOR_A_BEAT)
    draws_gaps = bool(gaps and can_draw_gaps and (clusters or found.has_odd_gaps or has_a_beat))
    is_poisson = not (spacing or clusters or found.levels or draws_gaps)
    return SourceFit(
        *(name, None, len(times), rate, rates.tolist(), is_steady, is_poisson, gaps, batches, {}),
        levels=found.levels,
        clusters=None if draws_gaps else clusters,
        spacing=spacing,
        missing=found.missing,
        day_sd=found.day_sd,
    )


def _rushes(name: str, times: Floats, others: Floats, log: Log, grid: Grid) -> SourceFit:
    """If they keep coming, one may come whenever the `others` do. Else each keeps its interval."""
    usual = _rates(others, grid)
    is_open = (
        usual > QUIET * np.mean(usual[grid.interval_of(others)]) if others.size else usual == 0
    )
    watched = float(grid.exposure @ is_open)
    levels = on_and_off(times, watched, log.resolution)
    rates = is_open * len(times) / watched if levels else _rates(times, grid)
    rate, is_steady = len(times) / float(grid.exposure.sum()), bool(levels and is_open.all())
    return SourceFit(
        *(name, None, len(times), rate, rates.tolist(), is_steady, not levels, None, {}, {}),
        levels=levels,
        missing=[ONE_OFF] * (not levels),
    )


def _rates(times: Floats, grid: Grid) -> Floats:
    """Weekdays that are alike share their rates."""
    period, exposure = grid.period, grid.exposure
    if period.week:
        table, watched = grid.table(times), np.diff(grid.edges)
        rates = expected_counts(table, watched, grid.weekdays, period.week, period.shapes).ravel()
        if total := float(rates @ exposure):  # strays on closed days are load too
            return rates * len(times) / total
    return variation.ratio(grid.count(times), exposure)


def _is_steady(times: Floats, grid: Grid) -> bool:
    if grid.day is None:
        noise = variation.scatter_within(times, grid.edges[0])
    else:
        noise = variation.day_to_day_scatter(grid.table(times), np.diff(grid.edges))
        # A few days leave the noise too unsure for the test below, even to tell night from day.
        if variation.are_often_empty(grid.count(times), grid.exposure, noise[0]):
            return False
        if variation.has_a_wave(grid.count(times), grid.exposure, noise):
            return False
    return not grid.period.week and variation.is_steady(grid.count(times), grid.exposure, noise)


def _clock(
    rates: Floats, times: Floats, grid: Grid, is_steady: bool, factors: Sequence[float] = (1.0,)
) -> ExpectedArrivals:
    """With `factors`, each day has its own busyness, so only what happens within days is left."""
    amounts = rates.reshape(-1, grid.per_day)[grid.weekdays] * np.diff(grid.edges)
    amounts *= np.array(factors)[:, None]
    expected = np.cumsum(np.pad(amounts, ((0, 0), (1, 0))))
    fitted = 1 if is_steady else len(np.unique(rates[rates > 0]))
    expected *= len(times) / (expected[-1] or 1)
    return ExpectedArrivals(grid.edges.ravel(), expected, fitted, bool(grid.day) and not is_steady)


def _with_classes(
    source: SourceFit, rows: Codes, log: Log, grid: Grid, like: SourceFit | None
) -> SourceFit:
    codes = log.visits.job_class[rows]
    source = replace(source, classes=figures.shares(Labels(codes, log.classes).counts()))
    if len(source.classes) < 2 or (like and not like.class_shares):
        return source
    daily, sizes = grid.daily(), source.batches or {1: 1.0}
    intervals = daily.interval_of(log.visits.arrival[rows])
    first, second = (sum(size**n * share for size, share in sizes.items()) for n in (1, 2))
    shares = changing_shares(codes, intervals, daily.size, second / first)
    if shares is None:
        return source
    weights = np.bincount(intervals, minlength=daily.size) / len(rows)
    changing = {
        log.classes[code]: own.tolist()
        for code, own in enumerate(rounded(shares, 4))
        if (own - own @ weights) ** 2 @ weights > (LEAST_CHANGE * own @ weights) ** 2
        and differ((codes == code).astype(np.float64), intervals)
    }
    # Where each gap follows from the last, the classes must share one source.
    if changing and not (source.is_poisson or source.levels):
        return replace(source, missing=[*source.missing, "a mix of classes that changes with time"])
    return replace(source, class_shares=changing)


def _ties_by_rounding(per_step: Floats) -> float:
    """The share of Poisson arrivals that tie, given how many come in one step of the clock."""
    return float(np.mean(1 - variation.ratio(-np.expm1(-per_step), per_step, 1.0)))


def _in_groups(times: Floats, rates: Floats, log: Log) -> tuple[Floats, dict[int, float]]:
    """The times of the groups, and the shares of their sizes.

    Ties that rounding explains are not groups.
    """
    gaps = np.round(np.diff(times), 9)
    firsts = np.flatnonzero(np.append(1.0, gaps))
    if (ties := 1 - len(firsts) / len(times)) < FEWEST_TIES or len(firsts) < FEWEST_GAPS:
        return times, {}
    coarsest = 1.0 if log.unit is None else max(60 / SECONDS_IN[log.unit], 1.0)
    # Arrivals that were worked out from a start and a wait don't show the step of its clock.
    for step in (resolution(np.sort(np.append(gaps[:5000], 0.0))), log.resolution):
        if 0 < step < 1.01 * coarsest and ties < _ties_by_rounding(rates * step) + 2 * FEWEST_TIES:
            return times, {}
    sizes, counts = np.unique(np.diff(firsts, append=len(times)), return_counts=True)
    shares = figures.shares(dict(zip(map(str, sizes), counts.tolist(), strict=True)))
    return times[firsts], {size: shares[str(size)] for size in sizes.tolist()}
