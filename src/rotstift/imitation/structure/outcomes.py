"""What a response makes of a target structure.

The response is aligned with the sentence as each accepted form makes it. The form's *markers* are the words that show
the structure: those that the ungrammatical span lacks, or all where the stimulus is grammatical. Its other words are
*carriers*, which need the structure. A *surplus* word is one that only the ungrammatical span has.
"""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA, Postfix

from rotstift.imitation.align.alignment import IN_STIMULUS, Action, Step
from rotstift.imitation.align.word_match import Relation
from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.oral.evidence import analyse_final_attempt
from rotstift.imitation.results import Category, Span
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.structure.marking import Marked, MarkedSentence
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import text_and_key
from rotstift.language import Familiarity
from rotstift.language.entries import CONTENT, STRUCTURAL
from rotstift.language.segmenting import has_loose_spacing

# Confidences, which are set by judgement: no rated responses were at hand. The last two put a response up for review.
_PLAIN, _LIKELY, _CONTEXT_CHANGED, _BY_ANALOGY = 0.95, 0.85, 0.75, 0.6
_NEAR = 2  # words
_GAP_MARKS = ("xx", "*", "_")
_FORMS = (Relation.FORM, Relation.MALFORMED)
_MISSPELT = (Relation.TYPO, Relation.SPELLING, Relation.RARE)


class TargetOutcome(StrEnum):
    """The three outcomes of an obligatory occasion analysis."""

    RIGHT = "right"
    WRONG = "wrong"
    NO_CONTEXT = "no context"

    def grade(self, rubric: Rubric) -> float:
        grade: float = getattr(rubric.structure, self.name.lower())
        return grade


class Finding(NamedTuple):
    """An outcome with the response's words for the target. `fault` is the category of a wrong one."""

    outcome: TargetOutcome
    confidence: float
    span: Span = (0, 0)
    fault: Category = Category.WRONG_FORM


def find_outcome(analysis: Analysis, marked: Marked) -> Finding:
    """Return the best that any accepted form makes of a response. `analysis` aligns it with the stimulus itself."""
    stimulus, response = analysis.stimulus, analysis.response
    wrong = [] if marked.grammatical else [stimulus.keys[at] for at in _indices(stimulus, marked.stimulus.span)]
    findings = [
        _Occasion(
            analyse_final_attempt(wording.sentence, response, stimulus.rubric, stimulus.language.code), wording, wrong
        ).finding()
        for wording in marked.accepted
    ]
    best = min(findings, key=lambda finding: (list(TargetOutcome).index(finding.outcome), -finding.confidence))
    typed, error = response[slice(*best.span)], marked.stimulus.form
    forms = [wording.form for wording in marked.accepted]
    if best.outcome is TargetOutcome.RIGHT and wrong and has_loose_spacing(error) and error in typed:
        # Characters that sound alike pass for each other, but not where one is the error.
        return best if any(form in typed for form in forms) else Finding(TargetOutcome.WRONG, _LIKELY, best.span)
    if best.outcome is TargetOutcome.NO_CONTEXT and wrong:
        # The error may be repeated on other words, which no accepted form has a place for.
        echo = _Occasion(analysis, marked.stimulus, [])
        if echo.fills_every_place():
            return Finding(TargetOutcome.WRONG, _CONTEXT_CHANGED, echo.span)
    return best


def _indices(sentence: Stimulus, span: Span) -> list[int]:
    """Return the words that a span touches. In Korean or Japanese it may be only a part of one."""
    return [at for at, word in enumerate(sentence.words) if word.span[0] < span[1] and span[0] < word.span[1]]


