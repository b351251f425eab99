"""The `gistmill` command. Each subcommand is one module here, with a function of the same name.

`--help` imports them all, so they import slow libraries inside their functions.
"""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from pipeline import __version__
from pipeline.cli.stopping import exit_now, stopping_on_signals
from pipeline.messages import describe, is_debugging, quiet_libraries, say
from transforms.errors import UsageError

COMMANDS: list[str] = [
    # One a line, in the order of `gistmill --help`.
    "run",
    "runs",
    "latest",
    "report",
    "export",
    "sync",
    "summarize",
    "evaluate",
    "fit",
    "download",
]

DONE, FAILED, WRONG_USAGE = 0, 1, 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{name}"), name) if name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def gistmill() -> None:
    """Turn articles into search snippets."""


def main(args: Sequence[str] | None = None) -> NoReturn:
    """Run one command, and exit with its status. With no `args`, the process is the command's."""
    if args is not None:
        sys.exit(_status_of(args))
    quiet_libraries()
    # Importing Beam and Numba makes a million objects and no garbage.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    with stopping_on_signals(FAILED):
        status = _status_of(sys.argv[1:])
    if status != DONE:
        exit_now(status)
    gc.freeze()  # Or Python would search them all once more as it exits.
    sys.exit(status)


def _status_of(args: Sequence[str]) -> int:
    """Whatever goes wrong becomes one message."""
    try:
        with gistmill.make_context("gistmill", list(args)) as ctx:
            gistmill.invoke(ctx)
        return DONE
    except click.exceptions.Exit as end:
        return end.exit_code
    except BrokenPipeError:  # As in `gistmill runs out | head -1`.
        return FAILED
    except click.exceptions.NoArgsIsHelpError as error:
        say(error.format_message())
        return WRONG_USAGE
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "gistmill"
        say(f"Error: {error.format_message()}\nSee `{command} --help`.")
        return WRONG_USAGE
    except Exception as error:
        if is_debugging():
            raise
        say(f"Error: {describe(error)}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
