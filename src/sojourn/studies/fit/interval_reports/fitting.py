"""The steps from an interval report to a fitted model."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sojourn.errors import InputError, listing
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.interval_reports.columns import is_interval_report
from sojourn.formats.interval_reports.report import IntervalReport, read_report
from sojourn.formats.logs.choices import Choices
from sojourn.formats.model_file import from_text
from sojourn.io.tables.table import DataTable
from sojourn.io.tables.times import DAY
from sojourn.model.changes import with_run
from sojourn.model.clock import WEEKDAYS
from sojourn.model.planning.validation import validate
from sojourn.notes import Note
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.fit.checking.record import MOST_NAMED, FitVerdict, Outcome, SubjectVerdict
from sojourn.studies.fit.demand.record import FittedPeriod
from sojourn.studies.fit.interval_reports.days import (
    ModelDays,
    clock_text,
    days_in_words,
    model_days,
    volume_error,
)
from sojourn.studies.fit.interval_reports.queues import MINUTE, QueueFitter, seconds_in
from sojourn.studies.fit.interval_reports.record import QueueFit, ReportFit
from sojourn.studies.fit.interval_reports.replay import CONFIDENCE, PASSES, Replayed, ReportReplay
from sojourn.studies.fit.interval_reports.text import report_text
from sojourn.studies.fit.record import Fit

# The options of `fit` that mean the same for a report as for a log.
SHARED_OPTIONS = {
    *("days", "where", "servers", "timezone"),
    *("sheet", "decimal", "dates", "unit", "encoding", "ignore"),
}
SHARED_COLUMNS = "date", "start", "end"
FEWEST_PASSES = 5


def is_report(table: DataTable, choices: Choices, asked: ReportChoices) -> bool:
    """As the user says, or else as the table looks. The other kind's options are refused."""
    if found := is_interval_report(table, asked):
        idle = choices.options().keys() - SHARED_OPTIONS - set(SHARED_COLUMNS)
        what, cure = "an interval report", f"If it is a log, give {choices.spell('kind', 'log')}."
    else:
        idle = asked.options().keys() - {"kind", "hours", "target-wait"}
        what = "a log of visits"
        cure = f"If it is an interval report, give {choices.spell('kind', 'history')}."
    if idle:
        options = listing(choices.spell(name.replace("-", "_")) for name in sorted(idle))
        raise InputError(f"'{table.text.name}' is read as {what}, which takes no {options}. {cure}")
    return found


def fit_report(
    table: DataTable,
    path: Path | None,
    choices: Choices,
    asked: ReportChoices,
    settings: Mapping[str, Any] | None,
) -> Fit:
    """`settings` are those of the test against the report, or None for no test."""
    notes: list[Note] = []
    named = {role: choices.columns[role] for role in SHARED_COLUMNS if role in choices.columns}
    read_as = replace(asked, columns={**named, **asked.columns})
    report = read_report(table, choices, read_as, notes)
    days = model_days(report, notes)
    fitter = QueueFitter(report, days, choices, asked)
    queues = list(fitter.queues())
    target_wait = seconds_in("target_wait", asked.target_wait, may_be_zero=True)
    target_wait = report.threshold if target_wait is None else target_wait
    found = ReportFit(
        is_forecast=report.is_forecast,
        repeats=days.repeats,
        first_day=_first_day(report, days),
        target_wait=target_wait and target_wait / MINUTE,
        queues=queues,
        findings=[*_pooled(report), *days_in_words(report, days), *_luck(days), *fitter.findings],
        assumed=[*_kind(report, choices, asked), *_readings(report), *fitter.assumed],
    )
    period, name = _period(report, days, found), path.name if path else table.text.name
    text = report_text(found, period, name)
    fit = Fit(
        log=name,
        path=path.absolute() if path else None,
        log_file=str(path) if path else None,
        options=choices.options() | asked.options() if path else None,
        columns={own.role: own.header for own in report.uses if own.role},
        column_uses=report.uses,
        rows=report.rows,
        left_out=report.left_out,
        outcomes={},
        period=period,
        sources={},
        stations={},
        interval_report=found,
        notes=notes,
        text=text,
        stored_model=ModelCopy(from_text(text)),
    )
    validate(fit.model)
    _test(fit, report, days, settings)
    return fit


