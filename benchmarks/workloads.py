"""The models that every tool simulates, and what theory says of them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

MM1_RATE = 0.9  # into one server of mean 1

RULED_SIZE = 4.0  # a job's mean size, and the size that is served in one unit of time
RULED_QUEUE = 200  # jobs that find so many waiting are lost: under one in a billion
RULED_SLOW = 10.0  # the measure is the share who stay longer

RING_STATIONS = 10
RING_RATE = 0.16  # from outside, into each station
RING_ONWARD = 0.4  # to each of the next two stations
RING_LOAD = RING_RATE / (1 - 2 * RING_ONWARD)

CALL_RATE = 48.0
CALL_AGENTS = 50  # each of mean 1
CALL_PATIENCE = 2.0

SHORT_JOBS = 10_000  # in each replication
SHORT_GAP = 4.5
SHORT_MEAN = 3.2
SHORT_SD = 0.6

BANK_CLIENTS = 12
BANK_SERVERS = 3
BANK_GAP = 4
BANK_SERVICE = 25  # the mean of each server's own mean
BANK_NOISE = 2  # the standard deviation of one replication's mean wait, as a multiple of the mean


class Run(NamedTuple):
    visits: float  # a job's stay at one station, whether it is served or gives up
    answer: float


class WrongAnswerError(Exception):
    pass


@dataclass(frozen=True)
class Workload:
    name: str  # also the function that simulates it, in each tool's module
    title: str
    quantity: str
    truth: float
    noise: float  # the answer's relative standard error, times the square root of the visits
    targets: tuple[tuple[str, float], ...]  # peers, and how many times as fast as each

    def tolerance(self, visits: float) -> float:
        """4.5 standard errors, and half a percent because every run starts empty."""
        return 4.5 * self.noise / math.sqrt(visits) + 0.005

    def check(self, tool: str, runs: list[Run]) -> Run:
        """The runs pooled, if they agree with theory."""
        visits = sum(run.visits for run in runs)
        answer = sum(run.answer * run.visits for run in runs) / visits
        if not abs(answer / self.truth - 1) <= self.tolerance(visits):
            raise WrongAnswerError(
                f"{self.title}: {tool} gives a {self.quantity} of {answer:.4g}, but theory gives "
                f"{self.truth:.4g}"
                f" and chance explains only {self.tolerance(visits):.1%}."
            )
        return Run(visits, answer)


def erlang_a_abandonment(rate: float, servers: int, patience: float) -> float:
    """The share who give up, from the birth-and-death chain of the number present."""
    weight, total, waiting = 1.0, 1.0, 0.0
    for present in range(1, 20 * servers):
        queue = max(present - servers, 0)
        weight *= rate / (min(present, servers) + queue / patience)
        total += weight
        waiting += queue * weight
    return waiting / total / patience / rate


def pollaczek_khinchine_response(gap: float, mean: float, sd: float) -> float:
    return mean + (mean**2 + sd**2) / (2 * (gap - mean))


# The noise of each was measured from the spread of Sojourn's replications, and rounded up.
MM1 = Workload(
    "mm1",
    "M/M/1 at load 0.9",
    "mean response",
    1 / (1 - MM1_RATE),
    noise=20,
    targets=(("SimPy", 80), ("cimba", 2)),
)
RING = Workload(
    "ring",
    "Ten stations in a ring",
    "mean response per visit",
    1 / (1 - RING_LOAD),
    noise=18,
    targets=(("SimPy", 60), ("cimba", 2)),
)
CALL_CENTRE = Workload(
    "call_centre",
    "Call centre with abandonment",
    "share who abandon",
    erlang_a_abandonment(CALL_RATE, CALL_AGENTS, CALL_PATIENCE),
    noise=19,
    targets=(("SimPy", 110), ("cimba", 2)),
)
REPLICATIONS = Workload(
    "replications",
    "Replications of 10,000 jobs",
    "mean response",
    pollaczek_khinchine_response(SHORT_GAP, SHORT_MEAN, SHORT_SD),
    noise=4,
    targets=(("SimPy", 35),),
)
WORKLOADS = [MM1, RING, CALL_CENTRE, REPLICATIONS]

# Only SimPy and Sojourn run this one. The response in M/M/1 is exponential.
RULED = Workload(
    "ruled",
    "M/M/1 with an attribute, a computed service time, a routing rule and a measure",
    "share who stay long",
    math.exp(-(1 - MM1_RATE) * RULED_SLOW),
    noise=20,
    targets=(),
)


def short_replications(visits: int) -> int:
    return max(visits // SHORT_JOBS, 1)
