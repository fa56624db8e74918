"""One day's calls, written as different systems export them, give one model."""

import datetime
from pathlib import Path

import openpyxl
import pandas
import pytest

import sojourn
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.interval_reports.columns import is_interval_report
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.preview import preview
from sojourn.io.tables.options import Reading
from sojourn.io.tables.table import frame_as_table

CALLS = [40, 60, 100, 80]  # from 11:00, in half hours
HANDLE = [200, 220, 260, 250]
MEAN = sum(n * h for n, h in zip(CALLS, HANDLE, strict=True)) / sum(CALLS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(text, name="report.csv", **options):
    Path(name).write_text(text, encoding="utf-8")
    return sojourn.fit(name, simulate=False, **options)


def table(header, row, before="", after=""):
    """`row` is formatted with each interval's start and end, its calls, and its handle time."""
    lines = []
    for index, (n, h) in enumerate(zip(CALLS, HANDLE, strict=True)):
        a = datetime.datetime(2024, 3, 14, 11) + index * datetime.timedelta(minutes=30)
        b = a + datetime.timedelta(minutes=30)
        lines.append(row(a, b, n, h))
    return "\n".join([*filter(None, [before]), header, *lines, after])


def mmss(seconds):
    return f"{seconds // 60 or ''}:{seconds % 60:02}"


def assert_is_the_day(found, calls=CALLS):
    (queue,) = found.interval_report.queues
    assert queue.calls == pytest.approx(calls)
    assert 60 * queue.handle_time == pytest.approx(MEAN, rel=1e-3)
    assert found.period.labels == ["11:00", "11:30", "12:00", "12:30"]


EXPORTS = {
    "plain": table("Time,Calls,AHT", lambda a, b, n, h: f"{a:%H:%M},{n},{h}"),
    "a switch's own table": table(
        "row_date,starttime,split,acdcalls,abncalls,acdtime,acwtime,holdtime,i_stafftime",
        lambda a, b, n, h: f"{a:%Y-%m-%d,%H%M},12,{n},0,{n * (h - 30)},{n * 30},0,9",
    ),
    "beside a forecast": table(
        "Period,Forecast Calls,Calls Offered,Forecast AHT,Handle time (s) avg",
        lambda a, b, n, h: f"{a:%H:%M},50,{n},100,{h}",
    ),
    "a hospital's": table(
        "arrival_date,arrival_hour,n_attendances,avg_service_time",
        lambda a, b, n, h: f"{a:%Y-%m-%d,%H:%M},{n},{h}",
    ),
    "minutes": table("Time,Volume,AHT", lambda a, b, n, h: f"{a:%H:%M},{n},{h / 60}"),
    "days": table("Time,Volume,AHT", lambda a, b, n, h: f"{a:%H:%M},{n},{h / 86400:.9f}"),
    "mm:ss": table("Interval,Offered,AHT", lambda a, b, n, h: f"{a:%H:%M}-{b:%H:%M},{n},{mmss(h)}"),
    "words": table("Interval,Offered,AHT", lambda a, b, n, h: f"{a:%H:%M} to {b:%H:%M},{n},{h}s"),
    "to :29": table(
        "Interval,Offered,AHT",
        lambda a, b, n, h: f"{a:%H:%M} – {b - datetime.timedelta(minutes=1):%H:%M},{n},{h}",
    ),
    "dated range": table(
        "Interval,Offered,AHT", lambda a, b, n, h: f"{a:%Y-%m-%d %H:%M}-{b:%H:%M},{n},{h}"
    ),
    "two stamps": table(
        "Interval,Offered,AHT",
        lambda a, b, n, h: f"{a:%m/%d/%Y %I:%M %p} - {b:%m/%d/%Y %I:%M %p},{n},{h}",
    ),
    "zoned": table("Time,Offered,AHT", lambda a, b, n, h: f"{a:%Y-%m-%dT%H:%M:%S}-05:00,{n},{h}"),
    "day numbers": table("Date,Time,Calls,AHT", lambda a, b, n, h: f"45365,{a:%H:%M},{n},{h}"),
    "hhmm": table("Start time,Calls,AHT", lambda a, b, n, h: f"{a:%H%M},{n},{h}"),
    "ends": table("Interval ending,Calls,AHT", lambda a, b, n, h: f"{b:%H:%M},{n},{h}"),
    "german": table(
        "Datum;Uhrzeit;Anrufe;AHT (min)",
        lambda a, b, n, h: f"{a:%d.%m.%Y;%H:%M};{n};" + f"{h / 60:.4f}".replace(".", ","),
    ),
    "total seconds": table(
        "Interval Start UTC Date,Queue,Media Type,Offered,Interactions Handled,Total Handle Time",
        lambda a, b, n, h: f"{a:%Y-%m-%dT%H:%M:%S}Z,Sales,Voice,{n},{n // 2},{n // 2 * h}",
    ),
    "milliseconds": table(
        "Interval Start,Interval End,Queue Name,Offer,Answer,Handle,Avg Handle,Avg Talk,Hold",
        lambda a, b, n, h: f"{a:%m/%d/%y %I:%M %p},{b:%m/%d/%y %I:%M %p},Q,{n},{n},{n},{h}000,9,3",
    ),
    "camel case": table(
        "Queue,StartInterval,EndInterval,Contacts queued,Contacts handled,Average handle time",
        lambda a, b, n, h: (
            f"Basic,{a:%Y-%m-%dT%H:%M}:00.000Z,{b:%Y-%m-%dT%H:%M}:00.000Z,{n},{n},{h}"
        ),
    ),
    "unlabelled total": table(
        "DATE,HALF HOUR,CALLS,HANDLE TIME",
        lambda a, b, n, h: f"{a:%Y/%m/%d,%H:%M},{n},{datetime.timedelta(seconds=n * h)}",
    ),
    "parts": table(
        "Time,Calls Presented,Avg Talk Time,Total Hold Time,Avg Wrap-up Time",
        lambda a, b, n, h: f"{a:%H:%M},{n},{h - 50},{20 * n},30",
    ),
    "holds of the held": table(
        "Time,Calls,Calls held,Avg Talk,Avg Hold,Avg ACW",
        lambda a, b, n, h: f"{a:%H:%M},{n},{n // 4},{h - 50},80,30",
    ),
    "three columns of time": table(
        "Time\t\t\tAvg Speed Ans\tACD Calls\tAvg ACD Time\tAvg ACW Time\tAban Calls\tOut Calls",
        lambda a, b, n, h: (
            f"{a:%I:%M}\t-\t{b:%I:%M%p}\t:12\t{n * 9 // 10}\t{mmss(h - 45)}\t:45\t{n // 10}\t7"
        ),
        before="Date:\t3/14/2024\nSplit/Skill:\tSales",
        after="Totals\t\t\t:12\t252\t3:15\t:45\t28\t28",
    ),
    "half of the day at the end": table(
        "Time,Calls,AHT", lambda a, b, n, h: f"{a:%I:%M}-{b:%I:%M%p},{n},{h}"
    ),
    "unlabelled sum": table(
        "Date,Time,Calls,AHT",
        lambda a, b, n, h: f"{a:%Y-%m-%d}" * (n == 40) + f",{a:%H:%M},{n},{h}",
        after=",,280,240\nGenerated by the reporting server",
    ),
    "a queue of totals": table(
        "Time,Skill,Calls,AHT", lambda a, b, n, h: f"{a:%H:%M},Sales,{n},{h}\n{a:%H:%M},All,{n},{h}"
    ),
    "a total over channels": table(
        "Date,Time,Queue,Channel,Calls,AHT",
        lambda a, b, n, h: "\n".join(
            f"{a:%Y-%m-%d,%H:%M},Sales,{channel},{n},{h}" for channel in ("voice", "Subtotal")
        ),
    ),
    "exported twice": "\n".join(
        [table("Date,Time,Calls,AHT", lambda a, b, n, h: f"{a:%Y-%m-%d,%H:%M},{n},{h}")] * 2
    ),
}


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_every_export_gives_the_same_day(text):
    assert_is_the_day(fit(text))


def test_counts_may_have_commas_in_their_thousands():
    found = fit('Time,Calls,AHT\n9:00,980,240\n9:30,"1,054",240')
    assert found.interval_report.queues[0].calls == [980, 1054]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Calls,AHT\n2024-03-04,800,240\n2024-03-05,820,240", "time of each interval"),
        ("Time,Puhelut,AHT\n09:00,80,240\n09:30,82,240", "number of calls.*Puhelut"),
    ],
)
def test_a_report_that_cant_be_read_is_not_taken_for_a_log(text, message):
    with pytest.raises(sojourn.InputError, match=message):
        fit(text)


