"""What `compare` can be asked."""

from sojourn.formats.output_kinds import COMPARISON
from sojourn.studies.common.request import EXECUTION, METRICS, RUN_SETTINGS, SET, Option, Request

MODELS = Option(
    "models", "model", "MODEL...", "Several model files, or one that has scenarios.", repeats=True
)
BASELINE = Option("baseline", "text", "NAME", "Default: the first, or the model as written.")
COMPARE = Request(
    "compare",
    "Show how scenarios differ from a baseline, and whether that could be luck.",
    (MODELS, BASELINE, METRICS, SET, *RUN_SETTINGS, *EXECUTION),
    table=COMPARISON,
)
