"""What a response keeps and loses of the stimulus, as numbers that mean the same in every language."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from rapidfuzz.distance import Indel, Levenshtein, Prefix

from rotstift.imitation.align.alignment import Action
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.classify.changes import Places, reorderings
from rotstift.imitation.classify.edits import Edit, find_edits
from rotstift.imitation.oral.transcript import accents_unheard, final_attempt, unstressed
from rotstift.imitation.rubric.model import MEANING_LEVELS, Rubric, contrast
from rotstift.imitation.text.stimulus import Stimulus, read_stimulus
from rotstift.imitation.text.tokens import is_sign
from rotstift.language import Familiarity, Language, WordClass
from rotstift.language.entries import CONTENT
from rotstift.language.segmenting import has_loose_spacing, is_unspaced

if TYPE_CHECKING:
    from rotstift.models import Encoder

Features = dict[str, float]
MEANING_AFFECTED, MEANING_KEPT = 2, 3  # levels of the rubric
# Shares are stretched to about the range of the counts, since fitting penalises all weights alike.
_SHARE_SCALE = 5
_MOST_WORD_DISTANCE = 0.4
# Two stems are one if the shorter has this many letters, and the longer adds at most so many to it.
_SHORTEST_STEM, _MOST_ADDED_LETTERS = 4, 2
# Where no endings are listed, two words have one stem if they begin alike for this share of the longer.
_SHARE_OF_STEM = 0.6
# The weights were fitted on an alphabet. A Chinese character says as much as three letters, and a kana as two.
_LETTERS_BY_NAME = {"CJK": 3, "HIRAGANA": 2, "KATAKANA": 2}


class SpokenChangeType(StrEnum):
    """The types of change in a transcript. Each value names a feature. SMALL stands for a function word."""

    MISPRONOUNCED = "mispronounced"
    FORM = "form"
    ORDER = "order"
    SMALL_OMITTED = "small_omitted"
    SMALL_REPLACED = "small_replaced"
    SMALL_ADDED = "small_added"
    CONTENT_OMITTED = "content_omitted"
    CONTENT_REPLACED = "content_replaced"
    CONTENT_ADDED = "content_added"


@dataclass(frozen=True, slots=True)
class SpokenChange:
    """A change in a transcript. `reverses` tells that it turns the meaning round."""

    type: SpokenChangeType
    places: Places
    reverses: bool = False


@dataclass(frozen=True, slots=True)
class SpokenAttempt:
    """The attempt that counts in a transcript, with its changes and the features that decide its level."""

    analysis: Analysis
    changes: Sequence[SpokenChange]
    features: Features

    @property
    def texts(self) -> tuple[str, str]:
        """The stimulus and the attempt without capitals and punctuation, which nobody hears."""
        stimulus = self.analysis.stimulus
        space = "" if is_unspaced(stimulus.joined) else " "
        return space.join(stimulus.keys), space.join(word.key for word in self.analysis.words)

    @property
    def ceiling(self) -> int:
        """The highest level that the rubric's wording leaves open."""
        asked = len(self.analysis.stimulus.keys)
        if self.changes and self.analysis.repeated <= (1 if asked > 2 else 0):
            return 0
        return MEANING_AFFECTED if any(change.reverses for change in self.changes) else MEANING_LEVELS - 1

    @property
    def replacements(self) -> list[tuple[str, str]]:
        """Each replaced content word, with the word in its place."""
        analysis = self.analysis
        replaced = [change for change in self.changes if change.type is SpokenChangeType.CONTENT_REPLACED]
        steps = [analysis.steps[change.places[0]] for change in replaced]
        return [
            (analysis.stimulus.words[step.stimulus_index].text, analysis.words[step.response_index].text)
            for step in steps
        ]


def analyse_final_attempt(stimulus_text: str, transcript: str, rubric: Rubric, language: str) -> Analysis:
    """Align the attempt that counts in a transcript with its stimulus."""
    spoken = final_attempt(transcript, read_stimulus(stimulus_text, rubric, language))
    return analyse(stimulus_text, spoken, rubric, language)._replace(response=transcript)


