"""A staffing's report: the rota first, a week as a grid, and overtime as people say it."""

from dataclasses import replace

import pytest

import sojourn
from sojourn.studies.staff.wording import overtime_text
from support import model

# Two jobs come at 09:00 on Saturday and one at 09:00 on Sunday, and none may wait.
WEEKEND = """
    time_unit: min
    sources: {In: {times: [0, 0, 1440], to: Desk}}
    stations: {Desk: {service: 30, target_wait: 20 s}}
    run: {clock: "09:00", first_day: Saturday, until: 2 days}
"""


@pytest.fixture(scope="module")
def staffing():
    need = "Desk.service_level>=100%"
    return sojourn.staff(model(WEEKEND), every=120, require=need, shifts="2h", seed=1, jobs=1)


def test_the_rota_comes_first_with_a_column_for_each_weekday(staffing):
    page = staffing.page()
    assert "at least 100% within 20 s" in page.answer() and not page.warnings()
    rota, timetable, *_ = page.sections()
    shifts, at_work = rota.blocks[0], timetable.blocks[-1]
    assert rota.title == "The rota" and shifts.headers[5:8] == ["Sat", "Sun", "Shifts"]
    assert [own for own in shifts.rows[0] if own] == ["09:00", "11:00", "2 h", "2", "1", "3"]
    assert (at_work.headers, at_work.rows) == (["From", "Sat", "Sun"], [["09:00", "2", "1"]])


@pytest.mark.parametrize(("hours", "said"), [(0.00094, ""), (0.26, "16 min"), (2.54, "2.5 hours")])
def test_overtime_has_a_unit_or_is_not_worth_saying(staffing, hours, said):
    assert overtime_text(staffing, hours) == said
    text = str(replace(staffing, hours_overtime=hours, hours=staffing.hours + hours))
    assert (f"overtime of {said}" in text) == bool(said)
