import math

import numpy as np
import pytest
from scipy import stats

import sojourn
from sojourn import Estimate, Network, Source, Station
from sojourn.statistics.digits import with_interval
from sojourn.statistics.moments import Moments
from sojourn.statistics.student import t_factor
from support import assert_agrees, model


@pytest.mark.parametrize("degrees", [1, 2, 3, 9, 29, 300, 301, 10**6])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.9999])
def test_the_t_factor_is_scipys(confidence, degrees):
    assert t_factor(confidence, degrees) == pytest.approx(
        stats.t.ppf((1 + confidence) / 2, degrees), rel=1e-7
    )


def test_moments_merged_from_batches_give_the_delta_method():
    x, y = np.random.default_rng(1).gamma(2, size=(2, 50, 1)) + 1e6
    merged = Moments.of(x[:7], y[:7]) + Moments.of(x[7:8], y[7:8]) + Moments.of(x[8:], y[8:])
    ratio = x.sum() / y.sum()
    assert merged.ratio()[0] == pytest.approx(ratio)
    assert merged.standard_error()[0] == pytest.approx(
        stats.sem(x - ratio * y)[0] / y.mean(), rel=1e-6
    )


def test_percentiles_are_within_half_a_percent_of_the_smallest_observation_with_that_share():
    times = np.random.default_rng(1).lognormal(0, 3, 777)
    network = Network(Station("Desk", servers="inf", initial=777, service=sojourn.sequence(times)))
    result = sojourn.run(network, replications=1, percentiles=[1, 99.9])
    for percent in (1, 50, 90, 95, 99, 99.9):
        expected = np.quantile(times, percent / 100, method="inverted_cdf")
        assert result[f"Desk.response_p{percent:g}"].value == pytest.approx(expected, rel=0.005)
    assert result.percentile("Desk.response", 37).value == pytest.approx(
        np.sort(times)[287], rel=0.005
    )


def test_intervals_cover_on_short_runs():
    network = model("""
        sources: {In: {rate: 2, limit: 10, to: Desk}}
        stations: {Desk: {servers: inf, service: exponential(mean=1), target_response: 2}}
    """)
    truths = {
        "Desk.response": 1,
        "Desk.on_time_fraction": 1 - math.exp(-2),
        "Desk.response_p90": math.log(10),
    }
    results = [sojourn.run(network, seed=seed, replications=10, jobs=1) for seed in range(150)]
    for address, truth in truths.items():
        assert (
            sum(result[address].low <= truth <= result[address].high for result in results) >= 135
        )


@pytest.fixture(scope="module")
def roomy():
    text = """
        sources: {In: {rate: 0.2, to: Desk}}
        stations: {Desk: {servers: 12, capacity: 40, service: exponential(mean=1), target_wait: 1}}
    """
    return sojourn.run(model(text), seed=1, until=1000, every=500)


@pytest.mark.parametrize(
    "metric", ["dropped", "drop_fraction", "wait", "wait_max", "queue", "waited_fraction"]
)
def test_an_event_never_seen_does_not_get_0_to_0(roomy, metric):
    estimate = roomy[f"Desk.{metric}"]
    assert estimate.value == estimate.low == 0 < estimate.high


def test_a_share_never_missed_does_not_get_1_to_1(roomy):
    for estimate in (roomy["Desk.service_level"], *roomy.series["Desk.service_level"]):
        assert 0.9 < estimate.low < estimate.value == estimate.high == 1


def test_what_cannot_happen_is_exactly_0(roomy):
    assert all(
        roomy[address].high == 0 for address in ("Desk.abandoned", "Desk.blocked", "In.wait")
    )


def test_a_model_without_chance_has_intervals_of_no_width():
    result = sojourn.run(
        model("sources: {In: {times: [0, 1], to: D}}\nstations: {D: {service: 3, capacity: 5}}")
    )
    assert {estimate.half_width for estimate in result.values()} == {0, None}


