"""A table's rows as visits to stations, with an account of every row that is left out."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import pandas
from numpy.typing import ArrayLike

from sojourn import limits
from sojourn.errors import InputError, listing, shorten
from sojourn.formats.logs import filters
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.labels import (
    BLANK,
    CUT_SHORT,
    Codes,
    Labels,
    VisitOutcome,
    read_labels,
    read_outcomes,
)
from sojourn.formats.logs.left_out import ColumnUse, LeftOut
from sojourn.formats.logs.opening import as_visit_rows
from sojourn.formats.logs.roles import TIMED, find_roles
from sojourn.formats.logs.timing import Timing, read_timing
from sojourn.formats.logs.visits import Visits, read_visits
from sojourn.formats.output_kinds import VISIT_COLUMNS
from sojourn.io.tables import totals
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.table import DataColumn, DataTable, Flags
from sojourn.io.tables.times import DAY, is_blank
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.notes import Note

MOST_UNKNOWN_OUTCOMES = 0.05
CLOSED_BELOW = 0.03  # of a usual day's rows
ONLY_STATION = "Service"
NO_CLASS = "(none)"


@dataclass(frozen=True)
class Log:
    """The visits that can be fitted, the names behind their codes, and what was left out."""

    visits: Visits
    columns: dict[str, str]
    stations: list[str]  # none in a log of arrivals alone
    classes: list[str]
    unit: str | None
    first_day: float | None
    rows: int
    left_out: list[LeftOut]
    outcomes: dict[str, int]
    servers: list[str] = field(default_factory=list)  # the names behind `visits.server`
    resolution: float = 0.0  # the step of the log's clock, or 0 if it shows none
    # Which of arrival, queued, start, end, wait and service the log gives or implies.
    observed: frozenset[str] = frozenset()
    attributes: dict[str, str] = field(default_factory=dict)  # each one's header, by its name
    uses: list[ColumnUse] = field(default_factory=list)  # one for each of the table's columns
    # The days that were watched, with or without arrivals, if only some were taken.
    calendar: Codes | None = None

    @property
    def day(self) -> float | None:
        """The length of a day, if the log has a unit."""
        return None if self.unit is None else DAY / SECONDS_IN[self.unit]

    def case_days(self) -> Codes:
        """For each visit, the day on which its case arrived. Day 0 starts at time 0."""
        assert self.day is not None
        return np.floor(self.visits.entered / self.day).astype(np.intp)

    def take_days(self, days: ArrayLike, onto: ArrayLike | None = None) -> Log:
        """The whole cases that arrived on these days, each moved to its day in `onto`.

        Without `onto`, a day stays where it is, and each repeat of it goes a whole number of weeks
        past the log's end. Repeated cases get numbers of their own.
        """
        assert self.day is not None
        days, own = np.asarray(days, dtype=np.intp), self.case_days()
        if onto is None:
            last = np.nanmax(np.fmax(self.visits.end, self.visits.arrival)) // self.day
            weeks = (max(last, days.max()) - min(own.min(), days.min())) // 7 + 1
            onto = days + 7 * weeks * pandas.Series(days).groupby(days).cumcount().to_numpy()
        onto = np.asarray(onto, dtype=np.intp)
        order = np.argsort(own, kind="stable")
        firsts, ends = (np.searchsorted(own[order], days, side) for side in ("left", "right"))
        copy = np.repeat(np.arange(len(days)), ends - firsts)
        rows = np.concatenate([order[first:end] for first, end in zip(firsts, ends, strict=True)])
        by = (onto - days)[copy] * self.day
        in_time = np.argsort(self.visits.arrival[rows] + by, kind="stable")
        visits = self.visits.where(rows[in_time]).moved(by[in_time])
        cases = pandas.factorize(visits.case * len(days) + copy[in_time])[0]
        return replace(self, visits=replace(visits, case=cases), calendar=np.unique(onto))


@dataclass
class _RowFilter:
    """Each row is counted under the first reason that it meets."""

    table: DataTable
    kept: Flags
    whole: Flags  # kept, with all its times usable
    left_out: list[LeftOut] = field(default_factory=list)

    def leave(self, rows: Flags, reason: str, still_arrives: bool = False) -> None:
        if count := int(np.count_nonzero(hit := rows & self.whole)):
            line = self.table.text.line_of(int(self.table.frame.index[int(hit.argmax())]))
            self.left_out.append(LeftOut(reason, count, line, still_arrives))
            self.whole = self.whole & ~hit
            self.kept = self.kept if still_arrives else self.kept & ~hit
        if not self.whole.any():
            reasons = listing(f"{entry.reason} ({entry.rows:,})" for entry in self.left_out)
            raise InputError(f"no row of '{self.table.text.name}' is left to fit: {reasons}.")


def read_log(table: DataTable, choices: Choices, notes: list[Note]) -> Log:
    """Finds the columns, and sifts the rows. What it has to assume is added to `notes`."""
    reshaped = as_visit_rows(table, choices, notes)
    rows_in_file, table = len(table), reshaped.table
    choices = replace(choices, columns={**choices.columns, **reshaped.columns})
    roles = find_roles(table, choices)
    timing = read_timing(roles, choices, notes)
    count = len(table)
    row_filter = _RowFilter(table, np.ones(count, dtype=bool), np.ones(count, dtype=bool))
    row_filter.leave(
        np.arange(count) >= count - _count_totals(table, roles, timing), "a row of totals"
    )
    for condition in choices.where:
        row_filter.leave(~filters.rows_where(table, condition, choices), f"not where {condition}")
    row_filter.leave(np.isnan(timing.arrival), "no readable arrival time")
    row_filter.leave(_strays(timing, row_filter.kept), "dated years away from the other rows")
    labels = _read_names(roles, choices)
    if "case" in roles or "server" in roles:
        row_filter.leave(_repeats(table, timing.arrival), "the same as an earlier row")
    if "station" not in roles and "case" not in choices.columns:
        # At a single station, an id that comes again is more likely a new job.
        roles.pop("case", None)
    if "station" in roles:
        row_filter.leave(labels["station"].codes == BLANK, "no station")
    if table.headers == [*VISIT_COLUMNS, "setup"]:
        notes.append(Note("Set-up times are not fitted. Add setup to the model yourself."))
    outcome = _outcomes(roles, labels, timing, row_filter, choices, notes)
    visits = read_visits(roles, labels, timing, outcome, row_filter.kept, notes)
    if choices.days:
        if timing.first_day is None or timing.unit is None:
            raise InputError(
                "the log has no dates to choose from. "
                f"Name their column with {choices.spell('date')}."
            )
        days = timing.first_day + np.nan_to_num(visits.entered) // (DAY / SECONDS_IN[timing.unit])
        row_filter.leave(~filters.on_days(days, choices), "not on the chosen days")
    row_filter.leave(
        _on_closed_days(timing, visits.entered, row_filter.kept),
        "on a day with almost no other rows",
    )
    for reason, rows in _unusable_times(visits, timing, row_filter.kept):
        row_filter.leave(rows, reason, still_arrives=True)
    for times in (visits.start, visits.end, visits.wait, visits.service, visits.busy_until):
        times[~row_filter.whole] = np.nan
    kept = np.flatnonzero(row_filter.kept)
    visits = visits.where(kept[np.argsort(visits.arrival[kept], kind="stable")])
    stations = labels["station"].names if "station" in labels else [ONLY_STATION]
    return Log(
        visits,
        {role: column.name for role, column in roles.items()},
        [
            f"{name} station" if name in (EXIT, SYSTEM) else name
            for name in stations
            if timing.service is not None
        ],
        [*labels["class"].names, NO_CLASS] if "class" in labels else [],
        timing.unit,
        timing.first_day,
        rows_in_file,
        [*reshaped.left_out, *row_filter.left_out],
        labels["outcome"].counts() if "outcome" in labels else {},
        servers=labels["server"].names if "server" in labels else [],
        resolution=_resolution(visits.arrival, timing.unit),
        observed=_observed(roles, timing) - reshaped.assumed,
    )


def _observed(roles: dict[str, DataColumn], timing: Timing) -> frozenset[str]:
    has = {
        "arrival": "arrival" in roles or "wait" in roles,
        "start": timing.start is not None or timing.wait is not None,
        "end": timing.end is not None or (timing.service is not None and timing.wait is not None),
        "wait": timing.wait is not None,
        "service": timing.service is not None,
    }
    return frozenset(name for name, is_known in has.items() if is_known)


def _resolution(times: Floats, unit: str | None) -> float:
    sample = times[:: max(len(times) // 2000, 1)] * SECONDS_IN[unit or "s"]
    for step in (DAY, 3600, 1800, 900, 600, 300, 60, 1, 0.1, 0.01, 0.001):
        if (np.abs(sample / step - np.round(sample / step)) < 1e-4).all():
            return step / SECONDS_IN[unit or "s"]
    return 0.0


def _unusable_times(visits: Visits, timing: Timing, kept: Flags) -> list[tuple[str, Flags]]:
    """The rows that did arrive, but whose other times can't be right, by reason."""
    served, gave_up, wait, service = visits.served, visits.abandoned, visits.wait, visits.service
    return [
        ("starts before it arrives", served & (wait < 0)),
        ("ends before it starts", served & (service < 0)),
        ("no readable service time", served & np.isnan(service) & (timing.service is not None)),
        ("a service time far beyond all the others", _far_too_long(service, kept)),
        ("no readable wait", served & np.isnan(wait) & (timing.wait is not None)),
        ("gave up, with no wait", gave_up & ~(wait >= 0) & bool((wait[gave_up] >= 0).any())),
    ]


