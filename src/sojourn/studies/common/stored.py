"""The types of a record's fields: how each is written in JSON, and what is checked on reading.

Records and their parts are plain dataclasses, so making one checks nothing and costs nothing.
Pydantic writes and reads them from their annotations.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sized
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    PlainSerializer,
    SerializationInfo,
    TypeAdapter,
    ValidationInfo,
    computed_field,
    model_validator,
)
from pydantic_core import PydanticUseDefault

from sojourn.model.keys import map_leaves
from sojourn.notes import Note, NoteKind
from sojourn.render.spreadsheet import bound
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.measure_entries import MeasureFacts

T = TypeVar("T")

Number = Annotated[float, Field(gt=-1e100, lt=1e100, strict=True)]
Size = Annotated[float, Field(ge=0, lt=1e100, strict=True)]
Count = Annotated[int, Field(ge=0, lt=2**128, strict=True)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]


def stored_as(shape: Any, read: Callable[..., Any], write: Callable[..., Any]) -> Any:
    """For `Annotated[T, ...]`: the JSON is checked as `shape`, and `read` then makes the T."""
    stored = Annotated[shape, AfterValidator(read), PlainSerializer(write, return_type=Any)]
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(stored))


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def as_data(part: Any) -> dict[str, Any]:
    """A record, or any part of one, as JSON can hold it.

    If any of its addresses are of the model's own measures, `measures` holds their facts.
    """
    met: dict[str, MeasureFacts] = {}
    data: dict[str, Any] = _adapter(type(part)).dump_python(part, by_alias=True, context=met)
    return data | ({"measures": [asdict(each) for each in met.values()]} if met else {})


@dataclass(frozen=True)
class _WrittenMeasures:
    measures: tuple[MeasureFacts, ...] = ()


def from_data(shape: type[T], data: Any) -> T:
    """The reverse of `as_data`. It raises pydantic's ValidationError."""
    written = _adapter(_WrittenMeasures).validate_python(data if isinstance(data, dict) else {})
    part: T = _adapter(shape).validate_python(data, context=written.measures)
    return part


def _default(_: object) -> None:
    raise PydanticUseDefault


_UNREAD = Annotated[Any, BeforeValidator(_default)]

# Only on a result that was just computed, such as its tallies. It needs a default.
Live = Annotated[
    T, GetPydanticSchema(lambda _, handler: handler.generate_schema(_UNREAD)), Field(exclude=True)
]


def _without_nonsense(named: tuple[Any, ...]) -> tuple[Any, ...]:
    if not all(0 <= each < 1e100 for each in named if isinstance(each, int | float)):
        raise ValueError("its numbers should be finite, and not negative")
    return named


# A NamedTuple of sizes and counts that is written with its names, and not as a list.
Keyed = Annotated[
    T,
    AfterValidator(_without_nonsense),
    PlainSerializer(lambda named: named._asdict(), return_type=Any),
]


def as_written(value: Any) -> Any:
    """A value of the user's, such as an expression or a function, as numbers and text."""

    def leaf(part: Any) -> Any:
        is_finite = isinstance(part, float) and math.isfinite(part)
        if part is None or isinstance(part, int | str) or is_finite:
            return part
        return getattr(part, "__name__", str(part))

    return map_leaves(value, leaf)


Written = Annotated[T, PlainSerializer(as_written, return_type=Any)]


@dataclass(frozen=True)
class WrittenEstimate:
    """An estimate as a file holds it. Subclass it for a figure that has more keys."""

    value: Number | None
    low: Number | None = None
    high: Number | None = None
    exact: Number | None = None
    unbounded: bool = False  # on both sides, which would otherwise read as having no interval

    def estimate(self) -> Estimate:
        """An interval with only one end has no bound on the other side."""
        value, low, high = self.value, self.low, self.high
        if low is None and high is None and not self.unbounded:
            return Estimate(value, exact=self.exact)
        if value is not None and low is not None and high is not None:
            slack = 1e-6 * max(abs(low), abs(high)) + 1e-12
            if not low - slack <= value <= high + slack:
                raise ValueError("the value lies outside its own interval")
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        return Estimate(value, low, high, self.exact)


def estimate_data(estimate: Estimate) -> dict[str, float | None]:
    """The keys that `WrittenEstimate` reads."""
    data = {"value": estimate.value, "low": bound(estimate.low), "high": bound(estimate.high)}
    if estimate.low == -math.inf and estimate.high == math.inf:
        data["unbounded"] = True
    return data if estimate.exact is None else data | {"exact": estimate.exact}


def _address_text(address: str, info: SerializationInfo) -> str:
    if isinstance(address, Address) and address.measure and info.context is not None:
        info.context.setdefault(address.measure.name, address.measure)
    return str(address)


def _estimates_data(estimates: dict[str, Estimate], info: SerializationInfo) -> dict[str, Any]:
    return {_address_text(address, info): estimate_data(own) for address, own in estimates.items()}


def _address(text: str, info: ValidationInfo) -> Address:
    address = Address.parse(text, info.context or ())
    if address is None or address != text:
        raise ValueError("it is not the address of a metric")
    return address


StoredEstimate = Annotated[
    Estimate, stored_as(WrittenEstimate, WrittenEstimate.estimate, estimate_data)
]
StoredAddress = Annotated[Address, stored_as(str, _address, _address_text)]
# Keyed by `Address`, which is typed as str so that `estimates["Desk.wait"]` is allowed.
Estimates = Annotated[
    dict[Any, Estimate], stored_as(dict[StoredAddress, StoredEstimate], dict, _estimates_data)
]


def require_same_length(*lists: Sized) -> None:
    """For a record's validator, where a page will pair these lists up."""
    if len(set(map(len, lists))) > 1:
        raise ValueError("its lists differ in length")


@dataclass(frozen=True)
class _WrittenNote:
    text: str
    kind: NoteKind
    subject: str | None = None


# Sojourn 0.1 stored only a note's text.
_OLD_NOTES: list[tuple[NoteKind, str]] = [
    ("method", "Steady state:|Precision:|The timetable replaces|Jobs are long"),
    ("unfinished", "Some jobs were still there"),
    ("sheds_load", r"(?P<subject>.+?) is overloaded \(offered load"),
    ("overloaded", "(?P<subject>.+?) is overloaded"),
]


def _old_kind(text: object) -> dict[str, str | None]:
    for kind, opening in _OLD_NOTES:
        if found := re.match(opening, str(text), re.DOTALL):
            return {"kind": kind, "subject": found.groupdict().get("subject")}
    return {"kind": "warning"}


_StoredNote = Annotated[
    Note, stored_as(_WrittenNote, lambda own: Note(own.text, own.kind, own.subject), str)
]


@dataclass(kw_only=True, eq=False, repr=False)
class Noted:
    """Anything with notes. In JSON `notes` is their text, and `note_kinds` says what each is."""

    notes: list[_StoredNote] = field(default_factory=list)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def note_kinds(self) -> list[dict[str, str | None]]:
        """The `kind` and `subject` of each note."""
        return [{"kind": note.kind, "subject": note.subject} for note in self.notes]

    @model_validator(mode="before")
    @classmethod
    def _with_kinds(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(texts := data.get("notes"), list):
            return data
        kinds = data.get("note_kinds", list(map(_old_kind, texts)))
        if not isinstance(kinds, list) or not all(isinstance(kind, dict) for kind in kinds):
            raise ValueError("its note_kinds should be a list of groups of keys")
        require_same_length(texts, kinds)
        return data | {"notes": [k | {"text": text} for k, text in zip(kinds, texts, strict=True)]}
