"""A shift table as people type or save it means what a clean one does, or says what is wrong."""

import datetime
import io

import openpyxl
import pandas
import pytest

import sojourn
from sojourn.io.tables.options import Reading
from sojourn.studies.staff.shifts.table import ShiftTable, open_table
from sojourn.studies.staff.shifts.written import WrittenShift
from support import model

MODEL = """
time_unit: min
sources: {Door: {times: [5], to: Desk}}
stations: {Desk: {service: 10}}
run: {clock: "08:00"}
"""
CLEAN = """\
name,start,end,breaks,days,cost per hour,most
Day,09:00,17:30,30min at 12:00,Mon-Fri,18.5,4
Night,22:00,06:00,,"Fri, Sat",1021.25,
"""
MEANT = [
    "510min at 09:00; break 30min at 12:00; days Mon, Tue, Wed, Thu, Fri; cost 18.5/h; most 4; "
    "name Day",
    "8h at 22:00; days Fri, Sat; cost 1021.25/h; name Night",
]


@pytest.fixture
def read(tmp_path):
    def texts(given, text=MODEL):
        if isinstance(given, str):
            (tmp_path / "shifts.csv").write_text(given, encoding="utf-8")
            given = tmp_path / "shifts.csv"
        found = [own.text for own in ShiftTable(open_table(given, Reading()), model(text)).shifts()]
        # What a table gives can be typed as an option, and then means the same.
        typed = (vars(WrittenShift.read(own)) | {"typed": None} for own in found)
        assert [WrittenShift(**own).text for own in typed] == found
        return found

    return texts


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        """\
Shifts for March;;;;;;

Shift Name;Start Time;End Time;Lunch;Working days;Hourly rate (€);Max staff
Day;9.00;17.30;12:00 – 12:30;weekdays;18,50 €;4
;;;;;;
Night;22.00;6.00;none;Fr/Sa;1.021,25 €;
""",
        """\
SHIFT\tFrom\tTo\tBreak (min)\tBreak start\tDay(s)\t£/h\tAvailable\tNotes
Day\t9am\t5:30 PM\t30\tnoon\tMonday to Friday\t£18.50\t4.0\tpopular
Night\t10 p.m.\t6a\t0\t\tFri & Sat\t£1,021.25\tany\t
""",
        """\
name,start,Hours,lunch_start,lunch_end,Mon,Tue,Wed,Thu,Fri,Sat,Sun,pay,most,#who
Day,0900,8.5,1200,1230,x,x,x,x,x,,,$18.50/hr,4,Ann
Night,2200,8,,,,,,,Y,Y,N,$ 1021.25 per hour,,Bob
""",
        """\
name,times,paid break,days,wage,limit
Day,09:00-17:30,30 mins @ 12:00,M-F,18.5,4
Night,10pm to 6am,n/a,Fridays and Saturdays,1021.25,
""",
    ],
    ids=["clean", "continental", "tabs", "ticks", "spans"],
)
def test_other_spellings_mean_the_same(read, text):
    assert read(text) == MEANT


def test_a_workbook_and_a_frame_mean_the_same(read, tmp_path):
    book, time = openpyxl.Workbook(), datetime.time
    book.active.append(["Nothing to see"])
    sheet = book.create_sheet("Rota")
    half_hour = datetime.timedelta(minutes=30)
    sheet.append(["Name", "Start", "End", "Break", "Break start", "Days", "Rate", "Most"])
    sheet.append(["Day", time(9), time(17, 30), half_hour, time(12), "Mon-Fri", 18.5, 4])
    sheet.append(["Night", time(22), datetime.timedelta(hours=30), None, None, "Fri-Sat", 1021.25])
    book.save(tmp_path / "shifts.xlsx")
    assert read(tmp_path / "shifts.xlsx") == MEANT
    assert read(pandas.read_csv(io.StringIO(CLEAN))) == MEANT


