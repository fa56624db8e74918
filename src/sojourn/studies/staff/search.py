"""`staff`: from a model and requirements to a timetable."""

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
from sojourn.studies.decisions.request import one_or_several
from sojourn.studies.run.search import prepare
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.timetables.day import Day, read_time
from sojourn.studies.staff.timetables.resource import Resource, with_ample
from sojourn.studies.staff.timetables.shift_patterns import ShiftPattern, shifts_of
from sojourn.studies.staff.timetables.workforce import ShiftColumn, ShiftMenu, StaffedTeam


def staff(
    model: Network,
    *,
    require: str | Sequence[str] = (),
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
    """Finds the timetable with the fewest hours that meets each requirement in every interval.

    `station` is a station, one of its named servers (`"Desk/Senior"`) or a pool. A requirement
    compares a metric with a number, as in `"service_level >= 80%"`. `shifts` lists those that
    people may work, each like `"8h"`, `"4h at 08:00, 12:00"` or `(240, [0, 240])`. `replications`
    is the number behind the final decisions, and by default follows from how much the days vary.
    The rest is as for `run`.

    Raises NoAnswerError if no number of servers meets a requirement.
    """
    # The search loads SciPy's solver, which `import sojourn` must not wait for.
    from sojourn.studies.staff.stages import TimetableSearch
    from sojourn.studies.staff.summary import staffing_of

    started, network = time.perf_counter(), require_network(model)
    original = with_run(changed(network, set) if set else network, **settings)
    with under("station"):
        resource, *others = Resource.all_named(original, one_or_several(station))
        if others:
            raise InputError("name one. Staff several one at a time.")
    _check_bounds(min_servers, max_servers)
    every = original.run.every if every is None else every
    if every is None:
        raise InputError("say how long an interval is, such as 30 or 30min.", ("every",))
    with under("every"):
        length = read_time(every, original)
    if isinstance(shifts, tuple) and len(shifts) == 2 and isinstance(shifts[1], list | range):
        shifts = [shifts]  # one length, and its starts
    with Executor(jobs, progress, scheduler, out) as executor:
        plan = prepare(
            with_ample(original, [resource]),
            every=length,
            seed=executor.seed_for(original, seed),
            replications=replications,
        )
        search = TimetableSearch(
            original,
            plan,
            [StaffedTeam(resource, fewest=int(min_servers), most=max_servers and int(max_servers))],
            executor,
            require=one_or_several(require),
            shifts=lambda day: _menu(patterns, day),
            replications=None if replications is None else plan.network.run.replications,
        )
        patterns = [ShiftPattern.read(written, search.day) for written in one_or_several(shifts)]

        def so_far() -> Staffing | None:
            seconds = time.perf_counter() - started
            return staffing_of(search, patterns, seconds, partial=True) if search.rota else None

        with on_interrupt(so_far), plan.network.origin.locating():
            search.run()
    return staffing_of(search, patterns, time.perf_counter() - started)


def _menu(patterns: Sequence[ShiftPattern], day: Day) -> ShiftMenu:
    return ShiftMenu(
        [
            ShiftColumn(0, own.start, (1.0,) * own.length, own.length * day.interval_hours)
            for own in shifts_of(patterns, day)
        ]
    )


def _check_bounds(fewest: Any, most: Any) -> None:
    _require_servers("min_servers", fewest, least=0)
    if most is None:
        return
    _require_servers("max_servers", most, least=1)
    if most < fewest:
        raise InputError(
            f"it is {most}, but it can't be below min_servers, {fewest}.", ("max_servers",)
        )


def _require_servers(name: str, value: Any, least: int) -> None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value <= limits.STAFFED_SERVERS):
        wanted = f"a whole number from {least} to {limits.STAFFED_SERVERS:,}"
        raise InputError(f"it is {shorten(repr(value))}, but it must be {wanted}.", (name,))
