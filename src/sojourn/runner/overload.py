"""Notes on the stations and pools that get more work than they can do in a run that ends."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from sojourn.errors import dotted, listing
from sojourn.model.planning.plan import JoinPlan, StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.traits import Trait
from sojourn.notes import Note
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.metrics import fraction_of
from sojourn.statistics.measuring.subjects import LOSSES, LOSSES_AT_A_NODE
from sojourn.theory.loads.long_run import Load, loads
from sojourn.theory.loads.long_tails import endless_waits
from sojourn.theory.loads.one_day import LoadSummary, day_loads, is_day, opening_loads
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.reach import beyond_loads
from sojourn.theory.loads.short_days import NEGLIGIBLE

QUICK_DRAWS = 6  # of once, for a note that every run and every point of a sweep pays for
NOTICEABLE = 0.05  # of a station's jobs

Estimates = Mapping[str, Estimate]


def load_notes(plan: Plan, estimates: Estimates) -> list[Note]:
    """What the model's loads, and the run's own figures, say about keeping up with the work.

    A note of the kind "overloaded" or "sheds_load" has its station or pool as its subject.
    """
    notes = list(_long_run_notes(plan, estimates))
    if is_day(plan):
        opening = opening_loads(plan, QUICK_DRAWS)
        passed_over = {note.subject for note in notes if note.is_overload}
        passed_over |= beyond_loads(plan.flow)
        for load in opening.loads:
            if (
                load.name not in passed_over
                and _share_held_up(plan, load.name, estimates) > NOTICEABLE
            ):
                notes += _day_notes(plan, opening, load, estimates)
    return notes if plan.flow.empties else [*notes, *_variance_notes(plan)]


def _falls_behind(name: str, load: Range, opening: LoadSummary) -> Note:
    text = (
        f"{name} is overloaded (load {load} {opening.when}): it gets more work than it can do in "
        "that time, so a backlog builds up."
    )
    return Note(text, "overloaded", name)


def _sheds(plan: Plan, name: str, load: Range, opening: LoadSummary) -> Note:
    text = (
        f"{name} is overloaded (offered load {load} {opening.when}): it can't serve all the "
        f"{plan.network.words.job.many} that come in that time."
    )
    return Note(text, "sheds_load", name)


def _value(estimates: Estimates, name: str, metric: str) -> float:
    return estimates.get(Address(name, metric), Estimate(None)).value or 0.0


def _share_held_up(plan: Plan, name: str, estimates: Estimates) -> float:
    """The share of a station's jobs that found no server free. For a pool, its worst station's."""
    station = plan.parts.nodes.get(name)
    if not isinstance(station, StationPlan):
        visits = ((state.node, plan.flow.visit(state)) for state in plan.flow.reachable)
        users = {node for node, visit in visits if name in visit.pools}
        stations = plan.parts.stations
        users |= {own.name for own in stations if any(name in s.pools for s in own.breakdowns)}
        return max((_share_held_up(plan, node, estimates) for node in users), default=0.0)
    # These jobs start at once and slow the others down, or wait at the station before.
    shares_servers = station.discipline.interrupts or station.preempt
    if shares_servers and _value(estimates, name, "jobs_max") > station.most_servers:
        return 1.0
    if station.blocks and any(_value(estimates, node, "blocked") for node in plan.flow.blockable):
        return 1.0
    refused = _share_unserved(estimates, name, Trait.DROPS | Trait.BALKS)
    return _value(estimates, name, "waited_fraction") + refused


def _share_unserved(estimates: Estimates, name: str, causes: Trait) -> float:
    ways = (way for way in LOSSES_AT_A_NODE if LOSSES[way] in causes)
    return sum(_value(estimates, name, fraction_of(way)) for way in ways)


def _day_notes(
    plan: Plan, opening: LoadSummary, load: Load, estimates: Estimates
) -> Iterator[Note]:
    name = load.name
    if load.verdict == "overloaded":
        is_behind = load.carried.low > 1
        if is_behind:
            yield _falls_behind(name, load.carried, opening)
        else:
            yield _sheds(plan, name, load.offered, opening)
        return
    # Where the model leaves the load open, the work that the run did settles it. A batch takes as
    # long half full, and a blocked source has no rate of its own.
    station, busy = plan.parts.nodes.get(name), estimates.get(Address(name, "busy_time"))
    is_held_back = any(source.name in plan.flow.blockable for source in plan.parts.sources)
    is_open = max(load.carried.high, load.offered.high) > 1 and not (
        load.offered.is_exact and load.offered.low <= 1
    )
    is_open = is_open or opening.draws > 0
    during, at_most = opening.capacity[name]
    if (
        busy is None
        or not busy.value
        or not is_open
        or not during
        or is_held_back
        or getattr(station, "batch", None)
        or getattr(station, "slots", None)
    ):
        return
    least = (busy.low if plan.is_random else busy.value) or 0.0
    served = 1 - _share_lost(station, estimates) if isinstance(station, StationPlan) else 1.0
    # Long tails make `at_most` far too much. Then the backlog must be half of what a steady flow of
    # this work leaves.
    backlog = (least / during - 1) * opening.length / 2
    is_as_foreseen = (
        _value(estimates, name, "wait") > backlog / 2 > 0
        and _share_held_up(plan, name, estimates) > 0.5
    )
    if least > at_most or is_as_foreseen:
        yield _falls_behind(name, Range(busy.value / at_most, busy.value / during), opening)
    elif served > 0 and (
        least / served > at_most or (least / served > during >= least * (1 - NEGLIGIBLE))
    ):
        yield _sheds(
            plan, name, Range(busy.value / served / at_most, busy.value / served / during), opening
        )


def _share_lost(station: StationPlan, estimates: Estimates) -> float:
    """Only where lost jobs would have taken as long as the others, and don't come back."""
    visits = station.visits.values()
    if (
        any(len(visit.routings) > 1 or visit.timeout is not None for visit in visits)
        or len({getattr(visit.service, "path", None) for visit in visits}) > 1
    ):
        return 0.0
    return _share_unserved(estimates, station.name, Trait.LOSES)


