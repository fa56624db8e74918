"""A shift's breaks: how they are written, and where in the shift each may fall."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from sojourn.errors import InputError, shorten
from sojourn.model.clock import DAY, clock_text
from sojourn.studies.staff.shifts.spellings import (
    clock_seconds,
    clock_span,
    length_seconds,
    length_text,
    seconds_between,
    tidy,
)

MOST_ARRANGEMENTS = 1000  # of one shift's breaks
_NO_BREAK = "", "0", "-", "–", "—", "no", "none", "n/a", "nil"
_BETWEEN_BREAKS = re.compile(r"(?<!\d),|,(?!\d)|(?<=:\d\d),|[;+&]|\band\b")
_IDLE_WORDS = re.compile(r"\b(lunch|meal|tea|coffee|rest|breaks?|(un)?paid)\b:?|[()]")
_TIMES = re.compile(r"([1-9]) ?[x×] ?(.+)")
_PLACED = re.compile(r"(.+?) ?(\bafter\b|\bat\b|@|\bbetween\b) ?(.+)")
_ROUNDING = 1e-7  # of an interval


class WrittenBreak(NamedTuple):
    """Its times are as a model file would have them."""

    length: str
    after: tuple[str, ...] = ()  # the soonest and any latest start, counted from the shift's
    at: tuple[int, ...] = ()  # or the same as seconds from midnight
    is_unpaid: bool = False

    @property
    def text(self) -> str:
        """As `--shift` takes it."""
        when = f" after {'..'.join(self.after)}" if self.after else ""
        when += f" at {'..'.join(map(clock_text, self.at))}" if self.at else ""
        return self.length + when + " unpaid" * self.is_unpaid


def read_breaks(written: str, length: Callable[[str], str] = str) -> Iterator[WrittenBreak]:
    """From `30min after 4h`, `1h at 12:00..13:30`, `12:00-12:30`, or several such.

    `length` gives a plain number its unit.
    """
    text = re.sub(r"(between \S+(?: ?[ap]m)?) and ", r"\1-", tidy(written).casefold())
    text = re.sub(r"(?<=[a-z]),? (?=(un)?paid\b)", " ", text)
    for part in _BETWEEN_BREAKS.split(text):
        bare = _IDLE_WORDS.sub("", part).strip()
        if part.strip() in _NO_BREAK or bare == "no" or length_seconds(bare) == 0:
            continue
        times, bare = (int(n[1]), n[2]) if (n := _TIMES.fullmatch(bare)) else (1, bare)
        yield from [_one_break(bare, length, part)._replace(is_unpaid="unpaid" in part)] * times


def _one_break(text: str, plain_length: Callable[[str], str], written: str) -> WrittenBreak:
    def length(part: str) -> str:
        if re.fullmatch(r"\d*[.,]?\d+", part := part.strip()):
            return plain_length(part)
        if math.isnan(seconds := length_seconds(part)):
            raise InputError(
                f"the break '{shorten(written.strip())}' can't be read. Write one as 30min, "
                "'30min after 4h', '30min at 12:00..13:30' or 12:00-12:30."
            )
        return length_text(seconds)

    if re.search(r":|[ap]m|\d{4}", text) and (span := clock_span(text)):
        return WrittenBreak(length_text(seconds_between(*span)), at=span[:1])
    if not (found := _PLACED.fullmatch(text)):
        if ":" in text and length_seconds(text) > 5400:
            raise InputError(
                f"the break '{shorten(text)}' may be a length or a time of day. Write it as 2h or "
                "as '30min at 12:00'."
            )
        return WrittenBreak(length(text))
    own, ends = length(found[1]), found[3].split("..", 1)
    if found[2] == "after":
        return WrittenBreak(own, after=tuple(map(length, ends)))
    if span := clock_span(found[3]):
        # All of it lies between those times, so its latest start is sooner.
        slack = seconds_between(*span) - length_seconds(own)
        if not slack >= 0:
            raise InputError(f"a break of {own} doesn't fit in {found[3]}. Correct one of them.")
        return WrittenBreak(own, at=(span[0], span[0] + round(slack)))
    return WrittenBreak(own, at=tuple(map(clock_seconds, ends)))


class Pause(NamedTuple):
    """A break in one place. Both are in intervals, and `after` counts from the shift's start."""

    after: float
    length: float


class BreakRule(NamedTuple):
    """A break with its lengths in intervals."""

    written: WrittenBreak
    length: float
    after: tuple[float, ...]

    def places(self, shift: int, clock: Callable[[int], float], day: float) -> list[Pause]:
        """Where it may fall in a shift of this length.

        `clock` gives the intervals from the shift's start to a time of day, and `day` those in 24
        hours.
        """
        if not self.written.at:
            windows = [(self.after[0], self.after[-1])]
        else:
            first, last = self.written.at[0], self.written.at[-1]
            soonest, width = clock(first), (last - first) % DAY / DAY * day
            windows = [(soonest - days, soonest - days + width) for days in (day, 0)]
        starts = (
            start
            for soonest, latest in windows
            for start in (soonest, *_edges(max(soonest, 0), min(latest, shift)))
            if soonest <= latest and -_ROUNDING < start < shift - self.length + _ROUNDING
        )
        return [Pause(start, self.length) for start in sorted({round(own, 12) for own in starts})]


def _edges(first: float, last: float) -> range:
    return range(math.ceil(first - _ROUNDING), math.floor(last + _ROUNDING) + 1)


def spaced_out(rules: Sequence[BreakRule], shift: int) -> list[BreakRule]:
    """Breaks that have no time are spread evenly. The longest may move, so that not all go at once.

    Alone, it may start anywhere in the middle third of the shift.
    """
    untimed = [not (rule.after or rule.written.at) for rule in rules]
    lengths = [rule.length * is_free for rule, is_free in zip(rules, untimed, strict=True)]
    gap, placed = shift / (len(rules) + 1), list(rules)
    for index in (index for index, is_free in enumerate(untimed) if is_free):
        middle = gap * (index + 1) - rules[index].length / 2
        reach = gap / 3 if index == lengths.index(max(lengths)) else 0
        edges = _edges(middle - reach, middle + reach) or [math.floor(middle + 0.5)]
        placed[index] = rules[index]._replace(after=(edges[0], edges[-1]))
    return placed


def arrangements(places: Sequence[Sequence[Pause]]) -> list[tuple[Pause, ...]]:
    """Each way to take every break in one of its places, with no two at once."""
    if math.prod(map(len, places)) > MOST_ARRANGEMENTS:
        raise InputError(
            f"its breaks can be placed in over {MOST_ARRANGEMENTS:,} ways. Fix the times of some."
        )
    ways = sorted({tuple(sorted(way)) for way in product(*places)})
    apart = [
        way
        for way in ways
        if all(one.after + one.length <= two.after + _ROUNDING for one, two in pairwise(way))
    ]
    if not apart:
        raise InputError("its breaks overlap. Give each a time of its own.")
    return apart


def coverage(shift: int, pauses: Sequence[Pause]) -> tuple[float, ...]:
    """The share of each of a shift's intervals that is worked."""
    shares = [1.0] * shift
    for after, length in pauses:
        for index in range(max(math.floor(after), 0), min(math.ceil(after + length), shift)):
            shares[index] -= min(after + length, index + 1) - max(after, index)
    return tuple(float(round(own)) if abs(own - round(own)) < 1e-6 else own for own in shares)
