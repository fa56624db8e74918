"""Units in headers, totals, durations, encodings and packed files, as a model reads them."""

import datetime
import gzip

import openpyxl
import pandas
import pytest

import sojourn
from sojourn import limits
from sojourn.formats.model_file import from_text
from sojourn.io.text import decoded
from sojourn.model.planning.validation import validate

FILE = 'file="data.csv"'


@pytest.fixture
def parts(tmp_path):
    def nodes(
        content, source="times: [0]", station="service: 1", head="time_unit: min", name="data.csv"
    ):
        if content is not None:
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        text = (
            f"{head}\nsources:\n  In:\n    {source}\n    to: Desk\nstations:\n  Desk:\n    "
            f"{station}\n"
        )
        return validate(from_text(text, folder=tmp_path)).parts.nodes

    return nodes


@pytest.fixture
def service(parts):
    def values(content, keywords="", after="", name="data.csv", **others):
        written = f'service: sequence(file="{name}"{keywords and ", " + keywords}){after}'
        [visit, *_] = parts(content, station=written, name=name, **others)["Desk"].visits.values()
        return (
            visit.service.distribution.exact_times().tolist()
            if not after
            else visit.service.distribution.moment(1)
        )

    return values


@pytest.fixture
def arrivals(parts):
    def values(content, keywords="", **others):
        return parts(content, f"times: sequence({FILE}{keywords and ', ' + keywords})", **others)[
            "In"
        ].times.tolist()

    return values


def column(header, *cells):
    return "\n".join(map(str, [header, *cells])) + "\n"


@pytest.mark.parametrize(
    ("header", "minutes"),
    [
        *(
            (header, 2)
            for header in (
                "Talk time (s)",
                "talk_s",
                "TALK_S",
                "Talk [sec]",
                "talkSeconds",
                "seconds",
            )
        ),
        *(
            (header, 2)
            for header in (
                "Talk in seconds",
                "Seconds talking",
                "Talk (s) mean",
                "Durée (secondes)",
            )
        ),
        *((header, 7200) for header in ("Stay (h)", "stay_hrs", "Hour(s)", "Stay (in hours)")),
        *(
            (header, 2)
            for header in (
                "Talk (s/call)",
                "Seconds per call",
                "Talk / s",
                "talk_seconds_total",
                "talk.s",
            )
        ),
        *((header, 120) for header in ("after_hours", "Open 24 hours", "Heure", "Processing")),
        ("latency_ms", 0.002),
        ("Latency (µs)", 0.000002),
        ("Days in hospital", 172800),
        *(
            (header, 120)
            for header in ("minutes", "Talk (m)", "Desk H", "Time of day", "Work per day", "terms")
        ),
    ],
)
def test_a_headers_unit_counts(service, header, minutes):
    assert service(column(header, 120)) == [pytest.approx(minutes)]


def test_a_headers_unit_counts_for_its_column_alone(service):
    content = "Wait (s),Talk,Stay (h),min,max\n30,30,30,30,30\n"
    found = [
        service(content, f'column="{name}"', head="time_unit: s")
        for name in ("wait", "talk", "stay", "min")
    ]
    assert found == [[30], [30], [108000], [30]]
    assert service(content, 'column="talk"') == [30]


def test_months_are_not_taken_for_the_models_unit(service):
    with pytest.raises(sojourn.InputError, match="is in months"):
        service(column("Stay (months)", 2))
    assert service(column("Stay (months)", 2), head="time_unit: month") == [2]


@pytest.mark.parametrize(
    "unit", [" (Std.)", "/s", " (100 ms)", " [1/10 s]", " (working days)", " (ticks)"]
)
def test_a_unit_that_is_not_understood_is_not_ignored(service, unit):
    with pytest.raises(sojourn.InputError, match=r"isn't understood.*unit=") as refused:
        service(column("Talk" + unit, 120))
    assert "Talk" + unit in str(refused.value)
    assert service(column("Talk" + unit, 120), 'unit="s"') == [2]


@pytest.mark.parametrize(
    "header", ["Talk (mean)", "Talk (desk H)", "Talk/call", "Downtime (per day)", "Talk (2024)"]
)
def test_other_brackets_are_no_unit(service, header):
    assert service(column(header, 120)) == [120]


def test_the_unit_keyword_beats_the_header(service):
    assert service(column("Talk (s)", 2), 'unit="h"') == [120]


def test_a_header_says_how_to_read_a_short_clock(service):
    assert service(column("Talk (mm:ss)", "5:30")) == service(column("Talk (min)", "5:30")) == [5.5]
    assert service(column("Stay (h:mm)", "5:30")) == [330]
    with pytest.raises(sojourn.InputError, match="not written as the header says"):
        service(column("Stay (h:mm)", 0.25))


