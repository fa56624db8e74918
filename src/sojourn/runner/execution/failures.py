"""Failures of the place where work runs or is kept.

They say nothing about the model, so they end a whole sweep or search.
"""

from __future__ import annotations

from sojourn.errors import InputError, KeyPath, NoAnswerError, SojournError


class ExecutionError(SojournError):
    """The workers, the cluster or the folder failed. It never names the model's file."""

    def __init__(
        self, cause: str, path: KeyPath = (), file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, "")  # with None, the model's file would be named as the place


class UnusablePlaceError(ExecutionError, InputError):
    """The scheduler or the folder that was given can't be used."""


class LostWorkError(ExecutionError, NoAnswerError):
    """Work was started, and its worker or its scheduler went away."""
