"""Where our own files go."""

import os
from pathlib import Path

CACHE_VARIABLE = "ROTSTIFT_CACHE"
HOME_VARIABLE = "ROTSTIFT_HOME"


def cache_folder() -> Path:
    """For converted models and lexicon indexes. It never holds learner data, and may be deleted."""
    return _folder(CACHE_VARIABLE, "user_cache_dir")


def data_folder() -> Path:
    """For the list of recent projects, the certificates that we make, and notes of where scratch folders are."""
    return _folder(HOME_VARIABLE, "user_data_dir")


def _folder(variable: str, kind: str) -> Path:
    from platformdirs import PlatformDirs

    return Path(os.environ.get(variable) or getattr(PlatformDirs("rotstift", appauthor=False), kind)).expanduser()


def projects_folder() -> Path:
    """Where the start page puts projects: not in Documents, which is often synchronised to a cloud."""
    return Path(os.environ.get(HOME_VARIABLE) or "~/Rotstift").expanduser()
