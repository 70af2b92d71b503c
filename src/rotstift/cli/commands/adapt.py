"""`rotstift adapt`: compare the imitation scores with the user's raters, and adapt the rubric to them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rotstift.cli.commands.rubric import check_new_rubric_file, write_rubric
from rotstift.cli.imitation import imitation_languages, rubric_option
from rotstift.cli.languages import language_option
from rotstift.cli.progress import progress_bar
from rotstift.cli.reading import read_files, reading_options
from rotstift.errors import InputError

if TYPE_CHECKING:
    from rotstift.imitation import Adaptation


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", "out", type=click.Path(path_type=Path), help="A new file for the adapted rubric, if it helps."
)
@rubric_option
@language_option
@click.option("--scorer", type=click.Choice(["hybrid", "rules"]), default="hybrid", show_default=True)
@reading_options
def command(
    files: Sequence[Path], out: Path | None, rubric: str, language: str | None, scorer: str, **reading: Any
) -> None:
    """Adapt an imitation rubric to your raters.

    FILES are as for `rotstift score`, with the raters' scores in a column `human_score` or `score`. Rows without one
    are passed over, and so are scores that Rotstift itself gave.
    """
    from rotstift.imitation import compare_with_raters, load_rubric
    from rotstift.imitation.rubric.adaptation import one_language

    if out is not None:
        check_new_rubric_file(out)
    rules = load_rubric(rubric)
    sitting = read_files(files, **reading)
    languages = imitation_languages(sitting, rules, language)
    rated = [response for response in sitting.responses if response.score is not None and response.item in languages]
    if not rated:
        raise InputError(
            "No response has a score from a person. Put the raters' scores in a column “human_score”, "
            "or name their column with --column score=NAME."
        )
    items = [response.item for response in rated]
    code = one_language(languages[item] for item in items)
    pairs = [(response.stimulus, response.text) for response in rated]
    scores = [response.score for response in rated if response.score is not None]
    with progress_bar("Trying settings") as progress:
        adaptation = compare_with_raters(pairs, scores, items, rules, code, scorer, progress=progress)
    click.echo("\n".join(_report(adaptation)))
    if adaptation.helps and out is not None:
        write_rubric(adaptation.rubric.text, out)
    elif adaptation.helps:
        click.echo("To keep the adapted rubric, run this again with -o FILE.toml")


def _report(adaptation: "Adaptation") -> Iterator[str]:
    yield f"\nResponses scored by people: {adaptation.responses}\n"
    yield f"{'Deciding category':<28}{'Responses':>10}{'Raters higher':>15}{'Raters lower':>14}"
    for row in adaptation.disagreements:
        yield f"{row.category.value:<28}{row.responses:>10}{row.raters_higher:>15}{row.raters_lower:>14}"
    yield f"\n{'Agreement':<28}{'Exact':>10}{'QWK':>15}"
    for name, figures in (("Before", adaptation.before), ("Adapted, cross-validated", adaptation.after)):
        kappa = "undefined" if figures.qwk is None else f"{figures.qwk:.3f}"
        yield f"{name:<28}{figures.accuracy:>10.1%}{kappa:>15}"
    if adaptation.helps:
        yield "\nAdapting helps. It changes:"
        yield from (f"  {setting}" for setting in adaptation.changes)
    else:
        yield "\nAdapting brings no reliable gain. Keep the rubric as it is; nothing was written."
