"""Keeps a model's scenarios apart from it, and says which one an error came from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from sojourn.errors import SojournError, shorten
from sojourn.model.network import Network
from sojourn.runner.execution.failures import ExecutionError


@contextmanager
def in_scenario(name: str | None, line: int | None = None) -> Iterator[None]:
    """The model's errors inside the block name this scenario, if there is one, and its line."""
    try:
        yield
    except SojournError as error:
        if name is not None and not isinstance(error, ExecutionError):
            error.cause = f"in scenario '{shorten(name)}', " + error.cause
            error.line = error.line or line
        raise


def without_scenarios(model: Network) -> Network:
    """A copy whose scenarios can't be mistaken for part of the question."""
    return model.copy_with(
        {key: value for key, value in model.written().items() if key != "scenarios"}
    )
