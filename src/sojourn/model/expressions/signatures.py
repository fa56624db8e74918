"""The table of functions that expressions may call.

A function's Python signature says what it takes.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from sojourn.errors import InputError, suggest

Builder = TypeVar("Builder", bound=Callable[..., Any])


@dataclass(frozen=True)
class Function:
    """A function that expressions may call, with what its signature says of its arguments."""

    build: Callable[..., Any]
    kinds: dict[str, str]  # each parameter's annotation, which says how its argument is checked
    required: tuple[str, ...]
    positional: tuple[str, ...]

    @property
    def usage(self) -> str:
        """How to call it, for messages: clamp(d, low=, high=)."""
        names = [name if name in self.required else f"{name}=" for name in self.kinds]
        return f"{self.build.__name__}({', '.join(names)})"

    def bind(self, arguments: list[Any], keywords: list[tuple[str, Any]]) -> dict[str, Any]:
        """The arguments by name. Any that are missing, unknown or repeated are refused."""
        if len(arguments) > len(self.positional):
            if not self.positional:
                raise InputError(self.build.__doc__ or "")
            raise InputError(f"too many arguments. Write {self.usage}.")
        bound = dict(zip(self.positional, arguments, strict=False))
        for name, value in keywords:
            if name not in self.kinds:
                raise InputError(
                    f"{self.usage} has no argument '{name}'. {suggest(name, self.kinds)}"
                )
            if name in bound:
                raise InputError(f"{name} is given twice in {self.usage}.")
            bound[name] = value
        for name in self.required:
            if name not in bound:
                raise InputError(f"{name} is missing. Write {self.usage}.")
        return bound


FUNCTIONS: dict[str, Function] = {}


def function(build: Builder) -> Builder:
    """Lets expressions call it.

    Each parameter is annotated as `float`, `Floats`, `Time` or `list[Time]`.
    """
    parameters = inspect.signature(build).parameters.values()
    FUNCTIONS[build.__name__] = Function(
        build,
        kinds={p.name: p.annotation.removesuffix(" | None") for p in parameters},
        required=tuple(p.name for p in parameters if p.default is p.empty),
        positional=tuple(p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD),
    )
    return build
