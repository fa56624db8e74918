"""A log's columns of times as arrivals, waits and services, in the model's unit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sojourn.formats.logs.choices import AUTO
from sojourn.formats.logs.clock import (
    LogMoments,
    first_known,
    first_row,
    read_column,
    read_moments,
    require_readable,
)
from sojourn.formats.logs.columns import evidence
from sojourn.formats.logs.columns.casting import LENGTHS, Roles, quoted
from sojourn.formats.logs.columns.precision import UNITS, CoarseClock
from sojourn.formats.logs.labels import is_own_log
from sojourn.formats.logs.vague_starts import why_it_is_the_arrival
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.table import Flags
from sojourn.io.units import SECONDS
from sojourn.notes import Note


@dataclass(frozen=True)
class Timing:
    """NaN stands for what a row doesn't say, and None for what the log doesn't."""

    unit: str | None
    first_day: float | None  # the date at time 0, in days since 1970
    resolution: float
    observed: frozenset[str]
    is_placeholder: Flags  # the row had a date such as 1900-01-01
    is_worked_out: Flags  # the row's arrival is not known, and a later time stands for it
    arrival: Floats  # local time from a midnight, or plain numbers as written
    queued: Floats
    start: Floats | None
    end: Floats | None  # of service, or of waiting for a job that gave up
    wait: Floats | None
    service: Floats | None
    left_after: Floats | None  # the time in the queue, whether or not service followed
    ring: Floats | None
    hold: Floats | None
    wrap: Floats | None


def read_timing(roles: Roles, notes: list[Note]) -> Timing:
    """Reads the columns of times, and works out from them any other times that they imply."""
    moments = read_moments(roles, notes)
    lengths = {
        role: _seconds(roles, role) for role in LENGTHS if role in roles and role not in moments.at
    }
    moments = _with_start_settled(moments, lengths, roles)
    clock = CoarseClock() if moments.are_numbers else CoarseClock.of(moments.at)
    notes += _on_precision(clock, moments.at, roles)
    times = _implied(moments.at, lengths, clock, roles, notes)
    unit = _model_unit(roles, moments, times["service"])
    size, at = SECONDS[unit or "s"], moments.at
    has_wait, has_stay = times["wait"] is not None, times["end"] is not None
    has_service = "duration" in lengths or (has_stay and ("start" in at or has_wait))
    observed = {
        "arrival": "arrival" in at or "wait" in lengths or "stay" in lengths,
        "queued": times["queued"] is not None,
        "start": "start" in at or has_wait,
        "end": has_stay or (has_service and ("start" in at or has_wait)),
        "wait": has_wait,
        "service": has_service,
    }
    given = times.pop("arrival")
    arrival = _arrival(given, times)
    times["queued"] = arrival if times["queued"] is None else np.fmax(arrival, times["queued"])
    is_worked_out = np.isnan(next(iter(at.values())) if given is None else given)
    if "wait" in lengths:
        is_worked_out &= np.isnan(lengths["wait"])
    scaled = {name: own if own is None or size == 1 else own / size for name, own in times.items()}
    return Timing(
        unit,
        moments.first_day,
        _step(at) / size,
        frozenset(name for name, is_known in observed.items() if is_known),
        np.zeros(len(arrival), bool) if moments.is_placeholder is None else moments.is_placeholder,
        is_worked_out,
        arrival / size,
        **scaled,  # type: ignore[arg-type]
    )


def _with_start_settled(
    moments: LogMoments, lengths: dict[str, Floats], roles: Roles
) -> LogMoments:
    """A "Start" may be that of the wait. Only neighbouring rows show it, which a sample lacks."""
    at = moments.at
    if "start" not in at or "wait" not in lengths or "start" in roles.choices.columns:
        return moments
    if not (roles.is_open("arrival") and roles.cast["start"].meaning.is_bare):
        return moments
    # Each station has its own queue, so each gets a stretch of time to itself.
    apart = np.zeros(1)
    if "station" in roles:
        apart = roles["station"].distinct()[0] * 2.0 * np.ptp(np.nan_to_num(at["start"]))
    end = at["end"] + apart if "end" in at else None
    times = at["start"] + apart, lengths["wait"], lengths.get("duration"), end
    if not (reason := why_it_is_the_arrival(*times, _step(at))):
        return moments
    roles.give("arrival", roles.cast["start"], True, reason)
    if "start" in roles.units:
        roles.units["arrival"] = roles.units.pop("start")
    return replace(moments, at={"arrival" if own == "start" else own: at[own] for own in at})


def _on_precision(clock: CoarseClock, at: dict[str, Floats], roles: Roles) -> Iterator[Note]:
    if coarse := [roles.cast[role] for role in at if clock.shows(at[role])]:
        how = "rounded" if clock.rounds else "cut"
        yield Note(
            f"Times in {quoted(coarse)} are {how} to the {UNITS[clock.step]}, so the other times "
            f"are {how} too before they are compared with them.",
            "remark",
        )


def _seconds(roles: Roles, role: str) -> Floats:
    times = read_column(roles[role])
    if times.kind == "dated":
        cause = f"is a moment, but the {role} is a length of time."
        raise times.column.refusal(first_row(times), cause)
    require_readable(role, times, roles.choices)
    if times.kind == "clock":
        # The sample may have shown no cell such as 5:30.
        is_settled = len(roles.cast[role].lengths()) > 1 or roles.cast[role].unit
        unit = roles.cast[role].unit or roles.units.get(role)
        return times.as_durations(unit if is_settled else roles.choices.reading.unit)
    return times.values * SECONDS[times.cell_unit or roles.units.get(role, "s")]


def _model_unit(roles: Roles, moments: LogMoments, service: Floats | None) -> str | None:
    """For a log of plain numbers, it is their own unit, or the nearest that a model can have."""
    if roles.choices.time_unit == AUTO and not moments.are_numbers and service is not None:
        typical = np.median(own) if len(own := service[service > 0]) else 0.0
        return next((unit for unit in ("h", "min") if typical >= 3 * SECONDS[unit]), "s")
    if chosen := roles.choices.named_unit or roles.choices.reading.unit:
        return chosen
    if not moments.are_numbers:
        return "s"
    unit = roles.units.get(next(iter(moments.at)))
    return unit if unit is None or unit in SECONDS_IN else "day" if unit == "week" else "ms"


def _step(at: dict[str, Floats]) -> float:
    """Of the coarsest of the main columns."""
    return max(evidence.step_of(at[role]) for role in ("arrival", "start", "end") if role in at)


def _between(earlier: Floats | None, later: Floats | None) -> Floats | None:
    return None if earlier is None or later is None else np.round(later - earlier, 9)


def _either(*columns: Floats | None) -> Floats | None:
    return None if all(column is None for column in columns) else first_known(*columns)


def _after(moments: Floats | None, lengths: Floats | None) -> Floats | None:
    return None if moments is None or lengths is None else moments + lengths


def _implied(
    at: dict[str, Floats],
    lengths: dict[str, Floats],
    clock: CoarseClock,
    roles: Roles,
    notes: list[Note],
) -> dict[str, Floats | None]:
    """In seconds. A column of lengths wins over the moments, which fill its blanks."""
    arrival, start, between = at.get("arrival"), at.get("start"), clock.between
    end, stay = _either(at.get("end"), at.get("departure")), lengths.get("stay")
    if arrival is None:
        arrival = _after(end, None if stay is None else -stay)
    end = _either(end, _after(arrival, stay))
    menu = np.nan_to_num(lengths["queued"]) if "queued" in lengths else None
    queued = _either(at.get("queued"), _after(arrival, menu))
    joined = _either(queued, arrival)
    left_after = _either(lengths.get("dequeued"), between(joined, at.get("dequeued")))
    ring = _either(lengths.get("ring"), between(at.get("ring"), start))
    wrap = _either(lengths.get("wrap"), between(end, at.get("wrap")))
    hold = lengths.get("hold")
    service = _service(lengths.get("duration"), hold, wrap, between(start, end), roles, notes)
    if end is not None and wrap is not None and service is not None:
        # With no start, the wait stands in for it.
        span = _between(_either(start, _after(joined, lengths.get("wait"))), end)
        if span is not None and _is_left_over(wrap, service, span):
            end = end - np.nan_to_num(wrap)
    wait = _wait(lengths.get("wait"), ring, between(joined, start), service, roles, notes)
    if wait is None and "dequeued" in at and roles.cast["dequeued"].meaning.stretch != "patience":
        wait = left_after
    if start is None and (rest := between(joined, end)) is not None:
        if service is None or "duration" not in lengths:
            service = rest if wait is None else _between(wait, rest)
        elif wait is None:
            wait = between(joined, _between(service, end))
    arrival, queued, start, end = (
        None if own is None else clock.read(own) for own in (arrival, queued, start, end)
    )
    if queued is None and "wait" in lengths and not is_own_log(roles.table):
        queued = _queued_by_wait(arrival, start, wait)
    if queued is not None and start is not None:
        queued = np.where(start < queued, start, queued)
    if wait is not None:
        # Clocks that round, or that differ a little, put a prompt start just before the arrival.
        step = _step(at)
        slack = max(step, 2.5 * min(step, 1), 1.5 * clock.step)
        wait = np.where((wait < 0) & (-wait < slack), 0.0, wait)
    found = {"arrival": arrival, "queued": queued, "start": start, "end": end, "wait": wait}
    return found | {
        "service": service,
        "left_after": left_after,
        "ring": ring,
        "hold": hold,
        "wrap": wrap,
    }


def _is_left_over(part: Floats, rest: Floats, whole: Floats) -> bool:
    """Whether it takes this part to make up the whole."""
    some = part > 0
    return evidence.are_equal((rest + part)[some], whole[some]) and bool(
        np.nansum(np.abs(rest + part - whole)[some]) < np.nansum(np.abs(rest - whole)[some])
    )


def _is_apart(part: Floats, length: Floats, span: Floats | None, by_header: bool) -> bool:
    """Whether a length leaves out a part, as the moments show, or else as the two columns do."""
    if span is not None and _is_left_over(part, length, span):
        return True
    if span is not None and evidence.are_equal(length, span):
        return False
    is_within = evidence.lies_within(part, length)
    return by_header if is_within is None else not is_within


def _service(
    duration: Floats | None,
    hold: Floats | None,
    wrap: Floats | None,
    span: Floats | None,
    roles: Roles,
    notes: list[Note],
) -> Floats | None:
    """With any time on hold, and without the wrap-up."""
    if duration is None:
        return span
    name = quoted([roles.cast["duration"]])
    is_handled = wrap is not None and roles.covers == "handle"
    if wrap is not None and is_handled and evidence.lies_within(wrap, duration) is not False:
        duration = np.maximum(duration - np.nan_to_num(wrap), 0)
        text = f"The service time is {name} less {quoted([roles.cast['wrap']])}, which follows it."
        notes.append(Note(text, "method"))
    hold = None if roles.covers == "handle" else hold
    if hold is not None and _is_apart(hold, duration, span, roles.covers == "talk"):
        duration = duration + np.nan_to_num(hold)
        text = f"The service time is {name} plus {quoted([roles.cast['hold']])}."
        notes.append(Note(text, "method"))
    if span is not None and not is_own_log(roles.table):
        wrapped = duration if wrap is None else duration + np.nan_to_num(wrap)
        both = ~np.isnan(duration + span)
        total = span[both].sum()
        if all(abs(total - own[both].sum()) > 0.05 * total for own in (duration, wrapped)):
            cure = f"If it is the whole stay, give {roles.choices.spell('duration', 'none')}."
            text = f"{name} is taken as the service time, but it differs from end minus start."
            notes.append(Note(f"{text} {cure}"))
    return first_known(duration, span)


def _wait(
    given: Floats | None,
    ring: Floats | None,
    span: Floats | None,
    service: Floats | None,
    roles: Roles,
    notes: list[Note],
) -> Floats | None:
    """With any ringing."""
    if given is None:
        return span
    name = quoted([roles.cast["wait"]])
    if span is None and service is not None:
        own = given[service > 0]
        if np.isnan(own).sum() > 0.1 * len(own) and not (own == 0).any():
            given = np.where(np.isnan(given) & (service > 0), 0.0, given)
            notes.append(
                Note(f"{name} has many blanks and no 0, so a blank is taken as no wait.", "remark")
            )
    if ring is not None:
        some = np.where(ring > 0, np.maximum(given, 1e-9), np.nan)  # a wait of 0 counts here
        if _is_apart(ring, some, span, False):
            given = given + np.nan_to_num(ring)
            notes.append(Note(f"The wait is {name} plus {quoted([roles.cast['ring']])}.", "method"))
    return first_known(given, span)


def _queued_by_wait(
    arrival: Floats | None, start: Floats | None, wait: Floats | None
) -> Floats | None:
    """A wait that is nearly always less than start minus arrival has something before it."""
    if arrival is None or start is None or wait is None:
        return None
    before = start - wait - arrival
    slack = max(evidence.step_of(start), min(evidence.step_of(wait), 60.0), 1e-6) * 1.5
    return start - wait if evidence.mostly(before[~np.isnan(before)] > slack) else None


def _arrival(given: Floats | None, times: dict[str, Floats | None]) -> Floats:
    """A row that has any time did arrive, and no later than that."""
    if given is not None and not np.isnan(given).any():
        return given
    wait, service = (
        0.0 if own is None else np.nan_to_num(own) for own in (times["wait"], times["service"])
    )
    start, end = times["start"], times["end"]
    return first_known(
        given,
        times["queued"],
        None if start is None else start - wait,
        None if end is None else end - service - wait,
    )
