"""Unfolds a log that has a row for each case, with a start and an end for each of its steps."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas

from sojourn import limits
from sojourn.errors import InputError, listing
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.clock import LogMoments, first_known, read_moments
from sojourn.formats.logs.columns.casting import LENGTHS, MOMENTS, Roles
from sojourn.formats.logs.columns.headers import names_server, step_named
from sojourn.formats.logs.columns.survey import ColumnSample, survey
from sojourn.formats.logs.labels import read_labels
from sojourn.formats.logs.outcome_words import means_gave_up
from sojourn.formats.logs.roles import find_roles, ignored_places, named_column
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataTable, Flags
from sojourn.io.tables.times import DAY
from sojourn.notes import Note

_UNUSED = dict.fromkeys((*MOMENTS, *LENGTHS, "date", "outcome", "server"), NO_COLUMN)


class UnfoldedSteps(NamedTuple):
    """The longer table, and the choices with which to read it."""

    table: DataTable
    choices: Choices
    spent: list[str]  # the headers of the columns from which its own were made


class _Step(NamedTuple):
    name: str
    start: int  # the places of its columns
    end: int
    server: int | None


class _StepTimes(NamedTuple):
    """From the first day's midnight. The last two have a row for each step."""

    roles: Roles
    first_day: float | None
    unit: str | None
    arrival: Floats | None
    departure: Floats | None
    starts: Floats
    ends: Floats


