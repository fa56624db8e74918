"""The one grammar of expressions, in a model file's dialect and in one with references."""

import pickle

import pytest

from sojourn import InputError
from sojourn.model.expressions.scope import Context, Scope
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tokens import Dialect, ExpressionSyntaxError
from sojourn.model.expressions.tree import Name, Number, Operation, Reference, Text
from sojourn.model.expressions.values import UndefinedValueError

WIDE = Dialect(
    "It holds anything.",
    has_addresses=True,
    subjects=("Desk", "Desk[vip]", "Desk/Ann", "api", "api.gateway", "2nd line", "X-ray <1>"),
    paths=("Desk.servers", "Night nurses"),
)


def value(text, **parameters):
    trees = {name: parse(written) for name, written in parameters.items()}
    return Scope(Context(trees, "min")).evaluate(text, ())


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("2 + 3 * 4", 14),
        ("(2 + 3) * 4", 20),
        ("8 - 3 - 2", 3),
        ("24 / 4 / 2", 3),
        ("2 * -3 + 10", 4),
        ("-(1 + 2)", -3),
        ("1_000 + .5 + 1e1", 1010.5),
        ("max(1, 2,)", 2),
        ("120 per hour", 2),
        ("5  # a guess", 5),
    ],
)
def test_arithmetic(text, number):
    assert value(text) == number


def test_a_comment_ends_with_its_line():
    assert value("5  # talk\n+ 2  # notes") == 7


@pytest.mark.parametrize("name", ["lambda", "in", "per", "not", "μ", "सेवा"])
def test_a_parameter_may_have_any_name(name):
    assert value(f"{name} per {name} + {name}", **{name: "3"}) == 4


@pytest.mark.parametrize("text", [r'"C:\data.csv"', r"r'C:\data.csv'", r'"C:\\" "data.csv"'])
def test_a_windows_path_may_be_quoted_in_any_usual_way(text):
    assert parse(text) == Text(r"C:\data.csv")


@pytest.mark.parametrize(
    ("subject", "member"),
    [
        ("Desk", "wait"),
        ("Desk[vip]", "wait_p99.5"),
        ("Desk/Ann", "utilization"),
        ("api.gateway", "wait"),
        ("2nd line", "queue"),
        ("X-ray <1>", "wait_p95"),
        ("Front desk#2[vip]", "wait"),  # unknown, but of the right shape
        ("Desk.servers", None),
        ("Night nurses", None),
    ],
)
def test_a_reference_is_read_whole(subject, member):
    reference = Reference(subject, member)
    tree = parse(f"x per {reference}<=2*{reference}", WIDE)
    left, right = Operation("/", Name("x"), reference), Operation("*", Number(2), reference)
    assert tree == Operation("<=", left, right)
    assert parse(str(tree), WIDE) == tree == pickle.loads(pickle.dumps(tree))


@pytest.mark.parametrize(("typed", "sign"), [("≥", ">="), ("=>", ">="), ("=<", "<="), ("<", "<")])
def test_a_comparison_binds_last(typed, sign):
    assert parse(f"a{typed}b + 1", WIDE) == Operation(sign, Name("a"), parse("b + 1"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Desk.wait.real", "a model runs no code"),
        ("job.__class__", "a model runs no code"),
        ("os.system('ls')", "a model runs no code"),
        ("a[0]", "a model runs no code"),
        ("a = 1", "To compare, write =="),
        ("job.size = 1", "To compare, write =="),
        ("2 ^ 3", r"write \*\*"),
        ("7 // 2", "write floor"),
        ("a && b", "Write and"),
        ("a > 1 ? 2 : 3", "a if condition else b"),
        ("1 if a", "needs an else"),
        ("1 < 2 in [1]", "can't be read"),
        ("Front desk.jobs > 3", r'node\("Front desk"\)'),
        ("uniform(low=1, 2)", "can't be read"),
        ("007 + 1", "can't be read"),
        ("2 +", "can't be read"),
        ("uniform(1", "brackets don't match"),
        ("(1, 2)", "stray comma"),
        ("3 months", "The units are"),
    ],
)
def test_what_a_model_file_does_not_allow_is_a_syntax_error(text, words):
    with pytest.raises(ExpressionSyntaxError, match=words):
        parse(text)


def test_arithmetic_with_no_answer_is_told_from_a_mistake():
    for text in ("1 / (2 - 2)", "sqrt(-1)"):
        with pytest.raises(UndefinedValueError):
            value(text)
    with pytest.raises(InputError) as mistake:
        value("sqrt([1])")
    assert not isinstance(mistake.value, UndefinedValueError)
