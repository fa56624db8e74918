"""Simulates the fitted model, and sets its figures beside the log's, each measured as the simulator measures it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sojourn.errors import NoAnswerError, listing, plain
from sojourn.formats.logs.labels import BLANK, Outcome
from sojourn.formats.logs.log import Log, Visits
from sojourn.io.numbers import Floats
from sojourn.runner.execution.executor import Progress
from sojourn.studies.fit.parts.periods import Grid
from sojourn.studies.fit.record import Compared, Fit
from sojourn.studies.run.search import run

FAR_APART = 1.5
_FRACTIONS = {"abandon": Outcome.ABANDONED, "drop": Outcome.DROPPED, "balk": Outcome.BALKED}


def compare(
    fit: Fit,
    log: Log,
    at: dict[str, Visits],
    grid: Grid,
    settings: dict[str, object],
    progress: Progress | None,
) -> None:
    try:
        fit.result = result = run(fit.model, progress=progress, every=grid.period.every, **settings)  # type: ignore[arg-type]
    except NoAnswerError as error:
        fit.notes.append(f"The fitted model could not be simulated: {error.cause}")
        return
    for address, value in _log_figures(fit, log, at, grid):
        if address in result and not np.isnan(value):
            fit.comparison[address] = Compared(address, value, result[address])
    for address, values in _log_series(log, at, grid):
        if address in result.series and not np.isnan(values).all():
            pairs = zip(values.tolist(), result.series[address], strict=False)
            fit.by_interval[address] = [
                None if np.isnan(own) else Compared(address, own, other) for own, other in pairs
            ]
    fit.notes += [note for note in result.notes if "still there" in note]
    fit.notes += _disagreements(fit)


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else np.nan


def _admitted(visits: Visits) -> Floats:
    return np.compress(
        (visits.outcome != Outcome.DROPPED) & (visits.outcome != Outcome.BALKED), visits.arrival
    )


def _per_period(times: Floats, grid: Grid) -> Floats:
    """The count in each interval of the model's period, allowing for days that were logged only in part."""
    if grid.day is None:
        return grid.count(times)
    return _ratio(grid.count(times), grid.exposure / grid.period.every)


def _ratio(amounts: Floats, counts: Floats) -> Floats:
    return np.asarray(amounts / np.where(counts > 0, counts, np.nan))


def _log_figures(
    fit: Fit, log: Log, at: dict[str, Visits], grid: Grid
) -> Iterator[tuple[str, float]]:
    everything = log.visits
    if len(at) != 1:
        yield (
            "system.arrivals",
            float(np.nansum(_per_period(everything.arrival[everything.is_entry], grid))),
        )
    if len(at) > 1 and "case" in log.columns:
        leaving = everything.served & (everything.next_station == BLANK)
        yield "system.response", _mean((everything.end - everything.entered)[leaving])
    for name, visits in at.items():
        yield f"{name}.arrivals", float(np.nansum(_per_period(_admitted(visits), grid)))
        has_wait = visits.served & ~np.isnan(visits.wait)
        waits = visits.wait[has_wait]
        if waits.size:
            yield f"{name}.wait", float(waits.mean())
            yield f"{name}.wait_p90", float(np.percentile(waits, 90, method="inverted_cdf"))
            yield f"{name}.waited_fraction", float(np.mean(visits.wait[~np.isnan(visits.wait)] > 0))
            yield f"{name}.response", _mean(visits.wait + visits.service)
        for word, outcome in _FRACTIONS.items():
            if share := float(np.mean(visits.outcome == outcome)):
                yield f"{name}.{word}_fraction", share
        yield f"{name}.time_to_abandon", _mean(visits.wait[visits.abandoned])
        classes = np.unique(visits.job_class[has_wait]) if log.classes else ()
        for index in classes if len(classes) > 1 else ():
            yield (
                f"{name}[{log.classes[index]}].wait",
                float(waits[visits.job_class[has_wait] == index].mean()),
            )


def _log_series(log: Log, at: dict[str, Visits], grid: Grid) -> Iterator[tuple[str, Floats]]:
    if not at:
        yield "system.arrivals", _per_period(log.visits.arrival, grid)
    for name, visits in at.items():
        yield f"{name}.arrivals", _per_period(_admitted(visits), grid)
        rows = visits.served & ~np.isnan(visits.wait)
        yield (
            f"{name}.wait",
            _ratio(
                grid.count(visits.arrival[rows], visits.wait[rows]),
                grid.count(visits.arrival[rows]),
            ),
        )
        if visits.abandoned.any():
            gave_up = grid.count(visits.arrival[visits.abandoned])
            yield f"{name}.abandon_fraction", _ratio(gave_up, grid.count(visits.arrival))


def _disagreements(fit: Fit) -> Iterator[str]:
    apart = []
    for name, station in fit.stations.items():
        wait = fit.comparison.get(f"{name}.wait")
        if wait is None or wait.simulated.value is None or station.service is None:
            continue
        shorter, longer = sorted([wait.log, wait.simulated.value])
        if longer > FAR_APART * shorter and longer - shorter > 0.02 * station.service.mean:
            apart.append(f"{name} ({plain(wait.simulated.value, 3)} against {plain(wait.log, 3)})")
    if apart:
        yield (
            f"The model's mean wait is far from the log's at {listing(apart, most=4)}. Unless the log is short, check "
            "the servers, and look for what the model lacks, such as skills, busy days or bursts of arrivals."
        )
