"""What a replication reports: one row of these fields for each meter, in each period."""

from __future__ import annotations

from typing import NamedTuple

# Counted per job, in the period in which the job arrived, and in the order of `JobTally.write`.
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

# Read from a meter at the period's two ends, in the order of `MeterReading.write_since`.
AREAS = ("span", "jobs", "queue", "busy", "blocked", "away", "present")
READING_FIELDS = (*AREAS, "departures", "peak", "last_event")

# These are 0 in most models. They are in the order of `Meter.write`.
OCCASIONAL_JOB_COUNTS = ("timed_out", "interrupted", "merged")
OCCASIONAL_READINGS = ("setup", "wasted", "slots_taken", "slots_given")
OCCASIONAL_FIELDS = (*OCCASIONAL_JOB_COUNTS, *OCCASIONAL_READINGS)

FIELDS = (*JOB_FIELDS, *READING_FIELDS, *OCCASIONAL_FIELDS)
IN_TICKS = {*JOB_TIMES, *AREAS, "last_event", "setup", "wasted"}
MAXIMA = {"wait_max", "response_max", "peak", "last_event"}


# A measure's row starts with these, in the model's own units, and has zeros for the rest: the sum
# of its values, the jobs or the time that they are over, and the highest of them.
MEASURE_FIELDS = ("measured", "weight", "highest")


# A station's noise, which is draws less their means, counted in jobs. `NoiseMeter` has the weights.
NOISE_SUMS = (
    "inflow",  # of the gaps, batches and routes that bring jobs to it
    "service",  # of its own times
    "upstream",  # of the times at the stations before it
    "squares",  # of the squares of its times, and of its gaps
    "by_work",  # each of these is the first three together, times a weight
    "by_backlog",
    "by_root",
    "by_full",
    "by_near",
    "by_lately",
    "inflow_by_backlog",
    "service_by_lately",
    "upstream_by_backlog",
    "far",  # in the visits that all the network's jobs have yet to make
    "far_by_backlog",
)
NOISE_FIELDS = (*NOISE_SUMS, "opening", "closing")  # the last two: the backlog at a period's ends


class MeterLabel(NamedTuple):
    """Says what a meter measures."""

    kind: str  # "account", "census", "staffing" or "measure"
    name: str  # of the node, pool or measure, as written in the model
    copy: str  # the copy's own name, where there are copies
    part: str | None = None  # the class of an account, or the named server of a staffing
