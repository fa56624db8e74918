"""The logs that servers write, a line for each request, as tables."""

from __future__ import annotations

import csv
import io
import json
import re

import pandas

from sojourn import limits
from sojourn.errors import InputError

_QUOTED = r'"((?:[^"\\]|\\.)*+)"'
# Apache's and nginx's common and combined formats, to which many add the time that a request took.
_ACCESS = re.compile(
    rf"(\S++) \S++ (\S++) \[([^\]]++)\] {_QUOTED} (\d{{3}}) (\d++|-)(?: {_QUOTED} {_QUOTED})?(.*)"
)
_TIME_TAKEN = re.compile(r"(?:^| )(?:rt=|request_time=)?(\d++(?:\.\d++)?)(?= |$)")
_ACCESS_HEADERS = "client", "user", "time", "request", "status", "bytes", "response time"
_FIELDS = "#Fields:"


def as_csv(content: bytes, name: str) -> tuple[bytes, int] | None:
    """For JSON lines or a web server's access log: CSV, and how many lines it gained at the top."""
    head = content[:20_000].decode(errors="ignore").splitlines() or [""]
    is_w3c = head[0].startswith("#") and any(line.startswith(_FIELDS) for line in head[:10])
    is_json = head[0].startswith('{"') and head[0].rstrip().endswith("}")
    if not (is_w3c or is_json or _ACCESS.fullmatch(head[0])):
        return None
    if content.count(b"\n") > limits.DATA_LINES:
        return None  # and it is refused as any table of that length is
    lines = re.split(r"\r?\n", content.decode())
    if is_json:
        return _of_json(lines, name), 1
    text = io.StringIO()
    csv.writer(text).writerows(_of_w3c(lines) if is_w3c else _of_access(lines, name))
    return text.getvalue().encode(), int(not is_w3c)


def _of_access(lines: list[str], name: str) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [_ACCESS_HEADERS]
    for number, line in enumerate(lines, 1):
        if found := _ACCESS.fullmatch(line):
            taken = _TIME_TAKEN.search(found[9])
            rows.append((*found.groups()[:6], taken[1] if taken else ""))
        elif line.strip():
            raise InputError(f"{name}, line {number}: this is no request like the first line's.")
        else:
            rows.append(())
    return rows


def _of_w3c(lines: list[str]) -> list[list[str]]:
    """As IIS writes it. Its other remarks become empty rows."""
    headed = (re.sub(rf"^{_FIELDS}", "", line) for line in lines)
    return [[] if line.startswith("#") else line.split() for line in headed]


def _of_json(lines: list[str], name: str) -> bytes:
    records = []
    keys: set[str] = set()
    for number, line in enumerate(lines, 1):
        try:
            records.append(_flat(json.loads(line) if line.strip() else {}))
        except (ValueError, AttributeError, RecursionError):
            raise InputError(f"{name}, line {number}: this is not one JSON object.") from None
        keys.update(records[-1])
        if len(keys) > limits.DATA_COLUMNS or len(keys) * number > limits.DATA_BYTES // 8:
            raise InputError(f"'{name}' has too many different keys to be read as a table.")
    frame = pandas.DataFrame(records, dtype=object)
    return frame.to_csv(index=False).encode(errors="replace")


def _flat(record: dict[str, object], prefix: str = "") -> dict[str, object]:
    """Nested keys are joined, as in http.status."""
    flat: dict[str, object] = {}
    for key, value in record.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
