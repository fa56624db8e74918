"""Units of time as people write them: after a number, as in 1h 30m, and in a column's header."""

from __future__ import annotations

import re
import unicodedata

SECONDS = {
    "ns": 1e-9,
    "us": 1e-6,
    "ms": 1e-3,
    "s": 1.0,
    "min": 60.0,
    "h": 3600.0,
    "day": 86400.0,
    "week": 604800.0,
}
_SPELLINGS = {
    "ns": "nanos nanosecond nanoseconds",
    "us": "µs μs usec micros microsecond microseconds",
    "ms": "msec msecs millis millisecond milliseconds",
    "s": "sec secs second seconds",
    "min": "m mins minute minutes",
    "h": "hr hrs hour hours",
    "day": "d days",
    "week": "wk wks weeks",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}
# A header comes from someone else's system, which may not speak English.
_IN_OTHER_LANGUAGES = {
    "s": "sek sekunde sekunden seconde secondes seconden secondi seg segundo segundos",
    "min": "minuten minuti minuto minutos",
    "h": "stunde stunden heure heures hora horas ore uur",
    "day": "tage jour jours día días dias giorni dagen",
}
_FOREIGN = {word: unit for unit, words in _IN_OTHER_LANGUAGES.items() for word in words.split()}
_TIME_OF_DAY = "heure", "hora", "ore", "uur", "stunde", "jour", "día"
_LONGEST_HEADER = 200

NUMBER = r"(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
# A capital M may be months or millions.
_WORD = rf"(?:(?i:{'|'.join(sorted(_UNITS.keys() - {'m'}, key=len, reverse=True))})|m)(?![^\W\d])"
_PART = re.compile(rf"({NUMBER})\s*+({_WORD})")
DURATION = rf"{NUMBER}\s*+{_WORD}(?:\s*+{NUMBER}\s*+{_WORD})*+"

_BRACKETED = re.compile(r"[(\[](?:[^()\[\],;]*[,;])?\s*(?:in\s+)?([^()\[\]]*?)\.?\s*[)\]]")
_CLOCK_FORMAT = re.compile(r"(?i)[(\[]\s*(h|m)[a-z]*(:[a-z]+)+\s*[)\]]")
_LAST_WORD = re.compile(
    r"(?:(?:[\s_,.:-]+/\s+|[\s_,.:-]+)(?i:in[\s_]+)?|(?<=[a-z])(?:In)?(?=[A-Z][a-z])|^)"
    r"([A-Z]?[^\W\d_A-Z]+|[A-Z]+)\.?$"
)
_PLAIN_WORD = re.compile(
    r"(?i)(?:^|[\s_])((?:milli|micro)?seconds|secs|minutes|mins|ms|hours|hrs|days|weeks)[\s_]"
)
# What makes the word after it part of a name or of a rate: 24 hours, time of day, after hours,
# calls per hour.
_NAMING = re.compile(
    r"(?i)(?:\d|/|(?<![a-z])"
    r"(?:per|par|pro|por|of|the|by|an?|each|half|quarter|after|same|next|peak))$"
    r"|(?-i:[a-z](?:Per|Of))$"
)
_PER = re.compile(
    rf"(?:/|(?<![a-zA-Z])(?i:per|par|pro|por)(?=[\s_]|[A-Z][a-z])|(?<=[a-z])Per(?=[A-Z\d]))"
    rf"[\s_]*(?:({NUMBER}|(?i:half|quarter))[\s_-]*)?([^\W\d_]+)"
)
_ANY_BRACKET = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_WORDS = re.compile(r"(\d\s*)?([^\W\d_]+)")
_WHICH_CLOCK = re.compile(r"(?i)\s*(12|24)[\s-]*(h|hr|hour)( clock)?\s*")
# Std. is hours in German, and a standard deviation in English.
_UNREAD = re.compile(
    r"(?i)std|stdn|ticks|tenths|hundredths|cs|ds|fortnights|(centi|deci|pico|kilo)sec(ond)?s?"
)
_AFTER_SLASH = re.compile(r"/\s*([^\W\d_]+)\.?$")


