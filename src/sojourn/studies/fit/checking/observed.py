"""Measures the log as the simulator measures the model, with each figure's own sampling noise."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sojourn.formats.logs.labels import VisitOutcome
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.rule import SHARE_FLOOR
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.demand.variation import ratio
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.process.cases import case_times, link
from sojourn.studies.fit.times.durations import SAMPLE, resolution

BLOCKS = 16  # of equally many jobs, where there are too few days to serve as blocks
FEWEST_DAYS = 8
NEGLIGIBLE = 0.02  # of a station's mean service time
LOSSES = {
    "abandon_fraction": VisitOutcome.ABANDONED,
    "drop_fraction": VisitOutcome.DROPPED,
    "balk_fraction": VisitOutcome.BALKED,
}


class Observed(NamedTuple):
    """A figure of the log."""

    value: float
    error: float  # its standard error, from how it varies along the log
    size: int  # the jobs that it is of
    floor: float  # an amount that is too small to matter


def observed_mean(values: Floats, times: Floats, grid: Grid, floor: float) -> Observed:
    """Of the values that are known. They are in order of their times.

    Jobs in one queue are not independent, so the error is from whole days or blocks. It goes by the
    differences between neighbours, which leaves out most of a daily or weekly pattern.
    """
    known = ~np.isnan(values)
    values, times = values[known], times[known]
    if not (size := len(values)):
        return Observed(math.nan, math.nan, 0, floor)
    block = np.arange(size) * min(BLOCKS, size) // size
    if grid.day is not None:
        days = np.append(0, np.cumsum(np.diff(times // grid.day) != 0))
        block = days if days[-1] + 1 >= FEWEST_DAYS else block
    excess = np.bincount(block, values - values.mean())
    variance = len(excess) * np.mean(np.diff(excess) ** 2) / 2 if len(excess) > 1 else 0.0
    return Observed(float(values.mean()), math.sqrt(variance) / size, size, floor)


def _percentile(values: Floats, times: Floats, grid: Grid, floor: float) -> Observed:
    """The 90th, with Woodruff's error: from that of the share of the values that lie above it."""
    known = ~np.isnan(values)
    values, times = values[known], times[known]
    value = float(np.quantile(values, 0.9, method="inverted_cdf"))
    reach = 2 * observed_mean((values > value).astype(float), times, grid, floor).error
    low, high = np.quantile(values, np.clip([0.9 - reach, 0.9 + reach], 0, 1))
    return Observed(value, float(high - low) / 4, len(values), max(floor, _step_of(values)))


def time_floor(visits: Visits, evidence: Evidence) -> float:
    """A wait that is nothing beside these visits' service.

    Rounding averages out of a mean. So a clock's step counts only where it hides the waits, and the
    model can't pass there.
    """
    return max(_negligible(visits) or evidence.log.resolution, hiding_step(visits), 1e-9)


def _negligible(visits: Visits) -> float:
    known = visits.service[~np.isnan(visits.service)]
    return NEGLIGIBLE * float(known.mean()) if known.size else 0.0


