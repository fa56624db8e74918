"""Pages and decisions on models with set-ups, timeouts, slots, skills, splits and assembly."""

import pytest

import sojourn
from sojourn.studies.run.page import RunPage
from support import model

IMPATIENT = """
parameters: {n: 1, limit: 2}
sources: {In: {rate: 3, until: 60, to: Api}}
stations: {Api: {servers: n, service: exponential(mean=1), timeout: limit, target_wait: 1}}
"""


def run(text, **options):
    return sojourn.run(model(text), **{"seed": 1, "jobs": 1, "replications": 1} | options)


def flows(result):
    return {(own.origin, own.target, own.way): own.jobs for own in result.details.flows}


def test_the_flows_of_splits_and_assemblies():
    result = run("""
    classes: {order: , box: }
    sources:
      Orders: {times: [0, 1], class: order, attributes: {n: 3}, split: job.n, to: Pick}
      Boxes: {times: [0, 0, 0, 0, 0], class: box, to: Kit}
    stations: {Pick: {service: 1, to: Picked}, Ship: {service: 1}}
    joins:
      Picked: {to: Kit}
      Kit: {takes: {order: 1, box: 2}, capacity: 4, to: Ship}
    """)
    assert flows(result) == {
        ("Orders", "Pick", "to"): 6,
        ("Pick", "Picked", "to"): 6,
        ("Picked", "Kit", "to"): 2,
        ("Boxes", "Kit", "to"): 5,
        ("Kit", "exit", "on_drop"): 1,
        ("Kit", "Ship", "to"): 2,
        ("Ship", "exit", "to"): 2,
    }


def test_the_flows_of_timeouts_and_interruptions():
    result = run("""
    sources: {In: {times: [0, 20], to: Api}}
    stations:
      Api:
        service: 5
        timeout: 2
        on_timeout: [{if: job.visits < 3, to: Api}, {to: lost}]
        breakdown: {every: 100, first: 21, repair: 1}
        on_interrupt: Spare
      Spare: {service: 1}
    """)
    found = flows(result)
    assert (found["Api", "Api", "on_timeout"], found["Api", "lost", "on_timeout"]) == (2, 1)
    assert found["Api", "Spare", "on_interrupt"] == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("service: 0.3, setup: 0.6", "server is busy 90% of the time (30% serving and 60%"),
        ("service: 0.1, slots: {count: 5, every: 4.5}", "90% of its slots are taken"),
    ],
)
def test_the_bottleneck_counts_set_ups_and_slots(keys, words):
    result = run(f"""
    sources: {{In: {{interarrival: 1, first: 0, until: 89.5, to: [A, B], choose: all}}}}
    stations: {{A: {{service: 0.7}}, B: {{{keys}}}}}
    run: {{until: 90}}
    """)
    assert RunPage(result).findings()[0].startswith("The bottleneck is B: ")
    assert words in RunPage(result).findings()[0]


def test_a_run_shows_timeouts_only_where_there_can_be_some():
    assert "timeout_fraction" in str(run(IMPATIENT))
    assert "wasted" not in str(run(IMPATIENT.replace("timeout: limit, ", "")))
    assert any("visits time out" in each for each in RunPage(run(IMPATIENT)).findings())


def test_a_report_charts_only_what_the_model_can_produce(tmp_path):
    run(IMPATIENT, replications=3).report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    charts = page[page.index("Averages over") : page.index("Shares of the time on duty")]
    assert "Timed out" in charts and "Setting up" not in charts


def test_a_comparison_has_a_metric_that_only_one_side_can_produce():
    network = model(IMPATIENT + "scenarios: {patient: {limit: inf}}")
    found = sojourn.compare(network, seed=1, jobs=1, replications=10)
    assert found.differences["patient"]["Api.timeout_fraction"].high < -0.4


def optimize(require, vary=None, minimize="n"):
    vary = vary or {"n": "1..8"}
    return sojourn.optimize(
        model(IMPATIENT), vary=vary, minimize=minimize, require=require, seed=1, jobs=1
    )


@pytest.mark.parametrize("also", [[], ["Api.service_level>=10%"]])
def test_a_wait_may_not_be_shortened_by_timing_jobs_out(also):
    with pytest.raises(sojourn.InputError, match=r"time out at Api.*Api.timeout_fraction<=5%'\.$"):
        optimize(["Api.response<=2", *also])


def test_a_service_level_may_not_be_raised_by_timing_jobs_out():
    with pytest.raises(sojourn.InputError, match="by losing jobs"):
        optimize(["Api.service_level>=95%"], {"limit": [0.1, 20]}, "limit")


def test_a_requirement_on_timeouts_makes_the_question_sound():
    # With servers to spare, exp(-2) = 13.5% time out. With three it is over 20%.
    found = optimize(["Api.response<=2", "Api.timeout_fraction<=20%"])
    assert found.best["n"] == 4


def test_a_pool_that_is_written_as_a_group_can_be_optimized():
    network = model("""
    pools: {Beds: {units: 2, overtaking: false}}
    sources: {In: {interarrival: 1, limit: 20, to: Ward}}
    stations: {Ward: {service: 2.5, uses: Beds}}
    """)
    found = sojourn.optimize(
        network, vary={"Beds": "1..5"}, minimize="Beds", require="Ward.wait<=0", seed=1, jobs=1
    )
    assert found.best["Beds"] == 3


def test_a_team_with_skills_is_staffed_and_keeps_them():
    network = model("""
    classes: {sales: , help: }
    sources:
      Sales: {times: [0, 1, 2, 3], class: sales, to: Desk}
      Help: {times: [12], class: help, to: Desk}
    stations:
      Desk:
        service: 4
        servers:
          Sellers: {classes: {sales: {speed: 2}}}
          Helpers: {classes: {help: {}, sales: {rank: 2, after: 5}}}
    """)
    found = sojourn.staff(
        network, station="Desk/Sellers", require="wait<=0", every=10, seed=1, jobs=1
    )
    assert found.servers == [2, 0]
    assert sojourn.run(found.model, replications=1)["Desk[sales].response"].value == 2


def test_a_difference_of_shares_stays_within_what_shares_allow():
    network = model("""
    parameters: {limit: "once(discrete([0.5, 2], [0.5, 0.5]))"}
    sources: {In: {times: [0], to: Api}}
    stations: {Api: {service: 1, timeout: limit}}
    scenarios: {patient: {limit: 2}}
    """)
    found = sojourn.compare(network, seed=1, jobs=1, replications=4).differences["patient"]
    assert found["Api.timeout_fraction"].low == -1 < found["Api.timeout_fraction"].value < 0


def test_calendars_that_never_repeat_together_can_be_compared_in_steady_state():
    network = model("""
    parameters: {gap: 10}
    sources: {In: {rate: 0.3, to: A}}
    stations: {A: {service: exponential(mean=1), breakdown: {every: gap, repair: 2}}}
    scenarios: {rarer: {gap: 12.34567}}
    """)
    found = sojourn.compare(network, metrics="A.unavailable", precision="10%", seed=1, jobs=1)
    gap = found.differences["rarer"]["A.unavailable"]
    assert gap.value == pytest.approx(2 / 12.34567 - 0.2, rel=0.01)
