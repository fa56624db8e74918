"""Each queue's part of the model, from the report where it can tell, and else as assumed."""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterator

import numpy as np

from sojourn.errors import InputError, plain, shorten
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.interval_reports.columns import naming
from sojourn.formats.interval_reports.figures import Weighted
from sojourn.formats.interval_reports.lengths import length_text
from sojourn.formats.interval_reports.report import IntervalReport
from sojourn.formats.logs.choices import Choices
from sojourn.io.tables.durations import duration_seconds
from sojourn.io.tables.numbers import Floats
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.studies.fit.demand.record import CLOSED
from sojourn.studies.fit.interval_reports.days import ExpectedCalls, ModelDays
from sojourn.studies.fit.interval_reports.handling import by_time, mean_patience
from sojourn.studies.fit.interval_reports.record import QueueFit

MINUTE = 60.0
USUAL_SPREAD, WIDEST_SPREAD = 1.0, 5.0


def seconds_in(option: str, given: object, may_be_zero: bool = False) -> float | None:
    """A report has no one unit, so an option's time must say its own."""
    if given is None:
        return None
    is_delta = isinstance(given, datetime.timedelta)
    seconds = given.total_seconds() if is_delta else duration_seconds(str(given).strip())  # type: ignore[attr-defined]
    if not (0 < seconds < 1e7 or (may_be_zero and seconds == 0)):
        cause = f"it is '{shorten(str(given))}', but it must be a time with its unit, such as 90s."
        raise InputError(cause, (option,))
    return float(seconds)


def _spread(given: object) -> float:
    try:
        spread = USUAL_SPREAD if given is None else float(str(given))
    except ValueError:
        spread = math.nan
    if not 0 <= spread <= WIDEST_SPREAD:
        cause = f"it is '{shorten(str(given))}', but it must be from 0 to {WIDEST_SPREAD:g}."
        raise InputError(f"{cause} It is the sd over the mean.", ("handle_spread",))
    return spread


