"""A log's rows as visits to stations, each linked to the next of its case."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from sojourn.formats.logs.clock import first_known
from sojourn.formats.logs.labels import BLANK, Codes, Labels, VisitOutcome
from sojourn.formats.logs.timing import Timing
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.table import Flags
from sojourn.io.tables.times import DAY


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
    # A visit whose end is unusable keeps only the first.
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


def read_visits(labels: dict[str, Labels], timing: Timing, outcome: Codes, cases: Codes) -> Visits:
    """One for each row, in the file's order, and not yet linked."""
    count, arrival, is_served = len(outcome), timing.arrival, outcome == VisitOutcome.SERVED
    unknown, blank = np.full(count, np.nan), np.full(count, BLANK)
    start, end, wait, service = (
        unknown if times is None else times
        for times in (timing.start, timing.end, timing.wait, timing.service)
    )
    gave_up = np.flatnonzero(outcome == VisitOutcome.ABANDONED)
    waits = np.where(is_served, wait, np.nan)
    waits[gave_up] = _waits_of(gave_up, timing)
    start = np.where(np.isnan(start) & is_served, timing.queued + waits, start)
    end = np.where(end >= start, end, np.fmax(start, timing.queued) + service)
    is_busy = is_served.copy()
    # A caller who hangs up just as an agent answers has still taken the agent's time.
    has_service = ~is_served & (service > 0) & ~np.isnan(start)
    if 2 * np.count_nonzero(has_service) < np.count_nonzero(~is_served):
        is_busy |= has_service
    before, after = (0.0 if own is None else np.fmax(own, 0) for own in (timing.ring, timing.wrap))
    return Visits(
        arrival=arrival,
        start=np.where(is_served, start, np.nan),
        end=np.where(is_served, end, timing.queued + waits),
        wait=waits,
        service=np.where(is_served, service, np.nan),
        outcome=outcome,
        station=labels["station"].codes if "station" in labels else np.zeros(count, dtype=np.intp),
        job_class=labels["class"].codes if "class" in labels else blank,
        server=labels["server"].codes if "server" in labels else blank,
        entered=arrival,
        is_entry=np.ones(count, dtype=bool),
        next_station=blank,
        next_class=blank,
        transfer=unknown,
        case=cases,
        queued=timing.queued,
        busy_from=np.where(is_busy, start - before, np.nan),
        busy_until=np.where(is_busy, end + after, np.nan),
        ring=None if timing.ring is None else np.fmax(timing.ring, 0),
        hold=None if timing.hold is None else np.where(is_served, np.fmax(timing.hold, 0), np.nan),
        wrap=None if timing.wrap is None else np.where(is_busy, np.fmax(timing.wrap, 0), np.nan),
    )


def _waits_of(gave_up: Codes, timing: Timing) -> Floats:
    """Of those who gave up. Their "time to answer" may be 0, though their end shows a wait."""
    unknown = np.full(len(gave_up), np.nan)
    written, left_after, end, start = (
        unknown.copy() if times is None else times[gave_up]
        for times in (timing.wait, timing.left_after, timing.end, timing.start)
    )
    until_end = np.round(end - timing.queued[gave_up], 9)
    if timing.unit is not None:
        # Late in the evening, a start of 0:00:00 passes for the next midnight.
        is_none = start % (DAY / SECONDS_IN[timing.unit]) == 0
        written[is_none & np.isclose(written, start - timing.queued[gave_up])] = np.nan
        start[is_none] = np.nan
    if 2 * np.count_nonzero(end > start) < len(gave_up):
        until_end[end > start] = np.nan  # an agent had answered, so the wait ended earlier
    waits = first_known(
        np.where(written > 0, written, np.nan),
        np.where(left_after > 0, left_after, np.nan),
        until_end,
        written,
        left_after,
    )
    # Patience fitted to the odd few would be far too long.
    return unknown if 2 * np.count_nonzero(waits >= 0) < len(waits) else waits


def linked(visits: Visits) -> Visits:
    """Joins each visit to the next of its case. They are in order of arrival."""
    rows = np.argsort(visits.case, kind="stable")
    follows = np.diff(visits.case[rows], prepend=BLANK) == 0
    tied = follows & (np.diff(visits.arrival[rows], prepend=np.nan) == 0)
    if tied.any():
        # Of visits that arrive together, one that takes no time was first.
        places = np.flatnonzero(tied | np.roll(tied, -1))
        ends = np.fmax(visits.end, visits.arrival)[rows[places]]
        rows[places] = rows[places][np.lexsort((ends, np.cumsum(~tied)[places]))]
    later, earlier = rows[follows], rows[np.flatnonzero(follows) - 1]
    names = "entered", "is_entry", "next_station", "next_class", "transfer"
    found = replace(visits, **{name: getattr(visits, name).copy() for name in names})
    found.entered[rows] = visits.arrival[rows[~follows]][np.cumsum(~follows) - 1]
    found.is_entry[later] = False
    found.next_station[earlier] = visits.station[later]
    found.next_class[earlier] = visits.job_class[later]
    found.transfer[later] = np.round(visits.arrival[later] - visits.end[earlier], 9)
    return found


def ready_when_last_ends(visits: Visits) -> Visits:
    """For linked visits with no arrival times: each waits from the end of the one before."""
    waits = np.maximum(visits.transfer, 0.0)
    arrival = visits.arrival - np.nan_to_num(waits)
    waits = np.where(visits.served & ~np.isnan(visits.start), waits, np.nan)
    moved = replace(visits, arrival=arrival, queued=arrival, wait=waits, transfer=waits * np.nan)
    return moved.where(np.argsort(arrival, kind="stable"))
