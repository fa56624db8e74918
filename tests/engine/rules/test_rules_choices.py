"""`start_if`, `least` of jobs and of servers, and priorities from rules, worked by hand."""

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import one_run


def jobs(times, **columns):
    """A source of jobs with these attributes."""
    attributes = ", ".join(f'{name}: "sequence({values})"' for name, values in columns.items())
    return f"sources: {{S: {{times: {times}, attributes: {{{attributes}}}, to: A}}}}\n"


def starts(text, columns=("start",)):
    return [row[0] if len(row) == 1 else row for row in served(text, columns=columns)]


@pytest.mark.parametrize("rank", ["job.due", "job.due - now"])
def test_the_least_job_goes_first_and_ties_go_to_the_earliest(rank):
    text = jobs([0, 1, 2, 3], due=[9, 7, 5, 7])
    text += f"stations: {{A: {{service: 10, discipline: least({rank})}}}}"
    assert starts(text) == [0, 20, 10, 30]


@pytest.mark.parametrize("rank", ["job.a + job.b", "job.a + job.b + 0 * job.waited"])
def test_ranks_that_differ_by_rounding_tie(rank):
    text = jobs([0, 1, 2], a=[0, 0.1, 0.3], b=[0, 0.2, 0])
    text += f"stations: {{A: {{service: 10, discipline: least({rank})}}}}"
    assert starts(text) == [0, 10, 20]


@pytest.mark.parametrize(("service", "expected"), [(5, [0, 5, 10]), (7, [0, 14, 7])])
def test_a_rank_is_worked_out_when_the_server_chooses(service, expected):
    text = jobs([0, 1, 4], urge=[1, 1, 3])
    text += f"stations: {{A: {{service: {service}, discipline: least(-job.urge * job.waited)}}}}"
    assert starts(text) == expected


def test_a_server_prefers_the_kind_that_it_last_had_and_pays_to_change():
    text = jobs([0, 0, 0, 0], kind=[1, 2, 1, 2])
    text += """stations: {A: {service: 1 + 5 * (job.kind != previous.kind),
                              discipline: least(job.kind != previous.kind)}}"""
    assert served(text) == [(0, 1), (2, 8), (1, 2), (8, 9)]


def test_a_batch_is_filled_in_order_of_rank_from_the_jobs_that_may_start():
    text = jobs([0, 0, 0, 0, 0], due=[5, 1, 4, 2, 3])
    text += """stations: {A: {service: 10, batch: {min: 2}, discipline: least(job.due - now),
                              start_if: job.due != 2}}"""
    assert starts(text) == [10, 0, 10, None, 0]


def test_pick_takes_the_least_server_of_those_that_are_idle():
    text = jobs([0, 1, 20, 40], x=[9, 9, 5, 6])
    text += """stations: {A: {service: 10, pick: least(abs(server.x - job.x)),
                servers: {West: {attributes: {x: 0}}, East: {attributes: {x: 10}}}}}"""
    assert starts(text, ("server",)) == ["East", "West", "West", "East"]


def test_a_server_knows_how_long_it_was_idle():
    text = """
        sources: {S: {times: [4, 5, 20], to: A}}
        stations: {A: {service: 2 + server.idle_for / 2, unavailable: server.idle_for / 4}}"""
    assert served(text) == [(4, 8), (9, 11), (20, 26.5)]


def test_a_job_that_may_not_start_holds_up_nobody():
    text = jobs([0, 1, 2], big=[1, 0, 0])
    text += """stations: {A: {service: 3,
                              start_if: "not job.big or timetable([0, 1], at=[0, 10])"}}"""
    assert starts(text) == [10, 1, 4]


def test_start_if_counts_the_job_as_waiting_and_leaves_the_last_unfinished():
    text = """
        sources: {S: {times: [0, 1, 2], to: A}}
        stations: {A: {service: 5, start_if: here.waiting >= 2}}"""
    assert starts(text) == [1, 6, None]
    assert_figures(text, {"A.unfinished": 1})


def test_start_if_sees_a_job_that_is_on_its_way():
    text = """
        sources: {S: {times: [0, 0, 0], to: A}}
        stations: {A: {service: 1, start_if: B.free > 0, to: B}, B: {service: 5}}"""
    assert starts(text) == [0, 6, 12]


def test_start_if_is_woken_by_a_pool():
    text = """
        pools: {Crew: 1}
        sources: {S: {times: [1], to: A}, T: {times: [0], to: B}}
        stations: {A: {service: 1, start_if: Crew.free > 0}, B: {service: 5, uses: Crew}}"""
    assert starts(text) == [5]


