"""The analysis of one response: all that can be said of it before any question of judgement is answered."""

from collections.abc import Sequence
from typing import NamedTuple

from rotstift.imitation.align.alignment import Action, Step, align
from rotstift.imitation.classify.certain_changes import CertainChange, find_omissions, find_slips
from rotstift.imitation.classify.changed_sentence import changed_sentence, unchanged_sentence
from rotstift.imitation.classify.changes import Change, find_changes
from rotstift.imitation.classify.edits import find_edits
from rotstift.imitation.classify.loss import Loss, find_loss
from rotstift.imitation.classify.repeated import probability_of_too_little, repeated_words
from rotstift.imitation.classify.roles import Roles, find_roles
from rotstift.imitation.results import Category, Measures
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.measures import measure
from rotstift.imitation.text.response import prepare_response
from rotstift.imitation.text.stimulus import Stimulus, read_stimulus
from rotstift.imitation.text.tokens import Word

_LIKELY_REPEATED = 0.5


class Analysis(NamedTuple):
    """A response aligned with its stimulus, and its changes."""

    stimulus: Stimulus
    response: str
    words: Sequence[Word]
    steps: Sequence[Step]
    certain_changes: Sequence[CertainChange]
    changes: Sequence[Change]
    loss: Loss | None
    repeated: int  # how many of the stimulus's words are repeated
    too_little: float  # the probability that these are too few
    measures: Measures

    def sentence_pair(self, change: Change | None = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the words of the stimulus, and those of the stimulus with this one change, or else with all."""
        places = change.places if change else range(len(self.steps))
        reordering = change is not None and change.type.is_reordering
        changed = changed_sentence(self.stimulus, self.words, self.steps, places, reordering=reordering)
        return unchanged_sentence(self.stimulus), changed


def analyse(stimulus_text: str, response: str, rubric: Rubric, language: str) -> Analysis:
    """Prepare a response, align it with its stimulus, and find its changes."""
    stimulus = read_stimulus(stimulus_text, rubric, language)
    words, typed = prepare_response(response, stimulus)
    steps = align(stimulus, words)
    certain = find_slips(stimulus, words, steps)
    by_levels = rubric.method == "levels"
    repeated = repeated_words(steps, words, stimulus)
    too_little = probability_of_too_little(repeated, stimulus) if by_levels else float(not repeated)
    edits = find_edits(stimulus, words, steps)
    loss = None
    if by_levels and (edits or len(steps) > len(words)):
        omissions = find_omissions(edits, stimulus)
        if too_little != 1 and not (omissions and omissions.category is Category.MUCH_LOST):
            may_have_swapped = len(edits) > 1 or any(step.action is Action.MOVED_TO for step in steps)
            roles = find_roles(stimulus, words) if may_have_swapped else Roles.KEPT
            loss = find_loss(edits, words, roles, stimulus)
        if omissions:
            certain.append(omissions)
            edits = [edit for edit in edits if edit.found or edit.absorbed]
    changes = find_changes(edits, steps, stimulus)
    count = len([probability for probability in repeated if probability >= _LIKELY_REPEATED])
    measures = measure(stimulus, typed)
    return Analysis(stimulus, response, words, steps, certain, changes, loss, count, too_little, measures)
