"""Writing out the stimulus with some of a response's changes, but none of its slips, for the judge."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from rotstift.imitation.align.alignment import IN_STIMULUS, Action, Step
from rotstift.imitation.align.word_match import SAME, SLIPS
from rotstift.imitation.classify.edits import in_nouns_place
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import Familiarity, WordClass


@lru_cache(maxsize=8)
def unchanged_sentence(stimulus: Stimulus) -> tuple[str, ...]:
    steps = [Step(Action.PAIRED, index, index, SAME) for index in range(len(stimulus.words))]
    return changed_sentence(stimulus, stimulus.words, steps, ())


def changed_sentence(
    stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step], places: Sequence[int], *, reordering: bool = False
) -> tuple[str, ...]:
    """Return the stimulus's words and punctuation, with the response's words at these places only."""
    tokens: list[str] = []
    sign = ""
    for token, step, in_stimulus in _tokens(stimulus, words, steps, frozenset(places), reordering):
        # A word added at the end of a clause comes before the comma, unless the learner put it after.
        if sign and token and (in_stimulus or sign in words[step.response_index].before):
            tokens.append(sign)
            sign = ""
        if token:
            tokens.append(token if tokens else token[0].upper() + token[1:])
        if in_stimulus and tokens:
            sign = stimulus.punctuation[step.stimulus_index] or sign
    return (*tokens, sign) if sign else tuple(tokens)


def _tokens(
    stimulus: Stimulus, words: Sequence[Word], steps: Sequence[Step], places: frozenset[int], reordering: bool
) -> Iterator[tuple[str, Step, bool]]:
    """Yield each step's word, the step, and whether it is a step of the stimulus."""
    arrivals = {steps[place].stimulus_index for place in places if steps[place].action is Action.MOVED_TO}
    for place, step in enumerate(steps):
        in_stimulus = step.action in IN_STIMULUS
        if place not in places:
            token = _as_in_stimulus(stimulus, step.stimulus_index) if in_stimulus else ""
        elif reordering:
            token = "" if in_stimulus else _as_in_stimulus(stimulus, step.stimulus_index)
        elif step.action is Action.OMITTED or (in_stimulus and step.stimulus_index in arrivals):
            token = ""
        elif step.match.relation in SLIPS:
            token = _as_in_stimulus(stimulus, step.stimulus_index)
        else:
            token = _as_in_dictionary(stimulus, words, step)
        yield token, step, in_stimulus


def _as_in_stimulus(stimulus: Stimulus, index: int) -> str:
    text = stimulus.words[index].text
    if index or not stimulus.language.capitalised_nouns:
        return text if index or not stimulus.entries[index].listed else _uncapitalised(text, stimulus)
    return text if stimulus.classes[index] is WordClass.NOUN else _uncapitalised(text, stimulus)


def _uncapitalised(text: str, stimulus: Stimulus) -> str:
    """Return a word as it is written inside a sentence."""
    is_english_i = stimulus.language.code == "en" and text.partition("'")[0].upper() == "I"
    return text.capitalize() if is_english_i else text[0].lower() + text[1:]


def _as_in_dictionary(stimulus: Stimulus, words: Sequence[Word], step: Step) -> str:
    """Return the typed word with its umlauts and its right capital, which are not the judge's business."""
    word = words[step.response_index]
    entry = stimulus.read(word.key).entry
    if not stimulus.language.capitalised_nouns:
        is_name = step.response_index > 0 and word.text[0].isupper() and not entry.listed
        return word.text.capitalize() if is_name else _uncapitalised(word.text.lower(), stimulus)
    if entry.familiarity is Familiarity.UNKNOWN and stimulus.language.compound_head(entry.key):
        return entry.key.capitalize()
    typed_capital = step.response_index > 0 and word.text[0].isupper()
    capital = typed_capital or in_nouns_place(step, stimulus) or len(entry.classes) == 1
    return entry.key.capitalize() if capital and WordClass.NOUN in entry.classes else entry.key
