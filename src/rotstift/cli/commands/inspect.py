"""`rotstift inspect`: what an import would find."""

from collections import Counter
from pathlib import Path
from textwrap import shorten
from typing import Any

import click

from rotstift.cli.reading import read_files, reading_options


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@reading_options
def command(files: tuple[Path, ...], **options: Any) -> None:
    """Show what an import would find in FILES, and what it would leave out. Nothing is written."""
    sitting = read_files(files, summary_to_stdout=True, **options)
    answers = Counter(response.item for response in sitting.responses)
    blanks = Counter(response.item for response in sitting.responses if not response.text)
    click.echo(f"\n{'answers':>7}  {'blank':>5}  {'kind':<12}  item")
    for item in sitting.items:
        text = item.stimulus or item.question
        label = item.id if text in ("", item.id) else f"{item.id}: {text}"
        kind = item.kind.value if item.included else "not graded"
        scale = f"  [{item.scale}]" if item.scale else ""
        click.echo(
            f"{answers[item.id]:>7}  {blanks[item.id]:>5}  {kind:<12}  {shorten(label, 80, placeholder='…')}{scale}"
        )
