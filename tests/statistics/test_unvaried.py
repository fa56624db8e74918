"""A figure that a rule can move is not called exact because the rule happened never to act."""

import math

import pytest

import sojourn
from support import model

RARELY_BIG = """
    sources: {S: {interarrival: 1, limit: 10, attributes: {big: "uniform(0, 1) < 0.0001"}, to: A}}
    stations: {A: {service: 100 if job.big else 0.5}}
"""
RARELY_CHANGED = """
    variables: {v: %s}
    controls: [{every: exponential(mean=500000), assign: {v: 2}}]
    sources: {S: {%s, until: 10, to: A}}
    stations: {A: {service: 0.5, %s}}
"""


def run(text, **options):
    return sojourn.run(model(text), **{"seed": 1, "replications": 20, "jobs": 1} | options)


def test_a_rare_branch_leaves_times_open_and_shares_bounded():
    result = run(RARELY_BIG)
    assert result["A.response"].low < result["A.response"].value == 0.5
    assert result["A.response"].high == result["A.response_p99"].high == math.inf
    assert result["A.response_p50"].high == result["A.servers"].high / 2 == 0.5
    assert result["A.utilization"].value < result["A.utilization"].high < 1
    assert any("not exact" in note for note in result.notes)


@pytest.mark.parametrize(
    ("keys", "address"),
    [
        ((1, "interarrival: 1", "speed: v"), "A.response"),
        ((1, "interarrival: 1", "servers: v"), "A.servers"),
        ((0, "rate: v", "servers: 1"), "A.jobs"),
        ((0, "rate: v", "servers: 1"), "A.utilization"),
    ],
)
def test_a_control_that_never_fired_leaves_an_interval(keys, address):
    estimate = run(RARELY_CHANGED % keys)[address]
    assert estimate.high > estimate.value + 0.01


def test_rules_with_no_chance_in_them_stay_exact():
    estimate = run(RARELY_BIG.replace("uniform(0, 1) < 0.0001", "0"))["A.response"]
    assert estimate.low == estimate.high == 0.5


@pytest.mark.parametrize("reading", ["open", "A.servers"])
def test_a_measure_that_goes_by_a_timetable_follows_it_after_the_last_job(reading):
    text = f"""
        parameters: {{open: "timetable([1, 2, 3, 4], every=10)"}}
        sources: {{S: {{rate: 0.1, until: 40, to: A}}}}
        stations: {{A: {{service: 1, servers: open}}}}
        measures: {{staff: {{over_time: {reading}}}}}
    """
    for until in (None, 40):
        series = run(text, every=10, until=until).series["system.staff"]
        assert [each.value for each in series[:4]] == pytest.approx([1, 2, 3, 4])


def test_servers_that_follow_a_timetable_through_a_rule_are_given_by_interval():
    text = """
        variables: {extra: 1}
        sources: {S: {times: [0], to: A}}
        stations:
          A:
            service: discrete([5, 25], [0.5, 0.5])
            servers: extra + timetable([1, 2, 3], every=10)
    """
    result = run(text, every=10)
    assert [each.value for each in result.series["A.servers"]] == pytest.approx([2, 3, 4])
    long_ones = (result["A.response"].value - 5) / 20
    assert result.series["A.utilization"][1].value == pytest.approx(long_ones / 3)


def test_intervals_allow_for_a_long_branch_that_most_runs_miss():
    text = """
        sources: {S: {rate: 1, until: 50, attributes: {big: "uniform(0, 1) < 0.0005"}, to: A}}
        stations: {A: {servers: inf, service: "exponential(mean=1) + (1000 if job.big else 0)"}}
    """
    found = [run(text, seed=seed)["A.response"] for seed in range(30)]
    assert sum(each.value < 1.2 for each in found) > 10
    assert sum(each.low <= 1.5 <= each.high for each in found) >= 27


def test_a_closed_population_and_a_fixed_delay_stay_exact_beside_a_rule():
    text = """
        stations:
          Think: {servers: inf, initial: 5, service: 4, to: Desk}
          Desk: {service: exponential(mean=1), speed: 1 if here.jobs < 2 else 1.5, to: Think}
    """
    result = run(text, replications=None, precision="5%", budget=5e6)
    assert result["system.jobs"].half_width == pytest.approx(0, abs=1e-6)
    assert result["Think.response"].half_width == pytest.approx(0, abs=1e-6)
    assert result.precision.is_reached


def test_a_long_run_does_not_spend_its_budget_on_a_figure_that_never_varies():
    text = """
        sources: {S: {rate: 1, to: A}}
        stations: {A: {servers: inf, service: 2 if here.jobs > 50 else 1}}
    """
    result = run(text, replications=None, precision="5%", budget=2e7)
    assert result["A.response"].high == math.inf and not result.precision.is_reached
    assert result.events < 2e6


def test_a_source_that_nothing_blocks_is_busy_whatever_its_rules_do():
    network = model("""
        sources:
          In: {rate: 1, until: 20, attributes: {n: "1 + poisson(1)"}, split: job.n, to: A}
        stations: {A: {service: exponential(mean=0.3), to: J}}
        joins: {J: {}}""")
    result = sojourn.run(network, replications=10, seed=1, jobs=1)
    assert not [note for note in result.notes if "In." in note]


@pytest.mark.parametrize(
    ("stop", "is_exact"), [("", True), (", job: finish", False), (", uses: Crew", False)]
)
def test_planned_stops_are_exact_beside_a_rule_unless_they_can_be_kept_waiting(stop, is_exact):
    text = f"""
        pools: {{Crew: 1}}
        sources: {{S: {{interarrival: 100, first: 10, to: A}}}}
        stations:
          A:
            service: 95 if uniform(0, 1) < 0.00001 else 1
            servers: 1
            uses: Crew
            breakdown: {{every: 100, first: 50, repair: 15{stop}}}
    """
    estimate = run(text, until=1000, replications=10)["A.unavailable"]
    assert estimate.value == pytest.approx(0.15)
    assert (estimate.half_width < 1e-4) == is_exact


@pytest.mark.parametrize("service", ["", " * (2 if here.waiting > 3 else 1)"])
def test_a_team_with_nobody_in_it_serves_exactly_nobody(service):
    text = f"""
        sources: {{S: {{rate: 0.4, until: 100, to: A}}}}
        stations:
          A:
            service: exponential(mean=1){service}
            servers: {{Days: {{count: 1}}, Nights: {{count: 0}}}}
    """
    result = run(text)
    assert result["A/Nights.departures"].high == result["A/Nights.throughput"].high == 0
    assert result["A/Days.departures"].half_width > 0


def test_a_source_is_one_busy_server_whatever_sets_its_rate():
    text = """
        variables: {open: 1}
        controls: [{every: 10, assign: {open: 1 - open}}]
        sources: {In: {rate: open, until: 100, to: A}}
        stations: {A: {service: exponential(mean=0.5)}}
    """
    result = run(text)
    for metric in ("jobs", "utilization", "servers"):
        assert (result[f"In.{metric}"].low, result[f"In.{metric}"].high) == pytest.approx((1, 1))
    assert not [note for note in result.notes if "In." in note]
