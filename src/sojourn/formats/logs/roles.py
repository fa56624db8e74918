"""Which column plays which role: as the user names them, or as their headers and values show."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np
import pandas

from sojourn import limits
from sojourn.errors import InputError, listing
from sojourn.formats.interval_reports.headers import EXPECTED
from sojourn.formats.logs.choices import NO_COLUMN, Choices, words
from sojourn.formats.logs.columns import evidence
from sojourn.formats.logs.columns.casting import IGNORED, LENGTHS, MOMENTS, Roles, quoted
from sojourn.formats.logs.columns.headers import OBVIOUS, bare_name, is_aside, names_id, words_in
from sojourn.formats.logs.columns.spare import account_for_the_rest
from sojourn.formats.logs.columns.survey import ColumnSample, survey
from sojourn.formats.logs.columns.time_roles import find_times, spare_moments
from sojourn.formats.logs.columns.units import find_units
from sojourn.formats.logs.labels import VisitOutcome, is_own_log
from sojourn.formats.logs.outcome_words import flag_meanings, means_gave_up, plain_meaning
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn, DataTable
from sojourn.io.tables.times import DAY

_LABELS = "station", "case", "class", "server", "priority"
_STEP_WORDS = {"task", "event", "operation", "department", "phase", "process", "activity", "step"}
_MAYBE_CLASSES = OBVIOUS["class"][OBVIOUS["class"].index("skill") :]
_PEOPLE = {"customer", "patient"}
_OWN_LOG = {"duration": "service", "case": "job"} | {
    role: role
    for role in (
        "arrival",
        "start",
        "end",
        "departure",
        "wait",
        "outcome",
        "station",
        "class",
        "server",
    )
}


def expected_names(choices: Choices) -> list[str]:
    """What the header row may hold, by which it is told from a title."""
    timed = (name for role in (*MOMENTS, *LENGTHS) for name in OBVIOUS.get(role, ()))
    return [*choices.columns.values(), *timed, *EXPECTED]


def named_column(table: DataTable, role: str, choices: Choices) -> DataColumn | None:
    """The column that the user names for a role, or else the one with its likeliest name."""
    if role in choices.columns:
        return None if choices.columns[role] == NO_COLUMN else table.column(choices.columns[role])
    names, ignored = [bare_name(header) for header in table.headers], ignored_places(table, choices)
    places = (names.index(name) for name in OBVIOUS.get(role, ()) if name in names)
    return next((DataColumn(table, place) for place in places if place not in ignored), None)


def find_roles(
    table: DataTable,
    choices: Choices,
    spent: Collection[str] = (),
    samples: list[ColumnSample] | None = None,
) -> Roles:
    """Accounts for every column. What is ambiguous goes in `questions`, and is not raised.

    `spent` are the headers of columns from which others were made. `samples` spare a second survey.
    """
    roles = Roles(table, choices, samples or survey(table, choices))
    for place in ignored_places(table, choices):
        roles.unused[roles.samples[place]] = IGNORED
    used_up = (sample for sample in roles.samples if sample.name in spent)
    roles.unused |= dict.fromkeys(used_up, "the columns of each step were made from it")
    named = dict(choices.columns)
    if is_own_log(table):
        named = {
            role: name for role, name in _OWN_LOG.items() if name not in named.values()
        } | named
    for role, name in named.items():
        sample = None if name == NO_COLUMN else roles.samples[table.column(name).place]
        if sample and (role in choices.columns or sample not in roles.unused):
            roles.cast[role] = sample
    if is_own_log(table):
        roles.unused |= dict.fromkeys(roles.spare(), "no role needs it")
    find_times(roles)
    _require_a_moment(roles)
    _find_labels(roles)
    _find_outcome(roles)
    _check_start_against_outcome(roles)
    _find_dates(roles)
    account_for_the_rest(roles)
    find_units(roles)
    return roles


def ignored_places(table: DataTable, choices: Choices) -> set[int]:
    """Those that the user ignores. A comma parts two headers, unless one holds it."""
    names = (
        name for text in choices.ignore for name in ([text] if table.find(text) else words([text]))
    )
    return {table.column(name).place for name in names}


def _require_a_moment(roles: Roles) -> None:
    """No log does without an arrival or a start, or an end from which to work back."""
    has_length = "duration" in roles or "stay" in roles
    if "arrival" in roles or "start" in roles or ("end" in roles and has_length):
        return
    table, spell = roles.table, roles.choices.spell
    headers = [header for header in table.headers if header]
    dates = [sample for sample in roles.spare() if bare_name(sample.name) in OBVIOUS["date"]]
    if len(roles.samples) == 1 and not roles.cast:
        roles.give("arrival", roles.samples[0], True)
    elif dates and dates[0].kind == "dated":
        roles.give("arrival", dates[0], True)
    elif unread := [each for each in roles.spare() if _is_unread_time(each)]:
        row = int(unread[0].column.cells.notna().to_numpy().argmax())
        cure = f"Write it so, or name another column with {spell('arrival')}."
        cause = f"is not a time in a known form, such as 2024-03-04 09:00:10. {cure}"
        roles.questions.append(unread[0].column.refusal(row, cause))
    elif not headers:
        cause = f"'{table.text.name}' has no header row. Add one, such as: arrival,start,end."
        roles.questions.append(InputError(cause))
    else:
        cause = (
            f"'{table.text.name}' has no column with an obvious name for the arrival time. "
            f"Name it with {spell('arrival')}. The columns are {listing(headers, most=30)}."
        )
        numbers = [sample for sample in roles.spare() if sample.kind in ("number", "date")]
        likely = [*spare_moments(roles, None), *roles.in_order().values()] or numbers
        names = [sample.name for sample in likely if sample.name]
        roles.questions.append(asking(cause, names, *({"arrival": name} for name in names)))


def _is_unread_time(sample: ColumnSample) -> bool:
    is_named = sample.meaning.moment in ("arrival", "start") and not sample.meaning.is_loose
    return is_named and sample.kind == "text" and bool(re.search(r"\d", sample.texts[0]))


def _find_dates(roles: Roles) -> None:
    """They are 'Start date' for 'Start time', or the log's own dates for its first times."""
    spare = [each for each in roles.spare() if each.kind in ("date", "dated", "number")]
    for place, (role, sample) in enumerate(roles.in_order().items()):
        twin = [word for word in words_in(sample.name) if word != "time"]
        own = [each for each in spare if twin and [*twin, "date"] in _either_way(each)]
        if place == 0 and "date" in roles:
            own = [roles.cast["date"]]
        elif place == 0 and roles.is_open("date"):
            usual = [each for each in spare if bare_name(each.name) in OBVIOUS["date"]]
            others = [each for each in spare if each.kind == "date" and not is_aside(each.name)]
            own = own or usual or others * (len(others) == 1)
            if not own and sample.kind == "clock":
                _ask_for_dates(roles, sample, spare)
        if own and (sample.kind == "clock" or (place == 0 and _starts_anew(sample, own[0]))):
            roles.dates[role] = own[0]
            if place == 0:
                roles.cast["date"] = own[0]
    if "date" in roles and roles.cast["date"] not in roles.dates.values():
        roles.take("date", "the times have their own dates")


