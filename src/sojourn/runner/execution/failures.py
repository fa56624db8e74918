"""Failures of the place where work runs or is kept. They say nothing about the model, so they end a whole sweep."""

from __future__ import annotations

from sojourn.errors import InputError, KeyPath, NoAnswerError, SojournError


class ExecutionError(SojournError):
    def __init__(
        self, cause: str, path: KeyPath = (), file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, "")  # with None, the model's file would be named as the place


class UnusablePlaceError(ExecutionError, InputError):
    pass


class LostWorkError(ExecutionError, NoAnswerError):
    pass
