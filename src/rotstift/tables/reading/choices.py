"""Telling a closed question from a typed one, where the platform does not say which it is."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz import fuzz

from rotstift.language.text import answer_key

TRUTH = {
    **dict.fromkeys(
        ("true", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro", "prawda", "верно", "doğru"), "True"
    ),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "niet waar", "fałsz", "неверно", "yanlış"), "False"),
}
FEWEST_OPTIONS, MOST_OPTIONS = 3, 6

_FEWEST_UNMARKED = 30
_MISSPELT = 70  # likeness to a right answer, in percent
_SHORTEST_MISSPELT = 4


def looks_closed(texts: Sequence[str], marks: Sequence[float | None] | None = None) -> bool:
    """Return whether a question's answers were chosen from options, given the platform's marks if there are any.

    Many learners typing freely never agree on a few spellings, with no stray among them. In doubt a question is typed,
    since a rater then sees its answers.
    """
    counts = Counter(filter(None, texts))
    if len(counts) > 2 ** (2 * MOST_OPTIONS) or not counts:
        return False
    options: Counter[str] = Counter()
    for text, count in counts.items():
        options.update(dict.fromkeys(text.split("; "), count))
    if len(options) > MOST_OPTIONS or len(set(map(answer_key, options))) < len(options):
        return False
    two_sided = {TRUTH.get(text.lower().replace("richtig", "wahr")) for text in counts} == {"True", "False"}
    if two_sided and all(map(str.istitle, counts)):
        return True
    if marks is not None and any(marks):
        return options.total() >= 2 * len(options) and _marked_as_options(texts, marks, options)
    few = two_sided or len(options) >= FEWEST_OPTIONS
    return few and counts.total() >= _FEWEST_UNMARKED and min(options.values()) > 1


def _marked_as_options(texts: Sequence[str], marks: Sequence[float | None], options: Counter[str]) -> bool:
    """Return whether each choice has one mark, one of them the best, and no rare option is a slip of the right one."""
    marked = {(frozenset(text.split("; ")), mark) for text, mark in set(zip(texts, marks, strict=True)) if text}
    known = {choice: mark for choice, mark in marked if mark is not None}
    right = [choice for choice, mark in known.items() if mark == max(known.values())]
    if len(options) < 2 or len(known) < len(marked) or len(right) != 1:
        return False
    rare = [option.lower() for option, count in options.items() if count == 1 and option not in right[0]]
    slips = (
        fuzz.WRatio(option, key.lower()) >= _MISSPELT
        for option in rare
        for key in right[0]
        if max(len(option), len(key)) >= _SHORTEST_MISSPELT
    )
    return not any(slips) and (len(rare) < 2 or options.total() < _FEWEST_UNMARKED)
