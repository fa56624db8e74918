"""`fit`: a log in, a model out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sojourn import limits
from sojourn.errors import InputError
from sojourn.formats.logs.choices import Choices
from sojourn.formats.model_file import FilePath
from sojourn.io.table_options import Reading
from sojourn.studies.fit.record import Fit

if TYPE_CHECKING:
    import pandas

Several = str | Sequence[str]


def fit(
    log: FilePath | pandas.DataFrame,
    *,
    arrival: str | None = None,
    start: str | None = None,
    end: str | None = None,
    duration: str | None = None,
    wait: str | None = None,
    date: str | None = None,
    outcome: str | None = None,
    station: str | None = None,
    case: str | None = None,
    job_class: str | None = None,
    server: str | None = None,
    served: Several = (),
    abandoned: Several = (),
    days: Several = (),
    where: Several = (),
    every: str | float | None = None,
    servers: int | None = None,
    unit: str | None = None,
    timezone: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    last_row: str | None = None,
    seed: int = 1,
    replications: int | None = None,
    jobs: int | None = None,
    simulate: bool = True,
) -> Fit:
    """Fits a model to an event log, and simulates it to compare the two.

    The keywords are the options of `sojourn fit`. Those up to `server` name columns, where the names aren't obvious.
    Nothing is written: the answer has the `model`, and `save` writes its file.
    """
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
    is_count = (
        isinstance(servers, int)
        and not isinstance(servers, bool)
        and 1 <= servers <= limits.SERVERS
    )
    if servers is not None and not is_count:
        raise InputError(
            f"servers is {servers!r}, but it must be a whole number from 1 to {limits.SERVERS:,}."
        )
    choices = Choices(
        {role: str(name) for role, name in columns.items() if name is not None},
        _texts(served),
        _texts(abandoned),
        _texts(days),
        _texts(where),
        None if every is None else str(every),
        servers,
        timezone and str(timezone),
        Reading(sheet and str(sheet), decimal, dates, unit, encoding, last_row),
    )
    return fit_log(
        log,
        choices,
        {"seed": seed, "replications": replications, "jobs": jobs} if simulate else None,
    )


def _texts(given: object) -> list[str]:
    return [str(each) for each in given] if isinstance(given, list | tuple | set) else [str(given)]
