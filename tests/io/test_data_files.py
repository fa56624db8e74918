"""Data files as people save them give the right values, or a message with the line and the cure."""

import datetime
import pickle

import openpyxl
import pytest

import sojourn
from sojourn import limits
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import Context, Scope
from sojourn.model.planning.validation import validate

SERVICE = [1.5, 1200.25, 7.0]


@pytest.fixture
def read(tmp_path):
    def values(content, keywords='column="service"', key="service", unit="s"):
        if content is not None:
            (tmp_path / "data.csv").write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        written = (
            f'sequence(file="data.csv", {keywords})' if keywords else 'sequence(file="data.csv")'
        )
        measure = Measure.MOMENT if key == "times" else Measure.LENGTH
        return (
            Scope(Context(time_unit=unit, folder=tmp_path))
            .evaluate(written, (key,), measure)
            .values.tolist()
        )

    return values


def refusal(read, *arguments, **keywords):
    with pytest.raises(sojourn.InputError) as caught:
        read(*arguments, **keywords)
    return str(caught.value)


@pytest.mark.parametrize(
    "content",
    [
        "id,service\n1,1.5\n2,1200.25\n3,7\n",
        "\ufeffid,service\r\n1,1.5\r\n2,1200.25\r\n3,7",
        "id,service\r1,1.5\r2,1200.25\r3,7\r",
        "id;service\n1;1,5\n2;1200,25\n3;7\n",
        "sep=;\nid;service\n1;1,5\n2;1.200,25\n3;7\n",
        "id\tservice\n1\t1,5\n2\t1\xa0200,25\n3\t7\n",
        'id,service\n1,"1,5"\n2,"1200,25"\n3,7\n',
        'id,service\n1,1.5\n2,"1,200.25"\n3,7\n',
        " ID , Service (s) \n1 , 1.5 \n2 , 1200.25\n3 , 7\n",
        "Service\nExported,2024-01-01\n\nid,service\n1,1.5\n\n,\n2,1200.25\n  \n3,7\n,\n",
        ",,\n,id,service,\n,1,1.5,\n,2,1200.25,\n,3,7,\n",
        "id,service\n1,1.5,\n2,1200.25,\n3,7,\n",
        "id,service\n1,1.5\nid,service\n2,1200.25\n3,7\n",
        'note,service\n"two\nlines",1.5\n"a;b;c",1200.25\nc,7\n',
        "service\n1,5\n1200,25\n7\n",
        "id,service\n1,0:00:01.5\n2,0:20:00.25\n3,0:00:07\n",
    ],
)
def test_a_column_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == SERVICE


@pytest.mark.parametrize(
    "content",
    [
        "1.5\n1200.25\n7\n",
        "time\n1.5\n\n1200.25\n7",
        "Calls, March\n\ntime\n1,5\n1200,25\n7\n",
        "1.5,\n1200.25,\n7,\n",
        "# from March\n# in seconds\ntime\n1.5\n1200.25\n7",
    ],
)
def test_a_single_column_needs_no_name(read, content):
    assert read(content, "") == SERVICE


@pytest.mark.parametrize(
    ("content", "keywords", "words", "cure", "values"),
    [
        (
            "id;service\n1;1.234\n2;7\n",
            'column="service"',
            "line 2: '1.234'",
            'decimal=","',
            [1234, 7],
        ),
        (
            "id\tservice\n1\t7\n2\t1,234\n",
            'column="service"',
            "line 3: '1,234'",
            'decimal=","',
            [7, 1.234],
        ),
        ('id,service\n1,"1,234"\n', 'column="service"', "line 2: '1,234'", 'decimal="."', [1234]),
        ("1,5\n2,25\n", "", "2 columns and no header", 'decimal=","', [1.5, 2.25]),
        ("service\n5:30\n", "", "line 2: '5:30'", 'unit="min"', [330]),
        ("a,b\n1,2\n", "", "the columns a and b", 'column="b"', [2]),
        ("Title\ntime\n4\n", "", "line 2: 'time'", 'column="time"', [4]),
        (
            "durée\n4\n".encode("utf-16-le"),
            "",
            "not a table in plain text",
            'encoding="utf-16-le"',
            [4],
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    read, content, keywords, words, cure, values
):
    message = refusal(read, content, keywords)
    assert words in message and cure in message
    assert read(content, ", ".join(filter(None, [keywords, cure]))) == values


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,service\n1,4\n\n2,\n3,5\n", "line 4: the cell in column 'service' is blank"),
        ('id,service\n"a\nb",4\n2,n/a\n', "line 4: 'n/a' in column 'service' is not a number"),
        ("id,service\n1,4\n2,inf\n", "line 3: 'inf'"),
        ("id,service\n1,True\n2,False\n", "line 2: 'True'"),
        ("id,service\n1,4\n2,4,5\n", "line 3: this row has more cells"),
        ("id,service\n" + "1,4\n" * 400 + "2,4,5\n", "line 402: this row has more cells"),
        ('id,service\n1,4\n"2,4\n', "line 3: a quote"),
        (
            "id;service\n1;4,5\n2;4,25\n3;4.5\n",
            "line 4: '4.5' in column 'service' has the other decimal mark",
        ),
        ("id,service\n1,4\n2,5\nTotal,9\n", "line 4: this row sums up"),
        ("id,service\n1,2024-03-01 08:00\n", "is a moment"),
        ("id,servise\n1,4\n", "Did you mean 'servise'?"),
        ("service,service\n1,4\n", "columns 1 and 2"),
        ("id,service\n", "no rows"),
        ("\n\n", "is empty"),
        (b"PK\x03\x04 broken", "can't be read as a workbook"),
    ],
)
def test_a_bad_file_is_refused_at_its_line(read, content, words):
    assert words in refusal(read, content)


