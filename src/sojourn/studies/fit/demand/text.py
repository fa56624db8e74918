"""Fitted sources, as lines of the model file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

import numpy as np

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand.record import BUSYNESS, JobsFit, SourceFit
from sojourn.studies.fit.times.rounding import call, number, numbers, shares
from sojourn.studies.fit.writer import ModelWriter, choice, entry, key_for, units_per_hour

NEARLY_ZERO = 0.001  # of the usual rate
GAPS_AGREE = 0.08  # the gaps' own variation, against that which their sums show


def source_lines(writer: ModelWriter, source: SourceFit) -> Iterator[str]:
    """The source's name and keys. A class whose share changes gets a source of its own."""
    period = writer.period
    size = sum(size * share for size, share in source.batches.items()) or 1
    rates = np.array([source.rate] if source.is_steady else source.rates) / size
    factors, assign = list(_factors(writer, source)), ""
    if source.spacing and source.spacing.pauses:
        rates, (factor, assign) = np.array(source.spacing.rates), _pausing(writer, source)
        factors.append(factor)
    elif source.clusters:
        factor, assign = _clustering(writer, source)
        factors.append(factor)
    cohort = period.cohort
    opens, closes = (cohort.opens, cohort.closes) if cohort else (period.opens, period.closes)
    is_waited_for = bool(period.days and opens)
    for name, classes, share in _by_class(source):
        yield f"  {key_for(name)}:"
        if source.is_poisson or factors:
            own = rates * (np.resize(share, len(rates)) if len(rates) > 1 else share)
            count = source.count * sum(source.classes[each] for each in classes or ())
            remark = f"{round(count) if source.class_shares else source.count:,} arrivals"
            begun = [f"timetable([0, 1], at=[0, {writer.time(opens)}])"] * is_waited_for
            yield from entry(2, "rate", " * ".join([_rate(writer, own), *factors, *begun]), remark)
            is_late = len(own) == 1 and period.opens
        else:
            yield from _gaps(writer, source, float(rates[0]))
            is_late = opens
        if source.batches:
            sizes = f"discrete({numbers(source.batches)}, {numbers(source.batches.values(), 9)})"
            sizes = sizes if len(source.batches) > 1 else str(*source.batches)
            yield from entry(2, "batch", sizes, "arrivals that tie")
        if is_late:
            yield f"    first: {number(opens, 9)}"
        if cohort or not period.days:
            yield f"    until: {writer.time(closes)}"
        if classes:
            yield f"    class: {choice(classes)}"
        if attributes := [*_attributes(writer, source, classes)]:
            yield from ["    attributes:", *attributes]
        if assign:
            yield f"    assign: {assign}"
        if source.to:
            yield f"    to: {choice(source.ways or {source.to: 1})}"


def _by_class(source: SourceFit) -> Iterator[tuple[str, dict[str, float], Floats]]:
    """Each source's name, its classes, and its share of the arrivals."""
    if not source.class_shares:
        yield source.name, source.classes, np.ones(1)
        return
    left = 1 - np.sum(list(source.class_shares.values()), axis=0)
    rest = {
        name: round(share * 1e9)
        for name, share in source.classes.items()
        if name not in source.class_shares
    }
    if rest:
        yield (
            f"{source.name} of {next(iter(rest)) if len(rest) == 1 else 'other classes'}",
            shares(rest),
            left.clip(0).round(9),
        )
    for name, own in source.class_shares.items():
        yield f"{source.name} of {name}", {name: 1.0}, np.array(own)


def _rate(writer: ModelWriter, rates: Floats) -> str:
    hour = units_per_hour(writer.unit)
    values = (rates * (hour or 1)).tolist()
    text = writer.timetable(values, writer.period.opens) if values[1:] else number(values[0])
    return text + " / hour" * bool(hour)


def _gaps(writer: ModelWriter, source: SourceFit, rate: float) -> Iterator[str]:
    """The log's own gaps, unless one makes up for another, as between appointments."""
    gaps, spacing = source.gaps, source.spacing
    if gaps and (not spacing or abs(gaps.sd / gaps.mean - spacing.variation) < GAPS_AGREE):
        yield from writer.distribution(2, "interarrival", gaps, source.name)
    elif spacing:
        value = call("gamma", shape=1 / spacing.variation**2, mean=1 / rate)
        yield from entry(2, "interarrival", value, "more regular than chance")