def _step_of(waits: Floats) -> float:
    """Zeros count, since a coarse clock may show nothing but 0 and one step."""
    return resolution(np.sort(waits[:: len(waits) // SAMPLE + 1]))


def hiding_step(visits: Visits) -> float:
    """The step to which the waits were rounded, if it is too long to show them. Otherwise 0."""
    waits = visits.wait[visits.served & ~np.isnan(visits.wait)]
    step = _step_of(waits)
    return step if step and step / 2 > waits.mean() + _negligible(visits) else 0.0


def served_waits(visits: Visits) -> Floats:
    """Each visit's wait, or NaN if it was not served."""
    return np.where(visits.served, visits.wait, np.nan)


def admitted(visits: Visits) -> Floats:
    """When the jobs came that were not turned away."""
    is_in = (visits.outcome != VisitOutcome.DROPPED) & (visits.outcome != VisitOutcome.BALKED)
    return np.compress(is_in, visits.arrival)


def log_figures(evidence: Evidence) -> dict[Address, Observed]:
    """Those that the log shows. Arrivals are those of one day, week or stretch."""
    return {address: own for address, own in _figures(evidence) if own.size}


def _figures(evidence: Evidence) -> Iterator[tuple[Address, Observed]]:
    log, grid, at, everything = evidence.log, evidence.grid, evidence.at, evidence.log.visits
    if len(at) != 1:
        yield Address(SYSTEM, "arrivals"), _volume(everything.arrival[everything.is_entry], grid)
    if len(at) > 1 and "case" in log.columns:
        stays, floor = case_times(everything, link(log)), time_floor(everything, evidence)
        yield Address(SYSTEM, "response"), observed_mean(*stays, grid, floor)
    for name, visits in at.items():
        floor = time_floor(visits, evidence)
        yield Address(name, "arrivals"), _volume(admitted(visits), grid)
        yield from _of_a_station(name, visits, grid, floor)
        classes = np.unique(visits.job_class) if log.classes else ()
        for index in classes if len(classes) > 1 else ():
            own, subject = visits.where(visits.job_class == index), f"{name}[{log.classes[index]}]"
            waits = observed_mean(served_waits(own), own.arrival, grid, floor)
            yield Address(subject, "wait"), waits
            if visits.abandoned.any():
                yield Address(subject, "abandon_fraction"), _share(own.abandoned, own, grid)


def _of_a_station(
    name: str, visits: Visits, grid: Grid, floor: float
) -> Iterator[tuple[Address, Observed]]:
    waits, times = served_waits(visits), visits.arrival
    if not np.isnan(waits).all():
        yield Address(name, "wait"), observed_mean(waits, times, grid, floor)
        yield Address(name, "wait", 90), _percentile(waits, times, grid, floor)
        held_up = np.where(visits.abandoned, 1.0, np.sign(visits.wait))
        yield Address(name, "waited_fraction"), _share(held_up, visits, grid)
        yield Address(name, "response"), observed_mean(waits + visits.service, times, grid, floor)
    for metric, outcome in LOSSES.items():
        if (is_lost := visits.outcome == outcome).any():
            yield Address(name, metric), _share(is_lost, visits, grid)
    gave_up_after = np.where(visits.abandoned, visits.wait, np.nan)
    yield Address(name, "time_to_abandon"), observed_mean(gave_up_after, times, grid, floor)


def _share(flags: np.ndarray, visits: Visits, grid: Grid) -> Observed:
    return observed_mean(flags.astype(float), visits.arrival, grid, SHARE_FLOOR)


def _volume(times: Floats, grid: Grid) -> Observed:
    """Its floor is one job in the whole log."""
    return Observed(float(np.nansum(_per_cycle(times, grid))), 0.0, len(times), 1 / grid.periods)


def _per_cycle(times: Floats, grid: Grid) -> Floats:
    """The count in each interval, allowing for days that were logged in part."""
    if grid.day is None:
        return grid.count(times)
    return ratio(grid.count(times), grid.exposure / grid.period.every, np.nan)


def log_series(evidence: Evidence) -> Iterator[tuple[Address, Floats]]:
    """Figures for each interval, arrivals first. The system's are cases, a station's visits."""
    grid, everything = evidence.grid, evidence.log.visits
    if len(evidence.at) != 1:
        yield Address(SYSTEM, "arrivals"), _per_cycle(everything.arrival[everything.is_entry], grid)
    for name, visits in evidence.at.items():
        yield Address(name, "arrivals"), _per_cycle(admitted(visits), grid)
        rows = visits.served & ~np.isnan(visits.wait)
        arrivals, waits = visits.arrival[rows], visits.wait[rows]
        yield (
            Address(name, "wait"),
            ratio(grid.count(arrivals, waits), grid.count(arrivals), np.nan),
        )
        if visits.abandoned.any():
            gave_up = grid.count(visits.arrival[visits.abandoned])
            yield (
                Address(name, "abandon_fraction"),
                ratio(gave_up, grid.count(visits.arrival), np.nan),
            )
