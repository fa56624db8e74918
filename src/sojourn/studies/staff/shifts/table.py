"""The shifts of a table, which has a row for each."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import pandas

from sojourn.errors import InputError, listing, plain, shorten
from sojourn.io.tables.numbers import read_numbers
from sojourn.io.tables.options import SECONDS_IN, Reading
from sojourn.io.tables.table import DataColumn, DataTable, frame_as_table, read_table
from sojourn.io.units import SECONDS
from sojourn.model.clock import WEEKDAYS, clock_text, read_weekdays
from sojourn.model.network import Network
from sojourn.notes import Note
from sojourn.studies.staff.shifts.breaks import WrittenBreak, read_breaks
from sojourn.studies.staff.shifts.headers import EXPECTED, ShiftHeader, headers_of
from sojourn.studies.staff.shifts.spellings import (
    Per,
    Price,
    clock_seconds,
    clock_span,
    length_seconds,
    length_text,
    seconds_between,
)
from sojourn.studies.staff.shifts.written import WrittenShift, read_people

T = TypeVar("T")

MOST_ROWS = 2000
_ANY = re.compile(r"(?i)\*|(all|any|each|both)( ?(teams?|times?))?|flexible|unlimited|no limit")
_BLANK = re.compile(r"(?i)[-–—]+|n/?a")
_TOTAL = re.compile(r"(?i)((grand|sub) ?)?(totals?|sum|average):?")
_NUMBER = re.compile(r"\d*[.,]?\d+")
_TICKS = dict.fromkeys(("x", "y", "yes", "1", "true", "✓", "✔"), True)
_TICKS |= dict.fromkeys(("", "n", "no", "0", "false", "off"), False)


def open_table(given: Any, reading: Reading) -> DataTable:
    """From a path or a pandas frame."""
    if isinstance(given, DataTable):
        return given
    if isinstance(given, pandas.DataFrame):
        return frame_as_table(given, reading, EXPECTED, "the shift table")
    if not isinstance(given, str | os.PathLike):
        raise InputError("give the path of a CSV or Excel file, or a DataFrame.", ("shift_table",))
    return read_table(Path(given), reading, EXPECTED)


class ShiftTable:
    """A table's cells, and the model whose clock and unit say what a plain number means."""

    def __init__(self, table: DataTable, network: Network) -> None:
        if len(table) > MOST_ROWS:
            raise InputError(
                f"'{table.text.name}' has more than the limit of {MOST_ROWS:,} shifts."
            )
        self.table, self.headers = table, headers_of(table)
        self.has_clock = network.run.clock is not None
        self.has_hours = network.time_unit in SECONDS_IN
        self.by_role = {header.role: header for header in self.headers}
        self.cells = {own.column.place: _texts(own) for own in self.headers}
        self.costs = self._costs()

    def notes(self) -> Iterator[Note]:
        """Which columns played no part."""
        if idle := [f"'{own.column.name}'" for own in self.headers if own.role == "notes"]:
            yield Note(f"The shift table's {listing(idle)} played no part.", "method")

    def shifts(self) -> Iterator[WrittenShift]:
        """One for each row."""
        for row, record in enumerate(self.table.frame.index):
            text = self.table.text
            shift = WrittenShift(f"{text.name}, line {text.line_of(record)}")
            with shift.blamed():
                yield _Row(self, row).shift(shift)

    def _costs(self) -> list[tuple[float, Per] | None]:
        """They are read together, since one cell may show the decimal mark of all."""
        if (header := self.by_role.get("cost")) is None:
            return [None] * len(self.table)
        column, frame = header.column, self.table.frame.copy()
        prices = list(map(Price.read, self.cells[column.place]))
        frame[column.place] = pandas.Series([own.digits for own in prices], frame.index, object)
        amounts = read_numbers(DataColumn(replace(self.table, frame=frame), column.place))
        currency = next((own.currency for own in prices if own.currency), "")
        costs: list[tuple[float, Per] | None] = []
        for row, (price, amount) in enumerate(zip(prices, amounts.tolist(), strict=True)):
            per = price.per or header.per
            if not self.cells[column.place][row]:
                costs.append(None)
            elif not 0 < amount < 1e12:
                raise column.refusal(row, "is not a cost. Write a number above 0, such as 18.50.")
            elif price.currency not in ("", currency):
                raise column.refusal(row, f"is not in {currency}. Give all in one currency.")
            elif per is None:
                raise column.refusal(
                    row,
                    "may be for an hour or for the shift. Call the column 'cost per hour' or "
                    "'cost per shift'.",
                )
            else:
                costs.append((amount, per))
        return costs


