"""Fitted routes, as lines of the model file."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.model.keys import EXIT
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.writer import (
    ModelWriter,
    choice,
    entry,
)


def onward_lines(
    writer: ModelWriter, depth: int, own: RoutingFit, inherited: RoutingFit
) -> Iterator[str]:
    """The routing keys that differ from those `inherited`."""
    for key, shares in own.keys.items():
        if shares and shares != (getattr(inherited, key) or {EXIT: 1.0}):
            yield from entry(depth, key, choice(shares))
