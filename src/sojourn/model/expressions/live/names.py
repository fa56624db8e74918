"""What a model declares for its live expressions to read."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Readable:
    """The names in one model, as they are written there."""

    stations: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    joins: tuple[str, ...] = ()
    pools: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    # Each that a source's `attributes` or an `assign` sets. None if a Python function sets some.
    attributes: tuple[str, ...] | None = ()
    server_attributes: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
