"""The routes by which the page follows jobs, and downloads what they found."""

from __future__ import annotations

from io import BytesIO
from typing import Any

from flask import Blueprint, Response, abort, request, send_file
from pydantic import BaseModel

from sojourn.studies.saved_results import report_of, workbook_of
from sojourn.studio.jobs.running import LongJob, LongJobs


class _Chosen(BaseModel):
    id: str


def asking_tab() -> str:
    """What the browser's tab that sent this request calls itself."""
    return request.headers.get("Studio-Tab", "")


def job_routes(jobs: LongJobs) -> Blueprint:
    """Starting one is left to the routes that know what it is for."""
    routes = Blueprint("jobs", __name__)

    def finished(id: str) -> LongJob:
        return jobs[id] if jobs[id].status == "done" else abort(404)

    @routes.post("/api/jobs")
    def states() -> dict[str, Any]:
        return jobs.states()

    @routes.post("/api/jobs/cancel")
    def cancel() -> dict[str, Any]:
        jobs[_Chosen.model_validate(request.json).id].cancel()
        return jobs.states()

    @routes.post("/api/jobs/answer")
    def answer() -> dict[str, Any]:
        return finished(_Chosen.model_validate(request.json).id).answer

    @routes.get("/jobs/<id>/<name>.<any(html,xlsx):ending>")
    def download(id: str, name: str, ending: str) -> Response:
        record = finished(id).record
        content = report_of(record).encode() if ending == "html" else workbook_of(record)
        return send_file(BytesIO(content), as_attachment=True, download_name=f"{name}.{ending}")

    return routes
