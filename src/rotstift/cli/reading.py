"""The options and steps of every command that reads a sitting from files."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from rotstift.cli.options import together
from rotstift.errors import InputError
from rotstift.tables import (
    ATTEMPT_RULES,
    ITEM_ORIGINS,
    PEOPLE_ORIGINS,
    ROLES,
    ColumnsNeeded,
    Plan,
    ReadingError,
    Sitting,
    read_sitting,
)
from rotstift.tables.formats.opening import read_text
from rotstift.tables.platforms.recognise import PLAIN, PLATFORMS
from rotstift.tables.sitting import folder_entries


def _columns(context: click.Context, parameter: click.Parameter, pairs: Sequence[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        role, equals, name = pair.partition("=")
        if not equals or role.lower() not in ROLES:
            raise click.BadParameter(f"Write ROLE=NAME, such as response=Eingabe. The roles are: {', '.join(ROLES)}.")
        columns.setdefault(role.lower(), []).append(name)
    return columns


def _plan(context: click.Context, parameter: click.Parameter, path: Path | None) -> Plan | None:
    try:
        return None if path is None else Plan.from_json(json.loads(read_text(path)))
    except InputError as error:
        raise click.BadParameter(str(error)) from error
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"{path} is not JSON: {error}") from error


def _positions(context: click.Context, parameter: click.Parameter, text: str | None) -> list[int]:
    try:
        return [int(part) for part in text.split(",")] if text else []
    except ValueError as error:
        raise click.BadParameter("Give the sheets' places in the workbook, such as 2 or 2,3.") from error


# Gives a command the keyword arguments of `read_sitting`, to hand on to `read_files`.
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
        help="Which of a person's attempts counts.  [default: the one that the platform marks, else the last]",
    ),
    click.option(
        "--scale", metavar="GRADES", help='The grades of items that have no scale, such as "0; 0.5; 1" or 0-4.'
    ),
    click.option("--people", type=click.Choice(list(PEOPLE_ORIGINS)), help="What names the people."),
    click.option("--items-from", type=click.Choice(list(ITEM_ORIGINS)), help="What names the items."),
    click.option(
        "--sheets", "worksheets", metavar="1,2", callback=_positions, help="The sheets to read, by their place."
    ),
    click.option("--header-row", type=click.IntRange(min=1), metavar="ROW", help="The row that holds the headers."),
    click.option(
        "--rows",
        multiple=True,
        metavar="NAME=VALUE",
        help="Read only the rows with this value in a column. | divides values, and * is any text. May be repeated.",
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of text files, such as cp1250.  [default: detected]"),
    click.option(
        "--platform",
        type=click.Choice([PLAIN, *PLATFORMS]),
        metavar="NAME",
        help=f"Recognise only this platform, such as moodle. “{PLAIN}” reads any file as a table of your own.",
    ),
    click.option(
        "--plan",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_plan,
        help="Read by a plan that “rotstift inspect --json” printed. Other options overrule it.",
    ),
)


def read_files(files: Sequence[Path], *, summary_to_stdout: bool = False, **options: Any) -> Sitting:
    """Read a sitting, and say what was found and what was left out."""
    try:
        sitting = read_sitting(*files, **options)
    except ReadingError as error:
        if not (advice := advice_on(error)):
            raise
        raise click.ClickException("\n".join([str(error), *advice])) from error
    for line in sitting.summary.lines():
        click.echo(str(line), err=not summary_to_stdout)
    return sitting


def advice_on(error: ReadingError) -> list[str]:
    """Return the options that would let a reading go on: each choice, and how to name a column."""
    lines = [f"  {choice.sentence}\n      {choice.option}" for choice in error.choices]
    if isinstance(error, ColumnsNeeded):
        lines.append("Name a column with --column, as in --column response=NAME.")
    return lines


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
