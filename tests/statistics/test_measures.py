"""A model's own measures, the system's wait and makespan, and percentiles by interval."""

import json
import math

import pytest
from scipy import stats

import sojourn
import sojourn as sj
from sojourn.errors import InputError
from sojourn.formats.model_file import from_text
from sojourn.studies.check.search import check
from sojourn.studies.saved_results import record_of, report_of

# Jobs come at 0, 1, 2 and 3. The third is dropped, and the others are served from 0, 2.5 and 5.
BY_HAND = """
sources: {In: {times: [0, 1, 2, 3], to: Desk}}
stations: {Desk: {service: 2.5, capacity: 2}}
"""
MM1 = """
time_unit: min
parameters: {pace: 1}
sources: {In: {rate: 0.5, to: Desk}}
stations: {Desk: {service: exponential(rate=pace)}}
run: {warmup: 50, until: 2050, replications: 20, seed: 1}
"""
MORNING = """
time_unit: min
parameters: {pace: 1}
sources: {In: {times: [0], batch: 20, to: Desk}}
stations: {Desk: {service: exponential(rate=pace)}}
run: {replications: 1000, seed: 1}
"""
SEVERAL = {
    "slack": {"per_job": "1 - job.age", "at": "exit", "unit": "min", "label": "Time <in> hand"},
    "crowded": {"over_time": "Desk.jobs > 3"},
    "profit": {"per_run": "Desk.departures - 1000", "unit": "EUR"},
}


def model(text, **measures):
    return from_text(f"{text}\nmeasures: {json.dumps(measures)}")


def run(text, measures, **settings):
    return sj.run(model(text, **measures), jobs=1, **settings)


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ({"per_job": "job.waited", "at": "Desk"}, {"": 3.5 / 4, "_total": 3.5, "_max": 2}),
        ({"per_job": "job.waited", "at": "Desk", "if": "job.served"}, {"": 3.5 / 3, "_p50": 1.5}),
        ({"per_job": "not job.served", "at": "exit"}, {"": 0.25, "_total": 1}),
        ({"per_job": "-1 - job.age", "at": "exit"}, {"": -3.75, "_max": -1, "_p50": -5}),
        ({"per_job": "now", "at": "In"}, {"": 1.5}),
        ({"per_job": "1", "at": "exit", "if": "now > 99"}, {"": None, "_max": None, "_total": 0}),
        ({"over_time": "Desk.jobs"}, {"": 11 / 7.5, "_max": 2}),
        ({"over_time": "-Desk.jobs"}, {"_max": -1}),  # it is empty only for an instant
        ({"over_time": "Desk.waiting", "if": "Desk.jobs == 2"}, {"": 1}),
        ({"over_time": "timetable([3, -1], at=[0, 6])"}, {"": 16.5 / 7.5, "_max": 3}),
        ({"per_run": "system.last_event_time - 10"}, {"": -2.5, "_p95": -2.5}),
        ({"per_run": "system.wait"}, {"": 3.5 / 3}),
        ({"per_run": "Desk.time_to_abandon"}, {"": None}),
    ],
)
def test_figures_that_can_be_worked_out_by_hand(measure, expected):
    result = run(BY_HAND, {"m": measure})
    found = {suffix: result[f"system.m{suffix}"].value for suffix in expected}
    assert found == pytest.approx(expected)


def test_a_job_belongs_to_the_interval_in_which_it_came():
    measures = {"m": {"per_job": "-job.age", "at": "exit"}, "n": {"over_time": "-Desk.jobs"}}
    series = run(BY_HAND, measures, every=2, warmup=0.5, until=6.5, percentiles=[50]).series
    values = {name: [own.value for own in series[name]] for name in series}
    assert values["system.m"] == [-2, -4.5, None]
    assert values["system.m_p50"] == [-4, -4.5, None]
    assert values["system.n"] == [-1.75, -1.75, -1.25]
    assert values["Desk.wait_p50"] == [1.5, 2, None]


def test_percentiles_by_interval_come_only_on_request_and_change_nothing_else():
    plain, asked = run(MM1, {}, every=1000), run(MM1, {}, every=1000, percentiles=[90])
    assert "Desk.response_p90" not in plain.series
    assert asked.estimates == plain.estimates
    assert all(holds(own, 2 * math.log(10)) for own in asked.series["Desk.response_p90"])


def test_measures_agree_with_theory_and_change_no_other_figure():
    result, plain = run(MM1, SEVERAL), run(MM1, {})
    assert holds(result["system.slack"], -1)
    assert holds(result["system.slack_p50"], 1 - 2 * math.log(2))
    assert holds(result.percentile("system.slack", 10), 1 - 2 * math.log(10))
    assert holds(result["system.crowded"], 0.5**4)
    assert holds(result["system.profit"], 0)
    assert all(result[address].value == plain[address].value for address in plain)


