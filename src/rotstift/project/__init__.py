"""The working day: import, decide, undo, audit, place, export.

People's decisions are an append-only log in one SQLite file, and every other grade is derived from it.
"""

from rotstift.project.grading.decisions import Act
from rotstift.project.project import Project
from rotstift.project.sending.exports import export, results
from rotstift.project.settings import Settings

__all__ = ["Act", "Project", "Settings", "export", "results"]
