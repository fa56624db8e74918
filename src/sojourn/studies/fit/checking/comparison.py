"""Tests a fitted model against its log, from the simulation to the verdict."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from sojourn.errors import NoAnswerError
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.validation import validate
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.held_back import held_back_pairs
from sojourn.studies.fit.checking.observed import (
    Observed,
    hiding_step,
    log_figures,
    log_series,
    time_floor,
)
from sojourn.studies.fit.checking.overload import may_be_overloaded, refuse_overload
from sojourn.studies.fit.checking.pattern import pattern_pairs
from sojourn.studies.fit.checking.record import REPLAYED, Compared, FitVerdict
from sojourn.studies.fit.checking.rule import FEWEST_OBSERVED, FigurePair, judge
from sojourn.studies.fit.checking.simulated import ModelRun, cycles_of
from sojourn.studies.fit.checking.uncertainty import uncertainty
from sojourn.studies.fit.checking.verdict import untested, verdict_on
from sojourn.studies.fit.part import Evidence, Missing
from sojourn.studies.fit.pipeline import PARTS
from sojourn.studies.fit.record import Fit

MOST_CYCLES = 3  # that the run by interval has for each replication of a longer one
_NOT_JUDGED = "waited_fraction"  # a clock's rounding, or a second of ringing, changes it utterly


def check(
    fit: Fit, evidence: Evidence, settings: dict[str, Any] | None, progress: Progress | None
) -> None:
    """Adds the verdict to `fit`, and with `settings` for a simulation all that it rests on."""
    if settings is None:
        if may_be_overloaded(validate(fit.model)):
            with Executor(1) as executor:
                run = ModelRun.of(fit, executor, seed=1)
            refuse_overload(evidence, run, log_figures(evidence), _missing(fit))
        fit.verdict = untested("the model was not simulated", _missing(fit))
        return
    seen, settings = log_figures(evidence), dict(settings)
    with Executor(settings.pop("jobs"), progress) as executor:
        run = put_to_the_test(fit, evidence, seen, executor, **settings)
        # The refits are one stage, and their many small runs are not.
        report, executor.progress = executor.progress, lambda stage, done, total: None
        figures = {**seen, **_unseen_waits(evidence, seen)}
        fit.uncertainty = uncertainty(evidence, run, figures, executor, report)


def put_to_the_test(
    fit: Fit,
    evidence: Evidence,
    seen: Mapping[Address, Observed],
    executor: Executor,
    **settings: Any,
) -> ModelRun:
    """Simulates the model, and adds the comparison and the verdict to `fit`."""
    try:
        run, one_cycle = _runs(fit, evidence, executor, settings)
    except NoAnswerError as error:
        raise NoAnswerError(
            f"not fit to plan with, so there is no model: it could not be run. {error.cause}"
        ) from error
    refuse_overload(evidence, run, seen, _missing(fit))
    _compare(evidence, run, one_cycle, seen)
    fit.verdict = _verdict(evidence, run, one_cycle, seen, executor)
    return run


def _runs(
    fit: Fit, evidence: Evidence, executor: Executor, settings: dict[str, Any]
) -> tuple[ModelRun, ModelRun]:
    """The model's own run, and one of a single cycle, by interval. Most often they are the same."""
    plan, period = validate(fit.model), fit.period
    if period.cohort:
        opens = period.cohort.opens // period.closes * period.closes
        first = {"warmup": opens, "until": opens + period.closes, "every": period.every}
        return ModelRun.of(fit, executor, **settings), ModelRun.of(
            fit, executor, **settings | first
        )
    if (cycles := round(cycles_of(plan, fit))) <= 1:
        run = ModelRun.of(fit, executor, **settings, every=period.every)
        return run, run
    run = ModelRun.of(fit, executor, **settings)
    # Where cases outlast a day, only their arrivals are shown by interval, which need no warm-up.
    warmup = 0.0 if evidence.long_stay > 1 else plan.horizon.warmup
    window = {"warmup": warmup, "until": warmup + period.closes, "every": period.every}
    more = {"replications": run.result.replications * min(cycles, MOST_CYCLES)}
    return run, ModelRun.of(fit, executor, **settings | window | more)


def _missing(fit: Fit) -> list[Missing]:
    return [own for part in PARTS for own in part.missing(fit)]


