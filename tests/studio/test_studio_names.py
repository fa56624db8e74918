"""A name that is changed or deleted is followed through keys, rules, controls and scenarios."""

import re

import pytest
from model.operated import OPERATED
from ruled import RULED
from studio.test_studio_edits import BRANCH, comments, data, edit

from sojourn import InputError, changed
from sojourn.formats.examples import example_text
from sojourn.model.planning.validation import validate
from support import model

NAMED = """\
time_unit: min
parameters: {pace: 4, share: 0.25, crew: 2, twice: 2 * pace}
classes: {vip: , plain: }
pools: {Nurses: crew}
variables: {pods: 1}
sources:
  Door:
    interarrival: exponential(mean=pace)
    class: {vip: share, plain: 1 - share}
    attributes: {bulk: 2}
    to: {Desk: share, Annex: 1 - share}
stations:
  Desk:
    service: job.bulk * twice
    uses: {Nurses: crew - 1}
    discipline: least(job.bulk * pace)
    start_if: Nurses.free > 0 or server.grade > pods
    assign: {job.bulk: job.bulk + 1, pods: pods}
    per_class: {vip: {service: pace}}
    servers:
      Ann: {classes: [vip], attributes: {grade: 1}}
      Bob: {count: pods, attributes: {grade: 2}}
  Annex: {service: 1, balk: {2: share}}
controls:
  - {every: pace, assign: {pods: "max(pods, Desk[vip].waiting)"}}
measures:
  tardy: {per_job: job.age > pace, at: Desk}
  worst: {per_run: 'tardy + node("Desk/Ann").utilization'}
scenarios:
  quick: {pace: 3, pods: 2, Nurses: 3, parameters.crew: 3}
  skilled:
    Desk.servers.Ann.count: crew  # hired
    Desk.per_class.vip.service: 2 * pace
    Door.attributes.bulk: 3
    vip.priority: -1
    Door.interarrival.mean: pace + 1
  routed:
    Door.to: {Desk: 0.5, Annex: 0.5}
    stations.Annex.uses: Nurses
    controls.1.assign.pods: Desk.jobs + 1
    measures.tardy.at: Annex
run: {until: 25 * pace, precision: {Desk/Ann.utilization: 50%, system.tardy: 50%}}
"""
NAMES = [
    *(["parameters", name] for name in ("pace", "share", "crew")),
    ["variables", "pods"],
    ["pools", "Nurses"],
    ["classes", "vip"],
    ["measures", "tardy"],
    ["sources", "Door"],
    ["stations", "Desk"],
    ["stations", "Annex"],
    ["stations", "Desk", "servers", "Ann"],
    ["sources", "Door", "attributes", "bulk"],
    ["stations", "Desk", "servers", "Bob", "attributes", "grade"],
]


def require_valid(text):
    """With each of its scenarios."""
    network = model(text)
    validate(network)
    for changes in network.scenarios.values():
        validate(changed(network, changes))


@pytest.mark.parametrize("path", NAMES, ids=lambda path: path[-1])
def test_a_new_name_reaches_everywhere_and_nothing_else_changes(path):
    text = edit(NAMED, "rename", path=path, name="fresh")
    assert data(text) == data(re.sub(rf"\b{path[-1]}\b", "fresh", NAMED))
    assert comments(text) == comments(NAMED)
    require_valid(text)


def test_a_name_with_a_space_and_a_dot_still_works_in_scenarios():
    require_valid(edit(NAMED, "rename", path=["stations", "Desk"], name="St. John's desk"))


@pytest.mark.parametrize("word", ["min", "drop", "fifo", "exponential", "mean", "customer"])
def test_words_that_only_look_like_a_parameter_are_left(word):
    text = (
        "time_unit: min\njob_word: customer\nparameters: {NAME: 2}\nstations:\n"
        "  A: {service: exponential(mean=NAME),\n"
        "    when_full: drop, discipline: fifo, patience: 5 min}\n"
    )
    renamed = edit(text.replace("NAME", word), "rename", path=["parameters", word], name="x")
    assert renamed == text.replace("NAME", "x")


@pytest.mark.parametrize(
    ("name", "words"),
    [("hour", "already uses"), ("two words", "letters, digits"), ("if", "letters")],
)
def test_a_name_that_would_change_a_formula_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        edit(BRANCH, "rename", path=["parameters", "tellers"], name=name)


