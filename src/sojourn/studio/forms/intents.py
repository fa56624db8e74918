"""Changes to one part of a value. Each is applied to the value as it is when its turn comes."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from typing import Literal

from sojourn.errors import InputError, SojournError
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Call, Expression, Name, Number, Operation
from sojourn.studio.editing.change import Change, Place
from sojourn.studio.forms.shapes import SHAPES
from sojourn.studio.forms.terms import (
    COMPARISONS,
    Clause,
    Surroundings,
    arguments_of,
    changeover_in,
    clauses_of,
    factors,
    on_change_of_class,
    product,
)
from sojourn.studio.forms.timetable_text import write_timetable
from sojourn.studio.forms.timetables import TimetableRow, TimetableRows, clock_text, locate, zero_of

GONE = "this has changed meanwhile, and no longer has that part. Enter it again."


class ValueChange(Change):
    """A change to the expression at `path`."""

    path: Place

    def _whole(self, document: Document) -> Expression | None:
        with suppress(SojournError):
            return parse(text) if isinstance(text := at(document.data, self.path), str) else None
        return None

    def now(self, document: Document) -> Expression | None:
        """The value or, of a set-up between classes, its length."""
        return changeover_in(whole := self._whole(document)) or whole

    def put(self, document: Document, node: Expression) -> None:
        """Puts it in place of what `now` gives."""
        is_changeover = changeover_in(self._whole(document))
        document.put(self.path, str(on_change_of_class(node) if is_changeover else node))


class SetChangeover(ValueChange):
    """Whether a set-up is needed only between classes, or how long it takes."""

    do: Literal["changeover"]
    is_on: bool | None = None
    text: str | None = None

    def apply(self, document: Document) -> None:
        node = self.now(document) if self.text is None else self.text and parse(self.text)
        if not isinstance(node, Expression):
            document.remove(self.path)
        elif self.is_on is None:
            self.put(document, node)
        else:
            document.put(self.path, str(on_change_of_class(node) if self.is_on else node))


class SetArgument(ValueChange):
    """One argument of a distribution, or of a rule such as `ps`, which may do without it."""

    do: Literal["argument"]
    name: str
    text: str

    def apply(self, document: Document) -> None:
        node = self.now(document)
        if not (call := node and arguments_of(node)):
            raise InputError(GONE)
        function, arguments = call
        if function in SHAPES and self.name not in SHAPES[function].arguments:
            raise InputError(GONE)
        if self.text:
            arguments[self.name] = parse(self.text)
        elif function in SHAPES:
            raise InputError("it can't be left empty. Give a number.")
        else:
            arguments.pop(self.name, None)
        unnamed = [arguments.pop("...")] if "..." in arguments else []
        call_again = Call(function, tuple(unnamed), tuple(arguments.items()))
        self.put(document, call_again if call_again.children else Name(function))


def _rounded(number: float) -> Number:
    return Number(float(f"{number:.4g}"))


def _mean_of(node: Expression | None, around: Surroundings) -> Expression:
    """As written if it can be, so that a unit or a parameter stays. The rest may be wrong."""
    if node is None:
        return Number(1.0)
    if isinstance(node, Call) and (call := arguments_of(node)):
        if "mean" in call[1]:
            return call[1]["mean"]
        if (mean := around.mean(node)) is None:
            own = [mean for each in call[1].values() if (mean := around.mean(each))]
            mean = sum(own) / len(own) if own else 1.0
        return _rounded(mean)
    with suppress(SojournError):
        around.number(node)
        return node
    return _rounded(around.mean(node) or 1.0)


class Reshape(ValueChange):
    """Another distribution, one number or a timetable, with the mean that the value has now."""

    do: Literal["shape"]
    shape: str
    first: str = "1"  # where the key has no value yet

    def apply(self, document: Document) -> None:
        around = Surroundings(document.data)
        node = self.now(document) or parse(self.first)
        terms, per = around.split_period(factors(node))
        if located := locate(node, around):
            peak = max(located.values, key=lambda value: around.mean(value) or 0)
            others = [term for level in located.levels for term in level.others]
            terms, per = [("*", peak), *others], max(level.per for level in located.levels)
        amount = product(terms)
        if self.shape == "timetable":
            if not located:
                rows = _first_rows(amount, per, around, document)
                write_timetable(document, self.path, rows, is_new=True)
        elif self.shape in SHAPES:
            self.put(document, self._drawn(amount, around))
        else:
            kept = amount if located else _mean_of(amount, around)
            self.put(document, Operation("/", kept, parse(per)) if per else kept)

    def _drawn(self, node: Expression, around: Surroundings) -> Expression:
        mean = _mean_of(node, around)
        size, before = around.mean(mean) or 1.0, (arguments_of(node) or ("", {}))[1]
        arguments = {
            name: mean if own.first == 1 else _rounded(own.first * (size if own.has_unit else 1))
            for name, own in SHAPES[self.shape].arguments.items()
        }
        if "sd" in arguments and "sd" in before and around.mean(before["sd"]):
            arguments["sd"] = before["sd"]
        return Call(self.shape, (), tuple(arguments.items()))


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
    return TimetableRows(rows=rows, per=per, factor=factor)


class SetTimetable(ValueChange):
    """All its rows."""

    do: Literal["timetable"]
    table: TimetableRows

    def apply(self, document: Document) -> None:
        write_timetable(document, self.path, self.table)


class SetRate(ValueChange):
    """Its number or its unit. A number that is typed with a unit of its own keeps that."""

    do: Literal["rate"]
    amount: str | None = None
    per: str | None = None

    def apply(self, document: Document) -> None:
        around = Surroundings(document.data)
        terms, per = around.split_period(factors(self.now(document) or Number(1.0)))
        if self.amount == "":
            raise InputError("it can't be left empty. For no arrivals, type 0.")
        if self.amount is not None:
            terms, own = around.split_period(factors(parse(self.amount)))
            per = own or per
        per = per if self.per is None else self.per
        document.put(self.path, str(product(terms + [("/", parse(per or "1"))] * bool(per))))


class SwitchArrivals(Change):
    """From gaps to a rate or back, with as many arrivals as before."""

    do: Literal["arrivals"]
    path: Place
    key: Literal["interarrival", "rate"]

    def apply(self, document: Document) -> None:
        around, mean = Surroundings(document.data), None
        other = at(document.data, (*self.path, "rate" if self.key != "rate" else "interarrival"))
        with suppress(SojournError):
            mean = around.mean(parse(str(other)))
        if self.key == "interarrival":
            text = f"exponential(mean={_rounded(1 / (mean or 0.2))})"
        elif around.seconds:
            per = {"ms": "second", "day": "day"}.get(around.unit, "hour")
            size = around.number(Operation("*", Number(1.0), Name(per)))
            text = f"{_rounded(size / (mean or 5))} / {per}"
        else:
            text = str(_rounded(1 / (mean or 5)))
        document.put((*self.path, self.key), text)
        for key in {"interarrival", "rate", "times"} - {self.key}:
            document.remove((*self.path, key))


class SetClause(ValueChange):
    """One line of a condition. With no `place` it is a new one, and an empty `left` removes it."""

    do: Literal["clause"]
    place: int | None = None
    left: str | None = None
    operator: str | None = None
    right: str | None = None
    word: Literal["and", "or"] | None = None

    def apply(self, document: Document) -> None:
        node = self.now(document)
        word, clauses = (node and clauses_of(node)) or ("and", [])
        given = self.model_dump(include=set(Clause._fields), exclude_none=True)
        if self.place is None:
            clauses += [Clause(**given)] if self.left else []
        elif self.place not in range(len(clauses)):
            raise InputError(GONE)
        elif self.left == "":
            del clauses[self.place]
        elif self.right == "":
            raise InputError("it can't be left empty. Give a value to compare with.")
        else:
            own = clauses[self.place]._replace(**given)
            is_bare = own.operator in COMPARISONS and not own.right
            clauses[self.place] = own._replace(right="1") if is_bare else own
        if not clauses:
            document.remove(self.path)
            return
        trees = [clause.tree() for clause in clauses]
        whole = reduce(lambda left, right: Operation(self.word or word, left, right), trees)
        document.put(self.path, str(whole))


FormChange = (
    SetArgument | Reshape | SetTimetable | SetRate | SwitchArrivals | SetClause | SetChangeover
)
