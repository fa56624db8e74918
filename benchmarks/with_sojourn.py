"""The workloads in Sojourn, through the public `run` with every default metric on."""

import workloads as w
from workloads import Run

import sojourn
from sojourn import Network, Source, Station, exponential, normal

VISITS = 10_000_000
REPLICATIONS = 10  # that share the visits of a long run


def single_queue(source: Source, station: Station) -> Network:
    network = Network()
    network.connect(network.add(source), network.add(station))
    return network


def mm1_model() -> Network:
    return single_queue(
        Source("In", rate=w.MM1_RATE), Station("Queue", service=exponential(mean=1))
    )


def replications_model() -> Network:
    return single_queue(
        Source("In", interarrival=exponential(mean=w.SHORT_GAP), limit=w.SHORT_JOBS),
        Station("Queue", service=normal(w.SHORT_MEAN, w.SHORT_SD)),
    )


def summary(result: sojourn.Result, metric: str, stations: tuple[str, ...] = ("Queue",)) -> Run:
    visits = [result[f"{name}.arrivals"].value * result.replications for name in stations]
    total = sum(
        result[f"{name}.{metric}"].value * own for name, own in zip(stations, visits, strict=True)
    )
    return Run(sum(visits), total / sum(visits))


def long_run(network: Network, time: float, seed: int) -> sojourn.Result:
    return sojourn.run(
        network, until=round(time / REPLICATIONS), replications=REPLICATIONS, seed=seed, jobs=1
    )


def mm1(visits: int, seed: int) -> Run:
    return summary(long_run(mm1_model(), visits / w.MM1_RATE, seed), "response")


def ruled(visits: int, seed: int) -> Run:
    network = Network(
        Source(
            "In",
            rate=w.MM1_RATE,
            attributes={"size": exponential(mean=w.RULED_SIZE)},
            to=[{"if": f"Queue.waiting >= {w.RULED_QUEUE}", "to": "lost"}, {"to": "Queue"}],
        ),
        Station("Queue", service=f"job.size / {w.RULED_SIZE}"),
        measures={"slow": {"per_job": f"job.age > {w.RULED_SLOW}", "at": "exit"}},
    )
    result = long_run(network, visits / w.MM1_RATE, seed)
    return Run(summary(result, "response").visits, result["system.slow"].value)


def ring_model(stations: int = w.RING_STATIONS) -> Network:
    network, names = Network(), tuple(f"Queue {index}" for index in range(stations))
    for index, name in enumerate(names):
        onward = {names[(index + step) % len(names)]: w.RING_ONWARD for step in (1, 2)}
        network.add(Source(f"In {index}", rate=w.RING_RATE, to=name))
        network.add(
            Station(name, service=exponential(mean=1), to=onward | {"exit": 1 - 2 * w.RING_ONWARD})
        )
    return network


def ring(visits: int, seed: int, stations: int = w.RING_STATIONS) -> Run:
    network = ring_model(stations)
    names = tuple(network.stations)
    return summary(long_run(network, visits / (stations * w.RING_LOAD), seed), "response", names)


def call_centre(visits: int, seed: int) -> Run:
    network = single_queue(
        Source("In", rate=w.CALL_RATE),
        Station(
            "Queue",
            servers=w.CALL_AGENTS,
            service=exponential(mean=1),
            patience=exponential(mean=w.CALL_PATIENCE),
        ),
    )
    return summary(long_run(network, visits / w.CALL_RATE, seed), "abandon_fraction")


def replications(visits: int, seed: int, jobs: int = 1) -> Run:
    result = sojourn.run(
        replications_model(),
        replications=w.short_replications(visits),
        seed=seed,
        jobs=jobs,
        variance_reduction=False,  # like for like: the peers give plain averages
    )
    return summary(result, "response")


def bank(replications: int, seed: int) -> Run:
    settings = {"replications": replications, "seed": seed, "variance_reduction": False}
    return summary(sojourn.run(sojourn.example("bank"), jobs=1, **settings), "wait", ("Counter",))


def steady_state(precision: str, seed: int) -> Run:
    """The visits include the pilot and the warm-ups.

    A job is three events: it is sent, arrives and departs.
    """
    result = sojourn.run(
        mm1_model(), precision=precision, seed=seed, jobs=1, variance_reduction=False
    )
    return Run(result.events / 3, result["Queue.response"].value)
