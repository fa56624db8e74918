"""In generated models, every control variate has a mean of 0, and measuring it changes nothing.

SOJOURN_MODELS=1000 tries more of them.
"""

import os

import numpy as np
import pytest
from engine.generated.audit import showing
from engine.generated.builder import as_text
from engine.generated.comparisons import can_end
from engine.generated.operation_builder import with_operations
from engine.generated.test_generated_rules import builder_for, ruled

import sojourn
from sojourn.formats.model_file import from_text
from sojourn.runner.experiment import Experiment
from sojourn.studies.run.search import prepare

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))
REPLICATIONS = 400


def plain(seed):
    return builder_for(seed).model()


def scores(data, seed):
    """Each sum's mean, in standard errors. None if the model has no noise, or no answer."""
    plan = prepare(from_text(as_text(data)), variance_reduction=True)
    unmeasured = Experiment.of(plan, seed)
    if (measured := unmeasured.with_control_variates()).noise is None:
        return None
    try:
        batch = measured.run_batch(range(REPLICATIONS), lambda: None)
    except sojourn.SojournError:
        return None
    assert np.array_equal(unmeasured.run_batch(range(5), lambda: None).amounts, batch.amounts[:5])
    noise = batch.noise.whole[:, 0, 2 * batch.amounts.shape[1] :]
    noise = noise[:, np.count_nonzero(np.abs(noise) > 1e-6, axis=0) >= REPLICATIONS / 4]
    return noise.sum(0) / np.sqrt((noise * noise).sum(0))


@pytest.mark.usefixtures("short_fuses")
@pytest.mark.parametrize("make", [plain, ruled, with_operations], ids=lambda own: own.__name__)
def test_noise_has_a_mean_of_zero(make):
    found = []
    for seed in range(MODELS // 2):
        if can_end(data := make(seed)):
            with showing(data):
                if (own := scores(data, seed)) is not None:
                    assert np.abs(own).max(initial=0) < 5
                    found += own.tolist()
    assert len(found) >= 2 * MODELS
    assert 0.6 < np.mean(np.square(found)) < 1.5
