"""The values that `--vary` stands for, and the grid that several of them make."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from sojourn import limits
from sojourn.errors import InputError, shorten, under
from sojourn.io.units import DURATION, SECONDS, milliseconds_in, unit_named
from sojourn.model.clock import DAY, is_time_of_day, seconds_of
from sojourn.model.expressions.commas import require_clear_commas
from sojourn.model.expressions.tree import Expression

Read = Callable[[str], Any]

_NUMBER = r"[-+]?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18})(?:[eE][-+]?\d{1,2})?"
_RANGE = re.compile(
    rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s*(?:\.\.|step)\s*({_NUMBER}))?", re.ASCII
)
_ENDS = re.compile(r"(.{1,40}?)\s*\.\.\s*(.{1,40}?)(?:\s*(?:\.\.|step)\s*(.{1,40}))?")
_WITH_UNIT = re.compile(rf"({_NUMBER})(\s*(?:%|/?\s*[A-Za-z]+))?", re.ASCII)
_PIECE = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)


def axes_of(vary: Mapping[str, Any], read: Read = str) -> dict[str, list[Any]]:
    """The values for each name. `read` gives the value of an item that is no number or range."""
    if not isinstance(vary, Mapping) or not vary or not all(isinstance(name, str) for name in vary):
        raise InputError(
            "name at least one thing to vary, with its values, as in agents=10..20.", ("vary",)
        )
    axes = {}
    for name, written in vary.items():
        with under("vary", name):
            axes[name] = values_of(written, read)
    return axes


def points_of(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """Every combination, with the last name changing fastest."""
    if (count := math.prod(map(len, axes.values()))) > limits.GRID_POINTS:
        cause = f"the grid has {count:,} points, and the limit is {limits.GRID_POINTS:,}."
        raise InputError(f"{cause} Take larger steps.", ("vary",))
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def values_of(written: Any, read: Read = str) -> list[Any]:
    """From text such as `10..20 step 2` or `1, 2, 5..8`, from an iterable, or from one value."""
    given: Iterable[Any] = [written]
    if isinstance(written, str):
        items = _items(written)
        if len(items) == 1 and items[0].startswith("[") and items[0].endswith("]"):
            items = _items(items[0][1:-1])
        given = (value for item in items for value in _expanded(item, read))
    elif isinstance(written, Iterable) and not isinstance(written, Mapping | Expression):
        given = written
    values = [_plain(value) for value in itertools.islice(given, limits.GRID_POINTS + 1)]
    if len(values) > limits.GRID_POINTS:
        raise InputError(
            f"it has more values than the limit of {limits.GRID_POINTS:,}. Take larger steps."
        )
    if not values:
        raise InputError("it has no values. Give a range such as 10..20, or a list such as 1,2,5.")
    seen = set()
    for value in (value for value in values if isinstance(value, int | float | str)):
        if value in seen:
            raise InputError(f"it has the value {shorten(str(value))} twice. Remove one.")
        seen.add(value)
    return values


def _plain(value: Any) -> Any:
    """NumPy's numbers become Python's, which JSON can hold."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    return int(value) if isinstance(value, Integral) else float(value)


def _items(text: str) -> list[str]:
    """Splits at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for piece in _PIECE.findall(text.strip()):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if depth < 0:
            break
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    if depth:
        raise InputError(
            f"the brackets in '{shorten(text)}' don't match. Close each one, and quote the whole "
            "option."
        )
    if not any(re.fullmatch(r"0\d\d", item) for item in items):  # which has a message of its own
        require_clear_commas(_PIECE.sub(lambda piece: piece[0][0], text))
    return [item.strip() for item in items]


def _expanded(item: str, read: Read) -> Iterable[Any]:
    if not item:
        raise InputError(
            "one of its values is empty. Remove the spare comma, or give a range such as 10..20."
        )
    if re.fullmatch(r"0\d\d", item):
        raise InputError(
            f"a comma separates values, and '{item}' looks like part of a number. "
            "Write 1000 for 1,000."
        )
    if re.fullmatch(_NUMBER, item, re.ASCII):
        return [_number(Decimal(item))]
    if match := _RANGE.fullmatch(item):
        return _range(
            item, Decimal(match[1]), Decimal(match[2]), Decimal(match[3]) if match[3] else None
        )
    if ".." in _PIECE.sub(lambda piece: piece[0][0], item):
        return _range_with_units(item)
    if re.fullmatch(r"[\d.]+[-–:][\d.]+", item) and not is_time_of_day(item):
        raise InputError(
            f"'{shorten(item)}' looks like a range. Write it with two dots, as in 10..20."
        )
    return [read(item)]


def _range_with_units(item: str) -> Iterable[str]:
    """10%..30% step 5%, 5min..1h step 5min, 10/h..20/h, or 16:00..18:00 step 30min."""
    written = [end for end in found.groups() if end] if (found := _ENDS.fullmatch(item)) else []
    if (
        len(written) == 3
        and all(map(is_time_of_day, written[:2]))
        and re.fullmatch(DURATION, written[2])
    ):
        return _times_of_day(item, *written)
    ends = [found for end in written if (found := _WITH_UNIT.fullmatch(end))]
    units = {(end[2] or "").replace(" ", "") for end in ends}
    if written and len(ends) == len(written) and all(map(unit_named, units)):
        sizes = {word: SECONDS[str(unit_named(word))] for word in sorted(units)}
        word = min(sizes, key=sizes.__getitem__)
        numbers = [
            Decimal(f"{float(end[1]) * sizes[end[2].strip()] / sizes[word]:.15g}") for end in ends
        ]
        suffix = f" {word}"
    elif (
        written
        and len(ends) == len(written)
        and len(units) == 1
        and (suffix := units.pop())[:1] in ("%", "/")
    ):
        numbers = [Decimal(end[1]) for end in ends]
    else:
        raise InputError(
            f"'{shorten(item)}' is not a range of plain numbers, or of numbers that each have a "
            "unit. Write 10..20, 10..20 step 2, 5min..20min step 5min, or 16:00..18:00 step 30min."
        )
    return (
        f"{number}{suffix}"
        for number in _range(item, numbers[0], numbers[1], numbers[2] if ends[2:] else None)
    )


def _times_of_day(item: str, first: str, last: str, step: str) -> Iterable[str]:
    (start, has_day), (end, ends_on_day) = seconds_of(first), seconds_of(last)
    end += DAY * (end < start and not ends_on_day)
    stride = Decimal(f"{min(milliseconds_in(step), 1e18) / 1000:.0f}")
    for seconds in _range(item, Decimal(start), Decimal(end), stride):
        day, rest = divmod(round(seconds), DAY)
        clock = f"{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}".removesuffix(":00")
        yield f"day {day + 1} {clock}" if has_day or (day and ends_on_day) else clock


def _range(item: str, first: Decimal, last: Decimal, step: Decimal | None) -> Iterable[int | float]:
    """In decimal arithmetic, so that steps of 0.1 land on 0.3 and reach the end."""
    if last < first:
        raise InputError(
            f"the range '{item}' runs backwards. Write FIRST..LAST or FIRST..LAST..STEP, "
            "smallest first."
        )
    if step is None and not all(end == end.to_integral_value() for end in (first, last)):
        raise InputError(f"the range '{item}' needs a step, as in {item}..0.1.")
    if step is not None and (step <= 0 or 0 < last - first < step):
        raise InputError(
            f"the step in '{item}' must be above 0 and fit in the range. Write FIRST..LAST..STEP."
        )
    stride = step or Decimal(1)
    return (_number(first + index * stride) for index in range(int((last - first) / stride) + 1))


def _number(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)
