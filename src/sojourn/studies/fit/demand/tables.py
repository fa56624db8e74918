"""What a fit shows of the arrivals."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import listing, shorten
from sojourn.render.page import Block, BriefBlock, Table
from sojourn.render.sheets import Quantity, Sheet, SheetValue
from sojourn.statistics.digits import figure
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.fit.demand.record import CLOSED, SourceFit
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.wording import headers, interval_columns, per_hour, shares_text


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal."""
    yield arrivals(fit)
    yield from _remarks(fit)


def report(fit: Fit) -> Iterator[Block]:
    """For the report."""
    yield arrivals(fit)
    yield from _remarks(fit)


def _remarks(fit: Fit) -> Iterator[str]:
    period, sentences = fit.period, []
    if period.week:
        sentences.append(_week_in_words(fit))
    if period.busyness:
        sentences.append(
            f"Busy and quiet days differ with an sd of {period.busyness.sd:.0%}, beyond chance."
        )
    carried = [own for source in fit.sources.values() for own in source.jobs]
    if carried:
        drift = any(own.shares[0][1:] for own in carried)
        names = listing(carried[0].attributes)
        sentences.append(f"Jobs carry {names}{', in a mix that changes with time' * drift}.")
    if sentences:
        yield " ".join(sentences)


def _week_in_words(fit: Fit) -> str:
    period, week = fit.period, fit.period.week or []
    size, kinds = len(period.labels) // 7, []
    for kind in dict.fromkeys(week):
        days = [day for day in range(7) if week[day] == kind]
        names = listing(period.labels[day * size].rpartition(" ")[0] for day in days)
        rates = (own.rates[days[0] * size : (days[0] + 1) * size] for own in fit.sources.values())
        volume = figure(sum(map(sum, rates)) * period.every, digits=3)
        kinds.append(f"{'none' if kind == CLOSED else volume} on {names}")
    return f"Arrivals a day: {'; '.join(kinds)}."


def arrivals(fit: Fit) -> Table:
    """How jobs come from each source."""
    label, factor = per_hour(fit.time_unit)
    rows = [
        [
            source.name,
            _pattern(source),
            shorten(shares_text(source.classes), 70),
            f"{source.count:,}",
            figure(source.rate * factor),
            "" if source.is_steady else figure(max(source.rates) * factor),
            *([figure(source.gaps.mean), figure(source.gaps.sd)] if source.gaps else ["", ""]),
        ]
        for source in fit.sources.values()
    ]
    titles = headers("source", "pattern", "classes", "arrivals", label, "at most", "mean gap", "sd")
    return Table("Arrivals", titles, rows, left=3)


def _pattern(source: SourceFit) -> str:
    words = ["steady" if source.is_steady else "by interval"]
    words += ["changing mix"] * bool(source.class_shares)
    if source.levels or source.clusters:
        words.append("in bursts" if source.levels else "in clusters")
    elif source.spacing:
        words.append("regular")
    elif source.gaps and not source.is_poisson:
        words.append(f"{source.gaps.family} gaps")
    elif source.is_steady:
        words.append("random")
    return ", ".join(words + ["in groups"] * bool(source.batches))


def sheets(fit: Fit) -> Iterator[Sheet]:
    """For the workbook."""
    rate = f"rate ({unit_name('rate', fit.time_unit)})"
    yield Sheet(
        "Arrivals",
        "How jobs come from each source",
        ["source", "to", "arrivals", rate, "steady"],
        (
            [own.name, own.to, own.count, Quantity(own.rate), own.is_steady]
            for own in fit.sources.values()
        ),
    )
    when, times = interval_columns(fit.period.labels)
    per = unit_name("rate", fit.time_unit)
    columns: dict[str, list[SheetValue]] = {
        f"{name} arrivals ({per})": [*map(Quantity, own.rates)] for name, own in fit.sources.items()
    }
    for name, own in fit.stations.items():
        if len(own.staffing.servers) > 1:
            columns[f"{name} servers"] = [*own.staffing.servers]
    yield Sheet(
        "Timetables",
        "The log's rate of arrivals in each interval, and any servers that vary",
        [*when, *columns],
        ([*time, *cells] for time, *cells in zip(times, *columns.values(), strict=False)),
    )
