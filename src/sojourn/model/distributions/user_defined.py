"""Distributions that come from the user's own Python objects."""

from __future__ import annotations

import copy
import inspect
import io
import math
import pickle
import random
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from sojourn.errors import InputError, KeyPath, shorten
from sojourn.model.distributions.base import Distribution, DrawState, Floats
from sojourn.model.distributions.shared_generators import (
    GENERATOR_TYPES,
    SharedGenerators,
    generators_in,
    require_seedable,
    reseed,
)

T = TypeVar("T")


def is_frozen_scipy(value: object) -> bool:
    """Whether it is a SciPy distribution with its parameters. SciPy is not imported."""
    return hasattr(value, "rvs") and hasattr(value, "ppf") and not callable(value)


def may_keep_state(value: object) -> bool:
    """Whether it runs code of the user's: a function, or a distribution that is not SciPy's own."""
    if not is_frozen_scipy(value):
        return callable(value)
    classes = type(value), type(getattr(value, "dist", None))
    return not all(each.__module__.startswith("scipy.") for each in classes)


def name_of(function: object) -> str:
    """What a message calls a function of the user's."""
    return str(getattr(function, "__name__", type(function).__name__))


def required_arguments(function: Callable[..., Any]) -> int:
    """How many arguments it must be given.

    One whose signature is hidden, or open-ended, is taken to want one.
    """
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return 1
    positional = [p for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]
    required = sum(p.default is p.empty and p.kind != p.VAR_POSITIONAL for p in positional)
    return required or min(len(positional), 1)


def finite_number(value: object) -> float | None:
    """None for anything else, such as a flag or a NumPy duration, which pass for whole numbers."""
    if not isinstance(value, Real) or isinstance(value, bool | np.timedelta64):
        return None
    try:
        return float(value) if math.isfinite(value) else None
    except OverflowError:
        return None


def returned_number(function: object, value: object) -> float:
    """What a function of the user's returned, once it is known to be a finite number."""
    # A masked value would read as 0.
    if type(value) is np.ndarray and value.size == 1 and value.dtype.kind in "iuf":
        value = value.item()
    if (number := finite_number(value)) is None:
        raise InputError(
            f"{name_of(function)} returned {shorten(repr(value))}. It must return a finite number."
        )
    return number


class Foreign(Distribution):
    """Its values can't be known beforehand, so they are checked as they are drawn."""

    @property
    def is_random(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Frozen(Foreign):
    """A frozen `scipy.stats` distribution."""

    frozen: Any

    def draw(self, state: DrawState, count: int) -> Floats:
        if isinstance(state.rng, np.random.Generator):
            drawn = self.frozen.rvs(size=count, random_state=state.rng)
        else:
            drawn = self.frozen.ppf(state.rng.random(count))
        # The engine reads `count` values with no bounds check, and overwrites them, so it gets a
        # checked copy.
        values = np.array(drawn, dtype=np.float64)
        if values.shape != (count,):
            raise InputError(
                f"asked for {count} values, it gave {shorten(repr(drawn))}. "
                "It must give as many as asked."
            )
        return values

    @property
    def tail_index(self) -> float:
        moments = enumerate(self.frozen.stats("mvsk"), start=1)
        return next(
            (float(order) for order, moment in moments if not math.isfinite(moment)), math.inf
        )

    def moment(self, order: int) -> float | None:
        moment = float(self.frozen.moment(order))
        return math.inf if math.isnan(moment) else moment


@dataclass(frozen=True, eq=False)
class Called(Foreign):
    """A function `f(rng)`."""

    function: Callable[[Any], object]

    def draw(self, state: DrawState, count: int) -> Floats:
        rng = getattr(state.rng, "original", state.rng)
        return np.array([returned_number(self.function, self.function(rng)) for _ in range(count)])


@dataclass(frozen=True, eq=False)
class JobFunction:
    """A service time worked out from the job: `f(job, network)` or `f(job, network, rng)`."""

    function: Callable[..., object]
    path: KeyPath = ()


def from_python(value: Any) -> Distribution | JobFunction:
    """What a SciPy distribution or a function stands for, going by its arguments."""
    if isinstance(value, Distribution):  # a study's own, too long to pass through an expression
        return value
    if is_frozen_scipy(value):
        if np.ndim(value.support()[0]) or np.isnan(value.support()).any():
            raise InputError(
                "SciPy does not accept this distribution's parameters. "
                "Give it one valid number for each."
            )
        return Frozen(value)
    if hasattr(value, "rvs"):
        raise InputError(
            "give the SciPy distribution its parameters, as in scipy.stats.gamma(2, scale=3)."
        )
    arguments = required_arguments(value)
    if arguments == 1:
        return Called(value)
    if arguments in (2, 3):
        return JobFunction(value)
    raise InputError(
        f"{name_of(value)} takes {arguments} arguments. "
        "Write f(rng), and draw from rng so that runs can be repeated."
    )


def calls_python(distribution: Distribution) -> bool:
    """Whether drawing from it calls a function of the user's."""
    return any(isinstance(part, Called) for part in distribution.walk())


_GENERATORS: dict[type, Callable[[int], object]] = {
    np.random.Generator: np.random.default_rng,
    np.random.RandomState: lambda seed: np.random.RandomState(np.random.PCG64(seed)),
    random.Random: random.Random,
}


def _seeded_like(generator: object, seed: int) -> object:
    if type(generator) in _GENERATORS:
        return _GENERATORS[type(generator)](seed)
    twin = copy.deepcopy(require_seedable(generator))
    reseed(twin, seed)
    return twin


def fresh_copy(holder: T, rng: np.random.Generator) -> T:
    """A copy whose functions have their own state, closures included.

    Any generator that they hold is seeded afresh from `rng`. A true copy would give every
    replication the same draws.
    """
    import cloudpickle

    generators: dict[int, object] = {}

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> int | None:
            if not isinstance(value, GENERATOR_TYPES):
                return None
            if id(value) not in generators:
                generators[id(value)] = _seeded_like(value, int(rng.integers(2**63)))
                originals.append(value)
            return id(value)

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: int) -> object:
            return generators[key]

    originals: list[object] = []  # kept alive, so that their ids stay theirs
    packed = io.BytesIO()
    try:
        Packer(packed).dump(holder)
    except (TypeError, NotImplementedError, pickle.PicklingError) as error:
        raise InputError(
            "each replication needs its own copy of the model's functions, but one can't be "
            f"copied ({error}). "
            "Let it hold plain data, such as a list and an index, in place of generators, files "
            "or locks."
        ) from None
    twin: T = Unpacker(io.BytesIO(packed.getvalue())).load()
    return twin


def shared_generators(holder: object) -> dict[str, Any]:
    """Those that its copies can still reach.

    The search is in a copy, since that is all that a worker has.
    """
    return generators_in(fresh_copy(holder, np.random.default_rng(0)))


def mean_of(distribution: Distribution) -> float:
    """The mean, found without using up the state of any function inside."""
    if not calls_python(distribution):
        return distribution.mean()
    twin = fresh_copy(distribution, np.random.default_rng(0))
    with SharedGenerators(generators_in(twin), "mean").in_use():
        return twin.mean()
