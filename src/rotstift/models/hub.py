"""Finding, checking and downloading the models' published files.

They are in a folder that the user names, or in the Hugging Face hub's cache after one download.
"""

import hashlib
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from rotstift.errors import ModelError
from rotstift.files import replacing
from rotstift.messages import Message
from rotstift.models.catalogue import MASKED_MODELS, MODELS, SPEECH_MODELS, WORKING_MODELS, Pretrained
from rotstift.records import Progress

FOLDER_VARIABLE = "ROTSTIFT_MODELS"
_QUIET_SECONDS = 0.5  # Tiny files get no progress bar.

WAYS_OUT = Message(
    "To work without models, grade short answers by their wording alone (--no-embeddings; in Python, "
    "embeddings=False) and score imitations with --scorer rules."
)

# The hub's client reads this when it is first imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def model_folder(name_or_folder: str | Path, progress: Progress | None = None) -> Path:
    """Return the folder of a model's published files, downloading them only if they are not on this machine."""
    model = MODELS.get(str(name_or_folder))
    if model is None:
        if not (Path(name_or_folder) / "config.json").is_file():
            raise ModelError(
                "{name} is neither a folder with a model's config.json nor one of these models: {known}.",
                name=name_or_folder,
                known=", ".join(MODELS),
            )
        return Path(name_or_folder)
    if is_present(model):
        return expected_folder(model)
    if os.environ.get(FOLDER_VARIABLE) and model in WORKING_MODELS:
        raise ModelError(
            "{variable} names the folder for models, but {folder} is missing or incomplete. Fill it with "
            "“{command} --to FOLDER” on a machine that is online. {ways_out}",
            command=_command_for(model),
            variable=FOLDER_VARIABLE,
            folder=expected_folder(model),
            ways_out=WAYS_OUT,
        )
    return _download(model, progress)


def _command_for(model: Pretrained) -> str:
    """Return the command that fetches this model."""
    options = [f" --language {code}" for code, own in MASKED_MODELS.items() if own is model]
    options += [f" --speech {size}" for size, own in SPEECH_MODELS.items() if own is model]
    return "rotstift models" + "".join(options)


def _command_for_folder(snapshot: Path) -> str:
    found = (model for model in MODELS.values() if model.revision == snapshot.name)
    return next(map(_command_for, found), "rotstift models")


def expected_folder(model: Pretrained) -> Path:
    """Return where the model's files belong.

    The folder that the user names must hold the working models, and may hold the one for training.
    """
    if chosen := os.environ.get(FOLDER_VARIABLE):
        folder = Path(chosen).expanduser() / model.folder_name
        if model in WORKING_MODELS or _holds(folder, model):
            return folder
    return _snapshot(model)


def is_present(model: Pretrained) -> bool:
    return _holds(expected_folder(model), model)


def is_sound(model: Pretrained, folder: Path) -> bool:
    """Return whether the folder holds the published files, undamaged."""
    try:
        for name in model.files:
            if name.endswith("config.json"):
                json.loads((folder / name).read_bytes())
        digest = hashlib.sha256((folder / model.tokenizer).read_bytes())
        with (folder / "model.safetensors").open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest() == model.sha256
    except (FileNotFoundError, ValueError):
        return False


def damaged(folder: Path) -> ModelError:
    """Return the error for damaged files, with the remedy that suits their folder."""
    if folder.parent.name == "snapshots":
        remedy = Message("Run “{command}”, which fetches them again.", command=_command_for_folder(folder))
    else:
        remedy = Message("Fill the folder again with “rotstift models --to FOLDER” on a machine that is online.")
    return ModelError(
        "The model files in {folder} are damaged, or not the ones that Rotstift needs. {remedy} {ways_out}",
        folder=folder,
        remedy=remedy,
        ways_out=WAYS_OUT,
    )


def repair(model: Pretrained) -> None:
    """Make sure that the model is here and sound. Damaged files in the hub's cache are fetched again."""
    folder = model_folder(model.name)
    if folder == _snapshot(model):
        _sound_snapshot(model)
    elif not is_sound(model, folder):
        raise damaged(folder)


def _sound_snapshot(model: Pretrained) -> Path:
    """Return the model's folder in the hub's cache, after fetching what is missing or damaged."""
    folder = _snapshot(model)
    if not _holds(folder, model):
        _download(model, None)
    # Deleting the files would not do: the hub's client links the same bytes again from its store of blobs.
    if not is_sound(model, folder) and not is_sound(model, _download(model, None, afresh=True)):
        raise damaged(folder)
    return folder


