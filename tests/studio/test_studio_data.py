"""Starting from data, over HTTP: uploads, questions as plain choices, and the fit."""

import http.client
import json
import os
import re
import time
from urllib.parse import quote

import pytest

import sojourn
from sojourn.formats.interval_reports.choices import ROLES
from sojourn.formats.model_file import from_text
from sojourn.studies.fit.request import FIT
from sojourn.studio.data import wording
from sojourn.studio.data.asking import ChosenDays, DataAsking
from sojourn.studio.data.files import UPLOAD_BYTES

REPORT = """\
Date,Interval,Offered,AHT
2025-03-03,09:00,21,4:05
2025-03-03,09:30,38,4:21
2025-03-04,09:00,19,3:49
2025-03-04,09:30,42,4:30
"""
AS_TYPED = re.compile(r"(?<!\w)--[a-z]|\w=[\"{]|\0")


def upload(site, name, content=b"Time,Calls\n", length=None, origin=None):
    connection = http.client.HTTPConnection(site.url.netloc, timeout=60)
    headers = {"Origin": origin or site.origin, "Content-Length": str(length or len(content))}
    path = f"{site.url.path}api/data/upload?name={quote(name, safe='')}"
    connection.request("POST", path, content, headers)
    if length:
        connection.sock.shutdown(1)
    with connection.getresponse() as response:
        is_json = response.headers.get_content_type() == "application/json"
        return json.load(response) if is_json else response.status


def look(site, text, **asking):
    (site.folder / "data.csv").write_text(text)
    return site.ask("data/look", name="data.csv", **asking)


def fitted(site, **asking):
    started = site.ask("data/fit", name="data.csv", **asking)
    job = site.studio.jobs[started["id"]]
    job.process.wait(300)
    while job.status == "running":  # its answer is still being read
        time.sleep(0.01)
    assert job.status == "done", job.state()
    return job


def test_an_upload_replaces_nothing_and_is_not_kept_twice(site):
    (site.folder / "calls.csv").write_text("mine")
    assert upload(site, "calls.csv") == {"name": "calls-2.csv"}
    assert upload(site, "calls.csv") == {"name": "calls-2.csv"}
    assert upload(site, "calls.csv", b"other") == {"name": "calls-3.csv"}
    assert upload(site, "été 9:30?.CSV") == {"name": "été 9_30_.CSV"}
    assert (site.folder / "calls.csv").read_text() == "mine"
    assert (site.folder / "calls-2.csv").read_text() == "Time,Calls\n"
    assert len(site.ask("data/files")["files"]) == 4


@pytest.mark.parametrize(
    "name",
    [
        "../up.csv",
        "in/down.csv",
        "..\\up.csv",
        ".hidden.csv",
        "a.yaml",
        "a.py",
        "",
        "x" * 300 + ".csv",
    ],
)
def test_an_upload_needs_a_plain_name_of_a_data_file(site, name):
    assert upload(site, name)["problem"]["cause"]
    assert [path.name for path in site.folder.parent.rglob("*")] == ["models"]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_no_link_leads_out_of_the_folder(site):
    (site.folder.parent / "secret.csv").write_text(REPORT)
    (site.folder / "there.csv").symlink_to("../secret.csv")
    (site.folder / "gone.csv").symlink_to("../made.csv")
    assert upload(site, "there.csv", REPORT.encode()) == {"name": "there-2.csv"}
    assert upload(site, "gone.csv") == {"name": "gone-2.csv"}
    assert not (site.folder.parent / "made.csv").exists()
    for route in "look", "version", "fit":
        for name in "there.csv", "../secret.csv":
            refusal = site.ask(f"data/{route}", name=name, kind="report")
            assert "is outside" in refusal["problem"]["cause"]


def test_an_upload_that_is_too_large_cut_short_or_from_another_page_leaves_nothing(site):
    offered = site.ask("data/offer", name="big.csv", size=UPLOAD_BYTES + 1)
    assert "larger than 200 MB" in offered["problem"]["cause"]
    assert upload(site, "big.csv", length=UPLOAD_BYTES + 1) == offered
    assert upload(site, "short.csv", length=1000) == 400
    assert upload(site, "a.csv", origin="null") == 403
    assert not list(site.folder.iterdir())


def rows(header, row, count=12):
    return "\n".join([header, *(row.format(n=n, m=n + 10, k=n % 2) for n in range(count))]) + "\n"


