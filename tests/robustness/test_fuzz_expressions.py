"""Any text in an expression's place gives a model or a proper message."""

import json
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model.expressions.live_terms import ANYTHING, NAMES, Stopped, sample, scope
from robustness.fuzzing import assert_model_or_message, fuzz
from robustness.grammar import TOKENS, damaged, expressions, rules

import sojourn
from sojourn import limits
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.syntax import parse
from sojourn.model.network import Origin

tokens = st.sampled_from(TOKENS)
soup = (
    st.lists(tokens, max_size=12).map("".join)
    | damaged(expressions | rules, tokens)
    | st.text(max_size=20)
)
PLACES = ["service"] * 4 + [
    "interarrival",
    "rate",
    "times",
    "batch",
    "servers",
    "patience",
    "unavailable",
    "capacity",
]
PLACES += ["first", "until"]


def desk_with(text, key):
    arrivals = {} if key in ("interarrival", "times") else {"rate": 0.5}
    source, station = {"to": "Desk", **arrivals}, {"service": "exponential(mean=1)"}
    (source if key in ("interarrival", "rate", "times", "batch", "first", "until") else station)[
        key
    ] = text
    data = {
        "time_unit": "min",
        "parameters": {"p": 2},
        "sources": {"In": source},
        "stations": {"Desk": station},
    }
    data["run"] = {"clock": "08:00"}
    empty = sojourn.Network()
    empty._origin = Origin("m.yaml")
    return empty.copy_with(data)


@fuzz(500)
@given(soup | expressions | rules)
def test_text_is_refused_or_parsed_to_a_tree_that_prints_as_itself(text):
    try:
        tree = parse(text)
    except sojourn.InputError as error:
        assert error.cause.endswith(".")
    else:
        assert str(parse(str(tree))) == str(tree)


@fuzz(400)
@given(rules, st.sampled_from([None, Measure.LENGTH]), st.sampled_from([0, 0.5, 1, 3, 1e18]))
def test_a_rule_is_refused_or_is_a_bounded_term_that_can_be_worked_out(text, measure, reading):
    own = scope(replace(NAMES, classes=("a",)), p="2", live="job.size * uniform(0, 1)")
    try:
        term = own.term(text, ("key",), ANYTHING, measure)
        assert term.size <= limits.LIVE_TERMS
        assert [draw.slot for draw in term.draws] == list(range(len(term.draws)))
        sample(term, defaultdict(lambda: reading), 3)
    except (sojourn.InputError, Stopped) as error:
        assert str(error).endswith((".", "?", "NaN"))


@fuzz(300)
@given(st.one_of(expressions, expressions, expressions, soup), st.sampled_from(PLACES))
def test_an_expression_at_any_key_gives_a_model_or_a_message(text, key):
    assert_model_or_message(lambda: desk_with(text, key), "m.yaml")


HOLE = "HOLE"
RULED = {
    "service": {"Desk": {"service": HOLE}},
    "patience": {"Desk": {"patience": HOLE}},
    "priority": {"Desk": {"priority": HOLE}},
    "start_if": {"Desk": {"start_if": HOLE}},
    "speed": {"Desk": {"speed": HOLE}},
    "servers": {"Desk": {"servers": HOLE}},
    "discipline": {"Desk": {"discipline": f"least({HOLE})"}},
    "assign": {"Desk": {"assign": {"job.size": HOLE, "pods": HOLE}}},
    "if": {"Desk": {"to": [{"if": HOLE, "to": "Desk"}, {"to": "lost"}]}},
    "attribute": {"In": {"attributes": {"size": 1, "other": HOLE}}},
    "rate": {"In": {"rate": HOLE}},
    "every": {"model": {"controls": [{"every": HOLE, "assign": {"pods": "1 - pods"}}]}},
    "when": {"model": {"controls": [{"when": HOLE, "assign": {"pods": "pods + 1"}}]}},
    "per_job": {"model": {"measures": {"own": {"per_job": HOLE, "at": "Desk"}}}},
    "over_time": {"model": {"measures": {"own": {"over_time": HOLE}}}},
    "per_run": {"model": {"measures": {"own": {"per_run": HOLE}}}},
}


def desk_with_rule(text, key):
    keys = json.loads(json.dumps(RULED[key]).replace(HOLE, json.dumps(text)[1:-1]))
    source = {"rate": 0.5, "class": "a", "attributes": {"size": "discrete([0, 2], [0.5, 0.5])"}}
    data = {
        "time_unit": "min",
        "parameters": {"p": 2, "live": "job.size * uniform(0, 1)"},
        "variables": {"pods": 1},
        "classes": {"a": {}},
        "sources": {"In": {**source, "to": "Desk", **keys.get("In", {})}},
        "stations": {"Desk": {"service": "exponential(mean=1)", **keys.get("Desk", {})}},
        "run": {"clock": "08:00", "until": 20},
        **keys.get("model", {}),
    }
    empty = sojourn.Network()
    empty._origin = Origin("m.yaml")
    return empty.copy_with(data)


@fuzz(300)
@given(rules, st.sampled_from(list(RULED)))
def test_a_rule_at_any_key_gives_a_model_or_a_message(text, key):
    assert_model_or_message(lambda: desk_with_rule(text, key), "m.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "discrete([1e15, 0.1], [0.5, 0.5]) + 2.5",
        "truncate(normal(mean=3, sd=5e-324), high=4)",
        "weibull(shape=1e-9, scale=1)",
        "ceil(1e9 * pareto(shape=0.01, minimum=1))",
    ],
)
def test_extreme_times_give_a_model_with_no_warning_from_numpy(text):
    assert assert_model_or_message(lambda: desk_with(text, "service"), "m.yaml")


@pytest.mark.parametrize("text", ["uniform(1, inf)", "triangular(1, 2, inf)"])
def test_a_range_with_no_end_is_refused(text):
    with pytest.raises(sojourn.InputError, match="high is infinite"):
        sojourn.run(desk_with(text, "service"))
