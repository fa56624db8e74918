"""The example models that ship in the package."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from sojourn.errors import InputError, shorten, suggest

if TYPE_CHECKING:
    from sojourn.model.network import Network

FOLDER = Path(__file__).parent.parent / "examples"
DEFAULT_EXAMPLE = "branch"


def example_names() -> list[str]:
    """What `sojourn new --example` takes."""
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def example_text(name: str) -> str:
    """An example's file, with its comments."""
    if name not in example_names():
        raise InputError(
            f"there is no example '{shorten(str(name))}'. {suggest(str(name), example_names())}"
        )
    return (FOLDER / f"{name}.yaml").read_text(encoding="utf-8")


def example_summary(name: str) -> str:
    """The comment on an example's first line."""
    return example_text(name).partition("\n")[0].removeprefix("# ")


def example(name: str = DEFAULT_EXAMPLE) -> Network:
    """One of the models that `sojourn new --list` shows."""
    from sojourn.formats.model_file import from_text

    return from_text(example_text(name), f"{name}.yaml", FOLDER)
