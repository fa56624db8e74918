"""On generated models, every figure that `solve` gives agrees with a simulation.

SOJOURN_GENERATED_MODELS=300 tries more of them.
"""

import os
import random
import re

import pytest

import sojourn
from sojourn import Network
from support import assert_agrees

COUNT = int(os.environ.get("SOJOURN_GENERATED_MODELS", "24"))
CLASSES = ["a", "b", "c"]


def any_time(rng, mean):
    return rng.choice(
        [
            f"exponential(mean={mean})",
            f"{mean}",
            f"uniform(0, {2 * mean})",
            f"lognormal({mean}, {mean / 2})",
            f"erlang(3, {mean})",
            f"normal({mean}, {mean / 4})",
            f"{mean / 2} + triangular(0, {mean / 2}, {mean})",
            f"discrete([{mean / 2}, {2 * mean}], [0.7, 0.3])",
            f"hyperexponential([{mean / 2}, {2 * mean}], [0.7, 0.3])",
            f"sometimes(0.6, exponential(mean={mean}))",
        ]
    )


def by_class(rng, mean):
    return {name: {"service": any_time(rng, mean * rng.uniform(0.5, 1.2))} for name in CLASSES}


def extras(rng, mean):
    keys = {"target_wait": rng.choice([0, mean / 2]), "target_response": 1.7 * mean}
    return keys | ({"copies": 2} if rng.random() < 0.2 else {})


def product_form_station(rng, mean):
    kind = rng.choice(["queue", "queue", "ps", "delay"])
    servers = rng.choice([1, 1, 2, 3])
    mean *= servers
    if kind == "queue":
        keys = {
            "service": f"exponential(mean={mean})",
            "discipline": rng.choice(["fifo", "fifo", "lifo", "random"]),
        }
        return keys | {"servers": servers} | extras(rng, mean)
    keys = {"servers": "inf"} if kind == "delay" else {"servers": servers, "discipline": "ps"}
    return keys | {"per_class": by_class(rng, mean)} | extras(rng, mean)


def last_station(rng, kind, has_priorities):
    servers = rng.choice([1, 2, 5])
    markov = {"servers": servers, "service": f"exponential(mean={0.7 * servers})"}
    order = {"discipline": rng.choice(["fifo", "fifo", "lifo", "random"])}
    general = {"per_class": by_class(rng, 0.5)}
    limits = [
        {"capacity": servers + rng.randint(1, 4)},
        {"patience": f"exponential(mean={rng.choice([0.5, 3])})"},
        {"balk": {0: 0.2, 2: rng.choice([0.6, 1])}},
    ]
    choices = [
        general | order,
        general | order | {"unavailable": any_time(rng, 0.15)},
        general | {"preempt": "resume"},
        {"servers": servers, "capacity": servers, "per_class": by_class(rng, servers)},
        {
            "servers": servers,
            "capacity": servers + 3,
            "discipline": "ps",
            "per_class": by_class(rng, servers),
        },
        markov | order | ({} if has_priorities else rng.choice(limits) | rng.choice(limits)),
    ]
    return choices[kind % len(choices)] | extras(rng, 1)


def shares(rng, names, total=1.0):
    weights = [rng.uniform(0.3, 1) for _ in names]
    return {
        name: total * weight / sum(weights) for name, weight in zip(names, weights, strict=True)
    }


def generated(seed):
    rng = random.Random(seed)
    shape, variant = ["alone", "open", "alone", "closed", "alone", "mixed"][seed % 6], seed // 2
    classes = {name: {"target_response": rng.uniform(1, 3)} for name in CLASSES}
    if shape == "alone":
        has_priorities = variant % 7 < 5 and rng.random() < 0.6
        for keys in classes.values() if has_priorities else ():
            keys["priority"] = rng.randint(0, 2)
        source = {"rate": 1, "class": shares(rng, CLASSES), "to": "Last"}
        stations = {"Last": last_station(rng, min(variant % 7, 5), has_priorities)}
        return Network(classes=classes, sources={"In": source}, stations=stations)
    names = [f"S{index}" for index in range(rng.randint(1, 3))]
    stations = {name: product_form_station(rng, rng.uniform(0.1, 0.25)) for name in names}
    opened = {"open": CLASSES, "closed": [], "mixed": ["c"]}[shape]
    closed = [name for name in CLASSES if name not in opened]
    sources = {}
    if opened:
        sources = {"In": {"rate": 1, "class": shares(rng, opened), "to": names}}
        stations["Last"] = last_station(rng, rng.randint(0, 6), False)
    if closed:
        initial = {name: rng.randint(1, 4) for name in closed}
        stations["Think"] = {
            "servers": "inf",
            "service": "uniform(0, 2)",
            "initial": initial,
            "to": names,
        }
    for name in closed:
        classes[name] |= {"reference": "Think"}
    if rng.random() < 0.5:
        steps = [{"at": rng.choice(names), "probability": rng.choice([1, 0.6])} for _ in range(3)]
        classes["c"]["route"] = [*steps, "Last" if opened else "Think"]
    switches = rng.random() < 0.5
    for name in names:
        own = stations[name].setdefault("per_class", {})
        for job_class in CLASSES:
            ways_out = ["Last", "exit"] if job_class in opened else ["Think"]
            to = shares(rng, rng.sample(names, rng.randint(1, len(names))), 0.4) | shares(
                rng, ways_out, 0.6
            )
            own.setdefault(job_class, {})["to"] = to
            if switches and job_class != "c":
                own[job_class]["becomes"] = shares(rng, ["a", "b"])
    return Network(classes=classes, sources=sources, stations=stations)