def deleted(site, text, *path):
    answer = site.ask("edit", text=text, edit={"do": "delete", "path": path})
    assert answer["problem"] is None, path
    network = model(answer["text"])
    for changes in network.scenarios.values():
        changed(network, changes, must_matter=False)
    return answer


def test_deleting_the_station_that_a_source_feeds_warns(site):
    assert site.ask("outline", text=BRANCH)["warnings"] == []
    assert deleted(site, BRANCH, "stations", "Tellers")["warnings"] == [
        "Customers from Door reach no station. Connect it to one.",
        "No customer reaches Advisor.",
    ]


SPLIT = """\
classes: {a: , b: , c: }
sources: {In: {rate: 1, class: {a: %s, b: %s, c: %s}, to: {A: 0.6, B: 0.3, C: 0.1}}}
stations: {A: {service: 1}, B: {service: 1}, C: {service: 1}}
parameters: {p: 0.2}
"""


@pytest.mark.parametrize(
    ("shares", "left"),
    [
        (("0.6", "0.2", "0.2"), ["0.75", "0.25"]),
        (("60%", "20%", "20%"), ["75%", "25%"]),
        (("0.6", "0.3", "0.1"), ["2/3", "1/3"]),
        (("0", "0", "1"), ["0.5", "0.5"]),
        (("p", "0.3", "0.7 - p"), ["(p) / (p + 0.3)", "(0.3) / (p + 0.3)"]),
    ],
)
def test_the_classes_that_are_left_keep_their_proportions(site, shares, left):
    text = deleted(site, SPLIT % shares, "classes", "c")["text"]
    assert list(data(text)["sources"]["In"]["class"].values()) == left


def test_a_deleted_route_gives_its_share_to_exit_and_exit_gives_its_own_to_the_rest(site):
    text = deleted(site, SPLIT % (1, 0, 0), "sources", "In", "to", "C")["text"]
    assert data(text)["sources"]["In"]["to"] == {"A": "0.6", "B": "0.3", "exit": "0.1"}
    text = deleted(site, text, "sources", "In", "to", "exit")["text"]
    assert data(text)["sources"]["In"]["to"] == {"A": "2/3", "B": "1/3"}


def test_advice_about_probabilities_in_a_file_is_not_about_python(site):
    cause = site.ask("outline", text=BRANCH.replace("0.85", "0.75"))["problem"]["cause"]
    assert "sum to 0.9" in cause and not re.search("Python|normalize", cause)


def test_what_else_a_deletion_changes_is_said(site):
    answer = deleted(site, NAMED, "classes", "vip")
    after = data(answer["text"])
    assert list(after["stations"]["Desk"]["servers"]) == ["Bob"]
    assert after["controls"][0]["assign"]["pods"] == "max(pods, 0)"
    for words in ("server Ann", "measure worst", "no longer sets vip.priority", "max(pods, 0)"):
        assert any(words in remark for remark in answer["remarks"])
    answer = deleted(site, OPERATED, "stations", "Bench")
    assert "Ship › Give back had to go too." in answer["remarks"]


def test_a_scenario_follows_a_list_that_has_lost_an_item(site):
    text = RULED.replace("controls.1.every: 5", "controls.1.every: 5, controls.2.delay: 1")
    after = data(deleted(site, text, "controls", 0)["text"])
    assert [key for key in after["scenarios"]["other"] if "controls" in key] == ["controls.1.delay"]


@pytest.mark.parametrize(
    "path", [["parameters", "pace"], ["variables", "pods"], ["pools", "Nurses"]]
)
def test_what_a_formula_still_reads_is_not_deleted(path):
    with pytest.raises(InputError, match="is still needed by"):
        edit(NAMED, "delete", path=path)


BLOCK = """\
stations:
  # about A
  A:
    to:
      # mostly
      B: 0.3  # measured in May
      exit: 0.7  # the rest
  # about B
  B: {}
  # about C
  C: {}
"""
BRACKETED = """\
stations: {
  # about A
  A: {to: {
      # mostly
      B: 0.3,  # measured in May
      exit: 0.7  # the rest
  }},
  # about B
  B: {},
  # about C
  C: {}
}
"""


