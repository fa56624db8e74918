"""Each feature of JMT, translated and simulated, against theory or a trace worked by hand."""

import math

import pytest
from formats.jmt.builder import (
    SHORTEST,
    TURNS,
    Jsim,
    branches,
    chances,
    constant,
    exp,
    jmva,
    law,
    load,
    one_queue,
    part,
    phase_type,
    run,
    setting,
)
from formats.jmt.chains import birth_and_death, mean

from support import assert_agrees


@pytest.mark.parametrize(
    ("time", "expected_mean", "variance"),
    [
        (exp(4), 1 / 4, 1 / 16),
        (exp("Infinity"), 0, 0),
        (law("Erlang", alpha="Infinity", r=2), 0, 0),
        (law("HyperExp", p=0.2, lambda1="Infinity", lambda2=2), 0.4, 0.4 - 0.16),
        (law("Coxian", lambda0="Infinity", lambda1=2, phi0=0.2), 0.4, 0.4 - 0.16),
        (constant(2.5), 2.5, 0),
        (part("ZeroServiceTimeStrategy"), 0, 0),
        (law("Uniform", min=1, max=4), 2.5, 9 / 12),
        (law("Erlang", alpha=0.8, r=4), 5, 4 / 0.64),
        (law("HyperExp", p=0.2, lambda1=0.5, lambda2=2), 0.8, 2 * (0.2 * 4 + 0.8 / 4) - 0.64),
        (law("Coxian", lambda0=4, lambda1=0.5, phi0=0.875), 0.5, 1),
        (law("Normal", mean=10, standardDeviation=2), 10, 4),
        (law("Normal", mean=0, standardDeviation=1), math.sqrt(2 / math.pi), 1 - 2 / math.pi),
        (law("Lognormal", mu=-1, sigma=0.5), math.exp(-0.875), math.expm1(0.25) * math.exp(-1.75)),
        (law("GammaDistr", alpha=3, beta=2), 6, 12),
        (law("Weibull", alpha=3, r=2), 3 * math.gamma(1.5), 9 * (1 - math.pi / 4)),
        (law("Pareto", alpha=9, k=2), 18 / 8, 4 * 9 / (64 * 7)),
        (phase_type([0.5, 0.5, 0], [[-2, 1, 0.5], [0, -1, 1], [0, 0, -4]]), 1.21875, 1.1240234375),
    ],
)
def test_distributions_keep_their_mean_and_variance(tmp_path, time, expected_mean, variance):
    times = load(tmp_path, one_queue(times=time))["Q"].sample_service(300_000, rng=1)
    assert times.mean() == pytest.approx(expected_mean, rel=0.01)
    assert times.var() == pytest.approx(variance, rel=0.04)


def test_the_larger_priority_goes_first(tmp_path):
    result = run(
        tmp_path,
        one_queue(
            "Low", "High", gaps=exp(0.3), priorities={"High": 5}, order="TailStrategyPriority"
        ),
        20000,
    )
    assert_agrees(result["Q[High].wait"], 0.6 / 0.7)
    assert_agrees(result["Q[Low].wait"], 0.6 / 0.7 / 0.4)


def test_priorities_count_only_where_the_queue_uses_them(tmp_path):
    result = run(tmp_path, one_queue("Low", "High", gaps=exp(0.3), priorities={"High": 5}), 20000)
    assert_agrees(result["Q[High].wait"], 1.5)


def test_one_queue_may_ignore_the_priorities_that_another_goes_by(tmp_path):
    design = Jsim("Low", "High", priorities={"High": 5}).source("In", exp(0.3), "Plain").sink()
    design = design.queue("Plain", exp(1), "Q").queue(
        "Q", exp(1), "Sink", order="TailStrategyPriority"
    )
    result = run(tmp_path, design, 20000)
    assert_agrees(result["Plain[High].wait"], 1.5)
    assert_agrees(result["Q[High].wait"], 0.6 / 0.7)


def test_preemption(tmp_path):
    order = "FCFSPRStrategyPriority"
    extra = Jsim("Low", "High").array("PreemptiveStrategy", order, part, kind="QueuePutStrategy")
    keys = {"order": order, "server": "PreemptiveServer", "extra": extra}
    result = run(tmp_path, one_queue("Low", "High", gaps=exp(0.3), priorities={"High": 1}, **keys))
    assert_agrees(result["Q[High].response"], 1 / 0.7)


