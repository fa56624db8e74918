"""Distributions whose arguments are live have the right law, and keep scenarios paired."""

import math

import numpy as np
import pytest
from model.expressions.live_terms import Stopped, sample, term
from scipy import stats

from sojourn import InputError
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.functions import FUNCTIONS

JOB = {"job.a": 2, "job.b": 3, "job.c": 0.25}
LOGNORMAL = stats.lognorm(math.sqrt(math.log(3.25)), scale=2 / math.sqrt(3.25))


def within(law, low, high):
    return lambda x: (law.cdf(x) - law.cdf(low)) / (law.cdf(high) - law.cdf(low))


CONTINUOUS = {
    "exponential(mean=job.a)": stats.expon(scale=2).cdf,
    "exponential(rate=job.a)": stats.expon(scale=0.5).cdf,
    "uniform(job.a, job.b)": stats.uniform(2, 1).cdf,
    "triangular(job.a, job.b, 7)": stats.triang(0.2, 2, 5).cdf,
    "triangular(job.a, job.a, job.b)": stats.triang(0, 2, 1).cdf,
    "erlang(3, job.a)": stats.gamma(3, scale=2 / 3).cdf,
    "erlang(job.b, 6)": stats.gamma(3, scale=2).cdf,
    "gamma(job.c, job.a)": stats.gamma(0.25, scale=8).cdf,
    "normal(job.a, job.b)": stats.norm(2, 3).cdf,
    "lognormal(job.a, job.b)": LOGNORMAL.cdf,
    "weibull(job.a, job.b)": stats.weibull_min(2, scale=3).cdf,
    "pareto(job.a, job.b)": stats.pareto(2, scale=3).cdf,
    "beta(job.a, job.b)": stats.beta(2, 3).cdf,
    "hyperexponential([job.a, 9], [job.c, 0.75])": lambda x: (
        1 - 0.25 * np.exp(-x / 2) - 0.75 * np.exp(-x / 9)
    ),
    "mixture([uniform(0, 1), uniform(1, 4)], [job.c, 1 - job.c])": stats.uniform(0, 4).cdf,
    "truncate(normal(job.a, job.b))": within(stats.norm(2, 3), 0, math.inf),
    "truncate(normal(1, 2), job.a, job.b)": within(stats.norm(1, 2), 2, 3),
    "truncate(lognormal(job.a, job.b), high=4)": within(LOGNORMAL, 0, 4),
    "truncate(lognormal(2, 3), low=job.b)": within(LOGNORMAL, 3, math.inf),
    "truncate(exponential(mean=job.a), 1, 4)": within(stats.expon(scale=2), 1, 4),
    "truncate(exponential(mean=2), low=job.b)": stats.expon(3, 2).cdf,
    "max(u, u)": stats.beta(2, 1).cdf,
    "(live + live) / job.a": stats.triang(0.5, 0, 2).cdf,
}
WHOLE = {
    "binomial(job.b, job.c)": stats.binom(3, 0.25),
    "poisson(job.b)": stats.poisson(3),
    "geometric(job.b)": stats.geom(1 / 3),
    "sometimes(job.c, 1)": stats.bernoulli(0.25),
    "discrete([0, 1, job.a], [0.25, 0.5, job.c])": stats.binom(2, 0.5),
    "ceil(uniform(0, job.b))": stats.randint(1, 4),
    "job.c < uniform(0, 1) < 0.5": stats.bernoulli(0.25),
    "binomial(poisson(4), job.c)": stats.poisson(1),
}
PARAMETERS = {"u": "uniform(0, 1)", "live": "job.a * u"}


@pytest.mark.parametrize("text", CONTINUOUS)
def test_a_continuous_draw_has_scipys_law(text):
    values = sample(term(text, **PARAMETERS), JOB, 20_000)
    assert stats.kstest(values, CONTINUOUS[text]).pvalue > 0.001


@pytest.mark.parametrize("text", WHOLE)
def test_a_whole_draw_has_scipys_law(text):
    values, counts = sample(term(text), JOB, 20_000), np.arange(30)
    assert (values == values.round()).all()
    found = (values[:, None] <= counts).mean(axis=0)
    assert found == pytest.approx(WHOLE[text].cdf(counts), abs=0.012)