def test_per_run_measures_read_each_other_and_take_functions():
    def is_long(figures) -> bool:
        return figures["system.span"] > 24

    network = model(MORNING, over={"per_run": "span > 24"}, span={"per_run": "Desk.busy_time"})
    network.measures["same"] = sj.CustomMeasure(per_run=is_long)
    result = sj.run(network, jobs=1, replications=300)
    assert holds(result["system.over"], stats.gamma.sf(24, 20))
    assert holds(result["system.span_p90"], stats.gamma.ppf(0.9, 20))
    assert result["system.same"] == result["system.over"]


def test_per_run_sees_its_own_replications_once():
    text = BY_HAND.replace("2.5", "time") + "parameters: {time: 'once(uniform(0.1, 0.9))'}"
    measures = {"gap": {"per_run": "Desk.response - time"}, "drawn": {"per_run": "time"}}
    rows = run(text, measures, replications=200, seed=1).replication_frame()
    assert rows["system.gap"].abs().max() < 1e-9 < rows["system.drawn"].std()


@pytest.mark.parametrize(
    "kind",
    [{"per_job": "job.age {} 500", "at": "exit"}, {"over_time": "Desk.jobs {} 99.5"},
     {"per_run": "Desk.jobs_max {} 99.5"}],
)  # fmt: skip
def test_what_was_never_seen_is_not_certain(kind):
    def written(sign):
        return {key: text.format(sign) for key, text in kind.items()}

    result = run(MM1, {"never": written(">"), "always": written("<")})
    never, always = result["system.never"], result["system.always"]
    assert never.value == 0 < never.high < 0.2
    assert always.value == pytest.approx(1) and 0.8 < always.low < 0.999


def test_an_amount_that_was_never_seen_has_only_its_expressions_bounds():
    texts = {"a": "max(0, job.age - 500)", "b": "min(9, max(0, job.age - 500))", "c": "7"}
    result = run(MM1, {name: {"per_job": text, "at": "exit"} for name, text in texts.items()})
    assert (result["system.a"].low, result["system.a"].high) == (0, math.inf)
    assert 0 < result["system.b"].high < 0.1
    assert result["system.c"].half_width == 0
    assert any("nothing but 0 for a," in note for note in result.notes)


def test_jobs_that_never_finished_may_have_gone_either_way():
    text = MM1.replace("pace: 1", "pace: 0.02").replace("2050", "250")
    result = run(text, {"m": {"per_job": "job.age > 1e9", "at": "Desk"}})
    assert result["system.m"].value == 0 and result["system.m"].high > 0.5


@pytest.mark.parametrize(
    ("measures", "cause"),
    [
        ({"wait": {"per_run": "1"}}, "name of a metric"),
        ({"wait_p95": {"per_run": "1"}}, "name of a metric"),
        ({"a": {"over_time": "1"}, "a_max": {"per_run": "1"}}, "figure of the measure a"),
        ({"a": {"per_run": "1"}, "a_p90": {"per_run": "1"}}, "figure of the measure a"),
        ({"a": {"per_run": "Desk.wiat"}}, "Desk.wait"),
        ({"a": {"per_run": "Desk.wait_p95"}}, "all replications together"),
        ({"a": {"per_run": "b"}, "b": {"per_run": "system.a"}}, "depends on itself, through b"),
    ],
)
def test_check_refuses(measures, cause):
    with pytest.raises(InputError, match=cause) as raised:
        check(model(MM1, **measures))
    assert raised.value.path[0] == "measures"


def test_an_error_names_its_replication():
    rows = run(MM1, {}, replications=200, until=60).replication_frame()
    first = rows.index[rows["Desk.arrivals"] == 0][0]
    with pytest.raises(InputError, match=f"in replication {first},"):
        run(MM1, {"m": {"per_run": "1 / Desk.arrivals"}}, replications=200, until=60)


def test_precision_covers_a_negative_measure():
    estimate = run(MM1, {"m": SEVERAL["slack"]}, precision={"system.m": 0.03})["system.m"]
    assert estimate.half_width <= 0.03 * -estimate.value


def test_optimize_finds_the_pace_that_keeps_overtime_rare():
    network = model(MORNING, overtime={"per_run": "system.last_event_time > 24"})
    assert stats.gamma.sf(24 * 1.2, 20) > 0.01 > stats.gamma.sf(24 * 1.6, 20)
    vary, need = {"pace": [1, 1.2, 1.6, 2]}, "system.overtime<=1%"
    found = sj.optimize(network, vary=vary, minimize="pace", require=need, jobs=1)
    assert found.best == {"pace": 1.6}
    assert "Overtime" in report_of(found.data())


