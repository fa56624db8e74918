"""What `sojourn staff` writes, and what it leaves alone."""

import csv
import ctypes
import json
import os

import pytest
import scipy.optimize

import sojourn
from sojourn.cli.output import ProgressBar
from support import command

# Jobs take 10 minutes and may not wait, so each hour needs a server for each job that comes at
# once: 2, 4, 0 and 1.
CLINIC = """
time_unit: min
sources:
  Door:
    times: [5, 5, 65, 65, 65, 65, 185]  # booked
    to: Desk
stations:
  Desk:
    servers: 1  # for now
    service: 10
    target_wait: 0
run: {clock: "08:00"}
"""
QUESTION = "--every", 60, "--require", "service_level>=1", "--jobs", 1


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clinic.yaml").write_text(CLINIC)


def test_it_writes_the_model_with_its_comments_and_its_data(tmp_path):
    (tmp_path / "times.csv").write_text("at\n5\n5\n65\n")
    (tmp_path / "plans").mkdir()
    text = CLINIC.replace("[5, 5, 65, 65, 65, 65, 185]", 'sequence(file="times.csv", column="at")')
    (tmp_path / "clinic.yaml").write_text(
        text.replace("servers: 1", "servers: timetable([1, 3], every=60)")
    )
    options = (
        "--write",
        "plans/new.yaml",
        "--csv",
        "new.csv",
        "--json",
        "--set",
        "Desk.service=5",
    )
    data = command("staff", "clinic.yaml", *QUESTION, *options).json
    assert (data["kind"], data["servers"], data["written"]) == (
        "staff",
        [2, 1],
        "plans/new.yaml",
    )
    assert (
        data["before"]["hours"],
        [each["missed"] for each in data["before"]["intervals"]],
    ) == (4, [True, False])
    assert [
        row["servers"] for row in csv.DictReader((tmp_path / "new.csv").read_text().splitlines())
    ] == ["2", "1"]
    written = (tmp_path / "plans/new.yaml").read_text()
    assert "# booked" in written and "# for now" in written
    result = sojourn.run(sojourn.load("plans/new.yaml"), replications=1)
    assert (result["Desk.service_level"].value, result["Desk.response"].value) == (1, 5)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_files_from_windows_give_the_same_model(tmp_path, encoding, newline):
    (tmp_path / "saved.yaml").write_text(CLINIC, encoding=encoding, newline=newline)
    for name in ("clinic.yaml", "saved.yaml"):
        assert command("staff", name, *QUESTION, "--seed", 1).status == 0
    assert (tmp_path / "saved-staffed.yaml").read_bytes() == (
        tmp_path / "clinic-staffed.yaml"
    ).read_bytes()


def test_a_station_shared_through_an_alias_is_changed_alone(tmp_path):
    text = CLINIC.replace("  Desk:\n", "  Desk: &desk\n").replace("run:", "  Spare: *desk\nrun:")
    (tmp_path / "clinic.yaml").write_text(text)
    assert command("staff", "clinic.yaml", *QUESTION, "--station", "Desk").status == 0
    stations = sojourn.load("clinic-staffed.yaml").stations
    assert "timetable" in stations["Desk"].servers and "timetable" not in str(
        stations["Spare"].servers
    )


def test_it_never_replaces_a_file_unasked(tmp_path):
    (tmp_path / "clinic-staffed.yaml").write_text("mine")
    assert "clinic-staffed-2.yaml" in command("staff", "clinic.yaml", *QUESTION).out
    refused = command("staff", "clinic.yaml", *QUESTION, "--write", "clinic-staffed.yaml")
    assert refused.status == 2 and "--force" in refused.err
    assert (tmp_path / "clinic-staffed.yaml").read_text() == "mine"
    assert (
        command("staff", "clinic.yaml", *QUESTION, "--write", "clinic.yaml", "--force").status == 2
    )
    assert (
        command(
            "staff", "clinic.yaml", *QUESTION, "--write", "clinic-staffed.yaml", "--force"
        ).status
        == 0
    )
    assert "timetable([2, 4, 0, 1]" in (tmp_path / "clinic-staffed.yaml").read_text()


def test_what_the_solver_prints_stays_out_of_the_output(monkeypatch, capfd):
    libc, milp = ctypes.CDLL("ucrtbase" if os.name == "nt" else None), scipy.optimize.milp
    monkeypatch.setattr(
        scipy.optimize,
        "milp",
        lambda *given, **keys: libc.puts(b"noise") and milp(*given, **keys),
    )
    assert command("staff", "clinic.yaml", *QUESTION, "--json").json["hours"] == 7
    libc.fflush(None)
    assert capfd.readouterr().out == ""


def test_ctrl_c_shows_the_timetable_so_far_and_writes_nothing(tmp_path, monkeypatch):
    def interrupt(bar, stage, done, total):
        if stage == "Confirming":
            raise KeyboardInterrupt

    monkeypatch.setattr(ProgressBar, "__call__", interrupt)
    outcome = command("staff", "clinic.yaml", *QUESTION, "--json", "--csv", "out.csv")
    data = json.loads(outcome.out)
    assert (outcome.status, data["partial"], data["written"], data["servers"]) == (
        130,
        True,
        None,
        [2, 4, 0, 1],
    )
    assert [path.name for path in tmp_path.iterdir()] == ["clinic.yaml"]


def test_a_failed_search_writes_nothing(tmp_path):
    assert command("staff", "clinic.yaml", *QUESTION, "--max-servers", 1).status == 3
    assert [path.name for path in tmp_path.iterdir()] == ["clinic.yaml"]
