"""The reference gives every limit, with the value that the code enforces."""

from pathlib import Path

import pytest

from sojourn import limits

REFERENCE = Path(__file__).parents[2] / "docs" / "reference" / "commands.md"
# The start of each limit's row, and the words round its value.
WORDING = {
    "MODEL_BYTES": ("a model file", "{mb:,} MB"),
    "MODEL_NESTING": ("a model file", "nested {n} deep"),
    "MODEL_VALUES": ("a model file", "{n:,} values"),
    "EXPRESSION_CHARACTERS": ("an expression", "{n:,} characters"),
    "EXPRESSION_NESTING": ("an expression", "nested {n} deep"),
    "DISTRIBUTION_PARTS": ("an expression", "{n:,} distributions"),
    "LIVE_TERMS": ("an expression", "{n:,} parts"),
    "LIVE_TERMS_IN_ALL": ("parts that", "{n:,} in a model"),
    "LARGEST_COUNT": ("`n` of", "{n:,} |"),
    "LARGEST_NUMBER": ("a number", "{power}"),
    "NODES": ("stations", "{n:,};"),
    "VISIT_KINDS": ("stations", "{n:,} pairs"),
    "MOVES": ("routing", "{n:,} moves"),
    "FORK_NESTING": ("routing", "forks nested {n} deep"),
    "SERVERS": ("servers", "{n:,} in a model"),
    "SERVER_NAMES": ("servers", "{n:,} names"),
    "BATCH_SIZE": ("a batch", "{n:,} jobs"),
    "SPLIT_PARTS": ("a split or an assembly", "{n:,} parts"),
    "LIST_ITEMS": ("a list in", "{n:,} items"),
    "TIMETABLE_STEPS": ("timetables", "{n:,} steps in one"),
    "TIMETABLE_STEPS_IN_ALL": ("timetables", "{n:,} in all"),
    "INTERVALS": ("intervals in a run", "{n:,};"),
    "INTERVAL_ROWS": ("intervals in a run", "{n:,} when counted"),
    "REPLICATIONS": ("replications", "{n:,} |"),
    "JOBS_ALIVE": ("jobs alive", "{n:,} by default"),
    "RESULT_BYTES": ("a saved result", "{mb:,} MB"),
    "DATA_BYTES": ("a data file", "{mb:,} MB"),
    "DATA_LINES": ("a data file", "{n:,} lines"),
    "DATA_COLUMNS": ("a data file", "{n:,} columns"),
    "LOG_STATIONS": ("a log", "{n:,} stations"),
    "LOG_CLASSES": ("a log", "{n:,} classes"),
    "LOG_INTERVALS": ("a log", "{n:,} intervals"),
    "LOG_DAYS": ("a log", "{n:,} days"),
    "GRID_POINTS": ("points in a sweep", "{n:,} |"),
    "SCENARIOS": ("scenarios", "{n:,} |"),
    "STAFFED_INTERVALS": ("intervals to staff", "{n:,};"),
    "STAFFED_SERVERS": ("intervals to staff", "{n:,} |"),
}


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_the_reference_states_the_limit(name):
    value, (start, words) = getattr(limits, name), WORDING[name]
    rows = REFERENCE.read_text(encoding="utf-8").partition("## Limits")[2].splitlines()
    (row,) = (row for row in rows if row.startswith(f"| {start}"))
    assert (
        " " + words.format(n=value, mb=value // 10**6, power=f"{value:g}".replace("+", "")) in row
    )