def test_optimize_refuses_a_time_that_a_rule_shortens_by_losing_jobs():
    text = MM1.replace("to: Desk", "to: [{if: Desk.jobs > 2, to: lost}, {to: Desk}]")
    with pytest.raises(InputError, match=r"system\.lost_fraction<=5%"):
        sj.optimize(model(text), vary={"pace": [1, 2]}, minimize="pace", require="Desk.wait<=1")


def test_staff_meets_a_percentile_as_it_does_the_same_service_level():
    text = """
time_unit: min
sources: {In: {rate: "timetable([1, 3], every=60)", until: 120, to: Desk}}
stations: {Desk: {service: exponential(mean=2), target_wait: 1}}
"""
    network = model(text, quick={"per_job": "job.waited <= 1", "at": "Desk"})
    found = [
        sj.staff(network, every=60, require=need, seed=1, replications=200, jobs=1)
        for need in ("wait_p90 <= 1", "service_level >= 90%", "system.quick >= 90%")
    ]
    assert len({each.timetable for each in found}) == 1
    assert all(str(record_of(each.data())) == str(each) for each in found)


@pytest.mark.parametrize(
    "study",
    [
        lambda network: sj.run(network, jobs=1, every=500, percentiles=[10]),
        lambda network: sj.sweep(network, vary={"pace": [1, 2]}, jobs=1),
        lambda network: sj.compare({"a": network, "b": sj.changed(network, {"pace": 2})}, jobs=1),
    ],
)
def test_a_saved_result_knows_its_measures_with_no_model(study):
    result = study(model(MM1, **SEVERAL))
    data = json.loads(json.dumps(result.data())) | {"model": None}
    assert list(record_of(data).rows()) == list(result.rows())
    report = report_of(data)
    assert "Time &lt;in&gt; hand" in report and "<in>" not in report and "EUR" in report


@pytest.mark.parametrize("amount", ["min(0, 500 - job.age)", "(job.age - now) * (now > 1e9)"])
def test_an_interval_that_is_open_below_stays_open(amount):
    network = model(MM1, m={"per_job": amount, "at": "exit"})
    result = sj.run(network, jobs=1, every=1000)
    assert result["system.m"].low == -math.inf
    assert record_of(result.data())["system.m"] == result["system.m"]
    assert report_of(json.loads(json.dumps(result.data(), allow_nan=False)))
    compared = sj.compare({"a": network, "b": sj.changed(network, {"pace": 2})}, jobs=1)
    assert compared.differences["b"]["system.m"].half_width == math.inf
    assert report_of(json.loads(json.dumps(compared.data(), allow_nan=False)))
    assert report_of(sj.sweep(network, vary={"pace": [1, 2]}, jobs=1).data())


def test_the_systems_wait_and_makespan_answer_only_to_their_full_names():
    network = model(BY_HAND)
    result = sj.run(network)
    assert result["system.last_event_time"].value == 7.5
    assert result["system.wait"].value == pytest.approx(3.5 / 3)
    swept = sj.sweep(network, vary={"Desk.servers": [1, 2]}, metrics="wait", jobs=1)
    assert swept.metrics == ["Desk.wait"]


@pytest.mark.parametrize("kind", [{}, {"at": "exit"}])
def test_one_sample_of_once_is_not_taken_for_a_bound(kind):
    text, key = (
        BY_HAND + "parameters: {x: 'once(uniform(0.8, 1.2))'}",
        "per_job" if kind else "per_run",
    )
    measures = {"m": {key: "x", **kind}, "rare": {key: "x > 1.1999", **kind}}
    result = run(text, measures, replications=400, seed=1)
    own = result["system.m"]
    assert holds(own, 1) and min(own.value - own.low, own.high - own.value) > 0.01
    assert result["system.rare"].high > 3 / 400


def test_a_timetable_that_outlasts_the_jobs_is_followed():
    measures = {"m": {"over_time": "timetable([3, 1], at=[0, 9])"}}
    for until in (None, 10):
        result = run(BY_HAND, measures, every=5, until=until)
        assert [own.value for own in result.series["system.m"]] == pytest.approx([3, 2.6])
        assert not any("no figures by interval" in note for note in result.notes)


@pytest.mark.parametrize("price", [3, "once(discrete([2, 4], [0.5, 0.5]))"])
def test_a_function_of_the_run_reads_its_replications_parameters(price):
    network = sojourn.Network(
        sojourn.Station("Desk", initial=1, service=2),
        parameters={"price": price},
        measures={
            "cost": {"per_run": lambda figures: figures["price"] * figures["Desk.response"]},
            "gap": {"per_run": "abs(cost - price * Desk.response)"},
        },
    )
    result = sojourn.run(network, seed=1, replications=200, jobs=1)
    assert result["system.gap"].value == 0
    assert result["system.cost"].low <= 6 <= result["system.cost"].high
