"""`rotstift train`: fine-tune the paper's neural scorer."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rotstift.cli.languages import language_option
from rotstift.cli.progress import progress_bar
from rotstift.cli.reading import read_files, reading_options
from rotstift.cli.training import pop_training_settings, training_options
from rotstift.language.items import choose_languages
from rotstift.tables.summary import quoted

if TYPE_CHECKING:
    from rotstift.experiments.fine_tuning import Epoch


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder for the model.",
)
@click.option("--rubric", default="weit", show_default=True, help="The rubric whose scale the scores are on.")
@click.option("--weighted/--unweighted", default=True, show_default=True, help="Give rare scores more weight.")
@language_option
@training_options
@reading_options
def command(files: tuple[Path, ...], output: Path, rubric: str, language: str | None, **options: Any) -> None:
    """Train the neural scorer of Chifligarov et al. on scored imitation responses.

    The defaults are the paper's. It needs the extra `research`, and uses a GPU where there is one.
    """
    from rotstift.experiments.split import scored_imitations
    from rotstift.experiments.training import train, with_encoder
    from rotstift.imitation import load_rubric

    settings, rules = pop_training_settings(options), load_rubric(rubric)
    sitting = read_files(files, **options)
    responses, left_out = scored_imitations(sitting.responses, rules)
    rated = {response.item for response in responses}
    items = [replace(item, language=language or item.language) for item in sitting.items if item.id in rated]
    languages = choose_languages(items, responses, among=rules.languages)
    settings = with_encoder(settings, languages.codes.values())
    for message in (*left_out, *languages.notes()):
        click.echo(message, err=True)
    if languages.unclear:
        click.echo(
            f"The language of these items is unclear: {quoted(languages.unclear)}. Name it with --language.", err=True
        )
    click.echo(f"Training starts from {settings.encoder}.", err=True)
    with progress_bar("Training") as progress:
        training = train(responses, output, rubric, settings, progress, _print_epoch)
    best = training.best
    click.echo(
        f"Trained on {training.responses} responses ({training.device}). Kept epoch {best.number} of "
        f"{len(training.epochs)}, which scored {best.validation_accuracy:.0%} of the "
        f"{training.validation_responses} validation responses right.\n"
        f"Use it with: rotstift score FILE --scorer neural --model {output}"
        + ("" if rubric == "weit" else f" --rubric {rubric}")
        + (f" --language {language}" if language else "")
    )


def _print_epoch(epoch: "Epoch") -> None:
    from tqdm import tqdm

    tqdm.write(
        f"Epoch {epoch.number}: training loss {epoch.training_loss:.3f}, validation loss {epoch.validation_loss:.3f}, "
        f"validation accuracy {epoch.validation_accuracy:.2f}"
    )
