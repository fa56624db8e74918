"""A sweep as terminal tables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rich.console import RenderableType

from sojourn.errors import listing, plain
from sojourn.model.network import Network
from sojourn.render import terminal
from sojourn.statistics.digits import MISSING, with_interval
from sojourn.studies.sweep.record import Point, Sweep, as_written

METRICS_IN_A_TABLE = 4
MOST_REMARKS = 8


def heading(model: Network, partial: bool, facts: str) -> RenderableType:
    title = terminal.name(model.name or model.origin.file or "Model", "bold")
    if partial:
        title.append("  PARTIAL: interrupted", "bold red")
    return title.append("\n").append(terminal.name(facts, "not bold"))


def with_unit(name: str, unit: str) -> str:
    return name if unit in ("share", "number", "time", "per time") else f"{name} ({unit})"


def _setting(value: object) -> str:
    """As it would be typed."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_setting(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_setting, value))}]"
    return "null" if value is None else str(as_written(value))


def _cell(point: Point, address: str, unit: str) -> str:
    return with_interval(point.estimates[address], unit) if address in point.estimates else MISSING


def _tables(sweep: Sweep) -> Iterator[RenderableType]:
    """One for each station, unless all the metrics fit in one."""
    groups: dict[str, list[str]] = {}
    for address in sweep.metrics:
        subject = (
            re.sub(r"\.[a-z_]+[\d.]*$", "", address)
            if len(sweep.metrics) > METRICS_IN_A_TABLE
            else ""
        )
        groups.setdefault(subject, []).append(address)
    for subject, addresses in (groups or {"": []}).items():
        for first in range(0, len(addresses) or 1, METRICS_IN_A_TABLE):
            shown = addresses[first : first + METRICS_IN_A_TABLE]
            rows = [
                [
                    *(_setting(value) for value in point.settings.values()),
                    *(_cell(point, address, sweep.units[address]) for address in shown),
                    "" if point.status == "ok" else point.status.replace("_", " "),
                ]
                for point in sweep.points
            ]
            names = [
                with_unit(address.removeprefix(f"{subject}."), sweep.units[address])
                for address in shown
            ]
            table = terminal.table([*sweep.vary, *names, ""], rows, left=len(sweep.vary))
            table.title, table.title_justify = (
                terminal.name(subject, "bold") if subject else None,
                "left",
            )
            yield table


def _label(point: Point) -> str:
    label = ", ".join(f"{name}={_setting(value)}" for name, value in point.settings.items())
    return label if len(point.settings) == 1 else f"({label})"


def _remarks(sweep: Sweep, said: dict[str, list[Point]], opening: str) -> Iterator[str]:
    for remark, points in list(said.items())[:MOST_REMARKS]:
        where = (
            "every point"
            if len(points) == len(sweep.points) > 1
            else listing(map(_label, points), most=4)
        )
        yield f"{opening} {where}: {remark}"
    if len(said) > MOST_REMARKS:
        yield f"There are {len(said) - MOST_REMARKS:,} more like these, which --json gives in full."


def sweep_blocks(sweep: Sweep) -> Iterator[RenderableType]:
    counts = sorted({point.replications for point in sweep.points if point.replications})
    facts = [f"{len(sweep.points):,} point{'s' * (len(sweep.points) != 1)}"]
    if counts:
        each = " to ".join(f"{count:,}" for count in dict.fromkeys((counts[0], counts[-1])))
        facts.append(f"{each} replication{'s' * (counts != [1])} each")
    if any(point.steady_state for point in sweep.points):
        facts.append("in steady state")
    facts += [
        f"{plain(100 * sweep.confidence)}% intervals",
        f"seed {sweep.seed}",
        f"{sweep.wall_time:.2f} s",
    ]
    yield heading(sweep.model, sweep.partial, ", ".join(facts))
    yield from _tables(sweep)
    routine = "Steady state:", "Precision:"  # these would bury the warnings
    reasons: dict[str, list[Point]] = {}
    notes: dict[str, list[Point]] = {}
    for point in sweep.points:
        if point.reason:
            reasons.setdefault(point.reason, []).append(point)
        for note in (note for note in point.notes if not note.startswith(routine)):
            notes.setdefault(note, []).append(point)
    for lines in (
        _remarks(sweep, reasons, "At"),
        _remarks(sweep, notes, "Note, at"),
        (f"Note: {n}" for n in sweep.notes),
    ):
        if joined := "\n".join(lines):
            yield terminal.text(joined)
