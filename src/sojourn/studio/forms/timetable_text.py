"""Writes a timetable's rows back into the model, and changes no more than the user did."""

from __future__ import annotations

import re
from itertools import pairwise

from sojourn.errors import InputError, KeyPath, shorten
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.clock import DAY, WEEKDAYS, clock_text, is_time_of_day, seconds_of
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Call, Expression, Name, Number, list_of
from sojourn.studio.forms.terms import Surroundings, factors, length_text, product, replaced
from sojourn.studio.forms.timetables import (
    CYCLES,
    Located,
    Scaling,
    TimetableRow,
    TimetableRows,
    in_seconds,
    locate,
    locate_within,
    shown,
    zero_of,
)

MOST_LISTED = 12  # starts, past which even steps are written with every=
Step = tuple[float, Expression]  # its start and its value
_ZERO = Number(0.0)


def write_timetable(
    document: Document, path: KeyPath, table: TimetableRows, is_new: bool = False
) -> None:
    """Rows that a parameter holds are changed there. A new one replaces the whole value."""
    if table.is_from_monday and not at(document.data, ("run", "first_day")):
        document.put(("run", "clock"), at(document.data, ("run", "clock")) or "00:00")
        document.put(("run", "first_day"), WEEKDAYS[0])
    around = Surroundings(document.data)
    written = at(document.data, path)
    node = parse(written) if isinstance(written, str) else _ZERO
    old = None if is_new else locate(node, around) or locate_within(node)
    before = shown(old, around) if old else {}
    repeat = parse(f"1 {table.repeat}" if table.repeat in CYCLES else table.repeat or "0")
    was = old if table.repeat == before.get("repeat") else None
    by_clock = before.get("by_clock", True) or all(is_time_of_day(own.start) for own in table.rows)
    if by_clock and around.seconds:
        values, keywords = _by_clock(document, table, was, is_new=old is None)
    else:
        values, keywords = _by_length(table, was, around)
    if table.repeat:
        keywords["repeat"] = was.keywords["repeat"] if was else repeat
    new: Expression = Call("timetable", (list_of(values),), tuple(keywords.items()))
    levels = old.levels if old else [Scaling(None, new, new, [], "")]
    holder = next((level for level in levels if level.per), levels[0])
    for level in reversed(levels):
        others, per = level.others, table.per if level is holder else level.per
        if level is levels[0] and table.factor != before.get("factor", ""):
            others = factors(parse(table.factor)) if table.factor else []
        if (others, per) == (level.others, level.per):
            whole = replaced(level.whole, level.core, new)
        else:
            whole = product([("*", new), *others, *([("/", parse(per))] if per else [])])
        if whole != level.whole or not old:
            place = ("parameters", level.parameter) if level.parameter else path
            document.put(place, as_typed(whole))
        new = Name(level.parameter or "")


def call_by_clock(document: Document, table: TimetableRows, old: Located) -> Call:
    """The rows written afresh, for the run's present start. It repeats as the `old` one did."""
    values, keywords = _by_clock(document, table, None, is_new=False)
    repeat = [("repeat", old.keywords["repeat"])] if table.repeat else []
    return Call("timetable", (list_of(values),), (*keywords.items(), *repeat))


def as_typed(node: Expression) -> str:
    """Times of day need no quotes, and without them YAML needs none around the whole."""
    return re.sub(r'"((?:day \d+ )?\d\d:\d\d(?::\d\d)?)"', r"\1", str(node))


def _value(row: TimetableRow) -> Expression:
    if not row.value:
        raise InputError(f"the row for {shorten(row.start)} has no value. For none, type 0.")
    return parse(row.value)


def _in_order(steps: list[Step], names: list[str]) -> list[Step]:
    order = sorted(range(len(steps)), key=lambda place: steps[place][0])
    for earlier, later in pairwise(order):
        if steps[earlier][0] == steps[later][0]:
            raise InputError(f"two rows start at {shorten(names[later])}. Change or remove one.")
    return [steps[place] for place in order]


def _as_before(steps: list[Step], starts: list[float]) -> list[Expression] | None:
    """The values in the order of these starts, if the steps have just those."""
    values = dict(steps)
    return [values[start] for start in starts] if sorted(starts) == list(values) else None


