"""A comparison as terminal tables, each with its conclusion in words."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import RenderableType

from sojourn.errors import listing, plain
from sojourn.render import terminal
from sojourn.statistics.digits import MISSING, parts
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.pairing import Difference
from sojourn.studies.compare.record import Comparison
from sojourn.studies.sweep.old_terminal import heading, with_unit

MARKS = {"rare": " *", "unseen": " *"}


def _signed(figure: str) -> str:
    return figure if figure.startswith(("-", MISSING)) or not figure.strip("0.") else f"+{figure}"


def _difference_cells(difference: Difference, unit: str) -> list[str]:
    value, interval = (
        part.removesuffix("%")
        for part in parts(Estimate(difference.value, difference.low, difference.high), unit)
    )
    points = " pt" if unit == "share" and difference.value is not None else ""
    verdict = "can't tell" if difference.verdict == "unclear" else difference.verdict
    ends = (
        " to ".join(map(_signed, interval.split(" to ")))
        if interval not in ("", "any")
        else interval
    )
    return [_signed(value) + points, ends, verdict + MARKS.get(difference.basis, "")]


def _conclusion(comparison: Comparison, name: str) -> str:
    verdicts = {address: each.verdict for address, each in comparison.differences[name].items()}
    if comparison.is_distinct(name):
        by_way = {
            way: [address for address in verdicts if verdicts[address] == way]
            for way in ("lower", "higher")
        }
        found = "; and ".join(
            f"{way} {listing(addresses)}" for way, addresses in by_way.items() if addresses
        )
        return f"'{name}' has {found}."
    if "same" in verdicts.values():
        return f"'{name}' and '{comparison.baseline}' give the same figures."
    return (
        f"These runs can't tell '{name}' from '{comparison.baseline}'. That doesn't make them equal: a difference "
        "may lie anywhere in its interval. More replications, or fewer metrics, narrow the intervals."
    )


def comparison_blocks(comparison: Comparison) -> Iterator[RenderableType]:
    base, units = comparison.results[comparison.baseline], comparison.units
    facts = (
        f"{len(comparison.results)} scenarios, {comparison.replications:,} replications each on the same random "
        f"numbers, seed {comparison.seed}, {comparison.wall_time:.2f} s"
    )
    yield heading(comparison.model, comparison.partial, facts)
    for name, differences in comparison.differences.items():
        rows = []
        for address in comparison.metrics:
            sides, unit = (base, comparison.results[name]), units[address]
            if any(address in side for side in sides):
                values = [
                    parts(side[address], unit)[0] if address in side else MISSING for side in sides
                ]
                gap = (
                    _difference_cells(differences[address], unit)
                    if address in differences
                    else ["", "", "only in one"]
                )
                rows.append([with_unit(address, unit), *values, *gap])
        yield terminal.table(
            ["", comparison.baseline, name, "difference", "interval", "verdict"], rows
        )
        yield terminal.text(_conclusion(comparison, name))
    every = [
        each for differences in comparison.differences.values() for each in differences.values()
    ]
    level = f"{plain(100 * comparison.confidence)}%"
    if len(every) == 1:
        legend = f"The interval holds with {level} confidence."
    else:
        each = plain(100 * comparison.confidence_each, 5)
        legend = f"The {len(every)} intervals hold all at once with {level} confidence, so each is a {each}% interval."
    if any(units[address] == "share" for address in comparison.metrics):
        legend += " Shares differ by percentage points (pt)."
    if any(each.basis in MARKS for each in every):
        legend += "\n* Few replications, or none, saw this happen or differ, so the interval allows for what they missed."
    yield terminal.text(legend)
    yield from (terminal.text(f"Note: {note}") for note in comparison.notes)
