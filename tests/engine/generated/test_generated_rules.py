"""Generated models with rules of every kind keep every invariant, and equal their Python twins.

SOJOURN_MODELS=1000 tries more of them.
"""

import os
import random
from collections import Counter

import pytest
from engine.generated.audit import Audit
from engine.generated.builder import Builder, TiedBuilder
from engine.generated.comparisons import can_end, check_functions, check_neutral
from engine.generated.neutral_rules import NEUTRAL, make_comparable
from engine.generated.rule_builder import KINDS, RuleBuilder

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))


def builder_for(seed):
    return (TiedBuilder if seed % 3 == 0 else Builder)(random.Random(seed).randrange)


def ruled(seed, kinds=KINDS):
    builder = builder_for(seed)
    return RuleBuilder(builder, builder.model(), kinds).build()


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
        make_comparable(data, change)
        check_neutral(data, change)
