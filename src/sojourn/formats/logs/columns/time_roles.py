"""Finds the columns of times: by their headers, and then by how their values lie."""

from __future__ import annotations

from itertools import combinations, pairwise, permutations, product

import numpy as np

from sojourn.formats.logs.columns import evidence
from sojourn.formats.logs.columns.casting import LENGTHS, MOMENTS, Roles, quoted
from sojourn.formats.logs.columns.headers import OBVIOUS, bare_name, is_aside, names_code, words_in
from sojourn.formats.logs.columns.survey import ColumnSample
from sojourn.io.tables.numbers import Floats

_MAIN = "arrival", "start", "end"
_MOST_COMPARED = 8  # spare columns of moments, every pair of which is tried


def find_times(roles: Roles) -> None:
    """Gives each role of time that the user left open its column, if the log has one."""
    clock = _reference(roles)
    for role in (role for role in roles.cast if role in MOMENTS):
        if role not in LENGTHS or is_moment(roles.cast[role], clock, None):
            roles.moments.add(role)
    _by_headers(roles, clock)
    _by_lengths(roles, clock)
    _by_order(roles, clock)
    _tell_arrival_from_start(roles, clock)
    _tell_start_from_arrival(roles)
    _tell_stay_from_service(roles)
    if roles.is_open("arrival") and "queued" in roles.moments:
        roles.give("arrival", roles.cast["queued"], True)
    is_ring_alone = roles.is_open("wait") and not {"arrival", "start"} <= roles.moments
    if is_ring_alone and "ring" in roles.cast.keys() - roles.moments - set(roles.choices.columns):
        roles.give("wait", roles.cast["ring"], False, "the log has no other")
    _require_order(roles)


def is_moment(sample: ColumnSample, clock: ColumnSample | None, by_header: bool | None) -> bool:
    """0:05:00 may be either, and so may 300. `by_header` is what the header says, if it is sure."""
    if sample.kind in ("dated", "date"):
        return True
    if by_header is not None:
        return by_header
    return clock is None or clock is sample or sample.keeps_up_with(clock)


def spare_moments(roles: Roles, clock: ColumnSample | None) -> list[ColumnSample]:
    """The columns of moments that have no role, and that may be the job's."""
    return [
        sample
        for sample in roles.spare()
        if sample.kind in ("dated", "clock", "number")
        and not is_aside(sample.name)
        and not (sample.kind == "number" and (clock is None or names_code(sample.name)))
        and is_moment(sample, clock, False if sample.meaning.length and clock is None else None)
    ]


def _reference(roles: Roles) -> ColumnSample | None:
    """A column that surely holds moments, by which the others are judged."""
    if named := [roles.cast[role] for role in _MAIN if role in roles]:
        return named[0]
    timed = [sample for sample in roles.spare() if sample.kind in ("dated", "clock", "number")]
    likely = [
        sample
        for sample in timed
        if sample.meaning.moment in _MAIN and not (sample.meaning.is_loose or sample.meaning.length)
    ]
    likely = likely or [sample for sample in timed if sample.kind == "dated"]
    likely = likely or [
        each for each in timed if (each.kind, each.meaning.moment) == ("clock", "arrival")
    ]
    # With no other moment, an "Answer Time" on the clock is one, and not the time taken to answer.
    likely = likely or [
        each
        for each in timed
        if each.kind == "clock" and each.meaning.moment in _MAIN
        if each.meaning.stretch is None
    ]
    likely = [sample for sample in likely if len(sample.texts) > 2] or likely
    return max(likely, key=lambda sample: (sample.kind != "number", sample.filled), default=None)


