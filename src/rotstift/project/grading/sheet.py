"""One item with its answers and their grades, derived from the log."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.answers.method import Floats, Mask
from rotstift.errors import ProjectError
from rotstift.imitation import Rubric
from rotstift.project.grading import decisions
from rotstift.project.grading.answers import Answer, Given, Row, Spelling, Written
from rotstift.project.grading.decisions import Decision, Verdict
from rotstift.project.grading.ledger import Ledger
from rotstift.project.grading.spellings import Merging, SpellingLog
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds import Inference, Inputs
from rotstift.project.settings import DEFAULT_SCALE, Settings, item_from_json
from rotstift.project.storage import acceptances
from rotstift.project.storage.acceptances import Acceptance
from rotstift.project.storage.audit_log import Audit
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Grade, Kind, Source

_UNDECIDED = Verdict()
_NO_GRADE = Grade(None, Source.UNGRADED)
_FEW_LEFT = 5  # so near the end, the advice to grade by hand would only puzzle
_DERIVED = ("points", "values", "confidences", "probabilities", "status", "_counted_until")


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


class Shared(NamedTuple):
    """What all of a project's sheets depend on."""

    settings: Settings
    rubrics: Sequence[Rubric]  # all that it has had
    failed_audits: Sequence[Audit]


class Sheet:
    def __init__(self, store: Store, number: int, shared: Shared, given: Given | None) -> None:
        """`given` saves reading the responses again, where they have not changed."""
        [(definition, self.assignee)] = store.rows("SELECT definition, assignee FROM items WHERE id = ?", number)
        self.number, self._shared, settings = number, shared, shared.settings
        self.item = item = item_from_json(definition)
        self.language = settings.language_of(item)
        self.is_imitation = item.kind is Kind.IMITATION
        if self.is_imitation:
            self.in_force = Terms.of_rubric(settings.load_rubric(), item.stimulus, shared.rubrics)
        else:
            self.in_force = Terms.of_scale(item.scale or DEFAULT_SCALE)
        self.scale, self.terms = self.in_force.scale, self.in_force.name
        # Single decisions that a failed audit asks for.
        self.quota = max((audit.quota(number) for audit in shared.failed_audits), default=0)
        self.last_acceptance = next(reversed(acceptances.read(store, number)), None)
        query = "SELECT first, second FROM intended_differences JOIN texts ON texts.id = first WHERE item = ?"
        self.intended: set[tuple[int, int]] = set(store.rows(query, number))
        self.prepared: Inference | None = None
        self.needed_until = 0.0  # on the monotonic clock; see room.py

        written = given.written if given else Written.read(store, number)
        self.texts, self.rows = written
        by_settings = Merging(self.is_imitation or item.exact_spelling, settings.fold_sharp_s and not self.is_imitation)
        self._spellings = SpellingLog(self.texts, by_settings, self.in_force)
        query = f"SELECT {decisions.COLUMNS} FROM decisions JOIN texts ON texts.id = decisions.text WHERE item = ?"
        self.log = list(map(Decision.from_row, store.rows(f"{query} ORDER BY position", number)))
        for decision in self.log:
            self._spellings.enter(decision)
        merging = self._spellings.merging
        self._merge(given if given and given.merging == merging else Given(written, number, merging))

    def _merge(self, given: Given) -> None:
        """Take these as the item's answers, and replay the log on them."""
        self.given, self.answers, self.by_text = given, given.answers, given.by_text
        self.ledger = ledger = Ledger(given, self.in_force, {audit.id for audit in self._shared.failed_audits})
        self.histories, self.verdicts, self.splits = ledger.histories, ledger.verdicts, ledger.splits
        for decision in self.log:
            ledger.enter(decision)
        self.prepared = None
        vars(self).pop("inputs", None)

    @property
    def exact_spelling(self) -> bool:
        """Whether capitals and punctuation keep a short-answer item's answers apart."""
        return self.given.merging.exact and not self.is_imitation

    @cached_property
    def inputs(self) -> Inputs:
        settings, given = self._shared.settings, self.given
        rubric = settings.load_rubric()
        same = (other.text for other in (*self._shared.rubrics, rubric) if other.identity == rubric.identity)
        item = replace(self.item, language=self.language, found_language="", exact_spelling=self.exact_spelling)
        return Inputs(
            self.number,
            replace(item, weight=1, included=True),
            self.scale,
            settings.of_method(self.item.kind),
            given.answer_ids,
            given.counts,
            given.used_texts,
            given.apart,
            next(same) if self.is_imitation else "",
        )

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

    def apply(self, log: Sequence[Decision]) -> None:
        """Take in decisions that are on disk. Reopening replays the same steps, and so gives the same grades.

        If they change which texts are one answer, the sheet has new answers and must be prepared again.
        """
        self.log += log
        for decision in log:
            self._spellings.enter(decision)
            self.ledger.enter(decision)
        if self._spellings.merging != self.given.merging:
            self._merge(Given(self.given.written, self.number, self._spellings.merging))
        if self.prepared:
            self.prepared.teach(self.ledger.lessons, self._shared.settings.target)
        for name in _DERIVED:
            vars(self).pop(name, None)

    def verdict(self, answer: Answer) -> Verdict:
        return self.verdicts.get(answer.index, _UNDECIDED)

    def having(self, quality: str) -> list[Answer]:
        """The answers whose verdict has that attribute of `Verdict`, such as "disputed"."""
        return [self.answers[index] for index, verdict in self.verdicts.items() if getattr(verdict, quality)]

    def unseen(self, answer: Answer) -> list[Spelling]:
        """The spellings that came after the answer was graded. They take its grade, as an inferred one."""
        return [spelling for spelling in answer.spellings if spelling.id in self.ledger.unseen.get(answer.index, ())]

    @property
    def outdated_splits(self) -> list[Row]:
        """Responses whose own grade was given under another scale or rubric."""
        return [self.rows[at] for at, _ in self.split_rows() if self.splits[self.rows[at].id].outdated]

    @property
    def ungraded(self) -> int:
        """Answers without a grade, the blank included, and responses whose own grade no longer counts."""
        lost = sum(grade is None for _, grade in self.split_rows())
        blank = self.scale.worst is None and (self.given.row_answers[self.shared_rows()] < 0).any()
        return int(np.isnan(self.points).sum()) + lost + bool(blank)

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
        """What each response adds to a total, with NaN for no grade and for a suggestion."""
        points = np.array([*self.points, self.scale.worst], dtype=float)[self.given.row_answers]
        points[self._suggested_rows()] = np.nan
        for at, grade in self.split_rows():
            points[at] = np.nan if grade is None else grade
        return points

    def split_rows(self) -> list[tuple[int, float | None]]:
        """The position of each row that has a grade of its own, and that grade if it still counts."""
        found = np.flatnonzero(~self.shared_rows()).tolist() if self.splits else []
        return [(at, standing.grade if (standing := self.splits[self.rows[at].id].standing) else None) for at in found]

    def shared_rows(self) -> Mask:
        """Whether each row takes its answer's grade."""
        return ~np.isin(self.given.row_ids, list(self.splits))

    def unseen_rows(self) -> Mask:
        return np.isin(self.given.row_texts, [text for texts in self.ledger.unseen.values() for text in texts])

    def sharing(self, among: Mask | None = None) -> NDArray[np.intp]:
        """How many responses take each answer's grade: of all rows, or of those `among`."""
        answers = self.given.row_answers[self.shared_rows() if among is None else among]
        return np.bincount(answers[answers >= 0], minlength=len(self.answers))

    @property
    def inferred_under(self) -> str:
        """A hash of what an acceptance takes for granted."""
        faults = [audit.id for audit in self._shared.failed_audits if audit.quota(self.number)]
        rules = self.terms, self.scale.lower_is_better, self.item.references, self.exact_spelling
        return fingerprint(json.dumps([rules, faults]))

    @property
    def acceptance(self) -> Acceptance | None:
        """The owner's word that the inferred grades count, while it holds."""
        last = self.last_acceptance
        return last if last and last.accepted and last.terms == self.inferred_under else None

    @cached_property
    def _counted_until(self) -> float:
        """The id of the last text whose inferred grade counts. Those of later texts are suggestions."""
        if self.is_imitation or self.status.done:
            return math.inf
        return accepted.last_text if (accepted := self.acceptance) else 0

    def _suggested_rows(self) -> Mask:
        inferred = ~np.isnan(self.points)
        inferred[[index for index, _ in self._ruled()]] = False
        rows = np.append(inferred, False)[self.given.row_answers] | self.unseen_rows()
        suggested: Mask = rows & self.shared_rows() & (self.given.row_texts > self._counted_until)
        return suggested

    @property
    def suggestions(self) -> int:
        """How many responses have a grade that is only a suggestion."""
        return int(self._suggested_rows().sum())

    @property
    def scorer_versions(self) -> list[str]:
        """The scorers, each with its version, that made the item's automatic scores."""
        return sorted(set(self.inference.scorers.values()))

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
        estimate, target = self.inference.estimate, self._shared.settings.target
        single = len(self.having("single"))
        owed = min(self.quota, len(self.answers)) - single
        ungraded, put_off = int(np.isnan(self.points).sum()), len(self.having("unsure"))
        expected, left = estimate.expected_accuracy, max(estimate.decisions_left, owed, ungraded)
        left = min(left, len(self.answers) - single)  # the method may not know of an audit's decisions yet
        nothing_else = all(self.verdict(a).single or self.verdict(a).unsure for a in self.answers)
        only_those = owed <= 0 and ungraded <= put_off and (left <= put_off or expected >= target)
        waiting = put_off > 0 and left > 0 and (nothing_else or only_those)
        return Status(expected, left, waiting, estimate.better_by_hand and left > _FEW_LEFT)

    @property
    def contradictions(self) -> list[tuple[Answer, Answer]]:
        """Pairs of decided answers that say the same but got different grades, unless a rater meant that."""
        meant = [{self.by_text.get(text) for text in pair} for pair in self.intended]
        pairs = ((self.answers[one], self.answers[other]) for one, other in self.inference.estimate.contradictions)
        return [pair for pair in pairs if set(pair) not in meant]

    def next(self, skip: Iterable[Answer] = ()) -> Answer | None:
        """The answer most worth grading, but for those in `skip` and those put off."""
        skipped = {answer.index for answer in (*skip, *self.having("unsure"))} | self.ledger.checks.keys()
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
        """The answer's grade. `row_grades` has that of each response."""
        verdict, value = self.verdict(answer), self.value(answer)
        if value is None or not verdict.standing:
            confidence, scorer = round(float(self.confidences[answer.index]), 3), self.inference.scorers.get(answer.id)
            return _derived(value, self.inference.source, confidence, answer.id > self._counted_until, scorer or "")
        return _decided(verdict, names)

    def row_grades(self, rows: Iterable[Row], names: Mapping[str, str]) -> Iterator[Grade]:
        """The grade of each response: its answer's, unless it is blank, has its own, or is spelt as no one saw it."""
        blank = _NO_GRADE if self.scale.worst is None else Grade(self.scale.worst, Source.BLANK)
        by_text: dict[int, Grade] = {}

        def of_text(text: int) -> Grade:
            if (answer := self.by_text.get(text)) is None:
                return blank
            grade = self.grade(answer, names)
            if text in self.ledger.unseen.get(answer.index, ()):
                grade = replace(grade, source=Source.INFERRED, rater="", comment="")
            suggested = grade.source is Source.INFERRED and text > self._counted_until
            return grade if grade.suggested == suggested else replace(grade, suggested=suggested)

        for row in rows:
            if split := self.splits.get(row.id):
                yield _decided(split, names)
            else:
                yield by_text.get(row.text) or by_text.setdefault(row.text, of_text(row.text))


def _decided(verdict: Verdict, names: Mapping[str, str]) -> Grade:
    """Only those who gave the grade that stands are named, and only their comments reach the learner."""
    if verdict.standing is None:
        return _NO_GRADE
    agreeing = [opinion for opinion in verdict.opinions if opinion.grade == verdict.standing.grade]
    return Grade(
        verdict.standing.grade,
        Source.RATER if verdict.single else Source.GROUP,
        rater=", ".join(dict.fromkeys(names[opinion.rater] for opinion in agreeing)),
        comment=" ".join(dict.fromkeys(opinion.comment for opinion in agreeing if opinion.comment)),
        disputed=verdict.disputed,
    )


def grade_or_none(points: float) -> float | None:
    return None if math.isnan(points) else float(points)


@lru_cache(maxsize=2**14)  # a million responses share a few thousand of these
def _derived(value: float | None, source: Source, confidence: float, suggested: bool, scorer: str) -> Grade:
    return _NO_GRADE if value is None else Grade(value, source, confidence, suggested=suggested, scorer=scorer)
