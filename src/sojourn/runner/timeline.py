"""Figures over time, also for a run that was not divided into intervals.

Those come from a second pass over the run's own replications. The first pass tells how long the run
is, and none of its figures can be changed by the choice of intervals. A study of many runs, which
needs only their hours, measures those in the first pass where it can.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from sojourn.errors import InputError, SojournError
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.planning.validation import Plan
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.method import Timeline
from sojourn.runner.periods import Period, periods_of
from sojourn.runner.precision import READING_COST
from sojourn.runner.rounds import Replications, run_round
from sojourn.runner.steady_state.timescales import common_period
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.after_the_end import unknown_by_interval
from sojourn.statistics.measuring.selection import MAIN_KINDS, can_arise, shown_in
from sojourn.theory.loads.long_run import loads

MOST_INTERVALS = 50
MOST_IN_A_PERIOD = 28
FEWEST_INTERVALS = 12
FEWEST_HOURS, MOST_HOURS = 4, 14 * 24
FEWEST_PERIODS, MOST_PERIODS = 3, 7  # averaged into one
FEWEST_REPLICATIONS, MOST_REPLICATIONS = 30, 500
EVENTS = 2e7  # what the second pass may cost, once it has the fewest replications
CLOCK_STEPS = [1000 * seconds for seconds in (1, 2, 5, 10, 15, 30)]  # in milliseconds
CLOCK_STEPS += [60 * step for step in CLOCK_STEPS] + [
    3_600_000 * hours for hours in (1, 2, 3, 4, 6, 12, 24, 48, 168)
]
CHARTED = {metric.name for kind in (*MAIN_KINDS, "class") for metric in shown_in("chart", kind)}


class OverTime(NamedTuple):
    """Figures by interval. With no `periods` there are none, and `notes` may say why."""

    periods: list[Period]
    series: dict[str, list[Estimate]]  # by address, with one estimate for each period
    timeline: Timeline | None
    notes: list[Note]


def by_interval(estimator: Estimator) -> OverTime:
    """What a run with `every` measured in its own intervals."""
    plan, found = estimator.plan, estimator.by_interval()
    if not found:
        return OverTime([], {}, None, [])
    return OverTime(
        periods_of(plan, len(next(iter(found.values())))),
        {column.address: estimates for column, estimates in found.items()},
        Timeline(estimator.sample.count, plan.cycle * (plan.horizon.every or 0) or None),
        [],
    )


def followed_to_the_end(estimator: Estimator, seed: int, executor: Executor) -> OverTime | None:
    """`by_interval`, with the figures that go by a timetable after a replication's last job.

    They come from the same replications, run again to the end of the last interval. None if the
    run has no such figures.
    """
    plan, horizon = estimator.plan, estimator.plan.horizon
    columns = unknown_by_interval(plan, estimator.layout.by_interval.columns)
    if not columns or not (found := by_interval(estimator)).periods:
        return None
    bounded = plan.over(replace(horizon, until=found.periods[-1].end))
    again = Replications(replace(Experiment.of(bounded, seed), has_per_run=False))
    try:
        run_round(executor, [(again, estimator.sample.count)], "Intervals")
    except SojournError:
        return None  # a rule can fail at a time that the run itself never came to
    series = again.estimator().by_interval()
    return found._replace(series=found.series | {own.address: series[own] for own in columns})


def over_time(
    estimator: Estimator,
    seed: int,
    events: int,
    executor: Executor,
    also: str | None = None,
    hourly: bool = False,
    budget: float = math.inf,
) -> OverTime:
    """The main figures by interval, each class's too, and `also`, for a run of these `events`.

    With `hourly`, a day is divided into hours, and not as finely as a chart could show. Past the
    fewest replications, it costs no more events than the `budget`.
    """
    sample = estimator.sample
    plan = _divided(estimator.plan, sample.simulated_time / sample.count, hourly)
    if plan is None:
        return OverTime([], {}, None, [])
    horizon = plan.horizon
    span = min(horizon.end, sample.simulated_time / sample.count) - horizon.warmup
    readings = len(plan.parts.nodes) * max(span / (horizon.every or span), MOST_INTERVALS)
    affordable = int(min(EVENTS, budget) / (events / sample.count + READING_COST * readings))
    count = min(sample.count, max(affordable, FEWEST_REPLICATIONS), MOST_REPLICATIONS)
    again = Replications(replace(Experiment.of(plan, seed), has_per_run=False))
    try:
        run_round(executor, [(again, count)], "Over time")
    except SojournError as error:
        # Rounding the end up can take a run a little further than it went before. That must not
        # cost its answer.
        return OverTime([], {}, None, [Note(f"There are no figures over time: {error}")])
    found = by_interval(again.estimator())
    classes = Counter(own.node for own in again.experiment.layout.subjects if own.job_class)
    wanted = {
        column.address
        for column in again.experiment.layout.whole.columns
        if column.measure
        or (column.metric in CHARTED and not column.needs_its_subject and can_arise(column))
        if column.subject.kind in (*MAIN_KINDS, "class")
        if column.subject.job_class is None or classes[column.subject.node] > 1
    }
    series = {name: own for name, own in found.series.items() if name in wanted or name == also}
    return found._replace(series=series)


def in_hours(plan: Plan, executor: Executor) -> Plan:
    """The plan divided into hours, if a second pass would do so over the same window.

    Its own replications then give the figures by interval, for far less than a second pass.
    """
    horizon, length = plan.horizon, plan.horizon.end
    if horizon.every or plan.is_steady_state or horizon.stop_arrivals or horizon.stop_departures:
        return plan
    if horizon.is_open:
        # Functions may keep state, and rules may call for `followed_to_the_end`.
        if plan.calls_python or plan.parts.rules or plan.network.run.seed is None:
            return plan
        trial = Replications(replace(Experiment.of(plan, plan.network.run.seed), has_per_run=False))
        try:
            run_round(executor, [(trial, 1)], "Over time")
        except SojournError:
            return plan  # the run itself will tell of it
        length = trial.samples[0].simulated_time
    divided = _divided(plan, length, hourly=True)
    if divided is None or divided.cycle or divided.horizon.every != _hour(plan):
        return plan
    return plan.over(replace(horizon, every=divided.horizon.every))


def is_day_cut_finer(periods: list[Period], time_unit: str | None) -> bool:
    """Whether `hourly` would give longer intervals than these, which `over_time` chose."""
    hours = TIME_UNITS.get(time_unit or "", 0) / TIME_UNITS["h"]
    length, span = (hours * (each.end - periods[0].start) for each in (periods[0], periods[-1]))
    return length < 1 - 1e-9 and span >= FEWEST_HOURS


def _divided(plan: Plan, simulated_time: float, hourly: bool = False) -> Plan | None:
    # With no stagger, an interval is the same time in every replication.
    horizon = replace(plan.horizon, stagger=0.0)
    is_cut = bool(horizon.stop_arrivals or horizon.stop_departures)
    end = min(horizon.end, simulated_time) if is_cut or horizon.end == math.inf else horizon.end
    if end <= horizon.warmup:
        return None
    period = None if is_cut else _period(plan)
    if period is not None:
        first = math.ceil(horizon.warmup / period - 1e-9)
        last = min(math.floor(end / period + 1e-9), first + MOST_PERIODS)
        if last - first >= FEWEST_PERIODS:
            cycle = round(period / _step(plan, period, MOST_IN_A_PERIOD, [period], hourly))
            folded = replace(
                horizon, warmup=first * period, until=last * period, every=period / cycle
            )
            return plan.over(folded, cycle)
    every = _step(plan, end - horizon.warmup, MOST_INTERVALS, [], hourly)
    if end < horizon.end:
        # With an end, a replication that has emptied counts as empty, instead of dropping out of
        # the average.
        horizon = replace(
            horizon, until=horizon.warmup + every * math.ceil((end - horizon.warmup) / every)
        )
    return plan.over(replace(horizon, every=every))


def _period(plan: Plan) -> float | None:
    """The timetables' period, if one is much like the next. An average would hide growth."""
    try:
        period = common_period(plan)
    except InputError:
        return None
    if period is None or not all(source.is_endless for source in plan.parts.sources):
        return None
    if any(own.initial_wait or (own.slots and own.initial) for own in plan.parts.stations):
        return None  # a backlog is being worked off
    return None if any(load.verdict == "overloaded" for load in loads(plan)) else period


