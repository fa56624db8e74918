"""The order of what happens at one instant.

JMT passes a job from node to node by messages, and a freed server picks its next job a few messages
later. So it sees a job that comes straight back, or through one node, and no job that takes longer.
Sojourn picks after all of them.
"""

from __future__ import annotations

from sojourn.formats.jmt.blocking import frees_places, returns_behind_others
from sojourn.formats.jmt.design import JmtNode, Order, Region
from sojourn.formats.jmt.traffic import JmtTraffic
from sojourn.model.planning.graphs import reached, reaching

_TIMED = ("source", "queue", "delay")

Step = str | tuple[str]  # a node, or the gate of a region


class Latecomers:
    """The jobs that get to a queue at the instant of a pick, but in JMT only after it."""

    def __init__(self, traffic: JmtTraffic) -> None:
        self.traffic = traffic
        self.nodes = nodes = traffic.design.nodes
        # The steps that a job can leave, at the very instant when a job leaves this one.
        self.sets_off: dict[Step, list[Step]] = {name: [] for name in nodes}
        for node in nodes.values():
            self.sets_off[node.name] += [
                each.name for each in traffic.next_nodes(node) if self._is_instant(each)
            ]
            for join in traffic.joins[node.name] if node.most_forked else ():
                self.sets_off[join].append(node.name)
        self.at_gate: dict[str, set[Step]] = {}  # the late senders, by region
        regions = {
            region.name: region
            for region in traffic.design.region_of.values()
            if self._has_line(region)
        }
        for name, region in regions.items():
            self.sets_off[name,] = [each for each in region.nodes if self._is_instant(nodes[each])]
            for member in region.nodes:
                self.sets_off[member].append((name,))
        for name, region in regions.items():
            classes = {each for member in region.nodes for each in traffic.visitors(nodes[member])}
            if len(classes) > 1:
                self.at_gate[name] = reached(self.sets_off, region.nodes)
        self.held: set[tuple[str, str]] = set()  # links on which every job is too late for a pick
        self.at_node = {
            name: self._late_senders(node) for name, node in nodes.items() if self._picks(node)
        }

    def are_sent(self, sender: JmtNode, target: JmtNode) -> bool:
        """Whether such jobs come from this sender.

        If it is outside the target's region, they come from the gate.
        """
        is_late = self._step(sender.name, target) in self.at_node.get(target.name, ())
        return is_late or (sender.name, target.name) in self.held

    def come_straight_back(self, node: JmtNode) -> bool:
        """Whether a job that leaves can be back before the queue has picked its next one."""
        senders = {sender for sender, _ in self.traffic.senders[node.name]}
        return not senders.isdisjoint([node.name, *self._early(node)])

    def must_be_counted(self, node: JmtNode) -> bool:
        """Whether a start must wait for a job that comes back, since its time goes by the load."""
        traffic = self.traffic
        return (
            traffic.has_line(node)
            and traffic.serves_by_load(node)
            and self.come_straight_back(node)
        )

    def come_together(self, node: JmtNode) -> bool:
        """Whether several tasks of one job can get here in the instant of its fork."""
        way = self._way_in(node)
        ends = {node.name, *(each.name for each in way if self._is_instant(each))}
        splits = (split for fork in way for splits in fork.splits.values() for split in splits)
        return any(
            sum(count for (to, _), count in split.tasks.items() if to in ends) > 1
            for split in splits
        )

    def are_sent_to_gate(self, sender: JmtNode, region: Region) -> bool:
        """Whether this sender's jobs get to the region only after it has picked."""
        return sender.name in self.at_gate.get(region.name, ())

    def _step(self, sender: str, target: JmtNode) -> Step:
        region = self.traffic.design.region_of.get(target.name)
        return (region.name,) if region and sender not in region.nodes else sender

    def _is_instant(self, node: JmtNode) -> bool:
        if node.kind not in _TIMED:
            return node.kind != "sink"
        return any(node.times.get(name) == 0 for name in self.traffic.visitors(node))

    def _has_line(self, region: Region) -> bool:
        visitors = (
            name for member in region.nodes for name in self.traffic.visitors(self.nodes[member])
        )
        return any(region.units(name) and not region.drops[name] for name in visitors)

    def _picks(self, node: JmtNode) -> bool:
        """Where a better job interrupts, it makes no difference who started first."""
        traffic, order = self.traffic, self.traffic.order(node)
        # Under any other order than FCFS, Sojourn picks after the arrivals.
        counts = _count_shows(node, traffic) and order not in (Order(), Order("ps"))
        shows = _order_shows(node, traffic) or counts or self.must_be_counted(node)
        return shows and not order.interrupts

    def _early(self, node: JmtNode) -> set[str]:
        return {each.name for each in self.traffic.next_nodes(node) if each.kind not in _TIMED}

    def _instant_senders(self, node: JmtNode) -> set[str]:
        senders = {sender for sender, _ in self.traffic.senders[node.name]} - {node.name}
        return {name for name in senders if self._is_instant(self.nodes[name])}

    def _way_in(self, node: JmtNode) -> list[JmtNode]:
        steps = reaching(self.sets_off, self._instant_senders(node))
        return [self.nodes[step] for step in steps if isinstance(step, str)]

    def _late_senders(self, node: JmtNode) -> set[Step]:
        if node.kind == "fork":  # it picks when a job is joined
            early: set[Step] = set(self.traffic.joins[node.name])
            later = [step for join in early for step in self.sets_off[join] if step != node.name]
        else:
            early = set(self._early(node))
            later = [step for step in self.sets_off[node.name] if step not in early]
            later += [step for first in early for step in self.sets_off[first]]
        steps: dict[Step, list[Step]] = {**self.sets_off, node.name: []}
        senders = {sender for sender, _ in self.traffic.senders[node.name]} - {node.name}
        slow = reached(steps, later) | self._bunching(node)
        late: set[Step] = set()
        for sender in senders:
            step = self._step(sender, node)
            if sender in slow or step in slow or (sender in early and step != sender):
                late.add(step)
        if late & early and (links := self._second_links(node)):
            self.held |= links
            return set()
        if late & early or (late and self.traffic.blocks(node)):
            feature = (
                "JMT's order among jobs that get to this queue, in no time, just as it picks the "
                "next one"
            )
            raise node.inexpressible(feature, "Put a short delay on their way here.")
        return late

    def _second_links(self, node: JmtNode) -> set[tuple[str, str]]:
        """A sender has both early jobs and late ones, so the late are held where their ways part.

        That is sure to work only among routers and switches, outside any region.
        """
        steps = reached({**self.sets_off, node.name: []}, self.sets_off[node.name]) - {node.name}
        back = steps & reaching(self.sets_off, [node.name, *self._instant_senders(node)])
        plain = {name for name, each in self.nodes.items() if each.kind in ("router", "switch")}
        regions = self.traffic.design.region_of
        if not back <= plain or any(name in regions for name in (node.name, *back)):
            return set()
        if node.kind != "queue" or self._bunching(node) or self.traffic.blocks(node):
            return set()
        return {
            (first, second)
            for first in self._early(node)
            for second in plain
            if second in back and second in self.sets_off[first]
        }

    def _bunching(self, node: JmtNode) -> set[str]:
        """The senders of tasks that come together and differ.

        In JMT the first starts before the others are seen.
        """
        way = self._way_in(node)
        classes = (
            {name for _, name in split.tasks}
            for fork in way
            for splits in fork.splits.values()
            for split in splits
        )
        differ = (
            self.traffic.order(node).draws_on_arrival
            or any(each.kind == "switch" for each in way)
            or any(len(each) > 1 for each in classes)
        )
        return self._instant_senders(node) if differ and self.come_together(node) else set()


