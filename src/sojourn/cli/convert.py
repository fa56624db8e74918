"""`sojourn convert`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.cli.output_files import announce, model_files, output_file
from sojourn.formats.output_kinds import generated_model
from sojourn.io.checksums import sealed


def convert(
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="A .jsimg, .jsimw or .jmva file.", show_default=False),
    ],
    out: Annotated[
        str | None, typer.Argument(metavar="[OUT]", help="Default: FILE, ending in .yaml.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Write a JMT model as a Sojourn model file."""
    from sojourn.formats.model_file import load, require_own_format, to_text

    model = load(file)
    target = require_own_format(Path(file).with_suffix(".yaml") if out is None else out)
    text = to_text(model, target.absolute().parent)
    kind = generated_model("a converted model", "sojourn convert", lambda found: found == text)
    with output_file(str(target), kind, model_files(model), force) as stream:
        stream.write(sealed(text, "sojourn convert"))
    announce(str(target), f"Try: sojourn run {shlex.quote(str(target))}")
