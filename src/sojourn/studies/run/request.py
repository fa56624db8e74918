"""What `run` can be asked."""

from sojourn.formats.output_kinds import FIGURES
from sojourn.studies.common.request import (
    EVERYTHING,
    EXECUTION,
    MODEL,
    RUN_SETTINGS,
    SET,
    FormWords,
    Option,
    Prompt,
    Request,
)

_EVERY = Option(
    "every",
    "setting",
    "T",
    "Also report by intervals of this length.",
    prompt=Prompt(
        "Length of an interval", hint="For the charts over time.", unit="min", is_rare=True
    ),
)
_PERCENTILES = Option(
    "percentiles", "text", "P", "Add a percentile, such as 80.", ("--percentile",), repeats=True
)
_OCCUPANCY = Option("occupancy", "switch", "", "Show the chance of more than n jobs.")

RUN = Request(
    "run",
    "Simulate a model, and show each figure with its confidence interval.",
    (MODEL, SET, *RUN_SETTINGS, _EVERY, _PERCENTILES, *EXECUTION),
    views=(_OCCUPANCY, EVERYTHING),
    table=FIGURES,
    form=FormWords(
        "Results",
        "How does this model perform?",
        "Run",
        "You get every figure by station, class and time of day, with charts.",
    ),
)
