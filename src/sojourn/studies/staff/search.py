"""`staff`: from a model and requirements to a timetable."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from sojourn.errors import InputError, shorten, under
from sojourn.io.tables.options import Reading
from sojourn.model.changes import changed, with_run
from sojourn.model.clock import WEEKDAYS, weekday_named
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network, validate
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.interruption import on_interrupt
from sojourn.studies.decisions.request import one_or_several
from sojourn.studies.run.search import prepare
from sojourn.studies.staff.question import Workforce
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.request import READING_A_REPORT, is_table
from sojourn.studies.staff.shifts.written import WrittenShift
from sojourn.studies.staff.timetables.day import read_time, usual_interval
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
    target_wait: str | timedelta | None = None,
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
    of the week on which the model starts, if its `run` doesn't say.

    `every` is the length of an interval: by default the model's own, or else the step by which its
    arrival rates change. `target_wait` is the threshold of `service_level`, at every station.

    In place of a model it takes an interval report or a forecast, as a file or a DataFrame, or the
    `Fit` of one. It then takes `fit`'s keywords for one, such as `patience` and `days`.

    `replications` is the number behind the final decisions, and by default follows from how much
    the days vary. The rest is as for `run`.

    Raises NoAnswerError if no number of servers meets a requirement.
    """
    # The search loads SciPy's solver, which `import sojourn` must not wait for.
    from sojourn.studies.staff.stages import TimetableSearch
    from sojourn.studies.staff.summary import staffing_of

    started = time.perf_counter()
    of_report = {own.name: settings.pop(own.name, None) for own in READING_A_REPORT}
    reading = Reading(sheet=sheet, decimal=decimal, encoding=encoding)
    if is_table(model):
        from sojourn.studies.staff.from_report import fitted

        asked = {"require": require, "overall": overall, "target_wait": target_wait}
        model = fitted(model, of_report | asked, reading, shift_table)
    else:
        _require_unused(of_report)
    network, notes, reading = _model_of(model, target_wait, reading, shift_table)
    network = _starting_on(changed(network, set) if set else network, first_day)
    original = with_run(network, **settings)
    written, of_shifts = _written_shifts(original, shifts, shift_table, reading)
    notes = [*of_shifts, *notes]
    workforce = Workforce(
        original,
        written,
        station=station,
        cost=cost,
        shrinkage=shrinkage,
        min_servers=min_servers,
        max_servers=max_servers,
        available=available,
    )
    ample = with_ample(original, workforce.resources)
    length = _interval(every, ample)
    with Executor(jobs, progress, scheduler, out) as executor:
        plan = prepare(
            ample,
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
        )

        def answer(partial: bool) -> Staffing:
            seconds = time.perf_counter() - started
            return staffing_of(search, workforce, menu, notes, seconds, partial)

        def so_far() -> Staffing | None:
            return answer(partial=True) if search.rota else None

        with on_interrupt(so_far), plan.network.locating():
            search.run()
    return answer(partial=False)


def _require_unused(of_report: Mapping[str, Any]) -> None:
    for name in (name for name, value in of_report.items() if value is not None):
        raise InputError("it says how to read an interval report, and this is a model.", (name,))


def _model_of(
    given: Any, target_wait: Any, reading: Reading, shift_table: Any
) -> tuple[Network, list[Note], Reading]:
    """The model to staff, the notes on any report behind it, and how to read the shift table."""
    is_fit, notes = getattr(given, "kind", None) == "fit", []
    network = require_network(given.model if is_fit else given)
    if target_wait is not None:
        paths = (("stations", name, "target_wait") for name in network.stations)
        network = changed(network, dict.fromkeys(paths, target_wait))
    if is_fit and given.interval_report:
        from sojourn.studies.staff.from_report import for_shift_table, notes_on

        notes, reading = list(notes_on(given)), for_shift_table(reading, shift_table)
    return network, notes, reading


def _starting_on(network: Network, first_day: str | None) -> Network:
    """Without a clock a model has no days, so their names are of no account."""
    if first_day is None:
        return network
    if (day := weekday_named(str(first_day), fewest_letters=1)) is None:
        raise InputError(
            f"it is '{shorten(str(first_day))}', but it must be a day of the week, such as Sat.",
            ("first_day",),
        )
    return with_run(network, first_day=WEEKDAYS[day]) if network.run.clock else network


def _interval(every: float | str | None, network: Network) -> float:
    """`network` has servers to spare."""
    if every is not None:
        with under("every"):
            return read_time(every, network)
    if usual := usual_interval(validate(network)):
        return usual
    raise InputError("say how long an interval is, such as 30 or 30min.", ("every",))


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
