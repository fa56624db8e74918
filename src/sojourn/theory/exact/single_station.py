"""One station fed by Poisson streams, whose jobs then leave: birth and death chains, and M/G/1."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sojourn.errors import NoAnswerError
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.key_reader import Input
from sojourn.model.traits import Trait
from sojourn.theory.exact.assumptions import ENDLESS_WAIT, Effort, known_moment, refusal
from sojourn.theory.exact.crowding import Crowding
from sojourn.theory.exact.laws import NO_TIME, law_of, staged_response, staged_wait
from sojourn.theory.exact.stays import UNKNOWN, Queue, Stay, Stays
from sojourn.theory.moments import exponential_mean, exponential_time
from sojourn.vocabulary import Sentence

LONGEST_QUEUE = 10_000_000  # keeps the memory used under 1 GB
NEGLIGIBLE = 50  # a chance this many powers of e below the largest is left out


def solve_single(queue: Queue, effort: Effort) -> tuple[str, Stays]:
    """For a station that lacks product form."""
    visits, path = [stream.visit for stream in queue.streams], queue.station.path
    limits = [*queue.keys_with(Trait.GIVES_UP | Trait.TIMES_OUT), *queue.keys_with(Trait.DROPS)]
    if not limits:
        return _with_priorities(queue)
    if queue.station.unavailable:
        raise refusal(f"time away together with {limits[0]}", *path, "unavailable")
    for key in limits:
        values = {getattr(visit, key) for visit in visits}
        if len({getattr(value, "distribution", value) for value in values}) > 1:
            raise refusal(f"{key} that differs by class", *path, key)
    if visits[0].capacity == 0:
        raise refusal("a capacity of 0", *path, "capacity")
    if "timeout" in limits:
        is_stopped = all(visit.timeout_work == "stop" for visit in visits)
        if queue.starts_at_once or not (is_stopped and exponential_time(visits[0].timeout)):
            feature = "timeouts, unless they are exponential and stop the work at a queue"
            raise refusal(feature, *path, "timeout")
    elif queue.starts_at_once or visits[0].capacity <= queue.servers:
        return _without_waiting(queue, effort)
    if queue.has_priorities:
        raise refusal(f"priorities together with {limits[0]}", *path, limits[0])
    if not queue.is_exponential:
        raise refusal(
            Sentence("{} unless all jobs have the same exponential service", limits[0]),
            *path,
            "service",
        )
    if "timeout" in limits:
        return "M/M/c with exponential timeouts", _with_timeouts(queue, effort)
    return _birth_and_death(queue, effort)


def _with_timeouts(queue: Queue, effort: Effort) -> Stays:
    """A timeout is one more way for a wait or a service to end, and says nothing of its length."""
    visit, mean = queue.streams[0].visit, queue.streams[0].mean
    rate = 1 / (exponential_time(visit.timeout) or math.inf)
    hurried = [replace(stream, speed=stream.speed * (1 + rate * mean)) for stream in queue.streams]
    stays = _birth_and_death(replace(queue, streams=hurried), effort, rate)[1]
    for state, stay in stays.items():
        cut_short, waiting = stay.served * rate * stay.service, stay.waiting * rate
        stays[state] = replace(
            stay,
            served=stay.served - cut_short,
            abandoned=stay.abandoned - waiting if visit.patience else 0.0,
            timed_out=cut_short + waiting,
            cut_short=cut_short,
        )
    return stays


def _chain(queue: Queue, impatience: float, effort: Effort) -> tuple[Floats, Floats]:
    """For each number of jobs present: its chance, and the chance that an arrival balks at it."""
    visit, work = queue.streams[0].visit, queue.work()
    servers, balk = min(queue.servers, visit.capacity), () if queue.starts_at_once else visit.balk
    room = min([visit.capacity, *(servers + waiting for waiting, chance in balk if chance == 1)])
    if room == math.inf and not impatience:
        queue.require_stable(work * (1 - (balk[0][1] if balk else 0)) / servers)
    # From here on, the chances only thin out.
    settled = min(servers, 10 * work + 1e6) + (balk[0][0] if balk else 0)
    most = settled + 64
    while True:
        most = min(most, room)
        effort.spend(
            2e-7 * most if most <= LONGEST_QUEUE else math.inf,
            "so long a queue",
            *queue.station.path,
        )
        jobs = np.arange(int(most) + 1.0)
        balks = np.zeros(jobs.size)
        for waiting, chance in reversed(balk):
            balks[jobs >= servers + waiting] = chance
        leaving = np.minimum(jobs[1:], servers) + np.maximum(jobs[1:] - servers, 0) * impatience
        with np.errstate(divide="ignore"):
            logs = np.concatenate([[0.0], np.cumsum(np.log(work * (1 - balks[:-1]) / leaving))])
        if most == room or logs[-1] <= logs[int(settled) :].max() - NEGLIGIBLE:
            chances = np.exp(logs - logs.max())
            return chances / chances.sum(), balks
        most += most - settled


def _without_waiting(queue: Queue, effort: Effort) -> tuple[str, Stays]:
    """Where no job waits, the chances depend on the service times only through their means."""
    capacity = queue.streams[0].visit.capacity
    chances, _ = _chain(queue, 0.0, effort)
    dropped = float(chances[-1]) if chances.size > capacity else 0.0
    admitted = chances[: int(min(capacity, chances.size))]
    served, jobs = float(admitted.sum()), np.arange(1.0, admitted.size + 1)
    slowing = float(admitted @ np.maximum(jobs / queue.servers, 1)) / served
    seen, shares = float(admitted @ jobs) / served, capacity > queue.servers
    stays = {}
    for stream in queue.streams:
        law = None if shares else law_of(stream.service.distribution, effort.cheap)
        response = stream.mean * slowing
        stays[stream.state] = Stay(
            stream.rate,
            stream.mean,
            0.0,
            0.0,
            response,
            0.0,
            seen,
            NO_TIME,
            law,
            dropped=dropped,
            served=served,
        )
    return "processor sharing with finite capacity" if shares else "Erlang B (M/G/c/c)", stays


def _birth_and_death(queue: Queue, effort: Effort, timing_out: float = 0.0) -> tuple[str, Stays]:
    visit, mean, servers = queue.streams[0].visit, queue.streams[0].mean, int(queue.servers)
    giving_up = timing_out
    if isinstance(visit.patience, Input):
        if not (patience := exponential_mean(visit.patience.distribution)):
            raise refusal("patience that is not exponential", *visit.patience.path)
        giving_up += 1 / patience
    chances, balks = _chain(queue, giving_up * mean, effort)
    jobs, rate = np.arange(float(chances.size)), servers / mean
    is_full = jobs >= visit.capacity
    admitted = chances * (1 - balks) * ~is_full
    ahead = np.maximum(jobs - servers + 1, 0)  # the stages of an arrival's wait
    starts = admitted * rate / (rate + ahead * giving_up)
    served, joined = float(starts.sum()), float(admitted.sum())
    queued = float(admitted @ (ahead / (rate + ahead * giving_up)))
    abandoned = queued * giving_up
    wait = float(starts @ np.cumsum((ahead > 0) / (rate + ahead * giving_up))) / served
    wait_law = response_law = None
    if queue.rule == "fifo":
        stages = np.concatenate([[starts[:servers].sum()], starts[servers:]]) / served
        wait_law = staged_wait(stages, rate, giving_up)
        if not giving_up and effort.affords(4e-6 * servers):
            response_law = staged_response(stages, rate, servers)
    elif giving_up:
        wait = UNKNOWN  # the order of service decides who gives up
    stays = {
        stream.state: Stay(
            *(stream.rate, mean, wait, wait, wait + mean),
            waited=float(admitted[servers:].sum()) / joined,
            seen=float(admitted @ jobs) / joined + 1,
            wait_law=wait_law,
            response_law=response_law,
            dropped=float(chances @ is_full),
            balked=float(chances @ (balks * ~is_full)),
            abandoned=abandoned,
            served=served,
            time_to_abandon=(queued - served * wait) / abandoned if abandoned > 1e-200 else UNKNOWN,
            queued=queued,
        )
        for stream in queue.streams
    }
    return (
        "Erlang A (M/M/c+M)" if giving_up else "M/M/c with balking" if visit.balk else "M/M/c/K",
        stays,
    )


def _with_priorities(queue: Queue) -> tuple[str, Stays]:
    """Cobham's formula, of which Pollaczek and Khinchine's is the case of one priority."""
    station, servers, streams = queue.station, queue.servers, queue.streams
    preempts = bool(station.preempt) and queue.has_priorities
    if servers > 1 and station.unavailable:
        raise refusal(Sentence("time away with several servers"), *station.path, "unavailable")
    if servers > 1 and not queue.is_exponential:
        raise refusal(
            Sentence("several servers unless all jobs have the same exponential service"),
            *station.path,
            "service",
        )
    if preempts:
        memoryless = station.preempt == "resample" and all(
            exponential_mean(s.service.distribution) for s in streams
        )
        obstacles = {
            Sentence("several servers"): servers > 1,
            "time away": station.unavailable,
            f"the discipline {queue.rule}": queue.rule != "fifo",
            str(station.preempt): station.preempt != "resume" and not memoryless,
        }
        for obstacle in (obstacle for obstacle, is_there in obstacles.items() if is_there):
            raise refusal(Sentence("pre-emption with {}", obstacle), *station.path, "preempt")
    time_away = station.unavailable
    away, away_square = (
        known_moment(time_away, order) if isinstance(time_away, Input) else 0.0 for order in (1, 2)
    )
    loads = dict.fromkeys(sorted(stream.priority for stream in streams), 0.0)
    residuals = dict(loads)  # the work left, on average, of the job in hand
    for stream in streams:
        square = known_moment(stream.service, 2) + 2 * stream.mean * away + away_square
        loads[stream.priority] += stream.rate * (stream.mean + away) / servers
        residuals[stream.priority] += stream.rate * square / 2
    busy, residual = sum(loads.values()), sum(residuals.values())
    queue.require_stable(busy)
    if not math.isfinite(residual):
        raise NoAnswerError(ENDLESS_WAIT, station.path)
    if servers > 1:
        busy = float(Crowding(int(servers), queue.work(), 0).all_busy[0])
        residual = busy * streams[0].mean / servers
    found = {}
    ahead = own_residual = 0.0
    for priority, load in loads.items():
        own_residual += residuals[priority]
        wait = (own_residual if preempts else residual) / ((1 - ahead) * (1 - ahead - load))
        found[priority] = (
            (wait, ahead / (1 - ahead), ahead + load) if preempts else (wait, 0.0, busy)
        )
        ahead += load
    total_waits = [
        found[stream.priority][0] + found[stream.priority][1] * stream.mean for stream in streams
    ]
    seen = 1 + sum(
        stream.rate * (total + stream.mean)
        for stream, total in zip(streams, total_waits, strict=True)
    )
    stays = {}
    for stream, total in zip(streams, total_waits, strict=True):
        wait, _, waited = found[stream.priority]
        stays[stream.state] = Stay(
            stream.rate, stream.mean, wait, total, total + stream.mean, waited, seen, away=away
        )
    method = "M/M/c" if servers > 1 else "M/G/1"
    if queue.has_priorities:
        method += " with pre-emptive priorities" if preempts else " with priorities"
    if station.unavailable:
        method += " and time away" if queue.has_priorities else " with time away"
    return method + (" (Cobham)" if queue.has_priorities else " (Pollaczek-Khinchine)"), stays
