"""Every metric, defined once. Tables, JSON, charts and the manual all read these entries."""

from __future__ import annotations

from typing import Any

from sojourn.statistics.measuring.definition import Amount, Metric, NamedUnit, Shown, Unit
from sojourn.statistics.measuring.subjects import Feature

STATION = frozenset({"source", "station", "copy", "class"})
WHOLE_STATION = STATION - {"class"}
QUEUE = STATION | {"assembly"}
PASSAGE = QUEUE | {"join", "system"}
STAFFED = STATION | {"server"}
SERVING = STATION - {"source"}
STANDARD_PERCENTILES = (50.0, 90.0, 95.0, 99.0)
BEFORE_STARTING = "drop", "balk", "abandon"
CUT_SHORT: tuple[Feature, ...] = "timeout", "interrupt"
EVERY_LOSS = *BEFORE_STARTING, *CUT_SHORT, "unfinished"
# Where each way of leaving unserved is reported.
LOST_AT = {"drop": QUEUE, "balk": STATION, "abandon": STATION} | dict.fromkeys(CUT_SHORT, SERVING)


def fraction_of(way: str) -> str:
    """The name of the share of a node's jobs that leave unserved in this way."""
    return "interrupted_fraction" if way == "interrupt" else f"{way}_fraction"


def _lost_jobs(name: str, title: str, meaning: str, amount: Amount, way: Any) -> Metric:
    return Metric(
        name, title, "count", meaning, LOST_AT[way], amount, arises_from=way, counts_losses=(way,)
    )


def _share_of_offered(
    way: Any, title: str, said: str, verb: str, amount: Amount, *shown: Shown
) -> Metric:
    return Metric(
        fraction_of(way), title, "share", f"share of the offered jobs that {verb}",
        LOST_AT[way], amount, lambda t: t.offered,
        said=said, shown=shown, arises_from=way, by_interval=True, counts_losses=(way,),
    )  # fmt: skip


def _share_of_time(
    name: str, verb: str, kinds: frozenset[str], amount: Amount, title: str = "", **more: Any
) -> Metric:
    return Metric(
        name, title or name.capitalize(), "share",
        f"share of the time present that servers {verb}",
        kinds, amount, lambda t: t.present, needs="finite", is_duration=True, **more,
    )  # fmt: skip


