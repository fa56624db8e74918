"""Reads one node.

Its three sections say how jobs come in, how they are served and how they leave.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection

from sojourn.errors import listing, shorten
from sojourn.formats.jmt.design import BalkRule, JmtNode, Kind
from sojourn.formats.jmt.distributions import distribution, time_of
from sojourn.formats.jmt.reading import routes, servers
from sojourn.formats.jmt.reading.phases import phases_of
from sojourn.formats.jmt.reading.section import NodeSection, limit_of, ranges_of
from sojourn.formats.jmt.xml_elements import Element, Parameter, inexpressible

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
_WHEN_FULL = ("drop", "BAS blocking", "waiting queue", "retrial")
_LOG_SETTINGS = (
    "logfileName logfilePath logExecTimestamp logLoggerName logTimeStamp logJobID logJobClass "
    "logTimeSameClass logTimeAnyClass numClasses"
)


def read_node(element: Element, name: str, links: list[str], classes: Collection[str]) -> JmtNode:
    """`links` are the nodes that it is connected to. Any setting that is not read is refused."""
    names = tuple(section.get("className") for section in element.all("section"))
    if names not in _KINDS:
        unknown = f"a node whose sections are {listing(map(shorten, names)) or 'missing'}"
        raise inexpressible(
            next((_REFUSED_SECTIONS[n] for n in names if n in _REFUSED_SECTIONS), unknown),
            element.line,
        )
    element.expect("name", "section classSoftDeadlines quantumSize quantumSwitchoverTime")
    for setting in element.all("quantumSize") + element.all("quantumSwitchoverTime"):
        for value in setting.expect("", "quantaSize quantumSwitchoverTime").children:
            if value.to_number(value.expect().text, value.tag, -1) > 0:
                raise inexpressible(f"service in quanta ({setting.tag})", value.line)
    node = JmtNode(name, _KINDS[names], element.line, links)
    for section in (NodeSection(each, classes) for each in element.all("section")):
        if section.name in _READERS:
            _READERS[section.name](section, node)
        section.finish()
    if node.most_running and not node.shares:
        raise node.inexpressible("a limit on the jobs in service (maxRunning) without sharing")
    if any(order.discipline == "deadline" for order in node.orders.values()):
        node.deadlines = _deadlines(element.one("classSoftDeadlines"), classes)
    return node


def _deadlines(holder: Element, classes: Collection[str]) -> dict[str, float]:
    """Each counts from the job's arrival here."""
    entries = holder.expect("", "softDeadline").children
    if len(entries) != len(classes):
        raise holder.refusal("each class must have one soft deadline here. Save it again in JMT.")
    deadlines = (each.to_number(each.expect().text, "a soft deadline") for each in entries)
    return dict(zip(classes, deadlines, strict=True))


def _source(section: NodeSection, node: JmtNode) -> None:
    for name, strategy in section.by_class("ServiceStrategy").items():
        if phases := phases_of(strategy):
            node.phased[name] = phases
        else:
            node.times[name] = gap = time_of(strategy)
            if gap and not isinstance(gap, str):
                node.constant.add(name)


def _queue(section: NodeSection, node: JmtNode) -> None:
    node.size = limit_of(section.take("size"))
    if most := section.optional("maxRunning"):  # some versions keep it here, and not at the server
        node.most_running = None if limit_of(most) is None else most.integer(1)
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
    node.orders = servers.orders_of(section.by_class("QueuePutStrategy"))
    for name, impatience in section.by_class("Impatience", False).items():
        if impatience.kind == "Reneging" and not impatience.is_null:
            node.patience[name] = distribution(impatience)
        elif impatience.kind == "Balking" and not impatience.is_null:
            if any((balking := _balking(impatience)).chances.values()):
                node.balking[name] = balking
        elif not impatience.is_null:
            raise inexpressible(f"JMT's impatience strategy {impatience.kind}", impatience.line)


def _balking(impatience: Parameter) -> BalkRule:
    """JMT keeps the chances as the means of a load-dependent time, whose distributions it ignores.

    No job balks at an empty queue.
    """
    table, by_priority = impatience.parts(2)
    chances = {}
    for start, parts in ranges_of(table).items():
        if len(parts) != 3:
            raise table.element.unrecognised("this form of Balking")
        chance = parts[2].element.to_number(parts[2].value, "the chance of balking")
        chances[max(start, 1)] = min(chance, 1.0)
    return BalkRule(chances, by_priority.flag())


def _logger(section: NodeSection, node: JmtNode) -> None:
    """A logger only passes jobs on. The file that it names is never touched."""
    for name in _LOG_SETTINGS.split():
        section.optional(name)


def _class_switch(section: NodeSection, node: JmtNode) -> None:
    for name, row in section.by_class("matrix").items():
        weights = {new: cell.number() for new, cell in row.by_class(section.classes).items()}
        # JMT takes a row as weights, whatever they sum to.
        total = math.fsum(weights.values())
        node.becomes[name] = {new: weight / total for new, weight in weights.items() if weight}


_READERS: dict[str, Callable[[NodeSection, JmtNode], None]] = {
    "RandomSource": _source,
    "Queue": _queue,
    "Join": routes.read_join,
    "Server": servers.read_server,
    "PreemptiveServer": servers.read_preemptive_server,
    "PSServer": servers.read_shared_server,
    "Delay": servers.read_delay,
    "LogTunnel": _logger,
    "ClassSwitch": _class_switch,
    "Router": routes.read_router,
    "Fork": routes.read_fork,
}
