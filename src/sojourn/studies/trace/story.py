"""One replication told in words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from sojourn.engine.records import Happening
from sojourn.errors import listing, plain, printable, shorten
from sojourn.model.expressions.calls import calls
from sojourn.model.network import Network
from sojourn.studies.common.description import description
from sojourn.studies.trace.simulation import Simulation

ENDLESS_EVENTS = 200
QUEUE_SHOWN = 12
QUEUE_LISTED = 1000
VALUES_SHOWN = 20

CAUSES = {
    "preempted": "it is pre-empted",
    "shift": "the shift has ended",
    "breakdown": "the server is down",
    "turn": "its turn is over",
}
SENTENCES = {
    "arrive": "{job}{of_class} arrives at {node}",
    "drop": "{job}{of_class} finds {node} full, and is dropped",
    "balk": "{job}{of_class} sees the queue at {node}, and balks",
    "abandon": "{job} gives up waiting at {node}",
    "start": "{server} starts {job} at {node}, and will finish at {detail}",
    "interrupt": "{server} stops serving {job} at {node}: {detail}",
    "finish": "{server} finishes {job} at {node}",
    "block": "{job} is blocked at {node}, until there is room at {detail}",
    "exit": "{job} leaves the system",
    "lost": "{job} is lost",
    "away": "{server} at {node} is away until {detail}",
    "back": "{server} at {node} is available again",
    "fail": "{server} at {node} breaks down, until {detail}",
    "repair": "{server} at {node} is repaired",
    "shift": "{node} is now scheduled to have {detail} {server}",
    "off_duty": "{server} at {node} goes off duty",
    "fork": "{job} splits into {detail}",
    "join": "{job} reaches {node}",
    "late": "{job} reaches {node} too late, and is discarded",
    "incomplete": "{job} can no longer get the parts that {node} needs",
    "control": "control {detail} fires",
}


def _time(time: float) -> str:
    return plain(time, 6) if time < 1000 else f"{time:.3f}".rstrip("0").rstrip(".")


def _values(job: str | None, settings: Iterable[Happening]) -> str:
    """One line for a job's attributes, or for variables, that are set one after the other."""
    values = (each.detail for each in settings)
    if job is None:
        return listing(
            [f"{name} becomes {_value(value)}" for name, value in values], most=VALUES_SHOWN
        )
    return f"{job} gets " + listing(
        [f"{name} = {_value(value)}" for name, value in values], most=VALUES_SHOWN
    )


def _value(value: object) -> str:
    return _time(value) if isinstance(value, float) else shorten(str(value))


class Narrator:
    """Collects each event's happenings in `heard`, and turns them into lines."""

    def __init__(self, model: Network) -> None:
        self.model = model
        self.taking_turns = {
            name for name, own in model.stations.items() if calls(own.discipline, "round_robin")
        }
        self.heard: list[Happening] = []
        self.blocked: set[str | None] = set()
        self.queues: dict[str, str] = {}

    def sentence(self, happening: Happening) -> str | None:
        """None for a happening that a reader can do without."""
        kind, detail, node = happening.kind, happening.detail, happening.node
        template = SENTENCES.get(kind)
        if kind == "block":
            self.blocked.add(happening.job)
        elif kind == "leave" and happening.job in self.blocked:
            self.blocked.remove(happening.job)
            template = "{job} is no longer blocked, and leaves {node}"
        elif node in self.model.joins and kind in ("arrive", "leave"):
            template = "{job} goes on from {node}" if kind == "leave" else None
        elif kind in ("start", "finish") and happening.server is None:
            template = (
                "{job} starts sharing {node}" if kind == "start" else "{job} is finished at {node}"
            )
        elif kind == "start" and node in self.taking_turns and detail is not None:
            template = "{server} gives {job} a turn at {node}, until {detail}"
        elif kind == "start" and detail is None:  # its speed may change
            template = "{server} starts {job} at {node}"
        if template is None:
            return None
        if kind == "interrupt":
            detail = CAUSES[detail]
        elif kind == "fork":
            detail = listing(detail)
        elif isinstance(detail, float):
            detail = _time(detail)
        of_class = f" ({happening.job_class})" if happening.job_class else ""
        server = happening.server
        if kind == "shift":
            server = (
                f"of {server}" if server else "units" if node in self.model.pools else "on duty"
            )
        return template.format(
            job=happening.job, of_class=of_class, node=node, server=server, detail=detail
        )

    def tell(self, simulation: Simulation) -> Iterator[str]:
        """What the latest event brought about, and then each queue that it changed."""
        lines: list[str] = []
        for (is_set, job), run in groupby(self.heard, lambda each: (each.kind == "set", each.job)):
            own = list(run)
            lines += [_values(job, own)] if is_set else filter(None, map(self.sentence, own))
        moves = (each for each in self.heard if each.kind in ("wait", "start", "abandon"))
        for node in dict.fromkeys(each.node for each in moves if each.node):
            if (queue := self.queue(simulation, node)) != self.queues.get(node, "empty"):
                self.queues[node] = queue
                lines.append(f"  queue at {node}: {queue}")
        time = _time(self.heard[0].time) if self.heard else ""
        self.heard.clear()
        return (f"{time:>10}  {line}" for line in lines)

    def queue(self, simulation: Simulation, node: str) -> str:
        """The first few waiting jobs, or only their number if there are too many to sort."""
        waiting = simulation[node].waiting
        jobs = simulation.queue(node) if waiting <= QUEUE_LISTED else []
        if not jobs:
            return f"{waiting:,} jobs" if waiting else "empty"
        more = f" and {len(jobs) - QUEUE_SHOWN} more" if jobs[QUEUE_SHOWN:] else ""
        return " ".join(jobs[:QUEUE_SHOWN]) + more


def _story(model: Network, events: int | None, options: dict[str, Any]) -> Iterator[str]:
    narrator = Narrator(model)
    simulation = Simulation(model, watch=narrator.heard.append, **options)
    yield from description(simulation.plan, simulation.parts)
    if simulation.drawn:
        yield "Drawn for this replication"
    for draw in simulation.drawn:
        yield f"  {'.'.join(map(str, draw.path[1:]))}: {draw.written} = {plain(draw.value, 4)}"
    yield ""
    yield from narrator.tell(simulation)
    if events is None and simulation.plan.is_steady_state:
        events = ENDLESS_EVENTS
    while not simulation.ended and simulation.events_processed != events:
        simulation.step()
        yield from narrator.tell(simulation)
    yield ""
    when = f"at {_time(simulation.clock)}, after {simulation.events_processed:,} events"
    if simulation.ended:
        yield f"The run ends {when}."
    else:
        yield f"The trace stops {when}. For more, give --events or --until."
    if simulation.variables:
        values = (f"{name} = {_value(value)}" for name, value in simulation.variables.items())
        yield f"Variables: {', '.join(values)}"
    for station in simulation.plan.parts.stations:
        for name in (name for name in station.copy_names if simulation[name].jobs):
            waiting = narrator.queue(simulation, name) if simulation[name].waiting else "none"
            yield f"Left at {name}: {simulation[name].jobs:,} in all; waiting: {waiting}"


def trace(model: Network, *, events: int | None = None, **options: Any) -> Iterator[str]:
    """One replication as lines of text, up to a number of events.

    The other options are those of `Simulation`.
    """
    return (printable(line).replace("\n", "\\n") for line in _story(model, events, options))
