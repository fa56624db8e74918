"""A rare cause with a large effect is either seen often enough, or allowed for."""

import math

import pytest
from scipy import stats

import sojourn
from sojourn.studies.saved_results import page_of
from support import assert_agrees, command, model

SEEDS = 40
BREAKDOWN = """
    sources: {S: {rate: 0.25, to: A}}
    stations:
      A:
        service: exponential(mean=2)
        breakdown: {uptime: exponential(mean=20000), repair: exponential(mean=240)}
    run: {until: 480}
"""
LONG_CLASS = """
    classes: {usual: {}, major: {}}
    sources: {S: {rate: 0.5, class: {usual: 0.999998, major: 0.000002}, to: A}}
    stations: {A: {service: exponential(mean=1),
                   per_class: {major: {service: exponential(mean=500)}}}}
"""
BUSY_DAY = """
    sources:
      S:
        rate: once(discrete([0.2, 2], [0.97, 0.03]))
        until: 100
        to: A
      Apart: {rate: 0.2, until: 100, to: B}
    stations:
      A: {servers: inf, service: exponential(mean=1), target_response: 1}
      B: {service: exponential(mean=1)}
"""
# With a server for everyone, each job's response is the sum of its services. Each has a mean of 2.
ROUTE = """
    sources: {S: {rate: 1, until: 20, to: A}}
    stations:
      A: {servers: inf, service: exponential(mean=1), to: {exit: 0.999, Lab: 0.001}}
      Lab: {servers: inf, service: 1000}
"""
STEP = """
    classes: {job: {route: [A, {at: A, probability: 0.001, service: 1000}]}}
    sources: {S: {rate: 1, until: 20, class: job}}
    stations: {A: {servers: inf, service: exponential(mean=1)}}
"""
SOURCE = """
    classes: {usual: {}, major: {}}
    sources:
      S: {rate: 0.999, until: 20, class: usual, to: A}
      Incident: {rate: 0.001, until: 20, class: major, to: A}
    stations: {A: {servers: inf, service: exponential(mean=1), per_class: {major: {service: 1001}}}}
"""
# A crowd of 100 at a desk that takes 0.1 each waits 4.95 on average, and is half of all the jobs.
CROWD = """
    sources:
      S: {interarrival: 2, until: 20, to: A}
      Coach: {rate: 0.005, until: 20, batch: 100, to: A}
    stations: {A: {service: 0.1}}
"""


def run(text, **options):
    return sojourn.run(model(text), **{"seed": 1, "jobs": 1} | options)


@pytest.mark.parametrize(
    ("text", "address", "truth", "replications"),
    [
        # From the transient Markov chain, as in validation/intervals.py.
        pytest.param(BREAKDOWN, "A.jobs", 1.2265, 30, id="breakdown"),
        pytest.param(BREAKDOWN.replace("20000", "5000"), "A.jobs", 1.9441, 30, id="breakdowns"),
        pytest.param(ROUTE, "system.response", 2, 30, id="route"),
        pytest.param(STEP, "system.response", 2, 30, id="step"),
        pytest.param(SOURCE, "system.response", 2, 30, id="source"),
        pytest.param(CROWD, "A.arrivals", 20, 5, id="crowd"),
    ],
)
def test_a_count_of_the_users_own_allows_for_what_it_may_miss(text, address, truth, replications):
    found = [run(text, seed=seed, replications=replications)[address] for seed in range(SEEDS)]
    assert sum(each.low <= truth <= each.high for each in found) >= SEEDS - 3
    spread = math.sqrt(sum((each.value - truth) ** 2 for each in found) / SEEDS)
    assert sum(each.half_width for each in found) / SEEDS < 2.5 * 1.96 * spread


def test_by_default_a_run_goes_on_until_a_breakdown_counts():
    result = run(BREAKDOWN)
    assert result.replications * 480 / 20000 > 30
    assert result["A.jobs"].low < 1.2265 < result["A.jobs"].high < 1.4


def test_a_harmless_route_is_still_waited_for():
    result = run(
        ROUTE.replace("1000", "1").replace("until: 20", "until: 200"), precision={"A.response": 0.5}
    )
    assert result.precision.is_reached
    assert 30 <= result.replications * 200 * 0.001 < 60


def test_precision_is_not_reached_while_a_cause_is_unseen():
    result = run(LONG_CLASS, budget=3e6, precision={"A.throughput": 0.05})
    assert result.precision.attained < 0.05 and not result.precision.is_reached
    assert any("class major is too rare to count on" in note for note in result.notes)
    assert not any("and reached" in note for note in result.notes)
    assert result["A.wait"].low < 1.5015 < result["A.wait"].high < 4


def test_by_default_a_run_goes_on_until_a_branch_of_once_counts():
    result = run(BUSY_DAY, precision={"B.response": 0.5})
    assert result.replications * 0.03 >= 29.9 and result.precision.is_reached
    assert result["A.arrivals"].low < 25.4 < result["A.arrivals"].high < math.inf


