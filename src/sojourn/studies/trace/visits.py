"""The visit log: one row for each time that a job is offered to a station."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any, TextIO

from pydantic_core import to_json

from sojourn.errors import InputError
from sojourn.model.network import Network
from sojourn.render.spreadsheet import as_cell
from sojourn.studies.trace.logged import LoggedSimulation

if TYPE_CHECKING:
    import pandas

TIMES = ("arrival", "start", "end", "departure", "wait", "service", "setup")

Rows = list[tuple[Any, ...]]


def _log(
    model: Network, events: int | None, options: dict[str, Any]
) -> tuple[list[str], Iterator[Rows]]:
    """The columns, and the rows a few at a time."""
    simulation = LoggedSimulation(model, **options)
    if simulation.plan.is_steady_state and not options.get("stop") and events is None:
        raise InputError(
            "this model never ends by itself, so its log would not either. Give an until.", ("run",)
        )
    return simulation.columns, filter(None, simulation.visits(events))


def visits(model: Network, **options: Any) -> pandas.DataFrame:
    """One replication's visit log. The options are those of `Simulation`."""
    import pandas

    columns, chunks = _log(model, None, options)
    frame = pandas.DataFrame(list(chain.from_iterable(chunks)), columns=columns)
    return frame.astype({name: float for name in columns if name in TIMES})


def write_visits(model: Network, file: TextIO, events: int | None = None, **options: Any) -> None:
    """Streams the log as CSV, for at most this many events. The options are `Simulation`'s."""
    columns, chunks = _log(model, events, options)
    as_field = cache(_as_field)  # the names of classes, nodes and servers come again and again
    file.write(",".join(columns) + "\n")
    for rows in chunks:
        jobs, *others = zip(*rows, strict=True)
        fields = [
            _as_numbers(column) if name in TIMES else map(as_field, column)
            for name, column in zip(columns[1:], others, strict=True)
        ]
        file.write("\n".join(map(",".join, zip(jobs, *fields, strict=True))) + "\n")


def _as_field(name: str | None) -> str:
    if not name:
        return ""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow([as_cell(name)])
    return line.getvalue().removesuffix("\n")


def _as_numbers(times: Sequence[float | None]) -> list[str]:
    """The shortest digits that read back exactly. Python's own would take most of a row's time."""
    return to_json(times).decode()[1:-1].replace("null", "").split(",")
