"""The user's model file, with the new timetable in it."""

from __future__ import annotations

from pathlib import Path

from sojourn.errors import printable
from sojourn.formats.model_saving import edited_text
from sojourn.io.checksums import sealed
from sojourn.studies.staff.record import Staffing


def staffed_text(staffing: Staffing, source: bytes, folder: Path) -> str:
    """An edit of `source` for a file in `folder`, under a comment that lists any shifts."""
    required = "; ".join(need.text for need in staffing.requirements)
    origin = f"sojourn staff, seed {staffing.seed}"
    lines = [f"The timetable of {staffing.station} is from {origin}, for {required}."]
    lines += [
        f"  {shift.people} start at {shift.label} and work for {shift.length:g}"
        for shift in staffing.shifts
    ]
    comment = "".join(f"# {printable(' '.join(line.splitlines()))}\n" for line in lines)
    return sealed(comment + edited_text(staffing.model, source, folder), "sojourn staff")
