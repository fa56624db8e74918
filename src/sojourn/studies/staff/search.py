"""`staff`: a model and requirements in, a timetable out."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from sojourn import limits
from sojourn.errors import InputError, shorten, under
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.interruption import on_interrupt
from sojourn.studies.decisions.formulas import as_texts
from sojourn.studies.run.search import prepare
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.timetables.day import read_time
from sojourn.studies.staff.timetables.resource import AMPLE, Resource


def staff(
    model: Network,
    *,
    require: str | Sequence[str],
    station: str | None = None,
    every: float | str | None = None,
    shifts: Any = None,
    min_servers: int = 0,
    max_servers: int | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | str | None = None,
    replications: int | str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Staffing:
    """Finds the timetable with the fewest server-hours that meets each requirement in every interval.

    `station` is a station, one of its named servers (`"Desk/Senior"`) or a pool. A requirement compares a metric with
    a number, as in `"service_level >= 80%"`. `shifts` lists those that people may work, each like `"8h"`,
    `"4h at 08:00, 12:00"` or `(240, [0, 240])`. `replications` is the number behind the final decisions, and by
    default follows from how much the days vary. The rest is as for `run`.

    Raises NoAnswerError if no number of servers meets a requirement.
    """
    from sojourn.studies.staff.stages import TimetableSearch
    from sojourn.studies.staff.summary import staffing_of

    original = with_run(
        changed(require_network(model), set) if set else require_network(model), **settings
    )
    with under("station"):
        team = Resource.named(original, station)
    _check_bounds(min_servers, max_servers)
    every = original.run.every if every is None else every
    if every is None:
        raise InputError("say how long an interval is, such as 30 or 30min.", ("every",))
    with under("every"):
        length = read_time(every, original)
    if isinstance(shifts, tuple) and len(shifts) == 2 and isinstance(shifts[1], list | range):
        shifts = [shifts]  # one length, and its starts
    with Executor(jobs, progress, scheduler, out) as executor:
        unstaffed = team.staffed(original, f"timetable([{AMPLE}], every=1)")
        plan = prepare(
            unstaffed,
            every=length,
            seed=executor.seed_for(original, seed),
            replications=replications,
        )
        staffer = TimetableSearch(
            original,
            plan,
            team,
            as_texts(require),
            as_texts(shifts),
            (min_servers, max_servers),
            executor,
        )
        final_replications = None if replications is None else plan.network.run.replications
        started = time.perf_counter()

        def so_far() -> Staffing | None:
            return (
                staffing_of(staffer, time.perf_counter() - started, True) if staffer.rota else None
            )

        with on_interrupt(so_far), plan.network.origin.locating():
            staffer.run(final_replications)
        staffing = staffing_of(staffer, time.perf_counter() - started)
    staffing.options = {
        "shift": [pattern.text for pattern in staffer.patterns],
        "min-servers": int(min_servers) or None,
        "max-servers": max_servers and int(max_servers),
        "replications": final_replications,
    }
    return staffing


def _check_bounds(fewest: Any, most: Any) -> None:
    for name, value, least in (("min_servers", fewest, 0), ("max_servers", most, 1)):
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        if not (is_whole and least <= value <= limits.STAFFED_SERVERS) and (value, least) != (
            None,
            1,
        ):
            wanted = f"a whole number from {least} to {limits.STAFFED_SERVERS:,}"
            raise InputError(f"it is {shorten(repr(value))}, but it must be {wanted}.", (name,))
    if most is not None and most < fewest:
        raise InputError(
            f"it is {most}, but it can't be below min_servers, {fewest}.", ("max_servers",)
        )
