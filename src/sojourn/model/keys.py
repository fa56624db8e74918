"""The types of keys' values, and the base class that turns pydantic's complaints into ours."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Any, NoReturn

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError

from sojourn.errors import InputError, SojournError, listing, shorten, suggest, under
from sojourn.model.clock import is_time_of_day
from sojourn.model.expressions.syntax import expression, parse
from sojourn.model.expressions.tree import (
    Duration,
    Expression,
    Items,
    Number,
    Numbers,
    Percentage,
    Text,
)
from sojourn.model.other_words import cure_for
from sojourn.vocabulary import Noun

EXIT = "exit"
LOST = "lost"  # a destination too, unless a node has the name
SYSTEM = "system"
ONE_OF = "one_of"

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_SPECIAL_NUMBERS = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "nan": math.nan}


def amount(value: object) -> Any:
    """A number as a number, text as checked text, and anything else as an expression."""
    if isinstance(value, str):
        text = value.strip()
        if _NUMBER.fullmatch(text):
            return int(text) if len(text) < 19 and text.lstrip("+-").isdigit() else float(text)
        if (special := text.lower().replace(".", "", 1)) in _SPECIAL_NUMBERS:
            return _SPECIAL_NUMBERS[special]
        parse(text)
        return text
    if isinstance(value, Mapping):
        raise InputError(
            "it takes one value, but it is a group of keys. For a value that differs by class, "
            "use a station's per_class, or a rule such as 5 if job.class == 'vip' else 8."
        )
    if value is None:
        raise InputError("it has no value. Give one, or remove the key.")
    if (
        isinstance(value, Integral)
        and not isinstance(value, bool | np.timedelta64)
        and abs(int(value)) < 2**63
    ):
        return int(value)
    tree = expression(value)
    if isinstance(tree, Number):
        return tree.value
    if isinstance(tree, Duration | Percentage) or (
        isinstance(tree, Text) and is_time_of_day(tree.text)
    ):
        return tree.text
    if isinstance(tree, Numbers):
        return list(tree.values)
    if isinstance(tree, Items):
        return [amount(item) for item in tree.items]
    return tree


def name(value: object) -> str:
    """A name, from text or from the node that has it."""
    value = getattr(value, "name", value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"a name is needed here, but it is {described(value)}.")
    return value


def _word(value: object) -> str:
    """The two forms may also come as a list."""
    text = "/".join(map(name, value)) if isinstance(value, list | tuple) else name(value)
    Noun.parse(text)
    return text


def described(value: object) -> str:
    """A wrong value in words that follow "but it is"."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return "empty"
    if isinstance(value, Mapping):
        return "a group of keys"
    return "a list" if isinstance(value, list | tuple) else shorten(repr(value))


def keyed(
    value: Mapping[Any, Any], key: Callable[[Any], Any], item: Callable[[Any], Any]
) -> dict[Any, Any]:
    """Converts a mapping's keys and items, refusing two keys that come out the same."""
    converted = {}
    for written, entry in value.items():
        with under(str(getattr(written, "name", written))):
            if key(written) in converted:
                raise InputError("it is given twice. Remove one.")
            converted[key(written)] = item(entry)
    return converted


def weighted_names(value: object) -> Any:
    """A name, or {name: number}."""
    if not isinstance(value, Mapping):
        return name(value)
    if not value:
        raise InputError("it is empty. Give at least one name, or remove the key.")
    return keyed(value, name, amount)


def targets(value: object) -> Any:
    """A name, a list of names, or {name: probability}."""
    if not isinstance(value, list | tuple):
        return weighted_names(value)
    if not value:
        raise InputError("the list is empty. Give at least one name, or remove the key.")
    return [name(item) for item in value]


def policy(value: object) -> Any:
    """The name of a rule, perhaps with arguments, or a function."""
    if isinstance(value, str):
        parse(value)
        return value.strip()
    if callable(value) or isinstance(value, Expression):
        return value
    raise InputError(f"the name of a rule is needed here, but it is {described(value)}.")


def _amount_by_class(value: object) -> Any:
    return keyed(value, name, amount) if isinstance(value, Mapping) else amount(value)


