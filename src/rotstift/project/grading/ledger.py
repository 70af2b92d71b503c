"""One item's part of the log: which decisions stand, and which of them its method is taught."""

from collections import defaultdict
from collections.abc import Collection

from rotstift.language.text import normalise
from rotstift.project.grading.answers import Answer, Given
from rotstift.project.grading.decisions import Decision, Verdict, reach_verdict
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds import Lesson


class Ledger:
    def __init__(self, given: Given, terms: Terms, failed_audits: Collection[int]) -> None:
        self._given, self._terms, self._failed_audits = given, terms, failed_audits
        # By an answer's index:
        self.histories: dict[int, list[Decision]] = defaultdict(list)
        self.verdicts: dict[int, Verdict] = {}
        self.lessons: dict[int, Lesson] = {}  # in the order of teaching
        self.checks: dict[int, Lesson] = {}  # grades from audits, of which the method has not been told yet
        self.unseen: dict[int, set[int]] = {}  # the texts of a graded answer whose spelling no one saw with that grade
        # By a response's id:
        self.split_histories: dict[int, list[Decision]] = defaultdict(list)
        self.splits: dict[int, Verdict] = {}

    def enter(self, decision: Decision) -> None:
        if decision.response is not None:
            self._enter_split(decision.response, decision)
            return
        found = map(self._given.by_text.get, sorted(decision.seen if self._given.merging.exact else decision.texts))
        for answer in dict.fromkeys(filter(None, found)):
            self.histories[answer.index].append(decision)
            self.verdicts[answer.index] = reach_verdict(self.histories[answer.index], self._terms)
            self._note_unseen(answer)
            self._note_lesson(answer.index)

    def _enter_split(self, response: int, decision: Decision) -> None:
        self.split_histories[response].append(decision)
        self.splits.pop(response, None)
        if (verdict := reach_verdict(self.split_histories[response], self._terms)).opinions:
            self.splits[response] = verdict

    def _note_unseen(self, answer: Answer) -> None:
        self.unseen.pop(answer.index, None)
        opinions, texts = self.verdicts[answer.index].opinions, self._given.texts
        # Earlier formats did not record what was on the screen.
        if self.verdicts[answer.index].standing and all(opinion.spellings is not None for opinion in opinions):
            seen = {text for opinion in opinions if opinion.grade == opinions[0].grade for text in opinion.seen}
            others = {row.text for row in answer.rows} - seen
            forms = {normalise(texts[text]) for text in seen if others and text in texts}
            if unseen := {text for text in others if normalise(texts[text]) not in forms}:
                self.unseen[answer.index] = unseen

    def _note_lesson(self, index: int) -> None:
        """An audit proves the grades as they were, so it moves no others unless it fails.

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
