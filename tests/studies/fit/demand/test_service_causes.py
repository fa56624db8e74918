"""Service times give back what they depend on: the hour, the server and the job's attributes."""

import numpy as np
import pandas
import pytest
from studies.fit.demand.made_logs import (
    DAY,
    HOUR,
    MONDAY,
    fitted,
    office,
    replayed_wait,
    simulated,
    steady,
)

import sojourn
from sojourn.errors import InputError
from sojourn.model.distributions.base import DrawState
from sojourn.model.expressions.scope import Context, Scope
from sojourn.studies.fit.times.durations import fit_times
from sojourn.studies.fit.times.effects import fit_factors


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def rule_of(fit):
    return fit.stations["Service"].service_rule


def test_service_follows_the_time_of_day(rng):
    times = office(rng, [600] * 25)
    service = rng.gamma(3, 60, len(times)) * np.where(times % DAY < 13 * HOUR, 0.7, 1.3)
    fit = fitted(times, service, servers=5)
    factors = np.array(rule_of(fit).factors)
    assert (factors[8:13].mean(), factors[13:18].mean()) == pytest.approx((0.7, 1.3), rel=0.05)
    wait = simulated(fit, 60)["Service.wait"].value
    assert wait == pytest.approx(replayed_wait(times, service, 5), rel=0.25)


@pytest.mark.parametrize("seed", range(8))
def test_service_that_depends_on_nothing_stays_one_distribution(seed):
    rng = np.random.default_rng(seed)
    times = office(rng, [rng.choice([30, 300])] * 4)
    columns = {"size": rng.lognormal(0, 1, len(times)), "weight": rng.normal(0, 3, len(times))}
    fit = fitted(times, rng.lognormal(3, 1.2, len(times)), columns, servers=9)
    found, jobs = rule_of(fit), fit.sources["Arrivals"].jobs[0]
    assert not (found.factors or found.rule.formula or found.missing) and len(jobs.shares) == 1


def test_factors_are_drawn_towards_one_where_values_are_few(rng):
    servers = np.repeat([0, 1, 2], [1000, 1000, 3])
    times = rng.exponential(np.array([0.8, 1.2, 1])[servers])
    times[-1] = 7
    factors = fit_factors(times, np.ones(len(times)), servers, 3)
    assert factors[:2] == pytest.approx([0.8, 1.2], rel=0.08) and factors[2] < 1.7


@pytest.mark.parametrize(
    ("made", "reads"),
    [
        (lambda rng, x, y: 0.1 + 0.002 * x + 0.001 * y, ["x", "y"]),
        (lambda rng, x, y: 0.004 * x * rng.gamma(4, 0.25, len(x)), ["x"]),
        (lambda rng, x, y: 0.002 * y + rng.exponential(0.3, len(x)), ["y"]),
        (lambda rng, x, y: 0.2 + 0.00001 * x * y, ["x", "y"]),
    ],
)
def test_service_reads_attributes_that_go_together(rng, made, reads):
    times, size = steady(rng, 12_000), rng.lognormal(5, 0.5, 12_000)
    x, y = (size * rng.uniform(0.7, 1.3, (2, len(times)))).round()
    service = made(rng, x, y)
    fit = fitted(times, service, {"x": x, "y": y}, servers=1)
    assert rule_of(fit).rule.reads == reads
    result = simulated(fit)
    load = service.sum() / times[-1]
    assert result["Service.utilization"].value == pytest.approx(load, rel=0.025)
    wait = np.mean(service**2) / service.mean() * load / 2 / (1 - load)  # Pollaczek and Khinchine
    assert result["Service.wait"].value == pytest.approx(wait, rel=0.12)


def test_sizes_that_drift_against_the_rate_leave_the_load_even(rng):
    times = np.sort(np.append(rng.uniform(0, 1800, 3000), rng.uniform(1800, 3600, 9000)))
    is_long = rng.random(len(times)) < np.where(times < 1800, 0.7, 0.1)
    tokens = rng.gamma(9, np.where(is_long, 50, 10)).round()
    service = 0.05 + 0.004 * tokens
    wait = replayed_wait(times, service, 4)
    for fit in (
        fitted(times, service, {"Tokens": tokens}, servers=4),
        sojourn.fit(
            pandas.DataFrame({"time": MONDAY + pandas.to_timedelta(times, "s"), "Tokens": tokens}),
            service="50ms + 0.004 * tokens",
            servers=4,
            simulate=False,
        ),
    ):
        assert rule_of(fit).rule.reads == ["Tokens"]
        assert simulated(fit)["Service.wait"].value == pytest.approx(wait, rel=0.25)


def test_each_class_keeps_its_own_sizes(rng):
    times, is_bulk = steady(rng, 4000), rng.random(4000) < 0.3
    items = rng.poisson(np.where(is_bulk, 20, 2)) + 1.0
    items[::50] = np.nan
    columns = {"class": np.where(is_bulk, 'bulk "B"', "small"), "weight": items}
    service = np.nan_to_num(items, nan=8) * rng.gamma(9, 0.01, 4000)
    result = simulated(fitted(times, service, columns, servers=30))
    means = [result[f"Service[{name}].response"].value for name in ('bulk "B"', "small")]
    assert means == pytest.approx([service[is_bulk].mean(), service[~is_bulk].mean()], rel=0.05)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("2 * Tokns", "Did you mean 'Tokens'"),
        ("Tokens - 50", "a negative time"),
        ("1 / (Tokens - Tokens)", "no time"),
        ("Tokens * uniform(1, 2)", "can't be worked out for a row"),
        ("2 * (Tokens", "2 \\* \\(Tokens"),
    ],
)
def test_a_formula_that_gives_no_times_is_refused(rng, formula, cause):
    log = pandas.DataFrame({"arrival": steady(rng, 50), "Tokens": rng.integers(1, 99, 50)})
    with pytest.raises(InputError, match=cause):
        sojourn.fit(log, service=formula, simulate=False)


@pytest.mark.parametrize(
    "made",
    [
        lambda rng: rng.exponential(np.where(rng.random(50_000) < 0.001, 200, 1)),
        lambda rng: rng.lognormal(0, 1, 50_000).clip(max=6),
        lambda rng: rng.gamma(4, 1, 50_000) + 15 * (rng.random(50_000) < 0.005),
    ],
)
def test_a_distribution_keeps_a_tail_that_its_body_does_not_show(rng, made):
    values = made(rng)
    written = Scope(Context()).evaluate(fit_times(values).expression, ())
    assert written.moment(1) == pytest.approx(values.mean(), rel=0.005)
    assert written.moment(2) == pytest.approx(np.mean(values**2), rel=0.04)
    drawn = written.draw(DrawState(rng), 400_000)
    assert np.quantile(drawn, 0.998) == pytest.approx(np.quantile(values, 0.998), rel=0.15)
