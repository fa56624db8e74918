"""A slip in the YAML is reported on the line where it was made."""

import pytest

from sojourn import InputError
from sojourn.formats.examples import example_text
from support import command, model

LINES = (
    example_text("branch")
    + "  clock: \"08:00\"\nmeasures:\n  full: {over_time: 1, label: 'Full'}\n"
).splitlines()


@pytest.mark.parametrize(
    "slip", ["capacity:5", "capacity:5  # seats", "capa", 'unit: "min', "unit: 'min", "to: [A"]
)
def test_wherever_it_is(slip):
    for row, line in enumerate(LINES):
        if line.strip() and not line.startswith("#"):
            indent = line[: len(line) - len(line.lstrip())]
            with pytest.raises(InputError) as caught:
                model("\n".join([*LINES[:row], indent + slip, *LINES[row:]]))
            assert caught.value.line == row + 1, caught.value.cause


def test_as_the_only_key_of_a_group():
    with pytest.raises(InputError) as caught:
        model("stations:\n  Desk:\n    capacity:5\n")
    assert caught.value.line == 3


def test_on_the_command_line(tmp_path):
    file = tmp_path / "desk.yaml"
    file.write_text("stations:\n  Desk:\n    capacity:5\n    service: 1\n")
    said = " ".join(command("check", file).err.split())
    assert "line 3: this is not valid YAML: a colon needs a space after it" in said
