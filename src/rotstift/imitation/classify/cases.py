"""Step 3, cases: put each changed noun phrase together, and ask the language whether its case is still right."""

from collections.abc import Sequence

from rotstift.imitation.classify.edits import Edit
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.language.entries import FRAME, CaseChange, ChangedPhrase, WordClass


def check_case(edits: Sequence[Edit], stimulus: Stimulus) -> CaseChange:
    """Return the worst that these edits do to the case of any noun phrase."""
    phrases = {edit.phrase for edit in edits if edit.phrase is not None}
    if not phrases or any(map(_is_other_word, edits)):
        return CaseChange.NO_OBJECTION
    return max(_check_phrase(phrase, edits, stimulus) for phrase in phrases)


def _check_phrase(phrase: int, edits: Sequence[Edit], stimulus: Stimulus) -> CaseChange:
    indices = [index for index, own in enumerate(stimulus.phrases) if own == phrase]
    edits = [edit for edit in edits if edit.phrase == phrase]
    changed = {edit.step.stimulus_index: edit for edit in edits if edit.expected}
    noun = changed.get(indices[-1])
    if noun and not noun.found:
        return CaseChange.NO_OBJECTION
    typed = []
    for index in indices:
        typed += [edit.found for edit in edits if not edit.expected and edit.step.stimulus_index == index]
        typed.append(changed[index].found if index in changed else stimulus.entries[index])
    return stimulus.language.check_case(
        ChangedPhrase(
            old=[stimulus.keys[index] for index in indices],
            new=[entry.key for entry in typed if entry],
            noun_replaced=noun is not None and not noun.inflected,
            noun_inflected=noun is not None and noun.inflected,
            has_adjective=any(stimulus.classes[index] is WordClass.MODIFIER for index in indices),
        )
    )


def _is_other_word(edit: Edit) -> bool:
    """Tell whether a word comes or goes beside which the article may not be the noun's own: `mit ein paar Kindern`."""
    if edit.inflected or (edit.expected and edit.word_class is WordClass.NOUN):
        return False
    return any(entry and FRAME.isdisjoint(entry.classes) for entry in (edit.expected, edit.found))
