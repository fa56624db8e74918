import math

import numpy as np
import pytest
from scipy import stats

from sojourn import InputError, Station
from sojourn.model.distributions.base import Continuous
from sojourn.model.expressions.scope import Context, Scope
from sojourn.model.expressions.syntax import parse
from sojourn.model.planning.key_reader import Reader

VARIANCE = math.log(1.25)
CONTINUOUS = {
    "exponential(mean=2)": stats.expon(scale=2),
    "exponential(rate=4)": stats.expon(scale=0.25),
    "uniform(1, 3)": stats.uniform(1, 2),
    "triangular(1, 2, 6)": stats.triang(0.2, 1, 5),
    "triangular(0, 0, 2)": stats.triang(0, 0, 2),
    "triangular(0, 2, 2)": stats.triang(1, 0, 2),
    "erlang(3, 6)": stats.gamma(3, scale=2),
    "gamma(0.5, 1)": stats.gamma(0.5, scale=2),
    "lognormal(2, 1)": stats.lognorm(math.sqrt(VARIANCE), scale=2 * math.exp(-VARIANCE / 2)),
    "weibull(1.5, 2)": stats.weibull_min(1.5, scale=2),
    "pareto(6, 2)": stats.pareto(6, scale=2),
    "beta(2, 5)": stats.beta(2, 5),
    "2 + 8 * beta(0.5, 1)": stats.beta(0.5, 1, 2, 8),
    "normal(2.5, 1)": stats.truncnorm(-2.5, np.inf, 2.5, 1),
    "truncate(normal(0, 1), high=2)": stats.truncnorm(0, 2),
    "truncate(normal(0, 1), low=6)": stats.truncnorm(6, np.inf),
    "truncate(1 + normal(0, 1))": stats.truncnorm(-1, np.inf, 1, 1),
    "2 + 3 * exponential(mean=1)": stats.expon(2, 3),
    "5 - uniform(1, 3) / 2": stats.uniform(3.5, 1),
    "exponential(mean=1) + exponential(mean=1)": stats.gamma(2),
    "mixture([uniform(0, 1), uniform(1, 4)], [0.25, 0.75])": stats.uniform(0, 4),
}
WHOLE = {
    "binomial(12, 0.3)": stats.binom(12, 0.3),
    "binomial(1e6, 0.999)": stats.binom(10**6, 0.999),
    "poisson(0.2)": stats.poisson(0.2),
    "poisson(1e6)": stats.poisson(1e6),
    "geometric(4)": stats.geom(0.25),
    "geometric(1.01)": stats.geom(1 / 1.01),
}
MOMENTS = {
    "ceil(exponential(mean=4))": (
        stats.geom(-math.expm1(-0.25)).moment(1),
        stats.geom(-math.expm1(-0.25)).moment(2),
    ),
    "clamp(exponential(mean=1), high=1)": (1 - 1 / math.e, 2 - 4 / math.e),
    "clamp(normal(0, 1))": (1 / math.sqrt(2 * math.pi), 0.5),
    "sometimes(0.25, exponential(mean=2))": (0.5, 2),
    "hyperexponential([1, 3], [0.75, 0.25])": (1.5, 6),
    "discrete([1, 4], [0.8, 0.2])": (1.6, 4),
    "empirical([1, 2, 6])": (3, 41 / 3),
    "truncate(discrete([1, 2, 3], [0.2, 0.2, 0.6]), high=2)": (1.5, 2.5),
    "ceil(0.1 * discrete([30, 31], [0.5, 0.5]))": (3.5, 12.5),
}


def distribution(text, **context):
    return Reader(Scope(Context(**context)), ("key",)).time(text).distribution


def sample(text, size=50_000):
    return Station("Desk", service=text).sample_service(size, rng=1)


@pytest.mark.parametrize("text", CONTINUOUS)
def test_draws_and_moments_match_scipy(text):
    assert stats.kstest(sample(text), CONTINUOUS[text].cdf).pvalue > 0.001
    for order in (1, 2):
        assert distribution(text).moment(order) == pytest.approx(
            CONTINUOUS[text].moment(order), rel=1e-7
        )


@pytest.mark.parametrize("family", Continuous.__subclasses__(), ids=lambda family: family.__name__)
def test_each_family_has_the_range_and_tails_that_scipy_gives(family):
    known = CONTINUOUS | {
        "normal(2.5, 1)": stats.norm(2.5)
    }  # it is cut at 0 only where it is used as a time
    laws = [
        (own, law)
        for text, law in known.items()
        if type(own := Scope(Context()).evaluate(text, ())) is family
    ]
    assert laws, "add it to CONTINUOUS"
    chances = np.array([0.99, 0.5, 0.1, 1e-6])
    for own, law in laws:
        assert (own.low, own.high) == pytest.approx(law.support())
        assert own.beyond(chances) == pytest.approx(law.isf(chances))
        assert own.survival(law.isf(chances)) == pytest.approx(chances)
        # Far out, a tail that falls as a power shows that power, and any other seems to have a
        # large one.
        near, far = own.beyond(np.array([1e-50, 1e-100]))
        power = 1 / max(math.log(far / near) / math.log(1e50), 1e-9)
        assert min(own.tail_index, 20) == pytest.approx(min(power, 20))


