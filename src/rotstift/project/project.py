"""An open project: its items' sheets, kept in step with the log on disk."""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from rotstift.errors import InputError, ModelError, ProjectError
from rotstift.files import clear_leftovers, replacing
from rotstift.language.codes import language_code
from rotstift.project.grading import decisions, memory
from rotstift.project.grading.answers import Answer, ItemAnswers
from rotstift.project.grading.decisions import MAX_COMMENT_CHARACTERS, UNGRADED_ACTS, Act, Decision
from rotstift.project.grading.groups import key_press
from rotstift.project.grading.sheet import ProjectState, Sheet
from rotstift.project.imports.changes import Changes
from rotstift.project.imports.importing import Import
from rotstift.project.imports.languages import with_found_languages
from rotstift.project.imports.score_column import scores_as_decisions
from rotstift.project.incoming import enter_arrivals
from rotstift.project.kinds import KINDS
from rotstift.project.kinds.inference import Inference, InferenceMethod, Inputs
from rotstift.project.raters import OWNER, UNNAMED_OWNER, Raters, Role
from rotstift.project.recordings.arriving import with_oral_rubric, without_stimulus
from rotstift.project.sending.cuts import check_cuts
from rotstift.project.settings import Settings
from rotstift.project.storage import audio, audit_log, decision_log, import_log
from rotstift.project.storage import items as item_table
from rotstift.project.storage.arrivals import count_waiting
from rotstift.project.storage.caches import forget_scores
from rotstift.project.storage.file_lock import holding_lock
from rotstift.project.storage.giving import has_test
from rotstift.project.storage.learners import read_learners
from rotstift.project.storage.settings import read_rubrics, read_settings, write_settings
from rotstift.project.storage.store import Store, now
from rotstift.records import Item, Person, Progress
from rotstift.tables import Sitting


