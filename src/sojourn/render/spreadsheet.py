"""Rows as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, TextIO

from sojourn.errors import printable


def bound(end: float | None) -> float | None:
    """An interval's end, or None for no bound: neither JSON nor a spreadsheet has an infinity."""
    return None if end in (math.inf, -math.inf) else end


def as_cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip()[:1] in ("=", "+", "-", "@") else "") + printable(value)


def _interval_ends(header: list[str]) -> set[str]:
    """They come in pairs, which tells them from a parameter called `high` that is set to inf."""
    figures = [name.removesuffix("low") for name in header if name.rpartition(".")[2] == "low"]
    return {
        figure + end for figure in figures if f"{figure}high" in header for end in ("low", "high")
    }


def write_csv(
    rows: Iterable[Mapping[str, Any]], file: TextIO, columns: Iterable[str] | None = None
) -> None:
    """Streams the rows. The columns are those of the first row, unless they are given."""
    rest = iter(rows)
    if columns is None:
        if (first := next(rest, None)) is None:
            return
        columns, rest = first, chain([first], rest)
    writer, header = csv.writer(file, lineterminator="\n"), list(columns)
    ends = _interval_ends(header)
    writer.writerow(map(as_cell, header))
    for row in rest:
        writer.writerow(
            [bound(row.get(name)) if name in ends else as_cell(row.get(name)) for name in header]
        )
