"""A fitted service time, as lines of the model file."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.studies.fit.times.record import ServiceFit
from sojourn.studies.fit.times.rounding import number
from sojourn.studies.fit.writer import ModelWriter, entry


def service_lines(
    writer: ModelWriter,
    depth: int,
    found: ServiceFit,
    station: str,
    job_class: str | None = None,
    divisor: str = "",
) -> Iterator[str]:
    """The `service` key, if the class has its own. A `divisor` is such as server.speed."""
    rule = found.rule if job_class is None else found.class_rules.get(job_class)
    if rule is None:
        return
    times = found.times if job_class is None else found.per_class[job_class]
    place = [station] * (writer.stations > 1)
    spread = writer.short(["service", "times", *place, *filter(None, [job_class])], rule.spread)
    value = rule.formula or spread
    if rule.formula and spread:
        value = f"{value} + {spread}" if rule.is_added else f"({value}) * {spread}"
    if (found.factors or divisor) and rule.formula and (rule.is_added or not spread):
        value = f"({value})"
    if found.factors:
        factors = writer.timetable(found.factors)
        value += f" * {writer.parameter(['service', 'by', 'time', *place], factors)}"
    if divisor:
        value += f" / {divisor}"
    remark = (
        f"{times.count:,} times, with mean {number(times.mean, 4)} and sd {number(times.sd, 4)}"
    )
    yield from entry(depth, "service", value, remark)
