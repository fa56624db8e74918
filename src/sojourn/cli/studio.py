"""`sojourn studio`."""

from __future__ import annotations

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from sojourn.errors import InputError, printable


def studio(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="A file in this folder or below it.")
    ] = None,
    port: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=65535, help="Default: a free one.", show_default=False
        ),
    ] = 0,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="For models that set none. Default: fresh."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Build, run and watch a model in the browser."""
    if find_spec("flask") is None:
        raise InputError(
            "the studio needs Flask. Install Sojourn with its studio extra: pip install '.[studio]'"
        )
    import threading
    import webbrowser

    from sojourn.studio.server import Studio
    from sojourn.studio.workspace import Workspace

    workspace = Workspace(Path.cwd())
    if model is not None:
        workspace.open(model)
        model = Path(
            os.path.relpath(workspace.folder_of(model) / Path(model).name, workspace.root)
        ).as_posix()
    running = Studio(workspace, model, port, seed)
    print(f"The studio is at {running.address}")
    print(
        printable(f"It reads and writes only inside {workspace.root}. Press Ctrl-C to stop it."),
        flush=True,
    )
    if not no_browser:
        # Some browsers' commands return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[running.address], daemon=True).start()
    running.server.serve_forever()
