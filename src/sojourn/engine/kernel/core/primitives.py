"""The engine's containers in plain Python. A compiled build uses primitives.pyx in their place."""

from __future__ import annotations

import math
import struct
from collections import OrderedDict, defaultdict
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

INFINITY = float("inf")
T = TypeVar("T")

# `setup.py` writes the compiled twins of these three from the declarations in the .pxd files.
COMPILED_CLASSES: list[Any] = []


def copy_fields(kind: int, target: Any, source: Any) -> None:
    """Sets every field of an object whose class has this place in COMPILED_CLASSES."""
    raise NotImplementedError


def references_of(kind: int, holder: Any) -> tuple[Any, ...]:
    """The objects in the fields of such an object."""
    raise NotImplementedError


def cast(kind: type[T], value: Any) -> T:
    """Compiled, it takes the class on trust. Checking for a subclass would search its bases."""
    assert isinstance(value, kind)
    return value


def rarely(condition: object) -> bool:
    """Compiled, it keeps the branch out of the path that a plain model takes."""
    return bool(condition)


def pointer_to(numbers: Any) -> Any:
    """Compiled, this is the bare address of some floats, so the caller must keep them."""
    return memoryview(numbers)


def pointer_past(numbers: Any, count: int) -> Any:
    """What `pointer_to` gave, moved on by so many floats."""
    return numbers[count:]


def prefetch(numbers: Any, index: int) -> None:
    """Compiled, it asks for a float that will be needed soon. The index may be past the end."""


def exponent_of(value: float) -> int:
    """Of the smallest power of two above it."""
    return math.frexp(value)[1]


def power_of_two(exponent: int) -> float:
    """Exactly."""
    return math.ldexp(1.0, exponent)


def spacing_at(value: float) -> float:
    """How far the next float is above one that is finite and not negative."""
    return math.ulp(value)


# These answer as C's functions do, with infinity or NaN where Python's would raise.
log_of = math.log
sqrt_of = math.sqrt


def floor_of(value: float) -> float:
    """The whole number at or below it, as a float."""
    return float(math.floor(value)) if math.isfinite(value) else value


def exp_of(value: float) -> float:
    """Infinity if it overflows."""
    try:
        return math.exp(value)
    except OverflowError:
        return INFINITY


def power_of(base: float, exponent: float) -> float:
    """NaN for a fractional power of a negative number."""
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return -INFINITY if base < 0 and exponent % 2 == 1 else INFINITY
    except ValueError:
        return math.nan


def remainder_of(value: float, divisor: float) -> float:
    """With the sign of the value. NaN if that is infinite, or the divisor is 0."""
    return math.fmod(value, divisor) if math.isfinite(value) and divisor else math.nan


class KernelEvent:
    """Anything that can be put in order. It is in at most one heap or list at a time."""

    time: float = 0.0
    order: int = 0  # settles ties in time
    position: int = -1  # in its heap, so that it can be taken out again

    def fire(self) -> None:
        """Does what it stands for. By now it is out of its heap or list."""
        raise NotImplementedError


def _precedes(a: KernelEvent, b: KernelEvent) -> bool:
    return a.time < b.time or (a.time == b.time and a.order < b.order)


