"""Each station's load and the bottleneck, from the traffic equations."""

from __future__ import annotations

import math
from collections.abc import Iterator

from rich.console import RenderableType

from sojourn.errors import listing, plain
from sojourn.model.validated import Plan
from sojourn.theory.load import Load
from sojourn.theory.opening import opening_loads
from sojourn.views import terminal


def _figure(load: Load) -> str:
    if load.load is None:
        return "–"
    return "endless" if load.load == math.inf else ("" if load.is_exact else "about ") + plain(load.load, 3)


def load_blocks(plan: Plan) -> Iterator[RenderableType]:
    found, while_open = opening_loads(plan)
    known = [load for load in found if load.load]
    if known:
        rows = [[load.name, _figure(load), "overloaded" * (load.verdict == "overloaded")] for load in found]
        yield terminal.table(["", "load while arrivals last" if while_open else "load", ""], rows)
        highest = max(load.load or 0.0 for load in known)
        busiest = [load for load in known if math.isclose(load.load or 0.0, highest)]
        yield terminal.text(f"Bottleneck: {listing(load.name for load in busiest)}, at load {_figure(busiest[0])}.")
    overloaded = [load.name for load in found if load.verdict == "overloaded"]
    if overloaded and plan.is_steady_state:
        yield terminal.text(f"The model is valid, but with {listing(overloaded)} overloaded it has no steady state.")
    else:
        yield terminal.text("The model is valid.")
