"""Refuses a steady-state question that has no answer, and says where a run that ends is overloaded."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from sojourn.engine.randomness import Randomness
from sojourn.errors import NoAnswerError, listing, plain
from sojourn.model.flow import State
from sojourn.model.plan import Parts, StationPlan
from sojourn.model.reader import Input
from sojourn.model.validated import Plan
from sojourn.results.intervals import Estimate
from sojourn.theory.load import Load, loads
from sojourn.theory.opening import Opening, is_day, opening_loads
from sojourn.theory.stays import overloaded

QUICK_DRAWS = 6  # of once, for a note that every run and every point of a sweep pays for


def require_stable(plan: Plan, parts: Parts | None = None, context: str = "") -> list[Load]:
    found = loads(plan, parts)
    for load in (load for load in found if load.verdict == "overloaded"):
        raise NoAnswerError(context + overloaded(load.carried.low, load.carried.is_exact), load.path)
    for given in _endless_waits(plan, parts or plan.parts):
        raise NoAnswerError(
            f"{context}its variance is infinite, and so is the mean wait behind it. Bound it with truncate, or "
            "give the run an until.",
            given.path,
        )
    return found


def require_stable_draws(plan: Plan, seed: int | str, indices: range) -> None:
    """With `once`, each replication is a model of its own, and one that is overloaded spoils the mean."""
    randomness = Randomness(seed)
    for index in indices if plan.varying else ():
        parts, draws = plan.realize(partial(randomness.dice, replication=index), index)
        values = listing(f"{draw.written} is {plain(draw.value, 3)}" for draw in draws)
        require_stable(plan, parts, f"when {values}, ")


def _endless_waits(plan: Plan, parts: Parts) -> Iterator[Input]:
    return (given for given in stopping_queues(plan, parts) if given.distribution.tail_index <= 2)


def stopping_queues(plan: Plan, parts: Parts) -> Iterator[Input]:
    """The inputs of which one long value alone makes an open queue build up."""
    batches = {source.name: source.batch for source in parts.sources if source.is_endless}
    for state in plan.flow.reachable if batches else ():
        for target in (move.target for move in plan.flow.moves[state] if move.target and batches.get(state.node)):
            if _has_open_queue(parts, target) and (batch := batches[state.node]):
                yield batch
        station = parts.nodes[state.node]
        if isinstance(station, StationPlan) and state in plan.flow.leaving and _has_open_queue(parts, state):
            stops = [station.unavailable, station.breakdown.repair if station.breakdown else None]
            teams = () if station.discipline.interrupts else station.teams
            services = [team.service or station.visit(state.role).service for team in teams]
            yield from (each for each in (*stops, *services) if isinstance(each, Input) and station.most_servers == 1)


def _has_open_queue(parts: Parts, state: State) -> bool:
    station, visit = parts.nodes[state.node], parts.nodes[state.node].visit(state.role)
    is_limited = visit.patience or visit.balk or visit.capacity < math.inf
    return isinstance(station, StationPlan) and station.most_servers < math.inf and not is_limited


def load_remarks(plan: Plan, estimates: Mapping[str, Estimate]) -> list[str]:
    """The notes on overload for any run."""
    notes = [] if plan.flow.empties else list(_long_run_remarks(plan))
    if is_day(plan):
        opening = opening_loads(plan, QUICK_DRAWS)
        for load in (load for load in opening.loads if not is_called_overloaded(load.name, notes)):
            notes += _day_remark(plan, opening, load, estimates)
    return notes


def growing_queues(plan: Plan) -> list[str]:
    """The notes on stations and pools that fall further behind for as long as jobs come."""
    opening = opening_loads(plan, QUICK_DRAWS)
    behind = [load for load in opening.loads if opening.when and load.verdict == "overloaded" and load.carried.low > 1]
    return list(_long_run_overloads(plan)) or [_falls_behind(load.name, str(load.carried), opening) for load in behind]


def is_called_overloaded(name: str, notes: Iterable[str]) -> bool:
    """Notes are what every result keeps, so pages go by them."""
    return any(note.startswith(f"{name} is overloaded") for note in notes)


def _falls_behind(name: str, load: str, opening: Opening) -> str:
    return (
        f"{name} is overloaded (load {load} {opening.when}): it gets more work than it can do in that time, so a "
        "backlog builds up."
    )


def _sheds(name: str, load: str, opening: Opening) -> str:
    return (
        f"{name} is overloaded (offered load {load} {opening.when}): it can't serve all the jobs that come in that "
        "time."
    )


def _day_remark(plan: Plan, opening: Opening, load: Load, estimates: Mapping[str, Estimate]) -> Iterator[str]:
    if load.verdict == "overloaded":
        is_behind = load.carried.low > 1
        yield (_falls_behind if is_behind else _sheds)(
            load.name, str(load.carried if is_behind else load.offered), opening
        )
        return
    # Where the model leaves the load open, the work that the run did settles it. A batch takes as long half full, and
    # a blocked source has no rate of its own.
    station, busy = plan.parts.nodes.get(load.name), estimates.get(f"{load.name}.busy_time")
    is_held_back = any(source.name in plan.flow.blockable for source in plan.parts.sources)
    is_open = max(load.carried.high, load.offered.high) > 1 and not (load.offered.is_exact and load.offered.low <= 1)
    is_open, capacity = is_open or opening.draws > 0, opening.capacity[load.name]
    if busy is None or not busy.value or not is_open or not capacity or is_held_back or getattr(station, "batch", None):
        return
    least = busy.low if plan.is_random else busy.value
    served = 1 - _share_lost(station, estimates) if isinstance(station, StationPlan) else 1.0
    if least and served > 0 and least / served > capacity:
        words = _falls_behind if least > capacity else _sheds
        yield words(load.name, plain(busy.value / capacity / (1.0 if least > capacity else served), 3), opening)


def _share_lost(station: StationPlan, estimates: Mapping[str, Estimate]) -> float:
    """Only where lost jobs would have taken as long as the others, and don't come back."""
    visits = station.visits.values()
    if (
        any(visit.on_drop or visit.on_abandon for visit in visits)
        or len({getattr(visit.service, "path", None) for visit in visits}) > 1
    ):
        return 0.0
    shares = (estimates.get(f"{station.name}.{way}_fraction") for way in ("drop", "balk", "abandon"))
    return sum(share.value or 0.0 for share in shares if share is not None)


def _long_run_overloads(plan: Plan) -> Iterator[str]:
    for load in () if plan.flow.empties else loads(plan):
        if load.verdict == "overloaded":
            how_much = f" (load {load.carried})" if load.carried.low < math.inf else ""
            yield f"{load.name} is overloaded{how_much}: the longer the run, the longer its queue and waits."


def _long_run_remarks(plan: Plan) -> Iterator[str]:
    """For a model that never empties."""
    yield from _long_run_overloads(plan)
    if names := dict.fromkeys(".".join(map(str, given.path[1:])) for given in _endless_waits(plan, plan.parts)):
        yield (
            f"The variance of {listing(names, most=4)} is infinite, so the mean wait has no steady state: "
            "the longer the run, the longer it is. The figures hold only for a run of this length."
        )
