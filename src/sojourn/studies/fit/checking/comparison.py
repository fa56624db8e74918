"""Simulates the fitted model, and measures the log as the simulator measures the model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from sojourn.errors import NoAnswerError, listing, plain
from sojourn.formats.logs.labels import BLANK, VisitOutcome
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.model.keys import SYSTEM
from sojourn.notes import Note
from sojourn.runner.execution.executor import Progress
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.record import Fit
from sojourn.studies.run.search import run

FAR_APART = 1.5
_FRACTIONS = {
    "abandon_fraction": VisitOutcome.ABANDONED,
    "drop_fraction": VisitOutcome.DROPPED,
    "balk_fraction": VisitOutcome.BALKED,
}


def compare(
    fit: Fit,
    log: Log,
    at: dict[str, Visits],
    grid: Grid,
    settings: dict[str, Any],
    progress: Progress | None,
) -> None:
    """Adds the simulation's figures and notes to `fit`. `at` holds each station's visits."""
    try:
        result = run(fit.model, progress=progress, every=grid.period.every, **settings)
    except NoAnswerError as error:
        fit.notes.append(Note(f"The fitted model could not be simulated: {error.cause}"))
        return
    fit.result, fit.seed = result, result.seed
    fit.replications, fit.confidence = result.replications, result.confidence
    for address, value in _log_figures(fit, log, at, grid):
        if address in result and not np.isnan(value):
            fit.comparison[str(address)] = Compared(address, value, result[address])
    for address, values in _log_series(log, at, grid):
        if address in result.series and not np.isnan(values).all():
            pairs = zip(values.tolist(), result.series[address], strict=False)
            fit.by_interval[address] = [
                None if np.isnan(own) else Compared(address, own, other) for own, other in pairs
            ]
    fit.notes += [note for note in result.notes if note.kind == "unfinished"]
    fit.notes += map(Note, _disagreements(fit))


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else np.nan


def _admitted(visits: Visits) -> Floats:
    return np.compress(
        (visits.outcome != VisitOutcome.DROPPED) & (visits.outcome != VisitOutcome.BALKED),
        visits.arrival,
    )


def _per_period(times: Floats, grid: Grid) -> Floats:
    """The count in each interval of the period, allowing for days that were logged in part."""
    if grid.day is None:
        return grid.count(times)
    return _ratio(grid.count(times), grid.exposure / grid.period.every)


def _ratio(amounts: Floats, counts: Floats) -> Floats:
    return np.asarray(amounts / np.where(counts > 0, counts, np.nan))


def _log_figures(
    fit: Fit, log: Log, at: dict[str, Visits], grid: Grid
) -> Iterator[tuple[Address, float]]:
    everything = log.visits
    if len(at) != 1:
        entries = everything.arrival[everything.is_entry]
        yield Address(SYSTEM, "arrivals"), float(np.nansum(_per_period(entries, grid)))
    if len(at) > 1 and "case" in log.columns:
        leaving = everything.served & (everything.next_station == BLANK)
        yield Address(SYSTEM, "response"), _mean((everything.end - everything.entered)[leaving])
    for name, visits in at.items():
        yield Address(name, "arrivals"), float(np.nansum(_per_period(_admitted(visits), grid)))
        has_wait = visits.served & ~np.isnan(visits.wait)
        waits = visits.wait[has_wait]
        if waits.size:
            yield Address(name, "wait"), float(waits.mean())
            yield Address(name, "wait", 90), float(np.percentile(waits, 90, method="inverted_cdf"))
            yield (
                Address(name, "waited_fraction"),
                float(np.mean(visits.wait[~np.isnan(visits.wait)] > 0)),
            )
            yield Address(name, "response"), _mean(visits.wait + visits.service)
        for metric, outcome in _FRACTIONS.items():
            if share := float(np.mean(visits.outcome == outcome)):
                yield Address(name, metric), share
        yield Address(name, "time_to_abandon"), _mean(visits.wait[visits.abandoned])
        classes = np.unique(visits.job_class[has_wait]) if log.classes else ()
        for index in classes if len(classes) > 1 else ():
            own = waits[visits.job_class[has_wait] == index]
            yield Address(f"{name}[{log.classes[index]}]", "wait"), float(own.mean())


def _log_series(log: Log, at: dict[str, Visits], grid: Grid) -> Iterator[tuple[Address, Floats]]:
    if not at:
        yield Address(SYSTEM, "arrivals"), _per_period(log.visits.arrival, grid)
    for name, visits in at.items():
        yield Address(name, "arrivals"), _per_period(_admitted(visits), grid)
        rows = visits.served & ~np.isnan(visits.wait)
        arrivals, waits = visits.arrival[rows], visits.wait[rows]
        yield Address(name, "wait"), _ratio(grid.count(arrivals, waits), grid.count(arrivals))
        if visits.abandoned.any():
            gave_up = grid.count(visits.arrival[visits.abandoned])
            yield Address(name, "abandon_fraction"), _ratio(gave_up, grid.count(visits.arrival))


def _disagreements(fit: Fit) -> Iterator[str]:
    apart = []
    for name, station in fit.stations.items():
        wait = fit.comparison.get(Address(name, "wait"))
        if wait is None or wait.simulated.value is None or station.service is None:
            continue
        shorter, longer = sorted([wait.log, wait.simulated.value])
        if longer > FAR_APART * shorter and longer - shorter > 0.02 * station.service.mean:
            apart.append(f"{name} ({plain(wait.simulated.value, 3)} against {plain(wait.log, 3)})")
    if apart:
        yield (
            f"The model's mean wait is far from the log's at {listing(apart, most=4)}. "
            "Unless the log is short, check the servers, and look for what the model lacks, such "
            "as skills, busy days or bursts of arrivals."
        )
