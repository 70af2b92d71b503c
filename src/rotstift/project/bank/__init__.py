"""The question bank: a sitting begins with what people decided in earlier ones."""

from rotstift.project.bank.changes import match, reuse, take_back
from rotstift.project.bank.report import matches, warnings

__all__ = ["match", "matches", "reuse", "take_back", "warnings"]