class Heap:
    """Events by (time, order).

    Its layout matches the compiled one's, so `at` finds the same event in both.
    """

    def __init__(self) -> None:
        self.empty()

    def empty(self) -> None:
        """Forgets its events, without a look at them."""
        self._slots: list[KernelEvent] = []
        self._vacant = False
        self.size = 0

    def push(self, event: KernelEvent, time: float) -> None:
        """Sets the event's time. Its order must be set already."""
        event.time = time
        self.size += 1
        if self._vacant:
            self._vacant = False
            self._sink(0, event)
        else:
            self._slots.append(event)
            self._rise(self.size - 1, event)

    def at(self, position: int) -> Any:
        """Position 0 holds the earliest."""
        if self._vacant:
            self._vacant = False
            self._sink(0, self._slots.pop())
        return self._slots[position]

    def top_time(self) -> float:
        """Of the earliest. There must be one."""
        return float(self.at(0).time)

    def pop(self) -> Any:
        """Takes out the earliest. There must be one."""
        event = self.at(0)
        event.position = -1
        self.size -= 1
        self._vacant = self.size > 0
        if not self._vacant:
            self._slots.clear()
        return event

    def remove(self, event: KernelEvent) -> None:
        """The event must be in this heap."""
        self.at(0)
        position, event.position = event.position, -1
        last = self._slots.pop()
        self.size -= 1
        if position == self.size:
            return
        if position > 0 and _precedes(last, self._slots[(position - 1) // 2]):
            self._rise(position, last)
        else:
            self._sink(position, last)

    def events(self) -> list[Any]:
        """All of them, in the order of their positions."""
        return self._slots[self._vacant :]

    def _place(self, position: int, event: KernelEvent) -> None:
        self._slots[position] = event
        event.position = position

    def _rise(self, position: int, event: KernelEvent) -> None:
        while position > 0 and _precedes(event, self._slots[(position - 1) // 2]):
            self._place(position, self._slots[(position - 1) // 2])
            position = (position - 1) // 2
        self._place(position, event)

    def _sink(self, position: int, event: KernelEvent) -> None:
        while (child := 2 * position + 1) < self.size:
            if child + 1 < self.size and _precedes(self._slots[child + 1], self._slots[child]):
                child += 1
            if not _precedes(self._slots[child], event):
                break
            self._place(position, self._slots[child])
            position = child
        self._place(position, event)


class Calendar(Heap):
    """Events by (time, order), where no time is negative.

    `top_order` and `fire_top` must follow a `top_time`.
    """

    def top(self) -> Any:
        """The earliest, or None."""
        return self.at(0) if self.size else None

    def top_time(self) -> float:
        return Heap.top_time(self) if self.size else INFINITY

    def top_order(self) -> int:
        """Of the earliest. There must be one."""
        return int(self.top().order)

    def fire_top(self) -> None:
        """Takes out the earliest, and fires it."""
        self.pop().fire()


class LinkedList:
    """A line of events, any of which can be taken out at once."""

    def __init__(self) -> None:
        self.empty()

    def empty(self) -> None:
        """Forgets its events, without a look at them."""
        self._events: OrderedDict[KernelEvent, None] = OrderedDict()

    @property
    def size(self) -> int:
        """How many events it holds."""
        return len(self._events)

    def first(self) -> Any:
        """The one at the front. There must be one."""
        return next(iter(self._events))

    def last(self) -> Any:
        """The one at the back. There must be one."""
        return next(reversed(self._events))

    def first_order(self) -> int:
        """The `order` of the one at the front."""
        return int(self.first().order)

    def push(self, event: KernelEvent) -> None:
        """At the back."""
        assert event not in self._events
        self._events[event] = None

    def push_front(self, event: KernelEvent) -> None:
        """Ahead of all the others."""
        self.push(event)
        self._events.move_to_end(event, last=False)

    def pop(self) -> Any:
        """Takes out the one at the front."""
        return self._events.popitem(last=False)[0]

    def fire_first(self) -> None:
        """Takes out the one at the front, and fires it."""
        self.pop().fire()

    def remove(self, event: KernelEvent) -> None:
        """The event must be in this list."""
        del self._events[event]

    def events(self) -> list[Any]:
        """All of them, from the front."""
        return list(self._events)


class Bins:
    """A histogram."""

    def __init__(self) -> None:
        self.empty()

    def empty(self) -> None:
        """Forgets all that was counted."""
        self._weights: defaultdict[int, float] = defaultdict(float)

    def add(self, index: int, weight: float) -> None:
        """To a bin given by its number, such as a count of jobs."""
        self._weights[index] += weight

    def count(self, value: float) -> None:
        """The bin is the float's exponent and first 8 bits, so it is at most 0.4% wide."""
        self.add(struct.unpack("q", struct.pack("d", value))[0] >> 44 if value > 0 else 0, 1.0)

    def filled(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The numbers of the bins in use, in order, and their weights."""
        indices = sorted(index for index, weight in self._weights.items() if weight > 0)
        weights = [self._weights[index] for index in indices]
        return np.array(indices, np.int32), np.array(weights, np.float64)