QUESTIONS = {
    "Day, then month": "Date,Interval,Offered,AHT\n03/04/2025,09:00,21,4:05\n"
    "03/04/2025,09:30,38,4:21\n03/05/2025,09:00,19,3:49\n03/05/2025,09:30,42,4:30\n",
    "'AHT' is in minutes": "Time,Calls,AHT\n09:00,21,45\n09:30,38,44\n10:00,30,46\n",
    "Each queue has its own team": "Time,Queue,Calls,AHT (s)\n09:00,A,21,240\n09:00,B,8,200\n"
    "09:30,A,20,250\n09:30,B,9,210\n",
    "'Duration' is in seconds": rows("Arrival,Duration", "2024-03-04 09:{m}:07,2{m}"),
    "Arrival time: 'Beep'": rows("Beep,Duration (s)", "{m}.5,2{n}"),
}


@pytest.mark.parametrize("label", QUESTIONS)
def test_a_question_is_a_plain_choice_that_settles_it(site, label):
    asked = look(site, QUESTIONS[label])
    (question,) = asked["questions"]
    answers = {own["label"]: own["options"] for own in question["answers"]}
    assert not AS_TYPED.search(" ".join([question["text"], *answers]))
    assert "“" not in question["text"] and str(site.folder) not in question["text"]
    settled = look(site, QUESTIONS[label], answers=[answers[label]])
    assert settled["made"] == [{"place": 0, "label": label}]
    assert not settled["problem"] and question not in settled["questions"]


def test_every_role_can_be_picked_and_every_option_has_plain_words():
    columns = {own.name.removeprefix("job_") for own in FIT.options if own.metavar == "COLUMN"}
    assert wording.LOG_ROLES.keys() == columns
    assert wording.REPORT_ROLES.keys() == set(ROLES)
    reading = wording.PlainReading(as_flags=True)
    for option in FIT.options:
        assert not AS_TYPED.search(reading.spell(option.name) + reading.spell(option.name, "x"))


def test_a_later_answer_overrules_an_earlier_one_about_the_same_column_or_role():
    answers = [
        {"ignore": "A"},
        {"arrival": "B", "start": "C"},
        {"arrival": "A"},
        {"end": "C"},
        {"unit": "C=s"},
        {"unit": "C=min"},
        {"queues": "shared"},
        {"jobs": "99"},
    ]
    found, wrong = DataAsking(name="a.csv", answers=answers).keywords("log")
    assert found.pop("time_unit") == "auto"
    assert (found, wrong) == ({"arrival": "A", "end": "C", "unit": ["C=min"], "days": []}, {})


@pytest.mark.parametrize(("length", "unit"), [(40, "s"), (600, "min"), (14400, "h")])
def test_a_fitted_model_counts_in_a_unit_that_suits_its_services(tmp_path, length, unit):
    rows = [f"2025-03-03 09:{minute:02}:07,{length}" for minute in range(0, 60, 2)]
    (log := tmp_path / "log.csv").write_text("\n".join(["Arrival,Duration (s)", *rows]))
    keywords = DataAsking(name="log.csv").sound_keywords("log")
    fit = sojourn.fit(log, **keywords, servers=30, simulate=False)
    assert fit.time_unit == unit
    served = sojourn.run(fit.model, replications=2, jobs=1, seed=1)["system.response"].value
    assert served * {"s": 1, "min": 60, "h": 3600}[unit] == pytest.approx(length, rel=0.2)


def test_days_are_chosen_by_weekday_by_date_and_without_holidays(site):
    text = "Date,Time,Calls,AHT (s)\n" + "".join(
        f"2025-03-{day:02},{clock},{20 + day},240\n"
        for day in range(3, 17)
        for clock in ("09:00", "09:30")
    )
    for days, kept in [
        ({}, 14),
        ({"weekdays": ["sat", "sun"]}, 4),
        ({"first": "2025-03-10"}, 7),
        ({"last": "2025-03-05", "without": ["2025-03-03", "2025-03-05", "2025-04-01"]}, 1),
        ({"weekdays": ["mon", "tue"], "without": ["2025-03-04", "2025-03-05"]}, 3),
    ]:
        assert look(site, text, days=days)["used"] == 2 * kept
    for days in {"weekdays": []}, {"first": "2025-03-10", "last": "2025-03-09"}:
        with pytest.raises(sojourn.InputError, match="leaves no day"):
            ChosenDays(**days).words()


def test_a_grids_cells_are_not_counted_against_its_rows(site):
    grid = "Time,Wed,Thu,Fri\n09:00,10,12,11\n09:15,14,15,13\n09:30,12,16,12\n"
    found = look(site, grid, days={"weekdays": ["thu", "fri"]})
    assert found["used"] is None and [own["rows"] for own in found["left_out"]] == [3]


