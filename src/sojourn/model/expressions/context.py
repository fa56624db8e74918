"""What a model's expressions can refer to: its parameters, names, time unit and data files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sojourn.errors import InputError, plain, shorten
from sojourn.io.files import confined
from sojourn.io.tables.options import ColumnRequest, HeaderUnit
from sojourn.io.units import milliseconds_in, parts_of, unit_named
from sojourn.model.distributions.base import Floats
from sojourn.model.expressions import tree
from sojourn.model.expressions.dimensions import TIMES, Measure
from sojourn.model.expressions.live.names import Readable
from sojourn.model.expressions.values import checked

MILLISECONDS = {"second": 1e3, "minute": 6e4, "hour": 3.6e6, "day": 8.64e7, "week": 6.048e8}
TIME_UNITS = {"ms": 1.0, "s": 1e3, "min": 6e4, "h": 3.6e6, "day": 8.64e7}


def standard_unit(unit: str) -> str:
    """The short name of a unit that converts, however it was spelled.

    Any other unit is only a label.
    """
    word = unit.strip().lower().rstrip(".")
    short = unit_named(word)
    return short if short in TIME_UNITS and short and word != "m" else unit


@dataclass
class Context:
    """What stays the same from one replication to the next.

    It carries the data, so workers need no files.
    """

    parameters: Mapping[str, tree.Expression] = field(default_factory=dict)
    time_unit: str | None = None
    folder: Path = Path()
    # Replayed timestamps count from it, so that they agree with the intervals' labels.
    clock: str | None = None
    columns: dict[ColumnRequest, Floats] = field(default_factory=dict)
    root: Path | None = None
    header_units: dict[ColumnRequest, HeaderUnit] = field(default_factory=dict)
    readable: Readable = field(default_factory=Readable)

    def column(self, request: ColumnRequest) -> Floats:
        """A data file's column in the model's unit. Each is read only once."""
        if request not in self.columns:
            from sojourn.io.tables.columns import read_column

            if self.root is not None:
                confined(self.root, self.folder, request.file)
            values, unit = read_column(self.folder, request, self.time_unit, self.clock)
            if unit is not None:
                self._require_common_unit(unit)
                self.header_units[request] = unit
            self.columns[request] = values
        return self.columns[request]

    def _require_common_unit(self, unit: HeaderUnit) -> None:
        for other in self.header_units.values() if self.time_unit is None else ():
            if other.seconds != unit.seconds:
                headers = f"'{shorten(other.header)}' and '{shorten(unit.header)}'"
                raise InputError(
                    f"the columns {headers} have different units. Give the model a time_unit."
                )

    def duration(self, text: str, measure: Measure | None) -> float:
        """A length such as 1 h 30 min in the model's unit, at a key of this measure."""
        parts = parts_of(text)
        for number, word in parts:
            if word in self.parameters:
                count, other = plain(number), {"s": "sec", "min": "mins", "h": "hr"}.get(word)
                cure = f"or {count} {other} for the time" if other else "or rename the parameter"
                raise InputError(
                    f"'{shorten(text)}' can't be read: {word} is a parameter. "
                    f"Write {count} * {word} for it, {cure}."
                )
            if word == "m" and len(parts) == 1 and measure not in (*TIMES, Measure.RATE):
                raise InputError(
                    f"'{text}' can't be read: m may be minutes or millions. Write min, or e6."
                )
        return checked(self.in_time_unit(milliseconds_in(text), text))

    def in_time_unit(self, milliseconds: float, written: str) -> float:
        """A length in the model's unit, which must be one that converts."""
        unit = self.time_unit
        if unit is None or unit not in TIME_UNITS:
            found = f"'{shorten(unit)}'" if unit else "not given"
            raise InputError(
                f"'{shorten(written)}' needs the model's time_unit to be ms, s, min, h or day, but "
                f"it is {found}."
            )
        return milliseconds / TIME_UNITS[unit]
