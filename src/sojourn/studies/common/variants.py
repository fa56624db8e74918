"""What a sweep and a comparison share: the same metrics, for several variants of a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sojourn.model.keys import SYSTEM
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.common.record import ModelCopy, Record
from sojourn.studies.common.stored import Share, Size, StoredAddress

CHARTS_IN_A_VIEW = 12


@dataclass(kw_only=True, eq=False, repr=False)
class VariantsRecord(Record):
    """A result with figures for each of several variants of a model."""

    confidence: Share
    wall_time: Size  # seconds
    metrics: list[StoredAddress]  # those asked for, or else the main ones
    units: dict[StoredAddress, str]  # of every address that any variant has

    def __post_init__(self) -> None:
        super().__post_init__()
        # In a file of Sojourn 0.1 whose model held Python functions, only the units tell.
        named = (unit for address, unit in self.units.items() if address.unit == "time")
        self.time_unit = self.time_unit or next((unit for unit in named if unit != "time"), None)


def units_of(addresses: Iterable[Address], time_unit: str | None) -> dict[Address, str]:
    """For a record's `units`. An address may come many times."""
    return {address: unit_name(address.unit, time_unit) for address in dict.fromkeys(addresses)}


def by_subject(addresses: list[Address], most_together: int) -> dict[str, list[Address]]:
    """In a group for each subject, or if they are few in one group with an empty name."""
    groups: dict[str, list[Address]] = {}
    for address in addresses:
        subject = address.subject if len(addresses) > most_together else ""
        groups.setdefault(subject, []).append(address)
    return groups


def without_repeats(
    addresses: list[Address], variants: Sequence[Mapping[Address, Estimate]]
) -> list[Address]:
    """Less the system's figures that only repeat a station's, as they do where it is alone."""

    def course(address: Address) -> tuple[str, ...]:
        values = (own[address].value if address in own else None for own in variants)
        return address.unit, *("" if value is None else f"{value:.6g}" for value in values)

    known = {course(address) for address in addresses if address.subject != SYSTEM}
    return [a for a in addresses if a.subject != SYSTEM or a.measure or course(a) not in known]


def has_rivals(model: ModelCopy) -> bool:
    """Whether it has more than one station or pool, so that its bottleneck is worth naming."""
    return len(model.section("stations")) + len(model.section("pools")) > 1
