"""Studies asked by forms: what the rows say, what a job gives, and what is made of its answer."""

import subprocess
import sys
import time

import joblib
import psutil
import pytest

import sojourn
from sojourn.errors import InputError
from sojourn.formats.examples import example_names, example_text
from sojourn.formats.yaml.editor import Document
from sojourn.model.planning.validation import validate
from sojourn.studies.catalog import STUDIES
from sojourn.studies.common.grid import axes_of
from sojourn.studio.studies.changes import PutScenario
from sojourn.studio.studies.forms import StudyForm, study_titles
from sojourn.studio.workspace import Draft, Workspace
from support import model

DESK = """# A small desk
time_unit: min
parameters:
  clerks: 1  # on duty
sources:
  Door: {rate: "timetable([20, 40], every=60) / hour", until: 120, to: Front desk}
stations:
  Front desk:
    servers: clerks  # all day
    service: exponential(mean=3)
    target_wait: 30 s
run: {replications: 20}
"""
ENDLESS = DESK.replace("replications: 20", "replications: 9000000")
LEVEL = {"figure": "Front desk.service_level", "sign": ">=", "value": "80"}
CLERKS = {"name": "clerks", "from": "1", "to": "5", "step": "1"}


def form_of(tmp_path, study, text=DESK):
    return StudyForm(STUDIES[study], Workspace(tmp_path), Draft(text=text))


