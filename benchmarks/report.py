"""The measurements as Markdown."""

import os
import platform
import re
import shutil
from collections.abc import Iterable
from importlib.metadata import version

from measures import Rate, Row, output_of
from workloads import Workload

import sojourn

Rates = dict[Workload, dict[str, Rate]]


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def yes_or_no(met: bool) -> str:
    return "yes" if met else "**no**"


def verdict(value: float, target: float, at_most: bool = False) -> list[str]:
    met = value <= target if at_most else value >= target
    return [f"at {'most' if at_most else 'least'} {target:.3g}", yes_or_no(met)]


def speed_table(rates: Rates, tools: list[str]) -> str:
    peers, rows = [tool for tool in tools if tool != "Sojourn"], []
    for workload, own in rates.items():
        ratios = {peer: own["Sojourn"].per_second / own[peer].per_second for peer in peers}
        speeds = [figure(own[tool].per_second / 1e6) for tool in tools]
        targets = {peer: times for peer, times in workload.targets if peer in ratios}
        wanted = ", ".join(f"{times:g} × {peer}" for peer, times in targets.items())
        met = ", ".join(yes_or_no(ratios[peer] >= times) for peer, times in targets.items())
        rows.append([workload.title, *speeds, *map(figure, ratios.values()), wanted, met])
    ratio_names = [f"Times {peer}" for peer in peers]
    return table(["Million visits per CPU second", *tools, *ratio_names, "Targets", "Met"], rows)


def answer_table(rates: Rates, tools: list[str]) -> str:
    rows = []
    for workload, own in rates.items():
        runs = [own[tool].pooled for tool in tools]
        answers = [f"{run.answer:#.4g} ({workload.tolerance(run.visits):.1%})" for run in runs]
        rows.append([f"{workload.title}: {workload.quantity}", f"{workload.truth:#.4g}", *answers])
    return table(["Answer (and the error allowed for its run length)", "Theory", *tools], rows)


def further_table(rows: list[Row]) -> str:
    return table(
        ["Measure", "Measured", "Figure", "Target", "Met"],
        (
            [
                row.title,
                row.measured,
                figure(row.figure),
                *verdict(row.figure, row.target, row.at_most),
            ]
            for row in rows
        ),
    )


def processor() -> str:
    """On Linux the `platform` module knows only the architecture."""
    named = shutil.which("lscpu") and re.search(r"Model name:\s*(.+)", output_of(["lscpu"]))
    return f"{named[1]} ({platform.machine()})" if named else platform.machine()


def setting(tools: list[str]) -> str:
    versions = [f"{name} {version(name)}" for name in [*tools, "NumPy"] if name != "Sojourn"]
    return (
        f"{platform.system()} on {processor()} with {os.cpu_count()} cores;"
        f" {platform.python_implementation()} {platform.python_version()},"
        f" Sojourn {sojourn.__version__}, {', '.join(versions)}."
    )
