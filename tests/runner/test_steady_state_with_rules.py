"""The pilot finds the steady state of a model with rules, or finds that it has none."""

import pytest

import sojourn
from support import assert_agrees, model


def run(text, **options):
    return sojourn.run(model(text), **{"seed": 1, "jobs": 1, "precision": "5%"} | options)


def test_a_pace_that_only_rules_know_is_found_by_running():
    result = run("""
    variables: {demand: 0.001}
    sources: {In: {rate: demand, attributes: {work: exponential(mean=500)}, to: Desk}}
    stations: {Desk: {service: job.work}}
    """)
    assert_agrees(result["Desk.jobs"], 1.0)


def test_a_slow_control_is_seen_through_many_of_its_cycles():
    result = run("""
    variables: {open: 0}
    controls: [{every: exponential(mean=3000 if open else 1000), assign: {open: 1 - open}}]
    sources: {In: {rate: 1, to: [{if: open, to: Desk}, {to: lost}]}}
    stations: {Desk: {servers: inf, service: 1}}
    """)
    assert_agrees(result["system.lost_fraction"], 0.25, widest=0.2)


def test_a_limit_inside_a_rule_is_not_taken_for_growth():
    result = run("""
    sources: {In: {rate: 2, to: [{if: Desk.jobs >= 2000, to: lost}, {to: Desk}]}}
    stations: {Desk: {service: exponential(mean=1)}}
    """)
    assert_agrees(result["Desk.jobs"], 1999)
    assert_agrees(result["system.lost_fraction"], 0.5)


@pytest.mark.parametrize(("allowed", "slack"), [(1, -1), (2, 0)])
def test_a_measure_that_is_negative_or_zero_does_not_spend_the_budget(allowed, slack):
    result = run(f"""
    sources: {{In: {{rate: 0.5, to: Desk}}}}
    stations: {{Desk: {{service: exponential(mean=1)}}}}
    measures: {{slack: {{per_job: {allowed} - job.age, at: exit}}}}
    run: {{budget: 2e7}}
    """)
    assert result["system.slack"].value == pytest.approx(slack, abs=0.1)
    assert result.events < 4e6


def test_an_overload_that_theory_cannot_see_is_found():
    with pytest.raises(sojourn.NoAnswerError, match=r"overloaded.*keeps growing"):
        run("""
        sources: {In: {rate: 1, attributes: {work: 2, due: now + 5}, to: Desk}}
        stations: {Desk: {service: job.work, discipline: least(job.due), assign: {job.work: 2}}}
        """)


def test_a_crowd_that_slows_the_work_for_good_leaves_no_single_steady_state():
    with pytest.raises(sojourn.NoAnswerError, match=r"no single steady state.*slows down"):
        run("""
        sources: {In: {rate: 0.5, attributes: {work: exponential(mean=1)}, to: Desk}}
        stations: {Desk: {service: job.work, speed: 0.25 if here.waiting > 60 else 1}}
        """)


DRIFTING = """
variables: {heat: 100}
sources: {In: {rate: 1, to: Desk}}
stations:
  Desk: {servers: inf, service: "exponential(mean=2 if heat > 100.95 else 1)", assign: {heat: %s}}
"""


def test_a_variable_that_drifts_slowly_is_waited_for():
    result = run(DRIFTING % "heat + (101 - heat) / 700")
    assert_agrees(result["Desk.response"], 2.0)


def test_a_running_average_settles_although_it_never_forgets():
    result = run("""
    variables: {n: 0, usual: 100}
    sources: {In: {rate: 1, to: Desk}}
    stations:
      Desk:
        servers: inf
        service: usual / 100
        assign: {n: n + 1, usual: "usual + (uniform(90, 110) - usual) / n"}
    run: {budget: 2e6}
    """)
    assert_agrees(result["Desk.jobs"], 1.0)


def test_a_variable_that_never_stops_drifting_leaves_no_steady_state():
    with pytest.raises(sojourn.NoAnswerError, match=r"heat.*still changing"):
        run(DRIFTING % "heat + exponential(mean=1e-8)", budget=2e6)


@pytest.mark.parametrize("reading", ["made - used", "used / made", "used % 2"])
def test_running_totals_that_are_set_against_each_other_need_not_settle(reading):
    result = run(f"""
    variables: {{made: 1, used: 0}}
    sources: {{In: {{rate: 1, attributes: {{n: 2}}, assign: {{made: made + job.n}}, to: Desk}}}}
    stations:
      Desk: {{servers: inf, service: 1 + 0 * ({reading}), assign: {{used: used + job.n}}}}
    run: {{budget: 2e6}}
    """)
    assert_agrees(result["Desk.jobs"], 1.0)
