"""`sojourn check`, `sojourn new` and `sojourn schema`."""

from __future__ import annotations

import os
import sys
from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.errors import InputError, SojournError, printable


def check(model: options.Model, set_: options.Set = None) -> None:
    """Validate a model, describe it, and show each station's load."""
    from sojourn.model.changes import changed
    from sojourn.model.validated import validate
    from sojourn.views.description import description
    from sojourn.views.loads import load_blocks
    from sojourn.views.terminal import show

    plan = validate(options.open_model(model, set_))
    for name, changes in plan.network.scenarios.items():
        try:
            validate(changed(plan.network, changes))
        except SojournError as error:
            error.cause += f" (In the scenario '{name}'.)"
            raise
    for line in description(plan):
        print(printable(line))
    print()
    show(load_blocks(plan), sys.stdout)


def new(
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="Default: the example's name.")] = None,
    example: Annotated[str | None, typer.Option("--example", "-e", metavar="NAME", help="Which example.")] = None,
    show_list: Annotated[bool, typer.Option("--list", help="List the examples.")] = False,
) -> None:
    """Write a commented example to start from."""
    from sojourn.formats.examples import DEFAULT_EXAMPLE, example_names, example_summary, example_text
    from sojourn.io.files import replacing

    if show_list:
        for name in example_names():
            print(f"{name:22}{example_summary(name)}")
        return
    if example is None and file in example_names():
        example, file = file, None
    example = example or DEFAULT_EXAMPLE
    text, path = example_text(example), file or f"{example}.yaml"
    if os.path.lexists(path):
        raise InputError(f"'{path}' already exists, and is left as it is. Give another file name.")
    with replacing(path) as stream:
        stream.write(text)
    print(printable(f"Wrote {path}. Try: sojourn run {path}"))


def schema(
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="Default: standard output.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """Write the JSON Schema with which editors complete and check model files."""
    from sojourn.formats.schema import schema_text
    from sojourn.io.files import replacing

    if file is None:
        sys.stdout.write(schema_text())
        return
    if os.path.lexists(file) and not force:
        raise InputError(f"'{file}' already exists, and is left as it is. Give another file name, or add --force.")
    with replacing(file) as stream:
        stream.write(schema_text())
    print(printable(f"Wrote {file}. Start a model with the line: # yaml-language-server: $schema={file}"))
