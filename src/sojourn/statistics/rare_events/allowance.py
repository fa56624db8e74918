"""How far each figure could move if a run had met the rare things that it may have missed.

Replications that all missed them agree with each other, so their spread can't show what is missing.
The model can.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import NamedTuple

from sojourn.engine.kernel.runs.window import COOL_DOWN_WINDOWS
from sojourn.model.distributions.base import Distribution
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.links import delay_links
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.metrics import METRICS
from sojourn.statistics.measuring.subjects import LOSSES, Feature, Subject
from sojourn.statistics.rare_events.delays import Delays, asks_for_long_run, times
from sojourn.statistics.rare_events.frequencies import Frequencies, share
from sojourn.statistics.rare_events.heavy_tails import Tail
from sojourn.statistics.rare_events.holds import SELDOM, SMALL_SHARE, Uncertainties
from sojourn.statistics.rare_events.outliers import Outlier


def _arising(features: Collection[Feature], unit: str) -> set[str]:
    return {
        name for name, own in METRICS.items() if own.arises_from in features and own.unit == unit
    }


MARGIN = 1.2  # the effects are only approximate
OVER_TIME = {"jobs", "queue", "utilization", "busy_time", "blocked", "unavailable"}
OVER_TIME |= {"setup", "wasted"}
PASSING = {"arrivals", "departures", "throughput", "merged", "slot_use"}
MEETING_TARGETS = {"service_level", "on_time_fraction"}
TROUBLED_JOBS = {"unfinished"} | _arising(LOSSES, "count")
TROUBLES = {"waited_fraction"} | _arising(LOSSES, "share")
_TIMES_OF_JOBS = Reads.AGE | Reads.WAITED | Reads.CLOCK


def can_move(column: Column) -> bool:
    """False for a figure that has to be 0, because its subject lacks the feature behind it."""
    return column.address.definition.arises_from in (*column.subject.features, "never")


class Effects(NamedTuple):
    """What a subject would have had besides.

    Times are sums over all its jobs, and the rest are shares.
    """

    waiting: float
    work: float
    stay: float
    stopped: float  # of the time, in which its queue is out of order
    growth: float  # of the other waits
    fewer: float  # of its jobs
    more: float


class Allowance:
    """`missed` is the number of long values allowed for.

    `waits_at` gives the waits that were seen at a station.
    """

    def __init__(
        self,
        often: Frequencies,
        subjects: list[Subject],
        uncertain: Uncertainties,
        outliers: list[Outlier],
        missed: float,
        waits_at: Callable[[str], Distribution],
    ) -> None:
        self.plan, self.totals, self.count = often.plan, often.totals, often.replications
        self.outliers, self.missed, self.waits_at = outliers, missed, cache(waits_at)
        flow, horizon, window = self.plan.flow, self.plan.horizon, often.span
        followed = within = math.inf
        if not horizon.is_open and not asks_for_long_run(self.plan, uncertain.holds):
            followed = min(horizon.stop_time, horizon.warmup + (1 + COOL_DOWN_WINDOWS) * window)
            # Of a long hold that starts at a random moment.
            within = min(window, horizon.warmup + window / 2)
        self.for_jobs = Delays(often, uncertain, missed, followed)
        self.over_time = (
            self.for_jobs if within == followed else Delays(often, uncertain, missed, within)
        )
        self.closed = {state.node for state in flow.reachable if state not in flow.leaving}
        self.classes_change = flow.classes_change
        self.visited: dict[str | None, list[Subject]] = {}
        for subject in (each for each in subjects if each.kind in ("source", "station", "class")):
            self.visited.setdefault(subject.job_class, []).append(subject)
        self.system = next(each for each in subjects if each.name == SYSTEM)
        self._effects = cache(self._effects_on)

    def _effects_on(self, subject: Subject, delays: Delays) -> Effects:
        if subject.kind in ("system", "join"):
            if subject.role == "assembly":  # parts wait here for as long as the others are delayed
                jobs = float(self.totals[subject.name].arrivals)
                overall = self._effects(self.system, delays)
                stay = times(overall.stay, share(jobs, float(self.totals[SYSTEM].served)))
                return overall._replace(waiting=stay, stay=stay)
            return self._effects_on_whole(subject, delays)
        node, own, whole = subject.node, self.totals[subject.name], self.totals[subject.node]
        stopped, growth, jobs = delays.stopped[node], delays.growth[node], delays.offered[node]
        part, work = min(share(float(own.offered), jobs), 1.0), delays.work[subject.name]
        if subject.kind in ("copy", "server") and not work:
            work = times(delays.work[node], share(float(own.busy), float(whole.busy)))
        held = delays.away[node]
        if "block" in subject.features:
            held += times(float(whole.blocked), growth) + times(
                float(whole.present), delays.stoppage[node]
            )
        elif (
            "wait" not in subject.features and subject.kind != "pool"
        ):  # the delay is inside the service
            held += times(float(whole.response) * (1 - delays.idle(node)), growth)
        waiting = 0.0
        if "wait" in subject.features:
            waiting = self._waiting(subject, times(delays.waiting[node], part), delays)
        fewer = share(delays.fewer[node], jobs)
        more = share(delays.more[node], float(whole.offered))
        return Effects(
            waiting, work, waiting + work + times(held, part), stopped, growth, fewer, more
        )

    def _waiting(self, subject: Subject, by_jobs: float, delays: Delays) -> float:
        own, whole = self.totals[subject.name], self.totals[subject.node]
        if subject.kind != "class" or not whole.total_wait:
            return by_jobs
        # Under priorities, each class feels a delay in proportion to the wait that it has anyway.
        weight = share(float(own.total_wait * whole.served), float(whole.total_wait * own.served))
        waiting = times(by_jobs, max(weight, delays.idle(subject.node)))
        if 0 < own.started < min(SELDOM, SMALL_SHARE * float(whole.started)):
            # A small class may have missed the bad spells that the run did have.
            waits = [(self.waits_at(subject.node), float(own.started))]
            extra = Tail.of(waits, self.missed).total()
            usual = float(whole.wait / whole.started * own.started) - extra
            waiting += extra * min(share(float(own.wait), usual), 1.0)
        return waiting

    def _effects_on_whole(self, subject: Subject, delays: Delays) -> Effects:
        """For the system or a join: those at the nodes, each weighted by the jobs that go there."""
        job_class = None if self.classes_change else subject.job_class
        jobs = float(
            self.totals[SYSTEM if job_class is None else f"{SYSTEM}[{job_class}]"].arrivals
        )
        stay, shares = 0.0, [0.0] * 4
        for each in self.visited.get(job_class, ()):
            own = self._effects(each, delays)
            flow = share(float(self.totals[each.name].offered), jobs) if jobs else 1.0
            stay += own.stay
            shares = [
                max(most, times(part, min(flow, 1.0)))
                for most, part in zip(shares, own[3:], strict=True)
            ]
        return Effects(
            0.0, 0.0, times(stay, share(float(self.totals[subject.name].arrivals), jobs)), *shares
        )

    def troubled(self, subject: Subject, seen: float) -> float:
        """By how much a share of jobs that fared badly could be larger than the one seen."""
        effects = self._effects(subject, self.for_jobs)
        return min(effects.stopped + times(seen, effects.growth), 1.0) * (1 - seen)

    def _up(self, column: Column, value: float, delays: Delays) -> float:
        subject, metric, own = column.subject, column.metric, self.totals[column.subject.name]
        if not can_move(column):
            return 0.0
        waiting, work, stay, stopped, growth, _, more = self._effects(subject, delays)
        more = times(value, more)
        match metric:
            case "wait" if subject.kind == "system":
                return share(stay, float(own.served))
            case "wait" | "total_wait":
                return share(waiting, float(own.offered))
            case "queue":
                return share(waiting, float(own.span))
            case "response":
                return share(stay, float(own.served))
            case "jobs" | "jobs_on_arrival":
                return share(stay, float(own.span)) + more
            case "utilization":
                return share(work, float(own.present)) + more
            case "setup":
                return share(delays.setting_up[subject.node], float(own.present)) + more
            case "wasted":  # a long service, and those of the jobs that it makes late
                late = self.troubled(subject, 0.0) * share(float(own.busy), float(own.present))
                return share(work, float(own.present)) + late + times(value, growth)
            case "busy_time":
                return work / self.count + more
            case "unavailable":
                return share(delays.away[subject.node], float(self.totals[subject.node].present))
            case "blocked":
                return stopped + times(value, growth)
            case "wait_max" | "response_max":
                longest = (
                    min(stopped * delays.time, stay) if metric == "wait_max" or stopped else stay
                )
                return longest / self.count
            case "jobs_max":
                return stopped * float(own.offered) / self.count + more
            case "last_event_time":
                return times(value, delays.lengthening)
        if metric in TROUBLED_JOBS and own.offered:
            jobs = float(own.offered) / self.count
            return jobs * self.troubled(subject, min(value / jobs, 1.0))
        if metric in TROUBLES:
            return self.troubled(subject, value)
        return more if metric in PASSING else 0.0

    def _down(self, column: Column, value: float, delays: Delays) -> float:
        subject, metric = column.subject, column.metric
        if metric in MEETING_TARGETS:
            return self.troubled(subject, 1 - value)
        fewer = self._effects(subject, delays).fewer
        if metric in PASSING or metric in OVER_TIME:
            if self.plan.horizon.is_open:  # every job is served in the end, over a longer time
                fewer = 0.0 if METRICS[metric].per is None else delays.lengthening
        elif (
            subject.node not in self.closed
        ):  # there, a job that is held up elsewhere is one fewer to wait behind
            fewer = 0.0
        return value - value / (1 + fewer)

    def of(self, column: Column, value: float) -> tuple[float, float]:
        """How much lower, and how much higher, the figure might be.

        Infinity means that its mean may be infinite.
        """
        if math.isnan(value):
            return 0.0, 0.0
        if column.measure is not None:
            return self._of_measure(column, value)
        is_over_time = column.metric in OVER_TIME or column.metric in PASSING
        delays = self.over_time if is_over_time else self.for_jobs
        down = MARGIN * self._down(column, value, delays)
        up = MARGIN * self._up(column, value, delays)
        is_share, outlying = METRICS[column.metric].unit == "share", self.outlying(column)
        down = min(down + value * outlying, value)
        return down, min(up + outlying * (1 - value), max(1 - value, 0.0)) if is_share else up

    def _of_measure(self, column: Column, value: float) -> tuple[float, float]:
        """It may depend on anything, so it moves either way as far as the whole system does."""
        subject, outlying = column.subject, self.outlying(column)
        if column.address.unit == "share":
            down, up = (MARGIN * self.troubled(subject, seen) for seen in (1 - value, value))
            return min(down + value * outlying, value), min(up + outlying * (1 - value), 1 - value)
        effects, own = self._effects(subject, self.for_jobs), self.totals[subject.name]
        growth = max(share(effects.stay, float(own.response)), effects.fewer, effects.more)
        reach = times(abs(value), MARGIN * growth)
        assert column.measure is not None
        if self.plan.parts.measures[column.measure.name].rule.reads & _TIMES_OF_JOBS:
            reach = max(reach, MARGIN * share(effects.stay, float(own.served)))
        return reach, reach

    @cached_property
    def _moved_by_once(self) -> set[str]:
        parts = [name for section, name in self.plan.varying if section in ("nodes", "pools")]
        every = len(parts) < len(self.plan.varying)
        return {
            SYSTEM,
            *(self.plan.parts.nodes if every else ()),
            *reached(delay_links(self.plan.flow), parts),
        }

    def outlying(self, column: Column) -> float:
        """The share of the figure that may come from replications with an extreme `once`."""
        if (
            not self.outliers
            or column.subject.node not in self._moved_by_once
            or not can_move(column)
        ):
            return 0.0
        return min(sum(each.chance * each.factor for each in self.outliers), 1.0)
