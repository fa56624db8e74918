"""Runs models on the other build of the engine than this process has: compiled or uncompiled."""

import json
import os
import subprocess
import sys
from pathlib import Path

import sojourn
from sojourn.engine import watchdog
from sojourn.engine.kernel import COMPILED
from sojourn.formats.model_file import from_text

# The real limits are set for large models, and would make an endless small one take minutes.
SHORT_FUSES = {
    "MOST_EVENTS_AT_ONE_TIME": 1000,
    "MOST_EVENTS_WITHOUT_PROGRESS": 5000,
    "MOST_EVENTS_WITHOUT_JOBS": 5000,
}


def values(result):
    series = {
        f"{address} by interval": [each.value for each in own]
        for address, own in result.series.items()
    }
    return {address: estimate.value for address, estimate in result.items()} | series


def outcome(model, **options):
    """The figures, or the message that says why there are none."""
    try:
        return values(sojourn.run(model, **{"replications": 1, "jobs": 1} | options))
    except sojourn.NoAnswerError as error:
        return error.cause


class Twin:
    def __init__(self):
        paths = [str(Path(__file__).parents[2]), str(Path(sojourn.__file__).parents[1])]
        environment = os.environ | {
            "SOJOURN_UNCOMPILED": "1" * COMPILED,
            "PYTHONPATH": os.pathsep.join(paths),
        }
        self.process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
        )
        assert json.loads(self.process.stdout.readline()) is not COMPILED

    def outcome(self, text):
        print(text, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self):
        self.process.communicate()


if __name__ == "__main__":
    vars(watchdog).update(SHORT_FUSES)
    print(json.dumps(COMPILED), flush=True)
    for line in sys.stdin:
        try:
            answer = outcome(from_text(line))
        except Exception as error:
            answer = repr(error)
        print(json.dumps(answer), flush=True)
