"""Ctrl-C, turned into the one exception that every study raises for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `result` is the study's answer so far, marked as partial, or None if it had none."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


@contextmanager
def on_interrupt(so_far: Callable[[], Any]) -> Iterator[None]:
    """Ctrl-C inside the block becomes `Interrupted`, with what `so_far` then returns.

    The outermost block has the last word, so a study that calls another carries its own answer.
    """
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(so_far()) from None
