"""A rule that goes by the clock or a running total leaves a model with no steady state."""

import pytest

import sojourn
from sojourn.model.planning.validation import validate
from sojourn.runner.steady_state.growth import require_settling_rules
from support import model

MODEL = """
    variables: {count: 0, stock: 0, last: 0}
    sources: {S: {rate: 1, attributes: {due: now + 5, size: "uniform(0, 1)"}, to: A}}
    stations:
      A:
        service: "%s"
        discipline: least(job.due)
        assign: {count: count + 1, stock: "(stock + 1) %% 5", last: now}
    measures: {m: {over_time: "%s"}}
"""


@pytest.mark.parametrize(
    ("service", "measure", "key"),
    [
        ("exponential(mean=0.2 if now < 20000 else 0.7)", "A.jobs", "service"),
        ("exponential(mean=0.2 + now / 1e6)", "A.jobs", "service"),
        ("0.2 if count < 10000 else 1.5", "A.jobs", "service"),
        ("min(job.due / 1e6, 0.7)", "A.jobs", "service"),
        ("0.2 if now % 100000 < 50000 else 0.7", "A.jobs", "service"),
        ("0.5", "A.departures", "over_time"),
    ],
)
def test_it_is_refused_with_its_key(service, measure, key):
    with pytest.raises(sojourn.InputError, match=f"{key}: .*no single steady state.*until"):
        sojourn.run(model(MODEL % (service, measure)), seed=1, jobs=1)
    assert sojourn.run(model(MODEL % (service, measure)), until=50, replications=2, jobs=1)


@pytest.mark.parametrize(
    ("service", "measure"),
    [
        ("0.2 if now > job.due else 0.7", "A.arrivals - A.departures"),
        ("0.1 * min(now - last, 5) + job.size / 2", "stock > 2"),
        ("0.2 if job.number % 2 == 0 else 0.7", "A.arrivals - count"),
    ],
)
def test_differences_and_cycles_of_counts_are_steady(service, measure):
    network = model(MODEL % (service, measure))
    require_settling_rules(validate(network).parts)
    assert sojourn.run(network, seed=1, precision=0.2, jobs=1).steady_state


SLOW = """
    variables: {v: 0}
    sources: {S: {rate: 1, to: A}}
    stations: {A: {service: exponential(mean=0.3), assign: {v: "%s"}}}
    measures: {m: {over_time: v}}
"""


@pytest.mark.parametrize("sign", [1, -1])
def test_the_warm_up_waits_for_a_measure_that_settles_slowly(sign):
    result = sojourn.run(model(SLOW % f"v + ({sign} - v) / 3000"), seed=1, precision=0.05, jobs=1)
    assert result["system.m"].value == pytest.approx(sign, abs=0.002)


def test_a_measure_that_never_settles_is_named():
    with pytest.raises(sojourn.NoAnswerError, match=r"measures\.m: no steady state"):
        sojourn.run(model(SLOW % "v + uniform(0, 1)"), seed=1, budget=1e6, jobs=1)
