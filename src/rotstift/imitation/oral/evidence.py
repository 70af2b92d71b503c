"""What a response keeps and loses of the stimulus, as numbers that mean the same in every language."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from rapidfuzz.distance import Indel, Levenshtein, Prefix

from rotstift.imitation.align.alignment import Action
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.classify.edits import Edit, find_edits, reorderings
from rotstift.imitation.oral.transcript import final_attempt, unstressed
from rotstift.imitation.rubric.model import MeaningRules, Rubric
from rotstift.imitation.text.stimulus import read_stimulus
from rotstift.imitation.text.tokens import is_sign
from rotstift.language import Familiarity, Language, WordClass
from rotstift.language.entries import CONTENT

if TYPE_CHECKING:
    from rotstift.models import Encoder

Features = dict[str, float]


class Kind(StrEnum):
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
class Difference:
    """`places` index the analysis's steps."""

    kind: Kind
    places: tuple[int, ...]
    reverses: bool = False


@dataclass(frozen=True, slots=True)
class Attempt:
    analysis: Analysis
    differences: Sequence[Difference]
    features: Features

    @property
    def texts(self) -> tuple[str, str]:
        """The stimulus and the attempt without capitals and punctuation, which nobody hears."""
        return self.analysis.stimulus.joined, " ".join(word.key for word in self.analysis.words)

    @property
    def ceiling(self) -> int:
        """The highest level that the rubric's wording leaves open."""
        asked = len(self.analysis.stimulus.keys)
        if self.differences and self.analysis.repeated <= (1 if asked > 2 else 0):
            return 0
        return 2 if any(difference.reverses for difference in self.differences) else 4

    @property
    def replacements(self) -> list[tuple[str, str]]:
        analysis = self.analysis
        steps = [analysis.steps[d.places[0]] for d in self.differences if d.kind is Kind.CONTENT_REPLACED]
        return [
            (analysis.stimulus.words[step.stimulus_index].text, analysis.words[step.response_index].text)
            for step in steps
        ]


def read_attempt(stimulus_text: str, transcript: str, rubric: Rubric, language: str) -> Attempt:
    spoken = final_attempt(transcript, read_stimulus(stimulus_text, rubric, language))
    analysis = analyse(stimulus_text, spoken, rubric, language)._replace(response=transcript)
    edits = find_edits(analysis.stimulus, analysis.words, analysis.steps)
    edits = [edit for edit in edits if not _sounds_the_same(edit, rubric.meaning)]
    negated = _negated(analysis.stimulus.keys, analysis) != _negated([word.key for word in analysis.words], analysis)
    differences = [
        Difference(_kind(edit, analysis.stimulus.language), (edit.place,), _reverses(edit, negated, analysis))
        for edit in edits
    ]
    exchanged = _nouns_exchanged(analysis)
    differences += [Difference(Kind.ORDER, tuple(places), exchanged) for places in reorderings(analysis.steps)]
    differences += [
        Difference(Kind.MISPRONOUNCED, (place,))
        for place, step in enumerate(analysis.steps)
        if step.action in (Action.PAIRED, Action.MOVED_TO) and step.match.relation in (Relation.TYPO, Relation.SPELLING)
    ]
    differences.sort(key=lambda difference: difference.places)
    return Attempt(analysis, differences, _features(analysis, differences) if differences else {})


def _sounds_the_same(edit: Edit, rules: MeaningRules) -> bool:
    """An accent, or a figure for a number, is the transcriber's choice."""
    if edit.expected is None or edit.found is None:
        return False
    old, new = edit.expected.key, edit.found.key
    return unstressed(old) == unstressed(new) or rules.contrast({old}, {new}) is False


