"""Model files with known answers. Each file's first line says where its answer comes from."""

import json
import re
from pathlib import Path

import pytest

from sojourn import Estimate
from support import assert_agrees, command

CASES = {
    folder / name: expected
    for folder in sorted((Path(__file__).parent / "cases").iterdir())
    for name, expected in json.loads((folder / "expected.json").read_text()).items()
}


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(path):
    expected, outcome = CASES[path], command("run", path, "--json", "--jobs", 1)
    if "exit" in expected:
        assert outcome.status == expected["exit"]
        message = outcome.err.replace(str(path), "").lower()
        assert [word for word in expected["mentions"] if word.lower() not in message] == []
        return
    found = {
        address: Estimate(**estimate) for address, estimate in outcome.json["estimates"].items()
    }
    for address, truth in expected.get("exact", {}).items():
        tolerance = 0.005 if re.search(r"_p\d+$", address) else 1e-6
        assert found[address].value == pytest.approx(truth, rel=tolerance, abs=1e-9), address
    for address, truth in expected.get("estimates", {}).items():
        assert_agrees(found[address], truth)
    for address, (value, half_width) in expected.get("reported", {}).items():
        assert abs(found[address].value - value) <= 2.5 * (
            found[address].half_width + half_width
        ), address
