import numpy as np
import pytest

import sojourn
from sojourn import InputError
from support import assert_agrees, model, one_run


@pytest.fixture(scope="module")
def result():
    return sojourn.run(sojourn.example("branch"), seed=1, replications=40)


def test_it_records_how_to_repeat_it(result):
    assert (result.seed, result.replications, result.version) == (1, 40, sojourn.__version__)
    assert result.simulated_time > 470 and result.events > 40 * 300 and result.wall_time > 0
    assert dict(sojourn.run(result.model)) == dict(result)


def test_a_fresh_seed_is_recorded():
    first, second = (sojourn.run(sojourn.example("branch"), replications=2) for _ in range(2))
    assert first.seed != second.seed
    assert dict(sojourn.run(sojourn.example("branch"), replications=2, seed=first.seed)) == dict(
        first
    )


def test_it_prints_as_a_table(result):
    assert all(
        word in str(result)
        for word in ("Branch office", "Tellers", "95% interval", "wait (min)", "system")
    )


def test_an_unknown_address_gets_the_right_one(result):
    with pytest.raises(KeyError, match=r"Did you mean 'Tellers\.utilization'"):
        result["Tellers.utilisation"]
    assert result.get("nothing") is None


def test_the_frames_hold_the_same_figures(result):
    result = sojourn.run(result.model, variance_reduction=False)
    summary, rows = result.frame(), result.replication_frame()
    assert summary.loc["Tellers.wait", ["value", "low", "high"]].tolist() == [
        getattr(result["Tellers.wait"], end) for end in ("value", "low", "high")
    ]
    assert len(rows) == 40
    assert rows["Tellers.arrivals"].mean() == pytest.approx(result["Tellers.arrivals"].value)
    assert np.average(rows["Tellers.wait"], weights=rows["Tellers.arrivals"]) == pytest.approx(
        result["Tellers.wait"].value
    )


def test_a_very_large_run_keeps_its_rows_only_on_request(monkeypatch):
    monkeypatch.setattr("sojourn.statistics.sample.MOST_CELLS_KEPT", 500)
    with pytest.raises(InputError, match="keep_replications"):
        sojourn.run(sojourn.example("bank"), replications=20).replication_frame()
    assert (
        len(
            sojourn.run(
                sojourn.example("bank"), replications=20, keep_replications=True
            ).replication_frame()
        )
        == 20
    )


def test_no_figure_depends_on_the_number_of_workers():
    alone, shared = (
        sojourn.run(sojourn.example("bank"), seed=5, replications=300, every=50, jobs=n)
        for n in (1, 2)
    )
    assert (dict(alone), alone.series, alone.occupancy) == (
        dict(shared),
        shared.series,
        shared.occupancy,
    )


def test_editing_one_part_leaves_the_draws_of_the_others(result):
    result = sojourn.run(result.model, variance_reduction=False)
    changed = sojourn.run(
        result.model, set={"Advisor.service": 0.25, "Advisor.patience": "uniform(1, 2)"}
    )
    assert all(
        changed[address] == result[address]
        for address in ("Tellers.wait", "Tellers.wait_p95", "Door.departures")
    )


def test_once_as_a_parameter_is_shared_and_elsewhere_is_not():
    text = """
        parameters: {shared: once(uniform(1, 2)), plain: uniform(1, 2)}
        stations:
          A: {initial: 1, service: shared}
          B: {initial: 1, service: shared}
          C: {initial: 1, service: once(plain)}
          D: {initial: 1, service: once(plain)}
    """.replace("once(uniform(1, 2))", '"once(uniform(1, 2))"').replace(
        ": uniform(1, 2)", ': "uniform(1, 2)"'
    )
    rows = sojourn.run(model(text), seed=1, replications=5).replication_frame()
    assert rows["A.response"].equals(rows["B.response"]) and rows["A.response"].is_unique
    assert (rows["C.response"] != rows["D.response"]).all()


def test_a_response_equal_to_its_target_is_on_time_whatever_the_clock_reads():
    found = one_run("""
        sources: {In: {rate: 5, limit: 2000, to: Desk}}
        stations: {Desk: {servers: inf, service: 0.3, target_response: 0.3}}
    """)
    assert (found["Desk.on_time_fraction"], found["Desk.response_p50"]) == (1, pytest.approx(0.3))


def test_thirds_of_a_time_unit_tie():
    found = one_run("""
        time_unit: min
        sources: {In: {interarrival: 20 * second, limit: 3000, to: Desk}}
        stations: {Desk: {servers: 3, capacity: 3, service: 1}}
        run: {ties: departures_first}
    """)
    assert found["Desk.dropped"] == 0


def test_a_source_that_closes_reports_its_true_rate():
    result = sojourn.run(
        model("sources: {In: {rate: 1, until: 5}}\nrun: {until: 5}"), seed=1, replications=2000
    )
    assert_agrees(result["In.throughput"], 1)


def test_addresses_that_would_collide_are_refused():
    with pytest.raises(InputError, match="A/B"):
        one_run("stations: {A: {initial: 1, service: 1, servers: {B: {}}}, A/B: {service: 1}}")


@pytest.mark.parametrize(
    ("keys", "waits"),
    [
        ("", [1, 10 / 3]),
        ("priority: 0", [7 / 3, 7 / 3]),
        ("per_class: {lo: {priority: 0}}", [35 / 9, 7 / 6]),
    ],
)
def test_a_station_can_override_priorities_and_theory_follows(keys, waits):
    network = model(f"""
        classes: {{hi: {{priority: 1}}, lo: {{priority: 2}}}}
        sources: {{A: {{rate: 0.3, class: hi, to: Desk}}, B: {{rate: 0.4, class: lo, to: Desk}}}}
        stations: {{Desk: {{position: [1, 2], service: exponential(mean=1), {keys}}}}}
    """)
    result = sojourn.run(network, seed=1, jobs=1, precision=0.04)
    for name, wait in zip(("hi", "lo"), waits, strict=True):
        assert result[f"Desk[{name}].wait"].exact == pytest.approx(wait)
        assert_agrees(result[f"Desk[{name}].wait"], wait)


def test_a_closed_route_whose_steps_are_all_optional_never_ends():
    network = model("""
        classes: {x: {reference: A, route: [{at: A, probability: 0.5}, {at: B, probability: 0.5}]}}
        stations: {A: {initial: {x: 1}, service: 1}, B: {service: 3}}
    """)
    assert_agrees(sojourn.run(network, seed=1, jobs=1)["system[x].response"], 4)


def test_a_blocking_station_that_diverted_jobs_reach_might_drop_one():
    network = model("""
        sources: {In: {rate: 1, limit: 20, to: A}}
        stations:
          A: {capacity: 1, service: 1, on_drop: B}
          B: {capacity: 15, when_full: block, service: 1}
    """)
    estimate = sojourn.run(network, seed=1)["B.dropped"]
    assert estimate.value == 0 < estimate.high
