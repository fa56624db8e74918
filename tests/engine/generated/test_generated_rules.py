"""Generated models with rules of every kind keep every invariant, and equal their Python twins.

SOJOURN_MODELS=1000 tries more of them.
"""

import copy
import os
import random
from collections import Counter

import pytest
from engine.generated.as_python import with_functions
from engine.generated.audit import Audit, assert_same
from engine.generated.builder import Builder, TiedBuilder, as_text
from engine.generated.neutral_rules import NEUTRAL, make_comparable
from engine.generated.rule_builder import KINDS, RuleBuilder
from engine.generated.twin import outcome

import sojourn
from sojourn.formats.model_file import from_text

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))


def builder_for(seed):
    return (TiedBuilder if seed % 3 == 0 else Builder)(random.Random(seed).randrange)


def ruled(seed, kinds=KINDS):
    builder = builder_for(seed)
    return RuleBuilder(builder, builder.model(), kinds).build()


def can_end(data):
    """Whether the model is accepted, and needs no run to steady state."""
    try:
        return not sojourn.Simulation(from_text(as_text(data))).plan.is_steady_state
    except sojourn.SojournError:
        return False


def assert_same_outcome(actual, expected, way):
    if isinstance(expected, str):
        assert isinstance(actual, str), (way, expected)
    else:
        assert_same(actual, expected, way)


def leaves_jobs(model):
    (simulation := sojourn.Simulation(model)).run()
    return any(node.jobs for node in simulation.network.values())


def check_functions(data):
    expected = outcome(model := from_text(as_text(data)))
    actual = outcome(with_functions(data))
    if isinstance(actual, str) and isinstance(expected, dict) and leaves_jobs(model):
        return  # nothing can tell that a function will never let those jobs go
    assert_same_outcome(actual, expected, "functions")


def check_neutral(data, change):
    make_comparable(data, change)
    expected = outcome(from_text(as_text(data)))
    changed = copy.deepcopy(data) | {"variables": {"one": 1, "count": 0}}
    change(changed)
    assert_same_outcome(outcome(from_text(as_text(changed))), expected, "neutral rules")


def test_every_invariant_holds_under_rules(twin):
    verdicts, happenings = Counter(), Counter()
    for seed in range(MODELS):
        (audit := Audit(ruled(seed))).check(twin)
        verdicts[audit.verdict] += 1
        happenings += audit.kinds
    assert verdicts["answered"] >= 0.7 * MODELS
    assert happenings["finish"] >= 10 * MODELS
    assert happenings["set"] >= MODELS


@pytest.mark.usefixtures("short_fuses")
def test_rules_give_the_same_figures_as_python_functions():
    models = [data for data in map(ruled, range(MODELS)) if can_end(data)]
    assert len(models) >= 0.75 * MODELS
    for data in models:
        check_functions(data)


@pytest.mark.usefixtures("short_fuses")
@pytest.mark.parametrize("change", NEUTRAL, ids=lambda change: change.__name__)
def test_a_neutral_rule_changes_no_figure(change):
    first = NEUTRAL.index(change) * MODELS
    plain = (builder_for(seed).model() for seed in range(first, first + MODELS // 4))
    models = list(filter(can_end, plain))
    assert models
    for data in models:
        check_neutral(data, change)
