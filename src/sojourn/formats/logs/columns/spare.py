"""The columns that have no role: each becomes an attribute, is asked about, or has a reason."""

from __future__ import annotations

import keyword
import re
from contextlib import suppress
from itertools import combinations

import numpy as np

from sojourn.errors import InputError
from sojourn.formats.logs.choices import NO_COLUMN
from sojourn.formats.logs.columns.casting import Roles, quoted
from sojourn.formats.logs.columns.headers import OBVIOUS, bare_name, is_aside, names_code, words_in
from sojourn.formats.logs.columns.survey import ColumnSample
from sojourn.formats.logs.columns.time_roles import spare_moments
from sojourn.io.tables.table import DataColumn
from sojourn.io.tables.times import read_times
from sojourn.model.expressions.live.readings import JOB_FIELDS

MOST_ATTRIBUTES = 20
FIRST_ROWS, FEWEST_TICKS = 500, 10
_MEANS = frozenset(("avg", "average", "mean", "median"))
_LONG_CODE = 1e8  # whole numbers that are all this large are telephone or account numbers


def account_for_the_rest(roles: Roles) -> None:
    """After this, no column is spare."""
    for sample in list(roles.spare()):
        if sample.kind == "number" and _is_in_rule(sample, roles.choices.service or ""):
            _make_attribute(roles, sample)
    _of_moments(roles)
    _of_lengths(roles)
    for sample in list(roles.spare()):
        if reason := _why_no_attribute(sample, roles):
            roles.unused[sample] = reason
            continue
        if roles.is_open("count") and _is_count(sample):
            cause = (
                f"{quoted([sample])} may say how many jobs each row stands for, or be the calls "
                "in each interval of a report."
            )
            answers = {"count": sample.name}, {"count": "none"}, {"kind": "history"}
            roles.ask(cause, [sample], *answers)
        _make_attribute(roles, sample)
    _of_a_series(roles)


def _of_a_series(roles: Roles) -> None:
    """A row at each tick of a clock is seldom one job, whatever its numbers are called."""
    amounts = [own for own in roles.attributes.values() if not (own.values < 0).any()]
    lengths = [roles.cast[role] for role in ("duration", "stay") if role in roles]
    has_own_times = any(_MEANS.isdisjoint(words_in(own.name)) for own in lengths)
    is_settled = not roles.is_open("count") or roles.choices.service or roles.questions
    if is_settled or has_own_times or not amounts or len(roles.in_order()) != 1:
        return
    (clock,) = roles.in_order().values()
    if "case" in roles or not _ticks(clock):
        return
    cause = (
        f"{quoted([clock])} goes up in equal steps, so each row may be an interval, and "
        f"{quoted(amounts[:3])} may count its jobs."
    )
    answers = [{"column": f"calls={own.name}"} for own in amounts[:3]]
    answers += [{"count": own.name} for own in amounts[:3] if not np.nansum(own.values % 1)]
    roles.ask(cause, amounts[:3], *answers, {"count": NO_COLUMN})


def _ticks(clock: ColumnSample) -> bool:
    """Whether its first rows have the same number at each moment, and most are one step apart."""
    with suppress(InputError):
        head = DataColumn(clock.column.table.rows(slice(FIRST_ROWS)), clock.column.place)
        moments = head.cells.dropna()
        firsts = np.flatnonzero(moments.ne(moments.shift()))
        steps = np.diff(read_times(head).values[head.cells.notna().to_numpy()][firsts])
        return len(steps) >= FEWEST_TICKS and all(
            np.mean(np.isclose(own, np.median(own))) > 0.7 for own in (steps, np.diff(firsts))
        )
    return False


def _name_for_rules(header: str) -> str:
    name = header if header.isidentifier() else "_".join(re.findall(r"[^\W_]+", header))
    name = name.lstrip("_")[:60]
    is_free = name.isidentifier() and not keyword.iskeyword(name) and name not in JOB_FIELDS
    return name if is_free else "column_" + re.sub(r"[^a-zA-Z0-9_]", "", name)


def _is_in_rule(sample: ColumnSample, rule: str) -> bool:
    names = filter(None, (sample.name, _name_for_rules(sample.name)))
    return any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", rule) for name in names)


def _make_attribute(roles: Roles, sample: ColumnSample) -> None:
    name = _name_for_rules(sample.name)
    while name in roles.attributes:
        name += f"_{sample.column.place + 1}"
    roles.attributes[name] = sample


def _of_moments(roles: Roles) -> None:
    used = roles.in_order()
    if not used:
        return
    clock, doubts = next(iter(used.values())), {}
    for sample in spare_moments(roles, clock):
        if twin := next((each for each in used.values() if each.coincides_with(sample)), None):
            roles.unused[sample] = f"it is the same moment as {quoted([twin])}"
            continue
        roles.unused[sample] = "it is another moment, which no role needs"
        if open_roles := _roles_for(sample, roles):
            doubts[sample] = open_roles
    if not doubts:
        return
    taken = ", ".join(f"{quoted([sample])} as the {role}" for role, sample in used.items())
    verb = "is also a moment" if len(doubts) == 1 else "are also moments"
    answers = [{role: sample.name} for sample, own in doubts.items() for role in own][:10]
    ignored = {"ignore": ",".join(sample.name for sample in doubts)}
    cause = f"{quoted(list(doubts))} {verb} of the job, beside {taken}."
    roles.ask(cause, list(doubts), *answers, ignored)