def _ask_for_dates(roles: Roles, times: ColumnSample, spare: list[ColumnSample]) -> None:
    """Without their dates, the jobs of many days would all come on one."""
    dates = [
        each
        for each in spare
        if each.kind != "number"
        and each.texts[1:]
        and not {"birth", "dob"} & {*words_in(each.name)}
    ]
    if dates:
        cause = (
            f"{quoted([times])} has only times of day, and {quoted(dates)} may hold their dates."
        )
        roles.ask(cause, dates, *({"date": each.name} for each in dates), {"date": NO_COLUMN})


def _starts_anew(times: ColumnSample, dates: ColumnSample) -> bool:
    """Whether plain numbers count from each day's beginning, so that the days' ranges overlap."""
    if times.kind != "number" or times.instants is not None:
        return False
    days = dates.values if dates.instants is None else dates.instants // DAY
    by_day = pandas.Series(times.values).groupby(days)
    firsts, lasts = by_day.min().to_numpy(), by_day.max().to_numpy()
    return len(firsts) > 1 and bool(np.mean(firsts[1:] < (firsts + lasts)[:-1] / 2) > 0.4)


def _either_way(sample: ColumnSample) -> tuple[list[str], list[str]]:
    """The words of "Date opened" as they are, and as those of "Opened date"."""
    own = list(words_in(sample.name))
    return own, own[1:] + own[:1]


def _by_name(roles: Roles, role: str) -> list[ColumnSample]:
    names = OBVIOUS[role]
    found = [sample for sample in roles.spare() if bare_name(sample.name) in names]
    return sorted(found, key=lambda sample: names.index(bare_name(sample.name)))


def _may_be(role: str, sample: ColumnSample) -> bool:
    """A "Priority" may be a score, and a "Queue" the length of one."""
    if bare_name(sample.name) in _MAYBE_CLASSES:
        return sample.kind == "text" and len(sample.texts) <= limits.LOG_CLASSES
    return role != "priority" or len(sample.texts) <= limits.LOG_CLASSES


