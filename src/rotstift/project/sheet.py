"""One item with its answers and their grades, derived from the log."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from rotstift.answers.method import Floats
from rotstift.errors import ProjectError
from rotstift.project import decisions
from rotstift.project.decisions import Decision, Verdict
from rotstift.project.given import Answer, Given, Merging, Row
from rotstift.project.inference import Inference, Inputs
from rotstift.project.ledger import Ledger
from rotstift.project.settings import DEFAULT_SCALE, Settings, item_from_json
from rotstift.project.store import Store, fingerprint
from rotstift.records import Grade, Kind, Source

_UNDECIDED = Verdict()
_FEW_LEFT = 5  # so near the end, the advice to grade by hand would only puzzle
_DERIVED = ("points", "values", "confidences", "probabilities", "status")


class NotPrepared(ProjectError):
    """The item's method is still being set up in the background."""


@dataclass(frozen=True, slots=True)
class Status:
    """`left` estimates the decisions until `done`. `waiting`: only answers that were put off stand in the way."""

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


class Sheet:
    def __init__(
        self, store: Store, number: int, settings: Settings, failed_audits: Collection[int], given: Given | None
    ) -> None:
        """`given` saves reading the responses again, where they have not changed."""
        [(definition, self.assignee)] = store.rows("SELECT definition, assignee FROM items WHERE id = ?", number)
        self.number = number
        self.item = item_from_json(definition)
        self.language = self.item.language or settings.language
        self.is_imitation = self.item.kind is Kind.IMITATION
        rubric = settings.load_rubric()
        self.scale = rubric.scale if self.is_imitation else self.item.scale or DEFAULT_SCALE
        self.terms = fingerprint(rubric.text, self.item.stimulus) if self.is_imitation else str(self.scale)
        self.quota = 0  # single decisions that a failed audit asks for
        self.prepared: Inference | None = None
        self.needed_until = 0.0  # on the monotonic clock; see room.py
        self._settings = settings
        merging = Merging(self.is_imitation, settings.fold_sharp_s and not self.is_imitation)
        self.given = given = given if given and given.merging == merging else Given(store, number, merging)
        self.texts, self.rows, self.answers, self.by_text = given.texts, given.rows, given.answers, given.by_text
        self.ledger = ledger = Ledger(self.terms, self.scale, failed_audits)
        self.histories, self.verdicts, self.splits = ledger.histories, ledger.verdicts, ledger.splits
        query = f"SELECT {decisions.COLUMNS} FROM decisions JOIN texts ON texts.id = decisions.text WHERE item = ?"
        self.apply(map(Decision.from_row, store.rows(f"{query} ORDER BY position", number)))

    @cached_property
    def inputs(self) -> Inputs:
        item = replace(self.item, language=self.language, weight=1, included=True)
        settings, given = self._settings.of_method(self.item.kind), self.given
        return Inputs(self.number, item, self.scale, settings, given.answer_ids, given.counts, given.spellings)

    def attach(self, inference: Inference) -> None:
        self.prepared = inference
        self.apply(())

    @property
    def ready(self) -> bool:
        """Whether its grades are at hand. Otherwise asking for them fails, or has to wake the grader."""
        return self.prepared is not None and self.prepared.knows_estimate

    @property
    def awake(self) -> bool:
        return self.prepared is not None and self.prepared.awake

    @property
    def inference(self) -> Inference:
        if self.prepared is None:
            raise self.not_prepared()
        return self.prepared

    def not_prepared(self) -> NotPrepared:
        return NotPrepared("Item {item} is still being prepared. Try again in a moment.", item=self.item.id)

    def apply(self, log: Iterable[Decision]) -> None:
        """Take in decisions that are on disk. Reopening replays the same steps, and so gives the same grades."""
        for decision in log:
            if decision.response is not None:
                self.ledger.enter_split(decision.response, decision)
            elif answer := self.by_text.get(decision.text):
                self.ledger.enter_shared(answer.index, decision)
        if self.prepared:
            self.prepared.teach(self.ledger.lessons, self._settings.target)
        for name in _DERIVED:
            vars(self).pop(name, None)

    def verdict(self, answer: Answer) -> Verdict:
        return self.verdicts.get(answer.index, _UNDECIDED)

    def having(self, quality: str) -> list[Answer]:
        """The answers whose verdict has that attribute of `Verdict`, such as "disputed"."""
        return [self.answers[index] for index, verdict in self.verdicts.items() if getattr(verdict, quality)]

    @property
    def outdated_splits(self) -> list[Row]:
        """Responses whose own grade was given under another scale or rubric."""
        return [self.rows[at] for at, split in self.split_rows() if split.terms != self.terms]

    @property
    def ungraded(self) -> int:
        """Answers without a grade, and responses whose own grade the scale no longer has."""
        lost = sum(self.splits[row.id].grade not in self.scale.grades for row in self.outdated_splits)
        return int(np.isnan(self.points).sum()) + lost

    def _ruled(self) -> Iterator[tuple[int, float | None]]:
        for index, verdict in self.verdicts.items():
            if verdict.standing:
                yield index, verdict.standing.grade
            elif verdict.withheld:
                yield index, None

    @cached_property
    def points(self) -> Floats:
        """The grade of each answer, with NaN for none."""
        points = self.inference.estimate.points.copy()
        for index, value in self._ruled():
            points[index] = np.nan if value is None else value
        return points

    @cached_property
    def values(self) -> list[float | None]:
        """The grade of each answer."""
        return list(map(grade_or_none, self.points.tolist()))

    def value(self, answer: Answer) -> float | None:
        return grade_or_none(self.points[answer.index])

    def row_points(self) -> Floats:
        """The values of `row_grades` for all rows, with NaN for none."""
        points = np.append(self.points, self.scale.lowest)[self.given.row_answers]
        for at, split in self.split_rows():
            points[at] = split.grade if split.grade in self.scale.grades else np.nan
        return points

    def sharing(self) -> NDArray[np.intp]:
        """How many responses take each answer's grade."""
        answers = np.delete(self.given.row_answers, [at for at, _ in self.split_rows()])
        return np.bincount(answers[answers >= 0], minlength=len(self.answers))

    def split_rows(self) -> list[tuple[int, Decision]]:
        """The position of each row that has a grade of its own, and that decision."""
        found = np.flatnonzero(np.isin(self.given.row_ids, list(self.splits))).tolist() if self.splits else []
        return [(at, self.splits[self.rows[at].id]) for at in found]

    @cached_property
    def confidences(self) -> Floats:
        confidences = self.inference.estimate.confidences.copy()
        for index, value in self._ruled():
            confidences[index] = value is not None
        return confidences

    @cached_property
    def probabilities(self) -> Floats:
        probabilities = self.inference.estimate.probabilities.copy()
        certain = dict(zip(self.scale, np.eye(len(self.scale)), strict=True))
        for index, value in self._ruled():
            probabilities[index] = 1 / len(self.scale) if value is None else certain[value]
        return probabilities

    @cached_property
    def status(self) -> Status:
        estimate, target = self.inference.estimate, self._settings.target
        owed = min(self.quota, len(self.answers)) - len(self.having("single"))
        ungraded, put_off = int(np.isnan(self.points).sum()), len(self.having("unsure"))
        expected, left = estimate.expected_accuracy, max(estimate.decisions_left, owed, ungraded)
        nothing_else = all(self.verdict(a).single or self.verdict(a).unsure for a in self.answers)
        only_those = owed <= 0 and ungraded <= put_off and (left <= put_off or expected >= target)
        waiting = put_off > 0 and left > 0 and (nothing_else or only_those)
        return Status(expected, left, waiting, estimate.better_by_hand and left > _FEW_LEFT)

    @property
    def contradictions(self) -> list[tuple[Answer, Answer]]:
        return [(self.answers[first], self.answers[second]) for first, second in self.inference.estimate.contradictions]

    def next(self, skip: Iterable[Answer] = ()) -> Answer | None:
        """The answer most worth grading, but for those in `skip` and those put off."""
        skipped = {answer.index for answer in (*skip, *self.having("unsure"))}
        urgent = (answer.index for answer in self.having("withheld") if answer.index not in skipped)
        index = next(urgent, None)
        if index is None:
            index = self.inference.next(skipped)
        if index is None and not self.status.done:  # after a failed audit, those confirmed as a group are left
            index = next((a.index for a in self.answers if a.index not in skipped and not self.verdict(a).single), None)
        return None if index is None else self.answers[index]

    def suggestion(self, answer: Answer) -> float | None:
        """The machine's grade, as far as it owes nothing to a decision on this very answer."""
        if self.prepared is None:
            return None
        if self.is_imitation:
            return grade_or_none(self.prepared.estimate.points[answer.index])
        history = self.histories.get(answer.index)
        return history[0].suggested if history else self.value(answer)

    def followers(self, answer: Answer, limit: int | None = None) -> list[Answer]:
        found = (self.answers[index] for index in self.inference.followers(answer.index, limit))
        return [other for other in found if not self.verdict(other).standing and not self.verdict(other).withheld]

    def basis(self, answer: Answer) -> list[Answer]:
        return [] if self.verdict(answer).standing else [self.answers[i] for i in self.inference.basis(answer.index)]

    def grade(self, answer: Answer, names: Mapping[str, str]) -> Grade:
        verdict, value = self.verdict(answer), self.value(answer)
        if value is None or not verdict.standing:
            return _derived(value, self.inference.source, round(float(self.confidences[answer.index]), 3))
        agreeing = [opinion for opinion in verdict.opinions if opinion.grade == value]
        return Grade(
            value,
            Source.RATER if verdict.single else Source.GROUP,
            rater=", ".join(dict.fromkeys(names[opinion.rater] for opinion in agreeing)),
            comment=" ".join(dict.fromkeys(opinion.comment for opinion in agreeing if opinion.comment)),
        )

    def row_grades(self, rows: Iterable[Row], names: Mapping[str, str]) -> Iterator[Grade]:
        """The grade of each response: its answer's, unless it is blank or a person split it off."""
        shared: dict[int, Grade] = {}
        blank = Grade(self.scale.lowest, Source.BLANK)
        for row in rows:
            if split := self.splits.get(row.id):
                usable = split.grade in self.scale.grades
                own = Grade(split.grade, Source.RATER, rater=names[split.rater], comment=split.comment)
                yield own if usable else Grade(None, Source.UNGRADED)
            elif answer := self.by_text.get(row.text):
                if answer.index not in shared:
                    shared[answer.index] = self.grade(answer, names)
                yield shared[answer.index]
            else:
                yield blank


def grade_or_none(points: float) -> float | None:
    return None if math.isnan(points) else float(points)


@lru_cache(maxsize=2**14)  # a million responses share a few thousand of these
def _derived(value: float | None, source: Source, confidence: float) -> Grade:
    return Grade(None, Source.UNGRADED) if value is None else Grade(value, source, confidence)
