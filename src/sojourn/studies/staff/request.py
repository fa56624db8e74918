"""What `staff` can be asked."""

from dataclasses import replace

from sojourn.formats.output_kinds import TIMETABLE
from sojourn.studies.common.request import (
    BUDGET,
    CONFIDENCE,
    EXECUTION,
    MODEL,
    REPLICATIONS,
    SEED,
    SET,
    UNTIL,
    WARMUP,
    Option,
    Request,
)
from sojourn.studies.decisions.request import REQUIRE

SHIFTS = Option(
    "shifts",
    "text",
    "SHIFT",
    "Such as 8h, or '4h at 08:00, 12:00..16:00'. May be repeated.",
    flags=("--shift",),
    repeats=True,
)

STAFF = Request(
    "staff",
    "Find a timetable that meets a target in every interval with few server-hours.",
    (
        MODEL,
        Option(
            "station", "text", "NAME", "The station, Station/Server or pool. Default: the only one."
        ),
        Option("every", "text", "T", "The length of an interval, such as 30min."),
        REQUIRE,
        SHIFTS,
        Option("min_servers", "integer", "N", "The fewest in any interval.", default=0),
        Option("max_servers", "integer", "N", "The most in any interval."),
        SET,
        SEED,
        replace(REPLICATIONS, help="Behind the final decisions. Default: as many as they need."),
        UNTIL,
        WARMUP,
        BUDGET,
        CONFIDENCE,
        *EXECUTION,
    ),
    table=TIMETABLE,
)
