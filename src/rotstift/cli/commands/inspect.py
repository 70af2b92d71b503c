"""`rotstift inspect`: what an import would find."""

from collections import Counter
from pathlib import Path
from textwrap import shorten
from typing import Any

import click

from rotstift.cli.languages import language_option
from rotstift.cli.reading import read_files, reading_options
from rotstift.language import codes_with_grammar
from rotstift.language.items import choose_languages
from rotstift.tables.summary import quoted


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@language_option
@reading_options
def command(files: tuple[Path, ...], language: str | None, **options: Any) -> None:
    """Show what an import would find in FILES, and what it would leave out. Nothing is written."""

    sitting = read_files(files, summary_to_stdout=True, **options)
    graded = [item for item in sitting.items if item.included]
    languages = choose_languages(graded, sitting.responses, language or "", among=codes_with_grammar())
    for note in languages.notes():
        click.echo(str(note))
    if languages.unclear:
        click.echo(f"The language of these items is unclear: {quoted(languages.unclear)}. Name it with --language.")
    responses = Counter(response.item for response in sitting.responses)
    blanks = Counter(response.item for response in sitting.responses if not response.text)
    scored = Counter(response.item for response in sitting.responses if response.score is not None)
    click.echo(f"\n{'answers':>7}  {'blank':>5}  {'scored':>6}  {'kind':<12}  item")
    for item in sitting.items:
        text = item.stimulus or item.question
        label = shorten(item.id if text in ("", item.id) else f"{item.id}: {text}", 80, placeholder="…")
        kind = item.kind.value if item.included else "not graded"
        scale = f"  [{item.scale}]" if item.scale else ""
        click.echo(f"{responses[item.id]:>7}  {blanks[item.id]:>5}  {scored[item.id]:>6}  {kind:<12}  {label}{scale}")
