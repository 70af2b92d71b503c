"""What a learner who is through is told: their total, and perhaps each sentence with its deviations."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rotstift.messages import Message
from rotstift.project.giving.cut_off import Typed
from rotstift.project.giving.design import Ending, ImitationTest
from rotstift.project.giving.preparing import given_test
from rotstift.project.giving.scoring import score_texts
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.storage import arrivals, responses

# Beyond this the project is in use, and the page asks again.
_LOCK_SECONDS = 0.05


class ScoredSentence(NamedTuple):
    """A response with its score, and the deviations in the reader's language."""

    sheet: Sheet
    response: str
    score: float
    deviations: Sequence[str]


def if_at_hand(project: Project, learner: int, language: str) -> dict[str, Any] | None:
    """Return a learner's feedback as the page shows it; None while the project is in use or scores are to come."""
    if not project.lock.acquire(timeout=_LOCK_SECONDS):
        return None
    try:
        test = given_test(project)
        ids = {sentence.id for sentence in test.counted}
        sheets = {sheet.number: sheet for sheet in project.included if sheet.item.id in ids}
        if arrivals.count_waiting(project.store, learner) or not all(sheet.ready for sheet in sheets.values()):
            return None
        scored, names = [], project.raters.names(language)
        for item, row, replaced in responses.of_learner(project.store, learner):
            if (sheet := sheets.get(item)) and not replaced:
                [grade], explanation = sheet.grades.of_rows([row], names), sheet.inference.explain(row.text)
                deviations = explanation.feedback(grade.value, language) if explanation else []
                if grade.value is not None:
                    scored.append(ScoredSentence(sheet, sheet.texts[row.text], grade.value, deviations))
        return _shown(test, scored, language)
    finally:
        project.lock.release()


def for_a_try(test: ImitationTest, answers: Iterable[tuple[Sheet, Typed]], language: str) -> dict[str, Any]:
    """Return the feedback on answers that are stored nowhere."""
    texts = [(sheet, typed.response) for sheet, typed in answers]
    scores = {(scoring.stimulus, scoring.text): score for scoring, score in score_texts(texts).items()}
    scored = [
        ScoredSentence(sheet, text, score.score, [own.explanation.text(language) for own in score.deviations if text])
        for sheet, text in texts
        if (score := scores.get((sheet.item.stimulus, text))) and score.score is not None
    ]
    return _shown(test, scored, language)


def _shown(test: ImitationTest, scored: Sequence[ScoredSentence], language: str) -> dict[str, Any]:
    def points(reached: float, most: float) -> str:
        return Message("{points} of {most} points", points=float(reached), most=float(most)).text(language)

    def sentence(own: ScoredSentence) -> dict[str, Any]:
        typed, cut_off = Typed.of(own.response)
        shown = {"sentence": own.sheet.item.stimulus, "typed": typed, "cut_off": cut_off, "deviations": own.deviations}
        return shown | {"score": points(own.score, own.sheet.scale.highest)}

    notes = [Message("This score is automatic, and can be wrong. Your teacher may still change it.")]
    if unscored := len(test.counted) - len(scored):
        notes.append(Message("Sentences that were interrupted, and are not in this total: {n}.", n=unscored))
    reached = sum(own.score * own.sheet.weight for own in scored)
    most = sum(own.sheet.scale.highest * own.sheet.weight for own in scored)
    return {
        "total": points(round(reached, 2), round(most, 2)),
        "notes": [note.text(language) for note in notes],
        "language": test.language,
        "sentences": list(map(sentence, scored)) if test.ending is Ending.SENTENCES else [],
    }
