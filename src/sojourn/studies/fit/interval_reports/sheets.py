"""The sheets of the workbook for an interval report's fit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from sojourn.render.sheets import Quantity, Sheet
from sojourn.studies.fit.checking.tables import verdict_sheets
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.wording import interval_columns


def sheets(fit: Fit) -> Iterator[Sheet]:
    """The verdict, and then what the model holds."""
    assert fit.interval_report is not None
    yield from verdict_sheets(fit)
    when, starts = interval_columns(fit.period.labels)
    yield Sheet(
        "Intervals",
        "The calls to expect, their mean handle time, and any agents that the report has",
        ["team", *when, "calls", "handle time (s)", "agents"],
        (
            [queue.station, *start, Quantity(calls), Quantity(60 * (mean or queue.handle_time)), n]
            for queue in fit.interval_report.queues
            for start, calls, mean, n in zip_longest(
                starts, queue.calls, queue.handle_times, queue.agents
            )
            if start and calls
        ),
    )
    yield Sheet(
        "Columns",
        "What was made of each column of the report",
        ["header", "role", "read as"],
        ([own.header, own.role, own.remark] for own in fit.column_uses),
    )
