"""The command line. Each module of `commands` is one command, and imports its heavy libraries only when it runs."""

import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from rotstift.cli import commands
from rotstift.errors import RotstiftError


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
        try:
            return super().invoke(ctx)
        except RotstiftError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rotstift")
def main() -> None:
    """Score the free-text parts of language tests on your own machine. Start with: rotstift demo"""
