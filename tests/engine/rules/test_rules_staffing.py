"""Shifts, breakdowns, time away and batches, worked by hand."""

import pytest
from engine.rules.by_hand import assert_figures, served


@pytest.mark.parametrize(
    ("shift_end", "expected", "present"),
    [
        ("finish", [(0, 5), (1, 6), (6, 11)], 16),
        ("resume", [(0, 5), (1, 8), (8, 13)], 16),
        ("restart", [(0, 5), (1, 10), (10, 15)], 18),
    ],
)
def test_a_shift_ends(shift_end, expected, present):
    text = f"""
        sources: {{S: {{times: [0, 1, 2], to: A}}}}
        stations: {{A: {{service: 5, servers: "timetable([2, 1], at=[0, 3])",
                        shift_end: {shift_end}}}}}"""
    assert served(text) == expected
    assert_figures(text, {"A.utilization": (present - 1) / present})


@pytest.mark.parametrize(
    ("shift_end", "first", "second"), [("finish", 5, 6), ("resume", 8, 8), ("restart", 11, 11)]
)
def test_a_batch_that_a_shift_interrupts_stays_together(shift_end, first, second):
    text = f"""
        sources: {{S: {{times: [0, 0, 1, 4], to: A}}}}
        stations:
          A:
            service: 5
            batch: {{min: 2, max: 4}}
            servers: timetable([1, 0, 1], every=3)
            shift_end: {shift_end}"""
    assert served(text) == [(0, first)] * 2 + [(second, second + 5)] * 2


def test_a_batch_takes_its_first_jobs_time_and_leaves_the_odd_one_unfinished():
    text = """
        sources: {S: {times: [0, 1, 2, 2, 2, 2], to: A}}
        stations: {A: {service: "sequence([4, 9, 2, 9, 9, 9])", batch: {min: 2, max: 3}}}"""
    assert served(text) == [(1, 5)] * 2 + [(5, 7)] * 3 + [(None, None)]
    assert_figures(text, {"A.unfinished": 1, "A.utilization": 6 / 7})


def test_a_job_abandons_while_its_batch_fills():
    text = """
        sources: {S: {times: [0, 3, 5], to: A}}
        stations: {A: {service: 1, patience: 2, batch: {min: 2}}}"""
    assert served(text) == [(None, 2), (5, 6), (5, 6)]


def test_a_batch_holds_its_server_until_its_last_job_is_unblocked():
    text = """
        sources: {S: {times: [0, 0, 0, 0], to: A}}
        stations:
          A: {service: 1, batch: {min: 2}, to: B}
          B: {service: 3, capacity: 1, when_full: block}"""
    assert served(text) == [(0, 1), (0, 4), (4, 7), (4, 10)]
    assert_figures(text, {"A.blocked": 8 / 13, "A.utilization": 2 / 13})


def test_a_batch_uses_one_set_of_units_and_acquires_one_for_each_job():
    text = """
        pools: {Crew: 1, Trays: 3}
        sources: {S: {times: [0, 1, 1, 1], to: A}}
        stations:
          A: {service: 2, batch: {max: 3}, uses: Crew, acquire: Trays, to: B}
          B: {servers: inf, service: 4, release: Trays}"""
    assert served(text) == [(0, 2), (2, 4), (2, 4), (6, 8)]


def test_time_away_is_overtime_under_finish():
    text = """
        sources: {S: {times: [0], to: A}}
        stations: {A: {service: 4, unavailable: 2, servers: "timetable([1, 0], at=[0, 3])"}}
        run: {until: 10}"""
    assert_figures(text, {"A.utilization": 4 / 6, "A.unavailable": 2 / 6})


def test_a_job_with_no_shift_to_come_is_unfinished():
    text = """
        sources: {S: {times: [0, 1], to: A}}
        stations: {A: {service: 4, servers: "timetable([1, 0], at=[0, 3])"}}"""
    assert_figures(text, {"A.unfinished": 1, "A.departures": 1, "A.jobs": 7 / 4})


@pytest.mark.parametrize(
    ("keys", "leaves"),
    [("clock: always", 7), ("clock: busy", 5), ("job: restart", 9), ("job: resample", 7.5)],
)
def test_a_breakdown(keys, leaves):
    text = f"""
        sources: {{S: {{times: [2], to: A}}}}
        stations: {{A: {{service: "sequence([3, 1.5])", breakdown: {{uptime: 4,
                        repair: 2, {keys}}}}}}}"""
    assert served(text) == [(2, leaves)]