def solved_with_fifo_where_needed(network):
    while True:
        try:
            return sojourn.solve(network)
        except sojourn.NoExactMethodError as error:
            assert "can come straight back" in str(error)
            network[error.path[1]].discipline = "fifo"


@pytest.mark.parametrize("way_back", ["Desk", "Switch"])
def test_a_job_that_comes_straight_back_under_lifo_changes_only_who_waits(way_back):
    network = Network(
        sources={"In": {"rate": 0.3, "to": "Desk"}},
        stations={
            "Desk": {
                "service": "exponential(mean=1)",
                "discipline": "lifo",
                "to": {way_back: 0.5, "exit": 0.5},
            },
            "Switch": {"servers": "inf", "service": 0, "to": "Desk"},
        },
    )
    solution, result = sojourn.solve(network), sojourn.run(network, seed=1, jobs=1, precision=0.04)
    assert "Desk.waited_fraction" not in solution
    assert_agrees(result["Desk.wait"], solution["Desk.wait"].value)
    # Only a first visit can find the server busy.
    assert_agrees(result["Desk.waited_fraction"], 0.6 / 2)


@pytest.mark.parametrize("seed", range(COUNT))
def test_solve_and_run_agree(seed):
    network = generated(seed)
    solution = solved_with_fifo_where_needed(network)
    result = sojourn.run(network, seed=seed, replications=20, warmup=200, until=8000, jobs=1)
    assert len(solution) > 30
    wrong, tight = [], 0
    for address, exact in solution.items():
        estimate = result[address]
        rounding = (0.006 if re.search(r"_p\d+$", address) else 1e-9) * exact.value + 1e-9
        if abs(estimate.value - exact.value) > 3 * estimate.half_width + rounding:
            wrong.append(f"{address} is {exact.value} in theory, but {estimate} in the run")
        tight += estimate.half_width <= 0.05 * exact.value + 1e-3
    assert wrong == []
    assert tight > 0.7 * len(solution)


def test_closed_jobs_on_copies_and_jobs_that_only_pass_through():
    network = Network(
        classes={"user": {"reference": "Think"}, "visitor": {}},
        stations={
            "Lobby": {"service": 1, "initial": {"visitor": 3}},
            "Think": {
                "service": "exponential(mean=2)",
                "copies": 3,
                "initial": {"user": 2},
                "to": "Cpu",
            },
            "Cpu": {"service": "exponential(mean=1.5)", "servers": 2, "to": "Think"},
        },
    )
    solution = sojourn.solve(network)
    result = sojourn.run(network, seed=1, replications=20, warmup=200, until=20_000, jobs=1)
    for address in (
        "system.jobs",
        "system[user].response",
        "Think.jobs",
        "Think#2.wait",
        "Cpu.wait_p90",
    ):
        assert_agrees(result[address], solution[address].value)
    assert solution["Lobby.jobs"].value == 0


def test_priorities_at_several_servers():
    network = Network(
        classes={"a": {}, "b": {"priority": 1}},
        sources={"In": {"rate": 2, "class": {"a": 0.4, "b": 0.6}, "to": "Desk"}},
        stations={"Desk": {"servers": 3, "service": "exponential(mean=1)"}},
    )
    solution = sojourn.solve(network)
    result = sojourn.run(network, seed=1, replications=20, warmup=200, until=20_000, jobs=1)
    assert solution.method == "M/M/c with priorities (Cobham)"
    for address in (
        "Desk[a].wait",
        "Desk[b].wait",
        "Desk.waited_fraction",
        "Desk[a].jobs_on_arrival",
    ):
        assert_agrees(result[address], solution[address].value)