def copy_model(model: Pretrained, folder: Path) -> Path:
    """Put the model where `ROTSTIFT_MODELS=folder` finds it, on this machine or another."""
    target = folder / model.folder_name
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(
            "The folder {folder} could not be made ({cause}). Choose another.", folder=target, cause=error.strerror
        ) from error
    source = expected_folder(model)
    if source == _snapshot(model) or not is_sound(model, source) or source.samefile(target):
        source = _sound_snapshot(model)
    for name in model.files:
        with replacing(target / name) as scratch:
            shutil.copyfile(source / name, scratch)
    return target


def _holds(folder: Path, model: Pretrained) -> bool:
    return all(os.path.isfile(folder / name) for name in model.files)  # noqa: PTH113 (False for an unreadable folder)


def _snapshot(model: Pretrained) -> Path:
    """Return the model's folder in the hub's documented cache layout.

    The hub's client names only files that exist, and importing it would add 0.15 s to every use of a model.
    """
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{model.name.replace('/', '--')}", "snapshots", model.revision)


def _download(model: Pretrained, progress: Progress | None, *, afresh: bool = False) -> Path:
    """Fetch the model's files into the hub's cache, saying so first. With `afresh`, replace those that are there."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    print(
        f"Downloading {model.name} ({model.megabytes} MB) from huggingface.co. It {model.purpose}. "
        f"{'This replaces damaged files' if afresh else 'This happens once'}, and none of your data is sent.",
        file=sys.stderr,
    )
    earlier_parts = _partial_files(model)
    try:
        # A download would keep retrying for half a minute. One plain request shows at once that there is no network.
        get_hf_file_metadata(hf_hub_url(model.name, "config.json", revision=model.revision), token=False)
        for name in model.files:
            bar = _reporting_bar(progress if name == "model.safetensors" else None)
            # Where there are no links, older clients would leave a damaged copy in its place.
            if afresh:
                (_snapshot(model) / name).unlink(missing_ok=True)
            hf_hub_download(
                model.name, name, revision=model.revision, token=False, tqdm_class=bar, force_download=afresh
            )
    except Exception as error:  # The client passes on the errors of three libraries, which share no base class.
        raise ModelError(
            "The model {name} is not on this machine and could not be downloaded ({cause}). Check the connection, and "
            "that {folder} has free space and may be written; HF_HOME chooses another folder. Then run "
            "“{command}”. Or set {variable} to a folder filled with “{command} --to FOLDER” on another "
            "machine. {ways_out}",
            command=_command_for(model),
            name=model.name,
            cause=_first_cause(error),
            folder=_snapshot(model).parents[2],
            variable=FOLDER_VARIABLE,
            ways_out=WAYS_OUT,
        ) from error
    # The hub's client neither resumes nor removes what a killed process had fetched. A running one's part has grown.
    for part, _ in earlier_parts.items() & _partial_files(model).items():
        with suppress(OSError):
            part.unlink()
    return _snapshot(model)


def _partial_files(model: Pretrained) -> dict[Path, int]:
    """Return the unfinished downloads in the model's part of the hub's cache, with the times of their last change."""
    with suppress(OSError):
        return {part: part.stat().st_mtime_ns for part in _snapshot(model).parents[1].glob("blobs/*.incomplete")}
    return {}


def _first_cause(error: BaseException) -> str:
    """Return the first sentence of the error at the root of a chain."""
    while error.__cause__ is not None:
        error = error.__cause__
    cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return cause.strip().partition("\n")[0].partition(". ")[0] or type(error).__name__


def _reporting_bar(progress: Progress | None) -> Any:
    """Return a class of progress bar for the hub's client, which also tells `progress` the bytes done."""
    from tqdm import tqdm

    class DownloadBar(tqdm):  # type: ignore[misc]
        # Earlier clients pass a name that tqdm refuses, and switch the bar off, with its count, outside a terminal.
        def __init__(self, *arguments: Any, name: str = "", **options: Any) -> None:
            super().__init__(*arguments, **options | {"delay": _QUIET_SECONDS, "leave": False, "disable": False})

        def update(self, n: float = 1) -> None:
            super().update(n)
            if progress is not None and self.total:
                progress(int(self.n), int(self.total))

    return DownloadBar
