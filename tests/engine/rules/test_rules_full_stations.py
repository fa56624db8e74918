"""A job is never turned away to leave a server with nothing to do at that instant."""

import random

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from sojourn import Event, Network, Simulation, Source, Station
from support import model, one_run


def ward(keys, times="[0, 0, 5, 5, 5]", more="", run="{}"):
    return f"""
        sources:
          In: {{times: {times}, to: A}}
        run: {run}
        stations:
          A: {{service: 5, {keys}}}
          {more}"""


@pytest.mark.parametrize(
    ("keys", "more", "dropped"),
    [
        ("servers: 2, capacity: 2", "", 1),
        ("servers: 2, capacity: 2, discipline: lifo", "", 1),
        ("servers: 2, capacity: 2, discipline: ps", "", 1),
        ("servers: inf, capacity: 2", "", 1),
        ("servers: {Ann: {}, Bob: {}}, capacity: 2", "", 1),
        ("servers: 2, capacity: 3", "", 1),  # the job that finds room claims a server too
        ("servers: 2, capacity: 2, unavailable: 1", "", 3),
        ("servers: 2, capacity: 2, unavailable: 'sequence([1, 0, 0, 0])'", "", 2),
        ("servers: 'timetable([2, 1], every=5)', capacity: 2", "", 2),
        ("servers: 'timetable([2, 1], every=5)', capacity: 2, shift_end: restart", "", 2),
        ("servers: 2, capacity: 2, breakdown: {uptime: 5, repair: 1}", "", 3),
        ("servers: 2, capacity: 2, to: B", "B: {service: 9, capacity: 1, when_full: block}", 2),
    ],
)
def test_each_job_admitted_claims_a_server_that_is_left_free(keys, more, dropped):
    assert_figures(ward(keys, more=more), {"A.dropped": dropped, "A.wait_max": 0})


def test_a_freed_waiting_place_is_not_enough():
    assert_figures(ward("capacity: 2", "[0, 0, 5]"), {"A.dropped": 1})
    assert_figures(
        ward("capacity: 2", "[0, 0, 5]", run="{ties: departures_first}"), {"A.dropped": 0}
    )


@pytest.mark.parametrize("discipline", ["fifo", "lifo"])
def test_a_server_that_is_released_within_the_instant_counts(discipline):
    after = "B: {service: 5, capacity: 1, initial: 1, when_full: block}"
    assert_figures(ward("capacity: 1, to: B", "[0, 5]", after), {"A.dropped": 0})
    # B has no server until 7. Then it passes its job on in no time, and so makes room.
    closed = "servers: 'timetable([0, 1], every=7)'"
    keys = f"{closed}, discipline: {discipline}, capacity: 1, initial: 1, when_full: block"
    after = f"B: {{service: 0, {keys}}}"
    assert_figures(ward("capacity: 1, to: B", "[0, 7]", after), {"A.dropped": 0})


def test_a_server_that_comes_back_within_the_instant_counts():
    # At 10 one server finishes and takes the waiting job, and the other is back from its time away.
    keys = "servers: 2, capacity: 2, unavailable: 'sequence([5, 0, 0, 0])'"
    assert served(ward(keys, "[0, 5, 6, 10]")) == [(0, 5), (5, 10), (10, 15), (10, 15)]


@pytest.mark.parametrize("discipline", ["fifo", "lifo", "ps"])
def test_a_service_of_no_length_loses_no_job(discipline):
    text = ward(f"capacity: 1, discipline: {discipline}", "[1, 1, 1, 1]").replace(
        "service: 5", "service: 0"
    )
    assert_figures(text, {"A.dropped": 0, "A.jobs_max": 1})


def test_a_batch_server_takes_a_whole_delivery():
    keys = "batch: {max: 3}, capacity: 3"
    assert_figures(ward(keys, "[0, 0, 0, 5, 5, 5, 5]"), {"A.dropped": 1, "A.busy_time": 10})
    # With a job from earlier to serve, it has something to do.
    assert_figures(ward("batch: {max: 3}, capacity: 4", "[0, 0, 0, 1, 5, 5]"), {"A.dropped": 2})


def test_the_server_must_have_the_skill_and_the_class_must_have_room():
    text = """
        classes: {x: {}, y: {}}
        sources:
          X: {times: [0, 5], class: x, to: A}
          Y: {times: [1, 5], class: y, to: A}
        stations:
          A: {service: 5, capacity: 2, SERVERS}"""
    skilled = "servers: {Ann: {classes: [x]}, Bob: {classes: [y]}}"
    swapped = text.replace("[0, 5], class: x", "[1, 5], class: x").replace(
        "[1, 5], class: y", "[0, 5], class: y"
    )
    assert_figures(swapped.replace("SERVERS", skilled), {"A[x].dropped": 1, "A[y].dropped": 0})
    reserved = "servers: 2, per_class: {x: {capacity: 1}}"
    assert_figures(text.replace("SERVERS", reserved), {"A[x].dropped": 1, "A[y].dropped": 0})


def test_where_servers_are_unlimited_a_pools_units_do_the_serving():
    def pooled(units, capacity, times):
        return ward(f"uses: P, capacity: {capacity}", times) + f"\n        pools: {{P: {units}}}"

    assert_figures(pooled(2, 2, "[0, 0, 5, 5, 5]"), {"A.dropped": 1, "A.wait": 0})
    assert_figures(pooled(1, 2, "[0, 0, 5]"), {"A.dropped": 1})


