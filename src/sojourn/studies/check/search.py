"""`check`: whether a model, and each of its scenarios, can be run."""

from __future__ import annotations

from sojourn.errors import SojournError
from sojourn.model.changes import changed
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, validate


def check(model: Network) -> Plan:
    """The validated model. It raises the first fault of the model or of a scenario."""
    plan = _checked(model)
    for name, changes in plan.network.scenarios.items():
        try:
            _checked(changed(plan.network, changes))
        except SojournError as error:
            error.cause += f" (In the scenario '{name}'.)"
            raise
    return plan


def _checked(model: Network) -> Plan:
    plan = validate(model)
    if plan.parts.measures:  # only the layout of a result knows the metrics that they name
        from sojourn.runner.experiment import Experiment

        Experiment.of(plan, 0).layout.all_columns(plan)
    return plan
