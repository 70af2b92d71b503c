"""A project: one sitting, from its import through grading, audit and placement to the exports.

People's decisions are an append-only log in one SQLite file, and every other grade is derived from it.
"""

from rotstift.project.grading.decisions import Act
from rotstift.project.imports.occasions import on_occasion
from rotstift.project.project import Project
from rotstift.project.sending.exports import export, results
from rotstift.project.settings import Settings
from rotstift.project.storage.store import SUFFIX, fingerprint
from rotstift.records import Part

__all__ = ["SUFFIX", "Act", "Part", "Project", "Settings", "export", "fingerprint", "on_occasion", "results"]
