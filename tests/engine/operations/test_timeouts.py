"""Timeouts, worked by hand, alone and with each feature that they meet."""

import pytest
from engine.operations.stories import assert_figures, assert_story, at, story

import sojourn
from support import model, one_run


def limits(*times, work="stop"):
    return f'timeout: {{after: "sequence({list(times)})", work: {work}}}'


def test_a_job_times_out_in_the_queue_or_in_service_but_not_as_it_ends():
    text = at([0, 1, 2], f"service: 5, {limits(5, 2, 5)}")
    assert_story(text, "0 start #1, 3 timeout #2, 5 leave #1, 5 start #3, 7 timeout #3")
    assert_figures(
        text,
        {
            "A.timed_out": 2,
            "A.unfinished": 0,
            "A.wait": 1.5,
            "A.response": 5,
            "A.jobs": 12 / 7,
            "A.wasted": 2 / 7,
            "A.throughput": 1 / 7,
            "system.lost_fraction": 2 / 3,
        },
    )


def test_a_job_that_times_out_is_late_there_and_in_the_system():
    text = at([0, 0], "service: 2, timeout: 3, target_response: 3, target_wait: 1, ")
    text = text.replace("to: A}", "to: A, class: any}") + "classes: {any: {target_response: 3}}"
    expected = {"A.on_time_fraction": 0.5, "system.on_time_fraction": 0.5, "A.service_level": 0.5}
    assert_figures(text, expected)


def test_a_job_that_is_already_late_takes_no_server():
    text = """
sources:
  In: {times: [0, 1], to: Before}
stations:
  Before: {service: 2, to: A}
  A: {service: 0, timeout: 2 - job.age, unavailable: 1}
"""
    assert_story(text, "2 start #1, 2 leave #1, 2 away A, 4 timeout #2")


def test_a_job_that_balks_or_abandons_has_no_timeout_left():
    text = at([0, 1, 2], "service: 9, patience: 3, balk: {1: 1}, " + limits(99, 5, 1))
    assert story(text, "balk", "abandon", "timeout") == ["2 balk #3", "4 abandon #2"]


def test_a_timeout_comes_before_the_same_jobs_patience():
    assert_figures(at([0, 0], f"service: 9, patience: 3, {limits(99, 3)}"), {"A.timed_out": 1})


def test_the_server_is_away_after_a_service_that_is_cut_short():
    for away in ("2", "2 * job.number"):
        text = at([0, 1], f"service: 5, unavailable: {away}, {limits(3, 99)}")
        assert_story(text, "0 start #1, 5 start #2")


def test_units_are_freed_and_released():
    text = """
pools: {Bed: 1, Nurse: 1}
sources:
  In: {times: [0, 1], to: A}
stations:
  A: {service: 5, uses: Nurse, acquire: Bed, release: Bed, timeout: 4, on_timeout: B}
  B: {servers: inf, service: 50}
"""
    assert_story(text, "0 start #1, 4 start #2")


BLOCKED = """
classes: {raw: , done: }
sources:
  In: {times: [0, 1, 2], class: raw, to: A}
stations:
  A: {service: 1, becomes: done, to: B, timeout: {after: "sequence([9, 3, 99])", work: %s},
      on_timeout: C, %s}
  B: {service: 10, capacity: 1, when_full: block}
  C: {service: 1}
"""


@pytest.mark.parametrize("work", ["stop", "continue"])
@pytest.mark.parametrize("more", ["", "when_blocked: free_place, capacity: 2"])
def test_a_blocked_job_frees_its_server_and_goes_on_in_its_old_class(work, more):
    text = BLOCKED % (work, more)
    assert_story(text, "0 start #1, 1 start #2, 4 timeout #2, 4 start #3")
    assert_figures(text, {"C[raw].arrivals": 1, "B.arrivals": 2, "A.wasted": 1 / 21})


def test_a_blocked_job_on_a_route_tries_its_step_again():
    text = """
classes:
  part: {route: [{at: A, service: 1, timeout: 4, on_timeout: A}, B]}
sources:
  In: {times: [0, 1], class: part}
stations:
  A: {service: 50}
  B: {service: 6, capacity: 1, when_full: block}
"""
    assert_story(text, "1 leave #1, 5 timeout #2, 7 leave #2")


def test_a_job_blocked_on_a_fork_leaves_every_line():
    text = """
sources:
  In: {times: [0, 1], to: A}
stations:
  A: {service: 1, timeout: 3, to: [B, C], choose: all}
  B: {service: 10, capacity: 1, when_full: block}
  C: {service: 12, capacity: 1, when_full: block}
"""
    assert_figures(text, {"A.timed_out": 1, "B.arrivals": 1, "C.arrivals": 1})


