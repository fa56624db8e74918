"""Which classes can come to which nodes.

JMT's files set everything for every class, but only these settings count.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sojourn import limits
from sojourn.formats.jmt.design import Design, JmtNode, Order, ServerType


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
        sent = [name for name, gap in node.times.items() if gap is not None] + list(node.phased)
        return [name for name in sent if not self.design.classes[name].is_closed]

    def _after(self, arrival: Arrival) -> Iterator[Arrival]:
        node, (_, name, forks) = self.design.nodes[arrival.node], arrival
        if node.kind == "sink":
            return
        if node.kind in ("queue", "delay") and node.times[name] is None:
            raise node.refusal(
                f"class {name} can come here, but its service is disabled, or no server is "
                "compatible with it. Give it a time in JMT."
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
            for target, sent in self.moves(node, new):
                self.senders[target].add((node.name, sent))
                yield Arrival(target, sent, forks)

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

    def moves(self, node: JmtNode, name: str) -> list[tuple[str, str]]:
        """Where this class may go from the node, and as which class. A dead end is refused."""
        classes, nodes = self.design.classes, self.design.nodes
        if node.kind == "fork":
            if node.links and not all(split.tasks for split in node.splits[name]):
                raise node.inexpressible(
                    f"a fork that may split a job of {name} into no tasks at all"
                )
            moves = [move for split in node.splits[name] for move in split.tasks]
        elif (route := node.routes[name]).rule in ("chances", "disabled"):
            ranges = list((route.chances or {}).values())
            moves = [(target, name) for each in ranges for target in each if all(ranges)]
        else:
            is_closed = classes[name].is_closed
            moves = [
                (to, name) for to in node.links if not (is_closed and nodes[to].kind == "sink")
            ]
        if not moves:
            raise node.refusal(
                f"class {name} can come here, but has nowhere to go next. Give it a route in JMT."
            )
        for target, sent in moves:
            kind = nodes[target].kind
            if kind == "source" or (classes[sent].is_closed and kind == "sink"):
                raise node.refusal(
                    f"it sends class {sent} to {target}, which can't take it. "
                    "Change the route in JMT."
                )
        return list(dict.fromkeys(moves))

    def targets(self, node: JmtNode, name: str) -> list[str]:
        """The nodes to which this class may go from the node."""
        return list(dict.fromkeys(target for target, _ in self.moves(node, name)))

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

    def can_fill(self, node: JmtNode) -> bool:
        """Whether a job can find it full. None can if it has room for all the closed classes."""
        if not self.full_rules(node):
            return False
        classes, nodes = self.design.classes, self.design.nodes.values()
        arrivals = (each for each in self.arrivals if each.node == node.name)
        if any(each.forks or not classes[each.job_class].is_closed for each in arrivals):
            return True
        starts = (pair for each in nodes for pair in each.initial.items())
        return sum(count for name, count in starts if classes[name].is_closed) > (node.size or 0)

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

    def has_line(self, node: JmtNode) -> bool:
        """Whether it has a queue in which jobs stand, as they don't if all share the processor."""
        return self.has_queue(node) and not (node.shares and self.sharing_limit(node) is None)

    def impatient(self, node: JmtNode) -> list[str]:
        """The classes that can renege here."""
        visitors = self.visitors(node) if self.has_queue(node) else []
        return [name for name in visitors if name in node.patience]

    def balkers(self, node: JmtNode) -> list[str]:
        """The classes that can balk here. None does unless some job waits."""
        return [
            name for name in self.visitors(node) if self.has_line(node) and name in node.balking
        ]

    def serves_by_load(self, node: JmtNode) -> bool:
        """Whether a service time here depends on the jobs that are present."""
        return not node.by_load.isdisjoint(self.visitors(node))

    def routes_by_load(self, node: JmtNode) -> bool:
        """Whether the way on from here depends on the jobs that are present."""
        return any(node.routes[name].reads_load for name in self.leavers(node) if node.routes)

    def sharing_limit(self, node: JmtNode) -> int | None:
        """The most jobs that share a processor, if more can be present. The overflow never does."""
        overflows = "waiting queue" in self.full_rules(node)
        limits = [node.most_running, node.size if overflows else None] if node.shares else []
        limit = min((each for each in limits if each is not None), default=None)
        return limit if overflows or node.size is None or (limit or 0) < node.size else None

    def server_types(self, node: JmtNode) -> list[ServerType]:
        """Its types of server, or none if they are all alike for the classes that come."""
        types, visitors = [each for each in node.server_types if each.size], self.visitors(node)
        kinds = {tuple(each.times.get(name) for name in visitors) for each in types}
        return types if len(kinds) > 1 else []

    def order(self, node: JmtNode) -> Order:
        """The order of service, without what makes no difference among the classes that come."""
        visitors = self.visitors(node) if self.has_queue(node) else []
        orders = {self._plainest(node.orders[name], node, visitors) for name in visitors}
        if len(orders) > 1:
            raise node.inexpressible(
                "a queue whose classes have different queue policies", "Give them the same one."
            )
        return orders.pop() if orders else Order()

    def _plainest(self, order: Order, node: JmtNode, visitors: list[str]) -> Order:
        levels = {name: self.design.classes[name].priority for name in visitors}
        by_priority = order.by_priority and len(set(levels.values())) > 1
        discipline = order.discipline
        if node.kind != "queue" and discipline in (
            "longest_first",
            "shortest_mean",
            "longest_mean",
        ):
            raise node.inexpressible(f"an order by service time at a {node.kind}, which has none")
        # A job that was kept out has an old deadline, and only the first server type has a mean.
        is_kept_out = self.full_rules(node) & {"BAS blocking", "waiting queue"}
        by_mean = discipline in ("shortest_mean", "longest_mean") and len(node.server_types) < 2
        if by_mean or (discipline == "deadline" and not is_kept_out):
            keys = node.deadlines if discipline == "deadline" else node.times
            pairs = {(levels[name] * by_priority, keys[name]) for name in visitors}
            if len(pairs) == len(dict(pairs)):  # all are equal within a priority
                discipline = "fifo"
        preempts = order.preempts and (by_priority or discipline in ("lifo", "deadline"))
        return Order(discipline, by_priority, preempts)
