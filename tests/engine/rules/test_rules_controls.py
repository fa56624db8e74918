"""Controls, and the servers, units and rates that follow variables, worked by hand."""

import pytest
from engine.rules.by_hand import assert_deadlock, assert_figures, served

import sojourn
from support import model, one_run


def lengths(controls, times, variables="{x: 0, y: 0}"):
    """The value of x that a job finds at each of these times."""
    text = f"""
        variables: {variables}
        controls: {controls}
        sources: {{S: {{times: {times}, to: A}}}}
        stations: {{A: {{servers: inf, service: x}}}}"""
    return [end - start for start, end in served(text)]


def test_every_fires_after_one_interval_and_before_the_instants_arrivals():
    assert lengths("[{every: 2, assign: {x: x + 1}}]", [0, 1, 2, 5, 6]) == [0, 0, 1, 2, 3]


def test_the_next_interval_is_worked_out_after_the_assignments():
    controls = "[{every: 1 + x, assign: {y: x + 1, x: 2 * y}}]"  # at 1, 4 and 11
    assert lengths(controls, [1, 3, 4, 10, 11]) == [2, 2, 6, 6, 14]


def test_delayed_values_are_those_of_the_firing_and_never_overtake():
    controls = "[{every: 1, delay: 3 if now == 1 else 0.5, assign: {x: now}}]"
    assert lengths(controls, [3.75, 4, 4.5]) == [0, 3, 4]


def test_a_firing_sees_the_values_that_take_effect_with_it():
    assert lengths("[{every: 2, delay: 2, assign: {x: x + 1}}]", [3, 4, 6, 8]) == [0, 1, 2, 3]


def test_a_firing_sees_the_servers_that_come_on_duty_with_it():
    text = """
        variables: {pods: 1}
        controls: [{every: 2, delay: 2, assign: {pods: A.servers + 1}}]
        sources: {S: {times: [0, 0, 0, 0], to: A}}
        stations: {A: {servers: pods, service: 20}}"""
    assert [start for start, _ in served(text)] == [0, 4, 6, 8]


def test_two_firings_of_one_instant_interrupt_nobody_if_they_cancel_out():
    text = """
        variables: {pods: 1}
        controls: [{every: 2, assign: {pods: 0}}, {every: 2, assign: {pods: 1}}]
        sources: {S: {times: [0], to: A}}
        stations: {A: {servers: pods, service: 5, shift_end: restart}}"""
    assert served(text) == [(0, 5)]


def test_when_fires_at_time_0_and_each_time_that_it_turns_true():
    controls = '[{when: "timetable([1, 1, 0, 1], at=[0, 2, 4, 6])", assign: {x: x + 1}}]'
    assert lengths(controls, [0, 3, 5, 6]) == [1, 1, 1, 2]


def test_a_firing_can_undo_a_later_controls_condition():
    controls = "[{when: y == 0, assign: {y: 1, x: 1}}, {when: y == 0, assign: {x: 5}}]"
    assert lengths(controls, [0]) == [1]


def test_every_condition_is_read_between_two_firings():
    controls = """[{when: x == 1 and y == 1, assign: {y: 0}},
                   {when: y == 0, assign: {x: x + 1}}, {when: x == 1, assign: {y: 1}}]"""
    assert lengths(controls, [0]) == [2]


@pytest.mark.parametrize("discipline", ["fifo", "lifo"])
def test_when_does_not_see_a_server_between_two_jobs(discipline):
    text = f"""
        variables: {{rests: 0}}
        controls: [{{when: A.free > 0, assign: {{rests: rests + 1}}}}]
        sources: {{S: {{times: [0, 1, 2, 20], to: A}}}}
        stations: {{A: {{service: 3 + rests, discipline: {discipline}, to: B}},
                   B: {{service: 1}}}}"""
    assert served(text)[-1] == (20, 25)


@pytest.mark.parametrize(
    "controls",
    [
        "[{when: x == 0, assign: {x: 1}}, {when: x == 1, assign: {x: 0}}]",
        "[{when: x == 0, delay: 0, assign: {x: 1}}, {when: x == 1, assign: {x: 0}}]",
        "[{every: x, assign: {y: 1}}]",
    ],
)
def test_an_endless_chain_ends_the_run(controls):
    with pytest.raises(sojourn.NoAnswerError, match=r"controls\.1: at time 0.*zero time"):
        lengths(controls, [1])


