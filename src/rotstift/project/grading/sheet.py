"""One item of a project, with its answers, the decisions on them and the machine's method."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rotstift.answers.method import Mask
from rotstift.errors import ProjectError
from rotstift.imitation import Rubric
from rotstift.project.derived import derived_from
from rotstift.project.grading.answers import Answer, ItemAnswers, Spelling
from rotstift.project.grading.carried import Carried, read_inheritance
from rotstift.project.grading.decisions import Decision, Verdict
from rotstift.project.grading.grades import ItemGrades, Status, grade_or_none
from rotstift.project.grading.keyed import Keyed
from rotstift.project.grading.ledger import Ledger
from rotstift.project.grading.spellings import SpellingLog
from rotstift.project.kinds import KINDS
from rotstift.project.kinds.inference import Inference, Inputs, Lesson
from rotstift.project.settings import Settings
from rotstift.project.storage import acceptances, decision_log, items
from rotstift.project.storage.acceptances import Acceptance
from rotstift.project.storage.audit_log import Audit
from rotstift.project.storage.bank import Precedent
from rotstift.project.storage.items import Row, StoredItem
from rotstift.project.storage.store import Store, fingerprint

_UNDECIDED = Verdict()


class NotPrepared(ProjectError):
    """The item's method is still being set up in the background."""


class ProjectState(NamedTuple):
    """What all of a project's sheets depend on."""

    settings: Settings
    rubrics: Sequence[Rubric]  # all that it has had
    failed_audits: Sequence[Audit]