def _count_totals(table: DataTable, roles: dict[str, DataColumn], timing: Timing) -> int:
    """How many rows at the end are totals. One that could as well be a job is left to the user."""
    used = [column for role, column in roles.items() if role in TIMED]
    if table.reading.last_row is None and not totals.has_total_label(table):
        if totals.summed_column(table, used) is None:
            return 0
        if not np.isnan(timing.arrival[-1]):
            raise totals.total_refusal(table, used)
    return 0 if table.reading.last_row == "keep" else totals.count_skipped(table, used)


def _strays(timing: Timing, kept: Flags) -> Flags:
    """Placeholders such as 1900-01-01, each of which would count as one more day of the log."""
    if timing.first_day is None or timing.unit is None:
        return np.zeros(len(kept), dtype=bool)
    low, high = np.percentile(timing.arrival[kept], [10, 90], method="nearest")
    reach = max(10 * (high - low), 730 * DAY / SECONDS_IN[timing.unit])
    return np.asarray((timing.arrival < low - reach) | (timing.arrival > high + reach))


def _on_closed_days(timing: Timing, entered: Floats, kept: Flags) -> Flags:
    """A test call on a Sunday, or a mistyped date, would add a day and lower every rate."""
    rows = np.zeros(len(kept), dtype=bool)
    if timing.first_day is None or timing.unit is None:
        return rows
    days = entered[kept] / (DAY / SECONDS_IN[timing.unit])
    if np.ptp(days) > 1:
        numbers = np.floor(days - np.floor(days.min())).astype(np.intp)
        volumes = np.bincount(numbers)[numbers]
        rows[kept] = volumes < CLOSED_BELOW * np.median(volumes)
    return rows


