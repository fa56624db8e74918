"""Runs Python in a process of its own, where a crash or a runaway harms nothing else."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest

from support import Outcome, command

resource = pytest.importorskip("resource")
linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="uses Linux's resource limits, devices and /proc"
)

# The cap on CPU is a guard against a hang, at ten times what the slowest case takes.
CAPS = {resource.RLIMIT_AS: 2 << 30, resource.RLIMIT_CPU: 90, resource.RLIMIT_CORE: 0}
SOJOURN = "-m", "sojourn"
PRELOADED = [
    "pytest",
    "scipy.stats",
    "sojourn.cli.main",
    "sojourn.studies.run.search",
    "sojourn.formats.model_file",
    "sojourn.studies.fit.search",
    "sojourn.studies.check.page",
]


def _cap(caps=None):
    for kind, most in (CAPS | (caps or {})).items():
        resource.setrlimit(kind, (most, most))


def start(*arguments, caps=None, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)], text=True, preexec_fn=partial(_cap, caps), **pipes
    )


def finish(process):
    with process:
        out, err = process.communicate()
    return Outcome(process.returncode, out, err)


def capped(*arguments, **options):
    return finish(start(*SOJOURN, *arguments, **options))


def _command_on_one_core(*arguments):
    # A forked process would wait at its end for idle workers.
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    return command(*arguments)


def forked(*arguments, caps=None):
    """Like `capped`, but skips Python's start and exit. A crash raises BrokenProcessPool."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    with ProcessPoolExecutor(1, context, _cap, (caps,)) as pool:
        return pool.submit(_command_on_one_core, *arguments).result()


def assert_one_message(outcome, status, words):
    assert (outcome.status, outcome.err.count("\n")) == (status, 1), outcome.err[-2000:]
    assert outcome.err.startswith("sojourn: ") and words in outcome.err
