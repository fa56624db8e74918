"""What a reader must know about a result, in a form that code can act on without reading it."""

from __future__ import annotations

from typing import Any, Literal

NoteKind = Literal[
    "method",  # how the figures were got: no cause for a warning
    "remark",  # what was assumed, chosen or left out, where that puts no figure in doubt
    "warning",  # a figure is in doubt, for a cause that no code needs to tell from another
    "overloaded",  # the subject falls further behind for as long as jobs come
    "sheds_load",  # the subject is offered more than it can serve, and loses the rest
    "unfinished",  # jobs were still there when the run ended
]


class Note(str):
    """A sentence for people, with a kind and a subject for code.

    It is text, so that `result.notes` can be printed, joined and searched as it is.
    """

    kind: NoteKind
    subject: str | None  # the station or pool, if it is about one

    def __new__(cls, text: str, kind: NoteKind = "warning", subject: str | None = None) -> Note:
        note = super().__new__(cls, text)
        note.kind, note.subject = kind, subject
        return note

    @property
    def is_warning(self) -> bool:
        """Whether it puts a figure in doubt."""
        return self.kind not in ("method", "remark")

    @property
    def is_overload(self) -> bool:
        """Whether its subject gets more work than it can do."""
        return self.kind in ("overloaded", "sheds_load")

    def reworded(self, text: str) -> Note:
        """The same kind of note on the same subject, in other words."""
        return Note(text, self.kind, self.subject)

    def __reduce__(self) -> tuple[Any, ...]:
        return Note, (str(self), self.kind, self.subject)
