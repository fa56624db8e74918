"""A run's page as data for the browser, with each figure set against a pinned baseline."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from sojourn.render.page import Entry, Heading, Measured, Table, full_cell
from sojourn.render.phrases import meaning, percent
from sojourn.render.units import Units
from sojourn.statistics.caveats import UNREACHED
from sojourn.statistics.digits import parts
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.stored import StoredEstimate, estimate_data
from sojourn.studies.compare.record import Comparison
from sojourn.studies.run.page import RunPage
from sojourn.studies.run.record import Result
from sojourn.studio.workspace import Draft, Workspace


class Baseline(BaseModel):
    """What is kept of a result that was pinned: its model, and each figure that was shown."""

    draft: Draft
    time_unit: str | None
    estimates: dict[str, StoredEstimate]
    files: dict[str, str | None] = {}  # the stamps of its data files, as they then were

    def changed_files(self, workspace: Workspace) -> list[str]:
        """If there are any, its model would no longer give the figures that were pinned."""
        now = workspace.stamps(self.draft.path, self.files)
        return [name for name, stamp in self.files.items() if now[name] != stamp]


def _live_units(result: Result) -> Units:
    """Times go by targets and by the work, so that 2 min can't turn into 40 s as a slider moves."""
    works = [
        (result.value(name, "response") or 0.0) - (result.value(name, "wait") or 0.0)
        for name in result.of_kind("station")
    ]
    sizes = {"response": works, "wait": list(result.target_waits.values()) or works}
    times = ((Address("", name), Estimate(own)) for name in sizes for own in sizes[name])
    rates = (pair for pair in result.estimates.items() if pair[0].unit == "rate")
    return Units(result.time_unit, words=result.words).suiting([*times, *rates])


def figures(result: Result, baseline: Baseline | None = None) -> dict[str, Any]:
    """A run's page, and the loads that the canvas shows."""
    if baseline is not None and baseline.time_unit != result.time_unit:
        baseline = None  # minutes can't be set against hours
    # A loss that a change has cured must stay in sight, to be set against what it was.
    kept = {address for address, own in baseline.estimates.items() if own.value} if baseline else ()
    page = RunPage(result, kept=kept, units=_live_units(result))
    loads = []
    for name in filter(page.ranking.loads.__contains__, result.of_kind("station")):
        is_overloaded = name in page.ranking.overloaded
        share = 1.0 if is_overloaded else page.ranking.loads[name]
        text = "⚠ overloaded" if is_overloaded else f"{percent(share)} busy"
        loads.append({"name": name, "share": share, "text": text, "overloaded": is_overloaded})
    return page_data(page, baseline) | {"loads": loads, "leads_with_level": page.leads_with_level}


def page_data(page: RunPage, baseline: Baseline | None) -> dict[str, Any]:
    """What results.js draws."""
    blocks, (answer, finding) = list(page.summary()), page.at_a_glance()
    tables = [block for block in blocks if isinstance(block, Table)]
    facts = [line for block in blocks if isinstance(block, Heading) for line in block.lines]
    estimates = {
        cell.address: estimate_data(cell.estimate)
        for table in tables
        for row in table.rows
        for cell in row
        if isinstance(cell, Measured) and cell.address
    }
    unreached = page.words.retell(UNREACHED)
    return {
        "answer": answer,
        "finding": finding,
        # The bar over the results has named the stations that no job reaches.
        "warnings": [own for own in page.warnings() if not own.startswith(unreached)],
        "remarks": [*page.closed_hours(), *page.remarks()],
        "notes": page.method_notes(),
        "facts": full_cell(facts[0]).text if facts else "",
        "tables": [_table(table, page.units, baseline) for table in tables],
        "seed": str(page.record.seed),
        "compared": baseline is not None,
        "baseline": {"time_unit": page.record.time_unit, "estimates": estimates},
    }


def _table(table: Table, units: Units, baseline: Baseline | None) -> dict[str, Any]:
    columns = table.used("full")[1:]
    rows = [
        {
            "name": full_cell(row[0]).text,
            "is_part": place in table.indented,
            "cells": [_cell(row[index], baseline) for index in columns],
        }
        for place, row in enumerate(table.rows)
    ]
    return {
        "title": full_cell(table.headers[0]).text,
        "columns": [_column(table, index, units) for index in columns],
        "rows": rows,
    }


def _column(table: Table, index: int, units: Units) -> dict[str, str]:
    """A column of one metric gets its unit in small print, and its meaning as a tooltip."""
    cells = (row[index] for row in table.rows)
    metrics = {c.address.name: c.address for c in cells if isinstance(c, Measured) and c.address}
    header = full_cell(table.headers[index]).text
    if len(metrics) != 1 or any(own.measure for own in metrics.values()):  # its row names a measure
        return {"heading": header, "unit": "", "meaning": ""}
    ((name, metric),) = metrics.items()
    unit = units.scale(metric).name
    return {
        "heading": header.removesuffix(units.titled("", metric)),
        "unit": unit if units.time else "",
        "meaning": f"{name}: {meaning(metric, units.words)}",
    }


def _cell(entry: Entry, baseline: Baseline | None) -> dict[str, Any] | None:
    if not isinstance(entry, Measured):
        text, detail = full_cell(entry)
        return {"value": text, "interval": detail} if text else None
    value, interval, exact = entry.on_a_page()
    cell = {"address": entry.address, "value": value, "interval": interval, "exact": exact}
    if baseline is not None and entry.address in baseline.estimates:
        cell["before"] = entry._replace(estimate=baseline.estimates[entry.address]).on_a_page()[0]
    return cell


def verdicts(comparison: Comparison, result: Result) -> dict[str, dict[str, str]]:
    """By address, how the second of two scenarios differs, in the units of its result's page."""
    found, units = {}, _live_units(result)
    for address, gap in comparison.scenarios[1].differences.items():
        scaled = units.scaled(gap.estimate, address)
        amount, interval = parts(scaled, address.unit, with_signs=True)
        # The gap between two percentages is in points.
        unit = " pt" if address.unit == "share" else f" {units.scale(address).name}".rstrip()
        amount, interval = (own.replace("%", "").replace("-", "−") for own in (amount, interval))
        better = address.definition.better if gap.is_clear else None
        found[str(address)] = {
            "verdict": gap.verdict,
            "effect": "" if better is None else "better" if gap.verdict == better else "worse",
            "detail": f"The change is {amount}{unit}" + f" ({interval})" * bool(interval),
        }
    return found