class QueueFitter:
    """Fits the queues, and gathers in words what it found and what it had to assume."""

    def __init__(
        self, report: IntervalReport, days: ModelDays, choices: Choices, asked: ReportChoices
    ) -> None:
        self.report, self.days, self.choices, self.asked = report, days, choices, asked
        self.spread = _spread(asked.handle_spread)
        self.findings: list[str] = []
        self.assumed: list[str] = []
        if asked.handle_spread is None:
            self.assumed.append(
                "A report shows only mean handle times. Single calls are taken to vary widely "
                "about those (lognormal, with a standard deviation equal to the mean). "
                f"To change that, give {choices.spell('handle_spread', '0.7')}."
            )

    def queues(self) -> Iterator[QueueFit]:
        """In the report's order."""
        taken = {EXIT, SYSTEM, "lost"}

        def free(name: str) -> str:
            while name in taken:
                name += " queue"
            taken.add(name)
            return name

        stations = {name: free(shorten(name, 60) or "Agents") for name in self.report.queues}
        for name, demand in self.days.demands.items():
            station, pattern = stations[name], demand.pattern
            handle, handles = self._handle_time(name, demand)
            patience = self._patience(name, handle)
            yield QueueFit(
                station=station,
                source=free(f"{station} calls" if name else "Calls"),
                calls=self.days.cut(demand.expected).round(3).tolist(),
                handle_time=handle / MINUTE,
                handle_times=[] if handles is None else (self.days.cut(handles) / MINUTE).tolist(),
                handle_spread=self.spread,
                patience=patience and patience / MINUTE,
                agents=self._agents(name, demand, handle),
                day_sd=pattern.busyness.sd if pattern and pattern.busyness else 0.0,
                interval_sd=pattern.interval_sd if pattern else 0.0,
            )

    def _assume(self, sentence: str) -> None:
        self.assumed += [sentence] * (sentence not in self.assumed)

    def _handle_time(self, name: str, demand: ExpectedCalls) -> tuple[float, Floats | None]:
        """The mean, and that of each of the model's intervals if it varies."""
        if given := seconds_in("handle_time", self.asked.handle_time):
            return given, None
        handle = self.report.queues[name].means.get("handle")
        if handle is None or not (handle.weight * demand.counted).any():
            raise InputError(
                f"the report has no handle time{f' for {name}' * bool(name)}. Give one, as in "
                f"{self.choices.spell('handle_time', '4min')}, or name its column with "
                f"{naming(self.choices.reading, 'handle', 'HEADER')}."
            )
        handle = Weighted(handle.total * demand.counted, handle.weight * demand.counted)
        mean = handle.overall()
        if self.report.is_forecast:
            means = np.nan_to_num(Weighted(*map(self.days.summed, handle)).means(), nan=mean)
        else:
            means = self._by_time_of_day(handle, demand)
        busy = means[demand.expected > 0]
        varies = np.ptp(busy) > 1e-6 * mean
        span = f", and from {length_text(busy.min())} to {length_text(busy.max())} by interval"
        whose = f"A call to {name}" if name else "A call"
        self.findings.append(f"{whose} takes {length_text(mean)} on average{span * bool(varies)}.")
        return mean, np.where(
            demand.expected > 0, means, _carried(means, demand)
        ) if varies else None

    def _by_time_of_day(self, handle: Weighted, demand: ExpectedCalls) -> Floats:
        """Weekdays whose calls come in the same pattern share their handle times."""
        shapes = demand.pattern.shapes if demand.pattern and self.days.first_day == 0 else None
        group_of = np.array([max(own, CLOSED + 1) for own in shapes or [0] * len(demand.expected)])
        means = by_time(handle, group_of[self.days.day_of.astype(np.intp)], self.spread)
        return (
            np.full(demand.expected.shape, handle.overall()) if means is None else means[group_of]
        )

    def _patience(self, name: str, handle: float) -> float | None:
        given, queue = self.asked.patience, self.report.queues[name]
        if given is not None:
            return None if given == "none" else seconds_in("patience", given)
        if (patience := mean_patience(queue, handle, self.report.every)) is not None:
            self.findings.append(
                f"Callers' patience{f' at {name}' * bool(name)} is {length_text(patience)} on "
                "average, from how many hung up and how long all had waited."
            )
            return patience
        gave_up = queue.means.get("abandon_fraction")
        why = "the report doesn't count those who do"
        if gave_up is not None and "wait" not in queue.means and gave_up.overall():
            share = plain(100 * gave_up.overall(), 2)
            why = f"the report has {share}% who did, but no waits to show how soon"
        elif gave_up is not None:
            why = "too few did to show how long they will wait"
        self._assume(
            f"Nobody hangs up, since {why}. That errs towards more agents. If callers will wait "
            f"three minutes on average, give {self.choices.spell('patience', '3min')}."
        )
        return None

    def _agents(self, name: str, demand: ExpectedCalls, handle: float) -> list[int]:
        """The mean in each interval, unless so few could not have taken the report's calls."""
        queue, is_used = self.report.queues[name], self.days.cut(demand.expected) > 0
        if self.choices.servers is not None:
            return [self.choices.servers] * len(is_used)
        if (agents := queue.means.get("agents")) is None:
            return []
        means = Weighted(*(self.days.summed(own * demand.counted) for own in agents)).means()
        counts = np.maximum(np.round(np.nan_to_num(self.days.cut(means))), is_used)
        gave_up = queue.means.get("abandon_fraction")
        answered = demand.expected.sum() * (1 - (gave_up.overall() if gave_up else 0.0))
        if not self.report.is_forecast and answered * handle >= counts.sum() * self.report.every:
            return []
        return counts.astype(int).tolist()  # type: ignore[no-any-return]


def _carried(means: Floats, demand: ExpectedCalls) -> Floats:
    """A call that starts just after the lines close is like those just before."""
    places = np.where(demand.expected.ravel() > 0, np.arange(means.size), 0)
    return means.ravel()[np.maximum.accumulate(places)].reshape(means.shape)
