"""Alternative pools, and pools that allow no overtaking, worked by hand."""

import pytest
from engine.operations.starting import assert_starts, assert_visits, calls
from engine.operations.stories import assert_figures

import sojourn
from support import model, one_run

EITHER = "{one_of: [P, Q]}"
TWO = "pools: {P: 1, Q: 1}"
STRICT = "pools: {P: {units: 2, overtaking: false}, Q: 1}"
SMALL_AND_BIG = "{A: {service: 4, uses: P, %s}, B: {service: 5, uses: {P: 2}, %s}}"


def porters(small="", big="", pools=STRICT, priorities=None, a=(0, 2), b=(1,)):
    stations = (SMALL_AND_BIG % (small, big)).replace(", }", "}")
    return calls(stations, pools, priorities, a=list(a), b=("B", list(b)))


def test_a_job_takes_the_first_pool_that_has_a_unit_and_gives_it_back_there():
    text = calls(f'service: "sequence([10, 2, 3])", uses: {EITHER}', TWO, a=[0, 1, 2])
    assert_figures(text, {"P.busy_time": 10, "Q.busy_time": 5, "A.wait_max": 1})


def test_other_pools_may_stand_beside_the_alternatives():
    text = calls(
        "service: 4, uses: {N: 1, one_of: [P, Q]}", "pools: {P: 1, Q: 2, N: 2}", a=[0, 0, 0]
    )
    assert_figures(text, {"P.busy_time": 8, "Q.busy_time": 4, "N.busy_time": 12, "A.wait_max": 4})


def test_uses_leaves_what_acquire_needs():
    text = calls(f"service: 3, uses: {EITHER}, acquire: P", TWO, a=[0])
    assert_figures(text, {"P.busy_time": 3, "Q.busy_time": 3})


def test_release_gives_back_the_unit_that_the_job_holds():
    stations = (
        f"{{A: {{service: 1, acquire: {EITHER}, to: B}}, "
        f"B: {{servers: inf, service: 2, release: {EITHER}, to: C}}, C: {{service: 50}}}}"
    )
    assert_figures(calls(stations, TWO, a=[0, 0, 0]), {"P.busy_time": 6, "Q.busy_time": 3})


def test_a_job_that_comes_back_with_its_second_choice_takes_no_other():
    to = "[{if: job.number == 2 and job.visits < 3, to: A}, {to: exit}]"
    text = calls(f"service: 1, acquire: {EITHER}, to: {to}", TWO, a=[0, 0])
    assert_figures(text, {"P.busy_time": 1, "Q.busy_time": 3})


def test_an_interrupted_job_chooses_afresh():
    pools = 'pools: {P: "timetable([1, 0], at=[0, 4])", Q: 1}'
    text = calls(f"service: 10, shift_end: resume, uses: {EITHER}", pools, a=[0])
    assert_figures(text, {"P.busy_time": 4, "Q.busy_time": 6, "A.response": 10})


def test_a_job_pre_empts_for_any_of_its_pools_but_only_when_all_are_taken():
    keys = f"service: 10, preempt: resume, uses: {EITHER}"
    text = calls(keys, TWO, {"b": -1}, a=[0], b=[1, 2])
    assert_starts(text, "0 #1, 1 #2, 2 #3, 11 #1")


def test_nobody_is_interrupted_for_a_pool_that_is_not_taken():
    """#4 needs N, and P or Q. The two latest starters hold those, and one of them is enough."""
    own = "n: {uses: N}, p: {uses: P}, q: {uses: Q}, b: {uses: {N: 1, one_of: [P, Q]}}"
    keys = f"service: 10, preempt: resume, per_class: {{{own}}}"
    text = calls(keys, "pools: {N: 1, P: 1, Q: 1}", {"b": -1}, n=[0], p=[1], q=[2], b=[3])
    assert_visits(text, [(0, 20), (1, 11), (2, 22), (3, 13)])


def test_each_job_of_a_batch_acquires_its_own():
    text = calls(f"service: 5, servers: 1, batch: {{max: 3}}, acquire: {EITHER}", TWO, a=[0, 0, 0])
    assert_visits(text, [(0, 5), (0, 5), (5, 10)])


def test_a_blocked_job_keeps_the_unit_that_it_took():
    stations = (
        f"{{A: {{service: 1, uses: {EITHER}, to: B}}, "
        "B: {service: 9, capacity: 1, when_full: block}}"
    )
    assert_figures(calls(stations, TWO, a=[0, 0]), {"P.busy_time": 1, "Q.busy_time": 10})


def test_a_full_station_counts_the_units_of_all_the_alternatives():
    text = calls(f"service: 5, capacity: 2, uses: {EITHER}", TWO, a=[0, 0, 5, 5, 5])
    assert_figures(text, {"A.dropped": 1, "A.wait_max": 0})


def test_it_is_a_deadlock_only_if_every_alternative_is_held():
    stations = f"{{A: {{service: 1, acquire: {EITHER}, to: B}}, B: {{service: 1, uses: {EITHER}}}}}"
    assert_figures(calls(stations, TWO, a=[0]), {"system.response": 2})
    with pytest.raises(sojourn.NoAnswerError, match=r"deadlock.*B waits for P.*B waits for Q"):
        one_run(calls(stations, TWO, a=[0, 0]))


