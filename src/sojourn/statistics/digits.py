"""Figures with only the digits that their intervals support."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Protocol

MISSING = "–"
LOPSIDED = 1.5
MOST_DIGITS = 10  # beyond these, figures differ only by the rounding of their sums


class WithInterval(Protocol):
    """A value and the ends of its interval, as an estimate and a difference have."""

    @property
    def value(self) -> float | None:
        """None with no observations."""

    @property
    def low(self) -> float | None:
        """None with no interval, and -inf with no bound."""

    @property
    def high(self) -> float | None:
        """None with no interval, and inf with no bound."""


def _decimals(estimate: WithInterval, factor: float) -> int | None:
    """None where there is no spread to go by."""
    if estimate.low is None or estimate.high is None:
        return None
    half = (estimate.high - estimate.low) / 2 * factor
    if half == math.inf:  # go by the side that is bounded
        sides = (
            abs((end or 0.0) - (estimate.value or 0.0)) for end in (estimate.low, estimate.high)
        )
        half = factor * (
            min(*sides, abs(estimate.value or 0.0)) or abs(estimate.value or 0.0) / 100 or 0.1
        )
    if half <= abs(estimate.value or 0.0) * factor * 1e-9:
        return None
    if estimate.value and estimate.low and estimate.low > 0:
        # A very long upper side must not round the value itself to 0.
        half = min(half, estimate.value * factor)
    elif estimate.value and estimate.high < 0 and estimate.low == -math.inf:
        half = min(half, -estimate.value * factor)
    # The half-width keeps two digits up to 29, and one beyond, where rounding changes it little.
    return -math.floor(math.log10(half / 3))


def figure(number: float, decimals: int | None = None, digits: int = 4) -> str:
    """With so many decimals if they are given, and otherwise with so many significant digits."""
    if not math.isfinite(number):
        return str(number)
    if decimals is not None:
        return f"{round(number, decimals) + 0.0:,.{max(decimals, 0)}f}"
    decimals = max(digits - 1 - math.floor(math.log10(abs(number))), 0) if number else 0
    text = f"{number:,.{min(decimals, 12)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def order(one: float, other: float) -> int:
    """-1, 0 or 1, as `one` is below, the same as or above `other`."""
    is_same = math.isclose(one, other, rel_tol=10.0 ** (1 - MOST_DIGITS))
    return 0 if is_same else 1 if one > other else -1


def keeps_order(values: Sequence[float], texts: Sequence[str], marks: Sequence[float] = ()) -> bool:
    """Whether the values, as written, compare with each other and with the `marks` as they do."""
    written = (float(text.replace(",", "").removesuffix("%")) for text in texts)
    pairs = zip((*values, *marks), (*written, *marks), strict=True)
    return all(order(a, b) == order(c, d) for (a, c), (b, d) in combinations(pairs, 2))


def rounded_apart(values: Sequence[float], marks: Sequence[float] = ()) -> list[str]:
    """With three digits, or as many more as keep their order."""
    for digits in range(3, MOST_DIGITS + 1):
        if keeps_order(values, texts := [figure(own, digits=digits) for own in values], marks):
            break
    return texts


def _signed(digits: str) -> str:
    return digits if digits.startswith("-") or not digits.strip("0.") else f"+{digits}"


def fewer_decimals(value: float, unit: str, most: int) -> int:
    """Those that `most` significant digits take. A share keeps one of what it lacks of 100%."""
    size = abs(value) * (100 if unit == "share" else 1)
    decimals = most - 1 - math.floor(math.log10(size)) if 0 < size < math.inf else 1
    if unit == "share" and 0 < 100 - size < 1:
        decimals = max(decimals, -math.floor(math.log10(100 - size)))
    return max(decimals, 0)


def _rounded_down(number: float, decimals: int) -> float:
    nearest = round(number, decimals)
    return nearest - 10.0**-decimals if nearest > number else nearest


def parts(
    estimate: WithInterval,
    unit: str = "",
    digits: int = 4,
    with_signs: bool = False,
    most: int | None = None,
) -> tuple[str, str]:
    """The value, and its interval as "low to high", or as "low or more" with no upper bound.

    `with_signs` puts a plus before each that is above 0, as suits a difference. Any other
    figure has `most` digits where its interval would support more.
    """
    shown = _signed if with_signs else str
    if estimate.value is None:
        return MISSING, ""
    factor, sign = (100.0, "%") if unit == "share" else (1.0, "")
    decimals = _decimals(estimate, factor)
    if decimals is None or estimate.low is None or estimate.high is None:
        return shown(figure(estimate.value * factor, None, digits)) + sign, ""
    few = fewer_decimals(estimate.value, unit, most) if most and estimate.value else decimals
    if few < decimals and not with_signs and estimate.high - estimate.low < math.inf:
        return parts_to(estimate, unit, few)
    value = shown(figure(estimate.value * factor, decimals)) + sign
    low, high = (shown(figure(end * factor, decimals)) for end in (estimate.low, estimate.high))
    if estimate.high == math.inf:
        return value, "any" if estimate.low == -math.inf else f"{low}{sign} or more"
    if estimate.low == -math.inf:
        return value, f"{high}{sign} or less"
    return value, f"{low} to {high}{sign}"


def parts_to(estimate: WithInterval, unit: str, decimals: int) -> tuple[str, str]:
    """As `parts`, with the decimals that a whole column has. The ends are rounded outwards."""
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None or not 0 < high - low < math.inf:
        return parts(estimate, unit)
    factor, sign = (100.0, "%") if unit == "share" else (1.0, "")
    ends = _rounded_down(low * factor, decimals), -_rounded_down(-high * factor, decimals)
    texts = [figure(own, decimals) for own in (value * factor, *ends)]
    return texts[0] + sign, f"{texts[1]} to {texts[2]}{sign}"


def beside_target(
    shown: tuple[str, str], estimate: WithInterval, unit: str, target: float | None
) -> tuple[str, str]:
    """The parts that would be `shown`, with more decimals if they hide a clear miss or pass."""
    value, low, high = estimate.value, estimate.low, estimate.high
    if target is None or value is None or (low is not None and low < target < (high or 0.0)):
        return shown
    factor, sign = (100.0, "%") if unit == "share" else (1.0, "")
    if keeps_order([value * factor], shown[:1], [target * factor]):
        return shown
    (text,) = rounded_apart([value * factor], [target * factor])
    interval = shown[1] and parts_to(estimate, unit, len(text.partition(".")[2]))[1]
    return text + sign, interval


def with_interval(estimate: WithInterval, unit: str = "", digits: int = 4) -> str:
    """Such as "4.02 ± 0.11", or "0.0% (0.0 to 0.4%)" where the interval is lopsided."""
    value, interval = parts(estimate, unit, digits)
    if not interval or estimate.value is None or estimate.low is None or estimate.high is None:
        return value
    sides = sorted([estimate.value - estimate.low, estimate.high - estimate.value])
    is_clipped = estimate.low == 0 or (unit == "share" and estimate.high == 1)
    if is_clipped or sides[1] == math.inf or sides[1] > LOPSIDED * sides[0]:
        return f"{value} ({interval})"
    factor = 100.0 if unit == "share" else 1.0
    return f"{value} ± {figure(sides[1] * factor, _decimals(estimate, factor))}"


def exact_figure(number: float | None, unit: str = "") -> str:
    """A number that has no interval, or nothing for None."""
    if number is None:
        return ""
    return f"{figure(100.0 * number)}%" if unit == "share" else figure(number)
