"""What a comparison gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, computed_field, model_validator

from sojourn.runner.method import SteadyState
from sojourn.statistics.pairing import Basis, Difference, Verdict
from sojourn.studies.common.record import Proposal, StoredModel
from sojourn.studies.common.stored import (
    Count,
    Estimates,
    Keyed,
    Live,
    Noted,
    Share,
    StoredAddress,
    Written,
    WrittenEstimate,
    estimate_data,
    stored_as,
)
from sojourn.studies.common.variants import VariantsRecord
from sojourn.studies.run.hourly import HourlyLevels
from sojourn.studies.run.record import Result

if TYPE_CHECKING:
    import pandas

_FIGURES = ("baseline_value", "value", "difference", "low", "high")
COLUMNS = ("scenario", "baseline", "address", *_FIGURES, "verdict", "basis", "unit")


@dataclass(frozen=True, kw_only=True)
class _WrittenDifference(WrittenEstimate):
    basis: Basis
    verdict: Verdict

    def difference(self) -> Difference:
        own = self.estimate()
        difference = Difference(own.value, own.low, own.high, self.basis)
        if difference.verdict != self.verdict:
            raise ValueError("the verdict doesn't follow from the interval")
        return difference


def _difference_data(gap: Difference) -> dict[str, Any]:
    return {**estimate_data(gap.estimate), "basis": gap.basis, "verdict": gap.verdict}


_StoredDifference = Annotated[
    Difference, stored_as(_WrittenDifference, _WrittenDifference.difference, _difference_data)
]


@dataclass(kw_only=True, eq=False)
class ComparedScenario(Noted):
    """One scenario's own figures, and its differences from the baseline, which has none."""

    name: str
    changes: Written[dict[str, Any]]
    stored_model: Annotated[StoredModel, Field(alias="model")]
    events: Count
    estimates: Estimates
    differences: dict[StoredAddress, _StoredDifference]
    hours: list[HourlyLevels] = field(default_factory=list)  # if it has a time of day

    @computed_field  # type: ignore[prop-decorator]
    @property
    def distinct(self) -> bool:
        """Whether the runs tell it from the baseline on any metric."""
        return any(each.is_clear for each in self.differences.values())


@dataclass(kw_only=True, eq=False, repr=False)
class Comparison(VariantsRecord):
    """Differences from the baseline, as in `comparison.differences["faster"]["Desk.wait"]`.

    `confidence` is that with which all their intervals hold at once. `model` is the first that was
    given, with its scenarios.
    """

    kind = "compare"

    replications: Count  # of each scenario
    steady_state: Keyed[SteadyState] | None = None
    confidence_each: Share
    variance_reduction: bool = False  # whether control variates adjusted any figure
    scenarios: Annotated[list[ComparedScenario], Field(min_length=2)]  # with the baseline first
    results: Live[dict[str, Result]] = field(default_factory=dict)  # each in the form of a run's

    @model_validator(mode="after")
    def _differences_have_both_sides(self) -> Self:
        base = self.scenarios[0].estimates.keys()
        if any(own.differences.keys() - (base & own.estimates.keys()) for own in self.scenarios):
            raise ValueError("a difference lacks the figures that it is between")
        return self

    @computed_field  # type: ignore[prop-decorator]
    @property
    def baseline(self) -> str:
        """The name of the scenario that the others are measured from."""
        return self.scenarios[0].name

    @computed_field  # type: ignore[prop-decorator]
    @property
    def comparisons(self) -> int:
        """How many differences share the confidence."""
        return sum(len(scenario.differences) for scenario in self.scenarios)

    @property
    def differences(self) -> dict[str, Mapping[Any, Difference]]:
        """By the name of each scenario but the baseline, and then by address."""
        return {scenario.name: scenario.differences for scenario in self.scenarios[1:]}

    def proposals(self) -> list[Proposal]:
        return [Proposal(own.name, own.changes) for own in self.scenarios if own.changes]

    def rows(self) -> list[dict[str, Any]]:
        """One row for each difference. `low` and `high` are the ends of its interval."""
        base, rows = self.scenarios[0], []
        for scenario in self.scenarios:
            for address, gap in scenario.differences.items():
                values = base.estimates[address].value, scenario.estimates[address].value
                cells = (scenario.name, base.name, address, *values, gap.value, gap.low, gap.high)
                words = gap.verdict, gap.basis, self.units[address]
                rows.append(dict(zip(COLUMNS, cells + words, strict=True)))
        return rows

    def frame(self) -> pandas.DataFrame:
        """The differences, indexed by scenario and address."""
        import pandas

        frame = pandas.DataFrame(self.rows(), columns=list(COLUMNS))
        return frame.astype(dict.fromkeys(_FIGURES, float)).set_index(["scenario", "address"])
