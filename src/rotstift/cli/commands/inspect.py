"""`rotstift inspect`: what an import would find."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

import click

from rotstift.cli.languages import language_option
from rotstift.cli.reading import read_files, reading_options
from rotstift.language import codes_with_grammar
from rotstift.language.items import choose_languages
from rotstift.tables import ATTEMPT_NAMES, ENCODINGS, ITEM_ORIGINS, PEOPLE_ORIGINS, Plan, Preview, ReadingError, Sitting
from rotstift.tables.summary import listed, quoted

_CELL_WIDTH = 40
_NAMED_SOURCES = 3


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print only the plan, as JSON to edit and to give to --plan.")
@language_option
@reading_options
def command(files: tuple[Path, ...], as_json: bool, language: str | None, **options: Any) -> None:
    """Show the plan by which FILES are read, what an import would find, and what it would leave out."""

    def show(plan: Plan, previews: Sequence[Preview]) -> None:
        # Escaped JSON survives any console's encoding on its way into a file.
        click.echo(json.dumps(plan.to_json(), indent=2) if as_json else "\n".join(_plan_lines(plan, previews)))

    try:
        sitting = read_files(files, summary_to_stdout=not as_json, language=language, **options)
    except (ReadingError, click.ClickException) as error:
        refusal = error if isinstance(error, ReadingError) else error.__cause__
        if isinstance(refusal, ReadingError) and refusal.previews:
            show(refusal.plan, refusal.previews)
        raise
    if not as_json:
        _show_items(sitting, language)
    show(sitting.plan, sitting.previews)


def _plan_lines(plan: Plan, previews: Sequence[Preview]) -> Iterator[str]:
    for table, preview in zip(plan.tables, previews, strict=True):
        yield f"\nPlan for {listed(preview.sources, _NAMED_SOURCES)}"
        parts = {
            "platform": table.platform,
            "encoding": ENCODINGS.get(preview.encoding, preview.encoding),
            "sheets": ",".join(map(str, preview.read_worksheets)),
            "header row": preview.header_row,
            "rows": ", ".join(map(str, table.rows)),
            "not rows": ", ".join(map(str, table.skip)),
            "people": f"{table.people}: {PEOPLE_ORIGINS[table.people]}",
            "items from": f"{table.items}: {ITEM_ORIGINS[table.items]}",
            "attempts": preview.has_attempts and f"{plan.attempts}: {ATTEMPT_NAMES[plan.attempts]}",
            "language": plan.language,
        }
        yield from (f"  {name:<13}  {value}" for name, value in parts.items() if value)
        yield f"\n  {'role':<13}  {'column':<{_CELL_WIDTH}}  first value"
        for at, (header, role) in enumerate(zip(preview.headers, preview.roles, strict=True)):
            first = next((row[at] for row in preview.rows if row[at].strip()), "")
            yield f"  {role:<13}  {_cut(header):<{_CELL_WIDTH}}  {_cut(first)}".rstrip()


def _cut(cell: str) -> str:
    line = " ".join(cell.split())
    return line if len(line) <= _CELL_WIDTH else f"{line[: _CELL_WIDTH - 1]}…"


def _show_items(sitting: Sitting, language: str | None) -> None:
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