def _far_too_long(service: Floats, kept: Flags) -> Flags:
    """An end that was recorded a day late, say.

    It counts only where it alone would move the mean by a tenth.
    """
    known = service[kept & (service > 0)]
    if len(known) < 100:
        return np.zeros(len(kept), dtype=bool)
    return np.asarray(
        service > max(30 * np.percentile(known, 99, method="lower"), 0.1 * known.sum())
    )


def _repeats(table: DataTable, arrival: Floats) -> Flags:
    repeats = pandas.Series(arrival).duplicated(keep=False).to_numpy(copy=True)
    repeats[repeats] = table.frame[repeats].duplicated().to_numpy()
    return repeats


def _read_names(roles: dict[str, DataColumn], choices: Choices) -> dict[str, Labels]:
    labels: dict[str, Labels] = {}
    most = {"station": limits.LOG_STATIONS, "class": limits.LOG_CLASSES}
    for role in (role for role in ("station", "class", "server", "outcome") if role in roles):
        found, header = read_labels(roles[role], role == "server"), roles[role].name
        if len(found.names) > most.get(role, len(found.names)):
            cause = (
                f"column '{header}' has {len(found.names):,} different names, and the limit for a "
                f"{role} is"
            )
            raise InputError(
                f"{cause} {most[role]}. "
                f"Name another column, or give {choices.spell(role, NO_COLUMN)}."
            )
        if found.names:
            labels[role] = found
        else:
            del roles[role]
    return labels


