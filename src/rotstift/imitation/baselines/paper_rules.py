"""The scorer `paper-rules`: the pipeline of Chifligarov et al. (2025, section 4.2)."""

from collections.abc import Sequence
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.imitation.baselines.annotation import Sentence, annotate
from rotstift.imitation.baselines.categories import PaperChange, PaperComparison
from rotstift.imitation.baselines.prepared import prepare
from rotstift.imitation.results import DECIMALS, Category, Deviation, ImitationScore, Pair
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.distribution import grade_of
from rotstift.imitation.score.explanations import cover, deciding_rule, located_deviation, too_little_deviation
from rotstift.imitation.text.tokens import Word
from rotstift.models import sentence_encoder
from rotstift.records import Progress

SIMILARITY = 0.987
DEPENDENCY_LOSS = 0.3
# The rules have no measure of doubt, so a score's confidence is its precision in the paper's Table 5.
_PRECISION = {0: 0.86, 1: 0.52, 2: 0.26, 3: 0.80, 4: 0.98}
_ACCURACY = 0.68
# Thresholds that every cosine falls below, and that none does.
_ALWAYS_ALTERED, _NEVER_ALTERED = 2, -2
_THRESHOLD_STEPS = 1000
_ROUNDING = 1e-9


class ExaminedPair(NamedTuple):
    """A compared response, with its cosine to the stimulus where the rules ask for that."""

    comparison: PaperComparison
    similarity: float | None

    def score(self, threshold: float = SIMILARITY) -> ImitationScore:
        comparison = self.comparison
        rubric = comparison.pair.stimulus.rubric
        if _too_little(comparison):
            categories = [Category.TOO_LITTLE]
            deviations = [too_little_deviation(comparison.repeated(), comparison.pair.stimulus)]
        else:
            changes = [*comparison.word_changes(), *self._omissions(threshold)]
            categories = _counted([change.category for change in changes], rubric)
            deviations = [_deviation(change, comparison) for change in changes]
            deviations.sort(key=lambda deviation: deviation.response_span)
        grade = grade_of(categories, rubric)
        confidence, probabilities = _certainty(grade, rubric)
        rule = deciding_rule(rubric, bool(comparison.response), deviations, grade)
        return ImitationScore(grade, confidence, probabilities, tuple(deviations), rule, comparison.pair.measures)

    def _omissions(self, threshold: float) -> list[PaperChange]:
        comparison = self.comparison
        if len(comparison.missing) < comparison.pair.stimulus.rubric.loss.several_omitted:
            return []
        altered = _structure_lost(comparison) or (self.similarity is not None and self.similarity < threshold)
        return [PaperChange(Category.MUCH_LOST if altered else Category.SEVERAL_OMITTED, tuple(comparison.missing))]


def score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str = "de",
    progress: Progress | None = None,
    threshold: float = SIMILARITY,
) -> list[ImitationScore]:
    """Score the pairs. Below a similarity of `threshold`, the meaning of a long stimulus counts as altered."""
    return [examined.score(threshold) for examined in examine(pairs, rubric, language, progress)]


def tune_threshold(
    pairs: Sequence[Pair],
    scores: Sequence[float],
    rubric: Rubric,
    language: str = "de",
    progress: Progress | None = None,
) -> float:
    """Return the threshold that gets most of these scores right; of equally good ones, that nearest the paper's."""
    rated = zip(examine(pairs, rubric, language, progress), scores, strict=True)
    # What each response gains when its meaning counts as altered rather than as kept.
    gains = [
        (
            examined.similarity,
            (examined.score(_ALWAYS_ALTERED).score == gold) - (examined.score(_NEVER_ALTERED).score == gold),
        )
        for examined, gold in rated
        if examined.similarity is not None
    ]
    return max(
        (step / _THRESHOLD_STEPS for step in range(_THRESHOLD_STEPS + 1)),
        key=lambda limit: (sum(gain for similarity, gain in gains if similarity < limit), -abs(limit - SIMILARITY)),
    )


def suits(rubric: Rubric, language: str) -> bool:
    return language == "de" and rubric.method == "levels"


