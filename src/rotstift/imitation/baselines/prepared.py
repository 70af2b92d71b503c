"""The preprocessing that the paper's scorers share with ours."""

from typing import NamedTuple

from rotstift.imitation.results import Measures
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.measures import measure
from rotstift.imitation.text.response import prepare_response
from rotstift.imitation.text.stimulus import Stimulus, read_stimulus
from rotstift.imitation.text.tokens import Word


class PreparedPair(NamedTuple):
    """A stimulus and the words of a response's first attempt. `keys` has them with their umlauts restored."""

    stimulus: Stimulus
    response: str
    words: list[Word]
    keys: list[str]
    measures: Measures


def prepare(stimulus_text: str, response: str, rubric: Rubric, language: str) -> PreparedPair:
    stimulus = read_stimulus(stimulus_text, rubric, language)
    words, typed = prepare_response(response, stimulus)
    return PreparedPair(stimulus, response, words, stimulus.keys_of(words), measure(stimulus, typed))
