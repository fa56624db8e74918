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
Control = Literal[
    "box",
    "switch",
    "figures",
    "ranges",  # of things in the model
    "terms",  # of a sum
    "requirements",
    "interval_requirements",
    "teams",
    "by_team",
    "shifts",
    "table",  # a file beside the model
    "weekday",
    "scenario",
    "models",  # other files in the folder
    "changes",
    "target_wait",
]


@dataclass(frozen=True)
class Prompt:
    """How a form asks for an option, of someone who writes no formula."""

    label: str
    control: Control = "box"
    hint: str = ""
    unit: str = ""  # of a plain number that is typed
    start: str = ""  # the answer that it starts with
    is_opened: bool = False  # whether a list starts with one row
    is_rare: bool = False  # so that it is folded away


@dataclass(frozen=True)
class FormWords:
    """What a study is called where it is asked by a form."""

    title: str
    question: str
    action: str  # on its button
    gives: str  # what the answer will be, said while there is none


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
    prompt: Prompt | None = None  # without one, no form asks for it


@dataclass(frozen=True)
class Request:
    """A study as its callers see it. Its name is also its folder's, its function's and its kind."""

    name: str
    help: str
    options: tuple[Option, ...]  # the model or file first
    views: tuple[Option, ...] = ()  # switches that go to the page, and not to the search
    table: Kind | None = None  # the CSV of the record's `rows()`, if it has one
    simulates: bool = True  # whether the function takes `progress`
    form: FormWords | None = None  # if a form can be made of its prompts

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
    prompt=Prompt("Figures to show", "figures", "With none chosen, you get the main ones."),
)
EVERYTHING = Option(
    "everything", "switch", "", "Show every metric, not just the main ones.", flags=("--all",)
)

SEED = Option(
    "seed",
    "setting",
    "N",
    "Makes the run repeatable. Default: fresh, and shown.",
    prompt=Prompt("Seed", hint="Another number gives other random draws.", is_rare=True),
)
REPLICATIONS = Option(
    "replications",
    "setting",
    "N",
    "How many independent runs. Default: as many as the precision needs.",
    prompt=Prompt(
        "Replications", hint="How many times to run it. More are surer, and slower.", is_rare=True
    ),
)
UNTIL = Option("until", "setting", "T", "When measuring ends.")
WARMUP = Option("warmup", "setting", "T", "When measuring starts.")
PRECISION = Option(
    "precision",
    "setting",
    "P",
    "Go on until intervals are this tight, such as 2%.",
    prompt=Prompt(
        "Precision", hint="Go on until the intervals are this tight.", unit="%", is_rare=True
    ),
)
BUDGET = Option("budget", "setting", "EVENTS", "The most events to spend on precision.")
CONFIDENCE = Option(
    "confidence",
    "setting",
    "LEVEL",
    "Of the intervals. Default: 95%.",
    prompt=Prompt("Confidence", hint="Of the intervals. Usually 95%.", unit="%", is_rare=True),
)
RUN_SETTINGS = SEED, REPLICATIONS, UNTIL, WARMUP, PRECISION, BUDGET, CONFIDENCE

JOBS = Option("jobs", "integer", "N", "Processes to use. Default: all cores, when that pays.")
SCHEDULER = Option("scheduler", "text", "ADDRESS", "Send the work to this Dask cluster.")
OUT = Option("out", "text", "DIR", "Keep finished work here, and resume from it.")
EXECUTION = JOBS, SCHEDULER, OUT
