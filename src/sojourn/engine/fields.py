"""What a replication reports: one row of these fields for each meter, in each period."""

from __future__ import annotations

from typing import NamedTuple

# Counted per job, in the period in which the job arrived. Each is an attribute of JobTally.
JOB_COUNTS = (
    "arrivals",
    "dropped",
    "balked",
    "abandoned",
    "lost",
    "started",
    "at_once",
    "served",
    "jobs_seen",
    "wait_judged",
    "wait_met",
    "response_judged",
    "response_met",
)
JOB_TIMES = ("abandon_time", "wait", "wait_max", "total_wait", "response", "response_max")
JOB_FIELDS = (*JOB_COUNTS, *JOB_TIMES)


class MeterReading(NamedTuple):
    """Totals over time since the start of the run. The last two are not totals, and are never subtracted."""

    span: float = 0.0
    jobs: float = 0.0
    queue: float = 0.0
    busy: float = 0.0
    blocked: float = 0.0
    away: float = 0.0
    present: float = 0.0
    departures: float = 0.0
    peak: float = 0.0
    last_event: float = 0.0


FIELDS = (*JOB_FIELDS, *MeterReading._fields)
IN_TICKS = {*JOB_TIMES, *MeterReading._fields} - {"departures", "peak"}
MAXIMA = {"wait_max", "response_max", "peak", "last_event"}


class Label(NamedTuple):
    """Says what a meter measures."""

    kind: str  # "account", "census", "staffing", "pool" or "system"
    name: str  # of the node or pool, as written in the model
    copy: str  # the copy's own name, where there are copies
    part: str | None = None  # the class of an account, or the named server of a staffing
