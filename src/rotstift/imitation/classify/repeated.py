"""How many of the stimulus's words a rater counts as repeated, and whether these are too few."""

from collections.abc import Sequence
from math import ceil

from rapidfuzz.distance import OSA

from rotstift.imitation.align.alignment import Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language.entries import STRUCTURAL
from rotstift.language.spelling import without_accents

_CORRECT = (Relation.SAME, Relation.TYPO)
_MISSPELT = (Relation.SPELLING, Relation.RARE)
# Where only correct words count: the chance that a rater counts a word all the same.
_SLIGHTLY_MISSPELT, _BADLY_MISSPELT, _OTHER_FORM = 0.65, 0.3, 0.2
# In a complete sentence another form may well be right: `Das Kind spielt` for `Die Kinder spielen`.
_OTHER_FORM_IF_COMPLETE = 0.7
# A response is a fragment if this many words are left out. A word's place then matters too: it may have moved, stand
# behind a word that does not belong there, or be a small one whose neighbours are both lost.
_LOST_FROM_FRAGMENT = 3
_MOVED, _PUSHED_ASIDE, _STRANDED = 0.3, 0.45, 0.6
# Raters judge a fragment by eye. By how many words their count is too low, and the chance of that.
_MISCOUNTS = {-1: 0.12, 0: 0.77, 1: 0.09, 2: 0.02}
# Keeps a product such as 0.28 × 25 from being rounded up beyond 7.
_ROUNDING = 1e-9


def repeated_words(steps: Sequence[Step], words: Sequence[Word], stimulus: Stimulus) -> list[float]:
    """Return, for each word that may count as repeated, the probability that it does."""
    moved_to = Action.MOVED_TO  # A moved word has two steps, and counts once.
    places = [place for place, step in enumerate(steps) if step.match.repeated and step.action is not moved_to]
    if not stimulus.rubric.loss.repeated_correctly:
        return [steps[place].match.repeated for place in places]
    omitted = sum(step.action is Action.OMITTED for step in steps)
    other_form = _OTHER_FORM if len(words) < len(stimulus.keys) else _OTHER_FORM_IF_COMPLETE
    chances = [_if_in_place(steps[place], words, other_form, stimulus) for place in places]
    if omitted < _LOST_FROM_FRAGMENT:
        return chances
    return [chance * _by_place(steps, place, stimulus) for chance, place in zip(chances, places, strict=True)]


def _if_in_place(step: Step, words: Sequence[Word], other_form: float, stimulus: Stimulus) -> float:
    relation, word = step.match.relation, words[step.response_index]
    if word.note == "cut":
        return _SLIGHTLY_MISSPELT if 2 * len(word.text) > len(word.key) else _BADLY_MISSPELT
    if relation in _CORRECT:
        return 1.0
    if relation not in _MISSPELT:
        return (other_form if relation is Relation.FORM else _OTHER_FORM) * step.match.repeated
    expected, found = stimulus.entries[step.stimulus_index], stimulus.read(word.key).entry
    by_letters = OSA.distance(without_accents(expected.key), without_accents(found.key))
    is_slight = min(by_letters, OSA.distance(expected.sound, found.sound)) <= 1 or by_letters <= len(found.key) // 4
    return _SLIGHTLY_MISSPELT if is_slight else _BADLY_MISSPELT


def _by_place(steps: Sequence[Step], place: int, stimulus: Stimulus) -> float:
    """Return the chance that a word of a fragment counts where it stands."""
    step, earlier, later = steps[place], steps[max(place - 1, 0) : place], steps[place + 1 : place + 2]
    if step.action is Action.MOVED_FROM:
        return _MOVED
    if step.stimulus_index and earlier[0].action in (Action.ADDED, Action.MOVED_TO):
        return _PUSHED_ASIDE
    is_stranded = earlier and later and not (earlier[0].match.repeated or later[0].match.repeated)
    return _STRANDED if is_stranded and stimulus.classes[step.stimulus_index] in STRUCTURAL else 1.0


def least_repeated(stimulus: Stimulus) -> int:
    """Return how many words the rubric asks for."""
    return ceil(stimulus.rubric.loss.least_repeated * len(stimulus.keys) - _ROUNDING)


def probability_of_too_little(repeated: Sequence[float], stimulus: Stimulus) -> float:
    """Return the probability that a rater counts fewer repeated words than the rubric asks for."""
    least, certain = least_repeated(stimulus), repeated.count(1)
    if not least or certain >= least + max(_MISCOUNTS):
        return 0.0
    # exactly[n] is the probability that n of the uncertain words so far count.
    exactly = [1.0]
    for counts in repeated:
        if counts < 1:
            pairs = zip([*exactly, 0.0], [0.0, *exactly], strict=True)
            exactly = [same * (1 - counts) + fewer * counts for same, fewer in pairs]
    by_eye = repeated and len(stimulus.keys) - certain >= _LOST_FROM_FRAGMENT
    miscounts = _MISCOUNTS if by_eye else {0: 1.0}
    total = sum(chance * sum(exactly[: max(least + missed - certain, 0)]) for missed, chance in miscounts.items())
    return round(total, 2)
