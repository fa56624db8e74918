"""Puts the kernel back as it was built, for the next replication.

No class has a reset of its own, so none can forget a field. A snapshot follows every reference
from its roots and keeps a copy of each object that it finds. For compiled classes, `setup.py`
writes the code that copies them from their declarations. What a run has made, such as its jobs,
is simply no longer referred to.

A snapshot can't see into a function, so a function that the kernel holds must keep no state.
"""

from __future__ import annotations

from array import array
from collections import deque
from dataclasses import is_dataclass
from enum import Enum
from typing import Any

from sojourn.engine.kernel.core.primitives import (
    COMPILED_CLASSES,
    Calendar,
    Heap,
    KernelEvent,
    LinkedList,
    copy_fields,
    references_of,
)
from sojourn.model.distributions.per_replication import Divergence, PerReplication

CONSTANTS = frozenset({type(None), bool, int, float, str, memoryview})  # the last is a pointer


class SavedFields:
    """A compiled object, and a twin that holds its fields as they were."""

    def __init__(self, kind: int, original: Any) -> None:
        self.kind = kind
        self.original = original
        self.twin = COMPILED_CLASSES[kind].__new__(COMPILED_CLASSES[kind])
        copy_fields(kind, self.twin, original)


class Snapshot:
    """Objects of the `lasting` classes are left alone, with all that they hold."""

    def __init__(self, roots: list[Any], lasting: tuple[type, ...]) -> None:
        self.compiled: list[SavedFields] = []
        self.lists: list[tuple[list[Any], list[Any]]] = []
        self.dicts: list[tuple[dict[Any, Any], dict[Any, Any]]] = []
        self.deques: list[tuple[deque[Any], list[Any]]] = []
        self.arrays: list[tuple[array[float], array[float]]] = []
        self.lines: list[LinkedList] = []
        self.heaps: list[Heap] = []
        self.calendars: list[Calendar] = []
        self.members: list[tuple[Any, KernelEvent]] = []  # of the three above
        self.kinds = {each: kind for kind, each in enumerate(COMPILED_CLASSES)}
        seen: set[int] = set()
        pending = list(roots)
        while pending:
            item = pending.pop()
            if type(item) not in CONSTANTS and id(item) not in seen:
                seen.add(id(item))
                if not isinstance(item, lasting):
                    pending.extend(self.save(item))

    def save(self, item: Any) -> Any:
        """Keeps a copy of one object, and returns what it refers to."""
        own = type(item)
        if own in self.kinds:
            self.compiled.append(SavedFields(self.kinds[own], item))
            return references_of(self.kinds[own], item)
        if own is list:
            self.lists.append((item, list(item)))
            return item
        if own is dict:
            self.dicts.append((item, dict(item)))
            return [*item, *item.values()]
        if own is deque:
            self.deques.append((item, list(item)))
            return item
        if own is array:
            self.arrays.append((item, item[:]))
            return ()
        if own is LinkedList or own is Heap or own is Calendar:
            peers: Any = self.lines if own is LinkedList else self.heaps
            (self.calendars if own is Calendar else peers).append(item)
            self.members += [(item, event) for event in item.events()]
            return item.events()
        if own is PerReplication:  # it needs a slot, or else a kernel for each of its values
            raise Divergence(item.values)
        if isinstance(item, tuple):
            return item
        is_frozen = is_dataclass(item) and own.__dataclass_params__.frozen
        if is_frozen or callable(item) or isinstance(item, Enum):
            return ()
        if own.__module__.startswith("sojourn.engine."):
            return [vars(item)]
        raise TypeError(f"a snapshot can't restore a {own.__name__}")

    def restore(self) -> None:
        """Afterwards nothing tells the kernel from one that has just been built."""
        # First, because these only borrow their events, and the jobs among them are about to go.
        for line in self.lines:
            line.empty()
        for heap in self.heaps:
            heap.empty()
        for calendar in self.calendars:
            calendar.empty()
        for fields in self.compiled:
            copy_fields(fields.kind, fields.original, fields.twin)
        for items, saved_items in self.lists:
            if not holds_the_same(items, saved_items):
                items[:] = saved_items
        for entries, saved_entries in self.dicts:
            if entries or saved_entries:
                entries.clear()
                entries.update(saved_entries)
        for queue, saved_items in self.deques:
            if queue or saved_items:
                queue.clear()
                queue.extend(saved_items)
        for numbers, saved_numbers in self.arrays:
            numbers[:] = saved_numbers
        for holder, event in self.members:
            self.put_back(holder, event)

    def put_back(self, holder: Any, event: KernelEvent) -> None:
        """Events go back in the order in which they stood, which gives a heap its old layout."""
        if type(holder) is Heap:
            heap: Heap = holder
            heap.push(event, event.time)
        elif type(holder) is Calendar:
            calendar: Calendar = holder
            calendar.push(event, event.time)
        else:
            line: LinkedList = holder
            line.push(event)


def holds_the_same(items: list[Any], others: list[Any]) -> bool:
    """Whether two lists hold the very same objects, in the same order."""
    if len(items) != len(others):
        return False
    for index in range(len(items)):
        if items[index] is not others[index]:
            return False
    return True
