"""The fitted model as a file to read and edit, with a comment on where each figure came from."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.studies.fit.demand.text import source_lines
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.text import station_lines
from sojourn.studies.fit.times.rounding import call
from sojourn.studies.fit.writer import (
    ModelWriter,
    comment,
    entry,
    group,
    key_for,
)


def model_text(fit: Fit, classes: list[str], warmup: float, replications: int) -> str:
    """The file's text. `classes` are those that the log has visits of."""
    return "\n".join(_lines(fit, classes, warmup, replications)) + "\n"


def _lines(fit: Fit, classes: list[str], warmup: float, replications: int) -> Iterator[str]:
    period = fit.period
    writer = ModelWriter(fit.time_unit, period, len(fit.stations))
    yield comment(
        f"Fitted by `sojourn fit` to {fit.rows_used:,} of the {fit.rows:,} rows of {fit.log}."
    )
    if period.days:
        yield comment(f"Time 0 is midnight, and the day is the average of {period.days:,}.")
    yield from ("format: 1", f"name: {key_for(f'Fitted to {fit.log}')}")
    if fit.time_unit:
        yield f"time_unit: {fit.time_unit}"
    if classes:
        remark = "  # priorities are from who passed whom in the queue" * bool(fit.priorities)
        yield from ("", f"classes:{remark}")
        for name in classes:
            keys = {"priority": str(fit.priorities[name])} if fit.priorities else {}
            yield f"  {key_for(name)}: {group(keys)}"
    yield from ("", "sources:")
    for source in fit.sources.values():
        yield from source_lines(writer, source)
    if fit.stations:
        yield from ("", "stations:")
        for station in fit.stations.values():
            yield from station_lines(writer, station)
    else:
        yield (
            "    # The log has arrivals only. "
            "To serve them, remove the # from the next five lines, and edit."
        )
        yield from ("#    to: Service", "#stations:", "#  Service:", "#    servers: 1")
        yield (f"#    service: {call('exponential', mean=float(f'{0.5 / max(source.rates):.1g}'))}")
    yield from ("", "run:")
    if period.clock:
        yield f'  clock: "{period.clock}"'
    if period.days:
        if warmup:
            yield from entry(
                1, "warmup", writer.time(warmup), "jobs are carried over from the day before"
            )
        yield f"  until: {writer.time(warmup + period.closes)}"
    else:
        yield f"  until: {writer.time(period.closes)}"
    yield f"  replications: {replications}"
    if writer.parameters:
        yield from (
            "",
            "parameters:  # the log's own times, or the means of equal slices of them",
        )
        for name, value in writer.parameters.items():
            yield from entry(1, name, value)
