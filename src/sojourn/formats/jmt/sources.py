"""A JMT source as one source, or as one for each class."""

from __future__ import annotations

import math

from sojourn.formats.jmt.design import JmtNode, PhasedArrivals
from sojourn.formats.jmt.distributions import rate_of
from sojourn.formats.jmt.draft import INSTANT, Keys, ModelDraft, are_one, tidy, weighted
from sojourn.formats.jmt.rules import Value, drawn, first_of
from sojourn.formats.jmt.traffic import JmtTraffic


def add_source(
    node: JmtNode, routings: dict[str, Keys], traffic: JmtTraffic, draft: ModelDraft
) -> None:
    """`routings` says where each of its classes goes."""
    names, placed = list(routings), {"position": node.position}
    rates = [rate_of(node.times.get(name)) for name in names]
    blocked = traffic.can_be_blocked(node)
    if not names:
        draft.add("sources", node.name, node.line, {"rate": 0} | placed)
    elif len(names) == 1 and not blocked:
        keys = _stream(node, names[0], node.name, draft)
        draft.add("sources", node.name, node.line, keys | routings[names[0]] | placed)
    elif all(rates) and are_one(list(routings.values())) and not blocked:
        total = math.fsum(rates)  # Poisson streams merge into one
        keys = {
            "rate": tidy(total),
            "class": weighted({c: r / total for c, r in zip(names, rates, strict=True)}),
        }
        draft.add("sources", node.name, node.line, keys | routings[names[0]] | placed)
    else:
        # While one job is blocked, a source in JMT goes on to make the next. So the blocked one
        # needs a place.
        outlet = {"service": 0, "capacity": 1, "when_full": "block"} if blocked else INSTANT
        entry = draft.add("stations", node.name, node.line, outlet | placed)
        for name, routing in routings.items():
            own = draft.free_name(f"{node.name} {name}")
            draft.add(
                "sources", own, node.line, _stream(node, name, own, draft) | {"to": node.name}
            )
            entry.by_class[name] |= routing


def _stream(node: JmtNode, name: str, source: str, draft: ModelDraft) -> Keys:
    if name in node.phased:
        return _phased(node.phased[name], f"phase of {source}", node.line, draft) | {"class": name}
    return {"interarrival": node.times[name], "class": name}


def _phased(arrivals: PhasedArrivals, wish: str, line: int, draft: ModelDraft) -> Keys:
    """A variable holds the phase, from 1, and a control moves it on.

    A variable starts the same in every replication. So where the first phase is left to chance,
    the run starts in a phase 0 that takes no time.
    """
    first = drawn(arrivals.start)
    is_drawn = isinstance(first, str)
    phase = draft.variable(wish, 0 if isinstance(first, str) else first, line)

    def by_phase(values: list[Value], at_first: Value | None = None) -> Value:
        before = {0: at_first} if is_drawn and at_first is not None else {}
        cases = before | dict(enumerate(values, 1))
        return first_of([(f"{phase} == {number}", value) for number, value in cases.items()])

    if arrivals.lengths:
        following = by_phase([drawn(row) for row in arrivals.after_length], first)
        draft.controls.append(
            {"every": by_phase(arrivals.lengths, 0), "assign": {phase: following}}
        )
    elif is_drawn:
        draft.controls.append({"when": f"{phase} == 0", "assign": {phase: first}})
    keys: Keys = {"rate": by_phase([tidy(rate) for rate in arrivals.rates])}
    if arrivals.after_arrival:
        keys["assign"] = {phase: by_phase([drawn(row) for row in arrivals.after_arrival])}
    return keys
