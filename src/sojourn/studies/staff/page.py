"""The report of a staffing timetable."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.model.expressions.syntax import number_text
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import Block, Cell, Gallery, Page, Section, Table, Tile, View
from sojourn.render.time_axis import TimeAxis
from sojourn.render.words import Units, counted, in_full, level, required, unit_kind
from sojourn.statistics.digits import figure
from sojourn.studies.common.old_reader import NO_FIGURE, split_address
from sojourn.studies.common.repeating import FILE, as_words, repeating
from sojourn.studies.decisions.old_reader import SavedStaffing
from sojourn.studies.staff.old_terminal import worked

ROUTINE_NOTES = "The timetable replaces", "Jobs are long"  # no cause for a warning at the top


def staffing_page(staffing: SavedStaffing) -> Page:
    report = _Report(staffing)
    facts = [("Staffed", staffing.station), ("Interval", report.units.span(staffing.every))]
    facts += [("Required", requirement.text) for requirement in staffing.requirements]
    sections = [
        Section(
            "Through the period" if staffing.period else "Through the day", list(report.charts())
        ),
        Section("The timetable", list(report.tables())),
        repeating(
            staffing,
            [*facts, ("Confidence", level(staffing.confidence))],
            _command(staffing),
            models={FILE: ("The model, with this timetable", staffing.model)},
        ),
    ]
    warnings = [note for note in staffing.notes if not note.startswith(ROUTINE_NOTES)]
    words = report.answer(), list(report.findings())
    return Page("Staffing report", staffing.title, *words, sections, list(report.tiles()), warnings)


def _command(staffing: SavedStaffing) -> list[str]:
    if staffing.options is None or staffing.partial:
        return []
    require = [requirement.text for requirement in staffing.requirements]
    question = {
        "station": staffing.station,
        "every": number_text(staffing.every),
        "require": require,
    }
    return ["staff", FILE, *as_words(question | staffing.options | {"seed": staffing.seed})]


class _Report:
    def __init__(self, staffing: SavedStaffing) -> None:
        self.staffing = staffing
        self.units = Units(staffing.time_unit)
        self.time = TimeAxis.of(staffing.intervals, self.units)
        self.peak = max(staffing.intervals, key=lambda interval: interval.servers)
        self.targets = {need.figure: need.target for need in staffing.requirements}
        self.addresses = sorted(
            staffing.intervals[0].estimates, key=lambda address: address not in self.targets
        )

    def answer(self) -> str:
        staffing = self.staffing
        is_named = any(
            split_address(need.figure)[0] == staffing.station for need in staffing.requirements
        )
        hours = f"{worked(staffing.hours)} {staffing.hours_unit}" + f" of {staffing.station}" * (
            not is_named
        )
        if staffing.partial:
            return f"The search was interrupted at {hours}. This timetable is not confirmed."
        period = f" in each period of {self.units.span(staffing.period)}" if staffing.period else ""
        needs = listing(required(need, self.units) for need in staffing.requirements)
        return f"{hours}{period} give {needs} in every interval."

    def findings(self) -> Iterator[str]:
        staffing, before = self.staffing, self.staffing.before
        if before is not None:
            missed = sum(interval.missed for interval in before.intervals)
            verdict = (
                f"misses in {missed} of the {len(before.intervals)} intervals"
                if missed
                else "meets that too"
            )
            yield f"The model's own timetable takes {worked(before.hours)} {staffing.hours_unit}, and {verdict}."
        if any(interval.servers < self.peak.servers for interval in staffing.intervals):
            when = (
                self.peak.label
                if ":" in self.peak.label
                else f"{self.units.span(self.peak.start)} in"
            )
            yield f"The most on duty at once is {self.peak.servers:,}, first from {when}."
        if staffing.hours_without_shifts is not None:
            yield f"Free of shifts, about {worked(staffing.hours_without_shifts)} {staffing.hours_unit} would do."
        if overtime := staffing.hours_overtime + (staffing.hours_after_closing or 0.0):
            extra = f"{figure(overtime, digits=2)} {staffing.hours_unit}"
            if staffing.hours_scheduled is None:
                yield f"Overtime to finish the jobs in hand adds about {extra}, which is not in the total."
            else:
                scheduled = worked(staffing.hours_scheduled)
                yield f"The total is {scheduled} on the timetable, and about {extra} of overtime to finish jobs."

    def tiles(self) -> Iterator[Tile]:
        staffing, before = self.staffing, self.staffing.before
        yield Tile(
            staffing.hours_unit.capitalize(),
            worked(staffing.hours),
            f"before: {worked(before.hours)}" if before else "",
        )
        earlier = (
            f"before: {figure(max(each.servers for each in before.intervals))}" if before else ""
        )
        yield Tile("Most on duty at once", f"{self.peak.servers:,}", earlier)
        if staffing.shifts:
            yield Tile("Shifts to fill", f"{sum(shift.people for shift in staffing.shifts):,}")
        for need in staffing.requirements[:2]:
            known = [
                (own.value, own)
                for each in staffing.intervals
                if (own := each.estimates.get(need.figure)) and own.value is not None
            ]
            if known:
                worst = (min if need.sign.startswith(">") else max)(
                    known, key=lambda pair: pair[0]
                )[1]
                yield self.units.tile(
                    f"{in_full(need.figure)}, in the worst interval",
                    worst,
                    split_address(need.figure)[1],
                )

    def charts(self) -> Iterator[Block]:
        staffing, before, time = self.staffing, self.staffing.before, self.time
        days = counted(staffing.days, "simulated period" if staffing.period else "simulated day")
        yield f"Averages over {days}, with {level(staffing.confidence)} confidence bands."
        traces = [
            time.traced(
                charts.bars(
                    "This timetable",
                    time.middles,
                    [i.servers for i in staffing.intervals],
                    charts.SKY,
                )
            )
        ]
        if before is not None:
            servers = [interval.servers for interval in before.intervals]
            traces.append(
                time.traced(
                    charts.line(
                        "Before", time.middles, servers, charts.RED, dash="dash", shape="hvh"
                    )
                )
            )
        layout = {
            "xaxis": time.axis,
            "yaxis": axis(from_zero=True),
            "showlegend": before is not None,
        }
        made = [
            Chart(f"Servers on duty: {staffing.station}", traces, layout),
            *map(self._chart, self.addresses),
        ]
        yield Gallery("", [View("", made)])

    def _chart(self, address: str) -> Chart:
        staffing, metric, traces = self.staffing, split_address(address)[1], []
        timetables = [("This timetable", [each.estimates for each in staffing.intervals])]
        if staffing.before is not None and metric != "arrivals":
            timetables.append(("Before", [each.estimates for each in staffing.before.intervals]))
        for index, (name, estimates) in enumerate(timetables):
            band, middle = charts.banded(
                name, self.time.middles, [own.get(address, NO_FIGURE) for own in estimates], index
            )
            traces += [band, self.time.traced(middle)]
        up = axis(is_share=unit_kind(metric) == "share", from_zero=True)
        layout = {"xaxis": self.time.axis, "yaxis": up, "showlegend": len(timetables) > 1}
        if (target := self.targets.get(address)) is not None:
            layout |= charts.rule(target, "target", upright=False)
        return Chart(self.units.heading(metric, in_full(address)), traces, layout)

    def tables(self) -> Iterator[Block]:
        staffing, before = self.staffing, self.staffing.before
        shifts = [
            [shift.label, self.units.span(shift.length), f"{shift.people:,}"]
            for shift in staffing.shifts
        ]
        yield Table("Shifts", ["Starts", "Length", "People"], shifts)
        metrics = [(address, split_address(address)[1]) for address in self.addresses]
        rows: list[list[Cell | str]] = [
            [
                interval.label + " *" * interval.close,
                f"{interval.servers:,}",
                Cell(
                    figure(before.intervals[index].servers),
                    "missed" * before.intervals[index].missed,
                )
                if before
                else "",
                *(
                    self.units.cell(interval.estimates.get(address), metric)
                    for address, metric in metrics
                ),
            ]
            for index, interval in enumerate(staffing.intervals)
        ]
        headers = [
            "From",
            "Servers",
            "Before",
            *(self.units.heading(m, in_full(a)) for a, m in metrics),
        ]
        yield Table("Each interval", headers, rows, folded=len(rows) > 60)
        if any(interval.close for interval in staffing.intervals):
            yield "* A required figure's confidence interval reaches past its target: there is nothing to spare."
        yield from (note for note in staffing.notes if note.startswith(ROUTINE_NOTES))
