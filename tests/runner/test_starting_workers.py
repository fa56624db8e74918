"""Workers are started only for work that they would finish sooner. The clock here is a fake."""

from types import SimpleNamespace

import pytest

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
