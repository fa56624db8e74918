"""A sweep is the same thing in Python, in JSON, in the folder of --out and on its page."""

import json

import pytest

import sojourn
from sojourn.runner.execution.folder import Folder
from sojourn.studies.common.stored import from_data
from support import model

LINE = """
time_unit: min
parameters: {agents: 2}
sources: {Calls: {rate: 1, until: 200, to: api.gateway}}
stations:
  api.gateway: {servers: agents, service: exponential(mean=1.5), to: Desk}
  Desk: {service: exponential(mean=0.8)}
run: {replications: 8, seed: 2}
"""


def swept(**options):
    vary = {"agents": [0.5, 1, 3], "Desk.service": [sojourn.exponential(mean=0.8)]}
    return sojourn.sweep(model(LINE), vary, jobs=1, **options)


def test_its_json_reads_back_as_the_same_sweep(tmp_path):
    live = swept(metrics=["api.gateway.wait_p99.5", "response"])
    saved = from_data(sojourn.Sweep, json.loads(json.dumps(live.data())))
    assert [point.status for point in saved.points] == ["invalid", "overloaded", "ok"]
    assert saved.data() == live.data() and saved.frame().equals(live.frame())
    assert str(saved) == str(live) and saved._repr_html_() == live._repr_html_()
    live.report(tmp_path / "live.html")
    saved.report(tmp_path / "saved.html")
    assert (tmp_path / "live.html").read_bytes() == (tmp_path / "saved.html").read_bytes()


def test_the_bottleneck_follows_the_overload():
    found = swept()
    assert [point.overloaded for point in found.points] == [[], ["api.gateway"], []]
    assert list(found.page().findings()) == [
        "The bottleneck moves: it is api.gateway at 1 setting and Desk at 1 setting."
    ]


def test_a_status_does_not_follow_from_the_words_of_a_name():
    crowded = LINE.replace("Desk", "overloaded")
    [point] = sojourn.sweep(model(crowded), {"run.max_jobs": [2]}, jobs=1).points
    assert point.status == "no_answer"


def test_an_interval_with_no_upper_bound_overlaps_those_above_it():
    found = swept(metrics="system.response")
    found.points[2].estimates["system.response"] = sojourn.Estimate(5.0, 4.0, float("inf"))
    assert found.page().answer().endswith("so it may be chance.")


@pytest.mark.parametrize("is_readable", [True, False])
def test_kept_points_come_back_whole_or_are_run_again(tmp_path, is_readable):
    first = swept(out=tmp_path)
    for file in () if is_readable else (tmp_path / "points").iterdir():
        Folder(tmp_path).write(f"points/{file.name}", {"status": "ok"})
    again = swept(out=tmp_path)
    assert again.data()["points"] == first.data()["points"]
    assert len(again.notes) == is_readable
