"""What chance decides for a job at a node: whether it balks, and its class."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.streams import RandomStream


class Balking:
    """The thresholds of a `balk` key and their chances, largest first."""

    def __init__(self, rules: tuple[tuple[float, float], ...], uniforms: RandomStream) -> None:
        self.rules = rules
        self.uniforms = uniforms

    def refuses(self, waiting: int) -> bool:
        """Whether a job that sees so many waiting goes away."""
        for threshold, probability in self.rules:
            if waiting >= threshold:
                return probability >= 1 or (probability > 0 and self.uniforms.next() < probability)
        return False


class ClassDraw:
    """Picks the class of a new job, or the one that a job becomes."""

    def __init__(self, indices: list[int], picker: Any) -> None:
        self.indices = indices
        self.picker = picker
        self.only = indices[0] if len(indices) == 1 else -1

    def draw(self) -> int:
        """The class's index. With only one class, no random number is used."""
        return self.only if self.only >= 0 else self.indices[self.picker.pick()]
