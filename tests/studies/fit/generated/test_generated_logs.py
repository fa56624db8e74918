"""Logs that generated models wrote, roughened as real ones are, give those models back.

SOJOURN_MODELS=600 tries 200 of them.
"""

import os

import pytest
from scipy import stats
from studies.fit.generated.trial import Trial

LOGS = int(os.environ.get("SOJOURN_MODELS", "40")) // 3
# Some logs hardly show a thing that matters, such as bursts that hold only a few dozen jobs.
MOST_MISSED = 0.03
MOST_FALSE_ALARMS = 0.05  # as the verdict promises


def at_most(chance):
    """The count that so many logs would seldom pass, if each failed with this chance."""
    return stats.binom.ppf(0.9, LOGS, chance)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    return {seed: Trial(seed, folder).run() for seed in range(LOGS)}


def test_the_waits_and_the_losses_match(findings):
    missed = {seed: own for seed, own in findings.items() if own.misses}
    assert len(missed) <= at_most(MOST_MISSED), missed


def test_a_model_that_is_far_off_is_never_called_fit(findings):
    far_off = {seed: own for seed, own in findings.items() if own.is_far_off}
    assert {seed: own for seed, own in far_off.items() if own.verdict == "fit"} == {}


def test_a_model_that_matches_is_seldom_failed(findings):
    failed = {
        seed: own for seed, own in findings.items() if not own.misses and own.verdict == "unfit"
    }
    assert len(failed) <= at_most(MOST_FALSE_ALARMS), failed


def test_a_what_if_moves_as_the_true_models_does(findings):
    wrong = {seed: own for seed, own in findings.items() if own.wrong_moves and not own.misses}
    assert len(wrong) <= at_most(MOST_MISSED), wrong
