"""The converted models in the user's cache folder. A model's folder there is either whole or absent."""

import hashlib
import os
import shutil
from collections.abc import Callable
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

Conversion = Callable[[Path, Path], None]  # from the folder of the published files into an empty one


def converted_folder(model: Pretrained, conversion: Conversion | None = None) -> Path:
    """Return the folder of the converted model, fetching and converting it first if need be. The default is BERT's."""

    def bert(source: Path, target: Path) -> None:
        convert(source, target, model.layers)

    def convert_if_sound(source: Path, target: Path) -> None:
        if not is_sound(model, source):
            raise damaged(source)
        try:
            (conversion or bert)(source, target)
        except (ValueError, KeyError) as error:
            raise damaged(source) from error

    return _converted(model.name, model_folder(model.name), model.revision, convert_if_sound)


def converted_own_folder(source: Path, conversion: Conversion) -> Path:
    """Return the folder of a user's own model once converted. It is converted anew when its weights change."""
    weights = (source / "model.safetensors").resolve()
    state = f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    return _converted(source.resolve().name, source, hashlib.sha256(os.fsencode(state)).hexdigest(), conversion)


def _converted(name: str, source: Path, revision: str, conversion: Conversion) -> Path:
    folder = cache_folder() / f"{name.rpartition('/')[2]}-{revision[:8]}-{FORMAT}"
    try:
        if not folder.is_dir():
            _convert_once(source, folder, conversion)
    except OSError as error:
        raise ModelError(
            "The model {name} could not be prepared in {folder} ({cause}). Free some space, or set {variable} to "
            "another folder. {ways_out}",
            name=name,
            folder=folder.parent,
            cause=error.strerror or error,
            variable=CACHE_VARIABLE,
            ways_out=WAYS_OUT,
        ) from error
    return folder


def _convert_once(source: Path, folder: Path, conversion: Conversion) -> None:
    """Convert under a lock, so that only one of several processes does the work."""
    load_engine()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = folder.with_name(f"{folder.name}.partial")
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.is_dir():
            return
        try:
            scratch.mkdir(exist_ok=True)  # One that a killed process left is overwritten.
            conversion(source, scratch)
            for path in scratch.iterdir():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            scratch.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
