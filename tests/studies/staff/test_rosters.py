"""Teams, costs, breaks, days and shrinkage, on days that can be worked by hand."""

import csv
import datetime
import html
import json
import re
import shlex
from pathlib import Path

import openpyxl
import pytest

import sojourn
from sojourn.studies.saved_results import record_of
from support import command, model

NO_WAIT = {"every": "1h", "require": "service_level >= 100%", "seed": 1, "jobs": 1}


def desk(needs, clock="08:00", every=60):
    """Jobs take 10 minutes and may not wait, so an interval needs a server for each that comes."""
    times = [every * index + 5 for index, need in enumerate(needs) for _ in range(need)]
    return f"""
    time_unit: min
    sources: {{Door: {{times: {times}, to: Desk}}}}
    stations: {{Desk: {{service: 10, target_wait: 0}}}}
    run: {{clock: "{clock}"}}
    """


# In the first hour two simple jobs come, and in the second a simple one and a hard one.
SKILLS = """
time_unit: min
classes: {simple: {}, hard: {}}
sources:
  Simple: {class: simple, times: [5, 5, 65], to: Desk}
  Hard: {class: hard, times: [64], to: Desk}
stations:
  Desk:
    servers: {Junior: {count: 1, classes: [simple]}, Senior: {count: 1}}
    service: 10
    target_wait: 0
run: {clock: "08:00"}
"""


def staff(text, **question):
    return sojourn.staff(model(text), **NO_WAIT | question)


def roster(staffing):
    return [(own.label, own.until, own.people) for own in staffing.shifts]


@pytest.mark.parametrize(
    "cost",
    [
        {"Desk/Junior": 10, "Desk/Senior": 25},
        ["junior=£10", "Senior=25.00/h"],
        ["Senior=25", "Desk=10"],
        ["Senior=25", 10],
    ],
)
def test_the_dearer_team_works_only_when_it_must(cost):
    staffing = staff(SKILLS, cost=cost)
    assert [(own.name, own.servers, own.cost) for own in staffing.teams] == [
        ("Desk/Junior", [2, 1], 30),
        ("Desk/Senior", [0, 1], 25),
    ]
    assert (staffing.cost, staffing.servers, staffing.timetable) == (55, [2, 2], None)
    assert "4 server-hours, at a cost of 55, meet" in str(staffing)
    assert sojourn.run(staffing.model, replications=1)["Desk.service_level"].value == 1


def test_shrinkage_says_how_many_to_roster():
    staffing = staff(desk([7, 2, 0, 1]), shrinkage="30%", cost=7)
    assert (staffing.servers, staffing.rostered) == ([7, 2, 0, 1], [10, 3, 0, 2])
    assert (staffing.hours, staffing.cost) == (10, pytest.approx(100))
    assert "Roster 14.3 hours, to have 10 at work after shrinkage of 30%." in str(staffing)


def test_shrinkage_applies_to_the_people_on_shifts():
    staffing = staff(desk([7, 7]), shrinkage=0.3, shifts="2h", cost=10)
    assert roster(staffing) == [("08:00", "10:00", 10)]
    assert (staffing.servers, staffing.hours, staffing.cost) == ([7, 7], 20, 200)


@pytest.mark.parametrize(
    ("written", "people", "servers"),
    [
        ("break 1h after 1h", 3, [3, 0, 3, 3]),
        ("break 09:00-10:00", 3, [3, 0, 3, 3]),
        ("break 30min at 9am", 3, [3, 1, 3, 3]),
        ("break 1h after 30min", 6, [3, 3, 6, 6]),
        ("break 1h at 09:00; break 15min at 11:00", 4, [4, 0, 4, 3]),
    ],
)
def test_nobody_works_through_a_break(written, people, servers):
    staffing = staff(desk([3, 0, 3, 3]), shifts=f"08:00-12:00; {written}")
    assert (roster(staffing), staffing.servers) == ([("08:00", "12:00", people)], servers)
    assert (staffing.rostered, staffing.servers_without_shifts) == ([people] * 4, [3, 0, 3, 3])


@pytest.mark.parametrize(
    "when", ["", "after 1h..2h", "at 09:00..10:00", "between 9am and 11am", "at 9:00-11:00"]
)
def test_breaks_that_may_move_are_staggered(when):
    staffing = staff(desk([1, 1, 1, 1]), shifts=f"4h; break 1h {when}")
    assert sorted(own.breaks[0].label for own in staffing.shifts) == ["09:00", "10:00"]
    assert staffing.servers == [2, 1, 1, 2]


def test_an_unpaid_break_is_left_out_of_an_hourly_cost():
    costs = [
        staff(desk([1, 0, 1]), shifts=f"3h; break 1h {pay}; cost {cost}").cost
        for pay, cost in (("paid", "10/h"), ("unpaid", "10/h"), ("unpaid", "25/shift"))
    ]
    assert costs == [30, 20, 25]


