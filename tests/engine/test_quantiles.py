"""The transforms of base variates, against SciPy's distributions."""

import math
from importlib import import_module

import pytest
from scipy import stats

quantiles = import_module("sojourn.engine.kernel.core.quantiles")

CHANCES = [1e-9, 0.013, 0.31, 0.52, 0.9, 1 - 1e-7]
CASES = [
    ("normal_between", (-2.5, math.inf), stats.truncnorm(-2.5, math.inf)),
    ("normal_between", (-math.inf, math.inf), stats.norm()),
    ("normal_between", (50.0, 51.0), stats.truncnorm(50, 51)),
    ("normal_between", (-51.0, -50.0), stats.truncnorm(-51, -50)),
    ("gamma_quantile", (0.3,), stats.gamma(0.3)),
    ("gamma_quantile", (40.0,), stats.gamma(40)),
    ("beta_quantile", (2.0, 0.5), stats.beta(2, 0.5)),
    ("binomial_quantile", (1.0, 0.5), stats.binom(1, 0.5)),
    ("binomial_quantile", (12.0, 0.95), stats.binom(12, 0.95)),
    ("binomial_quantile", (1e6, 0.3), stats.binom(10**6, 0.3)),
    ("poisson_quantile", (0.01,), stats.poisson(0.01)),
    ("poisson_quantile", (7.5,), stats.poisson(7.5)),
    ("poisson_quantile", (1e5,), stats.poisson(1e5)),
]


@pytest.mark.parametrize(("name", "arguments", "law"), CASES)
def test_a_quantile_is_scipys(name, arguments, law):
    found = [getattr(quantiles, name)(chance, *arguments) for chance in CHANCES]
    assert found == pytest.approx(law.ppf(CHANCES), rel=1e-7, abs=1e-12)


@pytest.mark.parametrize(("name", "arguments", "law"), CASES)
def test_the_least_and_the_greatest_chance_give_finite_values(name, arguments, law):
    first, last = (getattr(quantiles, name)(chance, *arguments) for chance in (0.0, 1 - 2**-53))
    assert law.support()[0] <= first <= last <= law.support()[1]
    assert math.isfinite(last - first)


@pytest.mark.parametrize("chance", [0.0, 0.5, 1 - 2**-53])
def test_a_certain_value_is_given_at_any_chance(chance):
    assert quantiles.poisson_quantile(chance, 0.0) == 0
    assert quantiles.binomial_quantile(chance, 0.0, 0.4) == 0
    assert quantiles.binomial_quantile(chance, 5.0, 0.0) == 0
    assert quantiles.binomial_quantile(chance, 5.0, 1.0) == 5
    assert quantiles.normal_between(chance, 2.0, 2.0) == 2
