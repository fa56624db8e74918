"""`sojourn staff`, which also writes the model with its new timetable."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sojourn import limits
from sojourn.cli.output import ProgressBar
from sojourn.cli.output_files import Inputs
from sojourn.cli.study import ModelOutput, StudyCommand
from sojourn.formats.output_kinds import STAFFED_MODEL
from sojourn.io.files import numbered, read_bytes
from sojourn.io.outputs import Output
from sojourn.studies.common.request import Option

if TYPE_CHECKING:
    from sojourn.studies.common.record import Record
    from sojourn.studies.staff.record import Staffing


class StaffCommand(StudyCommand):
    """Without --write, the staffed model takes the first name that no file has."""

    own_options = (
        Option(
            "write", "text", "FILE", "Where the staffed model goes. Default: MODEL-staffed.yaml."
        ),
    )

    def inputs(self) -> Inputs:
        table = self.given["shift_table"]
        return {**super().inputs(), "the shift table": [table] if table else []}

    def model_output(self) -> ModelOutput:
        from sojourn.formats.model_file import require_own_format
        from sojourn.studies.staff.staffed_file import staffed_text

        model, path = Path(self.given["model"]), self.given["write"]
        # Read now, because the user may edit it during a long search. A pipe can't be read twice.
        source = read_bytes(model, limits.MODEL_BYTES) if os.path.isfile(model) else b""
        also_forced = []
        if path is None:
            usual = Path(f"{model.stem}-staffed.yaml")
            free = (name for name in numbered(usual) if not os.path.lexists(name))
            path = str(usual if self.given["force"] else next(free))
            also_forced.append(Output(usual, STAFFED_MODEL))
        require_own_format(path)

        def text(staffing: Staffing) -> str:
            staffing.written = path
            return staffed_text(staffing, source, Path(path).absolute().parent)

        return ModelOutput(path, STAFFED_MODEL, text, also_forced)

    def search(self, progress: ProgressBar) -> Record:
        if (path := self.given["shift_table"]) is not None:
            from sojourn.io.tables.options import Reading
            from sojourn.studies.staff.shifts.table import open_table

            # Opened here, so that messages spell the options as flags.
            how = {name: self.given[name] for name in ("sheet", "decimal", "encoding")}
            self.keywords["shift_table"] = open_table(path, Reading(**how, as_flags=True))
        with _solver_silenced():
            return super().search(progress)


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
