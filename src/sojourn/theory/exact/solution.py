"""A model's steady-state figures, where theory gives them exactly."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from sojourn.errors import InputError, NoAnswerError
from sojourn.model.planning.graphs import cycles
from sojourn.model.planning.station_parts import may_be_zero
from sojourn.model.planning.validation import Plan
from sojourn.statistics.measuring.address import Address
from sojourn.theory.exact import load_dependent, machine_repair
from sojourn.theory.exact.assumptions import Effort, NoExactMethodError, check_assumptions, refusal
from sojourn.theory.exact.cold_starts import solve_with_setups
from sojourn.theory.exact.figures import FigureBuilder, Part
from sojourn.theory.exact.product_form import name_alone, obstacle, solve_closed, solve_open
from sojourn.theory.exact.single_station import solve_single
from sojourn.theory.exact.stays import UNKNOWN, Queue, Stays
from sojourn.theory.exact.streams import Streams
from sojourn.theory.loads.long_run import loads
from sojourn.theory.rules.foresight import Foresight
from sojourn.vocabulary import Sentence

PERCENTS = (50.0, 90.0, 95.0, 99.0)


@dataclass(frozen=True)
class Exact:
    """The figures, and the names of the methods that gave them."""

    methods: tuple[str, ...]
    values: dict[Address, float]
    # Of each subject: source, station, class, copy, pool, system, or entry for system[class].
    kinds: dict[str, str]


def exact_values(plan: Plan, cheap: bool = False) -> Exact:
    """Every figure that theory gives exactly.

    Raises NoAnswerError where there is no steady state, and NoExactMethodError where no method
    applies.

    With `cheap`, it gives up on anything that would take over about 50 ms, and every failure is a
    NoExactMethodError.
    """
    with plan.network.locating():
        if not cheap:
            for load in (load for load in loads(plan) if load.verdict == "overloaded"):
                raise load.refusal()
        try:
            return _solve(plan, Effort(cheap))
        except NoAnswerError as error:
            raise (NoExactMethodError(error.cause, error.path) if cheap else error) from None


def _solve(plan: Plan, effort: Effort) -> Exact:
    copies = sum(station.copies or 0 for station in plan.parts.stations)
    effort.spend(
        2.5e-4 * len(plan.flow.reachable) + 2e-5 * copies, "so large a network", "stations"
    )
    if machine_repair.is_machine_repair(plan):
        return _gathered([machine_repair.METHOD], machine_repair.machine_figures(plan))
    check_assumptions(plan)
    streams = Streams(plan.flow, effort)
    methods, stays = _stays(streams, effort)
    percents = sorted({*PERCENTS, *(plan.network.run.percentiles or ())})
    return _gathered(methods, FigureBuilder(streams, stays, percents, effort).parts())


def _gathered(methods: list[str], parts: Iterable[Part]) -> Exact:
    exact = Exact(tuple(dict.fromkeys(methods)) or ("Poisson arrivals",), {}, {})
    for name, kind, figures in parts:
        if name in exact.kinds:
            raise InputError(
                f"two things in the model would both be reported as '{name}'. Rename one."
            )
        for key, value in figures.items():
            if not math.isnan(value):
                address = Address(name, key) if isinstance(key, str) else Address(name, *key)
                exact.values[address] = float(value)
        exact.kinds[name] = kind
    return exact


def _stays(streams: Streams, effort: Effort) -> tuple[list[str], Stays]:
    """What leaves a product-form network is Poisson, so a last station is solved on its own."""
    methods: list[str] = []
    stays: Stays = {}
    shared: list[Queue] = []
    queues = [queue for queue in streams.queues.values() if queue.streams]
    senders = {
        q.station.name for q in queues if any(streams.shares[stream.state] for stream in q.streams)
    }
    relayed = {
        to.node for q in queues for stream in q.streams for to in streams.shares[stream.state]
    }
    problems = {queue.station.name: obstacle(queue) for queue in queues}
    for problem in filter(None, (problem for name, problem in problems.items() if name in senders)):
        raise problem
    for queue in queues:
        name = queue.station.name
        if any(stream.chain is not None for stream in queue.streams):
            shared.append(queue)
        elif problems[name]:
            method, found = _solve_last(queue, streams, effort)
            methods.append(method)
            stays |= found
        else:
            is_linked = name in senders or name in relayed
            methods.append("open product-form network" if is_linked else name_alone(queue))
            stays |= solve_open(queue, effort)
    for group in _meeting(shared):
        chains = dict.fromkeys(stream.chain for queue in group for stream in queue.streams)
        sizes = {chain: streams.chains[chain].jobs.total() for chain in chains if chain is not None}
        methods.append(
            f"{'mixed' if None in chains else 'closed'} product-form network (convolution)"
        )
        stays |= solve_closed(group, sizes, effort)
    for queue in (queue for queue in queues if _lets_returners_ahead(streams, queue)):
        # The number present is as under fifo, unless it matters which kind of job keeps the server.
        if queue.streams[1:]:
            feature = Sentence(
                "{} for several classes or steps, where a job can come straight back", queue.rule
            )
            raise refusal(feature, *queue.station.path, "discipline")
        stays[queue.streams[0].state] = replace(stays[queue.streams[0].state], waited=UNKNOWN)
    return methods, stays


def _solve_last(queue: Queue, streams: Streams, effort: Effort) -> tuple[str, Stays]:
    if queue.has_setups:
        return solve_with_setups(queue, Foresight(streams.flow))
    if queue.is_load_dependent:
        return load_dependent.solve_with_capacity(queue, effort)
    return solve_single(queue, effort)


def _lets_returners_ahead(streams: Streams, queue: Queue) -> bool:
    """A job that comes back in no time is among those that its own server chooses from."""
    if queue.rule in ("fifo", "ps") or queue.starts_at_once:
        return False
    found = [target for stream in queue.streams for target in streams.shares[stream.state]]
    seen = set(found)
    for state in found:
        if state.node == queue.station.name:
            return True
        service = streams.flow.visit(state).service
        if service is None or may_be_zero(service):
            found += [target for target in streams.shares[state] if target not in seen]
            seen.update(streams.shares[state])
    return False


def _meeting(queues: list[Queue]) -> list[list[Queue]]:
    """Groups of stations that closed chains connect.

    Each is solved apart, since the work grows as a product.
    """
    links: dict[str | int, list[str | int]] = {}
    for queue in queues:
        for chain in (stream.chain for stream in queue.streams if stream.chain is not None):
            links.setdefault(queue.station.name, []).append(chain)
            links.setdefault(chain, []).append(queue.station.name)
    by_name = {queue.station.name: queue for queue in queues}
    return [[by_name[name] for name in group if isinstance(name, str)] for group in cycles(links)]
