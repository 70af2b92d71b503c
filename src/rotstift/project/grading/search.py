"""Searching the answers."""

from collections.abc import Iterable

from rotstift.language.folding import matches, search_words, searchable
from rotstift.project.derived import derived_from
from rotstift.project.grading.answers import Answer, ItemAnswers
from rotstift.project.grading.sheet import Sheet


def find_answers(sheets: Iterable[Sheet], query: str) -> list[Answer]:
    """The answers that have every word of the query, in one of their spellings."""
    words = search_words(query)
    return [
        answer
        for sheet in (sheets if words else ())
        for answer, text in zip(sheet.answers, _texts(sheet.merged), strict=True)
        if matches(words, text)
    ]


@derived_from(lambda merged: None)
def _texts(merged: ItemAnswers) -> list[str]:
    """Return one searchable text for each answer. Folding 100,000 of them takes a second, so they are kept."""
    spellings: list[list[str]] = [[] for _ in merged.answers]
    for text, answer in merged.by_text.items():
        spellings[answer.index].append(merged.texts[text])
    return [searchable(" ".join(texts)) for texts in spellings]
