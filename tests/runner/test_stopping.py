"""How many replications a run has when nobody says."""

import math

import pytest

import sojourn
from support import assert_agrees, model

CLINIC = """
    sources: {Door: {interarrival: exponential(mean=6), until: 480, to: Doctors}}
    stations: {Doctors: {servers: 3, service: exponential(mean=12), target_wait: 10}}
"""


def test_a_run_that_ends_goes_on_to_five_percent():
    result = sojourn.run(model(CLINIC), seed=1, jobs=1)
    wait = result["Doctors.wait"]
    assert result.precision.is_reached and 0.035 < wait.half_width / wait.value <= 0.05
    assert sojourn.run(model(CLINIC), seed=1, jobs=2).estimates == result.estimates


def test_a_count_of_the_users_own_is_kept():
    result = sojourn.run(model(CLINIC), seed=1, replications=30)
    assert (result.replications, result.precision) == (30, None)


def test_a_sweeps_points_have_a_smaller_budget():
    [point] = sojourn.sweep(model(CLINIC), {"Doctors.servers": [3]}, seed=1, jobs=1).points
    alone = sojourn.run(model(CLINIC), seed=1, jobs=1, budget=1e6)
    assert point.replications == alone.replications == 200
    assert point.estimates["Doctors.wait"] == alone["Doctors.wait"]


def desk(servers, **keys):
    station = sojourn.Station("Desk", servers=servers, service="exponential(mean=1)", **keys)
    return sojourn.Network(sojourn.Source("In", rate=0.5, to="Desk"), station)


def test_a_bare_precision_watches_a_wait_that_matters():
    result = sojourn.run(desk(2), seed=1, jobs=1, precision=0.05)
    assert_agrees(result["Desk.wait"], 1 / 15, widest=0.053)


def test_a_bare_precision_leaves_a_negligible_wait():
    result = sojourn.run(desk(4), seed=1, jobs=1, precision=0.05)
    assert (
        result.precision.is_reached
        and result["Desk.wait"].half_width > 0.2 * result["Desk.wait"].value
    )


def test_a_bare_precision_watches_the_service_level():
    network = desk(1, capacity=1, target_wait=0)
    network["In"].rate = 200
    level = sojourn.run(network, seed=1, jobs=1, until=20, warmup=5, precision=0.03)[
        "Desk.service_level"
    ]
    assert_agrees(level, 1 / 201, widest=0.032)


def test_a_note_names_no_figure_that_is_not_shown():
    options = {"seed": 1, "jobs": 1, "precision": 0.001, "budget": 2e5}
    assert "the average wait at Doctors is" in sojourn.run(model(CLINIC), **options).notes[0]
    study = sojourn.compare(
        model(CLINIC), {"four": {"Doctors.servers": 4}}, metrics="Doctors.utilization", **options
    )
    assert "a figure of Doctors is" in study.notes[0] and "wait" not in " ".join(study.notes)


def test_a_run_spends_nothing_on_a_cause_that_the_budget_could_never_meet():
    text = CLINIC.replace(
        "target_wait: 10}", "to: {exit: 0.999999999, Lab: 1e-9}}, Lab: {service: 1}"
    )
    result = sojourn.run(model(text), seed=1, jobs=1, precision=0.5)
    assert result.replications == 30 and result.precision.unseen == "a visit to Lab"
    assert result["Doctors.wait"].high < math.inf


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_model_without_chance_is_not_run_on(jobs):
    text = "sources: {In: {times: [0, 1], to: D}}\nstations: {D: {service: 3}}"
    assert sojourn.run(model(text), jobs=jobs).replications == 30
