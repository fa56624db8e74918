"""`result.plot`: one of a run's charts as a Plotly figure."""

from __future__ import annotations

from typing import Any

from sojourn.errors import InputError, listing, shorten, suggest
from sojourn.model.keys import SYSTEM
from sojourn.render.units import Units
from sojourn.runner.execution.executor import Executor
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.selection import unknown_metric
from sojourn.studies.run import charts
from sojourn.studies.run.over_time import TimeCharts, has_series
from sojourn.studies.run.record import Result

KINDS = "distribution", "cumulative", "time", "spread", "warmup"


def plot(run: Result, name: str | None, kind: str | None) -> Any:
    """The chart of this kind for the address `name`. `Result.plot` gives the defaults."""
    if kind is not None and kind not in KINDS:
        raise InputError(
            f"there is no kind of plot '{shorten(str(kind))}'. {suggest(str(kind), KINDS)}"
        )
    if name is None and kind is None:
        return charts.server_time(run, charts.with_servers(run)).figure()
    if name is None and kind != "warmup":
        raise InputError(f'say which metric to plot, as in plot("system.response", "{kind}").')
    name = name or Address(SYSTEM, "jobs")
    if name not in run or (address := Address.parse(name, run.measures)) is None:
        raise unknown_metric(name, run)
    possible = _kinds_of(run, address)
    if not possible or (kind and kind not in possible):
        cure = "Plot a mean, such as a wait or a queue."
        cure = f"Its kinds are {listing(possible)}." if possible else cure
        raise InputError(f"this run has no {f'{kind} ' * bool(kind)}plot of {address}. {cure}")
    units = Units(run.time_unit)  # the model's, as all else in a notebook is
    match kind or possible[0]:
        case "distribution" | "cumulative":
            chart = charts.distribution(run, address, units).charts[kind == "cumulative"]
        case "spread":
            chart = charts.spread(run, address, units).charts[0]
        case "warmup":
            chart = charts.warm_up(run, address.subject)
        case _:
            with Executor(None, None) as executor:
                run = run.with_timeline(executor, address)
            if not has_series(run, address):
                raise InputError(
                    f"this run has no figures over time for {address}. Run it with every=."
                )
            chart = TimeCharts(run, units).of_one(address)
    return chart.figure(address)


def _kinds_of(run: Result, address: Address) -> list[str]:
    details = run.details
    has_times = address in details.distributions and details.distributions[address].step > 0
    timed = run.estimator.layout.by_interval.columns if run.estimator else ()
    watched = details.pilot.jobs if details.pilot else ()
    has = {
        "distribution": has_times,
        "cumulative": has_times,
        "time": address in run.series or run.columns.get(address) in timed,
        "spread": address in (details.spreads or ()),
        "warmup": address.subject in watched and address.metric == "jobs",
    }
    return [kind for kind in KINDS if has[kind]]
