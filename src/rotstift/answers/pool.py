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
    The spellings of the responses in `apart` are answers of their own, so several answers may have one key.
    """

    def __init__(self, responses: Sequence[str], fold_sharp_s: bool, apart: Iterable[int] = ()) -> None:
        own = {spelling_key(responses[index], fold_sharp_s=fold_sharp_s) for index in apart}

        def identify(text: str) -> tuple[str, str]:
            spelling = spelling_key(text, fold_sharp_s=fold_sharp_s) if own else ""
            return answer_key(text, fold_sharp_s=fold_sharp_s), spelling if spelling in own else ""

        identity_of = {text: identify(text) for text in set(responses)}
        identities = [identity_of[text] for text in responses]
        firsts: dict[tuple[str, str], int] = {}
        for index, identity in enumerate(identities):
            firsts.setdefault(identity, index)
        blank = ("", "")
        overlong = {identity_of[text] for text in responses if len(text) > MAX_AUTOMATIC_CHARACTERS} - {blank}
        ordered = sorted(firsts, key=lambda identity: (identity == blank, identity in overlong))
        numbers = {identity: number for number, identity in enumerate(ordered)}
        self.keys = [key for key, _ in ordered]
        self.answer_of = np.array([numbers[identity] for identity in identities], dtype=np.intp)
        self.firsts = np.array([firsts[identity] for identity in ordered], dtype=np.intp)
        self.counts = np.bincount(self.answer_of, minlength=len(self.keys))
        self.written = len(firsts.keys() - {blank})
        self.judged = self.written - len(overlong)

    def answer(self, index: int) -> int:
        """Return the number of the distinct answer that a response belongs to."""
        if not 0 <= operator.index(index) < len(self.answer_of):
            raise InputError(
                "There is no answer {index}. Use a position in the list of answers, whose length is {count}.",
                index=index,
                count=len(self.answer_of),
            )
        return int(self.answer_of[index])
