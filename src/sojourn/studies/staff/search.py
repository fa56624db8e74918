"""`staff`: from a model and requirements to a timetable."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from sojourn.errors import InputError, under
from sojourn.io.tables.options import Reading
from sojourn.model.changes import changed, with_run
from sojourn.model.clock import WEEKDAYS
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.interruption import on_interrupt
from sojourn.studies.decisions.request import one_or_several
from sojourn.studies.run.search import prepare
from sojourn.studies.staff.question import Workforce
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.request import READING_A_REPORT, is_table, is_workbook
from sojourn.studies.staff.shifts.written import WrittenShift
from sojourn.studies.staff.timetables.day import read_time
from sojourn.studies.staff.timetables.resource import with_ample

if TYPE_CHECKING:
    import pandas

    from sojourn.studies.fit.record import Fit

T = TypeVar("T")
ByTeam: TypeAlias = T | str | Sequence[str] | Mapping[str, T | str]


def staff(
    model: Network | Fit | str | os.PathLike[str] | pandas.DataFrame,
    *,
    require: str | Sequence[str] = (),
    overall: str | Sequence[str] = (),
    station: str | Sequence[str] | None = None,
    every: float | str | None = None,
    cost: ByTeam[float] | None = None,
    shrinkage: ByTeam[float] | None = None,
    shifts: Any = None,
    shift_table: Any = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    first_day: str | None = None,
    available: ByTeam[int] | None = None,
    min_servers: ByTeam[int] = 0,
    max_servers: ByTeam[int] | None = None,
    kind: str | None = None,
    columns: Mapping[str, str] | Sequence[str] | None = None,
    queues: str | None = None,
    hours: str | None = None,
    target_wait: str | timedelta | None = None,
    patience: str | timedelta | None = None,
    handle_time: str | timedelta | None = None,
    handle_spread: float | None = None,
    days: str | Sequence[str] | None = None,
    where: str | Sequence[str] | None = None,
    unit: str | Sequence[str] | None = None,
    timezone: str | None = None,
    dates: str | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | str | None = None,
    replications: int | str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Staffing:
    """Finds the cheapest timetables that meet the requirements.

    A requirement compares a metric with a number, as in `"service_level >= 80%"`. Those in
    `require` hold in each interval, and those in `overall` for the whole day.

    `station` names the teams: stations, their named servers (`"Desk/Senior"`) or pools. By default
    all are staffed. `cost` (of an hour), `shrinkage`, `available` (people on a day), `min_servers`
    and `max_servers` each take one value for all teams, or a mapping from their names.

    `shifts` lists those that people may work, each like `"8h"`, `"4h at 08:00, 12:00"`,
    `"09:00-17:00; break 30min"` or `(240, [0, 240])`. `shift_table` is a file or a DataFrame with a
    row for each, and `sheet`, `decimal` and `encoding` say how to read it. `first_day` is the day
    of the week on which the model starts, by default Monday.

    In place of a model it takes an interval report or a forecast, as a file or a DataFrame, or the
    `Fit` of one. The keywords from `kind` to `dates` are then as for `fit`.

    `replications` is the number behind the final decisions, and by default follows from how much
    the days vary. The rest is as for `run`.

    Raises NoAnswerError if no number of servers meets a requirement.
    """
    given = dict(locals())
    # The search loads SciPy's solver, which `import sojourn` must not wait for.
    from sojourn.studies.staff.stages import TimetableSearch
    from sojourn.studies.staff.summary import staffing_of

    started = time.perf_counter()
    network, fit = _model_of(model, given)
    original = with_run(changed(network, set) if set else network, **settings)
    reading = Reading(sheet=sheet, decimal=decimal, encoding=encoding)
    if fit and fit.interval_report:
        from sojourn.studies.staff.from_report import notes_on

        reading = replace(reading, sheet=sheet if is_workbook(shift_table) else None)
        reading = Reading() if shift_table is None else reading
        if first_day is None and fit.interval_report.first_day is not None:
            first_day = WEEKDAYS[fit.interval_report.first_day]
    written, notes = _written_shifts(original, shifts, shift_table, reading)
    notes += notes_on(fit) if fit and fit.interval_report else ()
    workforce = Workforce(
        original,
        written,
        station=station,
        cost=cost,
        shrinkage=shrinkage,
        min_servers=min_servers,
        max_servers=max_servers,
        available=available,
        first_day=first_day,
    )
    every = original.run.every if every is None else every
    if every is None:
        raise InputError("say how long an interval is, such as 30 or 30min.", ("every",))
    with under("every"):
        length = read_time(every, original)
    with Executor(jobs, progress, scheduler, out) as executor:
        plan = prepare(
            with_ample(original, workforce.resources),
            every=length,
            seed=executor.seed_for(original, seed),
            replications=replications,
        )
        menu = workforce.menu(plan)
        search = TimetableSearch(
            original,
            plan,
            menu.teams,
            executor,
            require=one_or_several(require),
            overall=one_or_several(overall),
            shifts=menu if written else None,
            replications=None if replications is None else plan.network.run.replications,
            first_day=workforce.first_day,
        )

        def answer(partial: bool) -> Staffing:
            seconds = time.perf_counter() - started
            return staffing_of(search, workforce, menu, notes, seconds, partial)

        def so_far() -> Staffing | None:
            return answer(partial=True) if search.rota else None

        with on_interrupt(so_far), plan.network.origin.locating():
            search.run()
    return answer(partial=False)


def _model_of(given: Any, keywords: Mapping[str, Any]) -> tuple[Network, Fit | None]:
    """The model to staff, and the fit that it comes from, if any."""
    if is_table(given):
        from sojourn.studies.staff.from_report import fitted

        fit = fitted(given, keywords)
        return fit.model, fit
    for name in (own.name for own in READING_A_REPORT if own.name != "target_wait"):
        if keywords[name] is not None:
            raise InputError(
                "it says how to read an interval report, and this is a model.", (name,)
            )
    is_fit = getattr(given, "kind", None) == "fit"
    network = require_network(given.model if is_fit else given)
    if keywords["target_wait"] is not None:
        paths = (("stations", name, "target_wait") for name in network.stations)
        network = changed(network, dict.fromkeys(paths, keywords["target_wait"]))
    return network, given if is_fit else None


def _written_shifts(
    network: Network, shifts: Any, table: Any, reading: Reading
) -> tuple[list[WrittenShift], list[Note]]:
    if isinstance(shifts, tuple) and len(shifts) == 2 and isinstance(shifts[1], list | range):
        shifts = [shifts]  # one length, and its starts
    if hasattr(shifts, "columns"):
        raise InputError("it is a table. Give it as shift_table.", ("shifts",))
    typed = list(map(WrittenShift.read, one_or_several(shifts)))
    if table is None:
        if reading != Reading():
            raise InputError(
                "sheet, decimal and encoding say how to read a shift table. Give one, or remove "
                "them."
            )
        return typed, []
    from sojourn.studies.staff.shifts.table import ShiftTable, open_table

    rows = ShiftTable(open_table(table, reading), network)
    return [*rows.shifts(), *typed], list(rows.notes())
