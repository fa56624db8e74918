"""From any command's JSON to its report."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.errors import InputError
from sojourn.render.page import Page, html
from sojourn.studies.compare.page import comparison_page
from sojourn.studies.decisions.old_reader import SavedOptimum, SavedStaffing
from sojourn.studies.fit.old_reader import SavedFit
from sojourn.studies.fit.page import fit_page
from sojourn.studies.optimize.page import optimum_page
from sojourn.studies.run.old_reader import SavedRun
from sojourn.studies.run.page import run_page
from sojourn.studies.saved_results import SAVE_AGAIN, checked, kind_of
from sojourn.studies.staff.page import staffing_page
from sojourn.studies.sweep.old_reader import SavedComparison, SavedSweep
from sojourn.studies.sweep.page import sweep_page

KINDS: dict[str, tuple[Any, Callable[[Any], Page]]] = {
    "run": (SavedRun, run_page),
    "sweep": (SavedSweep, sweep_page),
    "compare": (SavedComparison, comparison_page),
    "optimize": (SavedOptimum, optimum_page),
    "staff": (SavedStaffing, staffing_page),
    "fit": (SavedFit, fit_page),
}


def page_of(data: Any) -> Page:
    shape, page = KINDS[kind_of(data, KINDS)]
    try:
        return page(checked(shape, data))
    except RecursionError:
        raise InputError(f"it is nested far deeper than any result. {SAVE_AGAIN}") from None


def report_html(data: Any) -> str:
    return html(page_of(data))