@pytest.mark.parametrize("shift_end", ["finish", "resume", "restart"])
@pytest.mark.parametrize(
    "keys",
    [
        "stations: {A: {service: 5, servers: LEVEL, shift_end: END}}",
        "stations: {A: {service: 5, servers: {Crew: {count: LEVEL}}, shift_end: END}}",
        "stations: {A: {service: 5, servers: LEVEL, batch: {min: 1, max: 2}, shift_end: END}}",
        "stations: {A: {service: 5, servers: LEVEL, discipline: ps}}",
        "stations: {A: {service: 5, servers: 9, uses: P, shift_end: END}}\npools: {P: LEVEL}",
    ],
)
def test_a_level_that_follows_a_variable_changes_as_at_a_timetables_step(keys, shift_end):
    text = "sources: {S: {times: [0, 1, 2, 3, 5, 6], to: A}}\n" + keys.replace("END", shift_end)
    ruled = text.replace("LEVEL", "n") + (
        "\nvariables: {n: 2, k: 0}\n"
        "controls: [{every: 3, assign: {k: k + 1, n: 1 if k == 1 else 0 if k == 2 else 3}}]"
    )
    planned = text.replace("LEVEL", '"timetable([2, 1, 0, 3], at=[0, 3, 6, 9])"')
    assert served(ruled) == served(planned)
    assert_figures(ruled, {"A.utilization": one_run(planned)["A.utilization"]})


def test_controls_keep_a_run_going_only_while_jobs_remain():
    text = """
        variables: {pods: 0}
        controls: [{every: 10, delay: 5, assign: {pods: A.jobs}}]
        sources: {S: {times: [1, 2], to: A}}
        stations: {A: {servers: pods, service: 2}}"""
    assert served(text) == [(15, 17), (15, 17)]
    assert_figures(text, {"A.jobs": 31 / 17, "A.utilization": 1})


def test_a_control_that_has_no_bearing_on_a_waiting_job_does_not_keep_the_run_going():
    text = """
        variables: {pods: 0, other: 0}
        controls: [{every: 1, assign: {other: 1 - other}}, {when: A.jobs > 5, assign: {pods: 1}}]
        sources: {S: {times: [1, 2], to: A}}
        stations: {A: {servers: pods, service: 2}}"""
    assert_figures(text, {"A.unfinished": 2})


def test_a_control_that_is_awaited_in_vain_ends_the_run():
    text = """
        variables: {pods: 0}
        controls: [{every: 1, assign: {pods: floor(A.jobs / 3)}}]
        sources: {S: {times: [1, 2], to: A}}
        stations: {A: {servers: pods, service: 2}}"""
    with pytest.raises(sojourn.NoAnswerError, match="no nearer its end"):
        one_run(text)


def test_it_is_no_deadlock_if_a_control_will_add_units():
    text = """
        variables: {beds: 1}
        controls: [{CONTROL, assign: {beds: 2}}]
        pools: {Beds: beds}
        sources: {S: {times: [0], to: A}}
        stations: {A: {service: 1, acquire: Beds, to: B}, B: {service: 1, uses: Beds}}"""
    assert served(text.replace("CONTROL", "when: B.jobs > 0, delay: 5"), "B") == [(6, 7)]
    assert_deadlock(text.replace("CONTROL", "when: B.jobs > 1"), "Beds")


@pytest.mark.parametrize(("level", "words"), [("n / 2", "whole"), ("-n", "negative"),
                                              ("n * 1e7", "limit")])  # fmt: skip
def test_a_level_that_makes_no_sense_stops_the_run(level, words):
    text = f"""
        variables: {{n: 1}}
        sources: {{S: {{times: [1], to: A}}}}
        stations: {{A: {{servers: {level}, service: 2}}}}"""
    with pytest.raises(sojourn.InputError, match=rf"A\.servers: at time 0.*{words}"):
        one_run(text)


