"""The queues of work that wait for a rater, and which of them is the most useful now."""

from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from functools import cache
from threading import Lock

import numpy as np

from rotstift.answers.method import Floats
from rotstift.project import audits, double_rating
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.levels import Levels, place_later, place_learners
from rotstift.project.project import Project
from rotstift.project.raters import OWNER
from rotstift.records import DOUBTFUL_BELOW


class Queue(StrEnum):
    """The reasons for which an answer waits for a rater, in the order in which they are offered."""

    AUDIT = "audit"
    ITEM = "item"
    SECOND = "second"
    CONFLICTS = "conflicts"
    OUTDATED = "outdated"
    SPELLINGS = "spellings"
    PLACEMENT = "placement"
    UNSURE = "unsure"
    DOUBTFUL = "doubtful"  # for whoever wants more than the target asks


# The placement queue changes with each decision, so only its head is worth listing.
PLACEMENT_HEAD = 200
# The next round of placement is worked out while this many answers of a longer one are left.
_ROUND_AHEAD = 4


def _put_off_last(project: Project, answers: Iterable[Answer]) -> list[Answer]:
    """Sort answers so that putting one off, or off again, moves it to the end."""

    def since(answer: Answer) -> str:
        unsure = project.sheets[answer.item].verdict(answer).unsure
        return unsure.time if unsure else ""

    return sorted(answers, key=since)


def _conflicts(project: Project, rater: str) -> list[Answer]:
    sheets = project.included if rater == OWNER else []
    return _put_off_last(project, (answer for sheet in sheets for answer in sheet.disputed))


def _unsure(project: Project, rater: str) -> list[Answer]:
    return _put_off_last(project, (answer for sheet in project.open_to(rater) for answer in sheet.put_off))


def _outdated(project: Project, rater: str) -> list[Answer]:
    """Return the answers that were graded on other terms. Those that have lost their grade come first."""
    verdicts = {answer: sheet.verdict(answer) for sheet in project.open_to(rater) for answer in sheet.outdated}
    answers = (answer for answer, verdict in verdicts.items() if not verdict.unsure)
    return sorted(answers, key=lambda answer: verdicts[answer].standing is not None)


def _spellings(project: Project, rater: str) -> list[Answer]:
    """Return the graded answers that a latecomer spelt in a new way."""
    sheets = project.open_to(rater)
    return [sheet.answers[at] for sheet in sheets for at in sheet.ledger.unseen if not sheet.verdicts[at].unsure]


def _doubtful(project: Project, rater: str) -> list[Answer]:
    """Return the imitations whose automatic score is in doubt, the least certain first."""
    answers: list[Answer] = []
    confidences: list[Floats] = [np.empty(0)]
    for sheet in project.open_to(rater):
        if sheet.kind.has_rubric and sheet.ready:
            doubtful = sheet.grades.confidences < DOUBTFUL_BELOW
            unheard = (
                [answer for answer in sheet.answers if answer.spoken and answer.spoken.lack] if sheet.spoken else []
            )
            doubtful[[answer.index for answer in (*sheet.put_off, *unheard)]] = False
            answers += map(sheet.answers.__getitem__, np.flatnonzero(doubtful).tolist())
            confidences.append(sheet.grades.confidences[doubtful])
    return list(map(answers.__getitem__, np.argsort(np.concatenate(confidences), kind="stable").tolist()))


def _placement(project: Project, rater: str) -> list[Answer]:
    return place_learners(project).among(project.open_to(rater)).queue(PLACEMENT_HEAD) if project.settings.cuts else []


class _EarlyPlacement:
    """The placement by the grades of one moment. Whoever asks for it first works it out, in any thread."""

    def __init__(self, project: Project) -> None:
        self._place, self._lock = cache(place_later(project)), Lock()
        self._answers = [(sheet, sheet.merged) for sheet in project.included]

    def fits(self, project: Project) -> bool:
        """Whether nothing but grades has changed since."""
        return self._answers == [(sheet, sheet.merged) for sheet in project.included]

    def levels(self) -> Levels:
        with self._lock:
            return self._place()


