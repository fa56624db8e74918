"""Refuses a steady-state question that has no answer, and says where a run that ends is overloaded."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from sojourn.engine.randomness import Randomness
from sojourn.errors import NoAnswerError, OverloadedError, listing, plain
from sojourn.model.planning.flow import State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.statistics.intervals import Estimate
from sojourn.theory.exact.stays import overloaded
from sojourn.theory.loads.long_run import Load, loads
from sojourn.theory.loads.one_day import Opening, day_loads, is_day, opening_loads
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.short_days import NEGLIGIBLE

QUICK_DRAWS = 6  # of once, for a note that every run and every point of a sweep pays for
NOTICEABLE = 0.05  # of a station's jobs


def require_stable(plan: Plan, parts: Parts | None = None, context: str = "") -> list[Load]:
    found = loads(plan, parts)
    for load in (load for load in found if load.verdict == "overloaded"):
        raise OverloadedError(
            context + overloaded(load.carried.low, load.carried.is_exact), load.path
        )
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
        for target in (
            move.target
            for move in plan.flow.moves[state]
            if move.target and batches.get(state.node)
        ):
            if _has_open_queue(parts, target) and (batch := batches[state.node]):
                yield batch
        station = parts.nodes[state.node]
        if (
            isinstance(station, StationPlan)
            and state in plan.flow.leaving
            and _has_open_queue(parts, state)
        ):
            stops = [station.unavailable, station.breakdown.repair if station.breakdown else None]
            teams = () if station.discipline.interrupts else station.teams
            services = [team.service or station.visit(state.role).service for team in teams]
            yield from (
                each
                for each in (*stops, *services)
                if isinstance(each, Input) and station.most_servers == 1
            )


def _has_open_queue(parts: Parts, state: State) -> bool:
    station, visit = parts.nodes[state.node], parts.nodes[state.node].visit(state.role)
    is_limited = visit.patience or visit.balk or visit.capacity < math.inf
    return isinstance(station, StationPlan) and station.most_servers < math.inf and not is_limited


def load_remarks(plan: Plan, estimates: Mapping[str, Estimate]) -> list[str]:
    """The notes on overload for any run."""
    notes = [remark.text for remark in _remarks(plan, estimates)]
    return notes if plan.flow.empties else [*notes, *_variance_remarks(plan)]


def growing_queues(plan: Plan, estimates: Mapping[str, Estimate]) -> list[str]:
    """The notes on stations and pools that fall further behind for as long as jobs come."""
    return [remark.text for remark in _remarks(plan, estimates) if remark.is_growing]


class _Remark(NamedTuple):
    text: str
    is_growing: bool


def _remarks(plan: Plan, estimates: Mapping[str, Estimate]) -> list[_Remark]:
    remarks = list(_long_run_remarks(plan, estimates))
    if is_day(plan):
        opening, said = opening_loads(plan, QUICK_DRAWS), [remark.text for remark in remarks]
        for load in opening.loads:
            if (
                not is_called_overloaded(load.name, said)
                and _share_held_up(plan, load.name, estimates) > NOTICEABLE
            ):
                remarks += _day_remark(plan, opening, load, estimates)
    return remarks


def is_called_overloaded(name: str, notes: Iterable[str]) -> bool:
    """Notes are what every result keeps, so pages go by them."""
    return any(note.startswith(f"{name} is overloaded") for note in notes)


def _falls_behind(name: str, load: Range, opening: Opening) -> _Remark:
    text = (
        f"{name} is overloaded (load {load} {opening.when}): it gets more work than it can do in that time, so a "
        "backlog builds up."
    )
    return _Remark(text, True)


def _sheds(name: str, load: Range, opening: Opening) -> _Remark:
    text = (
        f"{name} is overloaded (offered load {load} {opening.when}): it can't serve all the jobs that come in that "
        "time."
    )
    return _Remark(text, False)


def _value(estimates: Mapping[str, Estimate], name: str, metric: str) -> float:
    return estimates.get(f"{name}.{metric}", Estimate(None)).value or 0.0


def _share_held_up(plan: Plan, name: str, estimates: Mapping[str, Estimate]) -> float:
    """Of the jobs that a run brought to a station, or to a pool's busiest one: those that found no server free."""
    station = plan.parts.nodes.get(name)
    if not isinstance(station, StationPlan):
        visits = ((state.node, plan.flow.visit(state)) for state in plan.flow.reachable)
        users = {node for node, visit in visits if name in dict(visit.uses + visit.acquire)}
        return max((_share_held_up(plan, node, estimates) for node in users), default=0.0)
    # These jobs start at once and slow the others down, or wait at the station before.
    shares_servers = (
        station.discipline.interrupts or station.discipline.rule == "ps" or station.preempt
    )
    if shares_servers and _value(estimates, name, "jobs_max") > station.most_servers:
        return 1.0
    if station.blocks and any(_value(estimates, node, "blocked") for node in plan.flow.blockable):
        return 1.0
    return sum(_value(estimates, name, f"{way}_fraction") for way in ("waited", "drop", "balk"))


