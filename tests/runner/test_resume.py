import json
import os
import signal
import subprocess
import sys
import time

import pytest

import sojourn
from sojourn.runner.execution import folder
from sojourn.runner.experiment import Experiment
from support import command, posix_only

MODEL = """
parameters: {agents: 2}
sources: {Calls: {rate: 1, to: Desk}}
stations:
  Desk:
    servers: agents
    service: empirical(file="calls.csv", column="minutes")
scenarios: {three: {agents: 3}}
run: {until: 100, replications: 6, every: 50}
"""
STUDIES = {
    "run": lambda model, **options: sojourn.run(model, jobs=1, **options).interval_frame(),
    "sweep": lambda model, **options: sojourn.sweep(
        model, {"agents": "2..7"}, jobs=1, **options
    ).frame(),
    "compare": lambda model, **options: sojourn.compare(model, jobs=1, **options).frame(),
}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "calls.csv").write_text("minutes\n0.5\n1.25\n3\n")
    (tmp_path / "desk.yaml").write_text(MODEL)
    return tmp_path / "desk.yaml"


@pytest.fixture
def simulated(monkeypatch):
    """The replications that were really run."""
    seen, run_batch = [], Experiment.run_batch
    monkeypatch.setattr(
        Experiment,
        "run_batch",
        lambda self, own, poll: seen.extend(own) or run_batch(self, own, poll),
    )
    return seen


def seed_in(out):
    return int(next(out.glob("seed-*")).name[5:])


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_ctrl_c_then_the_same_call_gives_the_same_figures(path, study, simulated):
    model, out = sojourn.load(path), path.parent / "out"

    def interrupt(stage, done, total):
        if done >= total * 2 / 3:
            raise KeyboardInterrupt

    with pytest.raises(sojourn.Interrupted) as interruption:
        study(model, out=out, progress=interrupt)
    assert interruption.value.result.partial
    assert "PARTIAL" in str(interruption.value.result)
    resumed, in_two_goes = study(model, out=out), len(simulated)
    assert study(model, out=out).equals(resumed)
    assert len(simulated) == in_two_goes
    assert study(model, seed=seed_in(out)).equals(resumed)
    assert len(simulated) == 2 * in_two_goes


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
@pytest.mark.parametrize(
    "damage",
    [lambda text: text[: len(text) // 2], lambda text: "", lambda t: t.replace("0, ", "1, ")],
)
def test_damaged_files_are_done_again(path, study, damage):
    model, out = sojourn.load(path), path.parent / "out"
    first = study(model, out=out)
    for file in (file for file in out.rglob("*") if file.is_file()):
        assert json.loads(file.read_text())["format"] == 1
        file.write_text(damage(file.read_text()))
    assert study(model, out=out).equals(first)


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
@pytest.mark.parametrize("change", ["model", "data", "version", "seed"])
def test_a_change_reuses_nothing_and_destroys_nothing(path, study, change, simulated, monkeypatch):
    out = path.parent / "out"
    study(sojourn.load(path), out=out)
    whole, kept = len(simulated), {file: file.read_bytes() for file in out.glob("*/**/*.json")}
    if change == "model":
        path.write_text(MODEL.replace("rate: 1", "rate: 1.0000001"))
    elif change == "data":
        (path.parent / "calls.csv").write_text("minutes\n0.5\n1.26\n3\n")
    elif change == "version":
        monkeypatch.setattr(folder, "versions", lambda: "Sojourn 99")
    study(sojourn.load(path), out=out, seed=seed_in(out) + (change == "seed"))
    assert len(simulated) == 2 * whole
    assert kept and all(file.read_bytes() == content for file, content in kept.items())


def test_a_steady_state_run_resumes_with_its_pilot(path, simulated):
    options = {
        "set": {"run.until": None, "run.every": None, "agents": 4},
        "precision": 0.1,
        "out": path.parent / "out",
    }
    first = sojourn.run(sojourn.load(path), jobs=1, **options)
    simulated.clear()
    assert dict(sojourn.run(sojourn.load(path), jobs=1, **options)) == dict(first)
    assert first.steady_state and not simulated


def test_a_sweep_that_is_killed_resumes(path):
    out = path.parent / "out"
    words = [
        "sweep",
        str(path),
        "--vary",
        "agents=2..13",
        "--until",
        "3000",
        "--set",
        "run.every=null",
        "--json",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "sojourn", *words, "--jobs", "1", "--out", out]
    ) as process:
        while len(list(out.glob("points/*.json"))) < 3 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    resumed = command(*words, "--jobs", 1, "--out", out).json
    assert resumed["notes"][0].startswith("Resumed: ")
    assert resumed["points"] == command(*words, "--jobs", 1, "--seed", seed_in(out)).json["points"]


def test_refusals(path):
    out = path.parent / "out"
    for study in STUDIES.values():
        with pytest.raises(sojourn.InputError, match=r"Desk\.service: .*Python object"):
            study(sojourn.load(path), set={"Desk.service": lambda rng: 1.0}, out=out)
    assert "can't be used as a folder" in command("run", path, "--out", path).err
    assert path.read_text() == MODEL
    (out / folder.MARKER).write_text('{"format": 2}')
    assert "is in format 2" in command("run", path, "--out", out).err


@posix_only
def test_ctrl_c_on_two_cores_shows_the_finished_points_and_no_traceback(path):
    out = path.parent / "out"
    words = [
        "sweep",
        path,
        "--vary",
        "agents=2..99",
        "--until",
        "20000",
        "--jobs",
        "2",
        "--out",
        out,
        "--json",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    start = {
        "start_new_session": True,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen([sys.executable, "-m", "sojourn", *words], **pipes, **start) as process:
        while len(list(out.glob("points/*.json"))) < 2 and process.poll() is None:
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGINT)
        shown, complaint = process.communicate()
    assert (process.returncode, complaint) == (130, "sojourn: interrupted.\n")
    assert json.loads(shown)["partial"]
