"""Runs the command, and words a check as its name and whether it holds."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def command(*arguments):
    words = [sys.executable, "-m", "sojourn", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)


def fit_and_run(log, *options, replications):
    """The fit, which must pass its own test, and the figures of its file with a new seed."""
    with tempfile.TemporaryDirectory() as folder:
        found = command("fit", log, "--output", Path(folder) / "model.yaml", *options)
        result = command("run", found["file"], "--seed=2", f"--replications={replications}")
    return found, {name: own["value"] for name, own in result["metrics"].items()}


def same(name, found, known):
    return (name, True) if found == known else (f"{name}: {found} is not {known}", False)


def near(name, found, known, share):
    return f"{name}: {found:.3g} against {known:.3g}", abs(found / known - 1) <= share
