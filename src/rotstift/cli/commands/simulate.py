"""`rotstift simulate`: effort against accuracy on answers that have grades."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from rotstift.cli.languages import language_option, report_languages
from rotstift.cli.progress import progress_bar
from rotstift.cli.reading import input_files, read_files, reading_options
from rotstift.cli.reporting import report_options, reporter
from rotstift.experiments.settings import DEFAULT_METHODS, FEWEST_ANSWERS, METHODS, ORDERS

_EFFORT_ONLY = {"methods": "--method", "target": "--target", "all_responses": "--all-responses"}


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@report_options
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(list(METHODS)),
    default=DEFAULT_METHODS,
    show_default=True,
    help="A method to simulate. May be repeated.",
)
@click.option(
    "--target",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.95,
    show_default=True,
    help="The accuracy at which the stop rule is to stop.",
)
@click.option("--no-embeddings", is_flag=True, help="Compare answers by their wording alone. Needs no model.")
@click.option("--all-responses", is_flag=True, help="Count accuracy over responses, not over distinct answers.")
@click.option("--clustering", is_flag=True, help="Run the experiments of Horbach et al. (2014) instead.")
@click.option(
    "--orders",
    type=click.IntRange(1, 1000),
    default=ORDERS,
    show_default=True,
    help="With --clustering: the number of random orders.",
)
@click.option(
    "--fewest",
    type=click.IntRange(min=2),
    default=FEWEST_ANSWERS,
    show_default=True,
    help="Leave out questions with fewer distinct answers.",
)
@language_option
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True, help="For all random choices.")
@reading_options
def command(
    files: tuple[Path, ...],
    output: Path | None,
    as_json: bool,
    methods: tuple[str, ...],
    target: float,
    no_embeddings: bool,
    all_responses: bool,
    clustering: bool,
    orders: int,
    fewest: int,
    language: str | None,
    seed: int,
    **reading: Any,
) -> None:
    """Show how much grading each method needs, on short answers that already have grades.

    A simulated rater gives the file's grade to whatever a method asks for.
    """
    if clustering:
        _refuse_unused(_EFFORT_ONLY, "with")
    else:
        _refuse_unused({"orders": "--orders"}, "without")
    deliver = reporter(output, as_json, input_files(files, reading["items"]), "clustering" if clustering else "effort")
    sitting = read_files(files, **reading)

    from rotstift.experiments.corpus import graded_corpus

    corpus = graded_corpus(sitting.responses, sitting.items, language, fewest)
    report_languages(corpus.languages)
    subtitle = ", ".join(file.name for file in files)
    if clustering:
        from rotstift.experiments.clustering import run_clustering
        from rotstift.report.clustering import clustering_report

        with progress_bar("Clustering") as progress:
            experiment = run_clustering(corpus, orders, seed, progress)
        deliver(clustering_report(experiment, subtitle), experiment.to_json())
    else:
        from rotstift.experiments.effort import EffortSettings, simulate_effort
        from rotstift.report.effort import effort_report

        settings = EffortSettings(target, not no_embeddings, all_responses, seed)
        with progress_bar("Simulating") as progress:
            simulation = simulate_effort(corpus, methods, settings, progress)
        deliver(effort_report(simulation, subtitle), simulation.to_json())


def _refuse_unused(options: dict[str, str], relation: str) -> None:
    for name, flag in options.items():
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{flag} has no effect {relation} --clustering. Leave it out.")
