"""Figures that were the same in every replication, although they need not have been.

How often a rule acts, or a slot goes unused, is not known in advance. So a run in which that never
happened proves nothing, and such a figure is not exact.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.graphs import reached, reaching
from sojourn.model.planning.links import beyond_theory, delay_links
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.validation import Plan
from sojourn.model.traits import Trait
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.moments import ROUNDING, Moments

OF_OUTPUT = "departures", "throughput", "utilization", "busy_time"
# A source holds its next job all the time that it is open, even at a rate of 0.
OF_HOLDING = "utilization", "jobs", "jobs_on_arrival"


class _RuleReach:
    """Which figures a model's rules can move."""

    def __init__(self, flow: Flow) -> None:
        parts = flow.parts
        self.levels = {rule.path[1] for rule in parts.acting_rules if isinstance(rule, LevelRule)}
        self.nodes = beyond_theory(flow) | self.levels | {SYSTEM}
        self.moves_jobs = any(Trait.MOVES_JOBS in node.unmodelled for node in parts.nodes.values())
        self.changing = _classes_that_come_or_go(flow)
        self.by_calendar = {own.name for own in parts.stations if _stops_by_calendar(own)}
        self.delays = {station.name for station in parts.stations if _is_plain_delay(station)}

    def can_move(self, column: Column, has_fixed_window: bool) -> bool:
        """A measure's own interval already allows for this."""
        if column.measure is not None or column.subject.node not in self.nodes:
            return False
        subject = column.subject
        if column.metric == "unavailable" and has_fixed_window and subject.node in self.by_calendar:
            return False
        if subject.kind == "system" and column.metric == "jobs":
            return subject.job_class in self.changing or bool(
                self.changing and not subject.job_class
            )
        is_delay = subject.node in self.delays and subject.features.isdisjoint(("wait", "block"))
        if is_delay and column.address.definition.known_after == "stay":
            return False
        is_free_source = subject.kind == "source" and "block" not in subject.features
        if is_free_source and column.metric in OF_HOLDING:
            return False
        if column.metric == "servers":
            return subject.kind != "source" and subject.node in self.levels
        return self.moves_jobs or column.address.unit != "count"


def _classes_that_come_or_go(flow: Flow) -> set[str]:
    """By the class at entry. No rule can change the number of jobs in any other."""
    ends = [
        state
        for state in flow.reachable
        if flow.final_losses(state) or (state in flow.leaving and not state.forks)
    ]
    edges = {state: [own.target for own in flow.moves[state] if own.target] for state in flow.moves}
    open_states = reaching(edges, ends)
    sources = {source.name for source in flow.parts.sources}
    return {own.role.job_class for own in flow.entries if own in open_states or own.node in sources}


def _is_plain_delay(station: StationPlan) -> bool:
    """Whether a job that doesn't wait takes a time that no rule has any say in."""
    times = {getattr(visit.service, "path", None) for visit in station.visits.values()}
    has_rule = bool(station.unmodelled & ~(Trait.MOVES_JOBS | Trait.READS_STATE | Trait.VARIES))
    has_one_team = len(station.teams) == 1 and not station.teams[0].skills
    return station.most_servers == math.inf and has_one_team and len(times) == 1 and not has_rule


def _stops_by_calendar(station: StationPlan) -> bool:
    """Whether the same servers are always there, and stop at set times whatever their jobs do."""
    is_staff_fixed = all(isinstance(team.count, int | float) for team in station.teams)
    return (is_staff_fixed and station.unavailable is None) and all(
        stop.clock == "always" and stop.job != "finish" and not stop.pools
        for stop in station.breakdowns
    )


_reaches: WeakKeyDictionary[Flow, _RuleReach] = WeakKeyDictionary()


def unvaried(
    plan: Plan, columns: Sequence[Column], moments: Moments, rise: Floats, fall: Floats
) -> NDArray[np.bool_]:
    """Where a rule can move a figure that had no spread, and nothing else allows for that.

    `rise` and `fall` are the unseen bursts that are allowed for at 0, and at a share of 1.
    """
    if plan.flow not in _reaches:
        _reaches[plan.flow] = _RuleReach(plan.flow)
    values = moments.ratio()
    may_arise = [own.address.definition.arises_from in own.subject.features for own in columns]
    is_allowed_for = ((values == 0) & ((rise > 0) | ~np.array(may_arise))) | (
        (values == 1) & (fall > 0)
    )
    horizon, reach = plan.horizon, _reaches[plan.flow]
    is_fixed = horizon.end < math.inf and not (horizon.stop_arrivals or horizon.stop_departures)
    can_move = [reach.can_move(column, is_fixed) for column in columns]
    found: NDArray[np.bool_] = _is_flat(moments) & ~is_allowed_for & can_move
    return found


def paced_by_slots(plan: Plan, columns: Sequence[Column], moments: Moments) -> NDArray[np.bool_]:
    """Where the output of a station with slots, or of a node after it, had no spread."""
    limited = [station.name for station in plan.parts.stations if station.slots]
    nodes = {SYSTEM, *reached(delay_links(plan.flow), limited)}
    is_output = [own.metric in OF_OUTPUT and own.subject.node in nodes for own in columns]
    found: NDArray[np.bool_] = _is_flat(moments) & is_output
    return found


def _is_flat(moments: Moments) -> NDArray[np.bool_]:
    has_no_spread = moments.standard_error() <= ROUNDING * np.abs(moments.ratio())
    found: NDArray[np.bool_] = has_no_spread & (moments.observed > 1)
    return found
