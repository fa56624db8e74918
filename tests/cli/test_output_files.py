"""An output replaces only an earlier output of its own kind."""

import codecs
import csv
import os
import shutil
from pathlib import Path

import pytest
from formats.jmt.builder import one_queue, write

import sojourn
from sojourn.cli.output import ProgressBar
from sojourn.io.files import remove_drafts
from support import command, posix_only

MODEL = """\
# Notes that took a week.
time_unit: min
parameters: {agents: 2}
sources: {Door: {rate: 0.5, until: 40, to: Café}}
stations:
  Café: {servers: agents, service: exponential(mean=2)}
scenarios: {three: {agents: 3}}
run: {replications: 3}
"""
LOG = "arrival,duration\n" + "".join(f"{3 * n + n % 2},{1 + n % 7 / 9}\n" for n in range(60))
STAFF = "staff m.yaml --every 20 --require wait<=2 --replications 20 --jobs 1"
FIT = "fit calls.csv --replications 2 --jobs 1"
TABLES = {
    "run": "run m.yaml --jobs 1 --csv",
    "solve": "solve m.yaml --set Door.until=null --csv",
    "sweep": "sweep m.yaml --vary agents=2,3 --jobs 1 --csv",
    "compare": "compare m.yaml --jobs 1 --csv",
    "optimize": (
        "optimize m.yaml --vary agents=3,inf --maximize 1/agents --require wait<=2 --jobs 1 --csv"
    ),
    "staff": f"{STAFF} --csv",
    "trace": "trace m.yaml --csv",
}
MODELS = {
    "fit": f"{FIT} -o",
    "staff": f"{STAFF} --write",
    "convert": "convert model.jsimg",
    "new": "new",
}
REPORTS = {"run": "run m.yaml --jobs 1 --report", "compare": "compare m.yaml --jobs 1 --report"}
WRITERS = [
    pytest.param(line, f"out{suffix}", id=name + suffix)
    for suffix, lines in {
        ".csv": TABLES,
        ".yaml": MODELS,
        ".html": REPORTS,
        ".json": {"schema": "schema"},
    }.items()
    for name, line in lines.items()
]


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put("m.yaml", MODEL)
    put("calls.csv", LOG)
    write(tmp_path, one_queue())


def put(name, text):
    Path(name).write_text(text, encoding="utf-8", newline="")


def text_of(name):
    return Path(name).read_text(encoding="utf-8-sig")


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def succeeds(line, *more):
    outcome = command(*line.split(), *more)
    assert outcome.status == 0, outcome.err
    return outcome


def refusal(line, *more):
    before, outcome = files(), command(*line.split(), *more)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert files() == before
    return outcome.err


@pytest.mark.parametrize(("line", "name"), WRITERS)
def test_a_file_of_the_users_needs_force_and_an_earlier_output_does_not(line, name):
    put(name, MODEL)
    assert "--force" in refusal(line, name)
    succeeds(line, name, "--force")
    assert text_of(name) != MODEL
    succeeds(line, name)
    put(name, text_of(name) + "# and a thought of my own\n")
    assert "--force" in refusal(line, name)


def test_running_a_fitted_model_spares_its_log():
    succeeds(FIT)
    assert "'calls.csv' already exists" in refusal("run calls.yaml --csv calls.csv")


def test_a_model_that_is_taken_for_the_value_of_csv_is_spared():
    for name in ("plan.yaml", "b.yaml"):
        shutil.copy("m.yaml", name)
    assert "'plan.yaml' already exists" in refusal("compare --csv plan.yaml m.yaml b.yaml")


@pytest.mark.parametrize("first", ["run", "sweep", "trace"])
def test_one_commands_table_is_not_anothers(first):
    succeeds(TABLES[first], "out.csv")
    for name in TABLES.keys() - {first, "solve"}:
        assert "--force" in refusal(TABLES[name], "out.csv")


@pytest.mark.parametrize(
    "row",
    [
        "1001,,Desk,1.5,2.0,3.0,3.0,0.5,1.0,A,served,exit",
        "#9,,Desk,09:00,09:01,09:05,09:05,1.0,4.0,Ann,served,exit",
        "#9,,Desk,1,2,3,3,1,1,A,served,exit",
        "#9,,Desk,1.50,2.00,3.00,3.00,0.50,1.00,A,served,exit",
        "#9,,Desk,1.5,2.0,3.0,3.0,0.5,1.0,A,answered,exit",
    ],
)
def test_a_log_with_the_columns_of_a_trace_is_not_one(row):
    put("log.csv", succeeds(TABLES["trace"]).out + row + "\n")
    assert "--force" in refusal(TABLES["trace"], "log.csv")


