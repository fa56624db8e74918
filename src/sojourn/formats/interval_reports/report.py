"""An interval report as figures by queue, day and interval."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pandas

from sojourn import limits
from sojourn.errors import InputError, listing
from sojourn.formats.interval_reports.cells import by_cell, counts_in, says_total, texts_of
from sojourn.formats.interval_reports.choices import QUEUES, ReportChoices
from sojourn.formats.interval_reports.columns import Roles, report_roles
from sojourn.formats.interval_reports.figures import RowFigures, Weighted
from sojourn.formats.interval_reports.grids import as_rows, is_grid
from sojourn.formats.interval_reports.headers import ReportHeader, threshold_in
from sojourn.formats.interval_reports.rows import (
    Calendar,
    KeptRows,
    queue_names,
    row_times,
    told_apart,
)
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.filters import on_days, rows_where
from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.left_out import ColumnUse, LeftOut
from sojourn.formats.logs.roles import ignored_places
from sojourn.io.tables.dates import EPOCH, EPOCH_WEEKDAY
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn, DataTable
from sojourn.io.tables.times import DAY
from sojourn.notes import Note

SMALL_HOURS = 4 * 3600  # clocks go back before this
MOST_CELLS = 20_000_000  # queues times days times intervals
_OUTCOMES = {"answered", "handled", "abandoned"}


@dataclass(frozen=True)
class QueueFigures:
    """Each array is by day and interval. `calls` is NaN where the report has no row."""

    calls: Floats
    # Any of handle, wait and abandon_time in seconds, abandon_fraction, service_level and agents.
    means: dict[str, Weighted]

    @property
    def shows_patience(self) -> bool:
        """That takes both the waits and those who hung up."""
        return {"wait", "abandon_fraction"} <= self.means.keys()


@dataclass(frozen=True)
class IntervalReport:
    """A whole table, read. Times are in seconds."""

    queues: dict[str, QueueFigures]  # one, with an empty name, unless they are separate
    pooled: list[str]  # the queues that were added up, if they are shared
    days: Floats  # since 1970: every one from the first to the last, but for those filtered out
    calendar: Calendar
    every: float
    offset: float  # from midnight to the first interval of a day
    is_forecast: bool
    basis: str  # why it is taken for a forecast, if the user didn't say
    threshold: float | None  # of its service level, if the header says
    rows: int
    left_out: list[LeftOut]
    uses: list[ColumnUse]

    @property
    def weekdays(self) -> Floats:
        """Of each day, with Monday as 0."""
        return (self.days + EPOCH_WEEKDAY) % 7

    @property
    def has_outcomes(self) -> bool:
        """Whether it counts what became of calls, as only a history can."""
        return any(own.role in _OUTCOMES for own in self.uses)


def _columns_of(table: DataTable, asked: ReportChoices) -> tuple[DataTable, Roles]:
    table = as_rows(table) if is_grid(table) else table
    return table, report_roles(table, asked.columns)


def report_columns(table: DataTable, choices: Choices, asked: ReportChoices) -> list[ColumnUse]:
    """What each column would be taken for, by the headers and the first rows."""
    table, roles = _columns_of(_ignoring(table, choices), asked)
    by_place = {column.place: role for role, column in roles.items()}
    return [ColumnUse(own, by_place.get(place)) for place, own in enumerate(table.headers) if own]


def read_report(
    table: DataTable, choices: Choices, asked: ReportChoices, notes: list[Note]
) -> IntervalReport:
    """Of `choices` it takes the filters and the time zone."""
    table, roles = _columns_of(_ignoring(table, choices), asked)
    rows = KeptRows(table, roles)
    rows.drop_totals()
    times = row_times(rows, choices.timezone, notes)
    keys = pandas.DataFrame({"day": times.days, "slot": times.seconds // times.every})
    keys = _with_queues(rows, keys)
    for condition in choices.where:
        keys = _without(rows, keys, ~rows_where(rows.table, condition, choices), f"not {condition}")
    if opening := asked.opening():
        into = (times.seconds[keys.index] - opening[0]) % DAY
        keys = _without(rows, keys, into >= opening[1], "outside the hours")
    days = np.arange(keys["day"].min(), keys["day"].max() + 1)
    if choices.days:
        if times.calendar == "none":
            raise InputError(f"the report has no dates to choose by {choices.spell('days')}.")
        is_chosen = on_days(keys["day"].to_numpy(), choices)
        keys = _without(rows, keys, ~is_chosen, "on other days")
        days = days[
            on_days(days, choices) & (days >= keys["day"].min()) & (days <= keys["day"].max())
        ]
    keys = _without_repeats(rows, keys, notes)
    figures = RowFigures(rows.roles, asked, notes)
    is_forecast, basis = _is_forecast(rows, asked, figures, times.calendar, days)
    names = _separate_queues(rows.table, keys, figures.calls, asked)
    shape = len(names), len(days), round(DAY / times.every)
    if len(days) > limits.LOG_DAYS or np.prod(shape) > MOST_CELLS:
        raise InputError(
            f"'{table.text.name}' runs over {len(days):,} days, which is too many. "
            f"Check its dates, or choose some with {choices.spell('days')}."
        )
    cells = np.searchsorted(days, keys["day"]) * shape[2] + keys["slot"].to_numpy(dtype=np.int64)
    is_shared = len(names) > 1 and asked.queues == "shared"
    if is_shared:
        figures.keep_agents_if_alike(cells, notes)
    members = {"": names} if is_shared or len(names) == 1 else {name: [name] for name in names}
    shares = 1 / keys.groupby(list(keys))["day"].transform("size").to_numpy()
    level = rows.roles.get("service_level")
    return IntervalReport(
        queues={
            name: _gathered(figures, shares * keys["queue"].isin(own).to_numpy(), cells, shape[1:])
            for name, own in members.items()
        },
        pooled=names * is_shared,
        days=days,
        calendar=times.calendar,
        every=times.every,
        offset=float(times.seconds[0] % times.every),
        is_forecast=is_forecast,
        basis=basis,
        threshold=threshold_in(level.name) if level else None,
        rows=len(table),
        left_out=rows.left_out,
        uses=list(_uses(table, roles, figures)),
    )


def _ignoring(table: DataTable, choices: Choices) -> DataTable:
    """A column with no cells gets no role."""
    frame = table.frame.copy(deep=False)
    for place in ignored_places(table, choices):
        frame[place] = np.nan
    return replace(table, frame=frame)


def _without(rows: KeptRows, keys: pandas.DataFrame, gone: object, why: str) -> pandas.DataFrame:
    flags = np.asarray(gone, dtype=bool)
    rows.drop(flags, why)
    return keys[~flags]


def _with_queues(rows: KeptRows, keys: pandas.DataFrame) -> pandas.DataFrame:
    """Adds each row's queue, which may take several columns to name."""
    if column := rows.roles.get("queue"):
        keys = _without_sums(rows, keys, column.place)
        rows.fill_down("queue")
    keys = keys.assign(queue=queue_names(rows))
    for place in [column.place for column in told_apart(rows, keys)]:
        keys = _without_sums(rows, keys, place)
        pairs = zip(keys["queue"], texts_of(DataColumn(rows.table, place)), strict=True)
        keys = keys.assign(queue=[" ".join(filter(None, pair)) for pair in pairs])
    return keys