def _texts(header: ShiftHeader) -> list[str]:
    """A dash is a blank, except as a limit, where it may be how a spreadsheet shows 0."""
    codes, texts = header.column.as_written().distinct()
    is_limit = header.role == "most"
    texts = ["" if _BLANK.fullmatch(own) and not is_limit else own for own in texts]
    return [" ".join(texts[code].split()) for code in codes]


class _Row:
    """One row, read cell by cell."""

    def __init__(self, table: ShiftTable, row: int) -> None:
        self.table, self.row = table, row

    def text(self, header: ShiftHeader | None) -> str:
        return self.table.cells[header.column.place][self.row] if header else ""

    def read(self, header: ShiftHeader | None, read: Callable[[str], T]) -> T | None:
        """None for a blank. An error names the column."""
        if header is None or not (text := self.text(header)):
            return None
        try:
            return read(text)
        except InputError as error:
            raise InputError(f"in column '{shorten(header.column.name)}', {error.cause}") from None

    def filled(self, role: str, instead: str) -> str:
        """A blank among filled cells may be a merged cell, so it never stands for "any"."""
        header = self.table.by_role.get(role)
        if header and not self.text(header) and any(self.table.cells[header.column.place]):
            raise InputError(
                f"the cell in column '{shorten(header.column.name)}' is blank. Fill it in, write "
                f"'{instead}', or remove the row."
            )
        return self.text(header)

    def shift(self, shift: WrittenShift) -> WrittenShift:
        column = self.table.by_role.get
        if any(_TOTAL.fullmatch(self.text(column(role))) for role in ("name", "team", "start")):
            raise InputError("it is a total, and no shift. Remove the row.")
        shift = self.timed(replace(shift, breaks=tuple(self.breaks())))
        team = self.filled("team", "all")
        return replace(
            shift,
            days=self.days(shift),
            team=None if not team or _ANY.fullmatch(team) else team,
            cost=self.table.costs[self.row],
            most=self.read(
                column("most"), lambda text: None if _ANY.fullmatch(text) else read_people(text)
            ),
            name=self.text(column("name")),
        )

    def timed(self, shift: WrittenShift) -> WrittenShift:
        """With its length and its starts."""
        column = self.table.by_role.get
        start, end, latest = column("start"), column("end"), column("latest start")
        whole = self.whole_span(start or column("length")) or (
            None if start else self.whole_span(column("name"))
        )
        length = None
        if not (whole and clock_span(self.text(column("length"))) == whole):
            length = self.read(header := column("length"), lambda text: self.length(text, header))
        if whole and self.text(end):
            raise InputError("it has two ends. Give only the start in one cell.")
        if not whole:
            self.filled("start", "any")
        if whole or (self.text(end) and self.table.has_clock):
            if self.text(latest):
                raise InputError("a shift whose start may vary needs a length in place of an end.")
            first, last = whole or (self.read(own, clock_seconds) for own in (start, end))
            if first is None or last is None:
                raise InputError("it has an end but no start. Add a column 'start'.")
            if length and (first + length_seconds(length) - last) % SECONDS["day"] == 0:
                return replace(shift, length=length, starts=(clock_text(first),))
            return _agreeing(shift.between(first, last), length)
        starts = self.read(start, lambda text: self.starts(text, start)) or ()
        if last_start := self.read(latest, lambda text: self.moment(text, latest)):
            if len(starts) != 1 or ".." in starts[0]:
                raise InputError("a latest start goes with one earliest start. Give just one.")
            starts = (f"{starts[0]}..{last_start}",)
        if self.text(end):
            raise InputError(
                'an end needs the model to have a clock, such as run: {clock: "08:00"}. Add one, '
                "or give a length in its place."
            )
        if length is None:
            raise InputError("it has neither an end nor a length. Give one, or remove the row.")
        return replace(shift, length=length, starts=starts)

    def whole_span(self, header: ShiftHeader | None) -> tuple[int, int] | None:
        """One cell may hold both ends. In a name, 1-2 is more likely a label than a time."""
        text = self.text(header)
        is_label = header and header.role == "name" and not re.search(r"(?i):|[ap]m|\d{4}", text)
        return None if is_label else clock_span(text)

    def starts(self, text: str, header: ShiftHeader | None) -> tuple[str, ...]:
        if _ANY.fullmatch(text):
            return ()
        windows = re.split(r"(?<!\d),|,(?!\d\d?$)|[;/]| or ", text)
        ends = (window.split("..", 1) for window in windows)
        return tuple("..".join(self.moment(end.strip(), header) for end in own) for own in ends)

    def moment(self, text: str, header: ShiftHeader | None) -> str:
        unit = header and header.unit
        if _NUMBER.fullmatch(text) and not (self.table.has_clock and unit in (None, "h")):
            return text.replace(",", ".") + (unit or "")
        if re.fullmatch(r"(?i)day \d+ [\d:]+", text):
            return text
        return clock_text(clock_seconds(text))

    def length(self, text: str, header: ShiftHeader | None) -> str:
        if _NUMBER.fullmatch(text):
            return self.with_unit(text, header, "h")
        if math.isnan(seconds := length_seconds(text)):
            raise InputError(f"'{shorten(text)}' is not a length. Write one as 8h or 7h 30min.")
        return length_text(seconds)

    def with_unit(self, text: str, header: ShiftHeader | None, usual: str) -> str:
        """With no unit in its header, a number is taken only if it can mean just one thing."""
        number, unit = float(text.replace(",", ".")), header and header.unit
        if unit is None and not self.table.has_hours:
            return plain(number, 12)
        if unit is None and not (1 <= number <= 24 if usual == "h" else 5 <= number <= 240):
            raise InputError(f"'{text}' needs a unit. Write it as {text}h or {text}min.")
        return length_text(number * SECONDS[unit or usual])

    def breaks(self) -> Iterator[WrittenBreak]:
        groups: dict[str, dict[str, ShiftHeader]] = {}
        for header in self.table.headers:
            if header.role.startswith("break"):
                groups.setdefault(header.which, {})[header.role] = header
        for group in groups.values():
            is_unpaid = any("unpaid" in own.column.name.casefold() for own in group.values())
            for own in self.breaks_in(group):
                yield own._replace(is_unpaid=own.is_unpaid or is_unpaid)

    def breaks_in(self, group: dict[str, ShiftHeader]) -> list[WrittenBreak]:
        """One cell may say it all, or other columns may say when a break starts and ends."""
        main, later = group.get("break"), group.get("break after")
        found = self.read(
            main, lambda text: [*read_breaks(text, lambda own: self.with_unit(own, main, "min"))]
        )
        start, end = (
            self.read(group.get(f"break {own}"), clock_seconds) for own in ("start", "end")
        )
        after = self.read(later, lambda text: self.length(text, later))
        if start is None and end is None and after is None:
            return found or []
        lengths = {own.text.removesuffix(" unpaid") for own in found or ()}
        if start is not None and end is not None:
            lengths.add(length_text(seconds_between(start, end)))
        is_one = len(lengths) == 1 and len(found or ()) < 2 and " " not in min(lengths)
        if not is_one or (start is None) == (after is None):
            names = listing(f"'{own.column.name}'" for own in group.values())
            raise InputError(
                f"what is in {names} doesn't make one break. Give its start, and its end or length."
            )
        is_unpaid = any(own.is_unpaid for own in found or ())
        at = () if start is None else (start,)
        return [WrittenBreak(min(lengths), (after,) if after else (), at, is_unpaid)]

    def days(self, shift: WrittenShift) -> frozenset[int]:
        column = self.table.by_role.get
        if not any(map(column, WEEKDAYS)):
            self.filled("days", "daily")
            return self.read(column("days"), read_weekdays) or shift.days
        if column("days"):
            raise InputError("its days are both listed and ticked. Remove one of the two.")
        days = frozenset(day for day, name in enumerate(WEEKDAYS) if self.read(column(name), _tick))
        if not days:
            raise InputError("none of its days is ticked. Put an x under one, or remove the row.")
        return days


def _tick(text: str) -> bool:
    if text.casefold() not in _TICKS:
        raise InputError(f"'{shorten(text)}' is not a tick. Write x, or leave the cell blank.")
    return _TICKS[text.casefold()]


def _agreeing(shift: WrittenShift, length: str | None) -> WrittenShift:
    """Beside a start and an end, a length may leave out the breaks, or only the unpaid ones."""
    whole = length_seconds(shift.length)
    breaks = [(length_seconds(own.length), own.is_unpaid) for own in shift.breaks]
    worked = whole - sum(own for own, _ in breaks)
    paid = whole - sum(own for own, is_unpaid in breaks if is_unpaid)
    if length is not None and length_seconds(length) not in (worked, paid):
        raise InputError(
            f"its start and end are {shift.length} apart, but its length is {length}. Correct one "
            "of them. For a start that may vary, write it as 08:00..10:00 and give no end."
        )
    return shift