def test_a_function_sees_the_unit_that_its_job_is_taking():
    network = model(calls(f"service: 1, uses: {EITHER}", TWO, a=[0, 0]))
    network["A"].service = lambda job, network: 1 + 4 * network.pool("Q").in_use
    assert sojourn.run(network, seed=1, replications=1, jobs=1)["A.busy_time"].value == 6


def test_a_small_job_overtakes_unless_the_pool_forbids_it():
    assert_starts(porters(pools="pools: {P: 2}"), "0 #1, 2 #3, 6 #2")
    assert_starts(porters(), "0 #1, 4 #2, 9 #3")


def test_a_better_priority_is_ahead():
    assert_starts(porters(priorities={"a": -1}), "0 #1, 2 #3, 6 #2")


@pytest.mark.parametrize(
    "lack",
    [
        'servers: "timetable([0, 1], at=[0, 3])"',
        "start_if: A.arrivals > 1 and A.waiting == 0",
        'slots: {count: "timetable([0, 1], at=[0, 3])", every: 3}',
    ],
)
def test_a_job_that_lacks_something_else_too_holds_up_nobody(lack):
    assert_starts(porters(big=lack), "0 #1, 2 #3, 6 #2")


def test_a_batch_holds_others_up_only_once_it_is_complete():
    text = porters(big="servers: 1, batch: {min: 2}", a=(0, 2, 4.5), b=(1, 3))
    assert_starts(text, "0 #1, 2 #3, 6 #2, 6 #4, 11 #5")


@pytest.mark.parametrize("way", ["patience: 2", "timeout: 2"])
def test_the_job_behind_starts_when_the_one_ahead_gives_up(way):
    assert_starts(porters(big=way), "0 #1, 3 #3")


def test_the_job_behind_starts_when_the_one_ahead_comes_to_lack_another_pool():
    stations = (
        "{A: {service: 4, uses: P}, B: {service: 5, uses: {P: 2, Q: 1}}, C: {service: 9, uses: Q}}"
    )
    text = calls(stations, STRICT, a=[0, 2], b=("B", [1]), c=("C", [3]))
    assert_starts(text, "0 #1, 3 #4, 3 #3, 12 #2")


def test_an_older_job_is_not_barred_by_the_newer_head_of_its_line():
    """At 3 a server comes. Under lifo #4 is next, but only #2 is ahead of the big job."""
    small = 'discipline: lifo, servers: "timetable([1, 2], at=[0, 3])"'
    assert_starts(porters(small, a=(0, 0.5, 2)), "0 #1, 3 #2, 7 #3, 12 #4")


def test_a_job_that_may_not_overtake_takes_its_next_pool():
    text = porters().replace("uses: P", f"uses: {EITHER}")
    assert_figures(text, {"A.wait_max": 0, "B.wait": 3, "Q.busy_time": 4})


def test_a_job_may_not_overtake_by_pre_empting():
    stations = SMALL_AND_BIG % ("servers: 1, preempt: resume", "servers: 1")
    text = calls(stations, STRICT, {"b": -2, "c": -1}, a=[0], b=("B", [1]), c=[2])
    assert_starts(text, "0 #1, 4 #2, 9 #3")


def test_an_arrival_that_may_not_overtake_balks():
    assert_figures(porters("balk: {0: 1}"), {"A.balked": 1, "B.wait": 3})


def test_a_job_at_a_repaired_server_keeps_its_turn():
    """#1 is stopped from 2 to 3, and #3 holds the other unit until 7."""
    stations = (
        "{A: {servers: 1, service: 4, uses: P, breakdown: {every: 99, first: 2, repair: 1}}, "
        "B: {service: 5, uses: {P: 2}}, C: {service: 7, uses: P}}"
    )
    text = calls(stations, STRICT, a=[0], c=("C", [0]), b=("B", [1]))
    assert_starts(text, "0 #1, 0 #2, 7 #3, 12 #1")


def test_a_repair_that_needs_the_whole_crew_is_not_overtaken():
    stop = "breakdown: {every: 99, first: 1, repair: 5, uses: {P: 2}}"
    stations = f"{{A: {{service: 4, uses: P}}, B: {{service: 1, {stop}}}}}"
    assert_starts(calls(stations, STRICT, a=[0, 2], b=("B", [20])), "0 #1, 9 #2, 20 #3")


@pytest.mark.parametrize("rest", ["", "run: {until: 50}"])
def test_a_holder_behind_a_job_that_needs_its_unit_is_a_deadlock(rest):
    stations = (
        "{A: {service: 2, acquire: P, to: C}, B: {service: 5, uses: {P: 2}}, "
        "C: {service: 1, uses: P}}"
    )
    text = calls(stations, f"{STRICT}\n{rest}", a=[0], b=("B", [1]))
    with pytest.raises(sojourn.NoAnswerError, match="C waits for P behind a job at B"):
        one_run(text)
    assert_figures(text.replace("service: 5", "service: 5, patience: 70"), {"C.wait": 69})


def test_jobs_behind_one_that_can_never_start_are_unfinished():
    pools = 'pools: {P: {units: "timetable([2, 1], at=[0, 0.5])", overtaking: false}}'
    ticking = "variables: {n: 0}\ncontrols: [{every: 1, assign: {n: n + 1}}]"
    text = porters(pools=f"{pools}\n{ticking}")
    assert_figures(text, {"A.unfinished": 1, "B.unfinished": 1, "A.departures": 1})
