"""Attributes, live times, assignments and conditional routes, worked by hand."""

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import assert_agrees, model, one_run


def assigned(text, name="x"):
    """Each value that an attribute is given, in order."""
    heard = []
    sojourn.Simulation(model(text), seed=1, watch=heard.append).run()
    return [each.detail[1] for each in heard if each.kind == "set" and each.detail[0] == name]


def test_attributes_are_set_in_order_as_each_job_of_a_batch_is_sent():
    text = """
        sources:
          S:
            times: [2]
            batch: 3
            attributes: {size: "sequence([3, -1, 2])", x: now + job.size * job.number + A.jobs}
            to: A
        stations: {A: {service: abs(job.size)}}"""
    assert assigned(text) == [5, 1, 10]
    assert served(text) == [(2, 5), (5, 6), (6, 8)]


def test_service_is_worked_out_at_the_start_with_the_job_in_service():
    text = """
        sources: {S: {times: [0, 0.5, 0.5], to: A}}
        stations: {A: {service: here.in_service + 10 * here.waiting + 100 * here.free + job.waited}}
        """
    assert served(text) == [(0, 1), (1, 12.5), (12.5, 25.5)]


@pytest.mark.parametrize("discipline", ["shortest_first", "srpt"])
def test_a_queue_that_is_sorted_by_length_works_it_out_on_arrival(discipline):
    text = f"""
        sources: {{S: {{times: [0, 1, 2], to: A}}}}
        stations: {{A: {{service: 3 if now == 0 else 6 - now, discipline: {discipline}}}}}"""
    assert served(text) == [(0, 3), (7, 12), (3, 7)]


def test_rules_hold_under_processor_sharing():
    text = """
        sources: {S: {times: [0, 1], to: A}}
        stations:
          A:
            discipline: ps
            servers: 2
            service: 2 * here.in_service + here.free
            assign: {job.x: here.jobs}
            to: [{if: job.x == 1, to: lost}, {to: exit}]"""
    assert served(text) == [(0, 3), (1, 5)]
    assert_figures(text, {"system.lost_fraction": 0.5, "system.response": 3})


def test_a_batch_takes_its_first_jobs_time_and_each_job_is_assigned():
    text = """
        sources: {S: {times: [0, 1], attributes: {size: "sequence([5, 7])"}, to: A}}
        stations:
          A:
            batch: {min: 2, max: 2, time: first}
            service: job.size * here.in_service
            assign: {job.x: job.size}"""
    assert served(text) == [(1, 11), (1, 11)]
    assert assigned(text) == [5, 7]


@pytest.mark.parametrize(("preempt", "end"), [("resume", 6), ("restart", 8), ("resample", 11)])
def test_only_resampling_works_an_interrupted_service_out_again(preempt, end):
    text = f"""
        classes: {{hi: {{priority: 1}}, lo: {{priority: 2}}}}
        sources: {{L: {{times: [0], class: lo, to: A}}, H: {{times: [2], class: hi, to: A}}}}
        stations: {{A: {{preempt: {preempt}, service: 5 + now if job.class == "lo" else 1}}}}"""
    assert served(text) == [(0, end), (2, 3)]


def test_patience_and_the_target_are_each_jobs_own():
    text = """
        sources: {S: {times: [0, 1, 1, 1], attributes: {x: "sequence([0, 2, 9, 18])"}, to: A}}
        stations:
          A: {service: 10, patience: job.x if job.x < 5 else inf, target_wait: job.x}"""
    assert served(text) == [(0, 10), (None, 3), (10, 20), (20, 30)]
    assert_figures(text, {"A.service_level": 0.5})


def test_assignments_run_in_order_and_visits_count_each_offer():
    text = """
        variables: {passes: 0}
        sources: {S: {times: [0], attributes: {work: 8}, to: A}}
        stations:
          A:
            service: job.work
            assign: {job.work: job.work / 2, passes: passes + 1, job.x: job.work + passes + A.jobs}
            to: [{if: job.visits < 3, to: A}, {to: exit}]"""
    assert served(text) == [(0, 8), (8, 12), (12, 14)]
    assert assigned(text) == [6, 5, 5]