def _count_shows(node: JmtNode, traffic: JmtTraffic) -> bool:
    """Whether what becomes of a job depends on the others that are there at that very instant."""
    by_load = traffic.serves_by_load(node) or traffic.routes_by_load(node)
    return bool(by_load or traffic.balkers(node) or traffic.server_types(node))


def _order_shows(node: JmtNode, traffic: JmtTraffic) -> bool:
    """Whether a mean depends on which waiting job goes next.

    Among jobs that are all alike, none does.
    """
    order = traffic.order(node)
    if order.discipline in ("lifo", "random"):
        return len(traffic.visitors(node)) > 1 or bool(node.patience) or order.preempts
    return order.by_priority or order.discipline not in ("fifo", "ps", "srpt")


def departures_must_go_first(traffic: JmtTraffic) -> bool:
    """With constant times, a job can arrive just as another leaves.

    JMT then lets the other leave first.
    """
    nodes, needed = traffic.design.nodes, False
    onward = {
        name: [target.name for target in traffic.next_nodes(node)] for name, node in nodes.items()
    }
    back = {
        name: [s for s, _ in traffic.senders[name] if nodes[s].kind not in _TIMED] for name in nodes
    }

    def constants(node: JmtNode) -> list[str]:
        return [name for name in traffic.visitors(node) if name in node.constant]

    for node in nodes.values():
        if node.kind not in ("queue", "delay") and not traffic.routes_by_load(node):
            continue
        way_in = reached(back, [node.name])
        feeders = {nodes[s].name for name in way_in for s, _ in traffic.senders[name]} - {node.name}
        beats = [
            (nodes[feeder], name) for feeder in sorted(feeders) for name in constants(nodes[feeder])
        ]
        beats = [
            (feeder, name) for feeder, name in beats if set(traffic.targets(feeder, name)) & way_in
        ]
        waits = node.kind == "queue" and traffic.has_line(node)
        counts = _count_shows(node, traffic)
        if (waits or counts) and len(
            {name for feeder, name in beats if feeder.kind == "source"}
        ) > 1:
            raise node.inexpressible(
                "JMT's order among classes whose constant gaps bring them here at the same instant"
            )
        if not beats or not (constants(node) or node.kind == "router"):
            continue
        by_length = any(
            nodes[s].routes and nodes[s].routes[c].rule == "shortest_queue"
            for s, c in traffic.senders[node.name]
        )
        counted = (
            by_length
            or bool(traffic.full_rules(node) & {"drop", "retrial"})
            or frees_places(node, traffic)
        )
        in_a_loop = any(feeder.name in reached(onward, [node.name]) for feeder, _ in beats)
        if (
            _order_shows(node, traffic)
            or counts
            or returns_behind_others(node, traffic)
            or (counted and in_a_loop)
        ):
            feature = (
                f"JMT's order of events when constant times here and at {beats[0][0].name} end at "
                "the same instant"
            )
            raise node.inexpressible(feature, "Make one of them vary a little.")
        needed = needed or counted
    return needed
