"""Generated models with skills, set-ups, timeouts and the other operations keep every rule.

SOJOURN_MODELS=1000 tries more of them.
"""

import os
import random
from collections import Counter
from itertools import count, islice

import pytest
from engine.generated import neutral_operations as neutral
from engine.generated.audit import Audit
from engine.generated.builder import Builder, LooseBuilder, TiedBuilder
from engine.generated.comparisons import can_end, check_functions, check_neutral, has_no_answer
from engine.generated.neutral_rules import make_comparable, put_off_starts
from engine.generated.operation_builder import with_operations

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))


def test_every_rule_holds_among_operations(twin):
    verdicts, happenings = Counter(), Counter()
    for seed in range(MODELS):
        audit = Audit(with_operations(seed))
        if seed % 5 == 0:
            audit.check(twin)
        verdicts[audit.verdict] += 1
        happenings += audit.kinds
    assert verdicts["answered"] >= 0.65 * MODELS
    assert happenings["finish"] >= 8 * MODELS


def test_a_server_that_starts_a_job_as_it_is_hired_has_its_stops():
    stop = {"every": "<3>", "repair": "<1>"}
    station = {"service": "<4>", "servers": "staff", "breakdown": [stop]}
    audit = Audit(
        {
            "format": 1,
            "variables": {"staff": 0},
            "controls": [{"every": "<2>", "assign": {"staff": 1}}],
            "sources": {"S": {"times": ["<1>"], "to": "A"}},
            "stations": {"A": station},
            "run": {"until": "<10>"},
        }
    )
    assert audit.verdict == "answered"
    assert audit.acts["maintenance"] == 3


@pytest.mark.usefixtures("short_fuses")
def test_their_rules_give_the_same_figures_as_python_functions():
    models = list(filter(can_end, map(with_operations, range(1, MODELS // 2, 2))))
    assert len(models) >= MODELS / 8
    for data in models:
        check_functions(data)


def plain_models(change):
    """Those on which the change has something to act, less what would rightly differ."""
    for seed in count(1_000_000 * list(neutral.NEUTRAL).index(change)):
        data = (Builder, TiedBuilder, LooseBuilder)[seed % 3](random.Random(seed).randrange).model()
        if neutral.NEUTRAL[change] not in str(data):
            continue
        make_comparable(data, change)
        if change in (neutral.ample_slots, neutral.equal_ranks):
            put_off_starts(data)
        # A time that is too long to matter still ends a run that has nothing else left to do.
        data["run"].setdefault("stop", {}).setdefault("time", "<40>")
        if change is neutral.single_parts and ("'all'" in str(data) or "'at'" in str(data)):
            continue
        # A job that will time out is not deadlocked.
        if can_end(data) and not (change is neutral.distant_timeouts and has_no_answer(data)):
            yield data


@pytest.mark.usefixtures("short_fuses")
@pytest.mark.parametrize("change", neutral.NEUTRAL, ids=lambda change: change.__name__)
def test_a_neutral_setting_changes_no_figure(change):
    for data in islice(plain_models(change), MODELS // 10):
        check_neutral(data, change)