def _compare(
    evidence: Evidence, run: ModelRun, one_cycle: ModelRun, seen: Mapping[Address, Observed]
) -> None:
    fit, result = run.fit, run.result
    fit.result, fit.seed = result, result.seed
    fit.replications, fit.confidence = result.replications, result.confidence
    for address, own in seen.items():
        if figure := run.figure(address):
            fit.comparison[str(address)] = Compared(address, own.value, figure)
    every_series = log_series(evidence)
    for address, values in islice(every_series, 1) if evidence.outlasts else every_series:
        if (series := one_cycle.series(address)) and not np.isnan(values).all():
            fit.by_interval[address] = [
                None if np.isnan(value) else Compared(address, value, figure)
                for value, figure in zip(values.tolist(), series, strict=False)
            ]
    fit.notes += [note for note in result.notes if note.kind in ("unfinished", "overloaded")]


def _unseen_waits(evidence: Evidence, seen: Mapping[Address, Observed]) -> dict[Address, Observed]:
    """The waits that the log doesn't show. A planner still needs to know how sure they are."""
    return {
        address: Observed(np.nan, 0.0, len(visits), time_floor(visits, evidence))
        for name, visits in evidence.at.items()
        for address in (Address(name, "wait"), Address(name, "wait", 90))
        if address not in seen
    }


def _replayed(
    evidence: Evidence, fit: Fit, seen: Mapping[Address, Observed]
) -> dict[Address, Observed]:
    """What a replay gives for those waits. The model can fail against it, but not pass."""
    values = {key: own for part in PARTS for key, own in part.replayed_figures(fit).items()}
    unseen = _unseen_waits(evidence, seen).items()
    return {key: own._replace(value=values[key]) for key, own in unseen if key in values}


def _pairs(
    evidence: Evidence, run: ModelRun, seen: Mapping[Address, Observed], when: str = ""
) -> Iterator[FigurePair]:
    for address, own in seen.items():
        figure = run.figure(address)
        is_judged = own.size >= FEWEST_OBSERVED and address.metric != _NOT_JUDGED
        if is_judged and figure and figure.value is not None:
            yield run.paired(address, own, figure, evidence.grid.periods, when)


def _verdict(
    evidence: Evidence,
    run: ModelRun,
    one_cycle: ModelRun,
    seen: Mapping[Address, Observed],
    executor: Executor,
) -> FitVerdict:
    fit, missing, replayed = run.fit, _missing(run.fit), _replayed(evidence, run.fit, seen)
    if run.result.replications < 2:
        return untested("one replication can't show how much a log would vary", missing)
    whole = {pair.address: pair for pair in _pairs(evidence, run, seen)}
    days, later = held_back_pairs(evidence, run, whole, executor)
    pattern = [
        # Replications of one day can't show swings that last longer, and the whole figure's can.
        pair._replace(noise=max(pair.noise, whole.get(pair.address, pair).noise))
        for pair in (pattern_pairs(evidence, one_cycle) if not evidence.outlasts else ())
    ]
    pairs = [*whole.values(), *_pairs(evidence, run, replayed, REPLAYED), *pattern, *later]
    subjects, missing = _subjects(evidence, seen), [*missing, *_doubts(evidence)]
    doubts = {own.subject: own for own in missing if own.untestable}
    stations = [name for name in evidence.at if name in subjects]
    if stations and doubts.keys() >= set(stations):  # then nor can whole cases be tested
        missing.append(doubts[stations[0]]._replace(subject=SYSTEM))
    if SYSTEM in subjects and Address(SYSTEM, "response") not in seen and fit.stations:
        del subjects[SYSTEM]  # with no cases, it is only the sum of its stations
    figures = judge([pair for pair in pairs if pair.address.subject in subjects])
    replays = {name: own for part in PARTS for name, own in part.replays(fit).items()}
    found = verdict_on(subjects, figures, fit.time_unit, missing, replays)
    return replace(found, held_back=days)


def _subjects(evidence: Evidence, seen: Mapping[Address, Observed]) -> dict[str, str]:
    """Each one that the log has figures of, with its station.

    A step that takes no time and has no queue only marks a moment, so there is nothing to judge.
    """
    at = evidence.at
    marks = {name for name, own in at.items() if not (np.fmax(own.service, own.wait) > 0).any()}
    marks = marks if len(marks) < len(at) else set()
    stations = {f"{name}[{own}]": name for name in at for own in evidence.classes}
    subjects = {own.subject: stations.get(own.subject, own.subject) for own in seen}
    return {name: station for name, station in subjects.items() if station not in marks}


def _doubts(evidence: Evidence) -> Iterator[Missing]:
    """Where the log has nothing to test against."""
    if not evidence.at:
        yield Missing(SYSTEM, "the log has arrivals only, so no waits to test against", True)
    for name, visits in evidence.at.items():
        if np.isnan(visits.wait[visits.served]).all():
            yield Missing(name, "the log shows no waits to test against", True)
        elif hiding_step(visits):
            yield Missing(name, "the log's times are too coarse to show waits this short", True)