@pytest.mark.parametrize("text", WHOLE)
def test_counts_match_scipy(text):
    own, law = distribution(text), WHOLE[text]
    assert (own.low, own.high) == law.support()
    assert [own.moment(1), own.moment(2)] == pytest.approx([law.mean(), law.moment(2)], rel=1e-9)
    values, chances = own.outline(np.empty(0))
    assert chances == pytest.approx(law.pmf(values), rel=1e-7, abs=1e-15)
    assert chances.sum() == pytest.approx(1, abs=1e-12)
    found = np.searchsorted(np.sort(sample(text)), values, side="right") / 50_000
    assert found == pytest.approx(law.cdf(values), abs=0.008)


@pytest.mark.parametrize(
    ("text", "value"),
    [("binomial(5, 1)", 5), ("binomial(5, 0)", 0), ("poisson(0)", 0), ("geometric(1)", 1)],
)
def test_a_certain_count_is_a_constant(text, value):
    assert (distribution(text).low, distribution(text).high) == (value, value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("binomial(2.5, 0.5)", "whole number"),
        ("binomial(2, 1.5)", "between 0 and 1"),
        ("poisson(1e12)", "from 0 to 1,000,000"),
        ("geometric(0.25)", "from 1 to"),
        ("beta(0, 1)", "above 0"),
    ],
)
def test_a_count_or_a_share_needs_proper_arguments(text, words):
    with pytest.raises(InputError, match=words):
        distribution(text)


@pytest.mark.parametrize("text", MOMENTS)
def test_draws_and_moments_match_those_worked_by_hand(text):
    mean, square = MOMENTS[text]
    assert [distribution(text).moment(order) for order in (1, 2)] == pytest.approx(
        [mean, square], rel=1e-7
    )
    assert sample(text).mean() == pytest.approx(
        mean, abs=4 * math.sqrt((square - mean**2) / 50_000)
    )


def test_infinite_moments_stay_infinite_unless_bounded():
    assert distribution("truncate(pareto(1.5, 1), low=2)").moment(2) == math.inf
    assert distribution("clamp(pareto(1, 1), high=10)").moment(1) == pytest.approx(1 + math.log(10))


def test_a_sequence_keeps_its_order_inside_other_functions_and_then_runs_out():
    assert sample("2 * truncate(sequence([1, 9, 2, 3]), high=5)", 3).tolist() == [2, 4, 6]
    with pytest.raises(InputError, match="ran out"):
        sample("sequence([1, 2])", 3)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("90 * second", 1.5),
        ("1 / (30 / hour)", 2),
        ("week / day", 7),
        ("max(1, sqrt(9), -2) - -1", 4),
        ("lambda / 2", 2),
    ],
)
def test_arithmetic_units_and_keywords_as_names(text, value):
    assert distribution(
        text, time_unit="min", parameters={"lambda": parse("4")}
    ).value == pytest.approx(value)


@pytest.mark.parametrize(
    "text", ["a - (b - c)", "a / (b * c)", "(a + b) * -2", 'f([1, 2.5], [a], file="x y.csv")']
)
def test_an_expression_prints_as_it_parses(text):
    assert parse(str(parse(text))) == parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expnential(mean=1)", "Did you mean 'exponential'"),
        ("exponential(mean=1, rate=1)", "say which"),
        ("lognormal(mean=1)", "sd is missing"),
        ("lognormal(mean=1, sigma=1)", "no argument 'sigma'"),
        ("erlang(2.5, 1)", "whole number"),
        ("uniform(-1, 1)", "negative"),
        ("exponential(mean=1) - 1", "clamp"),
        ("10 + normal(0, 1)", "truncate"),
        ("discrete([1, 2], [0.5, 0.6])", r"sum to 1\.1"),
        ("discrete([1, 2], [1])", "one for each"),
        ("exponential(mean=exponential(mean=1))", "once"),
        ("exponential(mean=1) * exponential(mean=1)", "can't join"),
        ("min(exponential(mean=1), 2)", "clamp"),
        ("truncate(uniform(0, 1), low=2)", "no values"),
        ("timetable([1, 2], every=5)", "timetable"),
        ("[1, 2]", "sequence"),
        ("1 / 0", "divides by zero"),
        ("inf", "infinite"),
        ("inf - inf", "NaN"),
        ("1e300", "at most"),
        ("1,5", "point"),
        ("5 min", "time_unit"),
        ("5 * minute", "time_unit"),
        ("2 @ 3", "runs no code"),
        ("().__class__", "runs no code"),
        ("(" * 500 + "1" + ")" * 500, "can't be read|nested"),
        ("1" + "+1" * 5000, "nested"),
    ],
    ids=lambda value: value[:40],
)
def test_a_wrong_expression_gets_its_cure(text, message):
    with pytest.raises(InputError, match=message):
        distribution(text)