@pytest.mark.parametrize("first", ["n/a", "1..5", "#DIV/0!"])
def test_a_bad_first_value_is_not_taken_for_a_header(read, first):
    assert f"line 1: '{first}'" in refusal(read, f"{first}\n2\n3\n", "")


@pytest.mark.parametrize(
    "rows",
    [
        ["2024-03-13 23:30:00", "2024-03-14 00:15:30"],
        ["2024-03-13T23:30", "2024-03-14T00:15:30.000"],
        ["13/03/2024 23:30", "14/03/2024 0:15:30"],
        ["3/13/24 11:30 PM", "3/14/24 12:15:30 am"],
        ["13 Mar 2024 23:30", '"March 14, 2024 00:15:30"'],
        ["2024-03-13T23:30:00+01:00", "2024-03-13T23:15:30Z"],
        ["2024-03-13 23:30:00 CET", "2024-03-14 01:15:30 CEST"],
        ["23:30", "0:15:30"],
        ["1710372600", "1710375330"],
        ["1710372600000", "1710375330000"],
    ],
)
def test_timestamps_count_from_the_first_midnight(read, rows):
    assert read("\n".join(["at", *rows]), "", "times", "min") == [1410, 1455.5]


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds(read):
    content = "at\n45352.3333333333\n45353.5\n"
    assert 'unit="day"' in refusal(read, content, "", "times")
    assert read(content, 'unit="day"', "times", "h") == [8, 36]


def test_dates_may_have_a_column_of_their_own(read):
    assert read("Date,at\n990201,8:00:00\n990204,7:00:00\n", 'column="at"', "times", "h") == [8, 79]
    assert read(
        "when,at\n1999-02-01,8:00\n1999-02-02,9:00\n", 'column="at", date="when"', "times", "h"
    ) == [8, 33]


@pytest.mark.parametrize(
    ("origin", "first"), [("first", 0), ("08:00", 30), ("2024-02-29 08:00", 1470)]
)
def test_the_origin_can_be_moved(read, origin, first):
    content = "at\n2024-03-01 08:30\n2024-03-01 08:40\n"
    assert read(content, f'origin="{origin}"', "times", "min") == [first, first + 10]


def test_day_or_month_first_is_never_guessed(read):
    content = "at\n01/02/2024 00:00\n02/02/2024 00:00\n"
    message = refusal(read, content, "", "times")
    assert (
        "line 2" in message
        and "1 February 2024 or 2 January 2024" in message
        and 'dates="dmy"' in message
    )
    assert read(content, 'dates="dmy"', "times", "day") == [0, 1]
    assert read(content, 'dates="mdy"', "times", "day") == [0, 31]


@pytest.mark.parametrize(
    ("content", "unit", "words"),
    [
        ("at\n8:00\n9:00\n8:30\n", "s", "line 4: '8:30' in column 'at' is before the '9:00'"),
        ("at\n8:00\n", None, "time_unit"),
        ("at\n2024-03-01 08:00Z\n2024-03-01 09:00\n", "s", "line 3"),
        ("at\n2024-03-01 08:00\n2024-02-30 09:00\n", "s", "line 3"),
    ],
)
def test_bad_timestamps_are_refused(read, content, unit, words):
    assert words in refusal(read, content, "", "times", unit)


def test_plain_numbers_convert_from_their_unit(read):
    assert read("90\n30\n", 'unit="s"', unit="min") == [1.5, 0.5]


def test_a_workbook_keeps_its_numbers_dates_and_durations(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these calls"])
    sheet = book.create_sheet("Calls")
    for row in (
        ["Calls in March"],
        [],
        ["At", "Service", "Talk", "Gap"],
        [datetime.datetime(2024, 3, 1), 1.234, datetime.time(0, 1, 30), 1],
        [datetime.datetime(2024, 3, 1, 8, 30), 7, datetime.timedelta(hours=25), None],
    ):
        sheet.append(row)
    book.save(tmp_path / "data.csv")
    assert read(None) == [1.234, 7]
    assert read(None, 'column="at"', "times", "h") == [0, 8.5]
    assert read(None, 'column="talk", sheet="calls"') == [90, 90000]
    assert "line 5" in refusal(read, None, 'column="gap"')
    assert "sheet=" in refusal(read, None, "")


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "DATA_LINES", 3)
    assert "limit of 3 lines" in refusal(read, "1\n2\n3\n4\n", "")


def test_a_replay_stays_in_step_and_needs_no_file_once_checked(tmp_path):
    file = tmp_path / "calls.csv"
    file.write_text(
        "Arrival;Talk;Staff\n01.03.2024 08:00;0:05:00;1\n\n01.03.2024 08:02;0:01:00;1\n"
    )
    model = sojourn.Network(
        sojourn.Source(
            "In", times=sojourn.sequence(file=file, column="arrival", dates="dmy"), to="Desk"
        ),
        sojourn.Station(
            "Desk",
            service=sojourn.sequence(file=file, column="talk"),
            servers=sojourn.timetable(file=file, column="staff", every=60),
        ),
        time_unit="min",
    )
    assert sojourn.run(model, replications=1)["Desk.wait"].value == 1.5
    context = validate(model).context
    file.unlink()
    copy = pickle.loads(pickle.dumps(context))
    assert [copy.column(request).tolist() for request in context.columns] == [
        [480, 482],
        [5, 1],
        [1, 1],
    ]
