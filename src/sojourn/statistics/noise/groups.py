"""Replications' sums beside their noise, added up in a bounded number of groups."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sojourn.engine.fields import NOISE_SUMS
from sojourn.model.distributions.base import Floats

# Replication i is in group i % GROUPS. Each control costs about one group's worth of precision.
GROUPS = 240
FEWER_GROUPS = 60  # by interval, and at the least for the whole run of a large model
CELLS_OF_WHOLE_RUN = 1_200_000
MOST_CELLS = 4_000_000  # by interval. The intervals that don't fit keep their plain figures


@dataclass(frozen=True)
class BatchNoise:
    """One batch's rows, as `rows_of` lays them out. Those by interval are already grouped."""

    meters: tuple[str, ...]
    whole: Floats
    by_interval: Floats | None


def rows_of(amounts: Floats, pers: Floats, noise: Floats) -> Floats:
    """Replication x period x the amounts, what they are per, and each meter's noise."""
    parts = amounts, pers, noise.reshape(*amounts.shape[:2], -1)
    periods = max(MOST_CELLS // FEWER_GROUPS // sum(own.shape[-1] for own in parts), 1)
    return np.concatenate([own[:, :periods] for own in parts], -1)


def with_rows(sums: Floats | None, groups: int, places: list[int], rows: Floats) -> Floats:
    """Adds each row to the group at its place. Only the periods that all have are kept."""
    if sums is None:
        sums = np.zeros((groups, *rows.shape[1:]))
    periods = min(sums.shape[1], rows.shape[1])
    sums, rows, order = sums[:, :periods], rows[:, :periods], np.array(places) % groups
    if places == list(range(places[0], places[0] + len(places))):
        for first in range(0, len(places), groups):
            sums[order[first : first + groups]] += rows[first : first + groups]
    else:
        np.add.at(sums, order, rows)
    return sums


@dataclass(frozen=True)
class Groups:
    """Batches are held until they have half as many rows again as there are groups.

    Adding each one as it came would copy all the sums every time, since a sample never changes.
    """

    meters: tuple[str, ...]
    most: int
    count: int = 0  # of replications
    pieces: tuple[tuple[int, Floats], ...] = ()  # each with the index of its first replication

    @classmethod
    def for_whole_run(cls, noise: BatchNoise) -> Groups:
        """Empty, and ready for batches like this one."""
        affordable = CELLS_OF_WHOLE_RUN // noise.whole.shape[-1]
        return cls(noise.meters, min(max(affordable, FEWER_GROUPS), GROUPS))

    def plus(self, count: int, rows: Floats) -> Groups:
        """With a batch of so many more replications."""
        pieces = *self.pieces, (self.count, rows)
        more = Groups(self.meters, self.most, self.count + count, pieces)
        if sum(len(own) for _, own in pieces) <= 1.5 * self.most:
            return more
        return Groups(self.meters, self.most, more.count, ((0, more.sums()),))

    def sums(self) -> Floats:
        """Group x period x the entries of a row."""
        sums = None
        for first, rows in self.pieces:
            places = list(range(first, first + len(rows)))
            sums = with_rows(sums, min(self.most, self.count), places, rows)
        assert sums is not None
        return sums

    def table(self) -> GroupTable:
        """The same, in its parts."""
        sums = self.sums().transpose(1, 0, 2)
        groups, noisy = sums.shape[1], len(self.meters) * len(NOISE_SUMS)
        sizes = self.count // groups + (np.arange(groups) < self.count % groups) * 1.0
        amounts, pers = np.split(sums[..., :-noisy], 2, -1)
        noise = np.split(sums[..., -noisy:], len(self.meters), -1)
        return GroupTable(sizes, amounts, pers, dict(zip(self.meters, noise, strict=True)))


@dataclass(frozen=True)
class GroupTable:
    """Arrays are period x group x column. The whole run is one period."""

    sizes: Floats  # the replications in each group
    amounts: Floats
    pers: Floats
    noise: dict[str, Floats]  # by meter, with `NOISE_SUMS` as columns
