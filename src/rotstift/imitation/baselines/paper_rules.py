"""The scorer `paper-rules`: the pipeline of Chifligarov et al. (2025, section 4.2)."""

from collections.abc import Sequence
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.imitation.baselines.annotation import Sentence, annotate
from rotstift.imitation.baselines.categories import Comparison, Fault
from rotstift.imitation.baselines.prepared import prepare
from rotstift.imitation.results import Category, Deviation, ImitationScore, Pair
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


class Case(NamedTuple):
    """`similarity` is the cosine of the two sentences, where the rules ask for it."""

    comparison: Comparison
    similarity: float | None

    def score(self, threshold: float = SIMILARITY) -> ImitationScore:
        comparison = self.comparison
        rubric = comparison.pair.stimulus.rubric
        if _too_little(comparison):
            categories = [Category.TOO_LITTLE]
            deviations = [too_little_deviation(comparison.repeated(), comparison.pair.stimulus)]
        else:
            faults = [*comparison.word_faults(), *self._omissions(threshold)]
            categories = _counted([fault.category for fault in faults], rubric)
            deviations = sorted((_deviation(fault, comparison) for fault in faults), key=lambda d: d.response_span)
        grade = grade_of(categories, rubric)
        confidence, probabilities = _certainty(grade, rubric)
        rule = deciding_rule(rubric, bool(comparison.response), deviations, grade)
        return ImitationScore(grade, confidence, probabilities, tuple(deviations), rule, comparison.pair.measures)

    def _omissions(self, threshold: float) -> list[Fault]:
        comparison = self.comparison
        if len(comparison.missing) < comparison.pair.stimulus.rubric.loss.several_omitted:
            return []
        altered = _structure_lost(comparison) or (self.similarity is not None and self.similarity < threshold)
        return [Fault(Category.MUCH_LOST if altered else Category.SEVERAL_OMITTED, tuple(comparison.missing))]


def score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str = "de",
    progress: Progress | None = None,
    threshold: float = SIMILARITY,
) -> list[ImitationScore]:
    """Below a sentence similarity of `threshold`, the meaning of a long stimulus counts as altered."""
    return [case.score(threshold) for case in examine(pairs, rubric, language, progress)]


def tune_threshold(
    pairs: Sequence[Pair],
    scores: Sequence[float],
    rubric: Rubric,
    language: str = "de",
    progress: Progress | None = None,
) -> float:
    """The similarity threshold that gets most of these scores right; of equally good ones, that nearest the paper's."""
    cases = zip(examine(pairs, rubric, language, progress), scores, strict=True)
    # What each response gains when its meaning counts as altered rather than as kept.
    gains = [
        (case.similarity, (case.score(2).score == gold) - (case.score(-2).score == gold))
        for case, gold in cases
        if case.similarity is not None
    ]
    return max(
        (step / 1000 for step in range(1001)),
        key=lambda limit: (sum(gain for similarity, gain in gains if similarity < limit), -abs(limit - SIMILARITY)),
    )


def suits(rubric: Rubric, language: str) -> bool:
    return language == "de" and rubric.method == "levels"


def examine(pairs: Sequence[Pair], rubric: Rubric, language: str, progress: Progress | None = None) -> list[Case]:
    """Everything up to the similarity threshold. Sentences are embedded only where the score can depend on it."""
    if not suits(rubric, language):
        raise InputError(
            "The scorer “paper-rules” scores only German, by a rubric with levels such as weit. Choose another scorer."
        )
    prepared = [prepare(*pair, rubric, language) for pair in pairs]
    sentences = [(_sentence(p.stimulus.words, p.stimulus.keys), _sentence(p.words, p.keys)) for p in prepared]
    tokens = annotate((sentence for both in sentences for sentence in both), progress)
    comparisons = [
        Comparison(pair, tokens[target], tokens[response])
        for pair, (target, response) in zip(prepared, sentences, strict=True)
    ]
    asked = {both for both, comparison in zip(sentences, comparisons, strict=True) if _turns_on_meaning(comparison)}
    embedded = sorted({sentence for both in asked for sentence in both})
    vectors = dict(zip(embedded, sentence_encoder().encode(list(map(" ".join, embedded))), strict=True))
    return [
        Case(comparison, float(vectors[target] @ vectors[response]) if (target, response) in asked else None)
        for comparison, (target, response) in zip(comparisons, sentences, strict=True)
    ]


def _sentence(words: Sequence[Word], keys: Sequence[str]) -> Sentence:
    """The words as spaCy gets them: umlauts restored, the first one with a capital."""
    return tuple(
        key.capitalize() if index == 0 or word.text[0].isupper() else key
        for index, (word, key) in enumerate(zip(words, keys, strict=True))
    )


def _too_little(comparison: Comparison) -> bool:
    return comparison.repeated() < comparison.pair.stimulus.rubric.loss.least_repeated * len(comparison.target)


def _is_long(comparison: Comparison) -> bool:
    stimulus = comparison.pair.stimulus
    return stimulus.syllables > stimulus.rubric.loss.short_syllables


def _structure_lost(comparison: Comparison) -> bool:
    if _is_long(comparison):
        return comparison.dependency_loss() > DEPENDENCY_LOSS + 1e-9
    return len(comparison.missing) >= comparison.pair.stimulus.rubric.loss.much_omitted_short


def _turns_on_meaning(comparison: Comparison) -> bool:
    several = len(comparison.missing) >= comparison.pair.stimulus.rubric.loss.several_omitted
    return several and _is_long(comparison) and not _too_little(comparison) and not _structure_lost(comparison)


def _counted(categories: list[Category], rubric: Rubric) -> list[Category]:
    """The rubric counts all wrong capitals as one deviation, and too many typos as a spelling error."""
    if categories.count(Category.TYPO) > rubric.typos.tolerated:
        categories = [*categories, Category.SPELLING]
    if rubric.counting.capitals_once and Category.CAPITALS in categories:
        categories = [*(category for category in categories if category is not Category.CAPITALS), Category.CAPITALS]
    return categories


def _deviation(fault: Fault, comparison: Comparison) -> Deviation:
    pair, partners = comparison.pair, comparison.partners
    stimulus = pair.stimulus
    # A side without a word is marked after the partner of the nearest word before.
    after_above = max(
        (a + 1 for a, b in partners.items() if fault.response_index and b < fault.response_index[0]), default=0
    )
    after_below = max(
        (b + 1 for a, b in partners.items() if fault.stimulus_index and a < fault.stimulus_index[0]), default=0
    )
    upper = cover(stimulus.words, fault.stimulus_index, after_above)
    lower = cover(pair.words, fault.response_index, after_below)
    expected = " ".join(stimulus.words[above].text for above in fault.stimulus_index)
    found = pair.response[slice(*lower)]
    return located_deviation(fault.category, fault.detail, upper, lower, expected, found, stimulus.rubric)


def _certainty(grade: float, rubric: Rubric) -> tuple[float, tuple[float, ...]]:
    """The confidence, and the chance of each grade: what is left goes to the neighbouring ones."""
    grades = rubric.scale.grades
    confidence = _PRECISION[int(grade)] if grades == tuple(_PRECISION) else _ACCURACY
    distances = [abs(place - grades.index(grade)) for place in range(len(grades))]
    shares = {0: confidence, 1: round((1 - confidence) / distances.count(1), 4)}
    return confidence, tuple(shares.get(distance, 0.0) for distance in distances)
