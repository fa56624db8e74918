"""What `optimize` gives back."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, computed_field, model_validator

from sojourn.model.changes import changed
from sojourn.model.network import Network
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.record import Proposal
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.common.stored import (
    Count,
    Estimates,
    Live,
    Number,
    StoredEstimate,
    Written,
    WrittenEstimate,
    estimate_data,
    require_same_length,
    stored_as,
)
from sojourn.studies.decisions.formulas import Verdict
from sojourn.studies.decisions.record import Criterion, Decision, figure_columns
from sojourn.studies.run.hourly import HourlyLevels
from sojourn.studies.run.record import Result

if TYPE_CHECKING:
    import pandas

# docs/guides/optimize.md says what each means.
Status = Literal[
    "best",
    "meets",
    "fails",
    "close",
    "unbounded",
    "undecided",
    "overloaded",
    "unsettled",
    "no answer",
    "invalid",
]


@dataclass(frozen=True, kw_only=True)
class Objective(Criterion):
    """What the best setting has least, or most, of."""

    sense: Literal["minimize", "maximize"]
    is_simulated: bool = True  # whether it holds a metric


class RequiredFigure(NamedTuple):
    """How one setting stands against one requirement."""

    estimate: Estimate
    target: float
    verdict: Verdict


@dataclass(frozen=True, kw_only=True)
class _WrittenRequiredFigure(WrittenEstimate):
    target: Number
    verdict: Verdict


_StoredRequiredFigure = Annotated[
    RequiredFigure,
    stored_as(
        _WrittenRequiredFigure,
        lambda own: RequiredFigure(own.estimate(), own.target, own.verdict),
        lambda own: estimate_data(own.estimate) | {"target": own.target, "verdict": own.verdict},
    ),
]


@dataclass(frozen=True, kw_only=True)
class SettingOutcome:
    """What is known about one setting."""

    setting: Written[dict[str, Any]]
    status: Status
    reason: str  # for any status that needs one
    advice: str = ""  # where it is too close to call, and more runs would not help
    replications: Count
    fresh: bool  # whether the figures are from the random numbers kept for confirming
    objective: StoredEstimate
    requirements: list[_StoredRequiredFigure | None]  # None where it was never looked at


@dataclass(kw_only=True, eq=False, repr=False)
class Optimum(Decision):
    """`best` is the setting chosen, such as `{"agents": 21}`, or None if none qualifies."""

    kind = "optimize"

    vary: Annotated[Written[dict[str, list[Any]]], Field(min_length=1)]
    objective: Objective
    exhaustive: bool  # whether every better setting was ruled out
    confirmation: SettingOutcome | None  # of the best setting
    nearest: list[SettingOutcome]  # cheaper ones near the best or, with no best, the nearest misses
    too_close: list[SettingOutcome]  # they would be better, but may or may not qualify
    ties: list[SettingOutcome]  # they qualify, and their objective can't be told from the best's
    settings: list[SettingOutcome]  # all that were looked at, the best objective first
    estimates: Estimates  # every metric at the best setting, from the fresh random numbers
    hours: list[HourlyLevels] = field(
        default_factory=list
    )  # at the best setting, with a time of day
    variance_reduction: bool = False  # whether control variates adjusted any setting's figures
    result: Live[Result | None] = None  # the same as a run gives them. A saved optimum has none

    @model_validator(mode="after")
    def _outcomes_fit(self) -> Self:
        best = filter(None, [self.confirmation])
        for each in (*best, *self.nearest, *self.too_close, *self.ties, *self.settings):
            require_same_length(each.requirements, self.requirements)
            if each.setting.keys() != self.vary.keys():
                raise ValueError("a setting's names are not those varied")
        return self

    @computed_field  # type: ignore[prop-decorator]
    @property
    def best(self) -> Written[dict[str, Any] | None]:
        """The value of each thing that was varied, or None if no setting qualifies."""
        return self.confirmation.setting if self.confirmation else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def units(self) -> dict[str, str]:
        """The unit of each of the `estimates`."""
        return self.units_of(list(self.estimates))

    @property
    def model(self) -> Network | None:  # type: ignore[override]
        """The model with the best setting, or None if there is none."""
        return None if self.best is None else changed(self.stored_model.network, self.best)

    @property
    def size(self) -> int:
        """How many settings there are in range."""
        return math.prod(map(len, self.vary.values()))

    def proposals(self) -> list[Proposal]:
        words = SettingWords(self.stored_model)
        return [] if self.best is None else [Proposal(words.phrase(self.best), self.best)]

    def required_figures(self, outcome: SettingOutcome) -> dict[str, Estimate]:
        """A setting's figure for each formula that is required, but for those that are varied."""
        found: dict[str, Estimate] = {}
        for need, own in zip(self.requirements, outcome.requirements, strict=True):
            if need.figure not in self.vary:
                found[need.figure] = own.estimate if own else Estimate(None)
        return found

    def rows(self) -> list[dict[str, Any]]:
        """What `--csv` writes: one row for each setting looked at."""
        rows = []
        for outcome in self.settings:
            row = {
                name: value if isinstance(value, int | float) else str(value)
                for name, value in outcome.setting.items()
            }
            own: dict[str, Any] = {"status": outcome.status}
            own |= figure_columns("objective", outcome.objective)
            for name, estimate in self.required_figures(outcome).items():
                own |= figure_columns(name, estimate)
            own |= {"replications": outcome.replications, "reason": outcome.reason}
            # A parameter may have the name of one of these columns.
            rows.append(row | {name + "_" * (name in row): value for name, value in own.items()})
        return rows

    def frame(self) -> pandas.DataFrame:
        """One row for each setting looked at, the best objective first."""
        import pandas

        frame = pandas.DataFrame(self.rows())
        return frame.astype({name: float for name in frame.columns if frame[name].isna().all()})