def examine(
    pairs: Sequence[Pair], rubric: Rubric, language: str, progress: Progress | None = None
) -> list[ExaminedPair]:
    """Do all that precedes the similarity threshold. Sentences are embedded only where the score can depend on it."""
    if not suits(rubric, language):
        raise InputError(
            "The scorer “paper-rules” scores only German, by a rubric with levels such as weit. Choose another scorer."
        )
    prepared = [prepare(*pair, rubric, language) for pair in pairs]
    sentences = [
        (_sentence(pair.stimulus.words, pair.stimulus.keys), _sentence(pair.words, pair.keys)) for pair in prepared
    ]
    tokens = annotate((sentence for both in sentences for sentence in both), progress)
    comparisons = [
        PaperComparison(pair, tokens[target], tokens[response])
        for pair, (target, response) in zip(prepared, sentences, strict=True)
    ]
    asked = {both for both, comparison in zip(sentences, comparisons, strict=True) if _turns_on_meaning(comparison)}
    embedded = sorted({sentence for both in asked for sentence in both})
    vectors = dict(zip(embedded, sentence_encoder().encode(list(map(" ".join, embedded))), strict=True))
    return [
        ExaminedPair(comparison, float(vectors[target] @ vectors[response]) if (target, response) in asked else None)
        for comparison, (target, response) in zip(comparisons, sentences, strict=True)
    ]


def _sentence(words: Sequence[Word], keys: Sequence[str]) -> Sentence:
    """Return the words as spaCy gets them: umlauts restored, the first one with a capital."""
    return tuple(
        key.capitalize() if index == 0 or word.text[0].isupper() else key
        for index, (word, key) in enumerate(zip(words, keys, strict=True))
    )


def _too_little(comparison: PaperComparison) -> bool:
    return comparison.repeated() < comparison.pair.stimulus.rubric.loss.least_repeated * len(comparison.target)


def _is_long(comparison: PaperComparison) -> bool:
    stimulus = comparison.pair.stimulus
    return stimulus.syllables > stimulus.rubric.loss.short_syllables


def _structure_lost(comparison: PaperComparison) -> bool:
    if _is_long(comparison):
        return comparison.dependency_loss() > DEPENDENCY_LOSS + _ROUNDING
    return len(comparison.missing) >= comparison.pair.stimulus.rubric.loss.much_omitted_short


def _turns_on_meaning(comparison: PaperComparison) -> bool:
    several = len(comparison.missing) >= comparison.pair.stimulus.rubric.loss.several_omitted
    return several and _is_long(comparison) and not _too_little(comparison) and not _structure_lost(comparison)


def _counted(categories: list[Category], rubric: Rubric) -> list[Category]:
    """Return the categories as the rubric counts them: wrong capitals once, too many typos as a spelling error."""
    if categories.count(Category.TYPO) > rubric.typos.tolerated:
        categories = [*categories, Category.SPELLING]
    if rubric.counting.capitals_once and Category.CAPITALS in categories:
        categories = [*(category for category in categories if category is not Category.CAPITALS), Category.CAPITALS]
    return categories


def _deviation(change: PaperChange, comparison: PaperComparison) -> Deviation:
    pair, partners = comparison.pair, comparison.partners
    stimulus = pair.stimulus
    in_stimulus, in_response = change.stimulus_indices, change.response_indices
    # A side without a word is marked after the partner of the nearest word before.
    stimulus_gap = response_gap = 0
    for stimulus_index, response_index in partners.items():
        if in_response and response_index < in_response[0]:
            stimulus_gap = max(stimulus_gap, stimulus_index + 1)
        if in_stimulus and stimulus_index < in_stimulus[0]:
            response_gap = max(response_gap, response_index + 1)
    stimulus_span = cover(stimulus.words, in_stimulus, stimulus_gap)
    response_span = cover(pair.words, in_response, response_gap)
    expected = " ".join(stimulus.words[index].text for index in in_stimulus)
    found = pair.response[slice(*response_span)]
    return located_deviation(
        change.category, change.detail, stimulus_span, response_span, expected, found, stimulus.rubric
    )


def _certainty(grade: float, rubric: Rubric) -> tuple[float, tuple[float, ...]]:
    """Return the confidence and the probability of each grade. What is left goes to the neighbouring grades."""
    grades = rubric.scale.grades
    confidence = _PRECISION[int(grade)] if grades == tuple(_PRECISION) else _ACCURACY
    distances = [abs(index - grades.index(grade)) for index in range(len(grades))]
    by_distance = {0: confidence, 1: round((1 - confidence) / distances.count(1), DECIMALS)}
    return confidence, tuple(by_distance.get(distance, 0.0) for distance in distances)
