"""Units, percentages, times of day and commas, as people type them in a file or in Python."""

import datetime
import gzip

import numpy as np
import pandas
import pytest

import sojourn
from sojourn.formats.model_file import from_text, to_text
from sojourn.formats.model_saving import edited_text
from sojourn.model.changes import changed
from sojourn.model.planning.validation import validate
from sojourn.studies.common.grid import values_of

MODEL = """\
time_unit: min
sources:
  In: {interarrival: 0.5 h, until: 10:00, to: {Desk: 100%, exit: 0%}}
stations:
  Desk:
    servers: timetable([1, 0, 1], at=[08:00, "09:00", 9:45 am])  # shut for a while
    service: 5 min
    target_wait: 20s
run: {clock: 08:00, replications: 1}
"""


def plan(source=None, station=None, run=None, clock="08:00", **keys):
    nodes = (
        sojourn.Source("In", to="Desk", **source or {"rate": 1}),
        sojourn.Station("Desk", **station or {"service": 1}),
    )
    return validate(
        sojourn.Network(*nodes, run={"clock": clock, **(run or {})}, **{"time_unit": "min"} | keys)
    )


def service(written, **keys):
    [visit] = plan(station={"service": written}, **keys).parts.nodes["Desk"].visits.values()
    return visit.service.distribution.moment(1)


def rate(written, **keys):
    return 1 / plan({"rate": written}, **keys).parts.nodes["In"].gaps.distribution.moment(1)


def servers(written, **keys):
    return (
        plan(station={"service": 1, "servers": written}, **keys).parts.nodes["Desk"].teams[0].count
    )


def until(written, **keys):
    return plan(run={"until": written}, **keys).horizon.until


@pytest.mark.parametrize(
    ("written", "minutes"),
    [
        *(
            (written, 5)
            for written in (
                "5 min",
                "5min",
                "5m",
                "5 Minutes",
                "300s",
                "3e5 ms",
                "5 * min",
                "hour / 12",
            )
        ),
        *(
            (written, 90)
            for written in ("1.5 h", "1h 30m", "1 h 30 min", "1h30min", "1 hr + 30", "2 * 45 min")
        ),
        ("1 week", 10080),
        ("exponential(mean=90s)", 1.5),
        ("exponential(rate=12/h)", 5),
        ("1 / (12/h)", 5),
        ("uniform(30s, 1 min)", 0.75),
        ("sometimes(20%, 10 min)", 2),
        ("discrete([1 min, 1 h], [90%, 10 %])", 6.9),
        ("10 min * (1 + 10%)", 11),
        (datetime.timedelta(seconds=90), 1.5),
        (np.timedelta64(90, "s"), 1.5),
        (sojourn.exponential(mean="90 s"), 1.5),
        (sojourn.empirical(pandas.Series(pandas.to_timedelta([60, 120], unit="s"))), 1.5),
    ],
)
def test_lengths(written, minutes):
    assert service(written) == pytest.approx(minutes)


@pytest.mark.parametrize(
    "written", ["12/h", "12 / hours", "12 per hour", "3 / 15 min", "288/day", "50% * 24/hr"]
)
def test_rates(written):
    assert rate(written) == pytest.approx(0.2)


def test_a_parameter_beats_a_unit():
    assert rate("12/h", parameters={"h": 4}) == pytest.approx(3)
    assert service("2 * day", parameters={"day": "8 h"}) == 960
    assert service("30 sec", parameters={"s": 3}) == 0.5
    with pytest.raises(sojourn.InputError, match=r"s is a parameter.*20 \* s.*20 sec"):
        service("20s", parameters={"s": 3})


