"""An optimum and a staffing each write their JSON, read it back, and say the same from either."""

import dataclasses
import functools
import json
import math
import shlex
from pathlib import Path

import pytest

import sojourn
from sojourn.render.page import Facts, Listing
from sojourn.studies.common.stored import from_data
from support import command, model

STORED = Path(__file__).parents[2] / "stored" / "0.1.0"
SHOP = """
name: <b>Shop</b>
time_unit: min
parameters: {n: 2}
sources:
  In: {rate: "timetable([0.3, 0.7], every=30)", until: 60, to: api.v2}
stations:
  api.v2: {servers: "timetable([n, 1], every=30)", service: exponential(mean=2), target_wait: 1}
run: {clock: "08:00"}
"""
QUESTIONS = {
    "optimize": {
        "vary": {"api.v2.servers": [1, 3, math.inf], "api.v2.discipline": ["fifo", "lifo"]},
        "minimize": "api.v2.wait_p99.5 + 2 * api.v2.jobs",
        "require": ["queue <= 1", "service_level >= 60%"],
        "precision": "20%",
    },
    "staff": {
        "every": 30,
        "require": "queue <= 0.5",
        "shifts": ["30min", (60, [0])],
        "min_servers": 1,
        "replications": 20,
    },
}
both = pytest.mark.parametrize("kind", QUESTIONS)


@functools.cache
def answer(kind):
    study = getattr(sojourn, kind)
    return study(model(SHOP), set={"api.v2.target_wait": 2}, seed=1, jobs=1, **QUESTIONS[kind])


def read_back(record):
    return from_data(type(record), json.loads(json.dumps(record.data(), allow_nan=False)))


@both
def test_it_is_the_same_after_a_trip_through_json(kind):
    record, saved = answer(kind), read_back(answer(kind))
    assert saved.data() == record.data() and str(saved) == str(record)
    assert [note.kind for note in saved.notes] == [note.kind for note in record.notes]
    waits = (sojourn.run(own.model, replications=2, seed=1, jobs=1) for own in (record, saved))
    assert next(waits)["api.v2.wait"] == next(waits)["api.v2.wait"]


@both
def test_the_command_in_its_report_gives_all_of_it_again(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = answer(kind).page().sections()[-1].blocks
    for listing in (block for block in blocks if isinstance(block, Listing)):
        Path(listing.download).write_text(listing.text)
    facts = dict(next(block for block in blocks if isinstance(block, Facts)).pairs)
    again = command(*shlex.split(facts["Command"])[1:], "--json", "--jobs", 1).json
    ignored = {"wall_time": 0, "written": None}
    assert again | ignored == answer(kind).data() | ignored
    assert kind == "optimize" or again["before"]["intervals"][1]["missed"]


@both
def test_a_report_and_a_notebook_show_its_table(kind, tmp_path):
    answer(kind).report(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Shop" in report and "<b>Shop" not in report
    for html in (report, answer(kind)._repr_html_()):
        assert "<table" in html and {"staff": ">Queue<"}.get(kind, "Queue at api.v2") in html


@both
def test_an_interrupted_search_offers_no_command(kind):
    blocks = dataclasses.replace(answer(kind), partial=True).page().sections()[-1].blocks
    assert "Command" not in dict(blocks[0].pairs)


def test_how_a_timetable_was_made_is_no_warning():
    staffing = answer("staff")
    [note] = staffing.notes
    assert "only use of n" in note and not list(staffing.page().warnings())
    assert note in staffing.page().sections()[-2].blocks


@pytest.mark.parametrize(
    ("shape", "name"), [(sojourn.Optimum, "optimize"), (sojourn.Staffing, "staff")]
)
def test_a_result_of_the_first_release_is_read_whole(shape, name):
    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    old = json.loads((STORED / f"{name}.json").read_bytes())
    record = from_data(shape, old)
    assert holds(record.data(), old)
    page = record.page()
    assert "an average wait at Café of at most 2 min" in " ".join([page.answer(), *page.findings()])
