"""What the forms ask the server, besides making edits."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, request

from sojourn.studio.forms.pasting import Paste, pasted
from sojourn.studio.forms.previews import Question, preview
from sojourn.studio.workspace import Workspace


def form_routes(workspace: Workspace) -> Blueprint:
    """A value's chart, and the rows in pasted cells."""
    routes = Blueprint("forms", __name__)

    @routes.post("/api/preview")
    def show_preview() -> dict[str, Any]:
        return preview(workspace, Question.model_validate(request.json))

    @routes.post("/api/paste")
    def read_paste() -> dict[str, Any]:
        return pasted(Paste.model_validate(request.json))

    return routes
