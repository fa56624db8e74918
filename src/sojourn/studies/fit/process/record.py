"""What is found about the way from station to station."""

from __future__ import annotations

from dataclasses import dataclass, field

from sojourn.studies.common.stored import Count, Share, Size
from sojourn.studies.fit.stored import Shares
from sojourn.studies.fit.times.record import TimeFit

MINUTES_A_DAY = 24 * 60


@dataclass(frozen=True)
class RoutingFit:
    """The shares of the jobs that go each way, under the model's keys for them."""

    to: Shares = field(default_factory=dict)
    on_abandon: Shares = field(default_factory=dict)
    on_drop: Shares = field(default_factory=dict)
    becomes: Shares = field(default_factory=dict)
    # Where the way on depends on the case's past: a condition, and the shares while it holds.
    unless: dict[str, Shares] = field(default_factory=dict)

    @property
    def keys(self) -> dict[str, Shares]:
        """The shares that hold if no condition does."""
        return {name: shares for name, shares in vars(self).items() if name != "unless"}


@dataclass(frozen=True)
class TeamFit:
    """People with the same skills, or the unnamed servers of one step."""

    people: list[str]  # as the log names them
    steps: list[str]
    changes: list[Count]  # the minutes from midnight, a Monday's in a week, at which these begin:
    on_duty: list[Count]
    days: Count  # after which that repeats: 1 or 7
    at_once: Size  # the jobs that a busy person has in hand
    pauses: bool  # whether work stops at closing time, to go on at the next opening
    changeover: Size  # between one job and the next that is waiting
    work: Size  # the mean number of people at work, over all hours
    utilization: Size

    @property
    def units(self) -> list[int]:
        """How many jobs it can have in hand, from each of the `changes`."""
        return [round(people * self.at_once) for people in self.on_duty]


@dataclass(frozen=True)
class Staffed:
    """Who does a step whose own visits don't tell how many servers it has."""

    teams: list[str]  # the likeliest first. None if no limit is seen
    basis: str  # in words
    work: Size  # the mean number of its jobs in service, over all hours
    wrap: TimeFit | None = None  # the work that follows each job
    wrapped_up_at: str | None = None  # a station for that, where the job has no further to go


@dataclass(frozen=True)
class DelayFit:
    """Time before a step that is no wait for its staff."""

    to: str
    after: list[str]  # the nodes whose jobs go through it. Empty text stands for a case's start
    share: Share  # how much of it counts in the log's mean wait at the step
    time: TimeFit
    between: Size  # the mean of the whole time before the step, with any queueing
    visits: Count


@dataclass(frozen=True)
class ForkFit:
    """Steps that a case has in hand side by side."""

    split: str
    join: str
    branches: list[list[str]]
    onward: RoutingFit = field(default_factory=RoutingFit)  # from the join


@dataclass(frozen=True)
class ProcessFit:
    """What joins the stations of a log whose cases take several steps."""

    teams: dict[str, TeamFit] = field(default_factory=dict)
    staffed: dict[str, Staffed] = field(default_factory=dict)  # by station
    delays: dict[str, DelayFit] = field(default_factory=dict)
    forks: list[ForkFit] = field(default_factory=list)
    # By station, the share of cases whose wait there comes before the log first shows them.
    unseen_waits: Shares = field(default_factory=dict)
    remembered: dict[str, RoutingFit] = field(default_factory=dict)  # routes with memory
    # By station, the number by which a route's condition knows it, if any needs that.
    marks: dict[str, Count] = field(default_factory=dict)
    # By station, its `priority` among the jobs that wait for the same staff.
    priorities: dict[str, str] = field(default_factory=dict)
    case_time: Size | None = None  # the mean, over the cases that the log has whole
    cut_off: Share = 0.0  # of the cases, by the log's start or end
    missing: list[tuple[str, str, bool]] = field(default_factory=list)  # as `Missing` has them

    def way(self, source: str, target: str) -> str:
        """The node that a job goes to first, on its way to a target. A new case has no source."""
        for fork in self.forks:
            for branch in fork.branches:
                if source in branch:
                    rest = branch[branch.index(source) + 1 :]
                    return self._delayed(source, rest[0]) if rest else fork.join
        for fork in self.forks:
            if source != fork.split and any(target in branch for branch in fork.branches):
                return fork.split
        return self._delayed(source, target)

    def _delayed(self, source: str, target: str) -> str:
        ways = (
            name for name, own in self.delays.items() if own.to == target and source in own.after
        )
        return next(ways, target)

    def led(self, source: str, shares: Shares) -> Shares:
        """With each target replaced by the way to it."""
        found: Shares = {}
        for target, share in shares.items():
            way = self.way(source, target)
            found[way] = round(found.get(way, 0.0) + share, 9)
        return found

    def rerouted(self, source: str, onward: RoutingFit) -> RoutingFit:
        """With all its shares `led` through the delays and forks."""
        unless = {test: self.led(source, shares) for test, shares in onward.unless.items()}
        to, on_abandon, on_drop = (
            self.led(source, shares) for shares in (onward.to, onward.on_abandon, onward.on_drop)
        )
        if to and source in self.staffed and (after := self.staffed[source].wrapped_up_at):
            to = {after: 1.0}
        return RoutingFit(to, on_abandon, on_drop, onward.becomes, unless)
