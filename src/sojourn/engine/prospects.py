"""Says whether jobs that are waiting could ever start."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

from sojourn.engine.kernel.controls.rates import RuledSource
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Claim, Pool
from sojourn.engine.kernel.starts.batches import Batcher
from sojourn.engine.kernel.starts.precedence import Standing
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.engine.outlook import Outlook, is_paused
from sojourn.vocabulary import Sentence


def may_resume(place: Place, outlook: Outlook) -> bool:
    """With no job event pending: whether anything that is to come could move a job here."""
    if isinstance(place, RuledSource):
        return place.is_stalled() and outlook.may_change(place.rule)
    if not isinstance(place, StationNode | SharedStation):
        return False
    follower = place.speed_follower
    if follower is not None and is_paused(place) and outlook.may_change(follower.speed):
        return True
    if any(each.job.terms.on_interrupt is not None for each in outlook.to_be_interrupted(place)):
        return True
    if not place.waiting:
        return False
    if isinstance(place, SharedStation):
        is_closed = place.servers == 0 and place.blocked < place.limit
        return is_closed and place.roster is not None and outlook.most_ahead(place.roster.steps) > 0
    least = place.policy.least if isinstance(place.policy, Batcher) else 1
    for team in place.teams:
        able = [server for server in team.servers if not outlook.is_stranded(server)]
        # A shift's end may take a job from a server that will never be repaired.
        hopeful = team.servers if outlook.may_interrupt(team) else able
        if any(server.job is not None and not server.serving for server in hopeful):
            return True
        taken = sum(server.holding > 0 or server.serving for server in able)
        most = outlook.most_servers(team)
        if most > taken and (len(able) > taken or most > len(team.servers)):
            ready: Counter[int] = Counter()  # by group, under a batch's `same`
            for lane in place.lanes:
                if lane.size and team in lane.teams:
                    count = min(_startable(lane, outlook), _allowed(lane, team, least, outlook))
                    is_enough = lane.holds_batches or lane.is_overdue
                    ready[id(lane.peers)] += round(count) * (least if is_enough else 1)
            if max(ready.values(), default=0) >= least:
                return True
    return False


def _allowed(lane: Lane, team: TeamState, enough: int, outlook: Outlook) -> float:
    """How many of the lane's jobs `start_if` could ever let this team start, up to `enough`."""
    gates = [gate for gate in (lane.gate, team.gate) if gate is not None]
    if not gates or not team.servers:  # with no server, there is none yet to ask about
        return lane.size
    rules = team.place.policy.rules
    servers = team.servers if rules.tells_servers_apart else team.servers[:1]

    def count() -> int:
        jobs = lane.jobs() if rules.gates_read_job else [lane.sample()]
        allowed = (job for job in jobs if any(rules.allows(job, each) for each in servers))
        return len(list(islice(allowed, enough))) * (1 if rules.gates_read_job else lane.size)

    return lane.size if any(outlook.may_change(gate, count) for gate in gates) else count()


