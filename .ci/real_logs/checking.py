"""Runs the command, and words a check as its name and whether it holds."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

NOT_FIT = 4  # the status of a fit that misses its log somewhere, if only for one small class


def command(*arguments):
    words = [sys.executable, "-m", "sojourn", *map(str, arguments), "--json"]
    done = subprocess.run(words, check=False, stdout=subprocess.PIPE)
    if done.returncode != NOT_FIT:
        done.check_returncode()
    return json.loads(done.stdout)


def fit_and_run(log, *options, replications):
    """The fit, and the figures of its file with a new seed."""
    with tempfile.TemporaryDirectory() as folder:
        found = command("fit", log, "--output", Path(folder) / "model.yaml", *options)
        result = command("run", found["file"], "--seed=2", f"--replications={replications}")
    return found, {name: own["value"] for name, own in result["estimates"].items()}


def same(name, found, known):
    return (name, True) if found == known else (f"{name}: {found} is not {known}", False)


def near(name, found, known, share):
    return f"{name}: {found:.3g} against {known:.3g}", abs(found / known - 1) <= share
