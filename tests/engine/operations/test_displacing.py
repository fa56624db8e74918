"""`on_interrupt`, worked by hand, and the job that it lets into a full station."""

import pytest
from engine.operations.stories import assert_figures, assert_story, at, story

import sojourn
from support import model

RANKS = """
classes: {lo: {priority: 3}, mid: {priority: 2}, hi: {priority: 1}}
sources:
  Lo: {times: %s, class: lo, to: A}
  Mid: {times: %s, class: mid, to: A}
  Hi: {times: %s, class: hi, to: A}
stations:
  A: {service: 10, preempt: resume, %s}
run: {stop: {time: 90}, ties: TIES}
"""
NEVER = [99]


@pytest.fixture(params=["upstream_first", "departures_first"])
def ranks(request):
    return lambda *values: (RANKS % values).replace("TIES", request.param)


def test_a_pre_empted_job_is_sent_away_and_is_late(ranks):
    text = ranks([0], NEVER, [4], "on_interrupt: lost, target_response: 50")
    assert_story(text, "0 start #1, 4 displace #1, 4 start #2")
    expected = {"A.interrupted_fraction": 0.5, "A.on_time_fraction": 0.5, "A.unfinished": 0}
    assert_figures(text, expected | {"A.queue": 0, "A.wasted": 0, "A.response": 10})


def test_the_end_of_a_turn_is_no_interruption():
    keys = "service: 3, discipline: round_robin(quantum=1), on_interrupt: lost, "
    text = at([0, 0], keys + "breakdown: {every: 99, first: 2.5, repair: 1}")
    assert_story(text, "2.5 displace #1, 5.5 leave #2")


def test_srpt_sends_the_longer_job_away_even_from_a_full_station():
    keys = 'service: "sequence([9, 20, 2])", discipline: srpt, capacity: 1, on_interrupt: lost'
    assert_story(at([0, 1, 2], keys), "1 drop #2, 2 displace #1, 4 leave #3")


def test_a_falling_pool_sends_it_away_and_release_applies():
    text = """
pools: {Nurse: "timetable([1, 0], at=[0, 4])", Bed: 1}
sources:
  In: {times: [0], to: A}
stations:
  A: {service: 9, uses: Nurse, acquire: Bed, release: Bed, shift_end: resume, on_interrupt: B}
  B: {service: 5}
"""
    assert_figures(text, {"system.response": 9, "Bed.busy_time": 4})


def test_it_can_come_back_for_another_server_and_count_its_tries():
    text = """
sources:
  In: {times: [0], to: A}
stations:
  A:
    service: 9
    breakdown: {every: 4, repair: 1}
    on_interrupt: [{if: job.visits < 3, to: A}, {to: lost}]
"""
    assert_story(text, "4 displace #1, 8 displace #1, 12 displace #1")


def test_each_job_of_a_batch_follows_its_own_key():
    text = """
classes: {frail: , tough: }
sources:
  Frail: {times: [0], class: frail, to: A}
  Tough: {times: [0], class: tough, to: A}
stations:
  A:
    service: "sequence([6, 50])"
    batch: {min: 2}
    breakdown: {every: 99, first: 2, repair: 3}
    per_class: {frail: {on_interrupt: lost}}
"""
    assert_story(text, "2 displace #1, 9 leave #2")


def test_a_job_that_can_pre_empt_gets_in_and_capacity_is_never_passed(ranks):
    text = ranks([0, 0, 3], NEVER, [2, 4], "capacity: 2, on_interrupt: lost")
    # #5 finds #3 in service, and can't take the place of #2, which is only waiting.
    assert_story(text, "0 start #1, 2 displace #1, 2 start #3, 3 drop #4, 4 drop #5, 12 start #2")
    assert_figures(text, {"A.jobs_max": 2})


def test_only_a_job_that_would_leave_makes_room(ranks):
    keys = "capacity: 1, per_class: {lo: {on_interrupt: lost}}"
    assert story(ranks(NEVER, [0], [2], keys), "drop", "displace") == ["2 drop #2"]
    assert story(ranks([0], NEVER, [2], keys), "drop", "displace") == ["2 displace #1"]


def test_of_two_that_come_together_the_more_urgent_gets_in(ranks):
    text = ranks([0], [2], [2], "capacity: 1, on_interrupt: lost")
    assert_figures(text, {"A[hi].departures": 1, "A[mid].dropped": 1, "A.interrupted": 1})
    text = ranks([0, 0], [2], [2], "servers: 2, capacity: 2, on_interrupt: lost")
    assert_figures(text, {"A.dropped": 0, "A[lo].interrupted": 2, "A.jobs_max": 2})


def test_nobody_is_displaced_for_a_job_that_a_departure_makes_room_for(ranks):
    text = ranks([0, 0], NEVER, [10], "capacity: 2, on_interrupt: lost")
    assert_figures(text, {"A.interrupted": 0, "A.dropped": 0, "A[hi].wait": 0})


def test_a_job_that_took_the_last_place_in_the_same_instant_is_displaced(ranks):
    text = ranks([0], NEVER, [0], "capacity: 1, on_interrupt: lost")
    assert_figures(text, {"A[hi].departures": 1, "A.jobs_max": 1})


def test_the_displaced_job_cannot_take_the_place_back(ranks):
    text = ranks([0], NEVER, [2], "capacity: 1, on_interrupt: A")
    assert_story(text, "2 displace #1, 2 drop #1, 12 leave #2")


def test_a_class_with_a_lower_capacity_displaces_nobody_beside_an_idle_server(ranks):
    keys = "servers: 2, capacity: 2, on_interrupt: lost, per_class: {mid: {capacity: 1}}"
    assert story(ranks([0], [2], NEVER, keys), "drop", "displace") == ["2 drop #2"]


def test_a_priority_that_a_rule_gives_counts():
    keys = "service: 9, capacity: 1, preempt: resume, on_interrupt: lost, "
    text = at([0, 1, 2], keys + 'priority: "sequence([5, 6, 4])"')
    assert_story(text, "1 drop #2, 2 displace #1, 11 leave #3")


def test_it_passes_the_jobs_that_are_blocked(ranks):
    text = ranks([0, 1], NEVER, [2, 3], "capacity: 1, when_full: block, on_interrupt: lost")
    assert_story(text, "0 start #1, 2 displace #1, 2 start #3, 12 start #2, 22 start #4")


@pytest.mark.parametrize("keys", ["discipline: srpt", "preempt: resume, priority: job.number"])
def test_blocking_is_refused_where_a_jobs_rank_is_not_known_outside(keys):
    text = at([0], f"service: 1, capacity: 2, when_full: block, on_interrupt: lost, {keys}")
    with pytest.raises(sojourn.InputError, match="not known until it arrives"):
        sojourn.run(model(text))


@pytest.mark.parametrize("room", [1, 2])
def test_a_job_that_is_already_late_displaces_nobody(ranks, room):
    keys = f"capacity: {room}, on_interrupt: lost, per_class: {{hi: {{timeout: 1 - now}}}}"
    assert_figures(ranks([0], NEVER, [2], keys), {"A.interrupted": 0})
