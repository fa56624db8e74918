"""A first look at a log, for a user who is to confirm its columns."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, field, replace

import numpy as np

from sojourn.errors import InputError
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.interval_reports.columns import is_interval_report
from sojourn.formats.interval_reports.report import IntervalReport, read_report, report_columns
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.left_out import ColumnUse, LeftOut
from sojourn.formats.logs.log import read_rows, rows_and_roles
from sojourn.formats.logs.opening import open_table
from sojourn.io.tables.dates import EPOCH
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.questions import AmbiguityError, OpenQuestion
from sojourn.io.tables.table import DataColumn
from sojourn.notes import Note


@dataclass
class LogPreview:
    """As much as could be read. With no `questions` and no `problem`, the log can be fitted."""

    headers: list[str] = field(default_factory=list)
    first_rows: list[list[str]] = field(default_factory=list)
    rows: int = 0
    is_interval_report: bool = False
    report: IntervalReport | None = None  # once it can be read
    has_only_arrivals: bool = False  # so that its model would have no station
    dates: tuple[datetime.date, datetime.date] | None = None  # the first and last that are used
    columns: list[ColumnUse] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    questions: list[OpenQuestion] = field(default_factory=list)
    problem: str | None = None  # a refusal that no choice of options is sure to cure


def _span(days: Floats) -> tuple[datetime.date, datetime.date]:
    first, last = (EPOCH + datetime.timedelta(int(own)) for own in (np.min(days), np.max(days)))
    return first, last


def preview(
    source: object, choices: Choices, rows: int = 10, asked: ReportChoices | None = None
) -> LogPreview:
    """Reads a `Path` or a frame as `fit` would, but fits nothing and raises no `InputError`."""
    found, refusals, roles = LogPreview(), [], None
    try:
        table = open_table(source, choices)
        columns = [DataColumn(table, place) for place in range(len(table.headers))]
        found.headers, found.rows = table.headers, len(table)
        found.first_rows = [
            [column.shown(row) for column in columns] for row in range(min(rows, len(table)))
        ]
        found.is_interval_report = is_interval_report(table, asked := asked or ReportChoices())
        if found.is_interval_report:
            found.columns = report_columns(table, choices, asked)  # even if the rest is refused
            found.report = report = read_report(table, choices, asked, found.notes)
            found.columns, found.left_out = report.uses, report.left_out
            found.dates = _span(report.days) if report.calendar == "dates" else None
        else:
            choices = replace(choices, opening=asked.opening())
            visit_rows, roles, count = rows_and_roles(table, choices, found.notes)
            log = read_rows(visit_rows, roles, count, found.notes)
            found.left_out, found.has_only_arrivals = log.left_out, not log.stations
            if log.first_day is not None and log.day is not None:
                found.dates = _span(log.first_day + log.visits.entered // log.day)
    except InputError as refusal:
        refusals = roles.questions if roles and refusal in roles.questions else [refusal]
    found.columns = roles.uses() if roles else found.columns
    found.questions = [each.question for each in refusals if isinstance(each, AmbiguityError)]
    problems = (str(each) for each in refusals if not isinstance(each, AmbiguityError))
    found.problem = next(problems, None)
    return found
