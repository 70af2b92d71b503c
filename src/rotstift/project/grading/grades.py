"""An item's grades at one moment: raters' decisions where there are any, and the machine's estimate elsewhere."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from rotstift.answers.method import Floats, Mask
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.carried import Carried
from rotstift.project.grading.decisions import Verdict
from rotstift.project.grading.keyed import Keyed
from rotstift.project.grading.ledger import Ledger
from rotstift.project.kinds.inference import Inference
from rotstift.project.storage.bank import Precedent
from rotstift.project.storage.items import Row
from rotstift.records import Grade, Source

_NO_GRADE = Grade(None, Source.UNGRADED)
_FEW_LEFT = 5  # so near the end, the advice to grade by hand would only puzzle
_CONFIDENCE_DIGITS = 3


@dataclass(frozen=True, slots=True)
class Status:
    """How far an item is. `left` estimates the decisions until `done`; `waiting`: only put-off answers remain."""

    expected_accuracy: float
    left: int
    waiting: bool
    better_by_hand: bool

    @property
    def done(self) -> bool:
        return self.left == 0

    @property
    def resting(self) -> bool:
        return self.done or self.waiting


@dataclass(frozen=True)
class ItemGrades:
    """The grades that follow from a ledger and an inference. A sheet makes a new one whenever either has changed."""

    ledger: Ledger
    carried: Carried
    keyed: Keyed
    inference: Inference
    target: float
    quota: int  # the single decisions that a failed audit asks for
    accepted_until: float  # the id of the last text whose machine grade counts even before the item is done

    @property
    def examples_hold(self) -> bool:
        """Whether earlier sittings' decisions count. Spot checks can end that."""
        return self.inference.estimate.examples_hold

    @cached_property
    def carried_over(self) -> dict[int, Precedent]:
        """By index, the answers that take their grade from an earlier sitting."""
        found = self.carried.by_answer if self.carried.by_answer and self.examples_hold else {}
        return {
            index: old for index, old in found.items() if index not in self._ruled_here and index not in self.by_key
        }

    @cached_property
    def by_key(self) -> dict[int, float]:
        """By index, the answers that the key or the platform's full marks settle. A person's decision goes first."""
        return {index: grade for index, grade in self.keyed.answers.items() if index not in self._ruled_here}

    @cached_property
    def settled_elsewhere(self) -> set[int]:
        """The indices of the answers whose grade is neither inferred nor decided here."""
        return self.by_key.keys() | self.carried_over.keys()

    @cached_property
    def marks(self) -> Floats:
        """The platform's mark for each response, and NaN where none stands."""
        regraded = np.isin(self.ledger.answers.row_answers, list(self.keyed.answers.keys() - self.by_key.keys()))
        return np.where(regraded | ~self.ledger.shared_rows(), np.nan, self.keyed.marks)

    @cached_property
    def _ruled_here(self) -> dict[int, float | None]:
        verdicts = self.ledger.verdicts.items()
        return {index: verdict.grade for index, verdict in verdicts if verdict.standing or verdict.withheld}

    @cached_property
    def _ruled(self) -> dict[int, float | None]:
        """By index, the answers that a key settles, or whose grade people have given or withheld, here or earlier."""
        return {index: old.grade for index, old in self.carried_over.items()} | self.by_key | self._ruled_here

    @cached_property
    def points(self) -> Floats:
        """The grade of each answer, with NaN for none."""
        points = self.inference.estimate.points.copy()
        points[list(self._ruled)] = np.array(list(self._ruled.values()), dtype=float)
        return points

    @cached_property
    def values(self) -> list[float | None]:
        """The grade of each answer."""
        return list(map(grade_or_none, self.points.tolist()))

    def value(self, answer: Answer) -> float | None:
        return grade_or_none(self.points[answer.index])

    @cached_property
    def confidences(self) -> Floats:
        """The chance that each answer's grade is right."""
        confidences = self.inference.estimate.confidences.copy()
        confidences[list(self._ruled)] = [grade is not None for grade in self._ruled.values()]
        return confidences

    @cached_property
    def probabilities(self) -> Floats:
        """Answers × grades: the chance that a rater would give each grade."""
        probabilities, scale = self.inference.estimate.probabilities.copy(), self.ledger.scale
        certain = dict(zip(scale, np.eye(len(scale)), strict=True))
        for index, grade in self._ruled.items():
            probabilities[index] = 1 / len(scale) if grade is None else certain[grade]
        return probabilities

    @cached_property
    def status(self) -> Status:
        estimate, verdicts = self.inference.estimate, self.ledger.verdicts.values()
        answers, accuracy = len(self.points) - len(self.by_key), estimate.expected_accuracy
        if self.keyed.lessons and self.keyed.open_share:  # as an audit would find it
            accuracy = max(0, 1 - (1 - accuracy) / self.keyed.open_share)
        single = sum(verdict.single for verdict in verdicts)
        put_off = sum(verdict.unsure is not None for verdict in verdicts)
        owed = min(self.quota, answers) - single
        ungraded = int(np.isnan(self.points).sum())
        # The method may not know of an audit's decisions yet, so it can ask for more than are left.
        left = min(max(estimate.decisions_left, owed, ungraded), answers - single)
        all_seen = sum(verdict.single or verdict.unsure is not None for verdict in verdicts) == answers
        others_suffice = left <= put_off or accuracy >= self.target
        only_put_off = all_seen or (owed <= 0 and ungraded <= put_off and others_suffice)
        waiting = put_off > 0 and left > 0 and only_put_off
        return Status(accuracy, left, waiting, estimate.better_by_hand and left > _FEW_LEFT)

    @property
    def ungraded(self) -> int:
        """The number of answers without a grade, the blank included, and of own grades that no longer count."""
        ledger = self.ledger
        lost = sum(grade is None for _, grade in ledger.split_rows())
        blank = ledger.scale.worst is None and (ledger.answers.row_answers[ledger.shared_rows()] < 0).any()
        return int(np.isnan(self.points).sum()) + lost + bool(blank)

    @cached_property
    def _counted_until(self) -> float:
        """The id of the last text whose machine grade counts. Those of later texts are suggestions."""
        return math.inf if self.accepted_until == math.inf or self.status.done else self.accepted_until

    @cached_property
    def _suggested_rows(self) -> Mask:
        ledger = self.ledger
        inferred = ~np.isnan(self.points)
        inferred[list(self.by_key | self._ruled_here if self.carried.guessed else self._ruled)] = False
        rows = np.append(inferred, False)[ledger.answers.row_answers] | ledger.unseen_rows()
        rows |= np.isin(ledger.answers.row_texts, [*filter(self._unseen_earlier, self.carried.unseen)])
        suggested: Mask = (
            rows & ledger.shared_rows() & np.isnan(self.marks) & (ledger.answers.row_texts > self._counted_until)
        )
        return suggested

    @property
    def suggestions(self) -> int:
        """The number of responses whose grade is only a suggestion."""
        return int(self._suggested_rows.sum())

    def row_points(self) -> Floats:
        """Return what each response adds to a total, with NaN for no grade and for a suggestion."""
        with_blank = np.append(self.points, np.array([self.ledger.scale.worst], dtype=float))
        points = with_blank[self.ledger.answers.row_answers]
        points[self._suggested_rows] = np.nan
        points = np.where(np.isnan(self.marks), points, self.marks)
        for at, grade in self.ledger.split_rows():
            points[at] = np.nan if grade is None else grade
        return points

    def of_answer(self, answer: Answer, names: Mapping[str, str]) -> Grade:
        """Return an answer's grade with its origin. `names` are the raters' names by their ids."""
        verdict = self.ledger.verdicts.get(answer.index)
        if verdict and verdict.standing:
            return _raters_grade(verdict, names)
        if answer.index in self.by_key:
            return Grade(self.by_key[answer.index], Source.KEY)
        if old := self.carried_over.get(answer.index):
            suggested = self.carried.guessed and answer.id > self._counted_until
            comment = "" if suggested else old.comment
            return Grade(old.grade, Source.CARRIED, rater=old.origin, comment=comment, suggested=suggested)
        stated = self.inference.states_confidence
        confidence = round(float(self.confidences[answer.index]), _CONFIDENCE_DIGITS) if stated else None
        suggested, scorer = answer.id > self._counted_until, self.inference.scorers.get(answer.id, "")
        source = Source.BLANK if answer.spoken and answer.spoken.silent else self.inference.source
        return _machine_grade(self.value(answer), source, confidence, suggested, scorer)

    def of_rows(self, rows: Iterable[Row], names: Mapping[str, str]) -> Iterator[Grade]:
        """Yield each response's grade: its own if it has one, and otherwise that of its text."""
        by_text: dict[int, Grade] = {}
        standing = ~np.isnan(self.marks)
        marks = dict(zip(self.ledger.answers.row_ids[standing].tolist(), self.marks[standing].tolist(), strict=True))
        for row in rows:
            if row.id in marks:
                yield _platform_grade(marks[row.id])
                continue
            if own := self.ledger.splits.get(row.id):
                yield _raters_grade(own, names)
                continue
            if row.text not in by_text:
                by_text[row.text] = self._of_text(row.text, names)
            yield by_text[row.text]

    def _of_text(self, text: int, names: Mapping[str, str]) -> Grade:
        answer, worst = self.ledger.answers.by_text.get(text), self.ledger.scale.worst
        if answer is None:
            return _NO_GRADE if worst is None else Grade(worst, Source.BLANK)
        grade = self.of_answer(answer, names)
        if text in self.ledger.unseen.get(answer.index, ()) or self._unseen_earlier(text):
            grade = replace(grade, source=Source.INFERRED, rater="", comment="")
        unproven = grade.source is Source.INFERRED or (grade.source is Source.CARRIED and self.carried.guessed)
        suggested = unproven and text > self._counted_until
        return grade if grade.suggested == suggested else replace(grade, suggested=suggested)

    def _unseen_earlier(self, text: int) -> bool:
        """Whether the text takes a carried grade that was given to another spelling."""
        return text in self.carried.unseen and self.ledger.answers.by_text[text].index in self.carried_over


def grade_or_none(points: float) -> float | None:
    return None if math.isnan(points) else float(points)


def _raters_grade(verdict: Verdict, names: Mapping[str, str]) -> Grade:
    """Return the grade that stands. Only those who gave it are named, and only their comments reach the learner."""
    if verdict.standing is None:
        return _NO_GRADE
    agreeing = [opinion for opinion in verdict.opinions if opinion.grade == verdict.grade]
    return Grade(
        verdict.grade,
        Source.RATER if verdict.single else Source.GROUP,
        rater=", ".join(dict.fromkeys(names[opinion.rater] for opinion in agreeing)),
        comment=" ".join(dict.fromkeys(opinion.comment for opinion in agreeing if opinion.comment)),
        disputed=verdict.disputed,
    )


@lru_cache(maxsize=2**10)
def _platform_grade(mark: float) -> Grade:
    return Grade(mark, Source.PLATFORM)


@lru_cache(maxsize=2**14)  # a million responses share a few thousand of these, which saves an export their memory
def _machine_grade(
    value: float | None, source: Source, confidence: float | None, suggested: bool, scorer: str
) -> Grade:
    return _NO_GRADE if value is None else Grade(value, source, confidence, suggested=suggested, scorer=scorer)