def test_a_cheap_shift_is_used_as_far_as_people_are_available():
    shifts = ["2h; cost 10/h; most 2; name Own", "2h; cost 30/h; name Agency"]
    staffing = staff(desk([3, 3]), shifts=shifts)
    assert [(own.name, own.people) for own in staffing.shifts] == [("Own", 2), ("Agency", 1)]
    assert staffing.cost == 100


def test_a_limit_counts_all_the_starts_of_a_day():
    shifts = ["1h; cost 1/h; most 1", "2h; cost 5/h"]
    assert staff(desk([1, 1]), shifts=shifts).cost == 10
    assert staff(desk([1, 1]), shifts=["1h; cost 1/h", shifts[1]], available=1).cost == 10
    with pytest.raises(sojourn.NoAnswerError):
        staff(desk([1, 1]), shifts=shifts[0])


def test_a_limit_starts_afresh_each_day():
    staffing = staff(desk([1, 0, 1, 0, 1], every=720), every="12h", shifts="12h at 08:00; most 1")
    assert [own.label for own in staffing.shifts] == ["day 1 08:00", "day 2 08:00", "day 3 08:00"]


@pytest.mark.parametrize(("first_day", "cost"), [(None, 3), ("Fri", 1 + 2 * 5), ("sunday", 5 + 2)])
def test_shifts_keep_to_their_days(first_day, cost):
    shifts = ["08:00-20:00; days Mon-Fri; cost 1/shift", "08:00-20:00; days weekend; cost 5/shift"]
    days = desk([1, 0, 1, 0, 1], every=720)
    staffing = staff(days, every="12h", shifts=shifts, first_day=first_day)
    assert staffing.cost == cost
    assert ("taken to be a Monday" in str(staffing)) == (first_day is None)
    assert f"{(first_day or 'Mon')[:3].title()} 08:00" in str(staffing)


def test_last_nights_shift_covers_the_small_hours():
    day = desk([2, 1, 1, 3], clock="00:00", every=360)
    shifts = ["6h at 06:00", "12:00-18:00", "6pm to 6am"]
    staffing = staff(day, every="6h", shifts=shifts)
    assert roster(staffing)[::3] == [("day 0 18:00", "06:00", 2), ("18:00", "06:00", 3)]
    assert (staffing.servers, staffing.hours) == ([2, 1, 1, 3], 2 * 12 + 6 + 6 + 3 * 12)
    assert "18:00 the day before" in str(staffing) and "counted whole" in str(staffing)
    assert staffing.frame()["started_earlier_720"].tolist() == [2, 0, 0, 0]


def test_sunday_night_runs_into_monday_and_has_its_break_after_midnight():
    week = """
    time_unit: h
    sources:
      In: {rate: "timetable([1, 0], at=[0, 2], repeat=7 day)", to: Desk}
    stations:
      Desk: {service: 0.01}
    run: {clock: "00:00", warmup: 7 day, until: 28 day}
    """
    shifts = ["22:00-06:00; days Sun; break 2h at 02:00", "22:00-06:00; days Mon; cost 1/shift"]
    staffing = staff(week, every=2, require="wait <= 0.1", shifts=shifts, cost=1, replications=6)
    assert roster(staffing) == [("day 7 22:00", "06:00", 1)]
    assert staffing.servers[:4] + staffing.servers[-1:] == [1, 0, 1, 0, 1]
    assert "Sun 22:00" in str(staffing)


def test_a_requirement_on_the_whole_day_lets_one_interval_slip():
    # Nine jobs of ten start at once with three servers throughout.
    staffing = staff(desk([3, 4, 3]), require=(), overall="service_level >= 90%")
    assert staffing.hours == 9 and staffing.whole_day["Desk.service_level"].value == 0.9
    assert "meet service_level >= 90% over the whole day." in str(staffing)
    assert "whole day" in staffing.page().answer()


