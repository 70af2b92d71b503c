"""One item's part of the log: which decisions stand, and which of them its method is taught."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from rotstift.answers.method import Mask
from rotstift.language.text import normalise
from rotstift.project.grading.answers import Answer, ItemAnswers
from rotstift.project.grading.decisions import Decision, Verdict, reach_verdict
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds.inference import Lesson


class Ledger:
    """The decisions on an item, sorted to its answers and responses as they are entered."""

    def __init__(self, answers: ItemAnswers, terms: Terms, failed_audits: Collection[int]) -> None:
        self.answers, self.scale, self._terms, self._failed_audits = answers, terms.scale, terms, failed_audits
        # By an answer's index:
        self.histories: dict[int, list[Decision]] = defaultdict(list)
        self.verdicts: dict[int, Verdict] = {}
        self.lessons: dict[int, Lesson] = {}  # in the order of teaching
        self.checks: dict[int, Lesson] = {}  # grades from audits, of which the method has not been told yet
        self.unseen: dict[int, set[int]] = {}  # the texts of a graded answer whose spelling no one saw with that grade
        self.corrections: dict[int, list[Decision]] = defaultdict(list)  # of transcripts, by a text's id
        # By a response's id:
        self.split_histories: dict[int, list[Decision]] = defaultdict(list)
        self.splits: dict[int, Verdict] = {}

    def enter(self, decision: Decision) -> None:
        if decision.transcript is not None:
            self.corrections[decision.text].append(decision)
            return
        if decision.response is not None:
            self._enter_split(decision.response, decision)
            return
        found = map(self.answers.by_text.get, sorted(decision.seen if self.answers.merging.exact else decision.texts))
        for answer in dict.fromkeys(filter(None, found)):
            self.histories[answer.index].append(decision)
            self.verdicts[answer.index] = reach_verdict(self.histories[answer.index], self._terms)
            self._note_unseen(answer)
            self._note_lesson(answer.index)

    def shared_rows(self) -> Mask:
        """Return whether each response takes its answer's grade, and has none of its own."""
        return ~np.isin(self.answers.row_ids, list(self.splits))

    def split_rows(self) -> list[tuple[int, float | None]]:
        """Return the position of each response that has a grade of its own, and that grade if it still counts."""
        positions = np.flatnonzero(~self.shared_rows()).tolist() if self.splits else []
        return [(at, self.splits[self.answers.rows[at].id].grade) for at in positions]

    def unseen_rows(self) -> Mask:
        """Return whether each response is a spelling that came after its answer was graded."""
        return np.isin(self.answers.row_texts, [text for texts in self.unseen.values() for text in texts])

    def _enter_split(self, response: int, decision: Decision) -> None:
        self.split_histories[response].append(decision)
        self.splits.pop(response, None)
        if (verdict := reach_verdict(self.split_histories[response], self._terms)).opinions:
            self.splits[response] = verdict

    def _note_unseen(self, answer: Answer) -> None:
        self.unseen.pop(answer.index, None)
        opinions, texts = self.verdicts[answer.index].opinions, self.answers.texts
        # Earlier formats did not record what was on the screen.
        if self.verdicts[answer.index].standing and all(opinion.spellings is not None for opinion in opinions):
            seen = {text for opinion in opinions if opinion.grade == opinions[0].grade for text in opinion.seen}
            others = {row.text for row in answer.rows} - seen
            forms = {normalise(texts[text]) for text in seen if others and text in texts}
            if unseen := {text for text in others if normalise(texts[text]) not in forms}:
                self.unseen[answer.index] = unseen

    def _note_lesson(self, index: int) -> None:
        """Bring what the method is taught about an answer up to date.

        An audit proves the grades as they were, so it teaches nothing unless it fails.
        That its answers are settled, the method hears with the next other lesson. Until then it need not wake.
        """
        history, standing = self.histories[index], self.verdicts[index].standing
        teaching = [past for past in history if past.audit is None or past.audit in self._failed_audits]
        verdict = reach_verdict(teaching, self._terms) if len(teaching) < len(history) else self.verdicts[index]
        lesson = Lesson(None) if verdict.pulled_out or verdict.opinions else None
        if verdict.standing:
            lesson = Lesson(verdict.standing.grade, group=not verdict.single)
        self.checks.pop(index, None)
        if standing and not verdict.standing:
            self.checks[index] = Lesson(standing.grade, check=True)
        if lesson != self.lessons.get(index):
            self.lessons.pop(index, None)
            if lesson:
                self.lessons[index] = lesson
            self.lessons |= self.checks
            self.checks.clear()
