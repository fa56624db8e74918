"""The studio's web routes. The page holds the model's text, and sends it with each request."""

from __future__ import annotations

import json
from importlib import resources
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, jsonify, request, send_from_directory
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException

from sojourn import limits
from sojourn.errors import SojournError
from sojourn.formats.examples import example_names, example_summary
from sojourn.studio.data.routes import data_routes
from sojourn.studio.drawing import charting_script
from sojourn.studio.editing.routes import editing_routes
from sojourn.studio.figures import Baseline
from sojourn.studio.forms.fields import declarations
from sojourn.studio.forms.routes import form_routes
from sojourn.studio.guards import guard
from sojourn.studio.jobs.routes import job_routes
from sojourn.studio.jobs.running import LongJobs
from sojourn.studio.outline import problem
from sojourn.studio.playback import Playbacks
from sojourn.studio.runs import LiveRun, run_messages
from sojourn.studio.studies.forms import study_titles
from sojourn.studio.studies.routes import study_routes
from sojourn.studio.workspace import ChangedOnDiskError, Draft, Workspace

STATIC = Path(__file__).parent / "static"
# Some systems' own tables call JavaScript plain text, which a browser then refuses to run.
MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
BLANK = "format: 1\ntime_unit: min\n"


class _Named(BaseModel):
    name: str


class _Running(Draft):
    baseline: Baseline | None = None


def create_app(
    workspace: Workspace, token: str, model: str | None, seed: int, jobs: LongJobs
) -> Flask:
    """The routes, under `token`. The page opens `model`; `seed` is for models that set none."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 3 * limits.MODEL_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    guard(app, token)
    blueprints = [
        _file_routes(workspace, model),
        _model_routes(workspace, seed),
        editing_routes(workspace),
        form_routes(workspace),
        data_routes(workspace, jobs),
        job_routes(jobs),
        study_routes(workspace, seed, jobs),
    ]
    for routes in blueprints:
        app.register_blueprint(routes, url_prefix=f"/{token}")

    @app.errorhandler(SojournError)
    def refuse(error: SojournError) -> tuple[Response, int]:
        if isinstance(error, ChangedOnDiskError):
            return jsonify(problem=problem(error), version=error.version), 409
        return jsonify(problem=problem(error)), 422

    @app.errorhandler(ValidationError)
    def malformed(error: ValidationError) -> Response:
        return Response(
            "The request is not one that the studio's page sends.", 400, mimetype="text/plain"
        )

    @app.errorhandler(HTTPException)
    def in_plain_text(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    return app


def _file_routes(workspace: Workspace, model: str | None) -> Blueprint:
    routes = Blueprint("files", __name__)

    @routes.get("/")
    @routes.get("/static/<path:name>")
    def page(name: str = "index.html") -> Response:
        return send_from_directory(STATIC, name, mimetype=MEDIA_TYPES.get(Path(name).suffix))

    @routes.get("/report/<any(report.css,report.js):name>")
    def report_asset(name: str) -> Response:
        content = resources.files("sojourn.render").joinpath("assets", name).read_bytes()
        return Response(content, mimetype=MEDIA_TYPES[Path(name).suffix])

    @routes.get("/report/plotly.js")
    def charting_library() -> Response:
        return Response(charting_script(), mimetype=MEDIA_TYPES[".js"])

    @routes.post("/api/start")
    def start() -> dict[str, Any]:
        examples = [{"name": name, "summary": example_summary(name)} for name in example_names()]
        opening = {"model": model, "blank": BLANK, "examples": examples}
        return opening | {"studies": study_titles(), **declarations()}

    return routes


def _model_routes(workspace: Workspace, seed: int) -> Blueprint:
    routes, playbacks = Blueprint("model", __name__), Playbacks()

    @routes.post("/api/run")
    def run() -> Response:
        draft = _Running.model_validate(request.json)
        messages = run_messages(LiveRun.of(workspace, draft, draft.baseline, seed))
        return Response(
            (json.dumps(message) + "\n" for message in messages), mimetype="application/x-ndjson"
        )

    @routes.post("/api/watch")
    def watch() -> dict[str, Any]:
        return playbacks.start(workspace.network(Draft.model_validate(request.json), seed))

    @routes.post("/api/frames")
    def frames() -> dict[str, Any]:
        return playbacks.more(_Named.model_validate(request.json).name)

    return routes
