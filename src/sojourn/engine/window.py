"""The stretch of time that is measured, its division into periods, and the tallies that come out of it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import attrgetter

import numpy as np

from sojourn import limits
from sojourn.engine.fields import FIELDS, IN_TICKS, JOB_FIELDS, MAXIMA, MeterReading
from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.kernel.core.streams import to_ticks
from sojourn.engine.kernel.core.tallies import Account, Census, Meter
from sojourn.errors import NoAnswerError
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.plan import Horizon

COOL_DOWN_WINDOWS = 10

_job_row = attrgetter(*JOB_FIELDS)
_IN_TICKS = np.array([field in IN_TICKS for field in FIELDS])
_IS_SUM = np.array([field not in MAXIMA for field in FIELDS])
_IS_TOTAL = np.array([field not in MAXIMA for field in MeterReading._fields])


@lru_cache(maxsize=16)
def _units(scale: float) -> Floats:
    return np.where(_IN_TICKS, scale, 1.0)


@dataclass(frozen=True)
class Tallies:
    values: Floats  # period x meter x field, in the model's time unit
    events: int
    simulated_time: float
    # The time at the latest number of jobs, which a node's histogram gets only at its next change.
    open_stretches: list[tuple[Bins, int, float]]
    # Where replications end at different times: meter x field for one more period in the state that this one ended in,
    # and the share of its last period that it didn't reach.
    aftermath: Floats | None
    unreached: float


class Window:
    def __init__(self, horizon: Horizon, scale: float, meters: list[Meter]) -> None:
        self.scale = scale
        self.meters = meters
        self.warmup = to_ticks(horizon.warmup, scale)
        self.end = to_ticks(horizon.end, scale)
        self.every = to_ticks(horizon.every or math.inf, scale)
        until = to_ticks(horizon.until, scale)
        self.last_time = min(
            to_ticks(horizon.stop_time, scale), until + COOL_DOWN_WINDOWS * (until - self.warmup)
        )
        self.may_end_early = self.end == math.inf or bool(
            horizon.stop_arrivals or horizon.stop_departures
        )
        self.marks: list[list[MeterReading]] = []  # every meter, at each boundary passed
        self.is_closed = False
        self.barrier = self.warmup  # an event at or after this needs `cross` first

    def _boundary(self, number: int) -> float:
        """When a period starts, or infinity past the last one."""
        start = self.warmup + number * self.every if number else self.warmup
        return start if number == 0 or start < self.end * (1 - 1e-11) else math.inf

    def _read(self, time: float, in_later_period: bool = False) -> list[MeterReading]:
        return [meter.read(time, in_later_period) for meter in self.meters]

    def _check_periods(self, time: float) -> None:
        if (min(time, self.end) - self.warmup) / self.every > limits.INTERVALS:
            raise NoAnswerError(
                f"the run has over {limits.INTERVALS:,} intervals. Make them longer.",
                ("run", "every"),
            )

    def cross(self, time: float) -> None:
        self._check_periods(time)
        while time >= self.barrier:
            boundary = min(self._boundary(len(self.marks)), self.end)
            self.is_closed = self._boundary(len(self.marks)) == math.inf
            self.marks.append(self._read(boundary))
            for meter in self.meters:
                meter.begin_period(boundary, not self.is_closed)
            # The window includes both its ends, so it closes only after the events at `end`.
            following = min(self._boundary(len(self.marks)), math.nextafter(self.end, math.inf))
            self.barrier = math.inf if self.is_closed else following

    def tallies(self, end: float, events: int, clock: float, has_emptied: bool) -> Tallies:
        """The measurements up to `end`, which may lie ahead if nothing will happen before it."""
        end = max(end, self.warmup)
        marks = list(self.marks)
        stretches = []
        if not self.is_closed:
            self._check_periods(end)
            passed = len(marks)
            while (boundary := self._boundary(len(marks))) <= end:
                marks.append(self._read(boundary, len(marks) > passed))
            marks.append(self._read(end, len(marks) > passed))
            censuses = (meter for meter in self.meters if isinstance(meter, Census))
            stretches = [
                (c.occupancy, c.count, end - max(c.since, self.warmup))
                for c in censuses
                if c.occupancy
            ]
        values = self._between(marks)
        for index, meter in enumerate(self.meters):
            if isinstance(meter, Account) and self.marks:
                rows = [_job_row(tally) for tally in meter.tallies if tally.measured]
                values[: len(rows), index, : len(JOB_FIELDS)] = rows
        units = _units(self.scale)
        aftermath, unreached = None, 0.0
        if self.may_end_early and self.every < math.inf:
            aftermath = np.zeros(values.shape[1:])
        if aftermath is not None and has_emptied and self.end == math.inf:
            aftermath = (
                self._between([marks[-1], self._read(end + self.every, True)])[0] * _IS_SUM / units
            )
            unreached = (self._boundary(len(marks) - 1) - end) / self.every
        time = max(clock, end if self.marks or end == self.end else 0.0) / self.scale
        return Tallies(values / units, events, time, stretches, aftermath, unreached)

    def _between(self, marks: list[list[MeterReading]]) -> Floats:
        flat = chain.from_iterable(chain.from_iterable(marks))
        readings = np.fromiter(flat, np.float64).reshape(len(marks), len(self.meters), -1)
        values = np.zeros((len(marks) - 1, len(self.meters), len(FIELDS)))
        # Totals are kept as differences from the clock, so a true 0 can come out a hair below it.
        values[:, :, len(JOB_FIELDS) :] = np.maximum(readings[1:] - readings[:-1] * _IS_TOTAL, 0.0)
        return values
