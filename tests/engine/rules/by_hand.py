"""Ways to state what a hand-worked model must do."""

import pytest

import sojourn
from sojourn.studies.trace.visits import visit_rows
from support import model, one_run


def served(text, station="A", columns=("start", "departure")):
    """A station's visits, in order of arrival."""
    rows = [row for row in visit_rows(model(text), seed=1) if row["station"] == station]
    rows.sort(key=lambda row: (row["arrival"], [int(part) for part in row["job"][1:].split(".")]))
    return [tuple(row[column] for column in columns) for row in rows]


def assert_figures(text, expected):
    figures = one_run(text)
    assert {address: figures[address] for address in expected} == pytest.approx(expected)


def assert_deadlock(text, words):
    with pytest.raises(sojourn.NoAnswerError, match=f"deadlock.*{words}"):
        one_run(text)
