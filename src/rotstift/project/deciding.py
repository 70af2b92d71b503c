"""Recording people's decisions, and taking them back."""

from collections.abc import Collection, Iterable, Sequence

from rotstift.errors import InputError
from rotstift.project.grading import decisions, memory
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import MAX_COMMENT_CHARACTERS, UNGRADED_ACTS, Act, Decision
from rotstift.project.grading.groups import key_press
from rotstift.project.grading.sheet import Sheet
from rotstift.project.loaded import LoadedProject
from rotstift.project.raters import OWNER
from rotstift.project.storage import audit_log, decision_log
from rotstift.project.storage import items as item_table
from rotstift.project.storage.store import now


class DecidingProject(LoadedProject):
    """The part of `Project` that writes to the log of decisions."""

    def decide(
        self,
        answer: Answer,
        grade: float | None,
        *,
        rater: str = OWNER,
        act: Act = Act.GRADE,
        comment: str = "",
        group: Sequence[Answer] = (),
        audit: int | None = None,
        rejoin: Collection[int] = (),
    ) -> None:
        """Record a decision on an answer, and confirm `group` at the same grade. It is on disk when this returns.

        The responses in `rejoin` give up their own grades, and take this one.
        """
        with self.lock:
            answer, others = self.answer(answer.id), [self.answer(other.id) for other in group]
            if any(other.item != answer.item for other in others):
                raise InputError("A group holds answers to one item only.")
            sheet = self.sheets[answer.item]
            draft = self.draft(sheet, answer.id, grade, rater, act, comment)._replace(audit=audit)
            batch = list(key_press(sheet, draft, answer, others))
            rejoining = draft._replace(act=Act.REJOIN, grade=None, comment="")
            own = (row for row in answer.rows if row.id in rejoin and row.id in sheet.splits)
            batch += (rejoining._replace(text=row.text, response=row.id) for row in own)
            self.append(decision._replace(id=decisions.new_id()) for decision in batch)

    def pull_apart(self, spelling: int, *, rater: str = OWNER) -> Answer:
        """Make the spelling with this id an answer of its own, and return that. The item's answers are then new."""
        with self.lock:
            answer = self.answer(spelling)
            sheet = self.sheets[answer.item]
            if sheet.separable(answer.spellings):
                self.append([self.draft(sheet, spelling, None, rater, Act.APART, "")])
            return self.answer(spelling)

    def intend(self, first: Answer, second: Answer) -> None:
        """Note that two answers' different grades are meant, so that they no longer count as a contradiction."""
        with self.lock:
            first, second = self.answer(first.id), self.answer(second.id)
            item_table.write_intended(self.store, first.id, second.id)
            self.sheets[first.item].intended.add((first.id, second.id))

    def split(self, response: int, grade: float, *, rater: str = OWNER, comment: str = "") -> None:
        """Give one response a grade of its own, apart from the identical ones."""
        with self.lock:
            sheet, text = self._locate(response)
            decision = self.draft(sheet, text, grade, rater, Act.SETTLE, comment)._replace(response=response)
            if not decisions.repeats(decision, sheet.ledger.split_histories.get(response, ())):
                self.append([decision])

    def rejoin(self, response: int, *, rater: str = OWNER) -> None:
        """Remove a response's own grade, so that it takes that of the identical ones again."""
        with self.lock:
            sheet, text = self._locate(response)
            if response in sheet.splits:
                self.append([self.draft(sheet, text, None, rater, Act.REJOIN, "")._replace(response=response)])

    def _locate(self, response: int) -> tuple[Sheet, int]:
        """Return the sheet of a response, and the id of its text."""
        if (found := item_table.locate_response(self.store, response)) is None:
            raise InputError("This answer is no longer in the project. Go back to the overview.")
        item, text = found
        return self.sheets[item], text

    def draft(self, sheet: Sheet, text: int, grade: float | None, rater: str, act: Act, comment: str) -> Decision:
        """Return a decision that has been checked but is not in the log yet."""
        if act in UNGRADED_ACTS:
            grade = None
        elif grade is None or grade not in sheet.scale.grades:
            raise InputError(
                "The grade {grade} is not on the scale. Use one of {scale}.", grade=grade, scale=sheet.scale
            )
        else:
            grade = float(grade)
        if len(comment) > MAX_COMMENT_CHARACTERS:
            raise InputError("A comment may have {most} characters. Shorten it.", most=MAX_COMMENT_CHARACTERS)
        made = decisions.new(act, self.raters.get(rater).id, text, grade, sheet.terms, comment.strip())
        return made._replace(guide=sheet.item.earns(grade))

    def last_batch(self, rater: str = OWNER) -> list[Decision]:
        """Return what the rater's next undo would take back. An audit is final once its result is seen."""
        batch = decision_log.last_batch(self.store, rater)
        final = {audit.id for audit in self.audits if audit.outcome} - {self.unread_audit}
        return [] if batch and batch[0].audit in final else batch

    def undo(self, rater: str = OWNER) -> list[Decision]:
        """Take back the rater's latest key press, and return what it had decided. The log keeps both."""
        with self.lock:
            batch = self.last_batch(rater)
            if batch and self.unread_audit and batch[0].audit == self.unread_audit:
                audit_log.reopen(self.store, self.unread_audit)
                self.reload(responses=False)
            self.append(
                made._replace(id=decisions.new_id(), act=Act.UNDO, time=now(), grade=None, comment="") for made in batch
            )
            return batch

    def append(self, log: Iterable[Decision]) -> None:
        """Add decisions to the log. They go to disk first, so that memory never shows what a failed save has lost."""
        with self.lock:
            by_item = decision_log.append(self.store, list(log))
            self.unread_audit = None
            for item, made in by_item.items():
                self._apply(self.sheets[item], made)
            self.learn_across_items()
        self.renew(item for item, made in by_item.items() if any(own.transcript is not None for own in made))

    def _apply(self, sheet: Sheet, log: Sequence[Decision]) -> None:
        prepared, awake = sheet.prepared, sheet.awake
        sheet.apply(log)
        if prepared and not sheet.prepared:  # its texts are merged in a new way
            self.prepare_sheet(sheet, wake=awake)
        memory.make_room(self.sheets.values(), sheet)
