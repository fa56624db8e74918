"""`stay_until_empty` meets every other feature, in the checks that need no replay of its rule."""

import os
import random
from contextlib import suppress

from engine.generated.audit import check_replications, showing
from engine.generated.builder import Builder, as_text
from engine.generated.twin import outcome

import sojourn
from sojourn.formats.model_file import from_text

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))
WAYS_OUT = "departures", "abandoned", "unfinished"


class ClosingBuilder(Builder):
    """Most servers and pools follow a timetable, and each timetable closes at some time."""

    def count(self, most):
        values = [most, 0, self.between(0, most)]
        every = self.between(2, 6)
        closing = f"timetable({values}, every=<{every}>, repeat=<{3 * every}>)"
        return closing if self.chance(70) else most

    def run(self, sources):
        """With no warm-up and a hard stop, each job both comes and goes in the window."""
        run = super().run(sources)
        run.pop("warmup", None)
        run["stop"] = {"time": run.pop("until", "<30>")}
        return run


def test_staying_loses_no_job_and_is_the_same_however_it_is_run(twin):
    changed = 0
    for seed in range(MODELS):
        data = ClosingBuilder(random.Random(seed).randrange).model()
        try:
            without = outcome(from_text(as_text(data)))
        except sojourn.InputError:
            continue
        for station in data["stations"].values():
            station["stay_until_empty"] = True
        with showing(data):
            ran = outcome(model := from_text(as_text(data)))
            assert twin.outcome(as_text(data)) == ran, "compiled and uncompiled differ"
            if isinstance(ran, str):
                continue
            changed += ran != without
            for name in data["stations"]:
                left = sum(ran.get(f"{name}.{way}") or 0 for way in WAYS_OUT)
                assert left == ran[f"{name}.arrivals"], name
            with suppress(sojourn.NoAnswerError):
                check_replications(model, sojourn.run(model, replications=3, jobs=1), ran)
    assert changed >= MODELS / 2
