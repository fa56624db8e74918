"""Disciplines, priorities and pre-emption, worked by hand."""

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import model, one_run

RANKED = "\n        classes: {hi: {priority: 0}, mid: {priority: 1}, lo: {priority: 2}}"


@pytest.mark.parametrize(
    ("discipline", "expected"),
    [
        ("fifo", [(0, 5), (5, 8), (8, 9), (9, 11)]),
        ("lifo", [(0, 5), (8, 11), (7, 8), (5, 7)]),
        ("shortest_first", [(0, 5), (8, 11), (5, 6), (6, 8)]),
        ("srpt", [(0, 11), (1, 5), (2, 3), (5, 7)]),
        # Turns: #1 0-2, #2 2-4, #1 4-6, #3 6-7, #4 7-9, #2 9-10, #1 10-11. At 2, #1 rejoins before
        # #3 arrives.
        ("round_robin(quantum=2)", [(0, 11), (2, 10), (6, 7), (7, 9)]),
    ],
)
def test_each_discipline(discipline, expected):
    text = f"""
        sources: {{S: {{times: [0, 1, 2, 3], to: A}}}}
        stations: {{A: {{service: "sequence([5, 3, 1, 2])", discipline: {discipline}}}}}"""
    assert served(text) == expected


@pytest.mark.parametrize(("how", "leaves"), [("resume", 7), ("restart", 10), ("resample", 6)])
def test_what_a_preempted_job_has_left(how, leaves):
    text = f"""
        sources: {{L: {{times: [0], class: lo, to: A}}, H: {{times: [3], class: hi, to: A}}}}
        stations: {{A: {{service: "sequence([5, 2, 1])", preempt: {how}}}}}{RANKED}"""
    assert served(text) == [(0, leaves), (3, 5)]
    assert_figures(text, {"A[lo].wait": 0, "A[lo].total_wait": 2, "A.utilization": 1})


def test_the_latest_started_of_the_worst_is_interrupted_and_returns_to_the_head():
    text = f"""
        sources:
          L: {{times: [0, 1, 2], class: lo, to: A}}
          M: {{times: [1.5], class: mid, to: A}}
          H: {{times: [3], class: hi, to: A}}
        stations: {{A: {{servers: 3, service: 10, preempt: resume,
                        per_class: {{hi: {{service: 1}}}}}}}}{RANKED}"""
    assert served(text) == [(0, 10), (1, 12), (1.5, 11.5), (10, 20), (3, 4)]


def test_round_robin_with_preemption_gives_the_interrupted_job_a_whole_new_turn():
    # #1 0-1, #3 1-4 in two turns, #1 4-6, #2 6-8, #1 8-9, #2 9-11.
    text = f"""
        sources: {{L: {{times: [0, 0], class: lo, to: A}}, H: {{times: [1], class: hi, to: A}}}}
        stations:
          A: {{service: "sequence([4, 4, 3])", discipline: round_robin(quantum=2),
               preempt: resume}}{RANKED}"""
    assert served(text) == [(0, 9), (6, 11), (1, 4)]


def test_an_interruption_during_overhead_loses_the_overhead_and_no_work():
    text = f"""
        sources: {{L: {{times: [0], class: lo, to: A}}, H: {{times: [1], class: hi, to: A}}}}
        stations: {{A: {{service: 3, discipline: "round_robin(quantum=3, overhead=2)",
                        preempt: resume}}}}{RANKED}"""
    assert served(text) == [(0, 11), (1, 6)]


def test_a_job_preempts_only_a_server_with_its_skill():
    text = f"""
        sources:
          M: {{times: [0], class: mid, to: A}}
          L: {{times: [1], class: lo, to: A}}
          H: {{times: [2], class: hi, to: A}}
        stations:
          A: {{service: 5, preempt: resume, servers: {{Ann: {{}},
               Bob: {{classes: [lo]}}}}}}{RANKED}"""
    assert served(text) == [(0, 10), (1, 6), (2, 7)]


def test_an_interrupted_job_interrupts_a_worse_one_in_turn():
    text = f"""
        sources:
          M: {{times: [0], class: mid, to: A}}
          L: {{times: [1], class: lo, to: A}}
          H: {{times: [2], class: hi, to: A}}
        stations:
          A: {{service: 5, preempt: resume, servers: {{Ann: {{}},
               Bob: {{classes: [mid, lo]}}}}}}{RANKED}"""
    assert served(text) == [(0, 5), (1, 9), (2, 7)]


