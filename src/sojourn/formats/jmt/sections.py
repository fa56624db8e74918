"""Reads one node.

Its three sections say how jobs come in, how they are served and how they leave.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from itertools import product

from sojourn.errors import listing, shorten
from sojourn.formats.jmt.design import JmtNode, Kind, Order, Route, Split
from sojourn.formats.jmt.distributions import distribution, summing_to_one, time_of
from sojourn.formats.jmt.xml_elements import Element, Parameter, inexpressible

MOST_SPLITS = 256

_KINDS: dict[tuple[str, ...], Kind] = {
    ("RandomSource", "ServiceTunnel", "Router"): "source",
    ("JobSink",): "sink",
    ("Queue", "Server", "Router"): "queue",
    ("Queue", "PreemptiveServer", "Router"): "queue",
    ("Queue", "PSServer", "Router"): "queue",
    ("Queue", "Delay", "Router"): "delay",
    ("Queue", "ServiceTunnel", "Router"): "router",
    ("Queue", "LogTunnel", "Router"): "router",
    ("Queue", "ClassSwitch", "Router"): "switch",
    ("Queue", "ServiceTunnel", "Fork"): "fork",
    ("Join", "ServiceTunnel", "Router"): "join",
}
_REFUSED_SECTIONS = {
    **dict.fromkeys(("Storage", "Store"), "a Petri net's place"),
    "Enabling": "a Petri net's transition",
    **dict.fromkeys(("Semaphore", "TaskSemaphore"), "a semaphore"),
    **dict.fromkeys(
        ("LimitedPollingServer", "GatedPollingServer", "ExhaustivePollingServer"),
        "a polling server",
    ),
    "PSServerPriority": "processor sharing with priorities",
    "Cache": "a cache",
}
_ORDERS = {
    "TailStrategy": Order("fifo"),
    "HeadStrategy": Order("lifo"),
    "RandStrategy": Order("random"),
    "SJFStrategy": Order("shortest_first"),
    "SRPTStrategy": Order("srpt", preempts=True),
    "FCFSPRStrategy": Order("fifo", preempts=True),
}
_ROUTES = {
    "RandomStrategy": Route("random"),
    "RoundRobinStrategy": Route("round_robin"),
    "ShortestQueueLengthRoutingStrategy": Route("shortest_queue"),
    "DisabledRoutingStrategy": Route("disabled"),
}
_WHEN_FULL = ("drop", "BAS blocking", "waiting queue", "retrial")
_LOG_SETTINGS = (
    "logfileName logfilePath logExecTimestamp logLoggerName logTimeStamp logJobID logJobClass "
    "logTimeSameClass logTimeAnyClass numClasses"
)
# Newer versions write these whether or not the feature is in use.
_IDLE_VALUES = {
    "maxRunning": ("-1", "a limit on the jobs in service (maxRunning)"),
    "serverPreemptive": ("false", "a pre-emptive server of this version (serverPreemptive)"),
    "PSPriorityUsed": ("false", "processor sharing with priorities"),
}
_SAME_NAMES = {"ServerStrategy": "ServiceStrategy", "NetStrategy": "QueuePutStrategy"}


class _Section:
    """Hands out its parameters by name, and at the end refuses any that nobody asked for."""

    def __init__(self, element: Element, classes: Collection[str]) -> None:
        self.element = element.expect("className", "parameter")
        self.name = element.get("className")
        self.classes = classes
        self.left: dict[str, Parameter] = {}
        for parameter in map(Parameter, element.children):
            for each in parameter.parts() if parameter.name == "advancedFeatures" else [parameter]:
                name = _SAME_NAMES.get(each.name, each.name)
                if each.kind == "FCFSstrategy":
                    name = each.kind
                if self.left.setdefault(name, each) is not each:
                    raise each.element.refusal(f"{each.name} is given twice. Remove one.")

    def optional(self, name: str) -> Parameter | None:
        return self.left.pop(name, None)

    def take(self, name: str) -> Parameter:
        if (parameter := self.optional(name)) is None:
            raise self.element.refusal(
                f"its {self.name} section has no {name}. Save the model again in JMT."
            )
        return parameter

    def by_class(self, name: str, required: bool = True) -> dict[str, Parameter]:
        parameter = self.take(name) if required else self.optional(name)
        return parameter.by_class(self.classes, required) if parameter else {}

    def finish(self) -> None:
        for name, parameter in self.left.items():
            if name not in _IDLE_VALUES:
                raise parameter.element.unrecognised(f"the parameter '{name}' of {self.name}")
            if parameter.value != _IDLE_VALUES[name][0]:
                raise inexpressible(_IDLE_VALUES[name][1], parameter.line)


def read_node(element: Element, name: str, links: list[str], classes: Collection[str]) -> JmtNode:
    """`links` are the nodes that it is connected to. Any setting that is not read is refused."""
    names = tuple(section.get("className") for section in element.all("section"))
    if names not in _KINDS:
        unknown = f"a node whose sections are {listing(map(shorten, names)) or 'missing'}"
        raise inexpressible(
            next((_REFUSED_SECTIONS[n] for n in names if n in _REFUSED_SECTIONS), unknown),
            element.line,
        )
    # Soft deadlines serve only measures of lateness and the strategies that go by them, which are
    # refused.
    element.expect("name", "section classSoftDeadlines quantumSize quantumSwitchoverTime")
    for setting in element.all("quantumSize") + element.all("quantumSwitchoverTime"):
        for value in setting.expect("", "quantaSize quantumSwitchoverTime").children:
            if value.to_number(value.expect().text, value.tag, -1) > 0:
                raise inexpressible(f"service in quanta ({setting.tag})", value.line)
    node = JmtNode(name, _KINDS[names], element.line, links)
    for section in (_Section(each, classes) for each in element.all("section")):
        if section.name in _READERS:
            _READERS[section.name](section, node)
        section.finish()
    return node


def _limit(parameter: Parameter) -> int | None:
    return None if parameter.integer(-1) == -1 else parameter.integer()


def _times(section: _Section, node: JmtNode) -> None:
    node.times = {
        name: time_of(strategy) for name, strategy in section.by_class("ServiceStrategy").items()
    }


def _orders(strategies: dict[str, Parameter]) -> dict[str, Order]:
    orders = {}
    for name, strategy in strategies.items():
        if (kind := strategy.kind.removesuffix("Priority")) not in _ORDERS:
            raise inexpressible(f"the queue strategy {strategy.kind}", strategy.line)
        strategy.parts(0)
        orders[name] = _ORDERS[kind]._replace(by_priority=kind != strategy.kind)
    return orders


def _queue(section: _Section, node: JmtNode) -> None:
    node.size = _limit(section.take("size"))
    if (old := section.optional("drop")) is not None:
        node.when_full = dict.fromkeys(section.classes, "drop" if old.flag() else "waiting queue")
    else:
        for name, rule in section.by_class("dropStrategies").items():
            if rule.value not in _WHEN_FULL:
                raise rule.element.unrecognised(f"the drop rule '{shorten(rule.value)}'")
            node.when_full[name] = rule.value
    node.retry = {
        name: time_of(each)
        for name, each in section.by_class("retrialDistributions", False).items()
    }
    for parameter in section.left.values():
        if parameter.kind == "LCFSstrategy" or parameter.kind.endswith("GetStrategy"):
            raise inexpressible(f"the queue strategy {parameter.kind}", parameter.line)
    section.take("FCFSstrategy").parts(0)
    node.orders = _orders(section.by_class("QueuePutStrategy"))
    for name, impatience in section.by_class("Impatience", False).items():
        if impatience.kind == "Reneging" and not impatience.is_null:
            node.patience[name] = distribution(impatience)
        elif not impatience.is_null:
            raise inexpressible(f"JMT's impatience strategy {impatience.kind}", impatience.line)


def _server(section: _Section, node: JmtNode) -> None:
    node.servers = section.take("maxJobs").integer(1)
    for name, feature in (
        ("numberOfVisits", "several visits in one"),
        ("classParallelism", "several servers per job"),
    ):
        for entry in section.by_class(name, False).values():
            if entry.integer() != 1:
                raise inexpressible(f"{feature} ({name})", entry.line)
    _server_type(section, node)
    _times(section, node)
    section.optional("schedulingPolicy")  # it picks among server types, and there is only one
    if (vacation := section.optional("vacationStrategy")) and vacation.kind != "NoVacationStrategy":
        raise inexpressible(f"server vacations ({vacation.kind})", vacation.line)


def _server_type(section: _Section, node: JmtNode) -> None:
    """Newer versions list one type of server even where the user has asked for none."""
    only: dict[str, Parameter] = {}
    for name in ("serverNames", "serversPerServerType", "serverCompatibilities"):
        for each in types.parts() if (types := section.optional(name)) else ():
            if only.setdefault(name, each) is not each:
                raise inexpressible("JMT's heterogeneous server types", each.line)
    count, able = only.get("serversPerServerType"), only.get("serverCompatibilities")
    if able and not all(each.flag() for each in able.parts()):
        raise inexpressible("a class that no server is compatible with", able.line)
    # Elsewhere maxJobs decides. Here JMT would serve with the type's count, and divide its
    # utilization by maxJobs.
    if able and count and section.name != "PSServer" and count.integer() < node.servers:
        cause = (
            f"maxJobs is {node.servers}, but serversPerServerType is {count.value}. "
            "Make them agree."
        )
        raise count.element.refusal(cause)


def _preemptive_server(section: _Section, node: JmtNode) -> None:
    _server(section, node)
    policies = [name for name, each in section.left.items() if each.kind == "QueuePutStrategy"]
    for name in policies:
        if _orders(section.by_class(name)) != node.orders:
            raise section.element.refusal(
                "its queue and its server have different policies. Save it again in JMT."
            )
    if not all(order.preempts for order in node.orders.values()):
        raise inexpressible(
            "a pre-emptive server with a policy that doesn't pre-empt", section.element.line
        )


def _shared_server(section: _Section, node: JmtNode) -> None:
    _server(section, node)
    for strategy in section.by_class("PSStrategy", False).values():
        if strategy.kind != "EPSStrategy" or strategy.parts():
            raise inexpressible(
                f"weighted or ranked processor sharing ({strategy.kind})", strategy.line
            )
    section.optional("serviceWeights")  # equal sharing doesn't look at them
    node.orders = dict.fromkeys(node.orders, Order("ps"))


def _logger(section: _Section, node: JmtNode) -> None:
    """A logger only passes jobs on. The file that it names is never touched."""
    for name in _LOG_SETTINGS.split():
        section.optional(name)


def _class_switch(section: _Section, node: JmtNode) -> None:
    for name, row in section.by_class("matrix").items():
        weights = {new: cell.number() for new, cell in row.by_class(section.classes).items()}
        # JMT takes a row as weights, whatever they sum to.
        total = math.fsum(weights.values())
        node.becomes[name] = {new: weight / total for new, weight in weights.items() if weight}


def _chances(entries: list[Parameter], holder: Parameter) -> dict[str, float]:
    """Each entry pairs a value with its probability.

    All zeros mark a class that should never come.
    """
    chances: dict[str, float] = {}
    for value, chance in (entry.parts(2) for entry in entries):
        chances[value.value] = chances.get(value.value, 0.0) + chance.number()
    if any(chances.values()):
        summing_to_one(list(chances.values()), holder)
    return {value: chance for value, chance in chances.items() if chance}


def _require_links(targets: Collection[str], node: JmtNode, holder: Parameter) -> None:
    for target in (target for target in targets if target not in node.links):
        raise holder.element.refusal(
            f"it sends jobs to '{shorten(target)}', but has no link there. Connect them."
        )


def _router(section: _Section, node: JmtNode) -> None:
    for name, strategy in section.by_class("RoutingStrategy").items():
        if strategy.kind == "EmpiricalStrategy":
            chances = _chances(strategy.parts(1)[0].parts(), strategy)
            _require_links(chances, node, strategy)
            node.routes[name] = Route("chances", chances)
        elif strategy.kind in _ROUTES:
            strategy.parts(0)
            node.routes[name] = _ROUTES[strategy.kind]
        else:
            raise inexpressible(f"the routing strategy {strategy.kind}", strategy.line)


def _fork(section: _Section, node: JmtNode) -> None:
    tasks = section.take("jobsPerLink").integer(1)
    most = _limit(section.take("block"))
    # JMT looks at the limit only once it has forked a job.
    node.most_forked = 1 if most == 0 else most
    simplified = section.optional("isSimplifiedFork")
    if simplified is None or simplified.flag():
        section.optional("ForkStrategy")  # a simplified fork doesn't look at it
        node.splits = {
            name: [Split(1.0, dict.fromkeys(node.links, tasks))] for name in section.classes
        }
    else:
        node.splits = {
            name: _splits(strategy, node)
            for name, strategy in section.by_class("ForkStrategy").items()
        }


def _splits(strategy: Parameter, node: JmtNode) -> list[Split]:
    """Each branch draws its own number of tasks, so each combination is one way to split."""
    if strategy.kind != "ProbabilitiesFork":
        raise inexpressible(f"the fork strategy {strategy.kind}", strategy.line)
    branches: dict[str, dict[int, float]] = {}
    for path in strategy.parts(1)[0].parts():
        taken, numbers = path.parts(2)
        target, probability = taken.parts(2)
        if probability.number() > 1 or target.value in branches:
            raise path.element.refusal(
                "each branch must be listed once, with a probability up to 1. Correct it."
            )
        counts = branches[target.value] = {0: 1 - probability.number()}
        chances = _chances(numbers.parts(), numbers)
        if probability.number():
            _require_links([target.value], node, path)
            summing_to_one(list(chances.values()), numbers)
        for text, chance in chances.items():
            count = int(numbers.element.to_number(text, "the number of tasks", whole=True))
            counts[count] = counts.get(count, 0.0) + probability.number() * chance
    outcomes = [
        [(count, chance) for count, chance in counts.items() if chance]
        for counts in branches.values()
    ]
    if math.prod(map(len, outcomes)) > MOST_SPLITS:
        raise inexpressible(
            f"a fork that can split a job in more than {MOST_SPLITS} ways", strategy.line
        )
    return [
        Split(
            math.prod(chance for _, chance in way),
            {to: n for to, (n, _) in zip(branches, way, strict=True) if n},
        )
        for way in product(*outcomes)
    ]


def _join(section: _Section, node: JmtNode) -> None:
    node.needs = dict.fromkeys(section.classes)
    for name, strategy in section.by_class("JoinStrategy", False).items():
        if strategy.kind == "PartialJoin":
            node.needs[name] = strategy.parts(1)[0].integer(1)
        elif strategy.kind != "NormalJoin" or any(
            part.integer(-1) > 0 for part in strategy.parts()
        ):
            raise inexpressible(f"this join strategy ({strategy.kind})", strategy.line)


_READERS: dict[str, Callable[[_Section, JmtNode], None]] = {
    "RandomSource": _times,
    "Queue": _queue,
    "Join": _join,
    "Server": _server,
    "PreemptiveServer": _preemptive_server,
    "PSServer": _shared_server,
    "Delay": _times,
    "LogTunnel": _logger,
    "ClassSwitch": _class_switch,
    "Router": _router,
    "Fork": _fork,
}
