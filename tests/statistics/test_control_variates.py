"""Control variates narrow the intervals, keep them honest, and leave the simulation alone."""

import pickle

import numpy as np
import pytest

import sojourn
from sojourn.runner.experiment import Experiment
from sojourn.statistics.noise import groups
from sojourn.statistics.noise.controls import Regression
from sojourn.statistics.noise.groups import Groups
from sojourn.studies.run.search import prepare
from support import assert_agrees, model

DESK = """
sources: {In: {rate: 0.8, to: Desk}}
stations: {Desk: {service: exponential(mean=1), target_wait: 5}}
run: {warmup: 300, until: 3300, replications: 60}
"""
CLINIC = """
classes: {new: {}, known: {}}
sources: {In: {rate: 0.5, until: 480, class: {new: 0.3, known: 0.7}, to: Nurse}}
stations:
  Nurse:
    servers: 3
    service: lognormal(mean=4, sd=2)
    per_class: {new: {service: "lognormal(mean=7, sd=3)"}}
    patience: exponential(mean=20)
    target_wait: 2
    to: {Doctor: 0.4, exit: 0.6}
  Doctor: {service: "erlang(k=2, mean=4)"}
measures:
  spare: {per_job: 10 - job.age, at: exit}
  long_day: {per_run: system.last_event_time > 495}
run: {replications: 120}
"""


def run(text, **settings):
    return sojourn.run(model(text), **{"seed": 1, "jobs": 1, "variance_reduction": True} | settings)


def both(text, **settings):
    return run(text, **settings), run(text, variance_reduction=False, **settings)


def narrowing(adjusted, plain, address):
    return plain[address].half_width / adjusted[address].half_width


def test_each_group_is_adjusted_by_the_slopes_of_the_others():
    rng = np.random.default_rng(1)
    sizes, controls = np.repeat([3.0, 2.0], 15), rng.normal(size=(30, 3))
    values = sizes * 7 + controls @ [1, -2, 0.5] + rng.normal(size=30)
    found = Regression(sizes, controls[None]).explained(values[None, :, None])[0, :, 0]
    for group in range(30):
        others = np.arange(30) != group
        slopes = np.linalg.lstsq(np.c_[sizes, controls][others], values[others], rcond=None)[0]
        assert found[group] == pytest.approx(controls[group] @ slopes[1:], abs=1e-5)


def test_a_control_that_stayed_far_from_zero_earns_no_trust():
    rng = np.random.default_rng(2)
    luck, other = rng.normal(size=(2, 1, 40, 1))
    near, far = (Regression(np.ones(40), luck + by).adjusted(luck + other) for by in (0, 10))
    assert near.std() < 1.2 * other.std() and far.std() > 8 * other.std()


def test_groups_hold_the_same_sums_however_the_batches_fall():
    rows = np.arange(50.0).reshape(50, 1, 1)
    held, first = Groups((), 8), 0
    for size in (3, 1, 20, 7, 19):
        held, first = held.plus(size, rows[first : first + size]), first + size
        assert sum(len(own) for _, own in held.pieces) <= 12
    assert held.sums().ravel().tolist() == [sum(range(group, 50, 8)) for group in range(8)]


def test_one_server_agrees_with_theory_in_narrower_intervals():
    adjusted, plain = both(DESK)
    truths = {"wait": 4.0, "service_level": 1 - 0.8 * np.exp(-1), "utilization": 0.8}
    for metric, truth in truths.items():
        assert_agrees(adjusted[f"Desk.{metric}"], truth)
        assert narrowing(adjusted, plain, f"Desk.{metric}") > 2


def test_intervals_hold_the_truth():
    found = [run(DESK, seed=seed, until=1300, replications=40)["Desk.wait"] for seed in range(30)]
    assert sum(own.low <= 4 <= own.high for own in found) >= 26


@pytest.mark.parametrize("discipline", ["shortest_first", "srpt", "ps", "lifo"])
def test_an_order_that_reads_the_service_time_brings_no_bias(discipline):
    text = DESK.replace("target_wait: 5", f"discipline: {discipline}")
    adjusted, long = run(text), run(text, seed=2, replications=300, variance_reduction=False)
    own, other = adjusted["Desk.response"], long["Desk.response"]
    assert abs(own.value - other.value) < 2 * np.hypot(own.half_width, other.half_width)
    assert adjusted.variance_reduction


