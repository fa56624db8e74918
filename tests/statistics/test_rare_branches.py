"""Intervals allow for a rule's costly branch that a run missed, unless it is out of reach."""

import pytest

import sojourn
from support import model

DESK = """
variables: {down: 0}
controls: %s
sources: {In: {rate: %s, to: Desk}}
stations: {Desk: {%s}}
run: {warmup: 100, until: 1100, replications: 10}
"""
PLAIN = "service: exponential(mean=1)"
OUTAGE = "[{every: 'exponential(mean=200 if down else 20000)', assign: {down: 1 - down}}]"


def desk(keys=PLAIN, controls="[]", rate="0.5"):
    return model(DESK % (controls, rate, keys))


def runs(network, address, seeds=30):
    return [sojourn.run(network, seed=seed, jobs=1)[address] for seed in range(seeds)]


def assert_held(found, truth, missed_below):
    assert sum(each.value < missed_below for each in found) > len(found) / 3
    assert sum(each.low <= truth <= each.high for each in found) >= 0.9 * len(found)


@pytest.mark.parametrize(
    ("attributes", "service"),
    [
        ("{}", "exponential(mean=1) + (5000 if here.jobs > 13 else 0)"),
        ("{}", "exponential(mean=1) + 5000 * (here.jobs > 13)"),
        ("{}", "exponential(mean=1) + 5000 * min(1, max(0, here.jobs - 13))"),
        ("{extra: 5000 if Desk.jobs >= 13 else 0}", "exponential(mean=1) + job.extra"),
    ],
)
def test_a_long_branch_that_the_queue_decides(attributes, service):
    network = model(f"""
    sources: {{In: {{rate: 4, until: 20, attributes: {attributes}, to: Desk}}}}
    stations: {{Desk: {{servers: inf, service: "{service}"}}}}
    run: {{replications: 10}}
    """)
    truth = sojourn.run(network, seed=99, jobs=1, replications=4000)["Desk.response"].value
    assert truth > 1.5
    assert_held(runs(network, "Desk.response"), truth, 1.2)


def test_precision_is_not_reached_before_a_rare_branch_is_ruled_out():
    network = desk("service: exponential(mean=1) + (500 if job.number == 10**9 else 0)")
    result = sojourn.run(network, seed=1, jobs=1, precision="10%", budget=1e6)
    assert not result.precision.is_reached
    assert any("long values of the service at Desk" in note for note in result.notes)


@pytest.mark.parametrize(
    "keys",
    [
        "service: exponential(mean=1) + (10**6 if here.waiting > 200 else 0)",
        "service: exponential(mean=1) + (10**6 if job.waited > 500 else 0)",
        "capacity: 8, service: exponential(mean=1) + (10**6 if here.jobs > 8 else 0)",
        "service: exponential(mean=1) + (10**6 if down else 0)",
        "service: exponential(mean=1) * (1 / here.servers if here.servers > 0 else 0)",
        "service: exponential(mean=1) * (1.5 if here.waiting > 9 else 1)",
    ],
)
def test_a_branch_that_is_mild_or_out_of_reach_costs_nothing(keys):
    assert not sojourn.run(desk(keys), seed=1, jobs=1).estimator.blind_spots.allowances()


@pytest.mark.parametrize(
    ("keys", "rate"),
    [
        (f"{PLAIN}, speed: 1 - down", "0.5"),
        (f"{PLAIN}, servers: 0 if down else 1", "0.5"),
        (f"{PLAIN}, start_if: not down", "0.5"),
        ("service: exponential(mean=20 if down else 1)", "0.5"),
        (PLAIN, "2 if down else 0.5"),
    ],
)
def test_a_spell_that_a_control_seldom_starts(keys, rate):
    network = desk(keys, OUTAGE, rate)
    truth = sojourn.run(network, seed=99, jobs=1, replications=1000)["Desk.jobs"].value
    assert truth > 1.5
    assert_held(runs(network, "Desk.jobs"), truth, 1.2)


def test_a_spell_that_a_long_queue_starts():
    controls = """[{when: Desk.jobs > 13, assign: {down: 1}},
                   {when: down, delay: 300, assign: {down: 0}}]"""
    network = desk(f"{PLAIN}, speed: 1 - down", controls)
    truth = sojourn.run(network, seed=99, jobs=1, replications=1000)["Desk.jobs"].value
    assert_held(runs(network, "Desk.jobs"), truth, 1.2)


@pytest.mark.parametrize(
    ("keys", "controls"),
    [
        (f"{PLAIN}, servers: 1 + down", OUTAGE),
        (f"{PLAIN}, speed: 1 - down / 10", OUTAGE),
        (
            f"{PLAIN}, speed: 1 - down",
            OUTAGE.replace("200 if down else 20000", "1 if down else 50"),
        ),
        (f"{PLAIN}, speed: 1 - down", "[{when: Desk.jobs > 200, assign: {down: 1}}]"),
        (f"{PLAIN}, speed: 1 - down", "[{every: 50000, assign: {down: 1}}]"),
    ],
)
def test_a_spell_that_helps_or_is_mild_or_common_or_out_of_reach_costs_nothing(keys, controls):
    result = sojourn.run(desk(keys, controls), seed=1, jobs=1)
    assert "Desk.wait" not in result.estimator.blind_spots.allowances()


def test_a_rare_route_that_the_queue_decides():
    network = model("""
    sources: {In: {rate: 0.5, to: [{if: Desk.jobs >= 13, to: Slow}, {to: Desk}]}}
    stations:
      Desk: {service: exponential(mean=1)}
      Slow: {servers: inf, service: 8000}
    run: {warmup: 100, until: 1100, replications: 10}
    """)
    full = 0.5**14 / (1 - 0.5**14)  # of the time, in M/M/1/13
    assert_held(runs(network, "system.response"), 2 + 8000 * full, 2.3)
