"""Which station or pool holds the others back. Every page, and the studio, asks here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from sojourn.notes import Note
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import ModelCopy


def loads(names: Iterable[str], estimates: Mapping[str, Estimate]) -> dict[str, float]:
    """The share of the time on duty spent serving, setting up or away, or of slots if that is more.

    Time spent blocked doesn't count, since a station further on causes it.
    """
    found = {}
    for name in names:
        shares = _of_servers(name, estimates), _value(name, "slot_use", estimates)
        if known := [share for share in shares if share is not None]:
            found[name] = max(known)
    return found


def is_short_of_slots(name: str, estimates: Mapping[str, Estimate]) -> bool:
    """Whether its load is that of its slots, and not of its servers."""
    return (_value(name, "slot_use", estimates) or 0.0) > (_of_servers(name, estimates) or 0.0)


def _value(name: str, metric: str, estimates: Mapping[str, Estimate]) -> float | None:
    return estimates.get(Address(name, metric), Estimate(None)).value


def _of_servers(name: str, estimates: Mapping[str, Estimate]) -> float | None:
    busy, *others = (_value(name, m, estimates) for m in ("utilization", "setup", "unavailable"))
    return None if busy is None else busy + sum(filter(None, others))


class LoadRanking:
    """Stations and pools, with those that are overloaded first and the rest by their loads.

    Busy time is spread over the whole run, which an overloaded station draws out, so loads alone
    can rank them wrongly.
    """

    def __init__(
        self, names: Sequence[str], estimates: Mapping[str, Estimate], notes: Iterable[Note] = ()
    ) -> None:
        self.loads = loads(names, estimates)
        self.overloaded = {note.subject for note in notes if note.is_overload}
        self.names = sorted(
            names, key=lambda name: (name not in self.overloaded, -self.loads.get(name, -1))
        )
        self.bottleneck = next((name for name in self.names if self.loads.get(name)), None)
        self.is_alone = len(self.loads) < 2  # it then holds nothing else back


def busiest(
    model: ModelCopy, estimates: Mapping[str, Estimate], notes: Iterable[Note] = ()
) -> str | None:
    """The bottleneck of one point or scenario of a study, given its figures and its notes.

    None if the study kept only chosen metrics, since those may leave the busiest station out.
    """
    stations = list(model.section("stations"))
    if not all(Address(name, "dropped") in estimates for name in stations):
        return None
    return LoadRanking([*stations, *model.section("pools")], estimates, notes).bottleneck
