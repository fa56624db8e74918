"""Hours, money, lengths and days, as a staffing's page and its model file write them."""

from __future__ import annotations

from dataclasses import replace

from sojourn.errors import plain
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.render.phrases import in_full, title
from sojourn.render.units import Units
from sojourn.statistics.digits import figure
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.run.worst_hours import noun_for
from sojourn.studies.staff.record import EarlierInterval, ShiftCount, StaffedInterval, Staffing
from sojourn.vocabulary import SERVER, Vocabulary


def hours_text(hours: float | None) -> str:
    """Overtime is a mean over days, so further digits would be noise."""
    if hours is None:
        return ""
    return figure(round(hours, 1), digits=8) if hours >= 10 else figure(hours, digits=3)


def overtime_text(staffing: Staffing, amount: float | None) -> str:
    """Such as "16 min" or "2.5 hours". It is empty for an amount that nobody would notice."""
    unit, amount = staffing.hours_unit.removeprefix("server-"), amount or 0.0
    if unit != "hours":
        return f"{figure(amount, digits=2)} {unit}" * (amount > staffing.hours / 10_000)
    if (minutes := round(60 * amount)) < 90:
        return f"{minutes} min" * bool(minutes)
    return f"{hours_text(round(amount, 1))} hours"


def page_units(staffing: Staffing) -> Units:
    """Those that suit its figures."""
    figures = (pair for each in staffing.intervals for pair in each.estimates.items())
    return Units(staffing.time_unit, words=staffing.words).suiting(figures)


def figure_in(interval: StaffedInterval | EarlierInterval, address: Address) -> Estimate:
    """With nobody on the timetable, a utilization would only tell of a last job's overtime."""
    is_void = address.metric == "utilization" and not interval.servers
    return Estimate(None) if is_void else interval.estimates.get(address, Estimate(None))


def figure_title(staffing: Staffing, units: Units, address: Address) -> str:
    """A station is named only where there are figures of several."""
    is_plain = all(own.subject == address.subject for own in staffing.addresses)
    words = (title if is_plain else in_full)(address, staffing.words)
    if address.unit == "count":
        words += f" in each {noun_for(staffing, staffing.intervals[0])}"
    return units.titled(words, address)


def team_words(staffing: Staffing) -> Vocabulary:
    """With the word for the servers of all its teams, if they share one."""
    own = [staffing.words.at(team.name) for team in staffing.teams]
    return own[0] if len(set(own)) == 1 else replace(staffing.words, server=SERVER)


def hours_unit(staffing: Staffing) -> str:
    """Such as "agent-hours"."""
    return f"{team_words(staffing).server.one}-{staffing.hours_unit.removeprefix('server-')}"


def money_text(amount: float | None, in_column: bool = False) -> str:
    """In whatever currency the costs were given."""
    if amount is None:
        return ""
    if in_column:
        return f"{amount:,.2f}"
    return f"{amount:,.0f}" if amount >= 1000 else f"{amount:,.2f}".removesuffix(".00")


def span_text(staffing: Staffing, time: float) -> str:
    """In hours if it is a whole number of quarters, as people speak of shifts."""
    unit = staffing.time_unit or ""
    hours = time * TIME_UNITS.get(unit, 0) / TIME_UNITS["h"]
    if hours >= 1 and round(4 * hours, 9).is_integer():
        return f"{plain(hours)} h"
    if 0 < hours < 1 and round(60 * hours, 9).is_integer():
        return f"{plain(60 * hours)} min"
    return f"{plain(time)} {unit}".rstrip()


def breaks_text(staffing: Staffing, shift: ShiftCount) -> str:
    """Such as "30 min at 12:00"."""
    return ", ".join(f"{span_text(staffing, own.length)} at {own.label}" for own in shift.breaks)
