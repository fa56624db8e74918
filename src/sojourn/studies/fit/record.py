"""What fitting finds in a log. Times are in the model's unit."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import computed_field

from sojourn.errors import InputError
from sojourn.formats.logs.left_out import ColumnUse, LeftOut
from sojourn.formats.model_file import FilePath, require_own_format, to_text
from sojourn.formats.output_kinds import FITTED_MODEL
from sojourn.io.checksums import sealed
from sojourn.io.outputs import writing
from sojourn.studies.common.record import Record
from sojourn.studies.common.stored import (
    Count,
    Live,
    Share,
    StoredAddress,
)
from sojourn.studies.fit.checking.record import Compared, FitUncertainty, FitVerdict
from sojourn.studies.fit.demand.record import FittedPeriod, SourceFit
from sojourn.studies.fit.interval_reports.record import ReportFit
from sojourn.studies.fit.process.record import ProcessFit
from sojourn.studies.fit.stations.record import (
    StationFit,
)
from sojourn.studies.fit.writer import comment
from sojourn.studies.run.record import Result


@dataclass(kw_only=True, eq=False, repr=False)
class Fit(Record):
    """A fitted `model`, what it was made from, and how its simulation compares with the log."""

    kind = "fit"

    log: str  # the file's name
    log_file: str | None = None  # its path, as it was given
    # Of the command that repeats it. None for a frame, which no command can read.
    options: dict[str, Any] | None = None
    columns: dict[str, str]  # the header used for each role
    column_uses: list[ColumnUse] = field(default_factory=list)
    rows: Count
    left_out: list[LeftOut]
    outcomes: dict[str, Count]  # as the log spells them, over all its rows
    period: FittedPeriod
    sources: dict[str, SourceFit]
    stations: dict[str, StationFit]
    process: ProcessFit = field(default_factory=ProcessFit)
    classes: list[str] = field(default_factory=list)  # those that the log has visits of
    priorities: dict[str, Count] = field(default_factory=dict)  # by class; smaller goes first
    interval_report: ReportFit | None = None  # then it has no `sources` or `stations`
    verdict: FitVerdict = field(default_factory=FitVerdict)
    uncertainty: FitUncertainty | None = None  # None if the log could not be resampled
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

    def _shown_by(self, module: str) -> ModuleType:
        return super()._shown_by("interval_reports." * bool(self.interval_report) + module)

    def sealed_text(self) -> str:
        """The model file, ending with the mark by which a later fit knows that it is unedited."""
        return sealed(
            self.text or verdict_comment(self.verdict) + to_text(self.model), "sojourn fit"
        )

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes the model file, whose first line is the verdict.

        Any file but an unedited earlier fit needs `overwrite=True`.
        """
        target, log = require_own_format(path), self.path
        if log and os.path.isfile(log) and os.path.isfile(target) and os.path.samefile(target, log):
            raise InputError(f"'{path}' is the log itself. Choose another path for the model.")
        with writing(path, FITTED_MODEL, overwrite) as file:
            file.write(self.sealed_text())


def verdict_comment(verdict: FitVerdict) -> str:
    """The lines that open a fitted model's file."""
    return "".join(f"{comment(line)}\n" for line in (verdict.headline, *verdict.lacks()))