def test_an_unseen_branch_of_once_leaves_no_upper_bound_on_what_it_can_move(tmp_path):
    result = run(BUSY_DAY, replications=30)
    assert result["A.arrivals"].high == result["system.jobs"].high == math.inf
    assert result["B.wait"].high < 1 and result["A.on_time_fraction"].high < 1
    assert "or more" in str(result)
    sojourn.save(model(BUSY_DAY), path := tmp_path / "day.yaml")
    options = "--seed", 1, "--replications", 30, "--jobs", 1, "--json"
    data = command("run", path, *options).json
    assert data["estimates"]["A.jobs"]["high"] is None and data["estimates"]["A.jobs"]["low"] >= 0
    assert "no upper bound" in " ".join(page_of(data).warnings())
    assert page_of(command("sweep", path, "--vary", "B.servers=1,2", *options).json).answer()
    sojourn.save(
        sojourn.changed(model(BUSY_DAY), {"A.service": 2}), other := tmp_path / "slow.yaml"
    )
    compared = command("compare", path, other, "--metric", "A.jobs", *options).json
    assert compared["scenarios"][1]["differences"]["A.jobs"]["verdict"] == "unclear"
    assert page_of(compared).answer().startswith("These runs can't tell")


@pytest.mark.parametrize(
    "busyness", ["normal(1, 0.1)", "lognormal(1, 0.4)", "discrete([0.8, 1, 1.2], [0.1, 0.8, 0.1])"]
)
def test_an_ordinary_once_keeps_its_bounds(busyness):
    text = BUSY_DAY.replace("discrete([0.2, 2], [0.97, 0.03])", busyness)
    assert run(text, replications=60)["A.arrivals"].high < 130


def test_a_sequence_in_once_sets_the_most_replications():
    text = BUSY_DAY.replace("discrete([0.2, 2], [0.97, 0.03])", f"sequence({[0.1, 0.2] * 20})")
    assert run(text).replications == 40


def test_jobs_that_are_never_reached_leave_their_wait_without_an_upper_bound():
    text = """
        classes: {first: {priority: 1}, last: {priority: 2}}
        sources: {S: {rate: 2.2, class: {first: 0.5, last: 0.5}, to: A}}
        stations: {A: {service: exponential(mean=1)}}
        run: {until: 50}
    """
    result = run(text, replications=30)
    assert result["A[last].wait"].high == result["A.response_p95"].high == math.inf
    assert result["A[first].wait"].high < 20


def test_an_overflow_that_was_never_used_is_allowed_for():
    text = """
        sources: {S: {rate: 0.5, to: A, until: 480}}
        stations:
          A: {service: exponential(mean=1), capacity: 15, on_drop: Later}
          Later: {servers: inf, service: 100000}
    """
    result = run(text, seed=2, budget=2e6)
    assert not result.precision.is_reached
    # M/M/1/15 turns away one job in 2 ** 16.
    assert result["system.response"].low < 2 + 1e5 / 2**16 < result["system.response"].high
    harmless = run(text.replace("100000", "5").replace("15", "60"))
    assert harmless.precision.is_reached and harmless.replications < 500


POOL = """
    pools: {P: 4}
    classes: {usual: , big: {priority: -1}}
    sources: {S: {rate: 2, class: {usual: 0.9999, big: 0.0001}, to: A, until: 480}}
    stations: {A: {service: exponential(mean=1), uses: P,
                   per_class: {big: {uses: {P: 3}, service: 200}}}}
"""
LOOP = """
    classes: {usual: , faulty: }
    sources: {S: {rate: 0.5, class: {usual: 0.9997, faulty: 0.0003}, to: A, until: 480}}
    stations: {A: {service: exponential(mean=1),
                   per_class: {faulty: {priority: -1, to: {A: 0.995, exit: 0.005}}}}}
"""
BLOCKING = """
    sources: {S: {rate: 0.5, to: A, until: 480}}
    stations:
      A: {service: exponential(mean=1), to: {exit: 0.998, Lab: 0.002}}
      Lab: {capacity: 1, when_full: block, service: 200}
"""
WEAR = """
    sources: {S: {rate: 0.25, to: A, until: 480}}
    stations: {A: {service: exponential(mean=2),
                   breakdown: {uptime: 310, repair: 600, clock: busy}}}
"""
PEAK = """
    sources: {S: {rate: "once(discrete([0.5, 0.7, 1.05], [0.5, 0.48, 0.02]))", to: A, until: 1000}}
    stations: {A: {service: 1}}
"""


@pytest.mark.parametrize(
    "text", [POOL, LOOP, BLOCKING, WEAR, PEAK], ids=["pool", "loop", "blocking", "wear", "peak"]
)
def test_short_runs_allow_for_what_a_long_one_sees(text):
    truth = run(text, seed=1000, replications=2000)["A.wait"].value
    found = [run(text, seed=seed, replications=10)["A.wait"] for seed in range(20)]
    assert sum(each.value < 0.9 * truth for each in found) >= 5  # so the cause does matter
    assert sum(each.low <= truth <= each.high for each in found) >= 18


def test_the_share_who_wait_is_known_even_if_their_waits_outlast_the_run():
    text = """
        sources: {S: {rate: 1, until: 8, to: A}}
        stations: {A: {servers: 4, service: 1000}}
        run: {until: 8}
    """
    result = run(text, replications=1000)
    assert result["A.wait"].high == math.inf
    # All but the first four of a Poisson number of jobs wait.
    assert_agrees(result["A.waited_fraction"], stats.poisson(8).expect(lambda n: n - 4, lb=4) / 8)


def test_stays_that_outlast_the_run_have_no_upper_bound():
    text = """
        sources: {S: {rate: 1, until: 8, to: A}}
        stations: {A: {servers: inf, service: exponential(mean=100), target_response: 80}}
        run: {until: 8}
    """
    result = run(text, replications=300)
    assert result["A.response"].low < 100 < result["A.response"].high == math.inf
    assert (
        result["A.on_time_fraction"].low < 1 - math.exp(-0.8) + 0.01 and result["A.wait"].high == 0
    )
