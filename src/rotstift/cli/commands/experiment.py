"""`rotstift experiment`: the imitation paper's comparison of scorers."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from rotstift.cli.imitation import rubric_option
from rotstift.cli.languages import language_option, settle_languages
from rotstift.cli.progress import progress_bar
from rotstift.cli.reading import input_files, read_files, reading_options
from rotstift.cli.reporting import report_options, reporter
from rotstift.cli.training import pop_training_settings, training_options
from rotstift.experiments.settings import SCORERS
from rotstift.records import Progress


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@report_options
@click.option(
    "--scorer",
    "scorers",
    multiple=True,
    type=click.Choice(list(SCORERS)),
    help="A scorer to test. May be repeated. The default is all that suit the rubric and the language.",
)
@rubric_option
@language_option
@click.option("--unknown", multiple=True, metavar="ITEM", help="An item to hold out as unknown. May be repeated.")
@click.option(
    "--models",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the trained models in this folder, and use them again when the data and settings are the same.",
)
@click.option("--as-shipped", is_flag=True, help="Never refit rules and hybrid, even if they have met a test stimulus.")
@training_options
@reading_options
def command(
    files: tuple[Path, ...],
    output: Path | None,
    as_json: bool,
    scorers: tuple[str, ...],
    rubric: str,
    language: str | None,
    unknown: tuple[str, ...],
    models: Path | None,
    as_shipped: bool,
    **options: Any,
) -> None:
    """Compare scorers on scored imitation responses, by the design of Chifligarov et al.

    The paper's scorers need the extra `research`. The two neural ones are trained first, which takes minutes on a GPU
    and can take hours without one.
    """
    from rotstift.experiments.imitation import one_language, run_imitation
    from rotstift.experiments.split import scored_imitations
    from rotstift.imitation import load_rubric
    from rotstift.report.imitation import imitation_report

    settings = pop_training_settings(options)
    deliver = reporter(output, as_json, input_files(files, options["items"]), "experiment")
    sitting = read_files(files, **options)
    rules = load_rubric(rubric)
    rated = {response.item for response in scored_imitations(sitting.responses, rules)[0]}
    items = [item for item in sitting.items if item.id in rated]
    language = one_language(settle_languages(items, sitting.responses, language, rules).values())
    with ExitStack() as stack:
        bars: dict[str, Progress] = {}

        def progress(scorer: str, done: int, total: int) -> None:
            if scorer not in bars:
                stack.close()
                bars[scorer] = stack.enter_context(progress_bar(scorer))
            bars[scorer](done, total)

        experiment = run_imitation(
            sitting.responses,
            scorers,
            rubric,
            language,
            unknown_items=unknown,
            refit=not as_shipped,
            settings=settings,
            models=models,
            progress=progress,
        )
    deliver(imitation_report(experiment, ", ".join(file.name for file in files)), experiment.to_json())