def _factors(writer: ModelWriter, source: SourceFit) -> Iterator[str]:
    """What multiplies the rate, and changes by itself."""
    if busyness := writer.period.busyness:
        if BUSYNESS not in writer.variables:
            writer.variables[BUSYNESS] = "1", "how busy the day is"
            draw = {BUSYNESS: busyness.expression}
            writer.control({"when": "true"}, draw, "the first day's")
            writer.control({"every": "day"}, draw, "and each later day's")
        yield BUSYNESS
    if levels := source.levels:
        name = writer.variable("spell", "0", f"which level the rate of {source.name} is at")
        lengths = [level.length for level in levels]
        onward = [_level(level.onward) for level in levels]
        first = _level([level.share for level in levels])
        writer.control(
            {"every": f"0 if {name} == 0 else {_cases(name, lengths)}"},
            {name: f"{first} if {name} == 0 else {_cases(name, onward)}"},
            "bursts: how long each level lasts, and which comes next",
        )
        factors = [number(own.factor * (own.factor > NEARLY_ZERO), 4) for own in levels]
        burst = _cases(name, factors)
        yield writer.parameter(["burst"], burst) if source.class_shares else f"({burst})"


def _cases(name: str, values: Sequence[str]) -> str:
    """The first value if `name` is 1, the second if it is 2, and so on."""
    earlier = (f"{value} if {name} == {index} else " for index, value in enumerate(values[:-1], 1))
    return "".join(earlier) + values[-1]


def _drawn(values: Sequence[float], chances: Sequence[float]) -> str:
    counts = {
        number(own, 4): round(1e6 * chance) for own, chance in zip(values, chances, strict=True)
    }
    found = shares(counts)
    listed = [value for value in counts if value in found]
    if len(listed) == 1:
        return listed[0]
    return f"discrete([{', '.join(listed)}], {numbers((found[value] for value in listed), 9)})"


def _level(chances: Sequence[float]) -> str:
    return _drawn(range(1, len(chances) + 1), [own * (own > 1e-4) for own in chances])


def _clustering(writer: ModelWriter, source: SourceFit) -> tuple[str, str]:
    """The rate's factor, and what the source assigns."""
    assert source.clusters
    name = writer.variable(
        "pace", "1", f"{source.name} come in clusters: each draws the next's pace"
    )
    return name, f'{{{name}: "{_drawn(source.clusters.factors, source.clusters.chances)}"}}'


def _pausing(writer: ModelWriter, source: SourceFit) -> tuple[str, str]:
    """The rate's factor, and what the source assigns."""
    assert source.spacing
    name = writer.variable("due", "1", f"0 while the next of {source.name} can't come yet")
    delay = writer.timetable(source.spacing.pauses) + f" / {BUSYNESS}" * bool(
        writer.period.busyness
    )
    remark = "arrivals are more regular than chance: a pause follows each"
    writer.control({"when": f"not {name}", "delay": delay}, {name: "1"}, remark)
    return name, f"{{{name}: 0}}"


def _attributes(writer: ModelWriter, source: SourceFit, classes: dict[str, float]) -> Iterator[str]:
    jobs = [own for own in source.jobs if own.job_class in classes]
    if len(jobs) < max(len(classes), 1):
        jobs += [own for own in source.jobs if own.job_class is None]
    names = list(jobs[0].attributes) if jobs else []
    group = "group"
    while group in names:
        group += "_"

    def by_class(values: list[str]) -> str:
        earlier = (
            f"{value} if job.class == {json.dumps(own.job_class, ensure_ascii=False)} else "
            for own, value in zip(jobs[:-1], values, strict=False)
        )
        text = "".join(earlier) + values[-1]
        return key_for(text) if jobs[1:] else text

    def short(own: JobsFit, words: list[str], value: str) -> str:
        value = writer.short([*words, *filter(None, [own.job_class])], value)
        return f"({value})" if jobs[1:] and " if " in value else value

    if any(own.shares[1:] for own in jobs):
        draws = [short(own, ["group", "draw"], _group(writer, own)) for own in jobs]
        yield from entry(3, group, by_class(draws), "jobs of one group have like values")
    for name in names:
        values = [
            short(own, [name, "values"], _attribute(writer, own, name, f"job.{group}"))
            for own in jobs
        ]
        first = jobs[0].attributes[name]
        remark = f"mean {number(first.mean, 4)} and sd {number(first.sd, 4)}"
        yield from entry(3, name, by_class(values), remark * bool(first.sd and not jobs[1:]))
    for name, value in source.extra_attributes.items():
        yield from entry(3, name, writer.short([name, "draw"], value))


def _group(writer: ModelWriter, jobs: JobsFit) -> str:
    if not jobs.shares[1:]:
        return "1"
    chances = (
        writer.short(
            [f"group {index} share", *filter(None, [jobs.job_class])], writer.timetable(own)
        )
        if own[1:]
        else number(own[0])
        for index, own in enumerate(jobs.shares, 1)
    )
    return f"discrete({numbers(range(1, len(jobs.shares) + 1))}, [{', '.join(chances)}])"


def _attribute(writer: ModelWriter, jobs: JobsFit, name: str, group: str) -> str:
    found = jobs.attributes[name]
    value = _cases(group, found.values)
    return f"({value}) * {writer.timetable(found.factors)}" if found.factors else value
