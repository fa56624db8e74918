"""The JSON Schema passes every valid model as an editor reads it, and catches the usual slips."""

import json
import random
import re
from importlib.resources import files
from pathlib import Path

import pytest
from engine.generated.builder import Builder, as_text
from jsonschema import Draft7Validator
from ruamel.yaml import YAML
from ruled import RULED

from sojourn import InputError
from sojourn.formats.examples import example_names, example_text
from sojourn.formats.model_file import from_text, to_text
from sojourn.formats.schema import model_schema
from sojourn.model.planning.validation import validate
from support import command

ROOT = Path(__file__).parents[2]
VALIDATOR = Draft7Validator(model_schema())
CASES = [
    path.parent / name
    for path in sorted(ROOT.glob("tests/cases/*/expected.json"))
    for name, expected in json.loads(path.read_bytes()).items()
    if expected.get("exit") != 2
]
DESK = "sources: {In: {rate: 1, to: Desk}}\nstations: {Desk: {service: 0.5, %s}}\n"


def complaints(text):
    data = json.loads(
        json.dumps(YAML(typ="safe", pure=True).load(text))
    )  # in JSON, every key is text
    return [
        (".".join(map(str, error.path)), error.message) for error in VALIDATOR.iter_errors(data)
    ]


def test_every_kind_of_rule_passes_and_a_slip_in_one_does_not():
    assert complaints(RULED) == []
    assert [path for path, _ in complaints(RULED.replace("{to: Shop}", "{too: Shop}"))] == [
        "sources.Orders.to.2"
    ] * 2


def test_the_shipped_schema_is_up_to_date():
    is_same = (files("sojourn") / "model.schema.json").read_text(encoding="utf-8") == command(
        "schema"
    ).out
    assert is_same, "run: sojourn schema src/sojourn/model.schema.json --force"


def test_it_is_a_schema_that_offers_descriptions_choices_and_distributions():
    Draft7Validator.check_schema(schema := json.loads(command("schema").out))
    station = schema["properties"]["stations"]["additionalProperties"]["properties"]
    assert "plus in service" in station["capacity"]["description"]
    assert "block" in station["when_full"]["enum"] and "srpt" in station["discipline"]["examples"]
    calls = {
        snippet["body"] for snippet in schema["definitions"]["distribution"]["defaultSnippets"]
    }
    assert {"exponential(mean=$1)", "exponential(rate=$1)", "lognormal(mean=$1, sd=$2)"} <= calls
    assert not any(call.startswith(("sqrt", "timetable")) for call in calls)


def test_the_command_replaces_no_file_unasked(tmp_path):
    (path := tmp_path / "model.json").write_text("mine")
    assert (command("schema", path).status, path.read_text()) == (2, "mine")
    assert f"$schema={path}" in command("schema", path, "--force").out
    assert json.loads(path.read_bytes()) == model_schema()


@pytest.mark.parametrize("name", example_names())
def test_an_example_passes_as_written_and_as_saved(name):
    assert complaints(text := example_text(name)) == complaints(to_text(from_text(text))) == []


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_valid_case_passes(path):
    assert complaints(path.read_bytes()) == []


def test_the_models_in_the_manual_pass():
    pages = (page.read_text(encoding="utf-8") for page in ROOT.glob("docs/**/*.md"))
    models = [
        text
        for page in pages
        for text in re.findall(r"^```yaml\n(# \S+\.yaml\n.*?)```", page, re.S | re.M)
    ]
    assert models and [each for text in models for each in complaints(text)] == []


@pytest.mark.parametrize("seed", range(30))
def test_a_generated_model_passes(seed):
    assert complaints(as_text(Builder(random.Random(seed).randrange).model())) == []


@pytest.mark.parametrize(
    "text",
    [
        DESK % "servers: inf, capacity: .inf, patience: 2 * exponential(mean=1)",
        DESK % "servers: , pick: , discipline: , breakdown: , per_class: ",
        DESK % "servers: {Ann: , Bob: {classes: a}}" + "classes: {a: }",
        DESK % "discipline: round_robin(quantum=2), balk: {5: 0.5}, position: [1, '2']",
        DESK % ""
        + "run: {seed: '7', max_jobs: 1e6, percentiles: 80, confidence: 90%, clock: 08:00}"
        + "\ntime_unit: h",
        DESK % "" + "run:\nparameters:\nscenarios: {same: , more: {Desk.servers: 2}}",
        "name: 2030\nsources: {1: {times: [0, 1 + 1], to: [2]}}\nstations: "
        "{2: &a {service: 1}, 3: {<<: *a}}",
    ],
)
def test_what_a_file_may_leave_loose_passes(text):
    validate(from_text(text))
    assert complaints(text) == []


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        (DESK % "" + "station: {}", "", "'station' was unexpected"),
        (DESK % "server: 2", "stations.Desk", "'server' was unexpected"),
        (DESK % "rate: 2", "stations.Desk", "'rate' was unexpected"),
        (DESK % "patience: normal(3, 1)", "stations.Desk", "'1)' was unexpected"),
        (DESK % "when_full: wait", "stations.Desk.when_full", "not one of"),
        (DESK % "preempt: true", "stations.Desk.preempt", "not one of"),
        (DESK % "discipline: fcfs", "stations.Desk.discipline", "does not match"),
        (DESK % "choose: shortest", "stations.Desk.choose", "does not match"),
        (DESK % "servers: [1, 2]", "stations.Desk.servers", "not of type"),
        (DESK % "servers: {Ann: 2}", "stations.Desk.servers.Ann", "not of type"),
        (DESK % "patience: {mean: 3}", "stations.Desk.patience", "not of type"),
        (DESK % "breakdown: {uptime: 9}", "stations.Desk.breakdown", "'repair' is a required"),
        (DESK % "to: {exit: }", "stations.Desk.to.exit", "not of type"),
        (DESK % "position: [1]", "stations.Desk.position", "too short"),
        (
            DESK % "" + "classes: {a: {route: [{service: 1}]}}",
            "classes.a.route.0",
            "'at' is a required",
        ),
        (DESK % "" + "run: {replications: 0}", "run.replications", "less than the minimum"),
        (DESK % "" + "run: {replications: many}", "run.replications", "does not match"),
        (DESK % "" + "format: 2", "format", "greater than the maximum"),
        ("stations: [Desk]", "stations", "not of type"),
    ],
)
def test_a_mistake_is_flagged_where_it_is(text, place, words):
    with pytest.raises(InputError):
        validate(from_text(text))
    found = complaints(text)
    assert {path for path, _ in found} == {place} and any(words in message for _, message in found)


def test_units_percentages_and_times_of_day_pass():
    text = """
time_unit: min
sources:
  In: {rate: 12/h, first: 08:30, until: "17:00", to: {Desk: 80%, exit: 20%}}
  Booked: {times: [09:00, 2 h]}
stations: {Desk: {service: 5 min, target_wait: 20s, balk: {3: 50%}}}
run: {clock: 08:00, warmup: 1h, until: 5 pm, every: 30 min, stop: {time: 18:00}}
"""
    validate(from_text(text))
    assert complaints(text) == []
