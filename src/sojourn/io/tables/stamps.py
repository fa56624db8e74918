"""Cuts cells such as "13/03/2024 8:00:05.25 PM" into their parts, many at a time.

A long column has few *shapes*: cells that differ only in their digits. The pattern is matched once
for each shape, and the same bytes are then taken from all its cells.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, Flags

# The year, or the whole date, may come last, as in "Mon Mar 18 09:00:00 PDT 2024".
# Only after a date is 8.30 sure to be a time of day.
STAMP = re.compile(
    r"\[?(?:(?P<date>[\d/.-]+|.*?\d)(?:,? +(?:at +)?|T|(?<=\d{4}):))??"
    r"(?P<clock>-?\d+:\d\d(?::\d\d)?|(?:(?<=[-/.]\d\d )|(?<=[-/.]\d{4} ))\d\d?(?:\.\d\d){1,2})"
    r"(?P<fraction>[.,]\d+)?\s*(?P<rest>[^\d:.,\]].*?)??"
    r"(?: +(?P<year>\d{4}(?:-\d\d-\d\d)?))?\]?",
    re.ASCII,
)
LONGEST = 100  # bytes. A longer cell is no moment
_WITHOUT_DIGITS = bytes.maketrans(b"123456789", b"000000000")

Bytes = NDArray[np.uint8]  # a row for each cell
Places = NDArray[np.intp]


@dataclass
class StampTexts:
    """One part of every cell, with each different text held once. The first is empty."""

    codes: Places
    places: dict[str, int] = field(default_factory=lambda: {"": 0})

    def add(self, rows: Places, cells: Bytes) -> None:
        """Gives these rows their texts."""
        codes, firsts = _distinct(cells)
        texts = (cells[first].tobytes().decode().strip() for first in firsts)
        own = [self.places.setdefault(text, len(self.places)) for text in texts]
        self.codes[rows] = np.array(own)[codes]


@dataclass(frozen=True)
class Stamps:
    """A cell that has no clock time is all date."""

    dates: StampTexts
    rests: StampTexts  # AM or PM, and the zone
    seconds: Floats  # on the clock, and NaN if there is no such time
    has_clock: Flags
    is_short: Flags  # such as 5:30, which is read as hours and minutes


def cut_stamps(column: DataColumn) -> Stamps:
    """The parts of each cell."""
    count = len(column.cells)
    dates, rests = (StampTexts(np.zeros(count, dtype=np.intp)) for _ in range(2))
    found = Stamps(dates, rests, np.full(count, np.nan), *np.zeros((2, count), dtype=bool))
    for rows, cells in _by_shape(column):
        # As Latin-1, each byte is one character, so the match gives places in the bytes.
        text = cells[0].tobytes().decode("latin-1")
        opens = len(text) - len(text.lstrip(" \t\n'"))
        if parts := STAMP.fullmatch(text, opens, len(text.rstrip(" \t\n"))):
            date, year, rest = (
                cells[:, slice(*parts.span(name))] for name in ("date", "year", "rest")
            )
            if date.size or year.size:
                space = np.full((len(rows), 1), ord(" "), np.uint8)
                dates.add(rows, np.hstack([date, space, year]) if year.size else date)
            if rest.size:
                rests.add(rows, rest)
            found.seconds[rows], found.has_clock[rows] = _seconds(cells, parts), True
            found.is_short[rows] = parts["clock"].count(":") == 1 and not parts["fraction"]
        elif text.strip():
            # A stray number might pass for a date.
            dates.add(
                rows, np.full((len(rows), 1), 63, np.uint8) if text.strip().isdigit() else cells
            )
    return found


def _by_shape(column: DataColumn) -> Iterator[tuple[Places, Bytes]]:
    """The rows of each shape, and their cells."""
    texts = np.asarray(column.cells.array)
    rows = np.flatnonzero(texts == texts)  # a blank is NaN
    joined = "\0".join(map(str, texts[rows].tolist()))
    if not joined.isascii():
        joined = unicodedata.normalize("NFKC", joined)  # for the thin space before a PM
    content = np.frombuffer(joined.encode() + b"\0", dtype=np.uint8)
    ends = np.flatnonzero(content == 0)[: len(rows)]
    lengths = np.diff(ends, prepend=-1) - 1
    for length in np.flatnonzero(np.bincount(lengths)[1 : LONGEST + 1]) + 1:
        own = np.flatnonzero(lengths == length)
        cells = sliding_window_view(content, int(length))[ends[own] - length]
        shapes = cells.tobytes().translate(_WITHOUT_DIGITS)
        if shapes == shapes[:length] * len(own):
            yield rows[own], cells
            continue
        codes = _distinct(np.frombuffer(shapes, dtype=np.uint8).reshape(cells.shape))[0]
        order = np.argsort(codes, kind="stable")
        for same in np.split(order, np.cumsum(np.bincount(codes))[:-1]):
            yield rows[own[same]], cells[same]


def _distinct(cells: Bytes) -> tuple[Places, Places]:
    """Each row's code, and a row that has each code. Eight bytes are compared at a time."""
    padded = np.zeros((len(cells), -(-cells.shape[1] // 8) * 8), dtype=np.uint8)
    padded[:, : cells.shape[1]] = cells
    codes = np.zeros(len(cells), dtype=np.intp)
    for place, word in enumerate(padded.view(np.int64).T):
        own, found = pandas.factorize(np.ascontiguousarray(word))
        codes = pandas.factorize(codes * len(found) + own)[0] if place else own
    firsts = np.zeros(codes.max() + 1, dtype=np.intp)
    firsts[codes] = np.arange(len(codes))
    return codes, firsts


def _number(cells: Bytes, first: int, end: int) -> Floats:
    value = np.zeros(len(cells))
    for place in range(first, end):
        value = 10 * value + (cells[:, place] - ord("0"))
    return value


def _seconds(cells: Bytes, parts: re.Match[str]) -> Floats:
    is_negative, (first, end) = parts["clock"].startswith("-"), parts.span("clock")
    colon = first + parts["clock"].replace(".", ":").index(":")
    hours, minutes = (
        _number(cells, first + is_negative, colon),
        _number(cells, colon + 1, colon + 3),
    )
    seconds = _number(cells, colon + 4, end)
    total = np.where(
        (minutes < 60) & (seconds <= 60), 3600 * hours + 60 * minutes + seconds, np.nan
    )
    if parts["fraction"]:
        digits = min(len(parts["fraction"]) - 1, 15)
        total /= 60 if end == colon + 3 else 1  # 5:30.5 can only be minutes and seconds
        total += _number(cells, end + 1, end + 1 + digits) / 10**digits
    return -total if is_negative else total
