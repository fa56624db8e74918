"""The user's model file, with the new timetable in it."""

from __future__ import annotations

from pathlib import Path

from sojourn.errors import printable
from sojourn.formats.model_saving import edited_text
from sojourn.io.checksums import sealed
from sojourn.render.phrases import level
from sojourn.studies.staff.record import ShiftCount, Staffing
from sojourn.studies.staff.wording import breaks_text, span_text


def staffed_text(staffing: Staffing, source: bytes, folder: Path) -> str:
    """An edit of `source` for a file in `folder`, under a comment that lists any shifts."""
    needs = [need.text for need in staffing.requirements]
    needs += [f"{need.text} overall" for need in staffing.overall]
    origin = f"sojourn staff, seed {staffing.seed}, for {'; '.join(dict.fromkeys(needs))}"
    lines = []
    for team in staffing.teams:
        lines.append(f"The timetable of {team.name} is from {origin}.")
        if team.rostered != team.servers:
            lost = f" and shrinkage of {level(team.shrinkage)}" * bool(team.shrinkage)
            lines.append(f"It counts those at work, after any breaks{lost}.")
        lines += [_shift_line(staffing, own) for own in staffing.shifts if own.team == team.name]
    comment = "".join(f"# {printable(' '.join(line.splitlines()))}\n" for line in lines)
    return sealed(comment + edited_text(staffing.model, source, folder), "sojourn staff")


def _shift_line(staffing: Staffing, shift: ShiftCount) -> str:
    start, length = staffing.moment(shift.label), span_text(staffing, shift.length)
    breaks = f", less {breaks_text(staffing, shift)}" * bool(shift.breaks)
    name = f" ({shift.name})" * bool(shift.name)
    return f"  {shift.people} start at {start} and work for {length}{breaks}{name}"
