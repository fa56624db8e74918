"""The steps from a table to a fitted model."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sojourn.errors import listing
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.log import Log, read_log
from sojourn.formats.logs.roles import expected_names
from sojourn.formats.model_file import as_path
from sojourn.io.tables.table import DataTable, frame_as_table, read_table
from sojourn.model.keys import EXIT
from sojourn.model.planning.validation import validate
from sojourn.notes import Note
from sojourn.runner.execution.executor import Progress
from sojourn.studies.fit.checking.comparison import compare
from sojourn.studies.fit.pipeline import evidence_in, fit_model
from sojourn.studies.fit.record import Fit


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
    evidence = evidence_in(read_log(table, choices, notes), choices, notes)
    fit = fit_model(evidence, path.name if path else table.text.name)
    fit.notes += map(Note, _remarks(evidence.log, table, choices))
    if path:
        fit.path, fit.options = path.absolute(), choices.options()
    validate(fit.model)
    if settings is not None:
        compare(fit, evidence.log, evidence.at, evidence.grid, settings, progress)
    return fit


def _table(source: object, path: Path | None, choices: Choices) -> DataTable:
    if path is None:
        return frame_as_table(source, choices.reading, expected_names(choices))
    return read_table(path, choices.reading, expected_names(choices))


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
    # Sojourn's own visit log says where each job went, and joins are the only nodes that have no
    # rows.
    targets = table.find("next") if "case" in log.columns else None
    if joins := targets and sorted(set(targets.distinct()[1]) - {"", EXIT, *log.stations}):
        yield (
            f"Jobs go on to {listing(joins)}, for which the log has no rows. "
            "Forks and joins are not fitted."
        )