def test_a_headers_unit_counts_in_arrival_times_workbooks_and_parameters(
    parts, service, arrivals, tmp_path
):
    assert arrivals(column("Arrival (h)", 1, 1.5)) == [60, 90]
    book = openpyxl.Workbook()
    for row in (["Talk (s)"], [90]):
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    assert service(None, name="data.xlsx") == [1.5]
    head = f"time_unit: min\nparameters:\n  at: sequence({FILE})"
    assert parts(column("at (s)", 30), "times: at", head=head)["In"].times.tolist() == [0.5]


@pytest.mark.parametrize(
    ("header", "after", "rate"),
    [
        ("Calls per hour", "", 2),
        ("calls/h", " * 1.5", 3),
        ("Calls per hour", " / hour", 2),
        ("callsPerHour", " * 1.5 / 60", 3),
        ("Calls per 15 min", "", 8),
        ("Calls per half hour", " / 30", 4),
        ("Calls", " / 60", 2),
    ],
)
def test_a_rate_in_a_header_is_converted_once(parts, header, after, rate):
    source = parts(column(header, 120), f"rate: timetable({FILE}, every=60){after}")["In"]
    assert source.rate.values == (pytest.approx(rate),)


def test_a_count_has_no_unit(parts):
    desk = parts(
        column("Agents per hour", 3),
        station=f"service: 1\n    servers: timetable({FILE}, every=60)",
    )["Desk"]
    assert desk.most_servers == 3


@pytest.mark.parametrize(
    ("after", "mean"), [(" / 60", 2), (" * second", 2), (" * 1.5", 3), (" * 2 / 60", 4)]
)
def test_a_time_that_the_model_converts_too_is_converted_once(service, after, mean):
    assert service(column("Talk (s)", 120), after=after) == pytest.approx(mean)


@pytest.mark.parametrize(
    "written", ["sequence({}) / 3600", "sequence({}) * hour", "ceil(sequence({})) / 60"]
)
def test_a_second_conversion_is_refused(parts, written):
    with pytest.raises(sojourn.InputError, match="convert it again"):
        parts(column("Talk (s)", 120), station=f"service: {written.format(FILE)}")


def test_a_model_with_no_unit_takes_the_headers_unless_they_differ(service, parts):
    assert service(column("Talk (s)", 120), head="") == [120]
    columns = f'times: sequence({FILE}, column="at")', f'service: sequence({FILE}, column="talk")'
    with pytest.raises(sojourn.InputError, match="different units"):
        parts("At (min),Talk (s)\n1,30\n", *columns, head="")


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (column("talk", 1, 2, 3, 4, 5, 15), 5),
        ("who,talk\n" + "a,2\n" * 5 + "Gesamt,10\n", 5),
        ("who;talk\n" + "a;1,33\n" * 6 + ";8,00\n", 6),
        (column("talk", *["0:20:00"] * 5, "1:40:01"), 5),
        ("talk (mm:ss)\n" + "20:00\n" * 5 + "1:40:00\n", 5),
        (column("talk", *["1m 30s"] * 6, "9m"), 6),
        ("calls,talk\n" + "7,2\n" * 5 + "35,2\n", 5),
        ("who,talk\n" + "a,2\n" * 3 + "Total,6\n", 3),
        ("who,talk\n" + "a,2\n" * 5 + "All,10\nAverage,2\n", 5),
    ],
)
def test_a_total_is_refused_until_it_is_kept_or_skipped(service, content, count):
    with pytest.raises(sojourn.InputError, match=r'total.*last_row="skip".*last_row="keep"'):
        service(content, 'column="talk"')
    assert len(service(content, 'column="talk", last_row="skip"')) == count
    assert len(service(content, 'column="talk", last_row="keep"')) == content.count("\n") - 1


@pytest.mark.parametrize(
    "cells", [(1, 2, 3, 4, 10), (100, 200, 300, 400, 500, 1501), (0, 0, 0, 0, 3, 3), (0,) * 9]
)
def test_a_value_that_is_no_such_sum_is_kept(service, cells):
    assert service(column("talk", *cells)) == list(cells)


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["1 day, 2:00:00", "2 days, 0:00:01.5"], [93600, 172801.5]),
        (['"1 day, 2:00:00"', "0:05:00", "0:06:00"], [93600, 300, 360]),
        (["0:05:00"] * 400 + ["1 day, 2:00:00"], [300] * 400 + [93600]),
        (["0 days 00:05:03", "1 days 00:00:00.250000"], [303, 86400.25]),
        (
            ["5m 3s", "45s", "1h2m", "2 days", "1 hour 30 minutes", "250ms"],
            [303, 45, 3720, 172800, 5400, 0.25],
        ),
        (["0", "0", "0", "5m 3s"], [0, 0, 0, 303]),
        (["PT5M3S", "P1DT2H"], [303, 93600]),
        (["1,5 h", "2,25 min"], [5400, 135]),
    ],
)
def test_durations(service, cells, seconds):
    assert service(column("stay", *cells), head="time_unit: s") == seconds


