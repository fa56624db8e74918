"""A table's rows as visits to stations, with an account of every row that is left out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas
from numpy.typing import ArrayLike

from sojourn import limits
from sojourn.errors import InputError, listing
from sojourn.formats.logs import filters, sifting
from sojourn.formats.logs.bad_times import bad_times
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.columns.casting import Roles, quoted
from sojourn.formats.logs.columns.lines import require_one_line
from sojourn.formats.logs.labels import (
    BLANK,
    Codes,
    Labels,
    is_own_log,
    read_labels,
    read_priorities,
)
from sojourn.formats.logs.left_out import ColumnUse, LeftOut
from sojourn.formats.logs.opening import VisitRows, as_visit_rows
from sojourn.formats.logs.outcomes import count_outcomes, read_outcomes
from sojourn.formats.logs.roles import find_roles
from sojourn.formats.logs.sifting import RowSieve
from sojourn.formats.logs.steps import unfolded
from sojourn.formats.logs.timing import Timing, read_timing
from sojourn.formats.logs.visits import Visits, linked, read_visits, ready_when_last_ends
from sojourn.io.tables.numbers import read_numbers
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataTable, Flags
from sojourn.io.tables.times import DAY
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.notes import Note

ONLY_STATION = "Service"
NO_CLASS = "(none)"  # and the station of a row that has none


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
    priority_names: dict[float, str] = field(default_factory=dict)  # behind `visits.priority`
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


def read_log(table: DataTable, choices: Choices, notes: list[Note]) -> Log:
    """Finds the columns, and sifts the rows. What it has to assume is added to `notes`."""
    return read_rows(*rows_and_roles(table, choices, notes), notes)


def rows_and_roles(
    table: DataTable, choices: Choices, notes: list[Note]
) -> tuple[VisitRows, Roles, int]:
    """A table with a row for each visit, its columns' roles, and the rows to account for."""
    if steps := unfolded(table, choices, notes):
        return VisitRows(steps.table), find_roles(*steps), len(steps.table)
    rows = as_visit_rows(table, choices, notes)
    choices = replace(choices, columns={**choices.columns, **rows.columns})
    return rows, find_roles(rows.table, choices), len(table)


def read_rows(rows: VisitRows, roles: Roles, rows_in_file: int, notes: list[Note]) -> Log:
    """The second half of `read_log`. It raises the first question that the roles left open."""
    for question in roles.questions:
        raise question
    timing = read_timing(roles, notes)
    cases, everything = sifting.case_numbers(roles), np.ones(len(roles.table), dtype=bool)
    sieve = RowSieve(roles.table, everything, everything)
    sieve.leave(sifting.rows_of_totals(roles, timing), "a row of totals")
    _choose(roles, timing, cases, sieve)
    sieve.leave(
        np.isnan(timing.arrival) & timing.is_placeholder, "dated years away from the other rows"
    )
    sieve.leave(np.isnan(timing.arrival), "no readable time")
    labels = _read_names(roles, sieve.kept, notes)
    sieve.leave(sifting.repeated_rows(roles, labels, timing, sieve.kept), "repeats another row")
    outcome_counts = count_outcomes(roles, labels, sieve.kept)
    visits = read_visits(labels, timing, read_outcomes(roles, labels, timing, sieve, notes), cases)
    priority, priority_names = (
        read_priorities(roles["priority"]) if "priority" in roles else (None, {})
    )
    attributes = {name: read_numbers(sample.column) for name, sample in roles.attributes.items()}
    visits = replace(visits, priority=priority, attributes=attributes)
    require_one_line(roles, visits, sieve.kept, timing.resolution)
    visits = _joined(_sifted(visits, roles, timing, sieve), roles, timing, notes)
    notes += _remarks(roles)
    stations = labels["station"].names if "station" in labels else [ONLY_STATION]
    stations = [f"{name} station" if name in (EXIT, SYSTEM) else name for name in stations]
    return Log(
        visits,
        {role: sample.name for role, sample in (roles.in_order() | roles.cast).items()},
        [] if timing.service is None else stations,
        labels["class"].names if "class" in labels else [],
        timing.unit,
        timing.first_day,
        rows_in_file,
        [*rows.left_out, *sieve.left_out],
        outcome_counts,
        servers=labels["server"].names if "server" in labels else [],
        resolution=timing.resolution,
        observed=timing.observed - rows.assumed,
        attributes={name: sample.name for name, sample in roles.attributes.items()},
        uses=roles.uses(),
        priority_names=priority_names,
    )


def _choose(roles: Roles, timing: Timing, cases: Codes, sieve: RowSieve) -> None:
    """The user's filters come first, so that every later count follows them."""
    choices, entered = roles.choices, timing.arrival
    if "case" in roles and (choices.where or choices.days or choices.opening):
        entered = pandas.Series(entered).groupby(cases, sort=False).transform("min").to_numpy()
    for condition in choices.where:
        meets = filters.cases_where(roles, condition, cases, entered == timing.arrival)
        sieve.leave(~meets, f"not where {condition}")
    if choices.opening:
        if timing.unit is None:
            raise InputError(f"the log has no times of day, so leave out {choices.spell('hours')}.")
        opens, length = choices.opening
        since = (entered * SECONDS_IN[timing.unit] - opens) % DAY
        sieve.leave(since >= length, "outside the opening hours")
    if choices.days:
        if timing.first_day is None or timing.unit is None:
            cure = f"Name their column with {choices.spell('date')}."
            raise InputError(f"the log has no dates to choose from. {cure}")
        days = timing.first_day + np.floor(np.nan_to_num(entered) * SECONDS_IN[timing.unit] / DAY)
        sieve.leave(~filters.on_days(days, choices) & ~np.isnan(entered), "not on the chosen days")


