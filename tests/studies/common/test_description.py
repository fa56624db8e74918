"""The means that `check` gives beside a model's distributions."""

import pytest

from sojourn.model.planning.validation import validate
from sojourn.studies.common.description import mean_notes
from support import command, model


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


@pytest.mark.parametrize(("speed", "is_live"), [("2", False), ("1 + here.jobs", True)])
def test_only_a_speed_that_reads_something_is_said_to_follow_it(speed, is_live, tmp_path):
    path = tmp_path / "desk.yaml"
    path.write_text(f"stations: {{A: {{initial: 1, service: 1, speed: {speed}}}}}")
    assert ("follows what it reads" in command("check", path).out) == is_live
