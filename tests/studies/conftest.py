import functools

import pytest

from sojourn.runner.experiment import Experiment


@pytest.fixture
def simulated(monkeypatch):
    """A function that counts the replications run in this process since it was last called."""
    sizes, run_batch = [], Experiment.run_batch

    @functools.wraps(run_batch)  # workers look the method up by its name
    def counted(experiment, indices, poll):
        batch = run_batch(experiment, indices, poll)
        sizes.append(batch.size)
        return batch

    def since():
        total = sum(sizes)
        sizes.clear()
        return total

    monkeypatch.setattr(Experiment, "run_batch", counted)
    return since
