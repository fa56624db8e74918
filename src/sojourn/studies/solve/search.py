"""`solve`: a model in, exact steady-state values out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from sojourn.model.changes import changed
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network, validate
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.metrics import unit_of
from sojourn.studies.run.record import unknown_metric
from sojourn.theory.exact.solution import Exact, exact_values

if TYPE_CHECKING:
    import pandas


class Solution(Mapping[str, Estimate]):
    """Exact values by address, as in `solution["Desk.wait"]`. A metric that theory doesn't give exactly is absent."""

    def __init__(self, model: Network, exact: Exact) -> None:
        self.model = model
        self.exact = exact
        self.method = "; ".join(exact.methods)

    def __getitem__(self, address: str) -> Estimate:
        if address not in self.exact.values:
            raise unknown_metric(address, self.exact.values)
        value = self.exact.values[address]
        return Estimate(value, value, value)

    def __contains__(self, address: object) -> bool:
        return address in self.exact.values

    def __iter__(self) -> Iterator[str]:
        return iter(self.exact.values)

    def __len__(self) -> int:
        return len(self.exact.values)

    def __str__(self) -> str:
        from sojourn.render.terminal import rendered
        from sojourn.studies.solve.page import solution_blocks

        return rendered(solution_blocks(self))

    __repr__ = __str__

    def rows(self) -> list[dict[str, Any]]:
        """One row for each address, with the columns that a run has."""
        time = self.model.time_unit or "time"
        units = {"time": time, "rate": f"per {time}", "share": "share"}
        return [
            {"address": f"{subject}.{metric}", "subject": subject, "metric": metric}
            | dict.fromkeys(("value", "low", "high"), value)
            | {"unit": units.get(unit_of(metric), "number"), "exact": value}
            for subject, figures in self.exact.figures.items()
            for metric, value in figures.items()
        ]

    def frame(self) -> pandas.DataFrame:
        """The values, indexed by address."""
        import pandas

        return pandas.DataFrame(self.rows()).set_index("address")


def solve(model: Network, *, set: Mapping[str, Any] | None = None) -> Solution:
    """The model's steady state from queueing theory, without simulating. `set` is as for `run`.

    Raises NoAnswerError if the model is overloaded, and NoExactMethodError, with the reason, if no method applies.
    """
    plan = validate(changed(require_network(model), set) if set else model)
    return Solution(plan.network, exact_values(plan))
