"""`sojourn staff`, which also writes the model with its new timetable."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sojourn import limits
from sojourn.cli.output import ProgressBar
from sojourn.cli.output_files import Inputs
from sojourn.cli.study import ModelOutput, StudyCommand
from sojourn.formats.output_kinds import STAFFED_MODEL
from sojourn.io.files import numbered, read_bytes
from sojourn.io.outputs import Output
from sojourn.studies.common.request import Option, Request
from sojourn.studies.staff.request import READING_A_REPORT, is_table

if TYPE_CHECKING:
    from sojourn.io.tables.options import Reading
    from sojourn.studies.common.record import Record
    from sojourn.studies.staff.record import Staffing


class StaffCommand(StudyCommand):
    """Without --write, the staffed model takes the first name that no file has."""

    own_options = (
        Option(
            "write", "text", "FILE", "Where the staffed model goes. Default: MODEL-staffed.yaml."
        ),
    )

    source = b""  # the model's text, whose comments the staffed file keeps

    @classmethod
    def given_these(cls, request: Request, given: dict[str, Any]) -> StudyCommand:
        if not is_table(given["model"]):
            return cls(request, given)
        model, *others = request.options
        options = replace(model, kind="file"), *others
        return StaffReportCommand(replace(request, options=options), given)

    def inputs(self) -> Inputs:
        return {**self._subjects(), "the shift table": [*filter(None, [self.given["shift_table"]])]}

    def _subjects(self) -> Inputs:
        return super().inputs()

    def model_output(self) -> ModelOutput:
        from sojourn.formats.model_file import require_own_format
        from sojourn.studies.staff.staffed_file import staffed_text

        model, path = Path(self.given["model"]), self.given["write"]
        also_forced = []
        if path is None:
            usual = Path(f"{model.stem}-staffed.yaml")
            free = (name for name in numbered(usual) if not os.path.lexists(name))
            path = str(usual if self.given["force"] else next(free))
            also_forced.append(Output(usual, STAFFED_MODEL))
        require_own_format(path)

        def text(staffing: Staffing) -> str:
            staffing.written = path
            return staffed_text(staffing, self.source, Path(path).absolute().parent)

        return ModelOutput(path, STAFFED_MODEL, text, also_forced)

    def search(self, progress: ProgressBar) -> Record:
        """Tables are opened here, so that messages spell the options as flags."""
        from sojourn.io.tables.options import Reading

        how = {name: self.given[name] for name in ("sheet", "decimal", "encoding")}
        reading = self._read_subject(Reading(**how, as_flags=True))
        if (path := self.given["shift_table"]) is not None:
            from sojourn.studies.staff.shifts.table import open_table

            self.keywords["shift_table"] = open_table(path, reading)
        with _solver_silenced():
            return super().search(progress)

    def _read_subject(self, reading: Reading) -> Reading:
        """Keeps the model's text, and gives what is left of `reading` for the shift table."""
        # Read now, because the user may edit it during a long search. A pipe can't be read twice.
        if os.path.isfile(model := Path(self.given["model"])):
            self.source = read_bytes(model, limits.MODEL_BYTES)
        return reading


class StaffReportCommand(StaffCommand):
    """It is given an interval report or a forecast, and fits the model first."""

    def _subjects(self) -> Inputs:
        return {"the report itself": [self.subject]}

    def _read_subject(self, reading: Reading) -> Reading:
        from sojourn.studies.staff.from_report import fitted, for_shift_table

        self.subject = fitted(self.subject, self.keywords, reading, self.given["shift_table"])
        self.source = self.subject.text.encode()
        for option in READING_A_REPORT:
            self.keywords.pop(option.name, None)
        return for_shift_table(reading, self.given["shift_table"])


@contextmanager
def _solver_silenced() -> Iterator[None]:
    """SciPy's integer solver may print a debugging line from C, which would spoil the JSON."""
    import ctypes

    kept = os.dup(1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)
