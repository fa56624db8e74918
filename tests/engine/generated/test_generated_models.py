"""Models built from all features at once keep every rule.

SOJOURN_MODELS=5000 tries more of them.
"""

import os
import random
from collections import Counter

import pytest
from engine.generated.audit import Audit
from engine.generated.builder import Builder, TiedBuilder, as_text, models
from engine.generated.replay.instants import CHECKS
from engine.generated.twin import outcome
from hypothesis import HealthCheck, Phase, given, settings

from sojourn.formats.model_file import from_text

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))
HAPPENINGS = [
    "abandon",
    "away",
    "balk",
    "block",
    "breakdown",
    "drop",
    "fork",
    "join",
    "lost",
    "off_duty",
    "preempted",
    "shift",
    "turn",
]


def seeded(seed, builder=Builder):
    return builder(random.Random(seed).randrange).model()


@settings(
    max_examples=MODELS,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate, Phase.shrink],
)
@given(data=models())
def test_every_rule_holds(twin, data):
    Audit(data).check(twin)


def test_every_rule_holds_on_models_that_are_busy_and_varied(twin):
    """Hypothesis favours small models and near copies, so these are built at random."""
    verdicts, happenings = Counter(), Counter()
    for seed in range(MODELS):
        audit = Audit(seeded(seed))
        audit.check(twin)
        verdicts[audit.verdict] += 1
        happenings += audit.kinds
    assert verdicts["answered"] >= 0.75 * MODELS
    assert happenings["finish"] >= 12 * MODELS
    assert [kind for kind in HAPPENINGS if not happenings[kind]] == []


def test_every_rule_holds_on_models_that_are_rich_in_ties(twin):
    verdicts, checks = Counter(), Counter()
    for seed in range(MODELS):
        audit = Audit(seeded(seed, TiedBuilder))
        audit.check(twin)
        verdicts[audit.verdict] += 1
        checks += audit.acts
    assert verdicts["answered"] >= 0.7 * MODELS
    assert [kind for kind in CHECKS if checks[kind] < MODELS / 10] == []


def test_every_rule_holds_where_blocked_jobs_give_up_their_places(twin):
    blocks = 0
    for seed in range(MODELS):
        data = seeded(seed, TiedBuilder if seed % 2 else Builder)
        for station in data["stations"].values():
            if "capacity" in station and "batch" not in station and station["discipline"] != "ps":
                station["when_blocked"] = "free_place"
        (audit := Audit(data)).check(twin)
        blocks += audit.kinds["block"]
    assert blocks >= MODELS


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_one_worker_equals_two(seed):
    model = from_text(as_text(seeded(seed)))
    alone = outcome(model, replications=6)
    assert isinstance(alone, dict)
    assert outcome(model, replications=6, jobs=2) == alone
