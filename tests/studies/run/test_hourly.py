"""No study lets a day's average hide the hours that miss the target."""

import json

import numpy as np
import pytest
from scipy import stats

import sojourn
from sojourn.model.clock import with_weekday
from sojourn.runner.interruption import Interrupted
from sojourn.statistics.intervals import Estimate
from sojourn.studies.run.worst_hours import badness, verdicts_on
from sojourn.studies.saved_results import record_of
from support import model

# Nothing is random. One agent starts 1 of the 6 callers of the hour from 10:00 at once, and each
# of the 4 callers of every other hour.
TIMES = [60 * hour + minute for hour in (0, 1, 3, 4, 5) for minute in (1, 16, 31, 46)] + [121] * 6
DAY = f"""
    time_unit: min
    parameters: {{agents: 1}}
    sources: {{In: {{times: {sorted(TIMES)}, to: Desk}}}}
    stations: {{Desk: {{servers: agents, service: 5, target_wait: 1, target_service_level: 75%}}}}
    scenarios: {{six: {{agents: 6}}}}
    run: {{seed: 1, clock: "08:00", until: 360}}
"""
MISSED = "1 of 6 hours misses the target of 75% at Desk. The worst, from 10:00, has 17%."


def findings(result):
    saved = record_of(json.loads(json.dumps(result.data())))
    assert list(saved.page().findings()) == list(result.page().findings())
    return " ".join(result.page().findings())


def test_a_comparison_gives_each_scenarios_worst_hour():
    result = sojourn.compare(model(DAY), jobs=1)
    assert f"{MISSED} In ‘six’, every hour meets the target" in findings(result)
    assert "from 10:00" in str(result)


def test_a_sweep_names_the_settings_that_meet_it_in_every_hour():
    result = sojourn.sweep(model(DAY), {"agents": [1, 4, 5, 6]}, jobs=1)
    assert "the service level at Desk goes from 80.77% (with" in result.page().answer()
    assert "meet the target of 75% only with 5 agents or 6 agents." in findings(result)
    assert MISSED in findings(sojourn.sweep(model(DAY), {"agents": [1]}, jobs=1))


def test_the_best_setting_is_not_passed_on_its_average():
    question = {"vary": {"agents": [1, 6]}, "minimize": "agents", "jobs": 1}
    result = sojourn.optimize(model(DAY), require="service_level >= 75%", **question)
    assert result.best == {"agents": 1}
    assert f"{MISSED} To meet the target in every hour, use Staff." in findings(result)
    assert "use sojourn staff" in " ".join(str(result).split())
    # The model's own target counts too, where the question doesn't name it.
    assert MISSED in findings(sojourn.optimize(model(DAY), require="wait <= 9", **question))


def centre(run, until="10 * hour", rates="[40, 70, 0.05, 55, 30]"):
    """One of its hours in five has almost no calls. Each class has its own target wait."""
    ending = f", until: {until}" if until else ""
    return model(f"""
        time_unit: min
        parameters: {{agents: 5}}
        classes: {{sales: {{}}, help: {{}}}}
        sources:
          Sales:
            {{rate: "timetable({rates}, every=hour) / hour", class: sales, to: Desk{ending}}}
          Help: {{rate: 0.02 / hour, class: help, to: Desk{ending}}}
        stations:
          Desk:
            servers: agents
            service: exponential(mean=4)
            target_wait: 0.5
            per_class: {{help: {{target_wait: 3}}}}
            target_service_level: 80%
        run: {{seed: 3, replications: 32, {run}}}
    """)


