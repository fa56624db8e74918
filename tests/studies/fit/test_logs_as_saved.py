"""Units in headers, totals, durations and names, as `fit` reads them."""

import gzip

import numpy as np
import pandas
import pytest

import sojourn
from sojourn.render.spreadsheet import write_csv

ROWS = 60
ARRIVALS = pandas.Timestamp("2024-03-04 09:00") + pandas.to_timedelta(
    np.arange(ROWS) * 600, unit="s"
)
SECONDS = np.tile([120, 240, 360], ROWS // 3)


def fit(log, **options):
    return sojourn.fit(
        log if not isinstance(log, dict) else pandas.DataFrame(log), simulate=False, **options
    )


def mean_service(log, **options):
    found = fit(log, **options)
    return found.stations["Service"].service.mean * {"s": 1, "min": 60}[found.time_unit]


@pytest.mark.parametrize(
    "arrivals", [{"Arrival": ARRIVALS}, {"Arrival (min)": np.arange(ROWS) * 10}]
)
def test_one_columns_unit_is_not_anothers(arrivals):
    log = arrivals | {"Wait (min)": np.ones(ROWS), "Duration": SECONDS}
    with pytest.raises(sojourn.InputError, match=r"'Duration' may be seconds, minutes.*unit="):
        fit(log)
    assert mean_service(log, unit="s") == 240


def test_moments_share_a_unit_only_if_their_values_show_it():
    minutes = 10.0 + np.arange(ROWS) * 10
    for size in (1, 60):
        log = {
            "Arrival (min)": minutes,
            "Start": minutes * size,
            "End": (minutes + SECONDS / 60) * size,
        }
        assert mean_service(log) == pytest.approx(240)
    with pytest.raises(sojourn.InputError, match="'Start' has no unit"):
        fit({"Arrival (min)": minutes, "Start": minutes * 7})


@pytest.mark.parametrize("unit", [None, "min"])
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Duration (h:mm)", [f"0:{seconds // 60:02}" for seconds in SECONDS]),
        ("Duration (mm:ss)", [f"{seconds // 60}:00" for seconds in SECONDS]),
        ("duration_us", SECONDS * 10**6),
        ("Duration", pandas.to_timedelta(SECONDS, unit="s")),
        ("Duration", [f"{seconds // 60 - 1}m 60s" for seconds in SECONDS]),
    ],
)
def test_a_duration_has_its_own_unit(header, cells, unit):
    assert mean_service({"Arrival": ARRIVALS, header: cells}, unit=unit) == pytest.approx(240)


def test_a_frame_of_timedeltas_alone():
    log = pandas.DataFrame(
        {"arrival": ARRIVALS - ARRIVALS[0], "duration": pandas.to_timedelta(SECONDS, unit="s")}
    )
    assert mean_service(log) == mean_service(log.set_index("arrival")) == 240


def test_a_total_that_could_be_a_job_is_refused():
    log = {
        "arrival (s)": [*range(0, 600 * ROWS, 600), 600 * ROWS],
        "duration (s)": [*SECONDS, SECONDS.sum()],
    }
    with pytest.raises(sojourn.InputError, match=r'line 62.*total.*last_row="skip"'):
        fit(log)
    assert mean_service(log, last_row="skip") == 240
    assert fit(log, last_row="keep").rows_used == ROWS + 1


def test_a_total_with_no_arrival_is_left_out():
    found = fit({"arrival": [*ARRIVALS, "Gesamt"], "duration (s)": [*SECONDS, SECONDS.sum()]})
    assert [(each.reason, each.rows) for each in found.left_out] == [("a row of totals", 1)]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_an_export_keeps_its_accents(tmp_path, encoding):
    text = pandas.DataFrame(
        {"arrival": ARRIVALS, "duration (s)": SECONDS, "station": "Réception"}
    ).to_csv(sep="\t")
    (tmp_path / "log.txt.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert list(fit(tmp_path / "log.txt.gz").stations) == ["Réception"]


@pytest.mark.parametrize(
    "names",
    [
        ("=Desk", "-20 °C", "@home", "+1"),
        ("1.10", "1.0", "1e3", "007"),
        ("1", "2"),
        ("true", "False"),
        ("NA", "null", "none", "-"),
        ("desk", "Desk", "Two  spaces", "Two spaces"),
        ("In|Out", "A|B; C"),
        ('Say "hi", twice', "Café", "受付", "two\nlines"),
    ],
)
def test_names_survive_a_trace_and_a_fit(tmp_path, names):
    stations = [
        sojourn.Station(name, service="uniform(1, 2)", to=onward)
        for name, onward in zip(names, [*names[1:], "exit"], strict=True)
    ]
    source = sojourn.Source(
        "In", rate=0.2, limit=40, to=names[0], job_class=dict.fromkeys(names, 1 / len(names))
    )
    model = sojourn.Network(source, *stations, classes=dict.fromkeys(names))
    visits = sojourn.visits(model, seed=1)
    with (tmp_path / "visits.csv").open("w", encoding="utf-8", newline="") as file:
        write_csv(visits.to_dict("records"), file)
    for log in (tmp_path / "visits.csv", visits):
        found = fit(log)
        assert (list(found.model.stations), set(found.model.classes)) == (list(names), set(names))
        assert not any("no rows" in note for note in found.notes)