def test_a_timeout_breaks_what_would_be_a_deadlock():
    text = """
stations:
  A: {service: 1, capacity: 1, when_full: block, initial: 1, to: B, timeout: 5}
  B: {service: 1, capacity: 1, when_full: block, initial: 1, to: A}
run: {until: 4}
"""
    assert_figures(text, {"A.timed_out": 1})
    simulation = sojourn.Simulation(model(text), seed=1)
    simulation.run(until=3)


@pytest.mark.parametrize(
    ("times", "expected", "wasted"),
    [
        ((2, 99), "2 timeout #1, 6 leave #2", 1 / 6),
        ((99, 2), "2 timeout #2, 6 leave #1", 1 / 6),
        ((2, 4), "2 timeout #1, 4 timeout #2", 1),
    ],
)
def test_the_rest_of_a_batch_goes_on(times, expected, wasted):
    text = at([0, 0], f'service: "sequence([6, 50])", batch: {{min: 2}}, {limits(*times)}')
    assert_story(text, expected)
    assert_figures(text, {"A.wasted": wasted})


@pytest.mark.parametrize("times", [(3, 99), (99, 3)])
@pytest.mark.parametrize(
    "pause",
    [
        'servers: "timetable([1, 0, 1], at=[0, 2, 5])", shift_end: resume',
        "breakdown: {every: 99, first: 2, repair: 3}",
    ],
)
def test_a_job_leaves_an_interrupted_batch(times, pause):
    text = at([0, 0], f'service: "sequence([6, 50])", batch: {{min: 2}}, {pause}, {limits(*times)}')
    assert_figures(text, {"A.response": 9, "A.timed_out": 1, "A.queue": 4 / 9, "A.busy_time": 6})


def test_a_job_leaves_a_broken_server():
    text = at([0, 1], f"service: 5, breakdown: {{every: 99, first: 2, repair: 4}}, {limits(3, 99)}")
    assert_story(text, "0 start #1, 3 timeout #1, 6 start #2")


def test_every_spell_of_service_is_wasted():
    text = at([0, 0], f"service: 4, discipline: round_robin(quantum=1), {limits(5.5, 99)}")
    assert_figures(text, {"A.last_event_time": 7, "A.wasted": 3 / 7})


def test_a_set_up_is_not_wasted_and_a_pause_is():
    text = at([0], 'service: 4, setup: 2, speed: "timetable([1, 0], at=[0, 3])", timeout: 8')
    assert_figures(text, {"A.setup": 0.25, "A.wasted": 0.75})


@pytest.mark.parametrize("work", ["stop", "continue"])
def test_waste_belongs_to_the_time_in_which_it_was_served(work):
    text = at([3], f"service: 20, timeout: {{after: 10, work: {work}}}")
    assert_figures(text + "run: {warmup: 2, until: 6}", {"A.wasted": 0.75})
    assert_figures(text + "run: {warmup: 5, until: 14}", {"A.wasted": 8 / 9 + (work != "stop") / 9})


def test_work_that_is_left_behind_keeps_its_place_and_its_server():
    text = at([0, 0, 3, 6], f"service: 5, capacity: 2, {limits(2, 2, 99, 99, work='continue')}")
    assert_story(text, "3 drop #3, 5 discard #1, 10 discard #2, 15 leave #4")
    assert_figures(
        text,
        {
            "A.jobs": 24 / 15,
            "A.queue": 9 / 15,
            "A.wasted": 2 / 3,
            "A.utilization": 1,
            "A.departures": 1,
            "A.wait": 2,
            "A.unfinished": 0,
            "system.jobs": 13 / 15,
        },
    )


def test_a_retry_queues_behind_its_own_work_with_its_age_and_attributes():
    text = """
sources:
  In: {times: [0], attributes: {size: 4}, to: A}
stations:
  A:
    service: job.size / job.visits
    timeout: {after: 3, work: continue}
    on_timeout: [{if: job.visits < 3, to: A}, {to: lost}]
"""
    assert_story(text, "3 timeout #1, 4 discard #1, 6 leave #1")
    assert_figures(text, {"system.response": 6, "system.wait": 1, "A.timeout_fraction": 0.5})


def test_a_run_follows_a_job_that_leaves_its_work_after_the_window():
    text = at([0], "service: 50, timeout: {after: 3, work: continue}, on_timeout: B")
    text += "  B: {service: 4}\nrun: {until: 2}"
    assert_figures(text, {"system.response": 7, "system.unfinished": 0})


def test_acquired_units_leave_with_the_job_and_used_ones_stay():
    text = """
pools: {Bed: 2, Nurse: 1}
sources:
  In: {times: [0], to: A}
stations:
  A: {service: 8, uses: Nurse, acquire: Bed, timeout: {after: 2, work: continue}, on_timeout: B}
  B: {service: 2}
"""
    assert_figures(text, {"Bed.busy_time": 4, "Nurse.busy_time": 8})


