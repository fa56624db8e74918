"""Timetables open as rows however they are written, and the rows mean what they show."""

import pytest
from studio.test_studio_edits import data, edit

from sojourn import InputError
from sojourn.formats.examples import example_names, example_text
from sojourn.model.declarations import entries
from sojourn.model.expressions.scope import Scope
from sojourn.model.timetable import steps_from
from sojourn.studio.forms.parts import explained
from support import model

RATE = ["sources", "In", "rate"]


def with_rate(rate, clock=None, unit="min", servers="9", parameters="demand: 2"):
    return (
        f"time_unit: {unit}\nparameters:\n  {parameters}\n"
        f"sources:\n  In:\n    rate: {rate}\n    to: Desk\n"
        f"stations:\n  Desk:\n    servers: {servers}\n    service: 1\n"
        + f'run: {{clock: "{clock}"}}\n'
        * bool(clock)
    )


def written(text, path=RATE):
    value = data(text)
    for part in path:
        value = value[part]
    return value


def table(text, path=RATE):
    return dict(explained(data(text))["parts"])[written(text, path)]["timetable"]


def rows(text):
    return [(own["day"], own["start"], own["value"]) for own in table(text)["rows"]]


def with_rows(text, listed, **more):
    own = [dict(zip(("day", "start", "value"), row, strict=True)) for row in listed]
    return edit(text, "timetable", path=RATE, table=table(text) | {"rows": own} | more)


def hourly_rate(text, minute):
    steps = Scope(model(text).context()).evaluate(written(text), ())
    return pytest.approx(60 * next(steps_from(steps, minute))[2])


def timetables(value, path=()):
    if isinstance(value, str) and "timetable(" in value:
        yield list(path)
    for part, inner in entries(value):
        yield from timetables(inner, (*path, part))


@pytest.mark.parametrize("name", example_names())
def test_an_examples_timetables_open_and_one_cell_changes_nothing_else(name):
    text = example_text(name)
    for path in timetables(data(text)):
        found = table(text, path)
        assert found["chart"]["bars"]
        assert edit(text, "timetable", path=path, table=found) == text
        before = found["rows"][0]["value"]
        found["rows"][0]["value"] = "777"
        changed = edit(text, "timetable", path=path, table=found)
        assert written(changed, path) == written(text, path).replace(f"([{before},", "([777,")


@pytest.mark.parametrize(
    ("rate", "clock", "expected"),
    [
        ("timetable([3, 6], every=30 * minute) / hour", "08:00", ["1 08:00 3", "1 08:30 6"]),
        ("timetable([0, 36], at=[0, 540], repeat=day) / hour", None, ["1 00:00 0", "1 09:00 36"]),
        ("timetable([1, 2], at=[07:00, 9 pm], repeat=1 day)", "08:00", ["1 07:00 1", "1 21:00 2"]),
        ("timetable([1, 2], at=[0, 240])", "22:00", ["1 22:00 1", "2 02:00 2"]),
        ("timetable([1, 2], at=[0, 5 days], repeat=7 * day)", None, ["1 00:00 1", "6 00:00 2"]),
        ("timetable([1, 2], at=[0, 26 * week])", None, ["1 0 1", "1 26 * week 2"]),
        ("timetable([1, demand], at=[0, demand])", "08:00", ["1 0 1", "1 demand demand"]),
    ],
)
def test_each_spelling_opens_as_rows(rate, clock, expected):
    assert [" ".join(map(str, row)) for row in rows(with_rate(rate, clock))] == expected


def test_a_timetable_inside_a_formula_has_rows_and_the_formula_stays():
    rate = "max(demand, timetable([1, 7], every=hour))"
    text = with_rate(rate, "08:00")
    found = dict(explained(data(text))["parts"])[rate]["timetable_within"]
    found["rows"][1]["value"] = "9"
    assert written(edit(text, "timetable", path=RATE, table=found)) == rate.replace("7", "9")


def test_a_third_of_an_hour_to_nine_digits_is_twenty_minutes():
    text = with_rate("timetable([1, 2, 3], every=0.333333333)", "08:00", unit="h")
    assert [start for _, start, _ in rows(text)] == ["08:00", "08:20", "08:40"]


