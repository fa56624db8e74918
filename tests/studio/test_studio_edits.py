"""Edits from the canvas and the forms change what they should, and nothing else in the file."""

import re
import textwrap
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from sojourn import InputError, NoAnswerError
from sojourn.formats.examples import example_names, example_text
from sojourn.formats.yaml.editor import Document
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.model.planning.validation import validate
from sojourn.studio.edits import Edit, edited
from sojourn.studio.references import KINDS, inside
from support import model

EDIT = TypeAdapter(Edit)
BRANCH = example_text("branch")
CASES = sorted((Path(__file__).parent.parent / "cases" / "modelling").glob("*.yaml"))
AWKWARD = ["<b>x</b>", "[red]", "=1+1", "007", "null", "a: b", "# no", "it's, too", "*x", "窓口"]


def edit(text, /, do, **keys):
    return edited(textwrap.dedent(text), EDIT.validate_python({"do": do, **keys}))


def data(text):
    return parse_yaml(text)[0]


def comments(text):
    return re.findall(r"(?:^| )(#.*)", text, re.MULTILINE)


@pytest.mark.parametrize("name", example_names())
def test_an_example_comes_back_unchanged(name):
    assert Document(example_text(name)).text() == example_text(name)


def test_one_value_changes_one_line():
    assert edit(
        BRANCH, "set", path=["stations", "Tellers", "target_wait"], value="7"
    ) == BRANCH.replace("target_wait: 5", "target_wait: 7")


@pytest.mark.parametrize("name", example_names())
def test_comments_survive_moving_adding_and_renaming(name):
    text = original = example_text(name)
    nodes = [path for section in ("sources", "stations") for path in inside(data(text), (section,))]
    text = edit(text, "add", section="stations", name="New")
    text = edit(text, "move", positions={path[1]: (1, 2) for path in nodes})
    for path in nodes:
        text = edit(text, "rename", path=path, name=f"{path[1]} II")
    assert comments(text) == comments(original)
    validate(model(text))


COMMENTED = """\
# top
stations:
    # about A
    A:
        service: 1.10  # measured
        to: B  # usually

    # about B
    B:
        service: '007'

# about the run
run: {until: 10}  # minutes
# the end
"""


def test_comments_keep_their_places():
    text = edit(COMMENTED, "set", path=["stations", "B", "servers"], value="2")
    assert text == COMMENTED.replace("'007'\n", "'007'\n        servers: 2\n")
    text = edit(COMMENTED, "set", path=["stations", "A", "to"])
    assert text == COMMENTED.replace("        to: B  # usually\n", "")
    text = edit(
        COMMENTED, "set", path=["stations", "A", "to"], value=[["B", "0.5"], ["exit", "0.5"]]
    )
    assert re.search(r"to: \{B: 0.5, exit: 0.5\} +# usually\n", text)
    assert edit(text, "set", path=["stations", "A", "to"], value="B").split() == COMMENTED.split()
    assert comments(edit(COMMENTED, "delete", path=["stations", "B"])) == [
        comment for comment in comments(COMMENTED) if comment not in ("# usually", "# about B")
    ]


def test_unknown_keys_survive():
    text = edit(BRANCH + "later: {key: [1, 2]}\n", "set", path=["parameters", "tellers"], value="4")
    assert data(text)["later"] == {"key": ["1", "2"]}


@pytest.mark.parametrize("name", AWKWARD)
def test_any_name_can_be_given(name):
    text = edit(BRANCH, "rename", path=["stations", "Advisor"], name=name)
    assert model(text)["Tellers"].to == {name: 0.15, "exit": 0.85}
    text = edit(text, "set", path=["sources", "Door", "to"], value=name)
    assert validate(model(text)).network["Door"].to == name
    assert name not in model(edit(text, "delete", path=["stations", name]))


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_renaming_everything_leaves_a_valid_model(file):
    document = Document(file.read_text())
    paths = [path for section in KINDS for path in inside(document.data, (section,))]
    for number, path in enumerate(paths):
        EDIT.validate_python({"do": "rename", "path": path, "name": f"new {number}"}).apply(
            document
        )
    try:
        plan = validate(model(document.text()))
    except NoAnswerError:
        return
    assert all(name.startswith("new ") for name in [*plan.parts.nodes, *plan.parts.pools])


