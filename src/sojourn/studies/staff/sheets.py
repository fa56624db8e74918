"""The sheets of a staffing's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.sheets import Sheet, clock_cells, clock_headers, ends_headers, with_ends
from sojourn.studies.staff.record import Staffing


def sheets(staffing: Staffing) -> Iterator[Sheet]:
    """The timetable and its figures."""
    units = staffing.units
    figures = (header for name, unit in units.items() for header in ends_headers(name, unit))
    yield Sheet(
        "Timetable",
        "How many are at work in each interval, and its figures",
        [*clock_headers(staffing.intervals[0].label), "start", "end", "servers", *figures],
        (
            [
                *clock_cells(each.label),
                *(each.start, each.end, each.servers),
                *(cell for name in units for cell in with_ends(each.estimates[name], units[name])),
            ]
            for each in staffing.intervals
        ),
    )
