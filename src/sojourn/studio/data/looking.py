"""A data file as the page shows it before the fit: its first rows, its columns, its questions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sojourn.formats.logs.left_out import ColumnUse
from sojourn.formats.logs.preview import LogPreview, preview
from sojourn.studio.data import wording
from sojourn.studio.data.asking import DataAsking, fields_for, fit_choices
from sojourn.studio.data.fields import TIME_UNITS, per_column
from sojourn.studio.data.files import version_of

FIRST_ROWS = 6
MIDNIGHT = " 00:00:00"
USUAL_TARGET_WAIT = "20"  # seconds
ONLY_ARRIVALS = (
    "No column is taken for the service time or the end of service. If one holds either, pick that "
    "in the list above it. If none does, give a service time below, or the model will have no "
    "station."
)


def look(path: Path, asking: DataAsking) -> dict[str, Any]:
    """What `fit` would make of it, with the answers so far."""
    version = version_of(path)
    choices, asked = fit_choices(asking.keywords(asking.stated_kind())[0])
    found = preview(path, choices, FIRST_ROWS, asked)
    reading = choices.reading
    assert isinstance(reading, wording.PlainReading)
    kind = "report" if found.is_interval_report else "log"

    def named(text: str) -> str:
        return text.replace(str(path), Path(asking.name).name)

    made: dict[int, dict[str, str]] = {}
    for place, option, value in asking.standing(kind):
        made.setdefault(place, {})[option] = value
    roles = wording.REPORT_ROLES if found.is_interval_report else wording.LOG_ROLES
    questions = [
        {
            "text": named(reading.cause_of(own)),
            "columns": own.columns,
            "answers": [
                {"label": wording.answer_in_words(each), "options": each} for each in own.answers
            ],
        }
        for own in found.questions
    ]
    return {
        "version": version,
        "kind": kind,
        "rows": found.rows,
        **_columns(found),
        "lacks": ONLY_ARRIVALS if found.has_only_arrivals else None,
        "dates": _dates(found),
        "left_out": list(map(asdict, found.left_out)),
        "notes": list(map(named, found.notes)),
        "questions": questions,
        "problem": found.problem and named(found.problem),
        "made": [{"place": at, "label": wording.answer_in_words(own)} for at, own in made.items()],
        "fields": list(_fields(found, kind)),
        "wrong": asking.keywords(kind)[1],
        "lists": {
            "roles": roles,
            "found_roles": wording.FOUND_ROLES,
            "units": wording.UNITS,
            "time_units": TIME_UNITS,
            "kinds": wording.KINDS,
        },
    }


def _columns(found: LogPreview) -> dict[str, Any]:
    """A grid's columns, or a process's, are not those that the reader makes of them."""
    uses, columns = list(found.columns), []
    for place, header in enumerate(found.headers):
        use = next((own for own in uses if own.header == header), None)
        if use:
            uses.remove(use)
        cells = [row[place] for row in found.first_rows]
        if all(cell.endswith(MIDNIGHT) for cell in cells if cell):  # a workbook's plain dates
            cells = [cell.removesuffix(MIDNIGHT) for cell in cells]
        is_open = bool(header) and bool(use or not found.columns)
        columns.append(
            asdict(use or ColumnUse(header, None)) | {"cells": cells, "is_open": is_open}
        )
    derived = [asdict(own) for own in uses if own.role]
    # What is left out is counted in the rows that were made, and those are not the file's.
    used = None if derived else found.rows - sum(own.rows for own in found.left_out)
    return {"columns": columns, "derived": derived, "used": used}


def _dates(found: LogPreview) -> str | None:
    if found.dates is None:
        return None
    first, last = (f"{own:%a} {own.day} {own:%b %Y}" for own in found.dates)
    return f"They are all from {first}." if first == last else f"They run from {first} to {last}."


def _fields(found: LogPreview, kind: str) -> Iterator[dict[str, Any]]:
    """`start` is what a box holds at first. One that `is_needed` must be filled."""
    own: dict[str, dict[str, Any]] = {}
    if kind == "report":
        own["target_wait"] = {"start": USUAL_TARGET_WAIT}
    if report := found.report:
        if report.threshold is not None:
            own["target_wait"] = {"blank": f"{report.threshold:g} s, from the report"}
        if not all("handle" in queue.means for queue in report.queues.values()):
            own["handle_time"] = {"blank": "not in the report", "is_needed": True}
        if not any(queue.shows_patience for queue in report.queues.values()):
            own["patience"] = {"blank": "nobody hangs up"}
    fields = [field for field in fields_for(kind) if field.name != "service"]
    if found.has_only_arrivals:
        own["servers"] = {"is_rare": False, "blank": "one for every job"}
        sizes = [per_column(use.header) for use in found.columns if use.role == "attribute"]
        service = [field for field in fields_for(kind) if field.name == "service"]
        fields = [*service, *sizes, *fields]
    return (asdict(field) | own.get(field.name, {}) for field in fields)
