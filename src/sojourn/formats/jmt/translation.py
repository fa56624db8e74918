"""Says a JMT simulation model in Sojourn's words."""

from __future__ import annotations

from functools import partial

from sojourn.formats.jmt import blocking, instants, unsupported
from sojourn.formats.jmt.design import Design, JmtNode
from sojourn.formats.jmt.draft import INSTANT, Entry, Keys, ModelDraft, are_one, weighted
from sojourn.formats.jmt.forks import forking
from sojourn.formats.jmt.losses import check_losses
from sojourn.formats.jmt.queues.features import feature_in_front, write_features
from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.queues.sharing import is_shared_by_class
from sojourn.formats.jmt.regions import RegionBorder
from sojourn.formats.jmt.rules import field_of
from sojourn.formats.jmt.sources import add_source
from sojourn.formats.jmt.traffic import JmtTraffic
from sojourn.model.keys import EXIT
from sojourn.model.planning.graphs import cycles

_NEVER = 1_000_000


def translate(design: Design) -> ModelDraft:
    """Sojourn's model of JMT's, with stations added where it needs them to mean the same."""
    return _Translation(design).draft


class _Translation:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.traffic = traffic = JmtTraffic(design)
        self.draft = draft = ModelDraft()
        for node in design.nodes.values():
            unsupported.check_node(node, traffic)
        check_losses(traffic)
        self.latecomers = instants.Latecomers(traffic)
        self.ranked = ranked = unsupported.priorities_count(traffic)
        for name, job_class in design.classes.items():
            draft.classes[name] = {"priority": -job_class.priority} if ranked else {}
            draft.lines["classes", name] = job_class.line
        draft.run = {"until": design.until, "precision": design.precision, "seed": design.seed}
        if instants.departures_must_go_first(traffic):
            draft.run["ties"] = "departures_first"
        # One sink is the exit. Several stay as stations, so that their figures can be told apart.
        sinks = [
            node for node in design.nodes.values() if node.kind == "sink" and traffic.visitors(node)
        ]
        kept = [
            node
            for node in design.nodes.values()
            if node.kind != "sink" or (node in sinks and len(sinks) > 1)
        ]
        self.kept = {node.name for node in kept}
        for node in kept:
            draft.reserve(node.name, node.line)
        regions = {region.name: region for region in design.region_of.values()}
        borders = {name: RegionBorder(region, traffic, draft) for name, region in regions.items()}
        self.borders = {node: borders[region.name] for node, region in design.region_of.items()}
        self.fork_pools = {node.name: self._fork_pool(node) for node in kept if node.most_forked}
        self.counters: dict[tuple[str, str], Entry] = {}
        self._count_cycles()
        for node in kept:
            {"source": self._source, "join": self._join}.get(node.kind, self._station)(node)
        for border in borders.values():
            if border.join:
                self._route_from_join(border.join, border.onward, border.region.line)

    def _fork_pool(self, fork: JmtNode) -> str | None:
        if not self.traffic.visitors(fork):
            return None
        if not self.traffic.joins[fork.name]:
            raise fork.refusal(
                "it limits the jobs that are forked at once, but none is ever joined. Add a join."
            )
        return self.draft.pool(f"{fork.name} jobs", fork.most_forked or 0, fork.line)

    def _count_cycles(self) -> None:
        """JMT ends a cycle at the reference station of a job's present class.

        Sojourn knows one for each job.
        """
        classes, nodes = self.design.classes, self.design.nodes
        kin: dict[str, set[str]] = {
            name: set() for name, job_class in classes.items() if job_class.is_closed
        }
        whole_jobs = [
            arrival[:2]
            for arrival in self.traffic.arrivals
            if not arrival.forks and arrival.job_class in kin
        ]
        for node, name in whole_jobs:
            for new in nodes[node].becomes.get(name, ()):
                kin[name].add(new)
                kin[new].add(name)
        for chain in ([name for name in classes if name in group] for group in cycles(kin)):
            visits = sorted(visit for visit in whole_jobs if visit[1] in chain)
            ends = [(node, name) for node, name in visits if classes[name].reference == node]
            if not ends:
                continue
            reference = ends[0][0]
            if (
                ends != [visit for visit in visits if visit[0] == reference]
                or nodes[reference].kind == "join"
                or is_shared_by_class(nodes[reference], self.traffic)
            ):
                counter = self.draft.helper(f"{chain[0]} cycle", classes[chain[0]].line)
                for node, name in ends:
                    counter.by_class[name]["to"] = self._front(node)
                    self.counters[node, name] = counter
                reference = counter.name
            for name in chain:
                self.draft.classes[name]["reference"] = reference

    def _inlet(self, node: JmtNode) -> Entry | None:
        """The station in front of a node whose jobs must be prepared.

        JMT routes and counts a job at a switch by its new class, so the class changes here too.
        """
        if node.kind == "switch" or feature_in_front(node, self.traffic):
            return self.draft.helper(f"{node.name} in", node.line)
        return None

    def _front(self, name: str) -> str:
        inlet = self._inlet(self.design.nodes[name])
        return inlet.name if inlet else name

    def _inner_door(self, target: str, name: str) -> str:
        counter = self.counters.get((target, name))
        return counter.name if counter else self._front(target)

    def _pause(self, onward: str, target: str) -> str:
        """Holds jobs until the instant's starts are over.

        No batch ever fills, and patience runs out last of all.
        """
        pause = self.draft.helper(f"{onward} pause", self.design.nodes[target].line)
        pause.keys |= {"batch": {"min": _NEVER}, "patience": 0, "to": onward, "on_abandon": onward}
        return pause.name

    def _door(self, node: JmtNode, target: str, name: str) -> str:
        """Where to send a job so that it gets to the target, past any gate between the two."""
        door = self._inner_door(target, name) if target in self.kept else EXIT
        here, there = self.borders.get(node.name), self.borders.get(target)
        if self.latecomers.are_sent(node, self.design.nodes[target]):
            door = self._pause(door, target)
        if there and there is not here:
            door = there.way_in(self.design.nodes[target], name, door).name
            if self.latecomers.are_sent_to_gate(node, there.region):
                door = self._pause(door, target)
        leaves = there is not here
        # The exit needs no way out, as it frees whatever the job holds.
        if here and leaves and here.keeps_some(node, name) and (here.join or door != EXIT):
            door = here.way_out(name, door).name
        if (door != target or here is not there) and self.traffic.blocks(self.design.nodes[target]):
            raise node.inexpressible(
                f"blocking by {target} across a region's border, or into one of several references"
            )
        if target == node.name and blocking.returns_behind_others(node, self.traffic):
            again = self.draft.helper(f"{node.name} again", node.line)
            again.keys["to"], door = door, again.name
        return door

    def _routing(self, node: JmtNode, name: str) -> Keys:
        if node.kind == "fork":
            return forking(node, name, partial(self._door, node), self.draft)
        route, targets = node.routes[name], self.traffic.targets(node, name)
        doors = [self._door(node, target, name) for target in targets]
        if len(doors) == 1:
            return {"to": doors[0]}
        if route.chances:
            door_to = dict(zip(targets, doors, strict=True))
            ranges = [
                {"to": weighted({door_to[target]: chance for target, chance in each.items()})}
                for each in route.chances.values()
            ]
            jobs, ends = field_of(node.name, "jobs", name), list(route.chances)[1:]
            tested = [{"if": f"{jobs} < {end}"} | to for end, to in zip(ends, ranges, strict=False)]
            return {"to": [*tested, ranges[-1]]} if tested else ranges[0]
        for door, target in zip(doors, targets, strict=True):
            if route.rule == "shortest_queue" and door not in (self._front(target), EXIT):
                raise node.inexpressible(
                    f"shortest-queue routing to {target}, which jobs reach by way of {door}"
                )
        return {"to": doors} | ({} if route.rule == "random" else {"choose": route.rule})

    def _routings(self, node: JmtNode) -> dict[str, Keys]:
        return {name: self._routing(node, name) for name in self.traffic.leavers(node)}

    def _source(self, node: JmtNode) -> None:
        add_source(node, self._routings(node), self.traffic, self.draft)

    def _join(self, node: JmtNode) -> None:
        if not any(node.name in joins for joins in self.traffic.joins.values()):
            # No task comes, so it only passes jobs on.
            keys: Keys = INSTANT | {"position": node.position}
            entry = self.draft.add("stations", node.name, node.line, keys)
            entry.by_class.update(self._routings(node))
            return
        needs = {node.needs[name] for name in self.traffic.leavers(node)}
        if len(needs) > 1:
            raise node.inexpressible("a join that needs a different number of tasks for each class")
        keys = {"needs": needs.pop() if needs else None, "position": node.position}
        entry = self.draft.add("joins", node.name, node.line, keys)
        routings = self._routings(node)
        pools = [
            pool
            for fork, pool in self.fork_pools.items()
            if pool and node.name in self.traffic.joins[fork]
        ]
        self._route_from_join(entry, routings, node.line, dict.fromkeys(pools, 1))

    def _route_from_join(
        self, join: Entry, routings: dict[str, Keys], line: int, release: Keys | None = None
    ) -> None:
        """A join can't tell classes apart or release units, so a station behind it does."""
        if routings and not release and are_one(list(routings.values())):
            join.keys |= next(iter(routings.values()))
        elif routings:
            outlet = self.draft.helper(f"{join.name} out", line)
            outlet.by_class.update(routings)
            outlet.keys["release"] = release or None
            join.keys["to"] = outlet.name

    def _station(self, node: JmtNode) -> None:
        names = self.traffic.visitors(node)
        is_limited = self.traffic.has_queue(node) and node.kind != "fork"
        is_unranked = self.ranked and unsupported.ignores_priorities(node, self.traffic)
        keys: Keys = {
            "servers": node.servers if is_limited else "inf",
            "service": None if node.times else 0,
            "discipline": None,
            "priority": 0 if is_unranked else None,
            "preempt": None,
            "acquire": self.fork_pools.get(node.name),
            "position": node.position,
        }
        if keys["servers"] == 1:
            keys["servers"] = None
        inlet = self._inlet(node) if names else None
        if inlet and is_shared_by_class(node, self.traffic):
            self._shared_by_class(node, inlet)
            return
        if inlet and node.kind == "switch":
            entry = inlet
        else:
            entry = self.draft.add("stations", node.name, node.line, keys)
            if inlet:
                inlet.keys["to"] = entry.name
        for name in names or [name for name, time in node.times.items() if time is not None]:
            own = {"service": node.times.get(name), "patience": node.patience.get(name)}
            entry.by_class[name] |= {key: value for key, value in own.items() if value is not None}
        write_features(self._queue(node, entry, inlet or entry))
        self._room(node, entry)
        self._initial(node, inlet or entry)
        last, border = self._last_stop(node, entry), self.borders.get(node.name)
        for name in self.traffic.leavers(node):
            if border and not border.keeps_some(node, name):
                border.leave(last, name, self._routing(node, name))
            else:
                last.by_class[name] |= self._routing(node, name)

    def _queue(self, node: JmtNode, entry: Entry, front: Entry) -> QueueDraft:
        return QueueDraft(node, entry, front, self.traffic, self.latecomers, self.draft)

    def _shared_by_class(self, node: JmtNode, inlet: Entry) -> None:
        join = self.draft.add("joins", node.name, node.line, {"position": node.position})
        write_features(self._queue(node, join, inlet))
        self._initial(node, inlet)
        self._route_from_join(join, self._routings(node), node.line)

    def _last_stop(self, node: JmtNode, entry: Entry) -> Entry:
        """The station that routes this node's jobs on."""
        if node.kind == "switch" and self.traffic.visitors(node):
            last = self.draft.add(
                "stations", node.name, node.line, INSTANT | {"position": node.position}
            )
            for name in self.traffic.visitors(node):
                entry.by_class[name]["becomes"] = weighted(node.becomes[name])
        elif blocking.offers_in_turn(node, self.traffic):
            last = self.draft.helper(f"{node.name} out", node.line)
            last.keys |= {"servers": None, "priority": 0 if self.ranked else None}
        else:
            return entry
        entry.keys["to"] = last.name
        return last

    def _room(self, node: JmtNode, entry: Entry) -> None:
        """A 'waiting queue' needs no key: its overflow joins the same line, without limit."""
        if node.size is None:
            return
        names = self.traffic.visitors(node)
        if blocking.frees_places(node, self.traffic):
            entry.keys["when_blocked"] = "free_place"
        limited = [name for name in names if node.when_full[name] != "waiting queue"]
        if limited == names and node.size >= node.servers:
            entry.keys |= {
                "capacity": node.size,
                "when_full": "block" if self.traffic.blocks(node) else None,
            }
        else:
            for name in limited:
                entry.by_class[name]["capacity"] = node.size
        for name in (name for name in names if node.when_full[name] == "retrial"):
            orbit = self.draft.helper(f"{node.name} orbit", node.line)
            orbit.keys |= {"service": None, "to": self._front(node.name)}
            orbit.by_class[name]["service"] = node.retry[name]
            entry.by_class[name]["on_drop"] = orbit.name

    def _initial(self, node: JmtNode, entry: Entry) -> None:
        for name, count in node.initial.items():
            start = entry
            if border := self.borders.get(node.name):
                start = border.way_in(node, name, self._inner_door(node.name, name))
            start.keys.setdefault("initial", {})[name] = count
