"""The options and steps of the commands that write an HTML report."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rotstift.cli.options import together
from rotstift.files import check_output, replacing

if TYPE_CHECKING:
    from rotstift.report.document import Document


# Gives a command the keyword arguments output and as_json.
report_options = together(
    click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The HTML report. The default is named after the file and goes into the current folder; "
        "with --json, none is written unless it is named.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON."),
)


def check_report(path: Path, inputs: Sequence[Path]) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("The report is a web page. End its name with .html.", param_hint="--output")
    check_output(path, inputs)


def write_report(path: Path, html: str, inputs: Sequence[Path]) -> None:
    with replacing(path, inputs) as scratch:
        scratch.write_text(html, encoding="utf-8")


def reporter(
    output: Path | None, as_json: bool, inputs: Sequence[Path], suffix: str
) -> Callable[["Document", dict[str, Any]], None]:
    """Refuse a bad output before the long work, and return what delivers the report and the figures after it."""
    path = output or (None if as_json else Path(f"{inputs[0].resolve().stem}-{suffix}.html"))
    if path:
        check_report(path, inputs)

    def deliver(report: "Document", figures: dict[str, Any]) -> None:
        click.echo(json.dumps(figures, allow_nan=False) if as_json else report.text())
        if path:
            write_report(path, report.html(), inputs)
            click.echo(f"\nThe report, with its plots, is in {path}", err=True)

    return deliver
