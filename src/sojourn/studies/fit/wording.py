"""Pieces that the tables of several parts of a fit share."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sojourn.errors import listing
from sojourn.notes import Note
from sojourn.render.page import Label
from sojourn.render.sheets import SheetValue, clock_columns
from sojourn.statistics.digits import figure
from sojourn.studies.fit.writer import units_per_hour


def headers(*words: str) -> list[Label]:
    """In a report, they start with a capital."""
    return [Label(each, each.capitalize()) for each in words]


def per_hour(unit: str | None) -> tuple[str, float]:
    """What a column of rates is called, and the factor that turns the model's rates into it."""
    hour = units_per_hour(unit)
    return ("per hour", hour) if hour else ("rate", 1.0)


def shares_text(shares: dict[str, float]) -> str:
    """Such as "Help 20%, exit 80%"."""
    return ", ".join(
        name if share == 1 else f"{name} {figure(100 * share, digits=3)}%"
        for name, share in shares.items()
    )


def interval_columns(labels: list[str]) -> tuple[list[str], list[list[SheetValue]]]:
    """For a sheet: the headers that say when an interval begins, and each one's cells."""
    when, times = clock_columns(labels)
    return (when, times) if when else (["from"], [[_as_number(label)] for label in labels])


def _as_number(label: str) -> SheetValue:
    try:
        return float(label)
    except ValueError:
        return label


def summed_up(notes: Iterable[Note]) -> list[str]:
    """Of the notes that differ only in their subject and figures, the first speaks for the rest."""
    groups: dict[str, list[Note]] = {}
    for note in notes:
        form = note.subject and re.sub(r"\d([\d,.]*\d)?", "", note.replace(note.subject, ""))
        groups.setdefault(form or note, []).append(note)
    return [
        f"{first} It is much the same at {listing(others, most=3)}." if others else first
        for first, *rest in groups.values()
        for others in [dict.fromkeys(own.subject for own in rest if own.subject)]
    ]
