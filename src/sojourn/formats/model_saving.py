"""Saving a model from Python."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from sojourn import limits
from sojourn.errors import InputError
from sojourn.formats.model_file import FilePath, from_text, require_own_format, to_text
from sojourn.formats.output_kinds import generated_model
from sojourn.formats.yaml.editor import Document
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.io.checksums import sealed
from sojourn.io.files import read_bytes
from sojourn.io.outputs import Output, writing
from sojourn.io.text import decoded
from sojourn.model.network import Network

WRITER = "sojourn.save"
# One from Sojourn 0.1 has no seal. It has no comment or layout of the user's either.
SAVED_MODEL = generated_model(
    "a saved model", WRITER, lambda text: text == to_text(from_text(text))
)


def save(model: Network, path: FilePath, *, overwrite: bool = False) -> None:
    """Writes a model file, whose data files are still found from its new folder.

    It replaces a file that it wrote itself, and edits the file that the model was loaded from,
    keeping its comments. Any other file needs `overwrite=True`.
    """
    target = require_own_format(path)
    folder = target.absolute().parent
    text = sealed(to_text(model, folder), WRITER)
    if _is_origin(model, target) and Output(target, SAVED_MODEL).would_destroy():
        edited = _edited(model, read_bytes(target, limits.MODEL_BYTES), folder)
        if edited is not None:  # or else the file's comments would be lost, which needs asking for
            text, overwrite = edited, True
    with writing(path, SAVED_MODEL, overwrite) as file:
        file.write(text)


def edited_text(model: Network, source: bytes, folder: Path) -> str:
    """The model's text for a file in `folder`, as an edit of `source` that keeps its comments.

    It is written afresh if `source` is no model of Sojourn's, as when it is JMT's.
    """
    return _edited(model, source, folder) or to_text(model, folder)


def _edited(model: Network, source: bytes, folder: Path) -> str | None:
    afresh = to_text(model, folder)
    with suppress(InputError):
        document = Document(decoded(source))
        document.follow(parse_yaml(to_text(from_text(source)))[0], parse_yaml(afresh)[0])
        text = document.text()
        if to_text(from_text(text)) == to_text(from_text(afresh)):
            return text
    return None


def _is_origin(model: Network, target: Path) -> bool:
    if model.origin.file is None:
        return False
    origin = model.origin.folder / Path(model.origin.file).name
    is_same = os.path.isfile(origin) and os.path.isfile(target) and os.path.samefile(origin, target)
    # A link may lead to JMT's file.
    return is_same and origin.suffix.lower() == target.suffix.lower()
