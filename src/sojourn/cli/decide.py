"""`sojourn optimize` and `sojourn staff`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sojourn import limits
from sojourn.cli import options
from sojourn.cli.answering import Destinations, carry_out
from sojourn.cli.output_files import model_files
from sojourn.cli.report import Report
from sojourn.errors import printable
from sojourn.formats.output_kinds import SETTINGS, STAFFED_MODEL, TIMETABLE
from sojourn.io.checksums import sealed
from sojourn.io.files import numbered, read_bytes
from sojourn.io.outputs import Output

if TYPE_CHECKING:
    from sojourn.studies.staff.record import Staffing

Require = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TEST", help="Such as 'Desk.service_level>=80%'. Quote it. May be repeated."
    ),
]


def optimize(
    model: options.Model,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUES", help="Such as agents=10..40. May be repeated."),
    ] = None,
    minimize: Annotated[
        str | None,
        typer.Option(
            "--minimize", "--minimise", metavar="EXPR", help="Such as '25*nurses + 60*doctors'."
        ),
    ] = None,
    maximize: Annotated[
        str | None,
        typer.Option("--maximize", "--maximise", metavar="EXPR", help="Such as system.throughput."),
    ] = None,
    require: Require = None,
    exhaustive: Annotated[
        bool,
        typer.Option(
            "--exhaustive", help="Rule out every better setting, even if there are over 1,000."
        ),
    ] = False,
    set_: options.Set = None,
    seed: options.Seed = None,
    until: options.Until = None,
    warmup: options.Warmup = None,
    precision: Annotated[
        str | None, typer.Option(metavar="P", help="How near is too close to call. Default: 1%.")
    ] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="EVENTS", help="The most for one setting. Default: 1e8.")
    ] = None,
    confidence: options.Confidence = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
    csv: options.Csv = None,
    report: Report = None,
    force: options.Force = False,
) -> None:
    """Find the cheapest setting that meets every requirement."""
    from sojourn.studies.decisions.old_writer import optimum_data
    from sojourn.studies.optimize import search as command
    from sojourn.studies.optimize.old_terminal import optimum_blocks

    network, axes = options.open_model(model), options.varied(vary)
    changes = options.changes(set_, network, vary=axes)
    search = partial(
        command.optimize,
        network,
        vary=axes,
        minimize=minimize,
        maximize=maximize,
        require=require,
        exhaustive=exhaustive,
        set=changes,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
        **options.run_settings(
            seed=seed,
            until=until,
            warmup=warmup,
            precision=precision,
            budget=budget,
            confidence=confidence,
        ),
    )
    inputs = model_files(network, changes=changes, axes=axes)
    carry_out(
        search,
        inputs,
        optimum_data,
        optimum_blocks,
        SETTINGS,
        Destinations(as_json, csv, report, out, force),
    )


def staff(
    model: options.Model,
    station: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The station, Station/Server or pool. Default: the only one."
        ),
    ] = None,
    every: Annotated[
        str | None, typer.Option(metavar="T", help="The length of an interval, such as 30min.")
    ] = None,
    require: Require = None,
    shift: Annotated[
        list[str] | None,
        typer.Option(
            "--shift",
            metavar="SHIFT",
            help="Such as 8h, or '4h at 08:00, 12:00..16:00'. May be repeated.",
        ),
    ] = None,
    min_servers: Annotated[int, typer.Option(metavar="N", help="The fewest in any interval.")] = 0,
    max_servers: Annotated[
        int | None, typer.Option(metavar="N", help="The most in any interval.")
    ] = None,
    write: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Where the staffed model goes. Default: MODEL-staffed.yaml."
        ),
    ] = None,
    set_: options.Set = None,
    seed: options.Seed = None,
    replications: Annotated[
        str | None,
        typer.Option(
            metavar="N", help="Behind the final decisions. Default: as many as they need."
        ),
    ] = None,
    until: options.Until = None,
    warmup: options.Warmup = None,
    budget: options.Budget = None,
    confidence: options.Confidence = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
    csv: options.Csv = None,
    report: Report = None,
    force: options.Force = False,
) -> None:
    """Find a timetable that meets a target in every interval with few server-hours."""
    from sojourn.formats.model_file import require_own_format
    from sojourn.studies.decisions.old_writer import staffing_data
    from sojourn.studies.staff import search as command
    from sojourn.studies.staff.old_terminal import staffing_blocks

    network = options.open_model(model, set_, replications)
    source = read_bytes(Path(model), limits.MODEL_BYTES) if os.path.isfile(model) else b""
    usual = Path(f"{Path(model).stem}-staffed.yaml")
    path = (
        str(next(name for name in numbered(usual) if force or not os.path.lexists(name)))
        if write is None
        else write
    )
    require_own_format(path)
    search = partial(
        _solver_silenced()(command.staff),
        network,
        require=require or (),
        station=station,
        every=every,
        shifts=shift,
        min_servers=min_servers,
        max_servers=max_servers,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
        **options.run_settings(
            seed=seed,
            replications=replications,
            until=until,
            warmup=warmup,
            budget=budget,
            confidence=confidence,
        ),
    )
    carry_out(
        search,
        model_files(network),
        lambda staffing: staffing_data(staffing, None if staffing.partial else path),
        lambda staffing: staffing_blocks(staffing, None if staffing.partial else path),
        TIMETABLE,
        Destinations(as_json, csv, report, out, force),
        {
            Output(path, STAFFED_MODEL): lambda staffing: _staffed_text(
                staffing, source, Path(path).absolute().parent
            )
        },
        also_forced=[Output(usual, STAFFED_MODEL)] if write is None else [],
    )


@contextmanager
def _solver_silenced() -> Iterator[None]:
    """SciPy's integer solver now and then prints a debugging line from C, which would spoil the JSON."""
    import ctypes

    kept = os.dup(1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)


def _staffed_text(staffing: Staffing, source: bytes, folder: Path) -> str:
    from sojourn.formats.model_edits import edited_text

    required = "; ".join(requirement.text for requirement, _ in staffing.goals)
    lines = [
        f"The timetable of {staffing.station} is from sojourn staff, seed {staffing.seed}, for {required}."
    ]
    lines += [
        f"  {shift.people} start at {shift.label} and work for {shift.length:g}"
        for shift in staffing.shifts
    ]
    comment = "".join(f"# {printable(' '.join(line.splitlines()))}\n" for line in lines)
    return sealed(comment + edited_text(staffing.model, source, folder), "sojourn staff")
