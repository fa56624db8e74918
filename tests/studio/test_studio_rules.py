"""The studio draws and edits a model with rules, and harms none of them."""

import pytest
from ruled import RULED
from studio.test_studio_edits import comments, data, edit

from sojourn import InputError
from sojourn.model.planning.validation import validate
from sojourn.studio.playback import Playback
from support import model


@pytest.mark.parametrize(
    ("path", "name", "expected"),
    [
        (["stations", "Shop"], "Works", "Works.waiting + Works[rush].jobs >= limit"),
        (["stations", "Shop"], "Big shop", 'ceil(node("Big shop").jobs / 2)'),
        (["stations", "Shop"], "Works", "late > 0.1 or Works.wait > 5"),
        (["classes", "rush"], "hot", "Shop[hot].jobs"),
        (["classes", "rush"], "very hot", 'job.class == "very hot"'),
        (["pools", "Crew"], "Team", "Team.free > 0"),
        (["measures", "late"], "tardy", "tardy > 0.1 or"),
        (["measures", "late"], "tardy", "system.tardy"),
    ],
)
def test_a_new_name_reaches_into_the_rules(path, name, expected):
    text = edit(RULED, "rename", path=path, name=name)
    assert expected in str(data(text)) and comments(text) == comments(RULED)
    assert len(validate(model(text)).parts.rules) == len(validate(model(RULED)).parts.rules)
    back = edit(text, "rename", path=[path[0], name], name=path[1])
    assert model(back) == model(RULED)


def test_jobs_that_a_condition_diverted_to_a_deleted_station_are_lost():
    text = edit(RULED, "delete", path=["stations", "Fleet"])
    assert data(text)["stations"]["Shop"]["on_drop"][0]["to"] == "lost"
    assert validate(model(text)).parts.nodes.keys() == {"Orders", "Shop"}


def test_connecting_leaves_a_list_of_conditions_alone():
    with pytest.raises(InputError, match="by rules"):
        edit(RULED, "connect", origin="Orders", target="Fleet")


def test_the_canvas_has_each_condition_and_lost(site):
    links = site.ask("outline", text=RULED, path="m.yaml")["links"]
    labels = {(own["origin"], own["target"]): own["label"] for own in links if own["way"] == "to"}
    assert labels["Orders", "lost"] == "by rule 1"
    assert labels["Orders", "Shop"] == "by rule 2, otherwise"
    assert labels["Shop", "lost"] == "10%"
    assert ("Orders", "exit") not in labels


def test_the_picture_spells_out_each_condition():
    svg = model(RULED).plot().svg
    assert ">if 1 lost<" in svg and ">10% lost<" in svg
    assert "Orders, if 1: Shop.waiting + Shop[rush].jobs &gt;= limit" in svg


def test_a_playback_follows_servers_that_a_control_adds_and_jobs_that_are_lost():
    text = """
    variables: {pods: 1}
    controls: [{every: 2, assign: {pods: 3}}]
    sources: {In: {times: [1, 3], to: [{if: now > 2, to: lost}, {to: Desk}]}}
    stations: {Desk: {servers: pods, service: 5}}
    """
    frames = Playback(model(text)).more()["frames"]
    states = [(f["time"], own) for f in frames for own in f["states"] if own["name"] == "Desk"]
    assert {time: (own["busy"], own["idle"], own["off"]) for time, own in states}[2] == (1, 2, 0)
    moves = [move for frame in frames for move in frame["moves"]]
    assert moves == [("In", "Desk"), ("In", None), ("Desk", "exit")]
