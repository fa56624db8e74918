"""Stations whose rate of work follows their number of jobs: by `speed`, or by `ps(limit=)`.

Such a station keeps product form. With n jobs it works at rate(n), and k closed jobs have the
weight of the sum, over n >= k, of C(n, k) a^(n-k) / b(n). There a is the open work, and b(n) is the
product of the rates up to n. A job's times follow from Little's law, since each of the n jobs is as
likely as any other to be in each place.
"""

from __future__ import annotations

import math

import numpy as np

from sojourn.errors import NoAnswerError, plain
from sojourn.model.distributions.base import Floats
from sojourn.model.traits import Trait
from sojourn.theory.exact.assumptions import Effort, refusal
from sojourn.theory.exact.crowding import log_powers
from sojourn.theory.exact.laws import NO_TIME, log_factorials
from sojourn.theory.exact.stays import Queue, Stay, Stays, Stream
from sojourn.theory.rules.speeds import long_queues, places_in_service, speeds_at, working_servers
from sojourn.vocabulary import Sentence

MOST_TERMS = 10_000_000  # keeps the memory used under 1 GB
NEGLIGIBLE = 50  # a chance this many powers of e below the largest is left out


def _rates(queue: Queue, jobs: Floats) -> Floats:
    """A fixed speed is in the service times already."""
    station = queue.station
    speeds = speeds_at(station, jobs) if queue.has_varying_speed else np.ones(jobs.size)
    for count in jobs[~((speeds > 0) & (speeds < math.inf))][:1]:
        feature = Sentence(
            "a speed that is not above 0, or has no value, with {} jobs present", plain(count)
        )
        raise refusal(feature, *station.path, "speed")
    return speeds * np.minimum(jobs, working_servers(station))


class RateByCount:
    """Its arrays have an entry for each number of closed jobs, from 0 to `most`.

    The times are for a job that arrives to find that many, in units of its mean service time.
    """

    log_ratio = 0.0  # the weights have no geometric tail, so nothing uses it

    def __init__(self, queue: Queue, most: int, effort: Effort, room: float = math.inf) -> None:
        terms, rates = self._terms(queue, most, effort, room)
        self.servers = most + 1  # as the convolution sees it: every weight is its own
        self.log_weights = np.logaddexp.reduce(terms, axis=1)
        chances = np.exp(terms - self.log_weights[:, None])
        found = np.add.outer(np.arange(most + 1), np.arange(terms.shape[1]))
        self.dropped = float(chances[found >= room].sum())
        chances[found >= room] = 0.0
        chances /= chances.sum(axis=1, keepdims=True)
        places, servers = places_in_service(queue.station), working_servers(queue.station)
        started, slowness = np.minimum(found + 1, places), chances / rates[found]
        self.all_busy = (chances * (found >= places)).sum(axis=1)
        self.jobs = (chances * found).sum(axis=1)
        self.waiting = (slowness * (found + 1 - started)).sum(axis=1)
        self.in_service = (slowness * started).sum(axis=1)
        self.server_time = (slowness * np.minimum(found + 1, servers)).sum(axis=1)

    @staticmethod
    def _terms(queue: Queue, most: int, effort: Effort, room: float) -> tuple[Floats, Floats]:
        """The logarithm of each weight, by closed and by open jobs, and the rates from 1 job up."""
        work, size = queue.work(), 256
        if work and room == math.inf:
            _require_recovery(queue)
        while True:
            size = int(room + 1 if room < math.inf else size if work else 1)
            count = size * (most + 1)
            seconds = 3e-4 + 3e-7 * count if count <= MOST_TERMS else math.inf
            effort.spend(seconds, "so long a queue", *queue.station.path)
            rates = _rates(queue, np.minimum(np.arange(1.0, most + size + 1), room))
            closed, opened = np.ogrid[: most + 1, :size]
            factorials = log_factorials(most + size)
            terms = (factorials - np.append(0.0, np.cumsum(np.log(rates[:-1]))))[closed + opened]
            terms += log_powers(work, opened * 1.0) - factorials[closed] - factorials[opened]
            if not work or room < math.inf:
                return terms, rates
            beyond = _rates(queue, np.geomspace(size, long_queues()[0], 2000).round()).min()
            is_thinning = beyond > work * (most + size) / size
            if is_thinning and (terms[:, -1] < terms.max(axis=1) - NEGLIGIBLE).all():
                return terms, rates
            size *= 2

    def stays(self, chances: Floats, streams: list[Stream], scale: float, queue: Queue) -> Stays:
        """For streams whose arrivals find each number of closed jobs with these chances."""
        waiting, serving, server_time, all_busy, jobs = (
            float(chances @ own)
            for own in (self.waiting, self.in_service, self.server_time, self.all_busy, self.jobs)
        )
        return {
            s.state: Stay(
                *(s.rate * scale, s.mean * server_time, s.mean * waiting, s.mean * waiting),
                response=s.mean * (waiting + serving),
                waited=all_busy,
                seen=jobs + 1,
                wait_law=NO_TIME if queue.starts_at_once else None,
                dropped=self.dropped,
                served=1 - self.dropped,
            )
            for s in streams
        }


def _require_recovery(queue: Queue) -> None:
    """However rare a long queue is, it comes in the end, and must be able to clear."""
    rates = _rates(queue, long_queues())
    if rates[-1] < 0.99 * rates[0] and rates.max() <= queue.work():
        raise NoAnswerError(
            "it slows down as its queue grows, so a long queue never clears and there is no steady "
            "state. Give it a capacity, or a least speed with max(...).",
            (*queue.station.path, "speed"),
        )
    queue.require_stable(queue.work() / float(rates.max()))


def solve_with_capacity(queue: Queue, effort: Effort) -> tuple[str, Stays]:
    """A last station that would have product form but for its capacity."""
    station, name = queue.station, "a speed that varies, or a limit on sharing,"
    others = queue.keys_with(Trait.GIVES_UP | Trait.TIMES_OUT) + ["unavailable"] * bool(
        station.unavailable
    )
    for key in others:
        raise refusal(f"{name} together with {key}", *station.path, key)
    if not queue.starts_at_once and (queue.has_priorities or not queue.is_exponential):
        feature = Sentence(
            "{} unless all jobs have the same priority and exponential service", name
        )
        raise refusal(feature, *station.path, "service")
    rooms = {stream.visit.capacity for stream in queue.streams}
    if len(rooms) > 1 or 0 in rooms:
        raise refusal("a capacity that is 0, or differs by class", *station.path, "capacity")
    rate = RateByCount(queue, 0, effort, rooms.pop())
    return "load-dependent station with finite capacity", rate.stays(
        np.ones(1), queue.streams, 1.0, queue
    )
