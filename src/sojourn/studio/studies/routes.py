"""The routes that give a study's form, and start it as a job."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request
from pydantic import Field

from sojourn.errors import listing, shorten
from sojourn.model.network import Network
from sojourn.render.phrases import value_text
from sojourn.runner.execution.executor import Progress
from sojourn.studies.catalog import STUDIES
from sojourn.studies.common.record import Record
from sojourn.studies.common.stored import as_written
from sojourn.studio.jobs.running import LongJobs
from sojourn.studio.outline import outline
from sojourn.studio.studies.controls import Row
from sojourn.studio.studies.forms import AS_SAVED, StudyForm
from sojourn.studio.workspace import Draft, Workspace


class _Asking(Draft):
    study: str
    answers: dict[str, list[Row]] = Field(default_factory=dict)
    asked: str = ""  # by which the page knows whether its form has changed since


def _beside(workspace: Workspace, draft: Draft, saved: list[str], seed: int) -> dict[str, Network]:
    """The open model and some saved ones. The baseline is the first: its own file, or itself."""
    own = draft.path
    drafts = {own + AS_SAVED: workspace.open(own)} if own in saved else {}
    drafts[own + ", as it is now" * bool(drafts)] = draft
    drafts |= {name: workspace.open(name) for name in saved if name != own}
    return {name: workspace.network(each, seed) for name, each in drafts.items()}


def _answer(
    root: Path, asking: _Asking, seed: int, keywords: dict[str, Any], progress: Progress
) -> tuple[Record, dict[str, Any]]:
    """In the job's process, where the model again reads nothing from outside the folder."""
    workspace, keywords = Workspace(root), dict(keywords)
    subject: Any = workspace.network(asking, seed)
    if saved := keywords.pop("models", None):
        subject = _beside(workspace, asking, saved, seed)
    record: Record = STUDIES[asking.study].search(subject, progress=progress, **keywords)
    # An answer holds only for the model as the study changed it.
    assumed = keywords.get("set", {})
    also = listing(f"{name} = {shorten(value_text(value))}" for name, value in assumed.items())
    proposals = [
        {
            "label": label + f", with {also}" * bool(also),
            "changes": [[place, as_written(own)] for place, own in (assumed | changes).items()],
        }
        for label, changes in record.proposals()
    ]
    return record, {"proposals": proposals}


def study_routes(workspace: Workspace, seed: int, jobs: LongJobs) -> Blueprint:
    """`seed` is for models that set none."""
    routes = Blueprint("studies", __name__)

    def asked() -> tuple[_Asking, StudyForm]:
        asking = _Asking.model_validate(request.json)
        if asking.study not in STUDIES or STUDIES[asking.study].form is None:
            abort(404)
        return asking, StudyForm(STUDIES[asking.study], workspace, asking)

    @routes.post("/api/studies/form")
    def form() -> dict[str, Any]:
        return asked()[1].described()

    @routes.post("/api/studies/start")
    def start() -> dict[str, Any]:
        asking, form = asked()
        fingerprint = outline(workspace, asking)["fingerprint"]
        about = {"path": asking.path, "fingerprint": fingerprint, "asked": asking.asked}
        keywords = form.keywords(asking.answers)
        work = partial(_answer, workspace.root, asking, seed, keywords)
        return jobs.start(asking.study, work, about)

    return routes
