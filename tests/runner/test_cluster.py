"""A real scheduler and worker processes, all on loopback."""

import itertools
import os
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import sojourn
from support import command

distributed = pytest.importorskip("distributed")

MODEL = """
parameters: {agents: 2}
sources: {Calls: {rate: 1, to: Desk}}
stations:
  Desk:
    servers: agents
    service: empirical(file="calls.csv", column="minutes")
scenarios: {three: {agents: 3}}
run: {until: 300, seed: 5, replications: 8}
"""
# The command line would open a web server too, and this can pretend to be another version.
SCHEDULER = """
import asyncio, distributed
async def main():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    async with distributed.Scheduler(port=0, dashboard=False, **loopback) as s:
        print(s.address, flush=True)
        await s.finished()
asyncio.run(main())
"""
WORKER = """
import asyncio, sys, distributed, sojourn.version
sojourn.version.VERSION += sys.argv[2]
async def main():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    async with distributed.Worker(sys.argv[1], nthreads=1, **loopback) as w:
        print(w.address, flush=True)
        await w.finished()
asyncio.run(main())
"""


class LocalCluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self._start(SCHEDULER)
        self.address = self.scheduler.stdout.readline().strip()

    def _start(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(Path(sojourn.__file__).parents[1])}
        environment["DASK_TEMPORARY_DIRECTORY"] = str(self.folder)
        options = {
            "cwd": self.folder,
            "env": environment,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.DEVNULL,
        }
        self.processes.append(
            subprocess.Popen([sys.executable, "-c", *arguments], text=True, **options)
        )
        return self.processes[-1]

    def add_workers(self, count, version_suffix=""):
        workers = [self._start(WORKER, self.address, version_suffix) for _ in range(count)]
        assert all(worker.stdout.readline().startswith("tcp://127.0.0.1:") for worker in workers)
        return workers

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.processes:
            process.kill()
            process.communicate()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LocalCluster(tmp_path_factory.mktemp("cluster")) as running:
        running.workers = running.add_workers(2)
        yield running


@pytest.fixture
def path(tmp_path):
    (tmp_path / "calls.csv").write_text("minutes\n0.5\n1.25\n3\n")
    (tmp_path / "desk.yaml").write_text(MODEL)
    return tmp_path / "desk.yaml"


@pytest.mark.parametrize("words", [["run"], ["compare"], ["sweep", "--vary", "agents=0.5,2..4"]])
def test_figures_equal_those_of_one_core(cluster, path, words):
    alone, shared = (
        command(*words, path, "--json", *how).json
        for how in (["--jobs", 1], ["--scheduler", cluster.address])
    )
    assert shared | {"wall_time": 0} == alone | {"wall_time": 0}


def test_decisions_equal_those_of_one_core(cluster, path):
    model = sojourn.load(path)
    for decide in (
        partial(
            sojourn.optimize,
            model,
            vary={"agents": [3, 6]},
            minimize="agents",
            require="Desk.wait <= 0.05",
        ),
        partial(sojourn.staff, model, every=150, require="wait <= 0.5", replications=10),
    ):
        assert decide(scheduler=cluster.address).frame().equals(decide(jobs=1).frame())


def test_workers_need_no_data_files_and_do_all_the_work(cluster, path, monkeypatch):
    model = sojourn.load(path)
    alone = sojourn.run(model, jobs=1)
    monkeypatch.setattr("sojourn.runner.experiment.Experiment.run_batch", None)
    shared = sojourn.run(
        model,
        scheduler=cluster.address,
        progress=lambda *_: (path.parent / "calls.csv").unlink(True),
    )
    assert dict(shared) == dict(alone)


def test_an_error_on_a_worker_reads_as_it_does_here(cluster, path):
    words = "run", path, "--set", "run.max_jobs=2", "--replications", 1
    alone = command(*words)
    assert alone.status == 3
    assert command(*words, "--scheduler", cluster.address) == alone


def test_a_worker_that_is_killed_changes_no_figure(cluster, path):
    victim, model = cluster.workers.pop(), sojourn.load(path)

    def kill_part_way(stage, done, total):
        if done == 5:
            victim.kill()

    shared = sojourn.run(
        model, replications=30, until=5000, scheduler=cluster.address, progress=kill_part_way
    )
    assert victim.wait(5) != 0
    assert dict(shared) == dict(sojourn.run(model, replications=30, until=5000, jobs=1))
    cluster.workers += cluster.add_workers(1)


def test_work_that_is_interrupted_stops_on_the_workers(cluster, path):
    def give_up_after(looks):
        count = itertools.count()

        def progress(stage, done, total):
            if next(count) == looks:
                raise KeyboardInterrupt

        return progress

    model = sojourn.load(path)
    with pytest.raises(sojourn.Interrupted):
        sojourn.run(model, until=1e10, scheduler=cluster.address, progress=give_up_after(4))
    # Each worker has one thread, so this can start only once those endless calls have stopped.
    later = sojourn.run(model, scheduler=cluster.address, progress=give_up_after(400))
    assert later.replications == 8


def test_workers_that_all_leave_end_the_run(path, tmp_path, monkeypatch):
    with LocalCluster(tmp_path) as cluster:
        (worker,) = cluster.add_workers(1)

        def kill_part_way(stage, done, total):
            if done == 2:
                monkeypatch.setattr("sojourn.runner.execution.cluster.FIRST_WORKER_WITHIN", 0.5)
                worker.kill()

        with pytest.raises(sojourn.NoAnswerError, match="no workers left"):
            sojourn.run(
                sojourn.load(path),
                replications=60,
                scheduler=cluster.address,
                progress=kill_part_way,
            )


def test_another_version_is_refused_and_a_lost_scheduler_is_an_error(path, tmp_path):
    with LocalCluster(tmp_path) as cluster:
        (stranger,) = cluster.add_workers(1, ".post1")
        refused = command("sweep", path, "--vary", "agents=2..3", "--scheduler", cluster.address)
        assert refused.status == 2
        assert f"has Sojourn {sojourn.__version__}.post1" in refused.err
        stranger.kill()
        cluster.add_workers(1)

        def kill_part_way(stage, done, total):
            if done == 2:
                cluster.scheduler.kill()

        with pytest.raises(sojourn.NoAnswerError, match="dropped the work"):
            sojourn.sweep(
                sojourn.load(path),
                {"agents": "2..60"},
                scheduler=cluster.address,
                progress=kill_part_way,
            )


def test_a_closed_port_is_a_quick_and_clear_error(path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address, started = f"127.0.0.1:{reserved.getsockname()[1]}", time.monotonic()
        outcome = command("run", path, "--scheduler", address)
    assert time.monotonic() - started < 20  # Dask's own patience is 30 s
    assert outcome.status == 2
    assert outcome.err.startswith(f"sojourn: scheduler: no Dask scheduler answers at {address}.")


@pytest.mark.parametrize("address", ["127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999", ""])
def test_what_is_not_an_address_is_refused(path, address):
    outcome = command("run", path, "--scheduler", address)
    assert outcome.status == 2
    assert "must be an address such as" in outcome.err
