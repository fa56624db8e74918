"""Seeds the generators that a user's functions share with the rest of the process.

A function in an importable module is never copied, and nor are that module's globals. Left alone, a
generator there would ignore the run's seed, and every worker that imported it with a fixed seed
would repeat the same numbers.
"""

from __future__ import annotations

import random
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from hashlib import blake2b
from inspect import ismemberdescriptor
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from sojourn.errors import InputError

# Their code keeps no generators but the two global ones, which are always seeded.
LIBRARIES = frozenset({*sys.stdlib_module_names, "numpy", "scipy", "pandas", "sojourn"}) - {
    "__main__"
}
GENERATOR_TYPES = (
    random.Random,
    np.random.RandomState,
    np.random.Generator,
    np.random.BitGenerator,
)
_PLAIN = (str, bytes, int, float, type(None), np.ndarray)
# A cluster's worker runs replications in threads, which would otherwise reseed each other's
# generators.
_IN_USE = threading.RLock()


def generators_in(holder: object) -> dict[str, Any]:
    """Every generator that it can reach, by a trail of names that is the same in every process."""
    found: dict[str, Any] = {}
    # The objects are kept, so that their ids stay theirs.
    seen: dict[tuple[int, tuple[str, ...]], object] = {}
    pending: list[tuple[str, Any, tuple[str, ...]]] = [("", holder, ())]
    while pending:
        trail, value, names = pending.pop()
        key = id(value), names if _is(value, ModuleType) else ()
        if key in seen:
            continue
        seen[key] = value
        if _is(value, GENERATOR_TYPES):
            found[trail] = require_seedable(value)
            continue
        if _is(value, FunctionType):
            names = tuple(sorted(set(_names_in(value.__code__))))
        inside = ((name, each) for name, each in _contents(value, names) if not _is(each, _PLAIN))
        pending += [(f"{trail}/{name}", each, names) for name, each in inside]
    # These come last, so that their own seeds stand if a trail has led to them too.
    return found | {"random": random, "numpy.random": np.random}


def require_seedable(generator: object) -> object:
    """Returns the generator, unless no seed could make it repeat."""
    if isinstance(generator, random.SystemRandom):
        raise InputError(
            "a function draws from SystemRandom, which no seed can repeat. Draw from rng instead."
        )
    return generator


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _is_library(module: object) -> bool:
    return str(module).partition(".")[0] in LIBRARIES


def _contents(value: Any, names: tuple[str, ...]) -> Iterator[tuple[object, object]]:
    """What it refers to. Of a module, only the `names` that the code on the way to it mentions."""
    if _is(value, ModuleType):
        if not _is_library(value.__name__):
            yield from ((name, vars(value)[name]) for name in names if name in vars(value))
        return
    if _is(value, type):
        for owner in (owner for owner in value.__mro__ if not _is_library(owner.__module__)):
            yield from sorted(vars(owner).items())
        return
    if _is(value, FunctionType):
        yield from _used_by(value, names)
    elif _is(value, dict):
        yield from enumerate(value.values())
    elif _is(value, list | tuple):
        yield from enumerate(value)
    elif _is(value, partial):
        yield "call", (value.func, value.args, value.keywords)
    elif _is(value, MethodType | BuiltinMethodType | staticmethod | classmethod | property):
        yield from ((name, getattr(value, name, None)) for name in ("__self__", "__func__", "fget"))
    yield "class", type(value)
    for owner in (owner for owner in type(value).__mro__ if "__slots__" in vars(owner)):
        yield from (
            (name, _stored(value, name))
            for name, slot in vars(owner).items()
            if ismemberdescriptor(slot)
        )
    if _is(attributes := _stored(value, "__dict__"), dict):
        yield from attributes.items()


def _is(value: object, kinds: Any) -> bool:
    """`isinstance` would ask a lazy proxy for its class, and so set it to work."""
    return issubclass(type(value), kinds)


def _stored(value: object, name: str) -> Any:
    """Past the object's own `__getattr__`, which may raise anything, or make up endless objects."""
    with suppress(Exception):
        return object.__getattribute__(value, name)
    return None


def _used_by(function: FunctionType, names: tuple[str, ...]) -> Iterator[tuple[object, object]]:
    if _is_library(function.__globals__.get("__name__")):
        return
    yield "defaults", (function.__defaults__, function.__kwdefaults__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a variable that has no value yet
            yield name, cell.cell_contents
    yield from (
        (name, function.__globals__[name]) for name in names if name in function.__globals__
    )


def _is_legacy(generator: Any) -> bool:
    return generator is np.random or isinstance(generator, np.random.RandomState)


def reseed(generator: Any, seed: int) -> None:
    """In place, for any of the kinds of generator that Python and NumPy have."""
    if generator is random or isinstance(generator, random.Random):
        generator.seed(seed)
    elif not _is_legacy(generator):
        bits = getattr(generator, "bit_generator", generator)
        bits.state = type(bits)(seed).state
    elif (kind := generator.get_state(legacy=False)["bit_generator"]) == "MT19937":
        generator.seed(divmod(seed, 2**32))
    else:
        generator.set_state(getattr(np.random, kind)(seed).state)


def _bookmark(generator: Any) -> Callable[[], object]:
    """What puts it back where it is now."""
    if generator is random or isinstance(generator, random.Random):
        return partial(generator.setstate, generator.getstate())
    if _is_legacy(generator):
        return partial(generator.set_state, generator.get_state(legacy=False))
    bits = getattr(generator, "bit_generator", generator)
    return partial(setattr, bits, "state", bits.state)


class SharedGenerators:
    """Inside `in_use`, the generators follow the seed.

    Outside it, the user's program finds them as it left them.
    """

    def __init__(self, generators: Mapping[str, Any], seed: str) -> None:
        self._generators = list(generators.values())
        self._resume: list[Callable[[], object]] = [
            partial(
                reseed,
                generator,
                int.from_bytes(blake2b(f"{seed} {trail}".encode(), digest_size=8).digest()),
            )
            for trail, generator in generators.items()
        ]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Each use goes on from where the one before left off."""
        with _IN_USE if self._generators else nullcontext():
            theirs = list(map(_bookmark, self._generators))
            try:
                for resume in self._resume:
                    resume()
                yield
            finally:
                self._resume = list(map(_bookmark, self._generators))
                for put_back in theirs:
                    put_back()
