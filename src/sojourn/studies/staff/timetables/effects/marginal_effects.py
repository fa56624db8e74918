"""What a few servers more, or fewer, in each interval do: measured by paired runs."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sojourn.model.distributions.base import Floats
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation

WIDEST_NEIGHBOURHOOD = 12  # intervals, on each side
SLIGHT = 0.1  # of an interval: waits that reach less far into the next are lost in the noise
STEP = (
    1 / 3
)  # of the square root of a team's size: this changes service by about as much at any size


@dataclass(frozen=True)
class Neighbourhood:
    """How many intervals before and after its own a server is taken to affect."""

    before: int
    after: int

    @classmethod
    def of(cls, day: Day, evaluation: Evaluation, is_random: bool) -> Neighbourhood:
        """A server helps those who came a wait earlier, and its lack is felt for a few stays."""
        places = dict.fromkeys(team.resource.of_jobs("wait").subject for team in day.teams)
        wait, stay = (
            sum(evaluation.values(Address(place, metric), day.count).max() for place in places)
            for metric in ("wait", "response")
        )
        before = (
            math.ceil(3 * wait / day.every - SLIGHT) if is_random else 1 + int(3 * wait / day.every)
        )
        after = 1 + int(5 * stay / day.every)
        return cls(min(before, WIDEST_NEIGHBOURHOOD), min(after, WIDEST_NEIGHBOURHOOD))

    def around(self, interval: int, day: Day) -> list[int]:
        """The intervals that a server in this one affects, its own included."""
        near = range(interval - self.before, interval + self.after + 1)
        inside = (index % day.count for index in near if day.period or 0 <= index < day.count)
        return list(dict.fromkeys(inside))

    def independent_sets(self, day: Day) -> list[list[int]]:
        """Intervals too far apart to affect each other, which one run can therefore test."""
        width = self.before + 1 + self.after
        # Dealing out whole stretches keeps the distance across a repeating timetable's join too.
        stretches = np.array_split(np.arange(day.count), max(day.count // width, 1))
        return [
            [int(stretch[place]) for stretch in stretches if place < len(stretch)]
            for place in range(math.ceil(day.count / len(stretches)))
        ]


def directions(teams: int, together: bool) -> Iterator[tuple[int, ...]]:
    """The ways to change an interval: each team up or down and, `together`, up to three at once.

    Without chance, a figure jumps. A server too many then shows nothing of whom they could replace.
    """
    for size in range(1, 4 if together else 2):
        for chosen in itertools.combinations(range(teams), size):
            for signs in itertools.product((1, -1), repeat=size):
                if size == 1 or len(set(signs)) > 1:
                    ways = dict(zip(chosen, signs, strict=True))
                    yield tuple(ways.get(team, 0) for team in range(teams))


def step_sizes(servers: Servers) -> Servers:
    """By team and interval: how many servers a move adds or takes away."""
    return np.floor(STEP * np.sqrt(servers)).clip(1).astype(np.int64)


@dataclass(frozen=True)
class MarginalEffects:
    """What each move (a column) does. A move changes the servers of one interval."""

    servers: Servers  # the timetable that they were measured around
    intervals: Servers  # of each move
    changes: sparse.csr_array  # to the servers, with a row for each team and interval
    on_slack: sparse.csr_array  # straightened, with an evaluation's rows
    rows_by_interval: int  # the rest are for the whole day
    overtime: Floats  # its cost
    overtime_per_server: Floats  # in intervals, for one more in each team and interval
    rivals: sparse.csr_array  # each row marks moves of which only one can be made
    opposites: Servers  # two rows: a move that adds to a team, and the one that takes from it

    @property
    def are_joint(self) -> bool:
        """Whether some move changes several teams."""
        return bool((np.diff(self.changes.tocsc().indptr) > 1).any())

    def on_slack_of(self, is_whole: NDArray[np.bool_]) -> sparse.csr_array:
        """For a solver that may make parts of moves: half up and half down must gain nothing."""
        up, down = self.opposites[:, ~is_whole[self.opposites].all(axis=0)]
        sizes = abs(self.changes).sum(axis=0)
        per_server = self.on_slack @ sparse.diags_array(1 / sizes)
        gain = (per_server[:, up] + per_server[:, down]).maximum(0) / 2
        each = sparse.diags_array(sizes, format="csr")
        return sparse.csr_array(self.on_slack - gain @ (each[up] + each[down]))

    def without_stand_ins(
        self, on_slack: sparse.csr_array, is_missed: NDArray[np.bool_]
    ) -> sparse.csr_array:
        """A row that misses gains nothing from other intervals, if its own can mend it.

        A server in the next interval helps a little, and a second far less. They cost the same as
        one in the right place, so a near miss would otherwise be mended with a spike beside it.
        """
        entries = on_slack.tocoo()
        rows, is_gain = entries.row, entries.data > 0
        is_own = self.intervals[entries.col] == rows % self.servers.shape[1]
        can_mend = np.isin(rows, rows[is_own & is_gain]) & (rows < self.rows_by_interval)
        kept = entries.data * ~(is_missed[rows] & can_mend & is_gain & ~is_own)
        return sparse.csr_array((kept, (rows, entries.col)), shape=on_slack.shape)

    def slopes(self, teams: list[int]) -> Floats:
        """For each row: what it gains if these teams have one server more between them, all day."""
        shares = np.zeros(self.servers.shape)
        shares[teams] = self.servers[teams] / self.servers[teams].sum(axis=0).clip(1)
        slopes = np.zeros(self.on_slack.shape[0])
        for moves in self.opposites:
            changes = self.changes[:, moves]
            sizes = changes.sum(axis=0)
            slopes += self.on_slack[:, moves] @ (shares.ravel() @ changes / sizes**2) / 2
        return slopes

    def are_outrun(self, servers: Servers) -> NDArray[np.bool_]:
        """By team and interval: whether this timetable is further away than any move went."""
        return np.asarray(abs(servers - self.servers) > step_sizes(self.servers))
