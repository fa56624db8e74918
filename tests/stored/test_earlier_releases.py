"""What an earlier release stored still opens, and is never destroyed.

Each folder here holds what that release wrote for desk.yaml, with two classes added in solve.json
and overloaded.json. Its run.html is cut down to the top and the end.
"""

import json
import shutil
from pathlib import Path

import pytest

import sojourn
from sojourn.render.page import Table, full_cell
from sojourn.runner.experiment import Experiment
from sojourn.studies.saved_results import page_of
from support import command

QUESTIONS = {
    "run": "--replications 3",
    "sweep": "--replications 3 --vary agents=2,3",
    "compare": "--replications 3",
    "optimize": "--vary agents=3,4 --minimize agents --require wait<=2",
    "staff": "--every 20 --require wait<=2 --replications 20",
}


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "0.1.0", tmp_path / "copy"))


def ask(name, *options):
    return command(name, "desk.yaml", *QUESTIONS[name].split(), "--jobs", 1, *options)


@pytest.mark.parametrize("kind", [*QUESTIONS, "solve", "fit"])
def test_a_result_is_drawn_with_its_model_and_version(kind):
    data = json.loads(Path(f"{kind}.json").read_bytes())
    last = str(page_of(data).sections()[-1])
    assert "0.1.0" in last and "Café" in last
    assert command("report", f"{kind}.json").status == 0


def old_page(name):
    return page_of(json.loads(Path(name).read_bytes()))


def test_an_overload_is_still_a_warning_and_the_bottleneck():
    page = old_page("overloaded.json")
    assert any(note.startswith("Café is overloaded") for note in page.warnings())
    assert page.findings()[0].startswith("Café is overloaded")


@pytest.mark.parametrize("name", ["overloaded.json", "solve.json"])
def test_the_classes_have_their_rows_and_no_loss_that_cannot_happen_has_a_column(name):
    tables = [block for block in old_page(name).summary() if isinstance(block, Table)]
    rows = [full_cell(row[0]).text for table in tables for row in table.rows]
    assert rows == ["Café", "All jobs", "new", "old", "Café: new", "Café: old"]
    headers = [full_cell(header).text for header in tables[0].headers]
    assert "Service level" in headers and "Gave up" not in headers


@pytest.mark.parametrize("name", ["run", "sweep"])
def test_an_experiment_is_done_again_beside_the_old_work_and_says_so(name, caplog, monkeypatch):
    old = {path: path.read_bytes() for path in Path("kept").rglob("*") if path.is_file()}
    resumed = ask(name, "--out", "kept", "--json").json
    assert [record.message.count("Sojourn 0.1.0") for record in caplog.records] == [1]
    assert resumed["seed"] == json.loads(Path("run.json").read_bytes())["seed"]
    fresh = ask(name, "--seed", resumed["seed"], "--json").json
    assert resumed | {"wall_time": 0} == fresh | {"wall_time": 0}

    monkeypatch.setattr(
        Experiment, "run_batch", lambda *_: pytest.fail("the new work was not kept")
    )
    assert ask(name, "--out", "kept").status == 0 and len(caplog.records) == 1
    assert {path: path.read_bytes() for path in old} == old


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_table_counts_as_an_earlier_output(name):
    assert ask(name, "--csv", f"{name}.csv").status == 0


def test_so_do_the_other_outputs():
    names = "solve.csv", "visits.csv", "run.html", "saved.yaml", "diagram.svg"
    before = [Path(name).read_bytes() for name in names]
    assert (
        command(
            "solve",
            "desk.yaml",
            "--set",
            "Door.until=null",
            "--set",
            "agents=5",
            "--csv",
            "solve.csv",
        ).status
        == 0
    )
    assert command("trace", "desk.yaml", "--csv", "visits.csv").status == 0
    assert command("report", "run.json").status == 0
    sojourn.save(model := sojourn.load("desk.yaml"), "saved.yaml")
    model.plot().save("diagram.svg")
    assert all(
        Path(name).read_bytes() != content for name, content in zip(names, before, strict=True)
    )