class _Occasion:
    """A response, aligned with the sentence that has one form of the target. `wrong` is the ungrammatical span."""

    def __init__(self, analysis: Analysis, wording: MarkedSentence, wrong: Sequence[str]) -> None:
        self._analysis, self._sentence, self._wrong = analysis, analysis.stimulus, wrong
        self._said = self._sentence.keys_of(analysis.words)
        self._steps = {step.stimulus_index: step for step in analysis.steps if step.action in IN_STIMULUS}
        self._own = _indices(self._sentence, wording.span)
        self._present = [at for at in self._own if self._steps[at].action is not Action.OMITTED]
        self._places = [self._steps[at].response_index for at in self._present]
        surplus, self._markers = Counter(wrong), []
        for at in self._own:
            surplus[self._sentence.keys[at]] -= 1
            if surplus[self._sentence.keys[at]] < 0:
                self._markers.append(at)
        self._surplus = list(+surplus)

    @property
    def span(self) -> Span:
        words, places = self._analysis.words, [*self._places, *self._surplus_places()]
        return (words[min(places)].span[0], words[max(places)].span[1]) if places else (0, 0)

    def finding(self) -> Finding:
        if not self._has_context():
            new_words = len(self._said) - self._analysis.repeated
            return Finding(TargetOutcome.NO_CONTEXT, _LIKELY if new_words > _NEAR else _PLAIN)
        if self._surplus_places():
            return self._found(
                TargetOutcome.WRONG, _PLAIN, Category.WRONG_FORM if self._markers else Category.EXTRA_STRUCTURE
            )
        judged = [self._marker(at) for at in self._markers] + [self._order()]
        for outcome in (TargetOutcome.WRONG, TargetOutcome.NO_CONTEXT):
            if found := [finding for finding in judged if finding.outcome is outcome]:
                surest = max(found, key=lambda finding: finding.confidence)
                is_known = not self._present or any(map(self._is_repeated, self._own))
                return surest if is_known else surest._replace(confidence=min(surest.confidence, _CONTEXT_CHANGED))
        neighbours = [at for at in (self._own[0] - 1, *self._own, self._own[-1] + 1) if at in self._steps]
        inflected = any(self._steps[at].match.relation in _FORMS for at in self._own)
        as_given = all(map(self._is_repeated, neighbours)) and not inflected
        doubts = [finding.confidence for finding in judged]
        return self._found(TargetOutcome.RIGHT, min(*doubts, _PLAIN if as_given else _CONTEXT_CHANGED))

    def fills_every_place(self) -> bool:
        """Tell whether the target's words are there in their order, of several perhaps one as another word."""
        repeated = sum(map(self._is_repeated, self._own))
        complete = self._present == self._own and self._places == sorted(self._places)
        if not complete or self._is_gap_before(self._places[0]):
            return False
        return repeated >= max(1, len(self._own) - 1) and len(self._said) > len(self._own)

    def _found(self, outcome: TargetOutcome, confidence: float, fault: Category = Category.WRONG_FORM) -> Finding:
        return Finding(outcome, confidence, self.span, fault)

    def _is_content(self, at: int) -> bool:
        return self._sentence.classes[at] in CONTENT

    def _is_repeated(self, at: int) -> bool:
        """Tell whether a word of the sentence is there, in whatever form."""
        step = self._steps[at]
        if step.action is Action.OMITTED or self._analysis.words[step.response_index].note == "cut":
            return False
        return step.match.relation in (Relation.SAME, *_FORMS, *_MISSPELT) or self._is_surplus(step.response_index)

    def _has_context(self) -> bool:
        """Tell whether the response has the words that need the structure, or others in their places."""
        needed = [at for at in self._own if at not in self._markers or self._is_content(at)]
        if any(self._analysis.words[place].note == "cut" for place in self._places):
            return False
        if len(self._said) <= len(self._places) and len(self._own) == 1 < len(self._steps):
            return False
        if any(at not in self._present for at in needed):
            return bool(self._surplus_places()) and all(at in self._markers for at in needed if at not in self._present)
        if any(self._gives_way_to_function_word(at) for at in needed):
            return False
        if any(map(self._is_repeated, needed)):
            return True
        # With no word of its own to go by, the target is known by the words around it.
        first, last = self._own[0], self._own[-1]
        if self._present or self._surplus_places():
            around = (*range(first - _NEAR, first), *range(last + 1, last + 1 + _NEAR))
            return len(self._own) == len(self._steps) or any(
                self._is_repeated(at) for at in around if at in self._steps
            )
        beside = [at for at in (first - 1, last + 1) if at in self._steps]
        return bool(beside) and all(map(self._is_repeated, beside))

    def _gives_way_to_function_word(self, at: int) -> bool:
        found = self._sentence.language.look_up(self._said[self._steps[at].response_index])
        return self._is_content(at) and found.classes[0] in STRUCTURAL and not self._is_repeated(at)

    def _is_surplus(self, place: int) -> bool:
        """Tell whether a word of the response is a surplus one, also where it was taken for another spelling."""
        typed = self._analysis.response[slice(*self._analysis.words[place].span)]
        return self._said[place] in self._surplus or text_and_key(typed)[1] in self._surplus

    def _surplus_places(self) -> list[int]:
        """Return where the response has a surplus word in or near the target, and not for another of the sentence."""
        places = self._places or [self._steps[self._own[0]].response_index]
        accounted = {
            step.response_index
            for at, step in self._steps.items()
            if step.match.relation is Relation.SAME and at not in self._markers
        }
        near = range(max(min(places) - _NEAR, 0), min(max(places) + _NEAR + 1, len(self._said)))
        return [place for place in near if place not in accounted and self._is_surplus(place)]

    def _marker(self, at: int) -> Finding:
        step = self._steps[at]
        if step.action is Action.OMITTED:
            if self._is_gap_before(step.response_index):
                return Finding(TargetOutcome.NO_CONTEXT, _LIKELY)
            return self._found(TargetOutcome.WRONG, _PLAIN, Category.MISSING_STRUCTURE)
        if step.match.relation is Relation.SAME:
            strayed = step.action is not Action.PAIRED and not self._is_content(at) and len(self._own) == 1
            return self._found(TargetOutcome.RIGHT, _BY_ANALOGY if strayed else _PLAIN)
        if step.match.relation in _FORMS or not self._is_content(at):
            return self._found(TargetOutcome.WRONG, _LIKELY if step.match.relation in _FORMS else _CONTEXT_CHANGED)
        return self._other_word(step)

    def _other_word(self, step: Step) -> Finding:
        """Judge a misspelt or another word in a marker's place by its ending."""
        language = self._sentence.language
        right, found = self._sentence.keys[step.stimulus_index], language.look_up(self._said[step.response_index])
        misspelt = step.match.relation in _MISSPELT
        if not misspelt and (found.classes[0] not in CONTENT or not self._sentence.rubric.structure.other_words):
            return Finding(TargetOutcome.NO_CONTEXT, _CONTEXT_CHANGED)
        wrong = min(self._surplus, key=lambda key: OSA.distance(key, right), default="")
        ends_right = Postfix.similarity(found.key, right) > Postfix.similarity(found.key, wrong)
        if misspelt:
            alike = ends_right or OSA.distance(found.key, right) < OSA.distance(found.key, wrong) - 1 < len(wrong) - 1
        elif language.base_form(right) != right:
            alike = ends_right and language.base_form(found.key) != found.key
        else:
            is_bare = found.familiarity is not Familiarity.UNKNOWN and language.base_form(found.key) == found.key
            alike = is_bare and (ends_right or language.base_form(wrong) != wrong or not wrong)
        return self._found(TargetOutcome.RIGHT if alike else TargetOutcome.WRONG, _BY_ANALOGY)

    def _order(self) -> Finding:
        """Judge the order of the target's words, and what stands between them."""
        if self._places != sorted(self._places):
            side_by_side = max(self._places) - min(self._places) < len(self._places)
            return self._found(TargetOutcome.WRONG, _PLAIN if side_by_side else _CONTEXT_CHANGED, Category.WRONG_ORDER)
        between = {place for first, last in pairwise(self._places) for place in range(first + 1, last)}
        if not self._markers:
            # Where only order or an absence shows the structure, a moved or unintelligible word leaves nothing to see.
            moved_in = any(step.response_index in between for step in self._steps.values() if step.match.repeated)
            edges = (self._places[0], self._places[-1] + 1) if self._surplus else ()
            if moved_in or any(map(self._is_gap_before, edges)):
                return Finding(TargetOutcome.NO_CONTEXT, _BY_ANALOGY)
            added = {step.response_index for step in self._analysis.steps if step.action is Action.ADDED}
            between |= added & {self._places[0] - 1, self._places[-1] + 1} if self._surplus else set()
        return self._found(TargetOutcome.RIGHT, _CONTEXT_CHANGED if between else _PLAIN)

    def _is_gap_before(self, place: int) -> bool:
        """Tell whether something unintelligible or forgotten is marked before a word of the response."""
        words, response = self._analysis.words, self._analysis.response
        start = words[place - 1].span[1] if place else 0
        end = words[place].span[0] if place < len(words) else len(response)
        return any(mark in response[start:end].lower() for mark in _GAP_MARKS)
