"""The steps from a table to a fitted model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sojourn.errors import OverloadedError, listing
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import Log, read_log
from sojourn.formats.logs.opening import open_table
from sojourn.formats.model_file import as_path, from_text
from sojourn.io.tables.table import DataTable
from sojourn.model.keys import EXIT
from sojourn.notes import Note
from sojourn.runner.execution.executor import Progress
from sojourn.runner.interruption import on_interrupt
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.fit.checking.comparison import check
from sojourn.studies.fit.demand.periods import as_cohort, drains_later
from sojourn.studies.fit.interval_reports.fitting import fit_report, is_report
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.pipeline import evidence_in, fit_model
from sojourn.studies.fit.record import Fit, verdict_comment
from sojourn.studies.fit.target_wait import give_target_wait
from sojourn.studies.fit.writer import key_for


def fit_log(
    source: object,
    choices: Choices,
    settings: dict[str, object] | None,
    progress: Progress | None = None,
    asked: ReportChoices | None = None,
) -> Fit:
    """`settings` are those of the run that is compared with the log, or None for no run."""
    path = None if hasattr(source, "to_csv") else as_path(source)
    table = open_table(path or source, choices)
    if is_report(table, choices, asked := asked or ReportChoices()):
        with on_interrupt(lambda: None):
            fit = fit_report(table, path, choices, asked, settings)
        marked(fit)
        return fit
    notes: list[Note] = []
    choices = replace(choices, opening=asked.opening())
    evidence = evidence_in(read_log(table, choices, notes), choices, notes)

    def tested(evidence: Evidence) -> Fit:
        fit = fit_model(evidence, path.name if path else table.text.name)
        fit.notes += map(Note, _remarks(evidence.log, table, choices))
        if path:
            fit.path, fit.log_file = path.absolute(), str(path)
            fit.options = choices.options() | asked.options()
        with on_interrupt(lambda: None):  # half a test is no verdict
            check(fit, evidence, settings, progress)
        give_target_wait(fit, asked.target_wait)
        marked(fit)
        return fit

    try:
        return tested(replace(evidence, notes=[*notes]))
    except OverloadedError:
        if not drains_later(evidence.log):
            raise
    # The staff could not do this again and again, and they did not have to.
    return tested(replace(evidence, grid=as_cohort(evidence.grid, evidence.log, notes)))


def marked(fit: Fit) -> None:
    """Puts the verdict in the model's text. A failure goes in its name, which every study shows."""
    text, failed = fit.text, fit.verdict.outcome == "unfit"
    if failed and (name := fit.stored_model.text("name")):
        fit.name = f"{name} (not fit to plan with)"
        text = text.replace(f"\nname: {key_for(name)}\n", f"\nname: {key_for(fit.name)}\n", 1)
        fit.stored_model = ModelCopy(from_text(text))
    fit.text = verdict_comment(fit.verdict) + text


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
    # Sojourn's own visit log says where each job went, and joins are the only nodes that have no
    # rows.
    targets = table.find("next") if "case" in log.columns else None
    if joins := targets and sorted(set(targets.distinct()[1]) - {"", EXIT, *log.stations}):
        yield (
            f"Jobs go on to {listing(joins)}, for which the log has no rows. "
            "Forks and joins are not fitted."
        )
