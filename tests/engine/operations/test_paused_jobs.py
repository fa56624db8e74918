"""A job that a speed of 0 has paused for good may still be interrupted. The run waits for that."""

import pytest
from engine.operations.stories import assert_figures

import sojourn
from support import model

PAUSED = """
pools: {P: %s}
sources:
  In: {times: [1], to: A}
  Other: {times: %s, to: B}
stations:
  A: {service: 5, speed: "timetable([1, 0], at=[0, 2])", %s}
  B: {service: 1, %s}
"""
CLOSES = '"timetable([1, 0], at=[0, 10])"'
SHIFT = f"servers: {CLOSES}, shift_end: resume"
STOP = "servers: 1, breakdown: {every: 10, repair: 3}"


@pytest.mark.parametrize("cause", [SHIFT, STOP, "uses: P, shift_end: resume"])
def test_it_is_sent_away(cause):
    text = PAUSED % (CLOSES, [0], f"{cause}, on_interrupt: B", "")
    assert_figures(text, {"A.interrupted": 1, "system.unfinished": 0, "B.last_event_time": 11})


@pytest.mark.parametrize("cause", [SHIFT, STOP])
def test_it_gives_its_units_to_a_job_that_waits_for_them(cause):
    text = PAUSED % (1, [1.5], f"{cause}, uses: P", "uses: P")
    assert_figures(text, {"B.wait": 8.5, "system.unfinished": 1})


@pytest.mark.parametrize(
    "keys",
    [
        'servers: "timetable([1, 2], every=5, repeat=10)", shift_end: resume',
        "breakdown: [{every: 10, repair: 3, job: finish}], preempt: resume",
    ],
)
def test_the_run_does_not_wait_for_what_cannot_interrupt_it(keys):
    text = PAUSED % (1, [0], f"{keys}, on_interrupt: B", "")
    assert_figures(text, {"A.interrupted": 0, "system.unfinished": 1})


def test_a_function_that_pauses_it_is_not_waited_for_because_of_shifts_that_it_does_not_read():
    network = model(PAUSED % (1, [0], 'servers: "timetable([1, 2], every=5, repeat=10)"', ""))
    network["A"].speed = lambda network: network["B"].jobs
    assert sojourn.run(network, replications=1, jobs=1)["A.unfinished"].value == 1
