"""Each station's load and the bottleneck, from the traffic equations."""

from __future__ import annotations

import math
from collections.abc import Iterator

from rich.console import RenderableType

from sojourn.errors import listing
from sojourn.model.planning.validation import Plan
from sojourn.render import terminal
from sojourn.theory.loads.long_run import Load
from sojourn.theory.loads.one_day import Opening, opening_loads
from sojourn.theory.loads.ranges import Range


def _cell(load: Range) -> str:
    return str(load) if load.is_known else "–"


def _verdict(load: Load) -> str:
    """Stable goes without saying, unless it is offered more than it can do."""
    return (
        load.verdict
        if load.verdict == "overloaded" or (load.verdict == "stable" and load.offered.low >= 1)
        else ""
    )


def _bottleneck(known: list[Load]) -> str:
    """It is named only where the bounds settle it."""
    surest = max(known, key=lambda load: load.carried)
    equals = [
        load for load in known if str(load.carried) == str(surest.carried) and load.carried.is_exact
    ] or [surest]
    rivals = [
        load
        for load in known
        if load not in equals and load.carried.high > surest.carried.low * (1 + 1e-9)
    ]
    if not rivals:
        words = "at load" if surest.carried.is_exact else "whose load is"
        return f"Bottleneck: {listing(load.name for load in equals)}, {words} {surest.carried}."
    suspects = sorted([*equals, *rivals], key=lambda load: (-load.offered.low, -load.carried.high))
    return (
        f"Bottleneck: {listing((load.name for load in suspects), 'or', most=4)}. A run will tell."
    )


def _table(opening: Opening) -> Iterator[RenderableType]:
    found = opening.loads
    has_losses = any(
        load.offered.is_known and str(load.offered) != str(load.carried) for load in found
    )
    rows = [
        [load.name, _cell(load.carried), _cell(load.offered) * has_losses, _verdict(load)]
        for load in found
    ]
    yield terminal.table(["", f"load {opening.when}".strip(), "offered", ""], rows)
    if has_losses:
        yield terminal.text(
            "The load is that of the jobs that are served. Offered is what it would be if all were."
        )
    if any(not time.is_exact for time in opening.capacity.values()):
        yield terminal.text(
            "Where work comes or is done well after arrivals end, its load is given as a range."
        )
    if opening.draws:
        yield terminal.text(
            f"With once, each replication has its own loads. These span {opening.draws} draws."
        )


def load_blocks(plan: Plan) -> Iterator[RenderableType]:
    opening = opening_loads(plan)
    limited = {station.name for station in plan.parts.stations if station.most_servers < math.inf}
    suspects = [
        load
        for load in opening.loads
        if load.carried.high
        and (load.carried.is_known or load.kind == "pool" or load.name in limited)
    ]
    if any(load.carried.is_known or load.offered.is_known for load in suspects):
        yield from _table(opening)
        if any(load.carried.is_known for load in suspects):
            yield terminal.text(_bottleneck(suspects))
    overloaded = [load.name for load in opening.loads if load.verdict == "overloaded"]
    if overloaded and plan.is_steady_state:
        yield terminal.text(
            f"The model is valid, but with {listing(overloaded)} overloaded it has no steady state."
        )
    else:
        yield terminal.text("The model is valid.")
