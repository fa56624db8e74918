"""What `optimize` gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sojourn.model.network import Network
from sojourn.statistics.intervals import Estimate
from sojourn.studies.optimize.candidate import Check
from sojourn.studies.optimize.problem import Problem
from sojourn.studies.run.record import Result

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Outcome:
    """What is known about one setting."""

    setting: dict[str, Any]
    status: str  # best, meets, fails, close, unbounded, undecided, overloaded, unsettled, no answer or invalid
    reason: str
    objective: Estimate
    checks: list[Check]
    replications: int
    is_confirmation: bool  # whether the figures are from the fresh random numbers

    @property
    def label(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.setting.items())


@dataclass(eq=False, repr=False)
class Optimum:
    """`best` is the setting chosen, such as `{"agents": 21}`, or None if none qualifies."""

    problem: Problem
    chosen: Outcome | None
    model: Network | None  # with the best setting
    result: Result | None  # every metric at the best setting, from the fresh random numbers
    outcomes: list[Outcome]  # of every setting looked at, the best objective first
    nearest: list[
        Outcome
    ]  # cheaper settings near the best or, if there is no best, the nearest misses
    too_close: list[Outcome]  # they would be better, but may or may not qualify
    ties: list[Outcome]  # they qualify, and their objective can't be told from the best's
    is_exhaustive: bool
    events: int
    wall_time: float
    partial: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def best(self) -> dict[str, Any] | None:
        return self.chosen.setting if self.chosen else None

    @property
    def seed(self) -> int:
        return self.problem.seed

    def __str__(self) -> str:
        from sojourn.render.terminal import rendered
        from sojourn.studies.optimize.old_terminal import optimum_blocks

        return rendered(optimum_blocks(self))

    __repr__ = __str__

    def _figures(self, outcome: Outcome) -> dict[str, Estimate]:
        varied = self.problem.axes
        found = {check.requirement.figure.text: check.estimate for check in outcome.checks}
        texts = (requirement.figure.text for requirement in self.problem.requirements)
        required = {text: found.get(text, Estimate(None)) for text in texts if text not in varied}
        return {"objective": outcome.objective} | required

    def rows(self) -> list[dict[str, Any]]:
        """One row for each setting looked at."""
        rows = []
        for outcome in self.outcomes:
            row = {
                name: value if isinstance(value, int | float) else str(value)
                for name, value in outcome.setting.items()
            }
            own: dict[str, Any] = {"status": outcome.status}
            for name, estimate in self._figures(outcome).items():
                own |= {
                    name: estimate.value,
                    f"{name}.low": estimate.low,
                    f"{name}.high": estimate.high,
                }
            own |= {"replications": outcome.replications, "reason": outcome.reason}
            # A parameter may have the name of one of these columns.
            rows.append(row | {name + "_" * (name in row): value for name, value in own.items()})
        return rows

    def frame(self) -> pandas.DataFrame:
        """One row for each setting looked at, the best objective first."""
        import pandas

        frame = pandas.DataFrame(self.rows())
        return frame.astype({name: float for name in frame.columns if frame[name].isna().all()})
