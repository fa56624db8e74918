"""Processor sharing with a limit, and by weight."""

import random
from fractions import Fraction

import pytest
from engine.rules.by_hand import assert_deadlock, assert_figures, served

import sojourn
from support import assert_agrees, model, one_run


def shared(times, discipline, keys="", arrivals=None, weights=None):
    attributes = f'attributes: {{w: "sequence({weights})"}},' if weights else ""
    return f"""
        sources: {{In: {{times: {arrivals or [0] * len(times)}, {attributes} to: A}}}}
        stations:
          A: {{service: "sequence({times})", discipline: "{discipline}", {keys}}}
        """


def test_jobs_over_the_limit_wait_in_order():
    assert served(shared([2, 4, 1], "ps(limit=2)")) == [(0, 4), (0, 7), (4, 6)]


def test_a_limit_of_one_is_first_come_first_served_however_many_servers():
    text = shared([2, 4, 1], "ps(limit=1)", "servers: 2")
    assert served(text) == [(0, 2), (2, 6), (6, 7)]
    assert_figures(text, {"A.utilization": 0.5})


def test_speed_can_fall_with_the_number_that_share():
    text = shared([1, 2, 1], "ps(limit=2)", "servers: inf, speed: 1 / (1 + here.in_service)")
    assert served(text) == [(0, 3), (0, 6), (3, 6)]


def test_jobs_over_the_limit_balk_and_abandon():
    text = shared([3, 3, 1, 1, 1], "ps(limit=2)", "patience: 5, balk: {2: 1}")
    assert served(text, columns=("outcome", "departure")) == [
        *[("served", 6)] * 2,
        *[("abandoned", 5)] * 2,
        ("balked", 0),
    ]


def test_an_urgent_job_that_comes_as_a_share_is_freed_goes_first():
    text = shared([2, 1, 1], "ps(limit=1)", "priority: job.w", [0, 1, 2], [5, 5, 1])
    assert served(text) == [(0, 2), (3, 4), (2, 3)]


def test_among_jobs_that_come_together_the_best_starts_and_the_rest_may_balk():
    text = shared([1, 1, 1], "ps(limit=1)", "priority: job.w, balk: {1: 1}", None, [3, 2, 1])
    assert served(text, columns=("outcome", "start")) == [
        ("served", 1),
        ("balked", None),
        ("served", 0),
    ]


def test_while_it_is_closed_nobody_starts():
    text = shared([2, 1], "ps(limit=1)", 'servers: "timetable([1, 0, 1], at=[0, 1, 5])"')
    assert served(text) == [(0, 6), (6, 7)]


def test_a_blocked_job_counts_towards_the_limit():
    text = shared([1, 1], "ps(limit=1)", "to: B")
    text += "  B: {initial: 1, service: 5, capacity: 1, when_full: block}"
    assert served(text) == [(0, 5), (5, 10)]


def test_jobs_that_wait_behind_a_blocked_share_can_be_deadlocked():
    assert_deadlock(
        """
        stations:
          A: {initial: 2, service: 1, discipline: ps(limit=1), capacity: 2, when_full: block, to: B}
          B: {initial: 1, service: 1, capacity: 1, when_full: block, to: A}
        run: {until: 10}
        """,
        "a job at A waits for B",
    )


def test_a_full_station_has_no_use_for_servers_beyond_its_limit():
    text = shared([2, 2, 2, 2], "ps(limit=1)", "servers: 2, capacity: 2", [0, 0, 2, 6])
    assert served(text, columns=("outcome",))[2] == ("dropped",)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("discipline: ps(limit=2), preempt: resume", "preempt can't be combined with ps"),
        ("discipline: ps, priority: job.number", "no queue to order"),
    ],
)
def test_what_needs_a_server_or_a_queue_is_refused(keys, words):
    with pytest.raises(sojourn.InputError, match=words):
        one_run(f"stations: {{A: {{initial: 1, service: 1, {keys}}}}}")