def _role_by_header(sample: ColumnSample, clock: ColumnSample | None) -> tuple[str | None, bool]:
    """The role, and whether it is as a moment."""
    meaning, name = sample.meaning, bare_name(sample.name)
    if sample.kind in ("empty", "text"):
        return None, False
    if meaning.may_be_label and sample.kind == "number" and not sample.unit:
        meaning = meaning._replace(length=None)
    if name in OBVIOUS["arrival"]:
        meaning = meaning._replace(moment="arrival", length=None, is_loose=False)
    by_header = None if meaning.moment and meaning.length else meaning.length is None
    if not is_moment(sample, clock, by_header):
        return None if meaning.is_loose else meaning.length, False
    if sample.kind == "number" and meaning.moment:
        # "Answered" may be a flag, and "Start odometer" is no time at all.
        is_usual = name in OBVIOUS.get(meaning.moment, ()) and name not in OBVIOUS["count"]
        is_near = clock is not None and clock is not sample and sample.keeps_up_with(clock)
        is_first = clock in (None, sample) and meaning.moment in _MAIN and not meaning.is_loose
        if not (is_usual or is_near or is_first):
            return None, True
    return meaning.moment, True


def _by_headers(roles: Roles, clock: ColumnSample | None) -> None:
    found = {sample: _role_by_header(sample, clock) for sample in roles.spare()}
    has_clock_times = clock is not None and clock.kind in ("clock", "number")
    for role in dict.fromkeys((*MOMENTS, *LENGTHS)):
        names = OBVIOUS.get(role, [])
        merits = {
            sample: (
                sample.kind == "date",
                names.index(name) if (name := bare_name(sample.name)) in names else len(names),
                sample.meaning.is_loose,
                not as_moment,
                sample.meaning.stretch == "talk",
                -round(sample.filled, 1),
            )
            for sample, (own, as_moment) in found.items()
            # A date alone may be that of another column's clock times.
            if own == role and not (sample.kind == "date" and has_clock_times)
        }
        ranked = sorted(merits, key=merits.__getitem__)
        if not ranked or not roles.is_open(role):
            continue
        twins = [each for each in ranked if bare_name(each.name) == bare_name(ranked[0].name)]
        if len(twins) > 1 and role in (*_MAIN, "wait", "duration"):
            cause = f"{quoted(twins)} may each be the {role}."
            roles.ask(cause, twins, *({role: twin.name} for twin in twins))
        roles.give(role, ranked[0], found[ranked[0]][1])
    if roles.choices.service and "stay" in roles and "stay" not in roles.choices.columns:
        roles.take("stay")


def _by_lengths(roles: Roles, clock: ColumnSample | None) -> None:
    """A wait or a service time that is the gap between two moments shows what they are."""
    for length, ends in (("duration", ("start", "end")), ("wait", ("arrival", "start"))):
        if length not in roles or not any(map(roles.is_open, ends)):
            continue
        spare = spare_moments(roles, clock)[:_MOST_COMPARED]
        options = [
            [roles.cast[role]] if role in roles else spare * roles.is_open(role) for role in ends
        ]
        for pair in product(*options):
            if roles.cast[length].unit_to_equal(pair[0].until(pair[1])):
                reason = f"{quoted([roles.cast[length]])} is the time between {quoted(list(pair))}"
                for role, sample in zip(ends, pair, strict=True):
                    if role not in roles:
                        roles.give(role, sample, True, reason)
                break


def _by_order(roles: Roles, clock: ColumnSample | None) -> None:
    """Where no header names an arrival or a start, one moment or three can be only these."""
    if not (roles.is_open("arrival") and roles.is_open("start")) or "queued" in roles.moments:
        return
    spare, ends = spare_moments(roles, clock), list(roles.in_order().values())
    if len(spare) == 1 and not ends:
        roles.give("arrival", spare[0], True, "it is the only column of moments")
    elif len(spare) + len(ends) == 3 and len(ends) < 2:
        for order in permutations(spare):
            three = [*order, *ends]
            if all(a.leads(b) for a, b in pairwise(three)):
                for role, sample in zip(_MAIN, order, strict=False):
                    roles.give(role, sample, True, f"the rows have {quoted(three)} in that order")


