"""A comparison is the same thing in Python, in JSON and on its page."""

import json
import math
import shlex

import pytest
from pydantic import ValidationError

import sojourn
from sojourn import Estimate
from sojourn.statistics.pairing import verdict_between
from sojourn.studies.common.stored import from_data
from support import command, model

DESK = """
time_unit: min
sources: {Calls: {rate: 1, until: 200, to: api.gateway}}
stations: {api.gateway: {service: exponential(mean=1.5), target_wait: 1}}
scenarios: {"<three>": {api.gateway.servers: 3}}
run: {replications: 20, seed: 2}
"""


@pytest.fixture(scope="module")
def live():
    return sojourn.compare(model(DESK), metrics=["wait_p99.5", "service_level"], jobs=1)


def test_its_json_reads_back_as_the_same_comparison(live, tmp_path):
    saved = from_data(sojourn.Comparison, json.loads(json.dumps(live.data())))
    assert saved.differences["<three>"]["api.gateway.service_level"].verdict == "higher"
    assert saved.data() == live.data() and saved.frame().equals(live.frame())
    assert str(saved) == str(live) and saved._repr_html_() == live._repr_html_()
    assert "&lt;three&gt;" in live._repr_html_() and "<three>" not in live._repr_html_()
    live.report(tmp_path / "live.html")
    saved.report(tmp_path / "saved.html")
    assert (tmp_path / "live.html").read_bytes() == (tmp_path / "saved.html").read_bytes()


def test_a_scenarios_note_keeps_its_kind(live):
    [note] = (note for note in live.notes if note.kind == "overloaded")
    assert note.startswith("In baseline: ") and note.subject == "api.gateway"


def test_a_saved_verdict_must_follow_from_its_interval(live):
    data = live.data()
    data["scenarios"][1]["differences"]["api.gateway.service_level"]["verdict"] = "lower"
    with pytest.raises(ValidationError, match="doesn't follow"):
        from_data(sojourn.Comparison, data)


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (Estimate(2, 1, 3), "same"),
        (Estimate(5, 4, 6), "higher"),
        (Estimate(5, 4, math.inf), "higher"),
        (Estimate(0.5, 0.1, 0.9), "lower"),
        (Estimate(0.5, 0.1, math.inf), "unclear"),
        (Estimate(4, 3 + 1e-12, 5), "unclear"),
        (Estimate(9), "unclear"),
        (Estimate(None), "unclear"),
    ],
)
def test_unpaired_estimates_differ_only_if_their_intervals_are_apart(other, verdict):
    assert verdict_between(Estimate(2, 1, 3), other) == verdict


def test_following_a_reports_words_repeats_it_under_the_same_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changes = {"more hands": {"Agents.service": 4}}
    first = sojourn.compare(sojourn.example("call-centre"), changes, replications=3, jobs=1)
    facts, *listings = first.page().sections()[-1].blocks
    for listing in listings:
        (tmp_path / listing.download).write_text(listing.text, encoding="utf-8")
    again = command(*shlex.split(dict(facts.pairs)["Command"])[1:], "--jobs", 1, "--json").json
    for own, expected in zip(again["scenarios"], first.data()["scenarios"], strict=True):
        assert (own["name"], own["differences"]) == (expected["name"], expected["differences"])