def test_a_table_with_a_column_of_notes_is_the_users():
    succeeds(TABLES["run"], "out.csv")
    put("out.csv", text_of("out.csv").replace("\n", ",note\n"))
    assert "--force" in refusal(TABLES["run"], "out.csv")


def test_tables_of_other_shapes_are_still_known():
    put(
        "forks.yaml",
        MODEL.replace(
            "mean=2)}",
            "mean=2), to: [P, Q], choose: all}\n  P: {service: 1, to: J}\n"
            "  Q: {service: 2, to: J}\njoins: {J: {}}",
        ).replace("Café", "'=a, b'"),
    )
    for line in (
        "trace forks.yaml --csv t.csv",
        "run forks.yaml --every 20 --csv r.csv",
        f"{STAFF} --shift 20 --csv s.csv",
    ):
        succeeds(line)
        succeeds(line)
    for _ in range(2):
        succeeds(
            "sweep m.yaml --vary agents=-1,2 --vary",
            "Café.service=1,uniform(1, 2)",
            "--csv",
            "w.csv",
        )


@pytest.mark.parametrize("name", ["staff", "convert"])
def test_a_generated_model_is_the_users_once_one_value_is_edited(name):
    succeeds(MODELS[name], "out.yaml")
    put("out.yaml", text_of("out.yaml").replace("\n", "\r\n"))
    succeeds(MODELS[name], "out.yaml")
    put("out.yaml", text_of("out.yaml").replace("mean=2", "mean=3"))
    assert "--force" in refusal(MODELS[name], "out.yaml")


def test_a_jmt_file_that_has_changed_is_converted_again(tmp_path):
    succeeds(MODELS["convert"])
    write(tmp_path, one_queue(servers=7))
    succeeds(MODELS["convert"])
    assert sojourn.load("model.yaml")["Q"].servers == 7


def test_one_commands_model_is_not_anothers():
    succeeds(MODELS["convert"], "out.yaml")
    assert "--force" in refusal(MODELS["staff"], "out.yaml")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run m.yaml --csv ./m.yaml", "model's own"),
        ("trace replay.yaml --csv visits.csv", "model's own"),
        ("compare m.yaml replay.yaml --csv visits.csv", "model's own"),
        ("compare m.yaml --set Café.service={data} --csv visits.csv", "model's own"),
        ("sweep m.yaml --vary Café.service=1,{data} --csv visits.csv", "model's own"),
        (
            "optimize m.yaml --vary agents=2,3 --set Café.service={data} --csv visits.csv",
            "model's own",
        ),
        (f"{STAFF} --write m.yaml", "model's own"),
        ("fit visits.csv -o visits.csv", "the log itself"),
        (f"{STAFF} --csv m-staffed.yaml", "given twice"),
        (f"{FIT} -o both.html --report both.html", "given twice"),
        (f"{FIT} -o model.jsimg", "doesn't write them"),
    ],
)
def test_not_even_force_replaces_an_input_or_another_output(line, words):
    succeeds(TABLES["trace"], "visits.csv")
    data = 'empirical(file="visits.csv",column="service")'
    put("replay.yaml", MODEL.replace("exponential(mean=2)", f"'{data}'"))
    assert words in refusal(line.format(data=data), "--force")


@posix_only
def test_a_link_is_judged_by_the_file_that_it_leads_to():
    os.symlink("calls.csv", "soft.csv")
    os.link("m.yaml", "hard.csv")
    assert "--force" in refusal(TABLES["run"], "soft.csv")
    assert "model's own" in refusal(TABLES["run"], "hard.csv", "--force")


def test_a_refusal_names_all_that_force_would_replace():
    put("m-staffed.yaml", "mine")
    put("page.html", "<!doctype html>\n<html></html>")
    message = refusal(TABLES["staff"], "calls.csv", "--report", "page.html")
    assert all(f"'{name}'" in message for name in ("calls.csv", "page.html", "m-staffed.yaml"))


def test_an_empty_file_and_a_device_hold_nothing_to_lose():
    put("empty.csv", "")
    succeeds(TABLES["run"], "empty.csv")
    succeeds(TABLES["run"], os.devnull)
    assert "Café.wait" in text_of("empty.csv")


