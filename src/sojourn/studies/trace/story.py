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
    "hold": "{job} is held at {node}, until there is room at {detail}",
    "withdrawn": "{job} will now never leave {node}, and is discarded",
    "assemble": "{node} has a full kit: {job} carries on, and takes in {detail}",
    "backlog": "{job} has already waited {detail}",
    "jockey": "{job} moves from the line at {detail} to the shorter one at {node}",
    "setup": "{server} sets up for {job} at {node}, until {detail}",
    "displace": "{job} is sent away from {node}",
    "timeout": "{job} times out at {node}",
    "discard": "{job} is thrown away at {node}, since its job has timed out",
    "maintain": "{server} at {node} stops for maintenance, until {detail}",
    "crew": "{server} at {node} gets its crew, and is down until {detail}",
    "due": "a stop falls due for {server} at {node}, but has to wait",
    "take": "{job} takes a unit of {detail} at {node}",
    "slots": "{node} has {detail} for the period that begins now",
    "overdue": "{job} has now waited {detail} at {node}",
}
# For a happening whose detail is None, or empty.
WITHOUT_DETAIL = {
    "start": "{server} starts {job} at {node}",  # its speed may change
    "fail": "{server} at {node} breaks down, and needs a crew",
    "maintain": "{server} at {node} stops for maintenance, and needs a crew",
    "fork": "{job} has no parts to split into",
    "assemble": "{node} has a full kit: {job} carries on",
}
WITHOUT_SERVER = {"start": "{job} starts sharing {node}", "finish": "{job} is finished at {node}"}
QUEUE_CHANGES = ("wait", "start", "setup", "abandon", "timeout", "discard", "assemble", "jockey")


def _time(time: float) -> str:
    return plain(time, 6) if time < 1000 else f"{time:.3f}".rstrip("0").rstrip(".")


def _counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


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
        self.in_maintenance: set[tuple[str | None, str | None]] = set()
        self.queues: dict[str, str] = {}

    def _template(self, happening: Happening) -> str | None:
        kind, detail, node = happening.kind, happening.detail, happening.node
        if kind == "leave" and happening.job in self.blocked:
            return "{job} is no longer blocked, and leaves {node}"
        if kind == "leave" and node in self.model.joins:
            return "{job} goes on from {node}"
        if kind == "arrive" and node in self.model.joins and not self.model.joins[node].takes:
            return None
        if kind in WITHOUT_SERVER and happening.server is None:
            return WITHOUT_SERVER[kind]
        if kind in WITHOUT_DETAIL and detail in (None, []):
            return WITHOUT_DETAIL[kind]
        if kind == "start" and node in self.taking_turns:
            return "{server} gives {job} a turn at {node}, until {detail}"
        if kind == "timeout" and detail == "continue":
            return "{job} times out at {node}, but its work stays there as {job}*"
        if kind == "timeout" and happening.server is not None:
            return "{job} times out at {node}, and {server} lets go of it"
        if kind == "repair" and (node, happening.server) in self.in_maintenance:
            return "{server} at {node} is back from maintenance"
        return SENTENCES.get(kind)

    def _remember(self, happening: Happening) -> None:
        """Keeps track of what later sentences depend on."""
        if happening.kind == "block":
            self.blocked.add(happening.job)
        elif happening.kind in ("leave", "timeout"):
            self.blocked.discard(happening.job)
        elif happening.kind == "maintain":
            self.in_maintenance.add((happening.node, happening.server))
        elif happening.kind == "repair":
            self.in_maintenance.discard((happening.node, happening.server))

    def sentence(self, happening: Happening) -> str | None:
        """None for a happening that a reader can do without."""
        kind, detail, node = happening.kind, happening.detail, happening.node
        template = self._template(happening)
        self._remember(happening)
        if template is None:
            return None
        if kind == "interrupt":
            detail = CAUSES[detail]
        elif kind == "slots":
            detail = _counted(detail, "slot")
        elif isinstance(detail, list):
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
        changes = [each for each in self.heard if each.kind in QUEUE_CHANGES]
        nodes = [each.detail for each in changes if each.kind == "jockey"]
        for node in dict.fromkeys(nodes + [each.node for each in changes]):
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
            return _counted(waiting, "job") if waiting else "empty"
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
    names = [name for station in simulation.plan.parts.stations for name in station.copy_names]
    names += [name for name, join in model.joins.items() if join.takes]
    for name in (name for name in names if simulation[name].jobs):
        waiting = narrator.queue(simulation, name) if simulation[name].waiting else "none"
        yield f"Left at {name}: {simulation[name].jobs:,} in all; waiting: {waiting}"


def trace(model: Network, *, events: int | None = None, **options: Any) -> Iterator[str]:
    """One replication as lines of text, up to a number of events.

    The other options are those of `Simulation`.
    """
    return (printable(line).replace("\n", "\\n") for line in _story(model, events, options))
