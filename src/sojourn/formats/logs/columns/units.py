"""Gives each column of times its own unit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sojourn.formats.logs.columns import evidence
from sojourn.formats.logs.columns.casting import LENGTHS, Roles, quoted
from sojourn.formats.logs.columns.survey import ColumnSample
from sojourn.io.tables.numbers import Floats
from sojourn.io.units import SECONDS, unread_unit

# The moments between which each length may run, the likeliest first.
_SPANS = {
    "wait": [("queued", "start"), ("arrival", "start"), ("queued", "dequeued")],
    "duration": [("start", "end"), ("start", "departure"), ("arrival", "end")],
    "stay": [("arrival", "end"), ("arrival", "departure")],
}


def find_units(roles: Roles) -> None:
    """From the column itself, from the moments beside it, or else from the option for them all."""
    moments = roles.in_order()
    lengths = {role: roles.cast[role] for role in LENGTHS if role in roles and role not in moments}
    plain = {role: sample for role, sample in moments.items() if sample.instants is None}
    if plain and all(sample.kind == "number" for sample in plain.values()):
        has_unit = [each.unit or each.kind == "clock" for each in (moments | lengths).values()]
        if not (
            any(has_unit) or roles.dates or roles.choices.reading.unit or roles.choices.named_unit
        ):
            _require_no_odd_unit(roles, list(lengths.values()))
            return
        _of_moments(roles, plain)
    for role, sample in lengths.items():
        _of_length(roles, role, sample)
    _share_shown_unit(roles, lengths)
    unknown = [each for role, each in lengths.items() if role not in roles.units and each.lengths()]
    if short := [each for each in unknown if each.kind == "clock"]:
        cause = f"{quoted(short)} may be hours:minutes or minutes:seconds."
        roles.ask(cause, short, *(_answer(short, unit) for unit in ("h", "min")))
    elif unknown:
        _ask(roles, unknown, "may be seconds, minutes or another unit")


def _answer(about: list[ColumnSample], unit: str) -> dict[str, str]:
    return {"unit": f"{about[0].name}={unit}" if len(about) == 1 and about[0].name else unit}


def _ask(roles: Roles, about: list[ColumnSample], cause: str) -> None:
    example = about[0].texts[len(about[0].texts) // 2]
    are_fractions = np.nanmax(np.abs(about[0].values)) < 1  # as a spreadsheet holds its times
    answers = (
        _answer(about, unit) for unit in ("s", "min", "ms", "h", *["day"] * bool(are_fractions))
    )
    own = roles.choices.spell("unit", f"{about[0].name}=min")
    apart = f" If they differ, give each its own, as in {own}." * (len(about) > 1)
    roles.ask(f"{quoted(about)} {cause}, as in its '{example[:20]}'.{apart}", about, *answers)


def _require_no_odd_unit(roles: Roles, lengths: list[ColumnSample]) -> None:
    for sample in lengths:
        if written := unread_unit(sample.name):
            _ask(roles, [sample], f"is in a unit that isn't understood, '{written}'")


def _of_moments(roles: Roles, plain: dict[str, ColumnSample]) -> None:
    """Another column's unit counts only if their values show that they share it."""
    known = [sample.values * SECONDS[sample.unit] for sample in plain.values() if sample.unit]
    for role, sample in plain.items():
        shown = (_unit_like(sample, seconds) for seconds in known)
        if unit := sample.unit or roles.choices.reading.unit or next(filter(None, shown), None):
            roles.units[role] = unit
    if unknown := [sample for role, sample in plain.items() if role not in roles.units]:
        _ask(roles, unknown, "has no unit, though the log needs one")


def _unit_like(sample: ColumnSample, seconds: Floats) -> str | None:
    lengths = sample.lengths().items()
    return next((unit for unit, own in lengths if evidence.are_alike(own, seconds)), None)


def _span(roles: Roles, earlier: str, later: str) -> Floats | None:
    if not {earlier, later} <= roles.moments:
        return None
    first, second = (
        replace(roles.cast[each], unit=roles.units.get(each)) for each in (earlier, later)
    )
    return first.until(second)


def _of_length(roles: Roles, role: str, sample: ColumnSample) -> None:
    if len(lengths := sample.lengths()) == 1:
        roles.units[role] = next(iter(lengths))
        return
    spans = [span for ends in _SPANS.get(role, ()) if (span := _span(roles, *ends)) is not None]
    if role in ("wait", "duration"):
        spans += _rest_of_stay(roles, role)
    # What the values prove wins over the option, which may have been meant for the model.
    proved = next(filter(None, map(sample.unit_to_equal, spans)), None)
    given = roles.choices.reading.unit
    likely = next(filter(None, (_unit_like(sample, span) for span in spans[:1])), None)
    if unit := proved or given or likely:
        roles.units[role] = unit


def _rest_of_stay(roles: Roles, role: str) -> list[Floats]:
    """With no start, a wait and a service still add up to the stay."""
    stay = _span(roles, "arrival", "end")
    other = roles.cast.get("duration" if role == "wait" else "wait")
    if stay is None or other is None or "start" in roles:
        return []
    return [stay - np.nan_to_num(seconds) for seconds in other.lengths().values()]


def _share_shown_unit(roles: Roles, lengths: dict[str, ColumnSample]) -> None:
    """Columns that all say nothing of their unit have the same one. A header's is its own."""
    silent = {
        role: each for role, each in lengths.items() if each.kind == "number" and not each.unit
    }
    shown = {roles.units[role]: sample for role, sample in silent.items() if role in roles.units}
    for role in (role for role in silent if role not in roles.units and len(shown) == 1):
        ((roles.units[role], example),) = shown.items()
        roles.reasons[silent[role]] = (
            f"it is written as {quoted([example])} is, so in {roles.units[role]}"
        )
