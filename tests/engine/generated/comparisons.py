"""Pairs of models that must give the same figures."""

import copy

from engine.generated.as_python import with_functions
from engine.generated.audit import assert_same, showing
from engine.generated.builder import as_text
from engine.generated.twin import outcome

import sojourn
from sojourn.formats.model_file import from_text


def can_end(data):
    """Whether the model is accepted, and needs no run to steady state."""
    try:
        return not sojourn.Simulation(from_text(as_text(data))).plan.is_steady_state
    except sojourn.SojournError:
        return False


def has_no_answer(data):
    return isinstance(outcome(from_text(as_text(data))), str)


def assert_same_outcome(actual, expected, way):
    if isinstance(expected, str):
        assert isinstance(actual, str), (way, expected)
    else:
        assert_same(actual, expected, way)


def leaves_jobs(model):
    (simulation := sojourn.Simulation(model)).run()
    return any(node.jobs for node in simulation.network.values())


def check_functions(data):
    with showing(data):
        expected = outcome(model := from_text(as_text(data)))
        actual = outcome(with_functions(data))
        is_stalled = isinstance(actual, str) and isinstance(expected, dict)
        if is_stalled and "controls" in data and leaves_jobs(model):
            return  # nothing can tell that a control's function will never let those jobs go
        assert_same_outcome(actual, expected, "functions")


def check_neutral(data, change):
    expected = outcome(from_text(as_text(data)))
    changed = copy.deepcopy(data) | {"variables": {"one": 1, "count": 0}}
    change(changed)
    with showing(changed):
        assert_same_outcome(outcome(from_text(as_text(changed))), expected, change.__name__)