def test_networks_classes_and_measures_gain_and_nothing_loses():
    adjusted, plain = both(CLINIC)
    for address in ("Nurse.service_level", "Nurse[new].wait", "Doctor.wait", "system.spare"):
        assert narrowing(adjusted, plain, address) > 1.2
    for address, own in adjusted.items():
        if plain[address].half_width is not None:
            assert own.half_width <= 1.1 * plain[address].half_width, address
            assert own.low <= own.value <= own.high


def test_figures_still_add_up():
    value = {address: own.value for address, own in run(CLINIC).items()}
    for whole, parts in {
        "Nurse.jobs": ["Nurse[new].jobs", "Nurse[known].jobs"],
        "In.departures": ["Nurse.departures", "Nurse.abandoned"],
    }.items():
        assert value[whole] == pytest.approx(sum(value[part] for part in parts), rel=1e-9)


def test_shares_of_time_step_aside_together():
    line = sojourn.example("production-line")
    line["Paint"].service = "exponential(mean=1)"  # or no noise would be measured
    result = sojourn.run(line, seed=1, jobs=1, replications=40, until=3000)
    assert result.variance_reduction
    shares = (result[f"Cut.{name}"].value for name in ("utilization", "blocked", "unavailable"))
    assert sum(shares) == pytest.approx(1, rel=1e-9)


def test_rows_percentiles_and_exact_intervals_stay_as_simulated():
    adjusted, plain = both(CLINIC, keep_replications=True)
    assert adjusted.replication_frame().equals(plain.replication_frame())
    assert adjusted.events == plain.events
    for address in ("Nurse.wait_p95", "system.response_p99", "system.long_day"):
        assert adjusted[address] == plain[address]


@pytest.mark.parametrize("until", [None, 480])
def test_figures_by_interval_gain(until):
    results = both(CLINIC, every=120, **({"until": until} if until else {}))
    adjusted, plain = (own.series["Nurse.service_level"][:4] for own in results)
    for own, other in zip(adjusted, plain, strict=True):
        assert own.half_width < other.half_width / 1.2
        assert abs(own.value - other.value) < 2 * other.half_width


def test_intervals_still_add_up_to_the_whole():
    result = run(CLINIC, every=120, replications=300)
    for address in ("Nurse.arrivals", "Nurse[new].arrivals", "Doctor.arrivals"):
        parts = sum(own.value for own in result.series[address])
        assert parts == pytest.approx(result[address].value, rel=1e-9)


def test_intervals_beyond_the_memory_allowed_stay_plain(monkeypatch):
    monkeypatch.setattr(groups, "MOST_CELLS", 1)
    adjusted, plain = (own.series["Nurse.wait"] for own in both(CLINIC, every=120))
    assert adjusted[0] != plain[0] and adjusted[1:] == plain[1:]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("replications: 60", "replications: 29"),
        ("exponential(mean=1)", '"pareto(3, 0.6)"'),
    ],
)
def test_it_steps_aside(old, new):
    adjusted, plain = both(DESK.replace(old, new))
    assert dict(adjusted.items()) == dict(plain.items())
    assert not adjusted.variance_reduction and adjusted.estimator.sample.with_noise is None


@pytest.mark.parametrize(
    "service",
    ["exponential(mean=once(uniform(0.5, 1)))", "sequence([1, 0.5, 2])", "0.1 * here.waiting"],
)
def test_a_time_with_no_known_mean_gives_no_control(service):
    plan = prepare(
        model(DESK.replace("exponential(mean=1)", f'"{service}"')), variance_reduction=True
    )
    noise = Experiment.of(plan, 1).with_control_variates().noise
    assert [path[1] for path in noise.amounts] == ["In"]


def test_a_run_stops_measuring_luck_that_does_not_help():
    text = """
    sources: {In: {rate: 1, limit: 20, to: Desk}}
    stations: {Desk: {servers: inf, service: "exponential(mean=once(uniform(1, 3)))"}}
    run: {precision: {Desk.response: 3%}, replications: 100}
    """
    adjusted, plain = both(text)
    assert adjusted.replications > 100 and not adjusted.variance_reduction
    assert_agrees(adjusted["Desk.response"], 2)
    assert adjusted.replications == pytest.approx(plain.replications, rel=0.2)


