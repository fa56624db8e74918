"""`sojourn fit`, which reads a log where other studies read a model, and writes a model."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from sojourn.cli.output import ProgressBar
from sojourn.cli.output_files import Inputs, announce, screen
from sojourn.cli.study import ModelOutput, StudyCommand
from sojourn.formats.output_kinds import FITTED_MODEL
from sojourn.studies.common.request import Option

if TYPE_CHECKING:
    from sojourn.studies.common.record import Record
    from sojourn.studies.fit.record import Fit

USUAL_TARGET = "--require 'service_level>=80%' --target-wait 20s"
NOT_FIT = 4  # the exit status


class FitCommand(StudyCommand):
    """Fits, writes the model, and says how to run it."""

    own_options = (
        Option(
            "output",
            "text",
            "FILE",
            "The model file. Default: named after the log.",
            flags=("--output", "-o"),
        ),
    )

    @property
    def _path(self) -> str:
        return self.given["output"] or f"{Path(self.subject.removesuffix('.gz')).stem}.yaml"

    def inputs(self) -> Inputs:
        return {"the log itself": [self.subject]}

    def model_output(self) -> ModelOutput:
        from sojourn.formats.model_file import require_own_format

        def text(fit: Fit) -> str:
            fit.file = self._path
            return fit.sealed_text()

        require_own_format(self._path)
        return ModelOutput(self._path, FITTED_MODEL, text)

    def search(self, progress: ProgressBar) -> Record:
        """As `sojourn.fit`, but messages spell the options as flags."""
        from sojourn.formats.interval_reports.choices import ReportChoices
        from sojourn.formats.logs.choices import Choices
        from sojourn.studies.fit.fitting import fit_log

        settings = {name: self.keywords.get(name) for name in ("seed", "replications", "jobs")}
        choices, asked = Choices.of(self.keywords, as_flags=True), ReportChoices.of(self.keywords)
        return fit_log(self.subject, choices, settings, progress, asked)

    def show(self, record: Record) -> None:
        """A model that failed its test ends the command with a status of its own."""
        from sojourn.studies.fit.record import Fit

        super().show(record)
        failed = isinstance(record, Fit) and record.verdict.outcome == "unfit"
        if not self.given["json"]:
            print(file=screen(self._path))
            advice = f"Try: sojourn run {shlex.quote(self._path)}"
            if isinstance(record, Fit) and record.interval_report:
                advice = f"Try: sojourn staff {shlex.quote(self._path)} {USUAL_TARGET}"
            announce(self._path, "It is not fit to plan with as it stands." if failed else advice)
        if failed:
            raise typer.Exit(NOT_FIT)
