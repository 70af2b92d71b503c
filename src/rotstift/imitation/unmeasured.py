"""Saying where accuracy has not been measured, and being less sure there."""

from rotstift.imitation.results import DECIMALS, Deviation, ImitationScore
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.explanations import describe_change
from rotstift.language import codes_with_grammar
from rotstift.messages import Message

# By method, the languages in which scores have been compared with people's on real responses. Points are a count of
# the deviations that the other two methods find.
_MEASURED = {"levels": ("de",), "meaning": ("es",), "points": ("de", "es"), "structure": ()}
# The share of a grade's probability that goes to its neighbours: for a response without a deviation, in a language
# with a grammar, and in any other. The other two methods allow for the doubt themselves.
_DOUBT_IF_EXACT, _DOUBT_WITH_GRAMMAR, _DOUBT = 0.01, 0.05, 0.15
_LESS_SURE = ("meaning", "points")
_CAVEAT = Message("Accuracy is unmeasured for this rubric in this language.")
_UNJUDGED = Message("a deviation")


def caveat(rubric: Rubric, language: str) -> Message | None:
    """Return the sentence that says that accuracy is unmeasured for a rubric in a language; None where it is not."""
    return None if language in _MEASURED[rubric.method] else _CAVEAT


def with_caveat(score: ImitationScore, rubric: Rubric, language: str) -> ImitationScore:
    """Return a score as it stands where accuracy may be unmeasured."""
    note = caveat(rubric, language)
    if note is None or score.score is None:
        return score
    if rubric.method not in _LESS_SURE:
        return score._replace(caveat=note)
    has_grammar = language in codes_with_grammar()
    doubt = _DOUBT_IF_EXACT if not score.deviations else _DOUBT_WITH_GRAMMAR if has_grammar else _DOUBT
    own = rubric.scale.grades.index(score.score)
    neighbours = [index for index in (own - 1, own + 1) if 0 <= index < len(score.probabilities)]
    chances = list(score.probabilities)
    for index in neighbours:
        chances[index] += doubt * score.probabilities[own] / len(neighbours)
    chances[own] *= 1 - doubt
    rounded = tuple(round(chance, DECIMALS) for chance in chances)
    deviations = score.deviations
    if rubric.method == "points" and not has_grammar:
        deviations = tuple(_unjudged(deviation, rubric) for deviation in deviations)
    return score._replace(confidence=rounded[own], probabilities=rounded, deviations=deviations, caveat=note)


def _unjudged(deviation: Deviation, rubric: Rubric) -> Deviation:
    """Explain a deviation without a word on whether the sentence is still correct, which nothing here can tell."""
    what = describe_change(deviation.expected, deviation.found, _UNJUDGED)
    cost = rubric.costs[deviation.category]
    return deviation._replace(explanation=Message("{deviation}, costs {cost}", deviation=what, cost=cost))
