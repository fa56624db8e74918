"""Choosing a log's cases by their cells, and its days by their dates."""

from __future__ import annotations

import datetime
import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sojourn.errors import InputError, shorten, suggest
from sojourn.formats.logs.choices import Choices, words
from sojourn.formats.logs.columns.casting import Roles
from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.dates import EPOCH, EPOCH_WEEKDAY
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, DataTable, Flags
from sojourn.io.tables.times import is_blank, read_times
from sojourn.model.clock import read_weekdays

_TEST = re.compile(r"\s*(.+?)\s*(!=|<=|>=|==|=|<|>)\s*(.*?)\s*")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class _Test(NamedTuple):
    column: DataColumn
    sign: str
    passes: Flags


def rows_where(table: DataTable, condition: str, choices: Choices) -> Flags:
    """Which rows meet a condition such as `type=sales,support or wait>0`."""
    return np.asarray(np.any([test.passes for test in _tests(table, condition, choices)], axis=0))


def cases_where(roles: Roles, condition: str, cases: Codes, is_first: Flags) -> Flags:
    """The rows of the cases that meet a condition. A part of a case would bend its routes.

    A test of the station does choose visits, so that some stations can be fitted alone.
    """
    if "case" not in roles:
        return rows_where(roles.table, condition, roles.choices)

    def any_row(rows: Flags) -> Flags:
        return np.asarray(np.bincount(cases[rows], minlength=len(cases))[cases] > 0)

    moments = {roles[role].place for role in roles.moments}
    keep = np.zeros(len(cases), dtype=bool)
    for column, sign, passes in _tests(roles.table, condition, roles.choices):
        if "station" in roles and column.place == roles["station"].place:
            keep |= passes
        elif sign in ("=", "=="):
            keep |= any_row(passes)
        elif column.place in moments:
            keep |= any_row(passes & is_first)
        else:
            keep |= any_row(passes) & ~any_row(~passes & ~is_blank(column))
    return keep


def _tests(table: DataTable, condition: str, choices: Choices) -> Iterator[_Test]:
    parts = re.split(r"\s+or\s+", condition)
    parts = parts if all(map(_TEST.fullmatch, parts)) else [condition]
    tests = [found for part in parts if (found := _TEST.fullmatch(part))]
    if not tests or any(re.search(r"\sand\s.*[=<>]", test[3]) for test in tests):
        examples = (
            f"{choices.spell('where', 'type=sales,support')} or {choices.spell('where', 'wait>0')}"
        )
        raise InputError(
            f"'{shorten(condition)}' is not a condition. Write each on its own, as in {examples}."
        )
    for name, sign, value in (test.groups() for test in tests):
        column = table.column(name.strip("'\""))
        if sign in _ORDERINGS:
            yield _Test(column, sign, _ordered(column, sign, value))
        else:
            yield _Test(column, sign, _equal(column, value) == (sign != "!="))


def _equal(column: DataColumn, value: str) -> Flags:
    codes, texts = column.distinct()
    present = {text.casefold() for text in texts}
    wanted = (
        [value] if value.casefold() in present else [word.strip("'\"") for word in words([value])]
    )
    wanted = [word.removesuffix(".0") if column.is_numeric else word for word in wanted]
    for word in (word for word in wanted if word.casefold() not in present):
        raise InputError(
            f"no row has '{shorten(word)}' in column '{column.name}'. "
            f"{suggest(word, texts[:-1][:1000])}"
        )
    folded = {word.casefold() for word in wanted}
    return np.array([text.casefold() in folded for text in texts])[codes]


def _ordered(column: DataColumn, sign: str, value: str) -> Flags:
    """A number is compared with numbers or seconds, and 8:00 with the time of day."""
    times = read_times(column)
    if (clock := re.fullmatch(r"(\d+):(\d\d)(?::(\d\d))?", value)) and times.kind != "number":
        bound = 3600.0 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3] or 0)
    elif (
        re.fullmatch(r"-?\d+(\.\d+)?", value)
        and times.kind != "dated"
        and not np.isnan(times.values).all()
    ):
        bound = float(value)
    else:
        cure = (
            f"{sign} takes a number or a time of day. "
            f"For dates, use {column.table.reading.spell('days')}."
        )
        raise InputError(
            f"column '{column.name}' can't be compared with '{shorten(value)}': {cure}"
        )
    return np.asarray(_ORDERINGS[sign](times.values, bound))


def on_days(days: Floats, choices: Choices) -> Flags:
    """Which of these days, counted from 1970, are chosen. Weekdays and dates narrow each other."""
    weekdays: list[int] = []
    spans: list[Flags] = []
    for word in words(choices.days):
        try:
            if not word[:1].isdigit():
                weekdays += read_weekdays(word)
                continue
            dates = [(datetime.date.fromisoformat(end) - EPOCH).days for end in word.split("..", 1)]
        except (InputError, ValueError):
            forms = "mon-fri, sat,sun, 2024-03-01 or 2024-03-01..2024-03-15"
            raise InputError(
                f"{choices.spell('days')} has '{shorten(word)}', but takes days such as {forms}."
            ) from None
        spans.append((days >= dates[0]) & (days <= dates[-1]))
    chosen = np.any(spans, axis=0) if spans else np.ones(len(days), dtype=bool)
    return np.asarray(
        chosen & (np.isin((days + EPOCH_WEEKDAY) % 7, weekdays) if weekdays else True)
    )