def test_work_that_has_not_started_borrows_the_units_that_the_job_would_have_acquired():
    text = at([0, 0], f"service: 4, acquire: Bed, {limits(99, 1, work='continue')}")
    assert_story(text + "pools: {Bed: 1}", "0 start #1, 4 start #2")
    assert_figures(text + "pools: {Bed: 1}", {"Bed.busy_time": 8})


def test_work_needs_no_units_if_its_job_came_with_them():
    text = """
pools: {Bed: 1}
sources:
  In: {times: [0], to: A}
stations:
  A:
    servers: 1
    service: 5
    acquire: Bed
    timeout: {after: 2, work: continue}
    on_timeout: [{if: job.visits < 2, to: A}, {to: lost}]
"""
    assert_figures(text, {"Bed.busy_time": 4, "A.busy_time": 10})


def test_work_runs_out_of_patience_without_counting_as_abandoned():
    text = at([0, 0], f"service: 9, patience: 5, {limits(99, 2, work='continue')}")
    assert_story(text, "2 timeout #2, 5 discard #2")
    assert_figures(text, {"A.abandoned": 0, "A.timed_out": 1, "A.queue": 5 / 9})


def test_work_is_interrupted_as_its_job_would_have_been():
    keys = "service: 6, timeout: {after: 1, work: continue}, "
    keys += "breakdown: {every: 99, first: 2, repair: 2}"
    assert_figures(at([0], keys), {"A.wasted": 0.75, "A.last_event_time": 8})
    text = at([0], f"{keys}, on_interrupt: lost")
    assert_story(text, "2 discard #1")
    assert_figures(text, {"A.wasted": 1, "A.interrupted": 0, "system.lost_fraction": 1})


def test_work_in_a_batch_wastes_its_share_and_is_never_blocked():
    text = at([0, 0], f"service: 6, batch: {{min: 2}}, {limits(2, 99, work='continue')}, to: B")
    text += "  B: {service: 0, capacity: 1, when_full: block}"
    assert_figures(text, {"A.wasted": 0.5, "B.arrivals": 1})


@pytest.mark.parametrize("work", ["stop", "continue"])
def test_a_part_that_times_out_may_reach_its_join_or_lose_the_whole(work):
    text = f"""
sources:
  In: {{times: [0], to: [A, B], choose: all}}
stations:
  A: {{service: 9, timeout: {{after: 3, work: {work}}}, to: J, on_timeout: %s}}
  B: {{service: 1, to: J}}
joins:
  J:
"""
    assert_figures(text % "J", {"system.response": 3})
    assert_figures(text % "lost", {"system.lost_fraction": 1})


def test_a_closed_job_keeps_its_cycle():
    text = """
classes:
  user: {reference: Think}
stations:
  Think: {servers: inf, service: 7, initial: {user: 1}, to: A}
  A: {service: 5, timeout: {after: 3, work: continue}, on_timeout: Think, to: Think}
run: {until: 100}
"""
    assert_figures(text, {"system[user].response": 10, "A.wasted": 0.48})


def test_a_measure_sees_the_job_once():
    text = at([0, 0], f"service: 4, {limits(9, 2, work='continue')}")
    text += "measures:\n  done: {per_job: job.served + job.waited, at: A}"
    assert_figures(text, {"system.done_total": 3, "system.done": 1.5})


def test_retries_in_no_time_end_the_run():
    with pytest.raises(sojourn.NoAnswerError, match=r"passing through .*A in zero time"):
        one_run(at([0], "service: 1, timeout: 0, on_timeout: A"))


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "patience: 4, capacity: 6",
        "discipline: srpt",
        "discipline: random, unavailable: 0.1",
        "discipline: round_robin(quantum=0.3), setup: 0.02",
        "batch: {max: 3}, breakdown: {uptime: 9, repair: 2, job: restart}",
    ],
)
def test_a_station_does_not_notice_timeouts_whose_work_continues(keys):
    text = """
sources:
  In: {rate: 0.8, to: A}
stations:
  A: {service: exponential(mean=1), %s}
run: {until: 300}
"""
    plain = one_run(text % keys)
    timed = one_run(text % f"timeout: {{after: exponential(mean=3), work: continue}}, {keys}")
    assert timed["A.timed_out"] > 20 and 0 < timed["A.wasted"] < timed["A.utilization"]
    for name in ("jobs", "queue", "utilization", "dropped", "jobs_max"):
        assert timed[f"A.{name}"] == pytest.approx(plain[f"A.{name}"])


def test_work_that_piles_up_is_named_at_the_limit_on_jobs():
    text = at([0], "service: 4, timeout: {after: 1, work: continue}, on_timeout: A")
    with pytest.raises(sojourn.NoAnswerError, match="100 are work left by jobs that timed out"):
        one_run(text + "run: {max_jobs: 100}")
