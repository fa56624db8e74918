"""The values of the keys that take or give back pool units: `uses`, `acquire` and `release`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainValidator

from sojourn import limits
from sojourn.errors import InputError, nearest, under
from sojourn.model import keys
from sojourn.model.declarations import ValueKind
from sojourn.model.keys import ONE_OF, Written
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.station_parts import Units
from sojourn.model.traits import Trait


@dataclass(frozen=True)
class PoolUnits:
    """Some units of certain pools, and one more of any of several."""

    certain: Units = ()
    one_of: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.certain or self.one_of)


def holding(units: PoolUnits) -> Trait:
    """What a key that takes these units does."""
    return Trait.HOLDS if units else Trait.NOTHING


def _alternatives(value: list[Any] | tuple[Any, ...]) -> list[str]:
    names = [keys.name(item) for item in value]
    if not 0 < len(names) <= limits.LIST_ITEMS:
        raise InputError(f"it must list from 1 to {limits.LIST_ITEMS} pools, the best first.")
    if len(set(names)) < len(names):
        raise InputError("it lists a pool twice. Remove one.")
    return names


def _as_written(value: object) -> Any:
    if isinstance(value, list | tuple):
        raise InputError(
            "a list doesn't say whether all its pools are needed. For all, write {A: 1, B: 1}. "
            "For any one, write {one_of: [A, B]}."
        )
    if not isinstance(value, Mapping):
        return keys.weighted_names(value)
    if isinstance(value.get(ONE_OF), Mapping):
        raise InputError("it takes one unit, so list only the pools: [A, B].", (ONE_OF,))
    lists = [name for name, entry in value.items() if isinstance(entry, list | tuple)]
    for name in (name for name in lists if name != ONE_OF):
        cause = "only one_of takes a list. Write {one_of: [A, B]}, or give a number of units."
        raise InputError(cause, (str(name),))
    if not lists:  # a pool may be called one_of
        return keys.weighted_names(value)
    with under(ONE_OF):
        alternatives = _alternatives(value[ONE_OF])
    certain = {name: entry for name, entry in value.items() if name != ONE_OF}
    return keys.keyed(certain, keys.name, keys.amount) | {ONE_OF: alternatives}


def _units(unstated: float) -> ValueKind:
    def units(read: Reader, written: Any, key: str) -> PoolUnits:
        pools = read.names.pools
        if not isinstance(written, dict):
            if written not in pools and written.startswith(f"{ONE_OF}("):
                raise read.refusal("in a file, write it as {one_of: [A, B]}.", key)
            return PoolUnits(((read.known(written, pools, "pool", key), unstated),))
        certain, one_of = [], list[str]()
        for name, amount in written.items():
            if name == ONE_OF and isinstance(amount, list):
                one_of = [read.known(each, pools, "pool", key, name) for each in amount]
                continue
            if name not in pools and nearest(name, [*pools, ONE_OF]) == ONE_OF:
                raise read.refusal("list the pools in brackets: {one_of: [A, B]}.", key, name)
            pool = read.known(name, pools, "pool", key, name)
            certain.append((pool, read.count(amount, key, name)))
        return PoolUnits(tuple(pair for pair in certain if pair[1] > 0), tuple(one_of))

    return ValueKind(units, names="pool")


PoolNames = Annotated[Any, PlainValidator(_as_written, str | dict[str, Written | list[str]])]
UNITS = _units(unstated=1.0)
UNITS_OR_ALL = _units(unstated=math.inf)
