"""One shift as it is written, which is the same whether it came from `--shift` or from a table."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sojourn.errors import InputError, listing, plain, shorten
from sojourn.model.clock import SHORT_WEEKDAYS, clock_text, read_weekdays
from sojourn.model.expressions.tokens import ExpressionSyntaxError
from sojourn.studies.staff.shifts.breaks import WrittenBreak, read_breaks
from sojourn.studies.staff.shifts.spellings import (
    Per,
    Price,
    clock_span,
    length_text,
    seconds_between,
)

WEEK = frozenset(range(7))

_CLAUSES = "break", "days", "team", "cost", "most", "name"
_CLAUSE = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|[^;])++')
_TABLE_FILE = re.compile(r"(?i).+\.(csv|tsv|txt|xlsx?|ods)")


@dataclass(frozen=True)
class WrittenShift:
    """Its length and starts are as a model file would have them."""

    place: str  # what a message calls it
    length: str = ""
    starts: tuple[str, ...] = ()  # each a time, or two with .. between. With none, any time
    breaks: tuple[WrittenBreak, ...] = ()
    days: frozenset[int] = WEEK  # on which it starts
    team: str | None = None  # None for each of them
    cost: tuple[float, Per] | None = None
    most: int | None = None  # people who start it on one day
    name: str = ""
    typed: str | None = None  # None for a row of a table

    @classmethod
    def read(cls, written: object) -> WrittenShift:
        """From `8h`, `09:00-17:00; break 30min; days Mon-Fri`, or a length and a list of starts."""
        if isinstance(written, tuple | list) and len(written) == 2:
            starts = written[1] if isinstance(written[1], tuple | list | range) else [written[1]]
            written = f"{written[0]} at {', '.join(map(str, starts))}"
        text = str(written).strip()
        shift = cls(f"'{shorten(text)}'", typed=text)
        with shift.blamed():
            if _TABLE_FILE.fullmatch(text) and ";" not in text:
                raise InputError("it looks like a file. Give that as the shift table.")
            times, *clauses = [each.strip() for each in _CLAUSE.findall(text)] or [""]
            if re.search(r":|[ap]m", times) and (span := clock_span(times)):
                shift = shift.between(*span)
            else:
                length, *rest = re.split(r"\s+at\b|@", times, maxsplit=1)
                windows = (each.strip() for part in rest for each in part.split(","))
                shift = replace(shift, length=length, starts=tuple(windows))
            given: set[str] = set()
            for word, _, value in (each.partition(" ") for each in filter(None, clauses)):
                if (key := word.casefold().rstrip(":").replace("breaks", "break")) in given:
                    raise InputError(f"it has {key} twice. Keep one.")
                given |= {key} - {"break"}
                shift = shift._with(key, value.strip())
        return shift

    def between(self, start: int, end: int) -> WrittenShift:
        """The same shift from one time of day to another, both in seconds."""
        length = length_text(seconds_between(start, end))
        return replace(self, length=length, starts=(clock_text(start),))

    def _with(self, key: str, value: str) -> WrittenShift:
        if key not in _CLAUSES or not value:
            raise InputError(
                f"'{shorten(f'{key} {value}'.strip())}' can't be read. After each semicolon write "
                f"{listing(_CLAUSES, 'or')} and then its value, as in '8h; break 30min; most 5'."
            )
        if key == "break":
            return replace(self, breaks=(*self.breaks, *read_breaks(value)))
        if key == "days":
            return replace(self, days=read_weekdays(value))
        if key == "most":
            return replace(self, most=read_people(value))
        if key == "cost":
            price = Price.read(value)
            amount = price.amount()
            if price.per is None:
                raise InputError(
                    f"say what the cost is for, as in 'cost {price.digits}/h' or "
                    f"'cost {price.digits}/shift'."
                )
            return replace(self, cost=(amount, price.per))
        name = _unquoted(value)
        return replace(self, team=name) if key == "team" else replace(self, name=name)

    @property
    def text(self) -> str:
        """As `--shift` takes it, so that a command can repeat a table without the file."""
        if self.typed is not None:
            return self.typed
        clauses = {
            "break": ", ".join(each.text for each in self.breaks),
            "days": ", ".join(SHORT_WEEKDAYS[day] for day in sorted(self.days))
            * (self.days != WEEK),
            "team": _quoted(self.team or ""),
            "cost": f"{plain(self.cost[0], 15)}/{self.cost[1]}" if self.cost else "",
            "most": "" if self.most is None else str(self.most),
            "name": _quoted(self.name),
        }
        times = self.length + f" at {', '.join(self.starts)}" * bool(self.starts)
        return "; ".join([times, *(f"{key} {value}" for key, value in clauses.items() if value)])

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """An error inside this block says which shift it is about."""
        try:
            yield
        except InputError as error:
            cause = error.cause
            if isinstance(error, ExpressionSyntaxError):
                cause = (
                    "it can't be read. Write a length and any starts, such as '8h', "
                    "'4h at 08:00, 12:00..16:00' or '09:00-17:00'."
                )
            raise InputError(f"{self.place}: {cause}", ("shift",) * bool(self.typed)) from None


def read_people(written: object) -> int:
    """A limit on a number of people."""
    if not (found := re.fullmatch(r"([0-9]{1,9})([.,]00?)?", str(written).strip())):
        raise InputError(
            f"'{shorten(str(written))}' is not a number of people. Write a whole one, such as 12."
        )
    return int(found[1])


def _quoted(name: str) -> str:
    is_plain = name.isprintable() and not re.search(r'[;"]', name)
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:
        return text
