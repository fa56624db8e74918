"""Ways to state what a hand-worked model must do."""

import pytest

import sojourn
from sojourn.studies.trace.logged import LoggedSimulation
from support import model, one_run


def served(text, station="A", columns=("start", "departure")):
    """A station's visits, in order of arrival."""
    log = LoggedSimulation(model(text), seed=1)
    rows = [dict(zip(log.columns, row, strict=True)) for chunk in log.visits() for row in chunk]
    rows = [row for row in rows if row["station"] == station]
    rows.sort(key=lambda row: (row["arrival"], [int(part) for part in row["job"][1:].split(".")]))
    return [tuple(row[column] for column in columns) for row in rows]


def assert_figures(text, expected):
    figures = one_run(text)
    assert {address: figures[address] for address in expected} == pytest.approx(expected)


def assert_deadlock(text, words):
    with pytest.raises(sojourn.NoAnswerError, match=f"deadlock.*{words}"):
        one_run(text)
