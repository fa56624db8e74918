"""Random features against exact results."""

import math

import pytest

import sojourn
from support import assert_agrees, model


def estimates(text, until=4000):
    return sojourn.run(model(text), seed=7, replications=24, jobs=1, warmup=until / 20, until=until)


ONE_SERVER = """
    classes: {{x: {{}}, y: {{}}}}
    pools: {{P: 1}}
    sources: {{S: {{rate: 0.6, class: {{x: 0.25, y: 0.75}}, to: A}}}}
    stations: {{A: {{servers: 1, service: exponential(mean=1), {keys}}}}}"""
# The pool is never short, but x now waits in a lane of its own.
TWO_LANES = "per_class: {x: {uses: P}}"


@pytest.mark.parametrize("lanes", ["", TWO_LANES])
@pytest.mark.parametrize(
    ("discipline", "spread"), [("fifo", 1), ("random", 1 / (1 - 0.3)), ("lifo", 1 / (1 - 0.6))]
)
def test_the_order_of_service_keeps_the_mean_wait_and_changes_its_second_moment(
    discipline, spread, lanes
):
    text = ONE_SERVER.format(keys=f"discipline: {discipline}, {lanes}")
    result = estimates(text, 20_000)
    for address in ("A[x].wait", "A[y].wait"):
        assert_agrees(result[address], 1.5)
    # The second moment is the mean square of the quantiles, of which the lowest 40% are 0.
    squares = [
        result.percentile("A.wait", 100 - 0.05 - step / 10).value ** 2 for step in range(600)
    ]
    assert sum(squares) / 1000 == pytest.approx(7.5 * spread, rel=0.1)


@pytest.mark.parametrize(("pick", "chance"), [("first", 1), ("random", 0.5)])
def test_pick_between_unequal_servers_with_no_queue(pick, chance):
    result = estimates(f"""
        sources: {{S: {{rate: 1, to: A}}}}
        stations:
          A:
            capacity: 2
            pick: {pick}
            servers: {{Fast: {{service: exponential(rate=2)}},
                            Slow: {{service: exponential(rate=0.5)}}}}""")
    # The balance equations, with the empty state as 1: 3f = c + b/2, 1.5s = 1 - c + 2b and 2.5b = f
    # + s.
    both = (chance / 3 + (1 - chance) / 1.5) / (2.5 - 0.5 / 3 - 2 / 1.5)
    fast, slow = (chance + both / 2) / 3, (1 - chance + 2 * both) / 1.5
    total = 1 + fast + slow + both
    assert_agrees(result["A.drop_fraction"], both / total)
    assert_agrees(result["A/Slow.utilization"], (slow + both) / total)


def test_longest_idle_loses_as_many_as_random_between_unequal_servers():
    # Both are reversible: each set of busy servers has weight (rate ** n) * (2 - n)! / (product of
    # their rates).
    result = estimates("""
        sources: {S: {rate: 1, to: A}}
        stations:
          A:
            capacity: 2
            pick: longest_idle
            servers: {Fast: {service: exponential(rate=2)},
                            Slow: {service: exponential(rate=0.5)}}""")
    assert_agrees(result["A.drop_fraction"], 1 / (2 + 0.5 + 2 + 1))


def completion_time(how, rate, pause):
    """The mean, for a service uniform on 0 to 2 with Poisson interruptions of mean `pause`."""
    grown, shrunk = (math.exp(2 * rate) - 1) / (2 * rate), (1 - math.exp(-2 * rate)) / (2 * rate)
    interruptions = {"resume": rate, "restart": grown - 1, "resample": 1 / shrunk - 1}[how]
    return interruptions * (1 / rate + pause)


@pytest.mark.parametrize("how", ["resume", "restart", "resample"])
def test_preemption_sets_the_throughput_of_a_job_that_is_always_there(how):
    result = estimates(f"""
        classes: {{hi: {{}}, lo: {{priority: 1}}}}
        sources: {{S: {{rate: 0.8, class: hi, to: A}}}}
        stations:
          A:
            service: exponential(mean=0.5)
            preempt: {how}
            initial: {{lo: 1}}
            per_class: {{lo: {{service: "uniform(0, 2)", to: A}}}}""")
    assert_agrees(result["A[lo].throughput"], 1 / completion_time(how, 0.8, pause=0.5 / (1 - 0.4)))
    assert_agrees(result["A[hi].response"], 0.5 / (1 - 0.4))


@pytest.mark.parametrize("how", ["resume", "restart", "resample"])
def test_breakdowns_on_the_busy_clock(how):
    result = estimates(f"""
        sources: {{S: {{rate: 0.1, to: A}}}}
        stations:
          A:
            service: "uniform(0, 2)"
            breakdown: {{uptime: exponential(rate=0.8), repair: 1.5, clock: busy, job: {how}}}""")
    time = completion_time(how, 0.8, pause=1.5)
    assert_agrees(result["A.utilization"], 0.1 * time * 1.25 / 2.75)
    assert_agrees(result["A.unavailable"], 0.1 * time * 1.5 / 2.75)


def test_a_rate_that_varies_gives_each_interval_its_arrivals():
    text = """
        sources: {S: {rate: "timetable([4, 0, 10], at=[0, 2, 5], repeat=6)", to: A}}
        stations: {A: {servers: inf, service: 1}}
        run: {until: 12, every: 2}"""
    result = sojourn.run(model(text), seed=7, replications=600, jobs=1)
    for estimate, truth in zip(result.series["A.arrivals"], [8, 0, 10] * 2, strict=True):
        assert estimate.value == pytest.approx(truth, abs=2.5 * estimate.half_width * (truth > 0))
    # The jobs present are those that came in the last unit of time.
    for estimate, truth in zip(result.series["A.jobs"], [3, 1, 2.5, 5.5, 1, 2.5], strict=True):
        assert_agrees(estimate, truth, widest=0.08)


def test_a_pool_acts_as_the_servers_of_the_stations_that_share_it():
    result = estimates(
        """
        pools: {P: 2}
        sources: {S: {rate: 1.2, to: {A: 0.2, B: 0.8}}}
        stations: {A: {service: exponential(mean=1), uses: P},
                       B: {service: exponential(mean=1), uses: P}}""",
        20_000,
    )
    for address in ("A.wait", "B.wait"):
        assert_agrees(result[address], 0.6**2 / (1 - 0.6**2))


def test_patience_under_last_come_first_served():
    result = estimates("""
        sources: {S: {rate: 1, to: A}}
        stations: {A: {service: exponential(mean=2), patience: exponential(mean=2),
                       discipline: lifo}}""")
    # Served or not, each job leaves at rate 1/2, so the number present is Poisson.
    assert_agrees(result["A.jobs"], 2)
    assert_agrees(result["A.utilization"], 1 - math.exp(-2))
