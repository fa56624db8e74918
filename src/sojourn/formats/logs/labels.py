"""A log's columns of names: stations, classes, servers and outcomes."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pandas.api.types import is_string_dtype

from sojourn.errors import InputError, shorten, suggest
from sojourn.formats.logs.choices import Choices, words
from sojourn.formats.output_kinds import VISIT_COLUMNS
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.table import DataColumn

Codes = NDArray[np.intp]
BLANK = -1


class VisitOutcome(IntEnum):
    """How a visit ended. The first two are those that have a wait."""

    SERVED = 0
    ABANDONED = 1
    DROPPED = 2
    BALKED = 3
    UNFINISHED = 4


_OUTCOME_WORDS = {
    VisitOutcome.SERVED: (
        "served service answered answer agent handled completed complete done finished resolved "
        "connected treated seen success ok"
    ),
    VisitOutcome.ABANDONED: (
        "abandoned abandon hang hangup hungup reneged renege gaveup lwbs leftwithoutbeingseen "
        "missed unanswered"
    ),
    VisitOutcome.DROPPED: "dropped blocked rejected rejection",
    VisitOutcome.BALKED: "balked balk baulked baulk",
    VisitOutcome.UNFINISHED: "unfinished incomplete inprogress waiting",
}
CUT_SHORT = ("timed_out", "interrupted")  # as Sojourn's own visit log has them
_NOBODY = re.compile(r"no(server|agent|one|body|ne)|unknown|unassigned|n/a|null|nan|")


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


def read_labels(column: DataColumn, are_servers: bool = False) -> Labels:
    """Names that differ only in letter case or spacing are one name, spelt as most rows spell it.

    In Sojourn's own visit log, each name is exactly as the model had it.
    """
    is_exact = column.table.headers in (VISIT_COLUMNS, [*VISIT_COLUMNS, "setup"])
    codes, texts = column.distinct()
    if column.cells.dtype.kind == "f" or (is_exact and not is_string_dtype(column.cells.dropna())):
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
        if texts[index] and not (are_servers and _NOBODY.fullmatch(folded(texts[index]))):
            spellings.setdefault(keys[index], texts[index])
    # Sorted, so that the order of the rows leaves no trace in the model.
    places = {key: place for place, key in enumerate(sorted(spellings))}
    return Labels(
        np.array([places.get(key, BLANK) for key in keys])[codes],
        [spellings[key] for key in places],
    )


def read_outcomes(labels: Labels, choices: Choices) -> Codes:
    """Each row's `VisitOutcome`, or BLANK for a word that is not known."""
    meanings = {
        word: outcome for outcome, known in _OUTCOME_WORDS.items() for word in known.split()
    }
    meanings |= dict.fromkeys(map(folded, CUT_SHORT), VisitOutcome.UNFINISHED)
    for outcome, given in (
        (VisitOutcome.SERVED, choices.served),
        (VisitOutcome.ABANDONED, choices.abandoned),
    ):
        for word in words(given):
            if folded(word) not in map(folded, labels.names):
                raise InputError(
                    f"no row has the outcome '{shorten(word)}'. "
                    f"{suggest(word, labels.names[:1000])}"
                )
            meanings[folded(word).rstrip(".")] = outcome
    known = [meanings.get(folded(name).rstrip("."), BLANK) for name in labels.names]
    return np.array([*known, BLANK])[labels.codes]