def read_attempt(stimulus_text: str, transcript: str, rubric: Rubric, language: str) -> SpokenAttempt:
    """Find a transcript's final attempt, and its changes."""
    analysis = analyse_final_attempt(stimulus_text, transcript, rubric, language)
    edits = find_edits(analysis.stimulus, analysis.words, analysis.steps)
    edits = [edit for edit in edits if not _sounds_the_same(edit, analysis.stimulus)]
    said = [word.key for word in analysis.words]
    negated = _negations(analysis.stimulus.keys, analysis) != _negations(said, analysis)
    changes = [
        SpokenChange(_change_type(edit, analysis.stimulus.language), (edit.place,), _reverses(edit, negated, analysis))
        for edit in edits
    ]
    exchanged = _nouns_exchanged(analysis)
    changes += [
        SpokenChange(SpokenChangeType.ORDER, tuple(places), exchanged) for places in reorderings(analysis.steps)
    ]
    changes += [
        SpokenChange(SpokenChangeType.MISPRONOUNCED, (place,))
        for place, step in enumerate(analysis.steps)
        if step.action in (Action.PAIRED, Action.MOVED_TO) and step.match.relation in (Relation.TYPO, Relation.SPELLING)
    ]
    changes.sort(key=lambda change: change.places)
    return SpokenAttempt(analysis, changes, _features(analysis, changes) if changes else {})


def _sounds_the_same(edit: Edit, stimulus: Stimulus) -> bool:
    """Tell whether an edit is only the transcriber's choice: an accent, or a figure for a number."""
    if edit.expected is None or edit.found is None:
        return False
    old, new = edit.expected.key, edit.found.key
    if unstressed(old) == unstressed(new):
        return accents_unheard(new, stimulus)
    return contrast(stimulus.rubric.meaning.contrasts, {old}, {new}) is False


def _change_type(edit: Edit, language: Language) -> SpokenChangeType:
    content = edit.word_class in CONTENT
    if edit.found is None:
        return SpokenChangeType.CONTENT_OMITTED if content else SpokenChangeType.SMALL_OMITTED
    if edit.expected is None:
        return SpokenChangeType.CONTENT_ADDED if content else SpokenChangeType.SMALL_ADDED
    if language.accents_heard and not language.lemmas(edit.expected.key) and edit.found.sound == edit.expected.sound:
        return SpokenChangeType.CONTENT_REPLACED  # by another tone
    if edit.step.match.relation is Relation.RARE or edit.found.sound == edit.expected.sound:
        return (
            SpokenChangeType.MISPRONOUNCED
            if edit.found.familiarity is not Familiarity.COMMON
            else SpokenChangeType.FORM
        )
    if edit.inflected or _share_stem(edit.expected.key, edit.found.key, language):
        return SpokenChangeType.FORM
    return SpokenChangeType.CONTENT_REPLACED if content else SpokenChangeType.SMALL_REPLACED


def _share_stem(first: str, second: str, language: Language) -> bool:
    """Tell whether two words have one stem. The dictionary misses that `como` belongs with `come`."""
    shorter, longer = sorted((language.split_ending(unstressed(key))[0] for key in (first, second)), key=len)
    if shorter == longer:
        return True
    if has_loose_spacing(shorter):
        return False
    if not language.endings and Prefix.similarity(first, second) >= max(_SHORTEST_STEM, _SHARE_OF_STEM * len(longer)):
        return True
    return longer.startswith(shorter) and len(shorter) >= max(_SHORTEST_STEM, len(longer) - _MOST_ADDED_LETTERS)


def _negations(keys: Sequence[str], analysis: Analysis) -> int:
    language = analysis.stimulus.language
    count = sum(map(language.negates, keys))
    if language.negation_partners and sum(map(language.negates, analysis.stimulus.keys)) == 1:
        count += len(language.negation_partners.intersection(keys, analysis.stimulus.keys))
    return min(count, 1) if language.negative_concord else count


