"""Each kind of file that Sojourn writes, and how an earlier one is told from the user's own."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TextIO

from sojourn import limits
from sojourn.io.checksums import MARKUP_COMMENT, is_sealed, is_sealed_zip, unsealed
from sojourn.io.outputs import Kind, whole_text

# As Python writes a float. Spreadsheets and loggers write 3 or 3.50, where this has 3.0 and 3.5.
_FLOAT = r"(-?\d+\.(0|\d*[1-9])|-?\d(\.\d+)?e[-+]\d+|-?inf|nan)?"
_NUMBER = rf"-?\d+|{_FLOAT}"
_FIGURES = {r"(.*\.)?(low|high)|value|exact|difference|baseline_value|start|end": _NUMBER}


def _is_table(header: str, cells: Mapping[str, str], file: TextIO) -> bool:
    """`header` is a pattern for the first line.

    `cells` maps patterns for columns' names to those for their cells.
    """
    line = file.readline(limits.MODEL_BYTES)
    if not re.fullmatch(header, line.removesuffix("\n")):
        return False
    names = next(csv.reader([line]))
    # Before `status` stand the user's own names and values, which may be anything.
    first = max((place for place, name in enumerate(names) if name == "status"), default=0)
    tests = [
        (place, re.compile(cell).fullmatch)
        for place, name in enumerate(names)
        for column, cell in cells.items()
        if place >= first and re.fullmatch(column, name)
    ]
    return all(
        len(row) == len(names) and all(test(row[at]) for at, test in tests)
        for row in csv.reader(file)
    )


def _table(noun: str, header: str, cells: Mapping[str, str] = _FIGURES) -> Kind:
    return Kind(noun, partial(_is_table, header, cells), for_excel=True)


FIGURES = _table(
    "a run's CSV", "(interval,start,end,)?address,subject,metric,value,low,high,unit,exact"
)
SWEEP = _table("a sweep's CSV", ".+,status,reason,address,value,low,high,exact,unit")
COMPARISON = _table(
    "a comparison's CSV",
    "scenario,baseline,address,baseline_value,value,difference,low,high,verdict,basis,unit",
)
SETTINGS = _table(
    "a CSV from optimize",
    r'.+,objective_?,objective\.low,objective\.high,(.*\.high"?,)?replications_?,reason_?',
)
TIMETABLE = _table("a CSV from staff", r'interval,start,end,servers,.*\.low"?,.*\.high"?')
VISIT_COLUMNS = [
    *("job", "class", "station"),
    *("arrival", "start", "end", "departure", "wait", "service"),
    *("server", "outcome", "next"),
]
VISITS = _table(
    "a trace's CSV",
    ",".join(VISIT_COLUMNS) + "(,setup)?",
    {
        "job": r"#\d+(\.\d+)*",
        "arrival|start|end|departure|wait|service|setup": _FLOAT,
        "outcome": "served|dropped|balked|abandoned|interrupted|timed_out|unfinished",
    },
)


def _drawing(noun: str, *landmarks: str) -> Kind:
    """Sojourn 0.1's have no seal. They are known by their start, their end and a mark between."""
    start, middle, end = landmarks

    def is_own(text: str) -> bool:
        if text != unsealed(text):
            return is_sealed(text, "Sojourn", MARKUP_COMMENT)
        return text.startswith(start) and middle in text and text.rstrip().endswith(end)

    return Kind(noun, whole_text(is_own, limits.RESULT_BYTES))


REPORT = _drawing(
    "a report",
    '<!doctype html>\n<html lang="en">\n',
    '<script type="application/json" id="chart-style">',
    "</html>",
)
DIAGRAM = _drawing(
    "a diagram", '<svg xmlns="http://www.w3.org/2000/svg" viewBox=', 'id="sojourn-head"', "</svg>"
)
WORKBOOK = Kind("a workbook", lambda file: is_sealed_zip(file.buffer))


def _is_schema(text: str) -> bool:
    data = json.loads(text)
    is_laid_out_alike = text == json.dumps(data, indent=1) + "\n"
    return (
        is_laid_out_alike
        and isinstance(data, dict)
        and "$schema" in data
        and data.get("title") == "Sojourn model"
    )


SCHEMA = Kind("the schema", whole_text(_is_schema))


def generated_model(
    noun: str, writer: str, is_unsealed_own: Callable[[str], bool] = lambda text: False
) -> Kind:
    """A kind of model file that `writer` makes.

    Models are written to be edited, so only a seal shows that one still holds nothing of the
    user's.
    """
    return Kind(noun, whole_text(lambda text: is_sealed(text, writer) or is_unsealed_own(text)))


FITTED_MODEL = generated_model("a fitted model", "sojourn fit")
STAFFED_MODEL = generated_model("a staffed model", "sojourn staff")