def _find_labels(roles: Roles) -> None:
    for role in filter(roles.is_open, _LABELS):
        found = [each for each in _by_name(roles, role) if each.kind != "dated"]
        found = [each for each in found if _may_be(role, each)]
        twins = [each for each in found if bare_name(each.name) == bare_name(found[0].name)]
        if len(twins) > 1:
            cause = f"{listing(repr(each.name) for each in twins)} may each be the {role}."
            roles.ask(cause, twins, *({role: each.name} for each in twins))
        if found:
            roles.give(role, found[0], False)
    if "case" in roles and roles.is_open("station"):
        _find_steps(roles)
    roles.ids = [roles.cast["case"]] if "case" in roles else []
    roles.ids += [sample for sample in roles.spare() if names_id(sample.name)]
    if "case" in roles and "station" not in roles and "case" not in roles.choices.columns:
        # At a single station, an id that comes again is more likely a new job.
        roles.take("case", "with one station, an id only tells a row that is repeated")


def _find_steps(roles: Roles) -> None:
    """Where a case has several rows, a name that changes from one to the next may be a station."""
    head = roles.table.frame.head(5000)
    cases = head[roles["case"].place]
    if (later := cases.dropna().duplicated().sum()) < 0.2 * len(head):
        return
    changing = [
        sample
        for sample in roles.spare()
        if sample.kind == "text" and 1 < len(sample.texts) <= limits.LOG_STATIONS
        if bare_name(sample.name) not in OBVIOUS["outcome"]
        if head[sample.column.place].groupby(cases).nunique().clip(lower=1).sub(1).sum() > later / 3
    ]
    # A customer's id comes again with each new job, so only a case's own shows a route.
    is_case = "case" in roles.choices.columns or not _PEOPLE & set(words_in(roles["case"].name))
    if likely := [each for each in changing if _STEP_WORDS & set(words_in(each.name))]:
        changing, is_case = likely, True
    if len(likely) == 1:
        roles.give("station", likely[0], False, "it changes between the rows of a case")
    elif changing and is_case:
        cause = (
            f"the ids in {quoted([roles.cast['case']])} come in several rows, between which "
            f"{quoted(changing)} may be the station."
        )
        answers = [{"station": sample.name} for sample in changing[:8]]
        roles.ask(cause, changing, *answers, {"station": NO_COLUMN})


def _find_outcome(roles: Roles) -> None:
    """Of several columns, the one that says who was lost."""

    def merit(sample: ColumnSample) -> tuple[bool, bool, bool]:
        meanings = list(map(plain_meaning, sample.texts[:100]))
        meanings = flag_meanings(sample.name, sample.texts) or meanings
        lost = VisitOutcome.ABANDONED, VisitOutcome.DROPPED, VisitOutcome.BALKED
        are_known = [each is not None for each in meanings]
        return any(each in lost for each in meanings), any(are_known), all(are_known)

    if not roles.is_open("outcome"):
        return
    # A "State" may as well be Ohio.
    found = [
        each
        for each in _by_name(roles, "outcome")
        if bare_name(each.name) != "state" or merit(each)[1]
    ]
    found += [sample for sample in roles.spare() if flag_meanings(sample.name, sample.texts)]
    # Whatever its header, a column that says "answered" and "abandoned" is the outcome.
    found += [
        sample
        for sample in roles.spare()
        if sample.kind == "text"
        and {VisitOutcome.SERVED, VisitOutcome.ABANDONED}
        <= set(map(plain_meaning, sample.texts[:20]))
    ]
    if found:
        roles.give("outcome", best := max(found, key=merit), False)
        others = (sample for sample in found if sample is not best)
        roles.unused |= dict.fromkeys(others, f"the outcome is taken from {quoted([best])}")


def _check_start_against_outcome(roles: Roles) -> None:
    """A "Start" that those who gave up have too is that of the call, and not of its service."""
    start = roles.cast.get("start")
    if not (start and start.meaning.is_bare and "outcome" in roles and roles.is_open("arrival")):
        return
    if "start" in roles.choices.columns:
        return
    outcome = roles.cast["outcome"]
    gave_up = means_gave_up(outcome.name, outcome.texts, roles.choices)
    rows = np.array([*gave_up, False])[outcome.codes]
    if rows.sum() >= 5 and evidence.mostly(start.values[rows] > 0):
        roles.give("arrival", start, True, "jobs that were never served have one too")
