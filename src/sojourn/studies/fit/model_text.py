"""The fitted model as a file to read and edit, with a comment on where each figure came from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import numpy as np

from sojourn.model.clock import start_keys
from sojourn.studies.fit.part import Evidence, FitPart
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.writer import ModelWriter, comment, entry, key_for

VISITS_SIMULATED = 300_000
REPLICATIONS = 10, 200
LOGS_SIMULATED = 10
LONGEST_STAY = 120  # days
STAYS_OF_WARMUP = 3
STAYS_MEASURED = 10  # so that a replication holds whole swings of the queues
_SECTIONS = (
    *("classes", "variables", "pools", "sources", "stations", "joins"),
    *("controls", "measures", "run", "parameters"),
)


def model_text(fit: Fit, evidence: Evidence, parts: Iterable[FitPart]) -> str:
    """The file's text, from each part's sections."""
    writer = ModelWriter(fit.time_unit, fit.period, len(fit.stations))
    sections: dict[str, list[str]] = {key: [] for key in _SECTIONS}
    for part in parts:
        for key, own in part.sections(writer, fit):
            sections[key] += own
    given = {line.partition(":")[0].strip() for line in sections["run"]}
    for key, value, remark in _run_keys(writer, fit, evidence):
        sections["run"] += [] if key in given else entry(1, key, value, remark)
    if writer.parameters:
        sections["parameters"] += ["  # The log's own times, or the means of equal slices of them."]
    for name, value in writer.parameters.items():
        sections["parameters"] += entry(1, name, value)
    lines = list(_opening(fit))
    for key, own in sections.items():
        lines += ["", f"{key}:", *own] if own else []
    return "\n".join(lines) + "\n"


def _opening(fit: Fit) -> Iterator[str]:
    yield comment(
        f"Fitted by `sojourn fit` to {fit.rows_used:,} of the {fit.rows:,} rows of {fit.log}."
    )
    if fit.period.week:
        first, days = fit.period.labels[0], fit.period.days
        yield comment(f"Time 0 is {first}, and the week is the average of {days:,} days.")
    elif fit.period.days:
        yield comment(f"Time 0 is midnight, and the day is the average of {fit.period.days:,}.")
    yield from ("format: 1", f"name: {key_for(f'Fitted to {fit.log}')}")
    if fit.time_unit:
        yield f"time_unit: {fit.time_unit}"


def _run_keys(writer: ModelWriter, fit: Fit, evidence: Evidence) -> Iterator[tuple[str, str, str]]:
    period, logged = writer.period, evidence.grid.periods
    stay = min(evidence.long_stay, LONGEST_STAY) / (7 if period.week else 1)  # in cycles
    warmup = period.closes * math.ceil(STAYS_OF_WARMUP * stay)
    cycles = max(min(math.ceil(STAYS_MEASURED * stay), round(logged)), 1)
    is_weekly = any(team.days > 1 for team in fit.process.teams.values())
    is_weekly |= bool(period.week or (period.cohort and period.cohort.is_weekly))
    monday = 0 if is_weekly and evidence.log.first_day is not None else None
    yield from ((*pair, "") for pair in start_keys(period.clock, monday).items())
    if not period.cohort:
        if warmup:
            yield "warmup", writer.time(warmup), "jobs are carried over from the day before"
        yield "until", writer.time(warmup + cycles * period.closes), ""
    in_a_log = 1 if period.cohort else logged / cycles
    wanted = VISITS_SIMULATED * in_a_log / len(evidence.log.visits)
    # The simulation should be several times as long as the log, or its own noise blunts the test.
    most = max(REPLICATIONS[1], round(LOGS_SIMULATED * in_a_log, -1))
    yield "replications", str(int(np.clip(round(wanted, -1), REPLICATIONS[0], most))), ""