def _reverses(edit: Edit, negated: bool, analysis: Analysis) -> bool:
    """Tell whether an edit turns the meaning round. `negated` says that only one of the sentences is negated."""
    language = analysis.stimulus.language
    entries = [entry for entry in (edit.expected, edit.found) if entry]
    if negated and any(language.negates(entry.key) for entry in entries):
        return True
    if len(entries) < 2:
        return False
    old, new = entries
    if is_sign(old.key) and (is_sign(new.key) or any((new.key,) in names for names in language.signs.values())):
        return True
    if language.numbers.is_number(old.key) and language.numbers.is_number(new.key):
        return True
    contrasts = (*analysis.stimulus.rubric.meaning.contrasts, *language.contrasts)
    return language.are_opposites(old, new) or bool(contrast(contrasts, old.names, new.names))


def _nouns_exchanged(analysis: Analysis) -> bool:
    """Tell whether two nouns have taken each other's roles, as when the cat chases the dog."""
    stimulus = analysis.stimulus
    said = stimulus.keys_of(analysis.words)
    if len(said) != len(stimulus.keys):
        return False
    differing = [at for at, key in enumerate(stimulus.keys) if said[at] != key]
    if len(differing) != 2 or [said[at] for at in differing] != [stimulus.keys[at] for at in reversed(differing)]:
        return False
    first, second = differing
    if second == first + 1 or any(stimulus.classes[at] not in CONTENT for at in differing):
        return False
    # Nouns joined by "and", or after one preposition, share a role.
    alike = stimulus.classes[second - 1] is WordClass.PREPOSITION and said[second - 1] in said[first - 1 : first]
    return not alike and WordClass.CONJUNCTION not in stimulus.classes[first:second]


def _features(analysis: Analysis, changes: Sequence[SpokenChange]) -> Features:
    stimulus = analysis.stimulus
    counts = Counter(change.type for change in changes)
    expected, found = _as_letters("".join(stimulus.keys)), _as_letters("".join(word.key for word in analysis.words))
    last = len(stimulus.keys) - 1
    return {
        **{change_type.value: counts[change_type] ** 0.5 for change_type in SpokenChangeType},
        "real_changes": float(len(changes) > counts[SpokenChangeType.MISPRONOUNCED]),
        "letters_changed": Levenshtein.distance(expected, found) ** 0.5 / 2,
        "share_of_letters_changed": _SHARE_SCALE * Indel.normalized_distance(expected, found),
        "share_unsaid": _SHARE_SCALE * max(0.0, 1 - len(found) / len(expected)),
        "share_of_words_lost": _SHARE_SCALE * (1 - analysis.repeated / len(stimulus.keys)),
        "half_unsaid": float(2 * len(analysis.words) <= len(stimulus.keys)),
        "fewness": _SHARE_SCALE / (1 + analysis.repeated),
        "unintelligible": float(counts[SpokenChangeType.CONTENT_OMITTED] > 0 and "xx" in analysis.response.lower()),
        "end_lost": float(
            any(step.action is Action.OMITTED and step.stimulus_index == last for step in analysis.steps)
        ),
    }


def _as_letters(text: str) -> str:
    """Return a text that is about as long as it would be in an alphabet."""
    if not has_loose_spacing(text):
        return text
    letters = unicodedata.normalize("NFD", text)  # This takes Korean syllables apart.
    return "".join(one * _LETTERS_BY_NAME.get(unicodedata.name(one, "").partition(" ")[0], 1) for one in letters)


def with_meaning(attempts: Sequence[SpokenAttempt], encoder: "Encoder") -> list[SpokenAttempt]:
    """Add how far a sentence model finds each attempt from its stimulus, and its new words from the old."""
    compared = [
        [attempt.texts, *attempt.replacements] if attempt.features and attempt.ceiling else [] for attempt in attempts
    ]
    texts = list(dict.fromkeys(text for pairs in compared for pair in pairs for text in pair))
    vectors = dict(zip(texts, encoder.encode(texts), strict=True))

    def features(pairs: Sequence[tuple[str, str]]) -> Features:
        whole, *words = (max(0.0, 1 - float((vectors[old] * vectors[new]).sum())) for old, new in pairs)
        return {
            "sentence_distance": _SHARE_SCALE * whole**0.5,
            "word_distance": _SHARE_SCALE * min(max(words, default=0), _MOST_WORD_DISTANCE),
        }

    return [
        replace(attempt, features=attempt.features | features(pairs)) if pairs else attempt
        for attempt, pairs in zip(attempts, compared, strict=True)
    ]
