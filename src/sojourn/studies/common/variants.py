"""What a sweep and a comparison share: the same metrics, for several variants of a model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.common.record import Record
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
