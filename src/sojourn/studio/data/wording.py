"""The options of `fit` in the page's own words, for a user who has no command line."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from sojourn.errors import listing, shorten
from sojourn.formats.interval_reports.choices import TIMES
from sojourn.formats.logs.choices import NO_COLUMN
from sojourn.io.tables.options import Reading
from sojourn.io.tables.questions import OpenQuestion
from sojourn.studio.data.fields import ENCODINGS, FIELDS

LOG_ROLES = {
    "arrival": "Arrival time",
    "queued": "Joined the queue",
    "start": "Start of service",
    "end": "End of service",
    "date": "Date",
    "duration": "Service time",
    "wait": "Wait",
    "stay": "Whole stay",
    "ring": "Ringing time",
    "hold": "Time on hold",
    "wrap": "Wrap-up time",
    "outcome": "Outcome",
    "station": "Station",
    "case": "Case id",
    "class": "Class",
    "priority": "Priority",
    "server": "Server",
    "count": "Number of jobs",
}
FOUND_ROLES = {  # which the reader may find, but can't be given
    "attribute": "Attribute",
    "departure": "Departure",
    "dequeued": "Left the queue",
}
_TIMES = "handle time", "talk time", "hold time", "wrap-up", "wait", "time to hang up"
REPORT_ROLES = {
    "date": "Date",
    "weekday": "Weekday",
    "start": "Interval start",
    "end": "Interval end",
    "queue": "Queue",
    "calls": "Calls offered",
    "answered": "Calls answered",
    "handled": "Calls handled",
    "held": "Calls held",
    "abandoned": "Calls abandoned",
    "abandon_fraction": "Share abandoned",
    **{role: f"Mean {words}" for role, words in zip(TIMES, _TIMES, strict=True)},
    **{f"total_{role}": f"Total {words}" for role, words in zip(TIMES, _TIMES, strict=True)},
    "service_level": "Service level",
    "agents": "Agents",
}
UNITS = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "day": "days"}
_ANSWERS = {
    "kind": {"log": "A log of visits", "history": "An interval report", "forecast": "A forecast"},
    "dates": {"dmy": "Day, then month", "mdy": "Month, then day", "ymd": "Year, month, day"},
    "decimal": {".": "The decimal mark is a point", ",": "The decimal mark is a comma"},
    "last-row": {"skip": "Leave the last row out", "keep": "Keep the last row"},
    "repeats": {"keep": "Rows that are alike are all real", "skip": "Leave out repeated rows"},
    "encoding": {name: f"Alphabet: {label}" for name, label in ENCODINGS.items()},
    "clock": {"12": "A twelve-hour clock", "24": "A 24-hour clock"},
    "queues": {"shared": "One team answers all queues", "separate": "Each queue has its own team"},
}
KINDS = _ANSWERS["kind"]
_WITH_VALUE = {
    "sheet": "The sheet '{}'",
    "ignore": "'{}' is not used",
    "served": "'{}' means served",
    "abandoned": "'{}' means gave up",
}
_NAMES = {
    **{role: f"the column “{label}”" for role, label in LOG_ROLES.items()},
    **{own.name.replace("_", "-"): f"“{own.label}”" for own in FIELDS},
    "column": "the list above that column",
    "unit": "the list above its column",
    "where": "“Which rows”",
    "days": "“Which days”",
}


def in_words(option: str, value: str) -> str:
    """One option with its value, as a choice that a user makes."""
    left, _, right = value.partition("=")
    if value in _ANSWERS.get(option, ()):
        return _ANSWERS[option][value]
    if option in _WITH_VALUE:
        return _WITH_VALUE[option].format(shorten(value))
    if option in LOG_ROLES:
        return _role_in_words(LOG_ROLES[option], value)
    if option == "column" and left in REPORT_ROLES:
        return _role_in_words(REPORT_ROLES[left], right)
    if option == "unit":
        header, _, unit = value.rpartition("=")
        subject = f"'{shorten(header)}' is" if header else "The times are"
        return f"{subject} in {UNITS.get(unit, unit)}"
    if option == "where":
        verb = "is not" if left.endswith("!") else "is"
        return f"Only where '{shorten(left.removesuffix('!'))}' {verb} '{shorten(right)}'"
    return f"{_NAMES.get(option, option).strip('“”')}: {shorten(value)}"


def _role_in_words(role: str, header: str) -> str:
    return f"{role}: no column" if header == NO_COLUMN else f"{role}: '{shorten(header)}'"


def answer_in_words(answer: Mapping[str, str]) -> str:
    """All the options of one answer."""
    return listing(in_words(option, value) for option, value in answer.items())


@dataclass(frozen=True)
class PlainReading(Reading):
    """With it, messages name the page's controls where they would name options."""

    spelled: list[str] = field(default_factory=list, compare=False)

    def spell(self, option: str, value: str | None = None) -> str:
        option = option.replace("_", "-")
        bare = _NAMES.get(option, "that choice")
        self.spelled.append(words := bare if value is None else f"“{in_words(option, value)}”")
        return words

    def cause_of(self, question: OpenQuestion) -> str:
        """Its text without the cure, which the page offers as buttons."""
        text = question.text
        for words in sorted(set(self.spelled), key=len, reverse=True):
            text = text.replace(words, "\0")
        first, *rest = re.split(r"(?<=\.) (?=[A-Z\0])", re.sub(r" \([\0 ]+\)", "", text))
        return " ".join([first, *(own for own in rest if "\0" not in own)]).replace("\0", "…")
