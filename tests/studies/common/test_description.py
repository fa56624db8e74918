"""The means that `check` gives beside a model's distributions."""

import pytest

from sojourn.model.planning.validation import validate
from sojourn.studies.common.description import mean_notes
from support import model


@pytest.mark.parametrize(
    ("mean", "said"),
    [
        ("once(uniform(8, 1.2 * sequence_time))", "mean about 10"),
        ("once(sequence([1, 5, 9]))", "mean about 5"),
        ("once(listed)", "mean about 3"),
        ("once(sequence([4, 4]))", "mean 4"),
    ],
)
def test_a_mean_with_once_is_over_the_replications(mean, said):
    text = f"""
        parameters: {{sequence_time: 10, listed: "sequence([2, 4])"}}
        stations: {{A: {{initial: 1, service: "exponential(mean={mean})"}}}}
    """
    assert mean_notes(validate(model(text)))["stations", "A", "service"] == said