def unit_named(word: str) -> str | None:
    """The key of `SECONDS` that a word stands for, such as min for "Minutes"."""
    return _UNITS.get(word.casefold())


def parts_of(duration: str) -> list[tuple[float, str]]:
    """The numbers and the words of text that matches DURATION."""
    return [(float(number), word) for number, word in _PART.findall(duration)]


def milliseconds_in(duration: str) -> float:
    """The length of text that matches DURATION."""
    return sum(
        number * (1000 * SECONDS[_UNITS[word.casefold()]]) for number, word in parts_of(duration)
    )


def _in_any_language(word: str) -> str | None:
    return unit_named(word) or _FOREIGN.get(word.casefold())


def names_clock_format(header: str) -> bool:
    """Whether it says how its cells are written, as "Wait (h:mm)" does."""
    return _CLOCK_FORMAT.search(header[:_LONGEST_HEADER]) is not None


def split_header(header: str) -> tuple[str, str | None]:
    """The name and the unit of 'Wait (min)', 'wait_min' or 'Wait in minutes'.

    'Calls per hour' has no such unit.
    """
    header = unicodedata.normalize("NFKC", header[:_LONGEST_HEADER]).strip()
    header = re.sub(r"(?i)(second|minute|hour|day|week)\(s\)", r"\1s", header)
    if found := _CLOCK_FORMAT.search(header):
        return header.replace(found[0], ""), unit_named(found[1])
    # 'Minutes per call' are minutes.
    bare = _PER.sub(lambda per: per[0] if _in_any_language(per[2]) else "", header).strip(" _")
    return _unit_in_brackets(bare) or _unit_at_end(bare) or (header, _unit_among_words(bare))


def _unit_in_brackets(header: str) -> tuple[str, str] | None:
    units = (
        (header.replace(found[0], ""), _in_any_language(found[1]))
        for found in _BRACKETED.finditer(header)
    )
    return next(((name, unit) for name, unit in units if unit), None)


def _unit_at_end(header: str) -> tuple[str, str] | None:
    if not (found := _LAST_WORD.search(header)) or not (unit := _in_any_language(word := found[1])):
        return None
    name = header[: found.start()]
    # 'Desk H' is one desk among others, and an event's 'Heure' or 'Hora' is its time of day.
    is_label = len(word) == 1 and not (
        name and (word.islower() or (header.isupper() and "_" in header))
    )
    if is_label or word.casefold() in _TIME_OF_DAY or _NAMING.search(name):
        return None
    return name or header, unit


def _unit_among_words(header: str) -> str | None:
    found = _PLAIN_WORD.search(header)
    is_unit = found and not _NAMING.search(header[: found.start()]) and not _PER.search(header)
    return unit_named(found[1]) if found and is_unit else None


def unread_unit(header: str) -> str | None:
    """What looks like a unit of time but has no one meaning: (100 ms), (Std.), or Talk/s."""
    header = unicodedata.normalize("NFKC", header[:_LONGEST_HEADER]).strip()
    for found in _ANY_BRACKET.finditer(header):
        # 'per day' says what a row covers, and '24h' which clock is used.
        inside = found[1] if found[1].lstrip()[:1].isdigit() else _PER.sub("", found[1])
        words = _WORDS.findall(inside) if not _WHICH_CLOCK.fullmatch(inside) else []
        if any(
            (_in_any_language(word) and (count or word[1:])) or _UNREAD.fullmatch(word)
            for count, word in words
        ):
            return found[0]
    slash = _AFTER_SLASH.search(header)
    return slash[0] if slash and _in_any_language(slash[1]) else None


def period_in_header(header: str) -> float | None:
    """The seconds in the period of 'Calls per hour', 'Calls/h' or 'Calls per 15 min'."""
    for found in _PER.finditer(unicodedata.normalize("NFKC", header[:_LONGEST_HEADER])):
        if unit := _in_any_language(found[2]):
            count = (found[1] or "1").casefold()
            periods = {"half": 0.5, "quarter": 0.25}.get(count) or float(count)
            return periods * SECONDS[unit] or None
    return None