def _day_remark(
    plan: Plan, opening: Opening, load: Load, estimates: Mapping[str, Estimate]
) -> Iterator[_Remark]:
    name = load.name
    if load.verdict == "overloaded":
        is_behind = load.carried.low > 1
        yield (
            _falls_behind(name, load.carried, opening)
            if is_behind
            else _sheds(name, load.offered, opening)
        )
        return
    # Where the model leaves the load open, the work that the run did settles it. A batch takes as long half full, and
    # a blocked source has no rate of its own.
    station, busy = plan.parts.nodes.get(name), estimates.get(f"{name}.busy_time")
    is_held_back = any(source.name in plan.flow.blockable for source in plan.parts.sources)
    is_open = max(load.carried.high, load.offered.high) > 1 and not (
        load.offered.is_exact and load.offered.low <= 1
    )
    is_open, (during, at_most) = is_open or opening.draws > 0, opening.capacity[name]
    if (
        busy is None
        or not busy.value
        or not is_open
        or not during
        or is_held_back
        or getattr(station, "batch", None)
    ):
        return
    least = (busy.low if plan.is_random else busy.value) or 0.0
    served = 1 - _share_lost(station, estimates) if isinstance(station, StationPlan) else 1.0
    # Long tails make `at_most` far too much. Then the backlog must be half of what a steady flow of this work leaves.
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
            name, Range(busy.value / served / at_most, busy.value / served / during), opening
        )


def _share_lost(station: StationPlan, estimates: Mapping[str, Estimate]) -> float:
    """Only where lost jobs would have taken as long as the others, and don't come back."""
    visits = station.visits.values()
    if (
        any(visit.on_drop or visit.on_abandon for visit in visits)
        or len({getattr(visit.service, "path", None) for visit in visits}) > 1
    ):
        return 0.0
    shares = (
        estimates.get(f"{station.name}.{way}_fraction") for way in ("drop", "balk", "abandon")
    )
    return sum(share.value or 0.0 for share in shares if share is not None)


def _long_run_remarks(plan: Plan, estimates: Mapping[str, Estimate]) -> Iterator[_Remark]:
    for load in () if plan.flow.empties else loads(plan):
        if load.verdict != "overloaded":
            continue
        name, how_much = load.name, f" (load {load.carried})" if load.carried.low < math.inf else ""
        if not how_much or (
            _share_held_up(plan, name, estimates) > NOTICEABLE and not _is_spared(plan, load)
        ):
            yield _Remark(
                f"{name} is overloaded{how_much}: the longer the run, the longer its queue and waits.",
                True,
            )
        else:
            yield _Remark(
                f"{name} can't keep up in the long run{how_much}. This run ends before that shows.",
                False,
            )


def _is_spared(plan: Plan, load: Load) -> bool:
    """Whether it takes breakdowns to overload it, and the run ends before they have taken their share."""
    if (
        not getattr(plan.parts.nodes.get(load.name), "breakdown", None)
        or plan.horizon.end == math.inf
    ):
        return False
    found = day_loads(plan, plan.parts)
    return any(
        own.name == load.name and own.carried.low < min(load.carried.low, 1) for own in found
    )


def _variance_remarks(plan: Plan) -> Iterator[str]:
    """For a model that never empties."""
    if names := dict.fromkeys(
        ".".join(map(str, given.path[1:])) for given in _endless_waits(plan, plan.parts)
    ):
        yield (
            f"The variance of {listing(names, most=4)} is infinite, so the mean wait has no steady state: "
            "the longer the run, the longer it is. The figures hold only for a run of this length."
        )