def test_rows_behind_a_parameter_are_changed_there():
    calls = "demand: 2\n  calls: timetable([10, 20], every=30 min)"
    text = with_rate("calls * demand / (30 min)", "08:00", parameters=calls)
    found = table(text)
    assert [found[key] for key in ("parameter", "factor", "per")] == ["calls", "demand", "30 min"]
    assert found["chart"]["most"] == "40"
    text = with_rows(text, [(1, "08:00", "10"), (1, "9.15", "7")])
    assert written(text) == "calls * demand / (30 min)"
    assert (hourly_rate(text, 74), hourly_rate(text, 75)) == (40, 28)
    assert hourly_rate(with_rows(text, rows(text), per="hour", factor=""), 75) == 7


@pytest.mark.parametrize("clock", [None, "00:00", "08:00", "13:30"])
@pytest.mark.parametrize(("repeat", "days"), [("day", [1]), ("week", [1, 2, 5])])
def test_repeating_rows_hold_at_their_times_whenever_the_run_starts(clock, repeat, days):
    listed = [(day, *row) for day in days for row in [("17:00", "0"), ("7 am", str(day))]]
    text = with_rows(with_rate("timetable([1], every=60) / hour", clock), listed, repeat=repeat)
    zero = sum(
        int(own) * size for own, size in zip((clock or "0:0").split(":"), (60, 1), strict=True)
    )
    for hour in range(14, 24 * 15):
        day = 1 if repeat == "day" else hour // 24 % 7 + 1
        expected = day if day in days and 7 <= hour % 24 < 17 else 0
        if hour % 24 in (6, 7, 16, 17):
            assert hourly_rate(text, 60 * hour - zero) == expected
    assert {(day, "07:00", str(day)) for day in days} <= set(rows(text))


def test_the_only_timetable_sets_when_the_run_starts():
    text = edit(with_rate("12 / hour"), "shape", path=RATE, shape="timetable")
    assert rows(text) == [(1, start, "12") for start in ("08:00", "12:00", "16:00")]
    assert hourly_rate(text, 0) == 12 and model(text).run.clock == "08:00"
    text = with_rows(text, [(1, "06:30", "5"), (1, "12:00", "9")])
    assert model(text).run.clock == "06:30" and hourly_rate(text, 330) == 9
    assert written(edit(text, "shape", path=RATE, shape="fixed")) == "9 / hour"


def test_a_late_first_row_has_none_before_it_and_a_night_runs_on_past_midnight():
    text = with_rate("timetable([1], every=60) / hour", "22:00", servers="timetable([9], every=60)")
    text = with_rows(text, [(1, "23:00", "4"), (1, "02:00", "6")])
    assert rows(text) == [(1, "22:00", "0"), (1, "23:00", "4"), (2, "02:00", "6")]
    assert [hourly_rate(text, minute) for minute in (59, 239, 240)] == [0, 4, 6]


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        ([(1, "08:00", "1"), (1, "8", "2")], "two rows start at 8"),
        ([(1, "noon", "1")], "not a time of day"),
        ([(1, "08:00", "12,5")], "decimals with a point"),
        ([(1, "08:00", "")], "has no value"),
        ([(1, "07:00", "1")], "before the run starts, at 08:00"),
        ([(1, "08:00", "1"), (1, "07:00", "1")], "before the run starts, at 08:00"),
    ],
)
def test_rows_that_cannot_be_meant_are_refused(listed, cause):
    text = with_rate("timetable([1], every=60)", "08:00", servers="timetable([1, 2], every=60)")
    with pytest.raises(InputError, match=cause):
        with_rows(text, listed)


@pytest.mark.parametrize(
    ("night", "repeat", "servers", "is_warned"),
    [
        (0, ", repeat=1 day", "2", True),
        (0, ", repeat=1 day", "timetable([2, 0], at=[09:00, 17:00], repeat=1 day)", False),
        (0, ", repeat=1 day", "inf", False),
        (1, ", repeat=1 day", "2", False),
        (0, "", "2", False),
    ],
)
def test_servers_who_stay_through_closed_hours_are_pointed_out(
    site, night, repeat, servers, is_warned
):
    text = f"""
    time_unit: min
    sources:
      In:
        rate: timetable([9, {night}], at=[09:00, 17:00]{repeat}) / hour
        to: Desk
    stations:
      Desk:
        servers: {servers}
        service: 1
    run: {{clock: "09:00"}}
    """
    outline = site.ask("outline", text=text)
    assert outline["problem"] is None
    assert ["stay on duty" in own for own in outline["warnings"]] == [True] * is_warned
