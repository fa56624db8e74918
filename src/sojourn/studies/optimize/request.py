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
    FormWords,
    Option,
    Prompt,
    Request,
)
from sojourn.studies.decisions.request import REQUIRE

VARY = Option(
    "vary",
    "axes",
    "NAME=VALUES",
    "Such as agents=10..40. May be repeated.",
    required=True,
    prompt=Prompt("What may change", "ranges", is_opened=True),
)
MINIMIZE = Option(
    "minimize",
    "text",
    "EXPR",
    "Such as '25*nurses + 60*doctors'.",
    ("--minimize", "--minimise"),
    prompt=Prompt(
        "The cost to keep low",
        "terms",
        "Where things differ in price, give each a row of its own.",
        is_opened=True,
    ),
)
MAXIMIZE = Option(
    "maximize",
    "text",
    "EXPR",
    "Such as system.throughput.",
    ("--maximize", "--maximise"),
    prompt=Prompt(
        "A figure to make high instead",
        "terms",
        "Such as throughput. It takes the place of the cost.",
        is_rare=True,
    ),
)
EXHAUSTIVE = Option(
    "exhaustive",
    "switch",
    "",
    "Rule out every better setting, even if there are over 1,000.",
    prompt=Prompt("Try every setting", "switch", "Even if there are over 1,000.", is_rare=True),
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
        replace(
            PRECISION,
            help="How near is too close to call. Default: 1%.",
            prompt=Prompt(
                "Too close to call",
                hint="How near a target or a rival. Usually 1%.",
                unit="%",
                is_rare=True,
            ),
        ),
        replace(BUDGET, help="The most for one setting. Default: 1e8."),
        CONFIDENCE,
        *EXECUTION,
    ),
    table=SETTINGS,
    form=FormWords(
        "Optimise",
        "What is the cheapest setting that will do?",
        "Find the best setting",
        "Settings in the range are tried until the cheapest that meets every requirement is found. "
        "You get that setting, its figures, and the others that came close.",
    ),
)