def test_a_diverted_job_and_a_part_are_admitted_like_any_other():
    overflow = "B: {service: 5, capacity: 1, when_full: block}"
    text = ward("capacity: 1, on_drop: B", "[0, 0, 5, 5, 5]", overflow)
    assert_figures(text, {"A.dropped": 3, "B.arrivals": 2, "B.dropped": 1})
    forked = ward("capacity: 1", "[0, 5]", "B: {service: 1}").replace(
        "to: A", "to: [A, B], choose: all"
    )
    assert_figures(forked, {"system.lost_fraction": 0})


@pytest.mark.parametrize("first", [True, False])
def test_a_job_that_is_refused_late_gains_no_waiting_place_elsewhere(first):
    stations = [
        "A: {service: 5, capacity: 1, on_drop: B, unavailable: 'sequence([1, 0])'}",
        "B: {service: 5, capacity: 2, initial: 2}",
    ]
    listed = ", ".join(stations[:: 1 if first else -1])
    text = f"sources: {{In: {{times: [0, 5], to: A}}}}\nstations: {{{listed}}}"
    assert_figures(text, {"A.dropped": 1, "B.dropped": 1})


def test_jobs_that_are_refused_late_share_only_the_room_that_there_was():
    keys = "servers: 2, capacity: 2, on_drop: B, unavailable: 'sequence([1, 1, 0])'"
    text = ward(keys, "[0, 0, 5, 5]", "B: {service: 5, capacity: 3, initial: 2}")
    assert_figures(text, {"A.dropped": 2, "B.dropped": 1})


@pytest.mark.parametrize("choose", ["first_with_room", "shortest_queue"])
@pytest.mark.parametrize("when_full", ["drop", "block"])
def test_a_router_that_looks_for_room_finds_the_server_that_is_coming_free(choose, when_full):
    text = f"""
        sources:
          In: {{interarrival: 1, limit: 60, to: A, choose: {choose}}}
        stations:
          A: {{service: 3, capacity: 1, copies: 3, when_full: {when_full}}}"""
    assert_figures(text, {"A.departures": 60, "system.response_max": 3, "A.last_event_time": 63})


def test_a_router_goes_on_to_the_next_station_if_the_server_is_not_free_after_all():
    text = """
        sources:
          In: {times: [0, 5, 10], to: Desk}
        stations:
          Desk: {service: 1, to: [A, B], choose: first_with_room}
          A: {service: 5, capacity: 1, unavailable: 'sequence([0, 2])'}
          B: {service: 1, ROOM}"""
    for room in ("servers: 1", "capacity: 1, when_full: block"):
        assert served(text.replace("ROOM", room), "Desk", ("departure", "next")) == [
            (1, "A"),
            (6, "A"),
            (11, "B"),
        ]


def test_a_refusal_at_the_end_of_one_instant_does_not_carry_over_to_the_next():
    balking = "B: {service: 9, initial: 2, discipline: lifo, balk: {0: 1}, on_abandon: A}"
    assert_figures(
        ward("capacity: 1, initial: 1", "[5]", balking), {"A.dropped": 1, "A.arrivals": 2}
    )


def test_a_replay_stays_in_step():
    text = ward("capacity: 1", "[0, 5, 5, 20]").replace(
        "service: 5", "service: 'sequence([5, 1, 99, 2])'"
    )
    assert served(text, columns=("service",)) == [(5,), (1,), (None,), (2,)]


def test_functions_stepping_and_injection_follow_the_rule():
    line = Network(
        Source("In", times=[0, 5], to=["A", "exit"], choose=lambda job, network: "A"),
        Station("A", service=lambda job, network: 5, capacity=1),
    )
    simulation = Simulation(line, seed=1)
    simulation.schedule(Event(10, "arrival", "A"))
    while not simulation.ended:
        simulation.step()
    assert (simulation["A"].dropped, simulation["A"].departures, simulation["A"].jobs_max) == (
        0,
        3,
        1,
    )
    lines = [
        " ".join(each.split())
        for each in sojourn.trace(model(ward("capacity: 1", "[0, 5]")), seed=1)
    ]
    assert lines.index("5 #1 leaves the system") + 1 == lines.index("5 #2 arrives at A")


def admitted_by_hand(arrivals, services, servers, capacity):
    """A first-come station, worked instant by instant."""
    ends, queue, admitted = [], [], 0
    for now in range(max(arrivals) + 1):
        room = capacity - len(ends) - len(queue)
        ends = [end for end in ends if end > now]
        for service in (each for time, each in zip(arrivals, services, strict=True) if time == now):
            if room > 0 or len(ends) + len(queue) < servers:
                queue.append(service)
                admitted += 1
            room -= 1
        while queue and len(ends) < servers:
            ends.append(now + queue.pop(0))
    return admitted


@pytest.mark.parametrize(("servers", "capacity"), [(1, 1), (3, 3), (3, 4), (2, 5)])
def test_a_long_replay_agrees_with_the_rule_worked_by_hand(servers, capacity):
    dice = random.Random(capacity)
    arrivals = sorted(dice.randrange(300) for _ in range(150 * servers))
    services = [dice.randint(1, 3) for _ in arrivals]
    text = ward(f"servers: {servers}, capacity: {capacity}", arrivals)
    figures = one_run(text.replace("service: 5", f"service: 'sequence({services})'"))
    assert (
        figures["A.arrivals"]
        == admitted_by_hand(arrivals, services, servers, capacity)
        < len(arrivals)
    )