def amount_by_name(value: object) -> dict[str, Any]:
    """A mapping whose order is kept, as that of assignments must be."""
    if not isinstance(value, Mapping):
        raise InputError(f"write it as {{name: value}}, but it is {described(value)}.")
    return keyed(value, name, amount)


def _amount_by_count(value: object) -> Any:
    if not isinstance(value, Mapping):
        raise InputError("write it as {jobs waiting: probability}, such as {5: 0.5, 10: 1}.")
    return keyed(value, amount, amount)


def _share(value: object) -> Any:
    """A fraction, or a percentage such as 2%."""
    if isinstance(value, str) and _NUMBER.fullmatch(
        text := value.strip().removesuffix("%").strip()
    ):
        value = float(text) / 100 if "%" in value else float(text)
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(
            f"it is {described(value)}, but it must lie between 0 and 1, or end in %, as 95% or "
            "2% do."
        )
    return float(value)


def _share_by_metric(value: object) -> Any:
    return keyed(value, name, _share) if isinstance(value, Mapping) else _share(value)


def one_or_more(value: object) -> object:
    """A lone name or number stands for a list of one."""
    return [value] if isinstance(value, str | Real) else value


def _checked_by(check: Callable[[Any], Any], written_as: Any) -> PlainValidator:
    return PlainValidator(check, json_schema_input_type=written_as)


Written = float | str
Amount = Annotated[Any, _checked_by(amount, Written)]
Amounts = Annotated[Any, _checked_by(amount, list[Written] | str)]
Condition = Annotated[Any, _checked_by(amount, Written | bool)]
Name = Annotated[str, BeforeValidator(name)]
Word = Annotated[str, BeforeValidator(_word)]
Names = Annotated[list[Name], BeforeValidator(one_or_more, str | list[str])]
WeightedNames = Annotated[Any, _checked_by(weighted_names, str | dict[str, Written])]
Targets = Annotated[Any, _checked_by(targets, str | list[str] | dict[str, Written])]
Policy = Annotated[Any, _checked_by(policy, str)]
AmountByClass = Annotated[Any, _checked_by(_amount_by_class, Written | dict[str, Written])]
AmountByName = Annotated[Any, _checked_by(amount_by_name, dict[str, Written])]
AmountByCount = Annotated[Any, _checked_by(_amount_by_count, dict[int, Written])]
Share = Annotated[float, BeforeValidator(_share, json_schema_input_type=Written)]
ShareByMetric = Annotated[Any, _checked_by(_share_by_metric, Written | dict[str, Written])]


class Keys(BaseModel):
    """A group of keys, the same in Python and in the file.

    A key that is given no value counts as left out.
    """

    model_config = ConfigDict(
        defer_build=True, extra="forbid", validate_assignment=True, validate_by_name=True
    )

    def __init__(self, /, **keys: Any) -> None:
        for key in keys:
            self._require_known(key)
        try:
            super().__init__(**{key: value for key, value in keys.items() if value is not None})
        except ValidationError as error:
            _complain(error)

    def __setattr__(self, key: str, value: Any) -> None:
        if not key.startswith("_"):
            self._require_known(key)
        try:
            super().__setattr__(key, value)
        except ValidationError as error:
            _complain(error)

    @classmethod
    def _require_known(cls, key: str) -> None:
        fields = cls.model_fields
        if key in fields or any(key == field.alias for field in fields.values()):
            return
        if re.search(r"[=)\]]", key) or _NUMBER.fullmatch(key):
            cure = (
                "Inside {} or [], YAML cuts a value at its commas: quote the expression, and "
                "write 1.5 for 1,5."
            )
        else:
            known = [field.alias or attribute for attribute, field in fields.items()]
            cure = cure_for(key, known) or suggest(key, known)
        raise InputError(f"there is no key '{shorten(key)}' here. {cure}", (key,))

    def written(self) -> dict[str, Any]:
        """The keys that were given, as plain data and expressions."""
        return {name: _written(value) for name, value in self.given().items()}

    def given(self) -> dict[str, Any]:
        """The keys that have a value other than their default, by their names in the file."""
        return {
            name: value
            for name, attribute, default in self._defaults()
            if (value := getattr(self, attribute)) is not None
            and (default is None or value != default or self._is_kept(attribute))
        }

    @classmethod
    @cache
    def _defaults(cls) -> list[tuple[str, str, Any]]:
        return [
            (field.alias or attribute, attribute, field.get_default(call_default_factory=True))
            for attribute, field in cls.model_fields.items()
            if not field.exclude
        ]

    @classmethod
    @cache
    def default_values(cls) -> dict[str, Any]:
        """Of the keys that have a value even when they are left out."""
        fields = cls.model_fields
        return {
            name: default
            for name, attribute, default in cls._defaults()
            if default is not None and not fields[attribute].is_required()
        }

    def _is_kept(self, attribute: str) -> bool:
        """Whether the key counts as given although it has its default value."""
        return False

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is type(self)
            and isinstance(other, Keys)
            and self._compared() == other._compared()
        )

    def _compared(self) -> object:
        return getattr(self, "name", None), map_leaves(self.written(), _comparable)

    def __repr_args__(self) -> Any:
        name = [(None, self.__dict__["name"])] if self.__dict__.get("name") else []
        return [*name, *((key, value) for key, value in self.written().items() if key != "name")]


