"""What rules read, and what measures report, worked out again from the happenings."""

import math
from collections import Counter, defaultdict
from functools import partial

from engine.generated.as_python import Names, viewed_names
from engine.generated.replay.wording import Beyond, Recorded


def check_readings(ledger):
    """At the end of an instant, when no job is on its way."""
    counts = defaultdict(Counter)
    for stay in (stay for stay in ledger.stays if not stay.node.is_join):
        for name in stay.names:
            counts[name].update(arrivals=stay.outcome not in ("drop", "balk"))
        for name in stay.names_now():
            counts[name].update(departures=stay.outcome == "leave", jobs=0, waiting=0, in_service=0)
    for stay in (stay for place in ledger.stations for stay in ledger.at[place]):
        for name in stay.names_now():
            counts[name].update(
                jobs=1, waiting=stay.doing == "wait", in_service=stay.doing in ("start", "setup")
            )
    names = viewed_names(ledger.simulation.network)
    for name, own in counts.items():
        node, _, job_class = name.rstrip("]").partition("[")
        view = names[node] if job_class in ("", "None") else names[node][job_class]
        assert {field: getattr(view, field) for field in own} == own, name
    for place, node in ledger.stations.items():
        view = names[place]
        if view.servers < math.inf and node.discipline != "ps":
            due = sum(ledger.scheduled(node, team) for team in node.teams.values())
            assert (view.servers, view.free) == (due, sum(s.is_free for s in ledger.staff[place]))


def value_if(measure, value_of):
    """None where the measure's `if` is false."""
    if measure.condition is None or value_of(measure.condition.text):
        return value_of(measure.rule.text)
    return None


def levels_now(ledger):
    """Each measure over time."""
    return {
        name: value_if(measure, viewed_names(ledger.simulation.network).value_of)
        for name, measure in ledger.simulation.parts.measures.items()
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


def per_job(ledger, low, high):
    """The measures that read only what a stay's record holds, where no job forks or cycles."""
    figures = {}
    if ledger.kinds["fork"] or any(
        each.reference for each in ledger.simulation.parts.classes.values()
    ):
        return figures
    for name, measure in ledger.simulation.parts.measures.items():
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
    last = {stay.job: stay for stay in ledger.stays}
    visits = Counter()
    for stay in ledger.passages if measure.at == "exit" else ledger.stays:
        if measure.at != "exit" and measure.at != stay.node.name:
            continue
        visits[stay.job] += 1
        if low <= stay.arrived <= high and stay.outcome not in ("unfinished", "merge"):
            job = Recorded(
                number=int(stay.job.label.lstrip("#")),
                age=stay.left - stay.job.entered,
                waited=stay.waited,
                visits=visits[stay.job],
                served=stay.outcome == "leave"
                and (measure.at != "exit" or last.get(stay.job, stay).outcome == "leave"),
            )
            yield value_if(
                measure, Names(partial(getattr, Recorded(job=job, now=stay.left))).value_of
            )
