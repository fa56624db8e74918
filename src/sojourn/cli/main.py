"""The `sojourn` command: its subcommands, and the message and exit status of each ending."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from sojourn.cli import author, convert, report, studio, trace
from sojourn.cli.fit import FitCommand
from sojourn.cli.output import abandon, prepare_streams
from sojourn.cli.repeats import CommandWithoutRepeats
from sojourn.cli.staff import StaffCommand
from sojourn.cli.study import StudyCommand
from sojourn.errors import SojournError, printable
from sojourn.studies.catalog import STUDIES
from sojourn.version import VERSION

BAD_INPUT = 2
NO_ANSWER = 3
INTERRUPTED = 130
PIPE_CLOSED = 141

_OWN_COMMANDS = {"staff": StaffCommand, "fit": FitCommand}  # the studies that write a model

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: list[Callable[..., None]] = [
    *(_OWN_COMMANDS.get(name, StudyCommand).of(request) for name, request in STUDIES.items()),
    author.check,
    author.new,
    author.schema,
    trace.trace,
    convert.convert,
    report.report,
    studio.studio,
]
for command in _COMMANDS:
    app.command(cls=CommandWithoutRepeats)(command)


@app.callback(invoke_without_command=True)
def _sojourn(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Simulate networks of queues. To start: sojourn new, then sojourn run branch.yaml."""
    if version or context.invoked_subcommand is None:
        print(f"sojourn {VERSION}" if version else context.get_help())
        raise typer.Exit


def _complain(message: str, status: int) -> int:
    try:
        print(f"sojourn: {printable(message)}", file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)  # the status still tells what happened
    return status


def execute(arguments: Sequence[str]) -> int:
    """Runs a command line, and returns its exit status."""
    with suppress(MemoryError):
        return _execute(arguments)
    # Only now has the traceback let go of the run, whose memory even a message needs.
    gc.collect()
    return _complain(
        "out of memory. Shorten the run, use a smaller model, or lower run.max_jobs.", NO_ANSWER
    )


def _execute(arguments: Sequence[str]) -> int:
    command = typer.main.get_command(app)
    try:
        try:
            with command.make_context("sojourn", list(arguments)) as context:
                command.invoke(context)
        finally:
            sys.stdout.flush()
    except typer.Exit as done:
        return done.exit_code
    except SojournError as error:
        return _complain(str(error), error.exit_status)
    except typer.TyperException as error:
        return _complain(f"{error.format_message()} See --help.", BAD_INPUT)
    except KeyboardInterrupt:
        return _complain("interrupted.", INTERRUPTED)
    except OSError as error:
        abandon(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        return _complain(f"the output can't be written ({error.strerror}).", BAD_INPUT)
    return 0


def main() -> None:
    """What the installed command runs. It exits the process."""
    # No command multiplies large matrices, and idle BLAS threads only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_streams()
    status = execute(sys.argv[1:])
    # Python's last search for garbage would take a tenth of a small run, and free nothing of use.
    gc.freeze()
    sys.exit(status)
