"""What a fit shows of its test: the verdicts, the figures from both sides, and their ranges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from sojourn.model.keys import SYSTEM
from sojourn.render.page import Block, BriefBlock, Entry, Label, Table
from sojourn.render.phrases import counted, in_full, level
from sojourn.render.sheets import Sheet, quantity, with_ends
from sojourn.render.units import Units
from sojourn.statistics.digits import exact_figure, figure, parts
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.fit.checking.record import OUTCOME_WORDS, REPLAYED, Compared, JudgedFigure
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.wording import headers

MOST_VERDICTS = 8  # in the terminal
MOST_FIGURES = 12
LONGEST_TIME = 10_000  # above which a row has a larger unit than the model
_LEADING = "wait", "abandon_fraction", "drop_fraction", "balk_fraction"
_FINDINGS = {"agrees": "agrees", "differs": "differs", "unsure": "can't tell"}


def ranges_of(fit: Fit) -> dict[Address, Estimate]:
    """The model's figures, with ranges that allow for the luck of the log."""
    return fit.uncertainty.ranges if fit.uncertainty else {}


def main_stations(fit: Fit) -> list[str]:
    """Those that the log has waits at, with the most waiting in all first."""

    def logged(name: str, metric: str) -> float:
        return own.log if (own := fit.comparison.get(Address(name, metric))) else 0.0

    names = (name for name in fit.stations if Address(name, "wait") in fit.comparison)
    return sorted(names, key=lambda name: -logged(name, "wait") * logged(name, "arrivals"))


