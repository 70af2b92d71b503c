"""A project's file in memory: its items' sheets, and setting up their methods."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Self

from rotstift.errors import InputError, ModelError, ProjectError
from rotstift.files import clear_leftovers
from rotstift.project.grading import memory
from rotstift.project.grading.answers import Answer, ItemAnswers
from rotstift.project.grading.sheet import ProjectState, Sheet
from rotstift.project.incoming import enter_arrivals
from rotstift.project.kinds.inference import Inference, InferenceMethod, Inputs
from rotstift.project.raters import OWNER, Raters
from rotstift.project.storage import audio, audit_log
from rotstift.project.storage import items as item_table
from rotstift.project.storage.arrivals import count_waiting
from rotstift.project.storage.caches import forget_scores
from rotstift.project.storage.file_lock import holding_lock
from rotstift.project.storage.giving import has_test
from rotstift.project.storage.learners import read_learners
from rotstift.project.storage.settings import read_rubrics, read_settings
from rotstift.project.storage.store import Store
from rotstift.records import Person, Progress


class LoadedProject:
    """The part of `Project` that opens the file, and keeps the sheets in step with it."""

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
