"""Workers are started only for work that they would finish sooner. The clock here is a fake."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from sojourn.formats.examples import example_text
from sojourn.runner.execution import executor, processes


@pytest.mark.parametrize(
    ("cores", "calls", "seconds", "is_shared"),
    [
        (2, 64, 0.02, False),
        (2, 64, 0.05, True),
        (16, 64, 0.02, True),
        (16, 64, 0.01, False),
        (16, 2, 0.6, False),
        (16, 2, 5.0, True),
        (2, 30, 0.6, True),
        (1, 64, 1.0, False),
    ],
)
def test_workers_start_only_if_they_save_more_than_that_costs(
    cores, calls, seconds, is_shared, monkeypatch
):
    clock, shared = [0.0], []

    def call(poll):
        for _ in range(10):
            clock[0] += seconds / 10
            poll()

    def on_processes(rest, jobs, ordered):
        shared.extend(rest)
        return [None] * len(rest)

    monkeypatch.setattr(executor, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    monkeypatch.setattr(executor, "os", SimpleNamespace(cpu_count=lambda: cores))
    monkeypatch.setattr(processes, "on_processes", on_processes)
    assert len(list(executor.Executor().each([call] * calls, lambda: None))) == calls
    assert bool(shared) == is_shared


def test_workers_run_no_file_of_the_working_folder_that_is_named_like_a_library(tmp_path):
    (tmp_path / "random.py").write_text("open('ran', 'w')")
    (tmp_path / "model.yaml").write_text(example_text("branch"))
    command = ["run", "model.yaml", "--jobs=2", "--replications=40", "--until=100"]
    subprocess.run([sys.executable, "-P", "-m", "sojourn", *command], cwd=tmp_path, check=True)
    assert not (tmp_path / "ran").exists()
