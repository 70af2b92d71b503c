"""A question's responses, merged into distinct answers."""

import operator
from collections.abc import Sequence
from functools import cache

import numpy as np

from rotstift.errors import InputError
from rotstift.language.text import answer_key
from rotstift.records import MAX_AUTOMATIC_CHARACTERS


class Pool:
    """Numbers the distinct answers: first the `judged` ones that a method may infer, then overlong ones, then blank."""

    def __init__(self, responses: Sequence[str], fold_sharp_s: bool) -> None:
        key_of = cache(lambda text: answer_key(text, fold_sharp_s=fold_sharp_s))
        keys = [key_of(text) for text in responses]
        firsts: dict[str, int] = {}
        for index, key in enumerate(keys):
            firsts.setdefault(key, index)
        overlong = {key for key, text in zip(keys, responses, strict=True) if len(text) > MAX_AUTOMATIC_CHARACTERS}
        self.keys = sorted(firsts, key=lambda key: (not key, key in overlong))
        numbers = {key: number for number, key in enumerate(self.keys)}
        self.answer_of = np.array([numbers[key] for key in keys], dtype=np.intp)
        self.firsts = np.array([firsts[key] for key in self.keys], dtype=np.intp)
        self.counts = np.bincount(self.answer_of, minlength=len(self.keys))
        self.written = len(self.keys) - ("" in firsts)
        self.judged = self.written - len(overlong - {""})

    def answer(self, index: int) -> int:
        """The number of the distinct answer that a response belongs to."""
        if not 0 <= operator.index(index) < len(self.answer_of):
            raise InputError(
                "There is no answer {index}. Use a position in the list of answers, whose length is {count}.",
                index=index,
                count=len(self.answer_of),
            )
        return int(self.answer_of[index])
