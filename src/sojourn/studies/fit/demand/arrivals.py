"""Where and how fast jobs enter: one source for each station at which cases begin."""

from __future__ import annotations

import math

import numpy as np
from scipy import stats

from sojourn.errors import plain
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import Labels
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.model.expressions.calls import calls_in
from sojourn.notes import Note
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.demand.record import SourceFit
from sojourn.studies.fit.times import rounding as figures
from sojourn.studies.fit.times.durations import fit_times, resolution
from sojourn.studies.fit.times.record import TimeFit

SIGNIFICANT = 0.001
FEWEST_GAPS = 30
FEWEST_FOR_A_BEAT = 5
FEWEST_TIES = 0.05
POISSON_LIKE = 0.6, 1.5  # the gaps' sd over their mean, which is 1 for random arrivals


def fit_sources(log: Log, grid: Grid, choices: Choices, notes: list[Note]) -> dict[str, SourceFit]:
    """Each source's rates, and whether its arrivals are steady, random or in groups."""
    visits, sources = log.visits, {}
    entries = np.unique(visits.station[visits.is_entry]) if log.stations else [None]
    for station in entries:
        rows = visits.is_entry if station is None else visits.is_entry & (visits.station == station)
        to = None if station is None else log.stations[station]
        name = "Arrivals" if len(entries) == 1 else f"Arrivals at {to}"
        while name in log.stations:
            name += " (source)"
        times = visits.arrival[rows]
        counts, exposure = grid.count(times), grid.exposure
        rates = np.divide(counts, exposure, out=np.zeros(grid.size), where=exposure > 0)
        groups, batches = _in_groups(times, rates[grid.interval_of(times)], log.unit)
        gaps = np.round(np.diff(groups), 9)
        spread = _spread(gaps, rates[grid.interval_of(groups[1:])], grid.period.every)
        is_steady = choices.every is None and _is_steady(grid.count(groups), exposure, spread)
        is_one_stretch = grid.day is None or (
            is_steady and (np.diff(grid.edges[:, 0]) < 1.5 * grid.day).all()
        )
        if not is_steady and len(times) > 100 and not POISSON_LIKE[0] < spread < POISSON_LIKE[1]:
            notes.append(
                Note(
                    f"{name} are {'burstier' if spread > 1 else 'more regular'} than the model's "
                    f"random ones: their gaps vary {plain(spread, 2)} times as much. "
                    "To keep that, replay them with times: sequence(file=...)."
                )
            )
        classes = figures.shares(Labels(visits.job_class[rows], log.classes).counts())
        rate = len(times) / float(exposure.sum())
        fitted = fit_times(gaps) if is_one_stretch else None
        is_poisson = not is_steady or fitted is None or bool(_look_random(gaps, fitted))
        sources[name] = SourceFit(
            name,
            to,
            len(times),
            rate,
            rates.tolist(),
            is_steady,
            is_poisson,
            fitted,
            batches,
            classes,
        )
    return sources


def _ties_by_rounding(per_step: Floats) -> float:
    """The share of Poisson arrivals that tie, given how many come in one step of the clock."""
    return float(np.mean(1 + np.expm1(-per_step) / per_step))


def _in_groups(times: Floats, rates: Floats, unit: str | None) -> tuple[Floats, dict[int, float]]:
    """The times of the groups, and the shares of their sizes.

    Ties that rounding explains are not groups.
    """
    gaps = np.round(np.diff(times), 9)
    firsts = np.flatnonzero(np.append(1.0, gaps))
    if (ties := 1 - len(firsts) / len(times)) < FEWEST_TIES or len(firsts) < FEWEST_GAPS:
        return times, {}
    step = resolution(np.sort(np.append(gaps[:5000], 0.0)))
    coarsest = 1.0 if unit is None else max(60 / SECONDS_IN[unit], 1.0)
    if 0 < step < 1.01 * coarsest and ties < _ties_by_rounding(rates * step) + 2 * FEWEST_TIES:
        return times, {}
    sizes, counts = np.unique(np.diff(firsts, append=len(times)), return_counts=True)
    shares = figures.shares(dict(zip(map(str, sizes), counts.tolist(), strict=True)))
    return times[firsts], {size: shares[str(size)] for size in sizes.tolist()}


def _look_random(gaps: Floats, fitted: TimeFit) -> bool:
    """Whether these are a Poisson process's gaps, perhaps between rounded times."""
    outermost = [call.function for call in calls_in(fitted.expression)[:1]]
    if outermost == ["exponential"] or not fitted.mean:
        return True
    if len(gaps) < FEWEST_GAPS:
        return fitted.family != "constant" or len(gaps) < FEWEST_FOR_A_BEAT
    if not (per_step := resolution(np.sort(gaps[:5000])) / fitted.mean):
        return False
    ties = _ties_by_rounding(np.array([per_step]))
    variation = math.sqrt(per_step / math.tanh(per_step / 2) - 1)
    luck = 3 / math.sqrt(len(gaps))
    return (
        abs(np.mean(gaps == 0) - ties) < 0.01 + luck / 2
        and abs(fitted.sd / fitted.mean / variation - 1) < 0.03 + luck
    )


def _spread(gaps: Floats, rates: Floats, every: float) -> float:
    """The sd of the gaps over their mean, less the changes of rate and the closed hours."""
    within = gaps < every
    scaled = (gaps * rates)[within]
    if within.sum() > max(0.8 * len(gaps), 2) and scaled.any():
        return float(scaled.std() / scaled.mean())
    return 1.0


def _is_steady(counts: Floats, exposure: Floats, spread: float) -> bool:
    """A chi-squared test of one rate throughout.

    Bursty arrivals make counts vary more, even at a steady rate.
    """
    watched = exposure > 0
    expected = exposure[watched] * counts.sum() / exposure.sum()
    statistic = float(((counts[watched] - expected) ** 2 / expected).sum()) / max(spread**2, 1.0)
    return watched.sum() < 2 or bool(stats.chi2.sf(statistic, watched.sum() - 1) > SIGNIFICANT)
