"""The studio draws and edits a model with every key for operations, and loses none of them."""

import pytest
from model.operated import OPERATED
from studio.test_studio_edits import comments, data, edit

from sojourn import InputError
from sojourn.model.planning.validation import validate
from support import model

SECTIONS = "sources", "stations", "joins", "classes", "pools"
NAMES = [(section, name) for section in SECTIONS for name in data(OPERATED)[section]]


@pytest.mark.parametrize(("section", "name"), NAMES)
def test_a_new_name_reaches_every_key(section, name):
    text = edit(OPERATED, "rename", path=[section, name], name="Other")
    assert len(validate(model(text)).flow.reachable) == len(
        validate(model(OPERATED)).flow.reachable
    )
    assert comments(text) == comments(OPERATED)
    assert model(edit(text, "rename", path=[section, "Other"], name=name)) == model(OPERATED)


def test_a_deleted_pool_leaves_the_alternatives_and_a_deleted_class_the_skills():
    bench = data(edit(OPERATED, "delete", path=["pools", "Temps"]))["stations"]["Bench"]
    assert bench["uses"] == {"one_of": ["Fitters"]}
    with pytest.raises(InputError, match="needed by Bench › Servers"):
        edit(OPERATED, "delete", path=["classes", "bike"])
    text = OPERATED.replace("Mender: {classes: [repair]}", "Mender: {}")
    bench = data(edit(text, "delete", path=["classes", "bike"]))["stations"]["Bench"]
    assert list(bench["servers"]["Builder"]["classes"]) == ["repair"]


def test_the_canvas_names_each_way_out(site):
    found = site.ask("outline", text=OPERATED, path="m.yaml")
    assert found["problem"] is None
    links = {(own["origin"], own["target"], own["label"]) for own in found["links"]}
    assert {("Bench", "Spare", "timed out"), ("Bench", "Spare", "interrupted")} <= links
    assert {origin for origin, target, _ in links if target == "exit"} == {"Ship"}
