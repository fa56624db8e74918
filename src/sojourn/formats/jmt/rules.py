"""Writes the text of Sojourn's live expressions."""

from __future__ import annotations

import keyword
from collections.abc import Mapping, Sequence

from sojourn.formats.jmt.draft import tidy
from sojourn.model.expressions.tree import Reference, Text

Value = float | str  # a constant, or an expression

_LONGEST_CHAIN = 20  # an expression can be nested only so deep


def field_of(node: str, field: str, job_class: str | None = None) -> str:
    """Such as node("Queue 1")[Class1].jobs."""
    is_plain = node.isascii() and node.isidentifier() and not keyword.iskeyword(node)
    return str(Reference(node, field, job_class, is_quoted=not is_plain))


def enclosed(value: Value) -> str:
    """In brackets, if it is a choice that could take in what is written next to it."""
    return f"({value})" if " if " in str(value) else str(value)


def first_of(cases: Sequence[tuple[str, Value]]) -> Value:
    """The value of the first case whose condition holds. The last is taken unasked."""
    *earlier, (_, last) = cases
    while earlier and earlier[-1][1] == last:
        earlier.pop()
    if not earlier:
        return last
    return "".join(f"{enclosed(value)} if {test} else " for test, value in earlier) + str(last)


def by_class(values: Mapping[str, Value], whose: str = "job") -> Value:
    """The value that goes with the class of the job."""
    classes: dict[Value, list[str]] = {}
    for name, value in values.items():
        classes.setdefault(value, []).append(str(Text(name)))
    tests = (
        f"== {each[0]}" if len(each) == 1 else f"in [{', '.join(each)}]"
        for each in classes.values()
    )
    return first_of(
        [(f"{whose}.class {test}", value) for test, value in zip(tests, classes, strict=True)]
    )


def stepwise(count: str, steps: Mapping[int, Value]) -> Value:
    """Each value holds from its own count up to the next. The first also holds below."""
    starts = sorted(steps)
    starts = [n for i, n in enumerate(starts) if not i or steps[n] != steps[starts[i - 1]]]
    if len(starts) > _LONGEST_CHAIN:
        middle = len(starts) // 2
        halves = ({n: steps[n] for n in half} for half in (starts[:middle], starts[middle:]))
        return first_of([(f"{count} < {starts[middle]}", stepwise(count, half)) for half in halves])
    ends = [*starts[1:], 0]
    return first_of([(f"{count} < {end}", steps[n]) for n, end in zip(starts, ends, strict=True)])


def drawn(chances: Sequence[float]) -> Value:
    """One of 1, 2 and so on, with these chances."""
    possible = {number: tidy(chance) for number, chance in enumerate(chances, 1) if chance}
    if len(possible) == 1:
        return next(iter(possible))
    return f"discrete({list(possible)}, {list(possible.values())})"