def test_a_dropped_job_is_routed_by_its_conditions_and_may_change_class():
    text = """
        classes: {a: , b: }
        sources: {S: {times: [0, 1, 2], class: a, to: A}}
        stations:
          A:
            service: 10
            capacity: 1
            on_drop:
              - {if: not job.served and job.number == 2, to: B, becomes: b}
              - {to: lost}
          B: {service: 4 if job.class == "b" else 1}"""
    assert served(text, "B") == [(1, 5)]
    assert_figures(text, {"system.lost_fraction": 1 / 3, "system.response": 7})


def test_a_job_that_gives_up_is_routed_by_how_long_it_waited():
    text = """
        sources: {S: {times: [0, 1, 2], to: A}}
        stations:
          A:
            service: 10
            patience: job.number
            on_abandon: [{if: job.waited > 2, to: B}, {to: lost}]
          B: {service: 1}"""
    assert served(text, "B") == [(5, 6)]


def test_a_condition_sees_the_class_that_the_job_was_served_as():
    text = """
        classes: {a: , b: , c: }
        sources: {S: {times: [0, 5], class: a, to: A}}
        stations:
          A:
            service: 1
            becomes: b
            to: [{if: job.class == "a" and now < 3, to: B, becomes: c}, {to: B}]
          B: {service: 2 if job.class == "b" else 3}"""
    assert served(text, "B") == [(1, 4), (6, 8)]


def test_a_served_job_that_is_sent_to_lost_has_no_response():
    text = """
        sources: {S: {times: [0, 10], to: A}}
        stations: {A: {service: job.number, to: [{if: now < 5, to: lost}, {to: exit}]}}"""
    assert_figures(text, {"A.departures": 2, "system.lost_fraction": 0.5, "system.response": 2})
    assert served(text, columns=("next",)) == [("lost",), ("exit",)]


def test_parts_carry_the_attributes_and_bring_back_their_changes():
    text = """
        sources:
          S:
            times: [0, 20]
            attributes: {size: "sequence([2, 1])"}
            to: [{if: job.size > 1, to: [A, B], choose: all}, {to: C}]
        stations:
          A: {service: job.size, assign: {job.size: 3}, to: J}
          B: {service: 3 * job.size, to: J}
          C: {service: job.size}
        joins: {J: {assign: {job.size: job.size + job.age}, to: C}}"""
    assert served(text, "C") == [(6, 15), (20, 21)]


@pytest.mark.parametrize(("slow", "bad"), [(0, 1), (2, 2)])
@pytest.mark.parametrize(("end", "joins"), [("J", "{J: {}}"), ("exit", "{}")])
def test_the_last_part_to_change_an_attribute_wins(slow, bad, end, joins):
    text = f"""
        sources: {{S: {{times: [0], attributes: {{bad: 0}}, to: [A, B], choose: all}}}}
        stations:
          A: {{service: 2, assign: {{job.bad: 1, job.new: 10}}, to: {end}}}
          B: {{service: 3, assign: {{job.bad: {slow}}}, to: {end}}}
        joins: {joins}
        measures: {{found: {{per_job: job.bad + job.new, at: exit}}}}"""
    assert_figures(text, {"system.found": 10 + bad})
    assert sojourn.Simulation(model(text)).run()["system.found"].value == 10 + bad


def test_a_forked_job_has_waited_as_long_as_its_last_part():
    text = """
        sources: {S: {times: [0, 0], to: [A, B], choose: all}}
        stations: {A: {service: 1, to: J}, B: {service: 4, to: J}, C: {service: 6}}
        joins: {J: {to: C}}"""
    assert_figures(text, {"system.wait": (0 + 4 + 2) / 2})


def test_a_routes_step_counts_from_one_until_the_job_has_left_it():
    text = """
        classes: {a: {route: [A, B, A]}}
        sources: {S: {times: [0], class: a}}
        stations:
          A: {service: job.step, assign: {job.x: 10 * job.step + job.visits}}
          B: {service: job.step}"""
    assert served(text) == [(0, 1), (3, 6)]
    assert assigned(text) == [11, 32]


def test_least_ranks_each_copy_and_ties_go_to_the_first():
    text = """
        sources: {S: {times: [0, 0, 0, 0], to: [B, A], choose: least(there.jobs)}}
        stations: {A: {copies: 2, service: A.jobs + here.jobs}, B: {service: 1}}"""
    assert [served(text, name) for name in ("B", "A#1", "A#2")] == [
        [(0, 1), (1, 2)],
        [(0, 3)],
        [(0, 3)],
    ]


