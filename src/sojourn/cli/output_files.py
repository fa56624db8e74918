"""The files that a command writes.

All are checked before the work starts, and put in place once it has ended well.
"""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from sojourn.errors import InputError, printable
from sojourn.io.outputs import Kind, Output

if TYPE_CHECKING:
    from sojourn.model.network import Network

STANDARD_OUTPUT = "-"
Inputs = Mapping[str, Iterable[str | Path]]  # by what to call them


def model_files(
    *models: Network,
    changes: Mapping[str, Any] | None = None,
    axes: Mapping[str, list[Any]] | None = None,
) -> Inputs:
    """The files that the models read, and any that the `changes` or the `axes` will name."""
    from sojourn.model.changes import changed

    variants = list(models)
    settings = [
        *(changes or {}).items(),
        *((name, value) for name, own in (axes or {}).items() for value in own),
    ]
    for name, value in (setting for setting in settings if "file" in str(setting[1])):
        for model in models:
            with suppress(InputError):  # the study will say what is wrong with it
                variants.append(changed(model, {name: value}, must_matter=False))
    return {
        "one of the model's own files": (
            file for model in variants for file in model.source_files()
        )
    }


def screen(*paths: str | None) -> TextIO:
    """Where words for people go: out of the way of a file that is sent to standard output."""
    return sys.stderr if STANDARD_OUTPUT in paths else sys.stdout


def announce(path: str, advice: str = "") -> None:
    """Says that a file was written, unless it went to standard output."""
    if path != STANDARD_OUTPUT:
        print(printable(f"Wrote {path}. {advice}".rstrip()))


@contextmanager
def output_files(
    wanted: Mapping[Kind, str | None],
    inputs: Inputs,
    force: bool,
    *,
    as_json: bool = False,
    out: str | None = None,
    also_forced: Sequence[Output] = (),
) -> Iterator[dict[Kind, TextIO]]:
    """A file for each kind that has a path.

    `also_forced` are files that only `--force` would make it write.
    """
    paths = {kind: path for kind, path in wanted.items() if path is not None}
    if list(paths.values()).count(STANDARD_OUTPUT) + as_json > 1:
        raise InputError(
            "only one thing can go to standard output, which - and --json both mean. Name a file."
        )
    outputs = [Output(path, kind) for kind, path in paths.items() if path != STANDARD_OUTPUT]
    _require_distinct(outputs, inputs)
    if not force and (taken := [output for output in outputs if output.would_destroy()]):
        taken += [output for output in also_forced if output.would_destroy()]
        which = "it" if len(taken) == 1 else "them all"
        cure = f"Choose another path, or add --force to replace {which}."
        raise InputError(" ".join([*(output.obstacle() for output in taken), cure]))
    if out:
        with suppress(OSError, ValueError):  # the study will say what is wrong with it
            os.makedirs(out, exist_ok=True)  # an output may be meant to go inside
    if STANDARD_OUTPUT in paths.values() and isinstance(sys.stdout, io.TextIOWrapper):
        # As in a file, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    with ExitStack() as stack:
        opened = {output.kind: stack.enter_context(output.opened()) for output in outputs}
        yield dict.fromkeys(paths, sys.stdout) | opened


def _require_distinct(outputs: list[Output], inputs: Inputs) -> None:
    """Not even `--force` lets an output replace an input, or another output."""
    places = [os.path.normcase(os.path.realpath(output.path)) for output in outputs]
    for (path, _), place in zip(outputs, places, strict=True):
        if places.count(place) > 1 and (os.path.isfile(path) or not os.path.exists(path)):
            raise InputError(
                f"'{path}' is given twice. Choose another path for one of the outputs."
            )
    existing = [output.path for output in outputs if os.path.isfile(output.path)]
    for what, files in inputs.items() if existing else ():
        for file in filter(os.path.isfile, files):
            for path in existing:
                if os.path.samefile(file, path):
                    raise InputError(f"'{path}' is {what}. Choose another path for the output.")


@contextmanager
def output_file(path: str, kind: Kind, inputs: Inputs, force: bool) -> Iterator[TextIO]:
    """The same as `output_files`, for a command that writes one file."""
    with output_files({kind: path}, inputs, force) as files:
        yield files[kind]