def until(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def finished(site, study, text=DESK, **answers):
    job = site.ask("studies/start", study=study, text=text, answers=answers)
    until(lambda: site.ask("jobs")[study]["status"] != "running")
    return site.studio.jobs[job["id"]]


@pytest.mark.parametrize("name", example_names())
def test_all_that_a_form_offers_of_an_example_is_understood(tmp_path, name):
    network = sojourn.example(name)
    form = form_of(tmp_path, "optimize", example_text(name))
    lists = form.lists
    assert lists["numbers"] and lists["figures"]
    for item in lists["numbers"]:
        keywords = form.keywords({"vary": [{"name": item["value"], **item["fills"]}]})
        values = axes_of(keywords["vary"])[item["value"]]
        assert len(values) > 1
        sojourn.changed(network, {item["value"]: values[-1]}, must_matter=False)
    document = Document(example_text(name))
    same = [(item["value"], item["fills"]["value"]) for item in lists["settings"]]
    PutScenario(do="scenario", name="x", changes=same).apply(document)
    again = sojourn.changed(network, document.data["scenarios"]["x"], must_matter=False)
    assert validate(again).parts.nodes.keys() == validate(network).parts.nodes.keys()


def test_every_study_that_simulates_a_model_has_a_form():
    assert [own["name"] for own in study_titles()] == [
        "run",
        "compare",
        "sweep",
        "optimize",
        "staff",
    ]


def test_staffing_starts_with_a_requirement_of_every_station(tmp_path):
    fields = form_of(tmp_path, "staff", example_text("branch")).described()["fields"]
    (rows,) = (field["rows"] for field in fields if field["name"] == "require")
    assert [row["figure"] for row in rows] == ["Tellers.service_level", "Advisor.wait"]


def test_staffing_starts_with_a_requirement_of_each_class_that_has_its_own_target(tmp_path):
    text = """
    classes: {a: {}, b: {}}
    sources: {In: {rate: 1, until: 60, class: {a: 0.5, b: 0.5}, to: Desk}}
    stations:
      Desk:
        service: 1
        target_wait: 5
        target_service_level: 90%
        per_class: {a: {target_wait: 1}}
    """
    fields = form_of(tmp_path, "staff", text).described()["fields"]
    (rows,) = (field["rows"] for field in fields if field["name"] == "require")
    expected = [(f"Desk[{name}].service_level", "90") for name in "ab"]
    assert [(row["figure"], row["value"]) for row in rows] == expected


def test_the_lists_name_classes_and_teams_in_words(tmp_path):
    text = """
    classes: {Urgent: {}, Routine: {}}
    sources: {In: {rate: 1, until: 60, class: {Urgent: 0.5, Routine: 0.5}, to: Desk}}
    stations: {Desk: {service: 1, servers: {Ann: {}, Ben: {}}}}
    """
    lists = form_of(tmp_path, "staff", text).lists
    labels = {item["value"]: item["label"] for item in lists["figures"] + lists["teams"]}
    assert labels["Desk[Urgent].wait"] == "Average wait for Urgent at Desk"
    assert labels["Desk/Ann"] == "Ann at Desk"
    shown = [*labels.values(), *(item["group"] for item in lists["figures"])]
    assert not [words for words in shown if "[" in words or "/" in words]


def test_a_new_change_starts_on_a_plain_number_and_counts_step_by_whole_ones(tmp_path):
    text = """
    parameters: {demand: 1, early: 3, late: early + 1}
    sources: {In: {rate: demand, until: 20, to: Desk}}
    stations: {Desk: {service: 1, servers: "timetable([late, 2], every=10)"}}
    """
    lists = form_of(tmp_path, "sweep", text).lists
    ranks = {own["value"]: own["rank"] for own in lists["settings"]}
    assert ranks["early"] < ranks["demand"] < ranks["Desk.servers"]
    assert next(own for own in lists["numbers"] if own["value"] == "early")["fills"]["step"] == "1"


def test_the_staff_form_suits_a_week_with_its_own_intervals_and_no_target(tmp_path):
    def fields(text):
        return {own["name"]: own for own in form_of(tmp_path, "staff", text).described()["fields"]}

    day = fields(DESK)
    week = fields("""
    time_unit: h
    sources: {In: {rate: "timetable([1, 2, 1], every=24)", until: 72, to: Desk}}
    stations: {Desk: {service: 0.1}}
    run: {every: 0.25}
    """)
    assert (day["every"]["start"], week["every"]["start"]) == ("30", "15")
    assert (day["first_day"]["is_rare"], week["first_day"]["is_rare"]) == (True, False)
    assert "target_wait" in week and "target_wait" not in day


def test_rows_become_the_options_that_a_command_takes(tmp_path):
    shift = {"length": "4", "first": "08:00", "last": "12:00", "break": "30", "most": "5"}
    answers = {
        "every": [{"value": "30"}],
        "require": [LEVEL, {"figure": "Front desk.wait", "sign": "<=", "value": "20 s"}],
        "cost": [{"value": "18.5"}],
        "shrinkage": [{"value": "30"}],
        "shifts": [shift, {"length": "1:30"}],
        "seed": [{"value": " "}],
        "out": [{"value": "elsewhere"}],
    }
    assert form_of(tmp_path, "staff").keywords(answers) == {
        "every": "30 min",
        "require": ["Front desk.service_level >= 80%", "Front desk.wait <= 20 s"],
        "cost": ["18.5"],
        "shrinkage": ["30%"],
        "shifts": ["4 h at 08:00..12:00; break 30 min; most 5", "90 min"],
    }
    terms = [{"weight": "25"}, {"name": "Front desk.queue", "weight": "2 + 3"}]
    keywords = form_of(tmp_path, "optimize").keywords({"vary": [CLERKS], "minimize": terms})
    assert keywords["minimize"] == "25 * clerks + (2 + 3) * Front desk.queue"


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"vary": [CLERKS | {"from": "1,5"}]}, "has a comma"),
        ({"vary": [CLERKS | {"to": ""}]}, "fill in 'To'"),
        ({"vary": [CLERKS, CLERKS]}, "twice"),
        ({"vary": []}, "add at least one"),
        ({"vary": [CLERKS | {"name": "gone"}]}, "not among this model's choices"),
        ({"require": [LEVEL | {"value": "0.8"}]}, "may mean 80% or 0.8%"),
    ],
)
def test_an_unclear_answer_is_refused_at_its_question(tmp_path, answers, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        form_of(tmp_path, "optimize").keywords({"vary": [CLERKS]} | answers)
    assert refusal.value.path == tuple(answers)


def test_an_optimum_is_that_of_the_library_and_can_be_downloaded_and_adopted(site):
    job = finished(site, "optimize", vary=[CLERKS], minimize=[{}], require=[LEVEL])
    expected = sojourn.optimize(
        model(DESK),
        vary={"clerks": range(1, 6)},
        minimize="clerks",
        require="service_level >= 80%",
        seed=1,
        jobs=1,
    )
    assert job.record["best"] == expected.best
    assert job.record["estimates"] == expected.data()["estimates"]
    for ending, start in ("html", b"<!"), ("xlsx", b"PK"):
        with site.send("GET", f"{site.url.path}jobs/{job.id}/desk.{ending}") as response:
            assert response.read().startswith(start)
            assert response.headers["Content-Disposition"] == f"attachment; filename=desk.{ending}"
    (proposal,) = site.ask("jobs/answer", id=job.id)["proposals"]
    text = site.ask("edit", text=DESK, edit={"do": "adopt", "changes": proposal["changes"]})["text"]
    assert text == DESK.replace("clerks: 1", f"clerks: {expected.best['clerks']}")


def test_a_staffing_is_adopted_with_the_comments_kept(site):
    job = finished(site, "staff", every=[{"value": "60"}], require=[LEVEL])
    (proposal,) = site.ask("jobs/answer", id=job.id)["proposals"]
    answer = site.ask("edit", text=DESK, edit={"do": "adopt", "changes": proposal["changes"]})
    staffed = DESK.replace("servers: clerks", f"servers: {job.record['timetable']}")
    assert answer["text"] == staffed.replace("30 s\n", "30 s\n    target_service_level: 0.8\n")
    assert answer["remarks"] == []  # that `clerks` is now idle matters only to a scenario


def test_a_staffing_brings_what_it_assumed_and_leaves_the_scenarios_runnable(site):
    text = DESK + "scenarios:\n  two: {clerks: 2}\n  both: {clerks: 2, Door.until: 60}\n"
    slower = {"name": "Front desk.service.mean", "value": "6"}
    job = finished(site, "staff", text, every=[{"value": "60"}], require=[LEVEL], set=[slower])
    (proposal,) = site.ask("jobs/answer", id=job.id)["proposals"]
    assert proposal["label"].endswith("with Front desk.service.mean = 6")
    answer = site.ask("edit", text=text, edit={"do": "adopt", "changes": proposal["changes"]})
    applied = model(answer["text"])
    promised = job.record["whole_day"]["Front desk.service_level"]
    found = sojourn.run(applied, replications=300, seed=2, jobs=1)["Front desk.service_level"]
    assert found.low < promised["high"] and promised["low"] < found.high
    assert "mean=6" in answer["text"] and "two set only clerks" in " ".join(answer["remarks"])
    assert list(sojourn.compare(applied, jobs=1).differences) == ["both"]


def test_a_target_wait_from_the_form_goes_into_the_model_with_the_staffing(site):
    text = DESK.replace("    target_wait: 30 s\n", "")
    answers = {"every": [{"value": "60"}], "require": [LEVEL]}
    assert "target" in finished(site, "staff", text, **answers).state()["problem"]["cause"]
    job = finished(site, "staff", text, target_wait=[{"value": "2"}], **answers)
    (proposal,) = site.ask("jobs/answer", id=job.id)["proposals"]
    text = site.ask("edit", text=text, edit={"do": "adopt", "changes": proposal["changes"]})["text"]
    assert model(text).stations["Front desk"].target_wait == "2 min"


def test_a_new_layout_is_compared_with_the_model_as_it_was_saved(site):
    text = "sources: {In: {times: [0], to: A}}\nstations: {A: {service: 2}}\n"
    longer = text.replace("2}}", "2, to: B}, B: {service: 3}}")
    (site.folder / "model.yaml").write_text(text)
    job = finished(site, "compare", longer, models=[{"value": "model.yaml"}])
    saved, now = job.record["scenarios"]
    assert saved["name"] == "model.yaml, as saved"
    assert now["differences"]["system.response"]["value"] == 3


def test_a_model_with_no_limit_on_its_servers_yet_can_be_staffed_for_its_waits(tmp_path):
    form = form_of(tmp_path, "staff", DESK.replace("servers: clerks", "servers: inf"))
    offered = {item["value"] for item in form.lists["interval_figures"]}
    assert {"Front desk.wait", "Front desk.utilization"} <= offered


def test_a_job_reads_nothing_from_outside_the_folder(site):
    (site.folder.parent / "times.csv").write_text("t\n1\n2\n")
    text = DESK + """scenarios: {far: {Front desk.service: "empirical(file='../times.csv')"}}\n"""
    assert "outside" in finished(site, "compare", text).state()["problem"]["cause"]
    (site.folder / "shifts.csv").symlink_to(site.folder.parent / "times.csv")
    answers = {"shift_table": [{"value": "shifts.csv"}]}
    refusal = site.ask("studies/start", study="staff", text=DESK, answers=answers)["problem"]
    assert "outside" in refusal["cause"]


def workers_of(process):
    """The job's process and all that it has started, once it has turned to the other cores."""
    until(lambda: joblib.cpu_count() == 1 or len(process.children(recursive=True)) > 2)
    return [process, *process.children(recursive=True)]


def have_ended(processes):
    def is_at_work(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(is_at_work, processes))


def test_a_job_tells_its_progress_and_cancelling_ends_its_workers(site, monkeypatch):
    (site.folder / "random.py").write_text("raise SystemExit")  # which no worker may import
    monkeypatch.chdir(site.folder)
    job = site.ask("studies/start", study="run", text=ENDLESS)
    workers = workers_of(psutil.Process(site.studio.jobs[job["id"]].process.pid))
    progress = until(lambda: (now := site.ask("jobs")["run"]["progress"]).get("left") and now)
    assert 0 < progress["done"] < progress["total"] == 9_000_000
    assert site.ask("jobs/cancel", id=job["id"])["run"]["status"] == "cancelled"
    assert until(lambda: have_ended(workers))


STUDIO = """
import sys, time
from pathlib import Path
from sojourn.studio.server import Studio
from sojourn.studio.workspace import Workspace
studio = Studio(Workspace(Path.cwd()))
body = {"study": "run", "text": sys.argv[1]}
origin = "/".join(studio.address.split("/")[:3])
client = studio.server.app.test_client()
job = client.post(studio.address + "api/studies/start", json=body, headers={"Origin": origin}).json
print(studio.jobs[job["id"]].process.pid, flush=True)
time.sleep(600)
"""


def test_the_workers_end_with_a_studio_that_is_killed(tmp_path):
    command = [sys.executable, "-c", STUDIO, ENDLESS]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as studio:
        try:
            workers = workers_of(psutil.Process(int(studio.stdout.readline())))
        finally:
            studio.kill()
    assert until(lambda: have_ended(workers))


def test_a_scenario_is_written_renamed_and_checked(site):
    def put(text, **scenario):
        return site.ask("edit", text=text, edit={"do": "scenario", **scenario})

    text = put(DESK, name="two", changes=[["clerks", "2"], ["Front desk.patience", "5"]])["text"]
    assert text.startswith(DESK)
    text = put(text, name="three", was="two", changes=[["clerks", "3"]])["text"]
    assert model(text).scenarios.keys() == {"three"}
    assert "already" in put(text, name="three", changes=[])["problem"]["cause"]
    assert "not a parameter" in put(text, name="x", changes=[["clerk", "2"]])["problem"]["cause"]


def test_a_changed_model_is_kept_as_a_scenario_of_the_earlier_one(site):
    def keep(text):
        return site.ask("edit", text=text, edit={"do": "keep", "name": "new", "earlier": DESK})

    now = DESK.replace("clerks: 1", "clerks: 2").replace("mean=3", "mean=2")
    now = now.replace("target_wait: 30 s", "patience: 4")
    kept = model(keep(now)["text"])
    assert sojourn.changed(kept, {}).stations == model(DESK).stations
    scenario = sojourn.changed(model(DESK), kept.scenarios["new"])
    assert (scenario.parameters, scenario.stations) == (model(now).parameters, model(now).stations)
    assert "nothing has changed" in keep(DESK)["problem"]["cause"]
    longer = DESK.replace("run:", "  Till: {service: 1}\nrun:")
    assert "can't add, remove or rename" in keep(longer)["problem"]["cause"]


def test_demand_can_be_added_to_a_timetable_of_arrivals_and_then_varied(site):
    text = DESK.replace("/ hour", "/ hour + 0.5")
    edit = site.ask("studies/form", study="sweep", text=text)["demand"]
    text = site.ask("edit", text=text, edit=edit)["text"]
    form = site.ask("studies/form", study="sweep", text=text)
    assert form["demand"] is None and "demand" in {own["value"] for own in form["lists"]["numbers"]}
    result = sojourn.run(sojourn.changed(model(text), {"demand": 2}), seed=1, jobs=1)
    assert result["Door.arrivals"].value == pytest.approx(2 * (20 + 40 + 60), rel=0.05)
