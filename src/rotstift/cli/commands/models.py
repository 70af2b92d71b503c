"""`rotstift models`: fetch, copy or check the models."""

from pathlib import Path

import click


@click.command()
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Copy the models into this folder, for a machine without internet.",
)
@click.option("--check", is_flag=True, help="Download nothing; fail if a model is missing, damaged or does not run.")
def command(folder: Path | None, check: bool) -> None:
    """Fetch all models ahead of a test day, and replace damaged ones.

    Afterwards Rotstift needs no network. On a machine without one, set ROTSTIFT_MODELS to a folder made with --to.
    """
    from rotstift.models import missing_models
    from rotstift.models.catalogue import TRAINING_MODEL, WORKING_MODELS
    from rotstift.models.hub import FOLDER_VARIABLE, copy_model, damaged, expected_folder, is_present, is_sound, repair
    from rotstift.models.network import Network

    if folder is not None and check:
        raise click.UsageError(f"Give --to or --check. To check a folder, set {FOLDER_VARIABLE} to it.")
    if folder is not None:
        for model in WORKING_MODELS:
            click.echo(f"Copied {model.name} to {copy_model(model, folder)}")
        click.echo(f"Take {folder} to the other machine, and set {FOLDER_VARIABLE} to it there.")
        return
    if check and (missing := missing_models()):
        raise click.ClickException(f"Not on this machine: {', '.join(missing)}. Run: rotstift models")
    models = (*WORKING_MODELS, TRAINING_MODEL) if is_present(TRAINING_MODEL) else WORKING_MODELS
    for model in models:
        if not check:
            repair(model)
        elif not is_sound(model, expected_folder(model)):
            raise damaged(expected_folder(model))
    for model in WORKING_MODELS:
        Network(model).run([[0]])
        click.echo(f"Ready: {model.name} {model.purpose}.\n  {expected_folder(model)}")
    click.echo("All models run. Rotstift needs no network from here on.")
