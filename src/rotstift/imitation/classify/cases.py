"""Whether a changed noun phrase is still in a case that its place allows.

An article alone does not tell: `die` can replace `den` in `für den Hund`, but not in `mit den Kindern`.
Cells are written as case and gender, with p for the plural: `dat.p`.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from rotstift.imitation.classify.edits import Edit
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.vocabulary import FRAME
from rotstift.language.lexicon import is_word, lemmas
from rotstift.language.profile import Profile, WordClass
from rotstift.language.spelling import without_accents

_PLURAL, _MASCULINE, _NOMINATIVE = "p", "m", "nom"


class Case(IntEnum):
    """What a change does to a phrase's case, from harmless to wrong.

    In the two between, the determiner alone shows another number: `mit den Kollegen` for `mit dem Kollegen`.
    """

    NO_OBJECTION = 0
    OTHER_NUMBER = 1
    PERHAPS_OTHER_NUMBER = 2
    WRONG = 3


class _Phrase(NamedTuple):
    """`cells` are those that its preposition, its determiner and its noun's ending all allow."""

    preposition: str
    determiner: str
    noun: str
    cells: frozenset[str]


def check_case(edits: Sequence[Edit], stimulus: Stimulus) -> Case:
    """Only a phrase with a new determiner is judged, and only where the stimulus's own has a known case."""
    phrases = {edit.phrase for edit in edits if edit.phrase is not None}
    if not phrases or not stimulus.profile.governs or any(map(_is_other_word, edits)):
        return Case.NO_OBJECTION
    return max(_check(phrase, [edit for edit in edits if edit.phrase == phrase], stimulus) for phrase in phrases)


def _check(phrase: int, edits: Sequence[Edit], stimulus: Stimulus) -> Case:
    profile = stimulus.profile
    indices = [index for index, own in enumerate(stimulus.phrases) if own == phrase]
    changed = {edit.step.above: edit for edit in edits if edit.expected}
    typed = []
    for index in indices:
        typed += [edit.found for edit in edits if not edit.expected and edit.step.above == index]
        typed.append(changed[index].found if index in changed else stimulus.entries[index])
    old = _read(tuple(stimulus.keys[phrase : indices[-1] + 1]), profile)
    new = _read(tuple(entry.key for entry in typed if entry), profile)
    if not (old.cells and typed[-1] and new.determiner) or new.determiner == old.determiner:
        return Case.NO_OBJECTION
    noun = changed.get(indices[-1])
    if new.preposition != old.preposition:
        allowed = bool(new.cells)
    elif noun and not noun.inflected:
        # Another noun may have another gender and number.
        allowed = not _cases(old.cells).isdisjoint(_cases(new.cells))
    else:
        allowed = not old.cells.isdisjoint(new.cells)
        if not allowed and (_is_plural(new, old, profile) or _is_plural(old, new, profile)):
            has_adjective = any(stimulus.classes[index] is WordClass.MODIFIER for index in indices)
            return Case.NO_OBJECTION if noun else _other_number(old, has_adjective, profile)
    return Case.NO_OBJECTION if allowed else Case.WRONG


def _other_number(old: _Phrase, has_adjective: bool, profile: Profile) -> Case:
    """A subject's verb and an adjective would have to follow, and `die Wetter` is rather a mistake of gender."""
    cases = _cases(old.cells)
    sure = len(cases) == 1 and _NOMINATIVE not in cases and not has_adjective and _weak_stem(old.noun, profile)
    return Case.OTHER_NUMBER if sure else Case.PERHAPS_OTHER_NUMBER


def _is_other_word(edit: Edit) -> bool:
    """Beside a word that comes or goes, the article may not be the noun's own: `mit ein paar Kindern`."""
    if edit.inflected or (edit.expected and edit.word_class is WordClass.NOUN):
        return False
    return any(entry and FRAME.isdisjoint(entry.classes) for entry in (edit.expected, edit.found))


@lru_cache(maxsize=1 << 12)
def _read(keys: tuple[str, ...], profile: Profile) -> _Phrase:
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
        if (cases is None or _case(cell) in cases) and _fills(noun, cell, profile)
    )
    return _Phrase(preposition, determiner, noun, cells)


def _fills(noun: str, cell: str, profile: Profile) -> bool:
    if stem := _weak_stem(noun, profile):
        return cell.endswith((_MASCULINE, _PLURAL)) and (noun == stem) == (cell == f"{_NOMINATIVE}.{_MASCULINE}")
    return noun.endswith(profile.case_endings.get(cell, ""))


def _is_plural(plural: _Phrase, singular: _Phrase, profile: Profile) -> bool:
    """Whether the first phrase can be the second one's plural, in the same case."""
    weak = bool(_weak_stem(singular.noun, profile))
    if plural.noun == singular.noun and not weak and not _is_own_plural(singular.noun, profile):
        return False
    bare = any(lemma.lower() == singular.noun for lemma in lemmas(singular.noun, profile.code))
    return any(
        many == f"{_case(one)}.{_PLURAL}" != one and (bare or weak or one in profile.case_endings)
        for many, one in product(plural.cells, singular.cells)
    )


@lru_cache(maxsize=1 << 12)
def _weak_stem(noun: str, profile: Profile) -> str:
    """The nominative singular of a weak noun; empty for any other noun."""
    nouns = profile.nouns
    for stem in map(noun.removesuffix, (*nouns.weak_suffixes, "")):
        feminine = stem.removesuffix("e") + max(profile.feminine, key=len, default="")
        if stem in nouns.weak or (stem.endswith(nouns.weak_endings) and is_word(feminine, profile.code)):
            return stem
    return ""


def _is_own_plural(noun: str, profile: Profile) -> bool:
    """Not so a feminine noun, which has no genitive of its own, nor one whose plural takes an umlaut."""

    def is_form(word: str) -> bool:
        return any(lemma.lower() == noun for lemma in lemmas(word, profile.code))

    umlauts = {without_accents(letter): letter for letter in profile.digraphs.values()}
    umlauted = (noun[:at] + umlauts[letter] + noun[at + 1 :] for at, letter in enumerate(noun) if letter in umlauts)
    genitives = (noun + ending for ending in profile.case_endings.get("gen.n", ()))
    return (
        noun.endswith(profile.nouns.plain_plurals) and any(map(is_form, genitives)) and not any(map(is_form, umlauted))
    )


def _case(cell: str) -> str:
    return cell.partition(".")[0]


def _cases(cells: Iterable[str]) -> set[str]:
    return set(map(_case, cells))