@pytest.mark.parametrize(
    ("read", "written", "words"),
    [
        (service, "12/h", "is a rate, but a time"),
        (service, "exponential(mean=12/h)", "is a rate, but a time"),
        (service, "uniform(1/4 h, 1/2 h)", "is a rate, but a time"),
        (service, "exponential(rate=5 min)", "is a time, but a rate"),
        (service, "5 min * minute", "twice"),
        (service, "5 + 10%", "is a share"),
        (service, "+10%", "of what"),
        (service, "exponential(mean=m)", "'m' is not a parameter"),
        (service, "2 * d", "'d' is not a parameter"),
        (service, "3 months", "The units are"),
        (service, "09:45", "time of day, but a number or a length"),
        (service, 'exponential(mean="0:05:00")', "time of day, but a number or a length"),
        (until, "22:00-06:00", "looks like a span"),
        (service, "09:45 * 2", "can only have"),
        (rate, "5 min", "is a time, but a rate"),
        (servers, "5 min", "plain number"),
        (servers, "200%", "is a share"),
        (servers, "timetable([1, 2], every=09:00)", "time of day, but"),
        (servers, "timetable([1, 2], at=[07:00, 09:00])", "must start with run.clock"),
        (
            servers,
            "timetable([1, 2, 3], at=[08:00, 12:00, 11:00])",
            "11:00 does not come after 12:00",
        ),
        (servers, "timetable([1, 2, 3], at=[8:00, 12:00, 1:00])", "1:00 pm or 01:00"),
        (until, "09:75", "not a time of day"),
        (until, "day 1 07:00", "before run.clock"),
    ],
)
def test_a_value_of_the_wrong_kind_is_refused(read, written, words):
    with pytest.raises(sojourn.InputError, match=words):
        read(written)


def test_a_parameter_is_judged_where_it_is_used():
    parameters = {"closes": "17:00", "gap": "5 min", "calls": 12}
    assert until("closes + gap", parameters=parameters) == 545
    assert service("closes - 16:15", parameters=parameters) == 45
    assert rate("calls / h", parameters=parameters) == pytest.approx(0.2)
    for read, written in ((service, "closes"), (rate, "gap")):
        with pytest.raises(sojourn.InputError, match="needed here"):
            read(written, parameters=parameters)


def test_units_and_times_of_day_say_what_the_model_lacks():
    with pytest.raises(sojourn.InputError, match="time_unit"):
        service("5 min", clock=None, time_unit=None)
    with pytest.raises(sojourn.InputError, match="clock"):
        until("17:00", clock=None)
    with pytest.raises(sojourn.InputError, match="minutes or millions"):
        plan(run={"budget": "5m"})


@pytest.mark.parametrize(
    ("clock", "written", "minutes"),
    [
        ("08:00", "09:45", 105),
        ("08:00", '"09:45:30"', 105.5),
        ("08:00", "5:30 pm", 570),
        ("08:00", "12am", 960),
        ("08:00", "02:00", 1080),
        ("08:00", "08:00", 1440),
        ("22:00", "6:00", 480),
        ("00:00", "24:00", 1440),
        ("08:00", "25:30", 1050),
        ("22:00", "day 3 06:00", 1920),
        ("08:00", "17:00 + 1 day", 1980),
        ("08:00", "min(17:00, 10 h)", 540),
        (datetime.time(8), datetime.time(9, 45), 105),
    ],
)
def test_a_time_of_day_is_the_first_after_the_start(clock, written, minutes):
    assert until(written, clock=clock) == minutes


def test_every_moment_may_be_a_time_of_day():
    run = {"warmup": "23:00", "until": "05:00", "stop": {"time": "06:00"}, "every": "1h"}
    found = plan({"interarrival": 5, "first": "22:00", "until": "04:00"}, run=run, clock="22:00")
    horizon, source = found.horizon, found.parts.nodes["In"]
    assert (source.first, horizon.warmup, source.until, horizon.until, horizon.stop_time) == (
        0,
        60,
        360,
        420,
        480,
    )
    for times in (["23:30", "00:15"], "[23:30, 0:15]", 'sequence(["23:30", 135])'):
        assert plan({"times": times}, clock="22:00").parts.nodes["In"].times.tolist() == [90, 135]
    assert (
        60
        <= plan({"rate": 1, "first": "once(uniform(09:00, 09:10))"}).parts.nodes["In"].first
        <= 70
    )


@pytest.mark.parametrize(
    "source", [{"times": ["07:55", "08:10"]}, {"rate": 1, "first": "07:30", "until": "17:00"}]
)
def test_a_time_just_before_the_start_is_not_quietly_tomorrow(source):
    with pytest.raises(sojourn.InputError, match="clock"):
        plan(source)


@pytest.mark.parametrize(
    ("clock", "values", "starts"),
    [
        ("06:00", (3, 2, 1), (0, 480, 960)),
        ("08:00", (3, 2, 1, 3), (0, 360, 840, 1320)),
        ("22:00", (1, 3, 2), (0, 480, 960)),
    ],
)
def test_a_daily_timetable_is_joined_wherever_the_run_starts(clock, values, starts):
    found = servers(
        'timetable([3, 2, 1], at=["06:00", "14:00", "22:00"], repeat=1 day)', clock=clock
    )
    assert (found.values, found.starts, found.period) == (values, starts, 1440)