def test_a_file_that_is_saved_during_the_run_is_spared_and_so_is_the_result(monkeypatch):
    monkeypatch.setattr(ProgressBar, "__call__", lambda *_: put("out.csv", LOG))
    outcome = command(*TABLES["run"].split(), "out.csv")
    assert outcome.status == 2 and "out-2.csv" in outcome.err
    assert text_of("out.csv") == LOG and "Café.wait" in text_of("out-2.csv")


@pytest.mark.parametrize("name", TABLES)
def test_a_dash_is_standard_output(name):
    seed = [] if name == "solve" else ["--seed", 1]
    outcome = succeeds(TABLES[name], "-", *seed)
    assert not Path("-").exists() and (name == "trace" or outcome.err)
    succeeds(TABLES[name], "out.csv", *seed)
    assert outcome.out == text_of("out.csv")
    if name != "trace":
        assert "standard output" in refusal(TABLES[name], "-", "--json")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_goes_to_standard_output_alone(name):
    put("piped.yaml", succeeds(MODELS[name], "-").out)
    assert sojourn.load("piped.yaml").stations and not Path("-").exists()


@pytest.mark.parametrize("name", ["run", "sweep", "compare", "optimize", "staff"])
def test_an_output_may_go_inside_a_new_experiment_folder(name):
    succeeds(TABLES[name], "res/new/r.csv", "--out", "res/new")
    assert len(list(csv.reader(text_of("res/new/r.csv").splitlines()))) > 1


@pytest.mark.parametrize("name", TABLES)
def test_excel_is_told_of_accents_and_plain_text_stays_plain(name):
    succeeds(TABLES[name], "accents.csv")
    assert Path("accents.csv").read_bytes().startswith(codecs.BOM_UTF8) and "Café" in text_of(
        "accents.csv"
    )
    put("m.yaml", MODEL.replace("é", "e"))
    succeeds(TABLES[name], "plain.csv")
    assert Path("plain.csv").read_bytes().isascii()


def test_drafts_that_a_kill_left_go_with_the_next_output():
    succeeds("sweep m.yaml --vary agents=2 --out kept")
    succeeds("run m.yaml --out kept")
    folders = [Path(), Path("kept"), Path("kept/points"), *Path("kept/batches").iterdir()]
    for folder in folders:
        put(folder / ".sojourn-0123456789ab.tmp", "half")
    put(".sojourn-notes.tmp", "mine")
    succeeds(TABLES["run"], "out.csv", "--out", "kept")
    assert list(Path().rglob("*.tmp")) == [Path(".sojourn-notes.tmp")]


@posix_only
def test_an_output_survives_another_process_that_removes_drafts(monkeypatch):
    once = iter([Path()])
    monkeypatch.setattr(os, "fsync", lambda _: [remove_drafts(folder) for folder in once])
    succeeds(TABLES["run"], "out.csv")
    assert "Café.wait" in text_of("out.csv") and not list(once)


class TestFromPython:
    @pytest.mark.parametrize(
        ("name", "save"),
        [
            ("out.yaml", sojourn.save),
            ("out.svg", lambda model, path, **options: model.plot().save(path, **options)),
        ],
    )
    def test_the_rule_is_the_same(self, name, save):
        model = sojourn.load("m.yaml")
        save(model, name)
        save(sojourn.changed(model, {"agents": 5}), name)
        for mine in (LOG, MODEL, text_of(name).replace("Door", "Gate")):
            put(name, mine)
            with pytest.raises(sojourn.InputError, match="overwrite=True"):
                save(model, name)
            assert text_of(name) == mine
        save(model, name, overwrite=True)
        assert "Door" in text_of(name)

    def test_a_report_spares_a_page_of_the_users(self):
        result = sojourn.run(sojourn.load("m.yaml"), jobs=1)
        result.report("out.html", jobs=1)
        result.report("out.html", jobs=1)
        put("out.html", text_of("out.html").replace("<h1>", "<h1>For the board: "))
        with pytest.raises(sojourn.InputError, match="overwrite=True"):
            result.report("out.html")
        assert "For the board" in text_of("out.html")
        result.report("out.html", jobs=1, overwrite=True)
        assert "For the board" not in text_of("out.html")

    def test_a_model_saved_where_it_came_from_keeps_its_comments(self):
        model = sojourn.changed(sojourn.load("m.yaml"), {"agents": 5})
        sojourn.save(model, "m.yaml")
        assert sojourn.load("m.yaml") == model and text_of("m.yaml").startswith(
            "# Notes that took a week."
        )
