import numpy as np
import pytest

import sojourn
from sojourn import InputError, NoAnswerError
from sojourn.runner.steady_state.settling import mser
from support import assert_agrees, model


def desk(rate, keys="", others="", extra=""):
    return model(f"""
        sources: {{In: {{rate: "{rate}", to: Desk}}}}
        stations: {{Desk: {{service: exponential(mean=1), {keys}}}, {others}}}
        {extra}
    """)


def run(network, **options):
    return sojourn.run(network, **{"seed": 1, "jobs": 1} | options)


def test_mser_cuts_where_the_transient_ends():
    series = np.tile([[9.0], [11.0]], (50, 1))
    series[:20] += 20
    assert mser(series)[0] == 20


def test_it_reaches_two_percent_and_says_what_it_chose():
    result = run(desk(0.7))
    assert result.precision.is_reached
    assert all(
        result[f"Desk.{m}"].half_width <= 0.02 * result[f"Desk.{m}"].value
        for m in ("response", "jobs")
    )
    assert_agrees(result["Desk.wait"], 7 / 3)
    assert result["Desk.wait"].exact == pytest.approx(7 / 3)
    assert f"warm-up of {result.steady_state.warmup:g}" in result.notes[0] and "exact" in str(
        result
    )


def test_the_choice_does_not_depend_on_the_number_of_workers():
    assert dict(run(desk(0.6), jobs=2)) == dict(run(desk(0.6)))


def test_a_longer_warmup_of_the_users_is_kept_and_a_shorter_one_is_not():
    assert run(desk(0.5), warmup=5000, precision=0.1).steady_state.warmup == 5000
    assert run(desk(0.5, "initial: 500"), warmup=10, precision=0.1).steady_state.warmup > 1000


def test_a_named_precision_adds_replications_to_a_run_that_ends():
    result = run(sojourn.example("branch"), replications=20, precision={"Tellers.wait_p90": "8%"})
    estimate = result["Tellers.wait_p90"]
    assert result.replications > 20 and 0.04 < estimate.half_width / estimate.value <= 0.08


def test_the_budget_ends_a_run_and_the_precision_attained_is_reported():
    result = run(desk(0.8), precision="0.1%", budget=3e6)
    assert not result.precision.is_reached and result.events < 3.3e6
    assert any(
        "budget of 3,000,000" in note and f"{100 * result.precision.attained:.3g}%" in note
        for note in result.notes
    )


def test_a_model_without_chance_is_not_off_by_its_windows_ends():
    result = run(
        model("sources: {In: {interarrival: 7, to: Desk}}\nstations: {Desk: {service: 3}}")
    )
    assert result["Desk.utilization"].value == pytest.approx(3 / 7, rel=1e-4)
    assert result["Desk.throughput"].value == pytest.approx(1 / 7, rel=1e-4)


def test_a_long_fixed_cycle_biases_nothing():
    network = desk(0.1, "breakdown: {uptime: 5000, repair: 500}")
    assert_agrees(run(network, precision=0.05)["Desk.unavailable"], 1 / 11)


def test_a_large_buffer_that_fills_slowly_is_not_taken_for_growth():
    assert_agrees(run(desk(1.25, "capacity: 2000"))["Desk.jobs"], 1996)


@pytest.mark.parametrize(
    ("network", "load"),
    [
        (desk(1), "load is 1,"),
        (desk(0.9, "unavailable: 0.2"), r"load is 1\.08"),
        (desk(0.9, "breakdown: {uptime: 4, repair: 1}"), r"load is 1\.125"),
        (
            desk(1.2, "capacity: 3, on_drop: Orbit", "Orbit: {servers: inf, service: 1, to: Desk}"),
            r"1\.2",
        ),
        (desk("once(uniform(0.5, 1.5))"), r"when once\(uniform\(0\.5, 1\.5\)\) is 1\."),
    ],
)
def test_overload_is_refused_from_the_traffic_equations(network, load):
    with pytest.raises(NoAnswerError, match=f"Desk.*{load}"):
        run(network)


@pytest.mark.parametrize(
    ("keys", "others", "words"),
    [
        (
            "to: Till",
            "Till: {capacity: 1, when_full: block, service: exponential(mean=1)}",
            r"Desk.* (to|at) \d+ jobs",
        ),
        (
            "breakdown: {uptime: 1.5, repair: 0.01, job: restart}",
            "",
            "a job at Desk never finishes",
        ),
    ],
)
def test_growth_that_the_equations_cannot_see_is_found_by_the_pilot(keys, others, words):
    with pytest.raises(NoAnswerError, match=words):
        run(desk(0.8, keys, others), budget=3e7)


@pytest.mark.parametrize(
    "change",
    [
        {"Desk.service": "pareto(1.5, 1)"},
        {"Desk.unavailable": "1 + pareto(1.9, 0.3)"},
        {"Desk.breakdown": {"uptime": 100, "repair": "pareto(1.9, 1)"}},
        {"In.batch": "ceil(pareto(1.5, 1))", "Desk.servers": 3},
    ],
)
def test_an_infinite_mean_wait_is_not_estimated(change):
    with pytest.raises(NoAnswerError, match="variance is infinite"):
        run(desk(0.1), set=change)


def test_a_percentile_can_set_the_precision_of_a_steady_state():
    estimate = run(desk(0.5), precision={"Desk.response_p95": "3%"})["Desk.response_p95"]
    assert_agrees(estimate, 2 * np.log(20), widest=0.031)


def test_a_run_that_ends_is_told_that_its_queue_grows():
    assert any("Desk is overloaded (load 1.2)" in note for note in run(desk(1.2), until=100).notes)


def test_a_timetable_that_does_not_repeat_needs_an_until():
    with pytest.raises(InputError, match=r"In\.rate.*until"):
        run(desk("timetable([0.2, 0.5], every=10)"))


def test_intervals_need_a_period_or_an_until():
    with pytest.raises(InputError, match=r"run\.every.*until"):
        run(desk(0.5), every=10)
