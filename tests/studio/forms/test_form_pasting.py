"""Cells as people copy them give the same rows as clean ones, or a question."""

import pytest

from sojourn import InputError
from sojourn.studio.forms.pasting import Paste, pasted

ROWS = [{"start": start, "value": "1"} for start in ("08:00", "09:00", "10:00")]
HOURS = ["08:00 12", "09:00 20.5", "10:00 7", "11:00 0"]


def paste(text, measure="rate", place=0, repeat="", first_day=None, **answers):
    table = {"rows": ROWS, "per": "hour" if measure == "rate" else "", "repeat": repeat}
    where = {"table": table, "place": place, "measure": measure, "first_day": first_day}
    return pasted(Paste(text=text, answers=answers, **where))


def rows(text, **more):
    found = paste(text, **more)
    assert found["table"], found["questions"]
    days = {own["day"] for own in found["table"]["rows"]}
    return [
        f"{own['day']} " * (len(days) > 1) + f"{own['start']} {own['value']}"
        for own in found["table"]["rows"]
    ]


def asked(text, **more):
    found = paste(text, **more)
    assert found["table"] is None
    return found["questions"][-1]["name"]


@pytest.mark.parametrize(
    "text",
    [
        "08:00\t12\n09:00\t20.5\n10:00\t7\n",
        "Time\tCalls\r\n8:00\t12\r\n9:00\t20,5\r\n10:00\t7\r\n\r\n",
        "Forecast\t\n\nTime\tCalls\n8:00:00\t12\n\n9:00:00\t20.5\n10:00:00\t7\nTotal\t39.5",
        "8:00 AM\t12\n9:00 AM\t20.5\n10:00 AM\t7",
        "Plan\tA\nTime\tCalls\n8:00\t12\n9:00\t20.5\n10:00\t7\nSource: finance",
        "8am\t12\n9am\t20.5\n10am\t7",
        "08:00-09:00\t12\n09:00-10:00\t20.5\n10:00-11:00\t7",
        "08:00 – 08:59\t12\n09:00 – 09:59\t20,5\n10:00 – 10:59\t7",
        "Slot\tCalls\n8-9\t12\n9-10\t20.5\n10-11\t7",
        "From\tTo\tCalls\n08:00\t09:00\t12\n09:00\t10:00\t20.5\n10:00\t11:00\t7",
        "Hour\tCalls\n8\t12\n9\t20.5\n10\t7",
        "Time\tCalls\n0800\t12\n0900\t20.5\n1000\t7",
        "Zeit;Anrufe\n08:00;12\n09:00;20,5\n10:00;7",
        "08:00,12\n09:00,20.5\n10:00,7",
        "08:00 12\n09:00  20,5\n10:00 7",
        "08:00\t09:00\t10:00\n12\t20.5\t7",
        "Time\t08:00\t09:00\t10:00\nCalls\t12\t20.5\t7",
        "\t12\t08:00\n\t20.5\t09:00\n\t7\t10:00",
        "10:00\t7\n09:00\t20.5\n08:00\t12",
        "2024-03-05 08:00\t12\n2024-03-05 09:00\t20.5\n2024-03-05 10:00\t7",
    ],
)
def test_times_and_values_in_any_layout(text):
    assert rows(text) == HOURS


@pytest.mark.parametrize(
    "text", ["12\n20.5\n7", "Calls\n12\n20,5\n7\n", "12\n20,5\n7", "12\n\n20.5\n\n7", "12\t20.5\t7"]
)
def test_a_column_alone_fills_the_rows_that_are_there(text):
    assert rows(text) == HOURS[:3]


def test_a_column_of_another_length_is_asked_about():
    assert asked("5\n6\n7\n9") == "step"
    assert rows("5\n6\n7\n9", measure="count", step="1800")[-1] == "09:30 9"
    assert rows("5\n6", place=1) == ["08:00 1", "09:00 5", "10:00 6"]


def test_counts_for_half_hours_are_never_taken_for_hourly_rates():
    text = "08:00\t12\n08:30\t20\n09:00\t7"
    assert asked(text) == "per"
    assert paste(text, per="30 min")["table"]["per"] == "30 min"
    assert paste("Time\tCalls per hour\n" + text)["table"]["per"] == "hour"
    uneven = "08:00-10:00\t12\n10:00-10:30\t20"
    assert rows(uneven, per="row") == ["08:00 6", "10:00 40", "10:30 0"]


def test_what_is_unclear_is_asked():
    assert asked("08:00\t1,200\n09:00\t1,300\n10:00\t1,100") == "decimal"
    assert rows("08:00\t1,200\n09:00\t1,300\n10:00\t1,100", decimal=".")[0] == "08:00 1200"
    both = "Time\tCalls\tAgents\n08:00\t12\t2\n09:00\t20\t3"
    assert asked(both) == "column"
    assert rows(both, measure="count", column="2") == ["08:00 2", "09:00 3"]
    assert asked("08:00\t4\n09:00\t\n10:00\t5") == "blank"
    assert asked("4\n\n5\n6\n8") == "gap"
    assert asked("8\t4\n9\t5\n10\t6") == "hours"
    assert asked("14\n25\n36\n47\n122") == "total"


def test_staff_stay_on_after_the_last_row_unless_the_day_repeats():
    text = "08:00\t2\n09:00\t3\n10:00\t1"
    assert rows(text, measure="count")[-1] == "10:00 1"
    assert rows(text, measure="count", repeat="day")[-1] == "11:00 0"


def test_a_gap_between_ranges_is_closed_and_a_night_goes_on_to_the_next_day():
    lunch = "09:00-12:00\t2\n13:00-17:00\t3"
    assert rows(lunch, measure="count") == ["09:00 2", "12:00 0", "13:00 3", "17:00 0"]
    assert rows("23:00\t2\n00:00\t3\n01:00\t1", measure="count")[1] == "2 00:00 3"


@pytest.mark.parametrize(
    "text",
    [
        "Time\tMon\tTue\n08:00\t1\t3\n09:00\t2\t4",
        "\t08:00\t09:00\nMonday\t1\t2\nTuesday\t3\t4",
        "Mon\t08:00\t1\n\t09:00\t2\nTue\t08:00\t3\n\t09:00\t4",
        "2024-03-04\t08:00\t1\n2024-03-04\t09:00\t2\n2024-03-05\t08:00\t3\n2024-03-05\t09:00\t4",
    ],
)
def test_a_week_has_its_nights_and_missing_days_closed(text):
    expected = ["1 08:00 1", "1 09:00 2", "1 10:00 0", "2 08:00 3", "2 09:00 4", "2 10:00 0"]
    assert rows(text) == expected and paste(text)["table"]["repeat"] == "week"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("08:00\t4\n09:00\tlots\n10:00\t5", "line 2: 'lots'"),
        ("4\n5,5\nlots\n6", "line 3: 'lots'"),
        ("08:00\t4\n09:00\t-1\n10:00\t5", "line 2: '-1'"),
        ("08:00\t4\n08:00\t1\n10:00\t5", "comes twice"),
        ("08:00\t4\nlunch\t1\n10:00\t5", "'lunch' is not a time"),
        ("hello\nthere", "no numbers"),
        ("1\n" * 150_000, "at most 2,100 rows"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        paste(text)


@pytest.mark.parametrize("header", ["From\tTo\tStaff\n", ""])
def test_one_row_of_opening_hours_is_not_taken_to_run_across(header):
    assert rows(f"{header}09:00\t17:00\t2", measure="count", repeat="day") == ["09:00 2", "17:00 0"]
