"""Whether a changed noun phrase is still in a case that its place allows.

An article alone does not tell: `die` can replace `den` in `für den Hund`, but not in `mit den Kindern`.
Cells are written as case and gender, with p for the plural: `dat.p`.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from rotstift.imitation.changes import Edit
from rotstift.imitation.stimulus import Stimulus
from rotstift.imitation.vocabulary import FRAME
from rotstift.language.lexicon import lemmas
from rotstift.language.profile import Profile, WordClass

_PLURAL = "p"


class _Phrase(NamedTuple):
    """`cells` are those that its preposition, its determiner and its noun's ending all allow."""

    preposition: str
    determiner: str
    noun: str
    cells: frozenset[str]


def has_wrong_case(edits: Sequence[Edit], stimulus: Stimulus) -> bool:
    """Only a phrase with a new determiner is judged, and only where the stimulus's own has a known case."""
    if not stimulus.profile.governs or any(map(_is_other_word, edits)):
        return False
    phrases = {edit.phrase for edit in edits if edit.phrase is not None}
    return any(_clashes(phrase, [edit for edit in edits if edit.phrase == phrase], stimulus) for phrase in phrases)


def _clashes(phrase: int, edits: Sequence[Edit], stimulus: Stimulus) -> bool:
    profile = stimulus.profile
    indices = [index for index, own in enumerate(stimulus.phrases) if own == phrase]
    changed = {edit.step.above: edit for edit in edits if edit.expected}
    typed = []
    for index in indices:
        typed += [edit.found for edit in edits if not edit.expected and edit.step.above == index]
        typed.append(changed[index].found if index in changed else stimulus.entries[index])
    old = _read([stimulus.keys[index] for index in indices], profile)
    new = _read([entry.key for entry in typed if entry], profile)
    if not (old.cells and typed[-1] and new.determiner) or new.determiner == old.determiner:
        return False
    if new.preposition != old.preposition:
        return not new.cells
    noun = changed.get(indices[-1])
    if noun is None or not noun.inflected:
        # Another noun may have another gender and number.
        return _cases(old.cells).isdisjoint(_cases(new.cells)) if noun else old.cells.isdisjoint(new.cells)
    return old.cells.isdisjoint(new.cells) and not (_is_plural(new, old, profile) or _is_plural(old, new, profile))


def _is_other_word(edit: Edit) -> bool:
    """Beside a word that comes or goes, the article may not be the noun's own: `mit ein paar Kindern`."""
    if edit.inflected or (edit.expected and edit.word_class is WordClass.NOUN):
        return False
    return any(entry and FRAME.isdisjoint(entry.classes) for entry in (edit.expected, edit.found))


def _read(keys: Sequence[str], profile: Profile) -> _Phrase:
    *before, noun = [part for key in keys for part in profile.contractions.get(key, (key,))] or [""]
    preposition, determiner = (
        next((key for key in before if any(r.word_class is wanted for r in profile.listed.get(key, ()))), "")
        for wanted in (WordClass.PREPOSITION, WordClass.DETERMINER)
    )
    cases = profile.governs.get(preposition)
    cells = frozenset(
        cell
        for reading in profile.listed.get(determiner, ())
        if reading.word_class is WordClass.DETERMINER
        for cell in reading.cells
        if (cases is None or _case(cell) in cases) and noun.endswith(profile.case_endings.get(cell, ""))
    )
    return _Phrase(preposition, determiner, noun, cells)


def _is_plural(plural: _Phrase, singular: _Phrase, profile: Profile) -> bool:
    """Whether the first phrase can be the second one's plural, in the same case."""
    bare = any(lemma.lower() == singular.noun for lemma in lemmas(singular.noun, profile.code))
    return any(
        many == f"{_case(one)}.{_PLURAL}" != one and (bare or one in profile.case_endings)
        for many, one in product(plural.cells, singular.cells)
    )


def _case(cell: str) -> str:
    return cell.partition(".")[0]


def _cases(cells: Iterable[str]) -> set[str]:
    return set(map(_case, cells))
