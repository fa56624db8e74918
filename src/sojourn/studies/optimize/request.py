"""What `optimize` can be asked."""

from dataclasses import replace

from sojourn.formats.output_kinds import SETTINGS
from sojourn.studies.common.request import (
    BUDGET,
    CONFIDENCE,
    EXECUTION,
    MODEL,
    PRECISION,
    SEED,
    SET,
    UNTIL,
    WARMUP,
    Option,
    Request,
)
from sojourn.studies.decisions.request import REQUIRE

VARY = Option(
    "vary", "axes", "NAME=VALUES", "Such as agents=10..40. May be repeated.", required=True
)
MINIMIZE = Option(
    "minimize", "text", "EXPR", "Such as '25*nurses + 60*doctors'.", ("--minimize", "--minimise")
)
MAXIMIZE = Option(
    "maximize", "text", "EXPR", "Such as system.throughput.", ("--maximize", "--maximise")
)
EXHAUSTIVE = Option(
    "exhaustive", "switch", "", "Rule out every better setting, even if there are over 1,000."
)

OPTIMIZE = Request(
    "optimize",
    "Find the cheapest setting that meets every requirement.",
    (
        MODEL,
        VARY,
        MINIMIZE,
        MAXIMIZE,
        REQUIRE,
        EXHAUSTIVE,
        SET,
        SEED,
        UNTIL,
        WARMUP,
        replace(PRECISION, help="How near is too close to call. Default: 1%."),
        replace(BUDGET, help="The most for one setting. Default: 1e8."),
        CONFIDENCE,
        *EXECUTION,
    ),
    table=SETTINGS,
)