def _long_run_notes(plan: Plan, estimates: Estimates) -> Iterator[Note]:
    for load in () if plan.flow.empties else loads(plan):
        if load.verdict != "overloaded":
            continue
        name, how_much = load.name, f" (load {load.carried})" if load.carried.low < math.inf else ""
        if isinstance(plan.parts.nodes.get(name), JoinPlan):
            text = "the longer the run, the more of them wait, and the longer."
            yield Note(f"Nothing holds the parts at {name} in step: {text}", "overloaded", name)
        elif not how_much or (
            _share_held_up(plan, name, estimates) > NOTICEABLE and not _is_spared(plan, load)
        ):
            text = "the longer the run, the longer its queue and waits."
            yield Note(f"{name} is overloaded{how_much}: {text}", "overloaded", name)
        else:
            text = f"{name} can't keep up in the long run{how_much}."
            yield Note(f"{text} This run ends before that shows.", "warning", name)


def _is_spared(plan: Plan, load: Load) -> bool:
    """Whether only breakdowns overload it, and the run ends before they have taken their share."""
    if (
        not getattr(plan.parts.nodes.get(load.name), "breakdowns", None)
        or plan.horizon.end == math.inf
    ):
        return False
    found = day_loads(plan, plan.parts)
    return any(
        own.name == load.name and own.carried.low < min(load.carried.low, 1) for own in found
    )


def _variance_notes(plan: Plan) -> Iterator[Note]:
    """For a model that never empties."""
    if names := dict.fromkeys(dotted(given.path[1:]) for given in endless_waits(plan, plan.parts)):
        yield Note(
            f"The variance of {listing(names, most=4)} is infinite, so the mean wait has no steady "
            "state: the longer the run, the longer it is. The figures hold only for a run of this "
            "length."
        )
