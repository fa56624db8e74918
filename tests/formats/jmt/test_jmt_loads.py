"""Service, routing and balking that go by the number of jobs."""

import math

import pytest
from formats.jmt.builder import (
    NULL,
    Jsim,
    balking,
    by_load,
    chances,
    chances_by_load,
    constant,
    exp,
    jmva,
    law,
    load,
    one_queue,
    run,
    sharing,
)
from formats.jmt.chains import birth_and_death, expected, mean, stationary

import sojourn
from support import assert_agrees


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("n", 3),
        (" 1 + 2 * n ", 7),
        ("12/n/2", 2),
        ("1/2n", 1.5),
        ("10-n-2", 5),
        ("-n^2+10", 1),
        ("2^n^2/128", 4),
        ("2*-n+8", 2),
        ("8/5%n", 4),
        ("2*5%n", 4),
        ("2SQRT(n+1)", 4),
        ("log(100)+log2(n+1)+ln(e)", 5),
        ("abs(1-n)*exp(0)+PI", 2 + math.pi),
        ("25e-1*(n-1)", 5),
    ],
)
def test_a_mean_is_read_by_jmts_own_rules_of_arithmetic(tmp_path, formula, value):
    file = Jsim(closed={"A": (3, "Q")}).queue("Q", by_load({1: formula}, constant(9)), "Q")
    result = sojourn.run(load(tmp_path, file), until=100, replications=1)
    assert result["Q.throughput"].value * 100 == pytest.approx(100 / value, abs=1)
    assert result["Q.response_max"].value == pytest.approx(3 * value)


@pytest.mark.parametrize(
    ("shape", "variation"),
    [
        (exp(7), 1),
        (law("Erlang", alpha=9, r=4), 1 / 4),
        (law("GammaDistr", alpha=2, beta=9), 1 / 2),
        (law("Uniform", min=10, max=30), 1 / 12),
        (law("HyperExp", p=0.5, lambda1=1, lambda2=1 / 3), 3 / 2),
        (law("Pareto", alpha=6, k=9), 1 / 24),
        (law("Normal", mean=9, standardDeviation=0.2), 0.04),
    ],
    ids=["exponential", "Erlang", "gamma", "uniform", "hyperexponential", "Pareto", "normal"],
)
def test_a_range_sets_the_mean_and_keeps_the_shape(tmp_path, shape, variation):
    """Pollaczek and Khinchine, since no more than 1,000 jobs ever come together."""
    result = run(tmp_path, one_queue(times=by_load({1: "3/2-1/2", 1000: "n"}, shape)))
    assert_agrees(result["Q.wait"], (1 + variation) / 2)


def test_a_range_with_no_formula_keeps_its_own_mean(tmp_path):
    assert_agrees(run(tmp_path, one_queue(times=by_load({1: None}, exp(2))))["Q.utilization"], 0.25)


def test_any_number_of_ranges_is_read(tmp_path):
    times = by_load({n: n for n in range(1, 400)}, constant(1))
    file = Jsim(closed={"A": (277, "Q")}).queue("Q", times, "Q")
    result = sojourn.run(load(tmp_path, file), until=27700, replications=1)
    assert result["Q.departures"].value == pytest.approx(100, abs=1)


def test_the_time_is_drawn_for_the_jobs_there_as_service_starts(tmp_path):
    def moves(state):
        jobs, rate = state
        if jobs < 4:
            yield 1, (jobs + 1, rate or 1)
        if jobs:
            yield rate, (jobs - 1, jobs - 1)

    result = run(tmp_path, one_queue(gaps=exp(1), times=by_load({1: "1/n"}), size=4))
    assert_agrees(result["Q.jobs"], expected(stationary((0, 0), moves), lambda state: state[0]))


@pytest.mark.parametrize("kind", ["shared", "delay"])
def test_a_job_that_starts_at_once_keeps_the_time_drawn_on_arrival(tmp_path, kind):
    def moves(rates):
        if len(rates) < 3:
            yield 3 - len(rates), tuple(sorted((*rates, 1 / (len(rates) + 1))))
        for at, rate in enumerate(rates):
            yield rate / (len(rates) if kind == "shared" else 1), rates[:at] + rates[at + 1 :]

    file, times = Jsim(closed={"A": (3, "Think")}).delay("Think", exp(1), "Q"), by_load({1: "n"})
    if kind == "shared":
        file.queue("Q", times, "Think", server="PSServer")
    else:
        file.delay("Q", times, "Think")
    assert_agrees(run(tmp_path, file)["Q.jobs"], expected(stationary((), moves), len))


@pytest.mark.parametrize("order", ["TailStrategy", "RandStrategy"])
def test_a_job_that_comes_back_counts_only_if_it_is_in_time(tmp_path, order):
    def start(to):
        return Jsim(closed={"A": (2, "Q")}).queue("Q", by_load({1: 1, 2: 4}), to, order=order)

    for file, time in [
        (start("Q"), 4),
        (start("X").router("X", "Q"), 4),
        (start("X").router("X", "Y").router("Y", "Q"), 1),
        (start("X").router("X", ["Q", "Y"], chances(Q=1 / 3, Y=2 / 3)).router("Y", "X"), 2),
    ]:
        assert_agrees(run(tmp_path, file)["Q.throughput"], 1 / time)


