"""Open, closed and mixed networks of product form.

An arriving job sees the network as it would be without it.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.model.traits import Trait
from sojourn.theory.exact import convolution
from sojourn.theory.exact.assumptions import Effort, NoExactMethodError, refusal
from sojourn.theory.exact.crowding import Crowding
from sojourn.theory.exact.laws import (
    NO_TIME,
    Law,
    erlang_c_laws,
    law_of,
    staged_response,
    staged_wait,
)
from sojourn.theory.exact.load_dependent import RateByCount
from sojourn.theory.exact.stays import Queue, Stay, Stays, Stream
from sojourn.theory.moments import exponential_mean
from sojourn.vocabulary import Sentence

MOST_POPULATIONS = 10_000_000  # keeps the memory used to about 1 GB


def obstacle(queue: Queue) -> NoExactMethodError | None:
    """Why the station lacks product form, if it does."""
    station, visits = queue.station, [stream.visit for stream in queue.streams]
    where = Sentence("at a station that sends jobs on")
    if any(visit.capacity < math.inf for visit in visits):
        return refusal(Sentence("finite capacity {}", where), *station.path, "capacity")
    if station.unavailable and queue.servers < math.inf:
        return refusal(Sentence("time away {}", where), *station.path, "unavailable")
    if queue.has_setups:
        return refusal(Sentence("set-ups {}", where), *station.path, "setup")
    for key in queue.keys_with(Trait.TIMES_OUT):
        return refusal(Sentence("timeouts {}", where), *station.path, key)
    if queue.starts_at_once:
        return None
    order = "limited sharing of" if queue.rule == "ps" else queue.rule
    for key in queue.keys_with(Trait.GIVES_UP):
        return refusal(Sentence("{} {}", key, where), *station.path, key)
    if queue.has_priorities:
        return refusal(Sentence("priorities {}", where), *station.path)
    for stream in queue.streams:
        if not exponential_mean(stream.service.distribution):
            return refusal(
                Sentence("{} service that is not exponential {}", order, where),
                *stream.service.path,
            )
    if not queue.is_exponential:
        return refusal(
            Sentence("{} service whose mean differs by class or step {}", order, where),
            *station.path,
            "service",
        )
    return None


def name_alone(queue: Queue) -> str:
    """The textbook name of a product-form station that is not part of a network."""
    if queue.is_load_dependent:
        return "load-dependent station (birth and death)"
    if queue.servers == math.inf:
        return "M/G/inf"
    if queue.rule == "ps":
        return f"M/G/{'1' if queue.servers == 1 else 'c'} processor sharing"
    return "M/M/1" if queue.servers == 1 else "Erlang C (M/M/c)"


def _is_delay(queue: Queue) -> bool:
    return queue.servers == math.inf and not queue.is_load_dependent


def _crowding(queue: Queue, closed_jobs: int, effort: Effort) -> Crowding | RateByCount:
    if queue.is_load_dependent:
        return RateByCount(queue, closed_jobs, effort)
    queue.require_stable(queue.work() / queue.servers)
    effort.spend(
        1e-4 + 1e-7 * (queue.servers + 3 * closed_jobs), "so large a station", *queue.station.path
    )
    return Crowding(int(queue.servers), queue.work(), closed_jobs)


def _delayed(stream: Stream, rate: float, others: float, effort: Effort) -> Stay:
    law = law_of(stream.service.distribution, effort.cheap)
    return Stay(rate, stream.mean, 0.0, 0.0, stream.mean, 0.0, others + 1, NO_TIME, law)


def _queued(
    queue: Queue,
    crowding: Crowding | RateByCount,
    chances: Floats,
    streams: list[Stream],
    scale: float,
    effort: Effort,
) -> Stays:
    """For streams whose arrivals find each number of closed jobs with these chances."""
    if isinstance(crowding, RateByCount):
        return crowding.stays(chances, streams, scale, queue)
    all_busy, seen = float(chances @ crowding.all_busy), float(chances @ crowding.jobs) + 1
    delay = max(float(chances @ crowding.stages), 0.0) / queue.servers  # in service times
    if queue.rule == "ps":
        return {
            s.state: Stay(
                s.rate * scale, s.mean, 0.0, 0.0, s.mean * (1 + delay), 0.0, seen, NO_TIME
            )
            for s in streams
        }
    mean, servers = streams[0].mean, crowding.servers
    laws: tuple[Law | None, Law | None] = None, None
    if queue.rule == "fifo" and chances.size == 1:
        laws = erlang_c_laws(all_busy, (servers - queue.work()) / mean, 1 / mean)
    elif queue.rule == "fifo" and not queue.work() and effort.affords(1e-4 + 4e-6 * servers):
        stages = np.concatenate([[chances[:servers].sum()], chances[servers:]])
        laws = staged_wait(stages, servers / mean), staged_response(stages, servers / mean, servers)
    wait = delay * mean
    return {
        s.state: Stay(s.rate * scale, mean, wait, wait, wait + mean, all_busy, seen, *laws)
        for s in streams
    }


def solve_open(queue: Queue, effort: Effort) -> Stays:
    """A station that no closed chain visits behaves as if it stood alone."""
    if _is_delay(queue):
        work = queue.work()
        return {
            stream.state: _delayed(stream, stream.rate, work, effort) for stream in queue.streams
        }
    return _queued(queue, _crowding(queue, 0, effort), np.ones(1), queue.streams, 1.0, effort)


def solve_closed(queues: list[Queue], sizes: Mapping[int, int], effort: Effort) -> Stays:
    """The stations that these chains visit, with any open jobs that pass through them."""
    chains = sorted(sizes, key=sizes.__getitem__)
    population = [sizes[chain] for chain in chains]
    finite = [queue for queue in queues if not _is_delay(queue)]
    infinite = [queue for queue in queues if _is_delay(queue)]
    seconds = convolution.seconds_needed(
        population, [(math.inf if q.is_load_dependent else q.servers, q.copies) for q in finite]
    )
    crowded = next(
        queue.station for queue in queues if queue.station.initial or queue is queues[-1]
    )
    points = math.prod(size + 1.0 for size in population)
    effort.spend(
        seconds if points <= MOST_POPULATIONS else math.inf,
        Sentence("so many closed jobs"),
        *crowded.path,
        "initial",
    )
    factors = [
        convolution.Factor(
            _crowding(queue, sum(population), effort), [queue.work(c) for c in chains], queue.copies
        )
        for queue in finite
    ]
    constants = convolution.delays(
        population, [sum(q.work(chain) * q.copies for q in infinite) for chain in chains]
    )
    seen_by: dict[int | None, list[int]] = {None: population}
    seen_by |= {chain: [sizes[each] - (each == chain) for each in chains] for chain in chains}

    def throughputs(jobs: list[int]) -> dict[int | None, float]:
        """What each chain's relative rates are multiplied by, with this population."""
        found: dict[int | None, float] = {None: 1.0}
        for axis, chain in enumerate(chains):
            fewer = (*jobs[:axis], jobs[axis] - 1, *jobs[axis + 1 :])
            found[chain] = math.exp(whole[fewer] - whole[tuple(jobs)]) if jobs[axis] else 0.0
        return found

    whole = constants
    for factor in factors:
        whole = convolution.with_station(whole, factor, factor.copies)
    scales = {chain: throughputs(jobs) for chain, jobs in seen_by.items()}
    stays: Stays = {}
    for queue, factor, rest in zip(
        finite, factors, convolution.without_each(constants, factors), strict=True
    ):
        for chain, jobs in seen_by.items():
            if streams := [stream for stream in queue.streams if stream.chain == chain]:
                chances = convolution.jobs_present(rest, factor, jobs)
                stays |= _queued(
                    queue, factor.crowding, chances, streams, scales[None][chain], effort
                )
    for queue in infinite:
        work = {chain: queue.work(chain) for chain in seen_by}
        for stream in queue.streams:
            others = sum(work[chain] * scale for chain, scale in scales[stream.chain].items())
            stays[stream.state] = _delayed(
                stream, stream.rate * scales[None][stream.chain], others, effort
            )
    return stays