def test_a_job_waits_at_its_broken_server_though_another_is_idle():
    text = """
        sources: {S: {times: [0], to: A}}
        stations: {A: {servers: 2, service: 5, breakdown: {uptime: 3, repair: 4, clock: busy}}}"""
    assert_figures(
        text, {"A.response": 9, "A.total_wait": 4, "A.unavailable": 4 / 18, "A.queue": 4 / 9}
    )


def test_a_blocked_job_leaves_a_broken_server():
    # Serving 0-1, blocked 1-3, broken 3-7 with the job leaving at 5, serving 7-8, blocked 8-10.
    text = """
        sources: {S: {times: [0, 0], to: A}}
        stations:
          A: {service: 1, breakdown: {uptime: "sequence([3, 100])", repair: 4}, to: B}
          B: {service: 5, capacity: 1, when_full: block, initial: 1}"""
    assert served(text) == [(0, 5), (7, 10)]
    assert_figures(text, {"A.utilization": 2 / 15, "A.blocked": 4 / 15, "A.unavailable": 4 / 15})


def test_a_breakdown_frees_units_and_the_job_waits_to_get_them_back():
    text = """
        pools: {P: 1}
        sources: {S: {times: [0], to: A}, T: {times: [1], to: B}}
        stations:
          A: {servers: 1, service: 4, uses: P, breakdown: {uptime: "sequence([2, 100])", repair: 1}}
          B: {service: 5, uses: P}"""
    assert (served(text), served(text, "B")) == ([(0, 9)], [(2, 7)])


def test_a_service_that_ends_as_the_server_fails_is_done():
    text = """
        sources: {S: {times: [0, 0], to: A}}
        stations: {A: {service: 3, breakdown: {uptime: 3, repair: 2, job: restart}}}"""
    assert served(text) == [(0, 3), (3, 8)]


def test_a_job_at_a_broken_server_moves_when_that_shift_ends():
    text = """
        sources: {S: {times: [0], to: A}}
        stations:
          A:
            service: 4
            shift_end: resume
            breakdown: {uptime: "sequence([2, 100, 100])", repair: 50}
            servers: {Day: {count: "timetable([1, 0], every=5)"},
                            Night: {count: "timetable([0, 1], every=5)"}}"""
    assert served(text, columns=("server", "departure")) == [("Night", 7)]


def test_sharing_follows_a_timetable_and_pauses_with_no_servers():
    # By 2 each has had 1. Nothing runs 2-4. From 4 all three run at 2/3, and from 7 the last runs
    # alone.
    text = """
        sources: {S: {times: [0, 0, 3], to: A}}
        stations: {A: {service: 3, discipline: ps, servers: "timetable([1, 0, 2], every=2)"}}"""
    assert served(text) == [(0, 7), (0, 7), (4, 8)]
    assert_figures(text, {"A.utilization": 9 / 10, "A.queue": 5 / 8})


def test_a_blocked_job_keeps_its_share():
    # #1 is done at 2, and is blocked until 6. #2 has then had 3 of its 4.
    text = """
        sources: {S: {times: [0, 0], to: A}}
        stations:
          A: {service: "sequence([1, 4])", discipline: ps, to: B}
          B: {service: "sequence([6, 1, 1])", capacity: 1, when_full: block, initial: 1}"""
    assert served(text, columns=("end", "departure")) == [(2, 6), (7, 7)]
    assert_figures(text, {"A.utilization": 5 / 8, "A.blocked": 2 / 8})


def test_an_interrupted_batch_waits_for_a_server_with_the_skills_for_all_its_jobs():
    text = """
        classes: {x: {}, y: {}}
        sources: {S: {times: [0], class: x, to: A}, T: {times: [0], class: y, to: A}}
        stations:
          A:
            service: 4
            batch: {min: 2}
            shift_end: resume
            servers: {Ann: {count: "timetable([1, 0, 1], at=[0, 3, 10])"}, Bob: {classes: [x]}}"""
    assert served(text, columns=("server", "departure")) == [("Ann", 11)] * 2
