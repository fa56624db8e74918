"""Who could start now, by the reference.

A gate may read what the ledger lacks, and a time may be drawn. So each question is asked either
as `sure`, which is true only if it must be, or as not, which is false only if it must be.
"""

import math
from collections import Counter
from itertools import product

from engine.generated.as_python import viewed_names
from engine.generated.replay.wording import SLACK, Recorded, certain, claim


def members(stay):
    return stay.service.stays if stay.service else [stay]


def has_waited(stay, times, sure):
    if times is None:
        return not sure
    return stay.waited >= (max(times) - 1e-9 if sure else min(times) - SLACK)


def to_acquire(stay):
    units, choices = claim(stay.keys.get("acquire"))
    own = {pool for pool, station in stay.job.holdings if station == stay.node.name}
    holds_them = set(units) <= own and (not choices or own & set(choices))
    needs_none = stay.has_started or holds_them or stay.had_its_units
    return (Counter(), []) if needs_none else (units, choices)


def ways(*claims):
    """Each set of units that would do, in the order of preference."""
    fixed = sum((units for units, _ in claims), Counter())
    choices = [pools for _, pools in claims if pools]
    return [fixed + Counter(picked) for picked in product(*choices)]


def needs_of(stay):
    return ways(claim(stay.keys.get("uses")), to_acquire(stay))


def fits(way, free):
    return all(count <= free[pool] for pool, count in way.items())


class Claims:
    """With `is_settled`, the engine is where the ledger is, and gates can read its view."""

    def __init__(self, floor, is_settled=False):
        self.floor, self.is_settled = floor, is_settled
        self.free = floor.free_units()

    def passes_gates(self, stay, server, sure):
        for gate in (stay.keys.get("start_if"), server.team.keys.get("start_if")):
            if gate is not None:
                answer = certain(gate, self.names(stay, server))
                if not (not sure if answer is None else answer):
                    return False
        return True

    def names(self, stay, server):
        known = self.floor.names(stay, server)
        if not self.is_settled:
            return known
        viewed = viewed_names(self.floor.simulation.network)
        names = [*self.floor.nodes, *self.floor.model.get("sources", ()), *self.floor.variables]
        names += self.floor.model.get("pools", ())
        return Recorded(
            **vars(known) | {name: viewed[name] for name in names}, here=viewed[stay.place]
        )

    def may_take(self, server, stay, sure):
        """Whether it has the skill for the job or its batch, and no rule is against it."""
        return (
            all(server.team.skill(each.job_class) for each in members(stay))
            and has_waited(stay, stay.given["after", server.team.name], sure)
            and self.passes_gates(stay, server, sure)
        )

    def has_slot(self, stay, sure):
        return stay.has_started or self.floor.slots_left(stay.place)[not sure] > 0

    def has_units(self, stay, sure, free=None):
        return self.has_any(stay, needs_of(stay), sure, self.free if free is None else free)

    def has_any(self, claimant, options, sure, free):
        return any(
            fits(way, free) and not any(self.is_barred(claimant, pool, not sure) for pool in way)
            for way in options
        )

    def outranks(self, stay, server):
        node = stay.node
        if not server.doing or self.floor.is_overstaffed(server):
            return False
        service = server.service
        if stay.priority != service.stays[0].priority:
            return "preempt" in node.keys and stay.priority < service.stays[0].priority
        left = service.drawn - service.done
        is_known = server.doing == "start" and stay.remaining >= 0
        return node.discipline == "srpt" and is_known and stay.remaining < left - SLACK

    def fills_a_batch(self, stay, server, sure):
        batch = stay.node.batch
        if not batch or stay.has_started:
            return True
        group = [stay, *self.mates(stay, server, sure)]
        is_overdue = [has_waited(each, each.given["max_wait"], sure) for each in group]
        return len(group) >= batch["min"] or any(is_overdue)

    def mates(self, stay, server, sure):
        """The others that could join its batch."""
        return [
            other
            for other in self.floor.queue(stay.place)
            if other is not stay
            and not other.has_started
            and other.given["same"] == stay.given["same"]
            and not (sure and (None in other.given["same"] or any(to_acquire(other))))
            and self.may_take(server, other, sure)
        ]

    def could_start_on(self, server, stay, sure, free=None):
        return (
            self.may_take(server, stay, sure)
            and self.has_slot(stay, sure)
            and self.fills_a_batch(stay, server, sure)
            and self.has_units(stay, sure, free)
        )

    def idle_server_for(self, stay, sure):
        servers = (own for own in self.floor.staff[stay.place] if own.is_free)
        return next((own for own in servers if self.could_start_on(own, stay, sure)), None)

    def victim_for(self, stay):
        """One that it can surely pre-empt."""
        for server in self.floor.staff[stay.place]:
            if self.outranks(stay, server):
                free = self.free.copy()
                free.update(server.units)
                if self.could_start_on(server, stay, True, free):
                    return server
        return None

    def claimants(self):
        """Every job and every repair that may be waiting for units."""
        floor = self.floor
        stops = [own.stop for own in floor.servers.values() if own.stop and own.stop.lacks_crew]
        return [stay for place in floor.stations for stay in floor.queue(place)] + stops

    def is_barred(self, claimant, pool, sure):
        """Whether it may not overtake, at this pool, one that is ahead of it."""
        return self.floor.forbids_overtaking(pool) and any(
            other is not claimant
            and is_ahead(other, claimant, sure)
            and self.lacks_only(other, pool, sure)
            for other in self.claimants()
        )

    def lacks_only(self, claimant, pool, sure):
        is_repair = not hasattr(claimant, "job")
        options = claimant.ways if is_repair else needs_of(claimant)
        if not any(pool in way for way in options):
            return False
        plenty = self.free.copy()
        plenty[pool] = math.inf
        if not sure:
            can_preempt = not is_repair and (
                "preempt" in claimant.node.keys or claimant.node.discipline == "srpt"
            )
            return can_preempt or (
                any(fits(way, plenty) for way in options)
                and (is_repair or self.has_server(claimant, False))
            )
        others = {name for way in options for name in way} - {pool}
        return (
            not any(fits(way, self.free) for way in options)
            and not any(map(self.floor.forbids_overtaking, others))
            and any(fits(way, plenty) for way in options)
            and (is_repair or self.has_server(claimant, True))
            and (is_repair or "preempt" not in claimant.node.keys)
        )

    def has_server(self, stay, sure):
        return self.has_slot(stay, sure) and any(
            server.is_free
            and self.may_take(server, stay, sure)
            and self.fills_a_batch(stay, server, sure)
            for server in self.floor.staff[stay.place]
        )


def is_ahead(one, other, sure):
    """In line for units: by priority, and then by wait."""
    if one.priority != other.priority:
        return one.priority < other.priority
    return one.waited > other.waited + (SLACK if sure else -SLACK)
