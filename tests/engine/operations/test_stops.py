"""Lists of breakdowns, planned maintenance and crews, worked by hand."""

import pytest
from engine.operations.stories import assert_figures, assert_story, at, story

import sojourn
from support import model, one_run


def test_a_calendar_keeps_its_times_and_an_uptime_runs_from_its_repair():
    stops = "[{every: 10, first: 1, repair: 2}, {uptime: 5, repair: 1}]"
    text = at([0], f"service: 14, breakdown: {stops}")
    assert_story(text, "1 maintain A, 5 fail A, 11 maintain A, 13 fail A, 19 fail A, 21 leave #1")


def test_a_calendar_does_not_keep_an_emptied_run_going():
    text = at([0], "service: 4, breakdown: {every: 3, repair: 1}")
    assert_figures(text, {"A.last_event_time": 5, "A.unavailable": 0.2})


def test_stops_that_overlap_are_repaired_in_turn_and_the_job_waits_for_all():
    stops = "[{every: 99, first: 3, repair: 1}, {every: 99, first: 2, repair: 4}, "
    stops += "{every: 99, first: 2.5, repair: 2, job: restart}]"
    text = at([0], f"service: 5, breakdown: {stops}")
    assert_story(
        text, "0 start #1, 2 maintain A, 6 maintain A, 8 maintain A, 9 start #1, 14 leave #1"
    )


def test_a_stop_that_is_put_off_twice_is_done_twice():
    text = at(
        [0, 1], 'service: "sequence([25, 1])", breakdown: {every: 10, repair: 2, job: finish}'
    )
    assert_story(
        text,
        "0 start #1, 10 due A, 20 due A, 25 maintain A, 27 maintain A, 29 start #2, 30 due A, "
        "30 maintain A",
    )


@pytest.mark.parametrize("when", ["every: 10", "uptime: 10, clock: busy"])
def test_a_job_that_ends_as_the_stop_comes_due_is_the_last(when):
    text = at([0, 0, 0], f"service: 5, breakdown: {{{when}, repair: 2, job: finish}}")
    assert_story(text, "0 start #1, 5 start #2, 12 start #3")


def test_a_failure_goes_ahead_of_a_stop_that_is_put_off():
    stops = "[{every: 99, first: 1, repair: 2, job: finish}, {every: 99, first: 2, repair: 3}]"
    text = at([0, 0], f"service: 4, breakdown: {stops}")
    assert_story(text, "0 start #1, 5 start #1, 9 start #2")


def test_a_busy_uptime_pauses_during_another_stop():
    stops = "[{uptime: 5, repair: 1, clock: busy}, {every: 99, first: 2, repair: 10}]"
    assert_story(at([0], f"service: 6, breakdown: {stops}"), "15 fail A, 17 leave #1")


PUT_OFF = "breakdown: {every: 99, first: 1, repair: 3, job: finish}"


@pytest.mark.parametrize(
    ("keys", "begins"),
    [
        ("setup: 2", 6),
        ("unavailable: 9", 4),
        ("discipline: round_robin(quantum=2)", 2),
        ('timeout: "sequence([3, 99])"', 3),
        ('servers: "timetable([1, 0, 1], at=[0, 2, 3])", shift_end: resume', 2),
        ('servers: "timetable([1, 0, 1], at=[0, 2, 5])"', 4),
        ('servers: "timetable([0, 1], at=[0, 2])"', 1),
    ],
)
def test_a_stop_that_is_put_off_begins_when_the_server_has_no_job(keys, begins):
    assert story(at([0, 0], f"service: 4, {PUT_OFF}, {keys}"), "maintain") == [
        f"{begins} maintain A"
    ]


def test_it_begins_while_the_job_is_blocked():
    text = at([0], f"service: 4, {PUT_OFF}, to: B")
    text += "  B: {service: 10, capacity: 1, when_full: block, initial: 1}"
    assert_story(text, "4 maintain A, 10 leave #2")


URGENT = """
classes: {lo: {priority: 2}, hi: {priority: 1}}
pools: {Tool: 1}
sources:
  Lo: {times: [0], class: lo, to: A}
  Hi: {times: [2], class: hi, to: A}
stations:
  A: {service: 4, preempt: resume, %s, %s}
"""


def test_a_job_that_pre_empts_becomes_the_job_in_hand():
    assert_story(URGENT % (PUT_OFF, ""), "6 leave #2, 6 maintain A, 11 leave #1")


def test_it_begins_if_the_job_loses_only_its_units():
    stop = "breakdown: {every: 99, first: 1, repair: 0.5, job: finish}"
    text = URGENT % (stop, "uses: Tool, servers: {Hi: {classes: [hi]}, Lo: {classes: [lo]}}")
    assert_story(text, "1 maintain Hi, 2 maintain Lo")


def test_a_server_that_a_rule_adds_joins_the_calendar():
    text = at([0], "service: 30, servers: n, breakdown: {every: 10, repair: 1}")
    text += "variables: {n: 0}\ncontrols: [{every: 25, assign: {n: 1}}]"
    assert_story(text, "30 maintain A, 40 maintain A, 50 maintain A")


@pytest.mark.parametrize("stop", ["every: 5", "uptime: 5, uses: Crew"])
def test_a_calendar_or_a_crew_needs_a_number_of_servers(stop):
    text = at([0], f"service: 1, servers: inf, breakdown: {{{stop}, repair: 1}}")
    with pytest.raises(sojourn.InputError, match="Give it a number of servers"):
        sojourn.run(model(text + "pools: {Crew: 1}"))


def test_stops_that_leave_no_time_to_work_end_the_run():
    with pytest.raises(sojourn.NoAnswerError, match="no nearer its end"):
        one_run(at([0], "service: 9, breakdown: {every: 5, repair: 6}"))


@pytest.mark.parametrize(
    "keys",
    ["", "servers: 2", "discipline: round_robin(quantum=1)", "unavailable: 1", "batch: {max: 2}"],
)
@pytest.mark.parametrize("job", ["resume", "restart"])
def test_failures_in_service_are_the_same_whether_or_not_the_calendar_is_seen(keys, job):
    """A run lists a failure only for the turn that it falls in. Whole numbers make many ties."""
    network = model(f"""
sources:
  S: {{interarrival: "empirical([0, 3, 6, 9])", to: A}}
stations:
  A:
    service: empirical([0, 1, 2, 3])
    breakdown:
      uptime: empirical([0, 3, 4, 20])
      repair: empirical([0, 1])
      clock: busy
      job: {job}
    to: B
    {keys}
  B: {{service: "empirical([1, 3])", capacity: 1, when_full: block}}
run: {{until: 1000, seed: 1, replications: 1}}
""")
    ran, stepped = sojourn.run(network, jobs=1), sojourn.Simulation(network).run()
    assert ran["A.unavailable"].value > 0
    for address in ("A.unavailable", "A.response", "A.blocked", "B.wait", "system.response"):
        assert ran[address].value == stepped[address].value, address
