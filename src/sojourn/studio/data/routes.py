"""The routes that take a data file, show it, and start its fit as a job."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import Any, Literal

from flask import Blueprint, request
from pydantic import BaseModel

from sojourn.runner.execution.executor import Progress
from sojourn.studies.common.record import Record
from sojourn.studio.data import files
from sojourn.studio.data.asking import DataAsking, fit_choices
from sojourn.studio.jobs.running import LongJobs
from sojourn.studio.workspace import Workspace


class _Offered(BaseModel):
    name: str
    size: int


class _Fitting(DataAsking):
    kind: Literal["log", "report"]  # as the user saw it read
    asked: str = ""  # by which the page knows whether its choices have changed since


def _fitted(
    root: Path, file: Path, keywords: dict[str, Any], progress: Progress
) -> tuple[Record, dict[str, Any]]:
    """In the job's own process, which moves to the folder so that a report shows no full path."""
    from sojourn.studies.fit.fitting import fit_log  # which loads SciPy

    os.chdir(root)
    choices, asked = fit_choices(keywords)
    fit = fit_log(file, choices, {"seed": 1, "replications": None, "jobs": None}, progress, asked)
    return fit, {
        "text": fit.text,
        "outcome": fit.verdict.outcome,
        "has_stations": bool(fit.model.stations),
    }


def data_routes(workspace: Workspace, jobs: LongJobs) -> Blueprint:
    """Every file is named from the folder, and can't lie outside it."""
    routes = Blueprint("data", __name__)

    @routes.post("/api/data/files")
    def listing() -> dict[str, Any]:
        takes = {"most_bytes": files.UPLOAD_BYTES, "suffixes": files.DATA_SUFFIXES}
        return {"folder": str(workspace.root), **workspace.listing(files.DATA_SUFFIXES), **takes}

    @routes.post("/api/data/offer")
    def offer() -> dict[str, Any]:
        files.require_upload(**_Offered.model_validate(request.json).model_dump())
        return {}

    @routes.post("/api/data/upload")
    def upload() -> dict[str, Any]:
        name = request.args["name"]
        files.require_upload(name, request.content_length or 0)
        request.max_content_length = files.UPLOAD_BYTES
        return {"name": files.keep_upload(workspace, name, request.stream)}

    @routes.post("/api/data/look")
    def show() -> dict[str, Any]:
        from sojourn.studio.data.looking import look  # which loads pandas

        asking = DataAsking.model_validate(request.json)
        return look(workspace.locate(asking.name, files.DATA_SUFFIXES), asking)

    @routes.post("/api/data/version")
    def version() -> dict[str, Any]:
        name = DataAsking.model_validate(request.json).name
        return {
            "version": files.version_of(workspace.locate(name, files.DATA_SUFFIXES)),
            "model": files.model_name(workspace, name),
        }

    @routes.post("/api/data/fit")
    def fit() -> dict[str, Any]:
        asking = _Fitting.model_validate(request.json)
        path, root = workspace.locate(asking.name, files.DATA_SUFFIXES), workspace.root
        keywords = asking.sound_keywords(asking.kind)
        work = partial(_fitted, root, path.relative_to(root), keywords)
        about = {"name": asking.name, "asked": asking.asked, "version": files.version_of(path)}
        return jobs.start("fit", work, about)

    return routes