def test_shares_are_in_proportion_to_weights():
    assert served(shared([3, 3], "ps(weight=job.w)", weights=[3, 1])) == [(0, 4), (0, 6)]


def test_no_job_gets_more_than_one_server_and_the_others_get_the_rest():
    text = shared([2, 2, 2], "ps(weight=job.w)", "servers: 2", weights=[6, 1, 1])
    assert served(text) == [(0, 2), (0, 3), (0, 3)]


def test_a_blocked_job_keeps_its_weight_and_each_class_is_charged_its_shares():
    text = """
        classes: {gold: , free: }
        stations:
          A:
            initial: {gold: 1, free: 1}
            service: 3
            discipline: ps(weight=3 if job.class == 'gold' else 1)
            per_class: {gold: {to: B}}
          B: {initial: {free: 1}, service: 8, capacity: 1, when_full: block}
        """
    assert served(text) == [(0, 8), (0, 9)]
    assert_figures(text, {"A[gold].busy_time": 3, "A[free].busy_time": 3, "A.blocked": 3 / 16})


def test_a_weight_that_is_not_above_zero_stops_the_run():
    with pytest.raises(sojourn.InputError, match=r"weight.*for job #2.*must be above 0"):
        one_run(shared([1, 1], "ps(weight=job.w)", weights=[1, 0]))


def shares(weights, servers):
    """Fills the heaviest up to one server each, and shares the rest out."""
    rates, left, total = {}, Fraction(servers), sum(weights.values())
    for job in sorted(weights, key=weights.get, reverse=True):
        rates[job] = min(1, left * weights[job] / total)
        left, total = left - rates[job], total - weights[job]
    return rates


def exact_ends(arrivals, times, weights, servers, limit):
    now, left, ends, coming = Fraction(0), {}, {}, list(range(len(times)))
    while coming or left:
        while coming and arrivals[coming[0]] <= now and len(left) < limit:
            job = coming.pop(0)
            left[job] = Fraction(times[job])
        rates = shares({job: Fraction(weights[job]) for job in left}, servers)
        steps = [work / rates[job] for job, work in left.items()]
        step = min(steps + [arrivals[job] - now for job in coming[:1] if len(left) < limit])
        now += step
        left = {job: work - step * rates[job] for job, work in left.items()}
        ends |= {job: now for job, work in left.items() if not work}
        left = {job: work for job, work in left.items() if work}
    return [float(ends[job]) for job in sorted(ends)]


@pytest.mark.parametrize("choices", [[1], [1, 3], range(1, 40), [1, 10**6, 10**12]])
@pytest.mark.parametrize(("servers", "limit"), [(1, 99), (3, 99), (4, 6)])
def test_any_weights_agree_with_exact_arithmetic(choices, servers, limit):
    rng = random.Random(servers)
    arrivals = sorted(rng.randrange(150 // servers) for _ in range(40))
    times, weights = ([rng.choice(own) for _ in arrivals] for own in (range(1, 9), choices))
    text = shared(
        times, f"ps(limit={limit}, weight=job.w)", f"servers: {servers}", arrivals, weights
    )
    ends = [end for (end,) in served(text, columns=("end",))]
    assert ends == pytest.approx(exact_ends(arrivals, times, weights, servers, limit), rel=1e-9)
    assert_figures(text, {"A.busy_time": sum(times)})


def test_exponential_work_leaves_a_limit_no_say_in_the_mean_response():
    text = """
        sources: {In: {rate: 0.5, to: A}}
        stations: {A: {service: exponential(mean=1), discipline: ps(limit=2)}}
        run: {warmup: 50, until: 4000, replications: 20}
        """
    result = sojourn.run(model(text), seed=1, jobs=1)
    assert_agrees(result["A.response"], 2)
    assert_agrees(result["A.waited_fraction"], 0.5**2)
