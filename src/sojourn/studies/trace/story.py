"""One replication told in words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from sojourn.engine.records import Happening
from sojourn.errors import dotted, listing, plain, printable, shorten
from sojourn.model.network import Network
from sojourn.studies.common.description import description
from sojourn.studies.trace.sentences import Wording, counted, time_in_words
from sojourn.studies.trace.simulation import Simulation

ENDLESS_EVENTS = 200
QUEUE_SHOWN = 12
QUEUE_LISTED = 1000
VALUES_SHOWN = 20
QUEUE_CHANGES = ("wait", "start", "setup", "abandon", "timeout", "discard", "assemble", "jockey")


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
    return time_in_words(value) if isinstance(value, float) else shorten(str(value))


class Narrator(Wording):
    """Collects each event's happenings in `heard`, and turns them into lines."""

    def __init__(self, model: Network) -> None:
        super().__init__(model)
        self.heard: list[Happening] = []
        self.queues: dict[str, str] = {}

    def tell(self, simulation: Simulation) -> Iterator[str]:
        """What the latest event brought about, and then each queue that it changed."""
        lines: list[str] = []
        for (is_set, job), run in groupby(self.heard, lambda each: (each.kind == "set", each.job)):
            own = list(run)
            lines += (
                [_values(self.job(job), own)] if is_set else filter(None, map(self.sentence, own))
            )
        changes = [each for each in self.heard if each.kind in QUEUE_CHANGES]
        nodes = [each.detail for each in changes if each.kind == "jockey"]
        for node in dict.fromkeys(nodes + [each.node for each in changes]):
            if (queue := self.queue(simulation, node)) != self.queues.get(node, "empty"):
                self.queues[node] = queue
                lines.append(f"  queue at {node}: {queue}")
        time = self.times.bare(self.heard[0].time) if self.heard else ""
        self.heard.clear()
        return (f"{time:>10}  {line}" for line in lines)

    def queue(self, simulation: Simulation, node: str) -> str:
        """The first few waiting jobs, or only their number if there are too many to sort."""
        waiting = simulation[node].waiting
        jobs = simulation.queue(node) if waiting <= QUEUE_LISTED else []
        if not jobs:
            return self.words.job.counted(waiting) if waiting else "empty"
        more = f" and {len(jobs) - QUEUE_SHOWN} more" if jobs[QUEUE_SHOWN:] else ""
        return " ".join(jobs[:QUEUE_SHOWN]) + more


def _story(model: Network, events: int | None, options: dict[str, Any]) -> Iterator[str]:
    narrator = Narrator(model)
    simulation = Simulation(model, watch=narrator.heard.append, **options)
    yield from description(simulation.plan, simulation.parts)
    if simulation.drawn:
        yield "Drawn for this replication"
    for draw in simulation.drawn:
        yield f"  {dotted(draw.path[1:])}: {draw.written} = {plain(draw.value, 4)}"
    yield ""
    yield from narrator.tell(simulation)
    if events is None and simulation.plan.is_steady_state:
        events = ENDLESS_EVENTS
    while not simulation.ended and simulation.events_processed != events:
        simulation.step()
        yield from narrator.tell(simulation)
    yield ""
    spent = counted(simulation.events_processed, "event")
    when = f"at {narrator.times.moment(simulation.clock)}, after {spent}"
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
