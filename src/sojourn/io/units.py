"""Units of time as people write them: after a number, as in 5 min or 1h 30m, and in a column's header."""

from __future__ import annotations

import re
import unicodedata

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "day": 86400.0, "week": 604800.0}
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

NUMBER = r"(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
# A capital M may be months or millions.
_WORD = rf"(?:(?i:{'|'.join(sorted(_UNITS.keys() - {'m'}, key=len, reverse=True))})|m)(?![^\W\d])"
_PART = re.compile(rf"({NUMBER})\s*+({_WORD})")
DURATION = rf"{NUMBER}\s*+{_WORD}(?:\s*+{NUMBER}\s*+{_WORD})*+"

_BRACKETED = re.compile(r"[(\[]\s*(?:in\s+)?([^()\[\]]*?)\.?\s*[)\]]")
_LAST_WORD = re.compile(r"(?:[\s_,:-]+(?i:in[\s_]+)?|(?<=[a-z])(?:In)?(?=[A-Z][a-z])|^)([A-Z]?[^\W\d_A-Z]+|[A-Z]+)\.?$")
_COUNTED = re.compile(r"(?i)(?:\d|/|(?<![a-z])(?:per|par|pro|por|of|the|by|an?|each|half|quarter))$|[a-z](?-i:Per|Of)$")
_PER = re.compile(
    rf"(?:/|(?<![a-zA-Z])(?i:per|par|pro|por)|(?<=[a-z])Per)[\s_]*(?:({NUMBER}|(?i:half|quarter))[\s_-]*)?([^\W\d_]+)"
)


def unit_named(word: str) -> str | None:
    return _UNITS.get(word.casefold())


def parts_of(duration: str) -> list[tuple[float, str]]:
    """The numbers and the words of text that matches DURATION."""
    return [(float(number), word) for number, word in _PART.findall(duration)]


def milliseconds_in(duration: str) -> float:
    return sum(number * (1000 * SECONDS[_UNITS[word.casefold()]]) for number, word in parts_of(duration))


def _in_any_language(word: str) -> str | None:
    return unit_named(word) or _FOREIGN.get(word.casefold())


def split_header(header: str) -> tuple[str, str | None]:
    """'Wait (min)', 'wait_min' and 'Wait in minutes' as the name and the unit. In 'Calls per hour', hour is none."""
    header = re.sub(r"(?i)(second|minute|hour|day|week)\(s\)", r"\1s", unicodedata.normalize("NFKC", header[:200]))
    for found in _BRACKETED.finditer(header):
        clock = re.fullmatch(r"(?i)(h|m)\w*(:\w+)+", found[1])  # h:mm, or mm:ss
        if unit := _in_any_language(clock[1] if clock else found[1]):
            return header[: found.start()] + header[found.end() :], unit
    if last := _LAST_WORD.search(header.strip()):
        name, word = header.strip()[: last.start()], last[1]
        # 'Desk H' is one desk among others, and the 'Heure' or 'Hora' of an event is its time of day.
        is_label = len(word) == 1 and (not name or not (word.islower() or (header.isupper() and "_" in header)))
        is_label |= word.casefold() in _FOREIGN and not word.casefold().endswith(("s", "n", "k", "g", "i"))
        if (unit := _in_any_language(word)) and not is_label and not _COUNTED.search(name):
            return name or header, unit
    first = re.match(r"(?i)((?:milli|micro)?seconds|secs|minutes|mins|hours|hrs|days|weeks)[\s_]", header)
    return header, unit_named(first[1]) if first and not _PER.search(header) else None


def period_in_header(header: str) -> float | None:
    """The seconds in the hour of 'Calls per hour' or 'Calls/h', or in the quarter of 'Calls per 15 min'."""
    for found in _PER.finditer(unicodedata.normalize("NFKC", header[:200])):
        if unit := _in_any_language(found[2]):
            count = (found[1] or "1").casefold()
            return ({"half": 0.5, "quarter": 0.25}.get(count) or float(count)) * SECONDS[unit] or None
    return None