def test_routing_counts_the_jobs_of_the_class_with_the_one_that_leaves(tmp_path):
    route = chances_by_load({1: {"X": 1}, 2: {"X": 0.5, "Y": 0.5}, 4: {"Y": 1}})
    file = Jsim("A", "B b").source("In", exp(1.5), "Q 1").delay("Q 1", exp(1), ["X", "Y"], route)
    result = run(tmp_path, file.router("X", "Sink").router("Y", "Sink").sink(), 2000)
    others = [math.exp(-1.5) * 1.5**n / math.factorial(n) for n in range(3)]
    assert_agrees(result["X[B b].throughput"], 1.5 * (others[0] + (others[1] + others[2]) / 2))


def test_routing_by_load_at_a_queue_and_out_of_a_region(tmp_path):
    route = chances_by_load({1: {"X": 1}, 2: {"Sink": 1}})
    file = Jsim("A").source("In", exp(0.5), "Q").queue("Q", exp(1), ["X", "Sink"], route)
    result = run(tmp_path, file.router("X", "Sink").sink().region("R", "Q", 100))
    assert_agrees(result["X.throughput"], 0.5 * 0.5)


@pytest.mark.parametrize("kind", ["source", "router"])
def test_a_node_that_holds_no_jobs_routes_by_its_first_range(tmp_path, kind):
    route = chances_by_load({1: {"X": 0.25, "Sink": 0.75}, 2: {"Sink": 1}})
    file = Jsim("A").router("X", "Sink").sink()
    if kind == "source":
        file.source("In", exp(1), ["X", "Sink"], route)
    else:
        file.source("In", exp(1), "R").router("R", ["X", "Sink"], route)
    assert_agrees(run(tmp_path, file, 2000)["X.throughput"], 0.25)


@pytest.mark.parametrize(
    "options",
    [{"servers": 2}, {"servers": 2, "order": "HeadStrategy"}, sharing("EPS", {"A": 1}, most=2)],
    ids=["fifo", "lifo", "limited sharing"],
)
def test_balking_goes_by_the_jobs_that_wait(tmp_path, options):
    """No job balks at an empty queue, whatever the first range says."""
    file = one_queue(gaps=exp(2), patience=balking({0: 0.25, 2: 0.5, 4: 1}), **options)
    servers = options.get("servers", 1)
    present = birth_and_death([2, 2, 2, 1.5, 1, 1], [1, *[servers] * 5])
    result = run(tmp_path, file, 4000)
    assert_agrees(result["Q.jobs"], mean(present))
    assert_agrees(result["Q.balk_fraction"], present[3:] @ [0.25, 0.5, 0.5, 1])


def test_balking_by_priority_leaves_out_the_jobs_that_will_go_later(tmp_path):
    def moves(state):
        is_busy, low, high = state
        if not is_busy:
            yield 2, (True, 0, 0)
            return
        yield 1 * (low + high < 3), (True, min(low + 1, 3), high)
        yield (1, 0.5, 0)[high], (True, low, min(high + 1, 2))
        yield 1, (True, low, high - 1) if high else (low > 0, max(low - 1, 0), 0)

    patience = {"A": balking({3: 1}, True), "B": balking({1: 0.5, 2: 1}, True)}
    file = one_queue(
        "A", "B", gaps=exp(1), priorities={"B": 1}, order="TailStrategyPriority", patience=patience
    )
    result, exact = run(tmp_path, file, 4000), stationary((False, 0, 0), moves)
    assert_agrees(result["Q[A].queue"], expected(exact, lambda state: state[1]))
    assert_agrees(result["Q[B].abandon_fraction"], expected(exact, lambda state: state[2] / 2))


def test_a_class_that_never_balks_is_counted_by_one_that_does(tmp_path):
    file = one_queue("A", "B", patience={"A": balking({1: 1}), "B": NULL}, size=3)
    present = birth_and_death([1, 1, 0.5], [1, 1, 1])
    assert_agrees(run(tmp_path, file)["Q[A].throughput"], 0.5 * present[:2].sum())


@pytest.mark.parametrize("name", ["Disk", "here"])
def test_a_load_dependent_station_of_jmva_works_at_the_rate_for_its_jobs(tmp_path, name):
    stations = {"Think": ("delaystation", [2], [1]), name: ("ldstation", ["0.5;0.4;0.25"], [2])}
    present = birth_and_death([2, 1.5, 1, 0.5], [1, 1.25, 2, 2])
    result = run(tmp_path, jmva({"C": 4}, stations), 4000)
    assert_agrees(result[f"{name}.jobs"], mean(present))
    assert_agrees(result[f"{name}.utilization"], 1 - present[0])
