"""What rules read, and what measures report, worked out again from the happenings."""

import math
from collections import Counter, defaultdict
from functools import partial
from types import SimpleNamespace

from engine.generated.as_python import Names


class Beyond(Exception):
    """A stay's record doesn't hold what the rule reads."""


class Recorded(SimpleNamespace):
    def __getattr__(self, name):
        raise Beyond


def check_readings(state, ledger):
    """At the end of an instant, when no job is on its way."""
    counts = defaultdict(Counter)
    for stay in ledger.stays:
        if "system" in stay.names or stay.outcome in ("drop", "balk"):
            continue
        is_here = stay.outcome == "unfinished"
        doing = stay.spells[-1][0] if is_here and stay.spells else None
        for name in stay.names:
            counts[name].update(
                jobs=is_here,
                waiting=doing == "wait",
                in_service=doing == "start",
                arrivals=1,
                departures=stay.outcome == "leave",
            )
    names, levels = state.names(), state.staff_levels()
    for name, own in counts.items():
        node, _, job_class = name.rstrip("]").partition("[")
        view = names[node] if job_class in ("", "None") else names[node][job_class]
        assert {field: getattr(view, field) for field in own} == own, name
    for station in state.stations:
        view = names[station.name]
        if view.servers < math.inf:
            due = sum(state.scheduled(team.count) for team in state.plan(station).teams)
            assert (view.servers, view.free) == (due, levels[station.name, "idle"])


def value_if(measure, value_of):
    """None where the measure's `if` is false."""
    if measure.condition is None or value_of(measure.condition.text):
        return value_of(measure.rule.text)
    return None


def levels_now(state):
    """Each measure over time."""
    return {
        name: value_if(measure, state.names().value_of)
        for name, measure in state.parts.measures.items()
        if measure.kind == "over_time"
    }


def over_time(history, low, high):
    """`history` has the time and `levels_now` after each event. A timetable needs no event."""
    spans = defaultdict(list)
    ends = [time for time, _ in history[1:]] + [math.inf]
    for (since, levels), end in zip(history, ends, strict=True):
        for name, level in levels.items():
            if (length := min(end, high) - max(since, low)) > 0 and level is not None:
                spans[name].append((level, length))
    figures = {}
    for name, own in spans.items():
        area, time = sum(level * length for level, length in own), sum(each for _, each in own)
        figures |= {f"system.{name}": area / time, f"system.{name}_max": max(own)[0]}
    return figures


def per_job(state, ledger, low, high):
    """The measures that read only what a stay's record holds, where no job forks or cycles."""
    figures = {}
    if ledger.kinds["fork"] or any(each.reference for each in state.parts.classes.values()):
        return figures
    for name, measure in state.parts.measures.items():
        if measure.kind == "per_job":
            try:
                values = [own for own in job_values(measure, ledger, low, high) if own is not None]
            except Beyond:
                continue
            figures |= {
                f"system.{name}": sum(values) / len(values) if values else None,
                f"system.{name}_max": max(values, default=None),
                f"system.{name}_total": sum(values),
            }
    return figures


def job_values(measure, ledger, low, high):
    entered = {stay.label: stay.arrived for stay in ledger.stays if "system" in stay.names}
    last = {stay.label: stay for stay in ledger.stays}
    visits = Counter()
    for stay in ledger.stays:
        if ("system" if measure.at == "exit" else measure.at) not in stay.names:
            continue
        visits[stay.label] += 1
        if low <= stay.arrived <= high and stay.outcome != "unfinished":
            job = Recorded(
                number=int(stay.label.lstrip("#")),
                age=stay.left - entered[stay.label],
                waited=stay.time_in("wait"),
                visits=visits[stay.label],
                served=stay.outcome == "leave"
                and (measure.at != "exit" or last[stay.label].outcome == "leave"),
            )
            yield value_if(
                measure, Names(partial(getattr, Recorded(job=job, now=stay.left))).value_of
            )
