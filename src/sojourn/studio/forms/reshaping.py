"""Changes to a distribution, and from one kind of value to another with the same mean."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Literal

from sojourn.errors import InputError, KeyPath, SojournError, shorten
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.clock import clock_text
from sojourn.model.declarations import kind_at
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Call, Expression, Name, Number, Operation, Text, list_of
from sojourn.model.network import Network
from sojourn.studio.editing.change import Change, Place
from sojourn.studio.editing.needs import place_in_words
from sojourn.studio.forms.draws import PARAMETER, DrawParts, draw_in
from sojourn.studio.forms.intents import GONE, ValueChange
from sojourn.studio.forms.shapes import SHAPES, ShapeArgument
from sojourn.studio.forms.terms import Surroundings, arguments_of, factors, product
from sojourn.studio.forms.timetable_text import write_timetable
from sojourn.studio.forms.timetables import (
    CYCLES,
    TimetableRow,
    TimetableRows,
    in_seconds,
    locate,
    locate_within,
    zero_of,
)
from sojourn.studio.references import expressions

FIRST_FILE = "values.csv"
FIRST_GAP = 5.0


class SetArgument(ValueChange):
    """One argument of a distribution, or of a rule such as `ps`, which may do without it."""

    do: Literal["argument"]
    name: str
    text: str

    def apply(self, document: Document) -> None:
        node = self.now(document)
        draw = node and (draw_in(node, Surroundings(document.data)) or DrawParts(node))
        if not (draw and (call := arguments_of(draw.core))):
            raise InputError(GONE)
        function, arguments = call
        shape = SHAPES.get(function)
        if shape and self.name not in shape.arguments:
            raise InputError(GONE)
        if self.text:
            is_list = shape and shape.arguments[self.name].shares
            arguments[self.name] = parse(_listed(self.text) if is_list else self.text)
        elif shape:
            raise InputError("it can't be left empty. Give a number.")
        else:
            arguments.pop(self.name, None)
        unnamed = [arguments.pop("...")] if "..." in arguments else []
        core = Call(function, tuple(unnamed), tuple(arguments.items()))
        self.put(document, draw._replace(core=core if core.children else Name(function)).tree())


def _listed(text: str) -> str:
    """A column that is pasted into a box has only spaces between its numbers."""
    return "[" + re.sub(r"(?<=[\d%])\s+(?=[\d.])|\s*;\s*", ", ", text.strip("[] ")) + "]"


class Adjust(ValueChange):
    """One of the things that may be done to each draw."""

    do: Literal["adjust"]
    factor: str | None = None
    chance: str | None = None
    is_whole: bool | None = None
    is_once: bool | None = None

    def apply(self, document: Document) -> None:
        node = self.now(document)
        if not (draw := node and draw_in(node, Surroundings(document.data))):
            raise InputError(GONE)
        if self.factor is not None:
            draw = draw._replace(factors=tuple(factors(parse(self.factor))) if self.factor else ())
        if self.chance is not None:
            draw = draw._replace(chance=parse(self.chance) if self.chance else None)
        flags = self.model_dump(include={"is_whole", "is_once"}, exclude_none=True)
        self.put(document, draw._replace(**flags).tree())


def _rounded(number: float) -> Number:
    return Number(float(f"{number:.4g}"))


def _mean_of(node: Expression, around: Surroundings) -> Expression | None:
    """As written if it can be, so that a unit or a parameter stays. The rest may be wrong."""
    arguments = ((isinstance(node, Call) and arguments_of(node)) or ("", {}))[1]
    if "mean" in arguments:
        return arguments["mean"]
    with suppress(SojournError):
        around.number(node)
        return node
    mean = around.mean(node)
    return _rounded(mean) if mean else None


def _note_lost_mean(document: Document, path: KeyPath) -> None:
    value = shorten(str(at(document.data, path)))
    document.remarks.append(
        f"The old mean of {place_in_words(path)} is not known, so {value} is only a guess."
    )


class Reshape(ValueChange):
    """Another distribution, one number or a timetable, with the mean that the value has now."""

    do: Literal["shape"]
    shape: str
    first: str = "1"  # where the key has no value yet

    def apply(self, document: Document) -> None:
        around = Surroundings(document.data, document.folder)
        node = self.now(document) or parse(self.first)
        draw, located = draw_in(node, around), locate(node, around)
        terms, per = around.split_period(factors(node))
        if located and not (draw and located.levels[-1].parameter):
            peak = max(located.values, key=lambda value: around.mean(value) or 0)
            others = [term for level in located.levels for term in level.others]
            terms, per = [("*", peak), *others], max(level.per for level in located.levels)
            if self.shape == "fixed":
                self.put(document, product(terms + [("/", parse(per or "1"))] * bool(per)))
            if self.shape in ("fixed", "timetable"):
                return
            draw = None
            document.remarks.append(
                f"{place_in_words(self.path)} no longer follows its timetable. "
                f"It keeps the highest row, {shorten(str(peak))}."
            )
        if self.shape == "timetable":
            rows = _first_rows(product(terms), per, around, document)
            write_timetable(document, self.path, rows, is_new=True)
            return
        draw = draw or DrawParts(product(terms))
        if self.shape == "fixed":  # of all that was done to each draw, only the factors stay
            unscaled = draw._replace(factors=(), is_once=False).tree()
            kept = [*draw.factors, *([("/", parse(per))] if per and not draw.factors else [])]
            draw = DrawParts(unscaled, factors=tuple(kept))
        mean = _mean_of(draw.core, around)
        core = self._core(draw.core, mean or _guess(draw.core, around), around)
        self.put(document, draw._replace(core=core).tree())
        is_scaled = self.shape in SHAPES and SHAPES[self.shape].arguments.keys() != {"mean"}
        is_lost = not mean or (is_scaled and not around.mean(mean))
        if is_lost and (self.shape == "fixed" or self.shape in SHAPES):
            _note_lost_mean(document, self.path)

    def _core(self, old: Expression, mean: Expression, around: Surroundings) -> Expression:
        if self.shape == "file":
            return Call("empirical", (), (("file", Text(FIRST_FILE)),))
        if self.shape.startswith(PARAMETER):
            return Name(self.shape.removeprefix(PARAMETER))
        if self.shape not in SHAPES:
            return mean
        size, before = around.mean(mean) or 1.0, (arguments_of(old) or ("", {}))[1]
        kind = kind_at(Network, self.path)
        is_count = kind is not None and kind.measure is Measure.COUNT

        def first(own: ShapeArgument) -> Expression:
            amount = own.first * (size if own.has_unit else 1)
            if not own.shares:
                return mean if own.first == 1 else _rounded(amount)
            whole = is_count and own.has_unit
            values = [max(round(amount), 1) if whole else amount * part for part in own.shares]
            return list_of(list(map(_rounded, values)))

        arguments = {name: first(own) for name, own in SHAPES[self.shape].arguments.items()}
        if "sd" in arguments and "sd" in before and around.mean(before["sd"]):
            arguments["sd"] = before["sd"]
        return Call(self.shape, (), tuple(arguments.items()))


def _guess(node: Expression, around: Surroundings) -> Expression:
    """For a mean that isn't known: the middle of whichever of the value's parts are numbers."""
    means = [mean for part in node.children if (mean := around.mean(part))]
    return _rounded(sum(means) / len(means) if means else 1.0)


def _first_rows(
    amount: Expression, per: str, around: Surroundings, document: Document
) -> TimetableRows:
    """They all have the same value, so that the model means what it did."""
    factor, value = "", str(amount)
    try:
        value = value if around.number(amount) < float("inf") else "1"
    except SojournError:
        factor, value = value, "1"
    is_first = not around.clock and "timetable(" not in str(document.data)
    opens = 8 * 3600 if is_first else zero_of(around)
    times = [opens + 4 * 3600 * place for place in range(3)]
    rows = [
        TimetableRow(day=int(time // 86400) + 1, start=clock_text(time), value=value)
        if around.seconds
        else TimetableRow(start=str(60 * place), value=value)
        for place, time in enumerate(times)
    ]
    repeat = "day" if _has_cycle(document, around) else ""
    return TimetableRows(rows=rows, per=per, factor=factor, repeat=repeat)


def _has_cycle(document: Document, around: Surroundings) -> bool:
    """Beside days or weeks that repeat, staff who left at 17:00 for good would be a slip."""
    for _, text, _ in expressions(document.data):
        with suppress(SojournError):
            located = locate_within(parse(text)) if "timetable" in text else None
            if located and in_seconds(located.period(around) or 0, around) in CYCLES.values():
                return True
    return False


class SwitchArrivals(Change):
    """From gaps or times to a rate, or back to gaps, with as many arrivals as before."""

    do: Literal["arrivals"]
    path: Place
    key: Literal["interarrival", "rate"]

    def apply(self, document: Document) -> None:
        around = Surroundings(document.data, document.folder)
        known = self._mean_gap(document, around)
        gap = known or FIRST_GAP
        if self.key == "interarrival":
            text = f"exponential(mean={_rounded(gap)})"
        elif around.seconds:
            per = {"ms": "second", "day": "day"}.get(around.unit, "hour")
            size = around.number(Operation("*", Number(1.0), Name(per)))
            text = f"{_rounded(size / gap)} / {per}"
        else:
            text = str(_rounded(1 / gap))
        document.put((*self.path, self.key), text)
        for key in {"interarrival", "rate", "times"} - {self.key}:
            document.remove((*self.path, key))
        if not known:
            _note_lost_mean(document, (*self.path, self.key))

    def _mean_gap(self, document: Document, around: Surroundings) -> float | None:
        gaps, rate, times = (
            at(document.data, (*self.path, key)) for key in ("interarrival", "rate", "times")
        )
        with suppress(SojournError):
            if isinstance(times, list) and times[1:]:
                ends = [around.number(parse(str(times[end])), Measure.MOMENT) for end in (0, -1)]
                return max(ends[1] - ends[0], 0) / (len(times) - 1)
            if (gaps or rate) and (mean := around.mean(parse(str(gaps or rate)))):
                return mean if gaps else 1 / mean
        return None
