"""Loading and saving model files."""

from __future__ import annotations

import io
import math
import os
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.formats.yaml_text import parse_yaml
from sojourn.io.files import read_bytes, replacing
from sojourn.model.expression import Call, Expression, PythonObject, Text, parse
from sojourn.model.keys import described, map_leaves
from sojourn.model.network import Network, Origin
from sojourn.model.validated import require_network, validate

FilePath = str | os.PathLike[str]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file's path is needed here, but it is {shorten(repr(path))}.")
    return Path(path)


def load(path: FilePath, *, check: bool = True) -> Network:
    """Reads a model file. With `check=False` only its keys are checked, so an unfinished model can be completed."""
    file = as_path(path)
    network = from_text(read_bytes(file, limits.MODEL_BYTES), str(path), file.absolute().parent)
    if check:
        validate(network)
    return network


def from_text(text: bytes | str, name: str | None = None, folder: Path | None = None) -> Network:
    """`name` stands for the file in messages, and data files are looked for in `folder`."""
    with Origin(name).locating():
        data, lines = parse_yaml(text)
        if data is None:
            raise InputError("it is empty. `sojourn new` writes an example to start from.")
        if not isinstance(data, dict):
            raise InputError(
                f"a model is a group of keys, such as sources: and stations:, but this is {described(data)}."
            )
    origin = Origin(name, folder or Path.cwd(), lines)
    with origin.locating():
        # The format comes first, because a newer file is likely to have keys that would only confuse the message.
        Network(format=data.get("format"))
        network = Network(**data)
    network._origin = origin
    return network


def save(model: Network, path: FilePath) -> None:
    """Writes a model file, whose data files are still found from its new folder."""
    text = to_text(model, as_path(path).absolute().parent)
    with replacing(path) as file:
        file.write(text)


def to_data(model: Network, folder: Path | None = None) -> dict[str, Any]:
    """The model as numbers, text, lists and mappings. `folder` is where its data files will be looked for from."""
    home = require_network(model).origin.folder

    def moved(tree: Expression) -> Expression:
        if not isinstance(tree, Call) or not isinstance(file := dict(tree.keywords).get("file"), Text):
            return tree.rebuilt(moved)
        if folder is None or Path(file.text).is_absolute():
            return tree
        new = Text(Path(os.path.relpath(home.resolve() / file.text, folder.resolve())).as_posix())
        return Call(tree.function, tree.arguments, tuple((k, new if k == "file" else v) for k, v in tree.keywords))

    def plain(value: Any) -> Any:
        if isinstance(value, str) and "file" in value and folder not in (None, home):
            try:
                tree = parse(value)
            except InputError:
                return value  # a name, not an expression
            return value if moved(tree) == tree else str(moved(tree))
        inner = value.walk() if isinstance(value, Expression) else ()
        if callable(value) or any(isinstance(node, PythonObject) for node in inner):
            raise InputError("it holds a Python object, and a model file holds no code. Use a built-in function here.")
        if isinstance(value, Expression):
            text = str(moved(value))
            parse(text)  # what is too long to read back is refused now
            return text
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value

    data: dict[str, Any] = map_leaves(model.written(), plain)
    return data


def to_text(model: Network, folder: Path | None = None) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1 << 30
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(_styled(to_data(model, folder), ""), text)
    if len(text.getvalue().encode()) > limits.MODEL_BYTES:
        raise InputError(
            f"the file would pass the limit of {limits.MODEL_BYTES // 10**6} MB. Put long lists in data files."
        )
    return text.getvalue()


def _styled(data: Any, key: object) -> Any:
    """Lists, and the short mappings that read as one value, go on one line."""
    if isinstance(data, list):
        steps = [item["at"] if isinstance(item, dict) and list(item) == ["at"] else item for item in data]
        items = CommentedSeq(_styled(item, "step") for item in steps)
        if not any(isinstance(item, dict) for item in steps):
            items.fa.set_flow_style()
        return items
    if not isinstance(data, dict):
        return data
    entries = CommentedMap((name, _styled(value, name)) for name, value in data.items())
    if key in _ONE_LINE and not any(isinstance(value, dict | list) for value in data.values()):
        entries.fa.set_flow_style()
    return entries


_ONE_LINE = {
    "to",
    "on_drop",
    "on_abandon",
    "class",
    "becomes",
    "balk",
    "batch",
    "initial",
    "uses",
    "acquire",
    "release",
}