def name_of(fit: Fit, address: Address) -> Label:
    """What a compared figure is called. Arrivals are those of one day or week."""
    if address.metric != "arrivals" or not fit.period.days:
        return Label(address, in_full(address))
    cycle = "week" if fit.period.week else "day"
    return Label(f"{address} (a {cycle})", f"{in_full(address)} in a {cycle}")


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal: only the worst verdicts and the main figures of a large model."""
    subjects, order = fit.verdict.subjects, list(OUTCOME_WORDS)
    if len(subjects) > MOST_VERDICTS:
        busiest = {name: -1 - place for place, name in enumerate(main_stations(fit)[::-1])}
        ranked = sorted(subjects, key=lambda name: busiest.get(name, 0))
        ranked.sort(key=lambda name: (name != SYSTEM, order.index(subjects[name].outcome)))
        table = _verdicts(fit, ranked[:MOST_VERDICTS])
        rest = Counter(OUTCOME_WORDS[subjects[name].outcome] for name in ranked[len(table.rows) :])
        summary = ", ".join(f"{count} {words}" for words, count in rest.items())
        yield table
        yield f"Of the other {rest.total()}: {summary}. The report and the workbook have them all."
    elif len({(own.outcome, own.reason) for own in subjects.values()}) > 1:
        yield _verdicts(fit, subjects)
    yield from _comparison(fit, _main_figures(fit), 2 * (len(fit.stations) == 1))
    if fit.comparison and fit.stations:
        yield _on_ranges(fit)


def _on_ranges(fit: Fit) -> str:
    if (found := fit.uncertainty) is None:
        return (
            "The interval is only the simulation's own noise. "
            "The log could not be resampled to show how much its luck adds."
        )
    return (
        "The interval is the simulation's own noise. "
        f"The log's luck is from {found.refits} refits on resampled {found.resampled}."
    )


def _main_figures(fit: Fit) -> list[Compared]:
    """The system's and a lone station's, then any that differ, then the longest waits."""
    differing = {own.address for own in fit.verdict.figures if own.finding == "differs"}
    places = {name: place for place, name in enumerate(main_stations(fit))}

    def rank(own: Compared) -> tuple[int, ...]:
        subject, name = own.address.subject, own.address.name
        is_whole = subject == SYSTEM or [subject] == list(fit.stations)
        is_leading = name in (_LEADING if subject in places else ("wait",))
        is_plain = own.address not in differing
        return not is_whole, not is_leading, is_plain, places.get(subject, len(places))

    ranked = sorted(fit.comparison.values(), key=rank)
    if len(ranked) > MOST_FIGURES:
        ranked = [own for own in ranked if not all(rank(own)[:3])][:MOST_FIGURES]
    return [own for own in fit.comparison.values() if own in ranked]


def _verdicts(fit: Fit, names: Iterable[str]) -> Table:
    rows: list[list[Entry]] = [
        [
            "whole cases" if name == SYSTEM else name,
            OUTCOME_WORDS[own.outcome],
            own.reason,
            Label("", "; ".join(own.missing)),
        ]
        for name in names
        for own in [fit.verdict.subjects[name]]
    ]
    return Table("Fit to plan with?", headers("for", "verdict", "why", "missing"), rows, left=4)


def _comparison(fit: Fit, figures: list[Compared], unseen: int) -> Iterator[Table]:
    """After the figures come so many of the model's waits that the log doesn't show."""
    units, ranges, rows = Units(fit.time_unit), ranges_of(fit), list[list[Entry]]()
    untested = {name for name, own in fit.verdict.subjects.items() if own.outcome == "untested"}
    findings = {
        own.address: own.finding
        for own in fit.verdict.figures
        if own.when in ("", REPLAYED) and own.address.subject not in untested
    }
    replayed = {own.address: own.log for own in fit.verdict.figures if own.when == REPLAYED}

    def row(address: Address, log: float | None, model: Estimate, *last: Entry) -> list[Entry]:
        name, unit, factor, own = name_of(fit, address), address.unit, 1.0, units
        if unit == "time" and (length := log or model.value or 0.0) > LONGEST_TIME:
            factor, longer = units.natural_time(length)
            own = Units(longer)
        wider = parts(ranges[address].times(factor), unit)[1] if address in ranges else ""
        label = Label(own.typed(name.brief, unit), own.heading(name.full, unit))
        both = exact_figure(log and log * factor, unit), *parts(model.times(factor), unit)
        return [label, *both, wider, *last]

    for each in figures:
        finding = _FINDINGS.get(findings.get(each.address, ""), "")
        rows.append(row(each.address, each.log, each.simulated, Label("", _gap(each)), finding))
    for address, model in islice(fit.uncertainty.unseen.items() if fit.uncertainty else (), unseen):
        finding = _FINDINGS.get(findings.get(address, ""), "")
        log = replayed.get(address)
        label, shown, *rest = row(address, log and float(f"{log:.3g}"), model, "", finding)
        rows.append([label, shown and f"{shown} (replayed)", *rest])
    if fit.replications is not None:
        sure = level(fit.confidence or 0)
        titles = [
            Label(f"{fit.replications:,} replications, seed {fit.seed}", "Metric"),
            *headers("log", "model", f"{sure} interval", "with the log's luck"),
            Label("", "Model against log"),
            *headers("test"),
        ]
        yield Table("The same figures from both", titles, rows)


def _gap(compared: Compared) -> str:
    if compared.simulated.value is None or compared.log <= 1e-100:
        return ""
    gap = f"{compared.simulated.value / compared.log - 1:+.0%}"
    return "0%" if gap in ("+0%", "-0%") else gap.replace("-", "−")


def verdict_report(fit: Fit) -> Iterator[Block]:
    """For the report: every verdict, and every test behind them."""
    verdict, units = fit.verdict, Units(fit.time_unit)
    if verdict.figures:
        yield (
            "A figure differs if the log's lies outside what chance and a small tolerance allow. "
            "It agrees if it does not, and the log is long enough to rule out a model that is far "
            "off."
        )
    if verdict.held_back:
        yield (
            f"A second model was fitted without the last {counted(verdict.held_back, 'day')}, and "
            "tested on those. The model in this report uses all the days."
        )
    if verdict.subjects:
        yield _verdicts(fit, verdict.subjects)
    if verdict.figures:
        titles = headers("figure", "log", "model", "allowed for the log", "test")
        rows = [_test(fit, own, units) for own in verdict.figures]
        yield Table("Every test", titles, rows, folded=True)


def _test(fit: Fit, own: JudgedFigure, units: Units) -> list[str]:
    unit = own.address.unit
    factor, sign = (100, "%") if unit == "share" else (1, "")
    log, model, low, high = (
        figure(factor * value, digits=3) + sign for value in (own.log, own.model, own.low, own.high)
    )
    name = units.heading(f"{name_of(fit, own.address).full} {own.when}".rstrip(), unit)
    return [name, log, model, f"{low} to {high}", _FINDINGS[own.finding]]


def comparison_report(fit: Fit) -> Iterator[Block]:
    """For the report: all the figures, and what their two ranges mean."""
    if not fit.comparison:
        return
    if fit.stations:
        yield f"The log is a sample, and another would have given another model. {_on_ranges(fit)}"
    yield from _comparison(fit, [*fit.comparison.values()], len(ranges_of(fit)))


def verdict_sheets(fit: Fit) -> Iterator[Sheet]:
    """For the workbook."""
    yield Sheet(
        "Verdict",
        "Whether each station and class is fit to plan with, and what the model lacks there",
        ["for", "verdict", "why", "missing"],
        (
            [name, OUTCOME_WORDS[own.outcome], own.reason, "; ".join(own.missing)]
            for name, own in fit.verdict.subjects.items()
        ),
    )
    yield Sheet(
        "Tests",
        "Every test of the model. It differs if the log's figure is outside low to high",
        ["address", "when", "log", "model", "low", "high", "unit", "test"],
        (
            [str(own.address), own.when, *cells, unit, _FINDINGS[own.finding]]
            for own in fit.verdict.figures
            for unit in [unit_name(own.address.unit, fit.time_unit)]
            for cells in [[quantity(n, unit) for n in (own.log, own.model, own.low, own.high)]]
        ),
    )


def uncertainty_sheet(fit: Fit) -> Sheet:
    """For the workbook."""
    return Sheet(
        "Uncertainty",
        "The model's figures, with ranges that allow for the luck of the log",
        ["address", "figure", "model", "low", "high", "unit"],
        (
            [str(address), in_full(address), *with_ends(own, unit), unit]
            for address, own in ranges_of(fit).items()
            for unit in [unit_name(address.unit, fit.time_unit)]
        ),
    )