def test_a_blocked_job_is_not_preempted():
    text = f"""
        sources: {{L: {{times: [0], class: lo, to: A}}, H: {{times: [2], class: hi, to: A}}}}
        stations:
          A: {{service: 1, preempt: resume, to: B}}
          B: {{service: 5, capacity: 1, when_full: block, initial: 1}}{RANKED}"""
    assert served(text) == [(0, 5), (5, 10)]


def test_a_job_that_can_preempt_does_not_balk():
    text = f"""
        sources: {{L: {{times: [0, 1], class: lo, to: A}}, H: {{times: [2, 3], class: hi, to: A}}}}
        stations: {{A: {{service: 5, preempt: resume, balk: {{0: 1}}}}}}{RANKED}"""
    assert served(text, columns=["outcome"]) == [("served",), ("balked",), ("served",), ("balked",)]


def test_preemption_takes_pool_units_where_a_server_is_free():
    text = f"""
        pools: {{P: 1}}
        sources: {{L: {{times: [0], class: lo, to: A}}, H: {{times: [2], class: hi, to: A}}}}
        stations: {{A: {{servers: 2, service: 5, uses: P, preempt: resume}}}}{RANKED}"""
    assert served(text) == [(0, 10), (2, 7)]
    assert_figures(text, {"P.utilization": 1, "A.utilization": 0.5})


def test_nobody_is_preempted_for_a_job_that_would_still_lack_units():
    text = f"""
        pools: {{P: 1}}
        sources: {{L: {{times: [0], class: lo, to: A}}, H: {{times: [2], class: hi, to: A}}}}
        stations:
          A: {{servers: 1, service: 5, preempt: restart, per_class: {{hi: {{uses: P}}}}}}
          B: {{service: 4, uses: P, initial: {{lo: 1}}}}{RANKED}"""
    assert served(text) == [(0, 14), (4, 9)]


def test_a_preempted_job_keeps_what_it_acquired():
    text = f"""
        pools: {{Beds: 1}}
        sources: {{L: {{times: [0], class: lo, to: A}}, H: {{times: [2], class: hi, to: A}}}}
        stations: {{A: {{servers: 1, service: 5, acquire: Beds, preempt: resume}}}}{RANKED}"""
    assert served(text) == [(0, 5), (5, 10)]


def test_a_head_that_lacks_a_skill_holds_up_nobody():
    text = f"""
        sources: {{H: {{times: [0, 1], class: hi, to: A}}, L: {{times: [2], class: lo, to: A}}}}
        stations: {{A: {{service: 5, servers: {{Ann: {{}}, Bob: {{classes: [lo],
                        service: 1}}}}}}}}{RANKED}"""
    assert served(text, columns=("server", "start", "departure")) == [
        ("Ann", 0, 5),
        ("Ann", 5, 10),
        ("Bob", 2, 3),
    ]


@pytest.mark.parametrize(
    ("pick", "names"), [("first", "Ann Bob Ann Ann"), ("longest_idle", "Ann Bob Cy Bob")]
)
def test_pick(pick, names):
    text = f"""
        sources: {{S: {{times: [0, 1, 5, 8], to: A}}}}
        stations:
          A: {{service: "sequence([4, 1, 1, 1])", pick: {pick}, servers: {{Ann: {{}},
               Bob: {{}}, Cy: {{}}}}}}"""
    assert [name for (name,) in served(text, columns=["server"])] == names.split()


def test_under_round_robin_a_job_with_no_rival_stays_with_its_server():
    text = """
        sources: {S: {times: [0], to: A}}
        stations:
          A: {service: 4, discipline: round_robin(quantum=1), pick: longest_idle,
              servers: {Ann: {}, Bob: {}}}"""
    assert_figures(text, {"A/Ann.busy_time": 4, "A/Bob.busy_time": 0})


def test_a_class_that_never_comes_does_not_change_a_random_order():
    text = f"""
        sources: {{S: {{interarrival: 1, limit: 30, class: lo, to: A}}}}
        stations: {{A: {{service: 3, discipline: random}}}}{RANKED}"""
    stepped = sojourn.Simulation(model(text), seed=1).run()
    assert {address: estimate.value for address, estimate in stepped.items()} == one_run(text)