def _startable(lane: Lane, outlook: Outlook) -> float:
    """How many of the lane's jobs the pools could ever let start together."""
    if lane.needs is None:
        return lane.size
    job = lane.sample()
    if job.terms.place.dispatcher.precedence is not None:
        job = min(lane.jobs(), key=lambda job: (job.since - job.waited, job.ticket))

    def in_sight(pool: Pool) -> float:
        return max(outlook.spare_units(pool), pool.free)

    # A job ahead that can start keeps the run going by itself, but a repair doesn't.
    barred = {
        pool
        for pool, ahead in _lasting_barriers(job, lane.needs, outlook)
        if isinstance(ahead, Job) or not _fits(_needs_of(ahead), in_sight)
    }

    def spare(pool: Pool) -> float:
        return 0 if pool in barred else in_sight(pool)

    if not _fits(lane.needs, spare):
        return 0
    terms = job.terms
    if terms.acquire is None or (lane.template or lane) is not terms.lane:
        return lane.size
    is_certain = terms.uses is not None and len(terms.uses.options()) == 1
    used = {share.pool: share.units for share in terms.uses.shares} if is_certain else {}
    most = sum(
        max(0, min((spare(own.pool) - used.get(own.pool, 0)) // own.units for own in each.shares))
        for each in terms.acquire.options()
    )
    return min(lane.size, most)


def _fits(needs: Claim, spare: Callable[[Pool], float]) -> bool:
    return any(all(spare(own.pool) >= own.units for own in each.shares) for each in needs.options())


def _lasting_barriers(job: Job, needs: Claim, outlook: Outlook) -> list[tuple[Pool, Any]]:
    """The pools at which it may not overtake, each with who is ahead of it and lacks only that.

    Those that might come to lack something else too, and so let it pass, are left out.
    """
    dispatcher = job.terms.place.dispatcher
    if dispatcher is None or dispatcher.precedence is None:
        return []
    dispatcher.precedence.survey(True)
    standing = Standing().take_from(job)
    return [
        (barrier.pool, barrier.holder)
        for barrier in dispatcher.precedence.barriers
        if barrier.is_before(standing)
        and needs.draws_on(barrier.pool)
        and _stays_ready(barrier.holder, barrier.pool, outlook)
    ]


def _stays_ready(holder: Any, pool: Pool, outlook: Outlook) -> bool:
    """Whether a job or a repair that lacks only this pool is sure to go on lacking nothing else."""
    system = outlook.system
    is_still = not (system.calendar.size > system.background or system.transit.size)
    others = [own.pool for each in _needs_of(holder).options() for own in each.shares]
    others = [other for other in others if other is not pool]
    if any(outlook.units_vary(other) or not is_still for other in others):
        return False
    if not isinstance(holder, Job):
        return True
    station, lane = holder.terms.place, holder.lane
    gates = [gate for gate in (lane.gate, *(team.gate for team in lane.teams)) if gate is not None]
    if may_give_up(holder) or any(not is_still or outlook.may_change(gate) for gate in gates):
        return False
    if any(team.unlimited for team in lane.teams) and not isinstance(station.policy, Batcher):
        return True
    if any(team.roster or team.make_breakdowns for team in lane.teams):
        return False
    # Jobs that need just what it needs can't take its server from it.
    terms = filter(None, [*station.by_class, *station.by_step.values()])
    return is_still or all(each.lane is each.holders_lane is lane.template for each in terms)


def _needs_of(holder: Any) -> Claim:
    needs: Claim = holder.lane.needs if isinstance(holder, Job) else holder.claim
    return needs


def may_give_up(job: Job) -> bool:
    """Whether something that is pending will take a waiting job out of its queue."""
    return any(timer is not None and timer.position >= 0 for timer in (job.timer, job.timeout))


def pools_kept_from(
    needs: Claim, held: Counter[Any], outlook: Outlook, job: Job | None = None
) -> list[str]:
    """The pools that would have enough for a claim, if so many of their units were not held.

    There are none if any of its options is clear of them. A job that has this claim is also kept
    from a pool by one that it may not overtake, and that is kept from it.
    """
    barred = {} if job is None else dict(_lasting_barriers(job, needs, outlook))
    names: list[str] = []
    for option in needs.options():
        short = []
        for share in option.shares:
            pool, most = share.pool, outlook.most_units(share.pool)
            if share.units <= most < share.units + held[pool]:
                short.append(pool.name)
            elif pool in barred and pools_kept_from(_needs_of(barred[pool]), held, outlook):
                ahead = barred[pool]
                who = (
                    Sentence("a job at {}", ahead.terms.place.name)
                    if isinstance(ahead, Job)
                    else "a repair"
                )
                short.append(Sentence("{} behind {} that it may not overtake", pool.name, who))
        if not short and all(own.units <= outlook.most_units(own.pool) for own in option.shares):
            return []
        names += short
    return names
