"""What only the user can settle about a table, in a form that a page can offer as choices."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sojourn.errors import InputError


@dataclass(frozen=True)
class OpenQuestion:
    """An ambiguity, and the ways to settle it."""

    text: str  # the whole message, with its cure
    columns: tuple[str, ...]  # the headers that it is about
    # Each is the options to add, by their names on the command line, as in {"dates": "dmy"}.
    # An option that may be repeated keeps its earlier values too.
    answers: tuple[Mapping[str, str], ...]


class AmbiguityError(InputError):
    """A table that can be read in more than one way."""

    def __init__(self, question: OpenQuestion) -> None:
        super().__init__(question.text)
        self.question = question

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question,)


def asking(
    refusal: InputError | str, columns: list[str], *answers: Mapping[str, str]
) -> InputError:
    """The same refusal, with the options that would each settle it."""
    return AmbiguityError(OpenQuestion(str(refusal), tuple(columns), answers))
