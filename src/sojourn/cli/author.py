"""`sojourn check`, `sojourn new` and `sojourn schema`."""

from __future__ import annotations

import shlex
import sys
from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.cli.output_files import STANDARD_OUTPUT, announce, output_file
from sojourn.formats.output_kinds import SCHEMA
from sojourn.io.outputs import Kind, whole_text


def check(model: options.Model, set_: options.Set = None) -> None:
    """Validate a model, describe it, and show each station's load."""
    from sojourn.render.terminal import print_page
    from sojourn.studies.check import search
    from sojourn.studies.check.page import CheckPage

    print_page(CheckPage(search.check(options.open_model(model, set_))), sys.stdout)


def new(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Default: the example's name.")
    ] = None,
    example: Annotated[
        str | None, typer.Option("--example", "-e", metavar="NAME", help="Which example.")
    ] = None,
    show_list: Annotated[bool, typer.Option("--list", help="List the examples.")] = False,
    force: options.Force = False,
) -> None:
    """Write a commented example to start from."""
    from sojourn.formats.examples import (
        DEFAULT_EXAMPLE,
        example_names,
        example_summary,
        example_text,
    )

    if show_list:
        for name in example_names():
            print(f"{name:22}{example_summary(name)}")
        return
    if example is None and file in example_names():
        example, file = file, None
    example = example or DEFAULT_EXAMPLE
    text, path = example_text(example), file or f"{example}.yaml"
    kind = Kind("an example", whole_text(lambda found: found in map(example_text, example_names())))
    with output_file(path, kind, {}, force) as stream:
        stream.write(text)
    announce(path, f"Try: sojourn run {shlex.quote(path)}")


def schema(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Default: standard output.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Write the JSON Schema with which editors complete and check model files."""
    from sojourn.formats.schema import schema_text

    path = STANDARD_OUTPUT if file is None else file
    with output_file(path, SCHEMA, {}, force) as stream:
        stream.write(schema_text())
    announce(path, f"Start a model with the line: # yaml-language-server: $schema={path}")
