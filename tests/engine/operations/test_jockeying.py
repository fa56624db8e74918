"""Waiting jobs that change lines."""

import pytest
from engine.rules.by_hand import assert_figures

import sojourn
from support import assert_agrees, model, one_run


def moves(text):
    heard = []
    sojourn.Simulation(model(text), seed=1, watch=heard.append).run()
    return [(it.time, it.job, it.detail, it.node) for it in heard if it.kind == "jockey"]


def lines(times, keys="", initial=3, copies=2, jockey=2):
    return f"""
        stations:
          A: {{copies: {copies}, jockey: {jockey}, initial: {initial},
               service: "sequence({times})", {keys}}}
        """


SLOW_AND_FAST = [10, 4, 5, 1, 1, 1]


def test_the_last_job_of_the_longer_line_moves_when_the_gap_is_reached():
    text = lines(SLOW_AND_FAST)
    assert moves(text) == [(2, "#3", "A#1", "A#2"), (8, "#2", "A#1", "A#2")]
    assert_figures(
        text,
        {
            "A.arrivals": 6,
            "A.departures": 6,
            "A.wait": (8 + 3 + 1 + 2) / 6,
            "A.queue": (8 + 3 + 1 + 2) / 12,
            "A#1.arrivals": 3,
            "A#1.wait": (8 + 3) / 3,
            "A#1.departures": 1,
            "A#2.departures": 5,
            "A#2.queue": (1 + 2 + 1) / 12,
        },
    )


def test_a_job_that_moves_makes_one_row_of_the_visit_log():
    log = sojourn.visits(model(lines(SLOW_AND_FAST)), seed=1).set_index("job")
    assert len(log) == 6
    assert list(log.loc["#2", ["station", "arrival", "wait", "service"]]) == ["A#2", 0, 8, 4]


def test_the_first_of_the_longest_lines_gives_a_job_and_one_move_makes_no_other():
    first, second, *_ = moves(lines([9, 9, 9, 9, 1, 2], initial=2, copies=3, jockey=1))
    assert first == (1, "#2", "A#1", "A#3")
    assert second[0] == 3


def test_a_job_keeps_its_patience():
    text = lines([10, 4, 5, 1, 1, 9], "patience: 6")
    assert moves(text) == [(2, "#3", "A#1", "A#2")]
    assert_figures(text, {"A.abandoned": 2, "A.time_to_abandon": 6})


def test_an_abandonment_makes_room_for_a_move():
    text = lines([10] * 6, 'patience: "sequence([99, 99, 99, 99, 1, 2])"')
    assert moves(text)[0] == (2, "#3", "A#1", "A#2")


@pytest.mark.parametrize(
    ("keys", "mover"),
    [
        ("priority: -job.number", "#1"),
        ("discipline: lifo", "#1"),
        ("discipline: shortest_first", "#1"),
        ("discipline: least(-job.number)", "#1"),
        ("discipline: ps(limit=1)", "#3"),
    ],
)
def test_the_job_that_would_be_served_last_moves(keys, mover):
    assert moves(lines([30, 20, 10, 1, 1, 1], keys))[0] == (2, mover, "A#1", "A#2")


def test_a_job_that_has_started_never_moves():
    assert moves(lines([30, 30, 30, 5, 5, 5], "discipline: round_robin(quantum=1)")) == []


def test_a_job_that_starts_in_the_same_instant_stays():
    assert moves(lines([2, 9, 1, 1], initial=2)) == []


def test_each_job_of_a_batch_that_leaves_makes_room_for_a_move():
    text = lines([9] * 8 + [1, 1, 9, 9], "batch: {max: 2}", initial=4, copies=3, jockey=1)
    assert moves(text)[:2] == [(1, "#4", "A#1", "A#3"), (1, "#8", "A#2", "A#3")]


def test_a_move_frees_a_place_for_a_blocked_job():
    text = lines([10, 4, 5, 1, 1, 1, 1], "capacity: 3, when_full: block")
    text += "sources: {In: {times: [0.5], to: A, choose: round_robin}}"
    assert_figures(text, {"In.blocked": 1.5 / 2})


def test_rules_see_a_job_where_it_has_moved_to():
    text = lines(SLOW_AND_FAST, "assign: {job.behind: here.waiting}")
    text += "measures: {crowd: {over_time: A.jobs}, behind: {per_job: job.behind, at: exit}}"
    figures = one_run(text)
    assert figures["system.crowd"] == pytest.approx(figures["A.jobs"])
    assert figures["system.behind"] == pytest.approx((2 + 1 + 1) / 6)


def test_two_lines_with_jockeying_wait_as_long_as_one_shared_queue():
    text = """
        sources: {In: {rate: 1, to: A, choose: shortest_queue}}
        stations: {A: {copies: 2, service: exponential(mean=1), jockey: 2}}
        run: {warmup: 50, until: 10000, replications: 20}
        """
    assert_agrees(sojourn.run(model(text), seed=1, jobs=1)["A.wait"], 1 / 3)


def test_unlimited_sharing_has_no_line_to_change():
    with pytest.raises(sojourn.InputError, match=r"jockey.*every job starts at once"):
        one_run(lines(SLOW_AND_FAST, "discipline: ps"))


def test_a_job_keeps_its_timeout():
    text = lines(SLOW_AND_FAST, "timeout: 6")
    assert moves(text) == [(2, "#3", "A#1", "A#2")]
    assert_figures(text, {"A.timed_out": 3, "A.last_event_time": 6, "A.wasted": (6 + 3) / 12})


def test_a_job_that_can_change_lines_is_no_part_of_a_deadlock():
    """A#1 and B block each other until a job moves from A#1 to A#2."""
    text = """
        classes: {loop: , through: }
        sources:
          Loop: {times: [0, 0], class: loop, to: A, choose: first_with_room}
          Late: {times: [1.5], class: through, to: A, choose: shortest_queue}
        stations:
          A:
            copies: 2
            jockey: 2
            capacity: 2
            when_full: block
            per_class: {loop: {service: 1, to: B, becomes: through}, through: {service: 9}}
          B:
            initial: {through: 1}
            service: 1
            capacity: 1
            when_full: block
            to: A
            choose: round_robin
        """
    simulation = sojourn.Simulation(model(text), seed=1)
    simulation.run(until=5)  # a pause looks for deadlock
    assert simulation.run()["system.departures"].value == 4


def test_a_job_that_moves_keeps_the_wait_that_a_batch_counts():
    text = lines([1] * 4, "batch: {min: 3, max_wait: 9}", initial=2)
    text = text.replace("batch:", 'patience: "sequence([99, 99, 1, 2])", batch:')
    assert moves(text) == [(2, "#2", "A#1", "A#2")]
    assert_figures(text, {"A.wait": 9, "A.busy_time": 2})
