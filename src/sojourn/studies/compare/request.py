"""What `compare` can be asked."""

from sojourn.formats.output_kinds import COMPARISON
from sojourn.studies.common.request import (
    EXECUTION,
    METRICS,
    RUN_SETTINGS,
    SET,
    FormWords,
    Option,
    Prompt,
    Request,
)

MODELS = Option(
    "models",
    "model",
    "MODEL...",
    "Several model files, or one that has scenarios.",
    repeats=True,
    prompt=Prompt(
        "Or another layout",
        "models",
        "To weigh a station more or fewer, compare this model with a saved one. Scenarios are then "
        "left out.",
    ),
)
BASELINE = Option(
    "baseline",
    "text",
    "NAME",
    "Default: the first, or the model as written.",
    prompt=Prompt("Measure the others against", "scenario", is_rare=True),
)
COMPARE = Request(
    "compare",
    "Show how scenarios differ from a baseline, and whether that could be luck.",
    (MODELS, BASELINE, METRICS, SET, *RUN_SETTINGS, *EXECUTION),
    table=COMPARISON,
    form=FormWords(
        "Compare",
        "Which change really helps?",
        "Compare",
        "Each scenario, or other model, is run with the same random numbers. You get how far each "
        "main figure moves, and whether that is real or could be luck.",
    ),
)
