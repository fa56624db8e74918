"""Every metric, defined once. Tables, JSON, charts and the manual all read these definitions.

A metric is a ratio of sums over replications: sum(amount) / sum(per). With no `per`, it is the mean of the amount.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sojourn.engine.fields import FIELDS
from sojourn.model.distributions.base import Floats
from sojourn.statistics.measuring.subjects import Feature

Unit = Literal["count", "time", "share", "rate", "level"]

STATION = frozenset({"source", "station", "copy", "class"})
WHOLE_STATION = STATION - {"class"}
PASSAGE = STATION | {"join", "system"}
STAFFED = STATION | {"server"}
STANDARD_PERCENTILES = (50.0, 90.0, 95.0, 99.0)

_COLUMNS = {name: index for index, name in enumerate(FIELDS)}


class Totals:
    """Each field of the engine's tallies by name, added up for each subject."""

    def __init__(self, values: Floats) -> None:
        self._values = values

    def __getattr__(self, field: str) -> Floats:
        if field not in _COLUMNS:
            raise AttributeError(field)
        return self._values[..., _COLUMNS[field]]

    @property
    def offered(self) -> Floats:
        return self.arrivals + self.dropped + self.balked


Amount = Callable[[Totals], Floats]


@dataclass(frozen=True)
class Metric:
    name: str  # it ends in _max if the amount is a replication's largest, and not a sum
    unit: Unit
    meaning: str
    kinds: frozenset[str]  # of subject
    amount: Amount  # from the fields in engine/fields.py
    per: Amount | None = None
    needs: Feature | None = None  # it is reported only for subjects with this feature
    arises_from: Feature | Literal["never"] = (
        "jobs"  # without this feature a 0 is certain; with it, it may be luck
    )
    is_duration: bool = False  # whether the amount adds up times, as opposed to counting jobs
    has_percentiles: bool = False  # whether the engine keeps a histogram of it
    by_interval: bool = False  # whether `every` reports it too, so that `staff` can aim at it


def _share_of_offered(name: str, verb: str, amount: Amount, cause: Feature) -> Metric:
    meaning = f"share of the offered jobs that {verb}"
    return Metric(
        name,
        "share",
        meaning,
        STATION,
        amount,
        lambda t: t.offered,
        arises_from=cause,
        by_interval=True,
    )


def _share_of_time(
    name: str,
    verb: str,
    kinds: frozenset[str],
    amount: Amount,
    cause: Feature,
    by_interval: bool = False,
) -> Metric:
    meaning = f"share of the time present that servers {verb}"
    return Metric(
        name,
        "share",
        meaning,
        kinds,
        amount,
        lambda t: t.present,
        "finite",
        cause,
        is_duration=True,
        by_interval=by_interval,
    )


