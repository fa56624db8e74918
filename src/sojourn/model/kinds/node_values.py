"""Checks and classifies the values that only the keys of nodes take."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator

from sojourn.errors import InputError, suggest
from sojourn.model import keys
from sojourn.model.key_groups import Resumption
from sojourn.model.keys import Written
from sojourn.model.kinds import rule_kinds
from sojourn.model.planning.key_reader import Input
from sojourn.model.station_groups import Server
from sojourn.model.traits import Trait
from sojourn.vocabulary import Sentence


def arriving(rate: Any) -> Trait:
    """What a `rate` does. A constant one has been read as gaps, which say so themselves."""
    is_random = not isinstance(rate, Input) and rate.most > 0
    return Trait.MOVES_JOBS | Trait.VARIES if is_random else Trait.MOVES_JOBS


def preempting(work: Resumption) -> Trait:
    """What `preempt` does: work that is done again adds to the load."""
    traits = Trait.REORDERS | Trait.INTERRUPTS
    return traits if work == "resume" else traits | Trait.FEEDS_BACK


def _server(entry: object) -> Any:
    if entry is None or isinstance(entry, Mapping | Server):
        return keys.group_of(Server, {} if entry is None else entry)
    raise InputError(Sentence("a named server takes keys, as in {{count: 3}} or {{service: 5}}."))


def servers(value: object) -> Any:
    """An amount, or a mapping of names to the keys of named servers."""
    if not isinstance(value, Mapping):
        return keys.amount(value)
    if not value:
        raise InputError(Sentence("it names no servers. Give a number, or at least one name."))
    return keys.keyed(value, keys.name, _server)


def attributes(value: object) -> Any:
    """A mapping of names to values, or a function f(rng)."""
    return value if callable(value) else keys.amount_by_name(value)


def pick(value: object) -> Any:
    """A misspelt name is refused at once. What is inside `least` is read with the model."""
    rule, choices = keys.policy(value), rule_kinds.PICK.suggestions
    if isinstance(rule, str) and rule.isidentifier() and rule not in choices:
        raise InputError(f"it can't be {keys.described(rule)}. {suggest(rule, choices)}")
    return rule


def position(value: object) -> list[float]:
    """Two finite numbers, across and down."""
    numbers = []
    if isinstance(value, list | tuple | np.ndarray):
        numbers = [keys.amount(item) for item in value]
    if len(numbers) != 2 or not all(
        isinstance(each, int | float) and math.isfinite(each) for each in numbers
    ):
        raise InputError("a position is two numbers, across and down, such as [120, 80].")
    return numbers


Position = Annotated[Any, PlainValidator(position, tuple[float, float])]
Attributes = Annotated[Any, PlainValidator(attributes, dict[str, Written])]
Servers = Annotated[Any, PlainValidator(servers, float | str | dict[str, Server | None])]
Pick = Annotated[Any, PlainValidator(pick, str)]
