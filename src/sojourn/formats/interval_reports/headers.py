"""What a header means, in the words of the telephone systems and planning tools that write it."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from sojourn.formats.interval_reports.choices import TIMES
from sojourn.io.units import split_header

# Names by which the header row is told from a title.
EXPECTED = (
    *("interval", "interval start", "start interval", "half hour", "time", "hour", "date"),
    *("calls", "offered", "calls offered", "acd calls", "volume", "aht"),
)

_SYNONYMS = {
    "avg": "average mean av ave",
    "total": "sum tot",
    "%": "pct percent percentage rate rec",
    "calls": "call contact contacts interaction interactions tickets chats conversations anrufe "
    "appels llamadas chiamate chamadas oproepen attendances visits visitors patients customers",
    "forecast": "forecasted fcst fc predicted projected expected prognose",
    "abandoned": "abandon abandons aban aband abn abandonment",
    "answered": "answer ans angenommen",
    "actual": "act actuals",
    "date": "datum fecha",
    "time": "zeit uhrzeit heure hora tijd",
    "interval": "intervall intervalle intervalo period slot timeslot",
    "start": "starting begin beginning",
    "end": "ending",
    "": "of the number num no nbr n # count utc local name",
}
_WORD_FOR = {each: word for word, others in _SYNONYMS.items() for each in others.split()}
_QUALIFIERS = "avg", "total", "%", "forecast", "actual"
# A switch's own tables run two words together, as in abncalls.
_JOINED = re.compile(
    r"\b(acd|acw|abn|ans|hold|talk|wrap|wait|handle|start|end|calls)"
    r"(calls|time|offered|answered|abandoned|handled)\b"
)
_INTERVAL = r"(time )?interval|(half|quarter) ?hour|(arrival )?hour|\d+ min(utes?)?( interval)?"
# For each role, the likeliest wording comes first.
_WORDINGS = {
    "date": [r"((row|calls|report|interval|start|arrival) )?date", "day"],
    "weekday": [r"week ?day|day week|dow|day"],
    "start": [
        rf"(({_INTERVAL}) start|start( interval)?)( date)?( ?time)?|from( time)?",
        rf"({_INTERVAL})( time| day)?|time( day| stamp)?|date ?time|timestamp",
    ],
    "end": [rf"(({_INTERVAL}|time) end|end( interval)?)( date)?( ?time)?|to|until"],
    "queue": [
        r"queue|csq|split( skill)?|calls service queue",
        r"skill( group| set)?|workload|campaign|vdn|hunt group|calls type",
        r"team|group|line|department|lob",
    ],
    "calls": [
        r"((inbound )?calls )?(offered|offer|presented)( calls)?|nco",
        r"(calls )?(received|queued|entered|arrived)( calls)?|arrivals",
        r"(calls )?(volume|inbound|incoming)( calls)?|calls in|calls",
        r"",  # "Forecast", "Count" or "Total" alone
    ],
    "answered": [r"(calls )?answered( calls)?|acd calls|calls handled incoming|accepted calls"],
    "handled": [r"(calls )?(handled|handle|completed)( calls)?|nch"],
    "held": [r"(calls )?held( calls)?|hold calls|calls put on hold"],
    "abandoned": [r"(calls )?abandoned( calls)?( in queue)?", r"(calls )?(lost|missed)( calls)?"],
    "abandon_fraction": [r"(calls )?abandoned( calls)?"],
    "handle": [
        r"aht|tmo|dmt|bearbeitungszeit|(calls )?(handle|handling)( time| duration)?",
        r"service time|(calls )?(duration|length)",
    ],
    "talk": [r"att|(calls )?talk( time| duration)?|acd time|agent calls time"],
    "hold": [r"(customer |calls )?hold( time| duration)?"],
    "wrap": [r"(acw|(calls )?wrap( ?up)?|after calls work)( time| duration)?|work time"],
    "wait": [
        r"asa|speed (to )?answered|answered speed|(queue )?answered time|time to answered",
        r"(calls |queue )?wait(ing)?( time)?|queue time",
    ],
    "abandon_time": [r"(queue )?abandoned( time)?|time (to|before) abandoned"],
    "service_level": [
        r"((with)?in )?((service|serv|svc) (level|levl|lvl)|sl|sla|gos|tsf)( (in |within )?\d.*)?"
    ],
    "agents": [
        r"(agents? )?(available|on queue)( agents?)?",
        r"(agents? |pos |positions )?(staff|staffed|stf|logged (in|on)|on duty)( agents?)?|agents",
        r"(agents? )?scheduled( agents?)?|staffing|fte|headcount",
    ],
}
_PATTERNS = {role: list(map(re.compile, own)) for role, own in _WORDINGS.items()}
_COUNTS = "answered", "handled", "held", "abandoned"
_MEANS_BY_NAME = re.compile(r"aht|tmo|dmt|att|asa|speed .*|.* speed")
_THRESHOLD = re.compile(r"(?i)(\d+) ?(?:s|secs?|seconds?)(?![a-z])|\d\d ?/ ?(\d+)")


class ReportHeader(NamedTuple):
    """A header's plain words, apart from those such as "avg" and "%" that qualify them."""

    words: str
    qualifiers: frozenset[str]

    @classmethod
    def of(cls, header: str) -> ReportHeader:
        """'Avg. Handle Time (s)' has the words "handle time", and the qualifier "avg"."""
        is_hour = header.casefold().endswith("hour")  # of the day, and no unit
        text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header if is_hour else split_header(header)[0])
        text = _JOINED.sub(r"\1 \2", unicodedata.normalize("NFKC", text).casefold())
        words = [_WORD_FOR.get(word, word) for word in re.findall(r"[^\W\d_]+|\d+|[%#]", text)]
        if words[-2:] == ["per", "calls"]:
            words[-2:] = ["avg"]
        plain = (word for word in words if word and word not in _QUALIFIERS)
        qualifiers = {word for word in words if word in _QUALIFIERS}
        qualifiers |= set(re.findall(r"\bcount\b", text))
        return cls(" ".join(plain), frozenset(qualifiers))

    @property
    def is_total(self) -> bool | None:
        """For a length of time: whether it adds up all the calls. None if it doesn't say."""
        if "avg" in self.qualifiers or _MEANS_BY_NAME.fullmatch(self.words):
            return False
        return True if "total" in self.qualifiers else None

    def rank(self, role: str) -> tuple[int, int] | None:
        """How well it suits a role, with the lowest best. None if it doesn't."""
        places = (at for at, own in enumerate(_PATTERNS[role]) if own.fullmatch(self.words))
        if (place := next(places, None)) is None or not (self.words or self.qualifiers):
            return None
        if role != "service_level" and ("%" in self.qualifiers) != (role == "abandon_fraction"):
            return None
        if role in _COUNTS and "avg" in self.qualifiers:
            return None
        if role not in TIMES:
            return place, 0
        # 'Handle' and 'Total abandoned' are counts, where 'Avg Handle' and 'Avg Abandon' are times.
        if self.words == "abandoned" and self.is_total is not False:
            return None
        if self.words == "handle" and self.is_total is None:
            return None
        # A total is exact. A mean hold may be over only the calls that were held.
        return place, [True, False, None].index(self.is_total)


def threshold_in(header: str) -> float | None:
    """The seconds in 'Service level 20 seconds' or 'SL 80/20'."""
    found = _THRESHOLD.search(header)
    return float(found[1] or found[2]) if found else None
