"""The command line. Each module of `commands` is one command, and imports its heavy libraries only when it runs."""

import gc
import io
import signal
import sys
from contextlib import suppress
from functools import partial
from typing import Any

import click

from rotstift.cli.commands import COMMANDS
from rotstift.errors import RotstiftError
from rotstift.files import clear_leftovers

# A request to end, a closed terminal, and on Windows Ctrl-Break or a closed console.
_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


class _Program(click.Group):
    """Runs a command: clears up after earlier runs first, and shows expected errors without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        # Redirected output on Windows has a narrow code page; learners' text must not crash a summary.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        _end_as_by_ctrl_c(ctx)
        collect_garbage_less_often()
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


def collect_garbage_less_often() -> None:
    """Keep Python from searching a large sitting for garbage again and again, which is a fifth of opening it."""
    gc.set_threshold(20_000)


def _end_as_by_ctrl_c(ctx: click.Context) -> None:
    """Treat the system's requests to end like Ctrl-C, so that scratch files are removed and the project is closed."""
    with suppress(ValueError):  # Only the main thread can take signals.
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                previous = signal.signal(number, _interrupt)
                ctx.call_on_close(partial(signal.signal, number, previous))


def _interrupt(number: int, frame: object) -> None:
    # A closing terminal sends its signal twice, and the second must not break off the clearing up.
    signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _drop_unwritable_output() -> None:
    """Close standard output if it cannot be written. Python would try again at exit, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


@click.group(cls=_Program, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rotstift")
def main() -> None:
    """Score the free-text parts of language tests on your own machine. Start with: rotstift demo"""