ROUTED = """
    classes:
      a: {route: [X, {at: Y, service: 2}, Y], reference: Y}
    sources:
      S: {rate: 1, to: [X, Y]}
    stations:
      X: {service: 1, to: {X: 0.2, Y: 0.1, exit: 0.7}, on_drop: Y, per_class: {a: {to: Y}}}
      Y: {service: 1}
    run: {stop: {arrivals: {Y: 5}}, precision: {Y.wait: 2%, "Y[a].wait": 2%, X.wait: 1%}}
"""


def test_renaming_reaches_every_mention():
    assert data(edit(ROUTED, "rename", path=["stations", "Y"], name="Z")) == data(
        ROUTED.replace("Y", "Z")
    )


def test_deleting_removes_every_mention_and_keeps_other_probabilities():
    assert data(edit(ROUTED, "delete", path=["stations", "Y"])) == data("""
        classes: {a: {route: [X]}}
        sources: {S: {rate: 1, to: [X]}}
        stations: {X: {service: 1, to: {X: 0.2, exit: 0.8}, per_class: {a: {}}}}
        run: {precision: {X.wait: 1%}}
    """)


def test_connecting_shares_evenly_but_never_changes_chosen_probabilities():
    text = "stations: {A: {}, B: {}, C: {}, D: {}}"
    for target, to in [
        ("B", "B"),
        ("C", {"B": "0.5", "C": "0.5"}),
        ("D", dict.fromkeys("BCD", "1/3")),
    ]:
        text = edit(text, "connect", origin="A", target=target)
        assert data(text)["stations"]["A"]["to"] == to
    text = edit(BRANCH, "connect", origin="Tellers", target="Tellers")
    assert model(text)["Tellers"].to == {"Advisor": 0.15, "exit": 0.85, "Tellers": 0}


SHARED = """
    stations:
      A: &desk
        service: &time 4
        breakdown: {uptime: 9, repair: *time}
      B: *desk
      C:
        <<: *desk
        servers: 2
"""


@pytest.mark.parametrize("name", "ABC")
@pytest.mark.parametrize("key", [["service"], ["breakdown", "uptime"], ["capacity"]])
def test_an_edit_to_shared_keys_changes_one_station(name, key):
    before, after = (
        data(SHARED)["stations"],
        data(edit(SHARED, "set", path=["stations", name, *key], value="5")),
    )
    assert [other for other in "ABC" if after["stations"][other] != before[other]] == [name]


def test_an_inherited_key_can_be_removed_from_one_station():
    before = data(SHARED)["stations"]
    after = data(edit(SHARED, "set", path=["stations", "C", "service"]))["stations"]
    assert after == before | {"C": {"breakdown": before["A"]["breakdown"], "servers": "2"}}


@pytest.mark.parametrize(
    ("text", "request_", "words"),
    [
        (
            BRANCH,
            {"do": "rename", "path": ["stations", "Advisor"], "name": "Door"},
            "already taken",
        ),
        (BRANCH, {"do": "rename", "path": ["stations", "Advisor"], "name": "exit"}, "reserved"),
        (
            BRANCH,
            {"do": "rename", "path": ["stations", "Advisor"], "name": " "},
            "a name is needed",
        ),
        (BRANCH, {"do": "connect", "origin": "Advisor", "target": "Door"}, "takes none in"),
        (
            BRANCH,
            {"do": "set", "path": ["stations", "Gone", "servers"], "value": "2"},
            "no longer in the model",
        ),
        (
            BRANCH,
            {"do": "set", "path": ["stations", "Advisor", "balk"], "value": "{1: ", "typed": True},
            "YAML",
        ),
        (
            "stations: [A]",
            {"do": "add", "section": "stations", "name": "B"},
            "Make the change in the YAML",
        ),
        ("- a", {"do": "move"}, "a group of keys"),
    ],
    ids=range(8),
)
def test_an_edit_that_cannot_be_made_says_why(text, request_, words):
    with pytest.raises(InputError, match=words):
        edit(text, **request_)


@pytest.mark.parametrize("text", ["", "# mine\n", "stations:\n", "stations: {}\n", "---\nname: x"])
def test_a_node_can_be_added_to_an_empty_file(text):
    after = edit(text, "add", section="stations", name="Desk")
    assert "stations:\n  Desk:\n    servers: 1\n" in after and comments(after) == comments(text)
