"""The JSON of `sojourn run`."""

from __future__ import annotations

from sojourn.studies.common.old_reader import Figure, Part, Size


class Interval(Part):
    start: Size
    end: Size
    label: str
    estimates: dict[str, Figure]