@pytest.mark.parametrize(
    ("order", "discipline"),
    [
        ("HeadStrategy", "lifo"),
        ("RandStrategy", "random"),
        ("SJFStrategy", "shortest_first"),
        ("SRPTStrategy", "srpt"),
    ],
)
def test_disciplines(tmp_path, order, discipline):
    assert load(tmp_path, one_queue(order=order))["Q"].discipline == discipline


def test_processor_sharing_ignores_the_variance(tmp_path):
    assert_agrees(run(tmp_path, one_queue(times=constant(1), server="PSServer"))["Q.response"], 2)


def test_a_full_queue_drops(tmp_path):
    result = run(tmp_path, one_queue(gaps=exp(2), size=3, servers=2))
    assert_agrees(result["Q.drop_fraction"], birth_and_death([2, 2, 2], [1, 2, 2])[-1])


def test_fewer_places_than_servers(tmp_path):
    assert_agrees(run(tmp_path, one_queue(gaps=exp(1), size=1, servers=2))["Q.utilization"], 0.25)


def test_a_waiting_queue_loses_nobody(tmp_path):
    assert_agrees(run(tmp_path, one_queue(size=1, full="waiting queue"))["Q.jobs"], 1)


def test_one_class_is_dropped_while_another_overflows(tmp_path):
    result = run(tmp_path, one_queue("A", "B", size=1, full={"A": "drop", "B": "waiting queue"}))
    assert_agrees(result["Q[A].drop_fraction"], 2 / 3)
    assert_agrees(result["Q[B].throughput"], 0.5)


def test_retrials(tmp_path):
    result = run(tmp_path, one_queue(size=1, full="retrial", retry=exp(2)), 20000)
    assert_agrees(result["Q orbit.jobs"], 0.5 * (0.5 + 0.5 / 2) / (1 - 0.5))


def test_reneging(tmp_path):
    result = run(tmp_path, one_queue(gaps=exp(2), patience=exp(1, holder="Reneging")))
    assert_agrees(result["Q.jobs"], 2)  # leaving at the rate of service, waiting or not, is M/M/inf


def test_a_job_that_arrives_as_another_leaves_finds_room(tmp_path):
    result = run(tmp_path, one_queue(gaps=constant(1), times=constant(1), size=1), 100, 1)
    assert result["Q.dropped"].value == 0


def test_each_class_takes_its_own_turns(tmp_path):
    file = Jsim("A", "B").source("In", exp(0.5), ["X", "Y"], TURNS).sink()
    result = run(
        tmp_path, file.delay("X", exp(1), "Sink").delay("Y", exp(1), "Sink"), replications=1
    )
    for name in "AB":
        assert abs(result[f"X[{name}].arrivals"].value - result[f"Y[{name}].arrivals"].value) <= 1


def test_shortest_queue(tmp_path):
    file = Jsim("A").source("In", exp(1), "R").router("R", ["X", "Y"], SHORTEST).sink()
    result = run(
        tmp_path, file.queue("X", exp(1), "Sink", size=1).queue("Y", exp(1), "Sink", size=1)
    )
    assert_agrees(result["system.lost_fraction"], 0.2)  # Erlang's B for two servers


def test_closed_classes_skip_sinks(tmp_path):
    file = (
        Jsim("A", closed={"C": (2, "D")})
        .source("In", {"A": exp(1)}, "D")
        .delay("D", exp(1), ["D", "Sink"])
        .sink()
    )
    result = run(tmp_path, file)
    assert_agrees(result["D[C].jobs"], 2)
    assert_agrees(result["system[A].response"], 2)
    assert_agrees(result["system[C].throughput"], 2)


def test_several_sinks_keep_their_names(tmp_path):
    file = (
        Jsim("A")
        .source("In", exp(1), ["Good", "Bad"], chances(Good=0.8, Bad=0.2))
        .sink("Good")
        .sink("Bad")
    )
    assert_agrees(run(tmp_path, file)["Bad.throughput"], 0.2)


def test_sources_of_different_kinds_keep_the_nodes_name(tmp_path):
    result = run(tmp_path, one_queue("A", "B", gaps={"A": exp(0.2), "B": constant(4)}))
    assert_agrees(result["In[A].throughput"], 0.2)
    assert result["In[B].throughput"].value == pytest.approx(0.25, abs=0.001)


