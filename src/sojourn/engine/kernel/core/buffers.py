"""An array of floats that the kernel reads and writes directly, and that NumPy can take over."""

from __future__ import annotations

from typing import Any

import numpy as np

from sojourn.engine.kernel.core.primitives import pointer_to


class Buffer:
    """`numbers` points into `array`.

    The first `size` of them are those that `add` has put there.
    """

    def __init__(self, array: Any) -> None:
        self.size = 0
        self.use(array)

    def use(self, array: Any) -> None:
        """Points at this array from here on. It must be flat, contiguous and not empty."""
        self.array = array
        self.numbers = pointer_to(array)
        self.room = len(array)

    def add(self, value: float) -> None:
        """Appends a value, in a larger array if this one is full."""
        if self.size == self.room:
            self.use(np.resize(self.array, 2 * self.room))
        self.numbers[self.size] = value
        self.size += 1

    def filled(self) -> Any:
        """A view of what has been added."""
        return self.array[: self.size]
