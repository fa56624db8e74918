"""Repairs that queue for a pool, worked by hand."""

import pytest
from engine.operations.stories import assert_figures, assert_story, at

import sojourn
from support import assert_agrees, model, one_run

FITTER = "pools: {Fitter: 1}\n"


def stop(first, repair, more=""):
    return f"{{every: 999, first: {first}, repair: {repair}, uses: Fitter, {more}}}"


def test_servers_are_unavailable_while_they_queue():
    text = FITTER + at([0, 0], f"servers: 2, service: 4, breakdown: {stop(1, 3)}")
    assert_story(text, "1 crew A, 4 crew B, 7 leave #1, 10 leave #2")
    assert_figures(text, {"A.unavailable": 9 / 20, "Fitter.busy_time": 6})


THREE = f"""
{FITTER}
sources:
  In: {{times: [30], to: A}}
stations:
  A: {{service: 1, breakdown: {stop(0, 10)}}}
  B: {{service: 1, breakdown: {stop(1, 10)}}}
  C: {{service: 1, breakdown: {stop(2, 10, "priority: %s")}}}
"""


@pytest.mark.parametrize(("priority", "time"), [(0, 20), (-1, 10)])
def test_the_crew_goes_by_priority_and_then_by_wait(priority, time):
    assert_story(THREE % priority, f"{time} crew A", node="C")


@pytest.mark.parametrize(("priority", "time"), [(-1, 5), (0, 10), (1, 15)])
def test_repairs_and_jobs_stand_in_one_queue(priority, time):
    text = FITTER + at([0, 1, 3], "service: 5, uses: Fitter, to: B")
    text += f"  B: {{service: 0, breakdown: {stop(2, 1, f'priority: {priority}')}}}"
    assert_story(text, f"{time} crew A", node="B")


def test_a_run_goes_on_for_a_job_that_waits_for_units_that_a_repair_holds():
    text = FITTER + at([1], "service: 2, uses: Fitter")
    text += f"  B: {{service: 0, breakdown: {stop(0, 9)}}}"
    assert_figures(text, {"A.wait": 8, "system.unfinished": 0})


def test_a_run_goes_on_for_a_job_whose_condition_reads_the_crew():
    text = FITTER + at([1], "service: 2, start_if: Fitter.free > 0")
    text += f"  B: {{service: 0, breakdown: {stop(0, 9)}}}"
    assert_figures(text, {"A.wait": 8})


def test_the_operator_can_repair_the_machine():
    text = FITTER + at([0], f"servers: 1, service: 5, uses: Fitter, breakdown: {stop(2, 3)}")
    assert_story(text, "0 start #1, 2 crew A, 5 start #1, 8 leave #1")


def test_a_repair_takes_the_first_pool_that_has_a_unit():
    stops = "{every: 99, first: 1, repair: 2, uses: {one_of: [Own, Hired]}}"
    text = "pools: {Own: 1, Hired: 5}\n" + at([0], f"servers: 3, service: 4, breakdown: {stops}")
    assert_figures(text, {"Own.busy_time": 2, "Hired.busy_time": 4})


def test_a_repair_waits_for_the_crews_shift_and_then_works_overtime():
    text = at([0], f"service: 4, breakdown: {stop(1, 3)}")
    assert_story(text + 'pools: {Fitter: "timetable([0, 1, 0], at=[0, 5, 6])"}', "11 leave #1")


def test_jobs_are_unfinished_if_the_crew_never_comes_back():
    stops = "{every: 5, repair: 1, uses: Fitter}"
    text = at([4, 4], f"service: 4, breakdown: {stops}")
    assert_figures(text + 'pools: {Fitter: "timetable([1, 0], at=[0, 2])"}', {"A.unfinished": 2})


@pytest.mark.parametrize(
    "stations",
    [
        "A: {servers: 1, service: 5, acquire: Fitter, breakdown: %s}",
        "A: {service: 2, acquire: Fitter, to: B}\n  B: {service: 1, breakdown: %s}",
        "A: {service: 2, uses: Fitter, to: B}\n"
        "  B: {service: 5, initial: 1, capacity: 1, when_full: block, breakdown: %s}",
    ],
)
@pytest.mark.parametrize("run", ["", "run: {until: 50}"])
def test_a_job_that_holds_the_crew_and_waits_for_the_server_is_deadlocked(stations, run):
    text = f"{FITTER}sources:\n  In: {{times: [0], to: A}}\nstations:\n  {stations}\n{run}"
    with pytest.raises(sojourn.NoAnswerError, match=r"deadlock.*a repair that needs Fitter"):
        one_run(text % stop(1, 1))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("servers: 1, timeout: 3", {"A.timed_out": 1}),
        ("servers: 1, on_interrupt: lost", {"A.interrupted": 1}),
    ],
)
def test_a_job_that_can_leave_is_not(keys, expected):
    text = FITTER + at([0], f"service: 5, acquire: Fitter, {keys}, breakdown: {stop(1, 1)}")
    assert_figures(text, expected)


def test_nor_is_one_that_another_server_can_take():
    text = FITTER + at([0], "service: 2, acquire: Fitter, to: B")
    stops = '{uptime: "sequence([1, 99, 99])", repair: 1, uses: Fitter}'
    text += f"  B: {{servers: 2, service: 9, initial: 1, breakdown: {stops}, on_interrupt: B}}"
    assert_figures(text, {"system.departures": 2})


def test_one_repairer_for_two_machines_is_the_machine_interference_model():
    text = FITTER + at([0], "servers: 2, service: 0, breakdown: %s")
    text %= "{uptime: exponential(mean=2), repair: exponential(mean=1), uses: Fitter}"
    result = sojourn.run(model(text), until=2000, replications=10, seed=1, jobs=1)
    # None, one and both are broken in the ratio 2 : 2 : 1.
    assert_agrees(result["A.unavailable"], 0.4)
    assert_agrees(result["Fitter.utilization"], 0.6)


def test_a_run_goes_on_for_a_job_that_may_not_overtake_a_repair():
    text = """
        pools: {Fitter: {units: 1, overtaking: false}}
        sources: {In: {times: [1], to: A}}
        stations:
          A: {service: 1, uses: Fitter}
          B: {service: 1, servers: 2, breakdown: {every: 10, first: 0, repair: 2, uses: Fitter}}
        """
    assert_figures(text, {"A.wait": 3, "A.unfinished": 0})
