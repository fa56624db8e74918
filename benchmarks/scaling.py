"""Sojourn against itself: how much of its speed it keeps with many features, and at large sizes."""

from collections.abc import Callable
from functools import cache, partial

import with_sojourn
from measures import Effort, Row, timed
from workloads import Run, WrongAnswerError

import sojourn
from sojourn import JobClass, Network, Source, Station, exponential

DISCIPLINES = ["fifo", "lifo", "random", "shortest_first", "srpt", "round_robin(quantum=1)", "ps"]

Simulate = Callable[[int, int], Run]  # of the visits wanted, and the seed


def visits_in(result: sojourn.Result, network: Network) -> float:
    return sum(result[f"{name}.arrivals"].value for name in network.stations) * result.replications


def checked(result: sojourn.Result, network: Network, address: str, truth: float) -> Run:
    """A fast run that did the wrong work must not count."""
    answer = result[address].value
    if not abs(answer / truth - 1) < 0.05:
        raise WrongAnswerError(f"{address} is {answer:.4g}, but it should be {truth:.4g}.")
    return Run(visits_in(result, network), answer)


@cache
def visits_per_replication(name: str) -> float:
    network = sojourn.example(name)
    return visits_in(sojourn.run(network, warmup=0, replications=1, seed=0, jobs=1), network)


def example(name: str, address: str, truth: float, visits: int, seed: int) -> Run:
    """With its own length, and as many replications as make up the visits.

    The warm-up counts, since it is run. The means are plain, as in the M/M/1 that it is held to.
    """
    network, replications = (
        sojourn.example(name),
        max(round(visits / visits_per_replication(name)), 2),
    )
    return checked(
        sojourn.run(
            network,
            warmup=0,
            replications=replications,
            seed=seed,
            jobs=1,
            variance_reduction=False,
        ),
        network,
        address,
        truth,
    )


emergency_department = partial(example, "emergency-department", "Ambulances.throughput", 1 / 60)
production_line = partial(example, "production-line", "Cut.jobs", 1)


def many_servers(servers: int, preempt: str | None, visits: int, seed: int) -> Run:
    """At load 0.99.

    With pre-emption the load is 1.1 and the less urgent half can give up, so a queue stands.
    """
    rate = servers * (1.1 if preempt else 0.99)
    classes = {"urgent": JobClass(priority=1), "other": JobClass(priority=2)} if preempt else {}
    network = Network(classes=classes)
    network.add(Source("In", rate=rate, job_class=dict.fromkeys(classes, 0.5) or None, to="Queue"))
    patience = exponential(mean=1) if preempt else None
    network.add(
        Station(
            "Queue",
            servers=servers,
            service=exponential(mean=1),
            preempt=preempt,
            patience=patience,
        )
    )
    result = sojourn.run(network, stop={"time": visits / rate}, replications=1, seed=seed, jobs=1)
    return checked(result, network, "In.throughput", rate)


def long_queue(jobs: int, discipline: str, visits: int, seed: int) -> Run:
    """Each job joins the queue again when it has been served, so the queue keeps its length."""
    network = Network()
    network.add(
        Station(
            "Queue",
            service=exponential(mean=1),
            discipline=discipline,
            initial=jobs + 1,
            to="Queue",
        )
    )
    result = sojourn.run(network, stop={"time": visits}, replications=1, seed=seed, jobs=1)
    return checked(result, network, "Queue.jobs", jobs + 1)


def share(
    title: str, case: Simulate, base: Simulate, visits: int, target: float, effort: Effort
) -> Row:
    trials = [
        [timed(partial(simulate, visits // effort.shrink, seed))[1] for simulate in (case, base)]
        for seed in range(1, effort.repeats + 1)
    ]
    own, other = map(max, zip(*trials, strict=True))
    return Row(
        title, f"{own / 1e6:.2f} against {other / 1e6:.2f} million visits/s", own / other, target
    )


def examples(effort: Effort) -> list[Row]:
    cases = {
        "The emergency department": (emergency_department, 0.3),
        "The production line": (production_line, 1 / 3),
    }
    visits = with_sojourn.VISITS
    return [
        share(f"{title} against M/M/1", case, with_sojourn.mm1, visits, target, effort)
        for title, (case, target) in cases.items()
    ]


def sizes(effort: Effort) -> list[Row]:
    rings = partial(with_sojourn.ring, stations=1000), with_sojourn.ring
    rows = [share("A ring of 1,000 stations against 10", *rings, with_sojourn.VISITS, 0.15, effort)]
    pairs = {}
    for preempt in (None, "resume"):
        title = f"10,000 servers against 10{', with pre-emption' if preempt else ''}"
        pairs[title] = partial(many_servers, 10_000, preempt), partial(many_servers, 10, preempt)
    for discipline in DISCIPLINES:
        title = f"100,000 jobs waiting against 10, `{discipline}`"
        pairs[title] = partial(long_queue, 100_000, discipline), partial(long_queue, 10, discipline)
    return rows + [share(title, *pair, 2_000_000, 0.1, effort) for title, pair in pairs.items()]