@pytest.mark.parametrize("text", [BLOCK, BRACKETED], ids=["block", "bracketed"])
def test_comments_stay_with_their_probability_and_go_with_their_station(text):
    shares = [["C", "0.4"], ["exit", "0.6"]]
    after = edit(text, "set", path=["stations", "A", "to"], value=shares)
    assert after == text.replace("B: 0.3", "C: 0.4").replace("0.7", "0.6")
    for name in "BC":
        assert f"# about {name}" not in edit(after, "delete", path=["stations", name])
    assert comments(edit(after, "delete", path=["stations", "B"])) == [
        own for own in comments(text) if own != "# about B"
    ]


def test_several_edits_are_made_together_or_not_at_all(site):
    edits = [
        {"do": "put", "path": ["pools"], "packed": {"pairs": [["2", "1"], ["1", "5"]]}},
        {"do": "append", "path": ["run", "percentiles"], "packed": "80"},
    ]
    after = data(edit(BRANCH, "several", edits=edits))
    assert (list(after["pools"]), after["run"]["percentiles"]) == (["2", "1"], ["80"])
    edits.append({"do": "delete", "path": ["stations", "Gone"]})
    assert "text" not in site.ask("edit", text=BRANCH, edit={"do": "several", "edits": edits})


def test_a_changed_data_file_makes_it_another_model(site):
    text = "sources: {In: {times: \"sequence(file='a.csv')\"}}"
    prints = set()
    for content in ("t\n1\n", "t\n1\n2\n"):
        (site.folder / "a.csv").write_text(content)
        prints.add(site.ask("outline", text=text)["fingerprint"])
    assert len(prints) == 2


def test_the_canvas_calls_servers_by_the_models_word(site):
    captions = [node["caption"] for node in site.ask("outline", text=BRANCH)["nodes"]]
    assert captions == ["source", "3 tellers", "1 advisor"]


HEADED = "stations:\n  A: {service: 1}\n\n  # Back office\n\n  B: {service: 1}\n  C: {service: 1}\n"


def test_a_comment_that_stands_apart_outlasts_its_node_and_the_user_is_told(site):
    answer = deleted(site, HEADED, "stations", "B")
    assert answer["text"] == HEADED.replace("  B: {service: 1}\n", "")
    assert answer["remarks"] == ["The comment '# Back office' stood apart, and was kept."]
    assert deleted(site, HEADED, "stations", "C")["remarks"] == []


def test_a_scenario_that_is_left_with_no_effect_goes(site):
    text = BRANCH + "scenarios:\n  hire: {tellers: 4}\n  both: {tellers: 4, Advisor.servers: 2}\n"
    answer = deleted(site, text, "stations", "Tellers")
    assert data(answer["text"])["scenarios"] == {"both": {"Advisor.servers": "2"}}


def test_a_refusal_names_the_scenario_that_needs_it():
    text = BRANCH.replace("tellers: 3", "tellers: 3\n  extra: 1")
    text += "scenarios:\n  hire: {Advisor.servers: 1 + extra}\n"
    with pytest.raises(InputError, match="needed by the scenario hire, at Advisor › Servers"):
        edit(text, "delete", path=["parameters", "extra"])


def test_a_new_name_takes_over_nothing():
    scenarios = data(edit(NAMED, "rename", path=["parameters", "pace"], name="Nurses"))["scenarios"]
    assert (scenarios["quick"]["Nurses"], scenarios["quick"]["pools.Nurses"]) == ("3", "3")
    text = edit(NAMED, "rename", path=["stations", "Desk"], name="server")
    assert 'node("server")[vip].waiting' in text
    assert data(edit(text, "rename", path=["stations", "server"], name="Desk")) == data(NAMED)
    with pytest.raises(InputError, match="already uses 'lost'"):
        edit(example_text("web-service"), "rename", path=["stations", "Database"], name="lost")


def test_scenarios_follow_steps_that_change_places():
    text = example_text("re-entrant-line") + "  x: {lot.route.1.service: 1, lot.route.2.service: 2}"
    after = data(edit(text, "rise", path=["classes", "lot", "route", 1]))
    assert after["classes"]["lot"]["route"][0]["at"] == "Printer"
    assert after["scenarios"]["x"] == {"lot.route.2.service": "1", "lot.route.1.service": "2"}


def test_a_scenario_that_no_longer_fits_is_pointed_out(site):
    text = BRANCH + "scenarios:\n  slow: {Advisor.service.mean: 30}\n"
    change = {"do": "shape", "path": ["stations", "Advisor", "service"], "shape": "uniform"}
    (warning,) = site.ask("edit", text=text, edit=change)["warnings"]
    assert warning.startswith("The scenario slow can't be compared. Advisor › Service time")