def test_a_class_switch_routes_by_the_new_class_and_takes_rows_as_weights(tmp_path):
    routes = {"A": chances(X=1), "B": chances(Y=1)}
    file = (
        Jsim("A", "B")
        .source("In", {"A": exp(1)}, "S")
        .switch("S", {"A": {"A": 3, "B": 1}}, ["X", "Y"], routes)
    )
    result = run(
        tmp_path, file.delay("X", {"A": exp(1)}, "Sink").delay("Y", {"B": exp(1)}, "Sink").sink()
    )
    assert_agrees(result["X[A].throughput"], 0.75)
    assert_agrees(result["Y[B].throughput"], 0.25)


@pytest.mark.parametrize(("reference", "cycle"), [("X", 3), ("Y", 3), ("To A", 3)])
def test_a_cycle_ends_at_the_reference_of_the_present_class(tmp_path, reference, cycle):
    """A job goes round twice, once as each class, and passes one reference each time."""
    file = (
        Jsim(closed={"A": (1, "X"), "B": (0, reference)})
        .delay("X", constant(1), "Y")
        .delay("Y", constant(2), "To A")
    )
    result = run(tmp_path, file.switch("To A", {"A": {"B": 1}, "B": {"A": 1}}, "X"), replications=1)
    assert result["system.response"].value == pytest.approx(cycle, rel=0.01)


def forked(needs=-1, rate=1, **fork):
    file = (
        Jsim("A")
        .source("In", exp(rate), "F")
        .fork("F", ["X", "Y"], **fork)
        .join("J", "Sink", needs)
        .sink()
    )
    return file.delay("X", exp(1), "J").delay("Y", exp(1), "J")


@pytest.mark.parametrize(
    ("file", "response"),
    [
        (forked(), 1 + 1 / 2),
        (forked(needs=1), 1 / 2),
        (forked(tasks=2), 1 + 1 / 2 + 1 / 3 + 1 / 4),
        (
            forked(table=branches(X=(1, {1: 1}), Y=(0.5, {1: 0.5, 2: 0.5}))),
            0.5 + 0.25 * 1.5 + 0.25 * 11 / 6,
        ),
        # One job at a time is M/G/1, where the longer of two tasks has the moments 1.5 and 3.5.
        (forked(rate=0.3, most=1), 1.5 + 0.3 * 3.5 / (2 * 0.55)),
    ],
)
def test_fork_and_join(tmp_path, file, response):
    assert_agrees(run(tmp_path, file, 20000)["system.response"], response)


def test_a_logger_passes_jobs_on_and_writes_nothing(tmp_path):
    logger = "LogTunnel", setting("logfileName", "log.csv"), setting("logfilePath", tmp_path)
    file = (
        Jsim("A", settings=f'logPath="{tmp_path}"')
        .source("In", exp(1), "L")
        .router("L", "Sink", tunnel=logger)
    )
    assert_agrees(run(tmp_path, file.sink())["L.throughput"], 1)
    assert [path.name for path in tmp_path.iterdir()] == ["model.jsimg"]


def test_jmva_open_classes_with_any_visit_counts(tmp_path):
    stations = {
        "Rare": ("listation", [1, 1], [0.25, 0]),
        "Often": ("listation", [0.1, 0.3], [3, 1]),
        "Pause": ("delaystation", [2, 2], [0.5, 1]),
    }
    result = run(tmp_path, jmva({"A": 1.0, "B": 0.5}, stations))
    assert_agrees(result["Rare.jobs"], 0.25 / 0.75)
    assert_agrees(result["Often[B].jobs"], 0.15 / 0.55)
    assert_agrees(result["system[A].response"], 0.25 / 0.75 + 0.3 / 0.55 + 1)


@pytest.mark.parametrize(
    ("references", "visits_per_cycle"), [(None, 2), ({"C": "Think"}, 1), ({"C": "Desk"}, 0.25)]
)
@pytest.mark.parametrize(
    "desk", [('listation servers="2"', [0.25], [8]), ("ldstation", ["0.25;0.125;0.125"], [8])]
)
def test_jmva_closed_classes_count_cycles_at_their_reference(
    tmp_path, desk, references, visits_per_cycle
):
    result = run(
        tmp_path, jmva({"C": 3}, {"Desk": desk, "Think": ("delaystation", [1], [2])}, references)
    )
    at_the_desk = mean(birth_and_death([3, 2, 1], [1, 2, 2]))
    assert_agrees(result["Desk.jobs"], at_the_desk)
    assert_agrees(result["system.throughput"], (3 - at_the_desk) / visits_per_cycle)