class PlacementRound:
    """A rater's way through the placement queue: a few answers to one item at a time.

    That spares them a new question with every answer, and the wait for a new queue. The next round follows from the
    grades shortly before the end of this one, so that `in_background` can work it out meanwhile.
    """

    def __init__(
        self, project: Project, rater: str, in_background: Callable[[Callable[[], object]], None] = lambda _: None
    ) -> None:
        self._project, self._rater, self._in_background = project, rater, in_background
        self._round: list[Answer] = []
        self._early: _EarlyPlacement | None = None
        self._sheet: Sheet | None = None
        self._answers: list[Answer] = []
        self.misplaced = 0.0  # the learners expected to be on the wrong level when this round began

    def waiting(self, held: Collection[Answer] = ()) -> list[Answer]:
        """Return what is left of this round, or else the next. Answers on others' screens are `held`, and last."""
        project = self._project
        theirs = project.open_to(self._rater)
        self._answers = self._open(self._answers, held) if self._sheet in theirs else []
        if not self._answers and project.settings.cuts:
            early, self._early = self._early, None
            if early and early.fits(project):
                levels = early.levels()
                self._answers = self._open(levels.among(theirs, but=[*held, *self._round]).round(), held)
            if not self._answers:  # only today's grades can say that nothing is left
                levels = place_learners(project)
                self._answers = levels.among(theirs, but=held).round() or levels.among(theirs).round()
            self.misplaced, self._round = levels.placement.expected_misplaced, self._answers
            self._sheet = project.sheets[self._answers[0].item] if self._answers else None
        elif not self._early and 0 < len(self._answers) <= _ROUND_AHEAD < len(self._round) // 2:
            self._early = _EarlyPlacement(project)
            self._in_background(self._early.levels)
        return self._answers

    def _open(self, answers: Iterable[Answer], held: Collection[Answer]) -> list[Answer]:
        """Leave out the answers that have been decided or put off since, and those that others hold."""
        found = (self._project.answer(answer.id) for answer in answers)  # a spelling may have been pulled out
        verdicts = {answer: self._project.sheets[answer.item].verdict(answer) for answer in found}
        return [
            answer for answer, verdict in verdicts.items() if not (verdict.standing or verdict.unsure or answer in held)
        ]


_ACROSS_ITEMS: dict[Queue, Callable[[Project, str], list[Answer]]] = {
    Queue.AUDIT: lambda project, rater: audits.pending(project),
    Queue.SECOND: double_rating.pending,
    Queue.CONFLICTS: _conflicts,
    Queue.OUTDATED: _outdated,
    Queue.SPELLINGS: _spellings,
    Queue.PLACEMENT: _placement,
    Queue.UNSURE: _unsure,
    Queue.DOUBTFUL: _doubtful,
}


def waiting(project: Project, queue: Queue, rater: str) -> list[Answer]:
    """Return what a queue that runs across items holds for this rater."""
    return _ACROSS_ITEMS[queue](project, rater)


def _at_rest(sheet: Sheet) -> bool:
    """Whether an item asks for no work: it is done, waits for answers that were put off, or is accepted whole."""
    if not sheet.ready:
        return False
    if sheet.lacks_points:  # those come from the platform
        return True
    return sheet.status.resting or bool(sheet.acceptance and not sheet.grades.suggestions and not sheet.grades.ungraded)


def backlog(project: Project, rater: str) -> dict[Queue, int]:
    """Return the length of each queue across items that is not empty. Placement waits until the items are done."""
    items_done = all(map(_at_rest, project.included))
    queues = (queue for queue in _ACROSS_ITEMS if items_done or queue is not Queue.PLACEMENT)
    return {queue: count for queue in queues if (count := len(waiting(project, queue, rater)))}


def most_useful(project: Project, rater: str, occupied: Collection[int] = ()) -> Sheet | Queue | None:
    """Return the item or queue to work on. A rater's own items come first, then those that are not `occupied`."""

    def rank(sheet: Sheet) -> tuple[bool, ...]:
        return not sheet.ready, sheet.assignee != rater, sheet.assignee is not None, sheet.number in occupied

    project.unread_audit = None  # being sent back to an item tells the result
    if audits.pending(project):
        return Queue.AUDIT
    unfinished = [sheet for sheet in project.open_to(rater) if not _at_rest(sheet)]
    if unfinished:
        return min(unfinished, key=rank)
    queue = next((queue for queue in backlog(project, rater) if queue is not Queue.DOUBTFUL), None)
    # What a rater has put off themselves is for someone else to decide, in the end for the owner.
    if queue is Queue.UNSURE and rater != OWNER:
        verdicts = (project.sheets[answer.item].verdict(answer) for answer in waiting(project, queue, rater))
        return queue if any(verdict.unsure and verdict.unsure.rater != rater for verdict in verdicts) else None
    return queue
