"""The server time that jobs under `ps` have had, which is wasted if they time out.

A running job's last spell is open: its amount is less the station's reading when it began.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.nodes.timeouts import ServiceSpell


def may_time_out(job: Job) -> bool:
    """Work that has been left behind is counted as wasted while it is given, and has no spells."""
    return job.terms.timeout is not None and not job.is_orphan


def begin_spell(station: Any, job: Job, time: float, reading: float) -> None:
    """For a running job, when `received_by` gives this reading."""
    spell = ServiceSpell(job.terms.account.waste, station.staffing.waste, time)
    spell.amount = -reading
    job.timeout.spells.append(spell)


def end_spell(job: Job, time: float, reading: float) -> None:
    """Closes the one that is open."""
    spell = job.timeout.spells[len(job.timeout.spells) - 1]
    spell.end = time
    spell.amount = max(spell.amount + reading, 0.0)


def cut_spells(station: Any) -> None:
    """At each boundary since the station caught up, since shares vary between periods."""
    starts = station.staffing.waste.starts
    first = len(starts)
    while first > 0 and starts[first - 1] > station.updated:
        first -= 1
    for job in station.running_jobs():
        if may_time_out(job):
            for index in range(first, len(starts)):
                time = starts[index]
                reading = station.received_by(job) + (time - station.updated) * station.share_of(
                    job
                )
                end_spell(job, time, reading)
                begin_spell(station, job, time, reading)
