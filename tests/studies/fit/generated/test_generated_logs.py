"""Logs that generated models wrote, roughened as real ones are, give those models back.

SOJOURN_MODELS=600 tries 200 of them.
"""

import os

import pytest
from scipy import stats
from studies.fit.generated.trial import Trial

LOGS = int(os.environ.get("SOJOURN_MODELS", "40")) // 3
HARD = 64, 114  # a clock that hides the waits, and long spells among busy days
MOST_FALSE_ALARMS = 0.05  # as the verdict promises


def at_most(chance):
    """The count that so many logs would seldom pass, if each failed with this chance."""
    return stats.binom.ppf(0.9, LOGS, chance)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    return {seed: Trial(seed, folder).run() for seed in {*range(LOGS), *HARD}}


@pytest.fixture
def legible(findings):
    return {seed: own for seed, own in findings.items() if not own.are_waits_hidden}


def test_the_waits_and_the_losses_match(legible):
    assert {seed: own for seed, own in legible.items() if own.misses} == {}


def test_a_model_that_misses_is_never_called_fit(findings):
    missed = {seed: own for seed, own in findings.items() if own.misses}
    assert {seed: own for seed, own in missed.items() if own.verdict == "fit"} == {}


def test_a_model_that_matches_is_seldom_failed(findings):
    failed = {
        seed: own for seed, own in findings.items() if not own.misses and own.verdict == "unfit"
    }
    assert len(failed) <= at_most(MOST_FALSE_ALARMS), failed


def test_a_what_if_moves_as_the_true_models_does(legible):
    assert {seed: own for seed, own in legible.items() if own.wrong_moves} == {}
