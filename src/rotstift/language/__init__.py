"""Languages: `get_language` gives the object that splits texts into words, looks them up and classifies them.

Beside it stand the steps that are the same in every language: normalising texts, and finding a text's language.
"""

from rotstift.language.base import Language
from rotstift.language.entries import Familiarity, LexicalEntry, WordClass
from rotstift.language.languages import codes_with_grammar, get_language

__all__ = ["Familiarity", "Language", "LexicalEntry", "WordClass", "codes_with_grammar", "get_language"]
