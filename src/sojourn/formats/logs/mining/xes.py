"""An XES event log (IEEE 1849) as a table, with one row for each event.

A trace's attributes become columns that start with "case:", as PM4Py names them.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl, Locator

import defusedxml.sax
import numpy as np
import pandas

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.io.tables.options import Reading
from sojourn.io.tables.table import DataTable, TableText, frame_as_table

CASE, LIFECYCLE, TIMESTAMP = "case:concept:name", "lifecycle:transition", "time:timestamp"
_SIMPLE = frozenset(("string", "date", "int", "float", "boolean", "id"))
_DEEPEST = 100
_MOST_CELLS = 200_000_000  # events times keys


@dataclass(frozen=True)
class _EventText(TableText):
    """Messages give the line of the event in the XES file."""

    event_lines: list[int] = field(default_factory=list)

    def line_of(self, record: int) -> int:
        return self.event_lines[max(record - 1, 0)]


class _Events(ContentHandler):
    """Keeps only the values, so that no tree of the file is ever held."""

    locator: Locator

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.path: list[str] = []
        self.columns: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self.lines: list[int] = []
        self.trace: dict[str, str] = {}
        self.trace_begins = 0
        self.cases: set[str] = set()
        self.usual_transition = ""

    def setDocumentLocator(self, locator: Locator) -> None:
        self.locator = locator

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.locator.getLineNumber()}: {cause}")

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        tag, path = name.rpartition(":")[2], self.path
        if not path and tag != "log":
            raise self.refusal(f"an XES file holds a <log>, and this holds a <{shorten(tag)}>.")
        if len(path) >= _DEEPEST:
            raise self.refusal(f"its elements are nested deeper than the limit of {_DEEPEST}.")
        if tag in _SIMPLE:
            # One that is nested in another attribute describes that, and not the event.
            self._keep(path[-1], attrs.get("key", ""), attrs.get("value", ""))
        elif tag == "trace":
            self.trace, self.trace_begins = {}, len(self.lines)
        elif tag == "event":
            self.lines.append(self.locator.getLineNumber() or 0)
            self._require_few()
        path.append(tag)

    def _keep(self, owner: str, key: str, value: str) -> None:
        if owner == "event":
            self.columns[key][len(self.lines) - 1] = value
        elif owner == "trace":
            self.trace[f"case:{key}"] = value
        elif owner == "global" and key == LIFECYCLE:
            # Other globals hold placeholders, such as "__INVALID__" or 1970, and no real defaults.
            self.usual_transition = value

    def _require_few(self) -> None:
        events, keys = len(self.lines), len(self.columns)
        for count, most, what in (
            (events, limits.DATA_LINES, "events"),
            (keys, limits.DATA_COLUMNS, "different keys"),
            (events * keys, _MOST_CELLS, "events times keys"),
        ):
            if count > most:
                raise self.refusal(f"it passes the limit of {most:,} {what}. Use a part of it.")

    def endElement(self, name: str) -> None:
        if self.path.pop() != "trace":
            return
        # Each trace is a case of its own, whatever it is called.
        case = self.trace.get(CASE, "")
        self.trace[CASE] = case if case and case not in self.cases else f"#{self.trace_begins}"
        self.cases.add(case)
        for key, value in self.trace.items():
            self.columns[key].update(
                dict.fromkeys(range(self.trace_begins, len(self.lines)), value)
            )
        self._require_few()


def is_xes(content: bytes, name: str) -> bool:
    """By the file's name, or else by how it begins."""
    return bool(
        re.search(r"(?i)\.xes(\.gz)?$", name)
        or re.match(rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(\w+:)?log[\s>]", content[:4096])
    )


def read_xes(content: bytes, name: str, reading: Reading, expected: Collection[str]) -> DataTable:
    """The events of all its traces, in the file's order."""
    events = _Events(name)
    try:
        defusedxml.sax.parseString(content, events, forbid_dtd=True)
    except InputError:
        raise
    except defusedxml.DefusedXmlException:
        raise events.refusal("it has a DOCTYPE, which XES doesn't use. Remove it.") from None
    except SAXParseException as error:
        cause = f"this is not valid XML ({error.getMessage()}). Export the log again."
        raise InputError(f"{name}, line {error.getLineNumber()}: {cause}") from None
    except (LookupError, ValueError) as error:
        cause = f"its encoding can't be read ({shorten(str(error))}). Save it as UTF-8."
        raise InputError(f"{name}, line 1: {cause}") from None
    if not events.lines:
        raise InputError(f"'{name}' has no events.")
    columns = {}
    for key, values in events.columns.items():
        usual = events.usual_transition if key == LIFECYCLE else ""
        columns[key] = np.full(len(events.lines), usual, dtype=object)
        columns[key][list(values)] = list(values.values())
    if not any(re.search("time|date", key, re.IGNORECASE) for key in columns):
        raise InputError(f"the events of '{name}' have no {TIMESTAMP}, so nothing can be timed.")
    table = frame_as_table(pandas.DataFrame(columns), reading, expected, name)
    return replace(table, text=_EventText(name, table.text.content, event_lines=events.lines))
