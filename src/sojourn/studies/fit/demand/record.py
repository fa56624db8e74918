"""What is found about arrivals, and the period that they cover."""

from __future__ import annotations

from dataclasses import dataclass, field

from sojourn.studies.common.stored import Count, Number, Share, Size
from sojourn.studies.fit.stored import Shares, SharesByCount
from sojourn.studies.fit.times.record import TimeFit

BUSYNESS = "busyness"  # the model's variable for the day's factor
ONE_OFF = "a one-off surge of arrivals, which is averaged into its hour"
CLOSED = -1  # the kind of a weekday with no arrivals


@dataclass(frozen=True)
class RateLevel:
    """One of the levels between which a bursty rate switches."""

    factor: Size  # of the usual rate
    share: Share  # of the time
    mean: Size  # the length of a spell
    sd: Size
    length: str  # its distribution
    onward: list[Share]  # the chance that each level comes next


@dataclass(frozen=True)
class ClusterFit:
    """After each arrival, the rate takes one of these factors until the next."""

    factors: list[Size]
    chances: list[Share]


@dataclass(frozen=True)
class SpacingFit:
    """Arrivals that are more regular than chance. None comes for a while after another."""

    variation: Size  # the gaps' sd over their mean, which is 1 for random arrivals
    pauses: list[Size]  # how long, in each interval. Empty for a steady source
    rates: list[Size]  # of groups, once the pause is over


@dataclass(frozen=True)
class AttributeFit:
    """A number that each job carries."""

    mean: Number
    sd: Size
    values: list[str]  # its distribution in each group of jobs
    factors: list[Size]  # by interval of the day or the stretch, if it drifts within the groups


@dataclass(frozen=True)
class JobsFit:
    """The attributes of a class of jobs. Within one of its groups, they are independent."""

    job_class: str | None  # None stands for all the others
    shares: list[list[Share]]  # of each group: one share, or one for each interval
    attributes: dict[str, AttributeFit]


@dataclass(frozen=True)
class SourceFit:
    """The arrivals of the cases that begin at one station. Rates are per unit of time."""

    name: str
    to: str | None
    count: Count
    rate: Size  # over the whole period
    rates: list[Size]  # in each interval
    is_steady: bool  # whether the model uses one rate throughout
    is_poisson: bool  # if not, it has levels, clusters or spacing, or else draws the gaps
    gaps: TimeFit | None  # between arrivals, in a log of one stretch
    batches: SharesByCount  # the shares of each size of group, if jobs arrive in groups
    classes: Shares
    ways: Shares = field(default_factory=dict)  # if it feeds several stations. `to` is the first
    levels: list[RateLevel] = field(default_factory=list)
    clusters: ClusterFit | None = None
    spacing: SpacingFit | None = None
    # Each class's share in each interval, for those whose share changes.
    class_shares: dict[str, list[Share]] = field(default_factory=dict)
    jobs: list[JobsFit] = field(default_factory=list)
    extra_attributes: dict[str, str] = field(default_factory=dict)  # that stations need
    missing: list[str] = field(default_factory=list)
    day_sd: Size | None = None  # that of its busy and quiet days, once its bursts are allowed for


@dataclass(frozen=True)
class BusyDays:
    """How much whole days differ, beyond their weekdays and the chance of single arrivals."""

    sd: Size  # of the factor, whose mean is 1
    expression: str
    factors: list[Size]  # of each logged day
    drifts: bool = False  # whether a busy day tends to follow a busy one


@dataclass(frozen=True)
class FittedCohort:
    """Arrivals that come only once, and whose work goes on long after them."""

    opens: Number  # in the model's time
    closes: Number
    cycles: Size  # the days, weeks or stretches for which they come
    is_weekly: bool  # whether time 0 is a Monday, since the work takes a week or more


@dataclass(frozen=True)
class FittedPeriod:
    """The time that the model covers: an average day or week, or the log from end to end."""

    days: Count | None  # how many were averaged
    clock: str | None  # the time of day at time 0
    every: Size
    labels: list[str]  # of the intervals
    opens: Number  # when arrivals begin
    closes: Number
    # From Monday. Weekdays of one kind are alike, and those of one shape differ only in volume.
    week: list[int] | None = None
    shapes: list[int] | None = None
    busyness: BusyDays | None = None
    cohort: FittedCohort | None = None
