"""What a study can be asked: typed options, from which a command's flags and a form are made.

`sojourn --help` imports every request, so a request imports nothing heavy.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from sojourn.io.outputs import Kind

OptionKind = Literal[
    "model",  # a model file, which the study gets as a Network. It is the first argument
    "file",  # any other first argument, which the study gets as a path
    "text",
    "integer",
    "switch",
    "setting",  # a key of the model's `run` section, written as in the file
    "changes",  # NAME=VALUE, which the study gets as a mapping
    "axes",  # NAME=VALUES, which the study gets as a mapping to lists
]


@dataclass(frozen=True)
class Option:
    """One keyword of a study's function. If it is not given, the function's own default holds."""

    name: str
    kind: OptionKind
    metavar: str  # what stands for the value in help, such as N
    help: str
    flags: tuple[str, ...] = ()  # by default the name, as in --min-servers
    repeats: bool = False  # whether it takes a list
    required: bool = False
    default: Any = None  # for help to show
    least: int | None = None
    most: int | None = None


@dataclass(frozen=True)
class Request:
    """A study as its callers see it. Its name is also its folder's, its function's and its kind."""

    name: str
    help: str
    options: tuple[Option, ...]  # the model or file first
    views: tuple[Option, ...] = ()  # switches that go to the page, and not to the search
    table: Kind | None = None  # the CSV of the record's `rows()`, if it has one
    simulates: bool = True  # whether the function takes `progress`

    @property
    def search(self) -> Callable[..., Any]:
        """The function that answers it, in the study's search.py. Asking for it loads the study."""
        module = import_module(f"sojourn.studies.{self.name}.search")
        search: Callable[..., Any] = getattr(module, self.name)
        return search


MODEL = Option("model", "model", "MODEL", "The model file.")
SET = Option(
    "set", "changes", "NAME=VALUE", "Change a parameter, or a path such as Tellers.servers."
)
METRICS = Option(
    "metrics",
    "text",
    "NAME",
    "Such as Desk.wait, or wait for every station. Default: the main ones.",
    flags=("--metric",),
    repeats=True,
)
EVERYTHING = Option(
    "everything", "switch", "", "Show every metric, not just the main ones.", flags=("--all",)
)

SEED = Option("seed", "setting", "N", "Makes the run repeatable. Default: fresh, and shown.")
REPLICATIONS = Option(
    "replications",
    "setting",
    "N",
    "How many independent runs. Default: as many as the precision needs.",
)
UNTIL = Option("until", "setting", "T", "When measuring ends.")
WARMUP = Option("warmup", "setting", "T", "When measuring starts.")
PRECISION = Option("precision", "setting", "P", "Go on until intervals are this tight, such as 2%.")
BUDGET = Option("budget", "setting", "EVENTS", "The most events to spend on precision.")
CONFIDENCE = Option("confidence", "setting", "LEVEL", "Of the intervals. Default: 95%.")
RUN_SETTINGS = SEED, REPLICATIONS, UNTIL, WARMUP, PRECISION, BUDGET, CONFIDENCE

JOBS = Option("jobs", "integer", "N", "Processes to use. Default: all cores, when that pays.")
SCHEDULER = Option("scheduler", "text", "ADDRESS", "Send the work to this Dask cluster.")
OUT = Option("out", "text", "DIR", "Keep finished work here, and resume from it.")
EXECUTION = JOBS, SCHEDULER, OUT