def _tell_arrival_from_start(roles: Roles, clock: ColumnSample | None) -> None:
    """A "Call time" is an arrival at a switchboard. At a counter, it is when a ticket is called."""
    vague = roles.cast.get("arrival")
    if vague is None or not vague.meaning.is_bare or "arrival" in roles.choices.columns:
        return
    has_room = roles.is_open("start")
    for early in spare_moments(roles, clock)[:_MOST_COMPARED]:
        if not early.leads(vague):
            continue
        if has_room and "wait" in roles and roles.cast["wait"].unit_to_equal(early.until(vague)):
            reason = f"{quoted([roles.cast['wait']])} is the time between {quoted([early, vague])}"
            roles.give("start", vague, True, reason)
            roles.give("arrival", early, True)
        else:
            cause = f"{quoted([early])} comes before {quoted([vague])}, and may be the arrival."
            answers = [{"arrival": early.name, "start": vague.name}] * has_room
            answers += [{"arrival": early.name, "ignore": vague.name}, {"arrival": vague.name}]
            roles.ask(cause, [early, vague], *answers)
        return


def _tell_start_from_arrival(roles: Roles) -> None:
    """A "Start" may be that of the whole call, and not of its service."""
    if "start" not in roles:
        return
    starts = [roles.cast["start"]]
    starts += [
        each for each in roles.spare() if _role_by_header(each, starts[0]) == ("start", True)
    ]
    named = roles.cast["start"] if "start" in roles.choices.columns else None
    for early, late in permutations(starts, 2):
        is_vague = early.meaning.is_bare and not early.meaning.is_loose and early is not named
        is_sure = late is named or not (named or late.meaning.is_bare or late.kind == "date")
        if is_vague and is_sure and early.leads(late):
            roles.give("start", late, True)
            if roles.is_open("arrival"):
                roles.give("arrival", early, True, f"it comes before {quoted([late])}")
            return
    start = roles.cast["start"]
    is_vague = not named and roles.is_open("arrival") and start.meaning.is_bare
    if is_vague and (reason := _why_start_is_arrival(roles)):
        roles.give("arrival", start, True, reason)


def _why_start_is_arrival(roles: Roles) -> str:
    if "stay" in roles or _whole_and_talk(roles) or _holds_the_wait(roles):
        return "the whole stay is counted from it"
    if "wait" not in roles or "duration" not in roles:
        return ""
    start, wait, service = (roles.cast[role] for role in ("start", "wait", "duration"))
    span = roles.between("start", "end")
    if span is not None:
        if service.unit_to_equal(span) or not _add_up_to(span, [wait, service], _extras(roles)):
            return ""
        return "the wait and the service both come after it"
    never_served = (wait.values > 0) & ~(service.values > 0)
    has_start = evidence.mostly(start.values[never_served] > 0) and never_served.sum() >= 5
    return "jobs that were never served have one too" if has_start else ""


def _extras(roles: Roles) -> list[ColumnSample]:
    others = ("queued", "ring", "hold", "wrap")
    return [roles.cast[role] for role in others if role in roles and role not in roles.moments]


def _add_up_to(total: Floats, parts: list[ColumnSample], extras: list[ColumnSample]) -> bool:
    """Whether the parts do, with any of the extras. Those with no unit are taken to share one."""
    for unit, count in product(("s", "min", "ms", "h", "day"), range(len(extras) + 1)):
        for more in combinations(extras, count):
            lengths = [each.lengths() for each in (*parts, *more)]
            own = [each.get(unit, next(iter(each.values()), np.nan * total)) for each in lengths]
            if evidence.are_equal(total, np.nansum(own, axis=0)):
                return True
    return False


def _talk(roles: Roles) -> ColumnSample | None:
    """Beside a bare "Duration", any column that names the service will do."""
    is_bare = "duration" in roles and roles.cast["duration"].meaning.is_bare
    spare = (
        each
        for stretch in ("talk", *("service", "handle") * is_bare)
        for each in roles.spare()
        if each.meaning[1:4] == ("duration", stretch, False)
    )
    return next((each for each in spare if each.lengths()), None)


