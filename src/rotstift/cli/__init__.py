"""The command line. Each module of `commands` is one command, and imports its heavy libraries only when it runs."""

import io
import signal
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from rotstift.cli import commands
from rotstift.errors import RotstiftError
from rotstift.files import clear_leftovers

# A request to end, a closed terminal, and on Windows Ctrl-Break or a closed console.
_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(file.stem for file in Path(commands.__file__).parent.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Redirected output on Windows has a narrow code page; learners' text must not crash a summary.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        _end_as_by_ctrl_c(ctx)
        for leftover in clear_leftovers():
            click.echo(f"An earlier run left {leftover}, which may hold learners' data. Please delete it.", err=True)
        try:
            return super().invoke(ctx)
        except RotstiftError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # The reader has seen enough, and click ends quietly.
        except OSError as error:
            _drop_unwritable_output()
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(
                f"Reading or writing failed ({place}{error.strerror or error}). Check free space and permissions."
            ) from error


def _end_as_by_ctrl_c(ctx: click.Context) -> None:
    """When the system asks the program to end, it still removes its scratch files and closes its project."""
    with suppress(ValueError):  # Only the main thread can take signals.
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                ctx.call_on_close(partial(signal.signal, number, signal.signal(number, _interrupt)))


def _interrupt(number: int, frame: object) -> None:
    # A closing terminal sends its signal twice, and the second must not break off the clearing up.
    signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _drop_unwritable_output() -> None:
    """Python would try it once more at exit, and fail with a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rotstift")
def main() -> None:
    """Score the free-text parts of language tests on your own machine. Start with: rotstift demo"""
