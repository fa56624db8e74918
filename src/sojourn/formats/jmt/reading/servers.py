"""The sections that serve: their servers, times, sharing and set-ups."""

from __future__ import annotations

from collections.abc import Collection

from sojourn.errors import shorten
from sojourn.formats.jmt.design import JmtNode, Order, ServerType, ShareRule, Waking
from sojourn.formats.jmt.distributions import Time, time_from, time_of
from sojourn.formats.jmt.reading.formulas import formula_of
from sojourn.formats.jmt.reading.section import NodeSection, limit_of, ranges_of
from sojourn.formats.jmt.rules import field_of, stepwise
from sojourn.formats.jmt.xml_elements import Parameter, inexpressible

_ORDERS = {
    "TailStrategy": Order("fifo"),
    "HeadStrategy": Order("lifo"),
    "RandStrategy": Order("random"),
    "SJFStrategy": Order("shortest_first"),
    "LJFStrategy": Order("longest_first"),
    "SEPTStrategy": Order("shortest_mean"),
    "LEPTStrategy": Order("longest_mean"),
    "EDDStrategy": Order("deadline"),
    "EDFStrategy": Order("deadline", preempts=True),
    "LCFSPRStrategy": Order("lifo", preempts=True),
    "SRPTStrategy": Order("srpt", preempts=True),
    "FCFSPRStrategy": Order("fifo", preempts=True),
}
_POLICIES = ("ALIS", "ALFS", "FSF", "Fairness", "Order", "RAIS")


def orders_of(strategies: dict[str, Parameter]) -> dict[str, Order]:
    """The order of service that each class's strategy stands for."""
    orders = {}
    for name, strategy in strategies.items():
        if (kind := strategy.kind.removesuffix("Priority")) not in _ORDERS:
            raise inexpressible(f"the queue strategy {strategy.kind}", strategy.line)
        strategy.parts(0)
        orders[name] = _ORDERS[kind]._replace(by_priority=kind != strategy.kind)
    return orders


def read_delay(section: NodeSection, node: JmtNode) -> None:
    """Each class's time."""
    node.times = _times(section.by_class("ServiceStrategy"), node)


def _times(strategies: dict[str, Parameter], node: JmtNode) -> dict[str, Time | None]:
    times: dict[str, Time | None] = {}
    for name, strategy in strategies.items():
        if strategy.kind == "LoadDependentStrategy" and not strategy.is_null:
            times[name] = _by_load(strategy, node, name)
        else:
            times[name] = time = time_of(strategy)
            if time and not isinstance(time, str):
                node.constant.add(name)
    return times


def _by_load(strategy: Parameter, node: JmtNode, name: str) -> Time:
    """JMT draws the time once, as service starts, from the range for the jobs that are here."""
    jobs = field_of(node.name, "jobs")
    steps = {}
    for start, parts in ranges_of(strategy).items():
        if len(parts) not in (2, 3):
            raise strategy.element.unrecognised(f"this form of {strategy.kind}")
        law, settings, *function = parts
        mean = formula_of(function[0], jobs) if function and not function[0].is_null else None
        steps[max(start, 1)] = time_from(law, settings, mean)
        if law.kind.startswith("Deterministic"):
            node.constant.add(name)
    time = stepwise(jobs, steps)
    if jobs in str(time):
        node.by_load.add(name)
    return time


def read_server(section: NodeSection, node: JmtNode) -> None:
    """What every kind of server has."""
    node.servers = section.take("maxJobs").integer(1)
    services = section.take("ServiceStrategy")
    if able := section.optional("serverCompatibilities"):
        _server_types(section, node, able.parts(), services)
    else:
        node.times = _times(services.by_class(section.classes), node)
    # With no compatibilities, JMT doesn't look at these.
    for name in ("serverNames", "serversPerServerType", "schedulingPolicy"):
        section.optional(name)
    for name, feature in (
        ("numberOfVisits", "several visits in one"),
        ("classParallelism", "several servers per job"),
    ):
        for entry in section.by_class(name, False).values():
            if entry.integer() != 1:
                raise inexpressible(f"{feature} ({name})", entry.line)
    if (vacation := section.optional("vacationStrategy")) and vacation.kind != "NoVacationStrategy":
        raise inexpressible(f"server vacations ({vacation.kind})", vacation.line)
    _setups(section, node, has_types=able is not None)


