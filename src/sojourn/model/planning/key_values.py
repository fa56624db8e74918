"""Reads a group of keys as their fields say, and works out each one's traits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any

from sojourn.errors import shorten
from sojourn.model.declarations import Key, declared
from sojourn.model.distributions.base import Constant
from sojourn.model.expressions.live.terms import Folded, Reads
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Call, Name
from sojourn.model.keys import ONE_OF, Keys
from sojourn.model.planning.given import GivenKey
from sojourn.model.planning.key_reader import Chances, Input, Reader
from sojourn.model.planning.rules import LevelRule, Rule, rules_in
from sojourn.model.traits import Theory, Trait

Given = dict[str, GivenKey]


def read_keys(
    keys: Keys, read: Reader, only: type[Keys] | None = None, but: type[Keys] = Keys
) -> Given:
    """The keys that a group gives: all, `only` those of one class, or all `but` those."""
    wanted, skipped = declared(only or type(keys)), declared(but)
    return {
        name: _read_key(read, name, wanted[name].key, written)
        for name, written in keys.given().items()
        if name in wanted and name not in skipped and wanted[name].key.kind.read is not None
    }


def _read_key(read: Reader, name: str, key: Key, written: Any) -> GivenKey:
    kind, inner = key.kind, list[GivenKey]()

    def values_in(group: Keys, *place: str | int) -> dict[str, Any]:
        own = read_keys(group, read.at(name, *place).without(kind.lacks))
        inner.extend(own.values())
        return group.default_values() | values_of(own)

    if isinstance(written, Keys):
        written = values_in(written)
    elif kind.has_many and isinstance(written, dict) and kind.names != "node":
        written = {part: values_in(group, part) for part, group in written.items()}
    elif isinstance(written, list) and written and isinstance(written[0], Keys):
        written = [values_in(group, place) for place, group in enumerate(written)]
    assert kind.read is not None
    value = kind.read(read.of(kind.measure) if kind.measure else read, written, name)
    if kind.is_random_time and _is_fixed(value):
        _refuse_exp(read, name, written)
    traits = key.traits(value)
    if kind.is_mapping and kind.is_drawn and isinstance(value, dict):
        inner += [_entry(time, traits) for time in value.values()]
    is_modelled = key.is_known_to(Theory.LOADS) and Trait.UNKNOWN not in traits
    unmodelled = Trait.NOTHING if is_modelled else traits
    if isinstance(value, Rule) and key.does is not Trait.NOTHING:
        added = _traits_of_rule(value, traits)
        traits, unmodelled = traits | added, unmodelled | added
    if _is_random(value):
        traits |= Trait.VARIES
    for each in inner:
        traits, unmodelled = traits | each.traits, unmodelled | each.unmodelled
    names = _names_in(written) if kind.names in ("node", "pool") else ()
    path, suits_ps = (*read.path, name), key.suits_ps(value)
    return GivenKey(path, value, traits, unmodelled, kind.is_time, names, tuple(inner), suits_ps)


def _entry(time: Input, traits: Trait) -> GivenKey:
    """One time of a mapping, as a key of its own, since it has a stream of its own."""
    varying = Trait.VARIES if _is_random(time) else Trait.NOTHING
    return GivenKey(time.path, time, traits | varying, Trait.NOTHING, True, (), ())


def _is_fixed(time: Any) -> bool:
    if isinstance(time, Input):
        return isinstance(time.distribution, Constant)
    return isinstance(time, Rule) and isinstance(time.term, Folded)


def _refuse_exp(read: Reader, name: str, written: Any) -> None:
    """Other simulators write exp(4) for the distribution, and its 54.6 would pass for a time."""
    tree, parameters = expression(written), read.scope.context.parameters
    while isinstance(tree, Name) and tree.name in parameters:
        tree = parameters[tree.name]
    if isinstance(tree, Call) and tree.function == "exp":
        power = shorten(str(tree.children[0]))
        raise read.refusal(
            f"exp({power}) is a fixed number, e to that power. For the distribution, write "
            f"exponential(mean={power}). For the number, write 1 * exp({power}).",
            name,
        )


def _traits_of_rule(rule: Rule, usual: Trait) -> Trait:
    """A key with a rule still does what its traits say, but by amounts that no theory knows."""
    if Trait.SETS_PACE not in usual:
        return Trait.READS_STATE
    if isinstance(rule, LevelRule):
        return Trait.READS_STATE | Trait.HOLDS  # it may leave no server, for good
    sees_crowd = rule.reads & (Reads.NODE | Reads.HERE | Reads.WAITED | Reads.AGE | Reads.VARIABLE)
    return Trait.READS_STATE | Trait.FEEDS_BACK if sees_crowd else Trait.READS_STATE


def _is_random(value: Any) -> bool:
    if isinstance(value, Input):
        return value.distribution.is_random
    if isinstance(value, Chances):
        return len(value.names) > 1
    return any(Reads.DRAW in rule.reads for rule in rules_in(value))


def _names_in(written: Any) -> tuple[str, ...]:
    names = written if isinstance(written, dict | list) else [written]
    listed = written.get(ONE_OF) if isinstance(written, dict) else None
    others = listed if isinstance(listed, list) else []
    return tuple(name for name in (*names, *others) if isinstance(name, str))


def values_of(given: Given) -> dict[str, Any]:
    """Each key's value, without what else is known of it."""
    return {name: each.value for name, each in given.items()}


@cache
def _attributes(record: Any) -> frozenset[str]:
    return frozenset(each.name for each in fields(record))


def filled_in(record: Any, values: Mapping[str, Any], **others: Any) -> Any:
    """A record of the plan, whose attributes take the values of the keys of the same names."""
    own = {name: value for name, value in values.items() if name in _attributes(record)}
    return record(**own | others)
