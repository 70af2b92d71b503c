"""One item's part of the log: which decisions stand, and which of them its method is taught."""

from collections import defaultdict
from collections.abc import Collection

from rotstift.project.decisions import Decision, Verdict, reach_verdict
from rotstift.project.inference import Lesson
from rotstift.records import Scale


class Ledger:
    def __init__(self, terms: str, scale: Scale, failed_audits: Collection[int]) -> None:
        self._terms, self._scale, self._failed_audits = terms, scale, failed_audits
        # By an answer's index:
        self.histories: dict[int, list[Decision]] = defaultdict(list)
        self.verdicts: dict[int, Verdict] = {}
        self.lessons: dict[int, Lesson] = {}  # in the order of teaching
        # By a response's id:
        self.split_histories: dict[int, list[Decision]] = defaultdict(list)
        self.splits: dict[int, Decision] = {}

    def enter_split(self, response: int, decision: Decision) -> None:
        self.split_histories[response].append(decision)
        self.splits.pop(response, None)
        if opinions := reach_verdict(self.split_histories[response], self._terms, self._scale).opinions:
            self.splits[response] = opinions[0]

    def enter_shared(self, index: int, decision: Decision) -> None:
        history = self.histories[index]
        history.append(decision)
        verdict = self.verdicts[index] = reach_verdict(history, self._terms, self._scale)
        # An audit proves the grades as they were, so it moves no others unless it fails.
        teaching = [past for past in history if past.audit is None or past.audit in self._failed_audits]
        if len(teaching) < len(history):
            verdict = reach_verdict(teaching, self._terms, self._scale)
        lesson = Lesson(None) if verdict.pulled_out or verdict.opinions else None
        if verdict.standing:
            lesson = Lesson(verdict.standing.grade, group=not verdict.single)
        if lesson != self.lessons.get(index):
            self.lessons.pop(index, None)
            if lesson:
                self.lessons[index] = lesson
