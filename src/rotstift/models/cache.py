"""The converted models in the user's cache folder. A model's folder there is either whole or absent."""

import os
import shutil
from pathlib import Path

from filelock import FileLock

from rotstift.errors import ModelError
from rotstift.files import CACHE_VARIABLE, cache_folder
from rotstift.models.catalogue import Pretrained
from rotstift.models.convert import convert
from rotstift.models.engine import load_engine
from rotstift.models.hub import WAYS_OUT, damaged, is_sound, model_folder

# Raise this when the conversion changes: it is part of the folders' names and of the keys of cached vectors.
FORMAT = 1


def converted_folder(model: Pretrained) -> Path:
    """Return the folder of the converted model, fetching and converting it first if need be."""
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


def _convert_once(model: Pretrained, source: Path, folder: Path) -> None:
    """Convert under a lock, so that only one of several processes does the work."""
    load_engine()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = folder.with_name(f"{folder.name}.partial")
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.is_dir():
            return
        if not is_sound(model, source):
            raise damaged(source)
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
