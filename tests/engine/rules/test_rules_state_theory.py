"""Rules that read the state, against exact results and against the same rules in Python."""

import math

import pytest

import sojourn
from support import assert_agrees, model


def estimates(text, until=4000):
    return sojourn.run(model(text), seed=7, replications=24, jobs=1, warmup=until / 20, until=until)


def one_station(rate, keys, more=""):
    return f"""
        sources: {{S: {{rate: {rate}, attributes: {{u: "uniform(0, 1)"}}, to: A}}}}
        stations: {{A: {{{keys}}}}}
        {more}"""


def birth_death_mean(birth, death, states=200):
    weights = [1.0]
    for count in range(1, states):
        weights.append(weights[-1] * birth(count - 1) / death(count))
    return sum(count * weight for count, weight in enumerate(weights)) / sum(weights)


@pytest.mark.parametrize(
    "keys",
    ["discipline: fifo", "discipline: ps", "discipline: round_robin(quantum=0.4)",
     "priority: job.u, preempt: resume"],
)  # fmt: skip
def test_a_speed_that_grows_with_the_crowd_gives_a_birth_death_chain(keys):
    text = one_station(1.5, f"service: exponential(mean=1), speed: sqrt(here.jobs), {keys}")
    assert_agrees(estimates(text)["A.jobs"], birth_death_mean(lambda _: 1.5, math.sqrt))


def test_a_rate_that_a_control_lowers_stays_poisson():
    controls = """variables: {busy: 0}
        controls: [{when: A.jobs >= 3, assign: {busy: 1}}, {when: A.jobs < 3, assign: {busy: 0}}]"""
    text = one_station("0.5 if busy else 2", "service: exponential(mean=1)", controls)
    truth = birth_death_mean(lambda count: 0.5 if count >= 3 else 2, lambda _: 1)
    assert_agrees(estimates(text)["A.jobs"], truth)


def test_a_second_server_that_a_control_calls_in():
    controls = """variables: {n: 1}
        controls: [{when: A.jobs >= 4, assign: {n: 2}}, {when: A.jobs < 4, assign: {n: 1}}]"""
    text = one_station(1.2, "servers: n, shift_end: resume, service: exponential(mean=1)", controls)
    truth = birth_death_mean(lambda _: 1.2, lambda count: 2 if count >= 4 else 1)
    assert_agrees(estimates(text)["A.jobs"], truth)


@pytest.mark.parametrize("order", ["fifo", "random", "least(job.u * job.waited)"])
def test_a_server_that_leaves_two_jobs_waiting_adds_two_to_the_crowd(order):
    keys = f"service: exponential(mean=1), start_if: here.waiting > 2, discipline: {order}"
    assert_agrees(estimates(one_station(0.6, keys))["A.jobs"], 2 + 0.6 / 0.4)


@pytest.mark.parametrize(
    "keys",
    ["discipline: least(job.u)", "discipline: least(job.u + 0 * now)", "priority: job.u"],
)
def test_shortest_first_by_an_attribute_has_phipps_mean_wait(keys):
    rate, steps = 1.4, 2000
    sizes = [(step + 0.5) / steps for step in range(steps)]
    truth = sum(rate / 6 / (1 - rate * size**2 / 2) ** 2 for size in sizes) / steps
    assert_agrees(estimates(one_station(rate, f"service: job.u, {keys}"))["A.wait"], truth)


def test_a_firing_comes_as_a_renewal_process():
    controls = """variables: {lit: 0}
        controls: [{every: "uniform(0, 2) if lit else exponential(mean=3)",
                    assign: {lit: 1 - lit}}]"""
    result = estimates(one_station("4 * lit", "servers: inf, service: 1", controls))
    assert_agrees(result["A.throughput"], 4 * 1 / (1 + 3))


AS_FUNCTIONS = {
    "start_if": (
        "job.u < 0.8 or here.waiting > 2",
        lambda job, net: job.attributes["u"] < 0.8 or net.here.waiting > 2,
    ),
    "speed": ("1 + here.waiting / 4", lambda net: 1 + net.here.waiting / 4),
    "pick": ("least(-server.idle_for)", sojourn.least(lambda job, net: -net.server.idle_for)),
    "servers": ("2 + extra", lambda net: 2 + net.variables["extra"]),
}


@pytest.mark.parametrize("key", AS_FUNCTIONS)
@pytest.mark.parametrize("keys", ["discipline: random", "batch: {max: 2}", "discipline: srpt"])
def test_a_function_gives_the_figures_of_its_expression(key, keys):
    more = "variables: {extra: 0}\n        controls: [{every: 3, assign: {extra: 1 - extra}}]"
    network = model(one_station(1.6, f"servers: 2, service: exponential(mean=1), {keys}", more))
    figures = []
    for rule in AS_FUNCTIONS[key]:
        result = sojourn.run(
            network, set={f"A.{key}": rule}, seed=3, replications=2, until=150, jobs=1
        )
        figures.append([result[name].value for name in ("A.wait", "A.wait_max", "A.utilization")])
    assert figures[0] == figures[1]
