"""The data split of Chifligarov et al. (2025, section 3.3), scaled to any file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rotstift.errors import InputError
from rotstift.imitation.results import Pair
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.text.stimulus import read_stimulus
from rotstift.language.text import answer_key, normalise
from rotstift.messages import Message
from rotstift.records import MAX_AUTOMATIC_CHARACTERS, Response

# The paper took 125 of 3,900 responses for validation, as many for the known items, and 2 of 20 items as unknown.
HELD_OUT_SHARE = 125 / 3900
UNKNOWN_SHARE = 2 / 20
# Where its unknown items, 4 and 18, stand among the 20 in order of length.
UNKNOWN_POSITIONS = (4 / 20, 18 / 20)
FEWEST_PER_SCORE = 5
_MOST_HELD_OUT = 1 / 4  # of the responses with one score


@dataclass(frozen=True, slots=True)
class Split:
    """The responses for training, for validation, and for testing on known and on unknown items."""

    training: tuple[Response, ...]
    validation: tuple[Response, ...]
    known: tuple[Response, ...]
    unknown: tuple[Response, ...]

    @property
    def test(self) -> tuple[Response, ...]:
        return self.known + self.unknown

    @property
    def unknown_items(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(response.item for response in self.unknown))

    def parts(self) -> dict[str, tuple[Response, ...]]:
        return {"training": self.training, "validation": self.validation, "known": self.known, "unknown": self.unknown}


def pairs_of(responses: Sequence[Response]) -> list[Pair]:
    return [(response.stimulus, response.text) for response in responses]


def scored_imitations(responses: Sequence[Response], rubric: Rubric) -> tuple[list[Response], tuple[Message, ...]]:
    """Return the responses that have a stimulus and a score on the rubric's scale, and what was left out."""
    imitations = [response for response in responses if response.stimulus]
    scored = [response for response in imitations if response.score is not None]
    usable = [response for response in scored if len(response.text) <= MAX_AUTOMATIC_CHARACTERS]
    if not usable:
        raise InputError(
            "No response has both a stimulus and a score from a person. Name the raters' column with "
            "--column score=NAME, and the stimuli's with --column stimulus=NAME, or give the stimuli with --items."
        )
    for response in usable:
        if response.score is not None and response.score not in rubric.scale:
            raise InputError(
                "The score {score} of “{student}” for the item “{item}” is not on the scale {scale} of the rubric "
                "{rubric}. Correct the score, or name the right rubric.",
                score=response.score,
                student=response.student,
                item=response.item,
                scale=rubric.scale,
                rubric=rubric.name,
            )
    if len({response.score for response in usable}) < 2:
        raise InputError("All responses have the same score, so there is nothing to learn. Check the score column.")
    left_out = (
        Message("Responses left out because they have no stimulus: {count}.", count=len(responses) - len(imitations)),
        Message("Responses left out because they have no score: {count}.", count=len(imitations) - len(scored)),
        Message("Responses left out because they are too long to score: {count}.", count=len(scored) - len(usable)),
    )
    return usable, tuple(message for message in left_out if message.values["count"])


def paper_split(
    responses: Sequence[Response], rubric: Rubric, language: str, unknown_items: Sequence[str] = (), seed: int = 0
) -> Split:
    """Split the responses as the paper did.

    Without `unknown_items`, a tenth of the stimuli are held out, and at least a short and a long one. Items that share
    a stimulus are held out together.
    """
    stimuli = {response.item: answer_key(response.stimulus) for response in responses}
    for item in unknown_items:
        if item not in stimuli:
            raise InputError("No scored response belongs to the item “{item}”. Check its name.", item=item)
    held = {stimuli[item] for item in unknown_items} or _spread_by_length(responses, rubric, language)
    seen = [response for response in responses if stimuli[response.item] not in held]
    if not seen:
        raise InputError("No item is left for training. The experiment needs more stimuli than it holds out.")
    rest, known = hold_out(seen, len(responses), seed)
    training, validation = hold_out(rest, len(responses), seed)
    unknown = tuple(response for response in responses if stimuli[response.item] in held)
    return Split(training, validation, known, unknown)


def _spread_by_length(responses: Sequence[Response], rubric: Rubric, language: str) -> set[str]:
    """Choose the stimuli to hold out, evenly spread in order of length, and return their keys."""
    texts = {response.stimulus for response in responses}
    syllables = {answer_key(text): read_stimulus(text, rubric, language).syllables for text in sorted(texts)}
    ordered = sorted(syllables, key=syllables.__getitem__)
    count = min(max(round(UNKNOWN_SHARE * len(ordered)), 2), max(len(ordered) - 1, 1))
    return {ordered[max(round(position * len(ordered)) - 1, 0)] for position in np.linspace(*UNKNOWN_POSITIONS, count)}


def hold_out(
    responses: Sequence[Response], total: int, seed: int = 0
) -> tuple[tuple[Response, ...], tuple[Response, ...]]:
    """Return the rest, and a random sample with equally many of each score whose size follows from the file's `total`.

    A rare score gives at most a quarter of its responses. The order of the file makes no difference.
    """
    by_score: dict[float | None, list[Response]] = defaultdict(list)
    for response in sorted(responses, key=lambda r: (r.score, normalise(r.stimulus), normalise(r.text), r.student)):
        by_score[response.score].append(response)
    random = np.random.default_rng(seed)
    rest: list[Response] = []
    sample: list[Response] = []
    for group in by_score.values():
        wanted = max(round(total * HELD_OUT_SHARE / len(by_score)), FEWEST_PER_SCORE)
        size = min(wanted, int(_MOST_HELD_OUT * len(group)))
        shuffled = [group[index] for index in random.permutation(len(group))]
        sample += shuffled[:size]
        rest += shuffled[size:]
    if not sample:
        raise InputError("There are too few scored responses to set some aside. Give a larger file.")
    return tuple(rest), tuple(sample)