@pytest.mark.parametrize("times", [[0, 1, 2], [0, 0, 0]])
def test_a_job_balks_if_start_if_keeps_it_from_an_idle_server(times):
    text = f"""
        sources: {{S: {{times: {times}, to: A}}}}
        stations: {{A: {{servers: 3, service: 9, balk: {{0: 1}},
                        start_if: here.free > 1 and here.waiting == 1 and here.in_service < 2}}}}"""
    assert starts(text, ("outcome",)) == ["served", "served", "balked"]


def test_a_job_interrupts_only_a_server_that_may_take_it():
    text = jobs([0, 1, 2], rank=[5, 6, 1])
    text += """stations: {A: {service: 10, priority: job.rank, preempt: resume,
                              servers: {Any: {}, Routine: {start_if: job.rank == 6}}}}"""
    assert served(text) == [(0, 20), (1, 11), (2, 12)]


def test_priorities_from_a_rule_come_before_the_discipline_and_pre_empt():
    text = jobs([0, 1, 2, 3, 4], rank=[2.5, 3, 3, 2.7, 0.5])
    station = "stations: {A: {service: 10, priority: job.rank, discipline: lifo"
    assert starts(text + station + "}}") == [0, 40, 30, 20, 10]
    assert starts(text + station + ", preempt: resume}}", ("departure",)) == [20, 50, 40, 30, 14]


def test_a_pool_goes_to_the_best_priority_that_a_rule_gave():
    text = """
        pools: {Crew: 1}
        sources: {S: {times: [0, 1], attributes: {rank: 2}, to: A},
                  T: {times: [2], attributes: {rank: 1}, to: B}}
        stations: {A: {service: 5, uses: Crew, priority: job.rank},
                   B: {service: 5, uses: Crew, priority: job.rank}}"""
    assert starts(text) == [0, 10]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("service: 10", [(0, 14), (14, 24)]),
        ("service: 10, discipline: ps", [(0, 23), (1, 24)]),
        ("service: 10, servers: 2", [(0, 14), (1, 15)]),
        ("service: 5, discipline: round_robin(quantum=3)", [(0, 12), (3, 14)]),
        ("service: 'sequence([10, 4])', discipline: srpt", [(0, 18), (1, 6)]),
        # It has done 5 when the server fails, during the pause.
        ("service: 'sequence([10, 0])', breakdown: {uptime: 'sequence([7, 99])', repair: 3}",
         [(0, 15), (15, 15)]),
    ],
)  # fmt: skip
def test_what_is_left_is_re_timed_when_the_speed_changes(keys, expected):
    text = f"""
        sources: {{S: {{times: [0, 1], to: A}}}}
        stations: {{A: {{speed: "timetable([1, 0.5, 0, 1], at=[0, 4, 6, 9])", {keys}}}}}"""
    assert served(text) == expected


def test_a_speed_is_not_worked_out_while_nothing_is_in_service():
    text = """
        sources: {S: {times: [0, 1, 9], to: A}}
        stations: {A: {servers: inf, service: 2, speed: 1 / here.in_service}}"""
    assert served(text) == [(0, 3), (1, 4), (9, 11)]


@pytest.mark.parametrize("discipline", ["fifo", "ps"])
def test_a_job_that_is_paused_for_good_is_unfinished(discipline):
    text = f"""
        sources: {{S: {{times: [0, 1], to: A}}}}
        stations: {{A: {{service: 5, discipline: {discipline},
                        speed: "timetable([1, 0], at=[0, 2])"}},
                   B: {{service: 1, breakdown: {{uptime: 1, repair: 1}}}}}}"""
    assert_figures(text, {"A.unfinished": 2})


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('speed: here.in_service > 1, servers: "timetable([1, 2], at=[0, 7])"', [12, 12]),
        ('speed: here.in_service > 1, servers: 2, '
         'start_if: "job.number == 1 or timetable([0, 1], at=[0, 7])"', [12, 12]),
        ('speed: here.in_service < 2, servers: "timetable([2, 1], at=[0, 7])", shift_end: resume',
         [11, 16]),
    ],
)  # fmt: skip
def test_a_run_goes_on_for_whatever_could_end_a_pause(keys, expected):
    text = f"sources: {{S: {{times: [0, 1], to: A}}}}\nstations: {{A: {{service: 5, {keys}}}}}"
    assert starts(text, ("departure",)) == expected


def test_a_negative_speed_stops_the_run():
    text = """
        sources: {S: {times: [0, 3], to: A}}
        stations: {A: {service: 50, speed: 1.5 - here.jobs}}"""
    with pytest.raises(sojourn.InputError, match=r"A\.speed: at time 3, it gave -0\.5"):
        one_run(text)
