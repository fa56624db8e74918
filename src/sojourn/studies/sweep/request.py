"""What `sweep` can be asked."""

from sojourn.formats import output_kinds
from sojourn.studies.common.request import (
    EXECUTION,
    METRICS,
    MODEL,
    RUN_SETTINGS,
    SET,
    FormWords,
    Option,
    Prompt,
    Request,
)

VARY = Option(
    "vary",
    "axes",
    "NAME=VALUES",
    "A parameter or path, with 10..20, 10..20..2 or a list such as 1,2,5.",
    required=True,
    prompt=Prompt("What to vary", "ranges", "Every combination is run.", is_opened=True),
)
SWEEP = Request(
    "sweep",
    "Run a model at every combination of some values.",
    (MODEL, VARY, METRICS, SET, *RUN_SETTINGS, *EXECUTION),
    table=output_kinds.SWEEP,
    form=FormWords(
        "Sweep",
        "What happens as a number changes?",
        "Run the sweep",
        "The model is run at each value in the range. You get a chart and a table of the main "
        "figures against it, so you can see where more stops helping.",
    ),
)