def _hour(plan: Plan) -> float | None:
    unit = plan.network.time_unit
    return TIME_UNITS["h"] / TIME_UNITS[unit] if unit in TIME_UNITS else None


def _step(plan: Plan, span: float, most_steps: int, dividing: list[float], hourly: bool) -> float:
    """A round length of interval: if possible, one within which no timetable changes."""
    changes = [
        start
        for _, timetable in plan.parts.timetables()
        for start in timetable.starts[:MOST_INTERVALS]
    ]
    if hour := _hour(plan):
        # In longer intervals, a week's worst hour would hide among its neighbours.
        is_week = MOST_INTERVALS < span / hour <= MOST_HOURS and not _divides(24 * hour, changes)
        is_day = hourly and FEWEST_HOURS <= span / hour <= MOST_INTERVALS
        if (is_day or is_week) and _divides(hour, dividing):
            return hour
    least, most = span / most_steps, span / FEWEST_INTERVALS
    power = math.floor(math.log10(least))
    steps = [float(f"{digit}e{exponent}") for exponent in (power, power + 1) for digit in (1, 2, 5)]
    if plan.network.time_unit in TIME_UNITS:
        on_the_clock = [step / TIME_UNITS[plan.network.time_unit] for step in CLOCK_STEPS]
        steps = on_the_clock if on_the_clock[0] <= most and least <= on_the_clock[-1] else steps
    for times in (dividing + changes, dividing):
        for step in steps:
            if least <= step <= most and _divides(step, times):
                return step
    return span / (2 * FEWEST_INTERVALS)


def _divides(step: float, times: list[float]) -> bool:
    return all(math.isclose(time / step, round(time / step)) for time in times)