WEEK = str([20 + 7 * (hour % 9) + hour // 24 for hour in range(168)])
CENTRES = {
    "from half past": {"run": 'clock: "08:30"'},
    "over midnight": {"run": 'clock: "21:00", first_day: Sunday'},
    "with a warm-up": {"run": 'clock: "08:00", warmup: 90, until: 600', "until": None},
    "a week": {"run": 'clock: "06:00", first_day: Friday', "until": "7 * day", "rates": WEEK},
}


def by_the_hour(network, subject):
    """From a run with `every`. An hour that only one replication saw has no interval."""
    run = sojourn.run(network, every="1h", jobs=1)
    pairs = zip(run.intervals, run.series[f"{subject}.service_level"], strict=True)
    name = lambda label: with_weekday(label, network.run.first_weekday)  # noqa: E731
    return {f"from {name(each.label)}": own for each, own in pairs if own.low is not None}


def ends(levels):
    return [end or 0 for own in levels.values() for end in (own.value, own.low, own.high)]


@pytest.mark.parametrize("name", CENTRES)
def test_the_hours_are_those_of_a_run_by_the_hour(name):
    network = centre(**CENTRES[name])
    network.run.variance_reduction = False  # scenarios in step share their adjustment
    (point,) = sojourn.sweep(network, {"agents": [5]}, jobs=1).points
    comparison = sojourn.compare(network, {"more": {"agents": 6}}, jobs=1)
    for hours in point.hours, comparison.scenarios[0].hours:
        assert [own.subject for own in hours[:2]] == ["Desk", "Desk[sales]"]
        for own in hours:
            expected = by_the_hour(network, own.subject)
            assert [start.partition(",")[0] for start in expected] == [
                start.partition(",")[0] for start in own.levels
            ]
            assert ends(own.levels) == pytest.approx(ends(expected))
    levels = by_the_hour(network, "Desk")
    errors = [(own.high - own.value) / stats.norm.ppf(0.975) or 1e-12 for own in levels.values()]
    chances = stats.norm.cdf([own.value for own in levels.values()], 0.8, errors)
    missed = sum(stats.false_discovery_control(chances) <= 0.025)
    assert missed and f"{missed} of {len(levels)}" in str(comparison)


def test_measuring_the_hours_changes_no_figure_and_takes_no_second_pass(monkeypatch):
    network, most = centre('clock: "08:00"'), {}
    network.run.replications = None

    def progress(stage, done, total):
        most[stage] = max(most.get(stage, 0), total)

    comparison = sojourn.compare(
        network, {"more": {"agents": 6}}, budget=4e5, jobs=1, progress=progress
    )
    assert most["Over time"] == 1 and not comparison.results["more"].intervals
    monkeypatch.setattr("sojourn.studies.compare.search.measuring_hours", lambda plan, *_: plan)
    undivided = sojourn.compare(network, {"more": {"agents": 6}}, budget=4e5, jobs=1)
    gaps, expected = (own.differences["more"] for own in (comparison, undivided))
    assert ends(gaps) == pytest.approx(ends(expected)) and comparison.notes == undivided.notes
    (point,) = sojourn.sweep(network, {"agents": [5]}, budget=4e5, jobs=1).points
    run = sojourn.run(network, budget=4e5, jobs=1)
    assert point.hours and (point.replications, point.notes) == (run.replications, run.notes)
    assert ends(point.estimates) == pytest.approx(ends(run.estimates), rel=1e-9)


def test_each_variant_is_judged_by_its_own_clock_and_target():
    changes = {"late": {"run.clock": "22:30"}, "lax": {"Desk.target_service_level": "10%"}}
    said = findings(sojourn.compare(model(DAY), changes, jobs=1))
    assert "In ‘late’, 1 of 6 hours misses the target of 75% at Desk. The worst, from 00:30" in said
    assert "In ‘lax’, every hour meets the target of 10%" in said
    targets = {"Desk.target_service_level": ["10%", 0.9]}
    said = findings(sojourn.sweep(model(DAY), targets, jobs=1))
    assert "sure to meet its target only with the target service level at Desk set to 10%" in said


def test_a_resumed_sweep_names_the_days_as_the_model_now_does(tmp_path):
    for day in "Monday", "Friday":
        changes = {"run.first_day": day, "run.until": 1800, "In.times": [*sorted(TIMES), 1700]}
        result = sojourn.sweep(model(DAY), {"agents": [1]}, set=changes, out=tmp_path, jobs=1)
        assert f"from {day[:3]} 10:00" in findings(result)


@pytest.mark.parametrize("study", ["compare", "optimize"])
def test_an_answer_whose_second_pass_was_interrupted_says_so(study):
    def progress(stage, done, total):
        if stage == "Over time":
            raise KeyboardInterrupt

    question = {"vary": {"agents": [1, 6]}, "minimize": "agents", "require": "wait <= 9"}
    options = {"set": {"run.stop": {"arrivals": {"Desk": 25}}}} if study == "compare" else question
    with pytest.raises(Interrupted) as caught:
        getattr(sojourn, study)(model(DAY), jobs=1, progress=progress, **options)
    result = caught.value.result
    assert result.partial and "known hour by hour" in result.page().warnings()[0]


def test_the_worst_hour_is_below_the_target_if_any_is():
    busy, quiet = Estimate(0.85, 0.84, 0.86), Estimate(0.7, 0.4, 0.95)
    assert badness(quiet, 0.8) < badness(busy, 0.8) and badness(busy, 0.6) < badness(quiet, 0.6)


def noisy(generator, truths, error=0.012):
    values = generator.normal(truths, error)
    return [Estimate(own, own - 1.96 * error, own + 1.96 * error) for own in values]


def test_a_week_that_just_meets_its_target_is_seldom_said_to_miss_it():
    generator = np.random.default_rng(1)
    weeks = [verdicts_on(noisy(generator, [0.8] * 80), 0.8, 0.95) for _ in range(1000)]
    # Judged one by one, 1 - 0.975 ** 80 = 87% of the weeks would have a miss.
    assert np.mean(["misses" in own for own in weeks]) == pytest.approx(0.025, abs=0.015)


def test_real_misses_among_many_hours_are_still_found():
    truths = [0.72] * 5 + [0.9] * 75
    verdicts = verdicts_on([*noisy(np.random.default_rng(1), truths), Estimate(None)], 0.8, 0.95)
    assert verdicts == ["misses"] * 5 + ["meets"] * 75 + [""]


def test_a_comparison_names_the_lowest_hour_as_well_as_the_most_misses():
    pairs = [60 * hour + 1 for hour in range(6)] * 2  # half of each hour's callers wait
    data = model(DAY).written()
    data["sources"]["Pairs"] = {"times": sorted(pairs), "to": "Side"}
    data["stations"]["Side"] = {"service": 5, "target_wait": 1, "target_service_level": 0.75}
    said = findings(sojourn.compare(model(json.dumps(data)), jobs=1))
    assert said.count("6 of 6 hours miss the target of 75% at Side") == 2
    assert "The worst hour at Desk, from 10:00, has a service level of 17%." in said


def test_a_low_average_load_is_not_room_to_spare_where_a_peak_queues():
    stations = "stations: {Desk: {service: 3, to: Till}, Till: {service: 1}}"
    for times, has_room in ([1] * 20, False), ([*range(0, 400, 20)], True):
        text = f"{{sources: {{In: {{times: {times}, to: Desk}}}}, {stations}, run: {{until: 400}}}}"
        said = sojourn.run(model(text), jobs=1).page().findings()[0]
        assert ("room to spare" in said) == has_room
