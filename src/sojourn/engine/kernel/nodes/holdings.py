"""The pool units that a job acquires at one station, and keeps until another releases them."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Job


def acquire_units(job: Job) -> None:
    """Takes the units that a job keeps until a later station releases them."""
    job.holdings = (job.holdings or []) + job.terms.acquire.take(None).announce(job).shares


def release_units(job: Job) -> None:
    """A part of a forked job releases its own units first, and then those of the whole job."""
    for share in job.terms.release.option_held_by(job).shares:
        holder: Job | None = job
        units = share.units
        while holder is not None and units > 0:
            if holder.holdings is not None:
                units = share.pool.release(holder.holdings, units)
            holder = None if holder.family is None else holder.family.whole
