"""Says whether jobs that are waiting could ever start."""

from __future__ import annotations

from collections import Counter
from typing import Any

from sojourn.engine.kernel.controls.rates import RuledSource
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Claim, Pool
from sojourn.engine.kernel.starts.batches import Batcher
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.engine.outlook import Outlook, is_paused


def may_resume(place: Place, outlook: Outlook) -> bool:
    """With no job event pending: whether anything that is to come could move a job here."""
    if isinstance(place, RuledSource):
        return place.is_stalled() and outlook.may_change(place.rule)
    if not isinstance(place, StationNode | SharedStation):
        return False
    follower = place.speed_follower
    if follower is not None and is_paused(place) and outlook.may_change(follower.speed):
        return True
    if not place.waiting:
        return False
    if isinstance(place, SharedStation):
        return place.roster is not None and outlook.most_ahead(place.roster.steps) > 0
    least = place.policy.least if isinstance(place.policy, Batcher) else 1
    for team in place.teams:
        if any(server.job is not None and not server.serving for server in team.servers):
            return True
        taken = sum(server.holding > 0 or server.serving for server in team.servers)
        if outlook.most_servers(team) > taken:
            ready = [
                (lane, min(_startable(lane, outlook), _allowed(lane, team, outlook)))
                for lane in place.lanes
                if lane.size and team in lane.teams
            ]
            if sum(count * (least if lane.holds_batches else 1) for lane, count in ready) >= least:
                return True
    return False


def _allowed(lane: Lane, team: TeamState, outlook: Outlook) -> float:
    """How many of the lane's jobs `start_if` could ever let this team start."""
    gates = [gate for gate in (lane.gate, team.gate) if gate is not None]
    if not gates or any(map(outlook.may_change, gates)):
        return lane.size
    if not team.servers:
        return lane.size  # there is no server yet to ask about
    rules = team.place.policy.rules
    servers = team.servers if rules.tells_servers_apart else team.servers[:1]
    jobs = lane.jobs() if rules.gates_read_job else lane.jobs()[:1]
    allowed = sum(any(rules.allows(job, server) for server in servers) for job in jobs)
    return allowed * lane.size / len(jobs)


def _startable(lane: Lane, outlook: Outlook) -> float:
    """How many of the lane's jobs the pools could ever let start together."""

    def spare(pool: Pool) -> float:
        return outlook.most_units(pool) - pool.staffing.busy.count

    if lane.needs is None:
        return lane.size
    if any(spare(share.pool) < share.units for share in lane.needs.shares):
        return 0
    terms = lane.jobs()[0].terms
    own = terms.acquire.shares if terms.acquire is not None and lane is terms.lane else []
    used = {
        share.pool: share.units for share in (terms.uses.shares if terms.uses is not None else [])
    }
    return min(
        [
            lane.size,
            *((spare(share.pool) - used.get(share.pool, 0)) // share.units for share in own),
        ]
    )


def pools_kept_from(needs: Claim, held: Counter[Any], outlook: Outlook) -> list[str]:
    """The pools that would have enough for a claim, if so many of their units were not held.

    There are none if any of its options is clear of them.
    """
    names: list[str] = []
    for option in needs.options():
        short = [
            share.pool.name
            for share in option.shares
            if share.units <= outlook.most_units(share.pool) < share.units + held[share.pool]
        ]
        if not short and all(s.units <= outlook.most_units(s.pool) for s in option.shares):
            return []
        names += short
    return names