def _roles_for(sample: ColumnSample, roles: Roles) -> list[str]:
    """Those that its place among the row's moments allows, and that the user has not settled."""
    used, named = roles.in_order(), roles.choices.columns
    first = next(iter(used.values()))
    end = used.get("end") or used.get("departure")
    if sample.precedes(first):
        return ["arrival"] * (roles.is_open("arrival") and "wait" not in roles)
    if not first.precedes(sample):
        return []
    if end and not sample.precedes(end):
        # After a "Set-up end", a "Run end" may be the one that counts.
        is_rival = end.meaning.is_loose and sample.meaning.moment in ("end", "departure")
        return ["end"] * (is_rival and "end" not in named)
    is_late = "start" in used and used["start"].precedes(sample)
    if end is None:
        lacks_end = roles.is_open("end") and "duration" not in roles and "stay" not in roles
        lacks_start = roles.is_open("start") and "wait" not in roles
        return ["start"] * lacks_start + ["end"] * (lacks_end or lacks_start)
    if "start" in named or _is_confirmed(roles):
        return []
    return ["start", *(["end"] if is_late else ["queued"] * ("start" in used))]


def _is_confirmed(roles: Roles) -> bool:
    """A wait or a service time of its own leaves no doubt about where service starts."""
    return "wait" in roles or ("duration" in roles and "start" in roles)


def _of_lengths(roles: Roles) -> None:
    used = list(roles.in_order().values())
    spans = {
        pair: span for pair in combinations(used, 2) if (span := pair[0].until(pair[1])) is not None
    }
    lengths = [
        sample
        for role, sample in roles.cast.items()
        if role in ("wait", "duration", "stay") and sample.kind == "number"
    ]
    doubts = []
    for sample in [each for each in roles.spare() if each.lengths()]:
        if pair := next((pair for pair, span in spans.items() if sample.unit_to_equal(span)), None):
            roles.unused[sample] = f"it is the time between {quoted(list(pair))}"
        elif twin := next((each for each in lengths if sample.unit_to_equal(each.values)), None):
            roles.unused[sample] = f"it is the same as {quoted([twin])}"
        elif _is_length(sample):
            roles.unused[sample] = "it is another length of time, which no role needs"
            doubts += [sample] * (not is_aside(sample.name))
    has_service = any(role in roles for role in ("duration", "stay", "end", "departure"))
    if doubts and not has_service and roles.is_open("duration") and not roles.choices.service:
        answers = [
            {role: each.name} for each in doubts[:3] for role in ("duration", "wait", "stay")
        ]
        cause = f"the log has no obvious service time, but {quoted(doubts)} may be one."
        roles.ask(cause, doubts, *answers, {"duration": "none"})
    waits = [
        each
        for each in doubts
        if (each.meaning.length == "wait" and not each.meaning.may_be_label)
        or "delay" in words_in(each.name)
    ]
    if (
        waits
        and has_service
        and roles.is_open("wait")
        and not {"arrival", "start"} <= roles.moments
    ):
        cause = f"the log has no obvious wait, but {quoted(waits)} may be one."
        roles.ask(cause, waits, *({"wait": each.name} for each in waits), {"wait": "none"})


def _is_length(sample: ColumnSample) -> bool:
    if sample.kind == "clock":
        return True
    if names_code(sample.name):
        return False
    meaning = sample.meaning
    is_part = meaning.length and meaning.stretch and not (meaning.is_loose or meaning.may_be_label)
    is_worded = is_part or re.search(r"(?i)time|duration|delay|wait", sample.name)
    is_named = is_worded and sample.instants is None
    return bool(is_named or (sample.unit and bare_name(sample.name) not in ("day", "hour", "week")))


def _is_count(sample: ColumnSample) -> bool:
    values = sample.values[~np.isnan(sample.values)]
    return bare_name(sample.name) in OBVIOUS["count"] and bool(
        (values == np.abs(values // 1)).all()
    )


def _why_no_attribute(sample: ColumnSample, roles: Roles) -> str:
    if sample.kind == "empty":
        return "it is empty, or nearly so"
    if sample.kind in ("date", "dated", "clock"):
        return "it is another date or time, which no role needs"
    if sample.kind == "text":
        return "it holds text, which no role needs"
    values = sample.values[~np.isnan(sample.values)]
    if _is_count(sample) and (values != 1).any():
        return ""
    if np.ptp(values) == 0:
        return "it has only one value"
    is_whole = bool((values == values // 1).all())
    is_serial = len(values) > 10 and np.mean(np.diff(values) > 0) > 0.9
    is_padded = any(re.fullmatch(r"0\d+", text) for text in sample.texts)
    if names_code(sample.name) or is_padded or sample.instants is not None or sample.unit:
        return "it holds ids or codes"
    if is_whole and (is_serial or values.min() > _LONG_CODE):
        return "it holds ids or codes"
    if len(roles.attributes) >= MOST_ATTRIBUTES:
        return f"there are {MOST_ATTRIBUTES} attributes already"
    return ""