def test_a_log_with_no_service_time_says_so_until_a_column_is_picked(site):
    text = rows("Arrival,Score", "2024-03-04 09:{m}:07,{n}.5")
    assert "no station" in look(site, text, answers=[{"count": "none"}])["lacks"]
    assert not look(site, text, answers=[{"duration": "Score"}, {"unit": "Score=s"}])["lacks"]


def test_a_box_that_could_be_misread_is_refused_and_the_table_still_shows(site):
    boxes = {"handle_time": "4:05", "patience": "1,5", "servers": "2.5", "hours": "late"}
    found = look(site, REPORT, boxes=boxes)
    assert found["wrong"].keys() == boxes.keys() and found["rows"] == 4
    assert not AS_TYPED.search(" ".join(found["wrong"].values()))
    refusal = site.ask("data/fit", name="data.csv", kind="report", boxes=boxes)
    assert refusal["problem"]["path"] == ["handle_time"]


def test_a_stated_target_wait_is_not_overruled_and_a_missing_handle_time_is_asked_for(site):
    text = "Time,Calls,Service level 30 seconds\n09:00,21,80%\n09:30,38,70%\n"
    fields = {own["name"]: own for own in look(site, text)["fields"]}
    assert "start" not in fields["target_wait"] and "30 s" in fields["target_wait"]["blank"]
    assert fields["handle_time"]["is_needed"]


def test_a_reports_fit_is_that_of_the_command_in_the_pages_own_words(site):
    look(site, REPORT)
    boxes = {"target_wait": "30", "patience": "2", "handle_time": "5"}
    said = {"answers": [{"kind": "forecast"}], "days": {"first": "2025-03-04"}}
    job = fitted(site, kind="report", boxes=boxes, units={"handle_time": "min"}, **said)
    assert from_text(job.answer["text"]).run.first_day == "Tuesday"
    same = sojourn.fit(
        site.folder / "data.csv",
        kind="forecast",
        days="tue",
        target_wait="30s",
        patience="2min",
        handle_time="5min",
    )
    assert from_text(job.answer["text"]) == same.model
    assert not AS_TYPED.search(" ".join(job.record["interval_report"]["assumed"]))
    assert job.record["log_file"] == "data.csv"
    (site.folder / "data.yaml").touch()
    assert site.ask("data/version", name="data.csv")["model"] == "data-2.yaml"


def test_a_logs_model_gets_the_target_wait_that_staffing_needs(site):
    look(site, rows("Arrival,Start,End", "09:{m}:00,09:{m}:0{k},09:{m}:4{k}"))
    job = fitted(site, kind="log", boxes={"target_wait": "2"}, units={"target_wait": "min"})
    assert from_text(job.answer["text"]).stations["Service"].target_wait == "2 min"
    assert job.record["model"]["stations"]["Service"]["target_wait"] == "2 min"


def test_a_log_shows_its_dates_and_keeps_to_its_opening_hours(site):
    moments = "2025-03-03 06:59", "2025-03-04 07:00", "2025-03-05 17:59", "2025-03-06 18:00"
    text = "Arrival,Duration (s)\n" + "".join(f"{moment}:07,40\n" for moment in moments)
    assert look(site, text)["dates"] == "They run from Mon 3 Mar 2025 to Thu 6 Mar 2025."
    by_day = look(site, text, boxes={"hours": "07:00-18:00"})
    assert (by_day["used"], by_day["dates"][14:]) == (2, "Tue 4 Mar 2025 to Wed 5 Mar 2025.")
    assert look(site, text, boxes={"hours": "18:00-07:00"})["used"] == 2
    assert look(site, REPORT)["dates"] == "They run from Mon 3 Mar 2025 to Tue 4 Mar 2025."


def test_a_service_time_is_made_from_a_column_without_a_formula(site):
    text = rows("Arrival,Items in order", "2024-03-04 09:{m}:0{k},{k}")
    fields = {own["label"]: own["name"] for own in look(site, text)["fields"]}
    each = fields["Plus, for each of 'Items in order'"]
    boxes = {"service": "30", each: "0.5", "servers": "2"}
    job = fitted(site, kind="log", boxes=boxes, units={each: "min"})
    items = [float(line.split(",")[1]) for line in text.splitlines()[1:]]
    mean = job.record["stations"]["Service"]["service"]["mean"]
    assert mean == pytest.approx(30 + 30 * sum(items) / len(items))
