"""Finds from a table's first rows its delimiter, its header and its decimal mark."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

from sojourn.io.tables.durations import has_units

Rows = list[list[str]]

# A comma comes last, because files with any of the others may hold decimal commas.
DELIMITERS = "\t;|,"
ONE_COLUMN = "\x1f"
MISSING_WORDS = frozenset(
    {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "--", "–", "—", "?", "\\n"}
)

_NUMBER_WITH_COMMA = re.compile(r"\s*[-+]?[\d. ]*\d(,\d+)*(\.\d+)?\s*")
_VALUE = re.compile(r"[-+−]?[.,]?\d[\d\s.,:/+\-TZeE]*([AaPp][Mm])?")
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN_WITH = {
    ".": re.compile(r"[-+]?((\d*|\d{1,3}([, ]\d{3})+)\.\d+([eE][-+]?\d+)?|\d{1,3}(,\d{3}){2,})"),
    ",": re.compile(r"[-+]?(\d*|\d{1,3}([. ]\d{3})+),\d+([eE][-+]?\d+)?"),
}


def folded(name: str) -> str:
    """A name without what people don't count: letter case, spaces, underscores and hyphens."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def filled(row: list[str]) -> int:
    """How many of its cells are not blank."""
    return sum(bool(cell.strip()) for cell in row)


def split(lines: Iterable[str], delimiter: str) -> Rows:
    """The cells of each row. A quoted cell may run over several lines."""
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def find_delimiter(lines: list[str], decimal: str | None) -> str:
    """The first mark that splits most rows, or else ONE_COLUMN."""
    # Split at one that it lacks, a very wide row would be a single cell, and too long for the csv
    # module.
    for delimiter in (each for each in DELIMITERS if any(each in line for line in lines)):
        rows = [row for row in split(lines, delimiter) if filled(row)]
        widths = Counter(len(row) > 1 for row in rows)
        if widths[True] and widths[True] >= widths[False]:
            if delimiter != "," and len(rows[0]) == 1 and _commas_make_a_grid(lines):
                return ","  # the other mark is inside names, such as In|Out
            if delimiter == "," and _commas_are_in_values(rows, decimal):
                return ONE_COLUMN
            return delimiter
    return ONE_COLUMN


def _commas_make_a_grid(lines: list[str]) -> bool:
    rows = [row for row in split(lines, ",") if filled(row)] if "," in lines[0] else []
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 1


def _commas_are_in_values(rows: Rows, decimal: str | None) -> bool:
    """A lone column of 1,5 or 1 day, 2:00:00 has commas that are no delimiter."""
    cells = [",".join(row) for row in rows]
    is_whole = [bool(_NUMBER_WITH_COMMA.fullmatch(cell)) or has_units(cell) for cell in cells]
    if not any(is_whole):
        return False
    first = is_whole.index(True)
    return len(rows[first - 1]) == 1 if first else decimal == "," or "day" in cells[0]


def is_value(cell: str) -> bool:
    """Whether it looks like a number, a date or a time, and so is no header."""
    return bool(_VALUE.fullmatch(cell.strip())) or has_units(cell.strip())


def find_header(rows: Rows, expected: Collection[str]) -> int | None:
    """The header's index.

    It is the fullest row of words, and holds an expected name if any row does.
    """
    wanted = set(map(folded, expected))

    @cache
    def is_wanted(cell: str) -> bool:
        if _VALUE.fullmatch(cell):
            return cell in wanted
        return folded(cell) in wanted or folded(without_unit(cell)) in wanted

    def merit(index: int) -> tuple[bool, bool, int]:
        row = rows[index]
        is_named = any(map(is_wanted, row))
        has_values = any(_VALUE.fullmatch(cell.strip()) for cell in row)
        is_words = not has_values and any(map(is_name, row))
        return is_named, is_words, filled(row)

    best = max(range(len(rows)), key=merit)
    is_named, is_words, _ = merit(best)
    if is_named:
        return best
    if not is_words:
        return None
    if max(map(filled, rows)) > 1:
        return best
    # In a single column, words below the first line are a bad value unless a gap sets them off from
    # a title.
    first_value = next(
        (index for index, row in enumerate(rows) if any(map(is_value, row))), len(rows)
    )
    above = [index for index in range(first_value) if filled(rows[index])]
    uncommented = [index for index in above if not rows[index][0].startswith(("# ", "sep="))]
    above = uncommented or above[-1:]
    starts = [index for index in above if index - 1 not in above]
    return starts[-1] if starts and merit(starts[-1])[1] else None


def is_name(cell: str) -> bool:
    """Whether it could be a header: words that are no duration and don't mean "missing"."""
    word = cell.strip()
    return (
        word.casefold() not in MISSING_WORDS
        and bool(re.match(r"[^\d#]*[^\W\d]|# ", word))
        and not has_units(word)
    )


def without_unit(name: str) -> str:
    """'Wait (s)' without its '(s)'."""
    return re.sub(r"\s*[(\[][^()\[\]]*[)\]]\s*$", "", unicodedata.normalize("NFKC", name))


def decimal_marks(cells: Iterable[str]) -> Counter[str]:
    """How many cells can be read with only one decimal mark. 1.234 can be read with either."""
    telling = [cell for cell in map(str.strip, cells) if not _EITHER_MARK.fullmatch(cell)]
    return Counter(
        mark
        for cell in telling
        for mark, pattern in _WRITTEN_WITH.items()
        if pattern.fullmatch(cell)
    )