def group_of(group: type[Keys], entry: object) -> Any:
    """A mapping as this group of keys. Anything else stays as it is."""
    if not isinstance(entry, Mapping):
        return entry
    return group(**{str(name): value for name, value in entry.items()})


def shown_as(example: str) -> BeforeValidator:
    """For a key that takes a mapping: refuses anything else with an example of one."""

    def mapping(value: object) -> object:
        if not isinstance(value, Mapping | Keys):
            raise InputError(f"it takes keys, as in {example}, but it is {described(value)}.")
        return value

    return BeforeValidator(mapping)


def amount_or(group: type[Keys]) -> Callable[[object], Any]:
    """Checks a value that is either an amount or this group of keys."""

    def either(value: object) -> Any:
        return group_of(group, value) if isinstance(value, Mapping | group) else amount(value)

    return either


def _written(value: Any) -> Any:
    if isinstance(value, Keys):
        return value.written()
    if isinstance(value, dict):
        return {key: _written(item) for key, item in value.items()}
    return [_written(item) for item in value] if isinstance(value, list) else value


def _comparable(value: Any) -> Any:
    return str(value) if isinstance(value, Expression) else value


def map_leaves(data: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of plain data with each value changed. An error gets the path of its value."""
    if isinstance(data, dict):
        changed = {}
        for key, value in data.items():
            with under(str(key)):
                changed[key] = map_leaves(value, change)
        return changed
    return [map_leaves(item, change) for item in data] if isinstance(data, list) else change(data)


def _complain(error: ValidationError) -> NoReturn:
    first = error.errors()[0]
    path = tuple(part for part in first["loc"] if part != "[key]")
    kind, value, context = first["type"], first["input"], first.get("ctx", {})
    if isinstance(inner := context.get("error"), SojournError):
        raise InputError(inner.cause, (*path, *inner.path)) from None
    if kind == "missing":
        cause = "this key is required. Add it."
    elif kind == "literal_error":
        choices = re.findall(r"'(\w+)'", context["expected"])
        cure = f"Choose from {listing(choices, 'or')}."
        if isinstance(value, str):
            cure = suggest(value, choices)
        cause = f"it can't be {described(value)}. {cure}"
    elif kind in ("bool_type", "bool_parsing"):
        cause = f"it can't be {described(value)}. Write true or false."
    elif kind in ("dict_type", "model_type"):
        cause = (
            "it must be a group of keys, each written as 'key: value', but it is "
            f"{described(value)}."
        )
    else:
        demand = first["msg"].removeprefix("Input should ").split(", ")[0]
        cause = (
            f"it is {described(value)}, but it must "
            f"{demand.replace('a valid integer', 'a whole number')}."
        )
    raise InputError(cause, path) from None
