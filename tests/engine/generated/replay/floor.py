"""Where every job, server and unit is, going by the happenings alone."""

import math
from collections import Counter, defaultdict

from engine.generated.replay.records import Server
from engine.generated.replay.wording import NodeKeys, Recorded, certain, possible


class Floor:
    def __init__(self, model, simulation, witness):
        self.model, self.simulation, self.witness = model, simulation, witness
        names = [*model["stations"], *model.get("joins", {})]
        self.nodes = {name: NodeKeys(name, model) for name in names}
        self.places = {copy: node for node in self.nodes.values() for copy in node.copies}
        self.stations = {place: node for place, node in self.places.items() if not node.is_join}
        visitors = simulation.plan.flow.visitors
        self.deferring = {
            place
            for place, node in self.stations.items()
            if node.waits_for_arrivals(visitors[node.name])
        }
        self.now = 0.0
        self.jobs = {}  # by label
        self.stays = []
        self.at = {place: [] for place in self.places}
        self.servers = {}
        self.staff = defaultdict(list)
        self.variables = dict(model.get("variables", {}))
        self.settings = [(-1.0, dict(self.variables))]
        self.slots_used = Counter()  # by place and period
        self.acts = Counter()  # how often each feature made a difference, or a check had a case
        self.counts = {}

    def server(self, machine):
        if machine not in self.servers:
            place = machine.team.place.name
            node = self.places[place]
            server = self.servers[machine] = Server(
                machine, node, place, node.teams[machine.team.name]
            )
            server.idle_since = (
                0.0 if node.has("setup") and server.team.count == "inf" else self.now
            )
            self.staff[place].append(server)
        return self.servers[machine]

    def names(self, stay=None, server=None):
        """A rule may have been worked out earlier in the instant, before a variable changed."""
        known = {"now": self.now} | (self.variables if self.settings[-1][0] < self.now else {})
        if stay is not None:
            known["job"] = stay.described(self.now)
        if server is not None:
            rest = self.rest_of(server)
            own = {} if rest is None else {"idle_for": rest}
            known["server"] = Recorded(**server.team.keys.get("attributes", {}), **own)
            known["previous"] = server.previous or known["job"]
        return Recorded(**known)

    def rest_of(self, server):
        if not server.is_rest_known:
            return None
        if server.doing or server.holding:
            return server.rested
        return 0.0 if server.idle_since is None else self.now - server.idle_since

    def level(self, written, planned):
        """A number of servers or units now. Only the plan has the value that a `once` took."""
        if not isinstance(written, str):
            return written
        if "once" in written:
            return planned()
        key = written, self.now, len(self.settings)
        if key not in self.counts:
            self.counts[key] = certain(written, Recorded(now=self.now, **self.variables))
        return self.counts[key]

    def scheduled(self, node, team):
        def planned():
            teams = self.simulation.parts.nodes[node.name].teams
            return next(own.count for own in teams if own.name == team.name)

        return self.level(team.count, planned)

    def is_overstaffed(self, server):
        on_duty = sum(own.on_duty and own.team is server.team for own in self.staff[server.place])
        return on_duty > self.scheduled(server.node, server.team)

    def units(self, pool):
        written = self.model["pools"][pool]
        written = written["units"] if isinstance(written, dict) else written
        return self.level(written, lambda: self.simulation.parts.pools[pool])

    def forbids_overtaking(self, pool):
        written = self.model["pools"][pool]
        return isinstance(written, dict) and written.get("overtaking") is False

    def held(self):
        held = Counter()
        orphans = [stay.job for here in self.at.values() for stay in here if stay.is_orphan]
        for job in [*self.jobs.values(), *orphans]:
            held.update(pool for pool, _ in job.holdings)
        for server in self.servers.values():
            held.update(server.units + (server.stop.units if server.stop else []))
        return held

    def free_units(self):
        held = self.held()
        return Counter(
            {pool: self.units(pool) - held[pool] for pool in self.model.get("pools", {})}
        )

    def period(self, node):
        return math.floor(self.now / node.get("slots")["every"] + 1e-9)

    def slots_in(self, node, period):
        """There may be several answers, if a variable changed just as the period began."""
        slots, counts = node.get("slots"), set()
        if "once" in str(slots["count"]):
            return {self.simulation.parts.nodes[node.name].slots.count}
        began = period * slots["every"]
        before = [own for time, own in self.settings if time < began][-1:]
        for variables in before + [own for time, own in self.settings if time == began]:
            counts |= possible(slots["count"], Recorded(now=began, **variables))
        return counts

    def slots_left(self, place):
        """The fewest and the most."""
        node = self.places[place]
        if not node.get("slots"):
            return math.inf, math.inf
        counts = self.slots_in(node, self.period(node))
        used = self.slots_used[place, self.period(node)]
        return min(counts) - used, max(counts) - used

    def queue(self, place):
        """The jobs that any server may take. An interrupted batch stands as its first job."""
        return [
            stay
            for stay in self.at[place]
            if stay.doing == "wait"
            and stay.server is None
            and (stay.service is None or stay.service.stays[0] is stay)
        ]

    def sharers(self, place):
        return [stay for stay in self.at[place] if stay.has_started]

    def shares(self, place):
        """Under `ps`: in proportion to the weights, and never more than one server."""
        node = self.places[place]
        spare = self.scheduled(node, node.teams[None])
        left = sorted(self.sharers(place), key=lambda stay: stay.given["weight"])
        shares = {}
        while left:
            total = sum(stay.given["weight"] for stay in left)
            stay = left.pop()
            shares[stay] = min(1.0, spare * stay.given["weight"] / total)
            spare -= shares[stay]
        return shares
