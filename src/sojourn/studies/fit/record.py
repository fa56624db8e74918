"""What fitting finds in a log. Times are in the model's unit."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sojourn.errors import InputError
from sojourn.formats.model_file import FilePath, require_own_format
from sojourn.formats.output_kinds import FITTED_MODEL
from sojourn.io.checksums import sealed
from sojourn.io.outputs import writing
from sojourn.model.distributions.base import Floats
from sojourn.model.network import Network
from sojourn.statistics.intervals import Estimate
from sojourn.studies.run.record import Result

Shares = dict[str, float]


@dataclass(frozen=True)
class LeftOut:
    reason: str
    rows: int
    first_line: int
    counted_as_arrivals: bool  # the row did arrive, and only its other times are unusable


@dataclass(frozen=True)
class Candidate:
    family: str
    expression: str
    bic: float  # above the best candidate's; lower is better
    distance: float  # the largest gap between its distribution function and the log's
    fits: bool


@dataclass(frozen=True)
class Plots:
    """The data for a histogram and a Q-Q plot of the log's values against the chosen distribution."""

    edges: Floats
    observed_shares: Floats  # of all values, in each bin. The longest lie beyond the last edge
    fitted_shares: Floats
    probabilities: Floats
    observed_quantiles: Floats
    fitted_quantiles: Floats


@dataclass(frozen=True)
class TimeFit:
    count: int
    mean: float
    sd: float
    family: str  # of the chosen distribution
    expression: str
    candidates: list[Candidate]  # for the values above 0, best first
    plots: Plots


@dataclass(frozen=True)
class PatienceFit:
    count: int  # jobs with a known wait, served or not
    abandoned: int
    total_wait: float
    mean: float  # if patience is exponential: all the waiting, over the number who gave up
    naive_mean: float  # the mean wait of those who gave up, which is too small
    family: str
    expression: str
    candidates: list[Candidate]
    plots: Plots  # the log's side is the Kaplan-Meier estimate


@dataclass(frozen=True)
class Onward:
    to: Shares = field(default_factory=dict)
    on_abandon: Shares = field(default_factory=dict)
    on_drop: Shares = field(default_factory=dict)
    becomes: Shares = field(default_factory=dict)


@dataclass(frozen=True)
class ClassFit:
    """What a class has of its own at a station."""

    service: TimeFit | None
    patience: PatienceFit | None
    onward: Onward


@dataclass(frozen=True)
class Staffing:
    servers: list[float]  # one number, or one for each interval
    basis: str  # how they were found, in words
    unavailable: TimeFit | None = None  # a server's pause between jobs while others wait


@dataclass(frozen=True)
class StationFit:
    name: str
    outcomes: dict[str, int]
    wait: float | None  # the mean over served jobs
    service: TimeFit | None
    patience: PatienceFit | None
    staffing: Staffing
    capacity: int | None
    balk: dict[int, float]
    onward: Onward
    per_class: dict[str, ClassFit]


@dataclass(frozen=True)
class SourceFit:
    name: str
    to: str | None
    count: int
    rate: float  # over the whole period
    rates: list[float]  # in each interval
    is_steady: bool  # whether the model uses one rate throughout
    is_poisson: bool  # if not, the model draws the gaps
    gaps: TimeFit | None  # between arrivals, in a log of one stretch
    batches: dict[int, float]  # the shares of each size of group, if jobs arrive in groups
    classes: Shares


@dataclass(frozen=True)
class Period:
    """The stretch of time that the model covers: an average day, or the log from end to end."""

    days: int | None  # how many were averaged
    clock: str | None  # the time of day at time 0
    every: float
    labels: list[str]  # of the intervals
    opens: float  # when arrivals begin
    closes: float


@dataclass(frozen=True)
class Compared:
    address: str
    log: float
    simulated: Estimate


@dataclass(eq=False, repr=False)
class Fit:
    """A fitted model, what it was made from, and how its simulation compares with the log."""

    log: str
    columns: dict[str, str]  # the header used for each role
    rows: int
    left_out: list[LeftOut]
    outcomes: dict[str, int]  # as the log spells them, over all its rows
    time_unit: str | None
    period: Period
    sources: dict[str, SourceFit]
    stations: dict[str, StationFit]
    notes: list[str]
    priorities: dict[str, int] = field(default_factory=dict)  # by class; smaller goes first
    path: Path | None = None  # of the log
    options: dict[str, Any] | None = (
        None  # of the command that repeats it. None for a frame, which no command can read
    )
    text: str = ""  # the model file
    model: Network = field(default_factory=Network)
    result: Result | None = None
    comparison: dict[str, Compared] = field(default_factory=dict)
    by_interval: dict[str, list[Compared | None]] = field(default_factory=dict)

    @property
    def rows_used(self) -> int:
        return self.rows - sum(entry.rows for entry in self.left_out)

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes the model file, with its comments. Any file but an unedited earlier fit needs `overwrite=True`."""
        target = require_own_format(path)
        if (
            self.path
            and os.path.isfile(self.path)
            and os.path.isfile(target)
            and os.path.samefile(target, self.path)
        ):
            raise InputError(f"'{path}' is the log itself. Choose another path for the model.")
        with writing(path, FITTED_MODEL, overwrite) as file:
            file.write(sealed(self.text, "sojourn fit"))

    def data(self) -> dict[str, Any]:
        """Everything, as JSON can hold it."""
        from sojourn.studies.fit.old_writer import fit_data

        return fit_data(self)

    def __str__(self) -> str:
        from sojourn.studies.fit.old_terminal import as_text

        return as_text(self)

    __repr__ = __str__