def _by_length(
    table: TimetableRows, was: Located | None, around: Surroundings
) -> tuple[list[Expression], dict[str, Expression]]:
    starts = [parse(row.start or "0") for row in table.rows]
    times = [float(f"{around.number(start, Measure.MOMENT):.12g}") for start in starts]
    names = [row.start for row in table.rows]
    steps = _in_order(list(zip(times, map(_value, table.rows), strict=True)), names)
    if was and (values := _as_before(steps, [float(f"{t:.12g}") for t in was.starts(around)])):
        return values, dict(was.keywords)
    if steps[0][0] > 0:
        steps.insert(0, (0.0, _ZERO))
    texts = {0.0: _ZERO} | dict(zip(times, starts, strict=True))
    return [value for _, value in steps], {"at": list_of([texts[time] for time, _ in steps])}


def time_of_day(text: str) -> float:
    """Besides 09:30 and 9 am, people type 9, 930 and 9.30."""
    if short := re.fullmatch(r"(\d\d?)(?:[.h]?(\d\d))?", text):
        text = f"{short[1]}:{short[2] or '00'}"
    if not is_time_of_day(text):
        raise InputError(f"'{shorten(text)}' is not a time of day. Write one as 09:30 or 5 pm.")
    return seconds_of(text)[0]


def _by_clock(
    document: Document, table: TimetableRows, was: Located | None, is_new: bool
) -> tuple[list[Expression], dict[str, Expression]]:
    around, cycle = Surroundings(document.data), CYCLES.get(table.repeat, 0)
    places = [DAY * (row.day - 1) + time_of_day(row.start) for row in table.rows]
    zero = zero_of(around)
    if cycle and max(places) - min(places) >= cycle:
        raise InputError(
            f"the rows cover more than a {table.repeat}, so they can't repeat so soon."
        )
    if not cycle:
        # 02:00 after 22:00 is the next morning, where the run starts in the evening.
        places = [own + DAY * (own < zero <= places[0] and zero - own > DAY / 4) for own in places]
        is_alone = str(document.data).count("timetable(") == (not is_new)
        # An hour before the first row would count as idle, and lower every load.
        if is_alone and zero != min(places) < DAY:
            zero = min(places)
            document.put(("run", "clock"), clock_text(zero))
            document.remarks += [f"The run now starts at {clock_text(zero)}."] * bool(around.clock)
        elif min(places) < zero:
            raise InputError(
                f"{clock_text(min(places))} is before the run starts, at {clock_text(zero)}. "
                "Start the run earlier, or let the timetable repeat each day."
            )
    starts = [(place - zero) % cycle if cycle else place - zero for place in places]
    names = [row.start for row in table.rows]
    steps = _in_order(list(zip(starts, map(_value, table.rows), strict=True)), names)
    if was and zero == zero_of(around):
        before = [in_seconds(start, around) for start in was.starts(around)]
        if values := _as_before(steps, before):
            return values, dict(was.keywords)
    has_clock = at(document.data, ("run", "clock")) is not None
    if cycle == DAY and has_clock:  # the run joins it at whatever time it starts
        steps.sort(key=lambda step: (step[0] + zero) % DAY)
        listed = [clock_text(start + zero) for start, _ in steps]
        return [value for _, value in steps], {"at": list_of(list(map(parse, listed)))}
    if steps[0][0] > 0:
        steps.insert(0, (0.0, steps[-1][1] if cycle else _ZERO))
        said = f"The run starts at {clock_text(zero)}, so a row of 0 comes first."
        document.remarks += [f"{said} To start later, change the run's Starts at."] * (not cycle)
    values, gaps = [value for _, value in steps], {b[0] - a[0] for a, b in pairwise(steps)}
    if len(gaps) == 1 and len(steps) > MOST_LISTED:
        return values, {"every": parse(length_text(gaps.pop()))}
    listed = [_moment(start + zero) if has_clock else length_text(start) for start, _ in steps]
    return values, {"at": list_of(list(map(parse, listed)))}


def _moment(seconds: float) -> str:
    return f"day {seconds // DAY + 1:.0f} " * (seconds >= DAY) + clock_text(seconds)
