"""Loading and saving model files."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import Any

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.formats.yaml.writing import whole_file
from sojourn.io.text import read_unpacked
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Call, Expression, PythonObject, Text
from sojourn.model.keys import described, map_leaves
from sojourn.model.network import Network, Origin
from sojourn.model.planning.validation import require_network, validate

FilePath = str | os.PathLike[str]
JMT_SUFFIXES = (".jsimg", ".jsimw", ".jsim", ".jmva")


def as_path(path: object) -> Path:
    """A path of the user's, or else a message."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file's path is needed here, but it is {shorten(repr(path))}.")
    return Path(path)


def load(path: FilePath, *, check: bool = True) -> Network:
    """Reads a model file, Sojourn's or JMT's.

    With `check=False` only its keys are checked, so an unfinished model can be completed.
    """
    file = as_path(path)
    read = _from_jmt if file.name.lower().removesuffix(".gz").endswith(JMT_SUFFIXES) else from_text
    network = read(read_unpacked(file, limits.MODEL_BYTES), str(path), file.absolute().parent)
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
                "a model is a group of keys, such as sources: and stations:, but this is "
                f"{described(data)}."
            )
    return _network(data, Origin(name, folder or Path.cwd(), lines))


def _from_jmt(content: bytes, name: str, folder: Path) -> Network:
    from sojourn.formats.jmt import parse_jmt

    with Origin(name).locating():
        data, lines = parse_jmt(content)
    return _network(data, Origin(name, folder, lines))


def _network(data: dict[str, Any], origin: Origin) -> Network:
    with origin.locating(data):
        # The format comes first, because a newer file is likely to have keys that would only
        # confuse the message.
        Network(format=data.get("format"))
        network = Network(**data)
    network._origin = origin
    return network


def require_own_format(path: FilePath) -> Path:
    """The path, if a model may be written under its name.

    YAML under a JMT name could be opened by neither program, and might take the place of the user's
    original.
    """
    if as_path(path).suffix.lower() in JMT_SUFFIXES:
        raise InputError(
            "Sojourn reads JMT's files but doesn't write them. "
            f"Give '{path}' a name that ends in .yaml."
        )
    if as_path(path).suffix.lower() == ".gz":
        raise InputError(
            f"Sojourn writes a model as plain text. Give '{path}' a name that ends in .yaml."
        )
    return as_path(path)


def to_data(model: Network, folder: Path | None = None) -> dict[str, Any]:
    """The model as numbers, text, lists and mappings.

    `folder` is where its data files will be looked for from.
    """
    home = require_network(model).origin.folder

    def moved(tree: Expression) -> Expression:
        file = dict(tree.keywords).get("file") if isinstance(tree, Call) else None
        if not isinstance(tree, Call) or not isinstance(file, Text):
            return tree.rebuilt(moved)
        if folder is None or Path(file.text).is_absolute():
            return tree
        target, start = home.resolve() / file.text, folder.resolve()
        # On Windows, no relative path leads to another drive.
        path = os.path.relpath(target, start) if target.drive == start.drive else target
        new = Text(Path(path).as_posix())
        keywords = tuple((name, new if name == "file" else own) for name, own in tree.keywords)
        return Call(tree.function, tree.arguments, keywords)

    def plain(value: Any) -> Any:
        if isinstance(value, str) and "file" in value and folder not in (None, home):
            try:
                tree = parse(value)
            except InputError:
                return value  # a name, not an expression
            return value if moved(tree) == tree else str(moved(tree))
        inner = value.walk() if isinstance(value, Expression) else ()
        if callable(value) or any(isinstance(node, PythonObject) for node in inner):
            raise InputError(
                "it holds a Python object, and a model file holds no code. "
                "Use a built-in function here."
            )
        if isinstance(value, Expression):
            text = str(moved(value))
            parse(text)  # what is too long to read back is refused now
            return text
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
        return int(value) if is_whole else value

    data: dict[str, Any] = map_leaves(model.written(), plain)
    return data


def to_text(model: Network, folder: Path | None = None) -> str:
    """The model as a file, written afresh. `folder` is as for `to_data`."""
    return data_text(_in_reading_order(to_data(model, folder)))


def data_text(data: dict[str, Any]) -> str:
    """The text of a model that is given as plain data, with its keys in the order given."""
    text = whole_file(_with_short_steps(data))
    if len(text.encode()) > limits.MODEL_BYTES:
        raise InputError(
            f"the file would pass the limit of {limits.MODEL_BYTES // 10**6} MB. "
            "Put long lists in data files."
        )
    return text


def _in_reading_order(data: dict[str, Any]) -> dict[str, Any]:
    """A node's keys follow a job: what the node is, what happens there, and where the job goes."""

    def ordered(keys: dict[str, Any]) -> dict[str, Any]:
        middle = [key for key in keys if key not in _FIRST_KEYS + _LAST_KEYS]
        return {key: keys[key] for key in (*_FIRST_KEYS, *middle, *_LAST_KEYS) if key in keys}

    for node in (node for section in _NODE_SECTIONS for node in data.get(section, {}).values()):
        if "per_class" in node:
            node["per_class"] = {name: ordered(keys) for name, keys in node["per_class"].items()}
    return {
        section: {name: ordered(keys) for name, keys in entries.items()}
        if section in _NODE_SECTIONS
        else entries
        for section, entries in data.items()
    }


def _with_short_steps(data: Any) -> Any:
    """A step of a route that has only its `at` is written as that name."""
    if isinstance(data, dict):
        return {key: _with_short_steps(value) for key, value in data.items()}
    if not isinstance(data, list):
        return data
    return [
        item["at"] if isinstance(item, dict) and list(item) == ["at"] else item for item in data
    ]


_NODE_SECTIONS = ("sources", "stations", "joins")
_FIRST_KEYS = (
    "server_word",
    "copies",
    "servers",
    "slots",
    "setup",
    "service",
    "discipline",
    "preempt",
    "takes",
    "capacity",
    "when_full",
    "when_blocked",
)
_LAST_KEYS = (
    *("assign", "on_drop", "on_abandon", "on_timeout", "on_interrupt"),
    *("becomes", "split", "to", "choose", "per_class", "position"),
)
