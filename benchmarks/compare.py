"""Compares Sojourn with SimPy, Ciw and, if it is installed, cimba. Prints Markdown.

Every tool's answer is checked against theory, and a wrong one ends the run with status 1. A missed
target is shown in the table and does not change the status. The peers come with: pip install
".[bench]" cimba
"""

import argparse
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import loading
import measures
import precision
import report
import scaling
import searches
import staffing
import visit_log
from workloads import WORKLOADS, WrongAnswerError

BY_NAME = {workload.name.replace("_", "-"): workload for workload in WORKLOADS}
FURTHER = {
    "rules": measures.rules,
    "examples": scaling.examples,
    "sizes": scaling.sizes,
    "bank": measures.bank,
    "visit-log": visit_log.visit_log,
    "loading": loading.loading,
    "cores": measures.two_cores,
    "memory": measures.memory,
    "start": measures.start,
    "steady-state": measures.steady_state,
    "lines": searches.lines,
    "optimize": searches.optimize,
    "precision": precision.precision,
    "staff-day": staffing.staff_day,
    "staff-week": staffing.staff_week,
    "staff-clinic": staffing.staff_clinic,
}
NAMES = [*BY_NAME, *FURTHER]


def installed_tools() -> dict[str, ModuleType]:
    names = ["Sojourn", "SimPy", "Ciw", *(["cimba"] if find_spec("cimba") else [])]
    return {name: import_module(f"with_{name.lower()}") for name in names}


def compare(names: list[str], effort: measures.Effort) -> list[str]:
    tools = installed_tools()
    rates: report.Rates = {}
    rows, notes = [], []
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        if name in BY_NAME:
            rates[BY_NAME[name]] = measures.rates(BY_NAME[name], tools, effort)
            continue
        try:
            rows += FURTHER[name](effort)
        except measures.Unmeasurable as reason:
            notes.append(f"`{name}` was not measured: {reason}.")
    tables = (
        [report.speed_table(rates, list(tools)), report.answer_table(rates, list(tools))]
        if rates
        else []
    )
    if rows:
        tables.append(report.further_table(rows))
    if effort == measures.QUICK:
        notes.append(
            "A quick run: the targets are set for the full run's lengths, so these figures are "
            "only a check."
        )
    return [*tables, *notes, report.setting(list(tools))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help=", ".join(NAMES)
    )
    parser.add_argument("--quick", action="store_true", help="short runs, once each")
    options = parser.parse_args()
    try:
        print(
            *compare(options.only, measures.QUICK if options.quick else measures.FULL), sep="\n\n"
        )
    except WrongAnswerError as error:
        sys.exit(f"WRONG ANSWER. {error}")


if __name__ == "__main__":
    main()