def _whole_and_talk(roles: Roles) -> bool:
    """Whether the duration is a call's whole length, of which another column has the talk."""
    talk, whole = _talk(roles), roles.cast.get("duration")
    if talk is None or whole is None or "duration" in roles.choices.columns:
        return False
    if not whole.meaning.is_bare or not whole.lengths():
        return False
    if "billed" in words_in(talk.name):
        return True
    waits = [
        roles.cast[role] for role in ("wait", "ring") if role in roles.cast.keys() - roles.moments
    ]
    totals = whole.lengths().values()
    return any(_add_up_to(total, [talk, *waits[:1]], _extras(roles)) for total in totals if waits)


def _holds_the_wait(roles: Roles) -> bool:
    """With no end to go by: whether a "Duration" is never less than the wait, beyond chance."""
    whole, wait = roles.cast.get("duration"), roles.cast.get("wait")
    if not (whole and wait and whole.meaning.is_bare) or "duration" in roles.choices.columns:
        return False
    own, given = (wait.lengths(), whole.lengths()), roles.choices.reading.unit
    has_one_unit = given or (len(own[0]) > 1) == (len(own[1]) > 1)
    if "end" in roles or "departure" in roles or not (all(own) and has_one_unit):
        return False
    part, total = (each.get(given or "s", next(iter(each.values()))) for each in own)
    return evidence.lies_within(part, total) is True


def _tell_stay_from_service(roles: Roles) -> None:
    """A "Duration" may be the talk, the talk with its wrap-up, or the whole stay."""
    if "duration" not in roles:
        return
    duration, talk = roles.cast["duration"], _talk(roles)
    span = roles.between("start", "end")
    has_waits = span is not None or ("wait" in roles and np.nansum(roles.cast["wait"].values) > 0)
    is_stay = _whole_and_talk(roles) or _holds_the_wait(roles)
    is_stay = is_stay or (
        "duration" not in roles.choices.columns
        and (has_waits or talk is not None)
        and duration.unit_to_equal(roles.between("arrival", "end")) is not None
        and duration.unit_to_equal(span) is None
        and (span is not None or duration.meaning.is_bare)
    )
    if is_stay:
        if roles.is_open("stay"):
            roles.give("stay", duration, False, "it includes the wait")
        else:
            roles.take("duration", "it includes the wait")
        if talk is None:
            return
        roles.give("duration", duration := talk, False)
    elif talk:
        _compare_with_talk(roles, duration, talk)
    if duration.meaning.stretch in ("talk", "handle"):
        roles.covers = duration.meaning.stretch


def _compare_with_talk(roles: Roles, duration: ColumnSample, talk: ColumnSample) -> None:
    def is_sum(parts: list[ColumnSample]) -> bool:
        extras = [each for each in _extras(roles) if each not in parts]
        return any(_add_up_to(total, parts, extras) for total in duration.lengths().values())

    if "wrap" in roles.cast.keys() - roles.moments and is_sum([talk, roles.cast["wrap"]]):
        roles.covers = "handle"
        return
    is_sure = not duration.meaning.is_bare or "duration" in roles.choices.columns
    if not (is_sure or duration.unit_to_equal(roles.between("start", "end")) or is_sum([talk])):
        cause = f"{quoted([duration, talk])} differ, and either may be the service time."
        answers = ({"duration": each.name} for each in (talk, duration))
        roles.ask(cause, [duration, talk], {"duration": talk.name, "stay": duration.name}, *answers)


def _require_order(roles: Roles) -> None:
    main = [role for role in _MAIN if role in roles]
    for earlier, later in pairwise(main):
        first, second = roles.cast[earlier], roles.cast[later]
        steps = first.until(second)
        # On a clock without dates, a stay of over twelve hours looks like a step back.
        if steps is None or "clock" in (first.kind, second.kind) or first.unit != second.unit:
            continue
        if len(steps) > 5 and np.count_nonzero(steps < 0) > np.count_nonzero(steps >= 0):
            cause = (
                f"{quoted([second])} is taken as the {later}, but in most rows it comes before "
                f"the {earlier}, {quoted([first])}."
            )
            swapped = {earlier: second.name, later: first.name}
            roles.ask(cause, [first, second], swapped, {later: "none"})
