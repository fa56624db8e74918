"""Set-ups, worked by hand, alone and with each feature that they meet."""

import pytest
from engine.operations.stories import assert_figures, assert_story, at

import sojourn
from support import assert_agrees, model, one_run

COLOURS = """
classes: {red: , blue: , rush: {priority: -1}}
sources:
  Red: {times: %s, class: red, to: A}
  Blue: {times: %s, class: blue, to: A}
  Rush: {times: %s, class: rush, to: A}
stations:
  A:
    setup: 10 if (job.class == "red") != (previous.class == "red") else 0
"""


def test_the_wait_ends_as_the_set_up_begins_and_its_time_is_not_busy():
    text = at([0, 1], "service: 3, setup: 2")
    assert_story(text, "0 setup #1, 2 start #1, 5 leave #1, 5 setup #2, 7 start #2, 10 leave #2")
    expected = {"wait": 2, "response": 7, "setup": 0.4, "utilization": 0.6, "busy_time": 6}
    assert_figures(text, {f"A.{name}": value for name, value in expected.items()})


def test_each_class_and_named_server_has_its_own_share():
    text = """
classes: {red: , blue: }
sources:
  Red: {times: [0], class: red, to: A}
  Blue: {times: [0], class: blue, to: A}
stations:
  A:
    servers: {Ann: {classes: [red]}, Bob: {classes: [blue]}}
    service: 6
    per_class: {blue: {setup: 4}}
"""
    assert_figures(
        text, {"A.setup": 0.2, "A[blue].setup": 0.2, "A[red].setup": 0, "A/Bob.setup": 0.4}
    )


def test_a_job_that_is_dropped_uses_up_its_draw():
    text = at([0, 1, 20], 'service: 1, capacity: 1, setup: "sequence([2, 50, 3])"')
    assert_story(text, "2 start #1, 23 start #3")


def test_a_server_that_is_setting_up_is_on_duty_and_its_job_in_service():
    text = at([0], "service: 1, setup: 3")
    text += "measures:\n  seen: {over_time: A.servers + 10 * A.in_service + 100 * A.free}"
    assert_figures(text, {"system.seen": 11})


def test_the_service_is_worked_out_when_the_set_up_ends():
    assert_story(at([0, 1], "service: here.jobs, setup: 2"), "4 leave #1, 7 leave #2")


def test_a_function_may_give_the_set_up_or_the_service():
    network = model(at([0], "service: 1"))
    network["A"].setup = lambda job, net: 2
    network["A"].service = lambda job, net: net.now + 1
    assert sojourn.run(network, replications=1, jobs=1)["A.response"].value == 5


def test_no_speed_shortens_it():
    text = at([0], 'service: 8, setup: 4, speed: "timetable([10, 2, 1], at=[0, 1, 6])"')
    assert_story(text, "4 start #1, 10 leave #1")


def test_a_batch_has_one():
    text = at([0, 0, 0], "service: 3, setup: 2, batch: {max: 3}")
    assert_figures(text, {"A.response": 5, "A.setup": 0.4})


def test_its_units_are_held():
    text = at([0, 0], "service: 3, setup: 2, uses: Tool") + "pools: {Tool: 1}"
    assert_story(text, "0 setup #1, 5 setup #2")


def test_under_round_robin_it_is_paid_only_for_a_change_of_job():
    text = at([0, 4], "service: 3, setup: 2, discipline: round_robin(quantum=1)")
    assert_story(text, "0 setup #1, 5 leave #1, 5 setup #2, 10 leave #2")
    text = at([0, 0], "service: 2, setup: 2, discipline: round_robin(quantum=1)")
    assert_story(text, "0 setup #1, 3 setup #2, 6 setup #1, 9 leave #1, 9 setup #2, 12 leave #2")


def test_a_changeover_that_is_pre_empted_has_changed_nothing():
    text = COLOURS % ([0], [1], [5]) + "    service: 1\n    preempt: resume"
    # The rush job needs the same changeover in full. The blue one then needs none.
    assert_story(text, "0 start #1, 1 setup #2, 5 setup #3, 15 start #3, 16 start #2")


def test_a_job_that_resumes_after_another_needs_it_again_and_keeps_its_work():
    text = COLOURS % ([0], [99], [4]) + "    service: 5\n    preempt: resume"
    assert_story(
        text, "4 setup #2, 19 leave #2, 19 setup #1, 30 leave #1, 99 setup #3, 114 leave #3"
    )


def test_a_breakdown_starts_a_changeover_again():
    text = COLOURS % ([0], [1], [99])
    text += "    service: 1\n    breakdown: {every: 1000, first: 8, repair: 2}"
    assert_story(text, "1 leave #1, 1 setup #2, 10 setup #2, 21 leave #2, 100 leave #3")


def test_after_a_repair_a_service_goes_on_without_one():
    text = at([0], "service: 5, setup: 2, breakdown: {every: 100, first: 4, repair: 3}")
    assert_story(text, "0 setup #1, 2 start #1, 7 start #1, 10 leave #1")


