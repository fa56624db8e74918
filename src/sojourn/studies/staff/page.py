"""A timetable and its figures, for the terminal, a report and a notebook."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence

from sojourn.errors import listing
from sojourn.model.expressions.tree import number_text
from sojourn.render.page import (
    Block,
    BriefBlock,
    Gallery,
    Heading,
    Section,
    Tile,
    View,
    sections_of,
)
from sojourn.render.phrases import counted, in_full, level
from sojourn.statistics.digits import figure
from sojourn.studies.common.page import FILE
from sojourn.studies.decisions.page import DecisionPage
from sojourn.studies.decisions.plain_words import read_aloud
from sojourn.studies.decisions.record import Constraint
from sojourn.studies.staff import tables, week_tables
from sojourn.studies.staff.record import EarlierTimetable, Staffing
from sojourn.studies.staff.timetable_charts import figure_charts, team_charts
from sojourn.studies.staff.timetables.day import span_noun
from sojourn.studies.staff.wording import (
    hours_text,
    hours_unit,
    money_text,
    overtime_text,
    span_text,
)

STAFFED_FILE = "staffed.yaml"
_MEETS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class StaffingPage(DecisionPage[Staffing]):
    """Leads with the hours that the timetable takes, and any cost."""

    kind = "Staffing report"

    def brief(self) -> Iterator[BriefBlock]:
        record = self.record
        title = f"{record.station}: {self._total(in_words=False)}"
        yield Heading(title, list(self._explanation(in_words=False)), record.partial)
        yield from tables.team_table(record)
        yield from tables.shift_table(record)
        yield next(tables.interval_tables(record))
        yield from tables.whole_day_table(record, self._day, is_brief=True)
        days = counted(record.days_simulated, self._day)
        cost = f"Seed {record.seed}, {days} simulated in {record.wall_time:.1f} s."
        remarks = [*self._footnote(), *self._without_shifts(in_words=False), *self._basis(), cost]
        yield "\n".join([*remarks, *self.note_lines()])
        if record.written:
            yield f"Wrote the model with this timetable to {record.written}."

    def answer(self) -> str:
        total = self._total(in_words=True)
        return f"The search was interrupted, with {total}." if self.record.partial else total

    def findings(self) -> Iterator[str]:
        record = self.record
        yield from self._explanation(in_words=True)
        peak = max(record.intervals, key=lambda each: each.servers)
        if min(record.servers) < peak.servers:
            has_clock = record.stored_model.section("run").get("clock")
            when = record.moment(peak.label)
            when = when if has_clock else f"{self.units.span(peak.start)} after the start"
            yield f"The most {self._on_duty} at once is {peak.servers:,}, first from {when}."
        yield from self._without_shifts(in_words=True)

    def tiles(self) -> list[Tile]:
        record, before = self.record, self.record.before
        hours = most = cost = ""
        unit = hours_unit(record)
        if before:
            hours = f"before: {hours_text(before.hours)}" + " at work" * self._has_roster
            most = f"before: {figure(max(each.servers for each in before.intervals))}"
            cost = f"before: {money_text(before.cost)}" * (not record.shifts)
        if self._has_roster:
            most = f"most rostered: {max(record.rostered):,}"
        label = "Cost" + ", with overtime" * self._has_overtime
        tiles = [Tile(label, money_text(record.cost), cost)] if record.cost is not None else []
        if self._has_overtime:
            hours = f"with overtime: {hours_text(record.hours)}\n{hours}".strip()
        tiles += [
            Tile(unit[0].upper() + unit[1:], hours_text(self._planned), hours),
            Tile(f"Most {self._on_duty} at once", f"{max(record.servers):,}", most),
        ]
        if record.shifts:
            tiles.append(Tile("Shifts to fill", f"{sum(each.people for each in record.shifts):,}"))
        for need in record.requirements[:2]:
            figures = (each.estimates.get(need.address) for each in record.intervals)
            known = {own.value: own for own in figures if own and own.value is not None}
            if known and need.address:
                worst = known[min(known) if need.sign in (">", ">=") else max(known)]
                label = f"{in_full(need.address, self.words)}, in the worst interval"
                tiles.append(self.units.tile(label, worst, need.address.unit, need.target))
        for need in record.overall[:2]:
            if address := need.address:
                label = f"{in_full(address, self.words)}, over the whole {self._day}"
                found = record.whole_day[address]
                tiles.append(self.units.tile(label, found, address.unit, need.target))
        return tiles

    def sections(self) -> list[Section]:
        record = self.record
        in_days, teams = week_tables.is_in_days(record), list(tables.team_table(record))
        shifts = (week_tables.shifts_by_day if in_days else tables.shift_table)(record)
        main, *others = tables.interval_tables(record, is_folded=in_days)
        intervals: list[Block] = [main, *self._footnote()]
        parts: dict[str, Iterable[Block]] = {
            "The rota": [*shifts, *teams] if record.shifts else [],
            "The timetable": [
                *([] if record.shifts else teams),
                Gallery("", [View("", team_charts(record))]),
                *(week_tables.timetables_by_day(record) if in_days else intervals),
            ],
            f"Through the {self._day}": [
                *self._basis(),
                Gallery("", [View("", figure_charts(record))]),
                *tables.whole_day_table(record, self._day, is_brief=False),
                *intervals * in_days,
                *others,
            ],
            "Method": self.method_notes(),
        }
        staffed = "The model, with this timetable", record.stored_model.data
        models = {FILE: staffed}
        if record.original_model is not None:
            given = "The model, as it was given", record.original_model.data
            models = {FILE: given, STAFFED_FILE: staffed}
        facts = [("Staffed", record.station), ("Interval", span_text(record, record.every))]
        facts += [(f"Required of the whole {self._day}", text) for text in _texts(record.overall)]
        names = [team.name for team in record.teams]
        question = {"station": names, "every": number_text(record.every)}
        return [*sections_of(parts), self.repeating_search(facts, question, models=models)]

    def aloud(self, formula: str) -> str:
        return read_aloud(formula, self.words, self.record.addresses)

    @property
    def _day(self) -> str:
        record = self.record
        length = record.period or record.intervals[-1].end - record.intervals[0].start
        has_weekdays = record.first_weekday is not None
        return span_noun(length, record.time_unit, bool(record.period), has_weekdays)

    @property
    def _has_roster(self) -> bool:
        """Whether some who are rostered are not at work."""
        return self.record.rostered != self.record.servers

    @property
    def _on_duty(self) -> str:
        return "at work" if self._has_roster else "on duty"

    @property
    def _planned(self) -> float:
        """The hours on the timetable, which a reader can add up from it."""
        scheduled = self.record.hours_scheduled
        return self.record.hours if scheduled is None else scheduled

    @property
    def _has_overtime(self) -> bool:
        """Whether there is enough to change the hours as they are written."""
        return hours_text(self._planned) != hours_text(self.record.hours)

    def _spelled_out(self, need: Constraint) -> str:
        said, address = super()._spelled_out(need), need.address
        if address and address.metric == "service_level" and need.target is not None:
            wait = self.record.target_waits.get(address.subject)
            said += f" within {self.units.span(wait)}" if wait else ""
        return said

    def _total(self, in_words: bool) -> str:
        record = self.record
        hours = f"{hours_text(self._planned if in_words else record.hours)} {hours_unit(record)}"
        needs = *record.requirements, *record.overall
        if in_words and record.station not in (own.address.subject for own in needs if own.address):
            hours += f" of {record.station}"
        if record.partial:
            return f"{hours} so far"
        if record.period:
            is_named = in_words and self._day == "week"
            hours += (
                " a week" if is_named else f" in each period of {span_text(record, record.period)}"
            )
        if record.cost is not None:
            hours += f", at a cost of {money_text(record.cost)},"
        spans = (
            (record.requirements, "in every interval"),
            (record.overall, f"over the whole {self._day}"),
        )
        met = ", and ".join(
            f"{listing(map(self._spelled_out, own) if in_words else _texts(own))} {span}"
            for own, span in spans
            if own
        )
        return f"{hours} {'give' if in_words else 'meet'} {met}."

    def _explanation(self, in_words: bool) -> Iterator[str]:
        """The terminal's heading has given the unit already."""
        unit = f" {self.record.hours_unit.removeprefix('server-')}" * in_words
        yield from self._overtime(unit)
        yield from self._roster(unit)
        if self.record.before:
            yield self._comparison(self.record.before, unit)

    def _overtime(self, unit: str) -> Iterator[str]:
        record = self.record
        kinds = {
            self.words.say("finishing jobs as the timetable falls"): record.hours_overtime,
            "after closing": record.hours_after_closing,
        }
        if unit:
            amounts = overtime_text(record, sum(filter(None, kinds.values())))
        else:
            told = {when: overtime_text(record, own) for when, own in kinds.items()}
            amounts = listing(f"{amount} {when}" for when, amount in told.items() if amount)
        if not amounts:
            return
        if record.hours_scheduled is None:
            yield f"That leaves out overtime of {amounts}."
        elif not unit:
            planned = hours_text(self._planned)
            yield f"That is {planned} on the timetable, and overtime of {amounts}."
        elif self._has_overtime:
            yield self.words.say("Finishing jobs adds {} of overtime.", amounts)

    def _roster(self, unit: str) -> Iterator[str]:
        record = self.record
        if not self._has_roster:
            return
        shares = {team.shrinkage for team in record.teams}
        causes = ["breaks"] * any(shift.breaks for shift in record.shifts)
        if any(shares):
            causes.append("shrinkage" + f" of {level(max(shares))}" * (len(shares) == 1))
        rostered = hours_text(sum(team.hours_rostered or 0.0 for team in record.teams))
        at_work = hours_text(sum(team.hours_at_work or 0.0 for team in record.teams))
        shifts = sum(shift.people for shift in record.shifts)
        roster = f"{counted(shifts, 'shift')} and " if shifts else ""
        after = f" after {listing(causes)}" * bool(causes)
        time = record.hours_unit.removeprefix("server-")
        yield f"Roster {roster}{rostered} {time}, to have {at_work}{unit} at work{after}."

    def _comparison(self, before: EarlierTimetable, unit: str) -> str:
        record, misses = self.record, []
        if missed := sum(each.missed for each in before.intervals):
            count = max(sum(tables.open_intervals(record)), missed)
            noun = "open " * (count < len(before.intervals)) + "intervals"
            misses.append(f"in {missed} of the {count} {noun}")
        for need in record.overall:
            own = before.whole_day.get(need.address)
            if own and own.value is not None and need.target is not None:
                is_met = _MEETS[need.sign](own.value, need.target)
                misses += [f"over the whole {self._day}"] * (not is_met)
        verdict = f"misses {listing(dict.fromkeys(misses))}" if misses else "meets that too"
        takes = hours_text(before.hours) + unit + " at work" * self._has_roster
        takes += " with overtime" * bool(unit and self._has_overtime)
        # What it would cost depends on shifts that it doesn't tell.
        if before.cost is not None and not record.shifts:
            takes += f", costs {money_text(before.cost)}"
        return f"The model's own timetable takes {takes}, and {verdict}."

    def _without_shifts(self, in_words: bool) -> Iterator[str]:
        if (hours := self.record.hours_without_shifts) is not None:
            amount = (
                f"{hours_text(hours)} {hours_unit(self.record)}" + " at work" * self._has_roster
            )
            shown = ", as under ‘needed’" * bool(self.record.servers_without_shifts)
            if in_words:
                shown = ", with overtime" * self._has_overtime
            yield f"Free of shifts, about {amount} would do{shown}."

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


def _texts(needs: Sequence[Constraint]) -> list[str]:
    """A requirement on each of several stations was typed only once."""
    return list(dict.fromkeys(need.text for need in needs))


page = StaffingPage
