"""The JSON of `sojourn fit`."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, model_validator

from sojourn.studies.common.old_reader import (
    Count,
    Figure,
    Number,
    Part,
    Saved,
    Share,
    Size,
    require_same_length,
)


class Plots(Part):
    edges: Annotated[list[Number], Field(min_length=1)]
    observed_shares: list[Number | None]
    fitted_shares: list[Number | None]
    observed_quantiles: list[Number | None]
    fitted_quantiles: list[Number | None]

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        require_same_length(self.edges[1:], self.observed_shares, self.fitted_shares)
        require_same_length(self.observed_quantiles, self.fitted_quantiles)
        return self


class Candidate(Part):
    expression: str
    bic: Number | None
    distance: Number | None
    fits: bool


class Fitted(Part):
    count: Count
    family: str
    expression: str
    candidates: list[Candidate]
    plots: Plots


class Times(Part):
    service: Fitted | None
    patience: Fitted | None


class Staffing(Part):
    servers: list[Size | None]  # None where they are unlimited
    basis: str
    unavailable: Fitted | None


class Station(Times):
    staffing: Staffing
    per_class: dict[str, Times]


class Source(Part):
    gaps: Fitted | None


class LeftOut(Part):
    reason: str
    rows: Count
    first_line: Count


class Period(Part):
    days: Count | None
    every: Size
    labels: list[str]


class Compared(Part):
    log: Number
    simulated: Figure


class SavedFit(Saved):
    log: str
    columns: dict[str, str]
    rows: Count
    rows_used: Count
    left_out: list[LeftOut]
    time_unit: str | None
    replications: Count | None
    confidence: Share | None
    period: Period
    sources: dict[str, Source]
    stations: dict[str, Station]
    comparison: dict[str, Compared]
    by_interval: dict[str, list[Compared | None]]