def _without_sums(rows: KeptRows, keys: pandas.DataFrame, place: int) -> pandas.DataFrame:
    """Leaves out rows with a blank or a "Total" in this column, if the others add up to them."""
    labels = by_cell(DataColumn(rows.table, place), lambda text: not text or says_total(text))
    is_sum, calls = labels > 0, np.nan_to_num(counts_in(rows.counts))
    if is_sum.all() or not is_sum.any():
        return keys
    signed = pandas.Series(np.where(is_sum, calls, -calls), keys.index)
    misses = signed.groupby([keys["day"], keys["slot"]]).sum().abs().sum()
    return _without(rows, keys, is_sum & (misses <= 0.01 * calls[is_sum].sum()), "totals")


def _without_repeats(rows: KeptRows, keys: pandas.DataFrame, notes: list[Note]) -> pandas.DataFrame:
    """An interval is its own id, so exports that overlap can be joined."""
    is_copy = rows.table.frame.duplicated().to_numpy() & keys.duplicated().to_numpy()
    keys = _without(rows, keys, is_copy, "copies of earlier rows")
    if (is_again := keys.duplicated().to_numpy()).any():
        stamps, again = rows.stamps(False), keys[is_again]
        is_sunday = (keys["day"].to_numpy() + EPOCH_WEEKDAY) % 7 == 6
        is_clock_change = is_sunday & (stamps.seconds <= SMALL_HOURS) | (stamps.offsets is not None)
        is_clock_change &= again["day"].nunique() <= 1 + np.ptp(keys["day"]) // 360
        is_clock_change &= keys["slot"].to_numpy() <= keys["slot"].max() // 4 + 4
        for row in np.flatnonzero(is_again & ~is_clock_change)[:1]:
            raise stamps.column.refusal(
                row,
                "comes twice on one day, with different figures. Remove one row or, if they are "
                "for different queues, name their column as the queue.",
            )
        notes.append(
            Note("The hour that came twice as the clocks went back is averaged.", "method")
        )
    return keys


