"""The converted models in the user's cache folder. A model's folder there is either whole or absent."""

import hashlib
import os
import shutil
from pathlib import Path

from rotstift.errors import ModelError
from rotstift.files import CACHE_VARIABLE, cache_folder
from rotstift.models.catalogue import Pretrained
from rotstift.models.hub import WAYS_OUT, model_folder

FORMAT = 1


def converted_folder(model: Pretrained) -> Path:
    source = model_folder(model.name)
    folder = cache_folder() / f"{model.folder_name}-{model.revision[:8]}-{FORMAT}"
    try:
        if not folder.is_dir():
            _convert_once(model, source, folder)
    except OSError as error:
        raise ModelError(
            "The model {name} could not be prepared in {folder} ({cause}). Free some space, or set {variable} to "
            "another folder. {ways_out}",
            name=model.name,
            folder=folder.parent,
            cause=error.strerror or error,
            variable=CACHE_VARIABLE,
            ways_out=WAYS_OUT,
        ) from error
    return folder


def damaged(folder: Path) -> ModelError:
    if folder.parent.name == "snapshots":
        # In the hub's cache these files are only links; the damaged data lies further up.
        folder = folder.parent.parent
    return ModelError(
        "The model files in {folder} are damaged, or not the ones that Rotstift needs. Delete that folder and fetch "
        "them again with “rotstift models”. {ways_out}",
        folder=folder,
        ways_out=WAYS_OUT,
    )


def _convert_once(model: Pretrained, source: Path, folder: Path) -> None:
    from filelock import FileLock

    from rotstift.models.convert import convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = folder.with_name(f"{folder.name}.partial")
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.is_dir():
            return
        _check_files(model, source)
        try:
            scratch.mkdir(exist_ok=True)  # One that a killed process left is overwritten.
            convert(source, scratch, model.layers)
            for path in scratch.iterdir():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            scratch.rename(folder)
        except (ValueError, KeyError) as error:
            raise damaged(source) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _check_files(model: Pretrained, source: Path) -> None:
    digest = hashlib.sha256((source / model.tokenizer).read_bytes())
    with (source / "model.safetensors").open("rb") as file:
        if hashlib.file_digest(file, lambda: digest).hexdigest() != model.sha256:
            raise damaged(source)