def test_every_function_is_tested_live_or_is_refused():
    refused = {"sequence": "", "empirical": "", "timetable": ", every=1"}
    tested = {text.partition("(")[0] for text in (*CONTINUOUS, *WHOLE)} | {"clamp", "sqrt"}
    assert set(FUNCTIONS) - tested == set(refused)
    for name, rest in refused.items():
        with pytest.raises(InputError, match="must be known before the run"):
            term(f"{name}([job.a, 1]{rest})")


@pytest.mark.parametrize(
    "text",
    ["poisson(job.a)", "gamma(job.a, job.a)", "binomial(job.a, 0.5)", "geometric(job.a)"],
)
def test_a_job_keeps_its_luck_when_the_argument_changes(text):
    less, more = (sample(term(text), {"job.a": size}, 2_000) for size in (5, 6))
    assert (less <= more).all() and (less < more).any()


@pytest.mark.parametrize("text", ["exponential(mean={})", "poisson({})", "geometric({})"])
def test_a_live_argument_gives_the_draws_that_the_same_constant_gives(text):
    live, constant = (sample(term(text.format(each)), JOB, 500) for each in ("job.b", 3))
    assert live == pytest.approx(constant)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("exponential(mean=job.a - 2)", 0),
        ("uniform(job.a, 2)", 2),
        ("triangular(job.a, 2, 2)", 2),
        ("lognormal(job.a, 0)", 2),
        ("normal(job.a, 0)", 2),
        ("normal(job.a - 2, job.a - 2)", 0),
        ("geometric(job.a - 1)", 1),
        ("truncate(normal(job.a, 0), high=5)", 2),
        ("truncate(exponential(mean=job.a - 2), high=5)", 0),
    ],
)
def test_a_draw_with_no_spread_is_its_one_value(text, number):
    assert sample(term(text, measure=Measure.LENGTH), JOB, 50) == pytest.approx(number)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exponential(mean=-job.a)", "the mean of exponential is -2, but it can't be negative"),
        ("uniform(job.b, job.a)", "high less low, in uniform, is -1"),
        ("erlang(job.a + 0.5, 1)", "whole number"),
        ("binomial(5, job.a)", "between 0 and 1"),
        ("geometric(job.c)", "from 1 to"),
        ("poisson(1e9 * job.a)", "1,000,000"),
        ("discrete([1, 2], [job.c, 0.5])", "the sum of the probabilities is 0.75"),
        ("clamp(1, job.b, job.a)", "high less low, in clamp"),
        ("normal(job.a, 1)", "over 1% of the times would be negative"),
    ],
)
def test_a_bad_argument_stops_the_run(text, words):
    with pytest.raises(Stopped, match=words):
        sample(term(text, measure=Measure.LENGTH), JOB)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("lognormal(job.a, -1)", "can't be negative"),
        ("discrete([job.a, 1], [0.5, 0.4])", "must be 1"),
        ("discrete([job.a, 1], [1])", "one for each"),
        ("exponential(mean=job.a, rate=1)", "say which"),
        ("truncate(weibull(job.a, 1), high=3)", "Use clamp"),
        ("job.a * normal(1, 1)", "are negative"),
    ],
)
def test_what_is_known_to_be_wrong_is_refused_at_load(text, words):
    with pytest.raises(InputError, match=words):
        term(text, measure=Measure.LENGTH)


@pytest.mark.parametrize("text", ["normal(job.a + 0.5, 1)", "job.a * normal(1.25, 0.5)"])
def test_a_time_leaves_out_a_normals_rare_negative_values(text):
    values = sample(term(text, measure=Measure.LENGTH), JOB, 20_000)
    assert values.min() > 0
    assert stats.kstest(values, within(stats.norm(2.5), 0, math.inf)).pvalue > 0.001


def test_a_normal_that_is_not_the_time_itself_is_whole():
    for text, measure in [("normal(0, 1)", None), ("normal(0, job.a) < 0", Measure.LENGTH)]:
        assert (sample(term(text, measure=measure), JOB, 4_000) > 0).mean() == pytest.approx(
            0.5, abs=0.03
        )
    assert len(term("uniform(normal(job.b, 1), 9)", measure=Measure.LENGTH).draws) == 2
