"""Builds the jobs that stand in a station's line at time 0, and moves between its copies' lines."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.kernel.flows.backlogs import Backlog, WaitingJobs
from sojourn.engine.kernel.flows.jockeying import Jockeying, Lookout
from sojourn.engine.kernel.nodes.entries import InitialJobs
from sojourn.engine.kernel.nodes.places import Place
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import Parts, StationPlan


def initial_jobs(
    context: BuildContext, flow: Flow, plan: StationPlan, place: Place, backlog: Backlog | None
) -> Iterator[InitialJobs]:
    """Those of one copy, class by class."""
    for name, count in plan.initial.items():
        state = flow.entry(plan.name, name)
        entry = context.class_indices[name], state.role.step, state in flow.leaving
        if backlog is None:
            yield InitialJobs(place, count, *entry)
        else:
            waits = plan.initial_wait.get(name)
            stream = None if waits is None else context.stream(waits)
            yield WaitingJobs(backlog, count, *entry, stream)


def let_jobs_jockey(context: BuildContext, parts: Parts) -> None:
    """It comes once every place is there, and before the rules that watch them are linked."""
    for number, plan in enumerate(reversed(parts.stations)):
        if plan.jockey is not None:
            copies = context.places[plan.name]
            jockeying = Jockeying(context.system, copies, plan.jockey, number)
            for copy in copies:
                context.watches.give_signal(copy, Lookout(copy, jockeying))
