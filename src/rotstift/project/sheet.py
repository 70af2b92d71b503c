"""One item with its answers and their grades, derived from the log."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.errors import ProjectError
from rotstift.language.text import answer_key, normalise
from rotstift.project import decisions
from rotstift.project.decisions import Decision, Verdict, reach_verdict
from rotstift.project.inference import Floats, Inference, Inputs, Lesson, Text
from rotstift.project.settings import DEFAULT_SCALE, Settings, item_from_json
from rotstift.project.store import Store, fingerprint
from rotstift.records import Grade, Kind, Source

_UNDECIDED = Verdict()


class NotPrepared(ProjectError):
    """The item's method is still being set up in the background."""


class Row(NamedTuple):
    """A response that counts."""

    id: int
    person: int
    text: int
    repeat: int
    gold: float | None


@dataclass(frozen=True, slots=True)
class Answer:
    """Responses that are one answer. `id` is that of the earliest of their texts, which stands for all."""

    id: int
    item: int
    index: int
    text: str
    rows: list[Row] = field(repr=False, compare=False)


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
    def __init__(self, store: Store, number: int, settings: Settings, failed_audits: Collection[int]) -> None:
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
        self._settings = settings
        self._failed_audits = failed_audits
        self._read_answers(store)
        self.histories: dict[int, list[Decision]] = defaultdict(list)  # by answer index
        self.verdicts: dict[int, Verdict] = {}
        self.split_histories: dict[int, list[Decision]] = defaultdict(list)  # by response id
        self.splits: dict[int, Decision] = {}
        self._lessons: dict[int, Lesson] = {}
        query = f"SELECT {decisions.COLUMNS} FROM decisions JOIN texts ON texts.id = decisions.text WHERE item = ?"
        self.apply(map(Decision.from_row, store.rows(f"{query} ORDER BY position", number)))

    def key(self, text: str) -> str:
        """Equal for texts that are one answer. Capitals count in an imitation, so there far less is merged."""
        return normalise(text) if self.is_imitation else answer_key(text, fold_sharp_s=self._settings.fold_sharp_s)

    def _read_answers(self, store: Store) -> None:
        texts = store.rows("SELECT id, text FROM texts WHERE item = ? ORDER BY id", self.number)
        self.texts = {id_: Text(id_, text) for id_, text in texts}
        query = """SELECT responses.id, person, responses.text, repeat, gold FROM responses
                   JOIN texts ON texts.id = responses.text WHERE item = ? AND NOT replaced ORDER BY 1"""
        self.rows = list(map(Row._make, store.rows(query, self.number)))
        keys = {text.id: self.key(text.text) for text in self.texts.values()}
        given = {keys[row.text] for row in self.rows}
        self.by_key: dict[str, Answer] = {}
        for id_, key in keys.items():
            if key and key in given and key not in self.by_key:
                self.by_key[key] = Answer(id_, self.number, len(self.by_key), self.texts[id_].text, [])
        self.answers = list(self.by_key.values())
        self.by_text = {id_: self.by_key[key] for id_, key in keys.items() if key in self.by_key}
        for row in self.rows:
            if answer := self.by_text.get(row.text):
                answer.rows.append(row)

    @cached_property
    def inputs(self) -> Inputs:
        used = {row.text for row in self.rows} | {answer.id for answer in self.answers}
        return Inputs(
            number=self.number,
            item=replace(self.item, language=self.language, weight=1, included=True),
            scale=self.scale,
            settings=replace(self._settings, title="", target=1, levels=(), cuts=()),
            answers=[self.texts[answer.id] for answer in self.answers],
            counts=[len(answer.rows) for answer in self.answers],
            variants=[self.texts[id_] for id_ in self.by_text if id_ in used],
        )

    @cached_property
    def row_people(self) -> NDArray[np.intp]:
        return np.array([row.person for row in self.rows], dtype=np.intp)

    @cached_property
    def row_answers(self) -> NDArray[np.intp]:
        """The index of each response's answer; -1 for a blank."""
        found = (self.by_text.get(row.text) for row in self.rows)
        return np.array([answer.index if answer else -1 for answer in found], dtype=np.intp)

    @cached_property
    def search_keys(self) -> list[str]:
        return [answer_key(answer.text, fold_sharp_s=True) for answer in self.answers]

    def attach(self, inference: Inference) -> None:
        self.prepared = inference
        self.apply(())

    @property
    def inference(self) -> Inference:
        if self.prepared is None:
            raise NotPrepared("Item {item} is still being prepared. Try again in a moment.", item=self.item.id)
        return self.prepared

    def apply(self, log: Iterable[Decision]) -> None:
        """Take in decisions that are on disk. Reopening replays the same steps, and so gives the same grades."""
        for decision in log:
            if decision.response is not None:
                self._apply_split(decision.response, decision)
            elif answer := self.by_text.get(decision.text):
                self._apply_shared(answer.index, decision)
        if self.prepared:
            self.prepared.teach(self._lessons)
        for name in ("values", "points", "confidences", "probabilities", "status", "contradictions"):
            vars(self).pop(name, None)

    def _apply_split(self, response: int, decision: Decision) -> None:
        self.split_histories[response].append(decision)
        self.splits.pop(response, None)
        if opinions := reach_verdict(self.split_histories[response], self.terms, self.scale).opinions:
            self.splits[response] = opinions[0]

    def _apply_shared(self, index: int, decision: Decision) -> None:
        history = self.histories[index]
        history.append(decision)
        verdict = self.verdicts[index] = reach_verdict(history, self.terms, self.scale)
        # An audit proves the grades as they were, so it moves no others unless it fails.
        teaching = [past for past in history if past.audit is None or past.audit in self._failed_audits]
        if len(teaching) < len(history):
            verdict = reach_verdict(teaching, self.terms, self.scale)
        lesson = Lesson(None) if verdict.pulled_out or verdict.opinions else None
        if verdict.standing:
            lesson = Lesson(verdict.standing.grade, group=not verdict.single)
        if lesson != self._lessons.get(index):
            self._lessons.pop(index, None)
            if lesson:
                self._lessons[index] = lesson

    def verdict(self, answer: Answer) -> Verdict:
        return self.verdicts.get(answer.index, _UNDECIDED)

    def having(self, quality: str) -> list[Answer]:
        """The answers whose verdict has that attribute of `Verdict`, such as "disputed"."""
        return [self.answers[index] for index, verdict in self.verdicts.items() if getattr(verdict, quality)]

    @property
    def outdated_splits(self) -> list[Row]:
        """Responses whose own grade was given under another scale or rubric."""
        outdated = {response for response, split in self.splits.items() if split.terms != self.terms}
        return [row for row in self.rows if row.id in outdated] if outdated else []

    @property
    def ungraded(self) -> int:
        """Answers without a grade, and responses whose own grade the scale no longer has."""
        return self.values.count(None) + sum(
            self.splits[r.id].grade not in self.scale.grades for r in self.outdated_splits
        )

    def _ruled(self) -> Iterator[tuple[int, float | None]]:
        for index, verdict in self.verdicts.items():
            if verdict.standing:
                yield index, verdict.standing.grade
            elif verdict.withheld:
                yield index, None

    @cached_property
    def values(self) -> list[float | None]:
        """The grade of each answer."""
        values = self.inference.grades()
        for index, value in self._ruled():
            values[index] = value
        return values

    @cached_property
    def points(self) -> Floats:
        """`values` as an array, with NaN for no grade."""
        return np.array(self.values, dtype=float)

    @cached_property
    def confidences(self) -> Floats:
        confidences = self.inference.confidences().copy()
        for index, value in self._ruled():
            confidences[index] = value is not None
        return confidences

    @cached_property
    def probabilities(self) -> Floats:
        probabilities = self.inference.probabilities().copy()
        certain = dict(zip(self.scale, np.eye(len(self.scale)), strict=True))
        for index, value in self._ruled():
            probabilities[index] = 1 / len(self.scale) if value is None else certain[value]
        return probabilities

    @cached_property
    def status(self) -> Status:
        inference, target = self.inference, self._settings.target
        owed = min(self.quota, len(self.answers)) - len(self.having("single"))
        ungraded, put_off = self.values.count(None), len(self.having("unsure"))
        expected = inference.expected_accuracy()
        left = max(inference.decisions_left(target), owed, ungraded)
        nothing_else = all(self.verdict(a).single or self.verdict(a).unsure for a in self.answers)
        only_those = owed <= 0 and ungraded <= put_off and (left <= put_off or expected >= target)
        waiting = put_off > 0 and left > 0 and (nothing_else or only_those)
        return Status(expected, left, waiting, inference.better_by_hand(target))

    @cached_property
    def contradictions(self) -> list[tuple[Answer, Answer]]:
        return [(self.answers[first], self.answers[second]) for first, second in self.inference.contradictions()]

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
            return self.prepared.scores[answer.id].score
        history = self.histories.get(answer.index)
        return history[0].suggested if history else self.values[answer.index]

    def followers(self, answer: Answer, limit: int | None = None) -> list[Answer]:
        found = (self.answers[index] for index in self.inference.followers(answer.index, limit))
        return [other for other in found if not self.verdict(other).standing and not self.verdict(other).withheld]

    def basis(self, answer: Answer) -> list[Answer]:
        return [] if self.verdict(answer).standing else [self.answers[i] for i in self.inference.basis(answer.index)]

    def grade(self, answer: Answer, names: Mapping[str, str]) -> Grade:
        verdict, value = self.verdict(answer), self.values[answer.index]
        if value is None:
            return Grade(None, Source.UNGRADED)
        if not verdict.standing:
            return Grade(value, self.inference.source, round(float(self.confidences[answer.index]), 3))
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
