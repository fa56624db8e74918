"""The types that records are made of, on their way to JSON and back."""

import json
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import pytest
from pydantic import ValidationError

from sojourn import Estimate
from sojourn.notes import Note
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.stored import (
    Estimates,
    Keyed,
    Live,
    Noted,
    Written,
    as_data,
    from_data,
)


class Span(NamedTuple):
    start: float
    end: float


@dataclass(kw_only=True)
class Point(Noted):
    estimates: Estimates
    span: Keyed[Span] | None = None
    setting: Written[dict[str, Any]] | None = None
    tallies: Live[range | None] = None


@dataclass
class Points:
    points: list[Point]


def through_json(point):
    data = json.loads(json.dumps(as_data(Points([point])), allow_nan=False))
    return data["points"][0], from_data(Points, data).points[0]


def test_addresses_and_unbounded_intervals_come_back_as_they_were():
    estimates = {Address("api.gateway", "wait", 99.5): Estimate(2.0, 1.0, math.inf, 2.5)}
    data, read = through_json(Point(estimates=estimates))
    written = {"value": 2.0, "low": 1.0, "high": None, "exact": 2.5}
    assert data["estimates"] == {"api.gateway.wait_p99.5": written}
    assert read.estimates == estimates
    assert [(a.subject, a.percentile) for a in read.estimates] == [("api.gateway", 99.5)]


def test_a_note_keeps_its_kind_whatever_its_text():
    notes = [Note("Desk is overloaded, says a name."), Note("Too much.", "sheds_load", "Desk")]
    data, read = through_json(Point(estimates={}, notes=notes))
    assert data["notes"] == read.notes == notes
    assert [(n.kind, n.subject) for n in read.notes] == [("warning", None), ("sheds_load", "Desk")]


@pytest.mark.parametrize(
    ("text", "kind", "subject"),
    [
        ("Steady state: a pilot chose a warm-up of 40.", "method", None),
        ("Precision: 2% was asked for, and reached.", "method", None),
        ("Some jobs were still there when the run ended (3 at Desk).", "unfinished", None),
        ("Front desk is overloaded (load 1.2): the longer the run…", "overloaded", "Front desk"),
        ("Desk is overloaded (offered load 1.2 until 60): it can't…", "sheds_load", "Desk"),
        ("Partial: interrupted after 3 of 9 replications.", "warning", None),
    ],
)
def test_a_note_of_the_first_release_is_known_by_its_text(text, kind, subject):
    (note,) = from_data(Point, {"estimates": {}, "notes": [text]}).notes
    assert (note, note.kind, note.subject) == (text, kind, subject)


def test_what_is_live_is_neither_written_nor_read():
    data, _ = through_json(Point(estimates={}, tallies=range(3)))
    assert "tallies" not in data
    assert from_data(Point, data | {"tallies": 5}).tallies is None


def test_named_tuples_keep_their_names_and_users_values_become_text():
    point = Point(estimates={}, span=Span(0, 2.5), setting={"a": math.inf, "b": [len, 1]})
    data, read = through_json(point)
    assert data["span"] == {"start": 0, "end": 2.5} and read.span == point.span
    assert read.setting == {"a": "inf", "b": ["len", 1]}


@pytest.mark.parametrize(
    "spoiled",
    [
        {"estimates": {"Desk.colour": {"value": 1}}},
        {"estimates": {"Desk.wait": {"value": "1"}}},
        {"notes": ["One."], "note_kinds": []},
        {"notes": ["One."], "note_kinds": [{"kind": "gossip"}]},
        {"notes": [1]},
        {"span": {"start": 0, "end": math.nan}},
    ],
)
def test_nonsense_is_refused(spoiled):
    with pytest.raises(ValidationError):
        from_data(Point, {"estimates": {}} | spoiled)
