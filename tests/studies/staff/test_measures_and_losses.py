"""A requirement on a measure can't be met by driving jobs away."""

import pytest

import sojourn
from support import model

IMPATIENT = """
    sources: {S: {rate: 2, until: 60, to: A}}
    stations: {A: {servers: 5, service: exponential(mean=3), patience: 1}}
    measures:
      waited: {per_job: job.waited, at: A, if: job.served}
      prompt: {per_job: job.waited < 0.5, at: A, if: job.served}
      well_served: {per_job: job.served and job.waited < 0.5, at: A}
"""


def staff(*required):
    options = {"every": 30, "replications": 50, "seed": 1, "jobs": 1}
    return sojourn.staff(model(IMPATIENT), require=list(required), **options)


@pytest.mark.parametrize("required", ["system.waited<=1", "system.prompt>=50%"])
def test_a_measure_that_leaves_out_lost_jobs_needs_a_limit_on_them(required):
    with pytest.raises(sojourn.InputError, match="can be met by losing jobs"):
        staff(required)


@pytest.mark.parametrize(
    "required", [("system.waited<=1", "abandon_fraction<=20%"), ("system.well_served>=70%",)]
)
def test_with_losses_counted_there_are_servers_for_most_of_the_load(required):
    assert min(staff(*required).servers) >= 5


DAYS = (
    IMPATIENT.replace("patience: 1", "patience: 1, target_wait: 0.5")
    + """\
      good_day: {per_run: A.service_level >= 0.8}
      quick_day: {per_run: A.wait <= 0.1}
      late_day: {per_run: system.last_event_time > 75}
"""
)


def staff_days(**question):
    return sojourn.staff(model(DAYS), every=30, replications=300, seed=1, jobs=1, **question)


@pytest.mark.parametrize(
    "question",
    [
        {"require": "system.quick_day>=90%"},
        {"overall": "wait_p90<=0.5"},
        {"require": ["wait<=0.1", "system.late_day<=50%"]},
    ],
)
def test_a_whole_day_target_can_t_be_met_by_losing_jobs_either(question):
    with pytest.raises(sojourn.InputError, match="can be met by losing jobs"):
        staff_days(**question)


def test_a_limit_on_the_day_s_losses_doesn_t_excuse_an_interval_s():
    with pytest.raises(sojourn.InputError, match="by losing jobs"):
        staff_days(require="wait<=0.6", overall="abandon_fraction<=40%")


def test_nine_days_in_ten_take_more_servers_than_the_average_day():
    usual = staff_days(overall="service_level>=80%")
    nearly_always = staff_days(require="system.good_day>=90%")
    assert sum(usual.servers) < sum(nearly_always.servers) <= sum(usual.servers) + 3
    fresh = sojourn.run(nearly_always.model, replications=1000, seed=2, jobs=1)
    assert fresh["system.good_day"].high > 0.9


def test_a_kind_of_job_gets_somebody_unless_it_can_give_up():
    text = """
    classes: {easy: , hard: }
    sources:
      Easy: {times: [1, 2, 3, 4, 11, 12, 13, 14], class: easy, to: A}
      Hard: {times: [5, 15], class: hard, to: A}
    stations:
      A: {service: 1, target_wait: 0, servers: {New: {classes: [easy]}, Old: {classes: [hard]}}}
    """
    question = {"every": 10, "require": "service_level>=80%", "jobs": 1}
    assert [team.servers for team in sojourn.staff(model(text), **question).teams] == [[1, 1]] * 2
    found = sojourn.staff(
        model(text.replace("service: 1,", "service: 1, patience: 9,")), **question
    )
    assert [team.servers for team in found.teams] == [[1, 1], [0, 1]]
    assert "Nobody who can serve A[hard] is at work at 0" in str(found.notes)


def test_a_station_of_which_nothing_is_required_is_refused():
    text = """
    sources: {In: {rate: 1, until: 60, to: A}}
    stations: {A: {service: 2, to: B}, B: {service: 2}}
    """
    with pytest.raises(sojourn.InputError, match="nothing is required of A"):
        sojourn.staff(model(text), every=30, require="B.wait<=1", jobs=1)