def test_a_cells_own_unit_beats_any_other(service, arrivals):
    assert service(column("Stay (h)", "90s"), 'unit="day"') == [1.5]
    assert arrivals(
        column("at", "0 days 00:10:00"), head="time_unit: min\nrun: {clock: '08:00'}"
    ) == [10]


@pytest.mark.parametrize(
    "cells", [["5m", "6m", "7"], ["5", "6", "7 min"], ["5m", "6m", "2 months"]]
)
def test_a_cell_that_lacks_the_others_unit_is_refused(service, cells):
    with pytest.raises(sojourn.InputError, match="line 4"):
        service(column("stay", *cells))


@pytest.mark.parametrize("cell", ["now", "today", "2024", "2025-03", "120325", "March 2025"])
@pytest.mark.parametrize("zone", ["", "Z"])
@pytest.mark.parametrize("before", [2, 400])
def test_a_word_or_a_year_is_no_moment_in_any_row(arrivals, cell, zone, before):
    with pytest.raises(sojourn.InputError, match=f"line {before + 2}: .* is not a date and time"):
        arrivals(column("at", *[f"2023-03-01 08:00:00{zone}"] * before, cell + zone))


@pytest.mark.parametrize(
    "form", ["{} Jan {}", "{}-Jan-{}", '"January {}th, {}"', "{} Jan {} 00:00"]
)
def test_a_worded_dates_short_year_turns_as_a_numeric_ones_does(arrivals, form):
    days = (datetime.date(2068, 1, 6) - datetime.date(1970, 1, 5)).days
    assert arrivals(
        column("at", form.format(5, 70), form.format(6, 68)), head="time_unit: day"
    ) == [0, days]


def test_clock_times_may_begin_after_the_runs_midnight(arrivals):
    assert arrivals(
        column("at", "00:15", "01:00"), head="time_unit: min\nrun: {clock: '22:00'}"
    ) == [135, 180]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_files_are_decoded_right(encoding):
    words = [
        "durée",
        "Größe",
        "São",
        "Søren",
        "œuvre",
        "ÉTÉ",
        "d’un",
        "“A”",
        "µs",
        "GIF89a",
        "\x1b[0m",
        *"€£½°Üéñ",
    ]
    texts = [
        form.format(word)
        for word in words
        for form in ("{}", "{}\n4\n", "a;b\r\n1;{}", "{0}\t{0} x\n1\t2\n")
    ]
    assert [decoded(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_excels_exports_need_no_option_packed_or_not(service, encoding):
    content = "n°\tDurée (s)\r\n1\t90\r\n".encode(encoding)
    assert service(content, 'column="durée"') == [1.5]
    assert service(gzip.compress(content), 'column="durée"', name="data.tsv.gz") == [1.5]


def test_another_code_page_can_be_named(service):
    assert service("Długość\n4\n".encode("cp1250"), 'column="długość", encoding="cp1250"') == [4]


def test_a_bad_packed_file_is_refused(service, monkeypatch):
    packed = gzip.compress(b"1\n" * 10_000)
    with pytest.raises(sojourn.InputError, match="can't be unpacked"):
        service(packed[:-20], name="data.csv.gz")
    monkeypatch.setattr(limits, "DATA_BYTES", 1000)
    with pytest.raises(sojourn.InputError, match="unpacks to more than the limit"):
        service(packed, name="data.csv.gz")


def test_parquet_is_read(service, tmp_path):
    frame = pandas.DataFrame(
        {"talk": pandas.to_timedelta([90, 30], unit="s"), "wait_s": [1.5, 3.0]}
    )
    try:
        frame.to_parquet(tmp_path / "data.parquet")
    except ImportError:
        pytest.skip("no library for Parquet is installed")
    assert service(None, 'column="talk"', name="data.parquet") == [1.5, 0.5]
    assert service(None, 'column="wait_s"', name="data.parquet") == [0.025, 0.05]
    with pytest.raises(sojourn.InputError, match="can't be read as a Parquet file"):
        service((tmp_path / "data.parquet").read_bytes()[:-9], name="data.parquet")


def test_parquet_is_named_when_it_has_no_library(service, monkeypatch):
    def missing(*_):
        raise ImportError

    monkeypatch.setattr(pandas, "read_parquet", missing)
    with pytest.raises(sojourn.InputError, match=r"is a Parquet file.*pip install pyarrow"):
        service(b"PAR1\x15\x04\x15\x10PAR1", name="data.parquet")
