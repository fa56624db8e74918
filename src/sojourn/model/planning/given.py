"""The keys behind one part of a plan, and what follows from them whichever keys they are."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sojourn.errors import KeyPath
from sojourn.model.planning.rules import Rule, rules_in
from sojourn.model.traits import Trait


class GivenKey(NamedTuple):
    """One key of a model, as it was read."""

    path: KeyPath
    value: Any  # a group of keys is a dict
    traits: Trait  # with those of the keys inside it
    unmodelled: Trait  # those of its traits that the loads don't allow for
    is_time: bool
    names: tuple[str, ...]  # the nodes and pools that it refers to
    inner: tuple[GivenKey, ...]
    suits_ps: bool = True

    @property
    def rules(self) -> Iterator[Rule]:
        """Those of its own value, and not of the keys inside it."""
        return rules_in(self.value)

    def walk(self) -> Iterator[GivenKey]:
        """Itself, and every key inside it."""
        yield self
        for each in self.inner:
            yield from each.walk()


@dataclass(frozen=True, kw_only=True)
class Resolved:
    """A node, a visit or a class, with the keys that it was read from.

    A subclass has a typed attribute for each key that much code reads, and it is filled in by
    name. A key needs none: `value` gives any.
    """

    given: Mapping[str, GivenKey] = field(default_factory=dict, compare=False, repr=False)
    traits: Trait = Trait.NOTHING
    unmodelled: Trait = Trait.NOTHING  # those of its traits that the loads don't allow for

    def may(self, traits: Trait) -> bool:
        """Whether it has any of these traits. Only a False is certain."""
        return bool(self.traits._value_ & traits._value_)  # `&` on flags is slow

    def value(self, key: str) -> Any:
        """The key's value as its kind reads it, or None if it is left at its default."""
        return self.given[key].value if key in self.given else None

    def every_key(self) -> Iterator[GivenKey]:
        """Its keys, and those inside them."""
        for given in self.given.values():
            yield from given.walk()