@pytest.mark.parametrize(
    "keys", ["limit: 30", "until: 20", "until: 27", "limit: 30, first: 12",
             "until: 20, batch: 'discrete([0, 2], [0.5, 0.5])'"]
)  # fmt: skip
def test_a_rate_that_follows_a_variable_sends_the_jobs_that_its_timetable_would(keys):
    text = f"sources: {{S: {{rate: RATE, {keys}, to: A}}}}\nstations: {{A: {{service: 0.1}}}}"
    ruled = text.replace("RATE", "2 * lit") + (
        "\nvariables: {lit: 0}\ncontrols: [{every: 5, assign: {lit: 1 - lit}}]"
    )
    planned = text.replace("RATE", '"timetable([0, 2], at=[0, 5], repeat=10)"')
    times = [[row[0] for row in served(each, columns=("arrival",))] for each in (ruled, planned)]
    assert len(times[0]) > 5
    assert times[0] == pytest.approx(times[1])
    figures = one_run(planned)
    assert_figures(ruled, {name: figures[name] for name in ("S.departures", "A.wait")})


def test_the_limit_on_servers_is_for_all_the_stations_together():
    text = """
        variables: {n: 1}
        sources: {S: {times: [1], to: [A, B]}}
        stations: {A: {servers: 2 * n, service: 2}, B: {servers: 999999 * n, service: 2}}"""
    with pytest.raises(sojourn.InputError, match=r"B\.servers.*1,000,000 in all"):
        one_run(text)


def test_stock_that_is_reordered_is_what_was_delivered_less_what_was_used():
    text = """
        variables: {delivered: 2, used: 0}
        controls: [{when: delivered - used <= 1, delay: 10, assign: {delivered: delivered + 2}}]
        sources: {S: {times: [0, 0, 0, 0, 0], to: A}}
        stations: {A: {service: 1, start_if: delivered > used, assign: {used: used + 1}}}"""
    assert [start for start, _ in served(text)] == [0, 1, 11, 12, 22]


def test_each_copy_follows_its_own_state():
    text = """
        sources: {S: {times: [0, 0, 0], to: A, choose: round_robin}}
        stations: {A: {copies: 2, servers: 2, service: 4, speed: here.jobs}}"""
    assert_figures(text, {"A.response": (2 + 4 + 2) / 3})


def test_a_run_does_not_wait_for_a_job_that_a_rate_of_0_never_sends():
    text = """
        variables: {open: 1, other: 0}
        controls: [{when: A.arrivals >= 3, assign: {open: 0}}, {every: 1, assign: {other: now}}]
        sources: {S: {rate: open, to: A}, T: {interarrival: 1, to: B}}
        stations: {A: {service: 1}, B: {service: 1}}
        run: {until: 100}"""
    assert sojourn.run(model(text), seed=1, replications=1, jobs=1).events < 1000
    assert_figures(text, {"A.arrivals": 3})


def test_a_gap_that_follows_a_rule_starts_when_its_source_is_unblocked():
    text = """
        variables: {fast: 1e9}
        sources: {S: {rate: fast, limit: 4, to: A}}
        stations: {A: {service: 2, capacity: 1, when_full: block}}"""
    assert [start for start, _ in served(text)] == pytest.approx([0, 2, 4, 6], abs=1e-6)


@pytest.mark.parametrize("service", [0, 30])  # the run ends before the source's until, or after
def test_a_gap_that_passes_the_sources_until_leaves_no_job_behind(service):
    figures = one_run(f"""
        variables: {{v: 1.5}}
        sources: {{S: {{rate: v, until: 17, to: A}}}}
        stations: {{A: {{servers: inf, service: {service}}}}}""")
    assert figures["S.arrivals"] == figures["S.departures"] == figures["A.arrivals"]
    assert figures["S.unfinished"] == 0


def test_a_rule_does_not_count_the_servers_on_overtime():
    text = """
        sources: {S: {times: [0, 2], to: [{if: A.servers == 0, to: lost}, {to: A}]}}
        stations: {A: {servers: "timetable([1, 0], at=[0, 1])", service: 4}}
        measures: {staffed: {over_time: A.servers}}"""
    assert_figures(text, {"system.lost_fraction": 0.5, "system.staffed": 0.25, "A.servers": 1})
