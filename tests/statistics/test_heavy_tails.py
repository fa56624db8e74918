"""Intervals hold where a mean depends on values too rare for the run to draw."""

import pytest
from scipy import stats

import sojourn
from sojourn import Network, Source, Station
from sojourn.model.planning.validation import validate
from sojourn.statistics.rare_events.heavy_tails import Tail
from sojourn.studies.saved_results import page_of
from support import command

SEEDS = 25
SHORT = {"warmup": 1000, "until": 3000, "replications": 10}
PARETO = "pareto(2.2, 6/11)"  # its mean is 1
SQUARE = 36 / 11  # the mean of its square


def desk(rate=0.5, until=None, batch=None, **keys):
    return Network(
        Source("In", rate=rate, until=until, batch=batch, to="Desk"), Station("Desk", **keys)
    )


def assert_holds(network, truths, widest=0.6, **options):
    results = [sojourn.run(network, seed=seed, jobs=1, **options) for seed in range(SEEDS)]
    for address, truth in truths.items():
        estimates = [result[address] for result in results]
        assert sum(each.low <= truth <= each.high for each in estimates) >= SEEDS - 2, address
        assert sorted(each.half_width for each in estimates)[SEEDS // 2] < widest * truth, address


def test_the_steady_state_behind_pareto_service_is_pollaczek_and_khinchines():
    wait = SQUARE / 2
    truths = {
        "Desk.wait": wait,
        "Desk.queue": wait / 2,
        "system.response": wait + 1,
        "system.jobs": (wait + 1) / 2,
    }
    assert_holds(desk(service=PARETO), truths, precision=0.5, budget=1e6)


@pytest.mark.parametrize(
    ("keys", "wait"),
    [
        ({"service": "lognormal(1, 5)"}, 13),
        (
            {"service": "hyperexponential([0.99, 100.99], [0.9999, 0.0001])"},
            0.9999 * 0.99**2 + 100.99**2 / 1e4,
        ),
        ({"service": f"0.5 * {PARETO} + exponential(mean=0.5)"}, (SQUARE / 4 + 1) / 2),
        ({"service": 0.5, "unavailable": f"0.5 * {PARETO}"}, (SQUARE + 3) / 8),
    ],
)
def test_other_ways_to_hold_a_server_for_very_long(keys, wait):
    assert_holds(desk(**keys), {"Desk.wait": wait}, widest=1, **SHORT)


def test_a_light_class_waits_behind_a_heavy_one():
    network = Network(
        Source("A", rate=0.1, job_class="heavy", to="Desk"),
        Source("B", rate=0.5, job_class="light", to="Desk"),
        Station("Desk", service="exponential(mean=0.8)", per_class={"heavy": {"service": PARETO}}),
        classes={"light": {"priority": 1}, "heavy": {"priority": 2}},
    )
    wait = (0.1 * SQUARE + 0.5 * 1.28) / 2 / 0.6  # by Cobham's formula
    assert_holds(network, {"Desk[light].wait": wait, "system[light].response": wait + 0.8}, **SHORT)


def test_the_mean_service_in_a_day_that_ends():
    network = desk(0.25, until=480, servers="inf", service="pareto(1.2, 1/6)")
    assert_holds(
        network,
        {"Desk.response": 1, "Desk.busy_time": 120, "Desk.response_p90": 10 ** (1 / 1.2) / 6},
        replications=30,
    )


def test_a_comparison_allows_for_what_both_scenarios_missed():
    options = {"metrics": "Desk.wait", "jobs": 1, **SHORT}
    studies = (
        sojourn.compare(desk(service=PARETO), {"even": {"Desk.service": 1}}, seed=s, **options)
        for s in range(SEEDS)
    )
    gaps = [study.differences["even"]["Desk.wait"] for study in studies]
    assert sum(gap.low <= (1 - SQUARE) / 2 <= gap.high for gap in gaps) >= SEEDS - 2


@pytest.mark.parametrize(
    "service",
    ["pareto(2.5, 1)", stats.pareto(2.5), "ceil(pareto(2.5, 1))", "pareto(2.5, 1) + uniform(0, 1)"],
)
def test_the_unseen_part_of_a_second_moment(service):
    [given] = validate(desk(service=service)).parts.nodes["Desk"].inputs()
    # The longest k of n values have squares that add up to 5 n^0.8 k^0.2.
    missing = 5 * 1e6**0.8 * (2 * 4**0.2 - 8**0.2)
    assert Tail.of([(given.distribution, 1e6)], 4).total(power=1) == pytest.approx(
        missing, rel=0.06
    )


def test_only_what_a_heavy_tail_can_reach_is_widened():
    network = Network(
        Source("In", rate=0.4, until=500, to="Before"),
        Station("Before", service="exponential(mean=1)", to="Desk"),
        Station("Desk", service=PARETO, to="After"),
        Station("After", service=1.5),
    )
    result = sojourn.run(network, seed=1, jobs=1, replications=30)
    allowances = result.estimator.blind_spots.allowances()
    assert "Before.wait" not in allowances
    assert min(allowances["Desk.wait"][1], allowances["After.wait"][1]) > 0
    assert any("long values of the service at Desk" in note for note in result.notes)


@pytest.mark.parametrize(
    "service", ["exponential(mean=1)", "lognormal(1, 1.2)", "clamp(pareto(2.2, 0.5), high=3)"]
)
def test_a_light_tail_is_left_alone(service):
    result = sojourn.run(desk(until=500, service=service), seed=1, jobs=1, replications=30)
    assert not result.estimator.blind_spots.allowances()
    assert all(note.kind == "method" for note in result.notes)


@pytest.mark.parametrize("sd", [4, 6])
def test_a_tail_counts_only_for_the_jobs_that_pass_it(sd):
    def wait(side):
        network = Network(
            Source("In", rate=0.5, to={"Side": 0.01, "Desk": 0.99}),
            Station("Side", service=side, to="Desk"),
            Station("Desk", service="exponential(mean=1)"),
        )
        return sojourn.run(network, seed=3, jobs=1, warmup=100, until=2100, replications=30)[
            "Desk.wait"
        ]

    found = wait(f"lognormal(2, {sd})")
    assert found.low < 1 < found.high
    assert found.half_width < 1.1 * wait(2).half_width


def test_a_stay_counts_for_no_longer_than_the_window():
    network = desk(0.1, servers=24, service="lognormal(212, 457)")
    options = {"warmup": 720, "until": 9360, "replications": 200, "seed": 1, "jobs": 1}
    study = sojourn.compare(network, {"more": {"Desk.servers": 25}}, **options)
    busy, gap = (
        study.results["baseline"]["Desk.utilization"],
        study.differences["more"]["Desk.utilization"],
    )
    assert busy.half_width < 0.012
    # Nearly the same work is shared among 25 beds in place of 24.
    assert -busy.value / 25 < gap.low < gap.high < -0.03


@pytest.mark.parametrize("seed", range(5))
def test_what_both_scenarios_missed_mostly_cancels(seed):
    network, faster = (
        desk(0.7, until=480, service="lognormal(1, 3)"),
        {"Desk.service": "0.9 * lognormal(1, 3)"},
    )
    study = sojourn.compare(network, {"faster": faster}, seed=seed, jobs=1, replications=30)
    assert study.differences["faster"]["Desk.wait"].verdict == "lower"


def test_an_infinite_mean_gets_no_number(tmp_path):
    sojourn.save(desk(until=50, service="pareto(0.9, 0.2)"), path := tmp_path / "wild.yaml")
    data = command("run", path, "--seed", 1, "--replications", 30, "--json").json
    assert (
        data["estimates"]["Desk.wait"]["value"]
        is data["estimates"]["system.response"]["high"]
        is None
    )
    assert data["estimates"]["Desk.wait_p50"]["high"] > 0
    assert any("may be infinite" in note for note in data["notes"])
    assert (
        page_of(data)
        .answer()
        .startswith("The average time that a job takes may be infinite, but 95% take")
    )
    swept = command(
        "sweep", path, "--vary", "Desk.servers=1,2", "--seed", 1, "--jobs", 1, "--json"
    ).json
    assert "with 2 servers at Desk" in page_of(swept).answer()


def test_an_infinite_mean_from_scipy_gets_no_number():
    result = sojourn.run(
        desk(until=50, service=stats.pareto(0.9, scale=0.2)), seed=1, jobs=1, replications=30
    )
    assert result["Desk.wait"].value is result["Desk.response"].value is None


def test_no_budget_is_spent_on_the_precision_of_an_infinite_mean():
    network = desk(until=50, service="pareto(0.9, 0.2)")
    assert (
        sojourn.run(network, seed=1, jobs=1, precision={"Desk.wait": 0.05}, budget=1e6).replications
        == 30
    )


@pytest.mark.parametrize(("service", "is_endless"), [("pareto(1.5, 1/3)", True), (PARETO, False)])
def test_a_run_of_fixed_length_says_that_the_wait_has_no_steady_state(service, is_endless):
    notes = sojourn.run(desk(service=service), seed=1, jobs=1, **SHORT).notes
    assert any("mean wait has no steady state" in note for note in notes) == is_endless


@pytest.mark.parametrize(
    ("service", "words"), [("pareto(0.9, 0.2)", "may be infinite"), (PARETO, "too rare")]
)
def test_a_search_passes_on_the_note(service, words):
    question = {
        "vary": {"Desk.servers": "1..2"},
        "minimize": "Desk.servers",
        "require": "Desk.wait <= 5",
    }
    optimum = sojourn.optimize(desk(until=200, service=service), seed=1, jobs=1, **question)
    assert any(words in note for note in optimum.notes)


@pytest.mark.parametrize(("servers", "is_finite"), [(2, False), (5, True)])
def test_spare_servers_keep_the_mean_wait_finite(servers, is_finite):
    network = desk(1.2, servers=servers, service="pareto(1.9, 9/19)")
    assert (
        sojourn.run(network, seed=1, jobs=1, precision=0.5)["Desk.wait"].value is not None
    ) == is_finite
