"""The intervals to staff, and how a number of servers for each becomes a model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sojourn import limits
from sojourn.errors import InputError, listing, plain
from sojourn.model.changes import changed
from sojourn.model.clock import with_weekday
from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import TIME_UNITS, Scope
from sojourn.model.network import Network
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.validation import Plan, validate
from sojourn.runner.periods import Period, period_label
from sojourn.runner.steady_state.timescales import common_period, steady_period
from sojourn.studies.staff.timetables.workforce import StaffedTeam

Servers = NDArray[np.int64]  # a whole number for each team and interval, or for each shift

MOST_NAMED = 6  # intervals, in a message


def read_time(written: object, network: Network, measure: Measure = Measure.LENGTH) -> float:
    """A time that the user wrote, such as 30min, in the model's unit."""
    return Reader(Scope(network.context()), (), measure).fixed(written)


def usual_interval(plan: Plan) -> float | None:
    """The model's own `every`, or else the step by which its arrival rates change."""
    steps = [
        np.diff([*own.starts, *filter(None, [own.period])])
        for path, own in plan.parts.timetables()
        if path[0] == "sources" and "attributes" not in path
    ]
    lengths = np.concatenate([[], *steps])
    if plan.horizon.every or not lengths.size:
        return plan.horizon.every
    shortest = float(f"{lengths.min():.12g}")
    return shortest if np.allclose(lengths / shortest, (lengths / shortest).round()) else None


def span_noun(length: float, unit: str | None, repeats: bool, has_weekdays: bool) -> str:
    """What the user calls the time that a timetable covers, such as "week"."""
    days = length * TIME_UNITS.get(unit or "", 0) / TIME_UNITS["day"]
    if days == 7 or (4 < days < 7 and has_weekdays and not repeats):
        return "week"
    if repeats and days != 1:
        return "period"
    return "run" if days > 1 else "day"


@dataclass(frozen=True)
class TeamClosing:
    """A long stretch in which no job comes to a team, such as a night."""

    team: int  # its place
    lull: tuple[int, ...]  # the intervals

    @property
    def last(self) -> int:
        """The interval before it, which is -1 for the last of a period."""
        return self.lull[0] - 1


