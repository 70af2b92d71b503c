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
@click.option(
    "--language",
    "languages",
    multiple=True,
    help="A language of your imitation items; may be repeated. Default: those fetched before, or else German.",
)
@click.option(
    "--speech",
    type=click.Choice(["tiny", "base", "small"]),
    is_flag=False,
    flag_value="small",
    help="Also the Whisper that transcribes recordings, small unless you name another.",
)
def command(folder: Path | None, check: bool, languages: tuple[str, ...], speech: str | None) -> None:
    """Fetch the models ahead of a test day, and replace damaged ones.

    Afterwards Rotstift needs no network. On a machine without one, set ROTSTIFT_MODELS to a folder made with --to.
    """
    from rotstift.language.codes import language_code
    from rotstift.models import missing_models, needed_models
    from rotstift.models.catalogue import MASKED_MODELS, SPEECH_MODELS, TRAINING_MODEL
    from rotstift.models.hub import FOLDER_VARIABLE, copy_model, damaged, expected_folder, is_present, is_sound, repair
    from rotstift.models.network import Network

    if folder is not None and check:
        raise click.UsageError(f"Give --to or --check. To check a folder, set {FOLDER_VARIABLE} to it.")
    codes = list(map(language_code, languages))
    needed = needed_models(codes)
    hearing = [SPEECH_MODELS[speech]] if speech else []
    if folder is not None:
        for model in (*needed, *hearing):
            click.echo(f"Copied {model.name} to {copy_model(model, folder)}")
        click.echo(f"Take {folder} to the other machine, and set {FOLDER_VARIABLE} to it there.")
    else:
        if check and (missing := missing_models(codes)):
            again = "".join(f" --language {code}" for code in codes)
            raise click.ClickException(f"Not on this machine: {', '.join(missing)}. Run: rotstift models{again}")
        for model in (*needed, TRAINING_MODEL) if is_present(TRAINING_MODEL) else needed:
            if not check:
                repair(model)
            elif not is_sound(model, expected_folder(model)):
                raise damaged(expected_folder(model))
        for model in needed:
            Network(model).run([[0]])
            click.echo(f"Ready: {model.name} {model.purpose}.\n  {expected_folder(model)}")
        if speech:
            _ready_speech(speech, check)
        click.echo("These models run, and need no network from here on.")
    for code, model in MASKED_MODELS.items():
        if model not in needed:
            click.echo(
                f"Left out: the model that {model.purpose} ({model.megabytes} MB). Add it with --language {code}."
            )


def _ready_speech(size: str, check: bool) -> None:
    """Fetch or check a speech model, and the libraries that run it."""
    import numpy as np

    from rotstift.models.catalogue import SPEECH_MODELS
    from rotstift.models.hub import expected_folder, is_sound, repair
    from rotstift.speech import RATE, has_extra, speech_model

    model = SPEECH_MODELS[size]
    if not check:
        repair(model)
    elif not (has_extra() and is_sound(model, expected_folder(model))):
        raise click.ClickException(f"{model.name} is missing, or cannot run. Run: rotstift models --speech {size}")
    speech_model(size).take_in(np.zeros(RATE, np.float32), "en")
    click.echo(f"Ready: {model.name} {model.purpose}.\n  {expected_folder(model)}")
