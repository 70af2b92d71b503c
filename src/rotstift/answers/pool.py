"""A question's responses, merged into distinct answers."""

import operator
from collections.abc import Iterable, Sequence

import numpy as np

from rotstift.errors import InputError
from rotstift.language.text import answer_key, spelling_key
from rotstift.records import MAX_AUTOMATIC_CHARACTERS


class Pool:
    """The distinct answers to a question, numbered: those that a method may infer, then overlong ones, then the blank.

    `judged` counts the first group, and `written` the first two. `firsts` holds each answer's first response.
    The spellings of the responses in `apart` are answers of their own, as all are with `exact_spelling`. So
    several answers may have one key.
    """

    def __init__(
        self, responses: Sequence[str], fold_sharp_s: bool, exact_spelling: bool, apart: Iterable[int]
    ) -> None:
        self._fold_sharp_s, self._exact_spelling = fold_sharp_s, exact_spelling
        self._apart = {self.spelling(responses[index]) for index in apart}
        identity_of = {text: self.identify(text) for text in set(responses)}
        identities = [identity_of[text] for text in responses]
        firsts: dict[tuple[str, str], int] = {}
        for index, identity in enumerate(identities):
            firsts.setdefault(identity, index)
        blank = ("", "")
        overlong = {identity_of[text] for text in responses if len(text) > MAX_AUTOMATIC_CHARACTERS} - {blank}
        ordered = sorted(firsts, key=lambda identity: (identity == blank, identity in overlong))
        self.numbers = {identity: number for number, identity in enumerate(ordered)}
        self.keys = [key for key, _ in ordered]
        self.answer_of = np.array([self.numbers[identity] for identity in identities], dtype=np.intp)
        self.firsts = np.array([firsts[identity] for identity in ordered], dtype=np.intp)
        self.counts = np.bincount(self.answer_of, minlength=len(self.keys))
        self.written = len(firsts.keys() - {blank})
        self.judged = self.written - len(overlong)

    def spelling(self, text: str) -> str:
        return spelling_key(text, fold_sharp_s=self._fold_sharp_s)

    def identify(self, text: str) -> tuple[str, str]:
        """Return what the texts of one answer share: the key, and the spelling where that is an answer of its own."""
        spelling = self.spelling(text) if self._exact_spelling or self._apart else ""
        own = self._exact_spelling or spelling in self._apart
        return answer_key(text, fold_sharp_s=self._fold_sharp_s), spelling if own else ""

    def answer(self, index: int) -> int:
        """Return the number of the distinct answer that a response belongs to."""
        if not 0 <= operator.index(index) < len(self.answer_of):
            raise InputError(
                "There is no answer {index}. Use a position in the list of answers, whose length is {count}.",
                index=index,
                count=len(self.answer_of),
            )
        return int(self.answer_of[index])
