"""The one folder that the studio may read and write."""

from __future__ import annotations

import hashlib
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from sojourn import limits
from sojourn.errors import InputError, listing, shorten
from sojourn.formats.model_file import JMT_SUFFIXES, from_text, load, to_text
from sojourn.formats.yaml.editor import DataFolder
from sojourn.io.files import confined, read_bytes, remove_drafts, replacing
from sojourn.io.text import decoded
from sojourn.model.network import Network
from sojourn.render import placement

YAML_SUFFIXES = (".yaml", ".yml")
OPENED_SUFFIXES = (*YAML_SUFFIXES, ".json", *JMT_SUFFIXES)
MOST_LISTED = 200
MOST_FOLDERS = 2_000
MOST_SPREAD = 4.0


class Draft(BaseModel):
    """A model's text, with its file and that file's version when it was last read or written."""

    text: str
    path: str = "model.yaml"
    version: str | None = None


class ChangedOnDiskError(InputError):
    """Saving again with this `version` replaces the file."""

    version: str


def _version(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _spread_out(network: Network) -> Network:
    """JMT's icons are smaller than the studio's nodes, so its drawing is stretched to make room."""
    given = placement.given_positions(network)
    pairs = combinations(islice(given.values(), MOST_LISTED), 2)
    room = min(
        (
            max(abs(x - u) / placement.COLUMN, abs(y - v) / placement.ROW)
            for (x, y), (u, v) in pairs
        ),
        default=1.0,
    )
    for name, point in given.items():
        fits = room * MOST_SPREAD >= 1
        network[name].position = [round(each / min(room, 1)) for each in point] if fits else None
    return network


def network_in(folder: DataFolder, text: str, name: str = "model.yaml") -> Network:
    """The model, which reads its data files from there."""
    network = from_text(text, name, folder.path)
    network._origin = replace(network.origin, root=folder.root)
    return network


class Workspace:
    """Opens and saves models, by names that are relative to `root` and can't lead out of it."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._saving = threading.Lock()

    def locate(self, name: str, suffixes: tuple[str, ...] = OPENED_SUFFIXES) -> Path:
        """The path of a file that is in the folder, or could be made there."""
        path = confined(self.root, self.root, name)
        if not {path.suffix.lower(), Path(name).suffix.lower()} <= set(suffixes):
            raise InputError(
                f"'{shorten(name)}' won't do here: the file's name must end in "
                f"{listing(suffixes, 'or')}."
            )
        if os.path.lexists(path) and not path.is_file():
            raise InputError(f"'{shorten(name)}' is not an ordinary file. Choose another.")
        return path

    def folder_of(self, name: str) -> Path:
        """Where a model's data files are: beside its name, even for a link, as for a command."""
        return confined(self.root, self.root, str(Path(name).parent))

    def data_folder(self, name: str) -> DataFolder:
        """That of the model with this name."""
        return DataFolder(self.folder_of(name), self.root)

    def network(self, draft: Draft, seed: int | None = None) -> Network:
        """The model, unable to read data from outside the folder.

        It gets `seed` if it sets none.
        """
        network = network_in(self.data_folder(draft.path), draft.text, draft.path)
        if network.run.seed is None:
            network.run.seed = seed
        return network

    def listing(self, suffixes: tuple[str, ...] = OPENED_SUFFIXES) -> dict[str, Any]:
        """The first of the files that could be opened, and whether there are more."""
        walk = self._walk(suffixes)
        folders = islice(walk, MOST_FOLDERS)
        names = list(islice((name for folder in folders for name in folder), MOST_LISTED + 1))
        return {
            "files": names[:MOST_LISTED],
            "more": len(names) > MOST_LISTED or next(walk, None) is not None,
        }

    def _walk(self, suffixes: tuple[str, ...]) -> Iterator[list[str]]:
        for folder, inner, files in os.walk(self.root):
            inner[:] = sorted(
                name for name in inner if not name.startswith((".", "__", "node_modules"))
            )
            place = Path(folder).relative_to(self.root)
            models = (
                name for name in sorted(files) if name.lower().endswith(suffixes) and name[0] != "."
            )
            yield [(place / name).as_posix() for name in models]

    def open(self, name: str) -> Draft:
        """A file in another format becomes a new YAML draft, so saving never writes over it."""
        path = self.locate(name)
        as_yaml = PurePosixPath(name).with_suffix(".yaml")
        if path.suffix.lower() in JMT_SUFFIXES:
            return Draft(text=to_text(_spread_out(load(path, check=False))), path=str(as_yaml))
        content = read_bytes(path, limits.MODEL_BYTES)
        text = decoded(content).replace("\r\n", "\n").replace("\r", "\n")
        if path.suffix.lower() in YAML_SUFFIXES:
            return Draft(text=text, path=name, version=_version(content))
        return Draft(text=text, path=str(as_yaml))

    def version(self, name: str) -> str | None:
        """What identifies the file's present content. None if it is not there."""
        path = self.locate(name)
        with self._saving:
            return _version(read_bytes(path, limits.MODEL_BYTES)) if path.exists() else None

    def stamps(self, model: str, names: Iterable[str]) -> dict[str, str | None]:
        """For each of a model's data files, what changes when it does. None if it is not there."""
        found: dict[str, str | None] = dict.fromkeys(names)
        for name in found:
            with suppress(InputError, OSError, ValueError):
                status = confined(self.root, self.folder_of(model), name).stat()
                found[name] = f"{status.st_size} {status.st_mtime_ns}"
        return found

    def save(self, draft: Draft) -> str:
        """Writes the draft, unless that would replace what it didn't come from.

        Returns the new version.
        """
        path = self.locate(draft.path, YAML_SUFFIXES)
        if not path.parent.is_dir():
            raise InputError(
                f"the folder {path.parent} is no longer there. Put it back, or download a copy."
            )
        if half := re.search("[\ud800-\udfff]", draft.text):
            line = draft.text.count("\n", 0, half.start()) + 1
            raise InputError(f"line {line} has half of a character, such as an emoji. Delete it.")
        with self._saving:
            before = read_bytes(path, limits.MODEL_BYTES) if os.path.exists(path) else None
            text = draft.text.replace("\n", "\r\n") if before and b"\r" in before else draft.text
            version = _version(text.encode())
            if before is not None and _version(before) not in (draft.version, version):
                what = (
                    "has changed on disk since it was opened" if draft.version else "already exists"
                )
                error = ChangedOnDiskError(f"'{draft.path}' {what}.")
                error.version = _version(before)
                raise error
            remove_drafts(path.parent)
            with replacing(path) as file:
                file.write(text)
        return version