@dataclass(frozen=True)
class Day:
    """The stretch of time that a timetable covers, which need not be 24 hours.

    With a `period` its intervals repeat. Otherwise the last one's servers stay to the end.
    """

    network: Network
    teams: tuple[StaffedTeam, ...]
    copies: tuple[int, ...]  # of each team's station, all of which get its timetable
    every: float
    horizon: Horizon
    period: float | None
    count: int  # of intervals; for a day that ends, it is known only once the model has been run
    closings: tuple[TeamClosing, ...] = ()  # but for that at the end of a day that ends
    emptied: frozenset[str] = frozenset()  # the stations that get `stay_until_empty`
    sent_home: frozenset[int] = frozenset()  # the teams whose timetables end with a 0

    def __post_init__(self) -> None:
        if self.count > limits.STAFFED_INTERVALS:
            raise InputError(
                f"it makes {self.count:,} intervals, and at most {limits.STAFFED_INTERVALS:,} can "
                "be staffed. Make them longer.",
                ("every",),
            )

    @classmethod
    def of(cls, plan: Plan, teams: Sequence[StaffedTeam]) -> Day:
        """`plan` has constant servers, so that their old timetable has no say in the period."""
        horizon = plan.horizon
        every = horizon.every
        assert every is not None
        period, teams = _period(plan), tuple(teams)
        copies = tuple(plan.parts.copies_of(team.resource.station or "") for team in teams)
        if period is None:
            return cls(plan.network, teams, copies, every, horizon, None, 1)
        count = round(period / every)
        if not math.isclose(count * every, period, rel_tol=1e-9):
            raise InputError(
                f"it is {plain(every)}, but it must divide the timetables' period, "
                f"{plain(period)}.",
                ("every",),
            )
        if not horizon.is_open:
            warmup = period * math.ceil(horizon.warmup / period - 1e-9)
            length = period * round((horizon.until - horizon.warmup) / period)
            horizon = replace(horizon, warmup=warmup, until=warmup + length)
        return cls(plan.network, teams, copies, every, horizon, period, count)

    @property
    def start(self) -> float:
        """When the first interval begins: after the warm-up, unless the intervals repeat."""
        return 0.0 if self.period else self.horizon.warmup

    @property
    def starts(self) -> list[float]:
        """When each interval begins, rounded so that three tenths are 0.3."""
        return [float(f"{self.start + index * self.every:.12g}") for index in range(self.count)]

    @property
    def ends(self) -> list[float]:
        """When each interval ends. The end of the run may cut the last one short."""
        return [min(float(f"{start + self.every:.12g}"), self.horizon.end) for start in self.starts]

    @property
    def lengths(self) -> Floats:
        """The share of a whole interval that each lasts."""
        lengths: Floats = (np.array(self.ends) - self.starts) / self.every
        return lengths

    @property
    def periods(self) -> list[Period]:
        """The intervals with their labels, such as 08:30."""
        bounds = [*self.starts, self.starts[-1] + self.every]
        spans = zip(self.starts, self.ends, strict=True)
        return [Period(at, end, period_label(at, bounds, self.network)) for at, end in spans]

    def labels(self, intervals: Iterable[int]) -> str:
        """These intervals as a message names them."""
        periods = self.periods
        labels, first_day = (periods[at].label for at in intervals), self.network.run.first_weekday
        return listing((with_weekday(label, first_day) for label in labels), most=MOST_NAMED)

    @property
    def noun(self) -> str:
        """What messages call it."""
        length, network = self.period or self.ends[-1] - self.start, self.network
        return span_noun(length, network.time_unit, bool(self.period), bool(network.run.first_day))

    @property
    def days_per_replication(self) -> int:
        """More than 1 where a replication measures several periods."""
        return round((self.horizon.until - self.horizon.warmup) / self.period) if self.period else 1

    @property
    def hour(self) -> float | None:
        """In the model's time unit, if that converts."""
        unit = self.network.time_unit
        return TIME_UNITS["h"] / TIME_UNITS[unit] if unit in TIME_UNITS else None

    @property
    def interval_hours(self) -> float:
        """An interval's length in hours, or in the model's unit if that doesn't convert."""
        return self.every / (self.hour or 1.0)

    @property
    def shape(self) -> tuple[int, int]:
        """Of a table of servers: the teams, and the intervals."""
        return len(self.teams), self.count

    @property
    def wages(self) -> Floats:
        """For each team, what one server for one interval costs, at every copy of the station."""
        costs = np.array([team.cost for team in self.teams])
        wages: Floats = costs * self.copies * self.interval_hours
        return wages

    def in_hours(self, server_intervals: Floats) -> Floats:
        """From each team's time at one copy of its station to its hours at all of them."""
        hours: Floats = (server_intervals * self.copies * self.interval_hours).round(9)
        return hours

    @property
    def is_single(self) -> bool:
        """Whether it ends, and within 24 hours if its unit converts."""
        return not self.period and self.count * self.every <= 24 * (self.hour or math.inf)

    @property
    def is_closed(self) -> NDArray[np.bool_]:
        """By team and interval. A pause in a single day is only a fall of its timetable."""
        is_closed = np.zeros(self.shape, bool)
        for own in () if self.is_single else self.closings:
            is_closed[own.team, list(own.lull)] = True
        return is_closed

    def timetables(self, servers: Servers) -> list[str]:
        """For each team, the expression that a model file would have for these servers."""
        rows = enumerate(servers.tolist())
        return [self._timetable(own + [0] * (place in self.sent_home)) for place, own in rows]

    def _timetable(self, servers: Sequence[int]) -> str:
        steps = f"every={plain(self.every, 15)}"
        if self.start:
            starts = [*self.starts, self.ends[-1]]
            changes = [plain(start, 15) for start in starts[1 : len(servers)]]
            steps = f"at=[{', '.join(['0', *changes])}]"
        repeat = f", repeat={plain(self.period, 15)}" if self.period else ""
        return f"timetable([{', '.join(map(str, servers))}], {steps}{repeat})"

    def staffed(self, network: Network, servers: Servers) -> Network:
        """A copy of the model with each team's timetable in it."""
        for team, own in zip(self.teams, self.timetables(servers), strict=True):
            network = team.resource.staffed(network, own)
        staying = {("stations", name, "stay_until_empty"): True for name in sorted(self.emptied)}
        return changed(network, staying, must_matter=False) if staying else network

    def plan(self, servers: Servers) -> Plan:
        """The model with these servers, ready to simulate."""
        return self.measured(self.staffed(self.network, servers))

    def measured(self, network: Network) -> Plan:
        """Any variant of the model, measured over this day's intervals."""
        return validate(network).over(self.horizon, self.count if self.period else 0)


def _period(plan: Plan) -> float | None:
    horizon = plan.horizon
    if plan.is_steady_state:
        with plan.network.locating():
            period = steady_period(plan)
        if period is None:
            raise InputError(
                plan.network.words.say(
                    "nothing in this model varies with time, so one number of servers suits every "
                    "interval. Find it with optimize, or give the sources or the run an until."
                )
            )
        return period
    if plan.flow.empties or horizon.is_cut:
        return None
    try:
        period = common_period(plan)
    except InputError:
        return None  # some timetable doesn't repeat, so the whole run is one long day
    return period if period and horizon.until - horizon.warmup >= period * (1 - 1e-9) else None
