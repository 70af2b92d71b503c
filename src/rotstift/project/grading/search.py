"""Searching the answers."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from rotstift.language.folding import matches, search_words, searchable
from rotstift.project.grading.answers import Answer, Given
from rotstift.project.grading.sheet import Sheet

_searchable: WeakKeyDictionary[Given, list[str]] = WeakKeyDictionary()


def find_answers(sheets: Iterable[Sheet], query: str) -> list[Answer]:
    """The answers that have every word of the query, in one of their spellings."""
    words = search_words(query)
    return [
        answer
        for sheet in (sheets if words else ())
        for answer, text in zip(sheet.answers, _texts(sheet.given), strict=True)
        if matches(words, text)
    ]


def _texts(given: Given) -> list[str]:
    """One searchable text for each answer, made at the first search."""
    if given not in _searchable:
        spellings: list[list[str]] = [[] for _ in given.answers]
        for text, answer in given.by_text.items():
            spellings[answer.index].append(given.texts[text])
        _searchable[given] = [searchable(" ".join(texts)) for texts in spellings]
    return _searchable[given]
