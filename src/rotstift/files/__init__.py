"""File handling: the program's own folders, atomic writes, and scratch folders that never stay behind."""

import os

from rotstift.files.contents import SQLITE_HEADER, digest, is_database
from rotstift.files.leftovers import clear_leftovers
from rotstift.files.places import CACHE_VARIABLE, HOME_VARIABLE, cache_folder, data_folder, projects_folder
from rotstift.files.scratch import Scratch, renamed, scratch_folder
from rotstift.files.writing import check_output, replacing

FilePath = str | os.PathLike[str]

__all__ = [
    "CACHE_VARIABLE",
    "HOME_VARIABLE",
    "SQLITE_HEADER",
    "FilePath",
    "Scratch",
    "cache_folder",
    "check_output",
    "clear_leftovers",
    "data_folder",
    "digest",
    "is_database",
    "projects_folder",
    "renamed",
    "replacing",
    "scratch_folder",
]
