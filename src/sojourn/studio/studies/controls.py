"""Each kind of question on a form: the parts of its rows, and what the rows say to a study."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sojourn.errors import InputError, shorten
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.studies.common.request import Control, Prompt

Row = dict[str, str]

PER_HOUR = "an hour"  # it stands beside a cost, which a study takes as a plain number
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)


@dataclass(frozen=True)
class RowPart:
    """A box or, with `items`, a choice from the list of that name."""

    key: str
    label: str = ""
    items: str = ""
    blank: str = ""  # what it means to leave it empty. Without this, it must be given
    unit: str = ""  # of a plain number. `*` stands for the prompt's, or the chosen item's
    is_wide: bool = False


@dataclass(frozen=True)
class RowKind:
    """`read` gives the option's value from the rows, in which each number has its unit."""

    parts: tuple[RowPart, ...]
    read: Callable[[list[Row]], Any]
    adding: str = ""  # the words on the button for another row, if there may be several


def _one(rows: list[Row]) -> str:
    return rows[0]["value"]


def _each(rows: list[Row]) -> list[str]:
    return [row["value"] for row in rows]


def _by_name(rows: list[Row]) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for row in rows:
        if found.setdefault(row["name"], row) is not row:
            raise InputError(f"{shorten(row['name'])} is there twice. Remove one.")
    return found


def _changes(rows: list[Row]) -> dict[str, Any]:
    return {name: typed_value(row["value"]) for name, row in _by_name(rows).items()}


def typed_value(text: str) -> Any:
    """A key's new value, typed as in a file."""
    return parse_yaml(text)[0] if text.startswith(("{", "[")) or text == "null" else text


def _ranges(rows: list[Row]) -> dict[str, str]:
    found = {}
    for row in _by_name(rows).values():
        ends = [row[key] for key in ("from", "to", "step")]
        for end in (end for end in ends if ".." in end):
            raise InputError(f"'{shorten(end)}' must be one value.")
        found[row["name"]] = "{}..{} step {}".format(*ends)
    return found


def _terms(rows: list[Row]) -> str:
    def weighted(weight: str, name: str) -> str:
        weight = weight if _PLAIN.fullmatch(weight) else f"({weight})"
        return name if weight in ("1", "()") else f"{weight} * {name}"

    return " + ".join(weighted(row["weight"], row["name"]) for row in rows)


def _requirements(rows: list[Row]) -> list[str]:
    return [f"{row['figure']} {row['sign']} {row['value']}" for row in rows]


def _by_team(rows: list[Row]) -> list[str]:
    return [f"{row['team']}={row['value']}" if row["team"] else row["value"] for row in rows]


def _shift(row: Row) -> str:
    if row["last"] and not row["first"]:
        raise InputError("a shift has a latest start, so give it an earliest too.")
    starts = "..".join(dict.fromkeys(filter(None, [row["first"], row["last"]])))
    team = row["team"] and json.dumps(row["team"], ensure_ascii=False)
    clauses = {"break": row["break"], "days": row["days"], "most": row["most"], "team": team}
    times = f"{row['length']} at {starts}" if starts else row["length"]
    return "; ".join([times, *(f"{key} {value}" for key, value in clauses.items() if value)])


def _choice(items: str, blank: str) -> RowKind:
    return RowKind((RowPart("value", items=items, blank=blank, is_wide=True),), _one)


def _required(items: str) -> RowKind:
    figure = RowPart("figure", "Figure", items, is_wide=True)
    parts = figure, RowPart("sign", "Must be", "signs"), RowPart("value", "Value", unit="*")
    return RowKind(parts, _requirements, "Add a requirement")


CONTROLS: dict[Control, RowKind] = {
    "box": RowKind((RowPart("value", blank="Automatic", unit="*"),), _one),
    "target_wait": RowKind((RowPart("value", blank="For a service level", unit="*"),), _one),
    "switch": RowKind((RowPart("value", items="yes", blank="No"),), bool),
    "table": _choice("tables", "No file"),
    "weekday": _choice("weekdays", "The model's first day, or Monday"),
    "scenario": _choice("scenarios", "The model as it is"),
    "figures": RowKind((RowPart("value", items="figures"),), _each, "Add a figure"),
    "models": RowKind((RowPart("value", items="models"),), _each, "Add a saved model"),
    "changes": RowKind(
        (
            RowPart("name", "What", "settings", is_wide=True),
            RowPart("value", "New value", unit="*"),
        ),
        _changes,
        "Add a change",
    ),
    "teams": RowKind((RowPart("value", items="teams"),), _each, "Add a team"),
    "ranges": RowKind(
        (
            RowPart("name", "Vary", "numbers", is_wide=True),
            RowPart("from", "From", unit="*"),
            RowPart("to", "To", unit="*"),
            RowPart("step", "Step", unit="*"),
        ),
        _ranges,
        "Vary something else",
    ),
    "terms": RowKind(
        (
            RowPart("name", "What", "terms", "All that may change, added up", is_wide=True),
            RowPart("weight", "Price of each", blank="1"),
        ),
        _terms,
        "Add a row",
    ),
    "requirements": _required("figures"),
    "interval_requirements": _required("interval_figures"),
    "by_team": RowKind(
        (
            RowPart("team", "Team", "teams", "All teams"),
            RowPart("value", blank="Optional", unit="*"),
        ),
        _by_team,
        "Add a team's own",
    ),
    "shifts": RowKind(
        (
            RowPart("length", "Length", unit="h"),
            RowPart("first", "Earliest start", blank="Any time"),
            RowPart("last", "Latest start", blank="Same"),
            RowPart("break", "Break", blank="none", unit="min"),
            RowPart("days", "Days", blank="All"),
            RowPart("most", "Most people", blank="No limit"),
            RowPart("team", "Team", "teams", "All teams", is_wide=True),
        ),
        lambda rows: list(map(_shift, rows)),
        "Add a shift",
    ),
}


def with_unit(text: str, unit: str) -> str:
    """A plain number with the unit that stands beside its box."""
    if re.fullmatch(r"[\d.]*\d,\d[\d,.]*\D*", text):
        raise InputError(
            f"'{shorten(text)}' has a comma. Write decimals with a point, and 1000 for 1,000."
        )
    if unit == "h" and (found := re.fullmatch(r"(\d{1,3}):([0-5]\d)", text, re.ASCII)):
        return f"{60 * int(found[1]) + int(found[2])} min"
    if unit in ("", PER_HOUR) or not _PLAIN.fullmatch(text):
        return text
    if unit == "%" and 0 < float(text) < 1:
        raise InputError(f"'{text}' may mean {100 * float(text):g}% or {text}%. Type it with a %.")
    return text + unit if unit == "%" else f"{text} {unit}"


def unit_of(prompt: Prompt, time_unit: str | None) -> str:
    """A model with no unit of time takes plain numbers for times."""
    return prompt.unit if time_unit or prompt.unit == "%" else ""
