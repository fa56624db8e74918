"""Which classes can come to which nodes.

JMT's files set everything for every class, but only these settings count.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sojourn import limits
from sojourn.formats.jmt.design import Design, JmtNode, Order


class Arrival(NamedTuple):
    """A class coming to a node."""

    node: str
    job_class: str
    # For a task: each fork that it is inside, and the class that was split.
    forks: tuple[tuple[str, str], ...] = ()


class JmtTraffic:
    """Follows each class from where it starts, and answers for only those that get to a node."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.arrivals: dict[Arrival, list[Arrival]] = {}  # each with those that can come next
        # By node: the nodes and classes that come from them, and the classes as they are routed.
        self.senders: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        self.leaving: defaultdict[str, set[str]] = defaultdict(set)
        self.joins: defaultdict[str, set[str]] = defaultdict(set)  # by fork
        pending = [
            Arrival(node.name, name)
            for node in design.nodes.values()
            for name in self._starting_at(node)
        ]
        while pending:
            if (arrival := pending.pop()) not in self.arrivals:
                self.arrivals[arrival] = list(self._after(arrival))
                pending += self.arrivals[arrival]
        self._met = {arrival[:2] for arrival in self.arrivals}

    def _starting_at(self, node: JmtNode) -> list[str]:
        if node.kind != "source":
            return list(node.initial)
        return [
            name
            for name, gap in node.times.items()
            if gap is not None and not self.design.classes[name].is_closed
        ]

    def _after(self, arrival: Arrival) -> Iterator[Arrival]:
        node, (_, name, forks) = self.design.nodes[arrival.node], arrival
        if node.kind == "sink":
            return
        if node.kind in ("queue", "delay") and node.times[name] is None:
            raise node.refusal(
                f"class {name} can come here, but its service is disabled. Give it a time in JMT."
            )
        if len(self.arrivals) > limits.VISIT_KINDS:
            raise node.refusal("the classes and forks combine in too many ways. Nest fewer forks.")
        if node.kind == "fork":
            if any(fork == node.name for fork, _ in forks):
                raise node.inexpressible(
                    "a fork whose tasks can come back to it before they are joined"
                )
            forks = (*forks, (node.name, name))
        elif node.kind == "join" and forks:
            (fork, name), forks = forks[-1], forks[:-1]
            self.joins[fork].add(node.name)
        for new in self._switched(node, name):
            self.leaving[node.name].add(new)
            for target in self.targets(node, new):
                self.senders[target].add((node.name, new))
                yield Arrival(target, new, forks)

    def _switched(self, node: JmtNode, name: str) -> list[str]:
        if node.kind != "switch":
            return [name]
        if not node.becomes[name]:
            raise node.refusal(
                f"class {name} can come here, but its row of the matrix is all 0. Fill it in."
            )
        if any(
            self.design.classes[new].is_closed != self.design.classes[name].is_closed
            for new in node.becomes[name]
        ):
            raise node.inexpressible(f"a switch of {name} between an open class and a closed one")
        return list(node.becomes[name])

    def targets(self, node: JmtNode, name: str) -> list[str]:
        """Where this class may go from the node. A dead end is refused."""
        is_closed, nodes = self.design.classes[name].is_closed, self.design.nodes
        if node.kind == "fork":
            if node.links and not all(split.tasks for split in node.splits[name]):
                raise node.inexpressible(
                    f"a fork that may split a job of {name} into no tasks at all"
                )
            targets = list(
                dict.fromkeys(target for split in node.splits[name] for target in split.tasks)
            )
        elif (route := node.routes[name]).rule in ("chances", "disabled"):
            targets = list(route.chances or ())
        else:
            targets = [
                target for target in node.links if not (is_closed and nodes[target].kind == "sink")
            ]
        if not targets:
            raise node.refusal(
                f"class {name} can come here, but has nowhere to go next. Give it a route in JMT."
            )
        for target in targets:
            if nodes[target].kind == "source" or (is_closed and nodes[target].kind == "sink"):
                raise node.refusal(
                    f"it sends class {name} to {target}, which can't take it. "
                    "Change the route in JMT."
                )
        return targets

    def visitors(self, node: JmtNode) -> list[str]:
        """The classes that can come to the node, in the file's order."""
        return [name for name in self.design.classes if (node.name, name) in self._met]

    def leavers(self, node: JmtNode) -> list[str]:
        """The classes that can leave it, which differ at a switch or a join."""
        return [name for name in self.design.classes if name in self.leaving[node.name]]

    def next_nodes(self, node: JmtNode) -> list[JmtNode]:
        """Where any class may go from it."""
        names = dict.fromkeys(
            target for name in self.leavers(node) for target in self.targets(node, name)
        )
        return [self.design.nodes[name] for name in names]

    def full_rules(self, node: JmtNode) -> set[str]:
        """JMT's names for what it does to its visitors when it is full, if it can be."""
        if node.size is None:
            return set()
        return {node.when_full[name] for name in self.visitors(node)}

    def blocks(self, node: JmtNode) -> bool:
        """Whether it holds up a job's sender when it is full."""
        return "BAS blocking" in self.full_rules(node)

    def blockers(self, node: JmtNode) -> list[JmtNode]:
        """The other nodes that can hold up its jobs."""
        return [
            target for target in self.next_nodes(node) if target is not node and self.blocks(target)
        ]

    def can_be_blocked(self, node: JmtNode) -> bool:
        """Whether a job that is done here may have to stay."""
        return bool(self.blockers(node))

    def has_queue(self, node: JmtNode) -> bool:
        """Whether jobs can ever wait here for their turn."""
        if node.kind == "router":
            return self.can_be_blocked(node)  # it passes on one job at a time
        return node.kind == "queue" or node.most_forked is not None

    def impatient(self, node: JmtNode) -> list[str]:
        """The classes that can renege here."""
        visitors = self.visitors(node) if self.has_queue(node) else []
        return [name for name in visitors if name in node.patience]

    def order(self, node: JmtNode) -> Order:
        """The order of service, without what makes no difference among the classes that come."""
        visitors = self.visitors(node) if self.has_queue(node) else []
        ranked = len({self.design.classes[name].priority for name in visitors}) > 1
        orders = {
            Order(
                order.discipline,
                order.by_priority and ranked,
                order.preempts and order.by_priority and ranked,
            )
            for order in (node.orders[name] for name in visitors)
        }
        if len(orders) > 1:
            raise node.inexpressible(
                "a queue whose classes have different queue policies", "Give them the same one."
            )
        return orders.pop() if orders else Order()