def _read_names(roles: Roles, kept: Flags, notes: list[Note]) -> dict[str, Labels]:
    """Those in the rows that are kept."""
    labels: dict[str, Labels] = {}
    most = {"station": limits.LOG_STATIONS, "class": limits.LOG_CLASSES}
    for role in (role for role in ("server", "station", "class", "outcome") if role in roles):
        found, header = read_labels(roles[role], role == "server"), roles[role].name
        found = found if role == "outcome" else found.among(kept)
        if len(found.names) > most.get(role, len(found.names)):
            cause = (
                f"column '{header}' has {len(found.names):,} different names, and the limit for a "
                f"{role} is {most[role]}. Name another column, or give "
                f"{roles.choices.spell(role, NO_COLUMN)}."
            )
            raise asking(cause, [header], {role: NO_COLUMN})
        if found.names:
            labels[role] = found
        else:
            roles.take(role, "it is empty")
    if "class" in labels:
        labels["class"] = labels["class"].with_blanks_as(NO_CLASS)
    if "station" in labels and (is_blank := kept & (labels["station"].codes == BLANK)).any():
        labels["station"] = _with_stations(labels["station"], labels.get("server"), kept)
        where = Labels(labels["station"].codes[is_blank], labels["station"].names).counts()
        places = listing(f"{count:,} at {name}" for name, count in where.items())
        notes.append(
            Note(f"Rows with no station are still work, and are counted: {places}.", "remark")
        )
    elif "station" in labels:
        labels["station"] = Labels(labels["station"].codes.clip(0), labels["station"].names)
    return labels


def _with_stations(stations: Labels, servers: Labels | None, kept: Flags) -> Labels:
    """A blank is the only station, or the only one of the row's server, or a station of its own."""
    codes = stations.codes.copy()
    if len(stations.names) == 1:
        codes[:] = 0
    elif servers is not None:
        own = pandas.Series(np.where(codes == BLANK, np.nan, codes)).groupby(servers.codes)
        least, most = (own.transform(way).to_numpy() for way in ("min", "max"))
        is_shown = (codes == BLANK) & (least == most) & (servers.codes != BLANK)
        codes[is_shown] = least[is_shown]
    codes[~kept] = 0
    found = Labels(codes, stations.names)
    return found.with_blanks_as(NO_CLASS) if (codes == BLANK).any() else found


def _sifted(visits: Visits, roles: Roles, timing: Timing, sieve: RowSieve) -> Visits:
    """The visits that are kept, in order of arrival, and each as often as its count says."""
    counts = _counts(roles, sieve)
    for reason, rows in bad_times(visits, timing, sieve.kept):
        sieve.keep_arrival(rows, reason)
    times = (
        visits.start,
        visits.end,
        visits.wait,
        visits.service,
        visits.busy_until,
    )
    unusable = np.flatnonzero(~sieve.whole)
    # A server was taken up with a job whose end is wrong, if its wait is like others'.
    longest = np.nanmax(visits.wait, where=sieve.whole, initial=0.0) if unusable.size else 0.0
    waits = visits.wait[unusable]
    visits.busy_from[unusable[~((waits >= 0) & (waits <= longest))]] = np.nan
    for own in times:
        own[unusable] = np.nan
    kept = np.flatnonzero(sieve.kept)
    kept = kept[np.argsort(visits.arrival[kept], kind="stable")]
    if counts is None:
        return visits if np.array_equal(kept, np.arange(len(visits))) else visits.where(kept)
    counts = counts[kept]
    copies = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    visits = visits.where(np.repeat(kept, counts))
    return replace(visits, case=pandas.factorize(visits.case * counts.max() + copies)[0])


def _counts(roles: Roles, sieve: RowSieve) -> Codes | None:
    if "count" not in roles:
        return None
    counts = np.where(sieve.kept, read_numbers(roles["count"]), 0)
    for row in np.flatnonzero(~((counts >= 0) & (counts == np.floor(counts))))[:1]:
        raise roles["count"].refusal(row, "is not a whole number of jobs.")
    if counts.sum() > limits.DATA_LINES:
        raise InputError(
            f"column '{roles['count'].name}' adds up to more than the limit of "
            f"{limits.DATA_LINES:,} jobs. Use a part of the log."
        )
    sieve.leave(counts == 0, "a count of 0")
    return counts.astype(np.intp)


def _joined(visits: Visits, roles: Roles, timing: Timing, notes: list[Note]) -> Visits:
    visits = linked(visits) if "case" in roles else visits
    if "arrival" in timing.observed:
        return visits
    if "case" in roles and timing.service is not None:
        text = "so a job is taken to arrive when its previous visit ends."
        visits = ready_when_last_ends(visits)
    else:
        text = "so starts stand for them. Any waiting before is not seen."
    notes.append(Note(f"The log has no arrival times, {text}"))
    return visits


def _remarks(roles: Roles) -> Iterator[Note]:
    for role, sample in roles.cast.items():
        if sample in roles.reasons:
            yield Note(
                f"{quoted([sample])} is taken as the {role}: {roles.reasons[sample]}.", "remark"
            )
    if is_own_log(roles.table) and "setup" in roles.table.headers:
        yield Note("Set-up times are not fitted. Add setup to the model yourself.")