def test_a_workbook_keeps_times_as_parts_of_a_day():
    book = openpyxl.Workbook()
    book.active.append(["Interval report"])
    book.active.append(["Date", "Time", "Offered", "AHT", "SL %"])
    for index, (n, h) in enumerate(zip(CALLS, HANDLE, strict=True)):
        time = datetime.time(11 + index // 2, 30 * (index % 2))
        book.active.append(
            [datetime.date(2024, 3, 14), time, n, datetime.timedelta(seconds=h), 0.8]
        )
    book.save("report.xlsx")
    assert_is_the_day(sojourn.fit("report.xlsx"))


@pytest.mark.parametrize("corner", ["Time", ""])
@pytest.mark.parametrize("days", [("Mon", "Tue"), ("2024-03-04", "2024-03-05")])
@pytest.mark.parametrize("is_turned", [False, True])
def test_a_grid_has_a_column_or_a_row_for_each_day(corner, days, is_turned):
    times = ["11:00", "11:30", "12:00", "12:30"]
    grid = pandas.DataFrame({days[0]: CALLS, days[1]: CALLS[::-1]}, index=times)
    grid["Total"], grid.loc["Total"] = grid.sum(axis=1), grid.sum()
    text = (grid.T if is_turned else grid).to_csv(index_label=corner)
    found = fit(text, handle_time="4min", kind="forecast")
    assert found.interval_report.queues[0].calls == CALLS + [0] * 44 + CALLS[::-1]
    assert (found.period.labels[0], found.period.labels[-1]) == ("Mon 11:00", "Tue 12:30")
    assert fit(text, handle_time="4min").interval_report


AMBIGUOUS = {
    "seconds or minutes": (
        table("Time,Calls,AHT", lambda a, b, n, h: f"{a:%H:%M},{n},45"),
        [{"unit": "AHT=s"}, {"unit": "AHT=min"}],
    ),
    "mean or total": (
        "Time,Calls,Handle time (s)\n11:00,5,240\n11:30,5,250",
        [{"column": "handle=Handle time (s)"}, {"column": "total_handle=Handle time (s)"}],
    ),
    "minutes that a spreadsheet took for hours": (
        table("Time,Calls,AHT", lambda a, b, n, h: f"{a:%H:%M},{n},0{mmss(h)}:00"),
        [{"unit": "AHT=min"}, {"unit": "AHT=h"}],
    ),
    "waits beside minutes": (
        table("Time,Calls,AHT,ASA", lambda a, b, n, h: f"{a:%H:%M},{n},{h / 60},12"),
        [{"unit": "ASA=s"}, {"unit": "ASA=min"}],
    ),
    "forecast or actual": (
        table("Time,Forecast calls,Actual calls,AHT", lambda a, b, n, h: f"{a:%H:%M},50,{n},{h}"),
        [{"column": "calls=Forecast calls"}, {"column": "calls=Actual calls"}],
    ),
    "a forecast with its own handle time": (
        table(
            "Period,Fcst Contacts,Act Contacts,Fcst AHT,Act AHT",
            lambda a, b, n, h: f"{a:%H:%M},50,{n},300,{h}",
        ),
        [{"column": "calls=Fcst Contacts"}, {"column": "calls=Act Contacts"}],
    ),
    "hang-ups in two columns": (
        table(
            "Time,ACD Calls,Aban in queue,Aban ringing,AHT",
            lambda a, b, n, h: f"{a:%H:%M},{n},3,2,{h}",
        ),
        [{"column": "abandoned=Aban in queue"}, {"column": "abandoned=Aban ringing"}],
    ),
    "a column for each queue": (
        table("Time,Sales calls,Help calls,AHT", lambda a, b, n, h: f"{a:%H:%M},50,{n},{h}"),
        [{"column": "calls=Sales calls"}, {"column": "calls=Help calls"}],
    ),
    "two queues": (
        table("Time,Queue,Calls,AHT", lambda a, b, n, h: f"{a:%H:%M},A,{n},{h}\n{a:%H:%M},B,9,{h}"),
        [{"queues": "shared"}, {"queues": "separate"}],
    ),
}


@pytest.mark.parametrize(("text", "answers"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_an_ambiguity_is_asked_about_and_each_answer_settles_it(text, answers):
    with pytest.raises(sojourn.InputError) as caught:
        fit(text)
    assert list(caught.value.question.answers) == answers
    models = set()
    for answer in answers:
        options = {name.replace("column", "columns"): value for name, value in answer.items()}
        found = fit(text, **options)
        models.add((found.text, str(found.column_uses)))
    assert len(models) == len(answers)


def test_intervals_that_are_only_numbered_are_not_taken_for_hours():
    rows = "\n".join(f"{number},50,240" for number in range(1, 17))
    with pytest.raises(sojourn.InputError, match="only the number of an interval"):
        fit("Period,Calls,AHT\n" + rows)
    assert fit("Hour,Calls,AHT\n" + rows).period.labels[:2] == ["01:00", "02:00"]


def test_a_total_is_told_from_a_mean_by_growing_with_the_calls():
    counts = [2, 9, 4, 12, 3, 7, 10, 5, 8, 6]
    for cell in (lambda n: 240 + n % 3, lambda n: n * (240 + n % 3)):
        rows = [f"{8 + hour}:00,{n},{cell(n)}" for hour, n in enumerate(counts)]
        found = fit("\n".join(["Hour,Calls,Handle time (s)", *rows]))
        assert found.interval_report.queues[0].handle_time == pytest.approx(4, rel=0.01)


def test_queues_are_added_up_kept_apart_or_chosen():
    def rows(a, b, n, h):
        return f"{a:%H:%M},Sales,{n // 4},{h + 30}\n{a:%H:%M},Help,{3 * n // 4},{h - 10}"

    text = table("Time,Queue,Calls,AHT", rows)
    assert_is_the_day(fit(text, queues="shared"))
    sales, others = fit(text, queues="separate").interval_report.queues
    assert (sales.station, sum(sales.calls), others.station) == ("Sales", 70, "Help")
    assert sum(fit(text, where="Queue=Help").interval_report.queues[0].calls) == 210


@pytest.mark.parametrize(("hours", "calls"), [("11:30-12:30", [60, 100]), ("22-12", [40, 60])])
def test_calls_outside_the_opening_hours_are_left_out(hours, calls):
    found = fit(EXPORTS["mm:ss"], hours=hours)
    assert found.interval_report.queues[0].calls == calls
    assert [(own.reason, own.rows) for own in found.left_out] == [("outside the hours", 2)]


def test_rows_that_differ_in_another_column_of_words_are_other_queues():
    text = table(
        "Date,Time,Queue,Media,Calls,AHT",
        lambda a, b, n, h: "\n".join(
            f"{a:%Y-%m-%d,%H:%M},Sales,{media},{n},{h}" for media in ("voice", "chat")
        ),
    )
    with pytest.raises(sojourn.InputError, match="queues Sales voice and Sales chat"):
        fit(text)
    assert_is_the_day(fit(text, where="Media=voice"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("11:00,40,200\n11:30,many,200\n12:00,9,200", "line 3: 'many' .* not a count"),
        ("11:00,40,200\n11:30,-4,200", "line 3: '-4' .* not a count"),
        ("11:00,40,200\n11:30,40,long\n12:00,9,200", "line 3: 'long' .* not a length of time"),
        (
            "11:00,40,200\n11:30,40,200\n12:00,9,200\nlate,7,200",
            "line 5: 'late' .* not an interval",
        ),
        ("11:00,40,200\n11:30,40,200\n12:00,9,200\n12:07,9,200", "line 5: .* doesn't fit"),
        ("11:00,40,200\n11:00,41,200\n11:30,9,200", "line 3: .* comes twice"),
        ("11:00,40,200\n11:30,40,200\n12:30,40,200", "no calls for 12:00, between"),
        ("11:00,0,\n11:30,0,", "no times but 0|no calls"),
    ],
)
def test_a_wrong_cell_is_refused_at_its_line(rows, message):
    with pytest.raises(sojourn.InputError, match=message):
        fit("Time,Calls,AHT\n" + rows, kind="history")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_wait": 20}, "target_wait: .* with its unit"),
        ({"patience": "-3min"}, "patience: .* with its unit"),
        ({"handle_spread": "wide"}, "handle_spread: .* from 0 to 5"),
        ({"columns": {"cals": "Calls"}}, "Did you mean 'calls'"),
        ({"columns": "Calls"}, "ROLE=HEADER"),
        ({"hours": "9am"}, "such as 08:00-18:00"),
        ({"hours": "1-2"}, "no row left"),
        ({"kind": "report"}, "log, history or forecast"),
        ({"arrival": "Time"}, "interval report, which takes no arrival="),
        ({"kind": "log", "patience": "3min"}, "log of visits, which takes no patience="),
        ({"timezone": "Europe/Paris"}, "no date and time zone"),
        ({"columns": {"handle": "none"}}, "no handle time"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(sojourn.InputError, match=message):
        fit(EXPORTS["plain"], **options)


@pytest.mark.parametrize(
    "columns",
    [
        {"arrival": ["09:00", "09:30", "10:00"], "duration": [20, 25, 30]},
        {"time": ["09:00", "09:30", "10:00"], "No": [1, 2, 3], "duration": [20, 25, 30]},
        {"time": ["09:01:07", "09:03:40", "09:04:02"], "calls": [1, 2, 3]},
        {"time": ["09:00", "09:30", "10:00"], "answered": [1, 0, 1]},
        {"order id": [7, 8, 9], "time": ["09:00", "09:30", "10:00"], "volume": [30, 20, 50]},
        {
            "start": ["9:00", "9:30", "11:00"],
            "end": ["9:30", "11:00", "11:45"],
            "volume": [3, 2, 5],
        },
        {"arrivals": [300, 600, 900], "time": [30, 45, 20]},
    ],
)
def test_a_log_is_not_taken_for_a_report(columns):
    assert not is_interval_report(
        frame_as_table(pandas.DataFrame(columns), Reading()), ReportChoices()
    )


def test_a_preview_has_the_roles_and_what_is_still_to_be_asked():
    cells = {"Half hour": ["9:00", "9:30"], "NCO": [5, 6], "Talk": [45, 45], "Site": "X"}
    found = preview(pandas.DataFrame(cells), Choices())
    assert found.is_interval_report
    assert [own.role for own in found.columns] == ["start", "calls", "talk", None]
    assert found.questions[0].columns == ("Talk",)


def test_a_column_that_is_ignored_has_no_role_while_a_question_is_open():
    cells = {"Time": ["9:00", "9:30"], "Calls": [5, 6], "Talk": [45, 45], "Agents, all": 4}
    found = preview(
        pandas.DataFrame(cells | {"Agents": 3}), Choices(ignore=["Agents, all", "Agents"])
    )
    assert found.questions
    assert [own.role for own in found.columns] == ["start", "calls", "talk", None, None]