def _metrics() -> list[Metric]:
    m = Metric
    return [
        m("arrivals", "count", "jobs admitted", PASSAGE, lambda t: t.arrivals, by_interval=True),
        m(
            "dropped",
            "count",
            "jobs turned away because it was full",
            STATION,
            lambda t: t.dropped,
            arises_from="drop",
        ),
        m(
            "balked",
            "count",
            "jobs that refused to join",
            STATION,
            lambda t: t.balked,
            arises_from="balk",
        ),
        m(
            "abandoned",
            "count",
            "arrivals that gave up waiting",
            STATION,
            lambda t: t.abandoned,
            arises_from="abandon",
        ),
        m(
            "departures",
            "count",
            "served jobs that left during the window",
            PASSAGE | STAFFED,
            lambda t: t.departures,
        ),
        m(
            "unfinished",
            "count",
            "arrivals still there when the run ended",
            STATION | {"join", "system"},
            lambda t: (t.arrivals - t.served - t.abandoned - t.lost).clip(0),
            needs="ends",
            arises_from="cut",
        ),
        m(
            "throughput",
            "rate",
            "departures per unit of time",
            PASSAGE | STAFFED,
            lambda t: t.departures,
            lambda t: t.span,
            by_interval=True,
        ),
        _share_of_offered("drop_fraction", "were dropped", lambda t: t.dropped, "drop"),
        _share_of_offered("balk_fraction", "balked", lambda t: t.balked, "balk"),
        _share_of_offered("abandon_fraction", "abandoned", lambda t: t.abandoned, "abandon"),
        m(
            "lost_fraction",
            "share",
            "share of the arrivals that were lost",
            frozenset({"system", "join"}),
            lambda t: t.lost,
            lambda t: t.arrivals,
            arises_from="loss",
            by_interval=True,
        ),
        m(
            "wait",
            "time",
            "from arrival to the first start of service, over jobs that started",
            STATION,
            lambda t: t.wait,
            lambda t: t.started,
            arises_from="wait",
            has_percentiles=True,
            is_duration=True,
            by_interval=True,
        ),
        m(
            "wait_max",
            "time",
            "the longest wait in a replication",
            STATION,
            lambda t: t.wait_max,
            lambda t: t.started.clip(0, 1),
            arises_from="wait",
            is_duration=True,
        ),
        m(
            "total_wait",
            "time",
            "all the time that a served job spent waiting, after interruptions too",
            STATION,
            lambda t: t.total_wait,
            lambda t: t.served,
            arises_from="wait",
            is_duration=True,
        ),
        m(
            "time_to_abandon",
            "time",
            "how long those who gave up had waited",
            STATION,
            lambda t: t.abandon_time,
            lambda t: t.abandoned,
            arises_from="never",
        ),
        m(
            "waited_fraction",
            "share",
            "share of the arrivals that could not start at once",
            STATION,
            lambda t: t.arrivals - t.at_once,
            lambda t: t.arrivals,
            arises_from="wait",
        ),
        m(
            "service_level",
            "share",
            "share of the offered jobs that started within target_wait",
            STATION,
            lambda t: t.wait_met,
            lambda t: t.wait_judged,
            needs="target_wait",
            by_interval=True,
        ),
        m(
            "response",
            "time",
            "from arrival to leaving, blocking included, over jobs that were served",
            PASSAGE,
            lambda t: t.response,
            lambda t: t.served,
            arises_from="never",
            has_percentiles=True,
            by_interval=True,
        ),
        m(
            "response_max",
            "time",
            "the longest response in a replication",
            PASSAGE,
            lambda t: t.response_max,
            lambda t: t.served.clip(0, 1),
            arises_from="never",
        ),
        m(
            "on_time_fraction",
            "share",
            "share of the served jobs whose response was within target_response",
            PASSAGE,
            lambda t: t.response_met,
            lambda t: t.response_judged,
            needs="target_response",
            by_interval=True,
        ),
        m(
            "jobs",
            "level",
            "time-average number of jobs present",
            PASSAGE,
            lambda t: t.jobs,
            lambda t: t.span,
            is_duration=True,
            by_interval=True,
        ),
        m(
            "queue",
            "level",
            "time-average number waiting: interrupted jobs too, blocked ones not",
            STATION,
            lambda t: t.queue,
            lambda t: t.span,
            arises_from="wait",
            is_duration=True,
            by_interval=True,
        ),
        m(
            "jobs_max",
            "count",
            "the most jobs present at once in a replication",
            STATION | {"join"},
            lambda t: t.peak,
        ),
        m(
            "jobs_on_arrival",
            "level",
            "mean number present just after an arrival, that job included",
            STATION,
            lambda t: t.jobs_seen,
            lambda t: t.arrivals,
        ),
        _share_of_time(
            "utilization",
            "spent serving (for a pool: were held)",
            STAFFED | {"pool"},
            lambda t: t.busy,
            "jobs",
            by_interval=True,
        ),
        _share_of_time("blocked", "held a blocked job", STAFFED, lambda t: t.blocked, "block"),
        _share_of_time(
            "unavailable", "were away or broken", STAFFED - {"class"}, lambda t: t.away, "away"
        ),
        m(
            "servers",
            "level",
            "time-average number of servers, or pool units, present, overtime included",
            WHOLE_STATION | {"server", "pool"},
            lambda t: t.present,
            lambda t: t.span,
            needs="finite",
            arises_from="never",
            by_interval=True,
        ),
        m(
            "busy_time",
            "time",
            "server time spent serving",
            STAFFED | {"pool"},
            lambda t: t.busy,
            is_duration=True,
        ),
        m(
            "last_event_time",
            "time",
            "when a job last came or went",
            WHOLE_STATION | {"join"},
            lambda t: t.last_event,
            arises_from="never",
        ),
    ]


METRICS = {metric.name: metric for metric in _metrics()}


def percentile_name(quantity: str, percent: float) -> str:
    return f"{quantity}_p{percent:g}"


def unit_of(metric: str) -> Unit:
    """Percentiles have no entry of their own: they come from histograms, and are all times."""
    return METRICS[metric].unit if metric in METRICS else "time"
