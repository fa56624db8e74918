"""The kernel's operators against their definitions, and the errors that stop a run."""

import itertools
import math

import pytest

import sojourn
from sojourn.engine.compile.operands import OPERATED
from sojourn.engine.kernel.core.evaluators import Operand, RuleEvaluator
from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.model.expressions.live.terms import Operator
from sojourn.model.expressions.operators import apply_to_arrays
from support import model, one_run

NUMBERS = [0, 1, -1, 2, 3, -8, 800, 1e200, -1e200, math.inf, -math.inf]
ARITY = {"not": 1, "abs": 1, "floor": 1, "ceil": 1, "exp": 1, "log": 1, "sqrt": 1, "if": 3}


def evaluated(operator, numbers):
    root = OPERATED[operator](operator, *(Operand(float(number)) for number in numbers))
    root.fault = lambda cause, job: sojourn.InputError(cause)
    try:
        return RuleEvaluator(None, root, None, None, Scheduler(), 1.0, root.fault).evaluate()
    except sojourn.InputError:
        return math.nan


def test_every_operator_has_an_operand():
    assert set(OPERATED) == set(Operator)


@pytest.mark.parametrize("operator", [each for each in Operator if "_" not in each.value])
def test_an_operator_meets_overflow_and_infinity_as_it_is_defined_to(operator):
    for numbers in itertools.product(NUMBERS, repeat=ARITY.get(operator.value, 2)):
        expected = float(apply_to_arrays(operator, *numbers))
        actual = evaluated(operator, numbers)
        assert actual == pytest.approx(expected, rel=1e-15, abs=0, nan_ok=True), numbers


TWO_JOBS = """
    sources: {S: {times: [1, 2.5], attributes: {x: "sequence([1, 0])"}, to: A}}
    stations:
      A:
        service: 1
        %s
"""


@pytest.mark.parametrize(
    ("line", "key", "words"),
    [
        ("patience: 1 / job.x", "patience", "at time 2.5, for job #2, it divides by zero"),
        ("target_wait: job.x - 1", "target_wait", "2.5, for job #2, it gave -1, but a time can't"),
        ("assign: {job.y: log(job.x)}", "job.y", "at time 3.5, for job #2, log needs"),
        ("assign: {job.y: exp(1000 * job.x)}", "job.y", "#1, it gave inf, but it must give a fin"),
        ("patience: exponential(mean=job.x - 1)", "patience", "#2, the mean of exponential is -1"),
        ("to: [{if: sqrt(job.x - 1) > 5, to: A}, {to: exit}]", "if", "#2, sqrt needs"),
    ],
)
def test_a_bad_value_names_the_key_the_time_and_the_job(line, key, words):
    with pytest.raises(sojourn.InputError, match=words) as caught:
        one_run(TWO_JOBS % line)
    assert caught.value.path[:2] == ("stations", "A") and caught.value.path[-1] == key


@pytest.mark.parametrize("run", [sojourn.run, lambda text, **_: sojourn.Simulation(text).run()])
def test_a_job_that_lacks_an_attribute_names_its_source(run):
    text = """
        sources:
          Sized: {times: [0], attributes: {size: 1}, to: A}
          Bare: {times: [5], to: A}
        stations: {A: {service: job.size}}"""
    with pytest.raises(sojourn.InputError, match=r"#2, the job has no attribute size.*from Bare"):
        run(model(text), jobs=1)


def test_a_time_that_is_below_zero_only_by_rounding_is_zero():
    figures = one_run("""
        sources: {S: {times: [0.1], attributes: {due: now + 0.7}, to: A}}
        stations: {A: {service: 0.7, to: B}, B: {service: job.due - now}}""")
    assert figures["B.response"] == 0
