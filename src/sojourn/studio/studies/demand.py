"""The edit after which a study can ask "what if a fifth more came?" of a timetable of arrivals."""

from __future__ import annotations

from typing import Any

from sojourn.formats.yaml.editor import Document, at
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Name, Operation
from sojourn.model.planning.validation import Plan

DEMAND = "demand"


def demand_edit(plan: Plan, text: str) -> dict[str, Any] | None:
    """It multiplies every arrival rate by a new parameter. None if that isn't needed, or can't be.

    `text` is the model's.
    """
    network, data = plan.network, Document(text).data
    rates = {name: at(data, ("sources", name, "rate")) for name in network.sources}
    is_taken = DEMAND in (*network.parameters, *network.variables, *network.pools)
    has_timetable = any(path[0] == "sources" for path, _ in plan.parts.timetables())
    if is_taken or not has_timetable or not all(isinstance(own, str) for own in rates.values()):
        return None
    values = {("parameters", DEMAND): "1"} | {
        ("sources", name, "rate"): str(Operation("*", parse(rate), Name(DEMAND)))
        for name, rate in rates.items()
    }
    edits = [{"do": "set", "path": path, "value": value} for path, value in values.items()]
    return {"do": "several", "edits": edits}
