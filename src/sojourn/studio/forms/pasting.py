"""Cells that were copied from a spreadsheet, as a timetable's rows. What is unclear is asked."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from sojourn.errors import InputError, plain
from sojourn.formats.interval_reports import cells, grids
from sojourn.formats.interval_reports.stamps import has_clock, read_stamps
from sojourn.io.tables.dialect import is_value
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import Reading
from sojourn.io.tables.questions import AmbiguityError
from sojourn.io.tables.table import DataColumn, DataTable, parse_table
from sojourn.io.tables.times import is_blank, read_dates
from sojourn.io.units import period_in_header
from sojourn.model.clock import DAY, clock_text, is_time_of_day, seconds_of
from sojourn.studio.forms.terms import PERIODS, length_text, period_text
from sojourn.studio.forms.timetables import CYCLES, MOST_ROWS, TimetableRows

MOST_CHARACTERS = 200_000
_STEPS = 900, 1800, 3600, 7200, 14400, DAY
_TIME_HEADER = re.compile(r"(?i)\W*(time|hour|from|start|interval|period|slot|uhrzeit|zeit|heure)")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}")


class Paste(BaseModel):
    """The copied text, and the timetable that it goes into."""

    text: str
    table: TimetableRows
    place: int = Field(0, ge=0)  # the row that it was pasted at
    measure: str | None = None
    first_day: int | None = Field(None, ge=0, le=6)  # the model's, where Monday is 0
    answers: dict[str, str] = {}


class _UnansweredError(Exception):
    pass


@dataclass
class _Steps:
    starts: Floats  # seconds from the first day's midnight
    lengths: Floats  # NaN where a row doesn't say
    values: Floats


def pasted(paste: Paste) -> dict[str, Any]:
    """The questions so far and, once they are all answered, the new table."""
    if len(paste.text) > MOST_CHARACTERS:
        raise InputError(f"a timetable here has at most {MOST_ROWS:,} rows. Paste fewer cells.")
    reading = _PasteReader(paste)
    try:
        table = reading.table().model_dump()
    except _UnansweredError:
        table = None
    return {"questions": reading.questions, "table": table, "notes": reading.notes}


class _PasteReader:
    def __init__(self, paste: Paste) -> None:
        self.paste, self.old = paste, paste.table
        self.questions: list[dict[str, Any]] = []
        self.notes: list[str] = []

    def ask(self, name: str, text: str, options: dict[str, str]) -> str:
        if len(options) == 1:
            return next(iter(options))
        self.questions.append({"name": name, "text": text, "options": list(options.items())})
        if self.paste.answers.get(name) not in options:
            raise _UnansweredError
        return self.paste.answers[name]

    def table(self) -> TimetableRows:
        reading = Reading()
        while True:
            asked = len(self.questions)
            try:
                return self._read(parse_table(_upright(self.paste.text), "the paste", reading, ()))
            except AmbiguityError as error:
                del self.questions[asked:]
                reading = self._settled(reading, error)

    def _settled(self, reading: Reading, error: AmbiguityError) -> Reading:
        name = next(iter(error.question.answers[0]))
        words = {".": "A point, as in 1.5", ",": "A comma, as in 1,5"}
        words |= {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}
        if name not in ("decimal", "dates") or getattr(reading, name):
            raise error
        options = {own[name]: words.get(own[name], own[name]) for own in error.question.answers}
        text = "What marks decimals here?" if name == "decimal" else "How are the dates written?"
        answer: dict[str, Any] = {name: self.ask(name, text, options)}
        return replace(reading, **answer)

    def _read(self, table: DataTable) -> TimetableRows:
        if grids.is_grid(table):
            table = grids.as_rows(table)
        columns = [DataColumn(table, place) for place in range(len(table.headers))]
        is_total = np.any([list(map(cells.says_total, cells.texts_of(own))) for own in columns], 0)
        texts = zip(*map(cells.texts_of, columns), strict=True)
        # Beside others, a row with no digit is a note or more of the header. Alone, it is a value.
        is_note = [len(row) > 1 and not re.search(r"\d", "".join(row)) for row in texts]
        table = table.where(~is_total & ~np.array(is_note, dtype=bool))
        columns = [DataColumn(table, own.place) for own in columns]
        columns = [own for own in columns if not is_blank(own).all()]
        days = [own for own in columns if cells.holds(own, _is_day)]
        times = [own for own in columns if cells.holds(own, _is_time) and own not in days]
        numbers = [own for own in columns if cells.holds(own, _is_number)]
        numbers = [own for own in numbers if own not in days and own not in times]
        if not times and numbers[1:] and self._counts_hours(numbers[0]):
            times = [numbers.pop(0)]
        if not numbers:
            raise InputError("there are no numbers in it. Copy a column of them, with its times.")
        names = {str(own.place): own.name or f"Column {own.place + 1}" for own in numbers}
        column = DataColumn(table, int(self.ask("column", "Which column has the values?", names)))
        if times or days:
            return self._rows(self._timed(column, times, days), column.name)
        return self._untimed(column)

    def _counts_hours(self, column: DataColumn) -> bool:
        if column.name:
            return bool(_TIME_HEADER.match(column.name))
        options = {"yes": "Yes, it has the times", "no": "No, it has values"}
        return self.ask("hours", "Is the first column the time of day?", options) == "yes"

    def _values(self, column: DataColumn) -> Floats:
        shares = self.paste.measure is None and cells.holds(column, lambda text: "%" in text)
        values = cells.read_shares(column) if shares else cells.counts_in(column)
        cells.require_read(column, values, "a number from 0 up")
        if np.isnan(values).any():
            options = {"0": "Zero", "same": "The same as the row above"}
            if self.ask("blank", "What does an empty cell mean?", options) == "same":
                filled = np.where(np.isnan(values), 0, np.arange(len(values)))
                values = values[np.maximum.accumulate(filled)]
        return np.nan_to_num(values)

    def _untimed(self, column: DataColumn) -> TimetableRows:
        values, lines = self._values(column), column.table.frame.index.to_numpy()
        if len(values) > 3 and values[-1] and np.isclose(values[-1], values[:-1].sum()):
            options = {"skip": "A total, to leave out", "keep": "A value"}
            if self.ask("total", "What is the last number?", options) == "skip":
                values, lines = values[:-1], lines[:-1]
        if len(set(np.diff(lines))) > 1:
            options = {"skip": "Nothing: skip it", "0": "Zero"}
            if self.ask("gap", "What does an empty line mean?", options) == "0":
                spread = np.zeros(lines[-1] - lines[0] + 1)
                spread[lines - lines[0]] = values
                values = spread
        rows, place = [row.model_copy() for row in self.old.rows], self.paste.place
        place = min(place, len(rows) - 1)
        options = {"rows": "The rows that are there"} if len(values) <= len(rows) - place else {}
        is_timed = is_time_of_day(rows[place].start)
        if is_timed and len(values) != len(rows) - place:
            options |= {str(size): f"{length_text(size)} each" for size in _STEPS}
        if not options:
            raise InputError(f"there are {len(values)} values for {len(rows) - place} rows.")
        step = self.ask("step", f"From {rows[place].start}, what do the values cover?", options)
        times = [
            DAY * (r.day - 1) + seconds_of(r.start)[0] for r in rows if is_time_of_day(r.start)
        ]
        if step == "rows":
            for row, value in zip(rows[place:], values, strict=False):
                row.value = plain(value, 12)
            per = self.old.per
            if len(times) == len(rows) and len(gaps := set(np.diff(times))) == 1 and not place:
                per = self._per(column.name, gaps.pop())
            return self.old.model_copy(update={"rows": rows, "per": per})
        starts = times[place] + float(step) * np.arange(len(values))
        table = self._rows(_Steps(starts, np.full(len(starts), np.nan), values), column.name)
        return table.model_copy(update={"rows": rows[:place] + table.rows})

    def _timed(self, column: DataColumn, times: list[DataColumn], days: list[DataColumn]) -> _Steps:
        values = self._values(column)
        seconds, lengths, dates = np.zeros(len(values)), np.full(len(values), float(DAY)), None
        if times:
            stamps = read_stamps(times[0], times[1] if times[1:] else None)
            seconds, lengths, dates = stamps.seconds, stamps.lengths, stamps.days
            for row in np.flatnonzero(np.isnan(seconds))[:1]:
                raise times[0].refusal(row, "is not a time of day. Write one as 09:30.")
        if days and cells.holds(days[0], _is_weekday):
            day = cells.by_cell(days[0], cells.weekday_in)
        elif days or dates is not None:
            day = (read_dates(days[0]) if dates is None else dates) + 3  # 1970 began on a Thursday
            if np.nanmax(day) - np.nanmin(day) >= 7:
                raise InputError("it covers more than a week. To average weeks, start from data.")
            day = day % 7
        else:  # the clock going back begins another day
            day = np.cumsum(np.diff(seconds, prepend=0) < 0).astype(float)
            if seconds[2:].size and (np.diff(seconds) < 0).all():
                day[:] = 0
            if day.max() > 1 and len(set(seconds)) == len(seconds):
                day[:] = 0  # the rows of one day, out of order
        # A day is often named only on its first row.
        day = day[np.maximum.accumulate(np.where(np.isnan(day), 0, np.arange(len(day))))]
        if np.isnan(day).any():
            raise days[0].refusal(0, "is not a day.")
        if len(set(day)) == 1:
            day[:] = 0
        elif days or dates is not None:
            day, is_free = (day - (self.paste.first_day or 0)) % 7, self.paste.first_day is None
            self.notes += ["The run will start on a Monday."] * is_free
            self.old = self.old.model_copy(update={"repeat": "week", "is_from_monday": is_free})
        starts = DAY * day + seconds
        order = np.argsort(starts, kind="stable")
        for row in order[1:][np.diff(starts[order]) == 0][:1]:
            raise (times or days)[0].refusal(row, "comes twice. Copy one row for each time.")
        return _Steps(starts[order], lengths[order], values[order])

    def _per(self, header: str, step: float | None) -> str:
        """Calls beside half-hours may be for each half-hour, or be rates for an hour."""
        if self.paste.measure != "rate":
            return self.old.per
        if seconds := period_in_header(header):
            return period_text(seconds)
        periods = [*([period_text(step)] if step else []), "hour", *filter(None, [self.old.per])]
        options = {own: f"Arrivals per {own}" for own in periods}
        options |= {} if step else {"row": "Arrivals in each row's time"}
        return self.ask("per", "What are the numbers?", options)

    def _rows(self, steps: _Steps, header: str) -> TimetableRows:
        starts, values, repeat = steps.starts, steps.values, self.old.repeat
        gaps = np.diff(starts)
        within = set(gaps[np.diff(starts // DAY) == 0]) or set(gaps)
        step = within.pop() if len(within) == 1 and len(gaps) > 1 else None
        if repeat == "day" and starts[-1] - starts[0] >= DAY:
            repeat = "week" if starts[-1] - starts[0] < CYCLES["week"] else ""
        elif repeat != "day" and (repeat != "week" or starts[-1] < DAY):
            repeat = "day" if repeat == "week" else ""
        # Even steps are intervals, so each ends. But staff stay on for whoever is still waiting.
        lengths, measure = steps.lengths.copy(), self.paste.measure
        if step and (measure == "rate" or (measure == "count" and (repeat or starts[-1] > DAY))):
            lengths[np.isnan(lengths)] = step
        known = set(np.where(np.isnan(lengths), step or np.nan, lengths).tolist())
        per = self._per(header, known.pop() if len(known) == 1 and step else step)
        if per == "row":
            spans = np.where(np.isnan(lengths), np.append(gaps, np.nan), lengths)
            if np.isnan(spans[-1]) and values[-1]:
                raise InputError("the last row has no end. Add a row with its time, and 0.")
            values, per = np.nan_to_num(values * PERIODS["hour"] / spans), "hour"
        cycle = CYCLES.get(repeat, np.inf)
        found = dict(zip(starts.tolist(), values.tolist(), strict=True))
        ends, following = starts + lengths, np.append(starts[1:], starts[0] + cycle)
        if closed := ends[(ends < following) & (values > 0)].tolist() * (measure != "length"):
            found |= dict.fromkeys(closed, 0.0)
            self.notes.append(f"A row of 0 closes it at {clock_text(closed[-1])}.")
        if len(found) > MOST_ROWS:
            raise InputError(f"a timetable here has at most {MOST_ROWS:,} rows. Paste fewer cells.")
        rows = [
            {"day": int(time // DAY) + 1, "start": clock_text(time), "value": plain(value, 12)}
            for time, value in sorted((time % cycle, value) for time, value in found.items())
        ]
        changes = {"rows": rows, "repeat": repeat, "per": per}
        return TimetableRows.model_validate(self.old.model_dump() | changes)


def _upright(text: str) -> bytes:
    """Cells that run across the sheet are turned to run down it."""
    rows = [line.split("\t") for line in text.splitlines() if line.strip()]
    is_across = rows and len(rows) <= 2 and len(rows[0]) > 2 and sum(map(is_value, rows[-1])) > 2
    # Times beside a number are one row of a table, such as 09:00, 17:00 and 2.
    is_one_row = is_across and any(map(has_clock, rows[-1])) and any(map(_is_number, rows[-1]))
    if is_across and not is_one_row and len(set(map(len, rows))) == 1:
        text = "\n".join("\t".join(row) for row in zip(*rows, strict=True))
    elif "\t" not in text and rows:
        # Typed by hand, a time and its value have only spaces between them.
        text = re.sub(
            r"(?im)^( *\d\d?:\d\d(?: *[-–] *\d\d?:\d\d)?(?: ?[ap]m)?) +(?=\d)", "\\1\t", text
        )
        # A lone column's commas are in its numbers.
        if all(re.fullmatch(r" *[\d.]+(,\d+)* *", row[0]) for row in rows):
            text = "Value\n" + text.strip()
    return text.encode(errors="replace")


def _is_weekday(text: str) -> bool:
    return cells.weekday_in(text) >= 0


def _is_day(text: str) -> bool:
    return _is_weekday(text) or bool(_DATE.fullmatch(text))


def _is_time(text: str) -> bool:
    return has_clock(text) or bool(re.fullmatch(r"(?i)\d{1,4} ?[-–] ?\d{1,4}( ?[ap]m)?", text))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[\d.,\s'’]*\d[.,]?([eE][-+]?\d+)? ?%?", text))
