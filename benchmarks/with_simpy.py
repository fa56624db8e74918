"""The workloads in SimPy, the fast way: a process per server, a Store, and two running sums."""

import itertools
import math
import random

import simpy
import workloads as w
from workloads import Run

VISITS = 200_000


class Tally:
    __slots__ = ("count", "total")

    def __init__(self):
        self.count, self.total = 0, 0.0

    def run(self):
        return Run(self.count, self.total / self.count)


def arrivals(env, queue, rng, rate, limit=None):
    timeout, gap, put = env.timeout, rng.expovariate, queue.put
    for _ in itertools.repeat(None) if limit is None else range(limit):
        yield timeout(gap(rate))
        put(env.now)


def server(env, queue, tally, draw, *parameters):
    timeout, get = env.timeout, queue.get
    while True:
        arrived = yield get()
        yield timeout(draw(*parameters))
        tally.count += 1
        tally.total += env.now - arrived


def mm1(visits, seed):
    env, rng, tally = simpy.Environment(), random.Random(seed), Tally()
    queue = simpy.Store(env)
    env.process(arrivals(env, queue, rng, w.MM1_RATE, visits))
    env.process(server(env, queue, tally, rng.expovariate, 1.0))
    env.run()
    return tally.run()


def ruled(visits, seed):
    env, tally = simpy.Environment(), Tally()
    queue = simpy.Store(env)
    timeout, exponential = env.timeout, random.Random(seed).expovariate
    size, longest, slow = w.RULED_SIZE, w.RULED_QUEUE, w.RULED_SLOW

    def source(put, waiting):
        for _ in range(visits):
            yield timeout(exponential(w.MM1_RATE))
            job = env.now, exponential(1 / size)
            if len(waiting) < longest:
                put(job)

    def sized_server(get):
        while True:
            arrived, own_size = yield get()
            yield timeout(own_size / size)
            tally.count += 1
            tally.total += env.now - arrived > slow

    env.process(source(queue.put, queue.items))
    env.process(sized_server(queue.get))
    env.run()
    return tally.run()


def ring(visits, seed):
    env, rng, tally = simpy.Environment(), random.Random(seed), Tally()
    queues = [simpy.Store(env) for _ in range(w.RING_STATIONS)]

    def ring_server(get, put_next, put_after):
        timeout, service, uniform = env.timeout, rng.expovariate, rng.random
        to_next, to_either = w.RING_ONWARD, 2 * w.RING_ONWARD
        while True:
            arrived = yield get()
            yield timeout(service(1.0))
            now, choice = env.now, uniform()
            tally.count += 1
            tally.total += now - arrived
            if choice < to_next:
                put_next(now)
            elif choice < to_either:
                put_after(now)

    for index, queue in enumerate(queues):
        env.process(arrivals(env, queue, rng, w.RING_RATE))
        env.process(
            ring_server(queue.get, *(queues[(index + step) % len(queues)].put for step in (1, 2)))
        )
    env.run(visits / (w.RING_STATIONS * w.RING_LOAD))
    return tally.run()


def call_centre(visits, seed):
    """A caller must be able to leave the queue, so each is a process that asks for a Resource."""
    env, tally = simpy.Environment(), Tally()
    agents = simpy.Resource(env, w.CALL_AGENTS)
    timeout, exponential, hang_up_rate = (
        env.timeout,
        random.Random(seed).expovariate,
        1 / w.CALL_PATIENCE,
    )

    def caller():
        with agents.request() as request:
            if request in (yield request | timeout(exponential(hang_up_rate))):
                yield timeout(exponential(1.0))
            else:
                tally.total += 1
        tally.count += 1

    def calls():
        for _ in range(visits):
            yield timeout(exponential(w.CALL_RATE))
            env.process(caller())

    env.process(calls())
    env.run()
    return tally.run()


def replications(visits, seed):
    rng, tally = random.Random(seed), Tally()

    def service():
        return abs(rng.gauss(w.SHORT_MEAN, w.SHORT_SD))  # one draw in 20 million is negative

    for _ in range(w.short_replications(visits)):
        env = simpy.Environment()
        queue = simpy.Store(env)
        env.process(arrivals(env, queue, rng, 1 / w.SHORT_GAP, w.SHORT_JOBS))
        env.process(server(env, queue, tally, service))
        env.run()
    return tally.run()


def bank(replications, seed):
    """The `bank` example.

    Its servers differ and the first who is idle is taken, so a client asks a store for one.
    """
    tally, exponential = Tally(), random.Random(seed).expovariate

    def client(env, idle, rates):
        arrived = env.now
        server = yield idle.get()
        tally.count += 1
        tally.total += env.now - arrived
        yield env.timeout(math.ceil(exponential(rates[server])))
        idle.put(server)

    def door(env, idle, rates):
        for number in range(w.BANK_CLIENTS):
            if number:
                yield env.timeout(math.ceil(exponential(1 / w.BANK_GAP)))
            env.process(client(env, idle, rates))

    for _ in range(replications):
        env = simpy.Environment()
        idle = simpy.PriorityStore(env)
        idle.items = list(range(w.BANK_SERVERS))
        env.process(
            door(env, idle, [1 / exponential(1 / w.BANK_SERVICE) for _ in range(w.BANK_SERVERS)])
        )
        env.run()
    return tally.run()
