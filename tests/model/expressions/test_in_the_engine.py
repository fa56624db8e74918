"""The engine gives each operator the meaning that constants have, and each draw its law."""

import itertools

import numpy as np
import pytest
from model.expressions.live_terms import scope
from model.expressions.test_live_draws import CONTINUOUS, PARAMETERS, WHOLE
from scipy import stats

import sojourn
from sojourn.model.expressions.values import UndefinedValueError

NUMBERS = [0.0, 1.0, -1.0, 0.1, 0.3, 0.1 + 0.2, 2.5, -7.0, 3 - 4e-16, 3 + 4e-16, 1e9, 1e17]
OF_TWO = [
    f"{{0}} {sign} {{1}}"
    for sign in ["+", "-", "*", "/", "%", "**", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
]
OF_TWO += ["min({0}, {1})", "max({0}, {1})", "{1} if {0} else 7", "{0} in [{1}, 2.5]"]
OF_ONE = [f"{name}({{0}})" for name in ("not", "abs", "floor", "ceil", "exp", "log", "sqrt")]


SEEN = []  # not in a closure, of which each replication would get its own copy


def note(job, network):
    SEEN.append(job.attributes["found"])
    return "exit"


def in_the_engine(text, count, **attributes):
    """The value for each of `count` jobs that have these attributes."""
    SEEN.clear()
    network = sojourn.Network(parameters=PARAMETERS)
    attributes |= {"found": text}
    network.add(sojourn.Source("In", interarrival=1, limit=count, attributes=attributes, to="A"))
    network.add(sojourn.Station("A", service=0.5, to=["exit", "A"], choose=note))
    sojourn.run(network, seed=1, jobs=1, replications=1)
    return np.array(SEEN)


@pytest.mark.parametrize("form", OF_TWO + OF_ONE)
def test_an_operator_gives_what_it_gives_for_constants(form):
    known, undefined = [], []
    for pair in itertools.product(NUMBERS, NUMBERS if form in OF_TWO else [0.0]):
        try:
            known.append((*pair, scope().evaluate(form.format(*map("({!r})".format, pair)), ())))
        except UndefinedValueError:
            undefined.append(pair)
        except sojourn.InputError:
            continue  # too large for a constant
    text, (a, b, expected) = form.format("job.a", "job.b"), zip(*known, strict=True)
    found = in_the_engine(text, len(a), a=sojourn.sequence(a), b=sojourn.sequence(b))
    assert found == pytest.approx(expected, rel=1e-15, abs=0)
    for first, second in undefined[:4]:
        with pytest.raises(sojourn.InputError, match=r"attributes\.found"):
            in_the_engine(text, 1, a=first, b=second)


@pytest.mark.parametrize("text", CONTINUOUS | WHOLE)
def test_a_draw_has_scipys_law(text):
    values = in_the_engine(text, 5_000, a=2, b=3, c=0.25)
    if text in CONTINUOUS:
        assert stats.kstest(values, CONTINUOUS[text]).pvalue > 0.001
    else:
        found = (values[:, None] <= np.arange(30)).mean(axis=0)
        assert found == pytest.approx(WHOLE[text].cdf(np.arange(30)), abs=0.025)
