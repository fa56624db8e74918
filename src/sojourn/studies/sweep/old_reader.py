"""The JSON of `sojourn sweep` and `sojourn compare`."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from sojourn.statistics.measuring.metrics import unit_of
from sojourn.studies.common.old_reader import Count, Figure, Part, Saved, Share, split_address


class Study(Saved):
    confidence: Share
    partial: bool
    metrics: list[str]
    units: dict[str, str]

    @property
    def time_unit(self) -> str | None:
        named = (
            unit
            for address, unit in self.units.items()
            if unit_of(split_address(address)[1]) == "time"
        )
        return next((unit for unit in named if unit != "time"), self.model_text("time_unit"))


class Point(Part):
    settings: dict[str, Any]
    status: str
    reason: str | None
    replications: Count
    steady_state: dict[str, Any] | None
    notes: list[str]
    estimates: dict[str, Figure]


class SavedSweep(Study):
    vary: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], Field(min_length=1)]
    points: list[Point]

    @model_validator(mode="after")
    def _points_are_on_the_grid(self) -> Self:
        known = {name: set(map(repr, values)) for name, values in self.vary.items()}
        for point in self.points:
            if point.settings.keys() != known.keys() or any(
                repr(v) not in known[n] for n, v in point.settings.items()
            ):
                raise ValueError("a point's settings are not among those varied")
        return self


class Difference(Figure):
    verdict: Literal["higher", "lower", "unclear", "same"]
    basis: str


class Scenario(Part):
    name: str
    changes: dict[str, Any]
    model: dict[str, Any] | None
    estimates: dict[str, Figure]
    differences: dict[str, Difference]


class SavedComparison(Study):
    replications: Count
    confidence_each: Share
    scenarios: Annotated[list[Scenario], Field(min_length=2)]  # with the baseline first
