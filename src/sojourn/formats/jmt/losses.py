"""JMT doesn't always tidy up after a job that is lost or served.

A model that would depend on that is refused.
"""

from __future__ import annotations

from collections import defaultdict

from sojourn.formats.jmt.design import JmtNode
from sojourn.formats.jmt.distributions import rate_of
from sojourn.formats.jmt.traffic import Arrival, JmtTraffic


def check_losses(traffic: JmtTraffic) -> None:
    """Refuses reneging, balking and lost tasks after which JMT would keep a timer or a place."""
    arrivals: defaultdict[str, list[Arrival]] = defaultdict(list)
    for arrival in traffic.arrivals:
        arrivals[arrival.node].append(arrival)
    for node in traffic.design.nodes.values():
        impatient = traffic.impatient(node)
        if impatient:
            _check_reneging(node, impatient, traffic)
        if balkers := traffic.balkers(node):
            _check_region(node, balkers, "balking", traffic)
        for arrival in arrivals[node.name]:
            if arrival.job_class in impatient and _comes_back(arrival, traffic):
                feature = (
                    "reneging by a job that can come back, which in JMT an earlier visit's timer "
                    "can remove"
                )
                raise node.inexpressible(feature, "Remove the reneging, or the way back, in JMT.")
            _check_task(node, arrival, impatient + balkers, traffic)


def _check_region(node: JmtNode, leavers: list[str], how: str, traffic: JmtTraffic) -> None:
    region = traffic.design.region_of.get(node.name)
    if region and any(map(region.units, leavers)):
        feature = f"{how} inside the region {region.name}, where JMT never frees the job's place"
        raise node.inexpressible(
            feature, f"Remove the {how}, or take the node out of the region, in JMT."
        )


def _check_reneging(node: JmtNode, impatient: list[str], traffic: JmtTraffic) -> None:
    _check_region(node, impatient, "reneging", traffic)
    # The place of a job that reneges goes to a newcomer, ahead of the overflow. That shows unless
    # all jobs are alike.
    alike = len(traffic.visitors(node)) == 1 and rate_of(node.patience[impatient[0]])
    if "waiting queue" in traffic.full_rules(node) and not alike:
        raise node.inexpressible(
            "reneging with the drop rule 'waiting queue'", "Make the capacity infinite."
        )


def _comes_back(first: Arrival, traffic: JmtTraffic) -> bool:
    """A task ends at its join, and a fork's tasks are not the job that they came from."""
    pending, seen = list(traffic.arrivals[first]), set()
    while pending:
        arrival = pending.pop()
        if (arrival.node, arrival.forks) == (first.node, first.forks):
            return True
        if arrival not in seen and len(arrival.forks) >= len(first.forks):
            seen.add(arrival)
            pending += traffic.arrivals[arrival]
    return False


def _check_task(node: JmtNode, task: Arrival, impatient: list[str], traffic: JmtTraffic) -> None:
    limited = [
        fork
        for fork, _ in task.forks
        if traffic.design.nodes[fork].most_forked and traffic.joins[fork]
    ]
    name, region = task.job_class, traffic.design.region_of.get(node.name)
    is_dropped = node.size is not None and node.when_full[name] == "drop"
    is_kept_out = region and region.drops[name] and region.units(name)
    if limited and (is_dropped or is_kept_out or name in impatient or node.kind == "sink"):
        feature = (
            "a task that is dropped or lost here, which in JMT keeps its place in the fork "
            f"{limited[0]} for ever"
        )
        raise node.inexpressible(feature, "Make the fork's capacity infinite, or lose no tasks.")
