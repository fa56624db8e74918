"""A log's columns of names: stations, classes, servers and outcomes."""

from __future__ import annotations

import re
from enum import IntEnum
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pandas.api.types import is_string_dtype

from sojourn.formats.output_kinds import VISIT_COLUMNS
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, DataTable, Flags

Codes = NDArray[np.intp]
BLANK = -1


class VisitOutcome(IntEnum):
    """How a visit ended. The first two are those that have a wait."""

    SERVED = 0
    ABANDONED = 1
    DROPPED = 2
    BALKED = 3
    UNFINISHED = 4


_URGENCY = (
    "emergency critical blocker highest urgent veryhigh high major medium moderate normal standard "
    "routine low minor lowest trivial"
)
_NOBODY = re.compile(r"no(server|agent|one|body|ne)|unknown|unassigned|n/a|null|nan|\?|")


class Labels(NamedTuple):
    """A column of names, with each name held once."""

    codes: Codes  # each row's index into the names, or BLANK
    names: list[str]

    def counts(self) -> dict[str, int]:
        """The rows that have each name, the commonest first."""
        found = np.bincount(self.codes[self.codes != BLANK], minlength=len(self.names))
        return {
            self.names[index]: int(found[index])
            for index in np.argsort(-found, kind="stable")
            if found[index]
        }

    def among(self, rows: Flags) -> Labels:
        """With only the names that these rows have. Any other becomes a blank."""
        if rows.all():
            return self
        is_used = np.bincount(self.codes[rows] + 1, minlength=len(self.names) + 1)[1:] > 0
        places = np.append(np.where(is_used, np.cumsum(is_used) - 1, BLANK), BLANK)
        return Labels(places[self.codes], list(compress(self.names, is_used)))

    def with_blanks_as(self, name: str) -> Labels:
        """The name comes last, unless it is there already."""
        names = self.names if name in self.names else [*self.names, name]
        return Labels(np.where(self.codes == BLANK, names.index(name), self.codes), names)


def is_own_log(table: DataTable) -> bool:
    """Whether Sojourn wrote it, so that each column is what it says and each name is exact."""
    return table.headers in (VISIT_COLUMNS, [*VISIT_COLUMNS, "setup"])


def read_labels(column: DataColumn, are_servers: bool = False) -> Labels:
    """Names that differ only in letter case or spacing are one name, spelt as most rows spell it.

    In Sojourn's own visit log, each name is exactly as the model had it.
    """
    is_exact = is_own_log(column.table)
    codes, texts = column.distinct()
    # Whole numbers beside a blank are read as floats too, and need no second reading.
    has_decimals = column.cells.dtype.kind == "f" and not all(map(str.isdigit, texts[:-1]))
    if has_decimals or (is_exact and not is_string_dtype(column.cells.dropna())):
        codes, texts = column.as_written().distinct()
        if not is_exact and all(re.fullmatch(r"(\d+(\.0)?)?", text) for text in texts):
            # As pandas writes whole numbers beside a blank.
            texts = [text.removesuffix(".0") for text in texts]
    if not is_exact:
        texts = [" ".join(text.split()) for text in texts]
    counts = np.bincount(codes, minlength=len(texts))
    keys = [(text.casefold(), text if is_exact else "") for text in texts]
    spellings: dict[tuple[str, str], str] = {}
    for index in np.argsort(-counts, kind="stable"):
        if texts[index] and not (
            are_servers and _NOBODY.fullmatch(folded(texts[index]).strip("[]()<>"))
        ):
            spellings.setdefault(keys[index], texts[index])
    # Sorted, so that the order of the rows leaves no trace in the model.
    places = {key: place for place, key in enumerate(sorted(spellings))}
    return Labels(
        np.array([places.get(key, BLANK) for key in keys])[codes],
        [spellings[key] for key in places],
    )


def read_priorities(column: DataColumn) -> tuple[Floats, dict[float, str]]:
    """Numbers as they are, and words numbered from the most urgent. Also each number's name."""
    codes, names = read_labels(column)
    found = [re.match(r"\D{0,12}?(-?\d+(\.\d+)?)", name) for name in names]
    numbers = [float(each[1]) for each in found if each]
    if len(set(numbers)) < len(names):
        ranks = {word: rank for rank, word in enumerate(_URGENCY.split())}
        order = sorted(names, key=lambda name: ranks.get(folded(name), len(ranks)))
        numbers = [float(order.index(name) + 1) for name in names]
    return np.array([*numbers, np.nan])[codes], dict(zip(numbers, names, strict=True))
