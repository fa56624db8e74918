import csv
import math

import numpy as np
import pytest

import sojourn
from sojourn.runner.method import SteadyState
from sojourn.runner.steady_state.common import common_steady_state
from sojourn.statistics.pairing import Pairs
from support import assert_agrees, command, model

DESK = """
time_unit: min
parameters: {mean: 1}
sources: {Calls: {rate: 0.7, to: Desk}}
stations:
  Desk: {service: exponential(mean=mean), target_wait: 1}
"""
SCENARIOS = """
scenarios:
  faster: {mean: 0.9}
  two:
    Desk.servers: 2
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "desk.yaml").write_text(DESK + SCENARIOS)
    return tmp_path / "desk.yaml"


def test_steady_state_differences_agree_with_theory_over_one_common_window():
    metrics = ["Desk.response", "Desk.response_p95", "Desk.utilization"]
    options = {"metrics": metrics, "precision": {"response_p95": "2%"}, "seed": 1, "jobs": 1}
    found = sojourn.compare(model(DESK), {"faster": {"mean": 0.8}}, **options)
    gaps, response = found.differences["faster"], 1 / (1 / 0.8 - 0.7) - 1 / 0.3
    assert_agrees(gaps["Desk.response"], response)
    assert_agrees(gaps["Desk.response_p95"], response * math.log(20), widest=0.1)
    assert_agrees(gaps["Desk.utilization"], -0.14)
    base, faster = found.results.values()
    assert base.steady_state == faster.steady_state
    assert base.estimator.plan.horizon == faster.estimator.plan.horizon
    assert base.estimator.plan.horizon.stagger > 0
    assert base["Desk.arrivals"] == faster["Desk.arrivals"]


@pytest.mark.parametrize("address", ["Desk.wait", "Desk.service_level", "Desk.response_p90"])
def test_pairing_narrows_the_interval(address):
    # A stream follows its node's name, so new names give the same scenario on other random numbers.
    faster = DESK.replace("mean: 1", "mean: 0.95")
    paired, unpaired = (
        sojourn.compare(
            [model(DESK), model(text)], metrics=name, until=500, replications=40, seed=2, jobs=1
        ).differences["model 2"][name]
        for name in [address.replace("Desk.response", "system.response")]
        for text in (faster, faster.replace("Calls", "Rings"))
    )
    assert paired.half_width < unpaired.half_width / 2
    assert paired.verdict != "unclear"


def test_all_the_intervals_cover_at_once():
    """At 80% the misses are common enough to count. Random order changes no mean."""
    scenarios = {
        "faster": {"mean": 0.8},
        "shuffled": {"Desk.discipline": "random"},
        "other": {"Calls.rate": 0.4},
    }
    rates = {"baseline": (0.5, 1), "faster": (0.5, 1.25), "shuffled": (0.5, 1), "other": (0.4, 1)}
    truths = {
        name: {
            "Desk.response": 1 / (mu - lam),
            "Desk.utilization": lam / mu,
            "Desk.response_p90": math.log(10) / (mu - lam),
        }
        for name, (lam, mu) in rates.items()
    }
    del truths["shuffled"]["Desk.response_p90"]
    desk, trials, misses, narrow_misses = model(DESK.replace("0.7", "0.5")), 30, 0, 0
    for seed in range(trials):
        options = {
            "warmup": 50,
            "until": 550,
            "replications": 20,
            "confidence": 0.8,
            "seed": seed,
            "jobs": 1,
        }
        found = sojourn.compare(desk, scenarios, metrics=truths["baseline"], **options)
        cases = [
            (gaps[address], truth - truths["baseline"][address])
            for name, gaps in found.differences.items()
            for address, truth in truths[name].items()
        ]
        misses += any(not gap.low <= truth <= gap.high for gap, truth in cases)
        narrow_misses += any(abs(gap.value - truth) > gap.half_width * 0.4 for gap, truth in cases)
    assert found.confidence_each == pytest.approx(1 - 0.2 / 9)
    assert misses <= 0.2 * trials + 2 * math.sqrt(0.2 * 0.8 * trials)
    assert narrow_misses > 0.4 * trials  # so they don't cover merely by being wide


@pytest.mark.parametrize(
    ("address", "change"), [("Desk.wait", {"mean": 0.9}), ("Desk.response_p95", {"mean": 0.6})]
)
def test_three_replications_of_a_busy_queue_cover(address, change):
    def truth(mean):
        return (0.85 * mean if address == "Desk.wait" else math.log(20)) / (1 / mean - 0.85)

    desk, options = (
        model(DESK.replace("0.7", "0.85")),
        {"warmup": 600, "until": 1100, "replications": 3, "jobs": 1},
    )
    studies = (
        sojourn.compare(desk, {"faster": change}, metrics=address, seed=seed, **options)
        for seed in range(100)
    )
    gaps = [study.differences["faster"][address] for study in studies]
    assert sum(gap.low <= truth(change["mean"]) - truth(1) <= gap.high for gap in gaps) >= 92


def test_the_running_sums_give_the_delta_method_on_the_rows():
    generator = np.random.default_rng(1)
    y = generator.poisson(1e6, (200, 1)) * 1.0
    x = y * generator.gamma(5, size=y.shape)
    other_x, other_y = x + generator.exponential(30, y.shape), y + generator.poisson(2, y.shape)
    pairs = None
    for rows in np.array_split(np.arange(200), 7):
        pairs = Pairs.after(pairs, (x[rows], y[rows]), (other_x[rows], other_y[rows]))
    first, second = (
        (a - a.sum() / b.sum() * b) / b.mean() for a, b in ((x, y), (other_x, other_y))
    )
    pulls = (second - first)[:, 0]
    skew = (pulls**3).mean() / pulls.std() ** 3
    assert pairs.error_and_skew(0) == pytest.approx(
        (pulls.std(ddof=1) / 200**0.5, skew / 200**0.5), rel=1e-5
    )


def test_an_event_that_was_never_seen_does_not_show_equality():
    desk = sojourn.changed(model(DESK), {"Desk.capacity": 40})
    found = sojourn.compare(desk, {"roomy": {"Desk.capacity": 41}}, until=100, seed=1, jobs=1)
    for address in ("Desk.drop_fraction", "Desk.wait", "system.response_p95"):
        gap = found.differences["roomy"][address]
        assert (gap.value, gap.verdict, gap.basis) == (0, "unclear", "unseen")
        assert gap.low < 0 < gap.high
    assert "These runs can't tell 'roomy' from 'baseline'." in str(found)


def test_without_chance_a_difference_is_certain():
    beat = model(
        "{sources: {In: {interarrival: 2, limit: 5, to: Desk}}, stations: {Desk: {service: 1}}}"
    )
    gaps = sojourn.compare(beat, {"slow": {"Desk.service": 1.5}}, replications=1).differences[
        "slow"
    ]
    assert (gaps["system.response"].low, gaps["system.response"].high) == (0.5, 0.5)
    assert (gaps["Desk.wait"].verdict, gaps["system.response_p95"].verdict) == ("same", "higher")


def test_the_common_window_holds_whole_periods_of_every_timetable():
    choices = [
        SteadyState(24, 240, 24, 1),
        SteadyState(50, 100, 10, 2),
        SteadyState(7, 300, None, 3),
    ]
    assert common_steady_state(choices) == (120, 360, 120, 6)


def test_json_csv_and_baseline(path):
    words = (
        "compare",
        path,
        "--until",
        200,
        "--seed",
        4,
        "--replications",
        20,
        "--metric",
        "wait",
        "--json",
    )
    data = command(*words, "--csv", path.with_suffix(".csv")).json
    assert (data["kind"], data["baseline"], data["comparisons"], data["confidence_each"]) == (
        "compare",
        "baseline",
        2,
        0.975,
    )
    base, _, two = data["scenarios"]
    alone = command("run", path, *words[2:8], "--set", "Desk.servers=2", "--json").json
    assert two["estimates"]["Desk.wait"].items() <= alone["estimates"]["Desk.wait"].items()
    gap = two["differences"]["Desk.wait"]
    assert (
        gap["value"]
        == two["estimates"]["Desk.wait"]["value"] - base["estimates"]["Desk.wait"]["value"]
    )
    assert gap["verdict"] == "lower"
    assert (
        float(list(csv.DictReader(path.with_suffix(".csv").read_text().splitlines()))[1]["low"])
        == gap["low"]
    )
    turned = command(*words, "--baseline", "two").json["scenarios"][1]["differences"]["Desk.wait"]
    assert (turned["low"], turned["high"]) == pytest.approx((-gap["high"], -gap["low"]))


def test_files_with_different_stations_share_what_they_can(path):
    other = path.with_name("counter.yaml")
    other.write_text(DESK.replace("Desk", "Counter") + "run: {seed: 9}")
    data = command("compare", path, other, "--until", 50, "--seed", 1, "--json").json
    assert [each["name"] for each in data["scenarios"]] == ["desk", "counter"]
    assert all(address.startswith("system.") for address in data["scenarios"][1]["differences"])
    assert "only in one" in command("compare", path, other, "--until", 50).out


def test_scenarios_are_saved_and_leave_other_commands_alone(path):
    desk = sojourn.load(path)
    sojourn.save(desk, path)
    assert sojourn.load(path).scenarios == desk.scenarios != {}
    assert sojourn.solve(desk)["Desk.response"].value == pytest.approx(1 / 0.3)


@pytest.mark.parametrize(
    ("text", "words", "status", "cause"),
    [
        ("", [], 2, "nothing to compare"),
        ("scenarios: {a: {maen: 2}}", [], 2, "line 7: in scenario 'a', 'maen' is not a parameter"),
        ("scenarios: {a: {Desk.servers: -1}}", [], 2, "in scenario 'a', it is -1"),
        ("scenarios: {a: 3}", [], 2, "scenarios.a: it must be a group of keys"),
        ("scenarios: {a: {mean: 2}}", [], 3, "in scenario 'a', it is overloaded"),
        ("scenarios: {a: {run.max_jobs: 1}}", ["--until", 90], 3, "in scenario 'a'"),
        ("scenarios: {a: {time_unit: s}}", [], 2, "different time units"),
        ("scenarios: {a: {run.until: 9}}", [], 2, "Give both an until"),
        (SCENARIOS, ["--baseline", "fastr"], 2, "Did you mean 'faster'?"),
        (SCENARIOS, ["--metric", "Desk.wiat"], 2, "Did you mean 'Desk.wait'?"),
        (SCENARIOS, ["--until", 9, "--replications", 1], 2, "can't tell a difference from luck"),
    ],
)
def test_refusals(path, text, words, status, cause):
    path.write_text(DESK + text)
    outcome = command("compare", path, *words)
    assert (outcome.status, outcome.out) == (status, "")
    assert cause in outcome.err


def test_the_answer_gives_each_clear_change_its_own_figure():
    text = """
        time_unit: min
        parameters: {talk: 9}
        stations: {Desk: {initial: 1, service: talk}}
        scenarios: {quick: {talk: 6}, quicker: {talk: 3}}
    """
    comparison = sojourn.compare(model(text), metrics="Desk.response", jobs=1)
    assert comparison.page().answer().endswith("from 9 min to 3 min, ahead of ‘quick’ (6 min).")
