"""Changes to one part of a value. Each is applied to the value as it is when its turn comes."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from typing import Literal

from sojourn.errors import InputError, SojournError
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Expression, Number, Operation
from sojourn.studio.editing.change import Change, Place
from sojourn.studio.forms.terms import (
    COMPARISONS,
    Changeover,
    Clause,
    Surroundings,
    changeover_in,
    clauses_of,
    factors,
    product,
)
from sojourn.studio.forms.timetable_text import write_timetable
from sojourn.studio.forms.timetables import TimetableRows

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
        changeover = changeover_in(whole := self._whole(document))
        return changeover.length if changeover else whole

    def put(self, document: Document, node: Expression) -> None:
        """Puts it in place of what `now` gives."""
        changeover = changeover_in(self._whole(document))
        document.put(
            self.path, str(changeover._replace(length=node).tree() if changeover else node)
        )


class SetChangeover(ValueChange):
    """What must change for a set-up to be needed, if anything, or how long it takes."""

    do: Literal["changeover"]
    of: Literal["", "class", "step"] | None = None
    text: str | None = None

    def apply(self, document: Document) -> None:
        node = self.now(document) if self.text is None else self.text and parse(self.text)
        if not isinstance(node, Expression):
            document.remove(self.path)
        elif self.of is None:
            self.put(document, node)
        else:
            document.put(self.path, str(Changeover(node, self.of).tree() if self.of else node))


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