def _is_forecast(
    rows: KeptRows, asked: ReportChoices, figures: RowFigures, calendar: Calendar, days: Floats
) -> tuple[bool, str]:
    if asked.kind:
        return asked.kind == "forecast", ""
    qualifiers = ReportHeader.of(rows.counts.name).qualifiers
    if "forecast" in qualifiers:
        return True, f"its column is called '{rows.counts.name}'"
    if "actual" in qualifiers or rows.roles.keys() & _OUTCOMES:
        return False, ""
    if re.search(r"(?i)forecast|fcst", PurePath(rows.table.text.name).name):
        return True, "of its name"
    if np.nansum(figures.calls % 1):
        return True, "its calls are not whole numbers"
    if calendar == "weekdays" and np.ptp(days) < 7:
        return True, "it has each weekday once, with no dates"
    if calendar == "dates" and days[-1] > (datetime.date.today() - EPOCH).days + 1:
        # It is asked, since to go by the date would give the same command another plan next month.
        kinds, spell = ("forecast", "history"), rows.table.reading.spell
        text = (
            f"'{rows.table.text.name}' has dates that are still to come. To plan each day as it "
            f"stands, give {spell('kind', kinds[0])}. "
            f"For a usual day, give {spell('kind', kinds[1])}."
        )
        raise asking(text, [], *({"kind": kind} for kind in kinds))
    return False, ""


def _separate_queues(
    table: DataTable, keys: pandas.DataFrame, calls: Floats, asked: ReportChoices
) -> list[str]:
    """Those with calls. One team needs far fewer agents than a team for each, so the user says."""
    names: list[str] = keys["queue"][calls > 0].unique().tolist()
    spell = table.reading.spell
    if not names:
        raise InputError(f"'{table.text.name}' has no calls.")
    if names[1:] and asked.queues is None:
        text = (
            f"'{table.text.name}' has the queues {listing(name or '(blank)' for name in names)}. "
            f"Give {spell('queues', 'shared')} if one team answers them all, or "
            f"{spell('queues', 'separate')} if each has its own. {spell('where')} keeps only some."
        )
        raise asking(text, [], *({"queues": each} for each in QUEUES))
    if asked.queues == "separate" and len(names) > limits.LOG_STATIONS:
        raise InputError(
            f"'{table.text.name}' has more than the limit of {limits.LOG_STATIONS} queues. "
            f"Keep some with {spell('where')}."
        )
    return names


def _gathered(
    figures: RowFigures, shares: Floats, cells: Codes, shape: tuple[int, ...]
) -> QueueFigures:
    """Adds up the rows, each of which counts for its share."""

    def summed(values: Floats) -> Floats:
        weights = np.nan_to_num(values) * shares
        return np.bincount(cells, weights, shape[0] * shape[1]).astype(np.float64).reshape(shape)

    has_row = summed(np.isfinite(figures.calls).astype(np.float64)) > 0
    means = {
        name: Weighted(summed(own.total), summed(own.weight)) for name, own in figures.means.items()
    }
    known = {name: own for name, own in means.items() if own.weight.any()}
    return QueueFigures(np.where(has_row, summed(figures.calls), np.nan), known)


def _uses(table: DataTable, roles: Roles, figures: RowFigures) -> Iterator[ColumnUse]:
    by_place = {column.place: role for role, column in roles.items()}
    for place, header in enumerate(table.headers):
        role = by_place.get(place)
        if lengths := figures.lengths.get((role or "").removeprefix("total_")):
            role = "total_" * lengths.is_total + str(role).removeprefix("total_")
            unit = lengths.unit if lengths.is_plain else None
            yield ColumnUse(header, role, unit, lengths.in_words * lengths.is_inferred)
        elif header or role:
            yield ColumnUse(header, None if role in figures.unused else role)
