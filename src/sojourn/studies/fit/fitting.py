"""The steps from a table to a fitted model."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sojourn.errors import InputError, listing, plain
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.log import Log, read_log
from sojourn.formats.logs.roles import expected_names
from sojourn.formats.model_file import as_path, from_text
from sojourn.io.tables.table import DataTable, frame_as_table, read_table
from sojourn.model.keys import EXIT
from sojourn.model.planning.validation import validate
from sojourn.notes import Note
from sojourn.runner.execution.executor import Progress
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.fit.checking.comparison import compare
from sojourn.studies.fit.demand.arrivals import fit_sources
from sojourn.studies.fit.demand.periods import Grid, make_grid
from sojourn.studies.fit.model_text import model_text
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.priorities import fit_priorities
from sojourn.studies.fit.stations.stations import fit_station

VISITS_SIMULATED = 300_000
REPLICATIONS = 10, 200
LONGEST_WARMUP = 365  # days


def fit_log(
    source: object,
    choices: Choices,
    settings: dict[str, object] | None,
    progress: Progress | None = None,
) -> Fit:
    """`settings` are those of the run that is compared with the log, or None for no run."""
    path = None if hasattr(source, "to_csv") else as_path(source)
    table = _table(source, path, choices)
    notes: list[Note] = []
    log = read_log(table, choices, notes)
    grid = make_grid(log, choices, notes)
    visits = log.visits
    present = np.unique(visits.station) if log.stations else ()
    at = {log.stations[index]: visits.where(visits.station == index) for index in present}
    at = dict(
        sorted(at.items(), key=lambda pair: float(np.mean(pair[1].arrival - pair[1].entered)))
    )
    if choices.servers is not None and len(at) != 1:
        raise InputError(
            f"{choices.spell('servers')} needs a log of one station. "
            "Edit the servers in the model instead."
        )
    sources = fit_sources(log, grid, choices, notes)
    stations = {name: fit_station(own, name, log, grid, choices, notes) for name, own in at.items()}
    notes += map(Note, _remarks(log, table, choices))
    classes = [log.classes[index] for index in np.unique(visits.job_class)] if log.classes else []
    priorities = fit_priorities(at.values(), log.classes)
    fit = Fit(
        log=path.name if path else table.text.name,
        path=path.absolute() if path else None,
        options=choices.options() if path else None,
        columns=log.columns,
        rows=log.rows,
        left_out=log.left_out,
        outcomes=log.outcomes,
        time_unit=log.unit,
        period=grid.period,
        sources=sources,
        stations=stations,
        priorities={name: level for name, level in priorities.items() if name in classes},
        notes=notes,
        stored_model=ModelCopy(None),  # it is written from the rest
    )
    replications = np.clip(round(VISITS_SIMULATED * grid.periods / len(visits), -1), *REPLICATIONS)
    text = model_text(fit, classes, _warmup(log, grid), int(replications))
    fit = replace(fit, text=text, stored_model=ModelCopy(from_text(text)))
    validate(fit.model)
    if settings is not None:
        compare(fit, log, at, grid, settings, progress)
    return fit


def _table(source: object, path: Path | None, choices: Choices) -> DataTable:
    if path is None:
        return frame_as_table(source, choices.reading, expected_names(choices))
    return read_table(path, choices.reading, expected_names(choices))


def _warmup(log: Log, grid: Grid) -> float:
    """Whole days, if the log has jobs in the system at midnight."""
    visits = log.visits
    if grid.day is None or not (visits.end // grid.day > visits.entered // grid.day).any():
        return 0.0
    stay = float(np.nanpercentile(visits.end - visits.entered, 99))
    return grid.day * min(max(math.ceil(3 * stay / grid.day), 1), LONGEST_WARMUP)


def _remarks(log: Log, table: DataTable, choices: Choices) -> Iterator[str]:
    visits, spell = log.visits, choices.spell
    if not log.stations:
        yield (
            "The log shows no service times, so the model has arrivals and no station. "
            "Add one in the file or, if the log has them, name their column with "
            f"{spell('duration')} or {spell('end')}."
        )
        return
    if len(visits) > 10 and np.mean(visits.service > np.ptp(visits.arrival)) > 0.5:
        yield (
            "Most services last longer than the whole log. "
            f"Check the columns, and the unit given by {spell('unit')}."
        )
    if {"start", "end", "duration"} <= set(log.columns) and visits.served.any():
        gaps = (visits.end - visits.start - visits.service)[visits.served]
        if abs(np.nansum(gaps)) > 0.05 * np.nansum(visits.service):
            yield (
                f"'{log.columns['duration']}' is taken as the service time, but it differs from "
                f"end minus start. If it is the whole stay, give {spell('duration', NO_COLUMN)}."
            )
    if len(log.stations) > 1 and "case" not in log.columns:
        yield (
            "With no case id, each station gets its own arrivals and no routing. "
            f"Name one with {spell('case')}."
        )
    transfers = visits.transfer[~np.isnan(visits.transfer)]
    if transfers.size and (service := float(np.nanmean(visits.service))):
        if (overlaps := float(np.mean(transfers < -0.05 * service))) > 0.01:
            yield (
                f"{overlaps:.0%} of later visits begin before the one before ends. "
                "The model has them in turn."
            )
        if (between := float(transfers.clip(0).mean())) > 0.05 * service:
            yield (
                f"Cases spend a mean of {plain(between, 3)} between one visit and the next, which "
                "the model leaves out. Add a station with servers: inf for it, and check that no "
                "id is used for two cases."
            )
    # Sojourn's own visit log says where each job went, and joins are the only nodes that have no
    # rows.
    targets = table.find("next") if "case" in log.columns else None
    if joins := targets and sorted(set(targets.distinct()[1]) - {"", EXIT, *log.stations}):
        yield (
            f"Jobs go on to {listing(joins)}, for which the log has no rows. "
            "Forks and joins are not fitted."
        )
