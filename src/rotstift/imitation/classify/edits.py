"""Edits: the single words that a response omits, adds or replaces."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rotstift.imitation.align.alignment import Action, Step
from rotstift.imitation.align.word_match import SLIPS, Relation
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import Familiarity, Language, LexicalEntry, WordClass
from rotstift.language.entries import FRAME

_INFLECTED = frozenset({Relation.FORM, Relation.MALFORMED})
_UNMATCHED = frozenset({Relation.LOOKALIKE, Relation.PART, Relation.OTHER})

# More words than this, given up for a replacement, are left out rather than put another way.
_MOST_ABSORBED = 2


@dataclass(slots=True, eq=False)
class Edit:
    """A word that is omitted, added, or replaced by another word or form. `place` is its step in the alignment."""

    place: int
    step: Step
    word_class: WordClass
    expected: LexicalEntry | None
    found: LexicalEntry | None
    phrase: int | None
    clause: int
    inflected: bool = False
    replaced: bool = False
    # Unmatched words side by side share a block.
    block: int | None = None
    # Omitted as a part of a new wording, and so not counted as left out.
    absorbed: bool = False


def is_nominative(cell: str) -> bool:
    return cell.startswith("nom")


def may_be(entry: LexicalEntry, word_class: WordClass, language: Language) -> bool:
    """Tell whether a word may be of a class. Where no capital marks the nouns, they pass for modifiers."""
    unmarked_noun = word_class is WordClass.NOUN and not language.capitalised_nouns
    return word_class in entry.classes or (unmarked_noun and WordClass.MODIFIER in entry.classes)


def find_edits(stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step]) -> list[Edit]:
    """Return the edits of an aligned response. Misspellings and mere moves are none."""
    edits = []
    blocks: list[list[Edit]] = []
    for place, step in enumerate(steps):
        if step.match.relation in SLIPS or step.action is Action.MOVED_TO:
            continue
        edit = _edit(stimulus, words, place, step)
        edits.append(edit)
        if step.match.relation in _UNMATCHED and step.action is not Action.MOVED_FROM:
            if not blocks or blocks[-1][-1].place != place - 1:
                blocks.append([])
            blocks[-1].append(edit)
            edit.block = blocks[-1][0].place
    for block in blocks:
        if len(block) > 1:
            _absorb_omissions(block, words)
    # A contraction takes in the article after it: `beim` for `bei dem`.
    for before, edit in pairwise(edits):
        if before.found and before.found.key in stimulus.language.contractions and edit.place == before.place + 1:
            edit.absorbed |= edit.found is None and edit.word_class is WordClass.DETERMINER
    return edits


def _edit(stimulus: Stimulus, words: Sequence[Word], place: int, step: Step) -> Edit:
    index, relation = step.stimulus_index, step.match.relation
    found = None if step.action is Action.OMITTED else stimulus.read(words[step.response_index].key).entry
    if found and found.familiarity is Familiarity.RARE and _shows_no_noun(words[step.response_index], step, stimulus):
        found = stimulus.language.unless_obscure_noun(found)
    if found is None or step.action is not Action.ADDED:
        word_class, phrase, clause = stimulus.classes[index], stimulus.phrases[index], stimulus.clauses[index]
        inflected, replaced = relation in _INFLECTED, relation in _UNMATCHED and step.action is not Action.OMITTED
        return Edit(place, step, word_class, stimulus.entries[index], found, phrase, clause, inflected, replaced)
    word_class = found.classes[0]
    if WordClass.NOUN in found.classes and step.response_index and words[step.response_index].text[0].isupper():
        word_class = WordClass.NOUN
    phrase = stimulus.phrases[index] if index < len(stimulus.keys) and word_class in FRAME else None
    return Edit(place, step, word_class, None, found, phrase, stimulus.clauses[max(index - 1, 0)])


def _shows_no_noun(word: Word, step: Step, stimulus: Stimulus) -> bool:
    """Tell whether a new word has neither a noun's capital nor a noun's place."""
    return step.match.relation is Relation.OTHER and word.text[0].islower() and not in_nouns_place(step, stimulus)


def in_nouns_place(step: Step, stimulus: Stimulus) -> bool:
    return step.action is not Action.ADDED and stimulus.classes[step.stimulus_index] is WordClass.NOUN


def _absorb_omissions(block: Sequence[Edit], words: Sequence[Word]) -> None:
    """Mark a few omitted words beside a new one as put another way, not left out."""
    omitted = [edit for edit in block if edit.found is None]
    if not 0 < len(omitted) < len(block):
        return
    breaks_off = omitted[-1].step.response_index == len(words)
    most = _MOST_ABSORBED - 1 if breaks_off else _MOST_ABSORBED
    if len(omitted) <= most and any(map(_is_new_word, block)):
        for edit in omitted:
            following = edit.step.response_index
            edit.absorbed = not (following < len(words) and words[following].follows_gap)


def _is_new_word(edit: Edit) -> bool:
    known = edit.found is not None and edit.found.familiarity is not Familiarity.UNKNOWN
    return known and edit.step.match.relation is not Relation.LOOKALIKE
