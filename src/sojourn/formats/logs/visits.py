"""A log's rows as visits to stations, each linked to the next of its case."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import pandas

from sojourn.formats.logs.labels import (
    BLANK,
    Codes,
    Labels,
    VisitOutcome,
)
from sojourn.formats.logs.timing import Timing
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, Flags
from sojourn.notes import Note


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
    case: Codes  # the same for all of a case's visits. A row with no id has a number of its own
    queued: Floats  # when its wait began: the arrival, or the end of a voice menu
    # When a server was taken up with it, whatever its outcome, with any ringing and wrap-up.
    busy_from: Floats
    busy_until: Floats
    # None stands for a column that the log doesn't have.
    priority: Floats | None = None  # as the log numbers it, whichever way that runs
    ring: Floats | None = None  # the last part of the wait, with a server already chosen
    hold: Floats | None = None  # a part of the service
    wrap: Floats | None = None  # the server's work after the end, which is no part of the service
    attributes: dict[str, Floats] = field(default_factory=dict)  # by the names that rules use

    def __len__(self) -> int:
        return len(self.arrival)

    def where(self, keep: Flags | Codes) -> Visits:
        """The visits that these flags or indices pick."""
        if keep.dtype == bool and keep.all():
            return self
        rows = np.flatnonzero(keep) if keep.dtype == bool else keep
        arrays = {
            name: values.take(rows)
            for name, values in vars(self).items()
            if isinstance(values, np.ndarray)
        }
        attributes = {name: values.take(rows) for name, values in self.attributes.items()}
        return Visits(**arrays, attributes=attributes)

    def moved(self, by: Floats) -> Visits:
        """Each visit later by its own amount. They may then be out of order."""
        moments = "arrival", "start", "end", "entered", "queued", "busy_from", "busy_until"
        return replace(self, **{name: getattr(self, name) + by for name in moments})

    @property
    def served(self) -> Flags:
        """Which visits ended in service."""
        return np.asarray(self.outcome == VisitOutcome.SERVED)

    @property
    def abandoned(self) -> Flags:
        """Which visits ended with the job giving up its wait."""
        return np.asarray(self.outcome == VisitOutcome.ABANDONED)


def read_visits(
    roles: dict[str, DataColumn],
    labels: dict[str, Labels],
    timing: Timing,
    outcome: Codes,
    kept: Flags,
    notes: list[Note],
) -> Visits:
    """One for each row, in the file's order. Only the rows that are `kept` are linked."""
    count, arrival, is_served = len(outcome), timing.arrival, outcome == VisitOutcome.SERVED
    start, end, wait, service = (
        np.full(count, np.nan) if times is None else times
        for times in (timing.start, timing.end, timing.wait, timing.service)
    )
    wait = np.where(
        ~is_served & (np.isnan(wait) | ("wait" not in roles)), np.round(end - arrival, 9), wait
    )
    if _are_mostly_unknown(wait[kept & (outcome == VisitOutcome.ABANDONED)]):
        wait[~is_served] = np.nan  # patience fitted to the odd few would be far too long
    wait = np.where(outcome <= VisitOutcome.ABANDONED, wait, np.nan)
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
        np.arange(count),
        arrival,
        start,
        np.where(is_served, end, np.nan),
    )
    if "case" in roles:
        visits = _linked(visits, roles["case"], kept)
    if "arrival" not in roles and "wait" not in roles:
        if "case" in roles and timing.service is not None:
            waits = np.maximum(visits.transfer, 0.0)
            visits = replace(
                visits, arrival=arrival - np.nan_to_num(waits), wait=waits, transfer=waits * np.nan
            )
            visits = replace(visits, queued=visits.arrival)
            notes.append(
                Note(
                    "The log has no arrival times, so a job is taken to arrive when its previous "
                    "visit ends."
                )
            )
        else:
            notes.append(
                Note(
                    "The log has no arrival times, so starts stand for them. "
                    "Any waiting before is not seen."
                )
            )
    return visits


def _are_mostly_unknown(waits: Floats) -> bool:
    return bool(2 * np.count_nonzero(waits >= 0) < len(waits))


def _linked(visits: Visits, column: DataColumn, kept: Flags) -> Visits:
    """Joins each visit to the next of its case. A row with no id is a case of its own."""
    cases = pandas.factorize(column.cells.to_numpy())[0]
    rows = np.flatnonzero(kept & (cases != BLANK))
    rows = rows[
        np.lexsort((np.fmax(visits.end, visits.arrival)[rows], visits.arrival[rows], cases[rows]))
    ]
    follows = np.diff(cases[rows], prepend=BLANK) == 0
    later, earlier = rows[follows], rows[np.flatnonzero(follows) - 1]
    names = "entered", "is_entry", "next_station", "next_class", "transfer", "case"
    linked = replace(visits, **{name: getattr(visits, name).copy() for name in names})
    linked.entered[rows] = visits.arrival[rows[~follows]][np.cumsum(~follows) - 1]
    linked.case[rows] = rows[~follows][np.cumsum(~follows) - 1]
    linked.is_entry[later] = False
    linked.next_station[earlier], linked.next_class[earlier] = (
        visits.station[later],
        visits.job_class[later],
    )
    linked.transfer[later] = np.round(visits.arrival[later] - visits.end[earlier], 9)
    return linked
