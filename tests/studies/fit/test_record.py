"""A fit is one record: it writes its JSON, reads it back, and shows the same page from either."""

import json
from pathlib import Path

import pytest

import sojourn
from sojourn.notes import Note
from sojourn.studies.common.stored import from_data
from sojourn.studies.fit.record import Fit
from support import model

STORED = Path(__file__).parents[2] / "stored" / "0.1.0" / "fit.json"
SHOP = """
    time_unit: min
    sources:
      Door: {rate: "timetable([0.3, 0.9], every=300)", batch: 2, to: api.gateway}
    stations:
      api.gateway:
        servers: 3
        service: erlang(k=3, mean=2)
        balk: {4: 0.5}
        to: {Help: 0.3, exit: 0.7}
      Help: {servers: inf, service: exponential(mean=6)}
    run: {until: 600}
"""


@pytest.fixture(scope="module")
def fit():
    visits = sojourn.visits(model(SHOP), seed=1)
    return sojourn.fit(visits, server="none", unit="min", replications=4, jobs=1)


def test_a_fit_read_from_its_json_is_the_same(fit):
    data = json.loads(json.dumps(fit.data(), allow_nan=False))
    again = from_data(Fit, data)
    assert again.data() == data and str(again) == str(fit)
    assert again.stations["Help"].staffing.servers == [float("inf")]
    assert again.stations["api.gateway"].balk == fit.stations["api.gateway"].balk != {}
    assert again.model == fit.model


def within(new, old):
    """What the new data has under the old data's keys."""
    if isinstance(old, dict):
        return {key: within(new[key], own) for key, own in old.items()}
    if isinstance(old, list):
        return [within(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_a_fit_saved_by_the_first_release_keeps_every_key_and_claims_no_test():
    stored = json.loads(STORED.read_text())
    fit = from_data(Fit, stored)
    assert within(fit.data(), stored) == stored
    assert str(fit).startswith("Not tested") and fit.sealed_text().startswith("# Not tested")


def test_a_saved_fit_is_shown_in_whatever_unit_it_names(fit):
    assert "Times are in shifts." in str(from_data(Fit, fit.data() | {"time_unit": "shifts"}))


def test_a_fit_has_a_report_and_a_notebook_view(fit, tmp_path):
    fit.report(tmp_path / "fit.html")
    assert "Service time at api.gateway: Q-Q plot" in (tmp_path / "fit.html").read_text()
    assert "<table" in fit._repr_html_() and "Help" in fit._repr_html_()


def test_a_note_says_which_station_it_is_about(fit):
    assert all(isinstance(note, Note) for note in fit.notes)
    assert [note.subject for note in fit.notes if "unlimited" in note] == ["Help"]
