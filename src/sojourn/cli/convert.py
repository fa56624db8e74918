"""`sojourn convert`."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from sojourn.cli.output import output_file
from sojourn.errors import InputError, printable


def convert(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A .jsimg, .jsimw or .jmva file.", show_default=False)],
    out: Annotated[str | None, typer.Argument(metavar="[OUT]", help="Default: FILE, ending in .yaml.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
) -> None:
    """Write a JMT model as a Sojourn model file."""
    from sojourn.formats.model_file import load, require_own_format, to_text

    model = load(file)
    target = require_own_format(Path(file).with_suffix(".yaml") if out is None else out)
    if os.path.lexists(target) and not force:
        raise InputError(f"'{target}' already exists, and is left as it is. Give another file name, or add --force.")
    with output_file(str(target), model) as stream:
        assert stream is not None
        stream.write(to_text(model, target.absolute().parent))
    print(printable(f"Wrote {target}. Try: sojourn run {shlex.quote(str(target))}"))
