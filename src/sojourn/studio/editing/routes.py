"""The routes that read, change and save a model's text."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, request
from pydantic import BaseModel

from sojourn.formats.examples import example_text
from sojourn.formats.yaml.editor import Document
from sojourn.studio.editing.merging import merged
from sojourn.studio.edits import Edit, applied
from sojourn.studio.outline import outline
from sojourn.studio.references import NODE_SECTIONS, inside
from sojourn.studio.workspace import Draft, Workspace


class _File(BaseModel):
    name: str


class _OpenFile(BaseModel):
    path: str
    is_saved: bool = False
    files: list[str] = []  # that it reads


class _Editing(Draft):
    edit: Edit


class _Overtaken(BaseModel):
    base: str
    earlier: str
    later: str


def _node_names(document: Document) -> list[str | int]:
    return [path[1] for section in NODE_SECTIONS for path in inside(document.data, (section,))]


def editing_routes(workspace: Workspace) -> Blueprint:
    """None but `save` changes anything on the server, so the page can safely ask twice."""
    routes = Blueprint("editing", __name__)

    @routes.post("/api/files")
    def files() -> dict[str, Any]:
        return {"folder": str(workspace.root), **workspace.listing()}

    @routes.post("/api/example")
    def example() -> dict[str, Any]:
        name = _File.model_validate(request.json).name
        return Draft(text=example_text(name), path=f"{name}.yaml").model_dump()

    @routes.post("/api/open")
    def open_file() -> dict[str, Any]:
        return workspace.open(_File.model_validate(request.json).name).model_dump()

    @routes.post("/api/version")
    def version() -> dict[str, Any]:
        own = _OpenFile.model_validate(request.json)
        return {
            "version": workspace.version(own.path) if own.is_saved else None,
            "files": workspace.stamps(own.path, own.files),
        }

    @routes.post("/api/save")
    def save() -> dict[str, Any]:
        return {"version": workspace.save(Draft.model_validate(request.json))}

    @routes.post("/api/outline")
    def show() -> dict[str, Any]:
        return outline(workspace, Draft.model_validate(request.json))

    @routes.post("/api/edit")
    def edit() -> dict[str, Any]:
        draft = _Editing.model_validate(request.json)
        before = set(_node_names(Document(draft.text)))
        document = applied(draft.text, draft.edit, workspace.data_folder(draft.path))
        draft.text = document.text()
        return outline(workspace, draft) | {
            "moves": [move._asdict() for move in document.moves],
            "remarks": document.remarks,
            "added": next((name for name in _node_names(document) if name not in before), None),
        }

    @routes.post("/api/merge")
    def merge() -> dict[str, Any]:
        return {"text": merged(**_Overtaken.model_validate(request.json).model_dump())}

    return routes
