"""Objectives and requirements, read against the names of one model."""

import pytest

from sojourn import InputError
from sojourn.formats.model_file import from_text
from sojourn.model.expressions.values import UndefinedValueError
from sojourn.model.planning.validation import validate
from sojourn.runner.experiment import Experiment
from sojourn.studies.decisions.formulas import FormulaReader

MODEL = """\
time_unit: min
parameters: {wage: 25, shift: day / 3}
classes: {vip: , usual: }
pools: {Night nurses: 4, day: 2}
sources:
  In: {rate: 0.1, class: {vip: 0.5, usual: 0.5}, to: Desk}
stations:
  Desk: {servers: {Ann: , Bo: }, service: 1, uses: day, to: api.gateway}
  api.gateway: {service: 1, uses: Night nurses, to: X-ray 2}
  X-ray 2: {service: 1, copies: 2}
"""
PLAN = validate(from_text(MODEL))


def vocabulary(subject=None):
    return FormulaReader(Experiment.of(PLAN, 0), ["wage", "api.gateway.servers"], subject)


@pytest.mark.parametrize(
    "address",
    [
        "Desk.wait",
        "Desk[vip].wait_p99.5",
        "Desk/Ann.utilization",
        "api.gateway.wait",
        "X-ray 2.response_p80",
        "X-ray 2#1.queue",
        "Night nurses.utilization",
    ],
)
def test_any_address_may_be_written_as_it_is_shown(address):
    formula = vocabulary().formula(f"wage+2*{address}")
    assert [column.address for column in formula.metrics.values()] == [address]
    assert formula.value(PLAN, {}, {address: 3}) == 31
    assert vocabulary().requirement(f"{address}<=1").figure.column.address == address


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("wage ** 2 % 7 + abs(-Desk.wait)", 5),
        ("wage if not Desk.wait > 2 else Night nurses", 4),
        ("1 if wage > 9 and X-ray 2.wait < 5 or Desk.wait in [3] else 2", 1),
        ("floor(log(node('X-ray 2')[vip].wait)) + 50%", 1.5),
    ],
)
def test_a_formula_has_the_whole_language(text, value):
    formula = vocabulary().formula(text)
    assert formula.value(PLAN, {}, dict.fromkeys(formula.metrics, 3)) == value


def test_pools_and_varied_keys_take_the_values_of_the_setting():
    formula = vocabulary().formula("10 * Night nurses + api.gateway.servers")
    assert formula.value(PLAN, {"api.gateway.servers": 3}) == 43
    assert formula.value(PLAN, {"api.gateway.servers": 3, "Night nurses": 5}) == 53


def test_a_pool_does_not_take_the_place_of_a_unit_inside_a_parameter():
    assert vocabulary().formula("day * shift").value(PLAN, {}) == 2 * 480


@pytest.mark.parametrize(
    ("text", "figure", "sign", "target"),
    [
        ("wait <= (2 if wage > 9 else 1)", "Desk.wait", "<=", 2),
        ("Desk.wait<=20s", "Desk.wait", "<=", 1 / 3),
        ("1 h 30 min ≥ wait_p99.5", "Desk.wait_p99.5", "<=", 90),
        ("wait +  2*response<5 min", "Desk.wait + 2*Desk.response", "<", 5),
        ("wait >= api.gateway.wait", "Desk.wait - (api.gateway.wait)", ">=", 0),
    ],
)
def test_a_requirement_has_its_metrics_on_the_left(text, figure, sign, target):
    requirement = vocabulary("Desk").requirement(text)
    assert (requirement.figure.text, requirement.sign) == (figure, sign)
    assert requirement.target(PLAN, {}) == pytest.approx(target)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("wait <= 1", "say whose wait"),
        ("1 < Desk.wait < 2", "one comparison"),
        ("Desk.wait == 2", "one comparison"),
        ("Desk.wait <=", "one comparison"),
        ("(Desk.wait <= 2)", "one comparison"),
        ("2 * (Desk.wait <= 2)", "one comparison"),
        ("Night nurse.utilization <= 1", "Did you mean 'Night nurses.utilization'"),
        ("Desk/An.utilization <= 1", "Did you mean 'Desk/Ann.utilization'"),
        ("Desk.wait <= 1 and Desk.queue <= 2", "one comparison"),
        ("Bay 1/3.wait <= 1", "no metric 'Bay 1/3.wait'"),
        ("X-ray 2#1.wait_p95 <= 1", "no metric"),
        ("Desk.wait_p100 <= 1", "no metric"),
        ("Desk.wait <= (1", r"brackets don't match\.$"),
    ],
)
def test_a_wrong_requirement_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        vocabulary().requirement(text)


def test_a_formula_that_has_no_value_for_some_figures_says_so_by_its_error():
    with pytest.raises(UndefinedValueError, match=r"'1 / Desk\.wait' can't be worked out"):
        vocabulary().formula("1 / Desk.wait").value(PLAN, {}, {"Desk.wait": 0})
