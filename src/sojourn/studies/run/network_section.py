"""The part of a run's report that draws the network, with its flows and loads."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.model.keys import EXIT, LOST
from sojourn.render.diagram import MOST_NODES, SHADES, Arrow, Box, diagram
from sojourn.render.html import filled
from sojourn.render.page import Block, Table
from sojourn.render.phrases import is_number, percent
from sojourn.render.placement import Point
from sojourn.render.units import Units
from sojourn.statistics.digits import figure
from sojourn.studies.common.bottleneck import LoadRanking, is_short_of_slots
from sojourn.studies.run.record import Result
from sojourn.studies.run.worst_hours import closing

FATES = {
    "on_drop": "were turned away",
    "on_abandon": "gave up",
    "on_timeout": "timed out",
    "on_interrupt": "were interrupted",
}


def network_blocks(run: Result, ranking: LoadRanking) -> Iterator[Block]:
    """The diagram, how to read it, and its flows as a table."""
    nodes = run.nodes()
    if len(nodes) > MOST_NODES:
        yield (
            f"With {len(nodes):,} nodes, the network is too large to draw. "
            f"The limit is {MOST_NODES}."
        )
        return
    totals, unit = _flows(run)
    largest, arrows, rows = max(filter(None, totals.values()), default=1.0), [], []
    for (origin, target, is_diversion), total in totals.items():
        amount = "" if total is None else figure(total, digits=3)
        ending = " lost" if is_diversion or target == LOST else " out"
        is_end = target in (EXIT, LOST) and target not in nodes
        words = (amount + ending).strip() if is_end else amount
        arrows.append(Arrow(origin, target, is_diversion, words, (total or 0.0) / largest))
        rows.append([origin, target, "not served" * is_diversion, amount or "not known"])
    others = {"setup": "setting up", "unavailable": "unavailable"}
    states = [
        "serving",
        *(said for m, said in others.items() if any(run.value(n, m) for n in nodes)),
    ]
    say = run.words.say
    legend = say(
        "The arrows show jobs {}, and a station's colour shows the share of their time on duty in "
        "which its servers were {}.",
        unit,
        listing(states, "or"),
    )
    if any(is_short_of_slots(name, run.estimates) for name in nodes):
        legend += say(
            " Where slots are scarcer than servers, it shows the share of those that is taken."
        )
    if any(arrow.is_diversion for arrow in arrows):
        ways = {flow.way for flow in run.details.flows}
        fates = [fate for way, fate in FATES.items() if way in ways] or ["were not served"]
        legend += say(" Dashed arrows carry jobs that {}.", listing(fates, "or"))
    if run.details.window.arrivals_end and (end := closing(run)):
        legend += say(" A job is on the arrows out only if it left {}.", end)
    if None in totals.values():
        legend += " An arrow has no figure where the counts at its ends don't settle it."
    yield legend
    boxes = [_box(run, name, ranking) for name in nodes]
    about = "The network. Its flows are in the table below."
    picture = diagram(boxes, arrows, _positions(run), about)
    yield filled("network.html", picture=picture, shades=SHADES)
    if pools := [f"{n} ({percent(ranking.loads.get(n, 0))} in use)" for n in run.of_kind("pool")]:
        yield f"Work may also wait for a shared pool, which is not drawn: {listing(pools)}."
    headers = ["From", "To", say("Which jobs"), say("Jobs {}", unit)]
    yield Table("The flows as a table", headers, rows, left=3, folded=True)


def _flows(run: Result) -> tuple[dict[tuple[str, str, bool], float | None], str]:
    """The jobs by origin, target and whether they went unserved, and what they are per."""
    window, flows = run.details.window, run.details.flows
    factor, unit = 1.0, "in an average run"
    if not window.arrivals_end and window.length >= 1e-100:
        largest = max((flow.jobs or 0 for flow in flows), default=0) / window.length
        factor, time = Units(run.time_unit).natural_rate(largest)
        factor, unit = factor / window.length, f"per {time}"
        unit += " (closed hours included)" * window.has_closed_hours
    jobs: defaultdict[tuple[str, str, bool], list[float | None]] = defaultdict(list)
    for flow in flows:
        jobs[flow.origin, flow.target, flow.way != "to"].append(flow.jobs)
    totals = {
        key: None if None in own else factor * sum(filter(None, own)) for key, own in jobs.items()
    }
    return totals, unit


def _positions(run: Result) -> dict[str, Point]:
    found = {}
    for section in ("sources", "stations", "joins"):
        for name, keys in run.stored_model.section(section).items():
            own = keys.get("position") if isinstance(keys, dict) else None
            if isinstance(own, list) and len(own) == 2 and all(map(is_number, own)):
                found[name] = own[0], own[1]
    return found


def _box(run: Result, name: str, ranking: LoadRanking) -> Box:
    caption, kind = run.subjects[name].role, run.subjects[name].kind
    load, servers = ranking.loads.get(name), run.value(name, "servers")
    if load is not None and is_short_of_slots(name, run.estimates):
        caption = f"{percent(load)} of its slots"
    elif load is not None and servers is not None:
        noun = run.words.at(name).say("server" if round(servers, 1) == 1 else "servers")
        count = figure(servers, digits=2)
        is_fixed = math.isclose(servers, round(servers))  # an average would pass for a headcount
        caption = f"{percent(load)} of {count} {noun}" if is_fixed else f"{percent(load)} busy"
    elif kind == "station":
        caption = run.words.at(name).say("unlimited servers" if servers is None else "no servers")
    return Box(name, kind, caption, load, name == ranking.bottleneck and not ranking.is_alone)
