"""The `gistmill` command. Each subcommand is one module here, with a function of the same name.

`--help` imports them all, so they import slow libraries inside their functions.
"""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from pipeline import __version__
from pipeline.messages import describe, say
from transforms.errors import UsageError

COMMANDS: list[str] = [
    # One a line, in the order of `gistmill --help`.
]

DONE, FAILED, WRONG_USAGE = 0, 1, 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{name}"), name) if name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def gistmill() -> None:
    """Turn articles into search snippets."""


class Stopped(BaseException):
    """A signal asked the command to end. Click would add a line to a KeyboardInterrupt."""


def main(args: Sequence[str] | None = None) -> NoReturn:
    """Run one command, and exit with its status. Whatever goes wrong becomes one message."""

    def stop(number: int, _frame: object) -> None:
        raise Stopped(signal.Signals(number).name)

    stops = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, stop) for number in stops}
    try:
        sys.exit(gistmill.main(args, "gistmill", standalone_mode=False) or DONE)
    except click.exceptions.NoArgsIsHelpError as error:
        say(error.format_message())
        sys.exit(WRONG_USAGE)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "gistmill"
        say(f"Error: {error.format_message()}\nSee `{command} --help`.")
        sys.exit(WRONG_USAGE)
    except Stopped as stopped:
        say(f"Stopped by {stopped}.")
        sys.exit(FAILED)
    except Exception as error:
        if os.environ.get("GISTMILL_DEBUG"):
            raise
        say(f"Error: {describe(error)}")
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
