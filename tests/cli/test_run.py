import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sojourn.formats.examples import example_text
from support import command, members, wait_until

pytestmark = pytest.mark.usefixtures("folder")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux signals and devices")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("branch.yaml").write_text(example_text("branch"))


def process(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen(
        [sys.executable, "-m", "sojourn", *map(str, arguments)], text=True, **pipes
    )


def test_json_has_the_fixed_shape():
    data = command(
        "run", "branch.yaml", "--json", "--seed", 7, "--replications", 1, "--set", "tellers=4"
    ).json
    assert (data["format"], data["seed"], data["replications"], data["confidence"]) == (
        1,
        7,
        1,
        0.95,
    )
    assert data["estimates"]["Tellers.servers"] == {"value": 4, "low": None, "high": None}
    assert data["estimates"]["Tellers.time_to_abandon"]["value"] is None
    assert any("no intervals" in note for note in data["notes"])


def test_csv_is_tidy_and_matches_json():
    data = command(
        "run", "branch.yaml", "--json", "--csv", "out.csv", "--replications", 5, "--every", "2*hour"
    ).json
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    waits = [
        float(row["value"]) for row in rows if row["address"] == "Tellers.wait" and row["value"]
    ]
    by_interval = [
        interval["estimates"]["Tellers.wait"]["value"] for interval in data["intervals"][:4]
    ]
    assert waits[:5] == [data["estimates"]["Tellers.wait"]["value"], *by_interval]


def test_names_stay_text_in_terminals_and_spreadsheets():
    names = ["[red]x[/]", "=1+1", "\\e[31m", ":smile:"]
    Path("m.yaml").write_text(
        "stations:\n" + "".join(f'  "{name}": {{initial: 1, service: 1}}\n' for name in names)
    )
    for arguments in (
        ["run", "m.yaml", "--csv", "out.csv"],
        ["check", "m.yaml"],
        ["trace", "m.yaml"],
    ):
        out = command(*arguments).out
        assert "[red]x[/]" in out and ":smile:" in out and "\\x1b[31m" in out and "\x1b" not in out
    for text in (Path("out.csv").read_text(), command("trace", "m.yaml", "--csv").out):
        cells = {cell for row in csv.reader(text.splitlines()) for cell in row}
        assert "'=1+1" in cells and not any(
            cell.startswith("=") or "\x1b" in cell for cell in cells
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.yaml"], "no file 'missing.yaml'"),
        (["."], "can't be read"),
        (["branch.yaml", "--seed", "x"], "run.seed"),
        (["branch.yaml", "--replications", "0"], "run.replications"),
        (["branch.yaml", "--until", "-5"], "negative"),
        (["branch.yaml", "--until", "nan"], "NaN"),
        (["branch.yaml", "--until", "5", "--warmup", "9"], "after the warmup"),
        (["branch.yaml", "--precision", "2"], "end in %"),
        (["branch.yaml", "--budget", "lots"], "run.budget"),
        (["branch.yaml", "--set", "tellers=["], "the value '['"),
        (["branch.yaml", "--precision", "{Tellers.wiat: 2%}"], "'Tellers.wait'"),
        (["branch.yaml", "--jobs", "two"], "--jobs"),
        (["branch.yaml", "--set", "tellers"], "NAME=VALUE"),
        (["branch.yaml", "--set", "teller=2"], "Did you mean 'tellers'"),
        (["branch.yaml", "--set", "Tellers.severs=2"], "Did you mean 'servers'"),
        (["branch.yaml", "--set", "tellers=2.5"], "whole number"),
        (["branch.yaml", "--replication", "3"], "--replications"),
        (["branch.yaml", "--csv", "branch.yaml"], "model's own"),
        (
            ["branch.yaml", "--csv", "nowhere/out.csv", "--replications", "90000000"],
            "can't be written",
        ),
        (["branch.yaml", "--csv", ".", "--replications", "90000000"], "can't be written"),
    ],
)
def test_a_wrong_option_gets_one_message(arguments, message):
    outcome = command("run", *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_a_failed_run_or_write_leaves_the_old_file_whole(monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    assert (
        "servers"
        in command("run", "branch.yaml", "--csv", "out.csv", "--force", "--set", "tellers=-1").err
    )
    monkeypatch.setattr(os, "fsync", full_disk)
    assert (
        "No space"
        in command("run", "branch.yaml", "--csv", "out.csv", "--force", "--replications", 2).err
    )
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == (
        "old",
        ["branch.yaml", "out.csv"],
    )


@linux_only
def test_a_closed_pipe_and_a_full_disk_end_cleanly():
    with process("trace", "branch.yaml", "--set", "Door.until=1e6") as piped:
        piped.stdout.readline()
        piped.stdout.close()
        assert (piped.stderr.read(), piped.wait(60)) == ("", 141)
    with open("/dev/full", "w") as full, process("run", "branch.yaml", stdout=full) as filling:
        assert (filling.stderr.read(), filling.wait(60)) == (
            "sojourn: the output can't be written (No space left on device).\n",
            2,
        )


def long_run(jobs, *options):
    """Started, and with its working processes well into their replications."""
    words = "run", "branch.yaml", "--replications", 9_000_000, "--jobs", jobs, *options
    running = process(*words, start_new_session=True)
    workers = wait_until(
        lambda: [pid for pid, (ticks, _) in members(running.pid).items() if ticks > 250][jobs - 1 :]
    )
    return running, workers


@linux_only
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_shows_the_finished_replications_and_leaves_no_worker(jobs):
    running, _ = long_run(jobs)
    os.killpg(running.pid, signal.SIGINT)
    out, err = running.communicate(timeout=60)
    assert (running.returncode, err) == (130, "sojourn: interrupted.\n")
    assert "PARTIAL" in out and "of 9,000,000 replications" in out
    wait_until(lambda: not members(running.pid))


@linux_only
def test_a_killed_worker_ends_the_run_with_a_message():
    running, workers = long_run(2)
    os.kill(workers[-1], signal.SIGKILL)
    _, err = running.communicate(timeout=60)
    assert running.returncode == 3 and "worker process was killed" in err and "Traceback" not in err
    wait_until(lambda: not members(running.pid))


@linux_only
def test_a_kill_leaves_no_worker_and_no_file():
    running, _ = long_run(2, "--csv", "out.csv", "--report", "out.html")
    with running:
        running.kill()
        wait_until(lambda: not members(running.pid))
    assert os.listdir() == ["branch.yaml"]


def test_idle_workers_end_with_a_process_that_is_killed():
    script = "import os, sojourn; model = sojourn.load('branch.yaml'); "
    script += "sojourn.run(model, replications=4, jobs=2); os._exit(9)"
    # The workers hold the same pipes, which therefore close only when they have all gone.
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120).returncode
        == 9
    )


def test_a_small_run_imports_none_of_the_slow_libraries():
    script = "import sys; from sojourn.cli.main import execute; "
    script += "execute(['run', 'branch.yaml', '--jobs', '1']); "
    script += (
        "print([name for name in ('scipy', 'pandas', 'joblib', 'plotly') if name in sys.modules])"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "[]"
    )
