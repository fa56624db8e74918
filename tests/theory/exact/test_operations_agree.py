"""Load-dependent stations, set-ups, machine repair and timeouts: `solve` agrees with simulation.

SOJOURN_GENERATED_MODELS=300 tries more of them.
"""

import os
import random
import re

import pytest

import sojourn
from sojourn import Network

COUNT = int(os.environ.get("SOJOURN_GENERATED_MODELS", "16"))
SPEEDS = [
    1.6,
    "min(here.jobs, 3) ** 0.5",
    "1.5 / (1 + 0.2 * min(here.in_service, 3))",
    "2 if here.waiting >= 2 else 1",
    "2 * here.jobs / (here.jobs + 1)",
    "1 + min(here.free, here.servers, 2)",
]
SETUPS = [
    0.2,
    "2 if server.idle_for > 0 else 0",
    "exponential(mean=2) if server.idle_for > 1 else 0.1",
    "(1 + uniform(0, 2)) * (server.idle_for >= 0.5) + 0.2 * (job.class == 'a')",
]
CLASSES = {"a": {}, "b": {}}
BY_CLASS = {"a": {"service": "uniform(0, 0.6)"}, "b": {"service": "erlang(2, 0.5)"}}


def paced(rng):
    servers = rng.choice([1, 2])
    keys = {"servers": servers, "speed": rng.choice(SPEEDS), "target_wait": 0.2}
    markov = {"service": f"exponential(mean={0.4 * servers})"}
    return keys | rng.choice(
        [
            markov,
            markov | {"discipline": "ps(limit=3)"},
            {"discipline": "ps", "per_class": BY_CLASS},
            {"servers": "inf", "per_class": BY_CLASS},
        ]
    )


def alone(station):
    source = {"rate": 1, "class": {"a": 0.4, "b": 0.6}, "to": "Desk"}
    return Network(classes=CLASSES, sources={"In": source}, stations={"Desk": station})


def load_dependent_station(rng):
    return alone(paced(rng) | rng.choice([{}, {"capacity": 3}, {"to": {"Desk": 0.2, "exit": 0.8}}]))


def load_dependent_network(rng):
    think = {"servers": "inf", "service": "uniform(0, 3)", "initial": {"a": rng.randint(1, 5)}}
    stations = {"Think": think | {"to": "First"}, "First": paced(rng) | {"to": "Second"}}
    stations["Second"] = paced(rng) | {"to": "Think", "copies": rng.choice([1, 2])}
    classes, sources = {"a": {"reference": "Think"}, "b": {}}, {}
    if rng.random() < 0.5:
        classes["b"] = {"route": ["First", "Second"]}
        sources["In"] = {"rate": 0.5, "class": "b"}
    else:
        think["initial"]["b"], classes["b"] = 2, {"reference": "Think"}
    return Network(classes=classes, sources=sources, stations=stations)


def cold_start(rng):
    order = {"discipline": rng.choice(["fifo", "lifo"]), "speed": rng.choice([1, 1.5])}
    return alone({"per_class": BY_CLASS, "setup": rng.choice(SETUPS)} | order)


def machine_repair(rng):
    def machines():
        uptime = rng.choice(["exponential(mean=10)", "uniform(2, 6)", 7])
        stop = {"uptime": uptime, "repair": "exponential(mean=2)"}
        stop |= rng.choice([{"uses": "Crew"}, {"uses": "Crew", "clock": "busy"}, {}])
        servers = rng.randint(1, 4)
        room = {"capacity": servers + rng.randint(0, 2), "when_full": "block"}
        return {"servers": servers, "service": "erlang(2, 1)", "breakdown": stop} | room

    names = ["Lathes", "Mills"]
    sources = {f"For{name}": {"interarrival": 0, "to": name} for name in names}
    stations = {name: machines() for name in names}
    return Network(sources=sources, stations=stations, pools={"Crew": rng.randint(1, 2)})


def timeouts(rng):
    servers = rng.choice([1, 3])
    keys = {"servers": servers, "service": f"exponential(mean={servers})", "target_wait": 0.5}
    others = [{}, {"patience": "exponential(mean=2)"}, {"capacity": servers}, {"balk": {1: 0.5}}]
    return alone(keys | {"timeout": "exponential(mean=4)"} | rng.choice(others))


@pytest.mark.parametrize("seed", range(COUNT // 4))
@pytest.mark.parametrize(
    "kind", [load_dependent_station, load_dependent_network, cold_start, machine_repair, timeouts]
)
def test_solve_and_run_agree(kind, seed):
    network = kind(random.Random(seed))
    solution = sojourn.solve(network)
    result = sojourn.run(network, seed=seed, replications=16, warmup=200, until=5000, jobs=1)
    wrong, tight = [], 0
    for address, exact in solution.items():
        estimate = result[address]
        rounding = (0.006 if re.search(r"_p\d+$", address) else 1e-9) * exact.value + 1e-9
        if abs(estimate.value - exact.value) > 3 * estimate.half_width + rounding:
            wrong.append(f"{address} is {exact.value} in theory, but {estimate} in the run")
        tight += estimate.half_width <= 0.05 * exact.value + 1e-3
    assert wrong == []
    assert tight > 0.7 * len(solution) > 10
