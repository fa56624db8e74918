"""What `check` says: the model in words, then its loads and bottleneck, from theory."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from sojourn.errors import listing
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.render.page import BriefBlock, Listing, Page, Table
from sojourn.studies.common.description import description
from sojourn.theory.loads.assembly import fed_by_itself
from sojourn.theory.loads.long_run import Load
from sojourn.theory.loads.one_day import LoadSummary, opening_loads
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.reach import beyond_loads
from sojourn.theory.rules.speeds import fixed_speed, follows_own_jobs, working_servers


def _cell(load: Range) -> str:
    return str(load) if load.is_known else "–"


def _verdict(load: Load) -> str:
    """Stable goes without saying, unless it is offered more than it can do."""
    sheds = load.verdict == "stable" and load.offered.low >= 1
    return load.verdict if load.verdict == "overloaded" or sheds else ""


def _bottleneck(known: list[Load]) -> str:
    """It is named only where the bounds settle it."""
    known = [replace(load, carried=load.joint or load.carried) for load in known]
    surest = max(known, key=lambda load: load.carried)
    most = surest.carried
    equals = [own for own in known if own.carried.is_exact and str(own.carried) == str(most)]
    equals = equals or [surest]
    rivals = [
        own for own in known if own not in equals and own.carried.high > most.low * (1 + 1e-9)
    ]
    if not rivals:
        words = "at load" if most.is_exact and most.low < math.inf else "whose load is"
        return f"Bottleneck: {listing(load.name for load in equals)}, {words} {most}."
    suspects = sorted([*equals, *rivals], key=lambda load: (-load.offered.low, -load.carried.high))
    names = listing((load.name for load in suspects), "or", most=4)
    return f"Bottleneck: {names}. A run will tell."


def _loads(opening: LoadSummary, plan: Plan) -> Iterator[BriefBlock]:
    words = plan.network.words
    found = [load for load in opening.loads if load.kind != "assembly"]
    has_losses = any(own.offered.is_known and str(own.offered) != str(own.carried) for own in found)
    rows = [
        [load.name, _cell(load.carried), _cell(load.offered) * has_losses, _verdict(load)]
        for load in found
    ]
    yield Table("", ["", f"load {opening.when}".strip(), "offered", ""], rows)
    meaning = "A load is the work that comes, divided by the most that can be done."
    if has_losses:
        meaning += words.say(
            " It counts the jobs that are served. Offered is what it would be if all were."
        )
    yield meaning
    if any(plan.parts.timetables()):
        yield (
            "These loads are averages over the timetable, so the busiest times can fall behind "
            "even where they are below 1. A run with --every or --report shows those times."
        )
    if any(not time.is_exact for time in opening.capacity.values()):
        yield "Where work comes or is done well after arrivals end, its load is given as a range."
    if opening.draws:
        yield f"With once, each replication has its own loads. These span {opening.draws} draws."


def _may_slow_down(plan: Plan, load: Load) -> bool:
    """Whether it has no load to show, and yet its own jobs may overwhelm it."""
    station = plan.parts.nodes.get(load.name)
    if not isinstance(station, StationPlan) or load.verdict != "unknown":
        return False
    is_unlimited = working_servers(station) == math.inf
    return is_unlimited and follows_own_jobs(station) and fixed_speed(station) is None


class CheckPage(Page):
    """It has only a brief view: `check` writes no JSON, and so no report."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def brief(self) -> Iterator[BriefBlock]:
        plan, words = self.plan, self.plan.network.words
        yield Listing("The model", "\n".join(description(plan)))
        opening, unknown = opening_loads(plan), beyond_loads(plan.flow)
        limited = {
            each.name
            for each in plan.parts.stations
            if working_servers(each) < math.inf or each.slots or each.name in unknown
        }
        suspects = [
            load
            for load in opening.loads
            if load.carried.high
            and load.kind != "assembly"
            and (load.carried.is_known or load.kind == "pool" or load.name in limited)
        ]
        if any(load.carried.is_known or load.offered.is_known for load in suspects):
            yield from _loads(opening, plan)
        if any(load.carried.is_known for load in suspects):
            yield _bottleneck(suspects)
        for load in opening.loads:
            yield from map(words.at(load.name).retell, load.remarks)
        names = [name for name in (*plan.network.stations, *plan.parts.pools) if name in unknown]
        if names and plan.parts.acting_rules:
            yield f"Rules bear on the load at {listing(names)}, so only a run can tell it."
        elif names and (loops := fed_by_itself(plan.flow)):
            cause = words.say("Jobs can come back to {} to be assembled", listing(loops))
            yield f"{cause}, so only a run can tell the load at {listing(names)}."
        if slowing := [load.name for load in opening.loads if _may_slow_down(plan, load)]:
            cause = words.say("The speed at {} may fall as jobs come", listing(slowing))
            yield words.say("{}, so unlimited servers may not keep up. A run will tell.", cause)
        overloaded = listing(load.name for load in opening.loads if load.verdict == "overloaded")
        if overloaded and plan.is_steady_state:
            yield f"The model is valid, but with {overloaded} overloaded it has no steady state."
        else:
            yield "The model is valid."