def test_a_typed_model_runs_and_is_saved_as_typed(tmp_path):
    model = from_text(MODEL)
    assert sojourn.run(model)["Desk.wait"].value == 16.25
    text = to_text(model)
    assert all(
        words in text for words in ('until: "10:00"', "0.5 h", "100%", "20s", 'clock: "08:00"')
    )
    assert from_text(text) == model
    edited = edited_text(changed(model, {"In.until": "09:30"}), MODEL.encode("utf-16"), tmp_path)
    assert 'until: "09:30"' in edited and "# shut for a while" in edited
    assert (
        sojourn.run(model, until="09:10", every="35 min", set={"Desk.service": "90s"})[
            "Desk.wait"
        ].value
        == 22.5
    )


def test_a_model_built_in_python_is_saved_as_typed():
    staff = sojourn.timetable([1, 2], at=["08:00", datetime.time(9)])
    model = plan(
        {"times": ["08:30", "2 h"]}, {"service": datetime.timedelta(minutes=2), "servers": staff}
    ).network
    text = to_text(model)
    assert all(words in text for words in ('["08:30", 2 h]', "120 sec", 'at=["08:00", "09:00"]'))
    assert from_text(text) == model


@pytest.mark.parametrize(
    "values",
    [
        "[900, 1,200, 1,100]",
        "[0,2, 0,5]",
        "[0,5 h, 1,5 h]",
        "[1, 1,200.5]",
        "[1,000,2,000]",
        "[1,200,\n 3]",
    ],
)
@pytest.mark.parametrize("form", ["times: {}", "times: sequence({})"])
def test_a_comma_that_may_be_in_a_number_is_refused(values, form):
    with pytest.raises(
        sojourn.InputError, match=r"line 3: sources\.In\.times: the comma .* is ambiguous"
    ):
        from_text(
            f"sources:\n  In:\n    {form.format(values.replace(chr(10), chr(10) + ' ' * 6))}\n"
        )


@pytest.mark.parametrize(
    "values", ["[1,2,3]", "[1, 2, 3]", "[1,2,3, ]", "[0.5,1.5, 3]", "[8:01,8:02, 8:03]"]
)
def test_clear_commas_are_read(values):
    for written in (values, f"sequence({values})"):
        model = from_text(
            f"time_unit: min\nrun: {{clock: 8:00}}\nsources:\n  In:\n    times: {written}\n"
        )
        assert len(validate(model).parts.nodes["In"].times) == 3
    assert servers("timetable([1,2], every=60, repeat=120)").values == (1, 2)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("5min,90 s", ["5min", "90 s"]),
        ("09:45, 10:00", ["09:45", "10:00"]),
        ("10%..20% step 5%", ["10%", "15%", "20%"]),
        ("10/h..12/h", ["10/h", "11/h", "12/h"]),
        ("30min..1h step 15min", ["30 min", "45 min", "60 min"]),
        ("23:00..00:30 step 45min", ["23:00", "23:45", "00:30"]),
    ],
)
def test_values_to_vary(written, values):
    assert values_of(written) == values


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("900, 1,200", "ambiguous"),
        ("[0,2, 0,5]", "ambiguous"),
        ("5..10min", "each have"),
        ("9:00..10:00", "step 30min"),
    ],
)
def test_unclear_values_to_vary_are_refused(written, words):
    with pytest.raises(sojourn.InputError, match=words):
        values_of(written)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_model_file_may_be_saved_in_any_usual_way(tmp_path, encoding):
    content = f"name: Café\n{MODEL}".encode(encoding)
    for name, saved in (("a.yaml", content), ("a.yaml.gz", gzip.compress(content))):
        (tmp_path / name).write_bytes(saved)
        assert sojourn.load(tmp_path / name).name == "Café"


def test_a_simulation_may_stop_at_a_time_of_day():
    simulation = sojourn.Simulation(from_text(MODEL), stop=sojourn.MaxTime("09:10"))
    simulation.run(until="08:40")
    assert simulation.clock == 40
    simulation.run()
    assert simulation.clock == 70
    assert sojourn.MaxTime("1 h")(simulation) and not sojourn.MaxTime(datetime.time(9, 11))(
        simulation
    )
