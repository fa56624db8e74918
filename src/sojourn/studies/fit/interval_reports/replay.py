"""Tests the model against a history: do its days, with their own agents, give its waits?

Managers add agents on a busy day, so an average timetable would say little about the model.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sojourn.formats.interval_reports.figures import Weighted
from sojourn.formats.interval_reports.lengths import length_text
from sojourn.formats.interval_reports.report import IntervalReport
from sojourn.io.tables.numbers import Floats
from sojourn.model.expressions.shorthand import exponential, sequence, timetable
from sojourn.model.network import Network
from sojourn.model.nodes import Source, Station
from sojourn.render.phrases import percent
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.student import t_factor
from sojourn.studies.fit.checking.record import Compared, JudgedFigure, SubjectVerdict
from sojourn.studies.fit.checking.rule import SHARE_FLOOR, FigurePair, gap, judge
from sojourn.studies.fit.interval_reports.days import ModelDays
from sojourn.studies.fit.interval_reports.queues import MINUTE
from sojourn.studies.fit.interval_reports.record import QueueFit
from sojourn.studies.run.search import run

PASSES = 10
CONFIDENCE = 0.95
MOST_CALLS = 30_000  # in one pass: a longer report gives evenly spaced days
WAIT_FLOOR = 10 / MINUTE  # a report's waits have a few seconds of ringing in them
HALVINGS = 5
_WORDS = {
    "wait": "average wait",
    "abandon_fraction": "callers who hang up",
    "service_level": "service level",
}


@dataclass(frozen=True)
class Replayed:
    """How one queue came out."""

    verdict: SubjectVerdict
    compared: list[Compared]
    figures: list[JudgedFigure]


class ReportReplay:
    """Some days of one queue. Each interval gets its own number of calls, at random moments."""

    def __init__(
        self,
        report: IntervalReport,
        days: ModelDays,
        name: str,
        queue: QueueFit,
        target_wait: float | None,
    ) -> None:
        own, counted = report.queues[name], days.demands[name].counted
        self.queue, self.every, self.target_wait = queue, report.every / MINUTE, target_wait
        agents, calls = own.means["agents"].means(), np.nan_to_num(own.calls) * counted
        rows = np.flatnonzero(calls.any(axis=1) & ~(np.isnan(agents) & (calls > 0)).any(axis=1))
        count = math.ceil(len(rows) * min(MOST_CALLS / max(calls[rows].sum(), 1.0), 1.0))
        rows = rows[np.linspace(0, len(rows) - 1, count).round().astype(np.intp)]
        self.calls = calls[rows].round().astype(np.intp).ravel()
        # Whoever is there when the lines close stays until the queue is empty.
        lasts = np.maximum.accumulate(np.where(self.calls > 0, np.arange(len(self.calls)), 0))
        self.agents = np.nan_to_num(agents[rows]).ravel()[lasts]
        means = np.full(days.demands[name].expected.size, queue.handle_time)
        means[days.span] = queue.handle_times or queue.handle_time
        self.handle = means.reshape(-1, calls.shape[1])[days.day_of[rows].astype(np.intp)].ravel()
        chosen = {key: Weighted(*(each[rows] for each in mean)) for key, mean in own.means.items()}
        self.reported = {
            key: chosen[key].overall() / (MINUTE if key == "wait" else 1)
            for key in _WORDS
            if key in chosen and chosen[key].weight.any()
            if key != "service_level" or target_wait is not None
        }

    def _pass(self, seed: int, number: int, attendance: float = 1.0) -> dict[str, float]:
        generator, queue = np.random.default_rng([seed, number]), self.queue
        starts = np.repeat(np.arange(len(self.calls)), self.calls)
        times = self.every * np.sort(starts + generator.random(len(starts)))
        # An average of 10.4 agents is 11 in two intervals out of five.
        so_far = np.floor(np.cumsum(attendance * self.agents) + generator.random())
        agents = np.diff(so_far, prepend=0).clip(1)
        variance = math.log1p(queue.handle_spread**2)
        lengths = generator.lognormal(-variance / 2, math.sqrt(variance), len(starts))
        keys: dict[str, Any] = {"target_wait": self.target_wait}
        keys |= {"patience": exponential(mean=queue.patience)} if queue.patience else {}
        station = Station(
            name="Agents",
            servers=timetable(agents.astype(int).tolist(), every=self.every),
            service=sequence(lengths * self.handle[starts]),
            **keys,
        )
        model = Network(Source(name="Calls", times=sequence(times), to="Agents"), station)
        result = run(model, seed=int(generator.integers(10**9)), replications=1, jobs=1)
        addresses = {key: Address("Agents", key) for key in self.reported}
        return {
            key: result[own].value or 0.0 if own in result else 0.0
            for key, own in addresses.items()
        }

    def judged(self, seed: int, passes: int) -> Replayed:
        """The report is one such pass itself, so the passes' spread shows its luck too."""
        if not self.reported or not self.calls.any():
            return Replayed(
                SubjectVerdict("untested", "the report has no waits to test it against"), [], []
            )
        outcomes = [self._pass(seed, number) for number in range(passes)]
        compared, pairs = [], []
        for key, reported in self.reported.items():
            values = np.array([own[key] for own in outcomes])
            mean, address = float(values.mean()), Address(self.queue.station, key)
            half = t_factor(CONFIDENCE, passes - 1) * float(values.std(ddof=1)) / math.sqrt(passes)
            high = mean + half if key == "wait" else min(mean + half, 1.0)
            compared.append(
                Compared(address, reported, Estimate(mean, max(mean - half, 0.0), high))
            )
            # Systems differ in which calls their service level counts, so it decides only alone.
            decides = {
                "service_level": "wait" not in self.reported,
                "abandon_fraction": bool(self.queue.patience),
            }
            if decides.get(key, True):
                pairs.append(_pair(address, reported, values))
        figures = list(map(_as_reported, judge(pairs)))
        return Replayed(self._verdict(figures, seed), compared, figures)

    def _verdict(self, figures: list[JudgedFigure], seed: int) -> SubjectVerdict:
        for own in (own for own in figures if own.finding == "differs"):
            model, log = (
                length_text(MINUTE * value) if own.address.unit == "time" else percent(value)
                for value in (own.model, own.log)
            )
            reason = f"{_WORDS[own.address.metric]}: {model} in the model, {log} in the report"
            return SubjectVerdict("unfit", reason, list(self._missing(own, seed)))
        if not figures:
            return SubjectVerdict("untested", "the report has no waits to test it against")
        if all(own.finding == "agrees" for own in figures):
            return SubjectVerdict("fit")
        return SubjectVerdict(
            "unsure", "the report is too short to rule out a model that is far off"
        )

    def _missing(self, figure: JudgedFigure, seed: int) -> Iterator[str]:
        key = figure.address.metric
        sign = -1 if key == "service_level" else 1
        if sign * figure.model > sign * figure.log:
            if not self.queue.patience and self.reported.get("abandon_fraction", 1.0):
                yield "the patience of callers who hang up"
            yield "agents whom the report doesn't count, or who take several calls at once"
            return
        low, high = 0.4, 1.0
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            is_worse = sign * self._pass(seed, 0, middle)[key] > sign * figure.log
            low, high = (middle, high) if is_worse else (low, middle)
        yield (
            "agents' time away from calls, such as breaks. The report's waits are like those of "
            f"{1 - (low + high) / 2:.0%} fewer agents, so plan with that much shrinkage"
        )


def _pair(address: Address, reported: float, values: Floats) -> FigurePair:
    """A service level is judged by the calls that miss it."""
    if address.metric == "service_level":
        reported, values = 1 - reported, 1 - values
    floor, mean = WAIT_FLOOR if address.unit == "time" else SHARE_FLOOR, float(values.mean())
    spread = float(np.std([gap(value, mean, floor) for value in values], ddof=1))
    return FigurePair(address, reported, mean, spread * math.sqrt(1 + 1 / len(values)), floor)


def _as_reported(own: JudgedFigure) -> JudgedFigure:
    if own.address.metric != "service_level":
        return own
    return replace(own, log=1 - own.log, model=1 - own.model, low=1 - own.high, high=1 - own.low)
