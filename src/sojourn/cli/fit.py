"""`sojourn fit`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from sojourn import limits
from sojourn.cli import options
from sojourn.cli.output import ProgressBar, print_json
from sojourn.cli.output_files import announce, output_files, screen
from sojourn.cli.report import Report, report_path, write_report
from sojourn.formats.output_kinds import FITTED_MODEL, REPORT
from sojourn.io.checksums import sealed


def _column(meaning: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="COLUMN", help=meaning)


def _option(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning)


def fit(
    log: Annotated[
        str,
        typer.Argument(
            metavar="LOG", help="A CSV, TSV, Excel or Parquet file, with a row for each visit."
        ),
    ],
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The model file. Default: named after the log."
        ),
    ] = None,
    force: options.Force = False,
    arrival: Annotated[str | None, _column("When the job arrived.")] = None,
    start: Annotated[str | None, _column("When its service began.")] = None,
    end: Annotated[str | None, _column("When its service ended, or it gave up.")] = None,
    duration: Annotated[str | None, _column("How long its service took.")] = None,
    wait: Annotated[str | None, _column("How long it waited.")] = None,
    date: Annotated[str | None, _column("The date, if the arrival is only a time of day.")] = None,
    outcome: Annotated[str | None, _column("Whether it was served or gave up.")] = None,
    station: Annotated[str | None, _column("Where it was served.")] = None,
    case: Annotated[str | None, _column("The id that joins one job's visits.")] = None,
    job_class: Annotated[str | None, _column("The kind of job.", "--class")] = None,
    server: Annotated[str | None, _column("Who served it.")] = None,
    served: Annotated[list[str] | None, _option("WORDS", "The outcomes that mean served.")] = None,
    abandoned: Annotated[
        list[str] | None, _option("WORDS", "The outcomes that mean gave up.")
    ] = None,
    days: Annotated[
        list[str] | None,
        typer.Option("--days", metavar="DAYS", help="Such as mon-fri or 2024-03-01..2024-03-15."),
    ] = None,
    where: Annotated[
        list[str] | None, _option("TEST", 'Keep rows, as in "type=sales" or "wait>0".')
    ] = None,
    every: Annotated[
        str | None, _option("T", "The interval for rates and staff, such as 30min.")
    ] = None,
    servers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=limits.SERVERS, help="Use this number of servers."),
    ] = None,
    unit: Annotated[
        str | None, _option("NAME", "Of plain numbers and of the model: ms, s, min, h or day.")
    ] = None,
    timezone: Annotated[
        str | None, _option("ZONE", "Whose time of day counts, such as Europe/Paris.")
    ] = None,
    dates: Annotated[
        str | None, _option("ORDER", "Of day, month and year: dmy, mdy or ymd.")
    ] = None,
    decimal: Annotated[str | None, _option("MARK", "The decimal mark: a point or a comma.")] = None,
    sheet: Annotated[str | None, _option("NAME", "The workbook's sheet.")] = None,
    encoding: Annotated[
        str | None, _option("NAME", "For text in another code page than Windows-1252: cp1250.")
    ] = None,
    last_row: Annotated[
        str | None, _option("WHAT", "keep or skip a last row that looks like a total.")
    ] = None,
    seed: Annotated[str, _option("N", "Of the simulation that is compared with the log.")] = "1",
    replications: Annotated[
        str | None, _option("N", "Of that simulation. Default: 10 to 200.")
    ] = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
    report: Report = None,
) -> None:
    """Turn an event log into a model file, and show how well it fits.

    Columns with obvious names are found without being named. To ignore one, name it none, as in --class none.
    """
    from sojourn.formats.logs.choices import Choices
    from sojourn.formats.model_file import require_own_format
    from sojourn.io.table_options import Reading
    from sojourn.studies.fit.search import fit_log

    columns = {
        "arrival": arrival,
        "start": start,
        "end": end,
        "duration": duration,
        "wait": wait,
        "date": date,
    }
    columns |= {
        "outcome": outcome,
        "station": station,
        "case": case,
        "class": job_class,
        "server": server,
    }
    named = {role: name for role, name in columns.items() if name is not None}
    reading = Reading(sheet, decimal, dates, unit, encoding, last_row, as_flags=True)
    choices = Choices(
        named,
        served or (),
        abandoned or (),
        days or (),
        where or (),
        every,
        servers,
        timezone,
        reading,
    )
    path = output or f"{Path(log.removesuffix('.gz')).stem}.yaml"
    require_own_format(path)
    wanted = {REPORT: report_path(report), FITTED_MODEL: path}
    with output_files(wanted, {"the log itself": [log]}, force, as_json=as_json) as files:
        with ProgressBar() as progress:
            found = fit_log(
                log, choices, {"seed": seed, "replications": replications, "jobs": jobs}, progress
            )
        files[FITTED_MODEL].write(sealed(found.text, "sojourn fit"))
        if REPORT in files:
            write_report(found.data(), files[REPORT])
    if as_json:
        print_json(found.data() | {"file": path})
        return
    from sojourn.render.terminal import show
    from sojourn.studies.fit.old_terminal import fit_blocks

    show(fit_blocks(found), screen(path))
    print(file=screen(path))
    announce(path, f"Try: sojourn run {shlex.quote(path)}")
