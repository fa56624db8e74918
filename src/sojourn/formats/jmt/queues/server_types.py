"""JMT's server types as named servers, and its policies for picking among them."""

from __future__ import annotations

from itertools import permutations

from sojourn.formats.jmt.design import JmtNode, ServerType
from sojourn.formats.jmt.draft import Keys
from sojourn.formats.jmt.queues.orders import compared_means
from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.rules import by_class, field_of, first_of
from sojourn.formats.jmt.traffic import JmtTraffic

_MOST_TYPES = 20  # that are compared in one expression


def _has_choice(node: JmtNode, traffic: JmtTraffic) -> bool:
    types = traffic.server_types(node)
    return any(sum(name in each.times for each in types) > 1 for name in traffic.visitors(node))


def takes_turns(node: JmtNode, traffic: JmtTraffic) -> bool:
    """Whether the type that a job gets depends on which were used before."""
    return node.policy in ("ALIS", "Fairness") and _has_choice(node, traffic)


def write_server_types(queue: QueueDraft) -> None:
    """Sets `servers` and `pick`."""
    node, keys = queue.node, queue.entry.keys
    if not (types := queue.traffic.server_types(node)):
        return
    _check(queue, types)
    if node.policy == "ALFS":
        types = sorted(types, key=lambda each: len(each.times))
    keys["servers"] = {each.name: _team(each, queue) for each in types}
    if not _has_choice(node, queue.traffic):
        return
    if takes_turns(node, queue.traffic):
        _take_turns(queue, types)
    elif node.policy == "FSF":
        _fastest_first(queue, types)
    elif node.policy == "RAIS":
        keys["pick"] = "random"


def _check(queue: QueueDraft, types: list[ServerType]) -> None:
    node = queue.node
    for each in (each for each in types if not each.times):
        raise node.refusal(f"{each.name} is compatible with no class. Remove it in JMT.")
    if len(types) > _MOST_TYPES:
        raise node.inexpressible(f"more than {_MOST_TYPES} types of server")
    for done, waiting in permutations(queue.visitors, 2):
        own = [each for each in types if done in each.times]
        spare = sum(each.size for each in own if waiting not in each.times)
        if spare > 1 and any(waiting in each.times for each in own):
            feature = (
                f"JMT's leaving a server idle while {waiting} waits for it, which happens when it "
                f"ends a job of {done} and two servers that can't take {waiting} are free"
            )
            cure = "Make all classes compatible in JMT, convert the file, and set their classes."
            raise node.inexpressible(feature, cure)


def _team(servers: ServerType, queue: QueueDraft) -> Keys:
    times = {name: servers.times[name] or 0 for name in queue.visitors if name in servers.times}
    is_usual = all(time == queue.node.times[name] for name, time in times.items())
    team = {
        "count": servers.size,
        "classes": None if list(times) == queue.visitors else list(times or servers.times),
        "service": None if is_usual else by_class(times),
    }
    return {key: value for key, value in team.items() if value is not None}


def _number(queue: QueueDraft, types: list[ServerType]) -> None:
    for number, each in enumerate(types, 1):
        queue.entry.keys["servers"][each.name]["attributes"] = {"type": number}


def _fastest_first(queue: QueueDraft, types: list[ServerType]) -> None:
    _number(queue, types)
    ranks = {}
    for name in queue.visitors:
        able = {each.name: each.times[name] or 0 for each in types if name in each.times}
        means = compared_means(able, queue.node)
        order = sorted(means, key=means.__getitem__)
        ranks[name] = first_of(
            [
                (f"server.type == {number}", order.index(each.name))
                for number, each in enumerate(types, 1)
                if each.name in able
            ]
        )
    queue.entry.keys["pick"] = f"least({by_class(ranks)})"


def _take_turns(queue: QueueDraft, types: list[ServerType]) -> None:
    """A type goes to the back when it is used (Fairness), or when its last server is (ALIS).

    No key sets a variable as a job starts. So the front picks the type of a job that finds a server
    free, and a departure sees to the job that has waited for one.
    """
    node, draft, visitors = queue.node, queue.draft, queue.visitors
    # The front must know that a job which finds a server free does start there.
    are_alike = all(name in each.times for each in types for name in visitors)
    is_too_small = node.size is not None and node.size < node.servers
    if is_too_small or (not are_alike and (node.initial or queue.traffic.can_fill(node))):
        feature = (
            f"the policy {node.policy} where a job that has a free server may be turned away, or "
            "may start the run here among servers of different skills"
        )
        raise node.inexpressible(feature, "Choose another policy in JMT.")
    _number(queue, types)
    numbers = range(1, len(types) + 1)
    free = {
        n: draft.variable(f"free {n} at {node.name}", types[n - 1].size, node.line) for n in numbers
    }
    turn = {n: draft.variable(f"turn {n} at {node.name}", n, node.line) for n in numbers}
    last = f"max({', '.join(turn.values())}) + 1"
    for name in visitors:
        able = [n for n in numbers if name in types[n - 1].times]
        cases: list[tuple[str, float | str]] = []
        for n in able:
            leads = (f"(not {free[m]} or {turn[n]} < {turn[m]})" for m in able if m > n)
            cases.append((" and ".join([free[n], *leads]), n))
        assign = queue.front.by_class[name]["assign"] = {"job.type": first_of([*cases, ("", 0)])}
        for n in able:
            is_used_up = f" and not {free[n]}" if node.policy == "ALIS" else ""
            assign[free[n]] = f"{free[n]} - (job.type == {n})"
            assign[turn[n]] = f"{last} if job.type == {n}{is_used_up} else {turn[n]}"
    assign = queue.entry.keys["assign"] = {}
    for n, each in zip(numbers, types, strict=True):
        wanting = [field_of(node.name, "waiting", name) for name in visitors if name in each.times]
        if len(wanting) == len(visitors):
            wanting = [field_of(node.name, "waiting")]
        if waiting := " + ".join(wanting):
            assign[free[n]] = f"{free[n]} + (server.type == {n} and {waiting} == 0)"
            assign[turn[n]] = f"{last} if server.type == {n} and {waiting} > 0 else {turn[n]}"
    queue.entry.keys["pick"] = "least(server.type != job.type)"