def test_a_line_that_owes_its_luck_to_breakdowns_is_not_measured():
    line = sojourn.example("production-line")
    assert Experiment.of(prepare(line), 1).with_control_variates().noise is None
    for name in ("Cut", "Weld", "Paint"):
        line[name].service = "exponential(mean=1)"
    assert Experiment.of(prepare(line), 1).with_control_variates().noise is not None


def test_a_fixed_number_of_replications_stops_measuring_luck_that_does_not_help(tmp_path):
    text = """
    sources:
      In: {rate: "once(uniform(1, 3))", until: 1000, to: Desk}
      Few: {rate: 0.01, until: 1000, to: Desk}
    stations: {Desk: {servers: inf, service: "exponential(mean=once(uniform(1, 3)))"}}
    run: {replications: 250}
    """
    totals = set()
    adjusted = run(text, progress=lambda stage, done, total: totals.add(total))
    assert totals == {250} and adjusted.estimator.sample.with_noise is None
    for other in (run(text, variance_reduction=False), run(text, jobs=2, out=tmp_path)):
        assert dict(adjusted.items()) == dict(other.items())


def test_the_backlog_at_a_windows_ends_explains_nearly_all_the_rest_of_a_wait():
    text = (
        DESK.split("run:")[0]
        + "run: {precision: 50%, replications: 120}  # so the windows are short"
    )
    result = run(text)
    plain = {column.address: own for column, own in result.estimator.means(plain=True).items()}
    assert_agrees(result["Desk.wait"], 4.0)
    assert narrowing(result, plain, "Desk.wait") > 8


def test_in_steady_state_every_control_has_a_mean_of_zero():
    """Work is drawn here that is never done, and the windows all start as a rush ends."""
    text = """
    classes: {urgent: {priority: 1}, usual: {priority: 2}}
    sources:
      In:
        rate: timetable([0.3, 1.1], every=20, repeat=40)
        class: {urgent: 0.4, usual: 0.6}
        to: Desk
    stations:
      Desk: {service: exponential(mean=1), preempt: resample, to: Door}
      Door: {service: "lognormal(0.8, 0.8)"}
    run: {replications: 200, precision: {}}
    """
    noise = run(text).estimator.sample.with_noise.table().noise
    for sums in (noise["Desk"][0], noise["Door"][0]):
        assert (np.abs(sums.mean(0)) <= 4 * sums.std(0) / np.sqrt(len(sums))).all()


def test_the_result_says_so():
    for result, is_used in zip(both(DESK), (True, False), strict=True):
        assert result.data()["variance_reduction"] is is_used
        assert ("Variance reduction" in str(result)) is is_used


def test_workers_and_resuming_change_no_bit(tmp_path):
    def figures(**options):
        result = run(CLINIC, every=240, replications=300, **options)
        return dict(result.items()), result.series

    assert figures() == figures(jobs=2) == figures(out=tmp_path) == figures(out=tmp_path)


def test_memory_stays_flat():
    text = CLINIC.replace("until: 480", "until: 10")
    for count in (500, 5000):
        held = run(text, replications=count).estimator.sample.with_noise
        assert len(pickle.dumps(held)) < 8.2 * 1.5 * groups.GROUPS * held.sums().shape[-1]


def test_differences_gain_and_what_a_change_cannot_touch_stays_the_same():
    scenarios = 'scenarios: {quicker: {Doctor.service: "erlang(k=2, mean=3.5)"}}\n'
    metrics = ["Doctor.wait", "Nurse.wait", "Nurse.arrivals"]
    adjusted, plain = (
        sojourn.compare(
            model(CLINIC + scenarios), metrics=metrics, seed=1, jobs=1, variance_reduction=is_on
        )
        for is_on in (True, False)
    )
    own, other = (each.differences["quicker"] for each in (adjusted, plain))
    assert own["Nurse.wait"].value == own["Nurse.arrivals"].value == 0
    assert own["Doctor.wait"].half_width < other["Doctor.wait"].half_width / 1.2
    base, quicker = (each["Doctor.wait"].value for each in adjusted.results.values())
    assert own["Doctor.wait"].value == pytest.approx(quicker - base)
    assert adjusted.variance_reduction and not plain.variance_reduction
