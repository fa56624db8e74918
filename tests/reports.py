"""A small result of each kind, with names that a page or a chart could mistake for markup."""

import functools
import json
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

from support import command

BOLD, SCRIPT, RED, FORMULA = "<b>x</b>", "</script>", "[red]", "=1+1"
MODEL = {
    "name": "<img src=x> & co",
    "time_unit": "min",
    "parameters": {"staff": 2},
    "sources": {FORMULA: {"rate": "timetable([1, 1.4], every=60)", "until": 120, "to": BOLD}},
    "stations": {
        BOLD: {
            "servers": "staff",
            "service": "exponential(mean=1.3)",
            "target_wait": 1,
            "to": {SCRIPT: 0.3, RED: 0.7},
        },
        SCRIPT: {"service": "exponential(mean=1)", "patience": 2},
        RED: {"service": 0.3},
    },
    "scenarios": {SCRIPT: {"staff": 4}, FORMULA: {f"{RED}.service": 0.31}},
    "run": {"clock": "09:00", "seed": 1, "replications": 20},
}
# Theory needs arrivals that go on for ever, and no one who gives up.
STEADY = MODEL | {
    "sources": {FORMULA: {"rate": 1, "to": BOLD}},
    "stations": MODEL["stations"] | {SCRIPT: {"service": "exponential(mean=1)"}},
}
COMMANDS = {
    "run": ["model.yaml"],
    "sweep": [
        "model.yaml",
        "--vary",
        "staff=2..4",
        "--vary",
        f"{RED}.service=0.3,uniform(0.1, 0.2)",
    ],
    "compare": ["model.yaml"],
    "solve": ["steady.yaml"],
    "optimize": [
        "model.yaml",
        "--vary",
        "staff=1..6",
        "--minimize",
        "staff",
        "--require",
        f"{BOLD}.wait<=0.5",
    ],
    "staff": [
        "model.yaml",
        "--station",
        BOLD,
        "--every",
        "60",
        "--require",
        f"{BOLD}.service_level>=80%",
        "--replications",
        "40",
        "--write",
        "staffed.yaml",
    ],
    "fit": ["log.csv", "-o", "fitted.yaml", "--unit", "min", "--replications", "5"],
}


class Made(NamedTuple):
    text: str  # the JSON
    html: str

    @property
    def data(self):
        return json.loads(self.text)


def write_log(path):
    rng, time, free, lines = random.Random(1), 0.0, 0.0, ["arrival,start,end,station"]
    for _ in range(300):
        time += rng.expovariate(0.5)
        start = max(time, free)
        free = start + rng.gammavariate(3, 0.4)
        lines.append(f"{time:.3f},{start:.3f},{free:.3f},{BOLD}")
    path.write_text("\n".join(lines))


def on_one_core(kind):
    return [] if kind == "solve" else ["--jobs", 1]


@functools.cache
def made(kind):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.yaml").write_text(json.dumps(MODEL))
        (folder / "steady.yaml").write_text(json.dumps(STEADY))
        write_log(folder / "log.csv")
        words = [
            folder / word if word.endswith((".yaml", ".csv")) else word for word in COMMANDS[kind]
        ]
        outcome = command(
            kind, *words, *on_one_core(kind), "--json", "--report", folder / "report.html"
        )
        assert outcome.status == 0, outcome.err
        return Made(outcome.out, (folder / "report.html").read_text(encoding="utf-8"))