class Project:
    """A sitting with every decision on it, in one file. Threads that share a project hold `lock`."""

    def __init__(self, path: str | Path, *, shared: bool = False, upgrade: bool = True) -> None:
        """Open a project. `shared` lets a program that only reports open it beside the one that grades.

        Without `upgrade`, a file of an earlier format is left as it is, and can only be read.
        """
        self.path = Path(path)
        clear_leftovers(self.path)
        with ExitStack() as stack:
            self.store = store = stack.enter_context(Store(self.path))
            if not shared or (upgrade and store.outdated):
                with ExitStack() as briefly:
                    (briefly if shared else stack).enter_context(holding_lock(self.path))
                    store.check()
                    if upgrade:
                        store.upgrade()
            if store.outdated:
                store.upgrade_in_memory()
            elif count_waiting(store):  # a test's last answers before a crash
                with suppress(ProjectError), holding_lock(self.path) if shared else nullcontext():
                    enter_arrivals(store)
            if not shared:  # what a crash has left of an import or an erasure
                with suppress(ProjectError):
                    audio.sweep(store)
            self._shared = shared
            self.lock = self.store.lock
            self.raters = Raters(self.store, lambda: self.reload(responses=False))
            self.sheets: dict[int, Sheet] = {}
            self.audits: list[audit_log.Audit] = []
            self.people: dict[int, Person] = {}
            self.unread_audit: int | None = None  # one that has just ended, while no one has seen its result
            self.reload()
            stack.callback(self.save_caches)
            self._closing = stack.pop_all()

    @classmethod
    def create(
        cls,
        path: str | Path,
        sitting: Sitting | None,
        *,
        name: str = "",
        scores_from: str = "",
        owner: str = "",
        **settings: Any,
    ) -> Self:
        """Make the file, whole or not at all. `settings` are fields of `Settings`; for the others, see `add`."""
        path = Path(path)
        if path.exists():
            raise ProjectError("{file} exists already. Open it, or choose another name.", file=path)
        settings = with_oral_rubric(sitting, settings) if sitting else settings
        chosen = Settings(title=path.stem, origin=secrets.token_hex(16)).changed(**settings)
        with replacing(path) as scratch:
            with Store(scratch, new=True) as store:
                write_settings(store, chosen)
                Raters(store).add(owner or UNNAMED_OWNER.text(), Role.OWNER)
                if sitting:
                    checked = Import(store, sitting)
                    checked.store_audio()
                    with store.transaction():
                        checked.write(chosen, name)
            if sitting and scores_from:
                with cls(scratch, shared=True) as project:
                    project.add(sitting, scores_from=scores_from)
        return cls(path)

    def copy_to(self, path: Path) -> None:
        """Write the whole project to another file."""
        self.store.copy_to(path)

    def close(self) -> None:
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def take_arrivals(self, trials: Collection[int] | None = None) -> None:
        """Take in the learners and answers that a test has brought, or only the answers of these trials."""
        with self.lock:
            if self._shared or not self.gives_test:
                return
            changed = enter_arrivals(self.store, trials)
            if (people := read_learners(self.store)) != self.people or changed:
                self.people = people
                # Read before the reload, during which no learner's answer can be saved.
                fresh = {number: self._read_answers(self.sheets[number]) for number in changed & self.sheets.keys()}
                self.reload(responses=False, fresh=fresh)

    def reload(self, *, responses: bool = True, fresh: Mapping[int, ItemAnswers] | None = None) -> None:
        """Read everything from the file again, or all but the responses. Methods with unchanged inputs are kept.

        `fresh` has the responses of some items, just read.
        """
        known = {} if responses else {number: sheet.merged for number, sheet in self.sheets.items()} | dict(fresh or {})
        with self.store.reading():
            if responses:
                self._data_version, self.people = self.store.data_version, read_learners(self.store)
            settings, audits = read_settings(self.store), audit_log.read(self.store, self.audits)
            state = ProjectState(settings, read_rubrics(self.store), [audit for audit in audits if audit.failed])
            sheets = {
                stored.number: Sheet(self.store, stored, state, known.get(stored.number))
                for stored in item_table.read_items(self.store)
            }
        for number, sheet in sheets.items():
            if (old := self.sheets.get(number)) and old.prepared and old.can_share_method(sheet):
                sheet.attach(old.prepared)
                sheet.needed_until = old.needed_until
        self.settings, self.sheets, self.audits = settings, sheets, audits
        self.learn_across_items()

    def renew(self, items: Iterable[int]) -> None:
        """Read the responses and transcripts of these items again.

        A prepared item is scored before it changes, so no rater waits, unless the caller holds the lock.
        """
        for number in items:
            with self.lock:
                if (sheet := self.sheets.get(number)) is None:
                    continue
                inputs, inference = sheet.inputs_with(self._read_answers(sheet)), None
            if sheet.prepared:
                with suppress(ModelError):  # the item's preparation reports it
                    inference = sheet.method.set_up(inputs, self.store, None)
            with self.lock:
                if number not in self.sheets:
                    continue
                self.reload(responses=False, fresh={number: self._read_answers(self.sheets[number])})
                if inference:
                    self._attach(number, (sheet.method, inputs), inference)

    def _read_answers(self, sheet: Sheet) -> ItemAnswers:
        return ItemAnswers(item_table.read_written(self.store, sheet.number), sheet.number, sheet.merged.merging)

    def learn_across_items(self) -> None:
        """Let the methods of the included items learn from each other's lessons."""
        methods = [(sheet.kind, sheet.prepared) for sheet in self.included if sheet.prepared]
        for one_of_its_kind in dict(methods).values():
            one_of_its_kind.learn_with([method for _, method in methods])

    @property
    def revision(self) -> object:
        """A value that changes whenever a grade, a setting or an audit may have."""
        return [sheet.revision for sheet in self.sheets.values()]

    @property
    def gives_test(self) -> bool:
        return has_test(self.store)

    @property
    def has_recordings(self) -> bool:
        return any(sheet.spoken for sheet in self.sheets.values())

    @property
    def included(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets.values() if sheet.item.included]

    def open_to(self, rater: str) -> list[Sheet]:
        """Return the items that a rater may grade: their own and those of no one. The owner may grade all."""
        return [sheet for sheet in self.included if rater == OWNER or sheet.assignee in (None, rater)]

    @property
    def disputed(self) -> int:
        """The number of answers on which raters disagree."""
        return sum(len(sheet.disputed) for sheet in self.included)

    @property
    def outdated(self) -> int:
        """The number of grades that were given under another scale or rubric."""
        return sum(len(sheet.outdated) + len(sheet.outdated_splits) for sheet in self.included)

    @property
    def unprepared(self) -> list[Sheet]:
        with self.lock:
            return [sheet for sheet in self.included if not sheet.ready]

    def prepare(self, progress: Progress | None = None) -> None:
        """Set up every item's method. Grades need this; other threads may use the project meanwhile."""
        self.take_arrivals()
        while sheets := self.unprepared:
            self.prepare_sheet(sheets[0], progress)

    def rescore(self, sheet: Sheet) -> None:
        """Drop an imitation item's automatic scores, so that today's scorer makes them all. Decisions stay."""
        with self.lock:
            forget_scores(self.store, sheet.number)
            self.sheets[sheet.number].prepared = None
            self.reload(responses=False)

    def prepare_sheet(self, sheet: Sheet, progress: Progress | None = None, *, wake: bool = False) -> None:
        """Set up one item's method. Without `wake`, it sleeps until it is needed, if its estimate is stored."""
        method, inputs = sheet.method, sheet.inputs
        inference = method.set_up(inputs, self.store, progress)
        with self.lock:
            if sheet.inputs != inputs:  # a spelling was pulled out meanwhile
                return
            inference.teach(sheet.lessons, sheet.target)
        if not inference.knows_estimate or wake:
            inference.wake(progress)
        self._attach(sheet.number, (method, inputs), inference)

    def _attach(self, item: int, made_for: tuple[InferenceMethod, Inputs], inference: Inference) -> None:
        """Give an item its method, unless the item has changed since that was set up."""
        with self.lock:
            current = self.sheets.get(item)
            if current and (current.method, current.inputs) == made_for:
                current.attach(inference)
                self.learn_across_items()
                self.save_caches([current])
                memory.make_room(self.sheets.values(), current)

    def save_caches(self, sheets: Iterable[Sheet] = ()) -> None:
        """Store what these items' methods, or all, have computed. A full disk is no reason to stop."""
        with self.lock, suppress(ProjectError), self.store.transaction() if self._shared else nullcontext():
            # The program that grades may since have erased a learner whose answers this one still holds.
            if self._shared and self._data_version != self.store.data_version:
                return
            for sheet in sheets or self.sheets.values():
                if sheet.prepared:
                    sheet.prepared.save()

    def sheet(self, item: str) -> Sheet:
        """Return the prepared sheet of the item with this id."""
        sheet = next((sheet for sheet in self.sheets.values() if sheet.item.id == item), None)
        if sheet is None:
            raise InputError("This project has no item “{item}”.", item=item)
        if not sheet.prepared:
            self.prepare_sheet(sheet)
        return sheet

    def answer(self, text: int) -> Answer:
        """Return the answer that the text with this id belongs to."""
        if answer := self.find(text):
            return answer
        raise InputError("This answer is no longer in the project. Go back to the overview.")

    def find(self, text: int) -> Answer | None:
        return next((sheet.by_text[text] for sheet in self.sheets.values() if text in sheet.by_text), None)

    def add(
        self, sitting: Sitting, *, name: str = "", scores_from: str = "", redefine: bool = False, again: bool = False
    ) -> Changes:
        """Import a sitting, or a later export of it, as an entry of this `name` in the log. No decision is touched.

        With `scores_from`, the file's scores count as decisions under that name. With `redefine`, what the sitting
        newly says about its items replaces the user's edits too, and may change their kind, scale and weight.
        With `again`, a file that was imported before takes back what later imports have changed.
        """
        with self.lock:
            try:
                checked = Import(self.store, sitting, redefine=redefine, again=again)
                checked.store_audio()
                with self.store.transaction():
                    changes, entry, scored = checked.write(self.settings, name)
                    if scores_from:
                        self.reload()
                        rater = self.raters.get(self.raters.for_file(scores_from))
                        files = {found.id for found in self.raters.all().values() if found.role is Role.FILE}
                        for sheet in self.included:
                            log = list(scores_as_decisions(sheet, scored, rater, files, sitting.confirmed_in_groups))
                            self.append(log)
                            import_log.add_score_batches(self.store, entry, (made.batch for made in log))
            finally:
                self._redefined(responses=True)
                audio.sweep(self.store)
        return changes

    def preview(self, sitting: Sitting, *, redefine: bool = False, again: bool = False) -> Changes:
        """Return what `add` would change."""
        return Import(self.store, sitting, redefine=redefine, again=again).changes

    def last_reading(self) -> dict[str, Any]:
        """Return the options by which the latest import was read. A later export needs the same."""
        return import_log.last_reading(self.store)

    def configure(self, *, owner: str | None = None, **changes: Any) -> None:
        """Change fields of `Settings` and the owner's name, all or none. Decisions stay, but may need another look."""
        with self.lock:
            settings = self.settings.changed(**changes)
            if owner is None and settings == self.settings:
                return
            if (settings.cuts, settings.parts) != (self.settings.cuts, self.settings.parts):
                check_cuts(self.included, settings)
            with self.store.transaction():
                if owner is not None:
                    self.raters.rename(OWNER, owner)
                write_settings(self.store, settings)
                self._write_items([sheet.item for sheet in self.sheets.values()], settings)
            self._redefined()

    def define(self, items: Iterable[Item], assignees: Mapping[str, str | None] | None = None) -> None:
        """Replace the definitions of items, and give items (by id) to raters. Decisions stay."""
        with self.lock:
            with self.store.transaction():
                self._write_items(
                    [replace(item, language=language_code(item.language)) for item in items], self.settings
                )
                for key, rater in (assignees or {}).items():
                    item_table.assign(self.store, key, rater and self.raters.get(rater).id)
            self._redefined()

    def _write_items(self, items: Sequence[Item], settings: Settings) -> None:
        recorded = {sheet.item.id for sheet in self.sheets.values() if sheet.spoken}
        for item in with_found_languages(items, self.sheets.values(), settings):
            if item.id in recorded and item.included and not KINDS[item.kind].has_rubric:
                raise without_stimulus(item.id)
            KINDS[item.kind].check(item, settings)
            item_table.write_definition(self.store, item)

    def _redefined(self, *, responses: bool = False) -> None:
        """Reload, and give up a running audit of which an item is now left out or graded on other terms."""
        self.reload(responses=responses)
        same = {sheet.number: sheet.in_force.same for sheet in self.included}
        for design in (audit.design for audit in self.audits if audit.outcome is None):
            if any(terms not in same.get(item, ()) for item, terms in zip(design.items, design.terms, strict=True)):
                audit_log.end(self.store, audit_log.Outcome())
                self.reload(responses=False)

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
