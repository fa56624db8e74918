"""Which station or pool is the most loaded."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from sojourn.studies.common.old_reader import Figure, Saved


def loads(names: Iterable[str], estimates: Mapping[str, Figure]) -> dict[str, float]:
    """The share of the time on duty spent serving or away. Being blocked is the fault of a station further on."""
    found = {}
    for name in names:
        busy, away = (
            estimates.get(f"{name}.{metric}") for metric in ("utilization", "unavailable")
        )
        if busy is not None and busy.value is not None:
            found[name] = busy.value + ((away.value or 0.0) if away else 0.0)
    return found


def busiest(saved: Saved, estimates: Mapping[str, Figure]) -> str | None:
    """None if the result holds only chosen metrics, since those may leave the busiest station out."""
    names = [*saved.section("stations"), *saved.section("pools")]
    found = (
        loads(names, estimates)
        if all(f"{name}.dropped" in estimates for name in saved.section("stations"))
        else {}
    )
    return max(filter(found.__getitem__, found), key=found.__getitem__, default=None)
