"""From any command's JSON to its report, until every study has a Record."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from sojourn.errors import InputError
from sojourn.render import html
from sojourn.render.page import Page
from sojourn.studies.common.record import Record
from sojourn.studies.saved_results import SAVE_AGAIN, checked, kind_of

KINDS = {
    "run": ("run", "SavedRun", "run_page"),
    "sweep": ("sweep", "SavedSweep", "sweep_page"),
    "compare": ("sweep", "SavedComparison", "comparison_page"),
    "optimize": ("decisions", "SavedOptimum", "optimum_page"),
    "staff": ("decisions", "SavedStaffing", "staffing_page"),
    "solve": ("", "", ""),
    "fit": ("fit", "SavedFit", "fit_page"),
}


def page_of(data: Any) -> Page:
    kind = kind_of(data, KINDS)
    own = vars(import_module(f"sojourn.studies.{kind}.record")).values()
    shapes = (c for c in own if isinstance(c, type) and issubclass(c, Record))
    try:
        for shape in (c for c in shapes if getattr(c, "kind", "") == kind):
            page = checked(shape, data).page()
            break
        else:
            folder, name, function = KINDS[kind]
            old = getattr(import_module(f"sojourn.studies.{folder}.old_reader"), name)
            draw = getattr(import_module(f"sojourn.studies.{kind}.page"), function)
            page = draw(checked(old, data))
        page.sections()
        return page
    except RecursionError:
        raise InputError(f"it is nested far deeper than any result. {SAVE_AGAIN}") from None


def report_html(data: Any) -> str:
    return html.report_html(page_of(data))
