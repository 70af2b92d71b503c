"""The reasons for a target structure's outcome."""

from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.results import Category, Deviation
from rotstift.imitation.score.explanations import describe_change
from rotstift.imitation.structure.marking import Marked
from rotstift.imitation.structure.outcomes import Finding, TargetOutcome
from rotstift.messages import Message
from rotstift.records import DOUBTFUL_BELOW

OUTCOME_LABELS = {
    TargetOutcome.RIGHT: Message("The target structure is supplied rightly."),
    TargetOutcome.WRONG: Message("The target structure is needed, and is wrong or missing."),
    TargetOutcome.NO_CONTEXT: Message("The response has no context for the target structure."),
}
_FAULTS = {
    Category.WRONG_FORM: Message("wrong form"),
    Category.WRONG_ORDER: Message("wrong word order"),
    Category.MISSING_STRUCTURE: Message("a word is missing"),
    Category.EXTRA_STRUCTURE: Message("a word too many"),
}


def deciding_rule(finding: Finding) -> Message:
    label = OUTCOME_LABELS[finding.outcome]
    if finding.confidence >= DOUBTFUL_BELOW:
        return label
    return Message("{outcome} This is a guess, since the wording at the target has changed.", outcome=label)


def deviations(finding: Finding, marked: Marked, analysis: Analysis) -> tuple[Deviation, ...]:
    """Return the fault of a target that is supplied wrongly. No other change counts."""
    if finding.outcome is not TargetOutcome.WRONG:
        return ()
    expected, found = marked.accepted[0].form, analysis.response[slice(*finding.span)]
    explanation = describe_change(expected, found, _FAULTS[finding.fault])
    grade = finding.outcome.grade(analysis.stimulus.rubric)
    return (Deviation(finding.fault, grade, marked.stimulus.span, finding.span, expected, found, explanation),)
