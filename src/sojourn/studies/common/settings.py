"""What a study varied, in plain words: "4 tellers", and not `tellers=4`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from sojourn.errors import InputError, KeyPath, listing, plain
from sojourn.model.changes import arguments_of, named_path
from sojourn.model.declarations import declared, kind_at, written_keys
from sojourn.model.expressions.dimensions import TIMES, Measure
from sojourn.model.network import Network
from sojourn.render.phrases import is_number, value_text
from sojourn.render.units import Units
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.stored import as_written
from sojourn.vocabulary import Noun, Vocabulary

NODES = "sources", "stations", "joins"
# The arguments that are in the unit of the key that they are given for.
IN_THE_KEYS_UNIT = "mean", "sd", "low", "mode", "high", "median"


def typed(value: object) -> str:
    """As in a model file, where a group's keys need no quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {typed(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(typed, value))}]"
    return value_text(value)


class SettingWords:
    """A parameter gets a unit only where the keys that take it, as it is, leave no doubt."""

    def __init__(self, model: ModelCopy) -> None:
        self._data, self._words = model.data or {}, Vocabulary.of(model.given)
        self._known: dict[str, tuple[KeyPath, Measure | None]] = {}

    def name(self, name: str) -> str:
        """For a sentence, such as "‘early’" or "the doctors at Ward"."""
        path = self._about(name)[0]
        return f"the {self._described(path)}" if self._is_of_a_key(path) else f"‘{name}’"

    def title(self, name: str) -> str:
        """Such as "Tellers" or "Mean service at Desk"."""
        path = self._about(name)[0]
        words = self._described(path) if self._is_of_a_key(path) else name.replace("_", " ")
        return words[:1].upper() + words[1:]

    def heading(self, name: str, values: list[Any]) -> str:
        """The title with the unit of these values, if they are all plain numbers."""
        unit = self._unit(name, "2") if all(map(is_number, values)) else ""
        return f"{self.title(name)} ({unit})" if unit else self.title(name)

    def value(self, name: str, value: Any) -> str:
        """Such as "4 min"."""
        value = as_written(value)
        if not is_number(value):
            return typed(value)
        return f"{plain(value, 12)} {self._unit(name, plain(value))}".rstrip()

    def phrase(self, setting: Mapping[str, Any]) -> str:
        """Such as "4 tellers and ‘talk’ set to 3 min". It reads well after "with"."""
        return listing((self._one(*pair) for pair in setting.items()), most=len(setting))

    def several(self, settings: Iterable[Mapping[str, Any]], most: int = 4) -> str:
        """Such as "‘talk’ set to 3 min or 4 min", or "2 tellers or 3 tellers"."""
        each = list(settings)
        phrases = [self.phrase(own) for own in each]
        if len(each[0]) > 1:
            return listing((f"({own})" if each[1:] else own for own in phrases), "or", most)
        opening = f"{self.name(next(iter(each[0])))} set to "
        if all(own.startswith(opening) for own in phrases):
            return opening + listing((own.removeprefix(opening) for own in phrases), "or", most)
        return listing(phrases, "or", most)

    def reason(self, text: str) -> str:
        """An error's words, with the place in the file that they open with put plainly."""
        place, _, cause = text.partition(": ")
        for section in (*NODES, "pools"):
            names = self._data.get(section)
            for name in names if isinstance(names, dict) else ():
                if place == f"{section}.{name}":
                    return name + cause[2:] if cause.startswith("it ") else f"at {name}, {cause}"
                if place.startswith(f"{section}.{name}."):
                    return f"for {self.name(place)}, {cause}"
        return text

    def is_time(self, name: str) -> bool:
        """Whether a plain number for it is sure to be in the model's unit of time."""
        return self._about(name)[1] in TIMES

    def things(self, name: str) -> Noun | None:
        """What it is the number of, if that is plain. The word for one is empty if unknown."""
        path, measure = self._about(name)
        if measure is not Measure.COUNT:
            return None
        if path[2:] == ("servers",):
            one, many = self._words.at(str(path[1])).server
            return Noun(one + self._place(path), many + self._place(path))
        for noun in self._nouns:
            if noun.many.casefold() == name.casefold().replace("_", " "):
                return noun
        is_plural = re.fullmatch(r"[^\W\d_]{2,}[^aisu\W\d_]s", name)
        return Noun("", name) if is_plural else None

    def _one(self, name: str, value: Any) -> str:
        if type(value) is int and (noun := self.things(name)) and (noun.one or value != 1):
            return noun.counted(value)
        return f"{self.name(name)} set to {self.value(name, value)}"

    def _place(self, path: KeyPath) -> str:
        """Such as " at Desk". It would be silly to speak of the doctors at Doctors."""
        owner = str(path[1])
        if path[2:] == ("servers",) and owner.casefold() == self._words.at(owner).server.many:
            return ""
        return f" {'at' if path[0] in NODES else 'of'} {owner}"

    @cached_property
    def _nouns(self) -> set[Noun]:
        return {self._words.job, self._words.server, *self._words.stations.values()}

    def _is_of_a_key(self, path: KeyPath) -> bool:
        return len(path) > 2 and path[0] in (*NODES, "classes", "pools")

    def _described(self, path: KeyPath) -> str:
        """Such as "mean service for ‘vip’ at Desk"."""
        keys, owners = [], []
        for length in range(3, len(path) + 1):
            part, outer = path[length - 1], kind_at(Network, path[: length - 1])
            if isinstance(part, int):
                keys.append(str(part + 1))
            elif outer and outer.group and not outer.has_many and part in declared(outer.group):
                keys.append(part.replace("_", " "))
            elif outer and (outer.has_many or outer.names):
                owners.append(f"‘{part}’")
            else:
                keys.insert(0, part)  # an argument, such as the mean
        server = self._words.at(str(path[1])).server.many
        if owners and keys[1:]:
            keys = [key for key in keys if key not in ("per class", "servers", "classes")]
        what = " ".join(
            server if key in ("servers", "count") and "slots" not in keys else key for key in keys
        )
        whose = f" for {listing(owners)}" if owners else ""
        return what + whose + self._place(path)

    def _unit(self, name: str, amount: str) -> str:
        measure, unit = self._about(name)[1], self._words.time_unit
        if measure is Measure.RATE and unit:
            return Units(unit).of("rate")
        return self._words.with_unit(amount)[len(amount) + 1 :] if self.is_time(name) else ""

    def _about(self, name: str) -> tuple[KeyPath, Measure | None]:
        if name not in self._known:
            path: KeyPath = ()
            # A saved result may hold anything in place of its model.
            with suppress(InputError, TypeError, LookupError):
                path = named_path(self._data, name)
            measures = set(self._uses(name)) if path[:1] == ("parameters",) else {_measure(path)}
            self._known[name] = path, measures.pop() if len(measures) == 1 else None
        return self._known[name]

    def _uses(self, parameter: str) -> Iterator[Measure | None]:
        """What each key measures that is given this parameter and nothing else."""
        pools = self._data.get("pools")
        if isinstance(pools, dict) and parameter in pools.values():
            yield Measure.COUNT
        for path, key, value in written_keys(Network, self._data):
            if value == parameter:
                yield key.kind.measure
            elif isinstance(value, str) and parameter in value:
                for argument, given in arguments_of(value).items():
                    if str(given) == parameter:
                        yield _measure((*path, argument))


def _measure(path: KeyPath) -> Measure | None:
    if path[:1] == ("pools",) and path[2:] in ((), ("units",)):
        return Measure.COUNT
    kind = kind_at(Network, path)
    if kind is None and path[-1:] and path[-1] in IN_THE_KEYS_UNIT:
        kind = kind_at(Network, path[:-1])
    return kind.measure if kind else None
