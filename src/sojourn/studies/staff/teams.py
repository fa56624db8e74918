"""The options that each team may have a value of its own for: cost, shrinkage and bounds."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeVar

from sojourn import limits
from sojourn.errors import InputError, listing, shorten, suggest, under
from sojourn.io.tables.dialect import folded
from sojourn.studies.decisions.request import one_or_several
from sojourn.studies.staff.shifts.spellings import Price
from sojourn.studies.staff.timetables.resource import Resource

T = TypeVar("T")

MOST_SHRINKAGE = 0.9


def teams_called(name: str, resources: Sequence[Resource]) -> list[int]:
    """The places of the teams that a name means: one team, or all those of a station.

    A named server needs no station before it, if only one station has that name.
    """
    for same in (str, folded):
        for key in ("name", "station", "group"):
            found = [
                place
                for place, own in enumerate(resources)
                if (text := getattr(own, key)) and same(text) == same(name)
            ]
            if len(found) > 1 and key != "station":
                choices = listing((resources[place].name for place in found), "or")
                raise InputError(f"'{shorten(name)}' may be {choices}. Write it in full.")
            if found:
                return found
    return []


def no_such_team(name: str, resources: Sequence[Resource]) -> InputError:
    """The error for a name that `teams_called` doesn't find."""
    names = [own.name for own in resources]
    return InputError(
        f"no team that is being staffed is called '{shorten(name)}'. {suggest(name, names)}"
    )


def by_team(
    option: str, given: Any, resources: Sequence[Resource], read: Callable[[Any], T]
) -> dict[int, T]:
    """The value for each team that has one, by the team's place.

    `given` is one value for all, a mapping from names, or texts such as `Senior=30`. A team's own
    value wins over its station's, and that over one for all.
    """
    pairs = list(given.items()) if isinstance(given, Mapping) else map(_pair, one_or_several(given))
    values: dict[tuple[int, ...] | None, T] = {}
    with under(option):
        for name, value in pairs:
            places = None if name is None else tuple(teams_called(str(name), resources))
            if places == ():
                raise no_such_team(str(name), resources)
            if values.setdefault(places, own := read(value)) != own:
                whose = "all teams" if name is None else name
                raise InputError(f"it is given twice for {whose}. Keep one.")
    found = dict.fromkeys(range(len(resources)), values[None]) if None in values else {}
    for places in sorted(filter(None, values), key=len, reverse=True):
        found |= dict.fromkeys(places, values[places])
    return dict(sorted(found.items()))


def _pair(given: Any) -> tuple[str | None, Any]:
    if not isinstance(given, str) or "=" not in given:
        return None, given
    name, _, value = given.rpartition("=")
    return name.strip(), value


def read_rate(given: Any) -> float:
    """The cost of one person for an hour."""
    price = Price.read(str(given))
    if price.per == "shift":
        raise InputError("it is the cost of an hour. Give a shift's own cost with that shift.")
    return price.amount()


def read_shrinkage(given: Any) -> float:
    """From 0.3 or `30%`."""
    found = re.fullmatch(r"\s*(\d*\.?\d+)\s*(%?)\s*", str(given))
    share = float(f"{found[1]}e{-2 * len(found[2])}") if found else math.nan
    if not 0 <= share <= MOST_SHRINKAGE:
        raise InputError(
            f"it is '{shorten(str(given))}', but it must be a share from 0% to "
            f"{MOST_SHRINKAGE:.0%}, such as 30% or 0.3."
        )
    return share


def servers_from(least: int) -> Callable[[Any], int]:
    """A reader of a number of servers that is at least this."""

    def read(given: Any) -> int:
        if isinstance(given, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,18}\s*", given):
            given = int(given)
        is_whole = isinstance(given, Integral) and not isinstance(given, bool)
        if not (is_whole and least <= given <= limits.STAFFED_SERVERS):
            wanted = f"a whole number from {least} to {limits.STAFFED_SERVERS:,}"
            raise InputError(f"it is {shorten(repr(given))}, but it must be {wanted}.")
        return int(given)

    return read
