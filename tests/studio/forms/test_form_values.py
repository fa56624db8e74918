"""Distributions with their adjustments, values from files, and the start of the run."""

import pytest
from studio.forms.test_form_pasting import paste
from studio.forms.test_form_timetables import RATE, hourly_rate, rows, table, with_rate, written
from studio.test_studio_edits import data, edit

from sojourn.model.expressions.syntax import parse
from sojourn.studio.forms.parts import explained
from sojourn.studio.forms.shapes import SHAPES
from sojourn.studio.forms.terms import Surroundings

SERVICE = ["stations", "Desk", "service"]


def with_service(value, parameters="by_time: timetable([1, 2], every=1 h)"):
    return with_rate("1", parameters=parameters).replace("service: 1", f"service: {value}")


def parts(text, path):
    return dict(explained(data(text))["parts"])[written(text, path)]


def asked(site, text, /, do, **keys):
    return site.ask("edit", text=text, edit={"do": do, **keys})


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_starts_with_the_old_mean_and_has_its_boxes(shape):
    text = edit(with_service("uniform(2, 10)"), "shape", path=SERVICE, shape=shape)
    mean = Surroundings(data(text)).mean(parse(written(text, SERVICE)))
    assert mean == pytest.approx(6, rel=1e-3)
    assert parts(text, SERVICE)["draw"]["kind"] == shape


def test_what_is_done_to_each_draw_stays_while_the_distribution_changes():
    text = with_service("ceil(sometimes(0.9, exponential(mean=4)) * by_time)")
    found = parts(text, SERVICE)["draw"]
    assert (found["chance"], found["factor"], found["is_whole"]) == ("0.9", "by_time", True)
    text = edit(text, "argument", path=SERVICE, name="mean", text="5")
    text = edit(text, "shape", path=SERVICE, shape="erlang")
    text = edit(text, "adjust", path=SERVICE, is_whole=False, chance="")
    assert written(text, SERVICE) == "erlang(k=3, mean=5) * by_time"
    assert written(edit(text, "shape", path=SERVICE, shape="fixed"), SERVICE) == "5 * by_time"


def test_fitted_values_and_a_parameter_that_holds_them_are_no_formula():
    held = "seen: mixture([empirical([1, 2]), empirical([9])], [0.95, 0.05])"
    text = with_service("seen * 2", held)
    assert parts(text, SERVICE)["draw"]["kind"] == "parameter seen"
    assert parts(text, ["parameters", "seen"])["draw"]["kind"] == "observed"


@pytest.mark.parametrize("typed", ["1 2.5 4", "1, 2.5, 4", "1;2.5;4", "[1, 2.5, 4]"])
def test_observed_values_are_typed_or_pasted(typed):
    text = edit(with_service("empirical([1])"), "argument", path=SERVICE, name="values", text=typed)
    assert written(text, SERVICE) == "empirical(values=[1, 2.5, 4])"


def test_a_mean_is_kept_from_a_file_and_one_that_is_lost_is_said_to_be(site):
    (site.folder / "t.csv").write_text("talk\n3\n5\n")
    change = {"path": SERVICE, "shape": "exponential"}
    answer = asked(site, with_service('empirical(file="t.csv")'), "shape", **change)
    assert (written(answer["text"], SERVICE), answer["remarks"]) == ("exponential(mean=4)", [])
    answer = asked(site, with_service("2 if Desk.jobs > 3 else 4"), "shape", **change)
    assert "only a guess" in answer["remarks"][0]


def test_a_timetable_or_a_list_of_times_keeps_its_mean_gap():
    text = with_rate("timetable([10, 30, 0], every=30 min) / hour")
    text = edit(text, "arrivals", path=RATE[:2], key="interarrival")
    assert written(text, [*RATE[:2], "interarrival"]) == "exponential(mean=3)"
    text = with_rate("[0, 10, 20, 30]").replace("rate:", "times:")
    assert written(edit(text, "arrivals", path=RATE[:2], key="rate")) == "6 / hour"


