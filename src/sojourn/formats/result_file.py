"""Results as JSON and as CSV."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from sojourn.errors import InputError, printable
from sojourn.formats.model_file import to_data
from sojourn.results.intervals import Estimate
from sojourn.results.result import Result

RESULT_FORMAT = 1


def estimate_data(estimate: Estimate) -> dict[str, float | None]:
    data = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return data if estimate.exact is None else data | {"exact": estimate.exact}


def result_data(result: Result) -> dict[str, Any]:
    try:
        model = to_data(result.model)
    except InputError:
        model = None  # it holds Python functions
    data = {
        "format": RESULT_FORMAT,
        "version": result.version,
        "seed": result.seed,
        "replications": result.replications,
        "confidence": result.confidence,
        "partial": result.partial,
        "simulated_time": result.simulated_time,
        "events": result.events,
        "wall_time": result.wall_time,
        "notes": result.notes,
        "model": model,
        "estimates": {address: estimate_data(estimate) for address, estimate in result.items()},
        "occupancy": {
            station: [{"more_than": jobs} | estimate_data(chance) for jobs, chance in chances.items()]
            for station, chances in result.occupancy.items()
        },
    }
    if result.steady_state is not None:
        data["steady_state"] = result.steady_state._asdict()
    if (precision := result.precision) is not None:
        attained = precision.attained if math.isfinite(precision.attained) else None
        data["precision"] = precision._asdict() | {"attained": attained, "reached": precision.is_reached}
    if result.periods:
        data["intervals"] = [
            period._asdict()
            | {"estimates": {address: estimate_data(own[index]) for address, own in result.series.items()}}
            for index, period in enumerate(result.periods)
        ]
    return data


def result_rows(result: Result) -> list[dict[str, Any]]:
    """Tidy rows. With intervals, the whole run's rows come first, with the interval left empty."""
    blank = dict.fromkeys(("interval", "start", "end")) if result.periods else {}
    return [blank | row for row in result.rows()] + result.interval_rows()


def as_cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, and shows it as text after an apostrophe."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip()[:1] in ("=", "+", "-", "@") else "") + printable(value)


def write_csv(rows: Iterable[Mapping[str, Any]], file: TextIO, columns: Iterable[str] | None = None) -> None:
    """Streams the rows. The columns are those of the first row, unless they are given."""
    writer, header = csv.writer(file, lineterminator="\n"), None if columns is None else list(columns)
    if header is not None:
        writer.writerow(map(as_cell, header))
    for row in rows:
        if header is None:
            header = list(row)
            writer.writerow(map(as_cell, header))
        writer.writerow([as_cell(row.get(name)) for name in header])