# An entry's lines: its words; its subjects and sums; how it behaves; where it is shown.
# fmt: off
_ENTRIES = [
    Metric(
        "arrivals", "Arrivals", "count", "jobs admitted",
        PASSAGE, lambda t: t.arrivals,
        better="higher", by_interval=True, counts_losses=("drop", "balk"),
        shown=(Shown("detail", 10, "station"), Shown("interval", 10),
               Shown("chart", 50, "station", "class")),
    ),
    _lost_jobs(
        "dropped", "Dropped", "jobs turned away because it was full", lambda t: t.dropped, "drop"
    ),
    _lost_jobs("balked", "Balked", "jobs that refused to join", lambda t: t.balked, "balk"),
    _lost_jobs(
        "abandoned", "Abandoned", "arrivals that gave up waiting", lambda t: t.abandoned, "abandon"
    ),
    _lost_jobs(
        "timed_out", "Timed out", "arrivals that were given up on at their timeout",
        lambda t: t.timed_out, "timeout",
    ),
    _lost_jobs(
        "interrupted", "Interrupted", "arrivals that on_interrupt sent away",
        lambda t: t.interrupted, "interrupt",
    ),
    Metric(
        "merged", "Built into others", "count",
        "arrivals that ended at an assembly, as part of another job",
        frozenset({"system"}), lambda t: t.merged,
        better=None, needs="merge", arises_from="merge",
    ),
    Metric(
        "departures", "Departures", "count", "served jobs that left during the window",
        PASSAGE | STAFFED, lambda t: t.departures,
        better="higher", counts_losses=EVERY_LOSS, sees_other_nodes=True,
        counts_kits=True,
        shown=(Shown("row", 20, "server", "source"), Shown("table", 40, "server")),
    ),
    Metric(
        "unfinished", "Unfinished", "count", "arrivals still there when the run ended",
        PASSAGE, lambda t: t.unfinished,
        needs="ends", arises_from="cut", counts_losses=("unfinished",),
        shown=(Shown("detail", 170, "station", "system"), Shown("table", 140)),
    ),
    Metric(
        "throughput", "Throughput", "rate", "departures per unit of time",
        PASSAGE | STAFFED, lambda t: t.departures, lambda t: t.span,
        better="higher", by_interval=True, counts_losses=EVERY_LOSS, sees_other_nodes=True,
        counts_kits=True,
        shown=(Shown("detail", 20), Shown("row", 30, "class", "source", "system"),
               Shown("row", 130, "station"), Shown("main", 100, "system"),
               Shown("table", 160, "station", "class", "join", "assembly", "system")),
    ),
    _share_of_offered(
        "drop", "Turned away", "the share turned away", "were dropped", lambda t: t.dropped,
        Shown("detail", 130), Shown("row", 85, "assembly"), Shown("interval", 50),
        Shown("table", 70), Shown("main", 40),
    ),
    _share_of_offered(
        "balk", "Refused to join", "the share who refuse to join", "balked", lambda t: t.balked,
        Shown("detail", 140), Shown("table", 80), Shown("main", 50),
    ),
    _share_of_offered(
        "abandon", "Gave up", "the share who give up", "abandoned", lambda t: t.abandoned,
        Shown("detail", 150), Shown("row", 90, "class"), Shown("interval", 40),
        Shown("table", 90), Shown("chart", 25), Shown("main", 30),
    ),
    _share_of_offered(
        "timeout", "Timed out", "the share that time out", "timed out", lambda t: t.timed_out,
        Shown("detail", 152), Shown("row", 92, "class"), Shown("interval", 42),
        Shown("table", 92), Shown("chart", 45), Shown("main", 32),
    ),
    _share_of_offered(
        "interrupt", "Interrupted", "the share interrupted", "on_interrupt sent away",
        lambda t: t.interrupted,
        Shown("detail", 154), Shown("row", 94, "class"), Shown("interval", 44),
        Shown("table", 94), Shown("main", 34),
    ),
    Metric(
        "lost_fraction", "Lost", "share", "share of the arrivals that were lost",
        frozenset({"system", "join"}), lambda t: t.lost, lambda t: t.arrivals,
        said="the share lost", arises_from="loss", by_interval=True,
        counts_losses=(*BEFORE_STARTING, *CUT_SHORT), sees_other_nodes=True,
        shown=(Shown("detail", 160), Shown("row", 90), Shown("table", 130), Shown("main", 90)),
    ),
    Metric(
        "wait", "Average wait", "time",
        "from arrival to the first start of service, over jobs that started",
        QUEUE, lambda t: t.wait, lambda t: t.started,
        arises_from="wait", percentiles_of="wait", is_duration=True, by_interval=True,
        covers="started", known_after="wait",
        shown=(Shown("detail", 70, percentiles=(95,)),
               Shown("row", 40, "station", "class", "assembly"),
               Shown("interval", 20), Shown("table", 50, percentiles=(95,)), Shown("chart", 20),
               Shown("main", 10), Shown("headline", 20)),
    ),
    Metric(
        "wait_max", "Longest wait", "time", "the longest wait in a replication",
        QUEUE, lambda t: t.wait_max, lambda t: t.started.clip(0, 1),
        arises_from="wait", is_duration=True, is_maximum=True,
        covers="started", known_after="wait",
    ),
    Metric(
        "total_wait", "All waiting", "time",
        "all the time that a served job spent waiting, after interruptions too",
        STATION, lambda t: t.total_wait, lambda t: t.served,
        arises_from="wait", is_duration=True, covers="served", known_after="wait",
    ),
    Metric(
        "time_to_abandon", "Time to abandon", "time", "how long those who gave up had waited",
        STATION, lambda t: t.abandon_time, lambda t: t.abandoned,
        better=None, arises_from="never",
    ),
    Metric(
        "waited_fraction", "Had to wait", "share",
        "share of the arrivals that could not start at once",
        STATION, lambda t: t.arrivals - t.at_once, lambda t: t.arrivals,
        said="the share who wait", arises_from="wait", covers="started", falls_short_by=("wait",),
        shown=(Shown("detail", 60),),
    ),
    Metric(
        "service_level", "Service level", "share",
        "share of the offered jobs that started within target_wait",
        STATION, lambda t: t.wait_met, lambda t: t.wait_judged,
        better="higher", needs="target_wait", by_interval=True,
        counts_losses=(*BEFORE_STARTING, "unfinished"), overlooks=CUT_SHORT,
        falls_short_by=("wait", "drop", "timeout"),
        shown=(Shown("detail", 80), Shown("row", 50, "class"), Shown("interval", 30),
               Shown("table", 60), Shown("chart", 10), Shown("main", 20), Shown("headline", 30)),
    ),
    Metric(
        "response", "Average time spent", "time",
        "from arrival to leaving, blocking included, over jobs that were served",
        PASSAGE, lambda t: t.response, lambda t: t.served,
        arises_from="never", percentiles_of="time spent", by_interval=True,
        covers="served", known_after="stay",
        shown=(Shown("detail", 90, percentiles=(95,)), Shown("row", 60, "station", "class"),
               Shown("row", 60, "system", percentiles=(95,)),
               Shown("table", 110, "station", "class"),
               Shown("table", 110, "join", "system", percentiles=(50, 95)),
               Shown("chart", 80, "system"), Shown("main", 70, "system", percentiles=(95,)),
               Shown("headline", 10, "system"), Shown("headline", 40, "station")),
    ),
    Metric(
        "response_max", "Longest time spent", "time", "the longest response in a replication",
        PASSAGE, lambda t: t.response_max, lambda t: t.served.clip(0, 1),
        arises_from="never", is_maximum=True, covers="served", known_after="stay",
    ),
    Metric(
        "on_time_fraction", "On time", "share",
        "share of the jobs served or cut short whose response was within target_response",
        PASSAGE, lambda t: t.response_met, lambda t: t.response_judged,
        said="the share on time", better="higher", needs="target_response", by_interval=True,
        covers="served", known_after="stay", falls_short_by=("jobs",), counts_losses=CUT_SHORT,
        shown=(Shown("detail", 100, "station", "system"), Shown("row", 70, "class", "system"),
               Shown("table", 120), Shown("chart", 85), Shown("main", 80, "system")),
    ),
    Metric(
        "jobs", "Jobs present", "level", "time-average number of jobs present",
        PASSAGE, lambda t: t.jobs, lambda t: t.span,
        is_duration=True, by_interval=True, covers="present",
        shown=(Shown("detail", 120), Shown("table", 150, "join", "system"),
               Shown("chart", 70, "system")),
    ),
    Metric(
        "queue", "Queue", "level",
        "time-average number waiting: interrupted jobs too, blocked ones not",
        QUEUE, lambda t: t.queue, lambda t: t.span,
        arises_from="wait", is_duration=True, by_interval=True, covers="present",
        shown=(Shown("detail", 110), Shown("row", 80, "station", "assembly"), Shown("interval", 60),
               Shown("table", 100), Shown("chart", 30)),
    ),
    Metric(
        "jobs_max", "Most jobs present", "count", "the most jobs present at once in a replication",
        QUEUE | {"join"}, lambda t: t.peak,
        is_maximum=True, covers="present",
    ),
    Metric(
        "jobs_on_arrival", "Jobs on arrival", "level",
        "mean number present just after an arrival, that job included",
        STATION, lambda t: t.jobs_seen, lambda t: t.arrivals,
        covers="present",
    ),
    _share_of_time(
        "utilization", "spent serving (for a pool: were held)",
        STAFFED | {"pool"}, lambda t: t.busy,
        better=None, by_interval=True,
        shown=(Shown("detail", 30), Shown("row", 10, "station", "server", "pool"),
               Shown("interval", 70), Shown("table", 10, "station", "server", "pool"),
               Shown("chart", 60), Shown("main", 60)),
    ),
    _share_of_time(
        "wasted", "spent on jobs that timed out. It is part of utilization",
        SERVING | {"server"}, lambda t: t.wasted,
        said="the share of time wasted", arises_from="timeout", by_interval=True,
        shown=(Shown("detail", 32), Shown("row", 12, "server"), Shown("interval", 72),
               Shown("table", 12, "station", "server"), Shown("chart", 62), Shown("main", 62)),
    ),
    _share_of_time(
        "setup", "spent setting up",
        SERVING | {"server"}, lambda t: t.setup,
        title="Setting up", said="the share of time setting up", arises_from="setup",
        by_interval=True,
        shown=(Shown("detail", 35), Shown("row", 15, "station", "class", "server"),
               Shown("interval", 75), Shown("table", 15), Shown("chart", 65), Shown("main", 65)),
    ),
    _share_of_time(
        "blocked", "held a blocked job",
        STAFFED, lambda t: t.blocked,
        said="the share of time blocked", arises_from="block",
        shown=(Shown("detail", 40), Shown("row", 100, "server", "source"),
               Shown("table", 20, "station", "server")),
    ),
    _share_of_time(
        "unavailable", "were away or broken",
        STAFFED - {"class"}, lambda t: t.away,
        said="the share of time unavailable", arises_from="away",
        shown=(Shown("detail", 50), Shown("row", 110, "server"), Shown("table", 30)),
    ),
    Metric(
        "slot_use", "Slots used", "share", "share of the slots that were taken",
        frozenset({"station", "copy"}), lambda t: t.slots_taken, lambda t: t.slots_given,
        said="the share of slots used", better=None, needs="slots", falls_short_by=("jobs",),
        shown=(Shown("detail", 25), Shown("row", 17), Shown("table", 35), Shown("main", 67)),
    ),
    Metric(
        "servers", "Servers on duty", "level",
        "time-average number of servers, or pool units, present, overtime included",
        WHOLE_STATION | {"server", "pool"}, lambda t: t.present, lambda t: t.span,
        better=None, needs="finite", arises_from="never", by_interval=True,
        shown=(Shown("row", 120, "pool"), Shown("table", 40, "pool"), Shown("chart", 55)),
    ),
    Metric(
        "busy_time", "Busy time", "time", "server time spent serving",
        STAFFED | {"pool"}, lambda t: t.busy,
        better=None, is_duration=True,
    ),
    Metric(
        "last_event_time", "Last event time", "time", "when a job last came or went",
        WHOLE_STATION | {"join", "assembly"}, lambda t: t.last_event,
        arises_from="never", by_class=False,
    ),
]
# The system has these under a station's names, but they mean something else there. A name with no
# subject, such as `wait`, doesn't stand for them.
_OF_THE_SYSTEM = [
    Metric(
        "wait", "All waiting", "time",
        "all of a job's waiting from source to exit, over jobs that were served",
        frozenset({"system"}), lambda t: t.total_wait, lambda t: t.served,
        said="the average of all waiting", arises_from="wait", is_duration=True, by_interval=True,
        covers="served", known_after="stay",
    ),
    Metric(
        "last_event_time", "Last event time", "time",
        "when a job last came or went anywhere: the makespan",
        frozenset({"system"}), lambda t: t.last_event,
        arises_from="never", by_class=False,
    ),
]
# fmt: on

METRICS = {metric.name: metric for metric in _ENTRIES}
SYSTEM_METRICS = {metric.name: metric for metric in _OF_THE_SYSTEM}


def percentile_name(quantity: str, percent: float) -> str:
    """Such as wait_p95."""
    return f"{quantity}_p{percent:g}"


def unit_name(unit: Unit, time_unit: str | None) -> str:
    """As JSON and CSV give it, such as "min", "per min", "share" or "number"."""
    if isinstance(unit, NamedUnit) and unit.name:
        return unit.name
    time = time_unit or "time"
    return {"time": time, "rate": f"per {time}", "share": "share"}.get(unit, "number")
