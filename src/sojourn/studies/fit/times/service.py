"""A station's service time, and how it depends on the class, the job, the hour and the server."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.times.durations import fit_times
from sojourn.studies.fit.times.effects import fit_factors
from sojourn.studies.fit.times.formula import ROLE, read_by
from sojourn.studies.fit.times.record import ServiceFit, TimeFit, TimeRule
from sojourn.studies.fit.times.regression import TimeFormula, fit_formula
from sojourn.studies.fit.times.rounding import number

FEWEST_FOR_A_CLASS = 20
NO_SPREAD = 0.02  # an sd, as a share of the mean, that no queue would feel
ALIKE_IN_A_ROW = 0.15  # a correlation between one time and the next that a queue would feel


@dataclass(frozen=True)
class _Sample:
    """The known service times at a station, in order of arrival."""

    times: Floats
    interval: Codes  # of the day or the stretch, in which each began
    intervals: int
    server: Codes
    classes: dict[str, Codes]  # the rows of each class that has enough
    attributes: dict[str, Floats]

    def formula(self, times: Floats, rows: Codes | slice) -> TimeFormula | None:
        return fit_formula(times[rows], {name: own[rows] for name, own in self.attributes.items()})

    def usual(self, times: Floats) -> Floats:
        """What each job's class and attributes lead one to expect."""
        usual = np.empty(len(times))
        is_covered = sum(map(len, self.classes.values())) == len(times)
        parts: list[Codes | slice] = [] if is_covered else [slice(None)]
        for rows in [*parts, *self.classes.values()]:
            found = self.formula(times, rows)
            shape = found.constant + found.values if found else np.ones(1)
            usual[rows] = shape * times[rows].mean() / shape.mean()
        return usual


def fit_service(
    visits: Visits,
    log: Log,
    grid: Grid,
    speeds: Floats | None = None,
    like: ServiceFit | None = None,
) -> ServiceFit | None:
    """None if no time is known. `speeds` are those that the model gives each visit's server.

    A refit looks only for what the fit that it is `like` depends on.
    """
    known = ~np.isnan(visits.service)
    if (raw := fit_times(visits.service)) is None:
        return None
    sample = _sample(visits, log, grid)
    per_class = {name: _fitted(sample.times[rows]) for name, rows in sample.classes.items()}
    if formula := log.columns.get(ROLE):
        rule = TimeRule("", formula, reads=read_by(formula))
        return ServiceFit(raw, per_class, rule, {}, [])
    if like:
        reads = {name for own in (like.rule, *like.class_rules.values()) for name in own.reads}
        kept = {name: own for name, own in sample.attributes.items() if name in reads}
        sample = replace(sample, attributes=kept, interval=sample.interval * bool(like.factors))
    work = sample.times if speeds is None else sample.times * speeds[known]
    usual = sample.usual(work)
    factors = fit_factors(work, usual, sample.interval, sample.intervals)
    if factors is not None:
        factors = factors.round(3)
        work = work / factors[sample.interval]

    def rule_for(rows: Codes | slice, logged: TimeFit) -> TimeRule:
        if found := sample.formula(work, rows):
            return _with_spread(found, work[rows])
        return TimeRule((logged if work is sample.times else _fitted(work[rows])).expression)

    return ServiceFit(
        raw,
        per_class,
        rule_for(slice(None), raw),
        {name: rule_for(rows, per_class[name]) for name, rows in sample.classes.items()},
        [] if factors is None else factors.tolist(),
        ["runs of long or short service times"] * _come_in_runs(work, usual),
    )


def server_speeds(visits: Visits, log: Log, grid: Grid) -> Floats | None:
    """Each server's speed by its code, with 1 for the average. None unless they really differ."""
    if np.isnan(visits.service).all() or ROLE in log.columns or visits.server.max() == BLANK:
        return None
    sample = _sample(visits, log, grid)
    named, times = sample.server != BLANK, sample.times
    usual, lengths = sample.usual(times), np.ones(int(visits.server.max()) + 1)
    # Servers keep to shifts, so each effect is found in turn, with the other taken out.
    for _ in range(3):
        own = np.where(named, lengths[sample.server], 1.0)
        hourly = fit_factors(times, usual * own, sample.interval, sample.intervals)
        timed = usual if hourly is None else usual * hourly[sample.interval]
        count = max(len(log.servers), len(lengths))
        found = fit_factors(times[named], timed[named], sample.server[named], count)
        if found is None:
            return None
        lengths = found
        if hourly is None:
            break
    return 1 / lengths


