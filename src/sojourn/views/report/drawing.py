"""From any command's JSON to its report."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.errors import InputError
from sojourn.formats.saved.decisions import SavedOptimum, SavedStaffing
from sojourn.formats.saved.fit import SavedFit
from sojourn.formats.saved.reading import SAVE_AGAIN, checked, kind_of
from sojourn.formats.saved.run import SavedRun
from sojourn.formats.saved.studies import SavedComparison, SavedSweep
from sojourn.views.report.comparison import comparison_page
from sojourn.views.report.fit import fit_page
from sojourn.views.report.optimum import optimum_page
from sojourn.views.report.page import Page, html
from sojourn.views.report.run import run_page
from sojourn.views.report.staffing import staffing_page
from sojourn.views.report.sweep import sweep_page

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
