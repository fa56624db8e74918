"""What fitting finds in a log. Times are in the model's unit."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, computed_field, model_validator

from sojourn.errors import InputError
from sojourn.formats.logs.left_out import LeftOut
from sojourn.formats.model_file import FilePath, require_own_format, to_text
from sojourn.formats.output_kinds import FITTED_MODEL
from sojourn.io.checksums import sealed
from sojourn.io.outputs import writing
from sojourn.model.distributions.base import Floats
from sojourn.studies.common.record import Record
from sojourn.studies.common.stored import (
    Count,
    Live,
    Number,
    Share,
    Size,
    StoredAddress,
    StoredEstimate,
    require_same_length,
    stored_as,
)
from sojourn.studies.run.record import Result


def as_numbers(values: Iterable[float]) -> list[float | None]:
    """For JSON, which has no NaN and no infinity."""
    return [value if math.isfinite(value) else None for value in np.asarray(values).tolist()]


def _with_text_keys(shares: dict[int, float]) -> dict[str, float]:
    return {str(count): share for count, share in shares.items()}


Shares = dict[str, Share]
SharesByCount = Annotated[dict[int, float], stored_as(dict[int, Share], dict, _with_text_keys)]
Score = Annotated[
    float,
    stored_as(
        Number | None,
        lambda score: math.inf if score is None else score,
        lambda score: as_numbers([score])[0],
    ),
]
Curve = Annotated[
    Floats, stored_as(list[Number | None], lambda values: np.array(values, dtype=float), as_numbers)
]
ServerCounts = Annotated[
    list[float],
    stored_as(
        Annotated[list[Size | None], Field(min_length=1)],
        lambda counts: [math.inf if count is None else count for count in counts],
        as_numbers,
    ),
]


@dataclass(frozen=True)
class CandidateFit:
    """One family of distributions that was tried, and how well it did."""

    family: str
    expression: str
    bic: Score  # above the best candidate's; lower is better
    distance: Score  # the largest gap between its distribution function and the log's
    fits: bool


@dataclass(frozen=True)
class Plots:
    """The data for a histogram and a Q-Q plot of the log against the chosen distribution."""

    edges: Curve
    observed_shares: Curve  # of all values, in each bin. The longest lie beyond the last edge
    fitted_shares: Curve
    probabilities: Curve
    observed_quantiles: Curve
    fitted_quantiles: Curve

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        require_same_length(self.edges[1:], self.observed_shares, self.fitted_shares)
        require_same_length(self.observed_quantiles, self.fitted_quantiles)
        if np.isnan(self.edges).any():
            raise ValueError("each of its edges should be a number")
        return self


@dataclass(frozen=True)
class TimeFit:
    """A sample of times, and the distribution that the model uses for it."""

    count: Count
    mean: Size
    sd: Size
    family: str  # of the chosen distribution
    expression: str
    candidates: list[CandidateFit]  # for the values above 0, best first
    plots: Plots


@dataclass(frozen=True)
class PatienceFit:
    """How long jobs will wait, allowing for those that were served first."""

    count: Count  # jobs with a known wait, served or not
    abandoned: Count
    total_wait: Size
    mean: Size  # if patience is exponential: all the waiting, over the number who gave up
    naive_mean: Size  # the mean wait of those who gave up, which is too small
    family: str
    expression: str
    candidates: list[CandidateFit]
    plots: Plots  # the log's side is the Kaplan-Meier estimate


@dataclass(frozen=True)
class RoutingFit:
    """The shares of the jobs that go each way, under the model's keys for them."""

    to: Shares = field(default_factory=dict)
    on_abandon: Shares = field(default_factory=dict)
    on_drop: Shares = field(default_factory=dict)
    becomes: Shares = field(default_factory=dict)


@dataclass(frozen=True)
class ClassFit:
    """What a class has of its own at a station."""

    service: TimeFit | None
    patience: PatienceFit | None
    onward: RoutingFit


@dataclass(frozen=True)
class ServersFit:
    """How many servers a station had. Unlimited is `inf`, which JSON holds as null."""

    servers: ServerCounts  # one number, or one for each interval
    basis: str  # how they were found, in words
    unavailable: TimeFit | None = None  # a server's pause between jobs while others wait


@dataclass(frozen=True)
class StationFit:
    """All that was found for one station. `outcomes` counts its visits by how they ended."""

    name: str
    outcomes: dict[str, Count]
    wait: Size | None  # the mean over served jobs
    service: TimeFit | None
    patience: PatienceFit | None
    staffing: ServersFit
    capacity: Count | None
    balk: SharesByCount
    onward: RoutingFit
    per_class: dict[str, ClassFit]


@dataclass(frozen=True)
class SourceFit:
    """The arrivals of the cases that begin at one station. Rates are per unit of time."""

    name: str
    to: str | None
    count: Count
    rate: Size  # over the whole period
    rates: list[Size]  # in each interval
    is_steady: bool  # whether the model uses one rate throughout
    is_poisson: bool  # if not, the model draws the gaps
    gaps: TimeFit | None  # between arrivals, in a log of one stretch
    batches: SharesByCount  # the shares of each size of group, if jobs arrive in groups
    classes: Shares


@dataclass(frozen=True)
class FittedPeriod:
    """The stretch of time that the model covers: an average day, or the log from end to end."""

    days: Count | None  # how many were averaged
    clock: str | None  # the time of day at time 0
    every: Size
    labels: list[str]  # of the intervals
    opens: Number  # when arrivals begin
    closes: Number


@dataclass(frozen=True)
class Compared:
    """One figure, as the log has it and as the model gives it."""

    address: StoredAddress
    log: Number
    simulated: StoredEstimate


@dataclass(kw_only=True, eq=False, repr=False)
class Fit(Record):
    """A fitted `model`, what it was made from, and how its simulation compares with the log."""

    kind = "fit"

    log: str  # the file's name
    # Of the command that repeats it. None for a frame, which no command can read.
    options: dict[str, Any] | None = None
    columns: dict[str, str]  # the header used for each role
    rows: Count
    left_out: list[LeftOut]
    outcomes: dict[str, Count]  # as the log spells them, over all its rows
    period: FittedPeriod
    sources: dict[str, SourceFit]
    stations: dict[str, StationFit]
    priorities: dict[str, Count] = field(default_factory=dict)  # by class; smaller goes first
    replications: Count | None = None  # None if the model was not simulated
    confidence: Share | None = None
    comparison: dict[str, Compared] = field(default_factory=dict)
    by_interval: dict[StoredAddress, list[Compared | None]] = field(default_factory=dict)
    file: str | None = None  # where the command wrote the model
    path: Live[Path | None] = None  # of the log
    text: Live[str] = ""  # the model file, with a comment on where each figure came from
    result: Live[Result | None] = None  # of the simulation

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rows_used(self) -> int:
        """Those that were not left out for any reason."""
        return self.rows - sum(entry.rows for entry in self.left_out)

    def sealed_text(self) -> str:
        """The model file, ending with the mark by which a later fit knows that it is unedited."""
        return sealed(self.text or to_text(self.model), "sojourn fit")

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes the model file. Any file but an unedited earlier fit needs `overwrite=True`."""
        target, log = require_own_format(path), self.path
        if log and os.path.isfile(log) and os.path.isfile(target) and os.path.samefile(target, log):
            raise InputError(f"'{path}' is the log itself. Choose another path for the model.")
        with writing(path, FITTED_MODEL, overwrite) as file:
            file.write(self.sealed_text())
