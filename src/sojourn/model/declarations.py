"""What a key's field says about it, and how other code finds that out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from sojourn.errors import KeyPath
from sojourn.model.expressions.dimensions import TIMES, Measure
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.key_reader import Reader
from sojourn.model.traits import Theory, Trait

Named = Literal["node", "class", "pool", "measure", "figure"]


def _as_written(read: Reader, written: Any, key: str) -> Any:
    return written


@dataclass(frozen=True)
class ValueKind:
    """A kind of value that keys take, such as a random time. `value_kinds` has them all."""

    # Gives the value for the plan. It gets any groups of keys already read, each as a dict.
    # None is for the few whose groups are read one by one, such as a route's steps.
    read: Callable[[Reader, Any, str], Any] | None = _as_written
    measure: Measure | None = None
    is_drawn: bool = False  # whether it may be a distribution
    names: Named | None = None  # what it refers to: alone, in a list, or as a mapping's keys
    is_mapping: bool = False  # whether only a mapping holds names, and a lone value is a number
    declares: Named | None = None  # what a section gives names to
    group: type[BaseModel] | None = None  # the keys inside it
    has_many: bool = False  # whether it has a list or a mapping of such groups
    may_be_list: bool = False  # whether a list of groups may stand for its one group
    main_key: str | None = None  # the key of its group that a lone value stands for
    for_each_of: str | None = None  # the key beside it, for whose classes a lone value holds
    suggestions: tuple[str, ...] = ()
    is_rule: bool = False  # whether it must be one of the suggestions, perhaps with arguments
    reads: Reads = Reads.NOTHING  # what a rule in its place may read, for editors to offer
    lacks: Reads = Reads.NOTHING  # what the rules in its groups can't read

    def holds_many(self, written: Any) -> bool:
        """Whether the groups in this value are one level down, each under a name or a place."""
        return self.has_many or (self.may_be_list and isinstance(written, list))

    @property
    def is_time(self) -> bool:
        """Whether the clock's tick must fit it."""
        return self.measure in TIMES

    @property
    def is_random_time(self) -> bool:
        """Whether editors should offer the distributions for it."""
        return self.is_drawn and self.is_time


AS_WRITTEN = ValueKind()


@dataclass(frozen=True)
class Key:
    """All that a field says besides its type, its default and its help. See `key`."""

    kind: ValueKind = AS_WRITTEN
    does: Trait | Callable[[Any], Trait] | None = None
    theory: Theory = Theory.NONE
    called: str | None = None
    label: str | None = None
    example: str | None = None
    form_help: str | None = None
    with_ps: bool | Callable[[Any], bool] = False

    @property
    def is_classified(self) -> bool:
        """Whether anyone has said what it does."""
        return self.does is not None

    def is_known_to(self, theory: Theory) -> bool:
        """Whether that much of the theory still holds where the key is given."""
        return self.is_classified and (self.does is Trait.NOTHING or self.theory >= theory)

    def suits_ps(self, value: Any) -> bool:
        """Whether a processor-sharing station may have it with this value, as read."""
        return self.with_ps(value) if callable(self.with_ps) else self.with_ps

    def traits(self, value: Any) -> Trait:
        """What it does with this value, as read into the plan."""
        if self.does is None:
            return Trait.ANYTHING
        return self.does(value) if callable(self.does) else self.does

    def __call__(self, schema: dict[str, Any]) -> None:
        """Adds to the field's JSON Schema what its type doesn't say. pydantic calls it."""
        kind = self.kind
        schema.update(
            suggestions=list(kind.suggestions),
            is_rule=kind.is_rule,
            is_random_time=kind.is_random_time,
        )


def key(
    description: str,
    kind: ValueKind = AS_WRITTEN,
    *,
    does: Trait | Callable[[Any], Trait] | None = None,
    theory: Theory = Theory.NONE,
    called: str | None = None,
    label: str | None = None,
    example: str | None = None,
    form_help: str | None = None,
    with_ps: bool | Callable[[Any], bool] = False,
    **options: Any,
) -> Any:
    """The field of a key. Resolving, the tick, the schema and the studio all go by it.

    Args:
        description: The help that editors and forms show.
        kind: How it is read into the plan, and whether it is a time or names something.
        does: Its traits, or a function from its value in the plan to its traits.
        theory: How much of the theory allows for it.
        called: The words with which `solve` refuses it. Default: its name.
        label: Its title in the studio. Default: its name.
        example: What its empty box shows in the studio.
        form_help: Its help in the studio, where the description leans on the file's syntax.
        with_ps: Whether a `ps` station may have it, or a function of its value that says.
            Such a station shares little code with the others, so the default is to refuse it.
        options: For pydantic's `Field`. The default is None, and `default=...` requires the key.
    """
    if "default_factory" not in options:
        options.setdefault("default", None)
    facts = Key(kind, does, theory, called, label, example, form_help, with_ps)
    return Field(description=description, json_schema_extra=facts, **options)


class Declared(NamedTuple):
    """A key of some group."""

    attribute: str  # its name in Python, which differs only for `class` and `if`
    key: Key


@cache
def declared(group: type[BaseModel]) -> dict[str, Declared]:
    """A group's keys, by their names in the file. A field made without `key` is unclassified."""
    found = {}
    for attribute, field in group.model_fields.items():
        if not field.exclude:
            facts = field.json_schema_extra
            own = facts if isinstance(facts, Key) else Key()
            found[field.alias or attribute] = Declared(attribute, own)
    return found


def groups_within(group: type[BaseModel]) -> list[type[BaseModel]]:
    """This group of keys, and all that can stand inside it."""
    found = [group]
    for each in found:
        inner = dict.fromkeys(key.kind.group for _, key in declared(each).values())
        found += [own for own in inner if own is not None and own not in found]
    return found


def kind_at(group: type[BaseModel] | None, path: KeyPath) -> ValueKind | None:
    """The kind of the value at this path, or None if no field declares one."""
    kind = None
    for part in path:
        if kind is not None and (kind.has_many or isinstance(part, int)):
            # One of its groups, each of which may have the short form.
            kind = ValueKind(group=kind.group, main_key=kind.main_key)
        elif group is not None and part in declared(group):
            kind = declared(group)[str(part)].key.kind
        else:
            return None
        group = kind.group
    return kind


def entries(value: Any) -> list[tuple[Any, Any]]:
    """A mapping's items, or a list's with their places. Anything else has none."""
    if isinstance(value, Mapping):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


def written_keys(
    group: type[BaseModel], data: Any, path: KeyPath = ()
) -> Iterator[tuple[KeyPath, Key, Any]]:
    """Each key in this plain data, with its path and value. A group's come before those inside.

    The data needn't be valid: whatever is not a known key is passed over.
    """
    known = declared(group)
    own = [
        ((*path, name), known[name].key, value) for name, value in entries(data) if name in known
    ]
    yield from own
    for here, facts, value in own:
        inner = facts.kind.group
        if inner is not None and facts.kind.holds_many(value):
            for part, entry in entries(value):
                yield from written_keys(inner, entry, (*here, part))
        elif inner is not None:
            yield from written_keys(inner, value, here)
