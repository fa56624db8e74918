"""What `staff` can be asked."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sojourn import limits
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
    FormWords,
    Option,
    Prompt,
    Request,
)
from sojourn.studies.decisions.request import REQUIRE
from sojourn.studies.fit.interval_reports.request import REPORT_OPTIONS, TARGET_WAIT
from sojourn.studies.fit.request import FIT

_TABLES = ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"
_AS_FOR_FIT = "days", "where", "unit", "timezone", "dates"
READING_A_REPORT = (*REPORT_OPTIONS, *(own for own in FIT.options if own.name in _AS_FOR_FIT))


def is_table(given: object) -> bool:
    """Whether `staff` is given a pandas frame, or a file that is no model by its name."""
    if not isinstance(given, str | os.PathLike):
        return hasattr(given, "to_csv")
    name = str(given).lower().removesuffix(".gz")
    if name.endswith(".txt") and os.path.isfile(given):
        with open(given, "rb") as file:
            return not re.search(rb"(?m)^\W*(sources|stations)\W?:", file.read(limits.MODEL_BYTES))
    return name.endswith(_TABLES)


def hang_up_shares(parameters: Iterable[str]) -> list[str]:
    """Those by which a fitted model loses jobs before any wait, however many servers it has."""
    return [name for name in parameters if name.startswith("hang_up_share")]


def _by_team(name: str, metavar: str, meaning: str, label: str, **form: Any) -> Option:
    prompt = Prompt(label, "by_team", meaning, **form)
    return Option(name, "text", f"[TEAM=]{metavar}", meaning, repeats=True, prompt=prompt)


STAFF = Request(
    "staff",
    "Find the cheapest timetable, or roster of shifts, that meets a target in every interval.\n\n"
    "An option that takes [TEAM=] may be repeated, and without a name is for all teams.",
    (
        replace(MODEL, help="The model file, or an interval report or forecast as CSV or Excel."),
        Option(
            "station",
            "text",
            "NAME",
            "A station, Station/Server or pool. May be repeated. Default: all.",
            repeats=True,
            prompt=Prompt(
                "Staff only", "teams", "With none chosen, all are staffed.", is_rare=True
            ),
        ),
        Option(
            "every",
            "text",
            "T",
            "The length of an interval, such as 30min. Default: the model's, or its rates' step.",
            prompt=Prompt("Length of an interval", unit="min", start="30"),
        ),
        replace(
            TARGET_WAIT,
            prompt=Prompt(
                "Target wait",
                "target_wait",
                "The service level is the share who wait no longer than this, such as 20 s.",
                unit="min",
            ),
        ),
        replace(
            REQUIRE, prompt=Prompt("In every interval", "interval_requirements", is_opened=True)
        ),
        replace(
            REQUIRE,
            name="overall",
            help="The same, but for the whole day.",
            prompt=Prompt("Overall", "requirements", "For the whole day, or week, together."),
        ),
        _by_team("cost", "X", "Of one person for an hour.", "Cost", unit="an hour", is_opened=True),
        _by_team(
            "shrinkage",
            "SHARE",
            "The share of those rostered who are not at work, such as 30%.",
            "Shrinkage",
            unit="%",
            is_opened=True,
        ),
        Option(
            "shifts",
            "text",
            "SHIFT",
            "Such as 8h, '4h at 08:00, 12:00..16:00' or '09:00-17:00; break 30min'. "
            "May be repeated.",
            flags=("--shift",),
            repeats=True,
            prompt=Prompt(
                "Shifts",
                "shifts",
                "With none, each interval may have its own number. Write a start as 08:00, "
                "and days as Mon to Fri.",
            ),
        ),
        Option(
            "shift_table",
            "text",
            "FILE",
            "A CSV or Excel file with a row for each shift.",
            prompt=Prompt(
                "Shifts from a file",
                "table",
                "A CSV or Excel file beside the model, with a row for each shift.",
                is_rare=True,
            ),
        ),
        Option("sheet", "text", "NAME", "That workbook's sheet, or else the report's."),
        Option("decimal", "text", "MARK", "Those files' decimal mark: a point or a comma."),
        Option("encoding", "text", "NAME", "Their code page, such as cp1250."),
        Option(
            "first_day",
            "text",
            "DAY",
            "The weekday of day 1. Default: the model's, or Monday.",
            prompt=Prompt("The model starts on", "weekday", is_rare=True),
        ),
        _by_team(
            "available",
            "N",
            "The most people on all of a team's shifts in a day.",
            "People available",
            is_rare=True,
        ),
        _by_team(
            "min_servers",
            "N",
            "The fewest at work in any interval.",
            "Fewest at work",
            is_rare=True,
        ),
        _by_team(
            "max_servers", "N", "The most at work in any interval.", "Most at work", is_rare=True
        ),
        *(own for own in READING_A_REPORT if own is not TARGET_WAIT),
        replace(
            SET,
            prompt=Prompt(
                "Plan as if",
                "changes",
                "Such as more demand. Applying the answer makes these changes too.",
                is_rare=True,
            ),
        ),
        SEED,
        replace(REPLICATIONS, help="Behind the final decisions. Default: as many as they need."),
        UNTIL,
        WARMUP,
        BUDGET,
        CONFIDENCE,
        *EXECUTION,
    ),
    table=TIMETABLE,
    form=FormWords(
        "Staff",
        "How many people are needed, and when?",
        "Find the staffing",
        "You get the number of people for each interval that meets your requirements at the least "
        "cost. With shifts, you also get how many to roster on each.",
    ),
)
