"""Helpers that tests share."""

import contextlib
import io
import json
import os
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import pytest

import sojourn
from sojourn.cli.main import execute
from sojourn.formats.model_file import from_text

posix_only = pytest.mark.skipif(
    os.name != "posix", reason="it needs links, named pipes or signals as POSIX has them"
)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def command(*arguments):
    """Runs the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = execute([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def model(text):
    return from_text(textwrap.dedent(text), "model.yaml")


def one_run(text, **options):
    """One replication's values by address, for models that can be worked by hand."""
    result = sojourn.run(model(text), **{"seed": 1, "replications": 1, "jobs": 1} | options)
    return {address: estimate.value for address, estimate in result.items()}


def assert_agrees(estimate, truth, widest=0.06):
    """The truth is within 2.5 half-widths, of an interval narrow enough for that to matter."""
    slack = 1e-9 + 1e-6 * abs(truth)
    assert abs(estimate.value - truth) <= 2.5 * estimate.half_width + slack, (
        f"{estimate} is not {truth}"
    )
    assert estimate.half_width <= widest * abs(truth) + slack, f"{estimate} is too wide"


def members(group):
    """The live processes in a group, each with its CPU time in clock ticks and its command."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            state, _, own_group, *rest = (entry / "stat").read_text().rpartition(")")[2].split()
            if int(own_group) == group and state != "Z":
                found[int(entry.name)] = int(rest[8]), (entry / "cmdline").read_text()
        except OSError:
            continue
    return found


def wait_until(condition, seconds=60):
    for _ in range(20 * seconds):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")
