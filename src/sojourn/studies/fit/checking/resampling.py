"""Other logs that the same system might have given, made from whole days or blocks of this one.

Each copies a random half of the days onto the other half. A figure varies between such half-samples
as it would between real logs, and each has the log's own length and calendar.
Only cells that are alike change places, which keeps the pattern.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand.periods import make_grid
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.record import Fit

MOST_VISITS = 30_000  # in a refit, where the log's pattern allows a part of it to be taken
FEWEST_DAYS = 8  # below which days are cut into blocks, unless they have busy and quiet ones
BLOCKS = 64
FEWEST_IN_A_BLOCK = 10  # cases


def of_another_log(evidence: Evidence, log: Log, fit: Fit) -> Evidence:
    """For a refit, which keeps the intervals of the whole log's `fit`."""
    grid = make_grid(log, evidence.choices, [], like=evidence.grid)
    return Evidence(log, grid, evidence.choices, [], earlier=fit)


def day_kinds(evidence: Evidence) -> Codes:
    """For each day of the grid, a number that alike days share."""
    grid = evidence.grid
    return np.asarray(grid.period.week or [0])[grid.weekdays]


def bounded(evidence: Evidence, fit: Fit) -> Evidence:
    """The log, or as much of a large one as shows how it varies."""
    log, grid = evidence.log, evidence.grid
    if (share := MOST_VISITS / len(log.visits)) >= 1:
        return evidence
    if grid.day is None:
        is_steady = all(source.is_steady for source in fit.sources.values())
        if not is_steady or any(own.staffing.servers[1:] for own in fit.stations.values()):
            return evidence
        early = log.visits.entered <= np.quantile(log.visits.entered, share)
        return of_another_log(evidence, replace(log, visits=log.visits.where(early)), fit)
    # Whole cycles, spread over the log.
    cycles = (grid.days - grid.days[0]) // (7 if grid.period.week else 1)
    there = np.unique(cycles)
    wanted = max(math.ceil(share * len(there)), 2 if grid.period.week else FEWEST_DAYS)
    if wanted >= len(there):
        return evidence
    chosen = there[((np.arange(wanted) + 0.5) * len(there) / wanted).astype(np.intp)]
    return of_another_log(evidence, log.take_days(grid.days[np.isin(cycles, chosen)]), fit)


@dataclass(frozen=True)
class HalfSamples:
    """The cells of time that a log is cut into, and the groups in which they may change places."""

    log: Log
    starts: Floats  # of the cells, in order
    length: float
    groups: list[Codes]
    noun: str

    @classmethod
    def of(cls, evidence: Evidence) -> HalfSamples:
        """Days where there are enough. Otherwise the same hours of alike days, or neighbours."""
        log, grid = evidence.log, evidence.grid
        blocks = int(np.clip(log.visits.is_entry.sum() // FEWEST_IN_A_BLOCK, 2, BLOCKS))
        first, last = grid.edges[0, 0], grid.edges[-1, -1]
        is_whole = np.isclose(grid.edges[:, -1] - grid.edges[:, 0], grid.day or -1.0)
        kinds = day_kinds(evidence)
        rows = np.flatnonzero(is_whole & (kinds >= 0))
        if grid.day is None or len(set(kinds[rows])) == len(rows):
            blocks *= len(grid.edges)
            starts, length = np.linspace(first, last, blocks, endpoint=False, retstep=True)
            alike, noun = np.arange(blocks) // 2, "blocks of time"
        else:
            by_day = len(rows) >= FEWEST_DAYS or grid.period.busyness is not None
            parts = 1 if by_day else max(blocks // len(rows), 1)
            length, noun = grid.day / parts, "days" if parts == 1 else "blocks of time"
            starts = (grid.edges[rows, :1] + length * np.arange(parts)).ravel()
            alike = (kinds[rows, None] * parts + np.arange(parts)).ravel()
        groups = [np.flatnonzero(alike == kind) for kind in np.unique(alike)]
        return cls(log, starts, float(length), [own for own in groups if len(own) > 1], noun)

    def _cells(self) -> Codes:
        """For each visit, the cell in which its case arrived, or -1."""
        entered = self.log.visits.entered
        cells = np.searchsorted(self.starts, entered, "right") - 1
        return np.where(entered < self.starts[cells] + self.length, cells, -1)

    def reach(self) -> tuple[float, int]:
        """The share of the visits that a resample involves, and its degrees of freedom."""
        visits = np.bincount(self._cells() + 1, minlength=len(self.starts) + 1)[1:]
        used = [own for own in self.groups if visits[own].any()]
        involved = sum(visits[own].sum() * (len(own) // 2 * 2 / len(own)) for own in used)
        return involved / len(self.log.visits), sum(len(own) - 1 for own in used)

    def draw(self, rng: np.random.Generator) -> Log:
        """One resample. A case goes whole, with the cell in which it arrived."""
        cells, visits = self._cells(), self.log.visits
        # The last entry is for the visits that are in no cell.
        shift, is_kept = np.zeros(len(self.starts) + 1), np.ones(len(self.starts) + 1, dtype=bool)
        for group in map(rng.permutation, self.groups):
            copied, replaced = group[: len(group) // 2 * 2].reshape(2, -1)
            shift[copied], is_kept[replaced] = self.starts[replaced] - self.starts[copied], False
        stays = is_kept[cells]
        for codes in (visits.station, visits.job_class):  # the model must keep its rarest ones
            names, firsts = np.unique(codes, return_index=True)
            stays |= np.isin(visits.case, visits.case[firsts[~np.isin(names, codes[stays])]])
        kept, copies = np.flatnonzero(stays), np.flatnonzero(shift[cells])
        rows, by = np.append(kept, copies), np.append(np.zeros(len(kept)), shift[cells[copies]])
        order = np.argsort(visits.arrival[rows] + by, kind="stable")
        drawn = visits.where(rows[order]).moved(by[order])
        cases = pandas.factorize(2 * drawn.case + (by[order] != 0))[0]
        return replace(self.log, visits=replace(drawn, case=cases))
