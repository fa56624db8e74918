"""The workloads in Ciw, whose statistics come from its visit records."""

from statistics import fmean

import ciw
import workloads as w
from ciw.dists import Exponential, Normal
from workloads import Run

VISITS = 60_000


def records(network, time):
    simulation = ciw.Simulation(network)
    simulation.simulate_until_max_time(time)
    return simulation.get_all_records()


def responses(visits):
    return [visit.exit_date - visit.arrival_date for visit in visits]


def summary(values):
    return Run(len(values), fmean(values))


def single_queue(rate, service, servers=1, **more):
    return ciw.create_network(
        arrival_distributions=[Exponential(rate)],
        service_distributions=[service],
        number_of_servers=[servers],
        **more,
    )


def mm1(visits, seed):
    ciw.seed(seed)
    return summary(
        responses(records(single_queue(w.MM1_RATE, Exponential(1.0)), visits / w.MM1_RATE))
    )


def ring(visits, seed):
    ciw.seed(seed)
    size = w.RING_STATIONS
    network = ciw.create_network(
        arrival_distributions=[Exponential(w.RING_RATE) for _ in range(size)],
        service_distributions=[Exponential(1.0) for _ in range(size)],
        number_of_servers=[1] * size,
        routing=[
            [w.RING_ONWARD if (to - at) % size in (1, 2) else 0.0 for to in range(size)]
            for at in range(size)
        ],
    )
    return summary(responses(records(network, visits / (size * w.RING_LOAD))))


def call_centre(visits, seed):
    ciw.seed(seed)
    patience = [Exponential(1 / w.CALL_PATIENCE)]
    network = single_queue(
        w.CALL_RATE, Exponential(1.0), w.CALL_AGENTS, reneging_time_distributions=patience
    )
    return summary(
        [visit.record_type == "renege" for visit in records(network, visits / w.CALL_RATE)]
    )


def replications(visits, seed):
    ciw.seed(seed)
    network, values = single_queue(1 / w.SHORT_GAP, Normal(w.SHORT_MEAN, w.SHORT_SD)), []
    for _ in range(w.short_replications(visits)):
        values += responses(records(network, w.SHORT_JOBS * w.SHORT_GAP))
    return summary(values)