def _outcomes(
    roles: dict[str, DataColumn],
    labels: dict[str, Labels],
    timing: Timing,
    row_filter: _RowFilter,
    choices: Choices,
    notes: list[Note],
) -> Codes:
    spell = choices.spell
    if "outcome" not in labels:
        if choices.served or choices.abandoned:
            raise InputError(
                f"the log has no obvious column of outcomes. Name it with {spell('outcome')}."
            )
        if "outcome" not in choices.columns and (flags := row_filter.table.find("abandoned")):
            raise InputError(
                f"column '{flags.name}' seems to say who gave up. Name it with "
                f"{spell('outcome', flags.name)} and its values with {spell('served')} and "
                f"{spell('abandoned')}, or give {spell('outcome', NO_COLUMN)}."
            )
        outcome = np.full(len(timing.arrival), VisitOutcome.SERVED.value)
        if timing.start is not None and timing.end is not None:
            gave_up = np.isnan(timing.start) & ~np.isnan(timing.end) & row_filter.kept
            if gave_up.any():
                gave_up[gave_up] = is_blank(
                    DataColumn(row_filter.table.where(gave_up), roles["start"].place)
                )
            outcome[gave_up] = VisitOutcome.ABANDONED
            if gave_up.any():
                notes.append(
                    Note(
                        f"{gave_up.sum():,} rows have an end but no start, and are taken to have "
                        "given up."
                    )
                )
        return outcome
    outcome, (codes, names) = read_outcomes(labels["outcome"], choices), labels["outcome"]
    places = [place for place, name in enumerate(names) if folded(name) in map(folded, CUT_SHORT)]
    is_cut_short = row_filter.kept & (outcome == VisitOutcome.UNFINISHED) & np.isin(codes, places)
    if is_cut_short.any():
        notes.append(
            Note(
                f"{is_cut_short.sum():,} visits timed out or were interrupted. They count only as "
                "arrivals, so the fitted service times may be too short. Add the timeout or "
                "on_interrupt to the model yourself."
            )
        )
    unknown = row_filter.kept & (outcome == BLANK)
    strange = Labels(codes[unknown], names).counts()
    if (
        unknown.sum() > MOST_UNKNOWN_OUTCOMES * row_filter.kept.sum()
        and strange
        and not (choices.served and choices.abandoned)
    ):
        header, word = roles["outcome"].name, next(iter(strange))
        raise InputError(
            f"column '{header}' has outcomes whose meaning is not obvious: "
            f"{listing(map(shorten, strange))}. Say what they mean with {spell('served')} and "
            f"{spell('abandoned')}, leave them out with {spell('where', f'{header}!={word}')}, or "
            f"ignore the column with {spell('outcome', NO_COLUMN)}."
        )
    for name in list(strange)[:5]:
        row_filter.leave(
            codes == names.index(name),
            f"the outcome '{shorten(name)}' is neither served nor abandoned",
        )
    row_filter.leave(unknown, "the outcome is blank or unknown")
    return outcome
