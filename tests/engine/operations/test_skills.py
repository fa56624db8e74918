"""Skills with ranks, speeds and overflow after a wait, worked by hand."""

import pytest
from engine.operations.starting import assert_starts, assert_visits, calls
from engine.operations.stories import assert_figures

import sojourn
from support import assert_agrees, model

CROSS = "servers: {X: {classes: {a: {rank: 2}, b: {}}}, Y: {classes: {a: {}, b: {rank: 2}}}}"
ONE = "servers: {X: {classes: {a: {}, b: {rank: 2}}}}"
BACK = "servers: {Front: {}, Back: {classes: {a: {after: %s}}}}"
LATE = "servers: {Back: {classes: {a: {after: %s}}}}"


@pytest.mark.parametrize("pick", ["first", "random", "longest_idle", "least(server.idle_for)"])
def test_a_job_takes_the_idle_server_of_smallest_rank_whatever_the_pick(pick):
    text = calls(f"service: 10, pick: {pick}, {CROSS}", a=[0, 1], b=[50])
    assert_starts(text, "0 #1 Y, 1 #2 X, 50 #3 X")


def test_pick_settles_ties_within_the_rank():
    servers = "X: {classes: {a: {rank: 2}}}, Y: {}, Z: {}"
    text = calls(f"service: 1, pick: longest_idle, servers: {{{servers}}}", a=[1, 3, 5])
    assert_starts(text, "1 #1 Y, 3 #2 Z, 5 #3 Y")


def test_priority_beats_rank_and_rank_beats_the_discipline():
    assert_starts(calls(f"service: 10, {ONE}", a=[0, 2], b=[1]), "0 #1, 10 #3, 20 #2")
    text = calls(f"service: 10, {ONE}", priorities={"b": -1}, a=[0, 1], b=[2])
    assert_starts(text, "0 #1, 10 #3, 20 #2")


def test_jobs_that_come_together_each_get_their_own_server():
    """Taken one by one, the first would have the only server that suits the second best."""
    servers = "X: {classes: {a: {rank: 2}, b: {}}}, Y: {classes: {a: {rank: 3}}}"
    assert_starts(calls(f"service: 1, servers: {{{servers}}}", a=[0], b=[0]), "0 #2 X, 0 #1 Y")


def test_a_rank_counts_only_where_start_if_holds():
    servers = "X: {classes: {a: {rank: 2}}}, Y: {start_if: job.number == 3}"
    text = calls(f"service: 10, servers: {{{servers}}}", a=[0, 0, 0])
    assert_starts(text, "0 #3 Y, 0 #1 X, 10 #2 X")


def test_any_idle_server_comes_before_pre_empting():
    text = calls(f"service: 10, preempt: resume, {CROSS}", priorities={"a": -1}, b=[0], a=[1, 2])
    assert_starts(text, "0 #1 X, 1 #2 Y, 2 #3 X, 11 #1 Y")


def test_a_job_is_served_if_its_after_and_its_patience_end_together():
    text = calls("service: 10, patience: 3, " + BACK % 3, a=[0, 1, 2])
    assert_starts(text, "0 #1 Front, 4 #2 Back")
    assert_figures(text, {"A.abandoned": 1, "A.time_to_abandon": 3})


def test_each_team_has_its_own_after():
    servers = "X: {classes: {a: {after: 5}}}, Y: {classes: {a: {after: 2}}}"
    text = calls(f"service: 10, servers: {{{servers}}}", a=[0, 0, 0])
    assert_starts(text, "2 #1 Y, 5 #2 X, 12 #3 Y")


@pytest.mark.parametrize(
    ("discipline", "expected"),
    [
        ("fifo", "3 #1, 7 #2, 11 #3, 15 #4"),
        ("lifo", "3 #1, 7 #3, 11 #4, 15 #2"),
        ("least(-job.number)", "3 #1, 7 #3, 11 #4, 15 #2"),
        ("least(job.waited)", "3 #1, 7 #3, 11 #4, 15 #2"),
    ],
)
def test_the_discipline_chooses_among_the_jobs_that_have_waited_enough(discipline, expected):
    text = calls(f"service: 4, discipline: {discipline}, " + LATE % 3, a=[0, 1, 2, 6])
    assert_starts(text, expected)