def _server_types(
    section: NodeSection, node: JmtNode, rows: list[Parameter], services: Parameter
) -> None:
    """Newer versions list one type of server even where the user has asked for none."""
    classes, counts = section.classes, section.take("serversPerServerType")
    sizes = [each.integer() for each in counts.parts(len(rows))]
    # JMT would serve with the types' counts, and divide its utilization by maxJobs.
    if sum(sizes) != node.servers and len(rows) == 1:
        is_ignored = section.name == "PSServer" or sizes[0] > node.servers
        sizes = [node.servers] if is_ignored else sizes
    if sum(sizes) != node.servers:
        raise counts.element.refusal(
            f"maxJobs is {node.servers}, but serversPerServerType comes to {sum(sizes)}. "
            "Make them agree."
        )
    listed = section.optional("serverNames")
    names = [each.value for each in listed.parts(len(rows))] if listed else [""] * len(rows)
    names = [name.removeprefix(f"{node.name} - ") for name in names]
    if not all(names) or len(set(names)) < len(names):
        names = [f"Server Type {number}" for number in range(1, len(rows) + 1)]
    strategies = _strategies_by_type(services, classes, len(rows))
    for name, size, row, own in zip(names, sizes, rows, strategies, strict=True):
        flags = zip(classes, row.parts(len(classes)), strict=True)
        able = {each: own[each] for each, flag in flags if flag.flag() and size}
        node.server_types.append(ServerType(name, size, _times(able, node)))
    for name in classes:
        times = [each.times[name] for each in node.server_types if name in each.times]
        # A class that can't be served, or that a server would fail on, must never come.
        node.times[name] = times[0] if times and None not in times else None
    if len(rows) > 1 and (policy := section.optional("schedulingPolicy")):
        node.policy = policy.value.partition(" ")[0]
        if node.policy not in _POLICIES:
            raise policy.element.unrecognised(f"the scheduling policy '{shorten(policy.value)}'")


def _strategies_by_type(
    services: Parameter, classes: Collection[str], types: int
) -> list[dict[str, Parameter]]:
    """There is a strategy for each class, or else for each class of each type in turn."""
    if types == 1 or services.element.all("refClass") or len(services.parts()) == len(classes):
        return [services.by_class(classes)] * types
    parts = iter(services.parts(types * len(classes)))
    return [{name: next(parts) for name in classes} for _ in range(types)]


def _setups(section: NodeSection, node: JmtNode, has_types: bool) -> None:
    rows = section.by_class("SwitchoverStrategy", False)
    for old, row in rows.items():
        for new, strategy in row.by_class(section.classes).items():
            # JMT never looks at a class's time after itself.
            if new != old:
                node.switchovers[old, new] = time_of(strategy) or 0
    if has_types and node.switchovers:
        feature = (
            "switchover times as the versions of JMT with server types run them, which give a job "
            "no service time after a switchover"
        )
        cure = "Turn them off in JMT, convert the file, and give the station a setup."
        raise inexpressible(feature, next(iter(rows.values())).line, cure)
    if "delayOffTime" in section.left:
        delays, setups = section.by_class("delayOffTime"), section.by_class("setUpTime")
        node.waking = {
            name: Waking(_own_time(delays[name]), _own_time(setups[name])) for name in delays
        }


def _own_time(entry: Parameter) -> Time:
    """Some versions wrap it in an array, of which JMT reads the first item."""
    is_array = entry.kind in ("ServiceStrategy", "Object") and not entry.is_null and entry.parts()
    return time_of(entry.parts()[0] if is_array else entry) or 0


def read_preemptive_server(section: NodeSection, node: JmtNode) -> None:
    """It repeats the queue's policies."""
    read_server(section, node)
    policies = [name for name, each in section.left.items() if each.kind == "QueuePutStrategy"]
    for name in policies:
        if orders_of(section.by_class(name)) != node.orders:
            raise section.element.refusal(
                "its queue and its server have different policies. Save it again in JMT."
            )
    if not all(order.preempts for order in node.orders.values()):
        raise inexpressible(
            "a pre-emptive server with a policy that doesn't pre-empt", section.element.line
        )


def read_shared_server(section: NodeSection, node: JmtNode) -> None:
    """How classes share it, and how many jobs can at once."""
    read_server(section, node)
    if most := section.optional("maxRunning"):
        node.most_running = limit_of(most) or None
    weights = section.by_class("serviceWeights", False)
    node.shares = dict.fromkeys(section.classes, ShareRule("EPS", 1.0))
    for name, strategy in section.by_class("PSStrategy", False).items():
        if strategy.kind not in ("EPSStrategy", "DPSStrategy", "GPSStrategy") or strategy.parts():
            raise inexpressible(f"this kind of processor sharing ({strategy.kind})", strategy.line)
        if strategy.kind != "EPSStrategy":  # which doesn't look at the weights
            weight = weights[name].number() if name in weights else 1.0
            node.shares[name] = ShareRule(strategy.kind.removesuffix("Strategy"), weight)
    # Those that wait for a share stand in the queue's own order.
    is_fifo = all(order == Order() for order in node.orders.values())
    overflows = node.size is not None and "waiting queue" in node.when_full.values()
    if not is_fifo and (node.most_running or overflows):
        feature = "limited processor sharing behind a queue that is not FCFS"
        raise inexpressible(feature, section.element.line)
    node.orders = dict.fromkeys(node.orders, Order("ps"))
