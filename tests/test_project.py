"""The reference lists every key, function, discipline and metric."""

import inspect
import re
from pathlib import Path

import pytest

import sojourn
from sojourn.engine.kernel.stations.lanes import LANES
from sojourn.model.declarations import groups_within
from sojourn.model.disciplines import DISCIPLINES
from sojourn.model.expressions.functions import FUNCTIONS
from sojourn.statistics.measuring.metrics import METRICS

ROOT = Path(__file__).parent.parent


def test_every_discipline_has_a_lane_and_is_in_the_reference():
    assert set(LANES) == set(DISCIPLINES) - {"ps"} | {"function", "least"}
    assert [
        each.rule for each in DISCIPLINES.values() if f"`{each.usage}`" not in reference("model.md")
    ] == []


def reference(page):
    return (ROOT / "docs" / "reference" / page).read_text(encoding="utf-8")


def test_the_reference_lists_every_key_and_function():
    keys = {
        field.alias or name
        for group in groups_within(sojourn.Network)
        for name, field in group.model_fields.items()
    }
    words = set(
        re.findall(
            r"\w+", " ".join(re.findall(r"`([^`]+)`", reference("model.md").replace("```", "")))
        )
    )
    assert (keys | set(FUNCTIONS)) - words == set()


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_the_reference_gives_each_metric_as_it_is_defined(metric):
    assert f"| `{metric.name}` | {metric.unit} | {metric.meaning} |" in reference("metrics.md")


def test_every_function_of_the_file_has_its_python_twin():
    assert set(FUNCTIONS) - set(sojourn.__all__) == {"sqrt"}


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - {"sqrt"}))
def test_a_python_twin_passes_on_each_argument_under_its_own_name(name):
    twin, arguments = getattr(sojourn, name), list(FUNCTIONS[name].kinds)
    assert [each for each in inspect.signature(twin).parameters if each in arguments] == arguments
    call = twin(**{argument: f"given_{argument}" for argument in arguments})
    bound = FUNCTIONS[call.function].bind(list(call.arguments), list(call.keywords))
    assert (call.function, {key: str(value) for key, value in bound.items()}) == (
        name,
        {argument: f"given_{argument}" for argument in arguments},
    )
