"""A table's rows as visits to stations, with an account of every row that is left out."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace

import numpy as np
import pandas

from sojourn import limits
from sojourn.errors import InputError, listing, shorten
from sojourn.formats.logs import filters
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.labels import BLANK, Codes, Labels, Outcome, read_labels, read_outcomes
from sojourn.formats.logs.roles import TIMED, find_roles
from sojourn.formats.logs.timing import Timing, read_timing
from sojourn.io import totals
from sojourn.io.numbers import Floats
from sojourn.io.table_options import SECONDS_IN
from sojourn.io.tables import Column, Flags, Table
from sojourn.io.times import DAY, is_blank
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.studies.fit.record import LeftOut

MOST_UNKNOWN_OUTCOMES = 0.05
CLOSED_BELOW = 0.03  # of a usual day's rows
ONLY_STATION = "Service"
NO_CLASS = "(none)"


@dataclass(frozen=True)
class Visits:
    """One entry for each visit, in order of arrival. NaN stands for a time that is not known."""

    arrival: Floats
    start: Floats
    end: Floats  # of service, or of waiting for a job that gave up
    wait: Floats
    service: Floats
    outcome: Codes
    station: Codes
    job_class: Codes
    server: Codes
    entered: Floats  # when the visit's case first arrived
    is_entry: Flags
    next_station: Codes  # BLANK after a case's last visit
    next_class: Codes
    transfer: Floats  # from the end of the case's previous visit to this arrival

    def __len__(self) -> int:
        return len(self.arrival)

    def where(self, keep: Flags | Codes) -> Visits:
        if keep.dtype == bool and keep.all():
            return self
        return Visits(*(getattr(self, each.name)[keep] for each in fields(self)))

    @property
    def served(self) -> Flags:
        return np.asarray(self.outcome == Outcome.SERVED)

    @property
    def abandoned(self) -> Flags:
        return np.asarray(self.outcome == Outcome.ABANDONED)


@dataclass(frozen=True)
class Log:
    visits: Visits
    columns: dict[str, str]
    stations: list[str]  # none in a log of arrivals alone
    classes: list[str]
    unit: str | None
    first_day: float | None
    rows: int
    left_out: list[LeftOut]
    outcomes: dict[str, int]


@dataclass
class _Sieve:
    """Each row is counted under the first reason that it meets."""

    table: Table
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


def read_log(table: Table, choices: Choices, notes: list[str]) -> Log:
    roles = find_roles(table, choices)
    timing = read_timing(roles, choices, notes)
    count = len(table)
    sieve = _Sieve(table, np.ones(count, dtype=bool), np.ones(count, dtype=bool))
    sieve.leave(np.arange(count) >= count - _count_totals(table, roles, timing), "a row of totals")
    for condition in choices.where:
        sieve.leave(~filters.rows_where(table, condition, choices), f"not where {condition}")
    sieve.leave(np.isnan(timing.arrival), "no readable arrival time")
    sieve.leave(_strays(timing, sieve.kept), "dated years away from the other rows")
    labels = _read_names(roles, choices)
    if "case" in roles or "server" in roles:
        sieve.leave(_repeats(table, timing.arrival), "the same as an earlier row")
    if "station" not in roles and "case" not in choices.columns:
        roles.pop(
            "case", None
        )  # at a single station, an id that comes again is more likely a new job
    if "station" in roles:
        sieve.leave(labels["station"].codes == BLANK, "no station")
    outcome = _outcomes(roles, labels, timing, sieve, choices, notes)
    visits = _visits(roles, labels, timing, outcome, sieve.kept, notes)
    if choices.days:
        if timing.first_day is None or timing.unit is None:
            raise InputError(
                f"the log has no dates to choose from. Name their column with {choices.spell('date')}."
            )
        days = timing.first_day + np.nan_to_num(visits.entered) // (DAY / SECONDS_IN[timing.unit])
        sieve.leave(~filters.on_days(days, choices), "not on the chosen days")
    sieve.leave(
        _on_closed_days(timing, visits.entered, sieve.kept), "on a day with almost no other rows"
    )
    has_waits = timing.wait is not None
    for rows, reason in (
        (visits.served & (visits.wait < 0), "starts before it arrives"),
        (visits.served & (visits.service < 0), "ends before it starts"),
        (
            visits.served & np.isnan(visits.service) & (timing.service is not None),
            "no readable service time",
        ),
        (_far_too_long(visits.service, sieve.kept), "a service time far beyond all the others"),
        (visits.served & np.isnan(visits.wait) & has_waits, "no readable wait"),
        (
            visits.abandoned
            & ~(visits.wait >= 0)
            & bool((visits.wait[visits.abandoned] >= 0).any()),
            "gave up, with no wait",
        ),
    ):
        sieve.leave(rows, reason, still_arrives=True)
    for times in (visits.start, visits.end, visits.wait, visits.service):
        times[~sieve.whole] = np.nan
    kept = np.flatnonzero(sieve.kept)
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
        count,
        sieve.left_out,
        labels["outcome"].counts() if "outcome" in labels else {},
    )


def _count_totals(table: Table, roles: dict[str, Column], timing: Timing) -> int:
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
    """A test call on a Sunday, or a mistyped date, would count as one more day and lower every rate."""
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
    """An end that was recorded a day late, say. It counts only where it alone would move the mean by a tenth."""
    known = service[kept & (service > 0)]
    if len(known) < 100:
        return np.zeros(len(kept), dtype=bool)
    return np.asarray(
        service > max(30 * np.percentile(known, 99, method="lower"), 0.1 * known.sum())
    )


def _repeats(table: Table, arrival: Floats) -> Flags:
    repeats = pandas.Series(arrival).duplicated(keep=False).to_numpy(copy=True)
    repeats[repeats] = table.frame[repeats].duplicated().to_numpy()
    return repeats


def _read_names(roles: dict[str, Column], choices: Choices) -> dict[str, Labels]:
    labels: dict[str, Labels] = {}
    most = {"station": limits.LOG_STATIONS, "class": limits.LOG_CLASSES}
    for role in (role for role in ("station", "class", "server", "outcome") if role in roles):
        found, header = read_labels(roles[role], role == "server"), roles[role].name
        if len(found.names) > most.get(role, len(found.names)):
            cause = f"column '{header}' has {len(found.names):,} different names, and the limit for a {role} is"
            raise InputError(
                f"{cause} {most[role]}. Name another column, or give {choices.spell(role, NO_COLUMN)}."
            )
        if found.names:
            labels[role] = found
        else:
            del roles[role]
    return labels


def _outcomes(
    roles: dict[str, Column],
    labels: dict[str, Labels],
    timing: Timing,
    sieve: _Sieve,
    choices: Choices,
    notes: list[str],
) -> Codes:
    spell = choices.spell
    if "outcome" not in labels:
        if choices.served or choices.abandoned:
            raise InputError(
                f"the log has no obvious column of outcomes. Name it with {spell('outcome')}."
            )
        if "outcome" not in choices.columns and (flags := sieve.table.find("abandoned")):
            raise InputError(
                f"column '{flags.name}' seems to say who gave up. Name it with {spell('outcome', flags.name)} and its "
                f"values with {spell('served')} and {spell('abandoned')}, or give {spell('outcome', NO_COLUMN)}."
            )
        outcome = np.full(len(timing.arrival), Outcome.SERVED.value)
        if timing.start is not None and timing.end is not None:
            gave_up = np.isnan(timing.start) & ~np.isnan(timing.end) & sieve.kept
            if gave_up.any():
                gave_up[gave_up] = is_blank(
                    Column(sieve.table.where(gave_up), roles["start"].place)
                )
            outcome[gave_up] = Outcome.ABANDONED
            if gave_up.any():
                notes.append(
                    f"{gave_up.sum():,} rows have an end but no start, and are taken to have given up."
                )
        return outcome
    outcome, (codes, names) = read_outcomes(labels["outcome"], choices), labels["outcome"]
    unknown = sieve.kept & (outcome == BLANK)
    strange = Labels(codes[unknown], names).counts()
    if (
        unknown.sum() > MOST_UNKNOWN_OUTCOMES * sieve.kept.sum()
        and strange
        and not (choices.served and choices.abandoned)
    ):
        header, word = roles["outcome"].name, next(iter(strange))
        raise InputError(
            f"column '{header}' has outcomes whose meaning is not obvious: {listing(map(shorten, strange))}. Say what "
            f"they mean with {spell('served')} and {spell('abandoned')}, leave them out with "
            f"{spell('where', f'{header}!={word}')}, or ignore the column with {spell('outcome', NO_COLUMN)}."
        )
    for name in list(strange)[:5]:
        sieve.leave(
            codes == names.index(name),
            f"the outcome '{shorten(name)}' is neither served nor abandoned",
        )
    sieve.leave(unknown, "the outcome is blank or unknown")
    return outcome


def _visits(
    roles: dict[str, Column],
    labels: dict[str, Labels],
    timing: Timing,
    outcome: Codes,
    kept: Flags,
    notes: list[str],
) -> Visits:
    """Still one for each row, in the file's order."""
    count, arrival, is_served = len(outcome), timing.arrival, outcome == Outcome.SERVED
    start, end, wait, service = (
        np.full(count, np.nan) if times is None else times
        for times in (timing.start, timing.end, timing.wait, timing.service)
    )
    wait = np.where(
        ~is_served & (np.isnan(wait) | ("wait" not in roles)), np.round(end - arrival, 9), wait
    )
    if _are_mostly_unknown(wait[kept & (outcome == Outcome.ABANDONED)]):
        wait[~is_served] = np.nan  # patience fitted to the odd few would be far too long
    wait = np.where(outcome <= Outcome.ABANDONED, wait, np.nan)
    service = np.where(is_served, service, np.nan)
    start = np.where(is_served, np.where(np.isnan(start), arrival + wait, start), np.nan)
    end = np.where(
        is_served, np.where(end >= start, end, np.fmax(start, arrival) + service), arrival + wait
    )
    blank = np.full(count, BLANK)
    station = labels["station"].codes if "station" in labels else np.zeros(count, dtype=np.intp)
    job_class, server = (
        labels[role].codes if role in labels else blank for role in ("class", "server")
    )
    if "class" in labels:
        job_class = np.where(job_class == BLANK, len(labels["class"].names), job_class)
    times = arrival, start, end, wait, service
    entries = np.ones(count, dtype=bool)
    visits = Visits(
        *times,
        outcome,
        station,
        job_class,
        server,
        arrival,
        entries,
        blank,
        blank,
        arrival * np.nan,
    )
    if "case" in roles:
        visits = _linked(visits, roles["case"], kept)
    if "arrival" not in roles and "wait" not in roles:
        if "case" in roles and timing.service is not None:
            waits = np.maximum(visits.transfer, 0.0)
            visits = replace(
                visits, arrival=arrival - np.nan_to_num(waits), wait=waits, transfer=waits * np.nan
            )
            notes.append(
                "The log has no arrival times, so a job is taken to arrive when its previous visit ends."
            )
        else:
            notes.append(
                "The log has no arrival times, so starts stand for them. Any waiting before is not seen."
            )
    return visits


def _are_mostly_unknown(waits: Floats) -> bool:
    return bool(2 * np.count_nonzero(waits >= 0) < len(waits))


def _linked(visits: Visits, column: Column, kept: Flags) -> Visits:
    """Joins each visit to the next of its case. A row with no id is a case of its own."""
    cases = pandas.factorize(column.cells.to_numpy())[0]
    rows = np.flatnonzero(kept & (cases != BLANK))
    rows = rows[
        np.lexsort((np.fmax(visits.end, visits.arrival)[rows], visits.arrival[rows], cases[rows]))
    ]
    follows = np.diff(cases[rows], prepend=BLANK) == 0
    later, earlier = rows[follows], rows[np.flatnonzero(follows) - 1]
    names = "entered", "is_entry", "next_station", "next_class", "transfer"
    linked = replace(visits, **{name: getattr(visits, name).copy() for name in names})
    linked.entered[rows] = visits.arrival[rows[~follows]][np.cumsum(~follows) - 1]
    linked.is_entry[later] = False
    linked.next_station[earlier], linked.next_class[earlier] = (
        visits.station[later],
        visits.job_class[later],
    )
    linked.transfer[later] = np.round(visits.arrival[later] - visits.end[earlier], 9)
    return linked
