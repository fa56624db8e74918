"""`check`: whether a model, and each of its scenarios, can be run."""

from __future__ import annotations

from sojourn.errors import SojournError
from sojourn.model.changes import changed
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, validate


def check(model: Network) -> Plan:
    """The validated model. It raises the first fault of the model or of a scenario."""
    plan = validate(model)
    for name, changes in plan.network.scenarios.items():
        try:
            validate(changed(plan.network, changes))
        except SojournError as error:
            error.cause += f" (In the scenario '{name}'.)"
            raise
    return plan
