"""Sets up the queue of a station under processor sharing."""

from __future__ import annotations

from collections.abc import Collection

from sojourn.engine.kernel.core.scheduler import Turn, turn_order
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import may_be_zero


def limit_sharing(
    station: SharedStation, parts: Parts, plan: StationPlan, classes: Collection[str], rank: int
) -> None:
    """Where these classes differ in priority, starts wait for the instant's arrivals."""
    station.limit = plan.discipline.limit
    visits = {role: visit for role, visit in plan.visits.items() if role.job_class in classes}
    differ = len({parts.priority(plan.name, role) for role in visits}) > 1 or any(
        isinstance(visit.priority, Rule) for visit in visits.values()
    )
    if differ and not plan.discipline.shares_among_all:
        is_instant = any(own.service and may_be_zero(own.service) for own in visits.values())
        station.queue.order = turn_order(Turn.INSTANT_SERVICE if is_instant else Turn.BALKING, rank)