def test_a_workbooks_error_is_not_taken_for_no_limit(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Start", "End", "Most"])
    book.active.append(["09:00", "17:00", "#N/A"])
    book.save(tmp_path / "shifts.xlsx")
    with pytest.raises(sojourn.InputError, match=r"line 2.*#N/A"):
        read(tmp_path / "shifts.xlsx")
    book.active["C2"] = 4
    book.create_sheet("Workings").append(["#DIV/0!"])
    book.save(tmp_path / "shifts.xlsx")
    assert read(tmp_path / "shifts.xlsx")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("length\n8h", "8h"),
        ("start,length (min)\nany,450", "450min"),
        ('start,duration\n"08:00, 9am..11am",7:30', "450min at 08:00, 09:00..11:00"),
        ("earliest start,latest start,hours\n8,10,4", "4h at 08:00..10:00"),
        ("start,end\n16:00,24:00", "8h at 16:00"),
        ("start,end,length\n07:00,07:00,24h", "24h at 07:00"),
        ("shift\n9:00-17:00", "8h at 09:00; name 9:00-17:00"),
        ("start,end,hours,unpaid break\n9,17,7.5,30", "8h at 09:00; break 30min unpaid"),
        ("hours,break 1,lunch\n8,15,1h after 4h", "8h; break 15min, 1h after 4h"),
        ("hours,breaks\n8,2x15min + 30min (unpaid)", "8h; break 15min, 15min, 30min unpaid"),
        ("hours,shift cost,skill\n8,150,Desk", "8h; team Desk; cost 150/shift"),
        ("hours,Cost (GBP/h),Max per day\n8,15,3", "8h; cost 15/h; most 3"),
        ("Start (hh:mm),Hours,Break (unpaid)\n9:00,8,30", "8h at 09:00; break 30min unpaid"),
        ("Hour(s),Break(s)\n8,30", "8h; break 30min"),
        ("hours,days\n8,Fri-Mon", "8h; days Mon, Fri, Sat, Sun"),
    ],
)
def test_each_way_to_give_a_shift(read, text, meant):
    assert read(text) == [meant]


def test_without_a_clock_numbers_are_the_models_own(read):
    bare = MODEL.replace('run: {clock: "08:00"}', "").replace("time_unit: min", "")
    assert read("start,length,break\n0..60,240,30", bare) == ["240 at 0..60; break 30"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("start,end,overtime\n9,17,1", "line 1: the column 'overtime' is not understood"),
        ("strat,length\n9,8", "Did you mean 'start'?"),
        ("hours,cost (per week)\n8,900", "'cost (per week)' is not understood"),
        ("hours,length\n8,8", "says the same as 'hours'"),
        ("hours,,most\n8,x,3", "line 2: 'x' is in column 2, which has no header"),
        ("09:00,17:00\n10:00,18:00", "has no header row"),
        ("hours,cost\n8,150", "line 2: '150' in column 'cost' may be for an hour or for the shift"),
        ("hours,rate\n8,£10\n4,€10", "line 3: '€10' in column 'rate' is not in £"),
        ("hours,rate\n8,free", "is not a cost"),
        ("hours,rate\n8,-5", "is not a cost"),
        ("start,end\n9,17\n\n9:00,5:00", "line 4: from 09:00 to 05:00 is 20h"),
        ("start,end\n9,17\n,18", "line 3: the cell in column 'start' is blank"),
        ("start,end\n9,", "neither an end nor a length"),
        ("start,end\n9.5,17", "in column 'start', '9.5' is not a time of day"),
        ("start,end\n0.375,0.75", "'0.375' is not a time of day"),
        ("start,end\n9:75,17", "not a time of day"),
        ("start,end,hours\n9,17,6", "are 8h apart, but its length is 6h"),
        ("start,hours\n08:00-10:00,8", "write it as 08:00..10:00"),
        ("length\n480", "'480' needs a unit"),
        ("hours,breaks\n8,2", "in column 'breaks', '2' needs a unit"),
        ("hours,lunch\n8,12:00", "a length or a time of day"),
        ("hours,lunch\n8,yes", "can't be read"),
        ("hours,break start\n8,12:00", "doesn't make one break"),
        ("hours,days\n8,T", "in column 'days', 'T' can't be read"),
        ("hours,days\n8,5", "can't be read as days"),
        ("hours,days\n8,Mon\n4,", "line 3: the cell in column 'days' is blank"),
        ("hours,team\n8,Desk\n4,", "write 'all'"),
        ("hours,Mon,Tue\n8,3,4", "'3' is not a tick"),
        ("hours,most\n8,2.5", "not a number of people"),
        ("name,hours\nA,8\nB,4\nTotal,12", "line 4: it is a total"),
        ("hours,most\n8,-", "'-' is not a number of people"),
        ("hours,most\n8,#N/A", "'#N/A' is not a number of people"),
        ("hours,break\n8,?", "can't be read"),
        *(
            (f"start,end,{header}\n9,17,8", f"'{header}' is not understood")
            for header in ("Max hours", "Wage (week)", "Rate (day)", "Hours (paid)", "Max per hour")
        ),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(read, text, words):
    with pytest.raises(sojourn.InputError) as refusal:
        read(text)
    assert words in str(refusal.value)


def test_a_column_of_notes_is_not_passed_over_in_silence():
    table = pandas.DataFrame({"hours": [1], "Comments": ["new"], "# Site": ["Leeds"]})
    staffing = sojourn.staff(model(MODEL), every=60, require="wait<=1", shift_table=table, jobs=1)
    assert "The shift table's 'Comments' and '# Site' played no part." in staffing.notes
