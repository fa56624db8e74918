"""A fitted source, as lines of the model file."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.studies.fit.demand.record import SourceFit
from sojourn.studies.fit.times.rounding import number, numbers
from sojourn.studies.fit.writer import (
    ModelWriter,
    choice,
    entry,
    key_for,
    units_per_hour,
)


def source_lines(writer: ModelWriter, source: SourceFit) -> Iterator[str]:
    """The source's name and keys."""
    yield f"  {key_for(source.name)}:"
    hour, period = units_per_hour(writer.unit), writer.period
    per, remark = " / hour" if hour else "", f"{source.count:,} arrivals"
    factor = (hour or 1) / (sum(size * share for size, share in source.batches.items()) or 1)
    if not source.is_steady:
        rates = [rate * factor for rate in source.rates]
        yield from entry(2, "rate", writer.timetable(rates, period.opens) + per, remark)
    elif source.is_poisson or source.gaps is None:
        yield from entry(2, "rate", number(source.rate * factor) + per, remark)
    else:
        yield from writer.distribution(2, "interarrival", source.gaps, source.name)
    if source.batches:
        sizes = f"discrete({numbers(source.batches)}, {numbers(source.batches.values(), 9)})"
        yield from entry(
            2,
            "batch",
            sizes if len(source.batches) > 1 else str(*source.batches),
            "arrivals that tie",
        )
    if source.is_steady and period.opens:
        yield f"    first: {number(period.opens, 9)}"
    if not period.days:
        yield f"    until: {writer.time(period.closes)}"
    if source.classes:
        yield f"    class: {choice(source.classes)}"
    if source.to:
        yield f"    to: {key_for(source.to)}"