def test_a_job_with_an_after_of_its_own_keeps_its_place():
    """#3 is open to the server from 3 and #2 only from 7, but at 10 it is #2 that is first."""
    text = calls(
        "service: 10, " + LATE % '"6 if job.number == 2 else floor(job.number / 3)"', a=[0, 1, 2]
    )
    assert_starts(text, "0 #1, 10 #2, 20 #3")


def test_a_job_pre_empts_at_a_server_only_after_its_wait():
    keys = "service: 10, preempt: resume, servers: {X: {classes: {a: {after: 3}, b: {}}}}"
    assert_starts(calls(keys, priorities={"a": -1}, b=[0], a=[1]), "0 #1, 4 #2, 14 #1")


def test_waiting_from_before_an_interruption_counts_towards_after():
    """#2 waits from 1 to 2, and is interrupted at 5, so Back may have it at 7."""
    servers = "Front: {}, Back: {classes: {a: {after: 3}}}"
    keys = f"service: 10, per_class: {{c: {{service: 2}}}}, preempt: resume, servers: {{{servers}}}"
    text = calls(keys, priorities={"b": -1}, c=[0], a=[1], b=[5])
    assert_starts(text, "0 #1 Front, 2 #2 Front, 5 #3 Front, 7 #2 Back")


def test_a_backlog_has_already_waited_towards_after():
    text = """
        classes: {a: }
        stations:
          A: {service: 1, initial: {a: 2}, initial_wait: "sequence([1, 9])",
              servers: {X: {count: 2, classes: {a: {after: 4}}}}}"""
    assert_starts(text, "0 #2, 3 #1")


def test_a_job_balks_beside_a_server_that_it_must_wait_for():
    assert_figures(calls("service: 9, balk: {0: 1}, " + BACK % 3, a=[0, 1]), {"A.balked": 1})


@pytest.mark.parametrize(("after", "dropped"), [(0, 0), (2, 1)])
def test_a_full_station_counts_only_servers_that_could_take_the_job_at_once(after, dropped):
    servers = f"X: {{classes: {{a: {{after: {after}}}, b: {{}}}}}}"
    text = calls(f"service: 5, capacity: 1, servers: {{{servers}}}", b=[0], a=[5])
    assert_figures(text, {"A.dropped": dropped})


def test_a_job_that_leaves_takes_its_timer_with_it():
    text = calls("service: 2, " + BACK % 100, a=[0, 1])
    assert_figures(text, {"A/Front.utilization": 1, "A.last_event_time": 4})


def test_a_skills_speed_multiplies_with_the_stations():
    keys = "service: 12, speed: 2, servers: {X: {classes: {a: {speed: 3}, b: {}}}}"
    assert_visits(calls(keys, a=[0], b=[1]), [(0, 2), (2, 8)])
    assert_figures(calls(keys.replace("speed: 2,", ""), a=[0], b=[1]), {"A.busy_time": 16})


def test_an_interrupted_job_takes_its_work_to_a_server_of_another_speed():
    """By 2 it has done 8 of 20, and the rest takes 24 at a half."""
    servers = (
        'Fast: {count: "timetable([1, 0], at=[0, 2])", classes: {a: {speed: 4}}}, '
        "Slow: {classes: {a: {speed: 0.5}}}"
    )
    text = calls(f"service: 20, shift_end: resume, servers: {{{servers}}}", a=[0])
    assert_figures(text, {"A.response": 26, "A/Slow.busy_time": 24})


def test_a_quantum_is_work():
    keys = (
        "service: 4, discipline: round_robin(quantum=2), servers: {X: {classes: {a: {speed: 2}}}}"
    )
    assert_starts(calls(keys, a=[0, 0]), "0 #1, 1 #2, 2 #1, 3 #2")


