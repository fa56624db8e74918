"""What an expression can read in one model, in plain words: for lists, and to complete names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sojourn.formats.yaml.editor import at
from sojourn.model.declarations import entries, written_keys
from sojourn.model.expressions.functions import FUNCTIONS
from sojourn.model.expressions.live import readings
from sojourn.model.expressions.live.readings import node_text
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.expressions.lookup import EXTREMES, OF_ONE_NUMBER
from sojourn.model.network import Network
from sojourn.statistics.measuring.metrics import METRICS, SYSTEM_METRICS

MOST_BY_CLASS = 200  # stations times classes, past which a list would be of no use

_AT_A_NODE = {
    "jobs": "jobs present",
    "waiting": "waiting",
    "in_service": "being served",
    "servers": "servers on duty",
    "free": "free servers",
    "arrivals": "arrivals so far",
    "departures": "departures so far",
    "busy_time": "busy time so far",
}
_OF_A_POOL = {"free": "free in", "in_use": "in use in", "units": "units in"}
_OF_THE_JOB = {
    "class": "the job's class",
    "number": "the job's number",
    "step": "the job's step on its route",
    "age": "the job's time in the system",
    "waited": "the job's wait here",
    "visits": "the job's visits here",
    "served": "the job was served",
}
_STATION_METRICS = "wait", "wait_max", "response", "queue", "utilization", "arrivals", "departures"
_SYSTEM_METRICS = "wait", "response", "departures", "last_event_time"
_OF_NUMBERS = "ceil", "clamp", "sqrt", "timetable", *EXTREMES, *OF_ONE_NUMBER


def _name(text: str, words: str, group: str, reads: Reads, owner: str = "") -> dict[str, Any]:
    """`words` may be put in the model's own terms. `owner` is the user's text, and may not."""
    return {"text": text, "words": words, "owner": owner, "group": group, "reads": reads.value}


def functions() -> Iterator[dict[str, Any]]:
    """Each with how it is called."""
    for name in dict.fromkeys([*_OF_NUMBERS, *FUNCTIONS]):
        usage = FUNCTIONS[name].usage if name in FUNCTIONS else f"{name}(a, b)"
        reads = Reads.NOTHING if name in _OF_NUMBERS else Reads.DRAW
        reads = Reads.TIMETABLE if name == "timetable" else reads
        yield _name(f"{name}(", "", "", reads, f"{name}(x)" if name in OF_ONE_NUMBER else usage)
    yield _name("once(", "", "", Reads.NOTHING, "once(distribution)")


def _keys(data: Any, *path: str) -> list[str]:
    return [name for name, _ in entries(at(data, path)) if isinstance(name, str)]


def attributes(data: Any) -> tuple[list[str], list[str]]:
    """Those that the model gives to jobs, and those of its named servers."""
    of_jobs, of_servers = list[str](), list[str]()
    for path, _, value in written_keys(Network, data):
        if path[-1] == "attributes":
            (of_jobs if path[0] == "sources" else of_servers).extend(_keys(value))
        elif path[-1] == "assign":
            of_jobs += [name[4:] for name in _keys(value) if name.startswith("job.")]
    return list(dict.fromkeys(of_jobs)), list(dict.fromkeys(of_servers))


def readable_names(data: Any) -> Iterator[dict[str, Any]]:
    """Everything that some key can read. A key may read those whose `reads` it has."""
    yield from _of_stations(data)
    has_routes = any("route" in _keys(data, "classes", own) for own in _keys(data, "classes"))
    unread = () if has_routes else ("job.step", "previous.step")
    yield from (own for own in _of_the_job(*attributes(data)) if own["text"] not in unread)
    for section, fields in (("joins", readings.JOIN_FIELDS), ("sources", readings.SOURCE_FIELDS)):
        for name, field in ((name, field) for name in _keys(data, section) for field in fields):
            text = f"{node_text(name)}.{field}"
            yield _name(text, f"{_AT_A_NODE[field]} at", name, Reads.NODE, name)
    for name in _keys(data, "pools"):
        for field in readings.POOL_FIELDS:
            yield _name(f"{node_text(name)}.{field}", _OF_A_POOL[field], name, Reads.NODE, name)
    yield _name("now", "the time now", "Others", Reads.CLOCK)
    for name in _keys(data, "variables"):
        yield _name(name, "the variable", "Others", Reads.VARIABLE, name)
    for name in _keys(data, "parameters"):
        yield _name(name, "the parameter", "Others", Reads.NOTHING, name)
    yield from _metrics(data)


def _of_stations(data: Any) -> Iterator[dict[str, Any]]:
    stations, classes = _keys(data, "stations"), _keys(data, "classes")
    for where, word, group in (
        (Reads.HERE, "here", "This station"),
        (Reads.THERE, "there", "The destination"),
    ):
        for field in readings.STATION_FIELDS:
            term = readings.NodeField(where, None, field)
            yield _name(str(term), f"{_AT_A_NODE[field]} {word}", group, term.reads)
    for name in stations:
        for field in readings.STATION_FIELDS:
            term = readings.NodeField(Reads.NODE, name, field)
            yield _name(str(term), f"{_AT_A_NODE[field]} at", name, term.reads, name)
        for own in classes if len(stations) * len(classes) <= MOST_BY_CLASS else ():
            if own.isidentifier():
                text = f"{node_text(name)}[{own}].waiting"
                yield _name(text, "waiting at", name, Reads.NODE, f"{name} ({own})")


def _of_the_job(of_jobs: list[str], of_servers: list[str]) -> Iterator[dict[str, Any]]:
    for field, reads in readings.JOB_FIELDS.items():
        yield _name(f"job.{field}", _OF_THE_JOB[field], "The job", reads)
    for name in of_jobs:
        yield _name(f"job.{name}", "the job's", "The job", Reads.ATTRIBUTE, name)
    for name in (*readings.PREVIOUS_FIELDS, *of_jobs):
        yield _name(f"previous.{name}", "the previous job's", "The server", Reads.PREVIOUS, name)
    yield _name("server.idle_for", "the server's idle time", "The server", Reads.IDLE_FOR)
    for name in of_servers:
        yield _name(f"server.{name}", "the server's", "The server", Reads.SERVER, name)


def _metrics(data: Any) -> Iterator[dict[str, Any]]:
    for metric in _SYSTEM_METRICS:
        title = (METRICS | SYSTEM_METRICS)[metric].title.lower()
        yield _name(f"system.{metric}", f"{title}, overall", "The whole model", Reads.METRIC)
    for name in _keys(data, "measures"):
        if name.isidentifier():
            yield _name(f"system.{name}", "the measure", "The whole model", Reads.METRIC, name)
    for name in _keys(data, "stations"):
        keys = _keys(data, "stations", name)
        own = ["service_level"] * ("target_wait" in keys)
        for metric in (*_STATION_METRICS, *own, *["abandon_fraction"] * ("patience" in keys)):
            words = f"{METRICS[metric].title.lower()} at"
            yield _name(f"{node_text(name)}.{metric}", words, name, Reads.METRIC, name)