def _sample(visits: Visits, log: Log, grid: Grid) -> _Sample:
    rows = np.flatnonzero(~np.isnan(visits.service))
    began, daily = np.fmax(visits.start[rows], visits.arrival[rows]), grid.daily()
    classes = {}
    if log.classes and np.ptp(visits.job_class):
        codes = visits.job_class[rows]
        enough = np.flatnonzero(np.bincount(codes) >= FEWEST_FOR_A_CLASS)
        classes = {log.classes[code]: np.flatnonzero(codes == code) for code in enough}
    attributes = _carried(visits.case[rows], log) if visits.attributes else {}
    return _Sample(
        visits.service[rows],
        daily.interval_of(began),
        daily.size,
        visits.server[rows],
        classes,
        attributes,
    )


def _carried(cases: Codes, log: Log) -> dict[str, Floats]:
    """The attributes with which these cases entered, as those are what the model's jobs carry.

    The model routes jobs blindly, so an attribute is of no use where only some sizes come.
    """
    entries = np.flatnonzero(log.visits.is_entry)
    row_of = np.zeros(int(log.visits.case.max()) + 1, dtype=np.intp)
    row_of[log.visits.case[entries]] = entries
    carried = {}
    for name, column in log.visits.attributes.items():
        sent, values = column[entries], column[row_of[cases]]
        if np.isnan(values).mean() < 0.05:
            mean, values = np.nanmean(sent), np.nan_to_num(values, nan=float(np.nanmean(values)))
            if abs(values.mean() - mean) <= np.nanstd(sent) * (0.03 + 3 / math.sqrt(len(values))):
                carried[name] = values
    return carried


def _fitted(times: Floats) -> TimeFit:
    found = fit_times(times)
    assert found is not None
    return found


def _with_spread(formula: TimeFormula, times: Floats) -> TimeRule:
    """What the formula leaves is added to it or multiplies it, whichever is less tied to it."""
    whole = f"{number(formula.constant)} + {formula.terms}" if formula.constant else formula.terms
    rule, expected = TimeRule("", whole, reads=formula.reads), formula.constant + formula.values
    if np.sqrt(np.mean((times - expected) ** 2)) < NO_SPREAD * times.mean():
        return rule
    rest, ratios = times - formula.values, times[expected > 0] / expected[expected > 0]

    def tie(errors: Floats, sizes: Floats) -> float:
        return abs(float(np.corrcoef(np.abs(errors - errors.mean()), sizes)[0, 1]))

    can_add = rest.mean() > 0 and rest.clip(0).mean() - rest.mean() < 0.005 * times.mean()
    if can_add and tie(rest, expected) < tie(ratios, expected[expected > 0]):
        spread = _fitted(rest.clip(0) * rest.mean() / rest.clip(0).mean()).expression
        return replace(rule, spread=spread, formula=formula.terms, is_added=True)
    # The long jobs make the queue, so the spread is sized to keep the times' second moment.
    ratios = ratios / ratios.mean()
    wanted = np.mean(times**2) / np.mean(expected**2) * (expected.mean() / times.mean()) ** 2 - 1
    stretch = math.sqrt(max(wanted, 0.0) / ratios.var()) if ratios.var() else 1.0
    if stretch < 0.8:
        ratios = 1 + (ratios - 1) * stretch
    return replace(rule, spread=_fitted(ratios * times.mean() / expected.mean()).expression)


def _come_in_runs(times: Floats, usual: Floats) -> bool:
    swings = np.sqrt(times[usual > 0] / usual[usual > 0])
    if len(swings) < 100 or swings.std() < NO_SPREAD:
        return False
    swings = swings - swings.mean()
    least = ALIKE_IN_A_ROW + 3 / math.sqrt(len(swings))
    return bool(swings[1:] @ swings[:-1] > least * (swings @ swings))
