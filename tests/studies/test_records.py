"""What every study's request and record must do, whichever study it is."""

import inspect
import json
import pickle
import re
import subprocess
import sys

import pytest

import sojourn
from reports import BOLD, COMMANDS, MODEL, made
from sojourn.studies.catalog import STUDIES
from sojourn.studies.run.details import Details
from sojourn.studies.saved_results import record_of
from sojourn.studies.staff.request import READING_A_REPORT
from support import command, model


def test_every_study_has_a_sample_here():
    assert set(COMMANDS) == set(STUDIES)


@pytest.mark.parametrize("name", STUDIES)
def test_a_request_offers_only_what_the_library_function_takes(name):
    request, taken = STUDIES[name], inspect.signature(getattr(sojourn, name)).parameters
    assert request.search is getattr(sojourn, name)
    for option in request.options[1:]:
        known = sojourn.RunSettings.model_fields if "settings" in taken else ()
        is_passed_on = name == "staff" and option in READING_A_REPORT
        assert option.name in taken or option.name in known or is_passed_on
        assert option.help.endswith(".")


def test_help_loads_no_study_and_no_heavy_library():
    script = "import sys; from sojourn.cli.main import execute; execute(['--help']); "
    script += "print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    loaded = done.stdout.split()
    assert "sojourn.studies.run.request" in loaded
    assert not [n for n in loaded if re.fullmatch(r"numpy|pydantic|rich|sojourn.*\.search", n)]


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_record_that_was_read_writes_the_same_json(kind):
    again = record_of(made(kind).data).data()
    assert json.loads(json.dumps(again)) == made(kind).data


@pytest.mark.parametrize("kind", COMMANDS)
def test_every_record_prints_and_shows_in_a_notebook_with_names_as_text(kind):
    record = record_of(made(kind).data)
    assert BOLD in str(record)
    view = record._repr_html_()
    assert "<table" in view and "&lt;b&gt;x&lt;/b&gt;" in view
    assert BOLD not in view and "<img" not in view


@pytest.mark.parametrize("kind", COMMANDS)
def test_every_record_writes_the_report_that_its_command_does(kind, tmp_path):
    record_of(made(kind).data).report(tmp_path / "report.html", jobs=1)
    is_same = (tmp_path / "report.html").read_text(encoding="utf-8") == made(kind).html
    assert is_same


def test_a_saved_run_prints_as_the_run_did_and_can_be_run_again():
    result = sojourn.run(model(json.dumps(MODEL)), every=60, percentiles=[80], jobs=1)
    read = record_of(json.loads(json.dumps(result.data())))
    assert str(read) == str(result) and "wait_p80" in str(read)
    assert dict(sojourn.run(read.model, jobs=1)) == dict(read)


def test_a_run_that_is_only_printed_works_out_nothing_for_pictures(monkeypatch, tmp_path):
    monkeypatch.setattr(Details, "of", lambda *_: pytest.fail("it did"))
    (tmp_path / "model.yaml").write_text(json.dumps(MODEL))
    assert "throughput" in command("run", tmp_path / "model.yaml", "--jobs", 1).out


@pytest.mark.parametrize("example", ["branch", "emergency-department"])
def test_a_run_with_an_allowance_for_long_times_survives_pickling(example):
    result = sojourn.run(sojourn.example(example), seed=1, replications=3, jobs=1)
    assert result.estimator.blind_spots.allowances()
    again = pickle.loads(pickle.dumps(result))
    assert again.data() == result.data()
    assert again.percentile("system.response", 80) == result.percentile("system.response", 80)


def test_a_comparison_survives_pickling():
    branch = sojourn.example("branch")
    models = {"four": sojourn.changed(branch, {"tellers": 4}), "three": branch}
    comparison = sojourn.compare(models, seed=1, replications=3, jobs=1)
    assert str(pickle.loads(pickle.dumps(comparison))) == str(comparison)


def test_what_a_run_hands_out_is_plain_enough_for_any_library_to_write():
    text = "sources: {In: {rate: 0.5, to: Desk}}\nstations: {Desk: {service: exponential(mean=1)}}"
    result = sojourn.run(model(text), seed=1, precision=0.2, jobs=1)
    keys = [*result, *result.replication_frame().columns, result.data()["precision"]["address"]]
    assert {type(key) for key in keys} == {str}


def test_a_solution_survives_pickling():
    solution = record_of(made("solve").data)
    assert str(pickle.loads(pickle.dumps(solution))) == str(solution)