class Sheet:
    """An item as the log has left it. Its `grades` need the item's method, which `Project.prepare` attaches."""

    def __init__(self, store: Store, stored: StoredItem, state: ProjectState, known: ItemAnswers | None) -> None:
        """Read the item. `known` saves reading its responses again, where they have not changed."""
        self.number, self.item, self.assignee = stored
        self._state, settings = state, state.settings
        self.kind = KINDS[self.item.kind]
        self.language = settings.language_of(self.item)
        self.weight = settings.weight_of(self.item)
        self.method = self.kind.method(settings, state.rubrics)
        self.in_force = self.kind.terms(self.item, settings, state.rubrics)
        self.scale, self.terms = self.in_force.scale, self.in_force.name
        self.quota = max((audit.quota(self.number) for audit in state.failed_audits), default=0)
        self.last_acceptance = next(reversed(acceptances.read(store, self.number)), None)
        self.intended = items.read_intended(store, self.number)
        self._inheritance = read_inheritance(store, self.number, self.item, settings, self.in_force)
        self.prepared: Inference | None = None
        self.needed_until = 0.0  # on the monotonic clock; see memory.py

        written = known.written if known else items.read_written(store, self.number)
        self.texts, self.rows, self.spoken = written
        self.log = decision_log.of_item(store, self.number)
        self._spellings = SpellingLog(self.texts, self.kind.merging(self.item, settings), self.in_force)
        for decision in self.log:
            self._spellings.enter(decision)
        merging = self._spellings.merging
        self._replay(known if known and known.merging == merging else ItemAnswers(written, self.number, merging))

    def _replay(self, merged: ItemAnswers) -> None:
        """Take these as the item's answers, and enter the log on them."""
        self.merged, self.answers, self.by_text = merged, merged.answers, merged.by_text
        self.carried = Carried(self._inheritance, merged)
        self.keyed = Keyed(merged, self.scale, self.item.maximum, self.kind.key(self.item, self._state.settings))
        self.ledger = ledger = Ledger(merged, self.in_force, {audit.id for audit in self._state.failed_audits})
        self.histories, self.verdicts, self.splits = ledger.histories, ledger.verdicts, ledger.splits
        for decision in self.log:
            ledger.enter(decision)

    def apply(self, log: Sequence[Decision]) -> None:
        """Take in decisions that are on disk. Reopening replays the same steps, and so gives the same grades.

        If they change which texts are one answer, the sheet has new answers and must be prepared again.
        """
        self.log += log
        for decision in log:
            self._spellings.enter(decision)
            self.ledger.enter(decision)
        if self._spellings.merging != self.merged.merging:
            self._replay(ItemAnswers(self.merged.written, self.number, self._spellings.merging))
            self.prepared = None
        if self.prepared:
            self.attach(self.prepared)

    # The machine's method

    @property
    def inputs(self) -> Inputs:
        return self.inputs_with(self.merged)

    def inputs_with(self, merged: ItemAnswers) -> Inputs:
        """Return the item with these answers as its method sees it, without the fields that make no difference."""
        item = replace(self.item, language=self.language, exact_spelling=self.exact_spelling)
        item = replace(item, found_language="", weight=1, included=True, guide=(), part="", own={})
        answers = merged.ids, merged.counts, merged.used_texts, merged.apart
        examples = self.carried.examples if self.kind.learns else ()
        return Inputs(self.number, item, self.scale, *answers, examples, merged.spoken)

    @property
    def lessons(self) -> Mapping[int, Lesson]:
        """What its method is taught. One that does not learn from examples is told which answers they have settled."""
        return ({} if self.kind.learns else self.carried.lessons) | self.keyed.lessons | self.ledger.lessons

    @property
    def target(self) -> float:
        """The accuracy that its method aims at. The project's target holds for what no key has settled."""
        return (
            1 - (1 - self._state.settings.target) * self.keyed.open_share
            if self.keyed.lessons
            else self._state.settings.target
        )

    def can_share_method(self, other: "Sheet") -> bool:
        return (self.method, self.inputs) == (other.method, other.inputs)

    def attach(self, inference: Inference) -> None:
        """Take a method that was set up for these inputs, and teach it the decisions that stand."""
        self.prepared = inference
        inference.teach(self.lessons, self.target)

    @property
    def ready(self) -> bool:
        """Whether its grades are at hand. Otherwise asking for them fails, or has to wake the method."""
        return self.prepared is not None and self.prepared.knows_estimate

    @property
    def awake(self) -> bool:
        """Whether its method is in memory, and so can choose the next answer at once."""
        return self.prepared is not None and self.prepared.awake

    @property
    def inference(self) -> Inference:
        if self.prepared is None:
            raise self.not_prepared()
        return self.prepared

    def not_prepared(self) -> NotPrepared:
        return NotPrepared("Item {item} is still being prepared. Try again in a moment.", item=self.item.id)

    @property
    def scorer_versions(self) -> list[str]:
        """The scorers, each with its version, that made the item's automatic scores."""
        return sorted(set(self.inference.scorers.values()))

    # What people have said

    @property
    def exact_spelling(self) -> bool:
        """Whether capitals and punctuation keep answers apart, on a kind of item where that is a choice."""
        return self.merged.merging.exact and "exact_spelling" in self.kind.fields

    def separable(self, spellings: Iterable[Spelling]) -> bool:
        """Return whether the item's settings can tell these spellings apart."""
        return len({self.merged.merging.spelling(spelling.text) for spelling in spellings}) > 1

    def verdict(self, answer: Answer) -> Verdict:
        return self.verdicts.get(answer.index, _UNDECIDED)

    def _answers_where(self, holds: Callable[[Verdict], object]) -> list[Answer]:
        return [self.answers[index] for index, verdict in self.verdicts.items() if holds(verdict)]

    @property
    def decided(self) -> list[Answer]:
        return self._answers_where(lambda verdict: verdict.standing)

    @property
    def graded_singly(self) -> list[Answer]:
        return self._answers_where(lambda verdict: verdict.single)

    @property
    def disputed(self) -> list[Answer]:
        return self._answers_where(lambda verdict: verdict.disputed)

    @property
    def put_off(self) -> list[Answer]:
        return self._answers_where(lambda verdict: verdict.unsure)

    @property
    def outdated(self) -> list[Answer]:
        """The answers that were graded under another scale or rubric."""
        return self._answers_where(lambda verdict: verdict.outdated)

    @property
    def outdated_splits(self) -> list[Row]:
        """The responses whose own grade was given under another scale or rubric."""
        rows = (self.rows[at] for at, _ in self.ledger.split_rows())
        return [row for row in rows if self.splits[row.id].outdated]

    def unseen(self, answer: Answer) -> list[Spelling]:
        """Return the spellings that came after the answer was graded. They take its grade, as an inferred one."""
        return [spelling for spelling in answer.spellings if spelling.id in self.ledger.unseen.get(answer.index, ())]

    @property
    def inferred_under(self) -> str:
        """A hash of what an acceptance takes for granted."""
        faults = [audit.id for audit in self._state.failed_audits if audit.quota(self.number)]
        rules = self.terms, self.scale.lower_is_better, self.item.references, self.exact_spelling
        return fingerprint(json.dumps([rules, faults, *self.carried.examples]))

    @property
    def acceptance(self) -> Acceptance | None:
        """The owner's word that the inferred grades count, while it holds."""
        last = self.last_acceptance
        return last if last and last.accepted and last.terms == self.inferred_under else None

    # Grades

    @property
    def revision(self) -> object:
        """A value that changes whenever the item's grades may have."""
        learnt = self.prepared and self.prepared.learnt_with_peers
        return self.ledger, len(self.log), self.prepared, learnt, self.last_acceptance

    @property
    @derived_from(lambda sheet: sheet.revision)
    def grades(self) -> ItemGrades:
        accepted_until = self.acceptance.last_text if self.acceptance else 0
        target = self._state.settings.target
        return ItemGrades(
            self.ledger,
            self.carried,
            self.keyed,
            self.inference,
            target,
            self.quota,
            math.inf if self.kind.has_rubric else accepted_until,
        )

    @property
    def status(self) -> Status:
        return self.grades.status

    @property
    def lacks_points(self) -> bool:
        """Whether it is a closed question with answers that neither the platform, a key nor a person has graded."""
        return self.merged.merging.marks_stand and self.grades.ungraded > 0

    @property
    def audited_rows(self) -> Mask:
        """Whether an audit's bound covers each response. What keys settle is right anyway, and would inflate it."""
        return ~(self.keyed.rows | self.kind.by_key)

    @property
    def contradictions(self) -> list[tuple[Answer, Answer]]:
        """The pairs of decided answers that say the same but got different grades, unless a rater meant that."""
        meant = [{self.by_text.get(text) for text in pair} for pair in self.intended]
        pairs = ((self.answers[one], self.answers[other]) for one, other in self.inference.estimate.contradictions)
        return [pair for pair in pairs if set(pair) not in meant]

    def next(self, skip: Iterable[Answer] = ()) -> Answer | None:
        """Return the answer most worth grading, but for those in `skip` and those put off."""
        skipped = {answer.index for answer in (*skip, *self.put_off)} | self.ledger.checks.keys()
        skipped |= self.grades.by_key.keys()
        for answer in self._answers_where(lambda verdict: verdict.withheld):
            if answer.index not in skipped:
                return answer
        if (index := self.inference.next(skipped)) is not None:
            return self.answers[index]
        if self.status.done:
            return None
        # After a failed audit, those that were confirmed as a group are left.
        left = (answer for answer in self.answers if answer.index not in skipped and not self.verdict(answer).single)
        return next(left, None)

    def machine_grade(self, answer: Answer) -> float | None:
        """Return the grade that the machine gave an answer before anyone decided on it."""
        if self.prepared is None or self.kind.by_key or answer.index in self.keyed.answers:
            return None
        if not self.kind.learns:
            return grade_or_none(self.prepared.estimate.points[answer.index])
        history = self.histories.get(answer.index)
        return history[0].suggested if history else self.grades.value(answer)

    def followers(self, answer: Answer, limit: int | None = None) -> list[Answer]:
        """Return the open answers that will most likely get the same grade as this one."""
        found = (self.answers[index] for index in self.inference.followers(answer.index, limit))
        found = (other for other in found if other.index not in self.grades.settled_elsewhere)
        return [other for other in found if not self.verdict(other).standing and not self.verdict(other).withheld]

    def basis(self, answer: Answer) -> list[Answer]:
        """Return the decided answers that an inferred grade mainly rests on."""
        if self.verdict(answer).standing:
            return []
        return [self.answers[index] for index in self.inference.basis(answer.index)]

    def earlier_basis(self, answer: Answer) -> list[Precedent]:
        """Return the decisions of earlier sittings that an inferred grade mainly rests on."""
        if self.verdict(answer).standing or answer.index in self.grades.settled_elsewhere:
            return []
        return [self.carried.standing[at] for at in self.inference.example_basis(answer.index)]