READINGS = """
    classes: {a: , b: }
    pools: {P: 5}
    sources:
      S: {times: [0, 0, 0, 0, 0], class: a, to: A}
      T: {times: [5], class: b, attributes: {x: "%s"}, to: A}
    stations:
      A: {servers: 2, service: 2 * job.number, uses: P, to: B}
      B: {capacity: 1, when_full: block, service: 10, initial: {b: 1}}
      C: {servers: 3, service: 1}
"""


@pytest.mark.parametrize(
    ("reading", "value"),
    {
        "A.jobs": 5,
        "A.waiting": 3,
        "A.in_service": 1,
        "A[a].in_service": 1,
        "A[b].jobs": 0,
        "A.servers": 2,
        "A.free": 0,
        "C.free": 3,
        "A.arrivals": 5,
        "A.departures": 0,
        "S.departures": 5,
        "A.busy_time": 9,
        "B[b].busy_time": 5,
        "100 * P.units + 10 * P.in_use + P.free": 523,
    }.items(),
)
def test_readings_of_a_station_with_one_job_blocked_and_one_in_service(reading, value):
    assert assigned(READINGS % reading) == [value]


def test_a_class_counts_the_jobs_on_their_way():
    text = """
        classes: {a: }
        sources: {S: {times: [0], batch: 3, class: a, attributes: {x: "A[a].jobs"}, to: A}}
        stations: {A: {service: 1, capacity: 5}}"""
    assert assigned(text) == [0, 1, 2]


def test_the_server_and_its_previous_job_can_be_read():
    text = """
        sources: {S: {times: [1, 1, 20], attributes: {size: "sequence([2, 5, 1])"}, to: A}}
        stations:
          A:
            servers: {Ann: {attributes: {pace: 3}}}
            service: server.pace + abs(job.size - previous.size) + server.idle_for
            assign: {job.x: server.pace, job.size: 0}"""
    assert served(text) == [(1, 5), (5, 11), (20, 36)]
    assert assigned(text) == [3, 3, 3]


def test_a_timetable_is_read_rightly_after_a_long_silence():
    text = """
        parameters: {tide: "timetable([1, 2, 3], every=0.1, repeat=0.3)"}
        sources: {S: {times: [0.1, 3000.2, 3000.3], attributes: {x: tide}}}"""
    assert assigned(text) == [2, 3, 1]


def test_a_job_keeps_its_draws_whatever_happens_to_the_others():
    def times(capacity, discipline):
        text = f"""
            sources: {{S: {{rate: 2, limit: 60, attributes: {{size: "uniform(1, 2)"}}, to: A}}}}
            stations:
              A:
                service: exponential(mean=job.size) if job.size < 1.5 else normal(3, 0.1)
                capacity: {capacity}
                discipline: {discipline}"""
        return {job: time for job, time in served(text, columns=("job", "service")) if time}

    few, every = times(3, "fifo"), times(100, "lifo")
    assert len(few) < 40 and few == pytest.approx({job: every[job] for job in few})


def test_a_rule_is_paired_with_the_plain_distribution():
    text = "{sources: {S: {rate: 1, limit: 50, to: A}}, stations: {A: {service: %s}}}"
    live = one_run(text % "exponential(mean=1) * (job.number > 0)")
    assert live["A.wait"] == pytest.approx(one_run(text % "exponential(mean=1)")["A.wait"])


def test_each_replication_starts_afresh_with_its_own_once():
    network = model("""
        parameters: {k: "once(uniform(1, 2))"}
        variables: {total: 1}
        sources: {S: {times: [0, 0], attributes: {x: total * k}, to: A}}
        stations:
          A: {service: job.x * job.visits + total - 1, assign: {total: total + job.x}}""")
    frame = sojourn.run(network, seed=1, replications=12, jobs=1).replication_frame()
    drawn = [
        sojourn.Simulation(network, seed=1, replication=n).drawn[0].value for n in range(1, 13)
    ]
    assert list(frame["A.busy_time"]) == pytest.approx([3 * k for k in drawn])


def test_a_size_that_scales_the_service_gives_the_pollaczek_khinchine_wait():
    network = model("""
        sources: {S: {rate: 0.25, attributes: {k: "discrete([1, 3], [0.5, 0.5])"}, to: A}}
        stations: {A: {service: "erlang(job.k, mean=job.k)"}}""")
    result = sojourn.run(network, seed=1, replications=10, warmup=200, until=20000, jobs=1)
    assert_agrees(result["A.wait"], 0.25 * (2 + 12) / 2 / (2 * 0.5))
