"""A closed pipe, a full disk and a killed worker each end a command cleanly, leaving nothing."""

import contextlib
import os
import signal
from pathlib import Path

import pytest
from formats.jmt.builder import one_queue, write
from robustness.effort import cases, slow
from robustness.processes import (
    SOJOURN,
    assert_one_message,
    capped,
    finish,
    forked,
    linux_only,
    resource,
    start,
)

from support import command, wait_until

pytestmark = linux_only

MODEL = """
sources: {In: {rate: 0.5, to: Desk}}
stations: {Desk: {service: exponential(mean=1)}}
run: {until: 40, replications: 4, seed: 1}
scenarios: {two: {Desk.servers: 2}}
"""
COMMANDS = {
    "help": "--help",
    "new": "new --list",
    "check": "check m.yaml",
    "run": "run m.yaml",
    "json": "run m.yaml --json",
    "solve": "solve m.yaml",
    "trace": "trace m.yaml --until 1e9",
    "visits": "trace m.yaml --csv --until 1e4",
    "sweep": "sweep m.yaml --vary Desk.servers=1,2",
    "compare": "compare m.yaml",
    "optimize": "optimize m.yaml --vary Desk.servers=2,3 --minimize Desk.servers "
    "--require Desk.wait<=5",
    "staff": "staff m.yaml --every 20 --require wait<=5",
    "fit": "fit log.csv --replications 2",
}


def each_command(*quick):
    return pytest.mark.parametrize(
        "line", cases({name: [line] for name, line in COMMANDS.items()}, quick.__contains__)
    )


@pytest.fixture(autouse=True)
def _inputs(_in_a_scratch_folder, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("m.yaml").write_text(MODEL)
    Path("log.csv").write_text(
        "arrival,duration\n" + "".join(f"{3 * n + n % 2},{1 + n % 7 / 9}\n" for n in range(60))
    )
    write(tmp_path, one_queue())


@pytest.fixture
def closed_pipe():
    """Its reader has gone, so even a short output meets what `| head` does to a long one."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        yield pipe


@pytest.fixture
def full_disk():
    with open("/dev/full", "w") as device:
        yield device


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@each_command("help", "run", "trace")
def test_a_closed_pipe_ends_it_silently(line, closed_pipe):
    outcome = capped(*line.split(), stdout=closed_pipe)
    assert (outcome.status, outcome.err) == (141, "")


@each_command("check", "json", "visits")
def test_a_full_disk_under_the_output_is_a_message(line, full_disk):
    assert_one_message(capped(*line.split(), stdout=full_disk), 2, "No space left")


@pytest.mark.parametrize("stream", ["closed_pipe", pytest.param("full_disk", marks=slow)])
def test_a_message_that_cannot_be_written_keeps_its_status(stream, request):
    broken = request.getfixturevalue(stream)
    assert capped("run", "missing.yaml", stderr=broken).status == 2
    assert capped("solve", "m.yaml", "--set", "In.rate=2", stderr=broken).status == 3
    assert capped("run", "m.yaml", stdout=broken, stderr=broken).status == (
        141 if stream == "closed_pipe" else 2
    )


@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_stream_that_was_never_open_is_left_out(descriptor):
    launch = f"import os, sys; os.close({descriptor}); "
    launch += "os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
    outcome = finish(
        start("-c", launch, *SOJOURN, "run", "m.yaml", "--jobs", 2, "--csv", "out.csv")
    )
    assert (outcome.status, outcome.err) == (0, "")
    assert "Desk.wait" in Path("out.csv").read_text()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_the_disk_cuts_short_is_not_a_success(unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with open("out.json", "w") as file:
        outcome = capped("run", "m.yaml", "--json", stdout=file, caps={resource.RLIMIT_FSIZE: 100})
    assert_one_message(outcome, 2, "can't be written")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        *(
            (COMMANDS[each] + " --csv", "old.csv")
            for each in ("run", "solve", "trace", "sweep", "optimize", "staff")
        ),
        *((COMMANDS[each] + " --report", "old.html") for each in ("run", "compare")),
        (COMMANDS["fit"] + " --output", "old.yaml"),
        ("convert model.jsimg", "old.yaml"),
    ],
)
def test_a_file_that_does_not_fit_leaves_the_old_one_whole(line, name):
    Path(name).write_text("old")
    before = files()
    outcome = forked(
        *line.replace("1e9", "1e3").split(), name, "--force", caps={resource.RLIMIT_FSIZE: 50}
    )
    assert_one_message(outcome, 2, f"'{name}' can't be written")
    assert files() == before


def test_of_two_files_the_message_names_the_one_that_does_not_fit():
    before = files()
    outcome = capped(
        "run",
        "m.yaml",
        "--csv",
        "a.csv",
        "--report",
        "a.html",
        caps={resource.RLIMIT_FSIZE: 100_000},
    )
    assert_one_message(outcome, 2, "'a.html' can't be written")
    assert files() == before


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=slow)])
def test_an_experiment_resumes_after_its_disk_was_full(jobs):
    run = "run", "m.yaml", "--json", "--jobs", jobs
    assert_one_message(
        capped(*run, "--out", "kept", caps={resource.RLIMIT_FSIZE: 1000}), 2, "can't be written"
    )
    assert [path.name for path in Path("kept").rglob("*") if path.is_file()] == [
        "sojourn-experiment.json"
    ]
    alone = *run[:-1], 1
    assert command(*alone, "--out", "kept").json["estimates"] == command(*alone).json["estimates"]


def command_lines(session):
    """Of the live processes in a session, by process id."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(entry.name)) == session and (line := (entry / "cmdline").read_text()):
                found[int(entry.name)] = line
    return found


@pytest.mark.parametrize(
    "name",
    [
        "run",
        *(pytest.param(name, marks=slow) for name in ("sweep", "compare", "optimize", "staff")),
    ],
)
def test_a_killed_worker_leaves_no_process_and_no_partial_file(name):
    Path("old.csv").write_text("old")
    before = files()
    length = ("--set", "run.until=1e7") if name == "optimize" else ("--replications", 100_000)
    options = *length, "--jobs", 2, "--csv", "old.csv", "--force"
    running = start(*SOJOURN, *COMMANDS[name].split(), *options, start_new_session=True)
    workers = wait_until(
        lambda: [pid for pid, line in command_lines(running.pid).items() if "LokyProcess" in line],
        120,
    )
    os.kill(workers[0], signal.SIGKILL)
    assert_one_message(finish(running), 3, "a worker process was killed")
    wait_until(lambda: not command_lines(running.pid), 120)
    assert files() == before