@pytest.mark.parametrize("header", ["Calls", "Calls per hour"])
def test_a_timetable_from_a_file_has_boxes_and_its_rows_can_be_copied(site, header):
    (site.folder / "day.csv").write_text(f"{header}\n60\n120\n")
    text = with_rate('timetable(file="old.csv", every=30 min) / hour * demand')
    text = asked(site, text, "source", path=RATE, name="file", text="day.csv")["text"]
    found = {"function": "timetable", "factor": "demand", "file": "day.csv", "every": "30 min"}
    assert parts(text, RATE)["source"] == found
    text = asked(site, text, "copy rows", path=RATE)["text"]
    assert rows(text) == [(1, "00:00", "60"), (1, "00:30", "120")]
    assert hourly_rate(text, 45) == 240


def test_a_timetable_can_repeat_at_any_length():
    text = with_rate("timetable([6, 12], every=4 h) / hour", clock="06:00")
    text = edit(text, "timetable", path=RATE, table=table(text) | {"repeat": table(text)["next"]})
    assert table(text)["repeat"] == "8 h"
    assert (hourly_rate(text, 8 * 60), hourly_rate(text, 12 * 60)) == (6, 12)


def test_the_run_starts_with_its_only_timetable():
    text = with_rate("timetable([1, 1], at=[08:00, 12:00]) / hour", clock="08:00")
    later = [{"start": "09:00", "value": "10"}, {"start": "10:00", "value": "0"}]
    text = edit(text, "timetable", path=RATE, table=table(text) | {"rows": later})
    assert (data(text)["run"]["clock"], hourly_rate(text, 0)) == ("09:00", 10)


@pytest.mark.parametrize("timing", ["at=[08:00, 10:00, 12:00]", "every=2 h"])
@pytest.mark.parametrize(("start", "hours"), [("7am", 7), ("9", 9), ("11:00", 11)])
def test_rows_keep_their_times_of_day_when_the_start_moves(timing, start, hours):
    text = with_rate(f"timetable([6, 12, 3], {timing}) / hour", clock="08:00")
    text = edit(text, "start", text=start)
    for hour, rate in [(7, 0), (9, 6), (11, 12), (12, 3)]:
        assert hour < hours or hourly_rate(text, 60 * (hour - hours)) == rate


@pytest.mark.parametrize(("first_day", "monday"), [(None, 0), (6, 1), (1, 6)])
def test_a_pasted_monday_falls_on_the_models_monday(first_day, monday):
    found = paste("Time\tMon\tTue\n08:00\t1\t3\n09:00\t2\t4", first_day=first_day)["table"]
    text = with_rate("timetable([1], every=1 h) / hour", clock="00:00" * (first_day is not None))
    if first_day is not None:
        text = edit(text, "set", path=["run", "first_day"], value={6: "Sun", 1: "Tue"}[first_day])
    text = edit(text, "timetable", path=RATE, table=found | {"per": "hour"})
    assert data(text)["run"]["first_day"] == {None: "Monday", 6: "Sun", 1: "Tue"}[first_day]
    assert hourly_rate(text, 60 * (24 * monday + 9)) == 2
    assert hourly_rate(text, 60 * (24 * (monday + 1) + 8)) == 3


def test_a_parameter_that_a_count_comes_from_moves_in_whole_steps(site):
    text = with_rate("demand", servers="staff", parameters="{n: 2, staff: n + 1, demand: 1}")
    sliders = site.ask("outline", text=text)["sliders"]
    assert [(own["name"], own["whole"]) for own in sliders] == [("n", True), ("demand", False)]


def test_a_distribution_that_replaces_a_timetable_says_which_row_it_kept(site):
    text = with_service("timetable([2, 3], every=1 h)")
    answer = asked(site, text, "shape", path=SERVICE, shape="exponential")
    assert written(answer["text"], SERVICE) == "exponential(mean=3)"
    assert "the highest row, 3" in answer["remarks"][0]


@pytest.mark.parametrize("repeat", ["", ", repeat=1 day", ", repeat=7 * day"])
def test_a_new_timetable_repeats_each_day_if_the_arrivals_repeat(repeat):
    text = with_rate(f"timetable([9, 0], every=8 h{repeat}) / hour")
    servers = ["stations", "Desk", "servers"]
    found = written(edit(text, "shape", path=servers, shape="timetable"), servers)
    assert found.endswith("repeat=1 day)") == bool(repeat)
