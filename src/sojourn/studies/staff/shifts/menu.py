"""Every shift that the search may choose, with its cost, and the limits on how many can work."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sojourn.errors import InputError, listing, plain
from sojourn.model.clock import WEEKDAYS
from sojourn.notes import Note
from sojourn.studies.staff.shifts.breaks import Pause, coverage
from sojourn.studies.staff.shifts.patterns import Dates, ShiftPattern
from sojourn.studies.staff.shifts.written import WEEK
from sojourn.studies.staff.timetables.day import Day
from sojourn.studies.staff.timetables.workforce import (
    Availability,
    ShiftColumn,
    ShiftMenu,
    StaffedTeam,
)

MOST_CHOICES = 100_000


class ShiftChoice(NamedTuple):
    """A column of the menu, and what a roster says of it."""

    column: ShiftColumn
    pattern: int  # its place among the patterns
    date: int  # to which it belongs, for the limits
    pauses: tuple[Pause, ...]


def shift_cost(pattern: ShiftPattern, hours: float, rate: float) -> float:
    """Of one person. `hours` are those in an interval, and `rate` is the team's for an hour."""
    amount, per = pattern.written.cost or (rate, "h")
    return amount if per == "shift" else amount * paid_hours(pattern, hours)


def paid_hours(pattern: ShiftPattern, hours: float) -> float:
    """`hours` are those in an interval."""
    unpaid = sum(rule.length for rule in pattern.breaks if rule.written.is_unpaid)
    return (pattern.length - unpaid) * hours


class MenuMaker:
    """The search calls it once it knows how many intervals there are.

    `workers` are the teams that may work each pattern, and `available` the most of a team who can
    be rostered on one day.
    """

    def __init__(
        self,
        patterns: Sequence[ShiftPattern],
        workers: Sequence[Sequence[int]],
        teams: Sequence[StaffedTeam],
        available: Mapping[int, int],
        first_day: int | None,
    ) -> None:
        self.patterns, self.workers, self.teams = patterns, workers, teams
        self.available, self.first_day = available, first_day
        self.choices: list[ShiftChoice] = []
        self.notes: list[Note] = []

    @property
    def has_weekdays(self) -> bool:
        """Whether it matters which day of the week it is."""
        return any(pattern.written.days != WEEK for pattern in self.patterns)

    def weekday(self, day: Day, date: int) -> int:
        """Dates come round with the period. If that is one day, every day is the first."""
        return ((self.first_day or 0) + _within_period(day, date)) % 7

    def __call__(self, day: Day) -> ShiftMenu:
        unused: list[str] = []
        found: dict[object, ShiftChoice] = {}
        for index, pattern in enumerate(self.patterns):
            with pattern.written.blamed():
                for choice in self._choices(index, day, unused):
                    # The same shift is offered twice only if each has a limit of its own.
                    owner = None if pattern.written.most is None else index
                    found.setdefault((choice.column, owner), choice)
                    if len(found) > MOST_CHOICES:
                        raise InputError(
                            f"with it there are over {MOST_CHOICES:,} shifts to choose from. Allow "
                            "fewer starts or fewer times for breaks, or make the intervals longer."
                        )
        self.choices = sorted(
            found.values(), key=lambda own: (own.column.start, len(own.column.coverage))
        )
        self._require_a_shift_each(day)
        self.notes = list(self._notes(day, unused))
        return ShiftMenu([own.column for own in self.choices], list(self._limits()))

    def _choices(self, index: int, day: Day, unused: list[str]) -> Iterator[ShiftChoice]:
        pattern, dates = self.patterns[index], Dates.of(day)
        written = pattern.written
        if not self.workers[index]:
            unused.append(f"{written.place}, whose team is not being staffed")
            return
        for window in pattern.windows or [None]:
            possible = list(pattern.starts(day, window, self.workers[index]))
            starts = [own for own in possible if self.weekday(day, own[1]) in written.days]
            if not starts:
                which = f" at {window.text}" if window and len(pattern.windows) > 1 else ""
                why = "for other days" if possible else "outside the time to be staffed"
                unused.append(f"{written.place}{which}, which is {why}")
            for start, date in starts:
                if day.count <= dates.length and start >= 0:
                    date = dates.date(0)  # a single day is one day, though it may pass midnight
                for pauses in pattern.pauses(day, start):
                    shares = coverage(pattern.length, pauses)
                    for team in self.workers[index]:
                        cost = shift_cost(pattern, day.interval_hours, self.teams[team].cost)
                        column = ShiftColumn(team, start, shares, cost)
                        yield ShiftChoice(column, index, _within_period(day, date), pauses)

    def _require_a_shift_each(self, day: Day) -> None:
        """Or the search would take a team whose shifts are all left out to be free of shifts."""
        left = {own.column.team for own in self.choices}
        for pattern, workers in zip(self.patterns, self.workers, strict=True):
            for team in sorted(set(workers) - left):
                clock, first = day.network.run.clock, WEEKDAYS[self.first_day or 0]
                zero = f", where 0 is {clock}{f' on {first}' * self.has_weekdays}" if clock else ""
                with pattern.written.blamed():
                    raise InputError(
                        f"it is outside the time to be staffed, which is from {plain(day.start)} "
                        f"to {plain(day.ends[-1])} in the model's time{zero}. That leaves "
                        f"{self.teams[team].resource.name} with no shift. Add one inside it."
                    )

    def _limits(self) -> Iterator[Availability]:
        groups: dict[tuple[int, str, int, int], list[int]] = defaultdict(list)
        for place, (column, pattern, date, _) in enumerate(self.choices):
            if (most := self.patterns[pattern].written.most) is not None:
                groups[most, "shift", pattern, date].append(place)
            if (most := self.available.get(column.team)) is not None:
                groups[most, "team", column.team, date].append(place)
        return (Availability(tuple(places), key[0]) for key, places in groups.items())

    def _notes(self, day: Day, unused: list[str]) -> Iterator[Note]:
        if self.has_weekdays and self.first_day is None:
            yield Note("Day 1 is taken to be a Monday. If it is not, give the first day.", "remark")
        if unused:
            more = f"; and {len(unused) - 5} more" if len(unused) > 5 else ""
            yield Note(f"Shifts left out: {'; '.join(unused[:5])}{more}.", "remark")
        on_shifts = {own.column.team for own in self.choices}
        if free := [own.resource.name for n, own in enumerate(self.teams) if n not in on_shifts]:
            text = f"No shift is for {listing(free)}, so any number may work in any interval."
            yield Note(text, "remark")


def _within_period(day: Day, date: int) -> int:
    return date % max(round(day.count / Dates.of(day).length), 1) if day.period else date
