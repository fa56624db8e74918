"""Groups of named servers that take the same classes, or work at the same speed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sojourn.formats.logs.labels import BLANK
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.stations.structure.candidate import Crew
from sojourn.studies.fit.stations.structure.jobs import QueuedJobs

EXPECTED = 8  # jobs of a class that a server would have had by chance, for their lack to tell
STRAYS = 0.1  # of those, as a share: so few don't make a skill
MOST_CREWS = 6
MOST_SPEEDS = 3
SPEED_GAP = 1.15  # the least ratio between the speeds of two crews


def skills_of(jobs: QueuedJobs) -> Flags | None:
    """Which classes each server takes, or None if all take all. The last row is for no name."""
    rows = jobs.served & (jobs.server != BLANK)
    server, kind = jobs.server[rows], jobs.job_class[rows]
    if not jobs.has_names or not np.ptp(kind):
        return None
    shape = jobs.server.max() + 2, jobs.job_class.max() + 1
    seen = np.bincount(server * shape[1] + kind, minlength=shape[0] * shape[1]).reshape(shape)
    # Against the mix of each job's own interval, since a night shift may never meet some class.
    interval = jobs.grid.interval_of(jobs.joined[rows])
    mix = np.zeros((jobs.grid.size, shape[1]))
    np.add.at(mix, (interval, kind), 1)
    mix /= mix.sum(axis=1, keepdims=True).clip(1)
    expected = np.column_stack([np.bincount(server, own[interval], shape[0]) for own in mix.T])
    lacks = (expected >= EXPECTED) & (seen <= STRAYS * expected)
    return ~lacks if lacks.any() else None


def skilled_crews(jobs: QueuedJobs, can_serve: Flags) -> tuple[Crew, ...]:
    """Specialists come first. A small group joins the one whose skills are most like its own."""
    work = np.bincount(jobs.server[jobs.served & (jobs.server != BLANK)])
    servers = np.flatnonzero(work)
    patterns, groups = np.unique(can_serve[servers], axis=0, return_inverse=True)
    sizes = np.bincount(groups, work[servers])
    largest = np.argsort(-sizes, kind="stable")[:MOST_CREWS]
    patterns = patterns[largest[sizes[largest] >= 0.03 * sizes.sum()]]
    if len(patterns) < 2:
        return ()
    shares = np.bincount(jobs.job_class, minlength=can_serve.shape[1])
    groups = ((can_serve[servers][:, None] != patterns) @ shares).argmin(axis=1)
    patterns[0] |= ~patterns.any(axis=0)  # somebody must take each class
    return tuple(
        Crew(members=servers[groups == group], classes=np.flatnonzero(patterns[group]))
        for group in np.argsort(patterns @ shares, kind="stable")
        if (groups == group).any()
    )


def split_by_speed(crews: tuple[Crew, ...], jobs: QueuedJobs, speeds: Floats) -> tuple[Crew, ...]:
    """Cuts each crew at the widest gaps between its members' speeds. The quickest come first."""
    work = np.bincount(jobs.server[jobs.served & (jobs.server != BLANK)])
    found = []
    for crew in crews:
        members = np.flatnonzero(work) if crew.members is None else crew.members
        members = members[np.argsort(-speeds[members], kind="stable")]
        ratios = speeds[members[:-1]] / speeds[members[1:]]
        widest = np.argsort(-ratios, kind="stable")[: MOST_SPEEDS - 1]
        for own in np.split(members, np.sort(widest[ratios[widest] >= SPEED_GAP]) + 1):
            speed = 1 / np.average(1 / speeds[own], weights=work[own])
            found.append(replace(crew, members=own, speed=float(f"{speed:.3g}")))
    return tuple(found)