def _first_day(report: IntervalReport, days: ModelDays) -> int | None:
    if days.first_day is None:
        return None
    return int(days.first_day + days.span.start * report.every // DAY) % 7


def _period(report: IntervalReport, days: ModelDays, found: ReportFit) -> FittedPeriod:
    starts = [report.offset + at * report.every for at in range(days.span.start, days.span.stop)]
    first, last = (int(own // DAY) for own in (starts[0], starts[-1]))

    def label(start: float) -> str:
        later = int(start // DAY) - first
        if found.first_day is None or last - first >= 7:
            return f"day {later + 1} " * (last > first) + clock_text(start)
        return f"{WEEKDAYS[(found.first_day + later) % 7][:3]} {clock_text(start)}"

    counted = max(int(own.counted.any(axis=1).sum()) for own in days.demands.values())
    return FittedPeriod(
        days=None if report.is_forecast else counted,
        clock=clock_text(starts[0]),
        every=report.every / MINUTE,
        labels=list(map(label, starts)),
        opens=0.0,
        closes=len(starts) * report.every / MINUTE,
    )


def _pooled(report: IntervalReport) -> Iterator[str]:
    if report.pooled:
        yield f"One team answers {listing(report.pooled)}, first come, first served."


def _luck(days: ModelDays) -> Iterator[str]:
    """A history is a sample, so another of its length would give another plan."""
    if errors := [volume_error(own) for own in days.demands.values() if own.pattern]:
        yield (
            f"These days give a typical interval's calls within ±{max(errors):.0%}. The agents "
            "that it needs are nearly as uncertain."
        )


def _kind(report: IntervalReport, choices: Choices, asked: ReportChoices) -> Iterator[str]:
    if report.basis:
        cure = f"If it is a history, give {choices.spell('kind', 'history')}."
        yield f"It is a forecast, because {report.basis}. {cure}"
    elif asked.kind is None and len(report.days) > 1 and not report.has_outcomes:
        cure = f"To plan each day as it stands, give {choices.spell('kind', 'forecast')}."
        yield f"It is a history, whose days are samples. {cure}"


def _readings(report: IntervalReport) -> Iterator[str]:
    if ways := [f"'{own.header}' is {own.remark}" for own in report.uses if own.remark]:
        yield f"{'; '.join(ways)}."


def _test(
    fit: Fit,
    report: IntervalReport,
    days: ModelDays,
    settings: Mapping[str, Any] | None,
) -> None:
    assert fit.interval_report is not None
    found = fit.interval_report
    given = {key: (settings or {}).get(key) for key in ("seed", "replications")}
    own_run = with_run(fit.model, **given).run
    seed = secrets.randbelow(10**9) if own_run.seed is None else own_run.seed
    passes = max(own_run.replications or 0, FEWEST_PASSES) if given["replications"] else PASSES
    threshold = found.target_wait if report.threshold is None else report.threshold / MINUTE

    def replayed(name: str, queue: QueueFit) -> Replayed:
        has_agents = "agents" in report.queues[name].means
        if report.is_forecast:
            verdict = SubjectVerdict("untested", "a forecast has no waits to test it against")
        elif not has_agents:
            verdict = SubjectVerdict(
                "untested", "the report doesn't say how many agents there were"
            )
        elif not queue.agents:
            reason = "the report's agents could not have taken its calls, one at a time"
            verdict = SubjectVerdict("unfit", reason, ["agents who take several calls at once"])
        elif settings is None:
            verdict = SubjectVerdict("untested", "the model was not simulated")
        else:
            return ReportReplay(report, days, name, queue, threshold).judged(seed, passes)
        return Replayed(verdict, [], [])

    tests = {
        own.station: replayed(name, own)
        for name, own in zip(report.queues, found.queues, strict=True)
    }
    fit.comparison = {str(each.address): each for own in tests.values() for each in own.compared}
    if fit.comparison:
        fit.seed, fit.replications, fit.confidence = seed, passes, CONFIDENCE
    subjects = {name: own.verdict for name, own in tests.items()}
    outcome, headline = _overall(subjects)
    figures = [each for own in tests.values() for each in own.figures]
    fit.verdict = FitVerdict(outcome, headline, subjects, figures=figures)


def _overall(subjects: Mapping[str, SubjectVerdict]) -> tuple[Outcome, str]:
    """The worst of the queues' verdicts."""
    openings: dict[Outcome, str] = {
        "unfit": "Not fit to plan with",
        "unsure": "Not shown to be fit to plan with",
        "untested": "Not tested",
    }
    for outcome, opening in openings.items():
        if names := [name for name, own in subjects.items() if own.outcome == outcome]:
            where = f" for {listing(names, most=MOST_NAMED)}" * (len(subjects) > 1)
            return outcome, f"{opening}{where}: {subjects[names[0]].reason}."
    return (
        "fit",
        "Fit to plan with: with the report's own calls and agents, the model gives its waits.",
    )
