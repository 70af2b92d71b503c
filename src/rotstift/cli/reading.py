"""The options and steps of every command that reads a sitting from files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from rotstift.cli.options import together
from rotstift.tables import ATTEMPT_RULES, ROLES, ColumnsNeeded, Sitting, read_sitting
from rotstift.tables.sitting import folder_entries


def _columns(context: click.Context, parameter: click.Parameter, pairs: Sequence[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        role, equals, name = pair.partition("=")
        if not equals or role.lower() not in ROLES:
            raise click.BadParameter(f"Write ROLE=NAME, such as response=Eingabe. The roles are: {', '.join(ROLES)}.")
        columns.setdefault(role.lower(), []).append(name)
    return columns


# Gives a command the keyword arguments items, columns, attempts and scale, to hand on to `read_files`.
reading_options = together(
    click.option(
        "--items",
        type=click.Path(dir_okay=False, path_type=Path),
        help="A table with each item's question, reference answers, keywords, scale or stimulus.",
    ),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_columns,
        help="Say which column is which, such as response=Eingabe or student=Code. May be repeated.",
    ),
    click.option(
        "--attempts",
        type=click.Choice(ATTEMPT_RULES),
        default="last",
        show_default=True,
        help="Which of a person's finished attempts counts.",
    ),
    click.option(
        "--scale", metavar="GRADES", help='The grades of items that have no scale, such as "0; 0.5; 1" or 0-4.'
    ),
)


def read_files(files: Sequence[Path], *, summary_to_stdout: bool = False, **options: Any) -> Sitting:
    """Read a sitting, and say what was found and what was left out."""
    try:
        sitting = read_sitting(*files, **options)
    except ColumnsNeeded as error:
        raise click.ClickException(f"{error}\nName a column with --column, as in --column response=NAME.") from error
    for line in sitting.summary.lines():
        click.echo(str(line), err=not summary_to_stdout)
    return sitting


def say_if_unscored(sitting: Sitting) -> None:
    """Warn that --use-scores will do nothing, if no response has a score."""
    if all(response.score is None for response in sitting.responses):
        click.echo(
            "No answer here has a score from a person, so --use-scores makes no decision. "
            "Put the raters' scores in a column “human_score”.",
            err=True,
        )


def input_files(files: Sequence[Path], items: Path | None = None) -> list[Path]:
    """Return every file that reading may touch, those inside folders too, so that no output replaces one."""
    found = list(files)
    for file in files:
        found += folder_entries(file) or ()
    return [*found, items] if items else found