@pytest.mark.parametrize("name", ["call-centre", "web-service", "bank"])
def test_no_interval_leaves_its_range(name):
    result = sojourn.run(sojourn.example(name), seed=1, replications=2, every=60)
    for address, whole in result.items():
        ceiling = 1 if result.unit(address) == "share" else math.inf
        for estimate in (
            each for each in (whole, *result.series.get(address, ())) if each.low is not None
        ):
            assert 0 <= estimate.low <= estimate.value <= estimate.high <= ceiling, address


def test_the_number_of_jobs_present_is_poisson_with_unlimited_servers():
    text = "sources: {In: {rate: 2, to: Ward}}\n"
    text += "stations:\n  Ward:\n    servers: inf\n    service: lognormal(3, 2)"
    result = sojourn.run(model(text), seed=1, warmup=50, until=3000, variance_reduction=False)
    for beds in (3, 6, 9):
        assert_agrees(result.occupancy["Ward"][beds], stats.poisson(6).sf(beds))
    assert result.occupancy_frame("Ward")["value"].sum() == pytest.approx(result["Ward.jobs"].value)


def test_a_percentile_that_few_replications_reached_has_no_upper_bound():
    text = "stations: {Desk: {initial: 1, service: exponential(mean=1)}}"
    result = sojourn.run(model(text), seed=1, replications=30)
    assert (
        result["Desk.response_p50"].low < math.log(2) < result["Desk.response_p50"].high < math.inf
    )
    assert (
        result["Desk.response_p99"].low
        < math.log(100)
        < result["Desk.response_p99"].high
        == math.inf
    )
    assert all(note.kind == "method" for note in result.notes)


@pytest.mark.parametrize(
    ("estimate", "unit", "shown"),
    [
        (Estimate(4.01234, 3.9, 4.125), "", "4.01 ± 0.11"),
        (Estimate(12345.6, 11900, 12800), "", "12,300 ± 500"),
        (Estimate(0.8123, 0.805, 0.8196), "share", "81.2% ± 0.7"),
        (Estimate(0.0, 0.0, 0.004), "share", "0.00% (0.00 to 0.40%)"),
        (Estimate(17.2, 10.1, 1133.0), "", "17 (10 to 1,133)"),
        (Estimate(1598.0, 1598.0, 1598.0), "", "1,598"),
        (Estimate(17.23, 10.14, math.inf), "", "17 (10 or more)"),
        (Estimate(-17.23, -math.inf, -16.1), "", "-17.2 (-16.1 or less)"),
        (Estimate(None), "", "–"),
    ],
)
def test_only_the_supported_digits_are_shown(estimate, unit, shown):
    assert with_interval(estimate, unit) == shown


@pytest.mark.parametrize(
    ("service", "truth"),
    [("sometimes(1e-4, 100)", 0.01), ("discrete([1, 1001], [0.9999, 1e-4])", 1.1)],
)
def test_a_rare_value_that_was_never_drawn_leaves_room_for_itself(service, truth):
    network = Network(
        Source("In", interarrival=10, limit=5, to="Desk"), Station("Desk", service=service)
    )
    estimate = sojourn.run(network, seed=2, replications=30)["Desk.response"]
    assert estimate.value < truth <= estimate.high * (1 + 1e-9)


def test_a_percentile_is_not_surely_0_while_the_share_who_wait_could_reach_it():
    network = Network(
        Source("In", rate=0.5, until=100, to="Desk"), Station("Desk", servers=8, service=1)
    )
    result = sojourn.run(network, seed=1, replications=30)
    assert result["Desk.waited_fraction"].high > 0.01
    assert (
        result["Desk.wait_p50"].high
        == result["Desk.wait_p99"].value
        == 0
        < result["Desk.wait_p99"].high
    )


def test_times_too_short_for_the_clock_are_refused():
    network = Network(
        Source("In", rate=100, first=1.7e12, limit=99, to="Desk"), Station("Desk", service=1e-4)
    )
    with pytest.raises(sojourn.NoAnswerError, match="too short to measure"):
        sojourn.run(network, seed=1)
