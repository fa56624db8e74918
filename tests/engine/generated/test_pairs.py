"""Each operation works with each other feature, or is refused as the reference says.

Several pairs share a model, to be quick. From SOJOURN_MODELS=1000, each also has one to itself.
"""

import os
from collections import Counter
from itertools import combinations

import pytest
from engine.generated import pairs, refusals
from engine.generated.audit import Audit
from engine.generated.operation_builder import OPERATIONS

pytestmark = pytest.mark.usefixtures("short_fuses")

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))
TRIES = 5


def answered(features, first_seed):
    """The audit of the first model that gets an answer. Where its jobs go may rule one out."""
    for seed in range(first_seed, first_seed + TRIES):
        audit = Audit(pairs.model_with(features, seed))
        if audit.verdict == "answered":
            return audit
        if audit.verdict == "refused":
            assert refusals.is_accounted_for(audit.reason), (features, audit.reason)
    return None


def test_every_pair_that_the_reference_allows_runs_and_keeps_every_rule():
    met, acted = set(), Counter()
    for number, group in enumerate(pairs.covering()):
        if audit := answered(group, number):
            met.update(combinations(group, 2))
            acted.update(own for own in group if audit.acts[own.removesuffix("_before")])
    assert [operation for operation in OPERATIONS if acted[operation] < 2] == []
    for number, pair in enumerate(pairs.working_pairs()):
        if pair not in met or MODELS >= 1000:
            assert answered(pair, number), f"{pair} never gets an answer"


def test_every_other_pair_is_refused_with_its_reason():
    refused = [pair for pair in pairs.every_pair() if refusals.refusals_for(pair)]
    assert len(refused) + len(pairs.working_pairs()) > 1500
    for pair in refused:
        audit = Audit(pairs.model_with(pair, 0))
        assert audit.verdict == "refused", pair
        assert refusals.is_accounted_for(audit.reason, refusals.refusals_for(pair)), audit.reason


def test_the_reference_lists_each_refusal():
    text = refusals.rows_of_the_reference()
    assert [each.row for each in refusals.REFUSALS if each.row not in text] == []