def _kind(edit: Edit, language: Language) -> Kind:
    content = edit.word_class in CONTENT
    if edit.found is None:
        return Kind.CONTENT_OMITTED if content else Kind.SMALL_OMITTED
    if edit.expected is None:
        return Kind.CONTENT_ADDED if content else Kind.SMALL_ADDED
    if edit.step.match.relation is Relation.RARE or edit.found.sound == edit.expected.sound:
        return Kind.MISPRONOUNCED if edit.found.familiarity is not Familiarity.COMMON else Kind.FORM
    if edit.inflected or _share_stem(edit.expected.key, edit.found.key, language):
        return Kind.FORM
    return Kind.CONTENT_REPLACED if content else Kind.SMALL_REPLACED


def _share_stem(first: str, second: str, language: Language) -> bool:
    """The dictionary gives a form one lemma only, and so misses that `como` belongs with `come`."""
    stems = [language.split_ending(unstressed(key))[0] for key in (first, second)]
    shared = Prefix.similarity(*stems)
    return stems[0] == stems[1] or (shared >= 4 and shared == min(map(len, stems)) >= max(map(len, stems)) - 2)


def _negated(keys: Sequence[str], analysis: Analysis) -> bool:
    return not analysis.stimulus.language.negations.isdisjoint(keys)


def _reverses(edit: Edit, negated: bool, analysis: Analysis) -> bool:
    language = analysis.stimulus.language
    entries = [entry for entry in (edit.expected, edit.found) if entry]
    if negated and any(entry.key in language.negations for entry in entries):
        return True
    if len(entries) < 2:
        return False
    old, new = entries
    if is_sign(old.key) and (is_sign(new.key) or any((new.key,) in names for names in language.signs.values())):
        return True
    return language.are_opposites(old, new) or bool(analysis.stimulus.rubric.meaning.contrast(old.names, new.names))


def _nouns_exchanged(analysis: Analysis) -> bool:
    """Whether two nouns have taken each other's roles, as when the cat chases the dog."""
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


def _features(analysis: Analysis, differences: Sequence[Difference]) -> Features:
    stimulus = analysis.stimulus
    counts = Counter(difference.kind for difference in differences)
    expected, found = "".join(stimulus.keys), "".join(word.key for word in analysis.words)
    last = len(stimulus.keys) - 1
    return {
        **{kind.value: counts[kind] ** 0.5 for kind in Kind},
        "real_changes": float(len(differences) > counts[Kind.MISPRONOUNCED]),
        "letters_changed": Levenshtein.distance(expected, found) ** 0.5 / 2,
        "share_of_letters_changed": 5 * Indel.normalized_distance(expected, found),
        "share_unsaid": 5 * max(0.0, 1 - len(found) / len(expected)),
        "share_of_words_lost": 5 * (1 - analysis.repeated / len(stimulus.keys)),
        "half_unsaid": float(2 * len(analysis.words) <= len(stimulus.keys)),
        "fewness": 5 / (1 + analysis.repeated),
        "unintelligible": float(counts[Kind.CONTENT_OMITTED] > 0 and "xx" in analysis.response.lower()),
        "end_lost": float(
            any(step.action is Action.OMITTED and step.stimulus_index == last for step in analysis.steps)
        ),
    }


def with_meaning(attempts: Sequence[Attempt], encoder: "Encoder") -> list[Attempt]:
    """Add how far a sentence model finds each attempt from its stimulus, and its new words from the old."""
    compared = [
        [attempt.texts, *attempt.replacements] if attempt.features and attempt.ceiling else [] for attempt in attempts
    ]
    texts = list(dict.fromkeys(text for pairs in compared for pair in pairs for text in pair))
    vectors = dict(zip(texts, encoder.encode(texts), strict=True))

    def features(pairs: Sequence[tuple[str, str]]) -> Features:
        whole, *words = (max(0.0, 1 - float((vectors[old] * vectors[new]).sum())) for old, new in pairs)
        return {"sentence_distance": 5 * whole**0.5, "word_distance": 5 * min(max(words, default=0), 0.4)}

    return [
        replace(attempt, features=attempt.features | features(pairs)) if pairs else attempt
        for attempt, pairs in zip(attempts, compared, strict=True)
    ]
