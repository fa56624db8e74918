"""Logs that are no table with a row for each visit."""

import json

import numpy as np
import pandas
import pytest
from formats.logs.call_logs import MONDAY, clock, question, read

from sojourn.errors import InputError

MINUTE = pandas.Timedelta(minutes=1)


def clinic():
    """Each waits 2 min for 5 of triage, and 10 for 20 with a doctor, or leaves after 7."""
    arrival = pandas.Series(MONDAY + pandas.to_timedelta(480 + 47 * np.arange(60), "min"))
    stays = arrival.index % 6 != 0
    return pandas.DataFrame(
        {
            "Patient": arrival.index % 50,
            "Arrival": arrival,
            "Triage Start": arrival + 2 * MINUTE,
            "Triage End": arrival + 7 * MINUTE,
            "Triage Nurse": np.where(arrival.index % 2, "N1", "N2"),
            "Doctor In": (arrival + 17 * MINUTE).where(stays),
            "Doctor Out": (arrival + 37 * MINUTE).where(stays),
            "Doctor": np.where(stays, "D1", None),
            "Departure": arrival + np.where(stays, 40, 14) * MINUTE,
            "Disposition": np.where(stays, "Home", "LWBS"),
            "Age": arrival.index * 7 % 80,
        }
    )


@pytest.mark.parametrize("form", ["dated", "clock", "minutes"])
def test_a_row_with_a_start_and_an_end_for_each_step_is_a_case(form):
    log, options = clinic().iloc[:, ::-1], {}
    moments = log.select_dtypes("datetime").columns
    if form == "clock":
        log = log.assign(Date=log.Arrival.dt.date, **{name: clock(log[name]) for name in moments})
    elif form == "minutes":
        log[moments], options = (log[moments] - MONDAY) / MINUTE, {"unit": "min", "time_unit": "s"}
    found = read(log, **options)
    doctor, triage = (found.visits.where(found.visits.station == code) for code in (0, 1))
    assert (found.stations, found.servers) == (["Doctor", "Triage"], ["D1", "N1", "N2"])
    assert triage.is_entry.all() and (triage.next_station == 0).all() and len(triage) == 60
    assert triage.arrival - triage.arrival[0] == pytest.approx(47 * 60 * np.arange(60))
    assert (set(triage.wait), set(triage.service)) == ({120}, {300})
    assert (list(doctor.wait[doctor.served]), list(doctor.wait[doctor.abandoned])) == (
        [600] * 50,
        [420] * 10,
    )
    assert set(doctor.service[doctor.served]) == {1200} and list(found.attributes) == ["Age"]


def test_a_step_may_have_the_name_of_an_event_or_never_be_taken():
    log = clinic().rename(columns=lambda name: name.replace("Triage", "Registration"))
    assert read(log.assign(scan_start=None, scan_end=None)).stations == ["Doctor", "Registration"]


def test_the_parts_of_a_visit_to_one_station_are_asked_about():
    assert {"end": "Doctor Out"} in question(clinic().assign(Station="Ward")).answers


def test_one_step_of_such_a_row_can_be_named():
    found = read(clinic(), start="Triage Start", end="Triage End", outcome="none")
    assert (found.stations, set(found.visits.service)) == (["Service"], {300})


REQUESTS = [
    (f"09:00:{second:02}", 200 + 303 * (second == 5), second + 1) for second in range(0, 60, 5)
]
FORMS = {
    "nginx": [
        f'::1 - - [18/Mar/2024:{time} +0100] "GET /a,b" {status} 512 "-" "say \\"hi\\"" {taken}'
        for time, status, taken in REQUESTS
    ],
    "iis": [
        "#Software: Microsoft Internet Information Services 10.0",
        "#Fields: date time cs-method sc-status time-taken",
        *(f"2024-03-18 {time} GET {status} {taken}" for time, status, taken in REQUESTS),
    ],
    "json": [
        json.dumps(
            {"@timestamp": f"2024-03-18T{time}+01:00", "http": {"status": status}, "latency": taken}
        )
        for time, status, taken in REQUESTS
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_a_web_servers_own_log(tmp_path, form):
    path = tmp_path / "access.log"
    path.write_text("\r\n".join(FORMS[form]) + "\r\n")
    found = read(path, unit="ms")
    assert list(found.visits.arrival) == [9 * 3600e3 + 5000 * row for row in range(12)]
    assert found.outcomes == {"200": 11, "503": 1} and found.visits.service[-1] == pytest.approx(56)


@pytest.mark.parametrize("form", ["nginx", "json"])
def test_a_broken_line_is_named(tmp_path, form):
    path = tmp_path / "access.log"
    path.write_text("\n".join([*FORMS[form], FORMS[form][0][:30]]))
    with pytest.raises(InputError, match="line 13"):
        read(path, unit="ms")
