"""Distributions made from other distributions."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.distributions.base import (
    Constant,
    Continuous,
    Distribution,
    DrawState,
    Floats,
    Outline,
    pick,
)
from sojourn.model.distributions.families import Normal

MOST_NEGATIVE_SHARE = 0.01
REDRAW_ROUNDS = 10_000
PLAIN_REDRAWS = 3
# Past this, the rounds would run out before a thousand values were found.
MOST_DRAWS_PER_VALUE = 2_000
# Together with those of the truncations inside, which would otherwise multiply.
NESTED_REDRAW_ROUNDS = 100_000
MOST_WHOLE_VALUES = 50_000
MOST_CEILINGS_OUTLINED = 6  # each outlines what is inside it twice


def _check_size(distribution: Distribution) -> None:
    """Parameters can build a distribution that is larger, or deeper, than any one expression."""
    level, count = [distribution], 0
    for _ in range(limits.EXPRESSION_NESTING + 1):
        count += len(level)
        if count > limits.DISTRIBUTION_PARTS:
            raise InputError(
                f"a distribution can have at most {limits.DISTRIBUTION_PARTS:,} parts."
            )
        if not (level := [part for each in level for part in each.parts]):
            return
    raise InputError(f"a distribution can be nested at most {limits.EXPRESSION_NESTING} deep.")


@dataclass(frozen=True)
class Wrapped(Distribution):
    """Made by changing the values of one other distribution."""

    inner: Distribution

    def __post_init__(self) -> None:
        _check_size(self)

    @property
    def parts(self) -> tuple[Distribution, ...]:
        return (self.inner,)

    @property
    def draws_side_by_side(self) -> bool:
        return self.inner.draws_side_by_side

    def with_parts(self, parts: tuple[Distribution, ...]) -> Distribution:
        return replace(self, inner=parts[0])

    def _diverges(self, order: int) -> bool:
        """A quadrature rule would give a large finite number where the true moment is infinite."""
        return self.high == math.inf and self.inner.moment(order) == math.inf

    def moment(self, order: int) -> float | None:
        return math.inf if self._diverges(order) else super().moment(order)


@dataclass(frozen=True)
class Affine(Wrapped):
    """Each value times `factor`, plus `shift`."""

    factor: float
    shift: float

    def draw(self, state: DrawState, count: int) -> Floats:
        return self.inner.draw(state, count) * self.factor + self.shift

    @property
    def low(self) -> float:
        return (self.inner.low if self.factor > 0 else self.inner.high) * self.factor + self.shift

    @property
    def high(self) -> float:
        return (self.inner.high if self.factor > 0 else self.inner.low) * self.factor + self.shift

    def exact_times(self) -> Floats:
        parts = [self.inner]
        for part in parts:
            # An Affine gives the times of all inside it.
            parts += () if isinstance(part, Affine) else part.parts
        return np.concatenate([[self.shift], *(part.exact_times() * self.factor for part in parts)])

    def outline(self, breaks: Floats) -> Outline | None:
        inner = self.inner.outline((breaks - self.shift) / self.factor)
        return inner and (inner[0] * self.factor + self.shift, inner[1])

    def moment(self, order: int) -> float | None:
        first = self.inner.moment(1)
        own = first if order == 1 else self.inner.moment(order)
        if first is None or own is None or own == math.inf:
            return own
        if order == 1:
            return self.factor * first + self.shift
        return self.factor**2 * own + 2 * self.factor * self.shift * first + self.shift**2


def affine(inner: Distribution, factor: float, shift: float) -> Distribution:
    """Scales and shifts, and folds that into a constant or another `Affine` where it can."""
    if isinstance(inner, Constant):
        return Constant(inner.value * factor + shift)
    if isinstance(inner, Affine):
        return affine(inner.inner, inner.factor * factor, inner.shift * factor + shift)
    if abs(factor) > limits.LARGEST_NUMBER or abs(shift) > limits.LARGEST_NUMBER:
        raise InputError(
            f"a distribution can be scaled or shifted by at most {limits.LARGEST_NUMBER:g}."
        )
    if 0 < abs(factor) < 1 / limits.LARGEST_NUMBER:
        raise InputError(f"a distribution can be scaled down by at most {limits.LARGEST_NUMBER:g}.")
    return Affine(inner, factor, shift) if factor else Constant(shift)


def round_up(values: Floats) -> Floats:
    """Ceiling as decimals have it: 0.1 * 30 is 3, though the float is a hair above."""
    return np.ceil(values - np.abs(values) * 1e-14)


@dataclass(frozen=True)
class Ceiling(Wrapped):
    """Each value rounded up to a whole number."""

    def draw(self, state: DrawState, count: int) -> Floats:
        return round_up(self.inner.draw(state, count))

    @property
    def low(self) -> float:
        return float(np.ceil(self.inner.low))

    @property
    def high(self) -> float:
        return float(np.ceil(self.inner.high))

    def exact_times(self) -> Floats:
        return np.ones(1)

    def outline(self, breaks: Floats) -> Outline | None:
        if sum(isinstance(part, Ceiling) for part in self.walk()) > MOST_CEILINGS_OUTLINED:
            return None
        rough = self.inner.outline(np.empty(0))
        if rough is None:
            return None
        likely = rough[0][rough[1] > 1e-17]
        if not likely.max() - likely.min() <= MOST_WHOLE_VALUES:
            return None
        fine = self.inner.outline(
            np.arange(math.floor(likely.min()), math.ceil(likely.max()) + 1.0)
        )
        return fine and (round_up(fine[0]), fine[1])


@dataclass(frozen=True)
class Bounded(Wrapped):
    """Kept from `least` to `most`."""

    least: float
    most: float

    @property
    def low(self) -> float:
        return min(max(self.inner.low, self.least), self.most)

    @property
    def high(self) -> float:
        return max(min(self.inner.high, self.most), self.least)

    def exact_times(self) -> Floats:
        return np.array([bound for bound in (self.least, self.most) if math.isfinite(bound)])


@dataclass(frozen=True)
class Clamped(Bounded):
    """A value out of range is moved to the nearer bound."""

    def draw(self, state: DrawState, count: int) -> Floats:
        return np.clip(self.inner.draw(state, count), self.least, self.most)

    def outline(self, breaks: Floats) -> Outline | None:
        inner = self.inner.outline(np.append(breaks, self.exact_times()))
        return inner and (np.clip(inner[0], self.least, self.most), inner[1])


@dataclass(frozen=True)
class Truncated(Bounded):
    """A value out of range is drawn again."""

    def _outside(self, values: Floats) -> np.ndarray:
        return (values < self.least) | (values > self.most)

    def draw(self, state: DrawState, count: int) -> Floats:
        last_round = state.redraws + NESTED_REDRAW_ROUNDS
        values, drawn = self.inner.draw(state, count), count
        if state.columns:
            return np.where(self._outside(values), np.nan, values)
        for attempt in range(REDRAW_ROUNDS):
            outside = self._outside(values)
            missing = int(np.count_nonzero(outside))
            if not missing:
                return values
            state.redraws += 1
            if state.redraws > last_round or drawn > MOST_DRAWS_PER_VALUE * (
                count - missing + 1000
            ):
                break
            drawn += missing
            # Redrawn values go to the end, which keeps a sequence in its order.
            values = np.concatenate([values[~outside], self._redraw(state, missing, attempt)])
        raise self._too_narrow()

    def _redraw(self, state: DrawState, count: int, attempt: int) -> Floats:
        inner = self.inner
        # The odd stray value is simply drawn again, which spares importing SciPy.
        if not isinstance(inner, Continuous) or attempt < PLAIN_REDRAWS:
            return inner.draw(state, count)
        # Inversion lands inside at the first try, however far out in a tail the range is.
        top = 1.0 if self.least <= inner.low else float(inner.survival(np.array(self.least)))
        bottom = 0.0 if self.most >= inner.high else float(inner.survival(np.array(self.most)))
        if not top > bottom:
            raise self._too_narrow()
        return np.clip(
            inner.beyond(top - (top - bottom) * state.rng.random(count)), self.least, self.most
        )

    def _too_narrow(self) -> InputError:
        span = f"{plain(self.least)} and {plain(self.most)}"
        return InputError(
            f"almost no values fall between {span}. Widen the range of truncate, or use clamp."
        )

    def outline(self, breaks: Floats) -> Outline | None:
        inner = self.inner.outline(np.append(breaks, self.exact_times()))
        if inner is None:
            return None
        inside = ~self._outside(inner[0])
        share = inner[1][inside].sum()
        if not share > 0:
            raise self._too_narrow()
        return inner[0][inside], inner[1][inside] / share


@dataclass(frozen=True)
class Combined(Distribution):
    """Made from several other distributions."""

    members: tuple[Distribution, ...]

    def __post_init__(self) -> None:
        _check_size(self)

    @property
    def parts(self) -> tuple[Distribution, ...]:
        return self.members

    def with_parts(self, parts: tuple[Distribution, ...]) -> Distribution:
        return replace(self, members=parts)

    def _moments(self, order: int) -> list[float] | None:
        moments = [member.moment(order) for member in self.members]
        known = [moment for moment in moments if moment is not None]
        return known if len(known) == len(moments) else None


@dataclass(frozen=True)
class Sum(Combined):
    """One independent value of each member, added up."""

    @property
    def draws_side_by_side(self) -> bool:
        return all(member.draws_side_by_side for member in self.members)

    def draw(self, state: DrawState, count: int) -> Floats:
        total = np.zeros((count, *state.columns))
        for member in self.members:
            total += member.draw(state, count)
        return total

    @property
    def low(self) -> float:
        return sum(member.low for member in self.members)

    @property
    def high(self) -> float:
        return sum(member.high for member in self.members)

    def moment(self, order: int) -> float | None:
        means = self._moments(1)
        own = means if order == 1 else self._moments(order)
        if means is None or own is None:
            return None
        if order == 1 or math.inf in own:
            return sum(own)
        return sum(own) - sum(mean**2 for mean in means) + sum(means) ** 2


@dataclass(frozen=True)
class Mixture(Combined):
    """A value of one member, which is picked by these probabilities."""

    probabilities: tuple[float, ...]

    def draw(self, state: DrawState, count: int) -> Floats:
        chosen = pick(np.array(self.probabilities), state, count)
        values = np.empty(count)
        for index, member in enumerate(self.members):
            places = np.flatnonzero(chosen == index)
            if places.size:
                values[places] = member.draw(state, places.size)
        return values

    @property
    def low(self) -> float:
        return min(member.low for member in self.members)

    @property
    def high(self) -> float:
        return max(member.high for member in self.members)

    @property
    def is_random(self) -> bool:
        return True

    def outline(self, breaks: Floats) -> Outline | None:
        points, weights = [], []
        for member, probability in zip(self.members, self.probabilities, strict=True):
            outline = member.outline(breaks)
            if outline is None:
                return None
            points.append(outline[0])
            weights.append(outline[1] * probability)
        return np.concatenate(points), np.concatenate(weights)

    def moment(self, order: int) -> float | None:
        moments = self._moments(order)
        return None if moments is None else float(np.dot(moments, self.probabilities))


def _redraw_negative_normals(distribution: Distribution) -> Distribution:
    if isinstance(distribution, Normal):
        share = distribution.negative_share
        if share > MOST_NEGATIVE_SHARE:
            raise InputError(
                f"{plain(100 * share, 2)}% of the values of "
                f"normal(mean={plain(distribution.centre)}, "
                f"sd={plain(distribution.sd)}) are negative, so the mean would not be the one "
                "written. Wrap it in "
                "truncate(...) to redraw them or clamp(...) to make them 0, or use "
                "lognormal(mean, sd)."
            )
        return Truncated(distribution, 0.0, math.inf)
    if isinstance(distribution, Bounded) or not distribution.parts:
        return distribution
    return distribution.with_parts(tuple(map(_redraw_negative_normals, distribution.parts)))


def as_time(value: Distribution | float) -> Distribution:
    """The distribution that a time follows, once it is known never to be negative."""
    given = value if isinstance(value, Distribution) else Constant(value)
    distribution = _redraw_negative_normals(given)
    low = distribution.low
    if low < 0:
        if isinstance(distribution, Constant):
            raise InputError(f"it is {plain(low)}, but it can't be negative.")
        example = f" (down to {plain(low)})" if math.isfinite(low) else ""
        raise InputError(
            f"its values can be negative{example}. Correct them, or wrap it in truncate or clamp."
        )
    return distribution