def test_a_cold_server_stays_cold_until_a_set_up_is_complete():
    cold = "setup: 5 if server.idle_for > 8 else 0"
    text = at([10, 11], f'service: 1, {cold}, timeout: "sequence([2, 99])"')
    assert_story(text, "10 setup #1, 12 timeout #1, 12 setup #2, 18 leave #2")


def test_a_server_that_is_added_without_limit_is_cold():
    text = at([20, 20, 30], "servers: inf, service: 1, setup: 5 if server.idle_for > 8 else 0")
    assert_story(text, "25 start #1, 25 start #2, 30 start #3")


def test_an_uptime_of_busy_time_does_not_run():
    text = at([0], "service: 5, setup: 9, breakdown: {uptime: 3, repair: 1, clock: busy}")
    assert_story(text, "12 fail A, 15 leave #1")


@pytest.mark.parametrize(
    ("shift_end", "expected"),
    [("finish", "0 setup #1, 9 leave #1"), ("resume", "0 setup #1, 10 setup #1, 19 leave #1")],
)
@pytest.mark.parametrize("closes", [3, 4])
def test_a_shift_that_ends_during_it_or_with_it(shift_end, closes, expected):
    servers = f'servers: "timetable([1, 0, 1], at=[0, {closes}, 10])"'
    assert_story(at([0], f"service: 5, setup: 4, {servers}, shift_end: {shift_end}"), expected)


def test_the_next_shift_sets_up_again():
    servers = 'servers: "timetable([1, 0, 1], at=[0, 6, 10])"'
    text = at([0], f"service: 5, setup: 4, {servers}, shift_end: resume")
    assert_story(text, "0 setup #1, 10 setup #1, 17 leave #1")


def test_a_job_that_moves_before_its_service_has_its_new_servers_time():
    text = """
sources:
  In: {times: [0], to: A}
stations:
  A:
    setup: 4
    service: 7
    shift_end: resume
    servers:
      Early: {count: "timetable([1, 0], at=[0, 2])", service: 100}
      Late: {count: "timetable([0, 1], at=[0, 2])"%s}
"""
    assert_story(text % "", "13 leave #1")
    assert_story(text % ", service: 1", "7 leave #1")


def test_srpt_compares_work_alone():
    keys = 'servers: 2, service: "sequence([20, 6, 5])", setup: 4, discipline: srpt'
    # At 6, #1 has 18 left and #2 is setting up for 6.
    assert_story(at([0, 5, 6], keys), "6 interrupt #1")


def test_a_set_up_that_never_fits_between_stops_ends_the_run():
    with pytest.raises(sojourn.NoAnswerError, match="never finishes: its set-up"):
        one_run(at([0], "service: 1, setup: 6, breakdown: {every: 5, repair: 1}"))


def test_a_random_set_up_lengthens_the_service_of_an_mg1_queue():
    result = sojourn.run(
        model("""
sources:
  In: {rate: 0.4, to: A}
stations:
  A: {service: 1, setup: exponential(mean=0.5)}
run: {warmup: 200, until: 10000, replications: 10, seed: 1}
"""),
        jobs=1,
    )
    assert_agrees(result["A.wait"], 0.4 * (1.5**2 + 0.25) / (2 * 0.4), widest=0.1)
    assert_agrees(result["A.setup"], 0.2)


@pytest.mark.parametrize("key", ["service", "setup"])
def test_a_rules_times_that_the_clock_cannot_measure_end_the_run(key):
    text = at(
        [1e12], ", ".join({"service": "service: 0", key: f"{key}: job.number / 1e6"}.values())
    )
    with pytest.raises(sojourn.NoAnswerError, match=f"A.{key}: .*too short to measure"):
        one_run(text)


def test_srpt_pre_empts_a_set_up():
    keys = 'service: "sequence([6, 5])", setup: 4, discipline: srpt'
    assert_story(at([0, 1], keys), "1 interrupt #1, 10 leave #2, 20 leave #1")


def test_an_interrupted_set_up_leaves_the_server_ready_for_its_last_job():
    """#1 has a turn from 1 to 3, and its second from 3.5, when #2 times out in its set-up."""
    keys = "service: 4, setup: 1, discipline: round_robin(quantum=2)"
    text = at([0, 0], f"{keys}, timeout: 3.5 if job.number == 2 else 100")
    assert_figures(text, {"A.response": 5.5, "A.timed_out": 1})


def test_srpt_knows_the_work_that_a_function_gives_a_job_that_is_setting_up():
    network = model(at([0, 1], "service: 1, setup: 2, discipline: srpt"))
    for service in ("10 if job.number == 1 else 1", lambda job, _: 10 if job.number == 1 else 1):
        network["A"].service = service
        # The short job takes over at 1 and leaves at 4. The long one sets up again and ends at 16.
        assert sojourn.run(network, replications=1, jobs=1)["A.response"].value == (3 + 16) / 2
