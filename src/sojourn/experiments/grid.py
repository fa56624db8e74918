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
from sojourn.model.expression import Expression

Read = Callable[[str], Any]

_NUMBER = r"[-+]?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18})(?:[eE][-+]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s*(?:\.\.|step)\s*({_NUMBER}))?", re.ASCII)
_PIECE = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)


def axes_of(vary: Mapping[str, Any], read: Read = str) -> dict[str, list[Any]]:
    """The values for each name. `read` turns an item that is not a number or a range into its value."""
    if not isinstance(vary, Mapping) or not vary or not all(isinstance(name, str) for name in vary):
        raise InputError("name at least one thing to vary, with its values, as in agents=10..20.", ("vary",))
    axes = {}
    for name, written in vary.items():
        with under("vary", name):
            axes[name] = values_of(written, read)
    return axes


def points_of(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """Every combination, with the last name changing fastest."""
    if (count := math.prod(map(len, axes.values()))) > limits.GRID_POINTS:
        cause = f"the grid has {count:,} points, and the limit is {limits.GRID_POINTS:,}. Take larger steps."
        raise InputError(cause, ("vary",))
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
        raise InputError(f"it has more values than the limit of {limits.GRID_POINTS:,}. Take larger steps.")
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
        raise InputError(f"the brackets in '{shorten(text)}' don't match. Close each one, and quote the whole option.")
    return [item.strip() for item in items]


def _expanded(item: str, read: Read) -> Iterable[Any]:
    if not item:
        raise InputError("one of its values is empty. Remove the spare comma, or give a range such as 10..20.")
    if re.fullmatch(r"0\d\d", item):
        raise InputError(f"a comma separates values, and '{item}' looks like part of a number. Write 1000 for 1,000.")
    if re.fullmatch(_NUMBER, item, re.ASCII):
        return [_number(Decimal(item))]
    if match := _RANGE.fullmatch(item):
        return _range(item, Decimal(match[1]), Decimal(match[2]), Decimal(match[3]) if match[3] else None)
    if ".." in _PIECE.sub(lambda piece: piece[0][0], item):
        raise InputError(f"'{shorten(item)}' is not a range of plain numbers. Write 10..20, or 10..20 step 2.")
    if re.fullmatch(r"[\d.]+[-–:][\d.]+", item):
        raise InputError(f"'{shorten(item)}' looks like a range. Write it with two dots, as in 10..20.")
    return [read(item)]


def _range(item: str, first: Decimal, last: Decimal, step: Decimal | None) -> Iterable[int | float]:
    """In decimal arithmetic, so that steps of 0.1 land on 0.3 and reach the end."""
    if last < first:
        raise InputError(f"the range '{item}' runs backwards. Write FIRST..LAST or FIRST..LAST..STEP, smallest first.")
    if step is None and not all(end == end.to_integral_value() for end in (first, last)):
        raise InputError(f"the range '{item}' needs a step, as in {item}..0.1.")
    if step is not None and (step <= 0 or 0 < last - first < step):
        raise InputError(f"the step in '{item}' must be above 0 and fit in the range. Write FIRST..LAST..STEP.")
    stride = step or Decimal(1)
    return (_number(first + index * stride) for index in range(int((last - first) / stride) + 1))


def _number(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)