def unfolded(table: DataTable, choices: Choices, notes: list[Note]) -> UnfoldedSteps | None:
    """A row for each step that was taken, or None for any other kind of log."""
    steps = _steps_in(table, choices)
    if len(steps) < 2 or {"start", "end"} & set(choices.columns):
        return None
    if named_column(table, "station", choices):
        return None  # each row is one visit already, and these are its parts
    samples = survey(table, choices)
    steps = [
        step
        for step in steps
        if not {samples[step.start].kind, samples[step.end].kind} & {"text", "empty"}
    ]
    if len(steps) < 2:
        return None
    if len(steps) > limits.LOG_STATIONS:
        raise InputError(
            f"'{table.text.name}' has more than the limit of {limits.LOG_STATIONS} steps."
        )
    times = _read(samples, steps, choices, notes)
    some = times.starts[:, :: max(len(table) // 2000, 1)]
    ranks = pandas.DataFrame(some).rank().mean(axis=1).to_numpy()
    order = np.argsort(ranks, kind="stable")
    steps = [steps[place] for place in order]
    times = times._replace(starts=times.starts[order], ends=times.ends[order])
    is_done = ~np.isnan(times.starts) | ~np.isnan(times.ends)
    # Whoever left unseen was waiting for the step after the last one that they had.
    awaited = np.where(is_done.any(axis=0), len(steps) - is_done[::-1].argmax(axis=0), 0)
    has_left = _gave_up(times.roles) | ~is_done.any(axis=0)
    is_awaited = has_left & (np.arange(len(steps))[:, None] == awaited)
    rows, own = np.nonzero((is_done | is_awaited).T)
    start, end = times.starts[own, rows], times.ends[own, rows]
    if times.departure is not None:
        end = np.where(is_awaited[own, rows], times.departure[rows], end)
    added: dict[str, Any] = {"start": start, "end": end}
    if times.arrival is not None:
        added["arrival"] = first_known(_ready(times)[own, rows], times.arrival[rows])
    added = {role: _written(moments, times) for role, moments in added.items()}
    added |= {"case": rows, "station": np.array([step.name for step in steps], dtype=object)[own]}
    if any(step.server is not None for step in steps):
        nobody = np.full(len(table), np.nan, dtype=object)
        names = [nobody if step.server is None else table.frame[step.server] for step in steps]
        added["server"] = np.array(names, dtype=object)[own, rows]
    text = (
        f"Each row holds the steps {listing(step.name for step in steps)}, and is read as a case."
    )
    notes.append(Note(text, "method"))
    return _with_columns(table, rows, added, times, steps, choices)


def _steps_in(table: DataTable, choices: Choices) -> list[_Step]:
    edges: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    ignored = ignored_places(table, choices)
    for place, header in enumerate(table.headers):
        if place not in ignored and (found := step_named(header)):
            edges[found[0]].setdefault(found[1], place)
    steps = []
    for words, own in edges.items():
        start, end = own.get("begins", own.get("enters")), own.get("ends", own.get("leaves"))
        servers = (place for place, each in enumerate(table.headers) if names_server(each, words))
        if start is not None and end is not None:
            written = re.search("(?i)" + r"[\W_]*".join(words), table.headers[start])
            steps.append(
                _Step(written[0] if written else " ".join(words), start, end, next(servers, None))
            )
    return steps


def _read(
    samples: list[ColumnSample], steps: list[_Step], choices: Choices, notes: list[Note]
) -> _StepTimes:
    """Each step is read as a log of its own, with the row's arrival and its departure."""
    found: list[LogMoments] = []
    table, roles = samples[0].column.table, None
    for step in steps:
        others = {table.headers[place] for each in steps if each != step for place in each[1:3]}
        named = {"start": table.headers[step.start], "end": table.headers[step.end]}
        named |= dict.fromkeys((*LENGTHS, "count"), NO_COLUMN)
        roles = find_roles(
            table, replace(choices, columns={**choices.columns, **named}), others, samples
        )
        for question in roles.questions:
            raise question
        overall = (
            each
            for each in roles.samples
            if each.meaning.moment == "end" and each.kind in ("dated", "clock")
        )
        last = next((each for each in overall if not step_named(each.name)), None)
        if last and "departure" not in roles:
            roles.give("departure", last, True)
        found.append(read_moments(roles, [] if found else notes))
    assert roles is not None
    first = found[0]
    shifts = [((each.first_day or 0) - (first.first_day or 0)) * DAY for each in found]
    starts, ends = (
        np.array([each.at[role] + shift for each, shift in zip(found, shifts, strict=True)])
        for role in ("start", "end")
    )
    unit = "s" if roles.units or not first.are_numbers else None
    arrival, departure = first.at.get("arrival"), first.at.get("departure")
    return _StepTimes(roles, first.first_day, unit, arrival, departure, starts, ends)


def _ready(times: _StepTimes) -> Floats:
    """For each step, the last end of another before it began."""
    ready, places = np.empty_like(times.starts), np.arange(len(times.starts))[:, None]
    for place, start in enumerate(times.starts):
        is_over = (times.ends <= np.nan_to_num(start, nan=np.inf)) & (places != place)
        # Two steps of no length at one moment follow their usual order.
        is_over &= (times.starts != start) | (places < place)
        ready[place] = np.fmax.reduce(np.where(is_over, times.ends, np.nan))
    return ready


def _gave_up(roles: Roles) -> Flags:
    if "outcome" not in roles:
        return np.zeros(len(roles.table), dtype=bool)
    codes, names = read_labels(roles["outcome"])
    is_lost = means_gave_up(roles["outcome"].name, names, roles.choices)
    return np.asarray(np.array([*is_lost, False])[codes])


def _written(moments: Floats, times: _StepTimes) -> Any:
    """As a file would have them."""
    if times.first_day is None:
        return moments
    instants = (
        np.nan_to_num((moments + times.first_day * DAY) * 1000).round().astype("datetime64[ms]")
    )
    texts = np.datetime_as_string(instants).astype(object)
    texts[np.isnan(moments)] = np.nan
    return texts


def _with_columns(
    table: DataTable,
    rows: Any,
    added: dict[str, Any],
    times: _StepTimes,
    steps: list[_Step],
    choices: Choices,
) -> UnfoldedSteps:
    unit = " (s)" * (times.first_day is None and times.unit is not None)
    headers = {role: f"{role} of each step" + unit * (role in MOMENTS) for role in added}
    frame = table.frame.iloc[rows].copy()
    for place, cells in enumerate(added.values(), len(table.headers)):
        frame[place] = pandas.Series(cells, index=frame.index).infer_objects()
    spent = [table.headers[place] for step in steps for place in step[1:] if place is not None]
    spent += [
        sample.name
        for role, sample in times.roles.cast.items()
        if role in _UNUSED and role != "server"
    ]
    longer = replace(table, headers=[*table.headers, *headers.values()], frame=frame)
    columns = {**choices.columns, **_UNUSED, **headers}
    # Outcomes and times of day were settled while the steps were read.
    choices = replace(choices, columns=columns, served=(), abandoned=(), timezone=None, clock="24")
    return UnfoldedSteps(longer, choices, spent)