def test_shifts_that_play_no_part_are_named():
    shifts = ["2h; team Junior", "2h at 20:00; team Junior", "2h; team Senior"]
    staffing = staff(SKILLS, station="Desk/Junior", shifts=shifts)
    (note,) = (note for note in staffing.notes if "left out" in note)
    assert "'2h at 20:00; team Junior', which is outside" in note and "not being staffed" in note
    assert "No shift is for Desk/Senior" in " ".join(staff(SKILLS, shifts=shifts[0]).notes)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"cost": "Junior=10"}, "cost: Desk/Senior has none"),
        ({"cost": 0}, "above 0"),
        ({"cost": "nan"}, "above 0"),
        ({"cost": "18,50"}, "such as 18.50"),
        ({"cost": "100/shift"}, "the cost of an hour"),
        ({"cost": ["Senor=1"]}, "Choose from Desk/Junior or Desk/Senior"),
        ({"cost": [1, 2]}, "given twice"),
        ({"shrinkage": 30}, "such as 30% or 0.3"),
        ({"shrinkage": "100%"}, "from 0% to 90%"),
        ({"available": 3}, "Desk/Junior has none"),
        ({"min_servers": "Junior=3", "max_servers": 2}, "below min_servers"),
        ({"first_day": "T"}, "a day of the week"),
        ({"sheet": "A"}, "how to read a shift table"),
        ({"shifts": "shifts.csv"}, "the shift table"),
        ({"shifts": ["2h; cost 5/h", "1h"]}, "'1h': it has no cost"),
        ({"shifts": "2h; cost 5"}, "'cost 5/h' or 'cost 5/shift'"),
        ({"shifts": "2h; lunch 30min"}, "After each semicolon"),
        ({"shifts": "2h; most 1; most 2"}, "most twice"),
        ({"shifts": "2h; team Middle"}, "called 'Middle'"),
        ({"shifts": "2h; days Sat"}, "where 0 is 08:00 on Monday"),
        ({"shifts": "2h; days Mon-Fry"}, "as days of the week"),
        ({"shifts": "2h; break 2h"}, "take up all"),
        ({"shifts": "2h; break 30min at 12:00"}, "not inside the shift"),
        ({"shifts": "2h; break 30min after 1h, 20min after 70min"}, "overlap"),
        ({"shifts": "9:00-5:00"}, "is 20h. Write the end as 17:00"),
    ],
)
def test_bad_terms_are_refused(change, words):
    with pytest.raises(sojourn.InputError) as refusal:
        staff(SKILLS, **change)
    assert words in str(refusal.value)


TABLE = """\
Shift,Team,Start,End,Break,Days,Cost per hour,Available
"=Own; ""x""\",Junior,8am,10am,,Mon-Fri,£10,1
Agency,Junior,8am,10am,30min after 1h,Mon-Fri,£12,
Lead,Senior,9am,10am,,daily,£25,
"""
QUESTION = "--every", 60, "--require", "service_level>=1", "--shift-table", "shifts.csv"
TERMS = "--shrinkage", "Senior=50%", "--overall", "wait<=1", "--first-day", "tue", "--jobs", 1


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.yaml").write_text(SKILLS)
    Path("shifts.csv").write_text(TABLE, encoding="utf-8")
    outputs = "--csv", "plan.csv", "--xlsx", "plan.xlsx", "--report", "plan.html", "--json"
    return command("staff", "model.yaml", *QUESTION, *TERMS, *outputs).json


def test_every_output_has_the_teams_and_their_shifts(planned):
    assert planned["cost"] == 20 + 24 + 2 * 25
    assert record_of(planned).data() == planned
    first, second = csv.DictReader(Path("plan.csv").read_text().splitlines())
    assert (second["servers"], second["rostered"], second["rostered_Desk/Senior"]) == (
        "2",
        "4",
        "2",
    )
    assert (first["start_120_Desk/Junior"], second["start_60_Desk/Senior"]) == ("2", "2")

    headers, *rows = openpyxl.load_workbook("plan.xlsx")["Shifts"].values
    own, agency, lead = (dict(zip(headers, row, strict=True)) for row in rows)
    assert (own["name"], own["from"]) == ('=Own; "x"', datetime.time(8))
    assert (agency["break 1 from"], agency["break 1 (min)"]) == (datetime.time(9), 30)
    assert (lead["people"], lead["cost"]) == (2, 50)

    written = Path("model-staffed.yaml").read_text()
    assert "1 start at 08:00 and work for 2 h, less 30 min at 09:00 (Agency)" in written
    assert "shrinkage of 50%" in written
    result = sojourn.run(sojourn.load("model-staffed.yaml"), replications=1)
    assert result["Desk.service_level"].value == 1


def test_the_reports_command_repeats_it_without_the_table(planned):
    typed = re.search(r"sojourn (staff model.yaml.*?)<", Path("plan.html").read_text("utf-8"))[1]
    Path("shifts.csv").unlink()
    outputs = "--json", "--jobs", 1, "--csv", "plan.csv"
    again = command(*shlex.split(html.unescape(typed)), *outputs).json
    for key in ("teams", "shifts", "intervals", "overall", "options", "cost", "first_day"):
        assert json.dumps(again[key]) == json.dumps(planned[key])


def test_no_output_replaces_the_shift_table(planned):
    outcome = command("staff", "model.yaml", *QUESTION, "--csv", "shifts.csv", "--force")
    assert outcome.status == 2 and "is the shift table" in outcome.err
