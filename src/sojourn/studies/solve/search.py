"""`solve`: a model in, exact steady-state values out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sojourn.model.changes import changed
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network, validate
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.solve.record import Solution, subjects_of
from sojourn.theory.exact.solution import exact_values


def solve(model: Network, *, set: Mapping[str, Any] | None = None) -> Solution:
    """The model's steady state from queueing theory, without simulating. `set` is as for `run`.

    Raises NoAnswerError if the model is overloaded, and NoExactMethodError, with the reason, if no
    method applies.
    """
    plan = validate(changed(require_network(model), set) if set else model)
    exact = exact_values(plan)
    return Solution(
        stored_model=ModelCopy(plan.network),
        method="; ".join(exact.methods),
        subjects=subjects_of(exact.kinds),
        estimates={address: Estimate(v, v, v) for address, v in exact.values.items()},
    )
