"""The folders in which the program keeps its own files."""

import os
from pathlib import Path

from platformdirs import user_cache_dir, user_data_dir

CACHE_VARIABLE = "ROTSTIFT_CACHE"
HOME_VARIABLE = "ROTSTIFT_HOME"


def cache_folder() -> Path:
    """Return the folder for converted models and lexicons. It never holds learner data, and may be deleted."""
    return _folder(CACHE_VARIABLE, user_cache_dir("rotstift", appauthor=False))


def data_folder() -> Path:
    """Return the folder for the list of recent projects, our certificates, and the notes on scratch folders."""
    return _folder(HOME_VARIABLE, user_data_dir("rotstift", appauthor=False))


def projects_folder() -> Path:
    """Return where the start page puts projects. It is not Documents, which is often synchronised to a cloud."""
    return _folder(HOME_VARIABLE, "~/Rotstift")


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
