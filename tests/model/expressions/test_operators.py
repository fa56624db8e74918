"""Logic, powers, remainders and the functions of numbers, where all is known before the run."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model.expressions.live_terms import Stopped, sample, scope, term

import sojourn
from sojourn import InputError
from sojourn.model.distributions.families import Uniform
from sojourn.model.distributions.once import BatchState
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.syntax import parse


def value(text, measure=None, **parameters):
    return scope(**parameters).evaluate(text, ("key",), measure)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("2 ** 3 ** 2", 512),
        ("-2 ** 2", -4),
        ("(-2) ** 2", 4),
        ("2 ** -1 * 4", 2),
        ("7 % 4", 3),
        ("7%4", 3),
        ("7 % (2 + 2)", 3),
        ("-7 % 4", 1),
        ("0.3 % 0.1", 0),
        ("50% * 8", 4),
        ("50% - 1", -0.5),
        ("50 %", 0.5),
        ("50% if 10% < 20% and 5% in [5%] else 25%", 0.5),
        ("25 h % day", 60),
        ("1 < 2 < 3", 1),
        ("3 > 2 > 2", 0),
        ("(3 > 2) + (2 >= 2) + (1 != 1) + (1 ≠ 2)", 3),
        ("0.1 + 0.2 == 0.3", 1),
        ("0.1 + 0.2 > 0.3", 0),
        ("inf == 1e18 or inf != inf", 0),
        ("2 and 3", 1),
        ("0 or 3", 1),
        ("not 1 > 2 and not(0)", 1),
        ("1 or 0 and 0", 1),
        ("1 if 0 else 2 if 0 else 3", 3),
        ("2 in [1, 2]", 1),
        ("2 not in (1, 3)", 1),
        ("true + False", 1),
        ("'a' == 'a' and 'a' not in ['b']", 1),
        ("abs(-2) + floor(2.7) + ceil(2.2)", 7),
        ("floor(0.3 / 0.1)", 3),
        ("floor(1e17)", 1e17),
        ("log(exp(2))", 2),
        ("09:00 < 10:00", 1),
    ],
)
def test_a_constant_has_its_value(text, number):
    assert value(text) == number
    assert value(str(parse(text))) == number


def _larger(inner):
    operators = st.sampled_from(["+", "-", "*", "%", "<", "<=", "==", "!=", ">"])
    conditions = st.builds("{} {} {}".format, inner, st.sampled_from(["<", "=="]), inner)
    return st.one_of(
        st.builds("{} {} {}".format, inner, operators, inner),
        st.builds("({})".format, inner),
        st.builds("-({}) ** 2".format, inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("(not {} or {} and {})".format, conditions, conditions, conditions),
        st.builds("max(abs({}), {})".format, inner, inner),
    )


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.recursive(st.sampled_from(["x", "y", "(2)", "(0)"]), _larger, max_leaves=8))
def test_constants_and_terms_both_mean_what_python_means(text):
    try:
        expected = eval(text, {"x": 3, "y": -2})
    except ZeroDivisionError:
        return
    assert value(text, x="3", y="-2") == value(str(parse(text)), x="3", y="-2") == expected
    try:
        found = sample(term(text, x="job.a", y="job.b"), {"job.a": 3, "job.b": -2})
    except (InputError, Stopped) as error:
        assert "zero" in str(error) or "NaN" in str(error)  # in a branch that Python passed by
    else:
        assert found == [expected]


def test_a_branch_that_is_not_taken_need_have_no_value():
    assert value("1 / x if x else 7", x="0") == 7
    assert value("x > 0 and 1 / x > 2", x="0") == 0
    assert value("exponential(mean=x) if x else 12 / h", x="0") == 0.2
    assert value("uniform(1, 2) if x == 0 else 5", x="0") == Uniform(1, 2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 if 1 else rat", "Did you mean 'rate'"),
        ("1 or rat", "Did you mean 'rate'"),
        ("1 if 1 else unifrom(1, 2)", "Did you mean 'uniform'"),
        ("9 ** 9 ** 9", "at most 1e\\+18"),
        ("exp(1000)", "at most 1e\\+18"),
        ("10 ** 19", "at most 1e\\+18"),
        ("(-8) ** 0.5", "has no value"),
        ("0 ** -1", "has no value"),
        ("5 % 0", "divides by zero"),
        ("log(0)", "above 0"),
        ("log(8, 2)", "one plain number"),
        ("exp(4 min)", "The distribution is exponential"),
        ("exp(mean=4)", "The distribution is exponential"),
        ("EXPO(4)", "The distribution is exponential"),
        ("round(2.5)", r"floor\(x \+ 0.5\)"),
        ("least(1, 2)", "use min"),
        ("abs(normal(0, 1))", "only numbers"),
        ("uniform(0, 1) < 0.5", "only numbers"),
        ("uniform(0, 1) ** 2", "only numbers"),
        ("1 in 2", "give a list"),
        ("1 == 'a'", "in quotes can't be compared"),
        ("Desk.jobs", "known before the run"),
        ("now", "known before the run"),
        ("pods", "the variable 'pods' can't be used here"),
        ("work", "the parameter 'work', which is worked out during the run"),
    ],
)
def test_a_wrong_constant_gets_its_cure(text, words):
    with pytest.raises(InputError, match=words) as error:
        value(text, rate="2", work="job.size")
    assert error.value.path == ("key",)


@pytest.mark.parametrize("text", ["5 if 0 else 12/h", "abs(12/h)", "(1 < 2) * 12/h"])
def test_units_are_checked_through_logic(text):
    with pytest.raises(InputError, match="is a rate"):
        value(text, Measure.LENGTH)


@pytest.mark.parametrize(
    "name",
    ["now", "job", "here", "beta", "exp", "log", "abs", "least", "node", "if", "and", "true"],
)
def test_a_parameter_that_has_one_of_the_languages_names_wins(name):
    text = f"{name} * 2 + abs({name}) - {name}"
    assert value(text, **{name: "3"}) == term(text, **{name: "3"}).value == 6


def test_once_keeps_a_batch_of_replications_together():
    batch = BatchState(lambda distribution: np.array([1.0, 2.0, 3.0]))
    text = "x ** 2 + x % 2 + floor(x / 2) + 10 * (x > 1) + exp(0 * x)"
    found = scope(dice=lambda name: batch, x="once(uniform(1, 3))").evaluate(text, ("key",))
    assert found.values.tolist() == [3, 16, 22]


def test_python_has_the_same_arithmetic():
    drawn = sojourn.once(sojourn.discrete([3], [1]))
    assert value(abs(2**drawn % 5 - drawn**2)) == 6
    assert value("exp(1)") == math.e
