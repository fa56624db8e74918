"""What `staff` does when it is given an interval report, or a forecast, in place of a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sojourn import limits
from sojourn.errors import InputError
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.opening import open_table
from sojourn.formats.model_file import as_path
from sojourn.io.tables.options import Reading
from sojourn.notes import Note
from sojourn.studies.decisions.request import one_or_several
from sojourn.studies.fit.fitting import marked
from sojourn.studies.fit.interval_reports.fitting import fit_report, is_report
from sojourn.studies.fit.record import Fit
from sojourn.studies.staff.request import READING_A_REPORT


def _is_workbook(table: object) -> bool:
    return isinstance(table, str | Path) and Path(table).suffix.lower()[:4] in (".xls", ".ods")


def for_shift_table(reading: Reading, shift_table: object) -> Reading:
    """Beside a report, the sheet that is named is the shift table's only if that has sheets."""
    if shift_table is None:
        return Reading()
    return reading if _is_workbook(shift_table) else replace(reading, sheet=None)


def fitted(source: Any, keywords: Mapping[str, Any], reading: Reading, shift_table: object) -> Fit:
    """The model of a path or a pandas frame. `keywords` are those of `staff`."""
    own = {option.name: keywords.get(option.name) for option in READING_A_REPORT}
    own |= {"decimal": reading.decimal, "encoding": reading.encoding}
    own["sheet"] = None if _is_workbook(shift_table) else reading.sheet
    choices, asked = Choices.of(own, reading.as_flags), ReportChoices.of(own)
    path = None if hasattr(source, "to_csv") else as_path(source)
    table = open_table(source if path is None else path, choices)
    if not is_report(table, choices, ReportChoices(asked.kind, asked.columns)):
        raise InputError(
            f"'{table.text.name}' is not read as an interval report. For a log of visits, staff "
            "the model that fit makes of it. "
            f"For a report, give {choices.spell('kind', 'history')}."
        )
    fit = fit_report(table, path, choices, asked, {"seed": 1})
    marked(fit)
    assert fit.interval_report is not None
    needs = [*one_or_several(keywords.get("require")), *one_or_several(keywords.get("overall"))]
    if fit.interval_report.target_wait is None and any("service_level" in str(n) for n in needs):
        raise InputError(
            "a service level needs the time within which a call is to be answered. "
            f"Give it, as in {choices.spell('target_wait', '20s')}."
        )
    if keywords.get("every") is None and len(fit.period.labels) > limits.STAFFED_INTERVALS:
        raise InputError(
            f"'{table.text.name}' has {len(fit.period.labels):,} intervals, and at most "
            f"{limits.STAFFED_INTERVALS:,} can be staffed. Take a week at a time, as in "
            f"{choices.spell('days', '2025-03-03..2025-03-09')}."
        )
    return fit


def notes_on(fit: Fit) -> Iterator[Note]:
    """All that a reader of the plan must know about the model behind it."""
    assert fit.interval_report is not None
    is_doubtful = fit.verdict.outcome == "unfit"
    yield Note(
        " ".join([f"The model is from {fit.log}.", fit.verdict.headline, *fit.verdict.lacks()]),
        "warning" if is_doubtful else "method",
    )
    columns = ", ".join(f"{role} = {header}" for role, header in fit.columns.items())
    yield Note(f"Its columns: {columns}.", "method")
    for own in fit.left_out:
        yield Note(f"Rows left out as {own.reason}: {own.rows:,}.", "method")
    yield Note(" ".join(fit.interval_report.findings), "method")
    yield from (Note(f"Assumed: {own}", "remark") for own in fit.interval_report.assumed)
    yield from fit.notes
