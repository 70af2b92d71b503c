"""`rotstift rubric`: a copy of a shipped rubric, to edit."""

from pathlib import Path

import click

from rotstift.errors import OutputError
from rotstift.files import check_output, replacing


@click.command()
@click.argument("name", default="weit")
@click.option(
    "-o", "--output", "out", type=click.Path(dir_okay=False, path_type=Path), help="A new file to write it to."
)
def command(name: str, out: Path | None) -> None:
    """Copy an imitation rubric, to edit it.

    NAME is weit (the default), ortega, binary, points or structure. Given the path of your own rubric, this checks it.
    """
    from rotstift.imitation import RUBRIC_NAMES, load_rubric

    text = load_rubric(name).text
    if out is None:
        click.echo(text.encode("utf-8"), nl=False)
    else:
        write_rubric(text, out)
    if name not in RUBRIC_NAMES:
        click.echo(f"{name} is a valid rubric.", err=True)


def check_new_rubric_file(path: Path) -> None:
    check_output(path)
    if path.exists():
        raise OutputError("{file} exists and may hold your edits. Choose another name, or delete it first.", file=path)


def write_rubric(text: str, path: Path) -> None:
    check_new_rubric_file(path)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
    click.echo(f"Wrote {path}. Use it with: rotstift score FILE --rubric {path}", err=True)
