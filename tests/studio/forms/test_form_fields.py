"""Every key has a form, and a form offers only what its key accepts."""

import re
from pathlib import Path

import pytest
from model.operated import OPERATED
from ruled import RULED
from studio.test_studio_edits import data, edit

import sojourn.studio
from sojourn import InputError
from sojourn.model.declarations import declared, groups_within
from sojourn.model.network import Network
from sojourn.model.planning.validation import validate
from sojourn.studio.edits import edited
from sojourn.studio.forms import layout
from sojourn.studio.forms.fields import HIDDEN, declarations
from sojourn.studio.forms.parts import explained
from sojourn.studio.forms.reshaping import SetArgument
from sojourn.studio.forms.shapes import SHAPES
from support import model

FIELDS = {
    (name, field["key"]): field
    for name, form in declarations()["forms"].items()
    for field in form["fields"]
}
SHOP = """\
time_unit: min
parameters: {slow: 4 min}
classes: {vip: , other: }
pools: {Crew: 2}
variables: {open: 1}
sources:
  Door: {interarrival: exponential(mean=5), class: vip, attributes: {size: 2}, to: Shop}
stations:
  Shop:
    service: 3
    servers: {A: {attributes: {skill: 1}}}
"""
SERVICE = ["stations", "Shop", "service"]


def test_every_key_of_the_model_has_a_control_that_the_page_can_draw():
    script = Path(sojourn.studio.__file__).parent / "static/js/forms/field.js"
    controls = set(re.findall(r"(\w+): \{\s+draw:", script.read_text()))
    keys = {(own.__name__, key) for own in groups_within(Network) for key in declared(own)}
    assert FIELDS.keys() == {pair for pair in keys if pair[1] not in HIDDEN}
    assert [key for key, field in FIELDS.items() if field["kind"] not in controls] == []


def test_labels_and_help_are_plain_words():
    said = {key: f"{own['label']} {own['help']}" for key, own in FIELDS.items() if own["help"]}
    assert said.keys() == FIELDS.keys()
    assert {key: text for key, text in said.items() if re.search(r"[{}_\[`=]", text)} == {}
    choices = [choice for own in FIELDS.values() for choice in own.get("choices", ())]
    assert [own["name"] for own in choices if own["name"] not in layout.CHOICES] == []


def test_the_layout_names_only_keys_that_exist():
    named = {(group, key) for group, keys in layout.FIRST.items() for key in keys}
    for group in ("Station", "Network"):
        named |= {(group, key) for keys in layout.TOPICS[group].values() for key in keys.split()}
    assert named <= FIELDS.keys()


@pytest.mark.parametrize("text", [RULED, OPERATED])
def test_a_field_offers_nothing_that_its_rule_may_not_read(text):
    for rule in validate(model(text)).parts.rules:
        if rule.path[0] == "stations" and len(rule.path) == 3:
            assert FIELDS["Station", rule.path[2]]["reads"] == rule.allowed.value, rule.path


@pytest.mark.parametrize(
    ("group", "path"),
    [
        ("Station", ["stations", "Shop", "start_if"]),
        ("Station", ["stations", "Shop", "patience"]),
        ("Station", SERVICE),
        ("CustomMeasure", ["measures", "m", "per_run"]),
        ("CustomMeasure", ["measures", "m", "over_time"]),
    ],
)
def test_every_name_that_is_offered_is_accepted(group, path):
    reads = FIELDS[group, path[-1]]["reads"]
    names = [own["text"] for own in explained(data(SHOP))["names"] if not own["reads"] & ~reads]
    value = f"max({', '.join(name for name in names if not name.endswith('.class'))})"
    base = SHOP + "measures: {m: {label: Mine}}\n" * (path[0] == "measures")
    assert len(names) > 8 and validate(model(edit(base, "set", path=path, value=value)))


def service(text):
    return data(text)["stations"]["Shop"]["service"]


def with_service(value):
    return edit(SHOP, "set", path=SERVICE, value=value)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_keeps_the_mean(shape):
    text = edit(with_service("uniform(2, 6)"), "shape", path=SERVICE, shape=shape)
    assert model(text)["Shop"].sample_service(20_000, rng=1).mean() == pytest.approx(4, rel=0.03)


@pytest.mark.parametrize(
    ("before", "shape", "after"),
    [
        ("lognormal(mean=9, sd=-1)", "exponential", "exponential(mean=9)"),
        ("lognormal(9, oops)", "normal", "normal(mean=9, sd=2.7)"),
        ("lognormal(9, 5)", "normal", "normal(mean=9, sd=5)"),
        ("triangular(12, 9, 6)", "fixed", "9"),
        ("exponential(mean=slow)", "lognormal", "lognormal(mean=slow, sd=1.2)"),
        ("90 s", "exponential", "exponential(mean=90 s)"),
    ],
)
def test_a_mean_is_kept_as_written_even_beside_an_error(before, shape, after):
    assert service(edit(with_service(before), "shape", path=SERVICE, shape=shape)) == after


def test_one_argument_changes_and_a_decimal_comma_is_refused():
    text = with_service("lognormal(9, 5)")
    changed = edited(text, SetArgument(do="argument", path=SERVICE, name="sd", text="30 s"))
    assert service(changed) == "lognormal(mean=9, sd=30 s)"
    with pytest.raises(InputError, match="decimals with a point"):
        edited(text, SetArgument(do="argument", path=SERVICE, name="mean", text="12,5"))


def test_gaps_become_a_rate_for_as_many_arrivals_and_back():
    door, rate = ["sources", "Door"], ["sources", "Door", "rate"]
    text = edit(SHOP, "arrivals", path=door, key="rate")
    assert data(text)["sources"]["Door"]["rate"] == "12 / hour"
    text = edit(edit(text, "rate", path=rate, per="30 min"), "rate", path=rate, amount="3")
    assert dict(explained(data(text))["parts"])["3 / 30 min"]["rate"]["per"] == "30 min"
    back = model(edit(text, "arrivals", path=door, key="interarrival"))["Door"]
    assert (back.interarrival, back.rate) == ("exponential(mean=10)", None)


def test_a_condition_is_built_line_by_line():
    path, text = ["stations", "Shop", "start_if"], SHOP
    for change, expected in [
        ({"left": "Crew.free", "operator": ">=", "right": "1"}, "Crew.free >= 1"),
        ({"left": "open", "operator": "not"}, "Crew.free >= 1 and not open"),
        ({"word": "or"}, "Crew.free >= 1 or not open"),
        ({"place": 1, "operator": "<"}, "Crew.free >= 1 or open < 1"),
        ({"place": 0, "left": ""}, "open < 1"),
        ({"place": 0, "left": ""}, None),
    ]:
        text = edit(text, "clause", path=path, **change)
        assert data(text)["stations"]["Shop"].get("start_if") == expected


@pytest.mark.parametrize("text", ["a > 1 and b > 2 or c", "1 < a < 3", "a + b > 2"])
def test_a_condition_that_lists_cannot_hold_stays_a_formula(text):
    assert "condition" not in dict(explained({"x": text})["parts"])[text]


def test_the_forms_read_no_file_and_survive_parameters_that_loop():
    keys = {"parameters": {"a": "b * 2", "b": "a", "c": 'empirical(file="/missing.csv")'}}
    text = "timetable([1, 2], every=1) * a * c"
    table = dict(explained(keys | {"x": text})["parts"])[text]["timetable"]
    assert table["chart"]["unscaled"] == "a * c"
