"""The workloads in cimba, on one thread.

It compiles a model class on first use, which the warm-up run absorbs.
"""

import cimba as cb
import workloads as w
from cimba.inputs import dist
from workloads import RING_ONWARD, Run

VISITS = 2_000_000


class Queue(cb.Model):
    gap: cb.Input[float] = dist.exponential(mean=1 / w.MM1_RATE)
    service: cb.Input[float] = dist.exponential(mean=1)
    waiting: cb.Store[float]
    count: cb.Output[int] = 0
    total: cb.Output[float] = 0.0

    @cb.process
    def arrivals(self):
        while True:
            cb.hold(self.gap.next())
            self.waiting.put(cb.now())

    @cb.process
    def server(self):
        while True:
            arrived = self.waiting.get()
            cb.hold(abs(self.service.next()))  # one normal draw in 20 million is negative
            self.count += 1
            self.total += cb.now() - arrived


class RingQueue(Queue):
    next_queue: cb.Ref[Queue]
    queue_after: cb.Ref[Queue]

    @cb.process
    def server(self):
        while True:
            arrived = self.waiting.get()
            cb.hold(self.service.next())
            now, choice = cb.now(), cb.random.uniform()
            self.count += 1
            self.total += now - arrived
            if choice < RING_ONWARD:
                self.next_queue.waiting.put(now)
            elif choice < 2 * RING_ONWARD:
                self.queue_after.waiting.put(now)


class Ring(cb.Model):
    queues: list[RingQueue]


class Agents(cb.Model):
    team: cb.Resource = cb.Resource(capacity=w.CALL_AGENTS)
    service: cb.Input[float] = dist.exponential(mean=1)
    patience: cb.Input[float] = dist.exponential(mean=w.CALL_PATIENCE)
    count: cb.Output[int] = 0
    total: cb.Output[float] = 0.0


class Caller(cb.Model):
    agents: cb.Ref[Agents]

    @cb.process
    def call(self):
        agents, process = self.agents, cb.this_process()
        process.timer_set(agents.patience.next(), -5)
        if agents.team.acquire() == 0:
            process.timers_clear()
            cb.hold(agents.service.next())
            agents.team.release()
        else:
            agents.total += 1.0
        agents.count += 1
        cb.release(self)


class CallCentre(cb.Model):
    gap: cb.Input[float] = dist.exponential(mean=1 / w.CALL_RATE)
    agents: Agents

    @cb.process
    def calls(self):
        while True:
            cb.hold(self.gap.next())
            cb.spawn(Caller, agents=self.agents)


def simulate(model, tallies, time, seed, replications=1):
    experiment = cb.Experiment(
        model, replications=replications, window=cb.Window(duration=time), seed=seed
    )
    results = experiment.run(workers=1, on_failure="raise")
    count = sum(results[own].count.values.sum() for own in tallies)
    return Run(count, sum(results[own].total.values.sum() for own in tallies) / count)


def mm1(visits, seed):
    queue = Queue()
    return simulate(queue, [queue], visits / w.MM1_RATE, seed)


def ring(visits, seed):
    model, queues = Ring(), [RingQueue() for _ in range(w.RING_STATIONS)]
    for index, queue in enumerate(queues):
        queue.gap = dist.exponential(mean=1 / w.RING_RATE)
        queue.next_queue, queue.queue_after = (
            queues[(index + step) % len(queues)] for step in (1, 2)
        )
    model.queues = queues
    return simulate(model, queues, visits / (w.RING_STATIONS * w.RING_LOAD), seed)


def call_centre(visits, seed):
    model = CallCentre()
    model.agents = Agents()
    return simulate(model, [model.agents], visits / w.CALL_RATE, seed)


def replications(visits, seed):
    queue = Queue()
    queue.gap = dist.exponential(mean=w.SHORT_GAP)
    queue.service = dist.normal(mean=w.SHORT_MEAN, sd=w.SHORT_SD)
    return simulate(queue, [queue], w.SHORT_JOBS * w.SHORT_GAP, seed, w.short_replications(visits))
