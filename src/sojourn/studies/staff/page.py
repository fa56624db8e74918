"""A timetable and its figures, for the terminal, a report and a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sojourn.errors import listing, plain
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.expressions.tree import number_text
from sojourn.render.page import (
    Block,
    BriefBlock,
    Cell,
    Entry,
    Gallery,
    Heading,
    Label,
    Measured,
    Section,
    Table,
    Tile,
    View,
    full_cell,
    sections_of,
)
from sojourn.render.phrases import counted, in_full, level
from sojourn.statistics.digits import MISSING, figure
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.page import FILE
from sojourn.studies.decisions.page import DecisionPage
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.timetable_charts import timetable_charts

STAFFED_FILE = "staffed.yaml"
MOST_UNFOLDED = 60  # intervals


def _worked(hours: float) -> str:
    """Overtime is a mean over days, so further digits would be noise."""
    return figure(round(hours, 1), digits=8) if hours >= 10 else figure(hours, digits=3)


def _rounded(estimate: Estimate, address: Address) -> Cell:
    """A figure that only explains the others gets few digits, and its interval in small print."""
    value, interval = estimate.value, full_cell(Measured(estimate, address.unit)).detail
    if value is None:
        return Cell(MISSING)
    if address.unit == "share":
        return Cell(f"{100 * value:.1f}%", interval)
    return Cell(figure(value, 1) if address.unit == "count" else figure(value, digits=2), interval)


class StaffingPage(DecisionPage[Staffing]):
    """Leads with the hours that the timetable takes."""

    kind = "Staffing report"

    def brief(self) -> Iterator[BriefBlock]:
        record = self.record
        title = f"{record.station}: {self._total(in_words=False)}"
        yield Heading(title, [*self._overtime(), *self._comparison()], record.partial)
        yield from self._tables()
        days = counted(record.days_simulated, self._day)
        cost = f"Seed {record.seed}, {days} simulated in {record.wall_time:.1f} s."
        remarks = [*self._footnote(), *self._without_shifts(), *self._basis(), cost]
        yield "\n".join([*remarks, *self.note_lines()])
        if record.written:
            yield f"Wrote the model with this timetable to {record.written}."

    def answer(self) -> str:
        total = self._total(in_words=True)
        return f"The search was interrupted, with {total}." if self.record.partial else total

    def findings(self) -> Iterator[str]:
        yield from self._overtime()
        yield from self._comparison()
        peak = max(self.record.intervals, key=lambda each: each.servers)
        if min(self.record.servers) < peak.servers:
            has_clock = self.record.stored_model.section("run").get("clock")
            when = peak.label if has_clock else f"{self.units.span(peak.start)} in"
            yield f"The most on duty at once is {peak.servers:,}, first from {when}."
        yield from self._without_shifts()

    def tiles(self) -> list[Tile]:
        record, before = self.record, self.record.before
        hours = most = ""
        if before:
            hours = f"before: {_worked(before.hours)}"
            most = f"before: {figure(max(each.servers for each in before.intervals))}"
        tiles = [
            Tile(record.hours_unit.capitalize(), _worked(record.hours), hours),
            Tile("Most on duty at once", f"{max(record.servers):,}", most),
        ]
        if record.shifts:
            tiles.append(Tile("Shifts to fill", f"{sum(each.people for each in record.shifts):,}"))
        for need in record.requirements[:2]:
            figures = (each.estimates.get(need.address) for each in record.intervals)
            known = {own.value: own for own in figures if own and own.value is not None}
            if known and need.address:
                worst = known[min(known) if need.sign in (">", ">=") else max(known)]
                label = f"{in_full(need.address)}, in the worst interval"
                tiles.append(self.units.tile(label, worst, need.address.unit))
        return tiles

    def sections(self) -> list[Section]:
        record = self.record
        charts: list[Block] = [*self._basis(), Gallery("", [View("", timetable_charts(record))])]
        parts: dict[str, Iterable[Block]] = {
            f"Through the {self._day}": charts,
            "The timetable": [*self._tables(), *self._footnote(), *self.method_notes()],
        }
        staffed = "The model, with this timetable", record.stored_model.data
        models = {FILE: staffed}
        if record.original_model is not None:
            given = "The model, as it was given", record.original_model.data
            models = {FILE: given, STAFFED_FILE: staffed}
        facts = [("Staffed", record.station), ("Interval", self._length(record.every))]
        question = {"station": record.station, "every": number_text(record.every)}
        return [*sections_of(parts), self.repeating_search(facts, question, models=models)]

    @property
    def _day(self) -> str:
        return "period" if self.record.period else "day"

    def _length(self, time: float) -> str:
        """In hours if it is a whole number of quarters, as people speak of shifts."""
        unit = self.record.time_unit or ""
        hours = time * TIME_UNITS.get(unit, 0) / TIME_UNITS["h"]
        if hours >= 1 and round(4 * hours, 9).is_integer():
            return f"{plain(hours)} h"
        return f"{plain(time)} {unit}".rstrip()

    def _total(self, in_words: bool) -> str:
        record = self.record
        hours = f"{_worked(record.hours)} {record.hours_unit}"
        subjects = (need.address.subject for need in record.requirements if need.address)
        if in_words and record.station not in subjects:
            hours += f" of {record.station}"
        if record.partial:
            return f"{hours} so far"
        if record.period:
            hours += f" in each period of {self._length(record.period)}"
        return f"{hours} {self.needs(in_words)} in every interval."

    def _overtime(self) -> Iterator[str]:
        record = self.record
        kinds = {
            "finishing jobs as the timetable falls": record.hours_overtime,
            "after closing": record.hours_after_closing,
        }
        amounts = listing(f"{figure(own, digits=2)} {when}" for when, own in kinds.items() if own)
        if not amounts:
            return
        if record.hours_scheduled is None:
            yield f"That leaves out overtime of {amounts}."
        else:
            scheduled = _worked(record.hours_scheduled)
            yield f"That is {scheduled} on the timetable, and overtime of {amounts}."

    def _comparison(self) -> Iterator[str]:
        if before := self.record.before:
            verdict = "meets that too"
            if missed := sum(each.missed for each in before.intervals):
                verdict = f"misses in {missed} of the {len(before.intervals)} intervals"
            yield f"The model's own timetable takes {_worked(before.hours)}, and {verdict}."

    def _without_shifts(self) -> Iterator[str]:
        if (hours := self.record.hours_without_shifts) is not None:
            yield f"Free of shifts, about {_worked(hours)} {self.record.hours_unit} would do."

    def _basis(self) -> Iterator[str]:
        record = self.record
        if record.replications > 1:
            days = counted(record.days, self._day if record.partial else f"fresh {self._day}")
            confidence = level(record.confidence)
            yield f"The figures are from {days}, with {confidence} confidence intervals."

    def _footnote(self) -> Iterator[str]:
        if any(each.close for each in self.record.intervals):
            yield (
                "* Met with nothing to spare: the target lies inside the figure's confidence "
                "interval."
            )

    def _tables(self) -> Iterator[Table]:
        if shifts := self.record.shifts:
            headers = [Label("shift starts", "Starts"), Label("length", "Length")]
            rows = [[own.label, self._length(own.length), f"{own.people:,}"] for own in shifts]
            yield Table("Shifts", [*headers, Label("people", "People")], rows)
        yield self._intervals()

    def _intervals(self) -> Table:
        record = self.record
        headers = [Label("from", "From"), Label("servers", "Servers"), Label("before", "Before")]
        headers += [*map(self._heading, record.addresses), Label("", "")]
        required = {need.address for need in record.requirements}
        rows = []
        for index, interval in enumerate(record.intervals):
            row: list[Entry] = [interval.label, f"{interval.servers:,}", ""]
            if record.before:
                earlier = record.before.intervals[index]
                row[-1] = Cell(figure(earlier.servers), "missed" if earlier.missed else "")
            for address, own in interval.estimates.items():
                is_required = address in required
                row.append(Measured(own, address.unit) if is_required else _rounded(own, address))
            rows.append([*row, "*" if interval.close else ""])
        return Table("Each interval", headers, rows, folded=len(rows) > MOST_UNFOLDED)

    def _heading(self, address: Address) -> Label:
        """The terminal has named the staffed station already."""
        brief = self.units.label(address, with_subject=address.subject != self.record.station).brief
        return Label(brief, self.units.label(address).full)


page = StaffingPage