def test_srpt_interrupts_the_job_with_most_work_left_and_not_the_last_to_end():
    servers = "Fast: {classes: {a: {speed: 10}}}, Slow: {}"
    keys = f'service: "sequence([50, 9, 2])", discipline: srpt, servers: {{{servers}}}'
    assert_starts(calls(keys, a=[0, 0.5, 1]), "0 #1 Fast, 0.5 #2 Slow, 1 #3 Fast, 1.2 #1 Fast")


def test_no_speed_shortens_a_set_up():
    keys = "service: 8, setup: 3, servers: {X: {classes: {a: {speed: 4}}}}"
    assert_figures(calls(keys, a=[0]), {"A.response": 5})


def test_a_batch_is_filled_by_its_servers_ranks():
    text = calls(f"service: 10, batch: {{max: 2}}, {ONE}", a=[0, 3, 4], b=[1, 2])
    assert_visits(text, [(0, 10), (20, 30), (20, 30), (10, 20), (10, 20)])


def test_a_batch_ranks_by_the_server_at_which_it_can_start():
    """X suits #2 but can't make up a batch, so when Y comes free it takes its own two."""
    late = 'count: "timetable([0, 1], at=[0, 5])"'
    servers = "X: {classes: [a]}, Y: {" + late + ", classes: {a: {rank: 2}, b: }}"
    text = calls(f"service: 1, batch: {{min: 2}}, servers: {{{servers}}}", a=[0], b=[1, 2])
    assert_visits(text, [(None, None), (5, 6), (5, 6)])


def test_each_job_of_a_batch_must_have_waited_out_its_after():
    text = calls("service: 1, batch: {min: 2, max: 3}, " + LATE % 4, a=[0, 1, 2])
    assert_visits(text, [(5, 6), (5, 6), (None, None)])


def test_once_may_vary_an_after_and_a_speed():
    skill = '{after: "once(sequence([1, 3]))", speed: "once(sequence([1, 4]))"}'
    text = calls(f"service: 8, servers: {{X: {{classes: {{a: {skill}}}}}}}", a=[0])
    result = sojourn.run(model(text), replications=2, seed=1, jobs=1)
    assert result["A.response"].value == (9 + 5) / 2


def test_a_server_that_every_job_must_wait_for_is_a_delay_before_the_queue():
    text = """
        classes: {a: }
        sources: {In: {rate: 0.5, class: a, to: A}}
        stations:
          A: {service: exponential(mean=2), servers: {X: {classes: {a: {after: 3, speed: 2}}}}}
        run: {warmup: 100, until: 4000, replications: 10}"""
    assert_agrees(sojourn.run(model(text), seed=1, jobs=1)["A.wait"], 3 + 1)


def test_a_job_that_jockeys_keeps_its_wait_towards_after():
    """#3 moves at 4, when #2 leaves, and has then waited 3 of its 5."""
    own = "per_class: {b: {service: 4}}, servers: {X: {classes: {a: {after: 5}, b: , c: }}}"
    text = calls(f"service: 20, copies: 2, jockey: 2, {own}", c=[0], b=[0], a=[1])
    text = text.replace("'to':", "'choose': 'least(there.jobs)', 'to':")
    assert_starts(text, "0 #1, 0 #2, 6 #3")


def test_an_injected_class_does_not_lose_the_repairs_that_are_waiting():
    text = """
        classes: {a: , b: }
        pools: {Crew: 1}
        sources: {In: {times: [5], class: a, to: A}}
        stations:
          A: {service: 1, breakdown: {every: 99, first: 1, repair: 10, uses: Crew},
              servers: {X: {classes: {b: {}}}, Y: {classes: {a: {rank: 2}}}}}"""
    seen = []
    simulation = sojourn.Simulation(model(text), seed=1, watch=seen.append)
    simulation.run(until=3)
    simulation.schedule(sojourn.Event(3, "arrival", "A", "b"))
    simulation.run()
    assert [each.time for each in seen if each.kind == "start"] == [11, 21]
